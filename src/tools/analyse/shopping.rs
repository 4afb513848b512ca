//! Prices for a ranking: awaited before it when there is a budget, else fetched while it runs.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use tokio::task::JoinHandle;

use crate::bridge;
use crate::evaluate::Study;
use crate::model::{Error, ErrorKind, Move, Result};
use crate::online::prices::shop::Shop;
use crate::online::prices::{Budget, Goods, Market};
use crate::search::{Price, Ranking, Request};
use crate::tools::Context;

/// How long a ranking waits for prices: before it starts if it has a budget, else once it is done.
const WAIT_WITH_BUDGET: Duration = Duration::from_secs(15);
const WAIT_WITHOUT: Duration = Duration::from_millis(500);

pub struct Shopping {
    goods: Goods,
    links: HashMap<String, u32>,
    /// The budget, in words.
    budget: Option<String>,
    names_league: bool,
    /// Goes on after the call, so that the next one finds the prices cached.
    loading: JoinHandle<Result<Market>>,
    shop: Option<Result<Arc<Shop>>>,
}

impl Shopping {
    pub async fn begin(
        context: &Context,
        study: &Study<'_>,
        goods: Goods,
        budget: &Option<Budget>,
        league: &Option<String>,
    ) -> Result<Self> {
        let (client, game) = (context.app.client.clone(), study.revision.game);
        let wanted = crate::tools::online::league(context, league).map(str::to_owned);
        let loading = tokio::spawn(async move {
            let mut market = Market::open(&client, game, wanted.as_deref()).await?;
            market.load(goods).await.map(|()| market)
        });
        let worn = if goods == Goods::Uniques { study.read(bridge::online::worn()).await? } else { Vec::new() };
        let mut shopping = Self {
            goods,
            links: worn.into_iter().map(|one| (one.slot, one.links)).collect(),
            budget: budget.as_ref().map(|budget| budget.in_words(game)),
            names_league: league.is_some(),
            loading,
            shop: None,
        };
        if budget.is_some() || league.is_some() {
            match context.job.unless_cancelled(shopping.open(WAIT_WITH_BUDGET, budget)).await {
                Err(error) if matches!(error.kind, ErrorKind::Input | ErrorKind::Cancelled) => return Err(error),
                shop => shopping.shop = Some(shop),
            }
        }
        Ok(shopping)
    }

    /// The prices, if they were waited for and came.
    pub fn shop(&self) -> Option<Arc<Shop>> {
        self.shop.clone().and_then(Result::ok)
    }

    /// The request, keeping to the budget.
    pub fn limit(&self, request: Request) -> Request {
        Request { affords: self.shop().map(|shop| Arc::new(move |change: &Move| shop.affords(change)) as _), ..request }
    }

    /// Adds the prices to the rows. Returns what the answer has to say of them, with a leading space.
    pub async fn finish(self, ranking: &mut Ranking) -> String {
        let (shop, on_budget) = self.settle(&mut ranking.notes).await;
        let Some(shop) = shop else { return on_budget };
        for row in ranking.rows() {
            let Some((price, is_minimum)) = shop.price(&row.name, &row.details) else { continue };
            let per_divine = row.gain_percent.filter(|gain| *gain > 0.0).zip(shop.market.in_divines(price));
            let gain_percent_per_divine = per_divine.map(|(gain, divines)| gain / divines);
            row.price =
                Price { price: Some(price), price_is_minimum: is_minimum.then_some(true), gain_percent_per_divine };
        }
        let best = ranking.results.first().and_then(|row| {
            let bound = if row.price.price_is_minimum.is_some() { "at least" } else { "about" };
            Some(format!(" It costs {bound} {}.", shop.market.in_words(row.price.price?)))
        });
        best.unwrap_or_default() + &on_budget
    }

    /// The prices, if there are any by now, and what the answer has to say of the budget, with a leading space.
    pub async fn settle(mut self, notes: &mut Vec<String>) -> (Option<Arc<Shop>>, String) {
        let shop = match self.shop.take() {
            Some(shop) => shop,
            None => self.open(WAIT_WITHOUT, &None).await,
        };
        let shop = match (shop, &self.budget) {
            (Ok(shop), _) => shop,
            (Err(error), Some(_)) => {
                return (None, format!(" There are no prices, so the budget was NOT applied. {error}"));
            }
            (Err(error), None) => {
                let is_expected = error.kind == ErrorKind::Offline && !self.names_league;
                notes.extend((!is_expected).then(|| format!("No prices: {error}")));
                return (None, String::new());
            }
        };
        let Market { currency, league, .. } = &shop.market;
        let gems = if self.goods == Goods::Gems { ", for the cheapest gem that can be levelled that far" } else { "" };
        notes.push(format!("Prices are poe.ninja's for {league}, in {currency}{gems}."));
        notes.extend(shop.market.warnings());
        (Some(shop), self.budget.map(|budget| format!(" Budget: {budget}.")).unwrap_or_default())
    }

    async fn open(&mut self, wait: Duration, budget: &Option<Budget>) -> Result<Arc<Shop>> {
        let late = |_| Error::network("poe.ninja has not answered yet. Ask again for prices.");
        let loaded = tokio::time::timeout(wait, &mut self.loading).await.map_err(late)?;
        let market = loaded.map_err(|error| Error::internal(error.to_string()))??;
        let budget = budget.as_ref().map(|budget| market.value_of(budget)).transpose()?;
        Ok(Arc::new(Shop { market, goods: self.goods, budget, links: std::mem::take(&mut self.links) }))
    }
}
