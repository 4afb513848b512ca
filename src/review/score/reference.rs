//! What real builds reach. `bench/reference.py` writes the table, and `docs/advice.md` has the method.

use std::collections::HashMap;
use std::sync::LazyLock;

use serde::Deserialize;

use crate::model::{Game, is_infinite};

/// The reference builds are strong ones, so their median rates 0.7 and not 0.5.
const MEDIAN_LOGIT: f64 = 0.85;
/// For each interquartile range, in logarithms, that a figure lies above the median.
const LOGIT_PER_RANGE: f64 = 1.6;
/// Where the reference builds hardly differ, a small step still is no whole tier.
const NARROWEST_RANGE: f64 = 0.4;

static TABLE: LazyLock<HashMap<Game, Reference>> =
    LazyLock::new(|| serde_json::from_str(include_str!("reference.json")).expect("the shipped table is valid"));

#[derive(Deserialize)]
pub struct Reference {
    pub builds: u32,
    /// Their median level.
    pub level: u32,
    measures: HashMap<String, Spread>,
}

#[derive(Deserialize)]
pub struct Spread {
    /// A new character's.
    start: f64,
    p25: f64,
    median: f64,
    p75: f64,
}

impl Reference {
    pub fn of(game: Game) -> &'static Self {
        &TABLE[&game]
    }

    pub fn spread(&self, measure: &str) -> &Spread {
        &self.measures[measure]
    }
}

impl Spread {
    /// The median, for a character whose monsters have this share of their growth behind them.
    pub fn typical(&self, growth: f64) -> f64 {
        (log(self.start) + (log(self.median) - log(self.start)) * growth).exp()
    }

    /// From 0 to 1. It never levels off, so that a worse figure always rates lower.
    pub fn rating(&self, value: f64, growth: f64) -> f64 {
        if is_infinite(value) {
            return 1.0;
        }
        let range = (log(self.p75) - log(self.p25)).max(NARROWEST_RANGE);
        let logit = MEDIAN_LOGIT + LOGIT_PER_RANGE * (log(value) - log(self.typical(growth))) / range;
        1.0 / (1.0 + (-logit).exp())
    }
}

fn log(value: f64) -> f64 {
    value.max(1.0).ln()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::review::score::measures::MEASURES;

    #[test]
    fn every_measure_has_a_spread_that_rates_more_as_better_and_expects_less_early() {
        for (game, measure) in Game::ALL.into_iter().flat_map(|game| MEASURES.iter().map(move |one| (game, one))) {
            let spread = Reference::of(game).spread(measure.name);
            let ratings = [0.8, 1.0, 2.0, 4.0].map(|share| spread.rating(spread.median * share, 1.0));
            assert!(ratings.is_sorted_by(|a, b| a < b), "{game} {}: {ratings:?}", measure.name);
            assert!((ratings[1] - 0.7).abs() < 0.01 && spread.typical(0.5) < spread.median, "{}", measure.name);
        }
    }
}
