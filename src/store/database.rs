//! The SQLite file in the data folder, and its migrations.

use std::fs;
use std::path::PathBuf;
use std::time::Duration;

use parking_lot::Mutex;
use rusqlite::{Connection, TransactionBehavior};

use crate::model::{Error, Result};

pub(super) const FILE_NAME: &str = "store.sqlite";

/// Entry N takes the database from version N to N + 1. Append only, and only add tables and optional
/// columns: an older release may be running on the same file.
pub(super) const MIGRATIONS: &[&str] = &[
    // Replies of online services.
    "CREATE TABLE http_cache (key TEXT PRIMARY KEY, fetched_ms INTEGER NOT NULL, etag TEXT, body BLOB NOT NULL)",
    // The history. `xml` and `result` are zlib streams; `losses` and `files` are JSON lists.
    "CREATE TABLE history_steps (
        id TEXT PRIMARY KEY, user TEXT NOT NULL, parent TEXT, label TEXT NOT NULL, changes INTEGER NOT NULL,
        used_ms INTEGER NOT NULL, bytes INTEGER NOT NULL, game TEXT NOT NULL, character TEXT NOT NULL,
        main_skill TEXT NOT NULL, dps REAL, ehp REAL, losses TEXT NOT NULL, xml BLOB NOT NULL);
    CREATE INDEX history_steps_by_use ON history_steps (user, used_ms, bytes);
    CREATE TABLE history_builds (
        id TEXT PRIMARY KEY, user TEXT NOT NULL, handle TEXT NOT NULL, origin TEXT NOT NULL, files TEXT NOT NULL,
        head TEXT NOT NULL REFERENCES history_steps ON DELETE CASCADE,
        changed_ms INTEGER NOT NULL, continued INTEGER NOT NULL);
    CREATE INDEX history_builds_by_head ON history_builds (head);
    CREATE TABLE history_runs (
        id TEXT PRIMARY KEY, user TEXT NOT NULL,
        build TEXT NOT NULL REFERENCES history_builds ON DELETE CASCADE,
        step TEXT NOT NULL REFERENCES history_steps ON DELETE CASCADE,
        made_ms INTEGER NOT NULL, bytes INTEGER NOT NULL, tool TEXT NOT NULL, arguments TEXT NOT NULL,
        applied INTEGER NOT NULL, answer TEXT NOT NULL, result BLOB NOT NULL);
    CREATE INDEX history_runs_by_age ON history_runs (user, made_ms, bytes);
    CREATE INDEX history_runs_by_build ON history_runs (build);
    CREATE INDEX history_runs_by_step ON history_runs (step)",
];

pub(super) struct Database {
    path: PathBuf,
    connection: Mutex<Option<Connection>>,
}

impl Database {
    pub fn at(path: PathBuf) -> Self {
        Self { path, connection: Mutex::new(None) }
    }

    pub fn run<T>(&self, work: impl FnOnce(&mut Connection) -> rusqlite::Result<T>) -> Result<T> {
        let mut slot = self.connection.lock();
        let connection = match slot.take() {
            Some(connection) => connection,
            None => self.open()?,
        };
        work(slot.insert(connection)).map_err(|error| self.unusable(&error))
    }

    fn open(&self) -> Result<Connection> {
        if let Some(folder) = self.path.parent() {
            fs::create_dir_all(folder).map_err(|error| self.unusable(&error))?;
        }
        let open = || {
            let mut connection = Connection::open(&self.path)?;
            connection.busy_timeout(Duration::from_secs(5))?;
            migrate(&mut connection, MIGRATIONS)?;
            connection.pragma_update(None, "foreign_keys", true)?;
            write_ahead(&connection);
            Ok(connection)
        };
        open().map_err(|error: rusqlite::Error| self.unusable(&error))
    }

    fn unusable(&self, error: &dyn std::error::Error) -> Error {
        Error::internal(format!("The database {} cannot be used: {error}.", self.path.display()))
    }
}

/// With a write-ahead log, a commit survives the end of the process without waiting for the disk. The switch fails
/// while another server is writing; this one then follows whichever server makes it.
fn write_ahead(connection: &Connection) {
    // A process ends without closing the database, so the log that it leaves is folded in here.
    const PRAGMAS: &str = "PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL; PRAGMA wal_checkpoint(PASSIVE)";
    if let Err(error) = connection.execute_batch(PRAGMAS) {
        tracing::debug!(%error, "no write-ahead log");
    }
}

pub(super) fn migrate(connection: &mut Connection, migrations: &[&str]) -> rusqlite::Result<()> {
    // The write lock comes first, so that of two servers that start together only one migrates.
    let transaction = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
    let version: u32 = transaction.pragma_query_value(None, "user_version", |row| row.get(0))?;
    for (reached, migration) in (1u32..).zip(migrations).skip(version as usize) {
        transaction.execute_batch(migration)?;
        transaction.pragma_update(None, "user_version", reached)?;
    }
    transaction.commit()
}
