//! The recordings of one formula. Each holds wherever PoB takes the same branches, and most branches have no bearing on
//! most metrics: where two recordings work a metric out in the same way, the branches between them are harmless to it.

use std::cmp::Reverse;
use std::sync::Arc;

use fixedbitset::FixedBitSet;
use rand::rngs::Xoshiro256PlusPlus as Random;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rustc_hash::{FxHashMap, FxHashSet};

use super::Change;
use super::fit::{self, Fits, Samples};
use super::graph::{Graph, Loop, NodeId, Traced};
use super::program::{LANES, Program, Replayer};
use crate::bridge::formula::Recording;
use crate::model::Result;

const MOST_CHARTS: usize = 16;
/// Of the count of hits, each with up to so many changes at once.
const SAMPLES: usize = 64;
const CHANGES_A_SAMPLE: usize = 12;

/// A comparison's node. From the top down: a variable that is younger than the recording.
pub type Branch = NodeId;

pub struct Atlas {
    graph: Graph,
    /// The best for the centre first.
    charts: Vec<Chart>,
    /// The metrics that each branch is known to be harmless to.
    harmless: FxHashMap<Branch, FixedBitSet>,
    fits: Fits,
    metrics: usize,
    centre: Change,
    variables: usize,
}

/// One recording.
struct Chart {
    traced: Traced,
    /// Its outputs are the metrics, and then the branches.
    program: Program,
    /// For the metrics alone.
    metrics_only: Arc<Program>,
    /// Where it was recorded. Later variables are not in it.
    point: Vec<f64>,
    /// How each branch went there.
    outcomes: Vec<f64>,
    at_centre: Vec<f64>,
}

#[derive(Debug, Clone, Default)]
pub struct Replay {
    pub values: Vec<f64>,
    /// The flipped branches that may make some value wrong, in the recording that has the fewest.
    pub doubts: Vec<Branch>,
}

/// The recording that holds at the centre, for a search that does not ask about branches.
#[derive(Clone)]
pub struct Surface {
    program: Arc<Program>,
    fits: Fits,
    centre: Vec<f64>,
}

impl Replay {
    pub fn is_sure(&self) -> bool {
        self.doubts.is_empty()
    }

    /// One number for all of its doubts, if it has any.
    pub fn doubt(&self) -> Option<u32> {
        self.doubts.iter().copied().reduce(|digest, branch| digest.wrapping_mul(0x9E37_79B1).wrapping_add(branch))
    }
}

impl Surface {
    /// The metrics with these changes on top of the centre, each times a factor.
    pub fn at<'a>(&self, steps: impl Iterator<Item = (&'a Change, f64)>) -> Vec<f64> {
        let mut point = self.centre.clone();
        steps.for_each(|(step, times)| step.add_to(&mut point, times));
        self.program.read(&self.program.values(&point, &self.fits)).map(as_metric).collect()
    }
}

/// As `lua/bridge/pob/stats.lua` reads a number.
fn as_metric(value: f64) -> f64 {
    if value.is_nan() { 0.0 } else { value.clamp(f64::MIN, f64::MAX) }
}

impl Chart {
    fn younger_variables<'a>(&self, change: &'a Change) -> impl Iterator<Item = Branch> + use<'a> {
        let known = self.point.len() as u32;
        change.0.iter().rev().take_while(move |part| part.0 >= known).map(|part| Branch::MAX - part.0)
    }

    fn branch_places(&self) -> &[u32] {
        &self.program.outputs[self.traced.roots.len()..]
    }

    /// `values` are the program's at that point.
    fn flips(&self, point: &[f64], values: &[f64]) -> Vec<Branch> {
        let branches = self.traced.branches.iter().zip(self.branch_places()).zip(&self.outcomes);
        let flipped = branches.filter(|((_, place), outcome)| values[**place as usize] != **outcome);
        let younger = (self.point.len()..point.len()).filter(|&index| point[index] != 0.0);
        flipped.map(|((&branch, _), _)| branch).chain(younger.map(|index| Branch::MAX - index as u32)).collect()
    }
}

