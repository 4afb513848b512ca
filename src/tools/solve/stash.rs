//! `choose_best_gear`.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::advice::gear::demands::Care;
use crate::advice::gear::outfit::{self, Fitting, Promise, Step};
use crate::advice::gear::rack::{self, LeftOut, Offers, Rack, TOLL_FOR_UNMEASURED, Terms};
use crate::advice::gear::search::{Effort, Search};
use crate::advice::gear::stash;
use crate::advice::objective::Goal;
use crate::model::{Edit, Error, Game, Result};
use crate::online::prices::{Budget, Market};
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
        ([], count) => format!("Keep what you wear: no set with the {count} other items is clearly better and holds."),
        (steps, _) => format!("Wear {}", outfit::summary(steps, &promise)),
    };
    if let Some(budget) = args.budget.filter(|_| !set.is_empty()) {
        answer += &format!(" That costs {} of {}.", number(rack.cost(&set)), budget.in_words(game));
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

/// Puts each price into the budget's currency; an item without one is the player's own. Only mixed currencies need
/// poe.ninja, and then the result is a note on the rates.
async fn set_costs(context: &Context, game: Game, budget: &Budget, offers: &mut Offers) -> Result<Option<String>> {
    let (mut market, mut affordable) = (None, Vec::new());
    for mut piece in std::mem::take(&mut offers.pieces) {
        piece.cost = match piece.price.as_deref().map(|price| (price, price.parse::<Budget>())) {
            None => 0.0,
            Some((_, Ok(price))) if price.currency_in(game) == budget.currency_in(game) => price.amount,
            Some((_, Ok(price))) => {
                let market = match &mut market {
                    Some(market) => market,
                    none => none.insert(rates(context, game, &price, budget).await?),
                };
                budget.amount * market.value_of(&price)? / market.value_of(budget)?
            }
            Some((price, Err(_))) => {
                let reason = format!("its price, {price:?}, is no amount of chaos, divine, exalted or mirror");
                offers.left_out.push(LeftOut { name: piece.name, number: piece.number, reason, unread: None });
                continue;
            }
        };
        affordable.push(piece);
    }
    offers.pieces = affordable;
    Ok(market.map(|market: Market| format!("Exchange rates are poe.ninja's for {}.", market.league)))
}

async fn rates(context: &Context, game: Game, price: &Budget, budget: &Budget) -> Result<Market> {
    let opening = Market::open(&context.app.client, game, crate::tools::online::league(context, &None));
    context.job.unless_cancelled(opening).await.map_err(|error| {
        let (price, budget) = (price.currency_in(game), budget.currency_in(game));
        error.and(&format!("A price in {price} needs a rate to a budget in {budget}. Give all in one currency."))
    })
}
