//! Prices from poe.ninja's economy API.

mod budget;
mod formats;
mod lookup;
mod note;
#[cfg(test)]
mod tests;

use std::collections::HashMap;
use std::time::Duration;

use futures::{StreamExt, stream};
use reqwest::StatusCode;

pub(crate) use self::budget::{Budget, everyday_currency};
use self::formats::{League, Overview};
pub(crate) use self::note::Price;
use super::{Freshness, address};
use crate::model::names::fold;
use crate::model::{Error, Game, Result};
use crate::net::{Client, Fetched, Request, changed_format, json};

const HOST: &str = "poe.ninja";
const PRICE_AGE: Duration = Duration::from_secs(15 * 60);
const LEAGUE_AGE: Duration = Duration::from_secs(3600);
const PARALLEL_REQUESTS: usize = 3;

/// The kinds of things that can be priced.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Goods {
    Uniques,
    Gems,
    /// Oils, or PoE2's distilled emotions.
    Anoints,
    /// Tattoos, runes and their like.
    Augments,
}

/// One league's prices, as far as they have been loaded.
pub(crate) struct Market {
    client: Client,
    game: Game,
    pub league: String,
    /// The id of the currency that every price is in, such as `chaos`.
    pub currency: String,
    /// What one of each currency costs, by id.
    currencies: HashMap<String, f64>,
    /// By folded name.
    listings: HashMap<String, Vec<Listing>>,
    pub freshness: Freshness,
    gaps: Vec<String>,
    loaded: Vec<Goods>,
}

/// One priced line: a name, in one variant and with one number of links.
#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) struct Listing {
    pub name: String,
    pub base: Option<String>,
    pub variant: Option<String>,
    /// 5 or 6; fewer are not priced apart.
    pub links: Option<u32>,
    pub foil: bool,
    pub price: f64,
    /// How many are for sale, where the price comes from listings.
    pub listed: Option<u32>,
    gem_level: Option<u32>,
    corrupted: bool,
    /// The lines that every such item has, with their ranges.
    mods: Vec<String>,
}

