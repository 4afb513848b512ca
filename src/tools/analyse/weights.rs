//! `get_stat_weights`.

use std::collections::BTreeMap;

use serde::Serialize;

use crate::bridge;
use crate::bridge::gear::Locality;
use crate::gear::weights::{Weight, weigh};
use crate::judge::{Aim, Goal};
use crate::model::Result;
use crate::search::Request;
use crate::tools::advising::{basis, study};
use crate::tools::{Context, build_args, limit};

const USUAL_ROWS: usize = 30;
const MOST_LINES: usize = 500;

build_args!(Args, given {
    /// Default: damage.
    metric: Option<String>,
    /// Metric to weight.
    #[serde(default)]
    weights: BTreeMap<String, f64>,
    /// Preset weights.
    goal: Option<Goal>,
    /// Mod lines to weigh instead of the usual ones.
    #[serde(default)]
    mods: Vec<String>,
    /// Weigh them on this slot's item; default: as global.
    slot: Option<String>,
    /// Default 30.
    limit: Option<usize>,
    /// Default 40.
    time_limit_s: Option<f64>,
});

#[derive(Serialize)]
pub struct StatWeights {
    /// On lines that could be local as well. It stands first, as their figures may be far from what is meant.
    caution: Option<String>,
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
        refuse!("`mods` takes at most {MOST_LINES} lines.");
    }
    let study = study(context, &args.build, &args.given, args.time_limit_s).await?;
    let aim = Aim { metric: args.metric, weights: args.weights, goal: args.goal, ..Aim::default() };
    let judge = Request::new(&study, &aim, 1).await?.judge;
    let Locality { slot, remarks } = study.read(bridge::gear::locality(&args.mods, args.slot.as_deref())).await?;
    let mut weights = weigh(&study, judge.clone(), &args.mods, slot.as_deref()).await?;
    let place = slot.map(|slot| format!("Each line was added to the item in {slot}."));
    let idle = weights.without_effect;
    let note = (idle > 0).then(|| format!("{idle} change none of these figures; what else they do is unmeasured."));
    Ok(StatWeights {
        caution: (!remarks.is_empty()).then(|| remarks.join(" ")),
        metric: judge.label_in_full().to_owned(),
        omitted: limit(&mut weights.measured, args.limit.unwrap_or(USUAL_ROWS), "stats"),
        results: weights.measured,
        already_capped: weights.capped,
        not_calculated: weights.failed,
        notes: place.into_iter().chain(note).collect(),
        basis: basis(&study, &args.given),
    })
}
