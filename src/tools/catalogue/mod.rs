//! What the game has, as the running PoB knows it: classes, passives, gems, items and modifiers.

mod clusters;
mod gems;
mod items;
mod mods;
mod passives;
mod rows;
mod search;

pub(super) use self::gems::all as gems;
pub(super) use self::items::uniques;
pub(super) use self::rows::Catalogue;
use super::{Toolset, toolset};

pub(super) const TOOLSET: Toolset = toolset! { "catalogue":
    /// The game's classes, with their attributes and ascendancies. Call it for their exact names.
    "Classes" passives::list_classes(passives::ClassesArgs): Reads;
    /// An ascendancy's notables with their stats. To learn which is best, use rank_options.
    "Ascendancy" passives::list_ascendancy_notables(passives::AscendancyArgs): Reads;
    /// The game's keystones, nearest first, with their cost in points. For their worth, use rank_passives.
    "Keystones" passives::list_keystones(passives::ListArgs): Reads;
    /// Passives by name or stat text, with ids and their cost in points. For their worth, use rank_passives.
    "Find passives" passives::find_passive_nodes(passives::FindArgs): Reads, core;
    /// Mastery effects by mastery or stat text, with the nearest node for each. For their worth, use rank_passives.
    "Masteries" passives::list_mastery_effects(passives::ListArgs): Reads;
    /// Skill and support gems by name, tags or description. For the best supports, use rank_support_gems.
    "Find gems" gems::search_gems(gems::GemArgs): Reads;
    /// Uniques by name, base, type or modifier, with their variants. For the best ones, use rank_uniques.
    "Find uniques" items::search_uniques(items::TypedArgs): Reads;
    /// Item bases by name, type, defence or implicit, highest level first. For the best one, use design_rare.
    "Find bases" items::search_item_bases(items::TypedArgs): Reads;
    /// What can roll on a base or a worn item, with the ids for create_rare. For the best, use rank_gear_upgrades.
    "Item mods" mods::list_item_mods(mods::ModArgs): Reads, core;
    /// Cluster jewel enchantments and, with a query, their notables. For the best, use rank_options.
    "Cluster jewels" clusters::list_cluster_jewel_options(clusters::ClusterArgs): Reads;
    /// Look up uniques, bases and gems at once, by name or text. Edits take names as they are, without this.
    "Find items" items::search_items(items::AnyArgs): Reads, core;
};
