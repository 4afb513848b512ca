//! What a player can get: a grade and a budget, against prices where there are any and our estimates elsewhere.

mod grades;
mod odds;
#[cfg(test)]
mod tests;

use std::sync::Arc;

use serde::Serialize;

use self::grades::{Kind, estimate};
pub use self::odds::QuickOdds;
use crate::model::{Game, Grade, Ware, number};
use crate::online::prices::{Budget, Market};

#[derive(Clone)]
pub struct Means {
    game: Game,
    /// The highest that is advised of what has no price.
    pub grade: Grade,
    /// The same of what has one. Under a budget, the price alone decides.
    priced_grade: Grade,
    /// In divines.
    pub budget: Option<f64>,
    pub market: Option<Arc<Market>>,
    /// Where the grade and the prices come from, for the reply.
    pub notes: Vec<String>,
    /// What the answer says of the budget, with a leading space.
    pub on_budget: String,
}

/// What some wares come to.
#[derive(Debug, Clone, Default, Serialize)]
pub struct Quote {
    pub grade: Option<Grade>,
    /// Of a rare's affixes, such as `1 in 12,000`.
    pub odds: Option<String>,
    /// In the market's currency.
    pub price: Option<f64>,
    /// The price is that of the item's cheapest kind; these rolls or links may cost far more.
    pub price_is_minimum: Option<bool>,
    /// What it counts for in a budget.
    #[serde(skip)]
    pub divines: f64,
    #[serde(skip)]
    is_out_of_reach: bool,
}

impl Means {
    pub fn unlimited(game: Game) -> Self {
        Self::new(game, Grade::Any, None, None)
    }

    /// `budget` is in divines.
    pub fn new(game: Game, grade: Grade, budget: Option<f64>, market: Option<Market>) -> Self {
        let (priced_grade, grade) = (grade, budget.map_or(grade, Grade::within).min(grade));
        Self {
            game,
            grade,
            priced_grade,
            budget,
            market: market.map(Arc::new),
            notes: Vec::new(),
            on_budget: String::new(),
        }
    }

    /// With this share of what the wares leave of the budget.
    #[must_use]
    pub fn after(&self, bought: &[Ware], share: f64) -> Self {
        let budget = self.budget.map(|budget| share * (budget - self.quote(bought).divines).max(0.0));
        Self { budget, grade: budget.map_or(self.grade, Grade::within).min(self.grade), ..self.clone() }
    }

    pub fn is_unlimited(&self) -> bool {
        self.grade == Grade::Any && self.budget.is_none()
    }

    pub fn affords(&self, wares: &[Ware]) -> bool {
        self.is_unlimited() || {
            let quote = self.quote(wares);
            !quote.is_out_of_reach && self.budget.is_none_or(|budget| quote.divines <= budget * (1.0 + 1e-9))
        }
    }

    /// The grade that so many new rares can have together.
    pub fn grade_of_rares(&self, count: usize) -> Grade {
        self.budget.map_or(self.grade, |budget| Grade::within(budget / count.max(1) as f64).min(self.grade))
    }

    pub fn quote(&self, wares: &[Ware]) -> Quote {
        let together = |a: Quote, b: Quote| {
            let price = a.price.into_iter().chain(b.price).reduce(|a, b| a + b);
            let is_open = |one: &Quote| one.price_is_minimum.is_some() || (one.price.is_none() && one.divines > 0.0);
            Quote {
                grade: a.grade.max(b.grade),
                price_is_minimum: (price.is_some() && (is_open(&a) || is_open(&b))).then_some(true),
                price,
                divines: a.divines + b.divines,
                is_out_of_reach: a.is_out_of_reach || b.is_out_of_reach,
                odds: a.odds.or(b.odds),
            }
        };
        wares.iter().map(|ware| self.quote_one(ware)).reduce(together).unwrap_or_default()
    }

