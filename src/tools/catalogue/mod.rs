//! What the game has, as the running PoB knows it: classes, passives, gems, items and modifiers.

mod clusters;
mod gems;
mod items;
mod mods;
mod passives;
mod rows;
mod search;

pub(super) use self::rows::Catalogue;
use super::{Effect, Tool, Toolset, handler};

pub(super) const TOOLSET: Toolset = Toolset {
    name: "catalogue",
    tools: &[
        Tool {
            name: "list_classes",
            effect: Effect::Reads,
            description: "Classes with their attributes and ascendancies.",
            handler: handler!(passives::list_classes, passives::ClassesArgs),
        },
        Tool {
            name: "list_ascendancy_notables",
            effect: Effect::Reads,
            description: "An ascendancy's notables with their stats.",
            handler: handler!(passives::list_ascendancy_notables, passives::AscendancyArgs),
        },
        Tool {
            name: "list_keystones",
            effect: Effect::Reads,
            description: "Keystones, nearest to the open build first, with their cost in points.",
            handler: handler!(passives::list_keystones, passives::ListArgs),
        },
        Tool {
            name: "find_passive_nodes",
            effect: Effect::Reads,
            description: "Passives by name or stat text, with ids and their cost in points from the open build.",
            handler: handler!(passives::find_passive_nodes, passives::FindArgs),
        },
        Tool {
            name: "list_mastery_effects",
            effect: Effect::Reads,
            description: "Mastery effects by mastery or stat text, with the nearest node that offers each.",
            handler: handler!(passives::list_mastery_effects, passives::ListArgs),
        },
        Tool {
            name: "search_gems",
            effect: Effect::Reads,
            description: "Skill and support gems by name, tags or description.",
            handler: handler!(gems::search_gems, gems::GemArgs),
        },
        Tool {
            name: "search_uniques",
            effect: Effect::Reads,
            description: "Uniques by name, base, type or modifier text, with their variants.",
            handler: handler!(items::search_uniques, items::TypedArgs),
        },
        Tool {
            name: "search_item_bases",
            effect: Effect::Reads,
            description: "Item bases by name, type, defence or implicit; highest level first.",
            handler: handler!(items::search_item_bases, items::TypedArgs),
        },
        Tool {
            name: "list_item_mods",
            effect: Effect::Reads,
            description: "What can roll on a base, with the ids for create_rare; for a slot, also the item's own affixes.",
            handler: handler!(mods::list_item_mods, mods::ModArgs),
        },
        Tool {
            name: "list_cluster_jewel_options",
            effect: Effect::Reads,
            description: "Cluster jewel enchantments; with a query, also their notables.",
            handler: handler!(clusters::list_cluster_jewel_options, clusters::ClusterArgs),
        },
        Tool {
            name: "search_items",
            effect: Effect::Reads,
            description: "Search uniques, bases and gems at once.",
            handler: handler!(items::search_items, items::AnyArgs),
        },
    ],
};
