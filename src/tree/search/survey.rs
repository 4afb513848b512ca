//! What each kind of passive is worth around the present tree. The formula says so for all of them in every round.
//! Where it is in doubt, or there is none, a few are measured: first the nearest, and then the stalest.

use std::collections::HashSet;
use std::sync::Arc;

use super::board::Board;
use super::catalogue::Catalogue;
use super::model::Model;
use super::{Meter, Score, Scored, Step, Terrain, Trial, distance};
use crate::judge::{Duty, Limit, POINTS};
use crate::model::Result;
use crate::tree::Allocation;

/// How far over its cap a padded stat is put.
const PADDING: f32 = 25.0;
/// A surplus under this in every feature is only the error of the fit for EHP.
const NO_SURPLUS: f32 = 1e-3;
/// What no plan has come near to using is still read again in the end.
const LEAST_INTEREST: f32 = 0.03;
/// Of that, for a reading that showed nothing.
const INTEREST_IN_NOTHING: f32 = 0.25;
/// Interest times staleness, under which a reading is not worth repeating.
const LEAST_URGENCY: f32 = 0.2;

pub(super) struct Survey<'a> {
    board: &'a Board,
    limits: &'a [Limit],
    catalogue: Catalogue,
    /// The trees that readings were taken around, the present one last.
    centres: Vec<Allocation>,
    /// How far each of those is from the present one.
    drift: Vec<usize>,
    /// For each kind, what adding one gives; and then for each kind, what refunding one takes away.
    worths: Vec<Worth>,
    terrain: Option<Arc<dyn Terrain>>,
    padding: Vec<String>,
    /// The features of the present centre with the padding, which readings are differences from.
    reference: Vec<f32>,
}

#[derive(Clone, Default)]
struct Worth {
    /// The formula's, at the present centre. Empty without one.
    guess: Vec<f32>,
    is_sure: bool,
    doubt: Option<u32>,
    /// What a measurement showed beyond the guess of its time.
    surplus: Option<Reading>,
}

#[derive(Clone)]
struct Reading {
    effect: Vec<f32>,
    centre: usize,
}

#[derive(Clone, Copy)]
struct Question {
    pick: usize,
    is_refund: bool,
}

impl Worth {
    fn is_known(&self) -> bool {
        self.is_sure || self.surplus.is_some()
    }

    fn effect(&self, width: usize) -> Vec<f32> {
        let mut effect = vec![0.0; width];
        add(&mut effect, &self.guess, 1.0);
        self.surplus.iter().for_each(|surplus| add(&mut effect, &surplus.effect, 1.0));
        effect
    }
}

impl<'a> Survey<'a> {
    pub fn new(board: &'a Board, limits: &'a [Limit], catalogue: Catalogue, meter: &mut Meter) -> Result<Self> {
        let steps_of = |picks: &[usize]| picks.iter().map(|&pick| board.taking(pick)).collect();
        meter.scorer.meet(catalogue.kinds.iter().map(|kind| steps_of(&kind.picks)).collect())?;
        let worths = catalogue.kinds.iter().map(|kind| Worth { is_sure: kind.is_blank, ..Worth::default() });
        let worths = worths.clone().chain(worths).collect();
        let (centres, drift, terrain, padding, reference) = Default::default();
        Ok(Self { board, limits, catalogue, centres, drift, worths, terrain, padding, reference })
    }

    fn centre(&self) -> &Allocation {
        self.centres.last().expect("a survey is centred before it is used")
    }

    fn place(&self, Question { pick, is_refund }: Question) -> usize {
        self.catalogue.kind_of[pick] + usize::from(is_refund) * self.catalogue.kinds.len()
    }

    fn worth(&self, question: Question) -> &Worth {
        &self.worths[self.place(question)]
    }

    fn step(&self, Question { pick, is_refund }: Question) -> Step {
        if is_refund { (self.board.picks[pick].node, None) } else { self.board.taking(pick) }
    }

    /// Takes later readings around this tree.
    pub fn centre_on(&mut self, centre: &Scored, meter: &mut Meter) -> Result<()> {
        if self.centres.last() == Some(&centre.tree) {
            return Ok(());
        }
        self.centres.push(centre.tree.clone());
        self.drift = self.centres.iter().map(|old| distance(old, &centre.tree)).collect();
        let pad = |(limit, slack): (&Limit, &f32)| {
            let slack = slack * POINTS as f32;
            let line = limit.padding.as_ref().filter(|_| slack < PADDING)?;
            Some(line.replace('#', &(PADDING - slack).ceil().to_string()))
        };
        self.padding = self.limits.iter().zip(&centre.features[1..]).filter_map(pad).collect();
        self.reference = centre.features.clone();
        if !self.padding.is_empty() {
            match meter.judge(&[self.trial()])?.pop() {
                Some(Score::Measured(features)) => self.reference = features,
                _ => self.padding.clear(),
            }
        }
        self.guess(meter)
    }

    pub fn has_formula(&self) -> bool {
        self.terrain.is_some()
    }