#[derive(Clone, Copy)]
enum List {
    Exchange(&'static str),
    Items(&'static str),
}

impl Market {
    /// Loads the currency rates of `league`, by default the current challenge league.
    pub async fn open(client: &Client, game: Game, league: Option<&str>) -> Result<Self> {
        let mut market = Self {
            client: client.clone(),
            game,
            league: find_league(client, game, league).await?,
            currency: String::new(),
            currencies: HashMap::new(),
            listings: HashMap::new(),
            freshness: Freshness::default(),
            gaps: Vec::new(),
            loaded: Vec::new(),
        };
        let fetched = market.fetch(List::Exchange("Currency")).await?;
        let overview = market.freshness.take(fetched);
        (market.currency, market.currencies) = overview.currencies();
        market.add(overview);
        Ok(market)
    }

    /// Adds the prices of `goods`. A list that fails becomes a warning, unless all do.
    pub async fn load(&mut self, goods: Goods) -> Result<()> {
        let lists = lists_of(self.game, goods);
        let fetches: Vec<_> = lists.iter().map(|&list| self.fetch(list)).collect();
        let results: Vec<_> = stream::iter(fetches).buffered(PARALLEL_REQUESTS).collect().await;
        if let (Some(Err(error)), true) = (results.first(), results.iter().all(Result::is_err)) {
            return Err(error.clone());
        }
        for (result, List::Exchange(name) | List::Items(name)) in results.into_iter().zip(lists) {
            match result.map(|fetched| self.freshness.take(fetched)) {
                Ok(overview) if self.currencies.contains_key(overview.currency()) => self.add(overview),
                Ok(overview) => self.gaps.push(format!("No {name} prices: {} has no rate.", overview.currency())),
                Err(error) => self.gaps.push(format!("No {name} prices: {error}")),
            }
        }
        self.loaded.push(goods);
        Ok(())
    }

    pub fn has_uniques(&self) -> bool {
        self.loaded.contains(&Goods::Uniques)
    }

    pub fn warnings(&self) -> Vec<String> {
        self.freshness.warning().into_iter().chain(self.gaps.iter().cloned()).collect()
    }

    /// `budget` in this market's currency.
    pub fn value_of(&self, budget: &Budget) -> Result<f64> {
        let currency = budget.currency_in(self.game);
        let unknown = || {
            Error::input(format!("{} has no rate for {currency}. Give the budget in {}.", self.league, self.currency))
        };
        Ok(budget.amount * self.currencies.get(currency).ok_or_else(unknown)?)
    }

    /// `price` in another currency, if both have a rate.
    pub fn convert(&self, price: &Price, currency: &str) -> Option<f64> {
        Some(price.amount * self.currencies.get(&price.currency)? / self.currencies.get(currency)?)
    }

    pub fn in_divines(&self, price: f64) -> Option<f64> {
        self.currencies.get("divine").map(|divine| price / divine)
    }

    /// A price as players say it: in divines from one up, else in the game's everyday currency.
    pub fn in_words(&self, price: f64) -> String {
        let in_units = |id: &str| self.currencies.get(id).map(|value| (price / value, id.to_owned()));
        let (amount, unit) = in_units("divine")
            .filter(|(amount, _)| *amount >= 1.0)
            .or_else(|| in_units(everyday_currency(self.game)))
            .unwrap_or((price, self.currency.clone()));
        let scale = if amount >= 100.0 {
            1.0
        } else if amount >= 1.0 {
            10.0
        } else {
            100.0
        };
        format!("{} {unit}", ((amount * scale).round() / scale).max(0.01))
    }

    async fn fetch(&self, list: List) -> Result<Fetched<Overview>> {
        let (path, name) = match list {
            List::Exchange(name) => ("exchange/current/overview", name),
            List::Items(name) => ("stash/current/item/overview", name),
        };
        let base = format!("https://{HOST}/{}/api/economy/{path}", self.game.id());
        let missing = format!(
            "{HOST} has no {name} prices for {} (HTTP 404). Check the league, or update pathofbuilding-mcp.",
            self.league
        );
        let request = request(address(&base, &[("league", &self.league), ("type", name)])?)
            .on(StatusCode::NOT_FOUND, Error::network(missing));
        self.client.cached(request, PRICE_AGE, Overview::parse).await
    }

    fn add(&mut self, overview: Overview) {
        let rate = self.currencies.get(overview.currency()).copied().unwrap_or(1.0);
        for listing in overview.listings() {
            let listing = Listing { price: listing.price * rate, ..listing };
            self.listings.entry(fold(&listing.name)).or_default().push(listing);
        }
    }
}

/// The league's exact name. Without `wanted`, the current challenge league.
pub(crate) async fn find_league(client: &Client, game: Game, wanted: Option<&str>) -> Result<String> {
    let parse = |body: &[u8]| {
        let leagues: Vec<League> = json(HOST, body)?;
        if leagues.is_empty() { Err(changed_format(HOST, "no leagues")) } else { Ok(leagues) }
    };
    let request = request(address(&format!("https://{HOST}/{}/api/economy/leagues", game.id()), &[])?);
    let leagues = match (client.cached(request, LEAGUE_AGE, parse).await, wanted) {
        (Ok(leagues), _) => leagues.value,
        (Err(_), Some(wanted)) => return Ok(super::trade::league_as_typed(game, wanted)),
        (Err(error), None) => return Err(error.and("The current league is not known, so name a `league`.")),
    };
    let names: Vec<&str> = leagues.iter().map(|league| league.id.as_str()).collect();
    let Some(wanted) = wanted else { return Ok(names[0].to_owned()) };
    let key = |name: &str| fold(name).replace("hardcore", "hc");
    names.iter().find(|name| key(name) == key(wanted)).map(|&name| name.to_owned()).ok_or_else(|| {
        Error::input(format!("{HOST} has no prices for a {game} league named {wanted:?}. It has {}.", names.join(", ")))
    })
}

fn request(url: url::Url) -> Request {
    let refused = format!("{HOST} refused the request (HTTP 403). Try again later, or look the price up on the site.");
    Request::get(url).on(StatusCode::FORBIDDEN, Error::network(refused))
}

/// No endpoint gives these names.
fn lists_of(game: Game, goods: Goods) -> Vec<List> {
    let (list, names): (fn(&'static str) -> List, &[&str]) = match (game, goods) {
        (Game::Poe1, Goods::Uniques) => (
            List::Items,
            &[
                "UniqueWeapon",
                "UniqueArmour",
                "UniqueAccessory",
                "UniqueFlask",
                "UniqueJewel",
                "UniqueTincture",
                "ForbiddenJewel",
            ],
        ),
        (Game::Poe1, Goods::Gems) => (List::Items, &["SkillGem"]),
        (Game::Poe1, Goods::Anoints) => (List::Exchange, &["Oil"]),
        (Game::Poe1, Goods::Augments) => (List::Exchange, &["Tattoo", "Runegraft"]),
        (Game::Poe2, Goods::Uniques) => (
            List::Items,
            &["UniqueWeapons", "UniqueArmours", "UniqueAccessories", "UniqueFlasks", "UniqueCharms", "UniqueJewels"],
        ),
        (Game::Poe2, Goods::Gems) => (List::Exchange, &["LineageSupportGems", "UncutGems"]),
        (Game::Poe2, Goods::Anoints) => (List::Exchange, &["Delirium"]),
        (Game::Poe2, Goods::Augments) => (List::Exchange, &["Runes", "SoulCores", "Idols"]),
    };
    names.iter().map(|name| list(name)).collect()
}
