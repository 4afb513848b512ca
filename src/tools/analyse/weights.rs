//! `get_stat_weights`.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{basis, study};
use crate::advice::objective::{Aim, Goal, Objective};
use crate::advice::weights::{Weight, weigh};
use crate::model::{Edit, Error, Result};
use crate::tools::{Context, limit};

const USUAL_ROWS: usize = 30;
const MOST_LINES: usize = 500;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Args {
    /// Handle; default: the last opened.
    build: Option<String>,
    /// Default DPS.
    metric: Option<String>,
    /// Metric to weight.
    #[serde(default)]
    weights: BTreeMap<String, f64>,
    /// Preset weights.
    goal: Option<Goal>,
    /// Mod lines to weigh instead of the usual ones.
    #[serde(default)]
    mods: Vec<String>,
    /// Edits assumed, not kept.
    #[serde(default)]
    given: Vec<Edit>,
    /// Default 30.
    limit: Option<usize>,
    /// Default 40.
    time_limit_s: Option<f64>,
}

#[derive(Serialize)]
pub struct StatWeights {
    /// What `gain_percent` is of.
    metric: String,
    results: Vec<Weight>,
    already_capped: Vec<String>,
    /// PoB does not calculate these lines, or the time did not reach them.
    not_calculated: Vec<String>,
    notes: Vec<String>,
    omitted: Option<String>,
    basis: String,
}

pub async fn get_stat_weights(context: &Context, args: Args) -> Result<StatWeights> {
    if args.mods.len() > MOST_LINES {
        return Err(Error::input(format!("`mods` takes at most {MOST_LINES} lines.")));
    }
    let study = study(context, &args.build, &args.given, args.time_limit_s).await?;
    let aim = Aim { metric: args.metric, weights: args.weights, goal: args.goal, ..Aim::default() };
    let objective = Objective::new(&aim, &study.revision)?;
    let mut weights = weigh(&study, &objective, &args.mods).await?;
    let idle = weights.without_effect;
    let note = (idle > 0).then(|| format!("{idle} change none of these figures; what else they do is unmeasured."));
    Ok(StatWeights {
        metric: objective.label(),
        omitted: limit(&mut weights.measured, args.limit.unwrap_or(USUAL_ROWS), "stats"),
        results: weights.measured,
        already_capped: weights.capped,
        not_calculated: weights.failed,
        notes: note.into_iter().collect(),
        basis: basis(&study, &args.given),
    })
}
