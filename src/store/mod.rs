//! What outlives a process or is shared between several: SQLite, and Redis when it is configured.

mod cache;
mod database;
pub(crate) mod history;
mod packed;
mod redis;
pub(crate) mod shared;
#[cfg(test)]
pub(crate) mod tests;

use std::path::PathBuf;
use std::sync::Arc;
use std::time::{SystemTime, UNIX_EPOCH};

pub(crate) use self::cache::{Cache, Entry, Tier};
use self::database::Database;
pub(crate) use self::packed::{Content, Packed};
pub(crate) use self::redis::Redis;
use crate::model::{Error, Result, Settings};

/// Cheap to make and to clone: nothing is opened before its first use.
#[derive(Clone)]
pub(crate) struct Store {
    database: Arc<Database>,
    redis: Option<Arc<Redis>>,
}

impl Store {
    pub fn new(settings: &Settings) -> Self {
        Self {
            database: Arc::new(Database::at(settings.data_dir.join(database::FILE_NAME))),
            redis: settings.redis_url.clone().map(|url| Arc::new(Redis::at(url))),
        }
    }

    /// Runs `work` on the database, off the async threads; a second time if the file had to be replaced.
    pub async fn with<T: Send + 'static>(
        &self,
        work: impl Fn(&mut rusqlite::Connection) -> rusqlite::Result<T> + Send + 'static,
    ) -> Result<T> {
        let database = self.database.clone();
        let task = tokio::task::spawn_blocking(move || database.run(work));
        task.await.map_err(|error| Error::internal(error.to_string()))?
    }

    /// What has happened to the database's file since the start, each in a sentence.
    pub fn incidents(&self) -> Vec<String> {
        self.database.incidents.lock().clone()
    }

    /// Reads the whole database, if there is one, so that any damage is found and dealt with.
    pub async fn check(&self) -> Result<()> {
        if self.database.path.exists() { self.with(database::check).await } else { Ok(()) }
    }

    /// The damaged databases that were ever set aside in the data folder.
    pub fn set_aside(&self) -> Vec<PathBuf> {
        self.database.set_aside_files()
    }

    pub fn redis(&self) -> Option<&Redis> {
        self.redis.as_deref()
    }

    /// A user's part of Redis, if there is one.
    pub fn shared(&self, user: &str) -> Option<shared::Shared> {
        self.redis.clone().map(|redis| shared::Shared::new(redis, user))
    }
}

/// Wall-clock time, the only clock that processes share.
pub(crate) fn now_ms() -> i64 {
    SystemTime::now().duration_since(UNIX_EPOCH).map_or(0, |since| since.as_millis() as i64)
}

/// Call before any use of TLS, by Redis or by the HTTP client.
pub(crate) fn choose_tls_provider() {
    // An error only means that a provider is installed already.
    #[allow(deprecated, reason = "ring lacks post-quantum key exchange, but builds without CMake or NASM")]
    let _ = rustls::crypto::ring::default_provider().install_default();
}
