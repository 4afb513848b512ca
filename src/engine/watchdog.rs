//! Gives up on requests that take too long, and on the users who keep sending them.

use std::sync::Weak;
use std::time::{Duration, Instant};

use parking_lot::Mutex;

use super::Request;
use crate::model::{Error, Result, Settings};

/// A user with this many faults that still count gets no more calculations.
const MOST_FAULTS: usize = 2;
/// Where users share the engines, each fault has kept the others waiting, so it counts for this long at least.
const PENALTY: Duration = Duration::from_secs(600);

/// Shared by all engines of a process.
pub struct Watchdog {
    pub(super) timeout: Duration,
    penalty: Duration,
    faults: Mutex<Vec<Fault>>,
}

/// A request that got stuck.
struct Fault {
    user: String,
    fingerprint: u64,
    at: Instant,
    /// Lives as long as the abandoned thread does, which keeps a core busy.
    thread: Weak<()>,
}

impl Watchdog {
    pub fn new(settings: &Settings) -> Self {
        let penalty = if settings.over_http { PENALTY } else { Duration::ZERO };
        Self { timeout: settings.engine_timeout, penalty, faults: Mutex::default() }
    }

    /// Why this user gets no more calculations, if so.
    pub fn refusal(&self, user: &str) -> Option<Error> {
        let faults = self.faults.lock();
        let own = || faults.iter().filter(|fault| fault.user == user);
        let is_running = |fault: &&Fault| fault.thread.strong_count() > 0;
        let way_out = if own().filter(is_running).count() >= MOST_FAULTS {
            "Restart the server.".to_owned()
        } else if own().filter(|fault| is_running(fault) || fault.at.elapsed() < self.penalty).count() >= MOST_FAULTS {
            format!("Try again in {} minutes.", self.penalty.as_secs() / 60)
        } else {
            return None;
        };
        Some(Error::engine(format!(
            "Path of Building got stuck twice on your calls, so no more of them are calculated. Open builds can \
             still be read and exported. {way_out}"
        )))
    }

    pub(super) fn admit(&self, request: &Request, user: &str) -> Result<()> {
        let is_known = |fault: &Fault| fault.user == user && fault.fingerprint == request.fingerprint();
        if let Some(refusal) = self.refusal(user) {
            Err(refusal)
        } else if self.faults.lock().iter().any(is_known) {
            Err(Error::engine("Path of Building got stuck on this same input before, so it is not tried again."))
        } else {
            Ok(())
        }
    }

    pub(super) fn abandon(&self, request: &Request, user: &str, thread: Weak<()>) -> Error {
        tracing::error!(method = request.method, "engine abandoned");
        let (user, fingerprint) = (user.to_owned(), request.fingerprint());
        self.faults.lock().push(Fault { user, fingerprint, at: Instant::now(), thread });
        Error::engine(format!(
            "Path of Building did not finish within {} s, so the call was given up and its engine replaced.",
            self.timeout.as_secs()
        ))
    }
}
