//! Numbers to steer by: the formula's wherever it is sure, and measured ones elsewhere.

use std::cmp::Reverse;
use std::sync::Arc;
use std::sync::atomic::Ordering;

use futures::future::join;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Outcome, Study, for_the_bridge};
use crate::formula::{Branch, Change, Replay, Surface};
use crate::model::{ErrorKind, Job, Result, Tweak, Variant};
use crate::pob::{Formula, Running};

/// A recording takes as long as this many calculations on all engines, and one more for so many variables.
const COST_OF_A_RECORDING: usize = 5;
const VARIABLES_A_CALCULATION: usize = 150;
/// Fewer probes than this are measured sooner than a formula is made for them.
const FEWEST_PROBES: usize = 16;
/// The same for a ranking, where the recorder must first load the build. A search gains that time back in later batches.
const FEWEST_FOR_A_LOAD: usize = 120;
/// A recording that is further off a plain calculation than this is not used.
const TOLERANCE: f64 = 1e-3;
/// A doubted replay that comes this near to one was right, but for the fit of EHP.
const NEAR_ENOUGH: f64 = 5e-3;
/// With so many more bad recordings than good ones, this build goes without a formula.
const MOST_FAILURES: i32 = 2;

/// What becomes of a replay with a flipped branch that is not known to be harmless.
#[derive(Clone, Copy, PartialEq)]
pub enum Doubts {
    /// It is measured, and no fit stands in for EHP. For a ranking, whose rows must not depend on the formula.
    Measured,
    /// It stands if that branch has made no difference in a measurement. For a search.
    Excused,
}

/// For one list of metrics on one revision.
pub struct Estimates {
    names: Vec<String>,
    pob: Arc<Running>,
    formula: Option<Formula>,
    failures: i32,
    excused: FxHashSet<Branch>,
    /// How many plain calculations each doubt has cost so far.
    costs: FxHashMap<Branch, usize>,
    pub recordings: usize,
}

/// A probe that the formula has not settled.
struct Open<'a> {
    /// Among the variants.
    place: usize,
    probe: &'a [Tweak],
    change: Change,
    replay: Replay,
}

/// The first metric in which they differ.
fn difference(first: &[f64], second: &[f64], tolerance: f64) -> Option<usize> {
    first.iter().zip(second).position(|(a, b)| a != b && (a - b).abs() > tolerance * a.abs().max(b.abs()).max(1.0))
}

impl Estimates {
    pub async fn new(study: &Study<'_>, names: &[&str]) -> Result<Self> {
        let pob = study.workspace.engines.get(study.revision.game, &study.job).await?;
        let metrics = names.iter().map(|name| for_the_bridge(&study.revision, name)).collect();
        let formula = Formula::new(&pob, &study.revision, metrics, &study.job);
        study.workspace.engines.keep_one_recorder(study.revision.game);
        let (names, excused, costs) =
            (names.iter().map(|&name| name.to_owned()).collect(), FxHashSet::default(), FxHashMap::default());
        Ok(Self { names, pob, formula, failures: 0, excused, costs, recordings: 0 })
    }

    /// The engines that take over after the self-check are the first to have a recorder.
    pub fn is_outdated(&self) -> bool {
        self.pob.is_replaced()
    }

    /// The formula only steers, so whatever goes wrong with it leaves us measuring.
    fn unless_broken<T>(&mut self, result: Result<T>) -> Result<Option<T>> {
        match result {
            Ok(value) => Ok(Some(value)),
            Err(error) if matches!(error.kind, ErrorKind::PobChanged | ErrorKind::Cancelled) => Err(error),
            Err(error) => {
                // The message may quote a build.
                tracing::debug!(kind = ?error.kind, "no formula");
                self.formula = None;
                Ok(None)
            }
        }
    }

    fn recorded(&self) -> Option<&Formula> {
        self.formula.as_ref().filter(|formula| !formula.atlas.is_empty())
    }

    async fn measure(&self, study: &Study<'_>, variants: &[Variant], job: &Job) -> Result<Vec<Outcome>> {
        study.what_ifs(variants, &self.names.iter().map(String::as_str).collect::<Vec<_>>(), job).await
    }

