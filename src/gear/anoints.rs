//! Ranks anoints.

use crate::bridge;
use crate::bridge::gear::Anoints;
use crate::evaluate::Study;
use crate::model::Result;
use crate::search::{Ranking, Request, rank};

/// With what the item has now, or why it cannot be anointed.
pub async fn rank_anoints(study: &Study<'_>, request: &Request, slot: Option<&str>) -> Result<(Ranking, Anoints)> {
    let mut found = study.read(bridge::gear::anoints(slot)).await?;
    // The what-if calculator is exact for them.
    let request = Request { confirm_first: false, ..request.clone() };
    Ok((rank(study, &request, std::mem::take(&mut found.moves)).await?, found))
}
