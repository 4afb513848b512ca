//! Rares for several slots in one search, so that they share out the resistances and attributes.

use super::design::{Design, Parts};
use crate::evaluate::Study;
use crate::judge::Judge;
use crate::model::{Result, Tweak};
use crate::search::sets::{Effort, Picks, Set, SetSearch};

const EFFORT: Effort = Effort { rounds: 5, proposals: 6, shortlist: 80, pairs: 0, exhaustive: 0, hopeless: f64::MIN };
/// Points of each resistance that a unique in place of one rare would take away, or bring.
const WITH_A_UNIQUE: [f64; 2] = [-30.0, 30.0];

/// One slot's part in the search.
pub struct Place {
    pub parts: Parts,
    /// The picks to choose from, and those to start with.
    pub picks: Set,
    pub start: Set,
    /// If the worn item may stay: what a rare must gain over it.
    pub least_gain: Option<f64>,
}

struct Rares {
    places: Vec<Place>,
    /// For each pick: its place, and which pick it is there. None keeps the worn item.
    picks: Vec<(usize, Option<usize>)>,
}

pub struct Designs {
    /// One for each slot that changes.
    pub best: Vec<Design>,
    /// Those that bring more or less resistance.
    pub spares: Vec<Design>,
    pub is_cut_short: bool,
}

impl Place {
    /// For a slot that must change, and has not been looked at.
    pub fn to_fill(parts: Parts) -> Self {
        Self { picks: (0..parts.picks()).collect(), parts, start: Set::new(), least_gain: None }
    }
}

pub async fn design(study: &Study<'_>, judge: &Judge, places: Vec<Place>) -> Result<Designs> {
    let own_picks = |(index, place): (usize, &Place)| {
        let picks = place.picks.iter().copied().map(Some).chain(place.least_gain.map(|_| None));
        picks.map(|pick| (index, pick)).collect::<Vec<_>>()
    };
    let rares = Rares { picks: places.iter().enumerate().flat_map(own_picks).collect(), places };
    let search = SetSearch::run(&rares, study, judge, EFFORT).await?;
    let must_change = rares.places.iter().all(|place| place.least_gain.is_none());
    let best = if must_change { search.best_at_a_price() } else { search.best() };
    let others = WITH_A_UNIQUE.map(|points| search.best_with_resistance(points));
    let design = |(place, set): (usize, Set)| rares.places[place].parts.design(&set);
    let mut all: indexmap::IndexSet<_> = rares.changed(&best).collect();
    let count = all.len();
    all.extend(others.iter().flatten().flat_map(|set| rares.changed(set)));
    let mut best: Vec<_> = all.into_iter().map(design).collect();
    Ok(Designs { spares: best.split_off(count), best, is_cut_short: search.is_cut_short })
}

impl Rares {
    /// None if the worn item stays.
    fn own(&self, set: &[usize], place: usize) -> Option<Set> {
        set.iter().map(|&pick| self.picks[pick]).filter(|pick| pick.0 == place).map(|pick| pick.1).collect()
    }

    fn changed(&self, set: &[usize]) -> impl Iterator<Item = (usize, Set)> {
        (0..self.places.len()).filter_map(move |place| Some((place, self.own(set, place)?)))
    }
}

impl Picks for Rares {
    fn picks(&self) -> usize {
        self.picks.len()
    }

    fn part(&self, pick: usize) -> usize {
        self.picks[pick].0
    }

    fn clash(&self, a: usize, b: usize) -> bool {
        let ((place, a), (other, b)) = (self.picks[a], self.picks[b]);
        place == other && a.zip(b).is_none_or(|(a, b)| self.places[place].parts.clash(a, b))
    }

    fn is_legal(&self, set: &[usize]) -> bool {
        set.chunk_by(|&a, &b| self.part(a) == self.part(b)).all(|picks| {
            let place = self.part(picks[0]);
            self.own(picks, place).is_none_or(|own| self.places[place].parts.is_legal(&own))
        })
    }

    fn least_gain(&self, pick: usize) -> f64 {
        let (place, own) = (&self.places[self.part(pick)], self.picks[pick].1);
        own.map_or(-place.least_gain.unwrap_or_default(), |own| place.parts.least_gain(own))
    }

    fn start(&self) -> Set {
        let is_first =
            |&pick: &usize| self.picks[pick].1.is_some_and(|own| self.places[self.part(pick)].start.contains(&own));
        (0..self.picks.len()).filter(is_first).collect()
    }

    fn probe(&self, set: &[usize]) -> Vec<Tweak> {
        self.changed(set).flat_map(|(place, set)| self.places[place].parts.probe(&set)).collect()
    }
}
