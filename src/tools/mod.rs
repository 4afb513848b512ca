//! The tools: typed arguments in, a typed result out. One module for each toolset.

#[macro_use]
mod args;

mod admission;
pub(crate) mod advise;
mod advising;
mod analyse;
mod app;
mod catalogue;
pub(crate) mod clipboard;
mod context;
mod edit;
mod folder;
pub(crate) mod guide;
mod history;
mod online;
mod order;
mod plans;
mod proposals;
mod read;
mod registry;
mod shopping;
mod solve;
mod tree;
pub(crate) mod view;

pub(crate) use self::app::Usage;
pub use self::app::{App, Reply};
pub(crate) use self::context::Context;
pub(crate) use self::order::Place;
pub(crate) use self::read::export::write as write_file;
pub(crate) use self::read::status::process_memory;
pub(crate) use self::read::summary::BuildSummary;
pub use self::registry::reference::tool_reference;
use self::registry::toolset;
pub(crate) use self::registry::{Effect, Tool, Toolset};

/// Every toolset, in the order that `tools/list` and the reference show them.
pub(crate) const TOOLSETS: &[Toolset] = &[
    read::TOOLSET,
    edit::TOOLSET,
    catalogue::TOOLSET,
    analyse::TOOLSET,
    tree::TOOLSET,
    solve::TOOLSET,
    advise::TOOLSET,
    view::TOOLSET,
    history::TOOLSET,
    folder::TOOLSET,
    online::TOOLSET,
    guide::TOOLSET,
];

/// Cuts a list to `limit`. Returns the sentence for the result's `omitted` field, if anything was cut.
fn limit<T>(list: &mut Vec<T>, limit: usize, what: &str) -> Option<String> {
    let left_out = list.len().checked_sub(limit).filter(|&count| count > 0)?;
    list.truncate(limit);
    Some(format!("{left_out} more {what}; raise `limit` or narrow the search."))
}
