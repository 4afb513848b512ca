//! `choose_best_gear`.

use serde::Serialize;

use crate::bridge::gear::{LeftOut, Offers, Piece, Sources};
use crate::gear::listings::{self, Offer};
use crate::gear::outfit::{Outfit, Step};
use crate::gear::wardrobe::{Thresholds, Wardrobe};
use crate::gear::{outfit, wardrobe};
use crate::judge::Aim;
use crate::means::Means;
use crate::model::{Game, Grade, Result, number};
use crate::online::prices::{Budget, Market, Price};
use crate::search::sets::Effort;
use crate::search::{Request, Row};
use crate::tools::advising::{basis, obstacle, rows, study};
use crate::tools::plans::{Plan, Planned};
use crate::tools::{Context, limit};
use crate::workspace::stash;
use crate::{bridge, character};

/// A change that gains less than this is a sidegrade.
const TIE: f64 = 0.005;
/// With the default aim, an item that loses no damage is also chosen for its defence, at this weight.
const TIE_BREAK: f64 = 0.3;
const EFFORT: Effort =
    Effort { rounds: 5, proposals: 12, shortlist: 30, pairs: 200, exhaustive: 600, hopeless: f64::MIN };
const LEFT_OUT_SHOWN: usize = 8;

args!(Args {
    /// Item texts, `clipboard`, files or stash JSON; prices as "~price 5 chaos" notes.
    #[serde(default)]
    #[schemars(extend("x-file" = true, "x-pasted" = "item"))]
    items: Vec<String>,
    /// Such as "2 divine".
    budget: Option<Budget>,
    /// Default: all.
    #[serde(default)]
    slots: Vec<String>,
    /// Skip items above it.
    grade: Option<Grade>,
}, advice(40), limit(20));

#[derive(Serialize)]
pub struct Choice {
    steps: Vec<Step>,
    /// Of `gain_percent_per_price`.
    currency: Option<String>,
    each_item: Vec<Offer>,
    next_best: Vec<Row>,
    sidegrades: Vec<Step>,
    blocked: Vec<Step>,
    left_out: Vec<LeftOut>,
}

pub async fn choose_best_gear(context: &Context, args: Args) -> Result<Planned<Choice>> {
    let texts = stash::texts(&args.items, context.files())?;
    let study = study(context, &args.build, &args.given, args.seconds()).await?;
    let aim = args.aim();
    let aim = if aim.is_default() { Aim { tie_break: TIE_BREAK, keeps_damage: true, ..aim } } else { aim };
    let request = character::request(&study, &aim, 1).await?;
    let (judge, game, basis) = (&request.judge, study.revision.game, basis(&study, &args.given));
    let slots = wardrobe::slots(&study, judge, &args.slots, |_| true).await?;
    let wanted = slots.iter().filter(|slot| slot.wanted).map(|slot| slot.name.clone()).collect();
    let (keeps_skills, grades_given) = (judge.is_guarded(), args.grade.is_some());
    let sources = Sources { slots: wanted, texts: Some(texts), keeps_skills, grades_given, ..Sources::default() };
    let mut offers = study.read(bridge::gear::offers(&sources)).await?;
    let mut notes = account_for(&offers)?;
    let means = Means::new(game, args.grade.unwrap_or(Grade::Any), None, None);
    offers.left_out.extend(offers.pieces.extract_if(.., |piece| !means.affords(&piece.buys)).map(|piece| {
        let reason = format!("is above the grade {}, by our estimate", means.grade);
        LeftOut { name: piece.name, number: piece.number, reason, unread: None }
    }));
    let currency = set_costs(context, game, &args.budget, &mut offers, &mut notes).await?;

    let thresholds =
        Thresholds { each: TIE, for_more_than_stats: 0.0, budget: args.budget.as_ref().map(|one| one.amount) };
    let wardrobe = Wardrobe::new(&study, judge, slots, offers, thresholds).await?;
    let mut outfit = outfit::choose(&study, &request, &wardrobe, EFFORT, Vec::new()).await?;
    let (incomplete, others) = (outfit.search.is_cut_short, outfit.alternatives(TIE).await?);
    let next_best = listings::next_best(&study, &request, &mut outfit).await?;
    let each = Request { limit: rows(args.limit())?, ..request.clone() };
    let (each_item, omitted) = listings::each_alone(&study, &each, &wardrobe).await?;
    notes.extend((omitted > 0).then(|| format!("{omitted} more have no row in `each_item`; see `limit`.")));
    let Outfit { optimum, steps, set, search } = outfit;
    let mut plan = Plan::new(judge, &optimum, notes, basis);

    let mut answer = match (&steps[..], wardrobe.offers.pieces.len()) {
        ([], 0) => "Keep what you wear: there is no other item to try.".to_owned(),
        ([], 1) => "Keep what you wear: no set with the one other item is clearly better and holds.".to_owned(),
        ([], count) => format!("Keep what you wear: no set with the {count} other items is clearly better and holds."),
        (steps, _) => format!("Wear {}", plan.summary(steps)),
    };
    if steps.is_empty() && !plan.trade_offs.is_empty() {
        answer += &format!(" {}", obstacle(&optimum.others, judge));
    }
    if let Some(budget) = args.budget.as_ref().filter(|_| !set.is_empty()) {
        answer += &format!(" That costs {} of {}.", number(wardrobe.cost(&set)), budget.in_words(game));
        if let Some(names) = listed(wardrobe.pieces(&set).filter(|piece| piece.is_unconverted)) {
            answer += &format!(" It may be over budget, as that leaves out what could not be converted: {names}.");
        }
        if let Some(names) =
            listed(wardrobe.pieces(&set).filter(|piece| piece.number.is_some() && piece.price.is_none()))
        {
            answer += &format!(" No price was given for: {names}.");
        }
    }
    let too_dear =
        args.budget.iter().flat_map(|budget| wardrobe.offers.pieces.iter().filter(|piece| piece.cost > budget.amount));
    if let Some(names) = listed(too_dear).filter(|_| set.is_empty()) {
        answer += &format!(" Over budget: {names}.");
    }
    plan.notes.extend(search.is_exhaustive.then(|| "PoB calculated every set.".into()));
    let mut left_out = wardrobe.offers.left_out.clone();
    left_out.sort_by_key(|item| (item.unread, item.number));
    plan.notes.extend(limit(&mut left_out, LEFT_OUT_SHOWN, "").map(|_| "More were left out than are listed.".into()));
    Ok(plan.reply(
        answer,
        Choice {
            steps,
            currency,
            each_item,
            next_best,
            sidegrades: others.sidegrades,
            blocked: others.blocked,
            left_out,
        },
        incomplete,
    ))
}

