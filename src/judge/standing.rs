//! The judge as a search sees it: a few numbers that add up over changes, roughly, and what they come to.

use std::ops::{Add, AddAssign, Deref, DerefMut, Mul, Sub};

use super::concerns::{self, Class, Concern};
use super::quantity::{Quantity, metric};
use super::{Depth, Judge, LayerKind, Rule, Topic, aim};
use crate::model::{DAMAGE_TYPES, Metric, Metrics, Stats, is_infinite, stat};

/// So many points of a resistance, a chance or an attribute make a margin of 1.
pub const POINTS: f64 = 100.0;
/// What a shortfall of 1 takes off a merit.
const PENALTY: f64 = 2.0;
/// A target comes before the objective, and any shortfall counts a step more than its size.
const PRICE_OF_A_TARGET: f64 = 10.0;
const STEP: f64 = 0.05;
/// A margin in logarithms tells values apart up to this factor from its floor.
const WIDEST_RATIO: f64 = 50.0;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Duty {
    /// Holds for the build as it is, and is never given up.
    Must,
    /// Met if it can be, before the objective counts.
    Target,
    /// A guard that cannot hold. Its shortfall is weighed against the objective.
    Priced,
    /// Not required. As a limit: while it holds, a search does not plan to break it, as its measurements do not show
    /// what lies beyond.
    Report,
}

/// A floor in a form that a linear model can follow.
#[derive(Debug, Clone)]
pub struct Limit {
    pub(super) quantity: Quantity<Metric>,
    pub(super) floor: f64,
    /// How much of the quantity makes a margin of 1. Without one, its logarithm counts.
    pub(super) unit: Option<f64>,
    pub(super) depth: Depth,
    pub(super) is_guard: bool,
    pub topic: Topic,
    pub duty: Duty,
    /// For a capped stat, the modifier line that raises it by `#`. Changes are measured with the stat well over its
    /// cap, so that what the cap does to other numbers is not put down to them.
    pub padding: Option<String>,
    /// A resistance's total or an attribute, which a suffix or a passive can make up for.
    pub is_gap: bool,
}

/// The objective, then the margin over each limit. An empty one is all zeros.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Features(Vec<f64>);

#[derive(Debug, Clone, Copy, Default)]
pub struct Standing {
    /// The gain, with the tie-break and with what it does for the targets.
    pub worth: f64,
    /// 0 if all that must hold does.
    pub shortfall: f64,
}

impl Standing {
    pub fn holds(self) -> bool {
        self.shortfall < 1e-9
    }

    /// One number that also orders the changes that fall short.
    pub fn merit(self) -> f64 {
        self.merit_at(1.0)
    }

    /// The same, far below that of anything that holds if this does not.
    pub fn strict_merit(self) -> f64 {
        self.merit() - if self.holds() { 0.0 } else { 1.0 }
    }

    /// The same with this share of the usual penalty.
    pub fn merit_at(self, strictness: f64) -> f64 {
        self.worth - strictness * PENALTY * self.shortfall
    }

    fn count(&mut self, duty: Duty, margin: f64, margin_now: impl Fn() -> f64) {
        let missed = |margin: f64| if margin < -1e-9 { STEP - margin } else { 0.0 };
        match duty {
            Duty::Must if margin < -1e-9 => self.shortfall -= margin,
            Duty::Target => self.worth += PRICE_OF_A_TARGET * (missed(margin_now()) - missed(margin)),
            _ => {}
        }
    }
}

fn unit(concern: &Concern, floor: f64) -> Option<f64> {
    match concern.topic {
        Topic::Attribute(_) | Topic::Resistance(_) | Topic::Cap(_) | Topic::Avoidance(_) => Some(POINTS),
        Topic::Figure(_, LayerKind::Percent) => Some(POINTS),
        Topic::Reservation(_) | Topic::Cost { .. } => Some(3.0 * POINTS),
        Topic::Headline(_) | Topic::MaxHit(_) | Topic::Sustain(_) if floor > 0.0 => None,
        _ if floor > 0.0 && !is_infinite(floor) => Some(floor),
        _ => Some(floor.abs().clamp(POINTS, 1e30)),
    }
}

pub(super) fn is_under(value: f64, floor: f64) -> bool {
    margin(value, floor, Some(1.0)) < 0.0
}

/// It allows for rounding in PoB's last digits.
fn margin(value: f64, floor: f64, unit: Option<f64>) -> f64 {
    let (value, floor) = (value.min(1e30), floor.min(1e30));
    match unit {
        _ if (value - floor).abs() <= 1e-6 * floor.abs().max(1e-3) => 0.0,
        Some(unit) => ((value - floor) / unit).clamp(-1e6, 1e6),
        None => (value / floor).clamp(1.0 / WIDEST_RATIO, WIDEST_RATIO).ln(),
    }
}

impl Rule {
    pub(super) fn margin(&self, values: &[f64]) -> f64 {
        margin(self.quantity.at(values), self.floor, unit(&self.concern, self.floor))
    }
}

impl Limit {
    fn margin(&self, values: &[f64]) -> f64 {
        margin(self.quantity.at(values), self.floor, self.unit)
    }

    pub fn is_of_survival(&self) -> bool {
        matches!(self.topic, Topic::MaxHit(_))
    }

    #[cfg(test)]
    pub fn with_duty(duty: Duty) -> Self {
        let (quantity, topic, depth) = (Quantity::Fixed(0.0), Topic::NetRegeneration, Depth::Offence);
        Self { quantity, floor: 0.0, unit: None, depth, is_guard: false, topic, duty, padding: None, is_gap: false }
    }
}

