//! Rares for several slots in one search, so that they share out the resistances and attributes.

use super::design::{Design, Parts};
use crate::evaluate::Study;
use crate::judge::Judge;
use crate::model::{Result, Tweak};
use crate::search::sets::{Effort, Picks, Set, SetSearch};

const EFFORT: Effort = Effort { rounds: 4, proposals: 4, shortlist: 60, pairs: 0, exhaustive: 0, hopeless: f64::MIN };
/// Points of each resistance that a unique in place of one rare would take away, or bring.
const WITH_A_UNIQUE: [f64; 2] = [-30.0, 30.0];

struct Rares {
    slots: Vec<Parts>,
    /// For each pick: its slot, and which pick it is there.
    picks: Vec<(usize, usize)>,
}

pub struct Designs {
    /// One for each slot.
    pub best: Vec<Design>,
    /// Those that bring more or less resistance.
    pub spares: Vec<Design>,
    pub is_cut_short: bool,
}

pub async fn design(study: &Study<'_>, judge: &Judge, slots: Vec<Parts>) -> Result<Designs> {
    let own_picks = |(slot, parts): (usize, &Parts)| (0..parts.picks()).map(move |pick| (slot, pick));
    let rares = Rares { picks: slots.iter().enumerate().flat_map(own_picks).collect(), slots };
    let search = SetSearch::run(&rares, study, judge, EFFORT).await?;
    let (best, others) = (search.best(), WITH_A_UNIQUE.map(|points| search.best_with_resistance(points)));
    let (mut known, mut spares) = (rares.by_slot(&best).collect::<Vec<_>>(), Vec::new());
    for one in others.iter().flatten().flat_map(|set| rares.by_slot(set)) {
        if !known.contains(&one) {
            spares.push(rares.slots[one.0].design(&one.1));
            known.push(one);
        }
    }
    let best = rares.by_slot(&best).map(|(slot, set)| rares.slots[slot].design(&set)).collect();
    Ok(Designs { best, spares, is_cut_short: search.is_cut_short })
}

impl Rares {
    fn own(&self, set: &[usize], slot: usize) -> Set {
        set.iter().map(|&pick| self.picks[pick]).filter(|pick| pick.0 == slot).map(|pick| pick.1).collect()
    }

    fn by_slot(&self, set: &[usize]) -> impl Iterator<Item = (usize, Set)> {
        (0..self.slots.len()).map(move |slot| (slot, self.own(set, slot)))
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
        self.part(a) == self.part(b) && self.slots[self.part(a)].clash(self.picks[a].1, self.picks[b].1)
    }

    fn is_legal(&self, set: &[usize]) -> bool {
        let mut parts = set.chunk_by(|&a, &b| self.part(a) == self.part(b));
        parts.all(|picks| self.slots[self.part(picks[0])].is_legal(&self.own(picks, self.part(picks[0]))))
    }

    fn least_gain(&self, pick: usize) -> f64 {
        self.slots[self.part(pick)].least_gain(self.picks[pick].1)
    }

    fn probe(&self, set: &[usize]) -> Vec<Tweak> {
        self.by_slot(set).flat_map(|(slot, set)| self.slots[slot].probe(&set)).collect()
    }
}
