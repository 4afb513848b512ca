//! What a plan for gear gives after a real edit, as the three tools that make one report it.

use serde::Serialize;

use crate::gear::outfit::Step;
use crate::judge::{Judge, Verdict};
use crate::model::{DPS, EHP, change_percent, number, rounded, signed_percent, union};
use crate::search::Row;
use crate::workspace::Change;

const STEPS_NAMED: usize = 3;

#[derive(Serialize)]
pub struct Promise {
    metric: String,
    before: f64,
    after: f64,
    /// Of the objective, which `metric` may be only a part of.
    gain_percent: f64,
    changes: Vec<StatChange>,
    /// What else the edits do, so that nothing breaks.
    repairs: Vec<String>,
    worse: Vec<String>,
    pub breaks: Vec<String>,
    unmet: Vec<String>,
    warnings: Vec<String>,
    #[serde(skip)]
    overall: Option<String>,
}

#[derive(Serialize)]
struct StatChange {
    stat: String,
    before: f64,
    after: f64,
}

impl Promise {
    /// `row` is the plan that led to `change`; without one, nothing changes.
    pub fn new(judge: &Judge, change: &Change, row: Option<&Row>) -> Self {
        let (Change { before, after, .. }, metric) = (change, judge.shown());
        let headlines =
            [DPS, EHP, "Life", "EnergyShield", "FireResist", "ColdResist", "LightningResist", "ChaosResist"];
        let changes = union(headlines.into_iter().chain([metric])).into_iter();
        let changes =
            changes.map(|name| StatChange { before: before.stat(&name), after: after.stat(&name), stat: name });
        // The count of lines that PoB does not calculate changes with most items, and `unmeasured` names them.
        let is_news = |one: &&String| !before.warnings.contains(one) && !one.starts_with("PoB does not calculate");
        let verdict = row.map_or_else(Verdict::default, |row| row.verdict.clone());
        let gain_percent = row.and_then(|row| row.gain_percent).unwrap_or_default();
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
            overall: (judge.label() != metric).then(|| format!("{} overall", signed_percent(gain_percent))),
        }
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
        let named: Vec<_> =
            steps.iter().take(STEPS_NAMED).map(|step| format!("{} in {}", step.name, step.slot)).collect();
        let more = (steps.len() > STEPS_NAMED).then(|| format!(" and {} more", steps.len() - STEPS_NAMED));
        let repairs = (!self.repairs.is_empty()).then(|| format!(" With repairs: {}.", self.repairs.join("; ")));
        format!("{}{}: {}.{}", named.join("; "), more.unwrap_or_default(), self.in_words(), repairs.unwrap_or_default())
    }
}
