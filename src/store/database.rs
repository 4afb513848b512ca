//! The SQLite file in the data folder, and its migrations.

use std::fs;
use std::path::PathBuf;
use std::time::Duration;

use parking_lot::Mutex;
use rusqlite::{Connection, ErrorCode, TransactionBehavior, ffi};

use crate::model::{Error, Result};

pub(super) const FILE_NAME: &str = "store.sqlite";
const DAMAGED_PREFIX: &str = "store-damaged-";

/// Entry N takes the database from version N to N + 1. Append only.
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
    // A JSON list. Where it is NULL, the XML lacks all of `losses`.
    "ALTER TABLE history_steps ADD COLUMN dropped TEXT",
    // A JSON object. Where it is NULL, advice is measured against the build as it is at that step.
    "ALTER TABLE history_steps ADD COLUMN anchor TEXT",
    // A JSON list, of the numbers that the file of a build on an old tree had. NULL is an empty one.
    "ALTER TABLE history_steps ADD COLUMN shifts TEXT",
];

pub(super) struct Database {
    pub path: PathBuf,
    connection: Mutex<Option<Connection>>,
    pub incidents: Mutex<Vec<String>>,
}

impl Database {
    pub fn at(path: PathBuf) -> Self {
        Self { path, connection: Mutex::new(None), incidents: Mutex::default() }
    }

    /// A file that has been deleted, or is found damaged, gives way to a new one.
    pub fn run<T>(&self, work: impl Fn(&mut Connection) -> rusqlite::Result<T>) -> Result<T> {
        let mut slot = self.connection.lock();
        if slot.take_if(|connection| has_moved(connection)).is_some() {
            self.report(format!("The history's file, {FILE_NAME}, was deleted or replaced, with all that it held."));
        }
        let outcome = match self.attempt(&mut slot, &work)? {
            Err(error)
                if matches!(error.sqlite_error_code(), Some(ErrorCode::NotADatabase | ErrorCode::DatabaseCorrupt)) =>
            {
                // Another server may have found the damage first, and made the new file.
                if !slot.take().is_some_and(|connection| has_moved(&connection)) {
                    self.set_aside().map_err(|error| self.unusable(&error))?;
                }
                self.attempt(&mut slot, &work)?
            }
            outcome => outcome,
        };
        outcome.map_err(|error| self.unusable(&error))
    }

    fn attempt<T>(
        &self,
        slot: &mut Option<Connection>,
        work: impl Fn(&mut Connection) -> rusqlite::Result<T>,
    ) -> Result<rusqlite::Result<T>> {
        if let Some(connection) = slot {
            return Ok(work(connection));
        } else if let Some(folder) = self.path.parent() {
            fs::create_dir_all(folder).map_err(|error| self.unusable(&error))?;
        }
        Ok(self.open().and_then(|connection| work(slot.insert(connection))))
    }

    fn open(&self) -> rusqlite::Result<Connection> {
        let mut connection = Connection::open(&self.path)?;
        connection.busy_timeout(Duration::from_secs(5))?;
        migrate(&mut connection, MIGRATIONS)?;
        connection.pragma_update(None, "foreign_keys", true)?;
        write_ahead(&connection);
        Ok(connection)
    }

    fn set_aside(&self) -> std::io::Result<()> {
        let name = format!("{DAMAGED_PREFIX}{}.sqlite", jiff::Timestamp::now().strftime("%Y-%m-%d-%H%M%S%.3f"));
        let beside = |name: &str, ending: &str| self.path.with_file_name(format!("{name}{ending}"));
        // The log holds the newest changes, and belongs to the old file.
        for ending in ["-wal", "-shm"] {
            _ = fs::rename(beside(FILE_NAME, ending), beside(&name, ending));
        }
        fs::rename(&self.path, beside(&name, ""))?;
        self.report(format!(
            "The history's file, {FILE_NAME}, was damaged. It was set aside as {name} in the data folder."
        ));
        Ok(())
    }

    pub fn set_aside_files(&self) -> Vec<PathBuf> {
        let entries = self.path.parent().and_then(|folder| fs::read_dir(folder).ok()).into_iter().flatten().flatten();
        let is_damaged = |name: &str| name.starts_with(DAMAGED_PREFIX) && name.ends_with(".sqlite");
        entries.filter(|entry| is_damaged(&entry.file_name().to_string_lossy())).map(|entry| entry.path()).collect()
    }

    fn report(&self, incident: String) {
        tracing::warn!(incident, "a new database is started");
        self.incidents.lock().push(incident);
    }

    fn unusable(&self, error: &dyn std::error::Error) -> Error {
        Error::internal(format!("The database {FILE_NAME} in the data folder cannot be used: {error}."))
    }
}

/// Whether the open file is no longer the one at its path. Windows lets nobody delete or rename an open database.
fn has_moved(connection: &Connection) -> bool {
    let mut moved: std::ffi::c_int = 0;
    // SAFETY: the handle is that of a live connection, and this request writes one `int`.
    unsafe {
        ffi::sqlite3_file_control(
            connection.handle(),
            c"main".as_ptr(),
            ffi::SQLITE_FCNTL_HAS_MOVED,
            (&raw mut moved).cast(),
        );
    }
    moved != 0
}

pub(super) fn check(connection: &mut Connection) -> rusqlite::Result<()> {
    match connection.query_row("PRAGMA quick_check(1)", [], |row| row.get::<_, String>(0))? {
        verdict if verdict == "ok" => Ok(()),
        verdict => Err(rusqlite::Error::SqliteFailure(ffi::Error::new(ffi::SQLITE_CORRUPT), Some(verdict))),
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
