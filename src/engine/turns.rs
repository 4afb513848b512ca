//! Which call an engine works for. Changing builds costs a load, and all that was worked out for the last one, so
//! two scans take long turns. A new call gets its turn almost at once.

use std::sync::{Arc, Weak};
use std::time::{Duration, Instant};

use parking_lot::Mutex;

use crate::model::{Caller, Job, RevisionId};

/// How long a turn lasts at least while its call has work, and at most while another waits.
const SHORTEST: Duration = Duration::from_millis(300);
const LONGEST: Duration = Duration::from_secs(5);
/// A call that has asked for nothing in this long is busy with something else.
const PAUSE: Duration = Duration::from_millis(40);
const POLL: Duration = Duration::from_millis(3);

#[derive(Default)]
pub(super) struct Turns {
    current: Mutex<Option<Arc<Turn>>>,
    /// The calls that wait for their first turn, and those that wait for another, each in order.
    queues: [tokio::sync::Mutex<()>; 2],
}

struct Turn {
    caller: Weak<Caller>,
    began: Instant,
    last_used: Mutex<Instant>,
    /// That of its last request.
    revision: Mutex<Option<RevisionId>>,
}

/// Keeps a turn in use for the length of one request.
pub(super) struct InUse(Arc<Turn>, Arc<Caller>);

impl Drop for InUse {
    fn drop(&mut self) {
        *self.0.last_used.lock() = Instant::now();
        let mut requests = self.1.requests.lock();
        *requests = (requests.0 - 1, Some(Instant::now()));
    }
}

/// A call that is at the recorder comes back to the engines at once, and the other way round.
fn is_at_any_engine(caller: &Caller) -> bool {
    let (count, last_ended) = *caller.requests.lock();
    count > 0 || last_ended.is_some_and(|ended| ended.elapsed() < PAUSE)
}

impl Turns {
    /// A request on the revision that the engine is working on disturbs nobody, and so needs no turn of its own.
    pub async fn take(&self, job: &Job, revision: Option<RevisionId>) -> InUse {
        let can_join = |turn: &Arc<Turn>| {
            let has_same_build = revision.is_some() && *turn.revision.lock() == revision;
            turn.caller.upgrade().is_some_and(|holder| has_same_build || Arc::ptr_eq(&holder, job.caller()))
        };
        let joined = self.current.lock().clone().filter(can_join);
        let turn = match joined {
            Some(turn) => turn,
            None => self.wait(job).await,
        };
        *turn.revision.lock() = revision;
        job.caller().requests.lock().0 += 1;
        InUse(turn, job.caller().clone())
    }

    async fn wait(&self, job: &Job) -> Arc<Turn> {
        let caller = job.caller();
        // The longer a call has run, the longer it is likely to run, and the less a wait matters to it.
        let served = *caller.engine_time.lock();
        let patience = (2 * served).min(job.time_left().map_or(LONGEST, |left| left / 2)).clamp(SHORTEST, LONGEST);
        let _first = self.queues[usize::from(!served.is_zero())].lock().await;
        loop {
            if let Some(turn) = self.take_after(patience, caller) {
                return turn;
            }
            tokio::time::sleep(POLL).await;
        }
    }

    fn take_after(&self, patience: Duration, caller: &Arc<Caller>) -> Option<Arc<Turn>> {
        let mut current = self.current.lock();
        if let Some(turn) = &*current
            && let Some(holder) = turn.caller.upgrade()
        {
            let has_work =
                Arc::strong_count(turn) > 1 || turn.last_used.lock().elapsed() < PAUSE || is_at_any_engine(&holder);
            if has_work && turn.began.elapsed() < patience && !Arc::ptr_eq(&holder, caller) {
                return None;
            }
            *holder.engine_time.lock() += turn.began.elapsed();
        }
        let now = Instant::now();
        let turn =
            Turn { caller: Arc::downgrade(caller), began: now, last_used: Mutex::new(now), revision: Mutex::default() };
        Some(current.insert(Arc::new(turn)).clone())
    }
}
