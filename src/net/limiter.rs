//! Keeps requests within each endpoint's bucket, which instances share through Redis.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use serde::Serialize;

use super::bucket::{Bucket, Feedback};
use super::hosts::Endpoint;
use crate::model::{Error, Result};
use crate::store::{Redis, Store, now_ms};

/// A longer wait is handed back to the caller, who can do something else meanwhile.
const MAX_WAIT: Duration = Duration::from_secs(7);
const MAX_SWAPS: usize = 50;
const KEEP: Duration = Duration::from_secs(24 * 3600);

pub(super) struct Limiter {
    store: Store,
    /// The truth without Redis, and the last state seen with it.
    buckets: Mutex<BTreeMap<&'static str, Bucket>>,
}

/// How much of an endpoint's allowance is left.
#[derive(Debug, Clone, Serialize)]
pub struct LimitUse {
    pub endpoint: &'static str,
    pub per_minute: u32,
    pub available: u32,
    pub wait_s: u64,
}

impl Limiter {
    pub fn new(store: Store) -> Self {
        Self { store, buckets: Mutex::default() }
    }

    pub async fn acquire(&self, endpoint: Endpoint) -> Result<()> {
        let started = Instant::now();
        loop {
            let take = |bucket: &mut Bucket| bucket.take(now_ms()).map_err(|wait| (wait, bucket.backoff_factor > 0));
            let Err((wait_ms, after_failure)) = self.update(endpoint, take).await else { return Ok(()) };
            let wait = Duration::from_millis(wait_ms.unsigned_abs());
            if started.elapsed() + wait > MAX_WAIT {
                let cause = if after_failure { "is failing or limiting requests" } else { "is limiting requests" };
                let seconds = wait.as_secs_f64().ceil();
                return Err(Error::network(format!("{} {cause}. Try again in {seconds} s.", endpoint.name)));
            }
            tokio::time::sleep(wait).await;
        }
    }

    pub async fn learn(&self, endpoint: Endpoint, feedback: &Feedback) {
        self.update(endpoint, |bucket| bucket.learn(feedback, now_ms())).await;
    }

    pub fn usage(&self) -> Vec<LimitUse> {
        let row = |(&endpoint, bucket): (&&'static str, &mut Bucket)| {
            let wait_s = bucket.wait_ms(now_ms()).unsigned_abs().div_ceil(1000);
            LimitUse { endpoint, per_minute: bucket.per_minute, available: bucket.tokens as u32, wait_s }
        };
        self.buckets.lock().iter_mut().map(row).collect()
    }

    async fn update<T>(&self, endpoint: Endpoint, change: impl Fn(&mut Bucket) -> T) -> T {
        let full = || Bucket::full(endpoint.per_minute);
        if let Some(redis) = self.store.redis() {
            let key = Redis::key(&format!("limit:{}", endpoint.name));
            let known = self.buckets.lock().get(endpoint.name).cloned().unwrap_or_else(full);
            if let Some((bucket, result)) = update_shared(redis, &key, &known, &change).await {
                self.buckets.lock().insert(endpoint.name, bucket);
                return result;
            }
        }
        change(self.buckets.lock().entry(endpoint.name).or_insert_with(full))
    }
}

/// Changes the bucket at `key`, which starts as `known`. `None` if Redis is away.
pub(super) async fn update_shared<T>(
    redis: &Redis,
    key: &str,
    known: &Bucket,
    change: impl Fn(&mut Bucket) -> T,
) -> Option<(Bucket, T)> {
    for _ in 0..MAX_SWAPS {
        let old = redis.query::<Option<String>>(redis::cmd("GET").arg(key)).await?.unwrap_or_default();
        let mut bucket = serde_json::from_str(&old).unwrap_or_else(|_| known.clone());
        let result = change(&mut bucket);
        if redis.swap(key, &old, &serde_json::to_string(&bucket).ok()?, KEEP).await? {
            return Some((bucket, result));
        }
    }
    None
}
