//! An engine: a thread that owns a Lua state.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Weak, mpsc};
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use tokio::sync::{OwnedMutexGuard, oneshot};

use super::brake::Brake;
use super::plain::Plain;
use super::turns::{InUse, Turns};
use super::vm::{Blueprint, Vm};
use super::{Request, Watchdog};
use crate::model::{Error, Job, Result, RevisionId};

/// An engine that has had no request for this long collects its garbage.
const PAUSE: Duration = Duration::from_millis(700);
const SMALLEST_RETURN_KB: std::ffi::c_long = 64;
const STACK_SIZE: usize = 16 << 20;

#[derive(Clone)]
pub struct Engine(Arc<Shared>);

struct Shared {
    blueprint: Arc<Blueprint>,
    watchdog: Arc<Watchdog>,
    /// How long the state may stay unused before it is freed.
    idle_limit: Duration,
    turns: Turns,
    /// Held for the length of a request. The lock is fair.
    thread: Arc<tokio::sync::Mutex<Option<Thread>>>,
    /// That of the present thread. One that was abandoned goes on writing to its own.
    status: Mutex<Arc<Mutex<Status>>>,
}

struct Thread {
    tasks: mpsc::Sender<Task>,
    brake: Brake,
    alive: Weak<()>,
}

#[derive(Default)]
struct Status {
    /// The size of the Lua heap as the last request left it, if PoB is running.
    memory: Option<usize>,
    held: Option<u32>,
    /// When the request under way began, and whose it is.
    busy: Option<(Instant, String)>,
}

/// The right to run one request now.
pub(super) struct Seat {
    engine: Arc<Shared>,
    thread: OwnedMutexGuard<Option<Thread>>,
    turn: InUse,
}

type Task = Box<dyn FnOnce(&mut Option<Vm>) + Send>;

impl Engine {
    /// Costs nothing until its first request.
    pub(super) fn new(blueprint: Arc<Blueprint>, watchdog: Arc<Watchdog>, idle_limit: Duration) -> Self {
        let (turns, thread, status) = Default::default();
        Self(Arc::new(Shared { blueprint, watchdog, idle_limit, turns, thread, status }))
    }

    /// Runs a bridge function when its turn has come.
    pub async fn call(&self, request: Request, job: &Job) -> Result<Plain> {
        self.seat(&request, job).await.call(request, job).await
    }

    pub(super) async fn seat(&self, request: &Request, job: &Job) -> Seat {
        let turn = self.0.turns.take(job, request.revision.as_ref().map(|revision| revision.id)).await;
        Seat { engine: self.0.clone(), thread: self.0.thread.clone().lock_owned().await, turn }
    }

    /// Frees the state, unless it is at work.
    pub fn free(&self) {
        if let Some(thread) = self.0.thread.try_lock().ok().as_deref().and_then(Option::as_ref) {
            let _ = thread.tasks.send(Box::new(|state| state.iter_mut().for_each(|vm| vm.retired = true)));
        }
    }

    /// The size of the Lua heap in bytes, if PoB is running.
    pub fn memory(&self) -> Option<usize> {
        self.0.status.lock().lock().memory
    }

    /// Whether a request on this revision can start at once. Only a hint: another may come first.
    pub fn holds(&self, revision: RevisionId) -> bool {
        self.0.status.lock().lock().held == Some(revision.0)
    }

    /// The user whose request has been running for longer than this, if any.
    pub(super) fn held_up_by(&self, longer_than: Duration) -> Option<String> {
        let busy = self.0.status.lock().lock().busy.clone();
        busy.filter(|(since, _)| since.elapsed() > longer_than).map(|(_, user)| user)
    }
}

impl Seat {
    /// If the caller goes away, the request still runs to its end under the watchdog.
    pub async fn call(self, request: Request, job: &Job) -> Result<Plain> {
        let (Self { engine, mut thread, turn: _turn }, job) = (self, job.clone());
        let running = tokio::spawn(async move { engine.run(&mut thread, request, job).await });
        running.await.unwrap_or_else(|_| Err(Error::cancelled()))
    }
}

