//! Searches for the best among many choices.

mod maps;
mod options;
pub(super) mod promise;
mod rare;
mod stash;

use super::{Effect, Tool, Toolset, handler};

pub(super) const TOOLSET: Toolset = Toolset {
    name: "solve",
    tools: &[
        Tool {
            name: "search_timeless_jewels",
            effect: Effect::ReadsOnline,
            description: "The best timeless jewel seeds and sockets (PoE1), or one seed in every socket.",
            handler: handler!(options::search_timeless_jewels, options::TimelessArgs, recorded),
        },
        Tool {
            name: "rank_options",
            effect: Effect::Reads,
            description: "The best choices of one kind; for auras and Spirit skills, the best set that fits.",
            handler: handler!(options::rank_options, options::OptionArgs),
        },
        Tool {
            name: "evaluate_map",
            effect: Effect::Reads,
            description: "Can I run this map or waystone? Without text, the mods to avoid and a stash regex. Boss hits survived.",
            handler: handler!(maps::evaluate_map, maps::Args),
        },
        Tool {
            name: "choose_best_gear",
            effect: Effect::ReadsOnline,
            description: "The best set from worn, owned and up to 500 given items; resistances, attributes and sockets hold.",
            handler: handler!(stash::choose_best_gear, stash::Args, recorded),
        },
        Tool {
            name: "design_rare",
            effect: Effect::ReadsOnline,
            description: "The best realistic rare for a slot, with a trade link; the worn one's tiers and open affixes.",
            handler: handler!(rare::design_rare, rare::Args, recorded),
        },
    ],
};
