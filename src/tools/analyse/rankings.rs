//! The `rank_*` tools.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::bridge::gems::Wanted;
use crate::bridge::tree::{PassiveType, Reach};
use crate::gear::{anoints, rares, uniques};
use crate::gems::link::{self, Appraised};
use crate::gems::supports::{self, Current};
use crate::model::{Result, signed_percent};
use crate::online::prices::Goods;
use crate::search::Request;
use crate::tools::Context;
use crate::tools::advising::{Ranked, describe, study};
use crate::tools::shopping::Usual;
use crate::tree::moves;

const USUAL_REACH: u32 = 8;

#[derive(Deserialize, JsonSchema, PartialEq)]
#[serde(rename_all = "snake_case")]
enum Mode {
    Add,
    Remove,
}

args!(PassiveArgs {
    /// Default add.
    mode: Option<Mode>,
    /// Longest path; default 8.
    max_points: Option<u32>,
    /// Add only these.
    r#type: Option<PassiveType>,
}, ranking(8));

pub async fn rank_passives(context: &Context, args: PassiveArgs) -> Result<Ranked> {
    let study = study(context, &args.build, &args.given, args.seconds()).await?;
    let request = args.request(&study, args.aim()).await?;
    let judge = &request.judge;
    if args.mode == Some(Mode::Remove) {
        if args.r#type.is_some() {
            refuse!("`type` is for mode add. A refund takes all that hangs on a passive.");
        }
        let (ranking, some_left_out) = moves::rank_removals(&study, &request).await?;
        let mut ranked = Ranked::new(&study, judge, &args.given, ranking);
        let so_far = if ranked.ranking.incomplete.is_some() { ", of those tried in the time" } else { "" };
        let cheapest =
            ranked.ranking.results.first().map(|row| format!("Cheapest to refund{so_far}: {}", describe(row, judge)));
        ranked.answer = cheapest.unwrap_or("There is no passive to refund.".into());
        if some_left_out {
            ranked.answer += " Passives with a line that PoB does not calculate are left out, with their routes.";
        }
        return Ok(ranked);
    }
    let reach = Reach { max_points: args.max_points.unwrap_or(USUAL_REACH), only: args.r#type, ..Reach::default() };
    let mut ranked = Ranked::new(&study, judge, &args.given, moves::rank_additions(&study, &request, &reach).await?);
    ranked.answer += &format!(" Free points: {}. Paths of up to {} were tried.", judge.free_points(), reach.max_points);
    Ok(ranked)
}

args!(SupportArgs {
    /// Number or skill; default: main.
    group: Option<String>,
    /// Also what no longer drops.
    legacy: Option<bool>,
}, ranking(8), max_level, prices);

#[derive(Serialize)]
pub struct RankedSupports {
    #[serde(flatten)]
    ranked: Ranked,
    current: Vec<Current>,
}

pub async fn rank_support_gems(context: &Context, args: SupportArgs) -> Result<RankedSupports> {
    let study = study(context, &args.build, &args.given, args.seconds()).await?;
    let means = args.purse().means(context, &study, &[Goods::Gems], Usual::AsWorn).await?;
    let (group, max_level, legacy) = (args.group.clone(), args.max_level, args.legacy);
    let link = link::require(&study, Wanted { group, max_level, legacy, ..Wanted::within(&means) }).await?;
    let mut request = Request { means, ..args.request(&study, link.focus(&study, args.aim())).await? };
    let group = match link.holder() {
        Ok(group) => group,
        Err(cause) => {
            let mut ranked = Ranked::new(&study, &request.judge, &args.given, Default::default());
            ranked.answer = cause.message;
            return Ok(RankedSupports { ranked, current: Vec::new() });
        }
    };
    let appraised = Appraised::new(&study, &link, &mut request).await?;
    let mut ranked = Ranked::within(&study, &request, &args.given, appraised.rank_all(&request).await?);
    let (current, room) = (appraised.current(&request), if link.free > 0 { "has room for a gem" } else { "is full" });
    ranked.answer += &format!(" Group {group} ({}) {room}.", link.name);
    let weakest = supports::weakest(&current).map(|(name, gain)| (name, signed_percent(gain)));
    ranked.answer.extend(weakest.map(|(name, gain)| format!(" Its weakest measured support is {name} ({gain}).")));
    Ok(RankedSupports { ranked, current })
}

args!(AnointArgs {
    /// Default Amulet.
    slot: Option<String>,
}, ranking(8), prices);

pub async fn rank_anoints(context: &Context, args: AnointArgs) -> Result<Ranked> {
    let study = study(context, &args.build, &args.given, args.seconds()).await?;
    let means = args.purse().means(context, &study, &[Goods::Anoints], Usual::AsWorn).await?;
    let request = Request { means, ..args.request(&study, args.aim()).await? };
    let (ranking, found) = anoints::rank_anoints(&study, &request, args.slot.as_deref()).await?;
    let mut ranked = Ranked::within(&study, &request, &args.given, ranking);
    if let Some(obstacle) = found.obstacle {
        ranked.answer = format!("{obstacle} To rank anoints for another amulet, equip it with `given`.");
    } else if !found.current.is_empty() {
        ranked.answer += &format!(" Anointed now: {}.", found.current.join(", "));
    }
    Ok(ranked)
}

args!(UniqueArgs {
    /// A slot, or rings, flasks, jewels; default: all.
    slot: Option<String>,
    /// Also what no longer drops.
    legacy: Option<bool>,
}, ranking(8), max_level, prices);

pub async fn rank_uniques(context: &Context, args: UniqueArgs) -> Result<Ranked> {
    let study = study(context, &args.build, &args.given, args.seconds()).await?;
    let means = args.purse().means(context, &study, &[Goods::Uniques], Usual::AsWorn).await?;
    let request = Request { means, ..args.request(&study, args.aim()).await? };
    let filter = uniques::Filter {
        closed: Vec::new(),
        slots: Vec::from_iter(args.slot),
        max_level: args.max_level,
        legacy: args.legacy == Some(true),
    };
    Ok(Ranked::within(&study, &request, &args.given, uniques::rank_uniques(&study, &request, &filter).await?))
}

args!(UpgradeArgs {
    /// Only this rare.
    slot: Option<String>,
    /// Only bench crafts.
    bench_only: Option<bool>,
}, ranking(8), max_level, prices);

pub async fn rank_gear_upgrades(context: &Context, args: UpgradeArgs) -> Result<Ranked> {
    let study = study(context, &args.build, &args.given, args.seconds()).await?;
    let means = args.purse().means(context, &study, &[], Usual::AsWorn).await?;
    let request = Request { means, ..args.request(&study, args.aim()).await? };
    let filter =
        rares::Filter { slot: args.slot, max_level: args.max_level, bench_only: args.bench_only == Some(true) };
    Ok(Ranked::within(&study, &request, &args.given, rares::rank_upgrades(&study, &request, &filter).await?))
}
