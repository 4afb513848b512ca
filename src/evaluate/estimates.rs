//! Numbers to steer by: the formula's wherever it is sure, and measured ones elsewhere.

use std::cmp::Reverse;
use std::sync::atomic::Ordering;

use futures::future::join;
use rustc_hash::FxHashMap;

use super::{Outcome, Study, for_the_bridge};
use crate::formula::{Change, Replay, Surface};
use crate::model::{ErrorKind, Job, Result, Tweak, Variant};
use crate::pob::Formula;

/// A recording takes as long as this many calculations on all engines, and one more for so many variables.
const COST_OF_A_RECORDING: usize = 5;
const VARIABLES_A_CALCULATION: usize = 150;
/// Fewer probes than this are measured sooner than a formula is made for them.
const FEWEST_PROBES: usize = 32;
/// A recording that is further off a plain calculation than this is not used.
const TOLERANCE: f64 = 1e-3;
/// With so many more such recordings than good ones, this build goes without a formula.
const MOST_FAILURES: i32 = 2;

/// For one list of metrics on one revision.
pub struct Estimates {
    names: Vec<String>,
    formula: Option<Formula>,
    failures: i32,
    /// How many plain calculations each doubt has cost so far.
    costs: FxHashMap<Option<u32>, usize>,
    pub recordings: usize,
}

/// The first metric in which they differ.
fn difference(recorded: &[f64], plain: &[f64]) -> Option<usize> {
    recorded.iter().zip(plain).position(|(a, b)| a != b && (a - b).abs() > TOLERANCE * a.abs().max(b.abs()).max(1.0))
}

impl Estimates {
    pub async fn new(study: &Study<'_>, names: &[&str]) -> Result<Self> {
        let pob = study.workspace.engines.get(study.revision.game, &study.job).await?;
        let metrics = names.iter().map(|name| for_the_bridge(&study.revision, name)).collect();
        let formula = Formula::new(&pob, &study.revision, metrics, &study.job);
        if formula.is_some() {
            study.workspace.engines.keep_one_recorder(study.revision.game);
        }
        let names = names.iter().map(|&name| name.to_owned()).collect();
        Ok(Self { names, formula, failures: 0, costs: FxHashMap::default(), recordings: 0 })
    }

    /// The formula only steers, so whatever goes wrong with it leaves us measuring.
    fn unless_broken<T>(&mut self, result: Result<T>) -> Result<Option<T>> {
        match result {
            Ok(value) => Ok(Some(value)),
            Err(error) if matches!(error.kind, ErrorKind::PobChanged | ErrorKind::Cancelled) => Err(error),
            Err(error) => {
                tracing::debug!(%error, "no formula");
                self.formula = None;
                Ok(None)
            }
        }
    }

    async fn measure(&self, study: &Study<'_>, variants: &[Variant], job: &Job) -> Result<Vec<Outcome>> {
        study.what_ifs(variants, &self.names.iter().map(String::as_str).collect::<Vec<_>>(), job).await
    }

    /// What each probe does to the formula's variables, if there is a formula. Ask for all that a search may need
    /// before anything is recorded.
    pub async fn changes(&mut self, probes: &[&[Tweak]]) -> Result<Option<Vec<Change>>> {
        let Some(formula) = &mut self.formula else { return Ok(None) };
        let changes = formula.changes(probes).await;
        self.unless_broken(changes)
    }

    /// Records at a probe, and checks that against a plain calculation. Returns whether it is good.
    async fn record(&mut self, study: &Study<'_>, probe: &[Tweak], change: &Change) -> Result<bool> {
        let Some(formula) = &self.formula else { return Ok(false) };
        let variants = [Variant::Probe(probe.to_vec())];
        let (recording, plain) = join(formula.record(probe, change), self.measure(study, &variants, &study.job)).await;
        self.recordings += 1;
        let Outcome::Measured(plain) = plain?.remove(0) else { return Ok(false) };
        let recording = recording.and_then(|recording| match difference(&recording.values, &plain) {
            Some(metric) => refuse!("{} differs in a recording.", self.names[metric]),
            None => Ok(recording),
        });
        self.failures += if recording.is_ok() { -1 } else { 1 };
        let is_hopeless = self.failures >= MOST_FAILURES || formula.atlas.is_empty();
        if let Some(error) = recording.as_ref().err().filter(|error| error.kind == ErrorKind::Input && !is_hopeless) {
            tracing::debug!(%error, "a recording is not used");
            return Ok(false);
        }
        study.evaluator.recordings.fetch_add(recording.is_ok().into(), Ordering::Relaxed);
        let adopted = recording.and_then(|recording| self.formula.as_mut().expect("it recorded").adopt(&recording, change));
        Ok(self.unless_broken(adopted)?.is_some())
    }

    async fn fit(&mut self, at_centre: bool) -> Result<()> {
        let Some(formula) = &mut self.formula else { return Ok(()) };
        let fitted = formula.fit(at_centre).await;
        self.unless_broken(fitted).map(drop)
    }

