//! `rank_options` and `search_timeless_jewels`.

use serde::Serialize;

use crate::bridge::character::OptionKind;
use crate::character::options;
use crate::gems::auras::Options;
use crate::jewels::timeless;
use crate::model::{Result, number, rounded};
use crate::search::Row;
use crate::tools::Context;
use crate::tools::advising::{Ranked, describe, study};

const USUAL_POINTS: usize = 5;
const MOST_POINTS: usize = 30;

args!(
    OptionArgs {
        /// `flask` covers charms.
        kind: OptionKind,
    },
    ranking(8),
    max_level
);

#[derive(Serialize)]
pub struct RankedOptions {
    #[serde(flatten)]
    ranked: Ranked,
    now: Vec<String>,
    best_set: Vec<String>,
}

pub async fn rank_options(context: &Context, args: OptionArgs) -> Result<RankedOptions> {
    let study = study(context, &args.build, &args.given, args.seconds()).await?;
    let request = args.request(&study, options::aim_for(args.kind, study.revision.game, args.aim())).await?;
    let Options { ranking, current, best_set } =
        options::rank_options(&study, &request, args.kind, args.max_level).await?;
    Ok(RankedOptions { ranked: Ranked::new(&study, &request.judge, &args.given, ranking), now: current, best_set })
}

// Each row of a timeless search takes a real edit.
args!(TimelessArgs {
    /// A jewel or conqueror; default: all.
    jewel: Option<String>,
    /// Node id or nearby keystone; default: all in reach.
    socket: Option<String>,
    /// Try only this one.
    seed: Option<u32>,
    /// Most points to spend; default 5.
    max_points: Option<usize>,
}, ranking(5));

#[derive(Serialize)]
pub struct RankedSeeds {
    #[serde(flatten)]
    ranked: Ranked,
    with_more_points: Vec<Row>,
    every_socket: Vec<timeless::InSocket>,
    searched: Vec<String>,
    not_searched: Vec<String>,
}

pub async fn search_timeless_jewels(context: &Context, args: TimelessArgs) -> Result<RankedSeeds> {
    let max_points = args.max_points.unwrap_or(USUAL_POINTS);
    if max_points > MOST_POINTS {
        refuse!("`max_points` is at most {MOST_POINTS}. `socket` reaches any socket.");
    }
    let study = study(context, &args.build, &args.given, args.seconds()).await?;
    let request = args.request(&study, args.aim()).await?;
    let wanted = timeless::Wanted { jewel: args.jewel, socket: args.socket, seed: args.seed, max_points };
    let found = timeless::search(&study, &request, &wanted).await?;

    let mut ranked = Ranked::new(&study, &request.judge, &args.given, found.ranking);
    let first = ranked.ranking.results.first();
    if let Some(worn) = first.filter(|row| timeless::is_worn(row) && ranked.ranking.incomplete.is_none()) {
        ranked.answer = format!("Nothing found beats the worn {}.", worn.name);
    }
    let to_beat = first.map_or(0, |row| rounded(row.verdict.gain));
    if let Some(row) = found.with_more_points.first().filter(|row| rounded(row.verdict.gain) > to_beat) {
        ranked.answer += &format!(
            " With more points than are free, and counting what those passives give anyway: {}",
            describe(row, &request.judge)
        );
    }
    if ranked.ranking.incomplete.is_none() {
        ranked.answer += &format!(" Seeds scored: {}, in sockets: {}.", number(found.seeds as f64), found.sockets);
    }
    let timeless::Found { with_more_points, every_socket, searched, not_searched, .. } = found;
    Ok(RankedSeeds { ranked, with_more_points, every_socket, searched, not_searched })
}
