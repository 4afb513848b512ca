//! `choose_best_gear`.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::advice::gear::demands::Care;
use crate::advice::gear::outfit::{self, Fitting, Promise, Step};
use crate::advice::gear::rack::{self, LeftOut, Offers, Piece, Rack, TOLL_FOR_UNMEASURED, Terms};
use crate::advice::gear::search::{Effort, Search};
use crate::advice::gear::stash;
use crate::advice::objective::Goal;
use crate::model::{Edit, Error, Game, Result};
use crate::online::prices::{Budget, Market, Price};
use crate::tools::analyse::{basis, study};
use crate::tools::{Context, limit, number};

/// A change that gains less than this is a sidegrade.
const TIE: f64 = 0.005;
/// Less of the DPS or the EHP than this makes another build, not a better one.
const LEAST_SHARE: f64 = 0.5;
const EFFORT: Effort = Effort { rounds: 5, proposals: 12, shortlist: 30, pairs: 200, exhaustive: 600 };
const LEFT_OUT_SHOWN: usize = 8;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Args {
    /// Handle; default: the last opened.
    build: Option<String>,
    /// Item texts, file paths or stash JSON; prices as "~price 5 chaos" notes.
    #[serde(default)]
    #[schemars(extend("x-file" = true))]
    items: Vec<String>,
    /// Default balanced.
    goal: Option<Goal>,
    /// Metric to weight.
    #[serde(default)]
    weights: BTreeMap<String, f64>,
    /// Such as "2 divine".
    budget: Option<Budget>,
    /// Default: all.
    #[serde(default)]
    slots: Vec<String>,
    /// Edits assumed, not kept.
    #[serde(default)]
    given: Vec<Edit>,
    /// Default 40.
    time_limit_s: Option<f64>,
}

#[derive(Serialize)]
pub struct Choice {
    answer: String,
    steps: Vec<Step>,
    #[serde(flatten)]
    promise: Promise,
    sidegrades: Vec<Step>,
    blocked: Vec<Step>,
    left_out: Vec<LeftOut>,
    notes: Vec<String>,
    incomplete: Option<bool>,
    basis: String,
    edits: Vec<Edit>,
}

pub async fn choose_best_gear(context: &Context, args: Args) -> Result<Choice> {
    let texts = stash::texts(&args.items, context.files())?;
    let study = study(context, &args.build, &args.given, args.time_limit_s).await?;
    let care = if args.goal.is_none() && args.weights.is_empty() { Care::Player } else { Care::Objective };
    let objective = outfit::objective(&study, args.goal, args.weights)?;
    let (game, basis) = (study.revision.game, basis(&study, &args.given));
    let slots = rack::slots(&study, &args.slots).await?;
    let mut offers = rack::offers(&study, &slots, json!({ "texts": texts })).await?;
    let mut notes = account_for(&offers)?;
    if let Some(budget) = &args.budget {
        notes.extend(set_costs(context, game, budget, &mut offers).await?);
    }

    let fitting = Fitting::new(study, objective, care, LEAST_SHARE).await?;
    let terms = Terms {
        toll: TIE,
        toll_for_more_than_stats: 0.0,
        toll_for_unmeasured: if care == Care::Player { TOLL_FOR_UNMEASURED } else { 0.0 },
        budget: args.budget.as_ref().map(|one| one.amount),
    };
    let rack = Rack::new(slots, offers, terms, &fitting.calculator, &fitting.demands).await?;
    let mut search = Search::run(&rack, &fitting.calculator, &fitting.demands, EFFORT).await?;
    let incomplete = search.is_cut_short;
    let (set, change) = fitting.confirm(&mut search).await?;
    let steps = fitting.steps(&mut search, &set).await?;
    let others = fitting.alternatives(&mut search, &set, TIE).await?;
    let promise = fitting.promise(&change);

    let mut answer = match (&steps[..], rack.offers.pieces.len()) {
        ([], 0) => "Keep what you wear: there is no other item to try.".to_owned(),
        ([], 1) => "Keep what you wear: no set with the one other item is clearly better and holds.".to_owned(),
        ([], count) => format!("Keep what you wear: no set with the {count} other items is clearly better and holds."),
        (steps, _) => format!("Wear {}", outfit::summary(steps, &promise)),
    };
    if let Some(budget) = args.budget.as_ref().filter(|_| !set.is_empty()) {
        answer += &format!(" That costs {} of {}.", number(rack.cost(&set)), budget.in_words(game));
        if let Some(names) = listed(rack.pieces(&set).filter(|piece| piece.is_unconverted)) {
            answer += &format!(" It may be over budget, as that leaves out what could not be converted: {names}.");
        }
        if let Some(names) = listed(rack.pieces(&set).filter(|piece| piece.number.is_some() && piece.price.is_none())) {
            answer += &format!(" No price was given for: {names}.");
        }
    }
    let too_dear =
        args.budget.iter().flat_map(|budget| rack.offers.pieces.iter().filter(|piece| piece.cost > budget.amount));
    if let Some(names) = listed(too_dear).filter(|_| set.is_empty()) {
        answer += &format!(" Over budget: {names}.");
    }
    answer += if incomplete { " The time ran out, so this is the best so far." } else { "" };
    notes.extend(search.is_exhaustive.then(|| "PoB calculated every set.".into()));
    let (edits, mut left_out) = (rack.edits(&set), rack.offers.left_out);
    left_out.sort_by_key(|item| (item.unread, item.number));
    notes.extend(limit(&mut left_out, LEFT_OUT_SHOWN, "").map(|_| "More items were left out than are listed.".into()));
    let (sidegrades, blocked, incomplete) = (others.sidegrades, others.blocked, incomplete.then_some(true));
    Ok(Choice { answer, steps, promise, sidegrades, blocked, left_out, notes, incomplete, basis, edits })
}

