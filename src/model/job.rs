use std::sync::Arc;
use std::time::{Duration, Instant};

use tokio_util::sync::CancellationToken;

use super::{Error, Result};

/// How one call reports progress and learns that it should stop.
#[derive(Clone, Default)]
pub struct Job {
    cancel: CancellationToken,
    deadline: Option<Instant>,
    on_progress: Option<Arc<dyn Fn(Progress) + Send + Sync>>,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Progress {
    /// What is being counted, such as "Downloading Path of Building".
    pub stage: String,
    pub done: u64,
    pub total: u64,
}

impl Job {
    pub fn new(cancel: CancellationToken) -> Self {
        Self { cancel, ..Self::default() }
    }

    #[must_use]
    pub fn with_progress(mut self, on_progress: impl Fn(Progress) + Send + Sync + 'static) -> Self {
        self.on_progress = Some(Arc::new(on_progress));
        self
    }

    /// The same job, out of time after `limit` or at its present deadline, whichever is first.
    #[must_use]
    pub fn within(&self, limit: Duration) -> Self {
        let end = Instant::now() + limit;
        Self { deadline: Some(self.deadline.map_or(end, |old| old.min(end))), ..self.clone() }
    }

    /// The same progress sink without deadline or cancellation, for wrapping up the best result so far.
    #[must_use]
    pub fn unstoppable(&self) -> Self {
        Self { on_progress: self.on_progress.clone(), ..Self::default() }
    }

    pub fn report(&self, stage: &str, done: u64, total: u64) {
        if let Some(on_progress) = &self.on_progress {
            on_progress(Progress { stage: stage.to_owned(), done, total });
        }
    }

    pub fn is_cancelled(&self) -> bool {
        self.cancel.is_cancelled()
    }

    /// Whether the job is cancelled or out of time.
    pub fn should_stop(&self) -> bool {
        self.is_cancelled() || self.time_left() == Some(Duration::ZERO)
    }

    pub fn time_left(&self) -> Option<Duration> {
        self.deadline.map(|end| end.saturating_duration_since(Instant::now()))
    }

    /// Runs `work`, dropping it if the job is cancelled first.
    pub async fn unless_cancelled<T>(&self, work: impl Future<Output = Result<T>>) -> Result<T> {
        self.cancel.run_until_cancelled(work).await.unwrap_or_else(|| Err(Error::cancelled()))
    }
}
