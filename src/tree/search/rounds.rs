//! The optimiser's main loop: measure around a tree, plan steps of several sizes, take the one that proves best.

use rand::rngs::Xoshiro256PlusPlus as Random;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};

use super::anneal::{Prices, Proposal, Task, anneal};
use super::model::{Model, merit, upkeep};
use super::{Duty, Scored, Search, distance};
use crate::model::Result;

/// How many new picks each round's plans may have, on top of the free points. The model is right for small
/// steps, and only large ones get from one part of the tree to another.
const REACHES: [usize; 4] = [4, 10, 22, 60];
/// New measurements in the first rounds, which are few so that a first result comes early, and in the later ones; and
/// repeated ones in each. The first of each pair is for a search without the formula.
const NEW_READINGS: [[usize; 3]; 2] = [[96, 240, 400], [8, 120, 120]];
const REPEATED_READINGS: [usize; 2] = [96, 6];
/// The other skills are checked on the best tree after about so many calculations.
const BETWEEN_APPROVALS: usize = 200;
/// Before it gives up on a tree, the search repeats up to this many readings, of those that were taken this many
/// nodes away or more: a stale one can hide a passive for good, as no plan comes near to using it.
const REVIEWED_READINGS: [usize; 2] = [320, 16];
const REVIEW_DRIFT: usize = 24;
/// How far around a node a kick clears the tree.
const KICK_RADII: std::ops::RangeInclusive<u32> = 2..=5;
/// How often a plan that breaks a limit is mended.
const REPAIRS: usize = 3;
/// For this many rounds, keystones wait until a tree meets every limit without them.
const ROUNDS_WITHOUT_KEYSTONES: usize = 6;
const MOST_MOVES_PER_PICK: usize = 25;
/// No passive further away than this is tried.
const WIDEST_RADIUS: usize = 14;

struct Rounds<'s, 'a> {
    search: &'s mut Search<'a>,
    random: Random,
    prices: Prices,
    /// The price of a shortfall when choosing the next centre. It rises while the centre breaks a limit.
    strictness: f32,
}

impl Search<'_> {
    pub(super) fn improve(&mut self) -> Result<()> {
        let (random, prices) = (Random::seed_from_u64(self.effort.seed), Prices::new(self.centre.features.len()));
        Rounds { search: self, random, prices, strictness: 2.0 }.run()
    }
}

impl Rounds<'_, '_> {
    fn run(&mut self) -> Result<()> {
        let reach = self.search.board.reach();
        let (mut stalls, mut fruitless_kicks, mut records_at_kick) = (0, 0, 0);
        // Nodes that the last kick took away. They stay out until the search has made the best of that.
        let (mut banned, mut next_approval) = (Vec::new(), 0);
        for round in 0.. {
            let search = &mut *self.search;
            if search.meter.is_over() && round > 0 {
                break;
            }
            search.survey.centre_on(&search.centre, &mut search.meter)?;
            let way = usize::from(search.survey.has_formula());
            let quota = NEW_READINGS[way][round.min(2)];
            let is_at_best = search.records.last().is_some_and(|best| best.tree == search.centre.tree);
            let is_review = stalls == 1 && (is_at_best || fruitless_kicks == 0);
            let is_explored = search.survey.explore(quota, reach.min(WIDEST_RADIUS), &mut search.meter)?;
            if is_review {
                search.survey.review(REVIEWED_READINGS[way], REVIEW_DRIFT, &search.interest, &mut search.meter)?;
            } else {
                search.survey.review(REPEATED_READINGS[way].min(quota), 1, &search.interest, &mut search.meter)?;
            }
            let mut model = search.survey.model(&search.centre);
            let is_legal = search.records.last().is_some_and(|best| search.meets_limits(best));
            let holds_back = !is_legal && round < ROUNDS_WITHOUT_KEYSTONES;
            if holds_back {
                // A keystone can all but meet a limit in a way that leads nowhere, and is then hard to give up.
                let cells = &search.board.cells;
                model.frozen.extend((0..cells.len()).filter(|&node| cells[node].is_keystone));
            }
            model.frozen.extend(&banned);

            let has_moved = self.step(&model, round)?;
            if model.terrain.is_some() {
                self.search.meter.count_a_round();
            }
            let is_legal = self.search.records.last().is_some_and(|best| self.search.meets_limits(best));
            if self.search.meter.used >= next_approval && (is_legal || next_approval > 0) {
                next_approval = self.search.meter.used + BETWEEN_APPROVALS;
                if !self.search.seek_approval()? {
                    break;
                }
            }
            stalls = if has_moved || !is_explored || holds_back { 0 } else { stalls + 1 };
            if stalls > 0 {
                banned.clear();
            }
            if stalls >= 2 {
                let records = self.search.records.len();
                fruitless_kicks = if records > records_at_kick { 0 } else { fruitless_kicks + 1 };
                if fruitless_kicks > 1 + reach / 3 {
                    break;
                }
                banned = self.kick(&model)?;
                (stalls, records_at_kick) = (0, records);
            }
        }
        Ok(())
    }

