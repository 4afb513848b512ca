//! How often one of our own callers may call, counted over all instances that share a Redis.

use tokio::sync::Mutex;

use super::bucket::Bucket;
use super::limiter::update_shared;
use crate::store::{Redis, Store, now_ms};

pub(crate) struct Allowance {
    pub per_minute: u32,
    store: Store,
    key: String,
    /// The truth without Redis, and the last state seen with it.
    bucket: Mutex<Bucket>,
}

impl Allowance {
    pub fn new(store: Store, caller: &str, per_minute: u32) -> Self {
        let key = Redis::key(&format!("allowance-{per_minute}:{caller}"));
        Self { per_minute, store, key, bucket: Mutex::new(Bucket::full(per_minute)) }
    }

    /// Counts a request, or says how many milliseconds there are to wait.
    pub async fn take(&self) -> Result<(), u64> {
        let take = |bucket: &mut Bucket| bucket.take(now_ms()).map_err(i64::unsigned_abs);
        let mut bucket = self.bucket.lock().await;
        if let Some(redis) = self.store.redis()
            && let Some((shared, taken)) = update_shared(redis, &self.key, &bucket, take).await
        {
            *bucket = shared;
            return taken;
        }
        take(&mut bucket)
    }
}
