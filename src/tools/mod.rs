//! The tools: typed arguments in, a typed result out. One module for each toolset.

mod admission;
pub(crate) mod advise;
mod advising;
mod analyse;
mod app;
mod catalogue;
mod context;
mod edit;
mod folder;
pub(crate) mod guide;
mod history;
mod online;
mod order;
mod proposals;
mod read;
mod registry;
mod solve;
mod tree;

pub(crate) use self::app::Usage;
pub use self::app::{App, Reply};
pub(crate) use self::context::Context;
pub(crate) use self::order::Place;
pub(crate) use self::read::export::write as write_file;
pub(crate) use self::read::status::process_memory;
pub(crate) use self::read::summary::BuildSummary;
pub use self::registry::reference::tool_reference;
pub(crate) use self::registry::{Effect, Tool, Toolset};
use self::registry::{build_args, toolset};

/// Every toolset, in the order that `tools/list` and the reference show them.
pub(crate) const TOOLSETS: &[Toolset] = &[
    read::TOOLSET,
    edit::TOOLSET,
    catalogue::TOOLSET,
    analyse::TOOLSET,
    tree::TOOLSET,
    solve::TOOLSET,
    advise::TOOLSET,
    history::TOOLSET,
    folder::TOOLSET,
    online::TOOLSET,
    guide::TOOLSET,
];

/// The tools of `--toolsets core`, for clients with a cap on their number. At most 30.
const CORE: &[&str] = &[
    "load_build",
    "get_build_summary",
    "get_stats",
    "get_skills",
    "get_items",
    "get_passive_tree",
    "get_config",
    "list_config_options",
    "get_warnings",
    "export_build",
    "compare_changes",
    "apply_changes",
    "undo_last_change",
    "new_build",
    "find_passive_nodes",
    "search_items",
    "list_item_mods",
    "fix_gaps",
    "explain_stat",
    "explain_defences",
    "audit_config",
    "rank_passives",
    "rank_support_gems",
    "rank_uniques",
    "rank_gear_upgrades",
    "auto_allocate_passives",
    "optimize_passive_tree",
    "analyze_character",
    "choose_best_gear",
    "read_build_guide",
];

/// Cuts a list to `limit`. Returns the sentence for the result's `omitted` field, if anything was cut.
fn limit<T>(list: &mut Vec<T>, limit: usize, what: &str) -> Option<String> {
    let left_out = list.len().checked_sub(limit).filter(|&count| count > 0)?;
    list.truncate(limit);
    Some(format!("{left_out} more {what}; raise `limit` or narrow the search."))
}