    fn trial(&self) -> Trial {
        Trial { tree: self.centre().clone(), lines: self.padding.clone() }
    }

    fn guess(&mut self, meter: &mut Meter) -> Result<()> {
        let questions = self.one_of_each(|question| -i32::from(self.centre()[self.step(question).0].is_some()));
        let chart = meter.chart(self.trial(), questions.iter().map(|&question| self.step(question)).collect())?;
        self.terrain = chart.as_ref().map(|chart| chart.terrain.clone());
        let Some(chart) = chart else {
            if self.worths.iter().any(|worth| !worth.guess.is_empty()) {
                self.worths.fill(Worth::default());
            }
            return Ok(());
        };
        // A gain in place of another choice is worked out from that one's loss.
        for (question, guess) in questions.into_iter().zip(chart.guesses).rev() {
            let effect = self.effect_of(question, guess.effect, |worth| worth.guess.clone());
            let place = self.place(question);
            let worth = &mut self.worths[place];
            // On another branch, the guess may now hold what was a surplus.
            if let Some(surplus) = worth.surplus.as_mut().filter(|_| worth.doubt != guess.doubt) {
                add(&mut surplus.effect, &worth.guess, 1.0);
                add(&mut surplus.effect, &effect, -1.0);
            }
            (worth.guess, worth.is_sure, worth.doubt) = (effect, guess.doubt.is_none(), guess.doubt);
            worth.surplus.take_if(|_| guess.doubt.is_none());
        }
        Ok(())
    }

    /// What a pick is worth, if its step makes this difference.
    fn effect_of(&self, question: Question, mut difference: Vec<f32>, of: impl Fn(&Worth) -> Vec<f32>) -> Vec<f32> {
        let node = self.board.picks[question.pick].node;
        if question.is_refund {
            difference.iter_mut().for_each(|change| *change = -*change);
        } else if let Some(replaced) = self.centre()[node] {
            add(
                &mut difference,
                &of(self.worth(Question { pick: self.board.pick(node, replaced), is_refund: true })),
                1.0,
            );
        }
        difference
    }

    /// For each kind, the best pick that the centre could take; and then the best that it could refund.
    fn one_of_each<K: PartialOrd>(&self, merit: impl Fn(Question) -> K) -> Vec<Question> {
        let mut best: Vec<Option<(K, Question)>> = self.worths.iter().map(|_| None).collect();
        for (pick, one) in self.board.picks.iter().enumerate().filter(|(_, one)| !self.board.cells[one.node].is_pinned)
        {
            let question = Question { pick, is_refund: self.centre()[one.node] == Some(one.choice) };
            let (own, known) = (merit(question), &mut best[self.place(question)]);
            if known.as_ref().is_none_or(|(other, _)| own > *other) {
                *known = Some((own, question));
            }
        }
        best.into_iter().flatten().map(|(_, question)| question).collect()
    }

    /// Measures up to `quota` of what is not known yet within `radius` points, the nearest first. Returns whether that
    /// was all.
    pub fn explore(&mut self, quota: usize, radius: usize, meter: &mut Meter) -> Result<bool> {
        let costs = self.board.costs(self.centre());
        // What is not known to be refundable stays, and only where all must be measured are there many such.
        let are_refunds_first = self.has_formula() || self.board.members(self.centre()).count() > self.board.capacity;
        let cost_of = |question: Question| {
            let node = self.board.picks[question.pick].node;
            match question.is_refund {
                _ if self.worth(question).is_known() => None,
                true if are_refunds_first => Some(0),
                true => Some(self.board.branch_size(self.centre(), node).div_ceil(2).min(4)),
                false => costs[node].map(|cost| cost.max(1) as usize).filter(|&cost| cost <= radius),
            }
        };
        let nearest = self.one_of_each(|question| cost_of(question).map(std::cmp::Reverse));
        let mut questions: Vec<_> = nearest.into_iter().filter_map(|one| Some((cost_of(one)?, one))).collect();
        questions.sort_by_key(|entry| entry.0);
        let mut doubts = HashSet::new();
        let (first, alike): (Vec<_>, Vec<_>) = (questions.into_iter().map(|entry| entry.1))
            .partition(|&one| self.worth(one).doubt.is_none_or(|doubt| doubts.insert(doubt)));
        let mut left = quota;
        for mut questions in [first, alike] {
            questions.retain(|&one| !self.worth(one).is_known());
            let count = questions.len();
            questions.truncate(left);
            if !self.ask(questions, meter)? || count > left {
                return Ok(false);
            }
            left -= count;
        }
        Ok(true)
    }

