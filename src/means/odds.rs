//! How seldom a rare's affixes roll together.
//!
//! An item is rolled as by a Chaos Orb. Its affixes are drawn one by one, by their spawn weights, from the groups that
//! it lacks and the kinds that it has room for. One wanted affix may come from an essence before that, or from the
//! bench after it, if the rolls leave it a place.

use std::collections::HashMap;

use indexmap::IndexSet;
use parking_lot::Mutex;

use crate::model::Grade;
use crate::model::ware::{AffixKind, Aid, Pool, Roll, Rolls};

const KINDS: [AffixKind; 2] = [AffixKind::Prefix, AffixKind::Suffix];
/// How often an item gets each number of affixes: a jewel, and what has room for six.
const JEWEL_COUNTS: [f64; 7] = [0.0, 0.0, 0.0, 13.0, 7.0, 0.0, 0.0];
const COUNTS: [f64; 7] = [0.0, 0.0, 0.0, 0.0, 8.0, 3.0, 1.0];
/// Real spawn weights are in the hundreds. PoB2 has only 0 and 1 for each tier.
const MOST_EVEN_WEIGHT: f64 = 100.0;
/// With so many groups, it hardly matters that a drawn one leaves the pool.
const DILUTED_GROUPS: usize = 200;

/// Groups that are alike.
struct Class {
    /// Of each.
    weight: f64,
    /// The part of that which does not spoil the item.
    good: f64,
    count: u8,
    is_needed: bool,
}

/// The prefixes, or the suffixes, that have been drawn.
struct State {
    drawn: usize,
    /// The weight that the next is drawn from.
    left: f64,
    will_do: bool,
    /// Later states, each with the weight that leads there.
    next: Vec<(usize, f64)>,
}

/// The kind and the aid of each rolled affix of an item.
type Shape = Vec<(AffixKind, Option<Aid>)>;

/// Answers in well under a microsecond, for a search. It leaves out that a drawn group makes the others likelier, so it
/// errs towards a higher grade.
pub struct QuickOdds {
    pub pool: Pool,
    totals: [f64; 2],
    /// What the shares of the rolled affixes are multiplied by, for each kind and aid of them.
    factors: Mutex<HashMap<Shape, f64>>,
}

impl Pool {
    fn totals(&self) -> [f64; 2] {
        KINDS.map(|kind| self.groups.iter().filter(|group| group.0 == kind).map(|group| group.1).sum())
    }

    /// Every tier counts alike, so odds only reflect the number of affixes and their tiers.
    pub fn is_even(&self) -> bool {
        self.groups.iter().all(|group| group.1 < MOST_EVEN_WEIGHT)
    }

    /// Every way to draw affixes of one kind that can still give the wanted ones, the shortest first.
    fn states(&self, kind: AffixKind, wanted: &[Roll]) -> Vec<State> {
        let own = || wanted.iter().filter(|roll| roll.kind == kind);
        let [given, crafted] = [Aid::Essence, Aid::Bench].map(|aid| own().filter(|roll| roll.aid == Some(aid)).count());
        let mut classes = Vec::new();
        for roll in own().filter(|roll| roll.aid != Some(Aid::Essence)) {
            let good = if roll.aid.is_none() { roll.weight } else { 0.0 };
            let weight = roll.group.map_or(good, |group| self.groups[group].1);
            classes.push(Class { weight, good, count: 1, is_needed: roll.aid.is_none() });
        }
        let (named, is_free) = (classes.len(), |at: usize| wanted.iter().all(|roll| roll.group != Some(at)));
        for (_, &(_, weight)) in self.groups.iter().enumerate().filter(|(at, group)| group.0 == kind && is_free(*at)) {
            match classes[named..].iter_mut().find(|class| class.weight == weight) {
                Some(class) => class.count += 1,
                None => classes.push(Class { weight, good: weight, count: 1, is_needed: false }),
            }
        }

        let (mut known, mut states) = (IndexSet::from([vec![0u8; classes.len()]]), Vec::new());
        while let Some(taken) = known.get_index(states.len()).cloned() {
            let left = || classes.iter().zip(&taken).map(|(class, taken)| (class, f64::from(class.count - taken)));
            let drawn = given + taken.iter().map(|&taken| usize::from(taken)).sum::<usize>();
            let lacking = left().filter(|(class, left)| class.is_needed && *left > 0.0).count();
            let has_room = |class: &Class| drawn + lacking + crafted + usize::from(!class.is_needed) <= self.room;
            let open = left().enumerate().filter(|(_, (class, left))| class.good * left > 0.0 && has_room(class));
            let next = open.map(|(at, (class, left))| {
                let mut more = taken.clone();
                more[at] += 1;
                (known.insert_full(more).0, class.good * left)
            });
            states.push(State {
                next: next.collect(),
                drawn,
                left: if drawn < self.room { left().map(|(class, left)| class.weight * left).sum() } else { 0.0 },
                will_do: lacking == 0 && drawn + crafted <= self.room,
            });
        }
        states
    }

