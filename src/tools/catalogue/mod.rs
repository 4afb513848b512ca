//! What the game has, as the running PoB knows it: classes, passives, gems, items and modifiers.

mod clusters;
mod gems;
mod items;
mod mods;
mod passives;
mod rows;
mod search;

pub(super) use self::rows::Catalogue;
use super::{Toolset, toolset};

pub(super) const TOOLSET: Toolset = toolset! { "catalogue":
    /// Classes with their attributes and ascendancies.
    passives::list_classes(passives::ClassesArgs): Reads;
    /// An ascendancy's notables with their stats.
    passives::list_ascendancy_notables(passives::AscendancyArgs): Reads;
    /// Keystones, nearest to the open build first, with their cost in points.
    passives::list_keystones(passives::ListArgs): Reads;
    /// Passives by name or stat text, with ids and their cost in points from the open build.
    passives::find_passive_nodes(passives::FindArgs): Reads, core;
    /// Mastery effects by mastery or stat text, with the nearest node that offers each.
    passives::list_mastery_effects(passives::ListArgs): Reads;
    /// Skill and support gems by name, tags or description.
    gems::search_gems(gems::GemArgs): Reads;
    /// Uniques by name, base, type or modifier text, with their variants.
    items::search_uniques(items::TypedArgs): Reads;
    /// Item bases by name, type, defence or implicit; highest level first.
    items::search_item_bases(items::TypedArgs): Reads;
    /// What can roll on a base, with the ids for create_rare; for a slot, also the item's own affixes.
    mods::list_item_mods(mods::ModArgs): Reads, core;
    /// Cluster jewel enchantments; with a query, also their notables.
    clusters::list_cluster_jewel_options(clusters::ClusterArgs): Reads;
    /// Search uniques, bases and gems at once.
    items::search_items(items::AnyArgs): Reads, core;
};
