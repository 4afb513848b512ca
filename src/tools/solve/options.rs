//! `rank_options` and `search_timeless_jewels`.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::advice::candidate::Row;
use crate::advice::objective::{Aim, Goal, rounded};
use crate::advice::ranking::Rules;
use crate::advice::solve::options::{self, Kind, Options};
use crate::advice::solve::{guards, timeless};
use crate::advice::study::Study;
use crate::model::{Edit, Error, Game, Result};
use crate::tools::analyse::rankings::{Ranked, describe, ranking_args, rules};
use crate::tools::analyse::study;
use crate::tools::{Context, number};

const USUAL_POINTS: usize = 5;
const MOST_POINTS: usize = 30;

fn guarded(study: &Study, mut rules: Rules, wanted: Option<bool>) -> Rules {
    if wanted != Some(false) {
        rules.objective.targets = guards::targets(&study.revision);
    }
    rules
}

ranking_args!(OptionArgs {
    /// `flask` covers charms.
    kind: Kind,
    /// Default: the character's.
    max_level: Option<u32>,
    /// Keep resistances and 90% of EHP; default true.
    guards: Option<bool>,
});

#[derive(Serialize)]
pub struct RankedOptions {
    #[serde(flatten)]
    ranked: Ranked,
    now: Vec<String>,
    best_set: Vec<String>,
}

pub async fn rank_options(context: &Context, mut args: OptionArgs) -> Result<RankedOptions> {
    // By DPS alone, these would all tie.
    let are_charms = args.kind == Kind::Flask && context.build(&args.build)?.revision.game == Game::Poe2;
    if (are_charms || matches!(args.kind, Kind::Bandit | Kind::Pantheon))
        && args.metric.is_none()
        && args.weights.is_empty()
    {
        args.goal.get_or_insert(Goal::Balanced);
    }
    let (study, rules) = args.begin(context).await?;
    let rules = guarded(&study, rules, args.guards);
    let Options { ranking, current, best_set } =
        options::rank_options(&study, &rules, args.kind, args.max_level).await?;
    Ok(RankedOptions { ranked: Ranked::new(&study, &rules.objective, &args.given, ranking), now: current, best_set })
}

// Each row of a timeless search takes a real edit.
ranking_args!(TimelessArgs, 5 rows {
    /// A jewel or conqueror; default: all.
    jewel: Option<String>,
    /// Node id or nearby keystone; default: all in reach.
    socket: Option<String>,
    /// Try only this one.
    seed: Option<u32>,
    /// Most points to spend; default 5.
    max_points: Option<usize>,
    /// Keep resistances and 90% of EHP; default true.
    guards: Option<bool>,
});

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
        return Err(Error::input(format!("`max_points` is at most {MOST_POINTS}. `socket` reaches any socket.")));
    }
    let (study, rules) = args.begin(context).await?;
    let rules = guarded(&study, rules, args.guards);
    let wanted = timeless::Wanted { jewel: args.jewel, socket: args.socket, seed: args.seed, max_points };
    let found = timeless::search(&study, &rules, &wanted).await?;

    let mut ranked = Ranked::new(&study, &rules.objective, &args.given, found.ranking);
    let first = ranked.ranking.results.first();
    if let Some(worn) = first.filter(|row| timeless::is_worn(row) && ranked.ranking.incomplete.is_none()) {
        ranked.answer = format!("Nothing found beats the worn {}.", worn.name);
    }
    let to_beat = first.map_or(0, |row| rounded(row.score));
    if let Some(row) = found.with_more_points.first().filter(|row| rounded(row.score) > to_beat) {
        ranked.answer += &format!(
            " With more points than are free, and counting what those passives give anyway: {}",
            describe(row, &rules.objective)
        );
    }
    if ranked.ranking.incomplete.is_none() {
        ranked.answer += &format!(" Seeds scored: {}, in sockets: {}.", number(found.seeds as f64), found.sockets);
    }
    let timeless::Found { with_more_points, every_socket, searched, not_searched, .. } = found;
    Ok(RankedSeeds { ranked, with_more_points, every_socket, searched, not_searched })
}
