//! Ranks passives to take or to refund.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::candidate::Candidate;
use super::objective::Objective;
use super::ranking::{Ranking, Rules, rank};
use super::study::Study;
use crate::model::Result;

#[derive(Clone, Copy, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum PassiveType {
    Notable,
    Keystone,
    Mastery,
}

/// Which passives `analyse.passives.additions` offers.
#[derive(Default, Serialize)]
pub struct Reach {
    pub max_points: u32,
    /// Small passives too.
    pub small: bool,
    /// Only this type.
    pub only: Option<PassiveType>,
    /// Only these nodes.
    pub nodes: Option<Vec<u32>>,
    /// Only these mastery effects.
    pub effects: Option<Vec<u32>>,
    /// For new travel nodes: 1 Strength, 2 Dexterity, 3 Intelligence.
    pub attribute: Option<u8>,
}

pub fn free_points(study: &Study) -> u32 {
    let points = &study.revision.summary.points;
    u32::try_from(points.available - points.used).unwrap_or_default()
}

/// Each says by how much it overspends.
pub async fn additions(study: &Study<'_>, reach: &Reach) -> Result<Vec<Candidate>> {
    let mut candidates: Vec<Candidate> = study.read("analyse.passives.additions", reach).await?;
    let free = free_points(study);
    for candidate in &mut candidates {
        let over = candidate.details.points.unwrap_or_default().saturating_sub(free);
        candidate.breaks.extend((over > 0).then(|| format!("points overspent by {over}")));
    }
    Ok(candidates)
}

pub async fn removals(study: &Study<'_>) -> Result<Vec<Candidate>> {
    study.read("analyse.passives.removals", ()).await
}

pub async fn rank_additions(study: &Study<'_>, rules: Rules, reach: &Reach) -> Result<Ranking> {
    let candidates = additions(study, reach).await?;
    rank(study, &Rules { per_point: true, ..rules }, candidates).await
}

/// Least loss first; of those that lose the same, the one that costs the least in all else.
/// Also tells whether some were left out because PoB does not calculate what would be lost.
pub async fn rank_removals(study: &Study<'_>, rules: Rules) -> Result<(Ranking, bool)> {
    let rules = Rules { second_objective: Some(Objective::balanced(&study.revision)), playable_first: 1, ..rules };
    let (blind, measured): (Vec<_>, _) = removals(study).await?.into_iter().partition(|one| one.blind);
    Ok((rank(study, &rules, measured).await?, !blind.is_empty()))
}