impl Atlas {
    pub fn new(metrics: usize) -> Self {
        let (graph, charts, harmless, fits, centre) = Default::default();
        Self { graph, charts, harmless, fits, metrics, centre, variables: 0 }
    }

    pub fn is_empty(&self) -> bool {
        self.charts.is_empty()
    }

    /// Learns from a recording at this point.
    pub fn add(&mut self, recording: &Recording, point: Vec<f64>) -> Result<()> {
        let traced = self.graph.read(recording)?;
        let program = Program::new(&self.graph, &[&traced.roots[..], &traced.branches].concat());
        let metrics_only = Arc::new(Program::new(&self.graph, &traced.roots));
        let outcomes = program.read(&program.values(&point, &self.fits)).skip(self.metrics).collect();
        tracing::debug!(
            tape = recording.tape.0.len() / 24,
            steps = program.size(),
            of_metrics = metrics_only.size(),
            branches = traced.branches.len(),
            variables = point.len(),
            "recorded"
        );
        self.variables = self.variables.max(point.len());
        let at_centre = program.values(&self.centre.point(self.variables), &self.fits);
        let new = Chart { traced, program, metrics_only, point, outcomes, at_centre };
        for old in &self.charts {
            let mut same = FixedBitSet::with_capacity(self.metrics);
            same.extend((0..self.metrics).filter(|&metric| old.traced.roots[metric] == new.traced.roots[metric]));
            let flips = |own: &Chart, at: &[f64]| own.flips(at, &own.program.values(at, &self.fits));
            for branch in [flips(old, &new.point), flips(&new, &old.point)].concat() {
                self.harmless.entry(branch).or_default().union_with(&same);
            }
        }
        self.charts.insert(self.charts.len().min(1), new);
        self.charts.truncate(MOST_CHARTS);
        Ok(())
    }

    /// Replays are quickest near the centre, and the count of hits is best there once it has been fitted again.
    /// Returns whether one recording holds there, and has all of the variables.
    pub fn centre_on(&mut self, centre: &Change, variables: usize) -> bool {
        (self.centre, self.variables) = (centre.clone(), variables);
        let (point, mut ranked) = (centre.point(variables), Vec::new());
        for mut chart in std::mem::take(&mut self.charts) {
            chart.at_centre = chart.program.values(&point, &self.fits);
            let flips = chart.flips(&point, &chart.at_centre);
            ranked.push(((self.doubted(&flips).count_ones(..), Reverse(chart.point.len()), flips.len()), chart));
        }
        ranked.sort_by_key(|(rank, _)| *rank);
        let holds = ranked.first().is_some_and(|((doubted, known, _), _)| *doubted == 0 && known.0 == variables);
        self.charts = ranked.into_iter().map(|(_, chart)| chart).collect();
        holds
    }

    pub fn surface(&self) -> Option<Surface> {
        let (program, centre) = (self.charts.first()?.metrics_only.clone(), self.centre.point(self.variables));
        Some(Surface { program, fits: self.fits.clone(), centre })
    }

    /// What PoB's own loop must be run on: around the centre for its recording, and wherever there is no fit yet.
    /// Samples are made of the `usual` changes.
    pub fn samples(&self, usual: &[&Change], is_centre_due: bool) -> Vec<Samples> {
        let mut all: Vec<Samples> = Vec::new();
        for (place, chart) in self.charts.iter().enumerate() {
            let (program, is_due) = (&chart.metrics_only, place == 0 && is_centre_due);
            // PoB counts twice, with and without mitigation. The last count is the one that matters most.
            for one in program.loops.iter().rev() {
                if (self.fits.has(one.kind) && !is_due) || all.iter().any(|known| known.kind == one.kind) {
                    continue;
                }
                let point = if is_due { self.centre.point(self.variables) } else { chart.point.clone() };
                let centre = program.values(&point, &self.fits);
                let mut inputs = vec![one.inputs.iter().map(|&place| centre[place as usize]).collect()];
                inputs.extend(self.around(program, &centre, &one.inputs, usual));
                all.push(self.samples_of(one.kind, inputs));
            }
        }
        all
    }

