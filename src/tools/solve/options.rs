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
use crate::tools::analyse::rankings::{Ranked, describe, rules};
use crate::tools::analyse::study;
use crate::tools::{Context, number};

/// Each row of a timeless search takes a real edit.
const USUAL_SEEDS: usize = 5;
const USUAL_POINTS: usize = 5;
const MOST_POINTS: usize = 30;

/// Declares a tool's own arguments, and those that both tools share.
macro_rules! guarded_args {
    ($name:ident { $($(#[$attribute:meta])* $field:ident: $kind:ty,)* }) => {
        #[derive(Deserialize, JsonSchema)]
        #[serde(deny_unknown_fields)]
        pub struct $name {
            /// Handle; default: the last opened.
            build: Option<String>,
            $($(#[$attribute])* $field: $kind,)*
            /// Default DPS.
            metric: Option<String>,
            /// Metric to weight.
            #[serde(default)]
            weights: BTreeMap<String, f64>,
            /// Preset weights.
            goal: Option<Goal>,
            /// Keep resistances and 90% of EHP; default true.
            guards: Option<bool>,
            /// Names or slots to skip.
            #[serde(default)]
            exclude: Vec<String>,
            /// Edits assumed, not kept.
            #[serde(default)]
            given: Vec<Edit>,
            /// Rows.
            limit: Option<usize>,
            /// Default 40.
            time_limit_s: Option<f64>,
        }

        impl $name {
            async fn begin<'a>(&self, context: &'a Context, usual_limit: Option<usize>) -> Result<(Study<'a>, Rules)> {
                let study = study(context, &self.build, &self.given, self.time_limit_s).await?;
                let (metric, weights) = (self.metric.clone(), self.weights.clone());
                let aim = Aim { metric, weights, goal: self.goal, ..Aim::default() };
                let mut rules = rules(&study, &aim, self.limit.or(usual_limit), &self.exclude)?;
                if self.guards != Some(false) {
                    rules.objective.targets = guards::targets(&study.revision);
                }
                Ok((study, rules))
            }
        }
    };
}

guarded_args!(OptionArgs {
    /// `flask` covers charms.
    kind: Kind,
    /// Default: the character's.
    max_level: Option<u32>,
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
    let (study, rules) = args.begin(context, None).await?;
    let Options { ranking, current, best_set } =
        options::rank_options(&study, &rules, args.kind, args.max_level).await?;
    Ok(RankedOptions { ranked: Ranked::new(&study, &rules.objective, &args.given, ranking), now: current, best_set })
}

guarded_args!(TimelessArgs {
    /// A jewel or conqueror; default: all.
    jewel: Option<String>,
    /// Node id or nearby keystone; default: all in reach.
    socket: Option<String>,
    /// Try only this one.
    seed: Option<u32>,
    /// Most points to spend; default 5.
    max_points: Option<usize>,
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
    let (study, rules) = args.begin(context, Some(USUAL_SEEDS)).await?;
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
