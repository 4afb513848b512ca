//! The conditions that a new character keeps up, such as charges and Fortification.

use super::draft::making;
use super::packages::WORTH_OF_A_POINT;
use crate::bridge;
use crate::evaluate::Study;
use crate::model::{Edit, Move, Result};
use crate::search::{Request, scores};

const LEAST_GAIN: f64 = 0.005;

/// Has PoB count what the build keeps up, and nothing else.
pub async fn settings(study: &Study<'_>, request: &Request) -> Result<Vec<Move>> {
    let found = study.read(bridge::character::conditions_within_reach()).await?;
    let scored = scores(study, request, &found.ticks).await?.best_first.into_iter();
    let ticks = scored.filter(|(_, gain)| *gain >= LEAST_GAIN).map(|(tick, _)| tick.clone());
    let unticks = making(found.unsourced.iter().map(|key| Edit::set_config(key, serde_json::Value::Null)));
    Ok(ticks.chain([unticks]).collect())
}

/// The passive whose condition is worth the most beyond its points, if any is. The tree's search cannot see that worth.
pub async fn best_passive(study: &Study<'_>, request: &Request) -> Result<Option<Move>> {
    let moves = study.read(bridge::character::passives_for_conditions()).await?;
    let net = |(change, gain): (&Move, f64)| (gain - WORTH_OF_A_POINT * f64::from(change.points), change.clone());
    let scored = scores(study, request, &moves).await?.best_first.into_iter().map(net);
    Ok(scored.filter(|(gain, _)| *gain >= LEAST_GAIN).max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, change)| change))
}
