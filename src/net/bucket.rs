//! One endpoint's allowance of requests, as plain arithmetic on milliseconds.

use serde::{Deserialize, Serialize};

use super::Reply;

const FIRST_BACKOFF_MS: i64 = 1000;
const MAX_BACKOFF_FACTOR: u32 = 32;
/// For a 429 that does not say how long.
const DEFAULT_PENALTY_S: i64 = 60;
const MAX_PAUSE_S: i64 = 6 * 3600;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct Bucket {
    pub per_minute: u32,
    pub tokens: f64,
    refilled_ms: i64,
    paused_until_ms: i64,
    /// 0 after a success, then 1, 2, 4 and so on with each failure.
    pub backoff_factor: u32,
}

/// What one exchange tells us about the endpoint.
#[derive(Debug, Default, PartialEq)]
pub(super) struct Feedback {
    pub failed: bool,
    /// Requests left in the service's tightest window.
    pub remaining: Option<i64>,
    pub pause_s: i64,
}

impl Bucket {
    pub fn full(per_minute: u32) -> Self {
        Self { per_minute, tokens: per_minute.into(), refilled_ms: 0, paused_until_ms: 0, backoff_factor: 0 }
    }

    /// Takes a token, or says how many milliseconds there are to wait for one.
    pub fn take(&mut self, now_ms: i64) -> Result<(), i64> {
        match self.wait_ms(now_ms) {
            0 => {
                self.tokens -= 1.0;
                Ok(())
            }
            wait => Err(wait),
        }
    }

    pub fn wait_ms(&mut self, now_ms: i64) -> i64 {
        let per_ms = f64::from(self.per_minute) / 60_000.0;
        self.tokens = (self.tokens + (now_ms - self.refilled_ms).max(0) as f64 * per_ms).min(self.per_minute.into());
        self.refilled_ms = now_ms;
        let until_token = ((1.0 - self.tokens) / per_ms).round() as i64;
        until_token.max(self.paused_until_ms - now_ms).max(0)
    }

    pub fn learn(&mut self, feedback: &Feedback, now_ms: i64) {
        // Requests that were under way together and fail together are one failure.
        if !feedback.failed {
            self.backoff_factor = 0;
        } else if now_ms >= self.paused_until_ms {
            self.backoff_factor = (self.backoff_factor * 2).clamp(1, MAX_BACKOFF_FACTOR);
        }
        let pause_ms = (FIRST_BACKOFF_MS * i64::from(self.backoff_factor)).max(feedback.pause_s * 1000);
        self.paused_until_ms = self.paused_until_ms.max(now_ms + pause_ms);
        if let Some(remaining) = feedback.remaining {
            self.tokens = self.tokens.min(remaining as f64);
        }
    }
}

impl Feedback {
    pub const NO_REPLY: Self = Self { failed: true, remaining: None, pause_s: 0 };

    pub fn of(reply: &Reply) -> Self {
        let limited = reply.status.as_u16() == 429;
        let mut feedback = Self { failed: limited || reply.status.is_server_error(), ..Self::default() };
        let retry_after = reply.retry_after().map(|wait| wait.as_secs() as i64);
        feedback.pause_s = retry_after.filter(|_| feedback.failed).unwrap_or(0);

        // GGG lists each rule's windows as `max:period:penalty`, and their state as `hits:period:penalty`.
        for rule in reply.header("x-rate-limit-rules").unwrap_or_default().split(',').map(str::trim) {
            let windows = |suffix: &str| triples(reply.header(&format!("x-rate-limit-{rule}{suffix}")));
            for ([max, period, _], [hits, _, penalty]) in windows("").zip(windows("-state")) {
                let left = (max - hits).max(0);
                feedback.remaining = Some(feedback.remaining.map_or(left, |least| least.min(left)));
                // Hits leave a window in batches, of 5 s for short windows and 60 s for long ones.
                let until_free = if left > 0 || limited { 0 } else { period + if period > 60 { 60 } else { 5 } };
                feedback.pause_s = feedback.pause_s.max(penalty).max(until_free);
            }
        }
        if limited && retry_after.is_none() && feedback.pause_s == 0 {
            feedback.pause_s = DEFAULT_PENALTY_S;
        }
        feedback.pause_s = feedback.pause_s.clamp(0, MAX_PAUSE_S);
        feedback
    }
}

fn triples(list: Option<&str>) -> impl Iterator<Item = [i64; 3]> {
    list.unwrap_or_default().split(',').filter_map(|triple| {
        let numbers = triple.trim().split(':').map(|number| number.parse::<u32>().ok().map(i64::from));
        numbers.collect::<Option<Vec<_>>>()?.try_into().ok()
    })
}
