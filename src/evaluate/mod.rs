//! The one primitive of all analysis: chosen metrics for many variants of a build, which stays as it is.

mod estimates;
mod study;

use std::collections::VecDeque;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Instant;

use futures::StreamExt;
use futures::stream::FuturesUnordered;
use parking_lot::Mutex;
use serde_json::json;
use xxhash_rust::xxh3::xxh3_128;

pub use self::estimates::{Doubts, Estimates};
pub use self::study::Study;
use crate::bridge;
use crate::bridge::Call;
use crate::bridge::session::Answer;
use crate::engine::Engine;
use crate::formula::Replay;
use crate::model::{DPS, Error, FULL_DPS, Job, Result, Revision, Stats, Variant, split_metric};
use crate::pob::Running;
use crate::workspace::Workspace;

/// An engine returns after this long, so that other calls get their turn and a scan can stop.
const SLICE_MS: u32 = 100;
/// The most that one slice is offered, in what-if calculations.
const SLICE_COST: usize = 96;
/// Smaller batches are done before a helper engine has loaded the build.
const WORTH_A_HELPER: usize = 16;
const MEMO_BYTES: u64 = 48 << 20;
const NO_EXACT_WAY: &str =
    "This Path of Building's what-if calculator cannot be trusted with such a change; `doctor` says why.";

#[derive(Debug, Clone, PartialEq)]
pub enum Outcome {
    /// In the order of the metrics. What PoB leaves out is 0, and infinity is `f64::MAX`.
    Measured(Arc<[f64]>),
    /// The variant cannot be made, or PoB failed on it; the text says why.
    Failed(String),
    /// The job's time ran out first.
    Skipped,
}

pub struct Evaluator {
    memo: moka::sync::Cache<u128, Arc<[f64]>>,
    pub calculations: AtomicU64,
    pub memo_hits: AtomicU64,
    /// Those that were good.
    pub recordings: AtomicU64,
    /// Of batches of candidates, with their branches checked.
    pub replays: AtomicU64,
    pub replay_micros: AtomicU64,
}

struct Batch<'a> {
    workspace: &'a Workspace,
    pob: Arc<Running>,
    revision: &'a Arc<Revision>,
    variants: &'a [Variant],
    names: &'a [&'a str],
    /// The same as the bridge reads them.
    metrics: Vec<String>,
    job: &'a Job,
    state: Mutex<State>,
}

struct State {
    waiting: VecDeque<usize>,
    /// How many variants the engines hold at the moment.
    running: usize,
    outcomes: Vec<Outcome>,
}

impl Outcome {
    /// How many the time did not reach.
    pub fn skipped(outcomes: &[Self]) -> usize {
        outcomes.iter().filter(|outcome| **outcome == Self::Skipped).count()
    }

    pub fn values(&self) -> Option<&[f64]> {
        match self {
            Outcome::Measured(values) => Some(values),
            _ => None,
        }
    }

    pub fn required(self) -> Result<Arc<[f64]>> {
        match self {
            Outcome::Measured(values) => Ok(values),
            Outcome::Failed(reason) => Err(Error::engine(reason)),
            Outcome::Skipped => Err(Error::cancelled()),
        }
    }

    pub fn named(&self, metrics: &[String]) -> Option<Stats> {
        Some(metrics.iter().cloned().zip(self.values()?.iter().copied()).collect())
    }
}

impl Default for Evaluator {
    fn default() -> Self {
        let memo = moka::sync::Cache::builder()
            .max_capacity(MEMO_BYTES)
            .weigher(|_, values: &Arc<[f64]>| 200 + 8 * values.len() as u32);
        let (calculations, memo_hits, recordings, replays, replay_micros) = Default::default();
        Self { memo: memo.build(), calculations, memo_hits, recordings, replays, replay_micros }
    }
}

impl Evaluator {
    fn count_replays(&self, replay: impl FnOnce() -> Vec<Replay>) -> Vec<Replay> {
        let (began, replays) = (Instant::now(), replay());
        self.replays.fetch_add(replays.len() as u64, Ordering::Relaxed);
        self.replay_micros.fetch_add(began.elapsed().as_micros() as u64, Ordering::Relaxed);
        replays
    }

