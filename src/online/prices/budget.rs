//! An amount of currency, as players write it.

use std::borrow::Cow;
use std::str::FromStr;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Deserializer};

use crate::model::Game;
use crate::model::names::fold;

#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Budget {
    pub amount: f64,
    /// The trade site's id; `None` for a bare number.
    pub currency: Option<&'static str>,
}

/// What a bare number means, here as on the trade site.
pub(crate) fn everyday_currency(game: Game) -> &'static str {
    match game {
        Game::Poe1 => "chaos",
        Game::Poe2 => "exalted",
    }
}

impl Budget {
    pub fn currency_in(&self, game: Game) -> &'static str {
        self.currency.unwrap_or(everyday_currency(game))
    }

    /// At rates that are usual in a league, for when poe.ninja's are not to be had.
    pub fn in_usual_divines(&self, game: Game) -> f64 {
        let to_a_divine = match (self.currency_in(game), game) {
            ("chaos", Game::Poe1) => 150.0,
            ("chaos", Game::Poe2) => 30.0,
            ("exalted", Game::Poe1) => 40.0,
            ("exalted", Game::Poe2) => 300.0,
            ("mirror", _) => 0.001,
            _ => 1.0,
        };
        self.amount / to_a_divine
    }

    pub fn in_words(&self, game: Game) -> String {
        format!("{} {}", self.amount, self.currency_in(game))
    }
}

impl FromStr for Budget {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let unclear =
            || format!("{text:?} is not a budget; write an amount above 0, such as 200, \"50c\" or \"1.5 divine\"");
        let text = text.trim().to_lowercase();
        let (number, unit) = text.split_at(text.find(char::is_alphabetic).unwrap_or(text.len()));
        // A comma before three digits groups thousands; any other is a decimal comma.
        let groups_thousands =
            !number.starts_with('0') && number.trim().split(',').skip(1).all(|group| group.len() == 3);
        let number = number.replace(',', if groups_thousands { "" } else { "." }).replace(' ', "");
        let unit = fold(unit);
        let (scale, unit) = unit.strip_prefix('k').map_or((1.0, unit.as_str()), |unit| (1000.0, unit));
        let currency = match unit.trim_end_matches('s').trim_end_matches("orb").trim_end_matches('s') {
            "" if unit.is_empty() => None,
            "c" | "chao" => Some("chaos"),
            "d" | "div" | "divine" => Some("divine"),
            "e" | "ex" | "exa" | "exalt" | "exalted" => Some("exalted"),
            "mirror" => Some("mirror"),
            _ => return Err(unclear()),
        };
        let amount = number.parse::<f64>().ok().map(|amount| amount * scale);
        amount
            .filter(|amount| (0.001..1e9).contains(amount))
            .map(|amount| Self { amount, currency })
            .ok_or_else(unclear)
    }
}

impl<'de> Deserialize<'de> for Budget {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let value = serde_json::Value::deserialize(deserializer)?;
        value.as_str().map_or_else(|| value.to_string().parse(), str::parse).map_err(serde::de::Error::custom)
    }
}

impl JsonSchema for Budget {
    fn schema_name() -> Cow<'static, str> {
        "Budget".into()
    }

    fn inline_schema() -> bool {
        true
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({ "type": "string" })
    }
}
