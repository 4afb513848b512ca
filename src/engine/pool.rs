//! The engines of one copy of PoB.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::Duration;

use super::vm::Blueprint;
use super::{Engine, Request, Watchdog};
use crate::install::Install;
use crate::model::{Job, Result, Settings};

/// A helper engine that has had no work for this long frees its state.
const HELPER_IDLE_LIMIT: Duration = Duration::from_secs(180);
/// The same for the recorder, which boots again in half a second.
const RECORDER_IDLE_LIMIT: Duration = Duration::from_secs(120);
/// The fast path that the recorder serves.
pub const RECORDED_FORMULA: &str = "recorded formula";
/// No ordinary request runs for this long.
const LONG_REQUEST: Duration = Duration::from_secs(2);

/// How PoB is run.
#[derive(Debug, Clone, PartialEq)]
pub struct Setup {
    pub fast_paths: FastPaths,
    /// Each build gets a Lua state that has seen no other.
    pub is_isolated: bool,
}

#[derive(Debug, Clone, PartialEq)]
pub enum FastPaths {
    None,
    /// Those that cannot change a number.
    Harmless,
    AllBut(BTreeSet<String>),
}

pub struct Pool {
    blueprint: Arc<Blueprint>,
    /// The main engine, then the helpers.
    engines: Vec<Engine>,
    recorder: Option<Engine>,
}

impl Pool {
    pub fn new(install: Install, setup: Setup, settings: &Settings, watchdog: &Arc<Watchdog>) -> Self {
        let copy = xxhash_rust::xxh3::xxh3_64(install.script_dir.as_os_str().as_encoded_bytes());
        let blueprint = Arc::new(Blueprint {
            install,
            setup,
            bytecode_dir: settings.fast_paths.then(|| settings.data_dir.join("bytecode").join(format!("{copy:016x}"))),
            memory_limit: settings.engine_memory,
            time_limit: settings.engine_timeout,
            is_recorder: false,
        });
        let records = matches!(&blueprint.setup.fast_paths, FastPaths::AllBut(off) if !off.contains(RECORDED_FORMULA));
        let recorder = (records && settings.formula).then(|| {
            let blueprint = Arc::new(Blueprint { is_recorder: true, ..Blueprint::clone(&blueprint) });
            Engine::new(blueprint, watchdog.clone(), RECORDER_IDLE_LIMIT)
        });
        let engine = |index| {
            let idle_limit = if index == 0 { Duration::MAX } else { HELPER_IDLE_LIMIT };
            Engine::new(blueprint.clone(), watchdog.clone(), idle_limit)
        };
        Self { engines: (0..settings.workers.max(1)).map(engine).collect(), recorder, blueprint }
    }

    pub fn install(&self) -> &Install {
        &self.blueprint.install
    }

    pub fn setup(&self) -> &Setup {
        &self.blueprint.setup
    }

    /// Runs a request on the main engine or, while a long request holds that up, on the first helper. Where users
    /// share the engines, none can hold up both.
    pub async fn call(&self, request: Request, job: &Job) -> Result<super::Plain> {
        let (engines, user) = (self.engines_for(job), &job.caller().user);
        let main = &engines[0];
        let elsewhere = async {
            let Some(helper) = engines.get(1) else { return std::future::pending().await };
            while main.held_up_by(LONG_REQUEST).is_none_or(|other| other == *user && !user.is_empty()) {
                tokio::time::sleep(LONG_REQUEST / 10).await;
            }
            helper.seat(&request, job).await
        };
        let seat = tokio::select! {
            biased;
            seat = main.seat(&request, job) => seat,
            seat = elsewhere => seat,
        };
        seat.call(request, job).await
    }

    pub fn recorder(&self) -> Option<&Engine> {
        self.recorder.as_ref()
    }

    pub fn engines(&self) -> &[Engine] {
        &self.engines
    }

    /// Those that work for it, its main one first.
    pub fn engines_for(&self, job: &Job) -> &[Engine] {
        job.engine.and_then(|index| self.engines.get(index..=index)).unwrap_or(&self.engines)
    }
}
