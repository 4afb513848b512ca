//! A move with its verdict, as a reply shows it.

use serde::Serialize;

use crate::judge::{Judge, Verdict};
use crate::means::Quote;
use crate::model::{Advice, Details, Move, rounded};

const UNMEASURED_SHOWN: usize = 2;

#[derive(Debug, Clone, Serialize)]
pub struct Row {
    pub name: String,
    #[serde(flatten)]
    pub details: Details,
    pub before: f64,
    pub after: f64,
    /// Of the objective, which the metric of `before` and `after` may be only a part of.
    pub gain_percent: Option<f64>,
    pub gain_percent_per_point: Option<f64>,
    pub gap_explained_percent: Option<f64>,
    #[serde(flatten)]
    pub quote: Quote,
    pub gain_percent_per_divine: Option<f64>,
    pub worse: Vec<String>,
    pub breaks: Vec<String>,
    pub unmet: Vec<String>,
    /// What the change adds or takes away that PoB has no number for.
    pub unmeasured: Vec<String>,
    /// The figures are the what-if calculator's, which may be off for this kind of change.
    pub unconfirmed: Option<bool>,
    #[serde(flatten)]
    pub advice: Advice,
    #[serde(skip)]
    pub change: Move,
    #[serde(skip)]
    pub verdict: Verdict,
}

impl Move {
    /// The first few lines, the lost ones first.
    pub fn unmeasured_in_words(&self) -> Vec<String> {
        let lost = self.unmeasured_lost.iter().map(|line| format!("loses {line}"));
        let mut lines: Vec<_> = lost.chain(self.unmeasured.iter().cloned()).collect();
        if let Some(more) = lines.len().checked_sub(UNMEASURED_SHOWN).filter(|&more| more > 0) {
            lines.splice(UNMEASURED_SHOWN.., [format!("{more} more")]);
        }
        lines
    }
}

impl Row {
    pub fn new(judge: &Judge, change: Move, values: &[f64], verdict: Verdict) -> Self {
        let (worse, breaks, mut unmeasured) = (verdict.worse(), verdict.breaks(), change.unmeasured_in_words());
        if rounded(verdict.gain) == 0 && worse.is_empty() && breaks.is_empty() && unmeasured.is_empty() {
            unmeasured.push("its effect shows in none of the figures checked".into());
        }
        Self {
            name: change.name.clone(),
            details: change.details.clone(),
            before: judge.shown_value(judge.now()),
            after: judge.shown_value(values),
            gain_percent: judge.gain_percent(values),
            gain_percent_per_point: None,
            gap_explained_percent: None,
            quote: Quote::default(),
            gain_percent_per_divine: None,
            worse,
            breaks,
            unmet: verdict.unmet(),
            unmeasured,
            unconfirmed: None,
            advice: Advice { edits: change.edits.clone(), waives: verdict.waives() },
            change,
            verdict,
        }
    }

    pub fn is_a_gain(&self) -> bool {
        rounded(self.verdict.standing.worth + self.change.least_gain) > 0
    }
}
