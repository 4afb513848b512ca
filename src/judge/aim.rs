//! What a caller asks for, and the number that is maximised for it.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Deserialize;

use super::concerns::{Class, Concern};
use super::quantity::{Quantity, metric};
use super::{Playstyle, Topic};
use crate::model::step::{Anchor, Weight};
use crate::model::{
    COUNTED_DPS, DPS, EHP, Error, FULL_DPS, Metric, Metrics, Readout, Result, WEAKEST_ON_THE_WORST_DAY, change_percent,
    log_ratio,
};

const DEFENCE: [(&str, f64); 6] = [
    (EHP, 0.5),
    ("PhysicalMaximumHitTaken", 0.2),
    ("FireMaximumHitTaken", 0.08),
    ("ColdMaximumHitTaken", 0.08),
    ("LightningMaximumHitTaken", 0.08),
    ("ChaosMaximumHitTaken", 0.06),
];
const OF_ALL_SKILLS: &str = "overall damage";
/// Of a metric whose name ends like this, less is better.
const BURDENS: [&str; 8] =
    ["Cost", "CostRaw", "Reserved", "ReservedPercent", "Cooldown", "Degen", "TakenHitMult", "RechargeDelay"];

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[schemars(extend("x-spellings" = {"damage": "dps", "offence": "dps", "offense": "dps", "defense": "defence"}))]
pub enum Goal {
    Dps,
    Defence,
    Balanced,
    Survival,
}

/// A tool's arguments as given, and what the tool adds. With none of `metric`, `weights` and `goal`, the objective is
/// the playstyle's damage.
#[derive(Debug, Clone, Default)]
pub struct Aim {
    pub metric: Option<String>,
    pub weights: BTreeMap<String, f64>,
    pub goal: Option<Goal>,
    pub targets: BTreeMap<String, f64>,
    pub guards: Option<bool>,
    pub keep: Vec<String>,
    /// The label of the skill that the question is about.
    pub skill: Option<String>,
    /// How much damage and defence in equal parts count beside the objective.
    pub tie_break: f64,
    /// The group whose skills give way to another main skill.
    pub replaced_group: Option<u32>,
    /// What defence counts, where damage counts 1. Default: 1 for `balanced`; `survival` has no damage without it.
    pub defence_weight: Option<f64>,
    /// The playstyle's damage may not fall at all.
    pub keeps_damage: bool,
    pub mending: Mending,
    /// The elements whose resistances are to reach their caps, wherever a change puts those.
    pub capped: Vec<&'static str>,
    /// The call reworks the last one's result, so the guards are those that held for that.
    pub redoes: bool,
}

/// Which shortfalls are to be closed. The others only may not grow.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub enum Mending {
    #[default]
    Nothing,
    Attributes,
    /// All but those that the build was played with when it was loaded.
    SinceLoading,
    Everything,
    /// Whatever is under a floor of the anchor, guards too; and each requirement that has none there.
    Floors,
}

#[derive(Clone)]
pub struct Objective {
    /// Never empty. The sizes of the weights add up to 1.
    pub terms: Vec<Term>,
    pub balance: Vec<Term>,
    pub tie_break: f64,
    pub shown: Metric,
    pub label: String,
    /// With the weights, and the skills' shares.
    pub in_full: String,
}

#[derive(Clone)]
pub struct Term {
    pub quantity: Quantity<Metric>,
    /// Negative where less is better.
    weight: f64,
    start: f64,
}

impl Aim {
    pub fn is_default(&self) -> bool {
        self.metric.is_none() && self.weights.is_empty() && self.goal.is_none()
    }

    /// With this goal, whatever the caller has said to raise.
    #[must_use]
    pub fn for_goal(&self, goal: Goal) -> Self {
        Self { metric: None, weights: BTreeMap::new(), goal: Some(goal), ..self.clone() }
    }

    /// With this goal, unless the caller has said what to raise.
    #[must_use]
    pub fn or(self, goal: Goal) -> Self {
        Self { goal: self.goal.or(self.is_default().then_some(goal)), ..self }
    }
}

