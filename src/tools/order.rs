//! Calls take effect in the order in which they arrive. A call waits only for the earlier ones that it depends on.
//!
//! It arrives with a claim on everything, and gives up claims as it learns what it needs and as it is done with that.
//! It goes ahead once no earlier call has a claim that conflicts with its own.

use std::sync::Arc;

use tokio::sync::watch;

#[derive(Debug, Clone, PartialEq)]
pub enum Resource {
    Everything,
    /// Which build and game a call means when it names none.
    Default,
    Files,
    AnyBuild,
    Build(String),
}

#[derive(Debug, Clone, PartialEq)]
pub struct Claim {
    pub resource: Resource,
    pub changes: bool,
}

/// One user's calls that are under way, in the order of their arrival.
#[derive(Default)]
pub struct Queue(watch::Sender<Vec<Entry>>);

struct Entry {
    id: Arc<()>,
    claims: Vec<Claim>,
}

/// A call's place in the queue, until this is dropped.
pub struct Place {
    queue: watch::Sender<Vec<Entry>>,
    id: Arc<()>,
}

impl Claim {
    fn conflicts_with(&self, other: &Claim) -> bool {
        use Resource::{AnyBuild, Build, Everything};
        let overlaps = match (&self.resource, &other.resource) {
            (Everything, _) | (_, Everything) | (AnyBuild, Build(_)) | (Build(_), AnyBuild) => true,
            (one, other) => one == other,
        };
        overlaps && (self.changes || other.changes)
    }
}

impl Queue {
    pub fn join(&self) -> Place {
        let place = Place { queue: self.0.clone(), id: Arc::new(()) };
        place.rejoin(vec![Claim { resource: Resource::Everything, changes: true }]);
        place
    }

    /// Waits until no call that changes anything is under way.
    pub async fn changes_are_done(&self) {
        let is_done = |entries: &Vec<Entry>| entries.iter().flat_map(|entry| &entry.claims).all(|claim| !claim.changes);
        drop(self.0.subscribe().wait_for(is_done).await);
    }
}

impl Place {
    fn is_own(&self, entry: &Entry) -> bool {
        Arc::ptr_eq(&entry.id, &self.id)
    }

    /// `change` may only narrow the claims: later calls may have gone ahead already.
    pub fn narrow(&self, change: impl FnOnce(&mut Vec<Claim>)) {
        self.queue.send_modify(|entries| {
            if let Some(entry) = entries.iter_mut().find(|entry| self.is_own(entry)) {
                change(&mut entry.claims);
            }
        });
    }

    /// Waits for the earlier calls that conflict with these claims.
    pub async fn wait_for(&self, claims: &[Claim]) {
        let is_free = |entries: &Vec<Entry>| {
            let mut earlier = entries.iter().take_while(|entry| !self.is_own(entry)).flat_map(|entry| &entry.claims);
            !earlier.any(|theirs| claims.iter().any(|ours| ours.conflicts_with(theirs)))
        };
        drop(self.queue.subscribe().wait_for(is_free).await);
    }

    /// Lets the other calls pass while `waiting` for a person, and then queues again behind them.
    pub async fn step_aside<T>(&self, waiting: impl Future<Output = T>) -> T {
        let mut claims = Vec::new();
        self.narrow(|own| claims = std::mem::take(own));
        let outcome = waiting.await;
        self.rejoin(claims.clone());
        self.wait_for(&claims).await;
        outcome
    }

    fn rejoin(&self, claims: Vec<Claim>) {
        self.queue.send_modify(|entries| {
            entries.retain(|entry| !self.is_own(entry));
            entries.push(Entry { id: self.id.clone(), claims });
        });
    }
}

impl Drop for Place {
    fn drop(&mut self) {
        self.queue.send_modify(|entries| entries.retain(|entry| !self.is_own(entry)));
    }
}
