//! One revision under study, with the means to read it and to try things on it.

use std::sync::Arc;
use std::time::Duration;

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::evaluate::{Evaluator, Outcome, Tweak, Variant};
use crate::model::{Error, Job, Result, Revision, Stats};
use crate::workspace::Workspace;

#[derive(Clone)]
pub struct Study<'a> {
    pub workspace: &'a Workspace,
    pub evaluator: &'a Evaluator,
    pub revision: Arc<Revision>,
    /// Without a deadline: what a reply cannot do without still runs when the time is up.
    pub job: Job,
    /// The same job, with the caller's time limit.
    pub timed: Job,
}

impl Study<'_> {
    /// Runs a bridge function that reads the build.
    pub async fn read<T: DeserializeOwned + Send + 'static>(
        &self,
        method: &'static str,
        args: impl Serialize,
    ) -> Result<T> {
        self.workspace.read(&self.revision, method, args, &self.job).await
    }

    /// The job, out of time after this share of the time that is left.
    pub fn share(&self, share: f64) -> Job {
        self.timed.within(self.timed.time_left().unwrap_or(Duration::from_secs(3600)).mul_f64(share))
    }

    pub async fn outcomes(&self, variants: &[Variant], metrics: &[String], job: &Job) -> Result<Vec<Outcome>> {
        self.evaluator.evaluate(self.workspace, &self.revision, variants, metrics, job).await
    }

    /// None for a variant that failed, or that the time did not reach.
    pub async fn measure(&self, variants: &[Variant], metrics: &[String], job: &Job) -> Result<Vec<Option<Stats>>> {
        Ok(self.outcomes(variants, metrics, job).await?.iter().map(|outcome| named(metrics, outcome)).collect())
    }

    /// One variant that must work, whatever the time.
    pub async fn measure_one(&self, variant: Variant, metrics: &[String]) -> Result<Stats> {
        match self.outcomes(&[variant], metrics, &self.job).await?.remove(0) {
            Outcome::Failed(reason) => Err(Error::engine(reason)),
            outcome => named(metrics, &outcome).ok_or_else(Error::cancelled),
        }
    }

    /// What the what-if calculator makes of the build as it is.
    pub async fn baseline(&self, metrics: &[String]) -> Result<Stats> {
        self.measure_one(Variant::Probe(Vec::<Tweak>::new()), metrics).await
    }
}

pub fn named(metrics: &[String], outcome: &Outcome) -> Option<Stats> {
    Some(metrics.iter().cloned().zip(outcome.values()?.iter().copied()).collect())
}

/// Each name once, in a fixed order, so that equal sets share the evaluator's memo.
pub fn union(names: impl IntoIterator<Item = impl Into<String>>) -> Vec<String> {
    let mut names: Vec<String> = names.into_iter().map(Into::into).collect();
    names.sort();
    names.dedup();
    names
}