/// The limits that mean the same as a rule. A capped stat hides what is added to it, so its total stands in.
pub(super) fn limits(rule: &Rule, stats: &Stats, metrics: &mut Metrics) -> Vec<Limit> {
    let Rule { concern, floor, duty, .. } = rule;
    let mut limit = |quantity: Quantity, padding: Option<String>, is_gap: bool| Limit {
        quantity: quantity.indexed(metrics),
        floor: *floor,
        unit: unit(concern, *floor),
        depth: concern.depth,
        is_guard: concern.class == Class::Guard,
        topic: concern.topic.clone(),
        duty: *duty,
        padding,
        is_gap,
    };
    let (name, own) = (concern.name.as_str(), concern.quantity.clone());
    let (total, missing) = (format!("{name}Total"), format!("Missing{name}"));
    let over_cap = format!("{}OverCap", name.trim_start_matches("Effective"));
    match concern.topic {
        Topic::Resistance(kind) if stats.contains_key(&total) && stats.contains_key(&missing) => {
            let is_capped = *floor >= stat(stats, name) + stat(stats, &missing);
            let padding = is_capped.then(|| format!("+#% to {kind} Resistance"));
            vec![limit(metric(total), padding, true), limit(own + metric(missing), None, false)]
        }
        Topic::Cap(kind) => vec![limit(own, Some(format!("+#% to {kind} Resistance")), false)],
        _ if !stats.contains_key(&over_cap) => vec![limit(own, None, matches!(concern.topic, Topic::Attribute(_)))],
        _ if name.ends_with("SpellSuppressionChance") && *floor == 100.0 => {
            let padding = "+#% chance to Suppress Spell Damage".to_owned();
            vec![limit(metric("SpellSuppressionChance") + metric(over_cap), Some(padding), false)]
        }
        _ => vec![limit(own.clone(), None, false), limit(own + metric(over_cap), None, false)],
    }
}

/// The caps of the resistances that no rule holds. One at a time, changes that overcap one look free to take back.
pub(super) fn cliffs(rules: &[Rule], stats: &Stats, metrics: &mut Metrics) -> Vec<Limit> {
    let is_held = |kind| rules.iter().any(|rule| rule.concern.steers && rule.concern.topic == Topic::Resistance(kind));
    let free = DAMAGE_TYPES[1..].iter().filter(|&&kind| !is_held(kind) && stats.contains_key(&format!("{kind}Resist")));
    let cliff = |&kind| Limit {
        quantity: concerns::over_cap(kind).indexed(metrics),
        floor: 0.0,
        unit: Some(POINTS),
        depth: Depth::Character,
        is_guard: false,
        topic: Topic::Resistance(kind),
        duty: Duty::Report,
        padding: None,
        is_gap: false,
    };
    free.map(cliff).collect()
}

impl Judge {
    pub fn limits(&self) -> &[Limit] {
        &self.limits
    }

    fn objective(&self, values: &[f64]) -> f64 {
        let objective = &self.objective;
        let tie_break = if objective.tie_break > 0.0 { aim::score(&objective.balance, values) } else { 0.0 };
        aim::score(&objective.terms, values) + objective.tie_break * tie_break
    }

    pub fn features(&self, values: &[f64]) -> Features {
        let margins = self.limits.iter().map(|limit| limit.margin(values));
        Features([self.objective(values)].into_iter().chain(margins).collect())
    }

    /// The merit of something that is yet to get its affixes, with shortfalls and targets at this share of the usual
    /// penalty.
    pub fn promise(&self, values: &[f64], lenience: f64) -> f64 {
        let (standing, objective) = (self.standing(values), self.objective(values));
        let of_targets = (standing.worth - objective) * PENALTY / PRICE_OF_A_TARGET;
        objective + lenience * (of_targets - PENALTY * standing.shortfall)
    }

    /// Of estimated features.
    pub fn weigh(&self, features: &Features) -> Standing {
        let mut standing = Standing { worth: features.objective(), shortfall: 0.0 };
        for (limit, &margin) in self.limits.iter().zip(features.iter().skip(1)) {
            standing.count(limit.duty, margin, || limit.margin(&self.now));
        }
        standing
    }

    /// Of measured values, by every rule.
    pub fn standing(&self, values: &[f64]) -> Standing {
        let mut standing = Standing { worth: self.objective(values), shortfall: 0.0 };
        for rule in self.rules.iter().filter(|rule| rule.duty != Duty::Report) {
            standing.count(rule.duty, rule.margin(values), || rule.margin(&self.now));
        }
        standing
    }
}

impl Features {
    pub fn objective(&self) -> f64 {
        self.first().copied().unwrap_or_default()
    }

    pub fn is_nothing(&self) -> bool {
        self.iter().all(|feature| feature.abs() < 1e-9)
    }

    pub fn add_times(&mut self, other: &Self, times: f64) {
        self.0.resize(self.len().max(other.len()), 0.0);
        self.iter_mut().zip(other.iter()).for_each(|(sum, part)| *sum += times * part);
    }
}

impl Deref for Features {
    type Target = [f64];

    fn deref(&self) -> &[f64] {
        &self.0
    }
}

impl DerefMut for Features {
    fn deref_mut(&mut self) -> &mut [f64] {
        &mut self.0
    }
}

impl AddAssign<&Self> for Features {
    fn add_assign(&mut self, other: &Self) {
        self.add_times(other, 1.0);
    }
}

impl Add<&Self> for Features {
    type Output = Self;

    fn add(mut self, other: &Self) -> Self {
        self += other;
        self
    }
}

impl Sub<&Self> for Features {
    type Output = Self;

    fn sub(mut self, other: &Self) -> Self {
        self.add_times(other, -1.0);
        self
    }
}

impl Mul<f64> for Features {
    type Output = Self;

    fn mul(mut self, factor: f64) -> Self {
        self.iter_mut().for_each(|feature| *feature *= factor);
        self
    }
}
