//! What a ranking's candidates cost.

use std::collections::HashMap;

use crate::bridge::online::Unique;
use crate::model::names::fold;
use crate::model::{Details, Move};
use crate::online::prices::{Goods, Market};

pub struct Shop {
    pub market: Market,
    /// What the candidates are.
    pub goods: Goods,
    /// In the market's currency.
    pub budget: Option<f64>,
    /// Of the worn items, by slot: a unique that replaces one needs as many.
    pub links: HashMap<String, u32>,
}

impl Shop {
    /// A gem without a price is one that vendors or uncut gems give. Anything else without one may cost a fortune.
    pub fn affords(&self, candidate: &Move) -> bool {
        let within = |budget| {
            self.price(&candidate.name, &candidate.details)
                .map_or(self.goods == Goods::Gems, |(price, _)| price <= budget)
        };
        self.budget.is_none_or(within)
    }

    /// The price, and whether it is only a lower bound.
    pub fn price(&self, name: &str, details: &Details) -> Option<(f64, bool)> {
        match self.goods {
            Goods::Uniques => self.unique(name, details),
            Goods::Gems => Some((self.market.gem(name, details.level.unwrap_or(1))?.price, false)),
            Goods::Anoints | Goods::Augments => {
                let parts = details.recipe.as_ref()?.split(", ").map(|part| self.market.ingredient(part));
                Some((parts.sum::<Option<f64>>()?, false))
            }
        }
    }

    fn unique(&self, name: &str, details: &Details) -> Option<(f64, bool)> {
        let links = details.slot.as_ref().and_then(|slot| self.links.get(slot)).copied().unwrap_or(0);
        let kinds = self.market.unique(&Unique { name: name.to_owned(), links, ..Unique::default() });
        // PoB's name for a variant often holds poe.ninja's, as "Chaos" for Impresence.
        let wanted = details.variant.as_deref().map(fold).filter(|variant| !variant.ends_with("current"));
        let named = kinds.iter().find(|kind| {
            kind.variant
                .as_deref()
                .map(fold)
                .zip(wanted.as_ref())
                .is_some_and(|(listed, wanted)| wanted.contains(&listed))
        });
        let line = named.or(kinds.first())?;
        let is_uncertain =
            named.is_none() && (wanted.is_some() || kinds.iter().any(|kind| kind.variant != line.variant));
        Some((line.price, is_uncertain || (links >= 5 && line.links != Some(links))))
    }
}
