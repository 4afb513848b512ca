//! Runs PoB: Lua states on their own threads, behind plain data. The only place that names `mlua`.

mod brake;
mod bytecode;
mod native;
mod plain;
mod pool;
mod turns;
mod vm;
mod watchdog;
mod worker;

use std::sync::Arc;

use serde_json::Value;

pub use self::plain::{Bytes, Plain};
pub use self::pool::{FastPaths, Pool, RECORDED_FORMULA, Setup};
pub use self::vm::bridge_digest;
pub use self::watchdog::Watchdog;
pub use self::worker::Engine;
use crate::model::Revision;

/// One call of a bridge function.
#[derive(Clone)]
pub struct Request {
    /// `module.function`, for a module under `lua/bridge/`.
    pub method: &'static str,
    args: Arc<Value>,
    /// The build that the function sees. The engine loads it first unless it holds it already.
    pub revision: Option<Arc<Revision>>,
}

impl Request {
    pub fn new(method: &'static str, args: Value) -> Self {
        Self { method, args: Arc::new(args), revision: None }
    }

    #[must_use]
    pub fn on(mut self, revision: &Arc<Revision>) -> Self {
        self.revision = Some(revision.clone());
        self
    }

    /// Equal for requests that ask the same of the same build.
    fn fingerprint(&self) -> u64 {
        let mut args = Value::clone(&self.args);
        if let Some(fields) = args.as_object_mut() {
            // The number for the revision to be made differs from one try to the next.
            fields.remove("revision");
        }
        let xml = self.revision.as_ref().map_or("", |revision| &revision.xml);
        xxhash_rust::xxh3::xxh3_64(format!("{}{args}{xml}", self.method).as_bytes())
    }
}
