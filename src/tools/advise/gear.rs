//! `optimize_gear`.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::advice::candidate::Details;
use crate::advice::gear::demands::Care;
use crate::advice::gear::design::{Brief, Design, USUAL_QUALITY};
use crate::advice::gear::outfit::{self, Fitting, Promise, Step};
use crate::advice::gear::plan::{self, Focus, Stock, Wishes};
use crate::advice::gear::rack::{self, Piece, Rack, Slot, Source, TOLL_FOR_UNMEASURED, Terms};
use crate::advice::gear::search::{Effort, Search};
use crate::advice::objective::Goal;
use crate::advice::shop::Shop;
use crate::model::{Edit, Result};
use crate::online::prices::{Budget, Goods};
use crate::tools::Context;
use crate::tools::analyse::shopping::Shopping;
use crate::tools::analyse::{basis, study};

const TERMS: Terms =
    Terms { toll: 0.01, toll_for_more_than_stats: 0.02, toll_for_unmeasured: TOLL_FOR_UNMEASURED, budget: None };
/// How many uniques a quick search calculates for a slot.
const SHORTLIST: usize = 40;
/// A plan keeps this much of the DPS and of the EHP, whatever its goal.
const LEAST_SHARE: f64 = 0.75;
/// Affixes and tier of the rares in a plan with a budget, as nothing prices them.
const MODEST_QUALITY: (usize, usize) = (4, 3);
/// A longer `time_limit_s` than this asks for the deep search.
const DEEP_FROM_S: f64 = 5.0;
/// For each rare, and for the set.
const QUICK: [Effort; 2] = [
    Effort { rounds: 2, proposals: 3, shortlist: 8, pairs: 0, exhaustive: 0 },
    Effort { rounds: 4, proposals: 8, shortlist: 30, pairs: 0, exhaustive: 0 },
];
const DEEP: [Effort; 2] = [
    Effort { rounds: 5, proposals: 10, shortlist: 40, pairs: 30, exhaustive: 0 },
    Effort { rounds: 8, proposals: 20, shortlist: 150, pairs: 600, exhaustive: 600 },
];

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Args {
    /// Handle; default: the last opened.
    build: Option<String>,
    /// Default balanced.
    goal: Option<Goal>,
    /// Metric to weight.
    #[serde(default)]
    weights: BTreeMap<String, f64>,
    /// Default: all but flasks and jewels.
    #[serde(default)]
    #[schemars(extend("x-aliases" = ["slot"]))]
    slots: Vec<String>,
    /// For uniques, such as "2 divine".
    budget: Option<Budget>,
    /// For prices.
    league: Option<String>,
    /// Of rares, as for design_rare.
    affixes: Option<usize>,
    /// Of their affixes; 1 is best.
    tier: Option<usize>,
    /// False for rares alone.
    uniques: Option<bool>,
    /// Uniques to skip.
    #[serde(default)]
    exclude: Vec<String>,
    /// Edits assumed, not kept.
    #[serde(default)]
    given: Vec<Edit>,
    /// Above 5, searches deeper.
    time_limit_s: Option<f64>,
}

#[derive(Serialize)]
pub struct Plan {
    answer: String,
    steps: Vec<Step>,
    #[serde(flatten)]
    promise: Promise,
    notes: Vec<String>,
    incomplete: Option<bool>,
    basis: String,
    edits: Vec<Edit>,
}