    /// Repeats up to `quota` measurements that were taken `drift` or more nodes away: those where the tree has changed
    /// most since, and the search's `interest` in the picks is greatest.
    pub fn review(&mut self, quota: usize, drift: usize, interest: &[f32], meter: &mut Meter) -> Result<()> {
        let urgency = |question: Question| {
            let reading = self.worth(question).surplus.as_ref().filter(|one| self.drift[one.centre] >= drift)?;
            let own = interest[question.pick] + if question.is_refund { 0.25 } else { LEAST_INTEREST };
            let share = if reading.effect.iter().all(|&change| change == 0.0) { INTEREST_IN_NOTHING } else { 1.0 };
            Some(own * share * self.drift[reading.centre].min(40) as f32).filter(|&urgency| urgency > LEAST_URGENCY)
        };
        let keenest = self.one_of_each(|question| interest[question.pick]);
        let mut questions: Vec<_> = keenest.into_iter().filter_map(|one| Some((urgency(one)?, one))).collect();
        questions.sort_by(|a, b| b.0.total_cmp(&a.0));
        self.ask(questions.into_iter().take(quota).map(|entry| entry.1).collect(), meter).map(drop)
    }

    /// Returns whether there was time for all.
    fn ask(&mut self, questions: Vec<Question>, meter: &mut Meter) -> Result<bool> {
        let trial = |&question: &Question| {
            let (mut trial, (node, choice)) = (self.trial(), self.step(question));
            trial.tree[node] = choice;
            trial
        };
        let scores = meter.probe(&questions.iter().map(trial).collect::<Vec<_>>())?;
        let is_all = !scores.iter().any(|score| matches!(score, Score::Skipped));
        let mut answers: Vec<_> = questions.into_iter().zip(scores).collect();
        answers.sort_by_key(|(question, _)| !question.is_refund);
        for (question, score) in answers {
            let mut difference = match score {
                Score::Measured(features) => features,
                Score::Failed => self.reference.clone(),
                Score::Skipped => continue,
            };
            add(&mut difference, &self.reference, -1.0);
            let mut effect = self.effect_of(question, difference, |worth| worth.effect(self.reference.len()));
            add(&mut effect, &self.worth(question).guess, -1.0);
            let (place, centre) = (self.place(question), self.centres.len() - 1);
            // A doubt that was needless here is taken to be so for the other kinds that have it.
            let needless = self.worths[place].doubt.filter(|_| effect.iter().all(|change| change.abs() < NO_SURPLUS));
            match needless {
                Some(_) => (self.worths.iter_mut().enumerate())
                    .filter(|(other, one)| one.doubt == needless && (*other == place || one.surplus.is_none()))
                    .for_each(|(_, one)| one.surplus = Some(Reading { effect: Vec::new(), centre })),
                None => self.worths[place].surplus = Some(Reading { effect, centre }),
            }
        }
        Ok(is_all)
    }

    /// The best guess at every tree near the centre.
    pub fn model(&self, centre: &Scored) -> Model {
        let (mut row_of, mut unknown) = (self.catalogue.kind_of.clone(), Vec::new());
        for pick in self.board.held(self.centre()) {
            let [gain, loss] = [false, true].map(|is_refund| Question { pick, is_refund });
            match (self.worth(loss).is_known(), self.worth(gain).is_known()) {
                (true, _) => row_of[pick] = self.place(loss),
                (false, true) => {}
                (false, false) => unknown.push(self.board.picks[pick].node),
            }
        }
        // The refunds of kinds that the tree no longer has would only blur the units.
        let mut is_used = vec![false; self.worths.len()];
        row_of.iter().for_each(|&row| is_used[row] = true);
        let width = self.reference.len();
        let row = |(worth, is_used): (&Worth, &bool)| if *is_used { worth.effect(width) } else { vec![0.0; width] };
        let rows: Vec<_> = self.worths.iter().zip(&is_used).map(row).collect();
        let surplus_of = |(pick, &row): (usize, &usize)| {
            let surplus =
                self.worths[row].surplus.as_ref().filter(|one| one.effect.iter().any(|&change| change != 0.0))?;
            Some((self.board.taking(pick), surplus.effect.clone()))
        };
        let terrain =
            self.terrain.clone().map(|terrain| (terrain, row_of.iter().enumerate().filter_map(surplus_of).collect()));

        // Short of a padded cap, the other numbers are taken as they will be once it is reached.
        let limits = || self.limits.iter().enumerate().map(|(index, limit)| (index + 1, limit));
        let mut origin = centre.features.clone();
        if limits().any(|(feature, limit)| limit.padding.is_some() && origin[feature] < 0.0) {
            let unpadded = limits().filter(|(_, limit)| limit.padding.is_none());
            unpadded.for_each(|(feature, _)| origin[feature] = self.reference[feature]);
        }
        let duties = limits().map(|(feature, limit)| {
            Some(limit.duty).filter(|&duty| duty != Duty::Report || centre.features[feature] >= 0.0)
        });
        let mut model = Model::new(centre.tree.clone(), &origin, &rows, row_of, duties.collect(), unknown);
        model.terrain = terrain;
        model
    }
}

pub(super) fn add(sum: &mut [f32], other: &[f32], times: f32) {
    for (total, value) in sum.iter_mut().zip(other) {
        let before = total.abs();
        *total += value * times;
        // What is left when two readings cancel is rounding.
        if total.abs() < before * 1e-4 || total.abs() < 1e-6 {
            *total = 0.0;
        }
    }
}
