//! What the scorer has said about stat lines and passives, and what is most worth asking it next.

use super::board::Board;
use super::catalogue::Catalogue;
use super::model::Model;
use super::{Meter, Score, Scored, Trial, distance};
use crate::judge::{Duty, Limit, POINTS};
use crate::model::Result;
use crate::tree::Allocation;

/// Questions are asked in batches of this size, so that each batch learns from the ones before.
const BATCH: usize = 48;
/// How far over its cap a padded stat is put.
const PADDING: f32 = 25.0;
const LARGEST_GROUP: usize = 24;
/// Lines are tried together for as long as all of them are this likely to do nothing.
const GROUP_CONFIDENCE: f32 = 0.6;
/// Lines that did nothing are tried again once the tree has changed by this many nodes.
const IDLE_SHELF_LIFE: usize = 60;
/// By then, a passive's lines tell more about it than an old reading of the whole.
const SURPLUS_SHELF_LIFE: usize = 30;
/// What no plan has come near to using is still read again in the end.
const LEAST_INTEREST: f32 = 0.03;
/// Interest times staleness, under which a reading is not worth repeating.
const LEAST_URGENCY: f32 = 0.2;

pub(super) struct Survey<'a> {
    board: &'a Board,
    limits: &'a [Limit],
    pub catalogue: Catalogue,
    /// The trees that readings were taken around, the present one last.
    centres: Vec<Allocation>,
    /// How far each of those is from the present one.
    drift: Vec<usize>,
    lines: Vec<LineState>,
    /// For each kind, what adding one gives beyond the sum of its lines.
    surpluses: Vec<Option<Reading>>,
    /// For each kind, what refunding one takes away.
    losses: Vec<Option<Reading>>,
    /// For each word, how many lines with it did something, and how many were tried.
    tallies: Vec<(f32, f32)>,
    padding: Vec<String>,
    /// The features of the present centre with the padding, which readings are differences from.
    reference: Vec<f32>,
}

#[derive(Clone)]
struct Reading {
    effect: Vec<f32>,
    centre: usize,
}

#[derive(Clone)]
struct LineState {
    reading: Option<Reading>,
    /// Set while it awaits a reading: the size of the largest group that it may be tried in.
    awaits: Option<usize>,
}

enum Question {
    Lines(Vec<usize>),
    /// What adding this pick gives.
    Gain(usize),
    /// What refunding this pick takes away.
    Loss(usize),
}

impl Reading {
    fn is_idle(&self) -> bool {
        self.effect.iter().all(|&change| change == 0.0)
    }
}

impl<'a> Survey<'a> {
    pub fn new(board: &'a Board, limits: &'a [Limit], catalogue: Catalogue) -> Self {
        Self {
            lines: vec![LineState { reading: None, awaits: Some(LARGEST_GROUP) }; catalogue.lines.len()],
            surpluses: vec![None; catalogue.kinds.len()],
            losses: vec![None; catalogue.kinds.len()],
            tallies: vec![(0.0, 0.0); catalogue.words],
            centres: Vec::new(),
            drift: Vec::new(),
            padding: Vec::new(),
            reference: Vec::new(),
            board,
            limits,
            catalogue,
        }
    }

