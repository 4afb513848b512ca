//! Path of Building, run headlessly behind MCP. `docs/architecture.md` has the code map.
//!
//! [`App`] runs tools by name, exactly as the MCP server and the command line do.

mod advice;
mod cli;
mod engine;
mod evaluate;
mod install;
mod judge;
mod model;
mod net;
mod online;
mod server;
mod store;
mod tools;
mod tree;
mod workspace;

pub use cli::run;
pub use model::{Error, ErrorKind, Game, Job, OnlineSettings, Progress, Settings};
pub use tools::{App, Reply, tool_reference};