    /// The values in some places, for random mixes of the changes that move them.
    fn around(&self, program: &Program, centre: &[f64], places: &[u32], usual: &[&Change]) -> Vec<Vec<f64>> {
        let mut replayer = Replayer::new(program, &self.fits, centre);
        let mut values_at = |changes: &[&Change]| -> Vec<Vec<f64>> {
            let mut found = Vec::new();
            for block in changes.chunks(LANES) {
                replayer.replay(block.iter().copied());
                found.extend((0..block.len()).map(|lane| places.iter().map(|&at| replayer.value(at, lane)).collect()));
            }
            found
        };
        let (random, own) = (&mut Random::seed_from_u64(0), values_at(&[&Change::default()]).remove(0));
        let read: Vec<_> = usual.iter().copied().filter(|change| program.reads(change)).collect();
        let moving = read.iter().zip(values_at(&read)).filter(|(_, values)| *values != own).map(|(change, _)| *change);
        let moving: Vec<_> = moving.collect();
        let mix = |_| {
            let parts: Vec<_> = (0..random.random_range(1..=CHANGES_A_SAMPLE))
                .filter_map(|_| Some((*moving.choose(random)?, random.random_range(-0.5..1.0))))
                .collect();
            Change::sum(parts)
        };
        let mixes: Vec<_> = (0..if moving.is_empty() { 0 } else { SAMPLES }).map(mix).collect();
        let mut samples = values_at(&mixes.iter().collect::<Vec<_>>());
        // Taking away more than there is gives nothing that PoB's loop is meant for.
        for (value, own) in samples.iter_mut().flat_map(|sample| sample.iter_mut().zip(&own)) {
            *value = if !value.is_finite() {
                *own
            } else if *own >= 0.0 {
                value.max(0.0)
            } else {
                *value
            };
        }
        samples
    }

    pub fn fit(&mut self, samples: &Samples, hits: &[f64]) {
        self.fits.learn(samples, hits);
        let point = self.centre.point(self.variables);
        for chart in
            self.charts.iter_mut().filter(|chart| chart.program.loops.iter().any(|one| one.kind == samples.kind))
        {
            chart.at_centre = chart.program.values(&point, &self.fits);
        }
    }

    /// `hits` are PoB's for what `uncounted` gave.
    pub fn remember(&mut self, samples: &Samples, hits: &[f64]) {
        self.fits.remember(samples, hits);
    }

