//! What a change costs, in words: what gets worse, and what it breaks.

use super::objective::is_infinite;
use crate::judge::{AFFLICTIONS, ATTRIBUTES, ELEMENTS};
use crate::model::{DAMAGE_TYPES, DPS, Stats};

/// What decides whether the character can use its gear and skills at all. Cheap to calculate.
#[rustfmt::skip]
pub const REQUIREMENTS: [&str; 12] = [
    "Str", "Dex", "Int", "Omni", "ReqStr", "ReqDex", "ReqInt", "ReqOmni", "LifeUnreserved", "ManaUnreserved",
    "SpiritUnreserved", "ManaCost",
];

enum Worse {
    /// By a share of itself.
    Falls,
    Rises,
    /// A chance or a count, shown before and after.
    Drops,
}

#[rustfmt::skip]
const WATCHED: [(&str, &str, Worse); 19] = [
    ("LifeUnreserved", "life", Worse::Falls),
    ("EnergyShield", "energy shield", Worse::Falls),
    ("ChaosResist", "chaos resistance", Worse::Drops),
    ("EffectiveBlockChance", "block", Worse::Drops),
    ("EffectiveSpellBlockChance", "spell block", Worse::Drops),
    ("EffectiveSpellSuppressionChance", "suppression", Worse::Drops),
    ("HitChance", "hit chance", Worse::Drops),
    ("ManaCost", "mana cost", Worse::Rises),
    ("LifeCost", "life cost", Worse::Rises),
    ("LifeRegenRecovery", "life regeneration", Worse::Falls),
    ("LifeLeechGainRate", "life leech", Worse::Falls),
    ("EnergyShieldLeechGainRate", "energy shield leech", Worse::Falls),
    ("EffectiveMovementSpeedMod", "movement speed", Worse::Falls),
    ("AreaOfEffectRadius", "radius", Worse::Falls),
    ("ProjectileCount", "projectiles", Worse::Drops),
    ("Duration", "duration", Worse::Falls),
    ("ActiveMinionLimit", "minions", Worse::Drops),
    ("ActiveTotemLimit", "totems", Worse::Drops),
    ("Minion.Life", "minion life", Worse::Falls),
];

/// Smaller changes are not worth a player's attention.
const NOTICEABLE_PERCENT: f64 = 0.5;
/// Beyond the headline figures, that is.
const NOTEWORTHY_PERCENT: f64 = 3.0;
/// A change that leaves less than this share of DPS or EHP makes another build, not a better one.
const CRIPPLED: f64 = 0.5;

#[derive(Debug, Clone, Default)]
pub struct Costs {
    pub worse: Vec<String>,
    /// Requirements, reservations and caps that held before, or were missed by less.
    pub breaks: Vec<String>,
    /// The character cannot be played like this until something else changes.
    pub unplayable: bool,
}

/// Everything that `Costs::between` reads.
pub fn metrics() -> Vec<String> {
    let plain = REQUIREMENTS.into_iter().chain([DPS, "TotalEHP", "NetLifeRegen"]).chain(WATCHED.map(|entry| entry.0));
    let mut names: Vec<_> = plain.map(str::to_owned).collect();
    names.extend(DAMAGE_TYPES.map(max_hit));
    names.extend(ELEMENTS.iter().flat_map(|element| [format!("{element}Resist"), format!("Missing{element}Resist")]));
    names.extend(AFFLICTIONS.map(|affliction| format!("{affliction}AvoidChance")));
    names
}

pub fn max_hit(damage_type: &str) -> String {
    format!("{damage_type}MaximumHitTaken")
}

/// PoB leaves out many numbers that are zero.
pub fn stat(stats: &Stats, name: &str) -> f64 {
    stats.get(name).copied().unwrap_or_default()
}

/// None where a share means nothing: from zero, from below it, or to or from infinity.
pub fn change_percent(before: f64, after: f64) -> Option<f64> {
    (before > 0.0 && !is_infinite(before) && !is_infinite(after)).then(|| (after / before - 1.0) * 100.0)
}

/// Such as `+12%` or `-0.8%`.
pub fn signed_percent(percent: f64) -> String {
    let decimals = usize::from(percent.abs() < 9.95) + usize::from(percent.abs() < 0.095);
    if percent.abs() < 0.005 { "no change".into() } else { format!("{percent:+.decimals$}%") }
}

impl Costs {
    /// Looks only at the metrics that `after` has.
    pub fn between(before: &Stats, after: &Stats) -> Self {
        let pair = |name: &str| (stat(before, name), after.get(name).copied().unwrap_or_else(|| stat(before, name)));
        let mut costs = Self::default();
        costs.requirements(&pair);
        costs.caps(&pair);
        costs.headlines(&pair);
        costs.details(&pair);
        costs
    }

    pub fn block(&mut self, reason: String) {
        self.breaks.push(reason);
        self.unplayable = true;
    }

