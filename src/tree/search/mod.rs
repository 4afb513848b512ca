//! The tree optimiser. A calculation takes milliseconds and a move on the graph microseconds, so the search
//! plans on a model of the trees around a measured one, and lets the scorer judge each plan.
//! `docs/optimiser.md` describes the method.

mod anneal;
mod board;
mod catalogue;
mod greedy;
mod model;
mod rounds;
mod survey;
#[cfg(test)]
mod tests;
mod walk;

use std::sync::Arc;

use self::board::Board;
pub use self::board::Freedom;
use self::catalogue::Catalogue;
use self::survey::Survey;
use super::{Allocation, Graph};
use crate::judge::{Duty, Limit};
use crate::model::{Error, Result};

/// Calculations that probing leaves for judging the last proposals.
const RESERVE: usize = 12;
/// Planning a round on the formula takes as long as this many calculations, and counts so against their limit.
const COST_OF_A_ROUND: usize = 30;
/// Of a guard that is priced. Small, as one loss of life shows in seven guards.
const PREFERENCE_WEIGHT: f32 = 1.0 / 6.0;

/// The source of every number.
pub trait Scorer {
    /// One score for each trial. Unless `is_urgent`, those that there is no time for are skipped.
    fn score(&mut self, trials: &[Trial], is_urgent: bool) -> Result<Vec<Score>>;

    /// Is told of the picks before anything else, those that do the same together.
    fn meet(&mut self, _kinds: Vec<Vec<Step>>) -> Result<()> {
        Ok(())
    }

    /// What the formula says around a trial, if there is a formula, and how many calculations that took.
    fn chart(&mut self, _centre: Trial, _steps: Vec<Step>) -> Result<(Option<Chart>, usize)> {
        Ok((None, 0))
    }

    /// False if the tree breaks something that no limit shows. The search then ends, to begin again with more limits.
    fn approves(&mut self, tree: &Allocation) -> Result<bool>;
    /// The share of the time that has gone; 1 or more when the search is to stop.
    fn time_spent(&self) -> f32;
}

/// A node, and the choice that it gets.
pub type Step = (usize, Option<u8>);

/// The formula around one trial.
pub struct Chart {
    /// One for each step.
    pub guesses: Vec<Guess>,
    pub terrain: Arc<dyn Terrain>,
}

pub struct Guess {
    /// On each feature.
    pub effect: Vec<f32>,
    /// Why it may be wrong. Equal for steps that make PoB take the same other branches.
    pub doubt: Option<u32>,
}

pub trait Terrain: Send + Sync {
    /// In microseconds. Right unless PoB would take another branch than at the centre.
    fn features(&self, tree: &Allocation) -> Vec<f32>;
}

/// A tree, connected or not, with modifier lines on top.
#[derive(Clone)]
pub struct Trial {
    pub tree: Allocation,
    pub lines: Vec<String>,
}

pub enum Score {
    /// The objective, then the margin over each limit: the quantities that the search takes to add up over passives.
    Measured(Vec<f32>),
    Failed,
    Skipped,
}

#[derive(Clone, Copy)]
pub struct Effort {
    pub max_calculations: Option<usize>,
    pub seed: u64,
    /// Does not change the result.
    pub threads: usize,
    pub is_greedy: bool,
}

pub struct Findings {
    /// Each better than the one before, and all within the points. Empty if none is better than the starting tree.
    pub trees: Vec<Allocation>,
    /// The last that the scorer approved.
    pub approved: Option<Allocation>,
    /// The best keeps every limit that must hold.
    pub holds: bool,
    pub calculations: usize,
    /// Of `max_calculations`.
    pub used: usize,
    /// The search ran out of ideas before it ran out of time.
    pub is_exhausted: bool,
}

/// `from` is the graph's own tree, or one that an earlier search reached from it.
pub fn run(
    graph: &Graph,
    freedom: &Freedom,
    from: Allocation,
    limits: &[Limit],
    effort: Effort,
    scorer: &mut dyn Scorer,
) -> Result<Findings> {
    let board = &Board::new(graph, freedom);
    let mut meter = Meter { scorer, used: 0, for_planning: 0, most: effort.max_calculations.unwrap_or(usize::MAX) };
    let Some(Score::Measured(features)) = meter.judge(&[Trial { tree: from.clone(), lines: vec![] }])?.pop() else {
        return Err(Error::engine("Path of Building could not calculate the starting tree."));
    };
    let centre = Scored { tree: from, features };
    let mut search = Search {
        survey: Survey::new(board, limits, Catalogue::new(graph, board), &mut meter)?,
        interest: vec![0.0; board.picks.len()],
        records: Vec::new(),
        centre: centre.clone(),
        board,
        approved: None,
        limits,
        effort,
        meter,
    };
    search.note(&centre);
    if effort.is_greedy { search.add_greedily() } else { search.improve() }?;
    Ok(Findings {
        calculations: search.meter.used - search.meter.for_planning,
        used: search.meter.used,
        is_exhausted: !search.meter.is_over(),
        holds: search.records.last().is_some_and(|best| search.standing(best).0 >= 0.0),
        approved: search.approved,
        trees: search.records.into_iter().map(|record| record.tree).filter(|tree| *tree != board.start).collect(),
    })
}

