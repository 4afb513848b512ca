//! poe.ninja's economy replies. One type reads the exchange and both games' item lists.

use std::collections::HashMap;

use serde::Deserialize;

use super::{HOST, Listing};
use crate::model::Result;
use crate::net::{changed_format, json};

const FOIL_ITEM_CLASSES: [u32; 2] = [9, 10];

#[derive(Deserialize)]
pub(super) struct League {
    pub id: String,
}

#[derive(Deserialize)]
pub(super) struct Overview {
    /// Absent from PoE1's item lists, which are in chaos.
    core: Option<Core>,
    lines: Vec<Line>,
    /// The exchange's lines have no names of their own.
    #[serde(default)]
    items: Vec<Named>,
}

#[derive(Deserialize)]
struct Core {
    primary: String,
    /// Units of each currency per one primary.
    #[serde(default)]
    rates: HashMap<String, Option<f64>>,
}

#[derive(Deserialize)]
struct Named {
    id: String,
    name: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Line {
    #[serde(default)]
    id: serde_json::Value,
    name: Option<String>,
    primary_value: Option<f64>,
    chaos_value: Option<f64>,
    base_type: Option<String>,
    variant: Option<String>,
    links: Option<u32>,
    item_class: Option<u32>,
    listing_count: Option<u32>,
    gem_level: Option<u32>,
    corrupted: Option<bool>,
    explicit_modifiers: Option<Vec<Modifier>>,
    mutated_modifiers: Option<Vec<Modifier>>,
}

#[derive(Deserialize)]
struct Modifier {
    text: String,
    #[serde(default)]
    optional: bool,
}

impl Overview {
    pub fn parse(body: &[u8]) -> Result<Self> {
        let mut overview: Self = json(HOST, body)?;
        let names: HashMap<&str, &String> = overview.items.iter().map(|item| (item.id.as_str(), &item.name)).collect();
        for line in &mut overview.lines {
            line.name = line.name.take().or_else(|| names.get(line.id.as_str()?).map(|&name| name.clone()));
            line.primary_value = if overview.core.is_some() { line.primary_value } else { line.chaos_value };
        }
        // A list may be empty early in a league, but not full of lines that we cannot read.
        let is_readable = |line: &Line| line.name.is_some() && line.primary_value.is_some();
        if !overview.lines.is_empty() && !overview.lines.iter().any(is_readable) {
            return Err(changed_format(HOST, "no line has a name and a price"));
        }
        Ok(overview)
    }

    /// Each reply names its own: PoE2's lists have differed at one and the same time.
    pub fn currency(&self) -> &str {
        self.core.as_ref().map_or("chaos", |core| &core.primary)
    }

    /// This reply's currency, and what one of each other currency costs in it.
    pub fn currencies(&self) -> (String, HashMap<String, f64>) {
        let traded = self.lines.iter().filter_map(|line| Some((line.id.as_str()?.to_owned(), line.primary_value?)));
        let rates = self.core.iter().flat_map(|core| &core.rates);
        let core = rates.filter_map(|(id, rate)| Some((id.clone(), 1.0 / (*rate)?)));
        let values = traded.chain(core).chain([(self.currency().to_owned(), 1.0)]);
        (self.currency().to_owned(), values.filter(|(_, value)| value.is_normal()).collect())
    }

    pub fn listings(self) -> impl Iterator<Item = Listing> {
        self.lines.into_iter().filter_map(|line| {
            let mods = line.explicit_modifiers.into_iter().chain(line.mutated_modifiers).flatten();
            Some(Listing {
                name: line.name?,
                base: line.base_type,
                variant: line.variant,
                links: line.links.filter(|links| *links >= 5),
                foil: line.item_class.is_some_and(|class| FOIL_ITEM_CLASSES.contains(&class)),
                price: line.primary_value.filter(|price| *price > 0.0)?,
                listed: line.listing_count,
                gem_level: line.gem_level,
                corrupted: line.corrupted.unwrap_or(false),
                mods: mods.filter(|modifier| !modifier.optional).map(|modifier| modifier.text).collect(),
            })
        })
    }
}
