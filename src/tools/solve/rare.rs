//! `design_rare`.

use std::time::Duration;

use serde::Serialize;

use crate::bridge;
use crate::bridge::gear::{AffixKind, Brief, WornRare};
use crate::bridge::online::Filters;
use crate::character;
use crate::evaluate::Study;
use crate::gear::design::{Design, RareSpace, TIE_BREAK, USUAL_QUALITY};
use crate::judge::Aim;
use crate::model::{Advice, Error, Result};
use crate::online::prices::find_league;
use crate::online::trade::{Search, league_as_typed};
use crate::search::{Listing, Row, optimise};
use crate::tools::Context;
use crate::tools::advising::{advice_args, basis, study};
use crate::tools::solve::promise::Promise;

const WAIT_FOR_LEAGUE: Duration = Duration::from_secs(2);
/// No item asks for a higher level.
const HIGHEST_ITEM_LEVEL: u32 = 85;

advice_args!(Args, 40 s {
    /// Such as Helmet or Ring 2.
    slot: String,
    /// Default 5.
    affixes: Option<usize>,
    /// 1 is best; default 2.
    tier: Option<usize>,
    /// Default: the best.
    base: Option<String>,
    /// For the link.
    league: Option<String>,
});

#[derive(Serialize)]
pub struct Blueprint {
    answer: String,
    slot: String,
    base: String,
    affixes: Vec<AffixRow>,
    #[serde(flatten)]
    promise: Promise,
    unmeasured: Vec<String>,
    trade_offs: Vec<Row>,
    url: Option<String>,
    worn: Option<WornRare>,
    notes: Vec<String>,
    incomplete: Option<bool>,
    basis: String,
    #[serde(flatten)]
    advice: Advice,
}

#[derive(Serialize)]
struct AffixRow {
    kind: &'static str,
    stats: String,
    tier: usize,
    bench_craft: Option<bool>,
    id: String,
}

pub async fn design_rare(context: &Context, args: Args) -> Result<Blueprint> {
    let study = study(context, &args.build, &args.given, Some(args.seconds())).await?;
    let request = character::request(&study, &Aim { tie_break: TIE_BREAK, ..args.aim() }, 1).await?;
    let (judge, basis) = (&request.judge, basis(&study, &args.given));
    let keeps_skills = judge.is_guarded();
    let brief =
        Brief { slot: args.slot, base: args.base, keeps_skills, ..Brief::new(args.affixes, args.tier, USUAL_QUALITY)? };
    let mut space = RareSpace::new(&study, judge, &brief).await?;
    let optimum = optimise(&study, &request.listing(Listing::LeastLoss), &mut space, Vec::new()).await?;
    let row = optimum.best.as_ref().ok_or_else(|| {
        Error::input(format!("No rare may go in {}, as `keep` holds it or none can be calculated.", brief.slot))
    })?;
    let design = &space
        .designs
        .iter()
        .find(|design| row.change.id.starts_with(&design.change().id))
        .expect("it was proposed")
        .clone();
    let (promise, incomplete, unmeasured) =
        (Promise::new(judge, &optimum.change, Some(row)), space.is_cut_short, row.unmeasured.clone());
    // What is not safe is shown all the same, but only a trade-off has its edits.
    let (advice, trade_offs) = if row.verdict.is_safe() {
        (row.advice.clone(), optimum.trade_offs())
    } else {
        (Advice::default(), vec![row.clone()])
    };

    let Design { slot, base, affixes } = design;
    let lead = if row.verdict.is_safe() { "" } else { "No rare that was tried is safe to wear. The nearest is " };
    let mut answer = format!("{lead}{} with {} affixes for {slot}: {}.", base.name, affixes.len(), promise.in_words());
    answer.extend((!row.verdict.is_safe()).then(|| format!(" It breaks: {}.", promise.breaks.join("; "))));
    answer += if row.is_a_gain() { "" } else { " The worn item is at least as good, so keep it." };
    answer += if incomplete { " The time ran out, so this is the best so far." } else { "" };
    let mut notes = vec!["Figures are for middle rolls; the link asks for each tier's lowest.".to_owned()];
    if !base.carried_over.is_empty() {
        notes.push(format!("They include what you would put on it again: {}.", base.carried_over.join(", ")));
    }
    let url = trade_link(context, &study, design, &args.league, &mut notes).await?;
    let rows = affixes.iter().map(|affix| AffixRow {
        kind: if affix.kind == AffixKind::Prefix { "prefix" } else { "suffix" },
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
        worn: space.worn.take(),
        notes,
        incomplete: incomplete.then_some(true),
        basis,
        trade_offs,
        advice,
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
    let Filters { category, stats, links } =
        study.read(bridge::online::trade_filters(&design.slot, &design.base.name, &lines)).await?;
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
