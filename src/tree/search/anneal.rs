//! Finds the best tree under a model, by simulated annealing.
//!
//! Points, refunds and limits are not walls but prices, which rise while they are exceeded and sink while they
//! are not. The walk so stays near all of them, and the best tree within them is remembered.

use rand::rngs::Xoshiro256PlusPlus as Random;
use rand::{RngExt, SeedableRng};

use super::board::Board;
use super::model::{Model, merit, upkeep};
use super::walk::Walk;
use crate::tree::Allocation;

/// Paths and prices are brought up to date after this many moves.
const MOVES_PER_LOOK: usize = 64;
/// The longest path that one move adds.
const LONGEST_PATH: usize = 12;
const COLDEST: f32 = 0.06;
/// Of a limit's shortfall.
const LOWEST_PRICE: f32 = 0.3;
const HIGHEST_PRICE: f32 = 25.0;

pub(super) struct Task {
    pub from: Allocation,
    /// Those of `from`, in the model's units.
    pub features: Vec<f32>,
    /// The most picks that the result may have and the model's centre lacks.
    pub reach: usize,
    pub moves: usize,
    /// The first temperature, in points.
    pub heat: f32,
    /// Allocated nodes that are to go.
    pub banned: Vec<usize>,
    /// Where the prices of the limits and of a point start.
    pub prices: Prices,
    pub seed: u64,
}

#[derive(Clone)]
pub(super) struct Prices {
    /// For each feature; 1 for the objective.
    pub features: Vec<f32>,
    pub point: f32,
}

pub(super) struct Proposal {
    /// None if no tree within the points was found.
    pub tree: Option<Allocation>,
    /// For each pick, how often the walk took or dropped it once it had cooled.
    pub visits: Vec<u32>,
    pub prices: Prices,
}

/// The most of a count, priced by the method of multipliers.
struct PricedLimit {
    most: usize,
    price: f32,
}

struct Best {
    tree: Allocation,
    features: Vec<f32>,
    merit: f32,
}

impl PricedLimit {
    fn marginal(&self, count: usize, stiffness: f32) -> f32 {
        (self.price + stiffness * (count as f32 - self.most as f32)).max(0.0)
    }

    fn cost(&self, count: usize, stiffness: f32) -> f32 {
        self.marginal(count, stiffness).powi(2) / (2.0 * stiffness)
    }

    fn adjust(&mut self, count: usize) {
        let excess = (count as f32 - self.most as f32).clamp(-3.0, 3.0);
        self.price = (self.price + 0.015 * excess * self.price.max(0.5)).clamp(0.0, 4.0 * HIGHEST_PRICE);
    }
}

impl Prices {
    pub fn new(features: usize) -> Self {
        Self { features: vec![1.0; features], point: 1.0 }
    }
}

pub(super) fn anneal(board: &Board, model: &Model, task: &Task) -> Proposal {
    let random = &mut Random::seed_from_u64(task.seed);
    let mut walk = Walk::new(board, model, &task.from, &task.features);
    let mut prices: Vec<_> = task.prices.features.iter().zip(&model.fines).map(|(a, b)| a.min(*b)).collect();
    prices[0] = 1.0;
    walk.look_around(&prices, task.prices.point, 0.0, 0, random);
    for &node in &task.banned {
        if walk.tree[node].is_some() && !(walk.cut_at(node, 0.0, random) && board.keeps_distances(&walk.tree)) {
            walk.take_back();
        }
        walk.keep();
        walk.frozen[node] |= walk.tree[node].is_none();
    }

    let counts = |walk: &Walk| [walk.members.len(), walk.refunded, walk.novel];
    let mut limits = [(board.capacity, task.prices.point), (board.refunds, 0.0), (task.reach, 0.0)]
        .map(|(most, price)| PricedLimit { most, price });
    let mut visits = vec![0; board.picks.len()];
    let mut best = None;
    remember(&mut best, &mut walk, board, model, task);

    let looks = task.moves.div_ceil(MOVES_PER_LOOK);
    for look in 0..looks {
        let progress = look as f32 / looks as f32;
        // The point is the natural unit, whatever it turns out to be worth.
        let scale = limits[0].price.clamp(0.5, 2.0);
        let temperature = scale * task.heat * (COLDEST / task.heat).powf(progress);
        let stiffness = scale * (0.05 + 0.25 * progress * progress);
        let price = limits[0].marginal(walk.members.len(), stiffness);
        let radius = task.reach.min(LONGEST_PATH);
        walk.look_around(&prices, price, scale + 2.0 * temperature, radius, random);

        let energy = |walk: &Walk| {
            let rent: f32 = limits.iter().zip(counts(walk)).map(|(limit, n)| limit.cost(n, stiffness)).sum();
            merit(&walk.features, &prices) - upkeep(walk.members.len(), walk.refunded) - rent
        };
        let mut present = energy(&walk);
        for _ in 0..MOVES_PER_LOOK {
            let threshold = price * random.random_range(0.0..1.2) + 1e-3;
            let is_made = match random.random_range(0..20) {
                0..9 => walk.add_path(random),
                9..13 => walk.prune(threshold, random),
                13..18 => walk.cut(threshold, random),
                _ => walk.change_choice(random),
            };
            let least = present + temperature * random.random::<f32>().ln();
            // The slopes sift the moves, and the formula has the last word.
            let is_taken = is_made && energy(&walk) > least && board.keeps_distances(&walk.tree) && {
                walk.correct();
                energy(&walk) > least
            };
            if is_taken {
                for &(node, old) in walk.journal.iter().filter(|_| progress > 0.3) {
                    old.into_iter().chain(walk.tree[node]).for_each(|choice| visits[board.pick(node, choice)] += 1);
                }
                remember(&mut best, &mut walk, board, model, task);
                present = energy(&walk);
                walk.keep();
            } else {
                walk.take_back();
            }
        }

        limits.iter_mut().zip(counts(&walk)).for_each(|(limit, count)| limit.adjust(count));
        for (feature, price) in prices.iter_mut().enumerate().skip(1) {
            let factor = if walk.features[feature] < -1e-4 { 1.05 } else { 0.99 };
            *price = (*price * factor).clamp(LOWEST_PRICE, HIGHEST_PRICE).min(model.fines[feature]);
        }
    }

    let prices = Prices { features: prices, point: limits[0].price };
    let best = best.or_else(|| shrink(&mut walk, board, model, task, random));
    let tree = best.map(|best| polish(best, &walk.frozen, &prices, board, model, task, random));
    Proposal { tree, visits, prices }
}

