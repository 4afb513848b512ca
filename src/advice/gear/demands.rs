//! How a set of gear is judged: the objective, what must hold, and what is lost only at a price.

use crate::advice::costs::{self, max_hit, stat};
use crate::advice::objective::{Objective, log_ratio};
use crate::advice::ranking::score;
use crate::advice::study::union;
use crate::judge::{AFFLICTIONS, ATTRIBUTES, ELEMENTS};
use crate::model::{DAMAGE_TYPES, DPS, Stats};

/// What a shortfall of 1, such as 100 points of resistance, takes off a score.
pub const PENALTY: f64 = 2.0;
/// Under `Care::Player`, what the objective cannot tell apart goes by damage and defence, at this weight.
const TIE_BREAK: f64 = 0.02;
/// More than an item gives, so that a resistance stays capped without it.
const PADDING: u32 = 100;

/// Losses that neither DPS nor EHP shows, each with the share of it that counts against the score.
#[rustfmt::skip]
const PRIZED: [(&str, f64); 10] = [
    ("EffectiveMovementSpeedMod", 0.6), ("ProjectileCount", 0.3), ("ActiveMinionLimit", 0.7), ("ActiveTotemLimit", 0.7),
    ("AreaOfEffectRadius", 0.2), ("Duration", 0.1), ("Minion.Life", 0.1), ("HitChance", 0.3), ("EnemyCurseLimit", 0.1),
    ("EffectiveSpellSuppressionChance", 0.1),
];
const RECOVERY: [&str; 4] =
    ["LifeRegenRecovery", "LifeLeechGainRate", "EnergyShieldRegenRecovery", "EnergyShieldLeechGainRate"];
const CORRUPTED_BLOOD: &str = "CorruptedBloodImmunity";
const WORTH_OF_AN_IMMUNITY: f64 = 0.04;

#[derive(Clone, Copy, PartialEq)]
pub enum Care {
    /// The objective alone decides among the sets that can be played.
    Objective,
    /// Speed, recovery, immunities and the like count too.
    Player,
}

#[derive(Clone)]
pub struct Demands {
    pub objective: Objective,
    tie_break: Option<Objective>,
    rules: Vec<Rule>,
    /// Elements whose resistance is at its cap.
    capped: Vec<&'static str>,
    reference: Stats,
}

/// A floor under a weighted sum of metrics.
#[derive(Clone)]
struct Rule {
    terms: Vec<(String, f64)>,
    floor: f64,
    /// How much of the sum counts as 1. Without one, its logarithm counts.
    unit: Option<f64>,
    duty: Duty,
}

#[derive(Clone, Copy, PartialEq)]
enum Duty {
    Resistance,
    Must,
    /// Falling short costs this much of the score for each 1.
    Toll(f64),
}

/// The score, then the margin over each floor. Each adds up over items, roughly, which is what the model needs.
pub type Features = Vec<f64>;

#[derive(Debug, Clone, Copy)]
pub struct Verdict {
    /// The gain over the build as it is, less the tolls.
    pub value: f64,
    /// 0 if all that must hold does.
    pub shortfall: f64,
}

impl Verdict {
    pub fn holds(self) -> bool {
        self.shortfall < 1e-9
    }

    /// One number that also orders the sets that fall short.
    pub fn worth(self) -> f64 {
        self.value - PENALTY * self.shortfall
    }
}

impl Rule {
    fn sum(&self, stats: &Stats) -> f64 {
        self.terms.iter().map(|(metric, weight)| weight * stat(stats, metric)).sum()
    }

    fn margin(&self, stats: &Stats) -> f64 {
        let sum = self.sum(stats);
        self.unit.map_or_else(|| log_ratio(self.floor, sum), |unit| (sum - self.floor) / unit)
    }
}

impl Demands {
    /// `kept_low` marks the elements whose resistance may fall. DPS and EHP keep `least_share` of what they are.
    pub fn new(objective: Objective, stats: &Stats, kept_low: [bool; 3], least_share: f64) -> Self {
        let mut demands =
            Self { objective, tie_break: None, rules: Vec::new(), capped: Vec::new(), reference: stats.clone() };
        for (element, _) in ELEMENTS.into_iter().zip(kept_low).filter(|&(_, kept_low)| !kept_low) {
            let effective = stat(stats, &format!("{element}Resist"));
            demands.floor(&[(&format!("{element}ResistTotal"), 1.0)], effective, 100.0, Duty::Resistance);
            demands.capped.extend((stat(stats, &format!("Missing{element}Resist")) <= 0.0).then_some(element));
        }
        for (attribute, _) in ATTRIBUTES {
            demands.floor(&[(attribute, 1.0), (&format!("Req{attribute}"), -1.0)], 0.0, 200.0, Duty::Must);
        }
        for (pool, least, unit) in [("Life", 1.0, 2000.0), ("Mana", 0.0, 500.0), ("Spirit", 0.0, 100.0)] {
            demands.floor(&[(&format!("{pool}Unreserved"), 1.0)], least, unit, Duty::Must);
        }
        // A build that already costs more than it has pays some other way, such as Eldritch Battery.
        if stat(stats, "ManaCost") <= stat(stats, "ManaUnreserved") {
            demands.floor(&[("ManaUnreserved", 1.0), ("ManaCost", -1.0)], 0.0, 500.0, Duty::Must);
        }
        if stat(stats, "NetLifeRegen") >= 0.0 {
            demands.floor(&[("NetLifeRegen", 1.0)], 0.0, 2000.0, Duty::Must);
        }
        demands.keep(DPS, least_share, Duty::Must);
        demands.keep("TotalEHP", least_share, Duty::Must);
        demands
    }

