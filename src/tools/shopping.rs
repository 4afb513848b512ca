//! From a call's `grade`, `budget` and `league` to what the player can get.

use std::sync::Arc;
use std::time::Duration;

use tokio::task::JoinHandle;

use super::Context;
use crate::evaluate::Study;
use crate::gear::belongings;
use crate::means::Means;
use crate::model::{Error, ErrorKind, Game, Grade, Result};
use crate::online::prices::{Budget, Goods, Market, Price, everyday_currency};

/// How long a call waits for prices: if it asks for them, and otherwise.
const WAIT_IF_ASKED: Duration = Duration::from_secs(15);
const WAIT: Duration = Duration::from_secs(1);

#[derive(Default)]
pub struct Purse {
    pub grade: Option<Grade>,
    pub budget: Option<Budget>,
    pub league: Option<String>,
}

/// The grade of a call that gives neither a grade nor a budget.
#[derive(Clone, Copy)]
pub enum Usual {
    AsWorn,
    BelowWorn,
    /// For what the caller has asked about by name.
    Fixed(Grade),
}

/// It goes on after the wait, so that the next call finds the prices cached.
struct Loading(JoinHandle<Result<Market>>);

impl Loading {
    fn begin(context: &Context, game: Game, league: Option<&str>, goods: &[Goods]) -> Self {
        let (client, league, goods) = (context.app.client.clone(), league.map(str::to_owned), goods.to_vec());
        Self(tokio::spawn(async move {
            let mut market = Market::open(&client, game, league.as_deref()).await?;
            for goods in goods {
                market.load(goods).await?;
            }
            Ok(market)
        }))
    }

    async fn within(self, wait: Duration, context: &Context) -> Result<Market> {
        let late = |_| Error::network("poe.ninja has not answered yet. Ask again for prices.");
        let waiting = async { tokio::time::timeout(wait, self.0).await.map_err(late) };
        context.job.unless_cancelled(waiting).await?.map_err(|error| Error::internal(error.to_string()))?
    }
}

impl Purse {
    pub fn of(grade: Option<Grade>) -> Self {
        Self { grade, ..Self::default() }
    }

    /// The caller has left the grade to us.
    pub fn is_default(&self) -> bool {
        self.grade.is_none() && self.budget.is_none()
    }

    pub async fn means(
        &self,
        context: &Context,
        study: &Study<'_>,
        goods: &[Goods],
        usual: Usual,
    ) -> Result<Arc<Means>> {
        let (game, league) = (study.revision.game, super::online::league(context, &self.league));
        let loading =
            (!goods.is_empty() || self.budget.is_some()).then(|| Loading::begin(context, game, league, goods));
        let stage = if study.revision.summary.stage.act.is_some() { "the character's level" } else { "the worn gear" };
        let (grade, source) = match (self.grade, usual) {
            (Some(grade), _) => (grade, String::new()),
            _ if self.budget.is_some() => (Grade::Any, " for what has no price, from the budget".into()),
            (_, Usual::Fixed(grade)) => (grade, String::new()),
            (_, Usual::AsWorn) => (belongings::usual_grade(study).await?, format!(", from {stage}")),
            (_, Usual::BelowWorn) => {
                (belongings::usual_grade(study).await?.below(), format!(", one below that of {stage}"))
            }
        };
        let is_asked = self.budget.is_some() || self.league.is_some();
        let (market, failure) = match loading {
            Some(loading) => match loading.within(if is_asked { WAIT_IF_ASKED } else { WAIT }, context).await {
                Err(error) if error.kind == ErrorKind::Cancelled || (is_asked && error.kind == ErrorKind::Input) => {
                    return Err(error);
                }
                Err(error) => (None, Some(error).filter(|error| is_asked || error.kind != ErrorKind::Offline)),
                Ok(market) => (Some(market), None),
            },
            None => (None, None),
        };
        let in_divines = |budget: &Budget| {
            let known = market.as_ref().map(|market| Result::Ok(market.in_divines(market.value_of(budget)?)));
            Result::Ok(known.transpose()?.flatten().unwrap_or_else(|| budget.in_usual_divines(game)))
        };
        let budget = self.budget.as_ref().map(in_divines).transpose()?;
        let mut means = Means::new(game, grade, budget, market);

        let estimates = if means.market.is_some() { "Odds, and grades without a price," } else { "Grades and odds" };
        means.notes.push(format!("Grade: {}{source}. {estimates} are our estimates.", means.grade));
        if let Some(market @ Market { currency, league, .. }) = means.market.as_deref().filter(|_| !goods.is_empty()) {
            let gems = if goods == [Goods::Gems] { ", for the cheapest gem that can be levelled that far" } else { "" };
            means.notes.push(format!("Prices are poe.ninja's for {league}, in {currency}{gems}."));
            means.notes.extend(market.warnings());
        }
        match (&self.budget, failure) {
            (Some(budget), Some(error)) => {
                let (budget, grade) = (budget.in_words(game), means.grade);
                means.on_budget =
                    format!(" There are no prices, so the budget of {budget} became the grade {grade}. {error}");
            }
            (Some(budget), None) => means.on_budget = format!(" Budget: {}.", budget.in_words(game)),
            (None, failure) => means.notes.extend(failure.map(|error| format!("No prices: {error}"))),
        }
        Ok(means.into())
    }
}

/// A budget in the currency into which the trade site converts all others.
pub async fn on_the_trade_site(
    context: &Context,
    game: Game,
    budget: &Option<Budget>,
    league: &str,
    notes: &mut Vec<String>,
) -> Result<Option<f64>> {
    let everyday = everyday_currency(game);
    let Some(budget) = budget.as_ref().filter(|budget| budget.currency_in(game) != everyday) else {
        return Ok(budget.as_ref().map(|budget| budget.amount));
    };
    let price = Price { amount: budget.amount, currency: budget.currency_in(game).into() };
    let known = match Loading::begin(context, game, Some(league), &[]).within(WAIT_IF_ASKED, context).await {
        Err(error) if error.kind == ErrorKind::Cancelled => return Err(error),
        market => market.ok().and_then(|market| market.convert(&price, everyday)),
    };
    let usual = budget.in_usual_divines(game) / Budget { amount: 1.0, currency: None }.in_usual_divines(game);
    let (amount, source) =
        known.map_or((usual, "a usual rate, for want of poe.ninja's"), |amount| (amount, "poe.ninja's rate"));
    let (budget, amount) = (budget.in_words(game), amount.round().max(1.0));
    notes.push(format!("So that listings in any currency are found, {budget} is {amount} {everyday}, at {source}."));
    Ok(Some(amount))
}
