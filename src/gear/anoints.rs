//! Ranks anoints.

use crate::bridge;
use crate::bridge::gear::Anoints;
use crate::evaluate::Study;
use crate::model::Result;
use crate::search::{Ranking, Request, rank};

pub struct RankedAnoints {
    pub ranking: Ranking,
    pub current: Vec<String>,
    /// Why the item cannot be anointed.
    pub obstacle: Option<String>,
}

pub async fn rank_anoints(study: &Study<'_>, request: &Request, slot: Option<&str>) -> Result<RankedAnoints> {
    let Anoints { moves, current, obstacle } = study.read(bridge::gear::anoints(slot)).await?;
    // The what-if calculator is exact for them.
    let ranking = rank(study, &Request { confirm_first: false, ..request.clone() }, moves).await?;
    Ok(RankedAnoints { ranking, current, obstacle })
}
