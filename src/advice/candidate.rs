//! A change that might be advised, and the row that it becomes.

use serde::{Deserialize, Serialize};

use super::shop::Cost;
use crate::evaluate::{Tweak, Variant};
use crate::model::Edit;

/// Most come from `lua/bridge/analyse/`, which declares the same shape.
#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default)]
pub struct Candidate {
    /// Breaks ties.
    pub id: String,
    pub name: String,
    /// Of the candidates that share one, only the best gets a row.
    pub family: Option<String>,
    pub details: Details,
    /// The same change as `edits`, for the what-if calculator. If empty, the edits themselves are measured.
    pub probe: Vec<Tweak>,
    pub edits: Vec<Edit>,
    /// The probe may be wrong for a reason that `analyse.inspect` cannot see.
    pub inexact: bool,
    /// What it breaks rules it out, for a reason that PoB's figures do not show.
    pub blocked: bool,
    /// It gives up a passive whose worth PoB does not calculate.
    pub blind: bool,
    pub breaks: Vec<String>,
    pub unmeasured: Vec<String>,
}

/// The columns that only some rankings have.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Details {
    pub kind: Option<String>,
    pub node: Option<u32>,
    pub seed: Option<u32>,
    pub points: Option<u32>,
    pub slot: Option<String>,
    pub variant: Option<String>,
    pub level: Option<u32>,
    pub replaces: Option<String>,
    pub how: Option<String>,
    pub recipe: Option<String>,
    pub stats: Option<String>,
}

#[derive(Debug, Clone, Serialize)]
pub struct Row {
    pub name: String,
    #[serde(flatten)]
    pub details: Details,
    pub before: f64,
    pub after: f64,
    /// Of the ranked metric, or the weighted mean of several.
    pub gain_percent: Option<f64>,
    pub gain_percent_per_point: Option<f64>,
    pub gap_explained_percent: Option<f64>,
    #[serde(flatten)]
    pub cost: Cost,
    pub worse: Vec<String>,
    pub breaks: Vec<String>,
    /// What the change adds or takes away that PoB has no number for.
    pub unmeasured: Vec<String>,
    /// The figures are the what-if calculator's, which may be off for this kind of change.
    pub unconfirmed: Option<bool>,
    pub edits: Vec<Edit>,
    #[serde(skip)]
    pub score: f64,
}

impl Candidate {
    /// The cheapest way to measure it.
    pub fn variant(&self) -> Variant {
        if self.probe.is_empty() { Variant::Edits(self.edits.clone()) } else { Variant::Probe(self.probe.clone()) }
    }

    /// The slot that it fills with another item, if it does.
    pub fn filled_slot(&self) -> Option<&String> {
        match self.probe.first()? {
            Tweak::Unique { slot, .. } | Tweak::Item { slot, text: Some(_) } => Some(slot),
            _ => None,
        }
    }

    /// What `exclude` may call it.
    pub fn names(&self) -> impl Iterator<Item = String> {
        let Details { node, slot, replaces, .. } = &self.details;
        // An item goes by its title, without its base.
        let title = replaces.as_deref().and_then(|name| name.split(',').next()).map(str::to_owned);
        let names = [Some(self.name.clone()), node.map(|id| id.to_string()), slot.clone(), replaces.clone(), title];
        names.into_iter().flatten()
    }
}