    /// One outcome for each variant, tried in order, whatever the number of engines. `DPS` among the metrics
    /// keeps the meaning that it has in `revision`, and each skill that they name costs one more calculation.
    /// Fails if the job is cancelled.
    pub async fn evaluate(
        &self,
        workspace: &Workspace,
        revision: &Arc<Revision>,
        variants: &[Variant],
        names: &[&str],
        job: &Job,
    ) -> Result<Vec<Outcome>> {
        let metrics: Vec<_> = names.iter().map(|name| for_the_bridge(revision, name)).collect();
        let shared_key = xxh3_128(json!([revision.id, metrics]).to_string().as_bytes());
        let key = |variant| shared_key ^ xxh3_128(&serde_json::to_vec(variant).expect("variants are plain data"));
        let keys: Vec<_> = variants.iter().map(key).collect();

        let outcomes: Vec<_> =
            keys.iter().map(|key| self.memo.get(key).map_or(Outcome::Skipped, Outcome::Measured)).collect();
        let unknown: Vec<_> = (0..variants.len()).filter(|&index| outcomes[index] == Outcome::Skipped).collect();
        self.memo_hits.fetch_add((variants.len() - unknown.len()) as u64, Ordering::Relaxed);
        if unknown.is_empty() {
            return Ok(outcomes);
        }

        let state = Mutex::new(State { waiting: unknown.iter().copied().collect(), running: 0, outcomes });
        let pob = workspace.engines.get(revision.game, job).await?;
        let mut batch = Batch { workspace, pob, revision, variants, names, metrics, job, state };
        let mut finished = batch.run().await;
        // Faster engines take over when the self-check ends.
        while finished.is_ok() && batch.pob.is_replaced() && !batch.state.get_mut().waiting.is_empty() {
            batch.pob = workspace.engines.get(revision.game, job).await?;
            finished = batch.run().await;
        }
        let outcomes = batch.state.into_inner().outcomes;
        for index in unknown {
            if let Outcome::Measured(values) = &outcomes[index] {
                self.calculations.fetch_add(1, Ordering::Relaxed);
                self.memo.insert(keys[index], values.clone());
            }
        }
        finished.map(|()| outcomes)
    }
}

/// A metric as `lua/bridge/probe/metrics.lua` reads it.
fn for_the_bridge(revision: &Revision, metric: &str) -> String {
    let of_skill = split_metric(metric)
        .and_then(|(label, stat)| Some((revision.skills.iter().find(|skill| skill.label == label)?, stat)));
    let damage = |stat: &str, is_fixed: bool| if is_fixed { stat.to_owned() } else { format!("~{stat}") };
    let dps = &revision.summary.dps;
    match of_skill {
        Some((skill, DPS)) => format!("{}|{}", skill.key, damage(&skill.figures[0].metric, skill.figures[0].per_use)),
        Some((skill, stat)) => format!("{}|{stat}", skill.key),
        None if metric == DPS => damage(&dps.metric, dps.per_use || dps.metric == FULL_DPS),
        None => metric.to_owned(),
    }
}