pub async fn optimize_gear(context: &Context, args: Args) -> Result<Plan> {
    let study = study(context, &args.build, &args.given, args.time_limit_s).await?;
    let (objective, basis) = (outfit::objective(&study, args.goal, args.weights)?, basis(&study, &args.given));
    let mut slots = rack::slots(&study, &args.slots).await?;
    let kept = if args.slots.is_empty() { plan::keep_to_equipment(&mut slots) } else { Vec::new() };
    let shopping = Shopping::begin(context, &study, Goods::Uniques, &args.budget, &args.league).await?;
    let fitting = Fitting::new(study, objective, Care::Player, LEAST_SHARE).await?;

    let is_deep = args.time_limit_s.is_some_and(|seconds| seconds > DEEP_FROM_S);
    let [effort, effort_for_set] = if is_deep { DEEP } else { QUICK };
    let quality = if args.budget.is_some() { MODEST_QUALITY } else { USUAL_QUALITY };
    let focus = Focus::of(&fitting.demands.objective).filter(|_| !is_deep);
    let brief = Brief { quick: focus.is_some(), ..Brief::new(args.affixes, args.tier, quality)? };
    let wishes = Wishes { brief, effort, uniques: args.uniques.unwrap_or(true), focus };
    let Stock { mut offers, designs } = plan::stock(&fitting, &slots, &wishes).await?;
    let mut notes = offers.exclude(&args.exclude);
    let budget = shopping.shop().and_then(|shop| Some((shop.budget?, shop)));
    if let Some((_, shop)) = &budget {
        // A unique without a price may cost a fortune.
        offers.pieces.retain_mut(|piece| {
            let price = if piece.source == Source::Rare { Some(0.0) } else { price(shop, piece).map(|price| price.0) };
            piece.cost = price.unwrap_or_default();
            price.is_some()
        });
    }

    let untried = offers.shortlist(SHORTLIST);
    notes.extend(
        (untried > 0)
            .then(|| format!("{untried} less promising uniques were not tried; a `time_limit_s` above 5 tries all.")),
    );
    let terms = Terms { budget: budget.map(|budget| budget.0), ..TERMS };
    let rack = Rack::new(slots, offers, terms, &fitting.calculator, &fitting.demands).await?;
    let mut search = Search::run(&rack, &fitting.calculator, &fitting.demands, effort_for_set).await?;
    let incomplete = search.is_cut_short || designs.iter().any(|design| design.is_cut_short);
    let (set, change) = fitting.confirm(&mut search).await?;
    let (mut steps, promise) = (fitting.steps(&mut search, &set).await?, fitting.promise(&change));

    let (shop, on_prices) = shopping.settle(&mut notes).await;
    for step in &mut steps {
        match step.number.take() {
            Some(number) => describe_rare(step, &designs[number - 1]),
            None => step.price = shop.as_ref().and_then(|shop| price_in_words(shop, &rack, step)),
        }
    }
    let mut answer = match &steps[..] {
        [] => "Keep what you wear: no unique or realistic rare is clearly better and holds.".to_owned(),
        steps => format!("Get {}", outfit::summary(steps, &promise)),
    };
    answer += if incomplete { " The time ran out, so this is the best so far." } else { "" };
    answer += &on_prices;
    if steps.iter().any(|step| step.source == Some(Source::Rare)) {
        let unpriced = if args.budget.is_some() { ", and they count for nothing in the budget" } else { "" };
        notes.push(format!(
            "Rares have up to {} affixes of tier {} at middle rolls. Nothing prices them{unpriced}; trade_search finds them.",
            wishes.brief.affixes, wishes.brief.tier
        ));
    }
    notes
        .extend((!steps.is_empty()).then(|| "Anoints, runes and a rare's eldritch implicits are carried over.".into()));
    let is_favoured =
        |slot: &&Slot| slot.wanted && slot.is_favoured() && steps.iter().all(|step| step.slot != slot.name);
    for worn in rack.slots.iter().filter(is_favoured).flat_map(|slot| &slot.worn) {
        let gain = 100.0 * (TERMS.toll + TERMS.toll_for_more_than_stats + TERMS.toll_for_unmeasured).exp_m1();
        notes.push(format!(
            "PoB does not measure all that {worn} does, so it stays unless another gains over {gain:.0}%."
        ));
    }
    if !kept.is_empty() {
        notes.push(format!("Kept, as PoB does not measure all they do: {}. `slots` tries them.", kept.join(", ")));
    }
    Ok(Plan { answer, steps, promise, notes, incomplete: incomplete.then_some(true), basis, edits: rack.edits(&set) })
}

fn describe_rare(step: &mut Step, design: &Design) {
    (step.name, step.stats) = (format!("a rare {}", design.base.name), Some(design.stats()));
}

/// A unique's price, and whether that is only a lower bound.
fn price(shop: &Shop, piece: &Piece) -> Option<(f64, bool)> {
    let details =
        Details { slot: Some(piece.places[0].slot.clone()), variant: piece.variant.clone(), ..Details::default() };
    shop.price(&piece.name, &details)
}

fn price_in_words(shop: &Shop, rack: &Rack, step: &Step) -> Option<String> {
    let piece = rack.offers.pieces.iter().find(|piece| piece.name == step.name && piece.variant == step.variant)?;
    let (price, is_minimum) = price(shop, piece)?;
    Some(format!("{}{}", if is_minimum { "at least " } else { "" }, shop.market.in_words(price)))
}