    /// Moves the centre to the best of this round's plans, if that is better. Returns whether it gained much.
    fn step(&mut self, model: &Model, round: usize) -> Result<bool> {
        let board = self.search.board;
        let free = board.capacity.saturating_sub(board.members(&model.centre).count());
        let mut reaches = REACHES.map(|reach| (free + reach).min(board.reach())).to_vec();
        if free > REACHES[1] {
            // A nearly empty tree says little about a full one, so part of the way is a step too.
            reaches = vec![reaches[0], reaches[2]];
        }
        let effort = if round == 0 { 1 } else { 2 };
        let task = |reach: usize| self.task(model, reach, effort * (2500 + 200 * reach.min(40)));
        let tasks: Vec<_> = reaches.into_iter().map(task).collect();
        let proposals = self.plan(model, &tasks);
        self.take_interest(model, &proposals);
        self.prices = proposals[proposals.len() / 2].prices.clone();
        let candidates = self.prove(model, tasks, proposals)?;

        let search = &mut *self.search;
        let was_short = !search.meets_limits(&search.centre);
        self.strictness = if was_short { (self.strictness * 1.5).min(100.0) } else { 2.0 };
        let price = |(index, fine): (usize, &f32)| {
            let duty = index.checked_sub(1).map(|limit| search.limits[limit].duty);
            match duty {
                Some(Duty::Report) => 0.0,
                Some(Duty::Priced) => *fine,
                _ => self.strictness * self.prices.point.max(0.5) * (fine / 100.0).sqrt(),
            }
        };
        let prices: Vec<_> = model.fines.iter().enumerate().map(price).collect();
        let worth = |scored: &Scored| {
            let count = board.members(&scored.tree).count();
            let own = merit(&model.scaled(&scored.features), &prices) - upkeep(count, board.refunded(&scored.tree));
            if count > board.capacity { f32::MIN } else { own }
        };
        let best = candidates.into_iter().max_by(|a, b| worth(a).total_cmp(&worth(b)));
        let gain = best.as_ref().map_or(0.0, |best| worth(best) - worth(&search.centre));
        if let Some(best) = best.filter(|_| gain > 0.0) {
            search.centre = best;
        } else if was_short {
            self.strictness *= 2.0;
        }
        tracing::debug!(
            round,
            calculations = search.meter.used,
            spent = search.meter.spent(),
            moved = distance(&model.centre, &search.centre.tree),
            centre = ?search.standing(&search.centre),
            best = ?search.records.last().map(|best| search.standing(best)),
            point = self.prices.point,
            "search"
        );
        Ok(gain > 0.1 || was_short && self.strictness < 20.0)
    }

    fn task(&mut self, model: &Model, reach: usize, moves: usize) -> Task {
        Task {
            from: model.centre.clone(),
            features: model.origin.clone(),
            heat: 0.45,
            banned: Vec::new(),
            prices: self.prices.clone(),
            seed: self.random.random(),
            moves: moves.min(MOST_MOVES_PER_PICK * self.search.board.picks.len()),
            reach,
        }
    }

