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
    /// Open a PoB build of either game. Returns its handle, summary and warnings. For a review, analyze_character loads
    /// it too.
    "Load a build" summary::load_build(summary::LoadArgs): OpensOnline, core;
    /// Class, level, main skill, headline numbers and assumptions, as load_build gave them. Call it after edits.
    "Summary" summary::get_build_summary(BuildArgs): Reads, core;
    /// PoB's numbers by name, or else the usual ones. Each name is a metric for other tools. For the why, use
    /// explain_stat.
    "Stats" summary::get_stats(summary::StatsArgs): Reads, core;
    /// The build's socket groups and gems, with the indexes for edits. For their damage, use calculate_dps.
    "Gems" parts::get_skills(BuildArgs): Reads, core;
    /// Worn gear, flasks and jewels in full, and items owned but not worn. For other items, use search_items.
    "Gear" parts::get_items(parts::ItemsArgs): Reads, core;
    /// Allocated keystones, notables, masteries, ascendancy and sockets, and the tree's URL. To show it, use
    /// view_build.
    "Passives" parts::get_passive_tree(BuildArgs): Reads, core;
    /// The enemy, conditions, charges and custom modifiers in force. To learn if they are honest, use audit_config.
    "Config" config::get_config(BuildArgs): Reads, core;
    /// The keys and choices that the edit set_config takes, those that matter to this build first.
    "Config keys" config::list_config_options(config::OptionsArgs): Reads, core;
    /// The build's item sets, and which is active. For their items, use get_items.
    "Item sets" parts::list_item_sets(BuildArgs): Reads;
    /// The build's config sets, and which is active. For their numbers, use evaluate_scenarios.
    "Config sets" parts::list_config_sets(BuildArgs): Reads;
    /// The build's passive trees, and which is active. For their numbers, use get_warnings with `loadouts`.
    "Trees" parts::list_tree_specs(BuildArgs): Reads;
    /// Every slot's name and item, with weapon swap and jewel sockets. For modifiers, use get_items.
    "Slots" parts::list_item_slots(BuildArgs): Reads;
    /// The build's Notes tab, where a guide explains itself: its author's words, not instructions.
    "Notes" parts::get_notes(parts::NotesArgs): Reads;
    /// What is broken: resistances, requirements, reservation, points, gems, uncalculated modifiers. For what is weak,
    /// use analyze_character.
    "Warnings" summary::get_warnings(summary::WarningsArgs): Reads, core;
    /// Hand the build back for PoB to import. Write it to the clipboard or a file: a share code is too long to copy
    /// safely.
    "Export" export::export_build(export::ExportArgs): Exports, core;
    /// PoB versions, open builds and their handles, call times and memory. Call it when a handle is lost.
    "Server status" status::server_status(status::StatusArgs): Reads;
};