impl Batch<'_> {
    fn engines(&self) -> &[Engine] {
        self.pob.pool.engines_for(self.job)
    }

    async fn run(&self) -> Result<()> {
        let (count, cost) = {
            let state = self.state.lock();
            (state.waiting.len(), state.waiting.iter().map(|&index| self.variants[index].cost()).sum::<usize>())
        };
        let is_of_use = |(index, engine): &(usize, &Engine)| {
            *index == 0 || cost >= WORTH_A_HELPER || engine.holds(self.revision.id)
        };
        let mut engines: Vec<_> = self.engines().iter().enumerate().filter(is_of_use).map(|one| one.1).collect();
        // A real edit costs an engine its build, and the main one has the most use for that.
        if let [Variant::Edits(_)] = self.variants {
            engines.sort_by_key(|engine| !engine.holds(self.revision.id) || std::ptr::eq(*engine, &self.engines()[0]));
        }
        let engines = engines.into_iter().take(count);
        let mut workers: FuturesUnordered<_> = engines.map(|engine| self.work(engine)).collect();
        while let Some(ended) = workers.next().await {
            ended?;
            // A helper that is still booting is not waited for.
            if self.state.lock().running == 0 {
                break;
            }
        }
        self.job.go_ahead()
    }

    async fn work(&self, engine: &Engine) -> Result<()> {
        let call = async |call: Call<Option<Vec<Answer>>>| {
            self.pob.call_on(Some(engine), &call.on(self.revision), self.job).await
        };
        if !engine.holds(self.revision.id) {
            // An engine takes no work until it is ready for it.
            call(bridge::session::warm()).await?;
        }
        let mut claimed = Vec::new();
        loop {
            claimed = self.claim(claimed);
            if claimed.is_empty() {
                return Ok(());
            }
            let variants: Vec<_> = claimed.iter().map(|&index| &self.variants[index]).collect();
            let is_alone = !matches!(variants[0], Variant::Probe(_));
            let answers = match is_alone && self.pob.pool.setup().is_isolated {
                true => self.in_a_new_state(variants[0]).await,
                false => call(bridge::session::slice(&variants, &self.metrics, SLICE_MS)).await,
            };
            let answers = match answers {
                Ok(answers) => answers.unwrap_or_default(),
                // A real edit comes alone in its slice, so the fault is that variant's.
                Err(error) if error.kind.is_about_the_input() && is_alone => {
                    vec![Answer { values: None, failure: Some(error.message) }]
                }
                Err(error) => return Err(error),
            };
            self.settle(&mut claimed, answers);
        }
    }

    /// For a PoB in which one load changes the numbers of the next.
    async fn in_a_new_state(&self, variant: &Variant) -> Result<Option<Vec<Answer>>> {
        let Variant::Edits(edits) = variant else { refuse!("{NO_EXACT_WAY}") };
        let after = self.workspace.preview(self.revision, edits, self.job).await?.after;
        let values = self.names.iter().map(|name| after.stat(name)).collect();
        Ok(Some(vec![Answer { values: Some(values), failure: None }]))
    }

    /// The variants for an engine's next slice. While the other engines have enough to do, it keeps those that its
    /// last slice did not reach, as it may already know some of their answers.
    fn claim(&self, unreached: Vec<usize>) -> Vec<usize> {
        let mut state = self.state.lock();
        let is_plenty = state.waiting.len() >= unreached.len() * (self.engines().len() - 1);
        let should_stop = self.job.should_stop() || self.pob.is_replaced();
        if !unreached.is_empty() && is_plenty && !should_stop {
            return unreached;
        }
        state.running -= unreached.len();
        unreached.into_iter().rev().for_each(|index| state.waiting.push_front(index));
        // Smaller shares towards the end, so that the engines finish together.
        let share = state.waiting.len().div_ceil(self.engines().len()).min(SLICE_COST);
        let is_probe = |index: &&usize| matches!(self.variants[**index], Variant::Probe(_));
        let probes = state.waiting.iter().take(share).take_while(is_probe).count();
        let count = if should_stop { 0 } else { probes.max(1).min(state.waiting.len()) };
        state.running += count;
        state.waiting.drain(..count).collect()
    }

    /// Records the answers, and leaves in `claimed` the variants that the slice did not reach.
    fn settle(&self, claimed: &mut Vec<usize>, answers: Vec<Answer>) {
        let mut state = self.state.lock();
        state.running -= answers.len();
        for (index, Answer { values, failure }) in claimed.drain(..answers.len()).zip(answers) {
            state.outcomes[index] = values.map_or_else(
                || Outcome::Failed(failure.unwrap_or_default()),
                |values| Outcome::Measured(values.into()),
            );
        }
        let total = self.variants.len();
        self.job.report("Calculating", (total - state.waiting.len() - state.running) as u64, total as u64);
    }
}