/// Says what became of the given items. Fails if none is gear.
fn account_for(offers: &Offers) -> Result<Vec<String>> {
    let unread: Vec<_> = offers.left_out.iter().filter(|item| item.unread.is_some()).collect();
    if let Some(first) = unread.first().filter(|_| unread.len() == offers.given) {
        return Err(Error::input(format!(
            "`items` holds no gear that can be read. {:?}: {}",
            first.name, first.reason
        )));
    }
    let read =
        (offers.given > 0).then(|| format!("Read {} of {} given items.", offers.given - unread.len(), offers.given));
    let repeated = (offers.repeated > 0).then(|| format!("The build has {} of them already.", offers.repeated));
    Ok(read.into_iter().chain(repeated).collect())
}

/// Puts each price into the budget's currency, and returns notes on that. Only mixed currencies need poe.ninja.
/// An item without a price is the player's own; one whose price cannot be converted is tried as if it were.
async fn set_costs(context: &Context, game: Game, budget: &Budget, offers: &mut Offers) -> Result<Vec<String>> {
    let (currency, mut notes) = (budget.currency_in(game), Vec::new());
    let price_of = |piece: &Piece| Price::of_note(piece.price.as_deref()?, game);
    let mut market = None;
    if offers.pieces.iter().filter_map(price_of).any(|price| price.currency != currency) {
        let opening = Market::open(&context.app.client, game, crate::tools::online::league(context, &None));
        match context.job.unless_cancelled(async { Ok(opening.await) }).await? {
            Ok(opened) => {
                notes.push(format!("Exchange rates are poe.ninja's for {}.", opened.league));
                market = Some(opened);
            }
            Err(error) => notes.push(format!("There are no exchange rates: {error}")),
        }
    }
    for piece in &mut offers.pieces {
        let cost = price_of(piece).and_then(|price| match price.currency == currency {
            true => Some(price.amount),
            false => market.as_ref()?.convert(&price, currency),
        });
        (piece.cost, piece.is_unconverted) = (cost.unwrap_or_default(), piece.price.is_some() && cost.is_none());
    }
    let unpriced = listed(offers.pieces.iter().filter(|piece| piece.number.is_some() && piece.price.is_none()));
    notes.extend(unpriced.map(|names| format!("These have no price, and count as free: {names}.")));
    let unconverted = listed(offers.pieces.iter().filter(|piece| piece.is_unconverted));
    notes.extend(unconverted.map(|names| format!("These could not be priced in {currency}, and were tried: {names}.")));
    Ok(notes)
}

/// The first few, each with its price if it has one.
fn listed<'a>(pieces: impl Iterator<Item = &'a Piece>) -> Option<String> {
    let named = |piece: &Piece| piece.price.iter().fold(piece.name.clone(), |name, price| format!("{name} ({price})"));
    let mut names: Vec<_> = pieces.map(named).collect();
    let more = names.len().saturating_sub(LEFT_OUT_SHOWN);
    names.truncate(LEFT_OUT_SHOWN);
    names.extend((more > 0).then(|| format!("{more} more")));
    (!names.is_empty()).then(|| names.join("; "))
}
