//! The search against trying every set, on a made-up character instead of PoB.

use rand::rngs::Xoshiro256PlusPlus as Random;
use rand::{RngExt, SeedableRng};

use super::{Effort, Picks, Set, SetSearch};
use crate::evaluate::Outcome;
use crate::judge::{Aim, Depth, Judge};
use crate::model::{DPS, Readout, Result, Stats, Tweak, Variant};
use crate::search::Estimator;

const MODEL_ONLY: Effort =
    Effort { rounds: 5, proposals: 12, shortlist: 40, pairs: 0, exhaustive: 0, hopeless: f64::MIN };

/// What an item has over the worn one.
#[derive(Clone, Default)]
struct Item {
    slot: usize,
    added: f64,
    increased: f64,
    fire: f64,
    strength: f64,
    /// Doubles the damage together with another such item.
    is_half_of_a_set: bool,
}

struct Stash(Vec<Item>);

impl Stash {
    fn random(seed: u64, slots: usize, each: usize) -> Self {
        let random = &mut Random::seed_from_u64(seed);
        let item = |index| Item {
            slot: index % slots,
            added: random.random_range(-10.0..14.0),
            increased: random.random_range(-0.1..0.14),
            fire: f64::from(random.random_range(-40..30)),
            strength: f64::from(random.random_range(-30..25)),
            is_half_of_a_set: false,
        };
        Self((0..slots * each).map(item).collect())
    }

    fn stats(&self, set: &[usize], padding: f64) -> Stats {
        let sum = |of: fn(&Item) -> f64| set.iter().map(|&pick| of(&self.0[pick])).sum::<f64>();
        let bonus = if sum(|item| f64::from(u8::from(item.is_half_of_a_set))) > 1.0 { 2.0 } else { 1.0 };
        let fire = 80.0 + padding + sum(|item| item.fire);
        let stats = [
            (DPS, (100.0 + sum(|item| item.added)) * (1.0 + sum(|item| item.increased)) * bonus),
            ("FireResistTotal", fire),
            ("FireResist", fire.min(75.0)),
            ("MissingFireResist", (75.0 - fire).max(0.0)),
            ("TotalEHP", 1e5 / (100.0 - fire.min(75.0))),
            ("Str", 110.0 + sum(|item| item.strength)),
            ("ReqStr", 100.0),
        ];
        stats.into_iter().map(|(name, value)| (name.to_owned(), value)).collect()
    }

    fn best_of_all(&self) -> Set {
        let mut sets = vec![Set::new()];
        for pick in 0..self.0.len() {
            let free = sets.iter().filter(|set| set.iter().all(|&other| !self.clash(pick, other)));
            sets.extend(free.map(|set| [&set[..], &[pick]].concat()).collect::<Vec<_>>());
        }
        let holds = |(_, stats): &(Set, Stats)| stats["FireResist"] >= 75.0 && stats["Str"] >= 100.0;
        let measured = sets.into_iter().map(|set| (set.clone(), self.stats(&set, 0.0)));
        measured.filter(holds).max_by(|a, b| a.1[DPS].total_cmp(&b.1[DPS])).unwrap().0
    }

    /// With how many sets it calculated.
    async fn search(&self, effort: Effort) -> (Set, usize) {
        let (aim, build) =
            (Aim { metric: Some(DPS.into()), ..Aim::default() }, Readout::of_stats(self.stats(&[], 0.0)));
        let judge = Judge::new(&aim, &build, &Default::default(), None).unwrap();
        let search = SetSearch::run(self, self, &judge, effort).await.unwrap();
        (search.best(), search.measured.len())
    }
}

impl Picks for Stash {
    fn picks(&self) -> usize {
        self.0.len()
    }

    fn clash(&self, a: usize, b: usize) -> bool {
        self.0[a].slot == self.0[b].slot
    }

    fn is_legal(&self, _: &[usize]) -> bool {
        true
    }

    fn least_gain(&self, _: usize) -> f64 {
        0.0
    }

    fn probe(&self, set: &[usize]) -> Vec<Tweak> {
        vec![Tweak::AddNodes { nodes: set.iter().map(|&pick| pick as u32).collect() }]
    }
}

impl Estimator for Stash {
    async fn estimate(&self, judge: &Judge, _: Depth, variants: &[Variant], _: f64) -> Result<Vec<Outcome>> {
        let weigh = |variant: &Variant| {
            let Variant::Probe(probe) = variant else { panic!("a search makes no real edit") };
            let Tweak::AddNodes { nodes } = &probe[0] else { panic!("a set is a list of nodes") };
            let set: Set = nodes.iter().map(|&pick| pick as usize).collect();
            Outcome::Measured(judge.read(&self.stats(&set, if probe.len() > 1 { 100.0 } else { 0.0 })).into())
        };
        Ok(variants.iter().map(weigh).collect())
    }
}

#[tokio::test]
async fn the_model_finds_the_best_of_thousands_of_sets_in_a_hundred_calculations() {
    for seed in 0..12 {
        let stash = Stash::random(seed, 6, 3);
        let (found, calculated) = stash.search(MODEL_ONLY).await;
        assert_eq!(found, stash.best_of_all(), "seed {seed}");
        assert!(calculated < 100, "seed {seed}: {calculated}");
    }
}

#[tokio::test]
async fn pairs_find_a_bonus_that_neither_item_shows_alone() {
    let mut stash = Stash::random(1, 6, 3);
    stash.0.extend([0, 1].map(|slot| Item { slot, added: -3.0, is_half_of_a_set: true, ..Item::default() }));
    let (found, _) = stash.search(Effort { pairs: 200, ..MODEL_ONLY }).await;
    assert!(found.ends_with(&[18, 19]), "{found:?}");
    assert_eq!(found, stash.best_of_all());
}

/// In each pair of picks, the second needs the first.
struct Pairs;

impl Picks for Pairs {
    fn picks(&self) -> usize {
        8
    }

    fn part(&self, pick: usize) -> usize {
        pick / 2
    }

    fn clash(&self, _: usize, _: usize) -> bool {
        false
    }

    fn is_legal(&self, set: &[usize]) -> bool {
        set.iter().all(|pick| set.contains(&(pick / 2 * 2)))
    }

    fn least_gain(&self, _: usize) -> f64 {
        0.0
    }

    fn probe(&self, _: &[usize]) -> Vec<Tweak> {
        Vec::new()
    }
}

#[test]
fn a_step_that_takes_from_one_part_and_adds_to_another_leaves_both_legal() {
    let (random, picks) = (&mut Random::seed_from_u64(0), Vec::from_iter(0..Pairs.picks()));
    let steps: Vec<_> =
        (0..500).filter_map(|_| super::anneal::neighbour(&Pairs, &vec![0, 1, 2, 3], &picks, random)).collect();
    assert!(steps.len() > 100);
    assert_eq!(steps.iter().find(|set| !Pairs.is_legal(set)), None);
}

#[tokio::test]
async fn where_something_must_be_taken_a_far_better_set_is_worth_a_small_breach() {
    let build = Readout::of_stats(Stash(Vec::new()).stats(&[], 0.0));
    let judge =
        Judge::new(&Aim { metric: Some(DPS.into()), ..Aim::default() }, &build, &Default::default(), None).unwrap();
    for (added, expected) in [(900.0, vec![0]), (50.0, Vec::new())] {
        let stash = Stash(vec![Item { added, strength: -11.0, ..Item::default() }]);
        let search = SetSearch::run(&stash, &stash, &judge, MODEL_ONLY).await.unwrap();
        assert_eq!((search.best(), search.best_at_a_price()), (Vec::new(), expected));
    }
}