    /// What each probe does to the formula's variables, if there is a formula. What is learnt of branches holds only
    /// among recordings with the same variables, so ask early for all that a search may need.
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
        let recording = recording.and_then(|recording| match difference(&recording.values, &plain, TOLERANCE) {
            Some(_) => refuse!("A recording differs from a plain calculation."),
            None => Ok(recording),
        });
        self.failures += if recording.is_ok() { -1 } else { 1 };
        let is_hopeless = self.failures >= MOST_FAILURES || formula.atlas.is_empty();
        if recording.as_ref().is_err_and(|error| error.kind == ErrorKind::Input && !is_hopeless) {
            return Ok(false);
        }
        study.evaluator.recordings.fetch_add(recording.is_ok().into(), Ordering::Relaxed);
        let formula = self.formula.as_mut().expect("it has just recorded");
        let adopted = recording.and_then(|recording| formula.adopt(&recording, change));
        Ok(self.unless_broken(adopted)?.is_some())
    }

    async fn fit(&mut self, at_centre: bool) -> Result<()> {
        let Some(formula) = &mut self.formula else { return Ok(()) };
        let fitted = formula.fit(at_centre).await;
        self.unless_broken(fitted).map(drop)
    }

    async fn count_hits(&mut self, open: &[Open<'_>]) -> Result<()> {
        let Some(formula) = &mut self.formula else { return Ok(()) };
        let counted = formula.count(&open.iter().map(|one| &one.change).collect::<Vec<_>>()).await;
        self.unless_broken(counted).map(drop)
    }

    /// Makes the formula exact at this probe, and best around it.
    pub async fn centre_on(&mut self, study: &Study<'_>, probe: &[Tweak]) -> Result<()> {
        let Some(change) = self.changes(&[probe]).await?.and_then(|mut changes| changes.pop()) else { return Ok(()) };
        let move_there = |formula: &mut Formula| formula.atlas.centre_on(&change, formula.variables());
        if !self.formula.as_mut().is_some_and(move_there) && self.record(study, probe, &change).await? {
            self.formula.as_mut().map(move_there);
        }
        self.fit(true).await
    }

    pub fn surface(&self) -> Option<Surface> {
        self.formula.as_ref()?.atlas.surface()
    }

    /// The surface's word on these changes on top of the centre, sure or not.
    pub fn replay_steps(&self, study: &Study, steps: &[Change]) -> Option<Vec<Replay>> {
        self.recorded().map(|formula| study.evaluator.count_replays(|| formula.atlas.replay_steps(steps)))
    }

    /// In a large batch, the first probe should be near the others.
    pub async fn outcomes(
        &mut self,
        study: &Study<'_>,
        variants: &[Variant],
        doubts: Doubts,
        job: &Job,
    ) -> Result<Vec<Outcome>> {
        let mut outcomes = vec![None; variants.len()];
        let mut open = self.traceable(study, variants, doubts, job).await?;
        let mut tried = FxHashSet::default();
        loop {
            if doubts == Doubts::Measured {
                self.count_hits(&open).await?;
            }
            self.replay(study, &mut open, doubts, &mut outcomes);
            if job.should_stop() {
                break;
            }
            // One measurement may excuse many, so each doubt is first measured once.
            let mut seen = FxHashSet::default();
            let is_news = |one: &mut Open| {
                one.replay.doubts.iter().any(|doubt| !self.costs.contains_key(doubt) && seen.insert(*doubt))
            };
            let news: Vec<_> =
                if doubts == Doubts::Excused { open.extract_if(.., is_news).collect() } else { Vec::new() };
            if !news.is_empty() {
                self.measure_open(study, news, &mut outcomes, job).await?;
            } else if let Some(next) = self.worth_recording(&open, &tried) {
                tried.insert(next.place);
                next.replay.doubts.iter().for_each(|&doubt| _ = self.costs.insert(doubt, 0));
                if !self.record(study, next.probe, &next.change).await? {
                    break;
                }
                self.fit(false).await?;
            } else {
                break;
            }
        }
        open.iter().flat_map(|one| &one.replay.doubts).for_each(|&doubt| *self.costs.entry(doubt).or_default() += 1);
        let rest =
            variants.iter().zip(&outcomes).filter(|(_, outcome)| outcome.is_none()).map(|(variant, _)| variant.clone());
        let rest: Vec<_> = rest.collect();
        tracing::debug!(variants = variants.len(), measured = rest.len(), recordings = self.recordings, "estimated");
        let mut measured = self.measure(study, &rest, job).await?.into_iter();
        Ok(outcomes.into_iter().filter_map(|outcome| outcome.or_else(|| measured.next())).collect())
    }

    /// The probes that are worth asking the formula about.
    async fn traceable<'a>(
        &mut self,
        study: &Study<'_>,
        variants: &'a [Variant],
        doubts: Doubts,
        job: &Job,
    ) -> Result<Vec<Open<'a>>> {
        let probe_of = |(place, variant): (usize, &'a Variant)| match variant {
            Variant::Probe(probe) if Formula::can_trace(probe) => Some((place, &probe[..])),
            _ => None,
        };
        let (places, probes): (Vec<_>, Vec<_>) = variants.iter().enumerate().filter_map(probe_of).unzip();
        let must_wait = doubts == Doubts::Measured && !self.formula.as_ref().is_some_and(Formula::is_at_hand);
        let is_large = probes.len() >= if must_wait { FEWEST_FOR_A_LOAD } else { FEWEST_PROBES };
        if job.should_stop() || !(is_large || self.recorded().is_some()) {
            return Ok(Vec::new());
        }
        let changes = self.changes(&probes).await?.unwrap_or_default();
        if is_large {
            self.centre_on(study, probes[0]).await?;
        }
        let open = |((place, probe), change)| Open { place, probe, change, replay: Replay::default() };
        Ok(places.into_iter().zip(probes).zip(changes).map(open).collect())
    }

    /// Settles what the formula is sure of.
    fn replay(&self, study: &Study, open: &mut Vec<Open>, doubts: Doubts, outcomes: &mut [Option<Outcome>]) {
        let Some(formula) = self.recorded() else { return open.clear() };
        let replays = study.evaluator.count_replays(|| formula.atlas.replay(open.iter().map(|one| &one.change)));
        for (one, mut replay) in open.iter_mut().zip(replays) {
            replay.doubts.retain(|doubt| doubts == Doubts::Measured || !self.excused.contains(doubt));
            one.replay = replay;
        }
        for one in open.extract_if(.., |one| one.replay.is_sure()) {
            outcomes[one.place] = Some(Outcome::Measured(one.replay.values.into()));
        }
    }

    async fn measure_open(
        &mut self,
        study: &Study<'_>,
        open: Vec<Open<'_>>,
        outcomes: &mut [Option<Outcome>],
        job: &Job,
    ) -> Result<()> {
        let variants: Vec<_> = open.iter().map(|one| Variant::Probe(one.probe.to_vec())).collect();
        for (Open { place, replay, .. }, outcome) in open.into_iter().zip(self.measure(study, &variants, job).await?) {
            replay.doubts.iter().for_each(|&doubt| *self.costs.entry(doubt).or_default() += 1);
            if outcome.values().is_some_and(|values| difference(values, &replay.values, NEAR_ENOUGH).is_none()) {
                self.excused.extend(replay.doubts);
            }
            outcomes[place] = Some(outcome);
        }
        Ok(())
    }

    /// The probe whose doubts most others have too, counting those that were measured before, if a recording there is
    /// likely to save more calculations than it costs.
    fn worth_recording<'o, 'a>(&self, open: &'o [Open<'a>], tried: &FxHashSet<usize>) -> Option<&'o Open<'a>> {
        let mut sharing = self.costs.clone();
        open.iter().flat_map(|one| &one.replay.doubts).for_each(|&doubt| *sharing.entry(doubt).or_default() += 1);
        let savings = |one: &Open| one.replay.doubts.iter().map(|doubt| sharing[doubt]).min().unwrap_or(0);
        let best = open
            .iter()
            .filter(|one| !tried.contains(&one.place))
            .max_by_key(|one| (savings(one), Reverse(one.place)))?;
        (savings(best) > COST_OF_A_RECORDING + self.recorded()?.variables() / VARIABLES_A_CALCULATION).then_some(best)
    }
}
