//! What each grade stands for. `docs/grades.md` has the same table.

use std::collections::{BTreeMap, HashMap};
use std::fmt;
use std::sync::LazyLock;

use serde::Deserialize;

use crate::model::names::fold;
use crate::model::ware::Tiers;
use crate::model::{Game, Grade};

const ALL: [Grade; 5] = [Grade::Campaign, Grade::Starter, Grade::Modest, Grade::Endgame, Grade::Any];
/// In divines: the most that one item costs, and what one without a price counts for in a budget.
const DEAREST: [f64; 5] = [0.02, 0.15, 2.0, 40.0, f64::INFINITY];
const USUAL_PRICE: [f64; 5] = [0.0, 0.05, 0.5, 10.0, 200.0];
/// Of so many rolled items, one has a rare's affixes.
const LONGEST_ODDS: [f64; 5] = [2e3, 3e4, 1e6, 3e8, f64::INFINITY];
/// The same where every tier is taken to be as likely as any other.
const LONGEST_EVEN_ODDS: [f64; 5] = [600.0, 8e3, 8e4, 5e6, f64::INFINITY];
const RAREST_AFFIX: [f64; 5] = [0.02, 0.01, 0.004, 0.0005, 0.0];
const TIER_DEPTH: [f64; 5] = [0.5, 0.4, 0.2, 0.08, 0.0];
const ELDRITCH_TIER: [Option<u8>; 5] = [None, Some(6), Some(4), Some(3), Some(1)];

type Names = BTreeMap<Grade, Vec<String>>;

#[derive(Deserialize)]
struct File {
    poe1: HashMap<Kind, Names>,
    poe2: HashMap<Kind, Names>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    Uniques,
    Gems,
    Ingredients,
}

#[derive(Default)]
struct Estimates {
    names: HashMap<String, Grade>,
    /// How a name begins and ends, the longest first.
    patterns: Vec<(String, String, Grade)>,
}

static ESTIMATES: LazyLock<HashMap<(Game, Kind), Estimates>> = LazyLock::new(|| {
    let File { poe1, poe2 } = serde_json::from_str(include_str!("estimates.json")).expect("the file is valid");
    let games = [(Game::Poe1, poe1), (Game::Poe2, poe2)].into_iter();
    games.flat_map(|(game, kinds)| kinds.into_iter().map(move |(kind, names)| ((game, kind), names.into()))).collect()
});

impl From<Names> for Estimates {
    fn from(names: Names) -> Self {
        let mut all = Self::default();
        for (grade, name) in names.iter().flat_map(|(&grade, names)| names.iter().map(move |name| (grade, name))) {
            match name.split_once('*') {
                Some((start, end)) => all.patterns.push((fold(start), fold(end), grade)),
                None => _ = all.names.insert(fold(name), grade),
            }
        }
        all.patterns.sort_by_key(|(start, end, _)| usize::MAX - start.len() - end.len());
        all
    }
}

/// Our own, for what has no price.
pub fn estimate(game: Game, kind: Kind, name: &str) -> Option<Grade> {
    let (Estimates { names, patterns }, name) = (&ESTIMATES[&(game, kind)], fold(name));
    let by_pattern = || patterns.iter().find(|(start, end, _)| name.starts_with(start) && name.ends_with(end));
    names.get(&name).copied().or_else(|| Some(by_pattern()?.2))
}

fn lowest(will_do: impl Fn(usize) -> bool) -> Grade {
    (0..ALL.len()).find(|&at| will_do(at)).map_or(Grade::Any, |at| ALL[at])
}

impl Grade {
    pub fn of_price(divines: f64) -> Self {
        lowest(|at| divines <= DEAREST[at])
    }

    /// Of a rare that rolls with this chance, and whose rarest affix has this share of the weights.
    pub(super) fn of_odds(chance: f64, rarest: f64, are_even: bool) -> Self {
        let longest = if are_even { LONGEST_EVEN_ODDS } else { LONGEST_ODDS };
        lowest(|at| chance * longest[at] >= 1.0 && rarest >= RAREST_AFFIX[at])
    }

    /// The highest whose usual price this sum covers.
    pub fn within(divines: f64) -> Self {
        ALL.into_iter().rfind(|grade| grade.usual_price() <= divines).unwrap_or(Self::Campaign)
    }

    pub fn usual_price(self) -> f64 {
        USUAL_PRICE[self as usize]
    }

    #[must_use]
    pub fn above(self) -> Self {
        ALL[(self as usize + 1).min(ALL.len() - 1)]
    }

    #[must_use]
    pub fn below(self) -> Self {
        ALL[(self as usize).saturating_sub(1)]
    }

    /// A `tier` of the caller's rules out the affixes that the grade with such tiers does.
    pub fn tiers(self, tier: Option<usize>) -> Tiers {
        let at = self as usize;
        let alike = tier.map_or(at, |tier| ALL.len() - tier.clamp(1, ALL.len() - 1));
        Tiers { tier, depth: TIER_DEPTH[at], rarest: RAREST_AFFIX[alike], eldritch: ELDRITCH_TIER[at] }
    }
}

impl fmt::Display for Grade {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(["campaign", "starter", "modest", "endgame", "any"][*self as usize])
    }
}
