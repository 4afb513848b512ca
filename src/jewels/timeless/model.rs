//! Scores every seed of one jewel in one socket, from the weights of what it gives and takes away.

use std::cmp::Reverse;

use indexmap::IndexMap;

use super::table::{Column, Table, effects_in};
use super::weights::{Weight, Weights};
use crate::bridge::jewels::{Jewel, Line, Passive, Site};
use crate::judge::Features;
use crate::model::rounded;

/// The share of the objective that a passive point must earn, as it would earn about as much elsewhere.
pub const PRICE_OF_A_POINT: f64 = 0.01;
const SHORTLIST: usize = 24;
/// So many effects can count for more the first time: one for each bit of a byte.
const MOST_ONE_OFFS: usize = 8;

/// One seed, with the passives that are worth taking for it.
#[derive(Clone)]
pub struct SeedPlan {
    pub position: usize,
    /// Besides those on the way to the socket.
    pub extra: Vec<u32>,
    /// Of the seed and of `extra`, but not of what is the same for all seeds in the socket.
    pub estimate: Features,
}

pub struct Model<'a> {
    jewel: &'a Jewel,
    table: &'a Table,
    weights: &'a Weights<'a>,
    /// By byte.
    effects: Vec<Effect<'a>>,
}

#[derive(Default)]
struct Effect<'a> {
    replaces: bool,
    parts: Vec<Part<'a>>,
}

struct Part<'a> {
    line: &'a Line,
    weight: &'a Weight,
    /// Which roll scales it, from 0, and its best roll.
    roll: Option<(usize, f64)>,
}

/// An effect in one number each, for the loop over all seeds.
#[derive(Clone, Copy, Default)]
struct Worth {
    fixed: f64,
    per_roll: [f64; 2],
    /// What it gives beyond `fixed` the first time.
    one_off: f64,
    bit: u8,
}

/// Which limits fail, a bit for each of the first ones.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct Failing(u128);

impl Failing {
    pub fn of(features: &Features) -> Self {
        Self((0..u128::BITS).zip(&features[1..]).filter(|(_, margin)| **margin < -1e-9).map(|(bit, _)| 1 << bit).sum())
    }

    /// Of a change: its objective, with credit for what it gives to the limits that fail.
    fn worth(self, effect: &Features) -> f64 {
        let mended = (0..u128::BITS).zip(effect.iter().skip(1)).filter(|(bit, _)| self.0 >> bit & 1 == 1);
        effect.objective() + mended.map(|(_, margin)| margin * 0.5).sum::<f64>()
    }
}

impl Part<'_> {
    /// How many times the line that was weighed it is with these rolls, or without any at its best.
    fn share(&self, rolls: &[u8]) -> f64 {
        let roll = self.roll.and_then(|(index, best)| Some(f64::from(*rolls.get(index)?) / best));
        roll.unwrap_or(1.0) * self.line.size / self.weight.size
    }
}

impl<'a> Model<'a> {
    /// Lines that need more than this `devotion` count for nothing.
    pub fn new(jewel: &'a Jewel, table: &'a Table, weights: &'a Weights<'a>, devotion: f64) -> Self {
        let mut effects: Vec<_> = (0..=u8::MAX).map(|_| Effect::default()).collect();
        for effect in &jewel.effects {
            let parts = effect.lines.iter().filter(|line| line.devotion <= devotion).map(|line| Part {
                line,
                weight: weights.line(line),
                roll: line.roll.map(|index| index - 1).zip(line.best_roll).filter(|&(index, _)| index < 2),
            });
            let parts = parts.filter(|part| !part.weight.first.is_nothing()).collect();
            effects[usize::from(effect.byte)] = Effect { replaces: effect.replaces || jewel.has_rolls, parts };
        }
        Self { jewel, table, weights, effects }
    }