    fn requirements(&mut self, pair: &impl Fn(&str) -> (f64, f64)) {
        for (key, name) in ATTRIBUTES {
            let (have, need) = (pair(key), pair(&format!("Req{key}")));
            if need.1 - have.1 > (need.0 - have.0).max(0.0) {
                self.block(format!("{name} {:.0} of {:.0} needed", have.1, need.1));
            }
        }
        for (pool, least) in [("Life", 1.0), ("Mana", 0.0), ("Spirit", 0.0)] {
            let (before, after) = pair(&format!("{pool}Unreserved"));
            if after < before.min(least) {
                self.block(format!("{pool} over-reserved by {:.0}", least - after));
            }
        }
        let (cost, mana) = (pair("ManaCost"), pair("ManaUnreserved"));
        // A build that already costs more than it has pays some other way, such as Eldritch Battery.
        if cost.0 <= mana.0 && cost.1 > mana.1 && mana.1 >= 0.0 {
            self.block(format!("the skill costs {:.0} mana, with {:.0} unreserved", cost.1, mana.1));
        }
    }

    fn caps(&mut self, pair: &impl Fn(&str) -> (f64, f64)) {
        for element in ELEMENTS {
            let (value, missing) = (pair(&format!("{element}Resist")), pair(&format!("Missing{element}Resist")));
            if missing.1 > missing.0 && value.1 < value.0 {
                let (name, cap) = (element.to_lowercase(), value.1 + missing.1);
                self.breaks.push(format!("{name} resistance {:.0}% (cap {cap:.0}%)", value.1));
            }
        }
        let (before, after) = pair("NetLifeRegen");
        if before >= 0.0 && after < 0.0 {
            self.breaks.push(format!("loses {:.0} life a second", -after));
        }
    }

    fn headlines(&mut self, pair: &impl Fn(&str) -> (f64, f64)) {
        let fall = |name: &str| match pair(name) {
            (before, after) if is_infinite(before) && !is_infinite(after) => Some(-100.0),
            (before, after) => change_percent(before, after).filter(|&change| change <= -NOTICEABLE_PERCENT),
        };
        for (metric, label) in [(DPS, "DPS"), ("TotalEHP", "EHP")] {
            if let Some(change) = fall(metric) {
                self.worse.push(format!("{label} {}", signed_percent(change)));
                if change < (CRIPPLED - 1.0) * 100.0 {
                    self.block(format!("loses most of the {label}"));
                }
            }
        }
        let hits: Vec<_> = DAMAGE_TYPES.iter().filter_map(|kind| Some((fall(&max_hit(kind))?, kind))).collect();
        if let Some((change, kind)) = hits.iter().min_by(|a, b| a.0.round().total_cmp(&b.0.round())) {
            let others = if hits.len() > 1 { format!(" (worst of {})", hits.len()) } else { String::new() };
            self.worse.push(format!("{} max hit {}{others}", kind.to_lowercase(), signed_percent(*change)));
        }
    }

    fn details(&mut self, pair: &impl Fn(&str) -> (f64, f64)) {
        for (metric, label, direction) in WATCHED {
            let (before, after) = pair(metric);
            let change = change_percent(before, after).unwrap_or_default();
            // A scrap of energy shield on a life build, or chaos resistance under immunity, is no defence.
            let matters = match metric {
                "EnergyShield" => before > pair("LifeUnreserved").0 / 4.0,
                "ChaosResist" => !is_infinite(pair(&max_hit("Chaos")).1),
                _ => true,
            };
            self.worse.extend(match direction {
                _ if !matters => None,
                Worse::Falls if change <= -NOTEWORTHY_PERCENT => Some(format!("{label} {}", signed_percent(change))),
                Worse::Rises if after - before >= (before * NOTEWORTHY_PERCENT / 100.0).max(1.0) => {
                    Some(format!("{label} {before:.0} to {after:.0}"))
                }
                Worse::Drops if before - after >= 1.0 => Some(format!("{label} {before:.0} to {after:.0}")),
                _ => None,
            });
        }
        let is_lost = |name: &&str| matches!(pair(&format!("{name}AvoidChance")), (100.0.., ..100.0));
        let lost: Vec<_> = AFFLICTIONS.into_iter().filter(is_lost).map(str::to_lowercase).collect();
        if !lost.is_empty() {
            self.worse.push(format!("no longer immune to {}", lost.join("/")));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn costs(changes: &[(&str, f64, f64)]) -> Costs {
        let before = changes.iter().map(|change| (change.0.to_owned(), change.1)).collect();
        Costs::between(&before, &changes.iter().map(|change| (change.0.to_owned(), change.2)).collect())
    }

    #[test]
    fn an_unmet_requirement_blocks_only_when_it_grows() {
        let short = costs(&[("Dex", 120.0, 90.0), ("ReqDex", 111.0, 111.0)]);
        assert!(short.unplayable && short.breaks == ["Dexterity 90 of 111 needed"]);
        assert!(!costs(&[("Dex", 90.0, 100.0), ("ReqDex", 111.0, 111.0)]).unplayable);
        assert!(costs(&[("SpiritUnreserved", 5.0, -25.0)]).unplayable);
        assert!(costs(&[("ManaUnreserved", 40.0, 40.0), ("ManaCost", 30.0, 45.0)]).unplayable);
    }

    #[test]
    fn a_broken_cap_and_a_lost_immunity_are_named_without_blocking() {
        let lost = costs(&[
            ("FireResist", 75.0, 41.0),
            ("MissingFireResist", 0.0, 34.0),
            ("TotalEHP", 1000.0, 880.0),
            ("FreezeAvoidChance", 100.0, 60.0),
        ]);
        assert_eq!(lost.breaks, ["fire resistance 41% (cap 75%)"]);
        assert_eq!(lost.worse, ["EHP -12%", "no longer immune to freeze"]);
        assert!(!lost.unplayable);
    }
}
