//! The reply of a tool that plans several changes to gear or gems: what they give after a real edit.

use serde::Serialize;

use crate::gear::outfit::Step;
use crate::judge::Judge;
use crate::means::Means;
use crate::model::text::first_few;
use crate::model::{Advice, DPS, EHP, Grade, change_percent, number, rounded, signed_percent, union};
use crate::search::{Optimum, Row};
use crate::workspace::Change;

const STEPS_NAMED: usize = 3;

#[derive(Serialize)]
pub struct Planned<T> {
    answer: String,
    #[serde(flatten)]
    details: T,
    #[serde(flatten)]
    plan: Plan,
}

#[derive(Serialize)]
pub struct Plan {
    metric: String,
    before: f64,
    after: f64,
    /// Of the objective, which `metric` may be only a part of.
    gain_percent: f64,
    grade: Option<Grade>,
    changes: Vec<StatChange>,
    /// What else the edits do, so that nothing breaks.
    repairs: Vec<String>,
    worse: Vec<String>,
    pub breaks: Vec<String>,
    pub unmet: Vec<String>,
    warnings: Vec<String>,
    pub trade_offs: Vec<Row>,
    pub notes: Vec<String>,
    incomplete: Option<bool>,
    basis: String,
    #[serde(flatten)]
    pub advice: Advice,
    #[serde(skip)]
    overall: Option<String>,
    #[serde(skip)]
    on_budget: String,
}

#[derive(Serialize)]
struct StatChange {
    stat: String,
    before: f64,
    after: f64,
}

impl Plan {
    pub fn new(judge: &Judge, optimum: &Optimum, notes: Vec<String>, basis: String) -> Self {
        let (Change { before, after, .. }, metric, row) = (&optimum.change, judge.shown(), optimum.best.as_ref());
        let headlines =
            [DPS, EHP, "Life", "EnergyShield", "FireResist", "ColdResist", "LightningResist", "ChaosResist"];
        let targets = judge.targets().filter(|name| after.stats.contains_key(*name));
        let changes = union(headlines.into_iter().chain([metric]).chain(targets)).into_iter();
        let changes =
            changes.map(|name| StatChange { before: before.stat(&name), after: after.stat(&name), stat: name });
        // The count of lines that PoB does not calculate changes with most items, and `unmeasured` names them.
        let is_news = |one: &&String| !before.warnings.contains(one) && !one.starts_with("PoB does not calculate");
        let (verdict, gain_percent) = (optimum.verdict(), row.and_then(|row| row.gain_percent).unwrap_or_default());
        Self {
            metric: metric.to_owned(),
            before: before.stat(metric),
            after: after.stat(metric),
            gain_percent,
            changes: changes.filter(|row| rounded(row.after / row.before - 1.0) != 0).collect(),
            repairs: row.map(|row| row.details.repairs.clone()).unwrap_or_default(),
            worse: verdict.worse(),
            breaks: verdict.breaks(),
            unmet: verdict.unmet(),
            warnings: after.warnings.iter().filter(is_news).cloned().collect(),
            trade_offs: optimum.trade_offs(),
            notes,
            incomplete: None,
            basis,
            advice: optimum.advice(),
            overall: (judge.label() != metric && before.stat(metric) != 0.0)
                .then(|| format!("{} overall", signed_percent(gain_percent))),
            grade: None,
            on_budget: String::new(),
        }
    }

    /// Says by which grade and prices.
    #[must_use]
    pub fn within(mut self, means: &Means) -> Self {
        self.notes.extend(means.notes.iter().cloned());
        Self { grade: Some(means.grade), on_budget: means.on_budget.clone(), ..self }
    }

    pub fn reply<T>(self, answer: String, details: T, is_cut_short: bool) -> Planned<T> {
        let answer =
            answer + &self.on_budget + if is_cut_short { " The time ran out, so this is the best so far." } else { "" };
        Planned { answer, details, plan: Self { incomplete: is_cut_short.then_some(true), ..self } }
    }

    /// Such as `DPS 100 to 120 (+20%), TotalEHP 50 to 49 (-2.0%)`.
    pub fn in_words(&self) -> String {
        let is_shown = |row: &&StatChange| [&self.metric, DPS, EHP].contains(&row.stat.as_str());
        let part = |row: &StatChange| {
            let percent =
                change_percent(row.before, row.after).map(|percent| format!(" ({})", signed_percent(percent)));
            format!("{} {} to {}{}", row.stat, number(row.before), number(row.after), percent.unwrap_or_default())
        };
        let parts: Vec<_> = self.changes.iter().filter(is_shown).map(part).chain(self.overall.clone()).collect();
        if parts.is_empty() { "no change".into() } else { parts.join(", ") }
    }

    /// The first steps, what all of them give, and what else has to be done.
    pub fn summary(&self, steps: &[Step]) -> String {
        let named = first_few(steps.iter().map(|step| format!("{} in {}", step.name, step.slot)), STEPS_NAMED, "; ");
        let repairs = (!self.repairs.is_empty()).then(|| format!(" With repairs: {}.", self.repairs.join("; ")));
        format!("{named}: {}.{}", self.in_words(), repairs.unwrap_or_default())
    }
}
