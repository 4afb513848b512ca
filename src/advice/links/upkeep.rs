//! Whether a changed link can still be played.

use super::Link;
use crate::advice::costs::{self, Costs, stat};
use crate::advice::study::union;
use crate::model::Stats;

/// Each pool's name, its cost a second, and what refills it.
const POOLS: [(&str, &str, [&str; 2]); 3] = [
    ("mana", "ManaPerSecondCost", ["ManaRegenRecovery", "ManaLeechGainRate"]),
    ("life", "LifePerSecondCost", ["LifeRegenRecovery", "LifeLeechGainRate"]),
    ("energy shield", "ESPerSecondCost", ["EnergyShieldRegenRecovery", "EnergyShieldLeechGainRate"]),
];
/// Players pay for skills in ways that PoB has no rate for, such as flasks. So a cost that recovery does not cover
/// may still rise by one usual support's multiplier, and by one more for each socket that is filled.
const USUAL_MULTIPLIER: f64 = 1.3;

pub struct Upkeep<'a> {
    pub link: &'a Link,
    pub before: &'a Stats,
}

/// What `Upkeep::obstacle` can judge without PoB's slow estimates of survival.
pub fn quick_metrics() -> Vec<String> {
    union(costs::REQUIREMENTS.into_iter().chain(POOLS.map(|pool| pool.1)))
}

pub fn all_metrics(link: &Link) -> Vec<String> {
    let sources = link.conditions.iter().filter_map(|condition| condition.shown_by.clone());
    let recovery = POOLS.iter().flat_map(|pool| pool.2).map(String::from);
    union(quick_metrics().into_iter().chain(costs::metrics()).chain(sources).chain(recovery))
}

impl<'a> Upkeep<'a> {
    /// Why the link cannot be played with these numbers, judged on those that `after` has.
    pub fn obstacle(&self, after: &Stats, sockets_filled: usize) -> Option<String> {
        let now = |name: &str| after.get(name).copied().unwrap_or_else(|| stat(self.before, name));
        let too_costly = POOLS.iter().find_map(|(pool, cost, recovery)| {
            let tolerated = stat(self.before, cost) * USUAL_MULTIPLIER.powi(1 + sockets_filled as i32);
            let recovered: f64 = recovery.iter().map(|name| now(name)).sum();
            (now(cost) > tolerated.max(recovered).max(0.0))
                .then(|| format!("costs {:.0} {pool} a second, with {recovered:.0} recovered", now(cost)))
        });
        Costs::between(self.before, after).breaks.into_iter().next().or(too_costly)
    }

    /// The ticked conditions that the skill no longer causes, such as shock with Elemental Focus. PoB would go on
    /// counting them.
    pub fn unfounded(&self, after: &Stats) -> Vec<&'a str> {
        let is_lost =
            |source: &String| stat(self.before, source) > 0.0 && after.get(source).is_some_and(|&now| now <= 0.0);
        let lost = self.link.conditions.iter().filter(|condition| condition.shown_by.as_ref().is_some_and(is_lost));
        lost.map(|condition| condition.key.as_str()).collect()
    }
}