    /// What PoB's own loop must be run on, for the replays of these changes to owe nothing to a fit.
    pub fn uncounted<'a>(&self, changes: impl Iterator<Item = &'a Change>) -> Vec<Samples> {
        let (mut all, mut seen) = (Vec::<Samples>::new(), FxHashSet::default());
        self.replay_each(&self.charts, &self.steps_to(changes), |chart, value| {
            for Loop { kind, inputs } in &chart.program.loops {
                let inputs = || inputs.iter().map(|&place| value(place));
                let digest = fit::digest(*kind, inputs());
                if !self.fits.is_counted(digest) && seen.insert(digest) {
                    match all.iter_mut().find(|known| known.kind == *kind) {
                        Some(known) => known.inputs.push(inputs().collect()),
                        None => all.push(self.samples_of(*kind, vec![inputs().collect()])),
                    }
                }
            }
        });
        all
    }

    fn samples_of(&self, kind: usize, inputs: Vec<Vec<f64>>) -> Samples {
        Samples { signature: self.graph.signatures[kind].clone(), kind, inputs }
    }

    /// The metrics that these flips may make wrong.
    fn doubted(&self, flips: &[Branch]) -> FixedBitSet {
        let mut sure = FixedBitSet::with_capacity(self.metrics);
        sure.insert_range(..);
        for branch in flips {
            match self.harmless.get(branch) {
                Some(harmless) => sure.intersect_with(harmless),
                None => sure.clear(),
            }
        }
        sure.toggle_range(..);
        sure
    }

    /// Each metric comes from the first recording that is sure of it, or else from the one with the fewest doubts.
    pub fn replay<'a>(&self, changes: impl Iterator<Item = &'a Change>) -> Vec<Replay> {
        self.replay_each(&self.charts, &self.steps_to(changes), |_, _| {})
    }

    fn steps_to<'a>(&self, changes: impl Iterator<Item = &'a Change>) -> Vec<Change> {
        changes.map(|change| Change::sum([(change, 1.0), (&self.centre, -1.0)])).collect()
    }

    /// Changes on top of the centre, by the surface's recording alone: what only another one knows, the surface misses.
    pub fn replay_steps(&self, steps: &[Change]) -> Vec<Replay> {
        self.replay_each(&self.charts[..self.charts.len().min(1)], steps, |_, _| {})
    }

    /// `on_use` sees the value in each place of every replay that is sure of some metric.
    fn replay_each(
        &self,
        charts: &[Chart],
        steps: &[Change],
        mut on_use: impl FnMut(&Chart, &dyn Fn(u32) -> f64),
    ) -> Vec<Replay> {
        let mut replays: Vec<Option<(Replay, FixedBitSet)>> = vec![None; steps.len()];
        let mut open: Vec<_> = (0..steps.len()).collect();
        for chart in charts {
            self.replay_on(chart, steps, &open, |index, in_place, mut flips| {
                flips.retain(|branch| self.harmless.get(branch).is_none_or(|metrics| !metrics.is_full()));
                let doubted = self.doubted(&flips);
                if !doubted.is_full() {
                    on_use(chart, in_place);
                }
                let value = |metric: usize| as_metric(in_place(chart.program.outputs[metric]));
                let Some((known, unsure)) = &mut replays[index] else {
                    let values = (0..self.metrics).map(value).collect();
                    return replays[index] = Some((Replay { values, doubts: flips }, doubted));
                };
                let is_nearer = flips.len() < known.doubts.len();
                let better = unsure.ones().filter(|&metric| is_nearer || !doubted[metric]);
                better.for_each(|metric| known.values[metric] = value(metric));
                unsure.intersect_with(&doubted);
                if unsure.is_clear() {
                    known.doubts.clear();
                } else if is_nearer {
                    known.doubts = flips;
                }
            });
            open.retain(|&index| replays[index].as_ref().is_some_and(|(replay, _)| !replay.is_sure()));
        }
        replays.into_iter().flatten().map(|(replay, _)| replay).collect()
    }

    /// Reports the value in each place, and the flips, for the steps at `indexes`.
    fn replay_on(
        &self,
        chart: &Chart,
        steps: &[Change],
        indexes: &[usize],
        mut report: impl FnMut(usize, &dyn Fn(u32) -> f64, Vec<Branch>),
    ) {
        if indexes.is_empty() {
            return;
        }
        let mut replayer = Replayer::new(&chart.program, &self.fits, &chart.at_centre);
        let younger: Change =
            self.centre.0.iter().copied().filter(|part| part.0 as usize >= chart.point.len()).collect();
        // What the recording never reads needs no lane, and neighbours in a block should touch the same steps.
        let (mut read, unread): (Vec<usize>, Vec<usize>) =
            indexes.iter().partition(|&&at| chart.program.reads(&steps[at]));
        read.sort_by_key(|&index| steps[index].0[0].0);
        for (block, is_read) in read.chunks(LANES).map(|block| (block, true)).chain([(&unread[..], false)]) {
            replayer.replay(block.iter().filter(|_| is_read).map(|&index| &steps[index]));
            let mut flips = vec![Vec::new(); if is_read { block.len() } else { 1 }];
            for (at, &place) in chart.branch_places().iter().enumerate() {
                if replayer.changed(place).is_some() || chart.at_centre[place as usize] != chart.outcomes[at] {
                    let flipped = flips.iter_mut().enumerate();
                    let flipped = flipped.filter(|(lane, _)| replayer.value(place, *lane) != chart.outcomes[at]);
                    flipped.for_each(|(_, flips)| flips.push(chart.traced.branches[at]));
                }
            }
            for (lane, &index) in block.iter().enumerate().map(|(lane, index)| (lane * usize::from(is_read), index)) {
                let mut own = flips[lane].clone();
                match younger.0.is_empty() {
                    true => own.extend(chart.younger_variables(&steps[index])),
                    false => own.extend(chart.younger_variables(&Change::sum([(&younger, 1.0), (&steps[index], 1.0)]))),
                }
                report(index, &|place| replayer.value(place, lane), own);
            }
        }
    }
}