    /// The best seeds with at most `points` more passives, by the objective and by what mends the failing guards.
    pub fn best(&self, site: &Site, points: usize, failing: Failing) -> Vec<SeedPlan> {
        let scores = self.scores(site, points, failing);
        let mut best: Vec<(f64, usize)> = Vec::with_capacity(SHORTLIST + 1);
        let mut least = f64::MIN;
        for (position, &score) in scores.iter().enumerate() {
            // Sums that differ only in their last digits are ties, which the lower seed wins.
            if score > least {
                best.insert(best.partition_point(|&(other, _)| other + 1e-9 >= score), (score, position));
                best.truncate(SHORTLIST);
                least = best.get(SHORTLIST - 1).map_or(least, |&(score, _)| score + 1e-9);
            }
        }
        best.into_iter().map(|(_, position)| self.plan(site, position, points, failing)).collect()
    }

    fn worths(&self, failing: Failing) -> Vec<Worth> {
        let mut worths = vec![Worth::default(); self.effects.len()];
        for (worth, effect) in worths.iter_mut().zip(&self.effects) {
            for part in &effect.parts {
                let (first, further) = (failing.worth(&part.weight.first), failing.worth(&part.weight.further));
                let share = part.share(&[]);
                match part.roll {
                    Some((index, best)) => worth.per_roll[index] += share * (first + further) / 2.0 / best,
                    None if self.jewel.has_rolls => worth.fixed += share * (first + further) / 2.0,
                    None => {
                        (worth.fixed, worth.one_off) = (worth.fixed + share * further, worth.one_off + first - further)
                    }
                }
            }
        }
        let mut by_one_off: Vec<_> = worths.iter_mut().filter(|worth| worth.one_off > 1e-9).collect();
        by_one_off.sort_by_key(|worth| Reverse(rounded(worth.one_off)));
        by_one_off.into_iter().zip(0..MOST_ONE_OFFS).for_each(|(worth, place)| worth.bit = 1 << place);
        worths
    }

    /// An estimate for every seed. It takes each notable in reach that pays for its own path.
    fn scores(&self, site: &Site, points: usize, failing: Failing) -> Vec<f64> {
        let worths = self.worths(failing);
        let (mut scores, mut one_offs) = (vec![0.0; self.jewel.seed_count], vec![0; self.jewel.seed_count]);
        for passive in site.held.iter().chain(site.open.iter().filter(|open| open.path.len() <= points)) {
            let Some(column) = self.table.column(passive.column) else { continue };
            let (own, price) =
                (failing.worth(&self.weights.passive(passive.id)), passive.path.len() as f64 * PRICE_OF_A_POINT);
            let is_held = passive.path.is_empty();
            if self.jewel.has_rolls {
                add_rolled(&mut scores, column, &worths, price, if is_held { f64::MIN } else { 0.0 });
                continue;
            }
            let by_byte = worths.iter().zip(&self.effects).map(|(worth, effect)| {
                let value = worth.fixed - price + if effect.replaces { 0.0 } else { own };
                if is_held || value + worth.one_off > 0.0 { (value, worth.bit) } else { (0.0, 0) }
            });
            add_fixed(&mut scores, &mut one_offs, &column.bytes, &by_byte.collect::<Vec<_>>());
        }
        let bits: Vec<_> = worths.iter().filter(|worth| worth.bit != 0).collect();
        let sum = |set: u8| bits.iter().filter(|worth| worth.bit & set != 0).map(|worth| worth.one_off).sum();
        let sums: Vec<f64> = (0..=u8::MAX).map(sum).collect();
        scores.iter_mut().zip(one_offs).for_each(|(score, set)| *score += sums[usize::from(set)]);
        scores
    }

