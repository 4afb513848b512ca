//! What the judge makes of one change: its gain, what it breaks, and what else gets worse.

use super::concerns::Class;
use super::{Duty, Holding, Judge, LayerKind, Rule, Standing};
use crate::model::{Move, change_percent, is_infinite, names};

/// Smaller changes are not worth a player's attention: of damage and survival, and of the rest.
const NOTICEABLE_PERCENT: f64 = 0.5;
const NOTEWORTHY_PERCENT: f64 = 3.0;
/// A change that leaves less than this share of a skill's damage or of the EHP makes another build.
const CRIPPLED: f64 = 0.5;

#[derive(Debug, Clone, PartialEq)]
pub enum Topic {
    /// Damage, or the effective hit pool.
    Headline(String),
    MaxHit(&'static str),
    Figure(String, LayerKind),
    /// Less of it is better, so its quantity is negated.
    Burden(String),
    Resistance(&'static str),
    /// How far a resistance is over its cap.
    Cap(&'static str),
    Avoidance(&'static str),
    NetRegeneration,
    /// Something that a build has or lacks, with the words for its loss.
    Lost(String),
    Sustain(&'static str),
    Attribute(&'static str),
    Reservation(&'static str),
    Cost {
        skill: String,
        pool: &'static str,
    },
    Unusable {
        skill: String,
        deals_damage: bool,
    },
}

/// A quantity that has fallen, or that is under its floor.
#[derive(Debug, Clone)]
pub struct Finding {
    pub(super) rule: usize,
    /// The floor's.
    pub name: String,
    pub topic: Topic,
    pub before: f64,
    pub after: f64,
    pub floor: f64,
    /// Of a difference or a ratio: what there is, and what is needed.
    pub(super) sides: [f64; 2],
    is_required: bool,
}

#[derive(Debug, Clone)]
pub enum Breach {
    Floor(Finding),
    /// By how many the passive points are overspent.
    Points(u32),
    Holding(Holding),
    /// The gain comes from conditions that the build merely ticks; this much is left without them.
    Unsourced {
        own_gain: f64,
        keys: Vec<String>,
    },
    /// What the move says of itself.
    Stated(String),
}

#[derive(Debug, Clone, Default)]
pub struct Verdict {
    pub gain: f64,
    pub standing: Standing,
    pub breaches: Vec<Breach>,
    /// What would be breaches if the guards were on.
    pub tolerated: Vec<Breach>,
    /// All that gets noticeably worse, breach or not.
    pub losses: Vec<Finding>,
    pub unmet: Vec<Finding>,
    /// The floors of the skills that the move drops on purpose.
    dropped: Vec<String>,
}

impl Finding {
    fn is_noticeable(&self) -> bool {
        let fall = if is_infinite(self.before) && !is_infinite(self.after) {
            100.0
        } else {
            -change_percent(self.before, self.after).unwrap_or_default()
        };
        match self.topic {
            Topic::Headline(_) | Topic::MaxHit(_) => fall >= NOTICEABLE_PERCENT,
            Topic::Figure(_, LayerKind::Amount | LayerKind::PerSecond) => fall >= NOTEWORTHY_PERCENT,
            Topic::Figure(..) | Topic::Avoidance(_) | Topic::Resistance("Chaos") => self.before - self.after >= 1.0,
            Topic::Burden(_) => self.before - self.after >= (-self.before * NOTEWORTHY_PERCENT / 100.0).max(1.0),
            _ => false,
        }
    }
}

impl Breach {
    pub fn floor(&self) -> Option<&Finding> {
        if let Self::Floor(finding) = self { Some(finding) } else { None }
    }

    /// As `waives` has it.
    pub fn name(&self) -> Option<&str> {
        if let Self::Points(_) = self { Some("points") } else { self.floor().map(|finding| finding.name.as_str()) }
    }

    fn is_unplayable(&self) -> bool {
        match self {
            Self::Floor(one) if matches!(one.topic, Topic::Headline(_)) => one.after < CRIPPLED * one.before,
            Self::Floor(finding) => finding.is_required,
            Self::Unsourced { .. } => true,
            Self::Points(_) | Self::Holding(_) | Self::Stated(_) => false,
        }
    }
}

impl Verdict {
    pub fn is_safe(&self) -> bool {
        self.breaches.is_empty()
    }

    /// Whether the character cannot be played like this until something else changes.
    pub fn is_unplayable(&self) -> bool {
        self.breaches.iter().any(Breach::is_unplayable)
    }

    /// Whether a suffix, a passive or a refund might make it safe. Survival follows the resistances.
    pub fn is_mendable(&self) -> bool {
        let has = |is_it: fn(&Breach) -> bool| self.breaches.iter().any(is_it);
        let is_resistance =
            |breach: &Breach| breach.floor().is_some_and(|one| matches!(one.topic, Topic::Resistance(_)));
        let may_go = |breach: &Breach| match breach.floor().map(|one| (&one.topic, one.name.as_str())) {
            Some((Topic::Attribute(_) | Topic::Resistance(_), _)) => true,
            Some((Topic::MaxHit(_) | Topic::NetRegeneration, _) | (_, crate::model::EHP)) => has(is_resistance),
            Some(_) => false,
            None => matches!(breach, Breach::Points(_)),
        };
        !self.is_safe() && self.breaches.iter().all(may_go)
    }

    /// Without the breaches that a piece of advice has named.
    #[must_use]
    pub fn apart_from(mut self, waives: &[String]) -> Self {
        self.breaches.retain(|breach| waives.iter().all(|name| Some(name.as_str()) != breach.name()));
        self
    }

    /// The floors that move with the change, if the player makes it.
    pub fn waives(&self) -> Vec<String> {
        let broken = self.breaches.iter().chain(&self.tolerated).filter_map(Breach::name);
        broken.map(str::to_owned).chain(self.dropped.clone()).collect()
    }
}

impl Judge {
    pub fn verdict(&self, values: &[f64], change: &Move) -> Verdict {
        let mut verdict = Verdict { gain: self.gain(values), standing: self.standing(values), ..Verdict::default() };
        verdict.standing.worth -= change.least_gain;
        for (index, rule) in self.rules.iter().enumerate() {
            let (before, after) = (rule.quantity.at(&self.now), rule.quantity.at(values));
            let is_short = rule.margin(values) < 0.0;
            if after >= before && !is_short {
                continue;
            }
            let Rule { concern, floor, .. } = rule;
            let finding = Finding {
                rule: index,
                name: concern.name.clone(),
                topic: concern.topic.clone(),
                before,
                after,
                floor: *floor,
                sides: rule.quantity.sides(values).unwrap_or([after, *floor]),
                is_required: concern.class == Class::Requirement,
            };
            if rule.duty != Duty::Target && finding.is_noticeable() {
                verdict.losses.push(finding.clone());
            }
            match (rule.duty, &concern.topic) {
                _ if !is_short || concern.class == Class::Remark => {}
                (_, Topic::Unusable { skill, deals_damage: false }) if names::is_among(skill, &change.drops) => {
                    verdict.standing.shortfall += rule.margin(values);
                    verdict.dropped.push(finding.name);
                }
                (Duty::Target, _) => verdict.unmet.push(finding),
                (Duty::Report, _) => verdict.tolerated.push(Breach::Floor(finding)),
                (Duty::Must | Duty::Priced, _) => verdict.breaches.push(Breach::Floor(finding)),
            }
        }
        let over = u32::try_from(change.points).unwrap_or_default().saturating_sub(self.free_points);
        verdict.breaches.extend((over > 0).then_some(Breach::Points(over)));
        let held = change.takes_away().into_iter().filter_map(|part| self.holding(&part).cloned());
        verdict.breaches.extend(held.map(Breach::Holding));
        let stated = change.breaks.iter().cloned().map(Breach::Stated);
        if self.is_guarded { &mut verdict.breaches } else { &mut verdict.tolerated }.extend(stated);
        verdict
    }

    /// Whether the change takes away something that the caller keeps, so that it is not even a trade-off.
    pub fn forbids(&self, change: &Move) -> bool {
        !self.holdings.is_empty()
            && change.takes_away().iter().filter_map(|part| self.holding(part)).any(|holding| !holding.is_guard())
    }
}