    fn centre(&self) -> &Allocation {
        self.centres.last().expect("a survey is centred before it is used")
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
            match meter.judge(&[Trial { tree: centre.tree.clone(), lines: self.padding.clone() }])?.pop() {
                Some(Score::Measured(features)) => self.reference = features,
                _ => self.padding.clear(),
            }
        }
        self.doubt_idle_lines(IDLE_SHELF_LIFE);
        for (kind, surplus) in self.catalogue.kinds.iter().zip(&mut self.surpluses) {
            surplus.take_if(|surplus| !kind.is_irregular && self.drift[surplus.centre] >= SURPLUS_SHELF_LIFE);
        }
        Ok(())
    }

    /// Has lines tried again that did nothing for a tree `drift` or more nodes away.
    pub fn doubt_idle_lines(&mut self, drift: usize) {
        for line in &mut self.lines {
            let is_old = |reading: &Reading| reading.is_idle() && self.drift[reading.centre] >= drift;
            if line.awaits.is_none() && line.reading.as_ref().is_some_and(is_old) {
                line.awaits = Some(LARGEST_GROUP);
            }
        }
    }

    /// Asks up to `quota` questions about what is not known yet within `radius` points, the nearest first.
    /// Returns whether that was all.
    pub fn explore(&mut self, quota: usize, radius: usize, meter: &mut Meter) -> Result<bool> {
        let costs = self.board.costs(self.centre());
        let cost_of = |pick: usize| costs[self.board.picks[pick].node].map_or(usize::MAX, |cost| cost as usize);
        let nearest: Vec<_> = (0..self.catalogue.kinds.len())
            .map(|kind| self.addable(kind).min_by_key(|&pick| cost_of(pick)).filter(|&pick| cost_of(pick) <= radius))
            .collect();
        let mut line_costs = vec![usize::MAX; self.lines.len()];
        let mut passives = Vec::new();
        for (index, kind) in self.catalogue.kinds.iter().enumerate() {
            let Some(pick) = nearest[index] else { continue };
            kind.parts.iter().for_each(|&(line, _)| line_costs[line] = line_costs[line].min(cost_of(pick).max(1)));
            if kind.is_irregular && self.surpluses[index].is_none() {
                passives.push((cost_of(pick).max(1) + 1, Question::Gain(pick)));
            }
        }
        let mut unread = vec![(usize::MAX, 0); self.losses.len()];
        for pick in self.refundable().filter(|&pick| self.losses[self.catalogue.kind_of[pick]].is_none()) {
            let size = self.board.branch_size(self.centre(), self.board.picks[pick].node);
            let smallest = &mut unread[self.catalogue.kind_of[pick]];
            *smallest = (*smallest).min((size.div_ceil(2).min(4), pick));
        }
        let unread = unread.into_iter().filter(|&(size, _)| size != usize::MAX);
        passives.extend(unread.map(|(size, pick)| (size, Question::Loss(pick))));
        passives.sort_by_key(|entry| entry.0);

        let mut left = quota;
        loop {
            let groups = self.groups(&line_costs).into_iter().map(|(cost, lines)| (cost, Question::Lines(lines)));
            let mut questions: Vec<_> = passives.drain(..).chain(groups).collect();
            if questions.is_empty() || left == 0 || meter.is_over() {
                return Ok(questions.is_empty());
            }
            questions.sort_by_key(|entry| entry.0);
            let later = questions.split_off(BATCH.min(left).min(questions.len()));
            passives.extend(later.into_iter().filter(|(_, question)| !matches!(question, Question::Lines(_))));
            left -= questions.len();
            self.ask(questions.into_iter().map(|entry| entry.1).collect(), meter)?;
        }
    }

    /// Asks up to `quota` questions again, where the tree has changed most since and the search's `interest` in
    /// the picks is greatest.
    pub fn refresh(&mut self, quota: usize, interest: &[f32], meter: &mut Meter) -> Result<()> {
        self.review(quota, 1, interest, meter)
    }

    /// The same for the readings that were taken `drift` or more nodes away.
    pub fn review(&mut self, quota: usize, drift: usize, interest: &[f32], meter: &mut Meter) -> Result<()> {
        let age = |reading: &Reading| match self.drift[reading.centre] {
            nodes if nodes < drift => 0.0,
            nodes => nodes.min(40) as f32,
        };
        let mut line_interest = vec![0.0f32; self.lines.len()];
        let mut questions = Vec::new();
        for (index, kind) in self.catalogue.kinds.iter().enumerate() {
            let Some(pick) = self.addable(index).max_by(|&a, &b| interest[a].total_cmp(&interest[b])) else { continue };
            kind.parts.iter().for_each(|&(line, _)| line_interest[line] += interest[pick]);
            // A kind's lines say most of what there is to know about it.
            let staleness = match &self.surpluses[index] {
                None => 6.0,
                Some(reading) => age(reading) * if kind.is_irregular { 0.6 } else { 0.15 },
            };
            let least = if kind.is_irregular { LEAST_INTEREST } else { 0.0 };
            questions.push((interest[pick].max(least) * staleness, Question::Gain(pick)));
        }
        for (index, line) in self.lines.iter().enumerate() {
            if let Some(reading) = line.reading.as_ref().filter(|reading| !reading.is_idle()) {
                let interest = line_interest[index].min(2.0) + LEAST_INTEREST;
                questions.push((interest * age(reading), Question::Lines(vec![index])));
            }
        }
        let mut keenest: Vec<Option<usize>> = vec![None; self.losses.len()];
        for pick in self.refundable() {
            let kind = &mut keenest[self.catalogue.kind_of[pick]];
            *kind = kind.filter(|&other| interest[other] >= interest[pick]).or(Some(pick));
        }
        for (pick, loss) in keenest.into_iter().zip(&self.losses) {
            if let Some((pick, loss)) = pick.zip(loss.as_ref()) {
                questions.push(((interest[pick] + 0.25) * age(loss), Question::Loss(pick)));
            }
        }
        questions.retain(|entry| entry.0 > LEAST_URGENCY);
        questions.sort_by(|a, b| b.0.total_cmp(&a.0));
        self.ask(questions.into_iter().take(quota).map(|entry| entry.1).collect(), meter)
    }

    /// The picks of a kind that the centre lacks and could have.
    fn addable(&self, kind: usize) -> impl Iterator<Item = usize> {
        self.catalogue.kinds[kind].picks.iter().copied().filter(|&pick| {
            let pick = self.board.picks[pick];
            self.centre()[pick.node] != Some(pick.choice) && !self.board.cells[pick.node].is_pinned
        })
    }

    fn refundable(&self) -> impl Iterator<Item = usize> {
        self.board.held(self.centre()).filter(|&pick| {
            let kind = &self.catalogue.kinds[self.catalogue.kind_of[pick]];
            !self.board.cells[self.board.picks[pick].node].is_pinned && (kind.is_irregular || !kind.parts.is_empty())
        })
    }

    /// The lines that await a reading, nearest first. Most lines do nothing for a given build, and their words
    /// give them away ("axe", "minion"), so the unlikely ones are tried many at a time.
    fn groups(&self, costs: &[usize]) -> Vec<(usize, Vec<usize>)> {
        let mut waiting: Vec<_> = (0..self.lines.len())
            .filter(|&line| self.lines[line].awaits.is_some() && costs[line] < usize::MAX)
            .collect();
        waiting.sort_by_key(|&line| (self.lines[line].reading.is_some(), costs[line]));
        let mut groups: Vec<(usize, Vec<usize>)> = Vec::new();
        // For each size limit, the group being filled and how likely it is to do nothing.
        let mut open: [Option<(usize, f32)>; LARGEST_GROUP + 1] = [None; LARGEST_GROUP + 1];
        for line in waiting {
            let state = &self.lines[line];
            let (largest, was_idle) = (state.awaits.unwrap_or(1), state.reading.is_some());
            let chance = |&word: &usize| (self.tallies[word].0 + 0.3) / (self.tallies[word].1 + 1.0);
            let active = self.catalogue.lines[line].words.iter().map(chance).reduce(f32::min).unwrap_or(0.5);
            let idle = 1.0 - if was_idle { active * 0.1 } else { active };
            match &mut open[largest] {
                Some((group, all)) if *all * idle >= GROUP_CONFIDENCE && groups[*group].1.len() < largest => {
                    *all *= idle;
                    groups[*group].1.push(line);
                }
                slot => {
                    if idle * idle >= GROUP_CONFIDENCE {
                        *slot = Some((groups.len(), idle));
                    }
                    groups.push((costs[line] + if was_idle { 4 } else { 0 }, vec![line]));
                }
            }
        }
        groups
    }

    fn ask(&mut self, questions: Vec<Question>, meter: &mut Meter) -> Result<()> {
        let trial = |question: &Question| {
            let mut trial = Trial { tree: self.centre().clone(), lines: self.padding.clone() };
            match *question {
                Question::Lines(ref lines) => {
                    trial.lines.extend(lines.iter().map(|&line| self.catalogue.lines[line].text.clone()));
                }
                Question::Gain(pick) => trial.tree[self.board.picks[pick].node] = Some(self.board.picks[pick].choice),
                Question::Loss(pick) => trial.tree[self.board.picks[pick].node] = None,
            }
            trial
        };
        let scores = meter.probe(&questions.iter().map(trial).collect::<Vec<_>>())?;
        let mut answers: Vec<_> = questions.into_iter().zip(scores).collect();
        // A gain is worked out from the other two.
        answers.sort_by_key(|(question, _)| matches!(question, Question::Gain(_)));
        for (question, score) in answers {
            match score {
                Score::Measured(features) => {
                    self.record(question, Some(features.iter().zip(&self.reference).map(|(a, b)| a - b).collect()));
                }
                Score::Failed => self.record(question, None),
                Score::Skipped => {}
            }
        }
        Ok(())
    }

    fn record(&mut self, question: Question, change: Option<Vec<f32>>) {
        let has_failed = change.is_none();
        let effect = change.unwrap_or_else(|| vec![0.0; self.reference.len()]);
        let mut reading = Reading { effect, centre: self.centres.len() - 1 };
        match question {
            Question::Lines(lines) if lines.len() > 1 && (has_failed || !reading.is_idle()) => {
                let smaller = if lines.len() > 4 { lines.len().div_ceil(3) } else { 1 };
                lines.into_iter().for_each(|line| self.lines[line].awaits = Some(smaller));
            }
            Question::Lines(lines) => {
                for line in lines {
                    for &word in self.catalogue.lines[line].words.iter().filter(|_| self.lines[line].reading.is_none())
                    {
                        self.tallies[word].0 += f32::from(!reading.is_idle());
                        self.tallies[word].1 += 1.0;
                    }
                    self.explain(line, &reading.effect);
                    self.lines[line] = LineState { reading: Some(reading.clone()), awaits: None };
                }
            }
            Question::Loss(pick) => {
                reading.effect.iter_mut().for_each(|change| *change = -*change);
                self.losses[self.catalogue.kind_of[pick]] = Some(reading);
            }
            Question::Gain(pick) => {
                let (kind, node) = (self.catalogue.kind_of[pick], self.board.picks[pick].node);
                if let Some(replaced) = self.centre()[node] {
                    add(&mut reading.effect, &self.loss(self.catalogue.kind_of[self.board.pick(node, replaced)]), 1.0);
                }
                add(&mut reading.effect, &self.sum_of_lines(kind), -1.0);
                self.surpluses[kind] = Some(reading);
            }
        }
    }

    /// A surplus that was read later than one of its lines holds what that line's reading lacked. Now that the line
    /// is read again, that part must go, or it would count twice.
    fn explain(&mut self, line: usize, effect: &[f32]) {
        let old = self.lines[line].reading.as_ref();
        let mut change = effect.to_vec();
        old.into_iter().for_each(|old| add(&mut change, &old.effect, -1.0));
        for (kind, surplus) in self.catalogue.kinds.iter().zip(&mut self.surpluses) {
            let Some(surplus) = surplus.as_mut().filter(|surplus| old.is_none_or(|old| old.centre < surplus.centre))
            else {
                continue;
            };
            kind.parts.iter().filter(|part| part.0 == line).for_each(|part| add(&mut surplus.effect, &change, -part.1));
        }
    }

    fn sum_of_lines(&self, kind: usize) -> Vec<f32> {
        let mut sum = vec![0.0; self.reference.len()];
        for &(line, size) in &self.catalogue.kinds[kind].parts {
            if let Some(reading) = &self.lines[line].reading {
                add(&mut sum, &reading.effect, size);
            }
        }
        sum
    }

    fn gain(&self, kind: usize) -> Vec<f32> {
        let mut gain = self.sum_of_lines(kind);
        if let Some(surplus) = &self.surpluses[kind] {
            add(&mut gain, &surplus.effect, 1.0);
        }
        gain
    }

    fn loss(&self, kind: usize) -> Vec<f32> {
        self.losses[kind].as_ref().map_or_else(|| self.gain(kind), |loss| loss.effect.clone())
    }

    /// The best guess at every tree near the centre.
    pub fn model(&self, centre: &Scored) -> Model {
        let kinds = &self.catalogue.kinds;
        let mut rows: Vec<_> = (0..kinds.len()).map(|kind| self.gain(kind)).collect();
        let mut row_of = self.catalogue.kind_of.clone();
        let mut unknown = Vec::new();
        for pick in self.refundable() {
            let kind = self.catalogue.kind_of[pick];
            let is_read = |part: &(usize, f32)| self.lines[part.0].reading.is_some();
            let is_guessable =
                self.surpluses[kind].is_some() || (!kinds[kind].is_irregular && kinds[kind].parts.iter().all(is_read));
            if self.losses[kind].is_none() && !is_guessable {
                unknown.push(self.board.picks[pick].node);
            }
            row_of[pick] = rows.len();
            rows.push(self.loss(kind));
        }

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
        Model::new(centre.tree.clone(), &origin, &rows, row_of, duties.collect(), unknown)
    }
}

fn add(sum: &mut [f32], other: &[f32], times: f32) {
    for (total, value) in sum.iter_mut().zip(other) {
        let before = total.abs();
        *total += value * times;
        // What is left when two readings cancel is rounding.
        if total.abs() < before * 1e-4 {
            *total = 0.0;
        }
    }
}
