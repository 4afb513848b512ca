//! The engines of one copy of PoB.

use std::sync::Arc;
use std::time::Duration;

use super::vm::Blueprint;
use super::{Engine, Watchdog};
use crate::install::{Install, Stamp};
use crate::model::Settings;

/// A helper engine that has had no work for this long frees its state.
const HELPER_IDLE_LIMIT: Duration = Duration::from_secs(180);

pub struct Pool {
    blueprint: Arc<Blueprint>,
    stamp: Stamp,
    /// The main engine, then the helpers, which only scans use.
    engines: Vec<Engine>,
}

impl Pool {
    pub fn new(install: Install, settings: &Settings, watchdog: &Arc<Watchdog>) -> Self {
        let stamp = install.stamp();
        let copy = xxhash_rust::xxh3::xxh3_64(install.script_dir.as_os_str().as_encoded_bytes());
        let blueprint = Arc::new(Blueprint {
            install,
            fast_paths: settings.fast_paths,
            bytecode_dir: settings.fast_paths.then(|| settings.data_dir.join("bytecode").join(format!("{copy:016x}"))),
            memory_limit: settings.engine_memory,
        });
        let engine = |index| {
            let idle_limit = if index == 0 { Duration::MAX } else { HELPER_IDLE_LIMIT };
            Engine::new(blueprint.clone(), watchdog.clone(), idle_limit)
        };
        Self { engines: (0..settings.workers.max(1)).map(engine).collect(), blueprint, stamp }
    }

    pub fn install(&self) -> &Install {
        &self.blueprint.install
    }

    /// PoB updates itself in place and loads its classes lazily, so a running state would mix versions.
    pub fn is_outdated(&self) -> bool {
        self.install().stamp() != self.stamp
    }

    pub fn main(&self) -> &Engine {
        &self.engines[0]
    }

    pub fn engines(&self) -> &[Engine] {
        &self.engines
    }
}
