//! An engine: a thread that owns a Lua state, and the watchdog that gives up on it.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, mpsc};
use std::time::Duration;

use parking_lot::Mutex;
use serde::de::DeserializeOwned;
use tokio::sync::oneshot;

use super::Request;
use super::plain::Plain;
use super::vm::{Blueprint, Vm};
use crate::model::{Error, Result, RevisionId};

/// Each abandoned thread keeps a core busy until the process ends.
const MAX_ABANDONED: usize = 2;
/// An engine that has had no request for this long collects its garbage.
const PAUSE: Duration = Duration::from_millis(700);
const STACK_SIZE: usize = 16 << 20;

/// Shared by all engines of a process.
pub struct Watchdog {
    timeout: Duration,
    /// The fingerprint of each request that got stuck.
    stuck: Mutex<Vec<u64>>,
}

#[derive(Clone)]
pub struct Engine(Arc<Shared>);

struct Shared {
    blueprint: Arc<Blueprint>,
    watchdog: Arc<Watchdog>,
    /// How long the state may stay unused before it is freed.
    idle_limit: Duration,
    /// Held for the length of a request. The lock is fair, so a call waits for one slice of a scan at most.
    thread: tokio::sync::Mutex<Option<mpsc::Sender<Task>>>,
    status: Arc<Mutex<Option<Status>>>,
}

/// The Lua state as the last request left it.
#[derive(Clone, Copy)]
struct Status {
    memory: usize,
    held: Option<u32>,
}

type Task = Box<dyn FnOnce(&mut Option<Vm>) + Send>;

impl Watchdog {
    pub fn new(timeout: Duration) -> Self {
        Self { timeout, stuck: Mutex::default() }
    }

    pub fn has_given_up(&self) -> bool {
        self.stuck.lock().len() >= MAX_ABANDONED
    }

    fn admit(&self, request: &Request) -> Result<()> {
        let stuck = self.stuck.lock();
        if stuck.len() >= MAX_ABANDONED {
            Err(Error::engine(
                "Path of Building got stuck twice, so no more calculations are run. Open builds can still be \
                 read and exported. Restart the server.",
            ))
        } else if !stuck.is_empty() && stuck.contains(&request.fingerprint()) {
            Err(Error::engine("Path of Building got stuck on this same input before, so it is not tried again."))
        } else {
            Ok(())
        }
    }

    fn abandon(&self, request: &Request) -> Error {
        tracing::error!(method = request.method, "engine abandoned");
        self.stuck.lock().push(request.fingerprint());
        Error::engine(format!(
            "Path of Building did not finish within {} s, so the call was given up and its engine replaced.",
            self.timeout.as_secs()
        ))
    }
}

impl Engine {
    /// Costs nothing until its first request.
    pub(super) fn new(blueprint: Arc<Blueprint>, watchdog: Arc<Watchdog>, idle_limit: Duration) -> Self {
        Self(Arc::new(Shared { blueprint, watchdog, idle_limit, thread: Default::default(), status: Arc::default() }))
    }

    /// Runs a bridge function after the requests already waiting. If the caller goes away, a request
    /// that has begun still runs to its end under the watchdog.
    pub async fn call<T: DeserializeOwned>(&self, request: Request) -> Result<T> {
        let method = request.method;
        T::deserialize(self.call_plain(request).await?)
            .map_err(|error| Error::internal(format!("{method} gave an unexpected result: {error}")))
    }

    async fn call_plain(&self, request: Request) -> Result<Plain> {
        let (answer, answered) = oneshot::channel();
        let shared = self.0.clone();
        tokio::spawn(async move {
            let mut thread = shared.thread.lock().await;
            if !answer.is_closed() {
                let _ = answer.send(shared.run(&mut thread, request).await);
            }
        });
        answered.await.unwrap_or_else(|_| Err(Error::cancelled()))
    }

    /// The size of the Lua heap in bytes, if PoB is running.
    pub fn memory(&self) -> Option<usize> {
        self.0.status.lock().map(|status| status.memory)
    }

    /// Whether a request on this revision can start at once. Only a hint: another may come first.
    pub fn holds(&self, revision: RevisionId) -> bool {
        self.0.status.lock().is_some_and(|status| status.held == Some(revision.0))
    }
}

impl Shared {
    async fn run(&self, thread: &mut Option<mpsc::Sender<Task>>, request: Request) -> Result<Plain> {
        self.watchdog.admit(&request)?;
        let tasks = match thread {
            Some(tasks) => tasks,
            None => thread.insert(self.spawn()?),
        };
        let (answer, answered) = oneshot::channel();
        let (blueprint, status, sent) = (self.blueprint.clone(), self.status.clone(), request.clone());
        let _ = tasks.send(Box::new(move |state| {
            let result = match state {
                Some(vm) => vm.call(&sent),
                None => Vm::boot(&blueprint).and_then(|vm| state.insert(vm).call(&sent)),
            };
            *status.lock() =
                state.as_ref().filter(|vm| !vm.retired).map(|vm| Status { memory: vm.memory(), held: vm.held });
            let _ = answer.send(result);
        }));
        match tokio::time::timeout(self.watchdog.timeout, answered).await {
            Ok(Ok(result)) => result,
            Ok(Err(_)) => Err(Error::internal("The engine panicked on this call and was replaced.")),
            // Hooks do not run in compiled Lua, so the thread cannot be stopped. It is never joined.
            Err(_) => {
                (*thread, *self.status.lock()) = (None, None);
                Err(self.watchdog.abandon(&request))
            }
        }
    }

    fn spawn(&self) -> Result<mpsc::Sender<Task>> {
        let (tasks, inbox) = mpsc::channel::<Task>();
        let (idle_limit, status) = (self.idle_limit, self.status.clone());
        let serve = move || {
            let mut state: Option<Vm> = None;
            loop {
                let next = inbox.recv_timeout(PAUSE).or_else(|_| {
                    // Between a client's calls, when nobody waits for it.
                    let _ = state.as_mut().map(|vm| vm.call(&Request::new("heap.idle", ())));
                    inbox.recv_timeout(idle_limit)
                });
                let keep = match next {
                    Ok(task) => catch_unwind(AssertUnwindSafe(|| task(&mut state))).is_ok(),
                    Err(mpsc::RecvTimeoutError::Timeout) => false,
                    Err(mpsc::RecvTimeoutError::Disconnected) => return,
                };
                if state.take_if(|vm| !keep || vm.retired).is_some() {
                    *status.lock() = None;
                    // The allocator hands memory back only while it is in use, and an idle server's is not.
                    mimalloc::collect(true);
                }
            }
        };
        std::thread::Builder::new()
            .name(format!("engine-{}", self.blueprint.install.game.id()))
            .stack_size(STACK_SIZE)
            .spawn(serve)
            .map_err(|error| Error::internal(format!("Could not start an engine thread: {error}.")))?;
        Ok(tasks)
    }
}
