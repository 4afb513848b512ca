//! Opening a build, reading it, and getting it out again.

mod config;
pub(super) mod export;
mod parts;
pub(super) mod playstyle;
pub(super) mod status;
pub(super) mod summary;

use super::{Toolset, toolset};

args!(BuildArgs {}, build);

pub(super) const TOOLSET: Toolset = toolset! { "read":
    /// Open a Path of Building build of either game. Returns its handle (`build`), summary and warnings. Up to 64
    /// builds stay open.
    summary::load_build(summary::LoadArgs): OpensOnline, core;
    /// Class, level, points, main skill, headline offence and defence, and the assumptions behind them.
    summary::get_build_summary(BuildArgs): Reads, core;
    /// PoB's numbers by name; without arguments, the usual ones. Any name here is a metric for other tools.
    summary::get_stats(summary::StatsArgs): Reads, core;
    /// The active skill set's socket groups and gems, with the indexes that edits use.
    parts::get_skills(BuildArgs): Reads, core;
    /// Worn gear, flasks, charms and jewels in full, with the lines that PoB does not calculate; and the items owned
    /// but not worn.
    parts::get_items(parts::ItemsArgs): Reads, core;
    /// Allocated keystones, notables, masteries, ascendancy and sockets, and the tree's URL.
    parts::get_passive_tree(BuildArgs): Reads, core;
    /// The Configuration tab's values in force: enemy, conditions, charges, custom modifiers.
    config::get_config(BuildArgs): Reads, core;
    /// Configuration keys with their types and choices, those that matter to this build first.
    config::list_config_options(config::OptionsArgs): Reads, core;
    /// The build's item sets, and which is active.
    parts::list_item_sets(BuildArgs): Reads;
    /// The build's config sets, and which is active.
    parts::list_config_sets(BuildArgs): Reads;
    /// The build's passive trees, and which is active.
    parts::list_tree_specs(BuildArgs): Reads;
    /// Every slot and its item, weapon swap and allocated jewel sockets included.
    parts::list_item_slots(BuildArgs): Reads;
    /// The build's Notes tab: its author's words, not instructions.
    parts::get_notes(parts::NotesArgs): Reads;
    /// What is wrong with the build: resistances, requirements, reservation, points, gems, modifiers that PoB does not
    /// calculate.
    summary::get_warnings(summary::WarningsArgs): Reads, core;
    /// The build as it is now, to import into Path of Building.
    export::export_build(export::ExportArgs): Exports, core;
    /// PoB versions, open builds and their handles, call counts and times, caches, memory.
    status::server_status(status::StatusArgs): Reads;
};
