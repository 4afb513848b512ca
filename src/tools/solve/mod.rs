//! Searches for the best among many choices.

mod maps;
mod options;
mod rare;
mod stash;
mod whole;

use super::{Toolset, toolset};

pub(super) const TOOLSET: Toolset = toolset! { "solve":
    /// Improve tree, gems and gear together, as steps in the order to act. With `given`: is that change worth it, once
    /// repaired?
    "Optimise the build" whole::optimize_build(whole::OptimizeArgs): EditsBuildOnline, core, recorded;
    /// Open a new, finished character for a skill: tree, gems, gear and flasks. Use it for any new build.
    "Create a build" whole::create_build(whole::CreateArgs): OpensOnline, core;
    /// The best timeless jewel seeds and sockets (PoE1), or one seed in every socket. For other jewels, use
    /// rank_options.
    "Timeless jewels" options::search_timeless_jewels(options::TimelessArgs): ReadsOnline, recorded;
    /// The best auras, flasks, jewels, runes, ascendancy notables, other skills to play and more, one `kind` in each
    /// call.
    "Best options" options::rank_options(options::OptionArgs): ReadsOnline;
    /// Can I run this map or waystone? Without `text`: the mods to avoid, and a stash regex.
    "Map mods" maps::evaluate_map(maps::Args): Reads;
    /// Which of these items do I wear or buy? The best set of worn and given items, and each one's gain. For one item,
    /// use compare_changes.
    "Choose gear" stash::choose_best_gear(stash::Args): ReadsOnline, core, recorded;
    /// The best realistic rare for one slot, with a trade link, and the worn one's tiers. For all slots, use
    /// optimize_gear.
    "Design a rare" rare::design_rare(rare::Args): ReadsOnline, recorded;
};