    fn plan(&self, model: &Model, tasks: &[Task]) -> Vec<Proposal> {
        let (board, threads) = (self.search.board, self.search.effort.threads.clamp(1, tasks.len().max(1)));
        // Tasks come in order of size, so dealing them out back and forth evens the load.
        let thread_of = |task: usize| (task % (2 * threads)).min(2 * threads - 1 - task % (2 * threads));
        let share = |thread: usize| {
            let own = tasks.iter().enumerate().filter(|(index, _)| thread_of(*index) == thread);
            own.map(|(index, task)| (index, anneal(board, model, task))).collect::<Vec<_>>()
        };
        let mut proposals = std::thread::scope(|scope| {
            let others: Vec<_> = (1..threads).map(|thread| scope.spawn(move || share(thread))).collect();
            let mut all = share(0);
            for other in others {
                all.extend(other.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
            }
            all
        });
        proposals.sort_by_key(|entry| entry.0);
        proposals.into_iter().map(|entry| entry.1).collect()
    }

    /// Has the plans calculated. One that breaks a limit is planned on from its real numbers, and calculated again.
    fn prove(&mut self, model: &Model, tasks: Vec<Task>, proposals: Vec<Proposal>) -> Result<Vec<Scored>> {
        let mut proved: Vec<Scored> = Vec::new();
        let mut plans: Vec<_> = tasks.into_iter().zip(proposals).collect();
        for repairs_left in (0..=REPAIRS).rev() {
            let mut trees = Vec::new();
            plans.retain_mut(|(_, proposal)| {
                let is_new = |tree: &_| {
                    *tree != model.centre && !trees.contains(tree) && proved.iter().all(|old| old.tree != *tree)
                };
                proposal.tree.take().filter(is_new).map(|tree| trees.push(tree)).is_some()
            });
            let mut tasks = Vec::new();
            for ((task, proposal), scored) in plans.into_iter().zip(self.search.judge(trees)?) {
                let Some(scored) = scored else { continue };
                let standing = self.search.standing(&scored);
                let record = self.search.records.last().map(|best| self.search.standing(best));
                let is_hopeless = record.is_some_and(|best| best >= (0.0, 0.0, standing.2));
                if !self.search.meets_limits(&scored) && !is_hopeless {
                    tasks.push(Task {
                        from: scored.tree.clone(),
                        features: model.scaled(&scored.features),
                        moves: task.moves.min(4000),
                        heat: 0.15,
                        banned: Vec::new(),
                        prices: proposal.prices,
                        seed: self.random.random(),
                        reach: task.reach,
                    });
                }
                proved.push(scored);
            }
            if tasks.is_empty() || repairs_left == 0 {
                break;
            }
            let proposals = self.plan(model, &tasks);
            plans = tasks.into_iter().zip(proposals).collect();
        }
        Ok(proved)
    }

    /// What the plans changed, or came near to changing, is measured with most care next.
    fn take_interest(&mut self, model: &Model, proposals: &[Proposal]) {
        let Search { board, interest, .. } = &mut *self.search;
        for (pick, interest) in interest.iter_mut().enumerate() {
            let visits: u32 = proposals.iter().map(|proposal| proposal.visits[pick]).sum();
            *interest = (*interest * 0.5).max(0.5 * visits as f32 / (visits as f32 + 20.0));
        }
        for tree in proposals.iter().filter_map(|proposal| proposal.tree.as_ref()) {
            for node in (0..tree.len()).filter(|&node| tree[node] != model.centre[node]) {
                let choices = tree[node].into_iter().chain(model.centre[node]);
                choices.for_each(|choice| interest[board.pick(node, choice)] = 1.0);
            }
        }
    }

    /// Leaves a tree that no plan improves: plans the best tree without some part of the best so far.
    /// Returns that part.
    fn kick(&mut self, model: &Model) -> Result<Vec<usize>> {
        let board = self.search.board;
        let best = self.search.records.last().unwrap_or(&self.search.centre).clone();
        let is_loose = |&node: &usize| !board.cells[node].is_pinned;
        let mut loose: Vec<_> = board.members(&best.tree).filter(is_loose).collect();
        if loose.iter().any(|&node| !board.cells[node].is_owned) {
            loose.retain(|&node| !board.cells[node].is_owned);
        }
        let mut tasks = Vec::new();
        let radius = self.random.random_range(KICK_RADII);
        let depths = board.steps(&board.roots, |node| best.tree[node].is_some());
        for _ in 0..4 {
            let Some(&middle) = loose.choose(&mut self.random) else { return Ok(Vec::new()) };
            let steps = board.steps(&[middle], |node| best.tree[node].is_some());
            let is_near = |&node: &usize| steps[node].is_some_and(|steps| steps <= radius);
            let mut banned: Vec<_> = loose.iter().copied().filter(is_near).collect();
            // From the outside in, or each cut would be bridged to what lies beyond it.
            banned.sort_by_key(|&node| std::cmp::Reverse(depths[node]));
            let reach = board.reach().min(distance(&best.tree, &model.centre) + REACHES[2] + banned.len());
            let task = self.task(model, reach, 2000 + 300 * reach.min(40));
            tasks.push(Task { from: best.tree.clone(), features: model.scaled(&best.features), banned, ..task });
        }
        let bans: Vec<_> = tasks.iter().map(|task| task.banned.clone()).collect();
        let proposals = self.plan(model, &tasks);
        self.take_interest(model, &proposals);
        let mut candidates = self.prove(model, tasks, proposals)?;
        candidates.retain(|candidate| distance(&candidate.tree, &best.tree) > board.reach().min(20) / 2);
        let prices: Vec<_> = model.fines.iter().map(|fine| fine.min(2.0)).collect();
        let worth = |scored: &Scored| merit(&model.scaled(&scored.features), &prices);
        self.search.centre = candidates.into_iter().max_by(|a, b| worth(a).total_cmp(&worth(b))).unwrap_or(best);
        Ok(bans.concat().into_iter().filter(|&node| self.search.centre.tree[node].is_none()).collect())
    }
}
