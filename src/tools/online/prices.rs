//! What things cost.

use serde::Serialize;

use crate::bridge;
use crate::bridge::online::WornGoods;
use crate::model::{Error, Result};
use crate::online::prices::{Goods, Listing, Market};
use crate::tools::{Context, limit};
use crate::workspace::Build;

const MAX_NAMES: usize = 100;
const MAX_NAME_LENGTH: usize = 200;
const LINES_PER_NAME: usize = 12;
/// Below this many listings, one seller can set the price.
const FEW_LISTINGS: u32 = 5;

args!(PriceArgs {
    /// May add links or a variant: "Shavronne's Wrappings 6L". Default: what the build wears.
    #[schemars(extend("x-aliases" = ["name", "items"]))]
    names: Option<Vec<String>>,
    /// Default: the current challenge league.
    league: Option<String>,
}, build, game);

#[derive(Serialize)]
pub struct Prices {
    answer: Option<String>,
    league: String,
    /// Of every `price`.
    currency: String,
    age_minutes: u64,
    total: Option<f64>,
    prices: Vec<Row>,
    not_priced: Vec<String>,
    warnings: Vec<String>,
}

#[derive(Serialize)]
struct Row {
    slot: Option<String>,
    name: String,
    variant: Option<String>,
    links: Option<u32>,
    price: f64,
    about: String,
    listed: Option<u32>,
    note: Option<String>,
}

pub async fn price_check(context: &Context, args: PriceArgs) -> Result<Prices> {
    let names = args.names.unwrap_or_default();
    if names.len() > MAX_NAMES || names.iter().any(|name| name.len() > MAX_NAME_LENGTH) {
        refuse!("Give at most {MAX_NAMES} names, each only an item's name and not its text.");
    }
    let build = (names.is_empty() || args.build.is_some()).then(|| context.build(&args.build)).transpose();
    let build = build.map_err(|error| error.and("Or give `names`."))?;
    let game = context.game(args.game.or(build.as_ref().map(|build| build.revision.game)));
    if names.is_empty() && build.as_ref().is_some_and(|build| build.revision.game != game) {
        refuse!("That build is not for {game}. Leave out `game`, or give `names`.");
    }
    let priced = async {
        let mut market = Market::open(&context.app.client, game, super::league(context, &args.league)).await?;
        match &build {
            Some(build) if names.is_empty() => price_worn(context, build, &mut market).await,
            _ => price_names(&names, &mut market).await,
        }
    };
    context.job.unless_cancelled(priced).await
}

async fn price_names(names: &[String], market: &mut Market) -> Result<Prices> {
    // The gem list is several megabytes, so each kind is fetched only while a name is unknown.
    let mut failures = Vec::new();
    for goods in [Goods::Uniques, Goods::Gems, Goods::Anoints, Goods::Augments] {
        if !names.iter().all(|name| market.knows(name)) {
            failures.extend(market.load(goods).await.err().map(|error| (goods, error)));
        }
    }
    let mut prices = Prices::of(market);
    for name in names {
        match market.search(name) {
            Ok(mut lines) => {
                let tell_bases = lines.iter().any(|line| line.base != lines[0].base);
                let what = format!("dearer kinds of {}", lines[0].name);
                let left_out =
                    limit(&mut lines, LINES_PER_NAME, &what).map(|_| format!("There are {what}; name the variant."));
                prices.warnings.extend(left_out);
                prices.prices.extend(lines.into_iter().map(|line| Row::of(line, market, tell_bases)));
            }
            Err(error) => prices.not_priced.push(error.message),
        }
    }
    match failures.into_iter().next() {
        Some((Goods::Uniques, error)) if prices.prices.is_empty() => return Err(error),
        Some((_, error)) if !prices.not_priced.is_empty() => {
            prices.warnings.push(format!("Some lists are missing. {error}"))
        }
        _ => {}
    }
    if prices.prices.is_empty() {
        return Err(Error::input([prices.not_priced, prices.warnings].concat().join(" ")));
    }
    Ok(prices)
}

async fn price_worn(context: &Context, build: &Build, market: &mut Market) -> Result<Prices> {
    let worn: Vec<WornGoods> = context.read(build, bridge::online::worn()).await?;
    market.load(Goods::Uniques).await?;
    let mut prices = Prices::of(market);
    let others = worn.iter().filter(|worn| worn.unique.is_none()).count();
    for WornGoods { slot, unique } in worn {
        let Some(unique) = unique else { continue };
        let lines = market.unique(&unique);
        let (Some(cheapest), Some(dearest)) = (lines.first(), lines.last()) else {
            prices.not_priced.push(unique.name);
            continue;
        };
        let mut row = Row { slot: Some(slot), ..Row::of(cheapest, market, false) };
        if lines.len() > 1 {
            row.note = Some(format!("the cheapest of {} kinds, up to {}", lines.len(), market.in_words(dearest.price)));
        } else if unique.links >= 5 && cheapest.links != Some(unique.links) {
            row.note = Some(format!("no price with {} links", unique.links));
        }
        prices.prices.push(row);
    }
    prices.prices.sort_by(|a, b| b.price.total_cmp(&a.price));
    let total = prices.prices.iter().fold(0.0, |total, row| total + row.price);
    let priced = match prices.prices.len() {
        0 => "The build wears no unique that has a price.".to_owned(),
        count => format!("The {count} priced uniques cost about {}, whatever their rolls.", market.in_words(total)),
    };
    let answer = format!("{priced} Gems and the {others} other items are not counted.");
    Ok(Prices { answer: Some(answer), total: Some(total), ..prices })
}

impl Prices {
    fn of(market: &Market) -> Self {
        Self {
            answer: None,
            league: market.league.clone(),
            currency: market.currency.clone(),
            age_minutes: market.freshness.age.as_secs() / 60,
            total: None,
            prices: Vec::new(),
            not_priced: Vec::new(),
            warnings: market.warnings(),
        }
    }
}

impl Row {
    fn of(line: &Listing, market: &Market, with_base: bool) -> Self {
        let base = line.base.as_deref().filter(|_| with_base);
        let kind: Vec<&str> =
            line.variant.as_deref().into_iter().chain(base).chain(line.foil.then_some("foil")).collect();
        Self {
            slot: None,
            name: line.name.clone(),
            variant: Some(kind.join(", ")).filter(|kind| !kind.is_empty()),
            links: line.links,
            price: line.price,
            about: market.in_words(line.price),
            listed: line.listed,
            note: line.listed.filter(|listed| *listed < FEW_LISTINGS).map(|_| "few listings".to_owned()),
        }
    }
}
