//! The best sets under a model in which each pick adds a fixed amount to every feature.

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::panic::resume_unwind;

use rand::rngs::Xoshiro256PlusPlus as Random;
use rand::{RngExt, SeedableRng};

use super::{Picks, Set};
use crate::judge::{Features, Judge, Standing};
use crate::model::rounded;

const RESTARTS: u64 = 4;
const STEPS_A_PICK: usize = 40;
const STEPS: (usize, usize) = (1500, 15_000);
/// From the start of a run to its end. A low penalty lets the walk take one item of a pair before the other.
const TEMPERATURE: (f64, f64) = (0.05, 0.001);
const STRICTNESS: (f64, f64) = (0.025, 2.0);

/// How many picks go, and how many come.
const CHANGES: [(usize, usize); 10] = [(0, 1), (0, 1), (0, 1), (0, 1), (0, 2), (0, 2), (1, 0), (1, 1), (1, 1), (2, 1)];

#[derive(Clone)]
pub struct Model {
    /// The features of the empty set.
    pub origin: Features,
    /// None for a pick that has not been measured, or must not be taken.
    pub effects: Vec<Option<Features>>,
}

impl Model {
    pub fn features(&self, set: &[usize]) -> Features {
        let mut features = self.origin.clone();
        for effect in set.iter().filter_map(|&pick| self.effects[pick].as_ref()) {
            features += effect;
        }
        features
    }

    /// The features of `to`, from those of a set that is much like it.
    fn moved(&self, features: &Features, from: &Set, to: &Set) -> Features {
        let mut features = features.clone();
        for (own, other, sign) in [(from, to, -1.0), (to, from, 1.0)] {
            let differing = own.iter().filter(|pick| other.binary_search(pick).is_err());
            differing
                .filter_map(|&pick| self.effects[pick].as_ref())
                .for_each(|effect| features.add_times(effect, sign));
        }
        features
    }

    pub fn standing(&self, space: &impl Picks, judge: &Judge, set: &[usize]) -> Standing {
        space.over_thresholds(set, judge.weigh(&self.features(set)))
    }

    /// Up to `count` legal sets, best first. The same model always gives the same ones.
    pub fn best_sets(&self, space: &impl Picks, judge: &Judge, start: &Set, count: usize) -> Vec<Set> {
        let does_something = |&pick: &usize| self.effects[pick].as_ref().is_some_and(|effect| !effect.is_nothing());
        let picks: Vec<_> = (0..space.picks()).filter(does_something).collect();
        let run = |seed| self.anneal(space, judge, start, &picks, count, seed);
        let best: BTreeSet<_> = std::thread::scope(|scope| {
            let runs: Vec<_> = (0..RESTARTS).map(|seed| scope.spawn(move || run(seed))).collect();
            runs.into_iter().flat_map(|one| one.join().unwrap_or_else(|panic| resume_unwind(panic))).collect()
        });
        best.into_iter().take(count).map(|(_, set)| set).collect()
    }

    /// The best `count` sets that one run comes by.
    fn anneal(
        &self,
        space: &impl Picks,
        judge: &Judge,
        start: &Set,
        picks: &[usize],
        count: usize,
        seed: u64,
    ) -> BTreeSet<(Reverse<i64>, Set)> {
        let steps = if picks.is_empty() { 0 } else { (STEPS_A_PICK * picks.len()).clamp(STEPS.0, STEPS.1) };
        let (random, mut best) = (&mut Random::seed_from_u64(seed), BTreeSet::new());
        let (mut set, mut now) = (start.clone(), self.standing(space, judge, start));
        let mut features = self.features(start);
        for step in 0..steps {
            let Some(next) = neighbour(space, &set, picks, random) else { continue };
            let moved = self.moved(&features, &set, &next);
            let then = space.over_thresholds(&next, judge.weigh(&moved));
            // Just short of a floor is as bad as well short of it, if it keeps a set from being advised.
            let rank = Reverse(rounded(then.merit() - if then.holds() { 0.0 } else { 0.03 }));
            if best.len() < count || best.last().is_some_and(|(last, _)| rank < *last) {
                best.insert((rank, next.clone()));
                if best.len() > count {
                    best.pop_last();
                }
            }
            let [strictness, temperature] =
                [STRICTNESS, TEMPERATURE].map(|(from, to)| from * (to / from).powf(step as f64 / steps as f64));
            let rise = then.merit_at(strictness) - now.merit_at(strictness);
            if rise >= 0.0 || random.random::<f64>() < (rise / temperature).exp() {
                (set, now, features) = (next, then, moved);
            }
        }
        best
    }
}

/// The set with up to two picks fewer and up to two more, in place of as many others as must go.
pub(super) fn neighbour(space: &impl Picks, set: &Set, picks: &[usize], random: &mut Random) -> Option<Set> {
    let (mut next, (fewer, more)) = (set.clone(), CHANGES[random.random_range(0..CHANGES.len())]);
    let take_one = |_| space.part(next.remove(random.random_range(0..next.len())));
    let thinned: Vec<_> = (0..fewer.min(set.len())).map(take_one).collect();
    for _ in 0..more {
        let pick = picks[random.random_range(0..picks.len())];
        let (mut near, far): (Set, Set) = next.iter().partition(|&&other| space.part(other) == space.part(pick));
        near = space.with(&near, pick);
        while !space.is_legal(&near) {
            let others: Vec<_> = (0..near.len()).filter(|&at| near[at] != pick).collect();
            near.remove(*others.get(random.random_range(0..others.len().max(1)))?);
        }
        next = [near, far].concat();
        next.sort_unstable();
    }
    // What is left of a part may have depended on the pick that went, as an affix does on its base.
    let rest: Set = next.iter().copied().filter(|&pick| thinned.contains(&space.part(pick))).collect();
    space.is_legal(&rest).then_some(next)
}
