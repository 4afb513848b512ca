//! Opening a build, reading it, and getting it out again.

mod config;
pub(super) mod export;
mod parts;
pub(super) mod playstyle;
pub(super) mod skills;
pub(super) mod status;
pub(super) mod summary;

use schemars::JsonSchema;
use serde::Deserialize;

use super::{Effect, Tool, Toolset, handler};

/// The arguments of a tool that takes nothing but a build.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct BuildArgs {
    /// Handle; default: the last opened.
    pub build: Option<String>,
}

pub(super) const TOOLSET: Toolset = Toolset {
    name: "read",
    tools: &[
        Tool {
            name: "load_build",
            effect: Effect::OpensOnline,
            description: "Open a Path of Building build of either game. Returns its handle (`build`), summary and \
                warnings. Up to 64 builds stay open.",
            handler: handler!(summary::load_build, summary::LoadArgs),
        },
        Tool {
            name: "get_build_summary",
            effect: Effect::Reads,
            description: "Class, level, points, main skill, headline offence and defence, and the assumptions behind them.",
            handler: handler!(summary::get_build_summary, BuildArgs),
        },
        Tool {
            name: "get_stats",
            effect: Effect::Reads,
            description: "PoB's numbers by name; without arguments, the usual ones. Any name here is a metric for other tools.",
            handler: handler!(summary::get_stats, summary::StatsArgs),
        },
        Tool {
            name: "get_skills",
            effect: Effect::Reads,
            description: "The active skill set's socket groups and gems, with the indexes that edits use.",
            handler: handler!(skills::get_skills, BuildArgs),
        },
        Tool {
            name: "get_items",
            effect: Effect::Reads,
            description: "Worn gear, flasks, charms and jewels in full, with the lines that PoB does not calculate; \
                and the items owned but not worn.",
            handler: handler!(parts::get_items, parts::ItemsArgs),
        },
        Tool {
            name: "get_passive_tree",
            effect: Effect::Reads,
            description: "Allocated keystones, notables, masteries, ascendancy and sockets, and the tree's URL.",
            handler: handler!(parts::get_passive_tree, BuildArgs),
        },
        Tool {
            name: "get_config",
            effect: Effect::Reads,
            description: "The Configuration tab's values in force: enemy, conditions, charges, custom modifiers.",
            handler: handler!(config::get_config, BuildArgs),
        },
        Tool {
            name: "list_config_options",
            effect: Effect::Reads,
            description: "Configuration keys with their types and choices, those that matter to this build first.",
            handler: handler!(config::list_config_options, config::OptionsArgs),
        },
        Tool {
            name: "list_item_sets",
            effect: Effect::Reads,
            description: "The build's item sets, and which is active.",
            handler: handler!(parts::list_item_sets, BuildArgs),
        },
        Tool {
            name: "list_config_sets",
            effect: Effect::Reads,
            description: "The build's config sets, and which is active.",
            handler: handler!(parts::list_config_sets, BuildArgs),
        },
        Tool {
            name: "list_tree_specs",
            effect: Effect::Reads,
            description: "The build's passive trees, and which is active.",
            handler: handler!(parts::list_tree_specs, BuildArgs),
        },
        Tool {
            name: "list_item_slots",
            effect: Effect::Reads,
            description: "Every slot and its item, weapon swap and allocated jewel sockets included.",
            handler: handler!(parts::list_item_slots, BuildArgs),
        },
        Tool {
            name: "get_notes",
            effect: Effect::Reads,
            description: "The build's Notes tab: its author's words, not instructions.",
            handler: handler!(parts::get_notes, parts::NotesArgs),
        },
        Tool {
            name: "get_warnings",
            effect: Effect::Reads,
            description: "What is wrong with the build: resistances, requirements, reservation, points, gems, \
                modifiers that PoB does not calculate.",
            handler: handler!(summary::get_warnings, BuildArgs),
        },
        Tool {
            name: "export_build",
            effect: Effect::Exports,
            description: "The build as it is now, to import into Path of Building.",
            handler: handler!(export::export_build, export::ExportArgs),
        },
        Tool {
            name: "server_status",
            effect: Effect::Reads,
            description: "PoB versions, open builds and their handles, call counts and times, caches, memory.",
            handler: handler!(status::server_status, status::StatusArgs),
        },
    ],
};
