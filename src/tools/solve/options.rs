//! `rank_options` and `search_timeless_jewels`.

use serde::Serialize;

use crate::bridge::character::OptionKind;
use crate::character::options;
use crate::gems::alternatives;
use crate::gems::auras::Options;
use crate::jewels::timeless;
use crate::model::{Grade, Result, number, rounded};
use crate::online::prices::Goods;
use crate::search::{Request, Row};
use crate::tools::Context;
use crate::tools::advising::{Ranked, describe, study};
use crate::tools::shopping::Usual;

const USUAL_POINTS: usize = 5;
const MOST_POINTS: usize = 30;
/// With the check of the rows, the answer then comes within ten seconds.
const FOR_SKILLS_S: f64 = 7.0;

args!(
    OptionArgs {
        /// `flask` covers charms; `skill`: other main skills, in 7 s.
        kind: OptionKind,
        /// For `implicit` and `rune`.
        slot: Option<String>,
    },
    ranking(8),
    max_level,
    prices
);

#[derive(Serialize)]
pub struct RankedOptions {
    #[serde(flatten)]
    ranked: Ranked,
    now: Vec<String>,
    best_set: Vec<String>,
}

pub async fn rank_options(context: &Context, args: OptionArgs) -> Result<RankedOptions> {
    let kind = args.kind;
    let seconds = if kind == OptionKind::Skill { args.time_limit_s.or(Some(FOR_SKILLS_S)) } else { args.seconds() };
    let mut study = study(context, &args.build, &args.given, seconds).await?;
    let mut aim = options::aim_for(kind, study.revision.game, args.aim());
    if kind == OptionKind::Skill {
        let (leading, group) = alternatives::with_lead_as_main(&study).await?;
        (study, aim.replaced_group) = (leading, Some(group));
    }
    let mut request = args.request(&study, aim).await?;
    let is_free = matches!(kind, OptionKind::Bandit | OptionKind::Pantheon | OptionKind::Ascendancy);
    if !is_free {
        request.means = args.purse().means(context, &study, options::goods(kind), Usual::AsWorn).await?;
    }
    let Options { ranking, current, best_set } =
        options::rank_options(&study, &request, kind, args.slot, args.max_level).await?;
    let ranked = match is_free {
        true => Ranked::new(&study, &request.judge, &args.given, ranking),
        false => Ranked::within(&study, &request, &args.given, ranking),
    };
    Ok(RankedOptions { ranked, now: current, best_set })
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
}, ranking(5), prices);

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
    let means = args.purse().means(context, &study, &[Goods::Uniques], Usual::Fixed(Grade::Endgame)).await?;
    let request = Request { means, ..args.request(&study, args.aim()).await? };
    let wanted = timeless::Wanted { jewel: args.jewel, socket: args.socket, seed: args.seed, max_points };
    let found = timeless::search(&study, &request, &wanted).await?;

    let mut ranked = Ranked::within(&study, &request, &args.given, found.ranking);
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