/// Says what became of the given items. Fails if none is gear.
fn account_for(offers: &Offers) -> Result<Vec<String>> {
    let unread: Vec<_> = offers.left_out.iter().filter(|item| item.unread.is_some()).collect();
    if let Some(first) = unread.first().filter(|_| unread.len() == offers.given) {
        refuse!("`items` holds no gear that can be read. {:?}: {}", first.name, first.reason);
    }
    let read =
        (offers.given > 0).then(|| format!("Read {} of {} given items.", offers.given - unread.len(), offers.given));
    let repeated = (offers.repeated > 0).then(|| format!("The build has {} of them already.", offers.repeated));
    Ok(read.into_iter().chain(repeated).collect())
}

/// Puts each price into one currency, the budget's or else the first item's, and returns that. Only mixed currencies
/// need poe.ninja. An item without a price is the player's own; one whose price cannot be converted is tried as if it were.
async fn set_costs(
    context: &Context,
    game: Game,
    budget: &Option<Budget>,
    offers: &mut Offers,
    notes: &mut Vec<String>,
) -> Result<Option<String>> {
    let price_of = |piece: &Piece| Price::of_note(piece.price.as_deref()?, game);
    let of_budget = budget.as_ref().map(|budget| budget.currency_in(game).to_owned());
    let Some(currency) = of_budget.or_else(|| Some(offers.pieces.iter().find_map(price_of)?.currency)) else {
        return Ok(None);
    };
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
            false => market.as_ref()?.convert(&price, &currency),
        });
        (piece.cost, piece.is_unconverted) = (cost.unwrap_or_default(), piece.price.is_some() && cost.is_none());
    }
    let unpriced = listed(offers.pieces.iter().filter(|piece| piece.number.is_some() && piece.price.is_none()));
    notes.extend(
        unpriced.filter(|_| budget.is_some()).map(|names| format!("These have no price, and count as free: {names}.")),
    );
    let unconverted = listed(offers.pieces.iter().filter(|piece| piece.is_unconverted));
    notes.extend(unconverted.map(|names| format!("These could not be priced in {currency}, and were tried: {names}.")));
    Ok(Some(currency))
}

/// The first few, each with its price if it has one.
fn listed<'a>(pieces: impl Iterator<Item = &'a Piece>) -> Option<String> {
    let named = |piece: &Piece| piece.price.iter().fold(piece.name.clone(), |name, price| format!("{name} ({price})"));
    Some(crate::model::text::first_few(pieces.map(named), LEFT_OUT_SHOWN, "; ")).filter(|names| !names.is_empty())
}