    /// Makes the formula exact at this probe, and best around it.
    pub async fn centre_on(&mut self, study: &Study<'_>, probe: &[Tweak]) -> Result<()> {
        let Some(change) = self.changes(&[probe]).await?.and_then(|mut changes| changes.pop()) else { return Ok(()) };
        let is_sure = self.formula.as_mut().is_some_and(|formula| {
            formula.atlas.centre_on(&change, formula.variables());
            formula.atlas.replay_steps(&[Change::default()]).first().is_some_and(Replay::is_sure)
                && formula.atlas.knows(formula.variables())
        });
        if !is_sure && self.record(study, probe, &change).await? {
            self.formula.iter_mut().for_each(|formula| formula.atlas.centre_on(&change, formula.variables()));
        }
        self.fit(true).await
    }

    pub fn surface(&self) -> Option<Surface> {
        self.formula.as_ref()?.atlas.surface()
    }

    /// The formula's word on these changes on top of the centre, sure or not.
    pub fn replay_steps(&self, study: &Study, steps: &[Change]) -> Option<Vec<Replay>> {
        let formula = self.formula.as_ref().filter(|formula| !formula.atlas.is_empty())?;
        Some(study.evaluator.count_replays(|| formula.atlas.replay_steps(steps)))
    }

    /// In a large batch, the first probe should be near the others.
    pub async fn outcomes(&mut self, study: &Study<'_>, variants: &[Variant], job: &Job) -> Result<Vec<Outcome>> {
        fn probe_of((index, variant): (usize, &Variant)) -> Option<(usize, &[Tweak])> {
            let Variant::Probe(probe) = variant else { return None };
            Formula::can_trace(probe).then_some((index, probe))
        }
        let (places, probes): (Vec<_>, Vec<_>) = variants.iter().enumerate().filter_map(probe_of).unzip();
        let mut outcomes = vec![Outcome::Skipped; variants.len()];
        let is_large = probes.len() >= FEWEST_PROBES;
        let is_worthwhile = is_large || self.formula.as_ref().is_some_and(|formula| !formula.atlas.is_empty());
        if is_worthwhile && !job.should_stop() && let Some(changes) = self.changes(&probes).await? {
            if is_large {
                self.centre_on(study, probes[0]).await?;
            }
            for (place, values) in places.into_iter().zip(self.sure_values(study, &probes, changes, job).await?) {
                outcomes[place] = values.map_or(Outcome::Skipped, |values| Outcome::Measured(values.into()));
            }
        }
        let rest: Vec<_> = (0..variants.len()).filter(|&index| outcomes[index] == Outcome::Skipped).collect();
        tracing::debug!(variants = variants.len(), measured = rest.len(), recordings = self.recordings, "estimated");
        let measured = self.measure(study, &rest.iter().map(|&index| variants[index].clone()).collect::<Vec<_>>(), job).await?;
        rest.into_iter().zip(measured).for_each(|(index, outcome)| outcomes[index] = outcome);
        Ok(outcomes)
    }

    /// Records again wherever that is likely to save more calculations than it costs.
    async fn sure_values(&mut self, study: &Study<'_>, probes: &[&[Tweak]], changes: Vec<Change>, job: &Job) -> Result<Vec<Option<Vec<f64>>>> {
        let (mut values, mut tried) = (vec![None; probes.len()], Vec::new());
        let (mut open, mut changes): (Vec<_>, _) = ((0..probes.len()).collect(), changes);
        while let Some(formula) = &self.formula {
            let (replays, mut doubts) = (study.evaluator.count_replays(|| formula.atlas.replay(&changes)), Vec::new());
            let replayed = std::mem::take(&mut open).into_iter().zip(std::mem::take(&mut changes)).zip(replays);
            for ((index, change), replay) in replayed {
                if replay.is_sure() {
                    values[index] = Some(replay.values);
                } else {
                    open.push(index);
                    changes.push(change);
                    doubts.push(replay);
                }
            }
            let next = self.worth_recording(&doubts, |place| !tried.contains(&open[place])).filter(|_| !job.should_stop());
            let Some(place) = next else {
                doubts.iter().for_each(|own| *self.costs.entry(own.doubt()).or_default() += 1);
                break;
            };
            tried.push(open[place]);
            self.costs.remove(&doubts[place].doubt());
            if self.record(study, probes[open[place]], &changes[place]).await? {
                self.fit(false).await?;
            } else {
                break;
            }
        }
        Ok(values)
    }

    /// The probe whose doubts most others have too, counting those that were measured before.
    fn worth_recording(&self, doubts: &[Replay], may_try: impl Fn(usize) -> bool) -> Option<usize> {
        let mut sharing: FxHashMap<u32, usize> = FxHashMap::default();
        doubts.iter().flat_map(|one| &one.doubts).for_each(|&doubt| *sharing.entry(doubt).or_default() += 1);
        let savings = |place: usize| {
            let shared = doubts[place].doubts.iter().map(|doubt| sharing[doubt]).min().unwrap_or(0);
            (shared + self.costs.get(&doubts[place].doubt()).unwrap_or(&0), Reverse(place))
        };
        let (saved, Reverse(place)) = (0..doubts.len()).filter(|&place| may_try(place)).map(savings).max()?;
        (saved > COST_OF_A_RECORDING + self.formula.as_ref()?.variables() / VARIABLES_A_CALCULATION).then_some(place)
    }
}