    fn entry(&self, passive: &Passive, position: usize) -> &'a [u8] {
        self.table.column(passive.column).map_or(&[], |column| column.entry(position))
    }

    /// Adds what the seed makes of a passive to `copies`, by line, and returns what that is worth.
    fn conquer(&self, passive: &Passive, position: usize, copies: &mut IndexMap<&'a str, f64>) -> Features {
        let (mut worth, mut is_replaced) = (Features::default(), false);
        for (byte, rolls) in effects_in(self.entry(passive, position)) {
            let effect = &self.effects[usize::from(byte)];
            is_replaced |= effect.replaces;
            for part in &effect.parts {
                let (had, share) = (copies.entry(&part.line.shape).or_default(), part.share(rolls));
                let first = (1.0 - *had).clamp(0.0, share);
                worth.add_times(&part.weight.first, first);
                worth.add_times(&part.weight.further, share - first);
                *had += share;
            }
        }
        if is_replaced { worth } else { worth + &self.weights.passive(passive.id) }
    }

    /// Takes the notables that give most for their points, while they pay for them.
    pub fn plan(&self, site: &Site, position: usize, points: usize, failing: Failing) -> SeedPlan {
        let (mut plan, mut copies) =
            (SeedPlan { position, extra: Vec::new(), estimate: Features::default() }, IndexMap::new());
        for passive in &site.held {
            plan.estimate += &self.conquer(passive, position, &mut copies);
        }
        loop {
            let offers = site.open.iter().filter_map(|goal| {
                let way: Vec<_> = goal.path.iter().filter(|id| !plan.extra.contains(id)).copied().collect();
                (!way.is_empty() && plan.extra.len() + way.len() <= points).then_some(())?;
                let (mut copies, mut gain) = (copies.clone(), Features::default());
                for passive in site.open.iter().filter(|passive| way.contains(&passive.id)) {
                    gain += &self.conquer(passive, position, &mut copies);
                }
                let per_point = failing.worth(&gain) / way.len() as f64;
                (per_point > PRICE_OF_A_POINT).then_some((rounded(per_point), way, gain, copies))
            });
            let Some((_, way, gain, more)) = offers.max_by_key(|offer| offer.0) else { return plan };
            plan.extra.extend(way);
            (plan.estimate, copies) = (plan.estimate + &gain, more);
        }
    }

    /// The lines of a plan that help the objective most, such as `3x 5% chance to deal Double Damage`.
    pub fn highlights(&self, site: &Site, plan: &SeedPlan, most: usize) -> Vec<String> {
        let mut lines: IndexMap<String, (usize, f64)> = IndexMap::new();
        for passive in site.held.iter().chain(site.open.iter().filter(|open| plan.extra.contains(&open.id))) {
            for (byte, rolls) in effects_in(self.entry(passive, plan.position)) {
                for part in
                    self.effects[usize::from(byte)].parts.iter().filter(|part| part.weight.first.objective() > 1e-9)
                {
                    let text = if part.roll.is_some() { without_roll(&part.line.text) } else { part.line.text.clone() };
                    let (count, worth) = lines.entry(text).or_default();
                    (*count, *worth) = (*count + 1, *worth + part.weight.first.objective() * part.share(rolls));
                }
            }
        }
        lines.sort_by_cached_key(|_, &(_, worth)| Reverse(rounded(worth)));
        let line = |(text, (count, _))| if count > 1 { format!("{count}x {text}") } else { text };
        lines.into_iter().take(most).map(line).collect()
    }
}

/// A line's text has its best roll, which this seed need not have.
fn without_roll(text: &str) -> String {
    let words = text.split(' ').filter(|word| !word.contains(|letter: char| letter.is_ascii_digit()));
    words.collect::<Vec<_>>().join(" ").trim_start_matches("to ").to_owned()
}

// These two run millions of times, in unoptimised builds too, where iterators cost ten times as much as an index.

fn add_fixed(scores: &mut [f64], one_offs: &mut [u8], bytes: &[u8], by_byte: &[(f64, u8)]) {
    let mut seed = 0;
    while seed < scores.len() {
        let (value, bit) = by_byte[bytes[seed] as usize];
        scores[seed] += value;
        one_offs[seed] |= bit;
        seed += 1;
    }
}

fn add_rolled(scores: &mut [f64], column: &Column, worths: &[Worth], price: f64, least: f64) {
    let (bytes, starts) = (&column.bytes[..], &column.starts[..]);
    let mut seed = 0;
    while seed < scores.len() {
        let (start, end) = (starts[seed] as usize, starts[seed + 1] as usize);
        let (count, mut at, mut value) = ((end - start) / 2, start, -price);
        while at < start + count {
            let worth = &worths[bytes[at] as usize];
            value += worth.fixed + worth.per_roll[0] * bytes[at + count] as f64;
            if end - start == 3 {
                value += worth.per_roll[1] * bytes[at + 2] as f64;
            }
            at += 1;
        }
        scores[seed] += if value > least { value } else { least };
        seed += 1;
    }
}
