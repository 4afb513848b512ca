//! Ranks passives to take or to refund.

use serde::Serialize;

use crate::bridge;
use crate::bridge::tree::{PassiveType, Reach};
use crate::evaluate::Study;
use crate::model::{Move, Result};
use crate::search::{Listing, Ranking, Request, rank};

/// Keystones further away than this are not offered beside a respec.
const FURTHEST_KEYSTONE: u32 = 6;
const LEAST_KEYSTONE_GAIN: f64 = 0.02;
const KEYSTONES_SHOWN: usize = 4;

#[derive(Serialize)]
pub struct KeystoneOption {
    keystone: String,
    action: &'static str,
    /// To reach it from the new tree.
    points: Option<u32>,
    gain_percent: Option<f64>,
    worse: Vec<String>,
    unmeasured: Vec<String>,
}

/// PoB has no number for much of what a keystone does, so one is a trade-off unless the caller asks about them.
fn with_keystones_named(mut moves: Vec<Move>, verb: &str) -> Vec<Move> {
    moves.iter_mut().filter(|one| one.is_keystone).for_each(|one| one.breaks.push(format!("{verb} a keystone")));
    moves
}

pub async fn rank_additions(study: &Study<'_>, request: &Request, reach: &Reach) -> Result<Ranking> {
    let (moves, request) =
        (study.read(bridge::tree::additions(reach)).await?, Request { per_point: true, ..request.clone() });
    match reach.only {
        Some(PassiveType::Keystone) => rank(study, &request.listing(Listing::Choices), moves).await,
        _ => rank(study, &request, with_keystones_named(moves, "takes")).await,
    }
}

/// Least loss first; of those that lose the same, the one that costs the least in all else.
/// Also tells whether some were left out because PoB does not calculate what would be lost.
pub async fn rank_removals(study: &Study<'_>, request: &Request) -> Result<(Ranking, bool)> {
    let all = with_keystones_named(study.read(bridge::tree::removals()).await?, "gives up");
    let (blind, measured): (Vec<_>, _) = all.into_iter().partition(|one| one.blind);
    let request = Request { mender: None, ..request.listing(Listing::LeastLoss) };
    Ok((rank(study, &request, measured).await?, !blind.is_empty()))
}

/// The keystones whose taking or dropping would raise the objective, with what that costs. Points are left aside.
pub async fn keystone_options(study: &Study<'_>, request: &Request) -> Result<Vec<KeystoneOption>> {
    let reach = Reach { max_points: FURTHEST_KEYSTONE, only: Some(PassiveType::Keystone), ..Reach::default() };
    let mut moves = study.read(bridge::tree::additions(&reach)).await?;
    moves.extend(
        study.read(bridge::tree::removals()).await?.into_iter().filter(|one| one.is_keystone && one.points == -1),
    );
    moves.iter_mut().for_each(|one| one.points = one.points.min(0));
    let request = Request { limit: 2 * KEYSTONES_SHOWN, confirm_first: false, ..request.listing(Listing::Differences) };
    let rows = rank(study, &request, moves).await?.results.into_iter();
    let option = |row: crate::search::Row| KeystoneOption {
        keystone: format!("{} ({})", row.name, row.details.node.unwrap_or_default()),
        action: if row.change.points < 0 { "drop" } else { "take" },
        points: row.details.points.filter(|_| row.change.points == 0),
        gain_percent: row.gain_percent,
        worse: row.breaks.into_iter().chain(row.worse).collect::<indexmap::IndexSet<_>>().into_iter().collect(),
        unmeasured: row.unmeasured,
    };
    let good = rows.filter(|row| row.verdict.gain >= LEAST_KEYSTONE_GAIN && !row.verdict.is_unplayable());
    Ok(good.take(KEYSTONES_SHOWN).map(option).collect())
}
