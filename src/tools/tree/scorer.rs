//! Lets the search, which runs on a thread of its own, have trees calculated by PoB.

use std::sync::Arc;
use std::time::{Duration, Instant};

use tokio::runtime::Handle;

use super::changes;
use super::plan::Planner;
use crate::evaluate::{Outcome, Tweak, Variant};
use crate::model::{Error, Job, Result, Revision};
use crate::tools::App;
use crate::tree::Graph;
use crate::tree::search::{self, Effort, Findings, Freedom, Goal, Score, Scorer, Trial};

struct PobScorer {
    app: Arc<App>,
    runtime: Handle,
    revision: Arc<Revision>,
    assumptions: Vec<Tweak>,
    graph: Arc<Graph>,
    metrics: Vec<String>,
    /// The call's own, for progress.
    job: Job,
    /// With the search's deadline, and silent.
    timed: Job,
    began: Instant,
    time: Duration,
}

pub async fn search(
    planner: &Planner<'_>,
    freedom: Freedom,
    goal: Goal,
    effort: Effort,
    time: Duration,
) -> Result<Findings> {
    let Planner { context, base, graph, .. } = planner;
    let mut scorer = PobScorer {
        app: context.app.clone(),
        runtime: Handle::current(),
        revision: base.clone(),
        assumptions: planner.assumptions(),
        graph: graph.clone(),
        metrics: goal.metrics.clone(),
        job: context.job.clone(),
        timed: context.job.within(time).with_progress(|_| {}),
        began: Instant::now(),
        time,
    };
    let graph = graph.clone();
    let work = tokio::task::spawn_blocking(move || search::run(&graph, &freedom, &goal, effort, &mut scorer));
    work.await.map_err(|_| Error::internal("The tree search hit a bug; the server's log has the details."))?
}

impl Scorer for PobScorer {
    fn score(&mut self, trials: &[Trial], is_urgent: bool) -> Result<Vec<Score>> {
        let variant = |trial: &Trial| {
            let mut tweaks = [self.assumptions.clone(), changes::tweaks(&self.graph, &trial.tree)].concat();
            // One by one, so that the engine sees which of them the probes have in common.
            tweaks.extend(trial.lines.iter().map(|line| Tweak::Mods { lines: vec![line.clone()] }));
            Variant::Probe(tweaks)
        };
        let variants: Vec<_> = trials.iter().map(variant).collect();
        let job = if is_urgent { self.timed.untimed() } else { self.timed.clone() };
        let App { evaluator, workspace, .. } = &*self.app;
        let outcomes =
            self.runtime.block_on(evaluator.evaluate(workspace, &self.revision, &variants, &self.metrics, &job));
        let elapsed = self.began.elapsed().min(self.time);
        self.job.report("Searching the tree", elapsed.as_millis() as u64, self.time.as_millis() as u64);
        let score = |outcome| match outcome {
            Outcome::Measured(values) => Score::Measured(values.to_vec()),
            Outcome::Failed(_) => Score::Failed,
            Outcome::Skipped => Score::Skipped,
        };
        Ok(outcomes?.into_iter().map(score).collect())
    }

    fn time_spent(&self) -> f32 {
        if self.timed.should_stop() { 1.0 } else { self.began.elapsed().div_duration_f32(self.time) }
    }
}
