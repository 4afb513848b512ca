//! `design_rare`.

use std::collections::BTreeMap;
use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::advice::gear::demands::Care;
use crate::advice::gear::design::{Brief, Design, USUAL_QUALITY, Workbench, WornRare};
use crate::advice::gear::outfit::{self, Fitting, Promise};
use crate::advice::gear::search::Effort;
use crate::advice::objective::Goal;
use crate::advice::rares::Kind;
use crate::advice::study::Study;
use crate::model::{Edit, Result};
use crate::online::prices::find_league;
use crate::online::trade::{Search, league_as_typed};
use crate::tools::Context;
use crate::tools::analyse::{basis, study};

const LEAST_SHARE: f64 = 0.5;
const EFFORT: Effort = Effort { rounds: 5, proposals: 10, shortlist: 40, pairs: 60, exhaustive: 300 };
const WAIT_FOR_LEAGUE: Duration = Duration::from_secs(2);
/// No item asks for a higher level.
const HIGHEST_ITEM_LEVEL: u32 = 85;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Args {
    /// Handle; default: the last opened.
    build: Option<String>,
    /// Such as Helmet or Ring 2.
    slot: String,
    /// Default balanced.
    goal: Option<Goal>,
    /// Metric to weight.
    #[serde(default)]
    weights: BTreeMap<String, f64>,
    /// Default 5.
    affixes: Option<usize>,
    /// 1 is best; default 2.
    tier: Option<usize>,
    /// Default: the best.
    base: Option<String>,
    /// For the link.
    league: Option<String>,
    /// Edits assumed, not kept.
    #[serde(default)]
    given: Vec<Edit>,
    /// Default 40.
    time_limit_s: Option<f64>,
}

#[derive(Serialize)]
pub struct Blueprint {
    answer: String,
    slot: String,
    base: String,
    affixes: Vec<AffixRow>,
    #[serde(flatten)]
    promise: Promise,
    unmeasured: Vec<String>,
    url: Option<String>,
    worn: Option<WornRare>,
    notes: Vec<String>,
    incomplete: Option<bool>,
    basis: String,
    edits: Vec<Edit>,
}

#[derive(Serialize)]
struct AffixRow {
    kind: &'static str,
    stats: String,
    tier: usize,
    bench_craft: Option<bool>,
    id: String,
}

/// What `online.trade.filters` returns.
#[derive(Deserialize)]
struct Filters {
    category: Option<String>,
    stats: Vec<(String, f64)>,
    links: u32,
}

pub async fn design_rare(context: &Context, args: Args) -> Result<Blueprint> {
    let study = study(context, &args.build, &args.given, args.time_limit_s).await?;
    let (objective, basis) = (outfit::objective(&study, args.goal, args.weights)?, basis(&study, &args.given));
    let brief = Brief { slot: args.slot, base: args.base, ..Brief::new(args.affixes, args.tier, USUAL_QUALITY)? };
    let fitting = Fitting::new(study, objective, Care::Player, LEAST_SHARE).await?;
    let bench = Workbench::new(&fitting.calculator, &fitting.demands, &brief).await?;
    let design = bench.designs(&fitting.calculator, &fitting.demands, EFFORT, false).await?.remove(0);
    let incomplete = design.is_cut_short;
    let edits = vec![design.edit()];
    let promise = fitting.promise(&fitting.preview(&edits).await?);
    let mut unmeasured = fitting.unmeasured(vec![design.probe()]).await?.remove(0);
    unmeasured.extend(design.base.losses.iter().cloned());

    let Design { slot, base, affixes, .. } = &design;
    let mut answer = format!("{} with {} affixes for {slot}: {}.", base.name, affixes.len(), promise.in_words());
    if !promise.breaks.is_empty() {
        answer += &format!(" No rare that was tried avoids this: {}.", promise.breaks.join("; "));
    }
    answer += if promise.score <= 0.0 { " The worn item is at least as good, so keep it." } else { "" };
    answer += if incomplete { " The time ran out, so this is the best so far." } else { "" };
    let mut notes = vec!["Figures are for middle rolls; the link asks for each tier's lowest.".to_owned()];
    if !base.carried_over.is_empty() {
        notes.push(format!("They include what you would put on it again: {}.", base.carried_over.join(", ")));
    }
    let url = trade_link(context, fitting.study(), &design, &args.league, &mut notes).await?;
    let rows = affixes.iter().map(|affix| AffixRow {
        kind: if affix.kind == Kind::Prefix { "prefix" } else { "suffix" },
        stats: affix.lines.join(", "),
        tier: affix.tier,
        bench_craft: affix.crafted.then_some(true),
        id: affix.id.clone(),
    });
    Ok(Blueprint {
        answer,
        slot: slot.clone(),
        base: base.name.clone(),
        affixes: rows.collect(),
        promise,
        unmeasured,
        url,
        worn: bench.worn,
        notes,
        incomplete: incomplete.then_some(true),
        basis,
        edits,
    })
}

/// For any base of the kind, without the bench craft. None for a kind of item that PoB has no trade stats for.
async fn trade_link(
    context: &Context,
    study: &Study<'_>,
    design: &Design,
    league: &Option<String>,
    notes: &mut Vec<String>,
) -> Result<Option<String>> {
    let lines: Vec<_> = design.affixes.iter().filter(|affix| !affix.crafted).flat_map(|affix| &affix.least).collect();
    let wanted = json!({ "slot": design.slot, "base": design.base.name, "lines": lines });
    let Filters { category, stats, links } = study.read("online.trade.filters", wanted).await?;
    let Some(category) = category.filter(|_| !stats.is_empty()) else { return Ok(None) };
    let game = study.revision.game;
    let league = match crate::tools::online::league(context, league) {
        Some(league) => league_as_typed(game, league),
        None => match tokio::time::timeout(WAIT_FOR_LEAGUE, find_league(&context.app.client, game, None)).await {
            Ok(Ok(league)) => league,
            _ => {
                notes.push(
                    "The current league is not known, so the link is for Standard; `league` names another.".into(),
                );
                "Standard".into()
            }
        },
    };
    let search = Search {
        game,
        realm: Default::default(),
        league: &league,
        category: &category,
        budget: None,
        max_level: Some(study.revision.summary.level).filter(|level| *level < HIGHEST_ITEM_LEVEL),
        min_links: Some(links).filter(|links| *links >= 5),
    };
    search.plain_link(&stats.iter().map(|(id, least)| (id.as_str(), *least)).collect::<Vec<_>>()).map(Some)
}
