//! Requests through the cache: one request for many callers, and an old reply when a new one fails.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use reqwest::StatusCode;
use sha2::{Digest, Sha256};

use super::{Client, Request};
use crate::model::{Error, ErrorKind, Result};
use crate::store::{Entry, Redis, now_ms};

/// A claim lapses by itself in case its instance dies. This is time for the limiter and one request.
const CLAIM_TIME: Duration = Duration::from_secs(30);

pub(crate) struct Fetched<T> {
    pub value: T,
    pub age: Duration,
    /// Why the value is older than was asked for, if it is.
    pub stale: Option<Error>,
}

impl Client {
    /// The parsed reply, from the cache while it is younger than `max_age`. Only what parses is kept.
    pub(crate) async fn cached<T>(
        &self,
        request: Request,
        max_age: Duration,
        parse: impl Fn(&[u8]) -> Result<T>,
    ) -> Result<Fetched<T>> {
        // Hashed, because an address may hold an account name.
        let key = hex::encode(Sha256::digest(self.address(&request.url)));
        let turn = self.turn_for(&key);
        let _turn = turn.lock().await;

        let known = self.known(&key, max_age, &parse).await;
        let is_fresh = known.as_ref().is_some_and(|(entry, _)| entry.age() < max_age);
        let Some(redis) = self.inner.store.redis().filter(|_| !is_fresh && !self.inner.offline) else {
            return self.serve(request, &key, known, max_age, &parse).await;
        };
        // Instances take turns too, and the one before us may have fetched what we need.
        let claim = Redis::key(&format!("claim:{key}"));
        while redis.swap(&claim, "", "taken", CLAIM_TIME).await == Some(false) {
            tokio::time::sleep(Duration::from_millis(50)).await;
        }
        let known = self.known(&key, max_age, &parse).await;
        let result = self.serve(request, &key, known, max_age, &parse).await;
        redis.query::<i64>(redis::cmd("DEL").arg(&claim)).await;
        result
    }

    async fn serve<T>(
        &self,
        request: Request,
        key: &str,
        known: Option<(Entry, T)>,
        max_age: Duration,
        parse: impl Fn(&[u8]) -> Result<T>,
    ) -> Result<Fetched<T>> {
        let new = |value| Fetched { value, age: Duration::ZERO, stale: None };
        let Some((entry, value)) = known else { return self.renew(request, key, None, parse).await.map(new) };
        if entry.age() < max_age {
            return Ok(Fetched { value, age: entry.age(), stale: None });
        }
        match self.renew(request, key, Some(&entry), parse).await {
            // `Input` means that the thing itself is gone, so its old state is no answer.
            Err(error) if error.kind != ErrorKind::Input => {
                self.inner.counters.stale_served.fetch_add(1, Relaxed);
                Ok(Fetched { value, age: entry.age(), stale: Some(error) })
            }
            renewed => renewed.map(new),
        }
    }

    async fn known<T>(&self, key: &str, max_age: Duration, parse: impl Fn(&[u8]) -> Result<T>) -> Option<(Entry, T)> {
        let (entry, tier) = self.inner.cache.get(key, max_age).await?;
        let value = parse(&entry.body).ok()?;
        if entry.age() < max_age {
            self.inner.counters.hits[tier as usize].fetch_add(1, Relaxed);
        }
        Some((entry, value))
    }

    async fn renew<T>(
        &self,
        mut request: Request,
        key: &str,
        old: Option<&Entry>,
        parse: impl Fn(&[u8]) -> Result<T>,
    ) -> Result<T> {
        self.inner.counters.misses.fetch_add(1, Relaxed);
        // Sent back exactly as it came: poe.ninja's tags lack the quotes that the standard asks for.
        if let Some(etag) = old.and_then(|old| old.etag.as_deref()) {
            request = request.header("if-none-match", etag);
        }
        let reply = self.send(&request).await?;
        let entry = match old {
            Some(old) if reply.status == StatusCode::NOT_MODIFIED => Entry { fetched_ms: now_ms(), ..old.clone() },
            _ => {
                let reply = request.check(reply)?;
                Entry { fetched_ms: now_ms(), etag: reply.header("etag").map(str::to_owned), body: reply.body.into() }
            }
        };
        let value = parse(&entry.body)?;
        self.inner.cache.put(key, &entry).await;
        Ok(value)
    }

    /// The lock that this process's callers of one address share.
    fn turn_for(&self, key: &str) -> Arc<tokio::sync::Mutex<()>> {
        let mut turns = self.inner.turns.lock();
        turns.retain(|_, turn| Arc::strong_count(turn) > 1);
        turns.entry(key.to_owned()).or_default().clone()
    }
}