/// The merit of a finished tree, if it is within the points and refunds.
fn final_merit(walk: &Walk, board: &Board, model: &Model, task: &Task) -> Option<f32> {
    let fits = walk.members.len() <= board.capacity && walk.refunded <= board.refunds && walk.novel <= task.reach;
    fits.then(|| merit(&walk.features, &model.fines) - upkeep(walk.members.len(), walk.refunded))
}

/// The walk's merit, if it is over `least` by the slopes and then by the formula too.
fn merit_over(least: f32, walk: &mut Walk, board: &Board, model: &Model, task: &Task) -> Option<f32> {
    let is_over = |walk: &Walk| final_merit(walk, board, model, task).filter(|&merit| merit > least + 1e-4);
    is_over(walk)?;
    walk.correct();
    is_over(walk)
}

fn remember(best: &mut Option<Best>, walk: &mut Walk, board: &Board, model: &Model, task: &Task) {
    let least = best.as_ref().map_or(f32::NEG_INFINITY, |best| best.merit);
    if let Some(merit) = merit_over(least, walk, board, model, task) {
        *best = Some(Best { tree: walk.tree.clone(), features: walk.features.clone(), merit });
    }
}

/// For a walk that began over its points and never got within all its limits: refunds ends of branches.
fn shrink(walk: &mut Walk, board: &Board, model: &Model, task: &Task, random: &mut Random) -> Option<Best> {
    for node in 0..walk.tree.len() {
        if walk.tree[node] != task.from[node] {
            walk.set(node, task.from[node]);
        }
    }
    let mut best = None;
    for _ in 0..task.moves {
        if best.is_none() && walk.prune(f32::MIN, random) {
            remember(&mut best, walk, board, model, task);
            walk.keep();
        }
    }
    best
}

/// Tries exchanges that stay within every limit, and keeps those that are better.
fn polish(
    mut best: Best,
    frozen: &[bool],
    prices: &Prices,
    board: &Board,
    model: &Model,
    task: &Task,
    random: &mut Random,
) -> Allocation {
    let mut walk = Walk::new(board, model, &best.tree, &best.features);
    walk.frozen.copy_from_slice(frozen);
    for attempt in 0..task.moves / 6 {
        if attempt % (2 * MOVES_PER_LOOK) == 0 {
            let free = board.capacity - walk.members.len();
            let leeway = prices.point * (1 + free) as f32 + 0.5;
            walk.look_around(&prices.features, prices.point, leeway, (free + 3).min(LONGEST_PATH), random);
        }
        let mut is_made = match random.random_range(0..8) {
            0 => walk.change_choice(random),
            1 => walk.cut(1e-3, random),
            2 => walk.cut(1e-3, random) && walk.add_path(random),
            3 => walk.add_path(random) && walk.add_path(random),
            _ => walk.add_path(random),
        };
        while is_made && walk.members.len() > board.capacity {
            is_made = walk.prune(1e-3, random);
        }
        match is_made.then(|| merit_over(best.merit, &mut walk, board, model, task)).flatten() {
            Some(merit) if board.keeps_distances(&walk.tree) => {
                best.merit = merit;
                walk.keep();
            }
            _ => walk.take_back(),
        }
    }
    walk.tree
}
