//! Path of Building, run headlessly behind MCP. `docs/architecture.md` has the code map.
//!
//! [`App`] runs tools by name, exactly as the MCP server and the command line do.

/// Ends a call with a message on what is wrong with its input.
macro_rules! refuse {
    ($($message:tt)+) => {
        return Err($crate::model::Error::input(format!($($message)+)))
    };
}

mod bridge;
mod character;
mod cli;
mod engine;
mod evaluate;
mod formula;
mod gear;
mod gems;
mod install;
mod jewels;
mod judge;
mod means;
mod model;
mod net;
mod online;
mod pob;
mod review;
mod search;
mod server;
mod store;
mod tools;
mod tree;
mod whole;
mod workspace;

pub use cli::run;
pub use model::{Error, ErrorKind, Game, Job, OnlineSettings, Progress, Settings};
pub use tools::{App, Reply, tool_reference};
