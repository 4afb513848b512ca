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
            Ok(connection)
        };
        open().map_err(|error: rusqlite::Error| self.unusable(&error))
    }

    fn unusable(&self, error: &dyn std::error::Error) -> Error {
        Error::internal(format!("The database {} cannot be used: {error}.", self.path.display()))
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
