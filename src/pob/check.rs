//! The self-check: fast paths against stock PoB, and probes against real edits. `docs/self-check.md` has the method.

use std::collections::BTreeSet;
use std::sync::Arc;

use futures::FutureExt;
use futures::future::{BoxFuture, join};

use super::readings::{self, Reading, Readings, USUAL_STATS};
use super::{Fitness, Running};
use crate::bridge;
use crate::bridge::session::{Case, FastPath};
use crate::engine::{FastPaths, Pool, RECORDED_FORMULA, Setup, Watchdog};
use crate::install::{Install, Installer};
use crate::model::{Edition, Error, Job, ProbeKind, Result, Settings};

const SPECIMENS: u32 = 2;

pub(super) struct Check {
    install: Install,
    installer: Installer,
    settings: Settings,
    fitness: Fitness,
}

/// For each pair of each case, the stats after its real edits.
type Edited = Vec<Vec<Result<crate::model::Stats>>>;

impl Check {
    /// `known` is what earlier checks of this PoB found.
    pub fn new(install: Install, installer: Installer, settings: &Settings, known: Fitness) -> Self {
        // The verdict is stored for every later run, whatever this one has switched off.
        let settings = Settings { workers: 1, formula: true, ..settings.clone() };
        Self { install, installer, settings, fitness: known }
    }

    /// On builds that are made from PoB's own data.
    pub async fn of_specimens(mut self) -> Fitness {
        let outcome = self.try_specimens().boxed().await;
        let failure = outcome.err().map(|error| self.without_folders(&error));
        Fitness { failure, ..self.fitness }
    }

    /// On a user's build, where a confirmation disagreed with its probe.
    pub async fn of_case(mut self, case: Case) -> Fitness {
        let (known, stock) = (self.fitness.clone(), self.start(FastPaths::Harmless));
        let Ok(about) = stock.call(&bridge::session::about(), &Job::default()).await else { return known };
        let fast = self.start(self.fitness.setup().fast_paths);
        if self.compare(&[case], &about.fast_paths, stock, fast).await.is_err() {
            return known;
        }
        // PoB's messages may quote the build.
        let why = || "a confirmation disagreed with its what-if.".to_owned();
        let mut fitness = known.clone();
        self.fitness.off.into_keys().for_each(|name| _ = fitness.off.entry(name).or_insert_with(why));
        self.fitness.inexact.into_keys().for_each(|kind| _ = fitness.inexact.entry(kind).or_insert_with(why));
        fitness
    }

    async fn try_specimens(&mut self) -> Result<()> {
        let (stock, fast) = (self.start(FastPaths::Harmless), self.start(FastPaths::AllBut(BTreeSet::new())));
        let (about, cases) = join(stock.call(&bridge::session::about(), &Job::default()), specimens(&fast)).await;
        let about = about?;
        self.fitness.lacks = about.missing;
        let cases = match cases {
            Ok(cases) => cases,
            Err(_) => specimens(&stock).await?,
        };
        let reference = self.compare(&cases, &about.fast_paths, stock, fast).await?;

        self.check_formula(&cases, &reference).boxed().await;

        let loads =
            || (0..cases.len()).map(|case| (reference.get(case, Reading::Load), reference.get(case, Reading::Idle)));
        let is_given = |name: &&str| loads().any(|(stats, _)| stats.contains_key(*name));
        self.fitness.lacks_stats = USUAL_STATS.into_iter().filter(|name| !is_given(name)).map(String::from).collect();
        let drift = loads().find_map(|(stats, idle)| {
            let stats = readings::as_probes_read(stats);
            readings::differences(&stats, idle).find(|name| !self.fitness.unsteady.contains(*name)).cloned()
        });
        if let Some(name) = drift {
            self.fitness.inexact = ProbeKind::ALL.map(|kind| (kind, format!("{name} differs with no change."))).into();
        }
        Ok(())
    }

    /// Records each case, and holds the replays of its scan against stock PoB's numbers.
    async fn check_formula(&mut self, cases: &[Case], reference: &Readings) {
        let pob = Arc::new(self.start(self.fitness.setup().fast_paths));
        for (number, case) in cases.iter().enumerate() {
            let fault = match readings::replayed(&pob, &reference.builds[&number], case).await {
                Ok(replays) if replays.iter().all(|(_, stats)| *stats == replays[0].1) => {
                    Some("no replay of a change could be compared.".into())
                }
                Ok(replays) => replays.into_iter().find_map(|(reading, stats)| {
                    let differing = readings::differences(&stats, reference.get(number, reading));
                    let mut counted =
                        differing.filter(|name| stats.contains_key(*name) && !self.fitness.unsteady.contains(*name));
                    counted.next().map(|name| format!("{name} differs in a replay."))
                }),
                Err(error) => Some(self.without_folders(&error)),
            };
            if let Some(why) = fault {
                return drop(self.fitness.off.insert(RECORDED_FORMULA.into(), why));
            }
        }
    }

