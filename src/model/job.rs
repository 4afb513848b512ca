use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::{Duration, Instant};

use futures::future::try_join_all;
use parking_lot::Mutex;
use tokio_util::sync::CancellationToken;

use super::{Error, Result};

/// Of pieces of work side by side. They share one recorder.
const MOST_AT_ONCE: usize = 4;

/// How one call reports progress and learns that it should stop.
#[derive(Clone, Default)]
pub struct Job {
    caller: Arc<Caller>,
    cancel: CancellationToken,
    deadline: Option<Instant>,
    on_progress: Option<Arc<dyn Fn(Progress) + Send + Sync>>,
    /// The one engine that it keeps to, if it does.
    pub(crate) engine: Option<usize>,
}

/// Common to all the jobs of one call.
#[derive(Default)]
pub struct Caller {
    /// Empty for the host's own user.
    pub user: String,
    /// How long it has had engines to itself before it had to give way.
    pub engine_time: Mutex<Duration>,
    /// How many of its requests the engines have, and when the last one ended.
    pub requests: Mutex<(usize, Option<Instant>)>,
    /// When it stops waiting for work that goes on without it, such as a download.
    waits_until: Option<Instant>,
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

    /// Does `count` pieces of work that each need a build of their own, on up to so many engines at once. Each gets its
    /// place, and a job that keeps to one engine.
    pub(crate) async fn side_by_side<T, F: Future<Output = Result<T>>>(
        &self,
        count: usize,
        engines: usize,
        work: impl Fn(usize, Self) -> F,
    ) -> Result<Vec<T>> {
        let (lanes, next) = (engines.min(count).min(MOST_AT_ONCE), AtomicUsize::new(0));
        let lane = async |engine: usize| {
            let (job, mut done) = (Self { engine: (lanes > 1).then_some(engine), ..self.clone() }, Vec::new());
            while let Some(place) = Some(next.fetch_add(1, Ordering::Relaxed)).filter(|&place| place < count) {
                done.push((place, work(place, job.clone()).await?));
            }
            Result::Ok(done)
        };
        let mut all: Vec<_> = try_join_all((0..lanes).map(lane)).await?.into_iter().flatten().collect();
        all.sort_by_key(|(place, _)| *place);
        Ok(all.into_iter().map(|(_, result)| result).collect())
    }

    /// The job of a new call by this user.
    #[must_use]
    pub(crate) fn by(self, user: &str, patience: Option<Duration>) -> Self {
        let waits_until = patience.map(|patience| Instant::now() + patience);
        Self { caller: Arc::new(Caller { user: user.to_owned(), waits_until, ..Caller::default() }), ..self }
    }

    pub(crate) fn caller(&self) -> &Arc<Caller> {
        &self.caller
    }

    pub fn report(&self, stage: &str, done: u64, total: u64) {
        if let Some(on_progress) = &self.on_progress {
            on_progress(Progress { stage: stage.to_owned(), done, total });
        }
    }

    pub fn is_cancelled(&self) -> bool {
        self.cancel.is_cancelled()
    }

    /// Call just before keeping anything: a cancelled call gets no reply, so it must change nothing.
    pub fn go_ahead(&self) -> Result<()> {
        if self.is_cancelled() { Err(Error::cancelled()) } else { Ok(()) }
    }

    /// Whether the job is cancelled or out of time.
    pub fn should_stop(&self) -> bool {
        self.is_cancelled() || self.time_left() == Some(Duration::ZERO)
    }

    pub fn time_left(&self) -> Option<Duration> {
        self.deadline.map(|end| end.saturating_duration_since(Instant::now()))
    }

    /// Waits for work that goes on in the background. None if the call cannot wait that long.
    pub(crate) async fn wait_for<T>(&self, work: impl Future<Output = Result<T>>) -> Result<Option<T>> {
        let work = self.unless_cancelled(work);
        match self.deadline.into_iter().chain(self.caller.waits_until).min() {
            Some(end) => tokio::time::timeout_at(end.into(), work).await.ok().transpose(),
            None => work.await.map(Some),
        }
    }

    /// Runs `work`, dropping it if the job is cancelled first.
    pub async fn unless_cancelled<T>(&self, work: impl Future<Output = Result<T>>) -> Result<T> {
        self.cancel.run_until_cancelled(work).await.unwrap_or_else(|| Err(Error::cancelled()))
    }
}
