//! `design_rare`.

use std::time::Duration;

use serde::Serialize;

use crate::bridge::gear::{Brief, WornRare};
use crate::bridge::online::Filters;
use crate::evaluate::Study;
use crate::gear::design::{Design, Parts, RareSpace, TIE_BREAK};
use crate::judge::Aim;
use crate::model::ware::AffixKind;
use crate::model::{Advice, Error, Grade, Result};
use crate::online::prices::find_league;
use crate::online::trade::{Search, league_as_typed};
use crate::search::{Listing, optimise};
use crate::tools::Context;
use crate::tools::advising::{basis, study};
use crate::tools::plans::{Plan, Planned};
use crate::tools::shopping::{self, Purse, Usual};
use crate::{bridge, character};

const WAIT_FOR_LEAGUE: Duration = Duration::from_secs(2);

args!(Args {
    /// Such as Helmet or Ring 2.
    slot: String,
    /// At most; default: by the grade.
    affixes: Option<usize>,
    /// 1 is best; default: by the grade.
    tier: Option<usize>,
    /// Default: the best.
    base: Option<String>,
}, advice(40), prices);

#[derive(Serialize)]
pub struct Blueprint {
    slot: String,
    base: String,
    affixes: Vec<AffixRow>,
    /// What these affixes come to together.
    item_grade: Option<Grade>,
    odds: Option<String>,
    sockets: Option<String>,
    unmeasured: Vec<String>,
    url: Option<String>,
    worn: Option<WornRare>,
}

#[derive(Serialize)]
struct AffixRow {
    kind: &'static str,
    stats: String,
    tier: usize,
    bench_craft: Option<bool>,
    /// The odds take it from an essence.
    essence: Option<bool>,
    id: String,
}

pub async fn design_rare(context: &Context, args: Args) -> Result<Planned<Blueprint>> {
    let study = study(context, &args.build, &args.given, args.seconds()).await?;
    let request = character::request(&study, &Aim { tie_break: TIE_BREAK, ..args.aim() }, 1).await?;
    let (judge, basis) = (&request.judge, basis(&study, &args.given));
    let (purse, keeps_skills) = (args.purse(), judge.is_guarded());
    let means = purse.means(context, &study, &[], Usual::AsWorn).await?;
    let brief = Brief::new(args.affixes, args.tier, means.grade, purse.is_default())?;
    let brief = Brief { slot: args.slot, base: args.base, keeps_skills, ..brief };
    let mut space = RareSpace::new(&study, Parts::new(&study, judge, &brief).await?);
    let optimum = optimise(&study, &request.listing(Listing::LeastLoss), &mut space, Vec::new()).await?;
    let row = optimum.best.as_ref().ok_or_else(|| {
        Error::input(format!("No rare may go in {}, as `keep` holds it or none can be calculated.", brief.slot))
    })?;
    let design = space.designs.iter().find(|design| row.change.id.starts_with(&design.change().id));
    let design @ Design { slot, base, affixes, rolls } = design.expect("it was proposed");
    let notes = vec!["Figures are for middle rolls; the link asks for each tier's lowest.".to_owned()];
    let mut plan = Plan::new(judge, &optimum, notes, basis).within(&means);
    // What is not safe is shown all the same, but only a trade-off has its edits.
    if !row.verdict.is_safe() {
        (plan.advice, plan.trade_offs) = (Advice::default(), vec![row.clone()]);
    }
    let lead = if row.verdict.is_safe() { "" } else { "No rare that was tried is safe to wear. The nearest is " };
    let mut answer = format!("{lead}{} with {} affixes for {slot}: {}.", base.name, affixes.len(), plan.in_words());
    answer.extend((!row.verdict.is_safe()).then(|| format!(" It breaks: {}.", plan.breaks.join("; "))));
    answer += if row.is_a_gain() { "" } else { " The worn item is at least as good, so keep it." };
    if !base.carried_over.is_empty() {
        plan.notes.push(format!("They include what you would put on it again: {}.", base.carried_over.join(", ")));
    }
    let url = match trade_link(context, &study, design, &purse, &mut plan.notes).await {
        Err(error) if error.kind.is_about_the_input() => {
            plan.notes.push(format!("There is no trade link. {error}"));
            None
        }
        url => url?,
    };
    let rows = affixes.iter().enumerate().map(|(at, affix)| AffixRow {
        kind: if affix.kind == AffixKind::Prefix { "prefix" } else { "suffix" },
        stats: affix.lines.join(", "),
        tier: affix.tier,
        bench_craft: affix.crafted.then_some(true),
        essence: (rolls.by_essence() == Some(at)).then_some(true),
        id: affix.id.clone(),
    });
    let (slot, base, unmeasured) = (slot.clone(), base.name.clone(), row.unmeasured.clone());
    let (affixes, item_grade, odds) = (rows.collect(), row.quote.grade, row.quote.odds.clone());
    let (sockets, worn) = (row.details.sockets.clone(), space.parts.worn.take());
    let blueprint = Blueprint { slot, base, affixes, item_grade, odds, sockets, unmeasured, url, worn };
    Ok(plan.reply(answer, blueprint, space.is_cut_short))
}

/// For any base of the kind, without the bench craft. None for a kind of item that PoB has no trade stats for.
async fn trade_link(
    context: &Context,
    study: &Study<'_>,
    design: &Design,
    purse: &Purse,
    notes: &mut Vec<String>,
) -> Result<Option<String>> {
    let lines: Vec<_> = design.affixes.iter().filter(|affix| !affix.crafted).flat_map(|affix| &affix.least).collect();
    let Filters { category, stats, links } =
        study.read(bridge::online::trade_filters(&design.slot, &design.base.name, &lines)).await?;
    let Some(category) = category.filter(|_| !stats.is_empty()) else { return Ok(None) };
    let game = study.revision.game;
    let league = match crate::tools::online::league(context, &purse.league) {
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
        budget: shopping::on_the_trade_site(context, game, &purse.budget, &league, notes).await?,
        level: study.revision.summary.level,
        min_links: Some(links).filter(|links| *links >= 5),
    };
    search.plain_link(&stats.iter().map(|(id, least)| (id.as_str(), *least)).collect::<Vec<_>>()).map(Some)
}
