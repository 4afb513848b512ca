//! Explaining a build, and ranking the ways to improve it.

mod audit;
mod compare;
mod defences;
mod dps;
mod explain;
mod gaps;
mod rankings;
mod scenarios;
pub(super) mod shopping;
mod weights;

use super::{Effect, Tool, Toolset, handler};

pub(super) const TOOLSET: Toolset = Toolset {
    name: "analyse",
    tools: &[
        Tool {
            name: "explain_stat",
            effect: Effect::Reads,
            description: "Where a stat or a damage type comes from: PoB's breakdown, and each modifier by passive, item and gem.",
            handler: handler!(explain::explain_stat, explain::Args),
        },
        Tool {
            name: "explain_defences",
            effect: Effect::Reads,
            description: "Why do I die? Max hits, mitigation, avoidance, recovery, immunities; the weakest layer and cheap fixes.",
            handler: handler!(defences::explain_defences, defences::Args),
        },
        Tool {
            name: "calculate_dps",
            effect: Effect::Reads,
            description: "Each skill's hit, rate, crit, damage types, ailments and minions, and Full DPS.",
            handler: handler!(dps::calculate_dps, dps::Args),
        },
        Tool {
            name: "evaluate_scenarios",
            effect: Effect::Reads,
            description: "DPS and defence when mapping, against pinnacle and uber bosses, and in the build's config sets.",
            handler: handler!(scenarios::evaluate_scenarios, scenarios::Args),
        },
        Tool {
            name: "compare_builds",
            effect: Effect::ReadsOnline,
            description: "Stats, tree, gems, gear and config against another build, such as a guide.",
            handler: handler!(compare::compare_builds, compare::Args),
        },
        Tool {
            name: "audit_config",
            effect: Effect::Reads,
            description: "What each ticked condition is worth, whether the build has a source for it, and the honest numbers.",
            handler: handler!(audit::audit_config, audit::Args),
        },
        Tool {
            name: "rank_passives",
            effect: Effect::Reads,
            description: "Notables, keystones and masteries by gain per point, path included; or what is cheapest to refund.",
            handler: handler!(rankings::rank_passives, rankings::PassiveArgs),
        },
        Tool {
            name: "rank_support_gems",
            effect: Effect::ReadsOnline,
            description: "The best supports to add or swap into a link, and what each present one gives.",
            handler: handler!(rankings::rank_support_gems, rankings::SupportArgs),
        },
        Tool {
            name: "rank_anoints",
            effect: Effect::ReadsOnline,
            description: "The best anoints, with their oils or emotions.",
            handler: handler!(rankings::rank_anoints, rankings::AnointArgs),
        },
        Tool {
            name: "rank_uniques",
            effect: Effect::ReadsOnline,
            description: "The best uniques and variants that fit, Watcher's Eye mods too.",
            handler: handler!(rankings::rank_uniques, rankings::UniqueArgs),
        },
        Tool {
            name: "rank_gear_upgrades",
            effect: Effect::Reads,
            description: "The best single mod change for each worn rare.",
            handler: handler!(rankings::rank_gear_upgrades, rankings::UpgradeArgs),
        },
        Tool {
            name: "get_stat_weights",
            effect: Effect::Reads,
            description: "What one more roll of each stat is worth.",
            handler: handler!(weights::get_stat_weights, weights::Args),
        },
        Tool {
            name: "fix_gaps",
            effect: Effect::EditsBuild,
            description: "Cap resistances and meet attribute requirements with legal suffixes, then the cheapest passives.",
            handler: handler!(gaps::fix_gaps, gaps::Args, recorded),
        },
    ],
};