impl Mending {
    /// What a concern is to be raised to, if it is to be mended.
    pub(super) fn least(self, concern: &Concern, anchor: &Anchor) -> Option<f64> {
        let lived_with = anchor.lives_with.iter().find_map(|shortfalls| shortfalls.get(&concern.name));
        match self {
            Self::Floors if let Some(&floor) = anchor.floors.get(&concern.name) => Some(floor),
            _ if concern.class != Class::Requirement || !concern.applies => None,
            Self::Nothing => None,
            Self::Attributes => matches!(concern.topic, Topic::Attribute(_)).then_some(concern.enough),
            Self::SinceLoading => Some(lived_with.copied().unwrap_or(concern.enough)),
            Self::Everything | Self::Floors => Some(concern.enough),
        }
    }
}

pub(super) fn is_a_burden(metric: &str) -> bool {
    BURDENS.iter().any(|end| metric.ends_with(end)) || metric.starts_with("Req") || metric.starts_with("Missing")
}

/// What each damage skill counts for, so that the sum is the mean of their ratios, weighted by share.
pub(super) fn weights(style: &Playstyle) -> Vec<Weight> {
    let dealing = style.damage.iter().filter(|one| one.dps * one.figure.count > 0.0);
    let weight = |one: &super::DamageSkill| Weight {
        damage: one.metric(),
        count: one.count_metric(),
        weight: one.share / (one.dps * one.figure.count),
    };
    dealing.map(weight).collect()
}

/// The playstyle's damage, in the shares of the build as it was loaded. It is a ratio, never shown as a DPS.
pub(super) fn damage(build: &Readout, style: &Playstyle, anchor: &Anchor) -> Quantity {
    let is_current = anchor.weights.iter().all(|one| build.stats.contains_key(&one.damage));
    let weights = if anchor.weights.is_empty() || !is_current { weights(style) } else { anchor.weights.clone() };
    let parts = weights.into_iter().map(|one| metric(one.damage) * metric(one.count) * Quantity::Fixed(one.weight));
    parts.reduce(std::ops::Add::add).unwrap_or_else(|| metric(DPS))
}

pub(super) fn score(terms: &[Term], values: &[f64]) -> f64 {
    terms.iter().map(|term| term.weight * log_ratio(term.start, term.quantity.at(values))).sum()
}

/// A term by name: the metric to show for it, its label, its quantity and its weight.
type Named = (String, String, Quantity, f64);

/// The damage that a default or a `goal` stands for. `DPS` is shown for it wherever that figure follows it.
fn damage_term(aim: &Aim, build: &Readout, style: &Playstyle, anchor: &Anchor) -> Named {
    if aim.replaced_group.is_some() {
        return (COUNTED_DPS.into(), COUNTED_DPS.into(), metric(COUNTED_DPS), 1.0);
    }
    let asked = build.skills.iter().find(|skill| Some(&skill.label) == aim.skill.as_ref());
    let asked = asked.filter(|skill| build.stat(&skill.metric(DPS)) > 0.0);
    let dealing: Vec<_> = style.damage.iter().filter(|one| one.dps > 0.0).collect();
    let is_full = build.summary.dps.metric == FULL_DPS;
    let is_in_dps = |skill: &crate::model::Skill| if is_full { skill.in_full_dps } else { skill.is_main };
    let shown = match (asked, dealing.first()) {
        (Some(skill), _) if !is_in_dps(skill) => skill.metric(DPS),
        (None, Some(lead)) if !dealing.iter().any(|one| is_in_dps(one.skill)) => lead.metric(),
        _ => DPS.to_owned(),
    };
    if let Some(skill) = asked.filter(|skill| dealing.iter().all(|one| one.skill.label != skill.label)) {
        return (skill.metric(DPS), skill.metric(DPS), metric(skill.metric(DPS)), 1.0);
    }
    let label = match dealing[..] {
        [] => shown.clone(),
        [one] if one.figure.count <= 1.0 && one.skill.saved_part.is_none() && !is_full => shown.clone(),
        [one] => format!("the damage of {}", one.skill.label),
        _ => OF_ALL_SKILLS.to_owned(),
    };
    (shown, label, damage(build, style, anchor), 1.0)
}

