//! Searches for the best among many choices.

mod maps;
mod options;
mod rare;
mod stash;
mod whole;

use super::{Toolset, toolset};

pub(super) const TOOLSET: Toolset = toolset! { "solve":
    /// Improve the whole build at once, as steps in the order to act. With `given`: is that change worth it?
    whole::optimize_build(whole::OptimizeArgs): EditsBuildOnline, recorded;
    /// Open a new, finished character for a skill: tree, gems, gear and flasks.
    whole::create_build(whole::CreateArgs): OpensOnline;
    /// The best timeless jewel seeds and sockets (PoE1), or one seed in every socket.
    options::search_timeless_jewels(options::TimelessArgs): ReadsOnline, recorded;
    /// The best choices of one kind; for auras and Spirit skills, the best set that fits.
    options::rank_options(options::OptionArgs): ReadsOnline;
    /// Can I run this map or waystone? Without text, the mods to avoid and a stash regex. Boss hits survived.
    maps::evaluate_map(maps::Args): Reads;
    /// Which of these to wear or buy? The best set of worn, owned and up to 500 given items, each one's gain for its
    /// price, and the next best sets.
    stash::choose_best_gear(stash::Args): ReadsOnline, core, recorded;
    /// The best realistic rare for a slot, with a trade link; the worn one's tiers and open affixes.
    rare::design_rare(rare::Args): ReadsOnline, recorded;
};