    /// With each of `wanted` got by its `aid`, or else rolled.
    fn chance(&self, wanted: &[Roll]) -> f64 {
        let [prefixes, suffixes] = KINDS.map(|kind| self.states(kind, wanted));
        let counts = if self.room < 3 { JEWEL_COUNTS } else { COUNTS };
        let (mut reached, mut chance) = (vec![vec![0.0; suffixes.len()]; prefixes.len()], 0.0);
        reached[0][0] = 1.0;
        for (p, prefix) in prefixes.iter().enumerate() {
            for (s, suffix) in suffixes.iter().enumerate() {
                let (here, drawn, left) = (reached[p][s], prefix.drawn + suffix.drawn, prefix.left + suffix.left);
                if here == 0.0 {
                    continue;
                }
                let ends = if left > 0.0 { counts[drawn] / counts[drawn..].iter().sum::<f64>() } else { 1.0 };
                chance += if prefix.will_do && suffix.will_do { here * ends } else { 0.0 };
                let goes_on = here * (1.0 - ends) / left;
                prefix.next.iter().for_each(|&(next, weight)| reached[next][s] += goes_on * weight);
                suffix.next.iter().for_each(|&(next, weight)| reached[p][next] += goes_on * weight);
            }
        }
        chance
    }
}

fn share(roll: &Roll, totals: [f64; 2]) -> f64 {
    roll.weight / totals[roll.kind as usize]
}

/// The one affix that does not have to roll: the first bench craft, or else the rarest that an essence gives.
fn aided(wanted: &[Roll], totals: [f64; 2]) -> Option<usize> {
    let by = |aid| wanted.iter().enumerate().filter(move |(_, roll)| roll.aid == Some(aid));
    let rarest = || by(Aid::Essence).min_by(|a, b| share(a.1, totals).total_cmp(&share(b.1, totals)));
    by(Aid::Bench).next().or_else(rarest).map(|(at, _)| at)
}

fn with_one_aid(wanted: &[Roll], totals: [f64; 2]) -> Vec<Roll> {
    let aided = aided(wanted, totals);
    let counted = wanted.iter().enumerate().filter(|&(at, roll)| roll.aid != Some(Aid::Bench) || aided == Some(at));
    counted.map(|(at, roll)| Roll { aid: roll.aid.filter(|_| aided == Some(at)), ..*roll }).collect()
}

/// An essence does not make a rare affix a cheap one.
fn grade(chance: f64, wanted: &[Roll], pool: &Pool, totals: [f64; 2]) -> Grade {
    let shares = wanted.iter().filter(|roll| roll.aid != Some(Aid::Bench)).map(|roll| share(roll, totals));
    Grade::of_odds(chance, shares.fold(1.0, f64::min), pool.is_even())
}

impl Rolls {
    /// The place of the affix that the odds take from an essence.
    pub fn by_essence(&self) -> Option<usize> {
        aided(&self.wanted, self.pool.totals()).filter(|&at| self.wanted[at].aid == Some(Aid::Essence))
    }

    /// The chance that one rolled item has them all, and the grade that comes of it.
    pub fn odds(&self) -> (f64, Grade) {
        let totals = self.pool.totals();
        let chance = self.pool.chance(&with_one_aid(&self.wanted, totals));
        (chance, grade(chance, &self.wanted, &self.pool, totals))
    }
}

impl QuickOdds {
    pub fn new(pool: Pool) -> Self {
        Self { totals: pool.totals(), pool, factors: Mutex::default() }
    }

    pub fn grade(&self, wanted: &[Roll]) -> Grade {
        let rolls = with_one_aid(wanted, self.totals);
        let mut shape: Vec<_> = rolls.iter().map(|roll| (roll.kind, roll.aid)).collect();
        shape.sort_unstable();
        let factor = *self.factors.lock().entry(shape).or_insert_with_key(|shape| self.factor(shape));
        let shares = rolls.iter().filter(|roll| roll.aid.is_none()).map(|roll| share(roll, self.totals));
        grade(factor * shares.product::<f64>(), wanted, &self.pool, self.totals)
    }

    fn factor(&self, shape: &[(AffixKind, Option<Aid>)]) -> f64 {
        let weight = |kind| self.totals[kind as usize] / DILUTED_GROUPS as f64;
        let groups = KINDS.map(|kind| vec![(kind, weight(kind)); DILUTED_GROUPS]).concat();
        let rolls: Vec<_> =
            shape.iter().map(|&(kind, aid)| Roll { kind, group: None, weight: weight(kind), aid }).collect();
        let rolled = rolls.iter().filter(|roll| roll.aid.is_none()).count();
        Pool { groups, room: self.pool.room }.chance(&rolls) * (DILUTED_GROUPS as f64).powi(rolled as i32)
    }
}