impl Objective {
    pub fn new(aim: &Aim, build: &Readout, style: &Playstyle, anchor: &Anchor, all: &mut Metrics) -> Result<Self> {
        let plain = |name: &str, weight: f64| (name.to_owned(), name.to_owned(), metric(name), weight);
        let damage = damage_term(aim, build, style, anchor);
        let defence = DEFENCE.iter().filter(|(name, _)| build.stats.contains_key(*name));
        let defence: Vec<_> = defence.map(|&(name, weight)| plain(name, weight)).collect();
        let balance = [vec![damage.clone()], defence.clone()].concat();
        let mut named = match (&aim.metric, aim.weights.is_empty(), aim.goal) {
            (Some(name), true, None) => {
                let name = build.metric_name(name)?;
                vec![plain(name, if is_a_burden(name) { -1.0 } else { 1.0 })]
            }
            (None, false, None) => {
                let terms = aim.weights.iter().map(|(name, &weight)| Ok(plain(build.metric_name(name)?, weight)));
                terms.collect::<Result<_>>()?
            }
            (None, true, None | Some(Goal::Dps)) => vec![damage],
            (None, true, Some(_)) if defence.is_empty() => return Err(build.lacks(EHP)),
            (None, true, Some(Goal::Defence)) => defence,
            (None, true, Some(Goal::Survival)) => match aim.defence_weight {
                Some(weight) => vec![damage, plain(WEAKEST_ON_THE_WORST_DAY, weight)],
                None => vec![plain(build.metric_name(WEAKEST_ON_THE_WORST_DAY)?, 1.0)],
            },
            (None, true, Some(Goal::Balanced)) => {
                let weighed = |one: Named| (one.0, one.1, one.2, one.3 * aim.defence_weight.unwrap_or(1.0));
                [damage].into_iter().chain(defence.into_iter().map(weighed)).collect()
            }
            _ => refuse!("Give only one of `metric`, `weights` and `goal`."),
        };
        named.retain(|term| term.3 != 0.0);
        let total = |terms: &[Named]| terms.iter().map(|term| term.3.abs()).sum::<f64>();
        if !total(&named).is_normal() {
            return Err(Error::input(
                "`weights` needs a weight other than 0, such as {\"DPS\": 1, \"TotalEHP\": 0.5}.",
            ));
        }
        let heaviest = named.iter().min_by(|a, b| b.3.abs().total_cmp(&a.3.abs())).expect("there is a weight");
        let in_full = match &named[..] {
            [(_, label, _, weight)] => format!("{}{label}", if *weight < 0.0 { "least " } else { "" }),
            terms => {
                let parts = terms.iter().map(|term| format!("{:.2} {}", term.3 / total(terms), term.1));
                parts.collect::<Vec<_>>().join(" + ").replace("+ -", "- ")
            }
        };
        let label = match (&named[..], aim.goal) {
            ([only], _) => only.1.clone(),
            (_, Some(Goal::Defence)) => "defence".into(),
            (_, Some(_)) => "damage and defence".into(),
            (_, None) => "the weighted metrics".into(),
        };
        let shown = all.add(&heaviest.0);
        let [terms, balance] = [&named, &balance].map(|terms| {
            let term = |one: &Named| Term { quantity: one.2.indexed(all), weight: one.3 / total(terms), start: 0.0 };
            terms.iter().map(term).collect()
        });
        let shares = style.damage.iter().map(|one| format!("{:.0}% {}", 100.0 * one.share, one.skill.label));
        let in_full = in_full.replace(OF_ALL_SKILLS, &format!("damage ({})", shares.collect::<Vec<_>>().join(", ")));
        Ok(Self { terms, balance, tie_break: aim.tie_break, shown, label, in_full })
    }

    pub fn start_at(&mut self, now: &[f64]) {
        self.terms.iter_mut().chain(&mut self.balance).for_each(|term| term.start = term.quantity.at(now));
    }

    pub fn weighs_survival(&self, metrics: &Metrics) -> bool {
        let names = DEFENCE.iter().map(|(name, _)| *name).chain([WEAKEST_ON_THE_WORST_DAY]);
        let is_defence = |metric| names.clone().any(|name| name == metrics.name(metric));
        self.terms.iter().any(|term| matches!(term.quantity, Quantity::Metric(metric) if is_defence(metric)))
    }

    pub fn gain_percent(&self, now: &[f64], values: &[f64]) -> Option<f64> {
        match &self.terms[..] {
            _ if crate::model::rounded(score(&self.terms, values)) == 0 => Some(0.0),
            [term] => change_percent(term.quantity.at(now), term.quantity.at(values)),
            terms => Some(score(terms, values).exp_m1() * 100.0),
        }
    }
}