struct Search<'a> {
    board: &'a Board,
    limits: &'a [Limit],
    approved: Option<Allocation>,
    effort: Effort,
    meter: Meter<'a>,
    survey: Survey<'a>,
    /// The tree that the search is working from. It may break limits.
    centre: Scored,
    /// The best tree so far, after the ones that it replaced.
    records: Vec<Scored>,
    /// For each pick, from 0 to 1, how much it matters to know its worth exactly.
    interest: Vec<f32>,
}

#[derive(Clone)]
struct Scored {
    tree: Allocation,
    features: Vec<f32>,
}

/// The scorer, within a budget of calculations.
struct Meter<'a> {
    scorer: &'a mut dyn Scorer,
    used: usize,
    /// The part of that which was no calculation.
    for_planning: usize,
    most: usize,
}

impl Meter<'_> {
    fn spent(&self) -> f32 {
        self.scorer.time_spent().max((self.used + RESERVE) as f32 / self.most as f32)
    }

    fn is_over(&self) -> bool {
        self.spent() >= 1.0
    }

    /// Scores as many of the trials as there is time for.
    fn probe(&mut self, trials: &[Trial]) -> Result<Vec<Score>> {
        self.score(trials, self.most.saturating_sub(self.used + RESERVE), false)
    }

    /// Scores a few trials, even if time is up.
    fn judge(&mut self, trials: &[Trial]) -> Result<Vec<Score>> {
        self.score(trials, self.most - self.used, true)
    }

    fn count_a_round(&mut self) {
        let cost = COST_OF_A_ROUND.min(self.most.saturating_sub(self.used + RESERVE));
        (self.used, self.for_planning) = (self.used + cost, self.for_planning + cost);
    }

    fn chart(&mut self, centre: Trial, steps: Vec<Step>) -> Result<Option<Chart>> {
        let (chart, calculations) = self.scorer.chart(centre, steps)?;
        self.used = (self.used + calculations).min(self.most);
        Ok(chart)
    }

    fn score(&mut self, trials: &[Trial], allowed: usize, is_urgent: bool) -> Result<Vec<Score>> {
        let mut scores = self.scorer.score(&trials[..allowed.min(trials.len())], is_urgent)?;
        self.used += scores.iter().filter(|score| !matches!(score, Score::Skipped)).count();
        scores.resize_with(trials.len(), || Score::Skipped);
        Ok(scores)
    }
}

impl Search<'_> {
    /// Has the scorer calculate trees, and keeps any that is the best so far.
    fn judge(&mut self, trees: Vec<Allocation>) -> Result<Vec<Option<Scored>>> {
        let trials: Vec<_> = trees.into_iter().map(|tree| Trial { tree, lines: Vec::new() }).collect();
        let scores = self.meter.judge(&trials)?;
        let scored = trials.into_iter().zip(scores).map(|(trial, score)| match score {
            Score::Measured(features) => Some(Scored { tree: trial.tree, features }),
            _ => None,
        });
        let scored: Vec<_> = scored.collect();
        scored.iter().flatten().for_each(|tree| self.note(tree));
        Ok(scored)
    }

    fn note(&mut self, candidate: &Scored) {
        let fits = self.board.members(&candidate.tree).count() <= self.board.capacity;
        if fits && self.records.last().is_none_or(|best| self.standing(candidate) > self.standing(best)) {
            self.records.push(candidate.clone());
        }
    }

    /// Whether the search may go on from its best tree.
    fn seek_approval(&mut self) -> Result<bool> {
        let is_new = |best: &&Scored| self.approved.as_ref() != Some(&best.tree) && self.standing(best).0 >= 0.0;
        let Some(best) = self.records.last().filter(is_new).map(|best| best.tree.clone()) else { return Ok(true) };
        let is_approved = self.meter.scorer.approves(&best)?;
        self.approved = is_approved.then_some(best).or(self.approved.take());
        Ok(is_approved)
    }

    fn meets_limits(&self, scored: &Scored) -> bool {
        self.standing(scored) >= (0.0, 0.0, f32::MIN)
    }

    /// Guards come first, then targets, then the objective.
    fn standing(&self, scored: &Scored) -> (f32, f32, f32) {
        let slack = |duty: Duty| {
            let limits = self.limits.iter().zip(&scored.features[1..]);
            let short = limits.filter(|(limit, slack)| limit.duty == duty && **slack < 0.0);
            short.map(|(_, &slack)| slack - 0.02).sum::<f32>()
        };
        // A refund that gains next to nothing is not worth its cost.
        let refunds = self.board.refunded(&scored.tree) as f32;
        let worth = scored.features[0] + PREFERENCE_WEIGHT * slack(Duty::Priced) - 2e-4 * refunds;
        (slack(Duty::Must), slack(Duty::Target), worth)
    }
}

/// In how many nodes two trees differ.
fn distance(a: &Allocation, b: &Allocation) -> usize {
    a.iter().zip(b).filter(|(a, b)| a != b).count()
}
