//! Explaining a build, and ranking the ways to improve it.

mod audit;
mod compare;
mod defences;
mod dps;
mod explain;
mod gaps;
mod rankings;
mod scenarios;
mod weights;

use super::{Toolset, toolset};

pub(super) const TOOLSET: Toolset = toolset! { "analyse":
    /// Where a stat or a damage type comes from: PoB's breakdown, and each modifier by passive, item and gem.
    explain::explain_stat(explain::Args): Reads, core;
    /// Will I survive? Max hits, boss hits, the worst day, flask uptime, recovery, immunities and cheap fixes.
    defences::explain_defences(defences::Args): Reads, core;
    /// Each skill's hit, rate, crit, damage types, ailments and minions, and Full DPS.
    dps::calculate_dps(dps::Args): Reads;
    /// DPS and defence when mapping, against pinnacle and uber bosses, and in the build's config sets.
    scenarios::evaluate_scenarios(scenarios::Args): Reads;
    /// Stats, tree, gems, gear and config against another build, such as a guide.
    compare::compare_builds(compare::Args): ReadsOnline;
    /// What each ticked condition is worth, whether the build has a source for it, and the honest numbers.
    audit::audit_config(audit::Args): Reads, core;
    /// Notables, keystones and masteries by gain per point, path included; or what is cheapest to refund.
    rankings::rank_passives(rankings::PassiveArgs): Reads, core;
    /// The best supports to add or swap into a link, and what each present one gives.
    rankings::rank_support_gems(rankings::SupportArgs): ReadsOnline, core;
    /// The best anoints, with their oils or emotions.
    rankings::rank_anoints(rankings::AnointArgs): ReadsOnline;
    /// The best uniques and variants that fit, Watcher's Eye mods too.
    rankings::rank_uniques(rankings::UniqueArgs): ReadsOnline, core;
    /// The best single mod change for each worn rare.
    rankings::rank_gear_upgrades(rankings::UpgradeArgs): ReadsOnline, core;
    /// What one more roll of each stat is worth, or one over a range.
    weights::get_stat_weights(weights::Args): Reads;
    /// Cap resistances and meet attribute requirements with legal suffixes, then the cheapest passives.
    gaps::fix_gaps(gaps::Args): EditsBuild, core, recorded;
};
