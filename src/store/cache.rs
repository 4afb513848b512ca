//! Replies of online services, in three tiers: memory, Redis, SQLite. A tier that fails is a miss.

use std::sync::{Arc, LazyLock};
use std::time::Duration;

use rusqlite::OptionalExtension;

use super::{Redis, Store, now_ms};

/// How long a reply is kept to stand in while its service is down.
const RETENTION: Duration = Duration::from_secs(7 * 24 * 3600);
const MEMORY_BYTES: u64 = 48 << 20;

#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Entry {
    pub fetched_ms: i64,
    pub etag: Option<String>,
    pub body: Arc<[u8]>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Tier {
    Memory,
    Redis,
    Disk,
}

pub(crate) struct Cache {
    store: Store,
    memory: LazyLock<moka::sync::Cache<String, Entry>>,
}

impl Entry {
    pub fn age(&self) -> Duration {
        Duration::from_millis(now_ms().abs_diff(self.fetched_ms))
    }
}

impl Cache {
    pub fn new(store: Store) -> Self {
        let memory = || {
            let weigh = |_: &String, entry: &Entry| u32::try_from(entry.body.len()).unwrap_or(u32::MAX);
            moka::sync::Cache::builder().max_capacity(MEMORY_BYTES).weigher(weigh).build()
        };
        Self { store, memory: LazyLock::new(memory) }
    }

    /// The entry from the fastest tier that has one younger than `max_age`, else the youngest there is.
    pub async fn get(&self, key: &str, max_age: Duration) -> Option<(Entry, Tier)> {
        let mut stale = Vec::new();
        for tier in [Tier::Memory, Tier::Redis, Tier::Disk] {
            let Some(entry) = self.read(tier, key).await.filter(|entry| entry.age() < RETENTION) else { continue };
            if entry.age() >= max_age {
                stale.push((entry, tier));
                continue;
            }
            match tier {
                Tier::Memory => return Some((entry, tier)),
                // On disk too, so that the entry outlasts Redis.
                Tier::Redis => self.write_disk(key, &entry).await,
                Tier::Disk => self.write_redis(key, &entry).await,
            }
            self.memory.insert(key.to_owned(), entry.clone());
            return Some((entry, tier));
        }
        stale.into_iter().max_by_key(|(entry, _)| entry.fetched_ms)
    }

    pub async fn put(&self, key: &str, entry: &Entry) {
        self.memory.insert(key.to_owned(), entry.clone());
        tokio::join!(self.write_redis(key, entry), self.write_disk(key, entry));
    }

    async fn read(&self, tier: Tier, key: &str) -> Option<Entry> {
        match tier {
            Tier::Memory => self.memory.get(key),
            Tier::Redis => {
                let mut command = redis::cmd("HMGET");
                command.arg(redis_key(key)).arg(&["fetched_ms", "etag", "body"]);
                let (fetched_ms, etag, body): (Option<i64>, Option<String>, Option<Vec<u8>>) =
                    self.store.redis()?.query(&command).await?;
                Some(Entry { fetched_ms: fetched_ms?, etag: etag.filter(|etag| !etag.is_empty()), body: body?.into() })
            }
            Tier::Disk => {
                let key = key.to_owned();
                let select = self.store.with(move |database| {
                    let entry = |row: &rusqlite::Row| {
                        Ok(Entry { fetched_ms: row.get(0)?, etag: row.get(1)?, body: row.get::<_, Vec<u8>>(2)?.into() })
                    };
                    database
                        .query_row("SELECT fetched_ms, etag, body FROM http_cache WHERE key = ?", [&key], entry)
                        .optional()
                });
                select.await.ok()?
            }
        }
    }

    async fn write_redis(&self, key: &str, entry: &Entry) {
        const SCRIPT: &str = "redis.call('HSET', KEYS[1], 'fetched_ms', ARGV[1], 'etag', ARGV[2], 'body', ARGV[3]) \
            return redis.call('EXPIRE', KEYS[1], ARGV[4])";
        let Some(redis) = self.store.redis() else { return };
        let mut command = redis::cmd("EVAL");
        command.arg(SCRIPT).arg(1).arg(redis_key(key));
        command.arg(entry.fetched_ms).arg(entry.etag.as_deref().unwrap_or_default()).arg(&*entry.body);
        redis.query::<i64>(command.arg(RETENTION.as_secs())).await;
    }

    async fn write_disk(&self, key: &str, entry: &Entry) {
        let (key, entry) = (key.to_owned(), entry.clone());
        let write = self.store.with(move |database| {
            let transaction = database.transaction()?;
            let oldest = now_ms() - RETENTION.as_millis() as i64;
            transaction.execute("DELETE FROM http_cache WHERE fetched_ms < ?", [oldest])?;
            let row = (&key, entry.fetched_ms, &entry.etag, &*entry.body);
            transaction.execute("REPLACE INTO http_cache (key, fetched_ms, etag, body) VALUES (?, ?, ?, ?)", row)?;
            transaction.commit()
        });
        if let Err(error) = write.await {
            tracing::warn!(%error, "a reply was not cached on disk");
        }
    }
}

fn redis_key(key: &str) -> String {
    Redis::key(&format!("http:{key}"))
}