    /// Whether a price or our file says what it is worth.
    pub fn knows(&self, ware: &Ware) -> bool {
        let Ware::Unique { name, .. } = ware else { return true };
        estimate(self.game, Kind::Uniques, name).is_some() || self.quote_one(ware).price.is_some()
    }

    fn quote_one(&self, ware: &Ware) -> Quote {
        let market = self.market.as_deref();
        let guess = |kind, name: &str| estimate(self.game, kind, name);
        match ware {
            Ware::Unique { name, variant, links, varies } => {
                let guess = guess(Kind::Uniques, name).unwrap_or(Grade::Endgame);
                match market.and_then(|market| market.cheapest_unique(name, variant.as_deref(), *links)) {
                    Some((price, false)) if !varies => self.priced(price),
                    Some((price, _)) => self.estimated(guess, Some(price)),
                    // Where poe.ninja has the others, one that it lacks may cost a fortune.
                    None if self.budget.is_some() && market.is_some_and(Market::has_uniques) => {
                        Quote { is_out_of_reach: true, ..self.estimated(guess, None) }
                    }
                    None => self.estimated(guess, None),
                }
            }
            Ware::Gem { name, level, estimate } => match market.and_then(|market| market.gem(name, *level)) {
                // Vendors sell it, whatever players ask.
                Some(line)
                    if *estimate == Grade::Campaign
                        && Grade::of_price(self.in_divines(line.price)) <= Grade::Starter =>
                {
                    Quote { price: Some(line.price), ..self.estimated(Grade::Campaign, None) }
                }
                Some(line) => self.priced(line.price),
                None => self.estimated(guess(Kind::Gems, name).unwrap_or(*estimate), None),
            },
            Ware::Ingredient { name } => match market.and_then(|market| market.ingredient(name)) {
                Some(price) => self.priced(price),
                None => self.estimated(guess(Kind::Ingredients, name).unwrap_or(Grade::Endgame), None),
            },
            Ware::Rare(rolls) => {
                let (chance, grade) = rolls.odds();
                let is_shown = !rolls.pool.is_even() && chance > 0.0;
                Quote {
                    odds: is_shown.then(|| format!("1 in {}", roughly(1.0 / chance))),
                    ..self.estimated(grade, None)
                }
            }
            Ware::Craft { grade } => self.estimated(*grade, None),
            Ware::Special { of } => {
                let plain = self.quote_one(of);
                self.estimated(plain.grade.map_or(Grade::Any, Grade::above), plain.price)
            }
        }
    }

    pub fn in_divines(&self, price: f64) -> f64 {
        let known = self.market.as_ref().and_then(|market| market.in_divines(price));
        known.unwrap_or_else(|| Budget { amount: price, currency: None }.in_usual_divines(self.game))
    }

    fn priced(&self, price: f64) -> Quote {
        let divines = self.in_divines(price);
        let grade = Grade::of_price(divines);
        let is_out_of_reach = grade > self.priced_grade;
        Quote { grade: Some(grade), price: Some(price), divines, is_out_of_reach, ..Quote::default() }
    }

    /// `least` is the price of its cheapest kind.
    fn estimated(&self, guess: Grade, least: Option<f64>) -> Quote {
        let divines = least.map_or(0.0, |price| self.in_divines(price));
        let grade = guess.max(Grade::of_price(divines));
        Quote {
            grade: Some(grade),
            odds: None,
            price: least,
            price_is_minimum: least.map(|_| true),
            divines: divines.max(guess.usual_price()),
            is_out_of_reach: guess > self.grade || grade > self.priced_grade,
        }
    }

    /// Such as `at least 2 divine`.
    pub fn price_in_words(&self, quote: &Quote) -> Option<String> {
        let bound = if quote.price_is_minimum.is_some() { "at least " } else { "" };
        Some(format!("{bound}{}", self.market.as_ref()?.in_words(quote.price?)))
    }
}

/// To three digits.
fn roughly(count: f64) -> String {
    let unit = 10f64.powf(count.log10().floor() - 2.0);
    number((count / unit).round() * unit)
}