impl Shared {
    async fn run(&self, slot: &mut Option<Thread>, request: Request, job: Job) -> Result<Plain> {
        let user = job.caller().user.clone();
        self.watchdog.admit(&request, &user)?;
        let thread = match slot {
            Some(thread) => thread,
            None => slot.insert(self.spawn()?),
        };
        let (answer, answered) = oneshot::channel();
        let (blueprint, status) = (self.blueprint.clone(), self.status.lock().clone());
        let (brake, sent) = (thread.brake.clone(), request.clone());
        let _ = thread.tasks.send(Box::new(move |state| {
            let call = |vm: &mut Vm| {
                status.lock().busy = Some((Instant::now(), job.caller().user.clone()));
                let (began, result) = (Instant::now(), vm.call(&sent, &job));
                tracing::debug!(method = sent.method, ms = began.elapsed().as_millis() as u64, "engine");
                result
            };
            state.take_if(|vm| blueprint.setup.is_isolated && !vm.is_clean_for(&sent));
            let result = match state {
                Some(vm) => call(vm),
                None => Vm::boot(&blueprint, &brake).and_then(|vm| call(state.insert(vm))),
            };
            let vm = state.as_ref().filter(|vm| !vm.retired);
            *status.lock() = Status { memory: vm.map(Vm::memory), held: vm.and_then(|vm| vm.held), busy: None };
            drop(job);
            let _ = answer.send(result);
            // After the answer, so that the last request of a call does not wait for it.
            if let Some(vm) = state.as_mut().filter(|vm| !vm.retired) {
                let _ = vm.call(&Request::new("pob.heap.tend", Default::default()), &Job::default());
            }
        }));
        match tokio::time::timeout(self.watchdog.timeout, answered).await {
            Ok(Ok(result)) => result,
            Ok(Err(_)) => Err(Error::internal("The engine panicked on this call and was replaced.")),
            // The thread is never joined: it ends only if it allocates again.
            Err(_) => {
                thread.brake.pull();
                let error = self.watchdog.abandon(&request, &user, thread.alive.clone());
                (*slot, *self.status.lock()) = (None, Arc::default());
                Err(error)
            }
        }
    }

    fn spawn(&self) -> Result<Thread> {
        let ((tasks, inbox), life) = (mpsc::channel::<Task>(), Arc::new(()));
        let (idle_limit, status, alive) = (self.idle_limit, self.status.lock().clone(), Arc::downgrade(&life));
        let serve = move || {
            let (mut state, _life): (Option<Vm>, _) = (None, life);
            loop {
                let next = inbox.recv_timeout(PAUSE).or_else(|_| {
                    // Between a client's calls, when nobody waits for it.
                    let _ = state
                        .as_mut()
                        .map(|vm| vm.call(&Request::new("pob.heap.idle", Default::default()), &Job::default()));
                    inbox.recv_timeout(idle_limit)
                });
                let keep = match next {
                    Ok(task) => catch_unwind(AssertUnwindSafe(|| task(&mut state))).is_ok(),
                    Err(mpsc::RecvTimeoutError::Timeout) => false,
                    Err(mpsc::RecvTimeoutError::Disconnected) => return,
                };
                if state.take_if(|vm| !keep || vm.retired).is_some() {
                    *status.lock() = Status::default();
                    return_memory();
                }
            }
        };
        std::thread::Builder::new()
            .name(format!("engine-{}", self.blueprint.install.game.id()))
            .stack_size(STACK_SIZE)
            .spawn(serve)
            .map_err(|error| Error::internal(format!("Could not start an engine thread: {error}.")))?;
        Ok(Thread { tasks, brake: Brake::default(), alive })
    }
}

/// The allocator hands memory back only while it is in use, and an idle server's is not. Nor does it usually break up
/// huge pages, which the states share.
fn return_memory() {
    mimalloc::option_set(mimalloc::sys::mi_option_arena_purge_min_size, SMALLEST_RETURN_KB);
    mimalloc::collect(true);
    mimalloc::option_set(mimalloc::sys::mi_option_arena_purge_min_size, 0);
}
