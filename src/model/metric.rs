//! PoB's numbers: their names, and how two of them compare.

use std::collections::BTreeMap;

use indexmap::IndexSet;

/// The name of the figure that fits a build; `Summary::dps` says which that is.
pub const DPS: &str = "DPS";
/// PoB's sum over the skills that are marked for it.
pub const FULL_DPS: &str = "FullDPS";
pub const EHP: &str = "TotalEHP";
/// The main skill's damage a second, times its minions or totems.
pub const COUNTED_DPS: &str = "CountedDPS";
/// Stands in a skill's place in a metric; `lua/bridge/playstyle/worst_day.lua` says what that day is.
pub const WORST_DAY: &str = "WorstDay";
/// The lowest max hit of that day, as the damage of a hit before it crits.
pub const WEAKEST_ON_THE_WORST_DAY: &str = "WorstDay.WeakestMaximumHitTaken";
pub const SPEED: &str = "EffectiveMovementSpeedMod";
pub const DAMAGE_TYPES: [&str; 5] = ["Physical", "Fire", "Cold", "Lightning", "Chaos"];
pub const ELEMENTS: [&str; 3] = ["Fire", "Cold", "Lightning"];
pub const AFFLICTIONS: [&str; 7] = ["Freeze", "Chill", "Shock", "Ignite", "Bleed", "Poison", "Stun"];
/// PoB's name for each, and the game's. A travel node's choices are the first three.
pub const ATTRIBUTES: [(&str, &str); 4] =
    [("Str", "Strength"), ("Dex", "Dexterity"), ("Int", "Intelligence"), ("Omni", "Omniscience")];
/// What two builds are compared by.
#[rustfmt::skip]
pub const HEADLINES: [&str; 22] = [
    DPS, EHP, "Life", "EnergyShield", "Mana", "Spirit", "PhysicalMaximumHitTaken", "FireMaximumHitTaken",
    "ChaosMaximumHitTaken", "FireResist", "ColdResist", "LightningResist", "ChaosResist", "Armour", "Evasion",
    "EffectiveBlockChance", "EffectiveSpellSuppressionChance", "AverageDamage", "Speed", "CritChance", "CritMultiplier",
    "HitChance",
];
/// Immunity counts as this many times the finite value on the other side, so that it does not drown all else.
const IMMUNITY_RATIO: f64 = 10.0;

/// PoB's numbers by name. Flags are 0 or 1, and infinity is `f64::MAX`.
pub type Stats = BTreeMap<String, f64>;

/// A metric's place in a list of values. Only `Metrics` makes one.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Metric(usize);

/// The names of a list of values.
#[derive(Debug, Clone, Default)]
pub struct Metrics(IndexSet<String>);

impl Metric {
    pub fn index(self) -> usize {
        self.0
    }
}

impl Metrics {
    pub fn add(&mut self, name: &str) -> Metric {
        Metric(self.0.get_index_of(name).unwrap_or_else(|| self.0.insert_full(name.to_owned()).0))
    }

    pub fn name(&self, metric: Metric) -> &str {
        &self.0[metric.0]
    }

    pub fn iter(&self) -> impl Iterator<Item = (Metric, &str)> {
        self.0.iter().enumerate().map(|(index, name)| (Metric(index), name.as_str()))
    }
}

/// PoB leaves out many numbers that are zero.
pub fn stat(stats: &Stats, name: &str) -> f64 {
    stats.get(name).copied().unwrap_or_default()
}

pub fn max_hit(damage_type: &str) -> String {
    format!("{damage_type}MaximumHitTaken")
}

pub fn on_the_worst_day(metric: &str) -> String {
    format!("{WORST_DAY}.{metric}")
}

/// Each name once, in a fixed order, so that equal sets share the evaluator's memo.
pub fn union(names: impl IntoIterator<Item = impl Into<String>>) -> Vec<String> {
    let mut names: Vec<String> = names.into_iter().map(Into::into).collect();
    names.sort();
    names.dedup();
    names
}

/// PoB's infinity arrives as `f64::MAX`.
pub fn is_infinite(value: f64) -> bool {
    value.abs() > 1e300
}

/// None where a share means nothing: from zero, from below it, or to or from infinity.
pub fn change_percent(before: f64, after: f64) -> Option<f64> {
    (before > 0.0 && !is_infinite(before) && !is_infinite(after)).then(|| (after / before - 1.0) * 100.0)
}

/// `ln(after / before)`, bent so that it stays finite and keeps rising through zero and negative values.
pub fn log_ratio(before: f64, after: f64) -> f64 {
    match (is_infinite(before), is_infinite(after)) {
        (true, true) => 0.0,
        (false, true) => IMMUNITY_RATIO.ln() * after.signum(),
        (true, false) => -IMMUNITY_RATIO.ln() * before.signum(),
        (false, false) => {
            // What starts at or below zero is mostly a percentage: 10 points then count as 10%.
            let linear_below = if before > 0.0 { before * 1e-4 } else { before.abs().max(100.0) };
            (after / linear_below).asinh() - (before / linear_below).asinh()
        }
    }
}

/// A score to nine digits, for ordering: PoB's sums vary in their last digits with the order of its tables.
pub fn rounded(score: f64) -> i64 {
    (score * 1e9).round() as i64
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn log_ratio_is_the_logarithm_and_survives_zero_and_infinity() {
        assert!((log_ratio(1000.0, 2000.0) - 2f64.ln()).abs() < 1e-8);
        for before in [-60.0, 0.0, 0.5, 1e6] {
            let ratios = [-100.0, 0.0, 1.0, 1e9].map(|after| log_ratio(before, after));
            assert!(ratios.iter().all(|ratio| ratio.is_finite()) && ratios.is_sorted_by(|a, b| a < b), "{ratios:?}");
            assert_eq!(log_ratio(before, before), 0.0);
        }
        assert_eq!(log_ratio(f64::MAX, f64::MAX), 0.0);
        assert_eq!(log_ratio(5.0, f64::MAX), -log_ratio(f64::MAX, 5.0));
    }
}
