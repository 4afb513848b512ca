//! Path of Building, run headlessly behind MCP. `docs/architecture.md` has the code map.

pub mod install;
pub mod model;
pub mod net;
pub mod online;
mod store;