    /// Returns the readings of stock PoB.
    fn compare<'a>(
        &'a mut self,
        cases: &'a [Case],
        paths: &'a [FastPath],
        stock: Running,
        fast: Running,
    ) -> BoxFuture<'a, Result<Readings>> {
        async move {
            // In opposite orders, so that what one build leaves behind for the next shows too.
            let with_fast_paths =
                async { Ok::<_, Error>((backwards(&fast, cases).await?, edit_each(&fast, cases).await?)) };
            let (reference, fast_side) = join(forwards(&stock, cases), with_fast_paths).await;
            drop((stock, fast));
            let mut reference = reference?;
            let edited = match fast_side {
                Ok((readings, edited)) if reference.difference(&readings, &self.fitness.unsteady).is_none() => edited,
                _ => {
                    reference = self.stock_against_stock(cases, reference).await?;
                    self.switch_off_faulty(cases, paths, &reference).await;
                    edit_each(&self.start(self.fitness.setup().fast_paths), cases).await?
                }
            };
            self.judge_probes(cases, &reference, edited)?;
            Ok(reference)
        }
        .boxed()
    }

    /// Finds what differs without any fast path, before one is blamed. Returns the readings to go by.
    async fn stock_against_stock(&mut self, cases: &[Case], first: Readings) -> Result<Readings> {
        let stock = || self.start(FastPaths::Harmless);
        let reversed = backwards(&stock(), cases).await?;
        if first.difference(&reversed, &self.fitness.unsteady).is_none() {
            return Ok(first);
        }
        let (again, reversed_again) = join(forwards(&stock(), cases), backwards(&stock(), cases)).await;
        let (again, reversed_again) = (again?, reversed_again?);
        let varying = first.differences(&again).chain(reversed.differences(&reversed_again));
        self.fitness.unsteady.extend(varying.map(|(_, name)| name.clone()));
        let Some(leak) = first.difference(&reversed, &self.fitness.unsteady) else { return Ok(first) };
        self.fitness.leak = Some(format!("after another build, {leak}"));
        forwards(&self.start(FastPaths::Harmless), cases).await
    }

    /// Finds each fast path that is at fault, by halving the list in the order of their installation.
    async fn switch_off_faulty(&mut self, cases: &[Case], paths: &[FastPath], reference: &Readings) {
        loop {
            let on: Vec<_> =
                paths.iter().map(|path| &path.name).filter(|name| !self.fitness.off.contains_key(*name)).collect();
            let fault_of_first = async |count: usize| {
                let off = self.fitness.off.keys().chain(on[count..].iter().copied()).cloned().collect();
                match backwards(&self.start(FastPaths::AllBut(off)), cases).await {
                    Ok(readings) => reference.difference(&readings, &self.fitness.unsteady),
                    Err(error) => Some(self.without_folders(&error)),
                }
            };
            let (mut sound, mut faulty) = (0, on.len());
            let Some(mut why) = fault_of_first(faulty).await.filter(|_| faulty > 0) else { return };
            while faulty - sound > 1 {
                let middle = sound.midpoint(faulty);
                match fault_of_first(middle).await {
                    Some(fault) => (faulty, why) = (middle, fault),
                    None => sound = middle,
                }
            }
            self.fitness.off.insert(on[faulty - 1].clone(), why);
        }
    }

    fn judge_probes(&mut self, cases: &[Case], reference: &Readings, edited: Edited) -> Result<()> {
        if let Some(Err(refusal)) =
            edited.iter().flatten().next().filter(|_| edited.iter().flatten().all(Result::is_err))
        {
            return Err(refusal.clone());
        }
        for (number, (case, edited)) in cases.iter().zip(edited).enumerate() {
            let loaded = readings::as_probes_read(reference.get(number, Reading::Load));
            let drifts: Vec<_> = readings::differences(&loaded, reference.get(number, Reading::Idle)).collect();
            let counts = |name: &&String| !drifts.contains(name) && !self.fitness.unsteady.contains(*name);
            for (index, (pair, real)) in case.pairs.iter().zip(edited).enumerate() {
                let probed = reference.get(number, Reading::Pair(index));
                let fault = match real.map(|stats| readings::as_probes_read(&stats)) {
                    Ok(real) => {
                        readings::differences(&real, probed).find(counts).map(|name| format!("{name} differs."))
                    }
                    Err(refusal) => Some(format!("they could not be tried. {}", self.without_folders(&refusal))),
                };
                self.fitness.inexact.extend(fault.map(|why| (pair.probe[0].kind(), why)));
            }
        }
        Ok(())
    }

    /// An engine of the check's own, whose faults count against no user.
    fn start(&self, fast_paths: FastPaths) -> Running {
        let (setup, watchdog) = (Setup { fast_paths, ..self.fitness.setup() }, Arc::new(Watchdog::new(&self.settings)));
        let pool = Arc::new(Pool::new(self.install.clone(), setup, &self.settings, &watchdog));
        let (edition, digest, is_replaced) = (Edition::default(), 0, false.into());
        Running { pool, edition, fitness: None, digest, installer: self.installer.clone(), is_replaced }
    }

    /// A folder's name may hold the user's.
    fn without_folders(&self, error: &Error) -> String {
        let folders = [&self.install.script_dir, &self.settings.data_dir];
        folders
            .iter()
            .fold(error.message.clone(), |text, folder| text.replace(&folder.display().to_string(), "its folder"))
    }
}

/// Makes the last one first, as this engine goes on to read them backwards.
async fn specimens(pob: &Running) -> Result<Vec<Case>> {
    let mut cases = Vec::new();
    for number in (1..=SPECIMENS).rev() {
        cases.insert(0, pob.call(&bridge::session::specimen(number), &Job::default()).await?);
    }
    Ok(cases)
}

fn forwards<'a>(pob: &'a Running, cases: &'a [Case]) -> BoxFuture<'a, Result<Readings>> {
    Readings::take(pob, cases.iter().enumerate().collect()).boxed()
}

fn backwards<'a>(pob: &'a Running, cases: &'a [Case]) -> BoxFuture<'a, Result<Readings>> {
    Readings::take(pob, cases.iter().enumerate().rev().collect()).boxed()
}

async fn edit_each(pob: &Running, cases: &[Case]) -> Result<Edited> {
    let mut all = Vec::new();
    for case in cases {
        let (build, mut edited) = (readings::open(pob, &case.xml).await?, Vec::new());
        for pair in &case.pairs {
            edited.push(readings::edited(pob, &build, &pair.edits).await?);
        }
        all.push(edited);
    }
    Ok(all)
}
