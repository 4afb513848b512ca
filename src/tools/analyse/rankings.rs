//! The `rank_*` tools.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::shopping::Shopping;
use super::{basis, study};
use crate::advice::candidate::{Candidate, Row};
use crate::advice::costs::signed_percent;
use crate::advice::objective::{Aim, Goal, Objective};
use crate::advice::ranking::{Ranking, Rules, rank};
use crate::advice::study::Study;
use crate::advice::supports::{Current, Link};
use crate::advice::{passives, rares, supports, uniques};
use crate::evaluate::{Tweak, Variant};
use crate::model::{DPS, Edit, Error, FULL_DPS, Result, SetMainSkill};
use crate::online::prices::{Budget, Goods};
use crate::tools::{Context, number};

const USUAL_ROWS: usize = 8;
const MOST_ROWS: usize = 500;
const USUAL_REACH: u32 = 8;

/// Declares the arguments of a ranking: its own, and those that all rankings share.
macro_rules! ranking_args {
    ($name:ident { $($fields:tt)* }) => {
        $crate::tools::analyse::rankings::ranking_args!($name, 8 rows { $($fields)* });
    };
    ($name:ident, $rows:literal rows { $($(#[$attribute:meta])* $field:ident: $kind:ty,)* }) => {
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
            /// Names or slots to skip.
            #[serde(default)]
            exclude: Vec<String>,
            /// Edits assumed, not kept.
            #[serde(default)]
            given: Vec<Edit>,
            #[schemars(description = concat!("Default ", $rows, "."))]
            limit: Option<usize>,
            /// Default 40.
            time_limit_s: Option<f64>,
        }

        impl $name {
            async fn begin<'a>(&self, context: &'a Context) -> Result<(Study<'a>, Rules)> {
                let study = study(context, &self.build, &self.given, self.time_limit_s).await?;
                let (metric, weights) = (self.metric.clone(), self.weights.clone());
                let aim = Aim { metric, weights, goal: self.goal, ..Aim::default() };
                let rules = rules(&study, &aim, self.limit.or(Some($rows)), &self.exclude)?;
                Ok((study, rules))
            }
        }
    };
}
pub(in crate::tools) use ranking_args;

pub fn rules(study: &Study, aim: &Aim, limit: Option<usize>, exclude: &[String]) -> Result<Rules> {
    let limit = limit.unwrap_or(USUAL_ROWS);
    if limit == 0 {
        return Err(Error::input("`limit` must be at least 1."));
    }
    Ok(Rules { exclude: exclude.to_vec(), ..Rules::new(Objective::new(aim, &study.revision)?, limit.min(MOST_ROWS)) })
}

#[derive(Serialize)]
pub struct Ranked {
    pub answer: String,
    /// What `before` and `after` are.
    metric: String,
    ranked_by: Option<String>,
    #[serde(flatten)]
    pub ranking: Ranking,
    current: Option<Vec<Current>>,
    basis: String,
}

/// Such as `Abyssus (Helmet): DPS 1,000 to 1,250 (+25%).`
pub fn describe(row: &Row, objective: &Objective) -> String {
    let place = row.details.slot.as_ref().map(|slot| format!(" ({slot})")).unwrap_or_default();
    let weighted = if objective.single().is_some() { "" } else { " weighted" };
    let gain = row.gain_percent.map(|gain| format!(" ({}{weighted})", signed_percent(gain))).unwrap_or_default();
    let costs: Vec<_> =
        row.breaks.iter().chain(row.worse.iter().filter(|_| row.score >= 0.0).take(2)).cloned().collect();
    let breaks = if costs.is_empty() { String::new() } else { format!(" But: {}.", costs.join("; ")) };
    let metric = &objective.heaviest().metric;
    format!("{}{place}: {metric} {} to {}{gain}.{breaks}", row.name, number(row.before), number(row.after))
}

impl Ranked {
    pub fn new(study: &Study, objective: &Objective, given: &[Edit], ranking: Ranking) -> Self {
        let label = objective.label();
        let mut answer = match ranking.results.first() {
            Some(row) if row.score > 0.0 => format!("Best: {}", describe(row, objective)),
            Some(row) => format!("Nothing usable improves {label}. The least loss is {}", describe(row, objective)),
            None if objective.heaviest().baseline == 0.0 && label == DPS => {
                "The main skill deals no damage. Choose another with set_main_skill, or another `metric`.".into()
            }
            None => format!("Nothing that was tried improves {label}."),
        };
        if ranking.incomplete.is_some() {
            answer.insert_str(0, "The time ran out, so this is of the candidates tried so far. ");
        }
        if !ranking.blocked.is_empty() {
            answer += " Those under `blocked` give more, once what they break is mended.";
        }
        let metric = objective.heaviest().metric.clone();
        let ranked_by = (label != metric).then_some(label);
        Self { answer, metric, ranked_by, ranking, current: None, basis: basis(study, given) }
    }
}

#[derive(Deserialize, JsonSchema, PartialEq)]
#[serde(rename_all = "snake_case")]
enum Mode {
    Add,
    Remove,
}

ranking_args!(PassiveArgs {
    /// Default add.
    mode: Option<Mode>,
    /// Longest path; default 8.
    max_points: Option<u32>,
    /// Add only these.
    r#type: Option<passives::PassiveType>,
});

pub async fn rank_passives(context: &Context, args: PassiveArgs) -> Result<Ranked> {
    let (study, rules) = args.begin(context).await?;
    let objective = rules.objective.clone();
    if args.mode == Some(Mode::Remove) {
        if args.r#type.is_some() {
            return Err(Error::input("`type` is for mode add. A refund takes all that hangs on a passive."));
        }
        let (ranking, some_left_out) = passives::rank_removals(&study, rules).await?;
        let mut ranked = Ranked::new(&study, &objective, &args.given, ranking);
        let cheapest = ranked.ranking.results.first().map(|row| describe(row, &objective));
        let so_far = if ranked.ranking.incomplete.is_some() { ", of those tried in the time" } else { "" };
        ranked.answer = cheapest
            .map_or("There is no passive to refund.".into(), |row| format!("Cheapest to refund{so_far}: {row}"));
        if some_left_out {
            ranked.answer += " Passives with a line that PoB does not calculate are left out, with their routes.";
        }
        return Ok(ranked);
    }
    let reach = args.max_points.unwrap_or(USUAL_REACH);
    let offered = passives::Reach { max_points: reach, only: args.r#type, ..Default::default() };
    let mut ranked =
        Ranked::new(&study, &objective, &args.given, passives::rank_additions(&study, rules, &offered).await?);
    ranked.answer += &format!(" Free points: {}. Paths of up to {reach} were tried.", passives::free_points(&study));
    Ok(ranked)
}

ranking_args!(SupportArgs {
    /// Number or skill; default: the main link.
    group: Option<String>,
    /// Default: the character's.
    max_level: Option<u32>,
    /// Also gems that no longer drop.
    legacy: Option<bool>,
    /// Such as "2 divine".
    budget: Option<Budget>,
    /// For prices.
    league: Option<String>,
});

/// Whether the link has a damage skill of its own, which the build's DPS does not count.
async fn is_side_skill(study: &Study<'_>, link: &Link) -> Result<bool> {
    let summary = &study.revision.summary;
    if summary.main_skill.group == Some(link.skill_group) || (link.in_full_dps && summary.dps.metric == FULL_DPS) {
        return Ok(false);
    }
    let as_main = Variant::Probe(vec![Tweak::MainSkill { group: link.skill_group, skill: link.skill }]);
    let metrics = ["CombinedDPS", "Minion.CombinedDPS"].map(String::from);
    Ok(study.measure_one(as_main, &metrics).await?.values().any(|&dps| dps > 0.0))
}

pub async fn rank_support_gems(context: &Context, mut args: SupportArgs) -> Result<Ranked> {
    let (mut study, mut rules) = args.begin(context).await?;
    let wanted = json!({ "group": args.group, "max_level": args.max_level, "legacy": args.legacy });
    let Some(link) = study.read::<Option<Link>>("analyse.supports.link", wanted).await? else {
        return Err(Error::input("The build has no skill to support. Add one with create_socket_group."));
    };
    let mut switch = None;
    if rules.objective.metrics().iter().any(|metric| metric == DPS) && is_side_skill(&study, &link).await? {
        let edit = Edit::SetMainSkill(SetMainSkill { group: Some(link.skill_group.to_string()), ..Default::default() });
        args.given.push(edit);
        (study, rules) = args.begin(context).await?;
        switch = args.given.pop();
    }

    let shopping = Shopping::begin(context, &study, Goods::Gems, &args.budget, &args.league).await?;
    let rules = shopping.limit(rules);
    let (mut ranking, current) = supports::rank_supports(&study, &rules, &link).await?;
    if let Some(switch) = switch {
        ranking.results.iter_mut().chain(&mut ranking.blocked).for_each(|row| row.edits.insert(0, switch.clone()));
        ranking.notes.push("The figures are those of this group's skill, so `edits` make it the main one.".into());
    }
    let weakest = supports::weakest(&current)
        .map(|(name, gain)| format!(" Its weakest measured support is {name} ({}).", signed_percent(gain)));
    let mut ranked = Ranked { current: Some(current), ..Ranked::new(&study, &rules.objective, &args.given, ranking) };
    ranked.answer += &shopping.finish(&mut ranked.ranking).await;
    ranked.answer = match link.group {
        Some(group) => {
            let room = if link.room { "has room for a gem" } else { "is full" };
            format!("{} Group {group} ({}) {room}.{}", ranked.answer, link.name, weakest.unwrap_or_default())
        }
        None => format!("An item or a passive grants {}, and no group of gems is linked to it.", link.name),
    };
    Ok(ranked)
}

ranking_args!(AnointArgs {
    /// Default Amulet.
    slot: Option<String>,
    /// Such as "2 divine".
    budget: Option<Budget>,
    /// For prices.
    league: Option<String>,
});

#[derive(Deserialize)]
struct Anoints {
    candidates: Vec<Candidate>,
    current: Vec<String>,
    obstacle: Option<String>,
}

pub async fn rank_anoints(context: &Context, args: AnointArgs) -> Result<Ranked> {
    let (study, rules) = args.begin(context).await?;
    let Anoints { candidates, current, obstacle } =
        study.read("analyse.anoints.candidates", json!({ "slot": args.slot })).await?;
    let shopping = Shopping::begin(context, &study, Goods::Anoints, &args.budget, &args.league).await?;
    let rules = shopping.limit(Rules { confirm_first: false, ..rules });
    let mut ranked = Ranked::new(&study, &rules.objective, &args.given, rank(&study, &rules, candidates).await?);
    ranked.answer += &shopping.finish(&mut ranked.ranking).await;
    if let Some(obstacle) = obstacle {
        ranked.answer = format!("{obstacle} To rank anoints for another amulet, equip it with `given`.");
    } else if !current.is_empty() {
        ranked.answer += &format!(" Anointed now: {}.", current.join(", "));
    }
    Ok(ranked)
}

ranking_args!(UniqueArgs {
    /// A slot, or rings, flasks, jewels; default: all.
    slot: Option<String>,
    /// Default: the character's.
    max_level: Option<u32>,
    /// Also what no longer drops.
    legacy: Option<bool>,
    /// Such as "2 divine".
    budget: Option<Budget>,
    /// For prices.
    league: Option<String>,
});

pub async fn rank_uniques(context: &Context, args: UniqueArgs) -> Result<Ranked> {
    let (study, rules) = args.begin(context).await?;
    let shopping = Shopping::begin(context, &study, Goods::Uniques, &args.budget, &args.league).await?;
    let rules = shopping.limit(rules);
    let filter = uniques::Filter { slot: args.slot, max_level: args.max_level, legacy: args.legacy == Some(true) };
    let mut ranked =
        Ranked::new(&study, &rules.objective, &args.given, uniques::rank_uniques(&study, &rules, &filter).await?);
    ranked.answer += &shopping.finish(&mut ranked.ranking).await;
    Ok(ranked)
}

ranking_args!(UpgradeArgs {
    /// Rank the mods of this one rare.
    slot: Option<String>,
    /// Default: the character's.
    max_level: Option<u32>,
    /// Only crafting bench changes.
    bench_only: Option<bool>,
});

pub async fn rank_gear_upgrades(context: &Context, args: UpgradeArgs) -> Result<Ranked> {
    let (study, rules) = args.begin(context).await?;
    let filter =
        rares::Filter { slot: args.slot, max_level: args.max_level, bench_only: args.bench_only == Some(true) };
    Ok(Ranked::new(&study, &rules.objective, &args.given, rares::rank_upgrades(&study, &rules, &filter).await?))
}
