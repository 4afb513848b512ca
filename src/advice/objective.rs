//! What a ranking or a search maximises: weighted metrics, and minimums that must hold.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Deserialize;

use crate::model::{DPS, Error, Result, Revision};

const DEFENCE: [(&str, f64); 6] = [
    ("TotalEHP", 0.5),
    ("PhysicalMaximumHitTaken", 0.2),
    ("FireMaximumHitTaken", 0.08),
    ("ColdMaximumHitTaken", 0.08),
    ("LightningMaximumHitTaken", 0.08),
    ("ChaosMaximumHitTaken", 0.06),
];
const MOST_METRICS: usize = 64;
/// Immunity counts as this many times the finite value on the other side, so that it does not drown all else.
const IMMUNITY_RATIO: f64 = 10.0;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Goal {
    Dps,
    #[serde(alias = "defense")]
    Defence,
    Balanced,
}

/// A tool's arguments as given. At most one of `metric`, `weights` and `goal`; with none, DPS.
#[derive(Debug, Clone, Default)]
pub struct Aim {
    pub metric: Option<String>,
    pub weights: BTreeMap<String, f64>,
    pub goal: Option<Goal>,
    pub targets: BTreeMap<String, f64>,
}

#[derive(Debug, Clone)]
pub struct Objective {
    /// Never empty. The weights' sizes add up to 1.
    pub terms: Vec<Term>,
    pub targets: Vec<Target>,
}

#[derive(Debug, Clone)]
pub struct Term {
    pub metric: String,
    /// Negative where less is better.
    pub weight: f64,
    pub baseline: f64,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Target {
    pub metric: String,
    pub minimum: f64,
}

impl Goal {
    fn weights(self) -> Vec<(&'static str, f64)> {
        match self {
            Self::Dps => vec![(DPS, 1.0)],
            Self::Defence => DEFENCE.to_vec(),
            Self::Balanced => [(DPS, 1.0)].into_iter().chain(DEFENCE).collect(),
        }
    }
}

impl Objective {
    pub fn new(aim: &Aim, revision: &Revision) -> Result<Self> {
        if aim.weights.len().max(aim.targets.len()) > MOST_METRICS {
            return Err(Error::input(format!("`weights` and `targets` take at most {MOST_METRICS} metrics each.")));
        }
        let named = |name: &str, weight: f64| Ok((revision.metric_name(name)?, weight));
        let weights: Vec<(&str, f64)> = match (&aim.metric, aim.weights.is_empty(), aim.goal) {
            (Some(metric), true, None) => vec![named(metric, 1.0)?],
            (None, false, None) => aim.weights.iter().map(|(name, &w)| named(name, w)).collect::<Result<_>>()?,
            (None, true, goal) => goal.unwrap_or(Goal::Dps).weights(),
            _ => return Err(Error::input("Give only one of `metric`, `weights` and `goal`.")),
        };
        let total: f64 = weights.iter().map(|(_, weight)| weight.abs()).sum();
        if !total.is_normal() {
            return Err(Error::input(
                "`weights` needs a weight other than 0, such as {\"DPS\": 1, \"TotalEHP\": 0.5}.",
            ));
        }
        let terms = weights.into_iter().filter(|&(_, weight)| weight != 0.0).map(|(metric, weight)| Term {
            metric: metric.to_owned(),
            weight: weight / total,
            baseline: revision.stat(metric),
        });
        let targets = aim
            .targets
            .iter()
            .map(|(name, &minimum)| Ok(Target { metric: revision.metric_name(name)?.to_owned(), minimum }));
        Ok(Self { terms: terms.collect(), targets: targets.collect::<Result<_>>()? })
    }

    /// Damage and defence in equal parts.
    pub fn balanced(revision: &Revision) -> Self {
        Self::new(&Aim { goal: Some(Goal::Balanced), ..Aim::default() }, revision).expect("a preset is valid")
    }

    /// The one metric, unless several are weighted.
    pub fn single(&self) -> Option<&Term> {
        if let [term] = self.terms.as_slice() { Some(term) } else { None }
    }

    /// The term that counts most; of equal ones, the first.
    pub fn heaviest(&self) -> &Term {
        let heaviest = self.terms.iter().min_by(|a, b| b.weight.abs().total_cmp(&a.weight.abs()));
        heaviest.expect("an objective has a term")
    }

    /// What must be calculated for `score` and `unmet`, each once.
    pub fn metrics(&self) -> Vec<String> {
        let terms = self.terms.iter().map(|term| &term.metric);
        let mut names: Vec<_> = terms.chain(self.targets.iter().map(|target| &target.metric)).cloned().collect();
        names.sort();
        names.dedup();
        names
    }

    /// The weighted mean of the log-ratios to the baseline: 0 for the build itself, about 0.01 for 1% better.
    pub fn score(&self, value_of: impl Fn(&str) -> f64) -> f64 {
        self.terms.iter().map(|term| term.weight * log_ratio(term.baseline, value_of(&term.metric))).sum()
    }

    pub fn unmet(&self, value_of: impl Fn(&str) -> f64) -> Vec<&Target> {
        self.targets.iter().filter(|target| value_of(&target.metric) < target.minimum).collect()
    }

    /// Such as `DPS`, or `0.67 DPS + 0.33 TotalEHP`.
    pub fn label(&self) -> String {
        match self.single() {
            Some(term) if term.weight > 0.0 => term.metric.clone(),
            Some(term) => format!("least {}", term.metric),
            None => {
                let terms: Vec<_> = self.terms.iter().map(|t| format!("{:.2} {}", t.weight, t.metric)).collect();
                terms.join(" + ").replace("+ -", "- ")
            }
        }
    }
}

/// PoB's infinity arrives as `f64::MAX`.
pub fn is_infinite(value: f64) -> bool {
    value.abs() > 1e300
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
