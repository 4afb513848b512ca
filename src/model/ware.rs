//! What a change has the player get, and how hard that is. `means` prices and grades it.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[schemars(extend("x-spellings" = {"levelling": "campaign", "leveling": "campaign", "league_start": "starter"}))]
pub enum Grade {
    Campaign,
    Starter,
    Modest,
    Endgame,
    Any,
}

/// `lua/bridge/probe/moves.lua` declares the same shape.
#[derive(Debug, Clone, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Ware {
    Unique {
        name: String,
        variant: Option<String>,
        /// As many as the gems in its slot use.
        #[serde(default)]
        links: u32,
        /// Its price goes by a seed or by modifiers from a long list, which poe.ninja does not tell apart.
        #[serde(default)]
        varies: bool,
    },
    Gem {
        name: String,
        level: u32,
        /// From what PoB says of its kind.
        estimate: Grade,
    },
    /// An oil, an emotion, a rune or a tattoo.
    Ingredient {
        name: String,
    },
    Rare(Rolls),
    /// What nothing prices, such as quality or an eldritch implicit.
    Craft {
        grade: Grade,
    },
    /// A special copy, such as one with a certain corruption: a grade above the plain one.
    Special {
        of: Box<Ware>,
    },
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum AffixKind {
    Prefix,
    Suffix,
}

/// The affixes that a rare is wanted for, and all that could roll instead.
#[derive(Debug, Clone, Deserialize)]
pub struct Rolls {
    pub pool: Pool,
    pub wanted: Vec<Roll>,
}

#[derive(Debug, Clone, Deserialize)]
pub struct Pool {
    /// An item has one affix of a group at most. Each comes with the spawn weights of its affixes, added up.
    pub groups: Vec<(AffixKind, f64)>,
    /// For prefixes, and as much for suffixes.
    pub room: usize,
}

#[derive(Debug, Clone, Copy, Deserialize)]
pub struct Roll {
    pub kind: AffixKind,
    /// Among the pool's, from 0. None if nothing of its group rolls.
    pub group: Option<usize>,
    /// Of its tier and the better ones.
    pub weight: f64,
    pub aid: Option<Aid>,
}

/// A way to be sure of an affix.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Aid {
    /// The only way to get it.
    Bench,
    Essence,
}

/// Which tier of each modifier is advised.
#[derive(Debug, Clone, Copy, Serialize)]
pub struct Tiers {
    /// The caller's, 1 being the best.
    pub tier: Option<usize>,
    /// Otherwise how far down an affix's tiers, from 0 to 1.
    pub depth: f64,
    /// The least share of the prefixes' or suffixes' weights that an affix has, with its better tiers.
    pub rarest: f64,
    /// Of the six that an eldritch implicit has.
    pub eldritch: Option<u8>,
}
