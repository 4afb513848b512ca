//! `get_stat_weights`.

use serde::Serialize;

use crate::bridge;
use crate::bridge::gear::Locality;
use crate::gear::weights::{Weight, weigh};
use crate::judge::Aim;
use crate::model::Result;
use crate::search::Request;
use crate::tools::advising::{basis, study};
use crate::tools::{Context, limit};

const MOST_LINES: usize = 500;

args!(Args {
    /// Mod lines to weigh instead of the usual ones.
    #[serde(default)]
    mods: Vec<String>,
    /// Weigh them on this slot's item; default: as global.
    slot: Option<String>,
}, build, given, objective, limit(30), seconds(40));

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
    let study = study(context, &args.build, &args.given, args.seconds()).await?;
    let aim = args.objective(Aim::default());
    let judge = Request::new(&study, &aim, 1).await?.judge;
    let Locality { slot, remarks } = study.read(bridge::gear::locality(&args.mods, args.slot.as_deref())).await?;
    let mut weights = weigh(&study, judge.clone(), &args.mods, slot.as_deref()).await?;
    let place = slot.map(|slot| format!("Each line was added to the item in {slot}."));
    let idle = weights.without_effect;
    let note = (idle > 0).then(|| format!("{idle} change none of these figures; what else they do is unmeasured."));
    Ok(StatWeights {
        caution: (!remarks.is_empty()).then(|| remarks.join(" ")),
        metric: judge.label_in_full().to_owned(),
        omitted: limit(&mut weights.measured, args.limit(), "stats"),
        results: weights.measured,
        already_capped: weights.capped,
        not_calculated: weights.failed,
        notes: place.into_iter().chain(note).collect(),
        basis: basis(&study, &args.given),
    })
}
