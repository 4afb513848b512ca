//! `optimize_gear`.

use serde::Serialize;

use crate::bridge::gear::{Brief, Slot, Source};
use crate::character;
use crate::gear::design::{TIE_BREAK, USUAL_QUALITY};
use crate::gear::outfit::{self, Step};
use crate::gear::plan::{self, Stock, Wishes};
use crate::gear::wardrobe::{self, Thresholds, Wardrobe};
use crate::judge::Aim;
use crate::model::{Details, Result};
use crate::online::prices::Goods;
use crate::online::prices::shop::Shop;
use crate::search::Request;
use crate::search::sets::Effort;
use crate::tools::Context;
use crate::tools::advising::{basis, obstacle, study};
use crate::tools::analyse::shopping::Shopping;
use crate::tools::plans::{Plan, Planned};

/// Affixes and tier of the rares in a plan with a budget, as nothing prices them.
const MODEST_QUALITY: (usize, usize) = (4, 3);
const EFFORT: Effort =
    Effort { rounds: 5, proposals: 12, shortlist: 40, pairs: 60, exhaustive: 100, hopeless: f64::MIN };

args!(Args {
    /// Default: all but flasks and jewels.
    #[serde(default)]
    #[schemars(extend("x-aliases" = ["slot"]))]
    slots: Vec<String>,
    /// Of rares, as for design_rare.
    affixes: Option<usize>,
    /// Of their affixes; 1 is best.
    tier: Option<usize>,
    /// False for rares alone.
    uniques: Option<bool>,
    /// Uniques to skip.
    #[serde(default)]
    exclude: Vec<String>,
}, advice(40), prices);

#[derive(Serialize)]
pub struct ShoppingPlan {
    steps: Vec<Step>,
}

pub async fn optimize_gear(context: &Context, args: Args) -> Result<Planned<ShoppingPlan>> {
    let study = study(context, &args.build, &args.given, args.seconds()).await?;
    let shopping = Shopping::begin(context, &study, Goods::Uniques, &args.budget, &args.league).await?;
    let request = character::request(&study, &Aim { tie_break: TIE_BREAK, ..args.aim() }, 1).await?;
    let request = shopping.limit(Request { exclude: args.exclude, ..request });
    let is_usual = |slot: &Slot| !slot.takes_flasks && !slot.takes_jewels && !slot.is_unmeasured;
    let slots = wardrobe::slots(&study, &request.judge, &args.slots, is_usual).await?;
    let quality = if args.budget.is_some() { MODEST_QUALITY } else { USUAL_QUALITY };
    let wishes = Wishes {
        brief: Brief::new(args.affixes, args.tier, quality)?,
        uniques: args.uniques.unwrap_or(true),
        upgrades: args.budget.is_none() && args.affixes.or(args.tier).is_none(),
        slots: args.slots,
    };
    let Stock { mut offers, designs, singles, mut notes, is_cut_short } =
        plan::stock(&study, &request, &slots, &wishes).await?;
    let shop = shopping.shop().filter(|shop| shop.budget.is_some());
    for piece in offers.pieces.iter_mut().filter(|piece| piece.source == Source::Unique) {
        let known = shop.as_ref().and_then(|shop| price(shop, &piece.name, &piece.places[0].slot, &piece.variant));
        piece.cost = known.map_or(0.0, |price| price.0);
    }
    let thresholds = Thresholds { each: 0.01, for_more_than_stats: 0.02, budget: shop.and_then(|shop| shop.budget) };
    let wardrobe = Wardrobe::new(&study, &request.judge, slots, offers, thresholds).await?;
    let outfit = outfit::choose(&study, &request, &wardrobe, EFFORT, singles).await?;
    let (optimum, mut steps, incomplete) = (outfit.optimum, outfit.steps, is_cut_short || outfit.search.is_cut_short);
    let (shop, on_prices) = shopping.settle(&mut notes).await;
    for step in &mut steps {
        if let Some(design) = step.number.take().map(|number| designs[number - 1].change()) {
            step.stats = design.details.stats;
        } else if let Some(shop) = shop.as_ref().filter(|_| step.source == Some(Source::Unique)) {
            let in_words = |(price, is_least)| {
                format!("{}{}", if is_least { "at least " } else { "" }, shop.market.in_words(price))
            };
            step.price = price(shop, &step.name, &step.slot, &step.variant).map(in_words);
        }
    }
    if steps.iter().any(|step| step.source == Some(Source::Rare)) {
        let unpriced = if args.budget.is_some() { ", and they count for nothing in the budget" } else { "" };
        notes.push(format!(
            "New rares have up to {} affixes of tier {} at middle rolls. Nothing prices them{unpriced}; trade_search finds them.",
            wishes.brief.affixes, wishes.brief.tier
        ));
    }
    notes
        .extend((!steps.is_empty()).then(|| "Anoints, runes and a rare's eldritch implicits are carried over.".into()));
    let is_kept = |slot: &&Slot| {
        slot.is_unmeasured
            && !slot.takes_flasks
            && !slot.takes_jewels
            && steps.iter().all(|step| step.slot != slot.name)
    };
    let kept: Vec<_> = wardrobe.slots.iter().filter(is_kept).filter_map(|slot| slot.worn.as_deref()).collect();
    notes
        .extend((!kept.is_empty()).then(|| format!("Kept, as PoB does not measure all they do: {}.", kept.join(", "))));
    let plan = Plan::new(&request.judge, &optimum, notes, basis(&study, &args.given));
    let answer = match &steps[..] {
        [] => format!("Keep what you wear. {}", obstacle(&optimum.others, &request.judge)),
        steps => format!("Get {}", plan.summary(steps)),
    };
    Ok(plan.reply(answer + &on_prices, ShoppingPlan { steps }, incomplete))
}

/// A unique's price, and whether that is only a lower bound.
fn price(shop: &Shop, name: &str, slot: &str, variant: &Option<String>) -> Option<(f64, bool)> {
    shop.price(name, &Details { slot: Some(slot.to_owned()), variant: variant.clone(), ..Details::default() })
}
