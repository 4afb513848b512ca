//! The search runs on a thread of its own, and hands its questions over to be calculated.

use std::sync::Arc;
use std::time::{Duration, Instant};

use tokio::sync::{mpsc, oneshot};

use super::search::{self, Chart, Effort, Findings, Freedom, Score, Scorer, Step, Trial};
use super::terrain::Passives;
use super::{Allocation, Graph, changes};
use crate::evaluate::{Estimates, Outcome, Study};
use crate::judge::{Depth, Judge};
use crate::model::{Error, Job, Move, Result, Tweak, Variant, is_infinite};
use crate::search::{Estimator, Scale};

enum Question {
    Score(Vec<Trial>, bool, oneshot::Sender<Vec<Score>>),
    Meet(Vec<Vec<Step>>, oneshot::Sender<()>),
    Chart(Trial, Vec<Step>, oneshot::Sender<(Option<Chart>, usize)>),
    Approve(Allocation, oneshot::Sender<bool>),
}

struct Asker {
    questions: mpsc::UnboundedSender<Question>,
    timed: Job,
    began: Instant,
    time: Duration,
}

pub struct Task<'a> {
    pub study: &'a Study<'a>,
    pub graph: &'a Arc<Graph>,
    /// What each probe begins with.
    pub assumptions: &'a [Tweak],
    pub freedom: Freedom,
    pub from: Allocation,
    pub effort: Effort,
    pub time: Duration,
}

impl Task<'_> {
    pub async fn run(&self, judge: &Judge) -> Result<Findings> {
        // The formula is off until the self-check has passed it, and a search by count must not depend on that.
        if self.effort.max_calculations.is_some() {
            self.study.workspace.engines.checked(self.study.revision.game, &self.study.job).await?;
        }
        let (silent, began, time) = (self.study.job.clone().with_progress(|_| {}), Instant::now(), self.time);
        let study = Study { timed: silent.within(time), job: silent, ..self.study.clone() };
        let (questions, mut asked) = mpsc::unbounded_channel();
        let mut asker = Asker { questions, timed: study.timed.clone(), began, time };
        let (graph, freedom, from) = (self.graph.clone(), self.freedom.clone(), self.from.clone());
        let (limits, effort) = (judge.limits().to_vec(), self.effort);
        let work =
            tokio::task::spawn_blocking(move || search::run(&graph, &freedom, from, &limits, effort, &mut asker));

        let scale = Arc::new(Scale::new(&study, judge, Depth::Character).await?);
        let (mut estimates, mut passives) = (Estimates::new(&study, &scale.names()).await?, Arc::default());
        while let Some(question) = asked.recv().await {
            match question {
                Question::Score(trials, is_urgent, answer) => {
                    let variants: Vec<_> = trials.iter().map(|trial| self.variant(&trial.tree, &trial.lines)).collect();
                    let share = if is_urgent { f64::INFINITY } else { 1.0 };
                    let outcomes = study.calculate(judge, Depth::Character, &variants, share).await?;
                    _ = answer.send(outcomes.into_iter().map(|outcome| score(judge, outcome)).collect());
                }
                Question::Meet(kinds, answer) => {
                    passives = Arc::new(Passives::new(self.graph, &kinds, &mut estimates).await?);
                    _ = answer.send(());
                }
                Question::Chart(centre, steps, answer) => {
                    let recordings = estimates.recordings;
                    estimates.centre_on(&study, &self.probe(&centre.tree, &centre.lines)).await?;
                    let chart = passives.chart(&study, &estimates, &scale, centre.tree, &steps);
                    _ = answer.send((chart, estimates.recordings - recordings));
                }
                Question::Approve(tree, answer) => {
                    let outcomes =
                        study.calculate(judge, Depth::Everything, &[self.variant(&tree, &[])], f64::INFINITY).await?;
                    let verdict =
                        outcomes[0].values().map(|values| judge.verdict(values, &Move::default())).unwrap_or_default();
                    _ = answer
                        .send(verdict.is_safe() || !judge.clone().widen(&verdict, Depth::Character, &study.revision));
                }
            }
            let elapsed = began.elapsed().min(time);
            self.study.job.report("Searching the tree", elapsed.as_millis() as u64, time.as_millis() as u64);
        }
        work.await.map_err(|_| Error::internal("The tree search hit a bug; the server's log has the details."))?
    }

    fn variant(&self, tree: &Allocation, lines: &[String]) -> Variant {
        Variant::Probe(self.probe(tree, lines))
    }

    fn probe(&self, tree: &Allocation, lines: &[String]) -> Vec<Tweak> {
        let mut tweaks = [self.assumptions, &changes::tweaks(self.graph, tree)].concat();
        // One by one, so that the engine sees which of them the probes have in common.
        tweaks.extend(lines.iter().map(|line| Tweak::Mods { lines: vec![line.clone()] }));
        tweaks
    }
}

fn score(judge: &Judge, outcome: Outcome) -> Score {
    // Without the last digits, which vary with the order of PoB's tables and would keep runs from repeating.
    let steady = |&value: &f64| if is_infinite(value) { value } else { f64::from(value as f32) };
    match outcome {
        Outcome::Measured(values) => {
            let features = judge.features(&values.iter().map(steady).collect::<Vec<_>>());
            Score::Measured(features.iter().map(|&feature| feature as f32).collect())
        }
        Outcome::Failed(_) => Score::Failed,
        Outcome::Skipped => Score::Skipped,
    }
}

impl Asker {
    fn ask<T>(&self, question: impl FnOnce(oneshot::Sender<T>) -> Question) -> Result<T> {
        let (answer, answered) = oneshot::channel();
        _ = self.questions.send(question(answer));
        answered.blocking_recv().map_err(|_| Error::cancelled())
    }
}

impl Scorer for Asker {
    fn score(&mut self, trials: &[Trial], is_urgent: bool) -> Result<Vec<Score>> {
        self.ask(|answer| Question::Score(trials.to_vec(), is_urgent, answer))
    }

    fn meet(&mut self, kinds: Vec<Vec<Step>>) -> Result<()> {
        self.ask(|answer| Question::Meet(kinds, answer))
    }

    fn chart(&mut self, centre: Trial, steps: Vec<Step>) -> Result<(Option<Chart>, usize)> {
        self.ask(|answer| Question::Chart(centre, steps, answer))
    }

    fn approves(&mut self, tree: &Allocation) -> Result<bool> {
        self.ask(|answer| Question::Approve(tree.clone(), answer))
    }

    fn time_spent(&self) -> f32 {
        if self.timed.should_stop() { 1.0 } else { self.began.elapsed().div_duration_f32(self.time) }
    }
}