    /// Adds what `Care::Player` counts.
    pub fn with_tolls(mut self, balanced: Objective) -> Self {
        self.tie_break = Some(balanced);
        PRIZED.into_iter().for_each(|(metric, toll)| self.keep(metric, 1.0, Duty::Toll(toll)));
        [DPS, "TotalEHP"].into_iter().for_each(|metric| self.keep(metric, 0.9, Duty::Toll(0.5)));
        DAMAGE_TYPES.into_iter().for_each(|kind| self.keep(&max_hit(kind), 0.9, Duty::Toll(0.15)));
        for metric in AFFLICTIONS.map(|affliction| format!("{affliction}AvoidChance")) {
            if stat(&self.reference, &metric) >= 100.0 {
                self.floor(&[(&metric, 1.0)], 100.0, 50.0, Duty::Toll(WORTH_OF_AN_IMMUNITY));
            }
        }
        self.floor(&[(CORRUPTED_BLOOD, 1.0)], 1.0, 1.0, Duty::Toll(WORTH_OF_AN_IMMUNITY));
        // Losing a recovery of 20% of the pool a second costs as much as 10% of the score.
        let pool = stat(&self.reference, "LifeUnreserved") + stat(&self.reference, "EnergyShield");
        self.floor(&RECOVERY.map(|metric| (metric, 1.0)), f64::MAX, pool.max(1.0), Duty::Toll(0.5));
        self
    }

    /// A floor, or the build's own figure where that is lower.
    fn floor(&mut self, terms: &[(&str, f64)], floor: f64, unit: f64, duty: Duty) {
        let terms = terms.iter().map(|&(metric, weight)| (metric.to_owned(), weight)).collect();
        let rule = Rule { terms, floor, unit: Some(unit), duty };
        self.rules.push(Rule { floor: floor.min(rule.sum(&self.reference)), ..rule });
    }

    fn keep(&mut self, metric: &str, share: f64, duty: Duty) {
        let floor = share * stat(&self.reference, metric);
        self.rules.extend((floor > 0.0).then(|| Rule {
            terms: vec![(metric.to_owned(), 1.0)],
            floor,
            unit: None,
            duty,
        }));
    }

    /// All that the demands for this objective and `Costs` read.
    pub fn metrics(objective: &Objective) -> Vec<String> {
        let totals = ELEMENTS.map(|element| format!("{element}ResistTotal"));
        let prized = PRIZED.map(|entry| entry.0).into_iter().chain(RECOVERY).chain([CORRUPTED_BLOOD]).map(String::from);
        union(objective.metrics().into_iter().chain(costs::metrics()).chain(totals).chain(prized))
    }

    /// Modifier lines under which an item is measured as if others made up for the resistances that it costs.
    pub fn padding(&self) -> Vec<String> {
        self.capped.iter().map(|element| format!("+{PADDING}% to {element} Resistance")).collect()
    }

    /// Of the objective alone, over the build as it is.
    pub fn gain(&self, stats: &Stats) -> f64 {
        score(&self.objective, stats) - score(&self.objective, &self.reference)
    }

    pub fn features(&self, stats: &Stats) -> Features {
        let tie_break = self.tie_break.as_ref().map_or(0.0, |both| score(both, stats) - score(both, &self.reference));
        let margins = self.rules.iter().map(|rule| rule.margin(stats));
        [self.gain(stats) + TIE_BREAK * tie_break].into_iter().chain(margins).collect()
    }

    /// The features that were measured with `padding`, but for the resistances.
    pub fn unpadded(&self, mut padded: Features, real: &Features) -> Features {
        self.resistances().for_each(|index| padded[index] = real[index]);
        padded
    }

    /// Makes these features those of a build with so many more points of each resistance.
    pub fn add_resistance(&self, features: &mut Features, points: f64) {
        self.resistances().for_each(|index| features[index] += points / 100.0);
    }

    fn resistances(&self) -> impl Iterator<Item = usize> {
        (1..).zip(&self.rules).filter(|(_, rule)| rule.duty == Duty::Resistance).map(|(index, _)| index)
    }

    pub fn verdict(&self, features: &[f64]) -> Verdict {
        let mut verdict = Verdict { value: features[0], shortfall: 0.0 };
        for (rule, margin) in self.rules.iter().zip(&features[1..]).filter(|(_, margin)| **margin < 0.0) {
            match rule.duty {
                Duty::Toll(toll) => verdict.value += toll * margin,
                Duty::Must | Duty::Resistance => verdict.shortfall -= margin,
            }
        }
        verdict
    }
}
