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
    /// Why a stat or a damage type is what it is: PoB's breakdown, and each modifier by passive, item and gem.
    "Explain a stat" explain::explain_stat(explain::Args): Reads, core;
    /// Will I survive, and why do I die? Max hits, boss hits, the worst day, flask uptime, recovery, immunities and
    /// cheap fixes.
    "Defences" defences::explain_defences(defences::Args): Reads, core;
    /// Each skill's hit, rate, crit, damage types, ailments and minions, and Full DPS. For its sources, use
    /// explain_stat.
    "Damage" dps::calculate_dps(dps::Args): Reads;
    /// DPS and defence when mapping, against pinnacle and uber bosses, and in each config set. For boss hits, use
    /// explain_defences.
    "Maps and bosses" scenarios::evaluate_scenarios(scenarios::Args): Reads;
    /// Stats, tree, gems, gear and config against another build, such as a guide. For edits to one build, use
    /// compare_changes.
    "Compare builds" compare::compare_builds(compare::Args): ReadsOnline;
    /// Is the DPS honest? What each ticked condition is worth, whether the build can cause it, and the numbers without
    /// it.
    "Audit config" audit::audit_config(audit::Args): Reads, core;
    /// Single passives by gain per point, path included; or what is cheapest to refund. For a whole respec, use
    /// optimize_passive_tree.
    "Best passives" rankings::rank_passives(rankings::PassiveArgs): Reads, core;
    /// The best single support to add or swap in, and what each present one gives. For a whole link, use
    /// optimize_skills.
    "Best supports" rankings::rank_support_gems(rankings::SupportArgs): ReadsOnline, core;
    /// Tries every anoint (PoE1) or instilled notable (PoE2), and lists the best with their oils or emotions.
    "Best anoints" rankings::rank_anoints(rankings::AnointArgs): ReadsOnline;
    /// The best uniques and variants that fit, Watcher's Eye mods too. To try one by name, use compare_changes.
    "Best uniques" rankings::rank_uniques(rankings::UniqueArgs): ReadsOnline, core;
    /// The best single mod change for each worn rare. For new items, use optimize_gear.
    "Best crafts" rankings::rank_gear_upgrades(rankings::UpgradeArgs): ReadsOnline, core;
    /// Which stat should I look for? What one more roll of each is worth, or one stat over a range, with its
    /// breakpoints.
    "Stat weights" weights::get_stat_weights(weights::Args): Reads;
    /// Cap resistances and meet attribute requirements with suffixes, then the cheapest passives. Previews unless
    /// `apply`.
    "Fix resistances" gaps::fix_gaps(gaps::Args): EditsBuild, core, recorded;
};
