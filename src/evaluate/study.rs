//! One revision under study, with the means to read it and to try things on it.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use futures::FutureExt;
use parking_lot::Mutex;
use serde::de::DeserializeOwned;
use tokio::sync::{OwnedMappedMutexGuard, OwnedMutexGuard};

use super::{Doubts, Estimates, Evaluator, NO_EXACT_WAY, Outcome};
use crate::bridge::Call;
use crate::judge::anchor;
use crate::model::step::Anchor;
use crate::model::{Edit, Error, Job, Result, Revision, RevisionId, Stats, Tweak, Variant};
use crate::pob::Formula;
use crate::workspace::Workspace;

/// A search's finalists get this long, even when the search has used up the time.
const GRACE: Duration = Duration::from_secs(2);

#[derive(Clone)]
pub struct Study<'a> {
    pub workspace: &'a Workspace,
    pub evaluator: &'a Evaluator,
    pub revision: Arc<Revision>,
    pub anchor: Arc<Anchor>,
    /// Without a deadline: what a reply cannot do without still runs when the time is up.
    pub job: Job,
    /// The same job, with the caller's time limit.
    pub timed: Job,
    /// Those of this call.
    pub formulas: Arc<Mutex<Formulas>>,
}

/// By revision and metrics.
type Formulas = HashMap<(RevisionId, Vec<String>), Arc<tokio::sync::Mutex<Option<Estimates>>>>;

impl Study<'_> {
    pub async fn read<T: DeserializeOwned + Send + 'static>(&self, call: Call<T>) -> Result<T> {
        self.workspace.read(&self.revision, call, &self.job).await
    }

    /// The job, out of time after this share of the time that is left.
    pub fn share(&self, share: f64) -> Job {
        self.timed.within(self.timed.time_left().unwrap_or(Duration::from_secs(3600)).mul_f64(share))
    }

    /// The study with this share of the time that is left.
    #[must_use]
    pub fn within(&self, share: f64) -> Self {
        Self { timed: self.share(share), ..self.clone() }
    }

    #[must_use]
    pub fn with_grace(&self) -> Self {
        let timed = self.timed.time_left().map_or_else(|| self.timed.clone(), |left| self.job.within(left.max(GRACE)));
        Self { timed, ..self.clone() }
    }

    /// The study of the build as these edits would leave it, if the player made them.
    pub async fn after(&self, edits: &[Edit]) -> Result<Self> {
        if edits.is_empty() {
            return Ok(self.clone());
        }
        let revision = self.workspace.edited(&self.revision, edits, &self.job).await?.0;
        let anchor = Arc::new(anchor::after_own(&self.anchor, &self.revision, &revision));
        Ok(Self { revision, anchor, ..self.clone() })
    }

    /// Fit only to steer by, as this PoB's what-if calculator may not be trusted.
    pub async fn what_ifs(&self, variants: &[Variant], metrics: &[&str], job: &Job) -> Result<Vec<Outcome>> {
        self.evaluator.evaluate(self.workspace, &self.revision, variants, metrics, job).boxed().await
    }

    /// The same, from the formula wherever that is sure.
    pub async fn estimates(
        &self,
        variants: &[Variant],
        metrics: &[&str],
        doubts: Doubts,
        job: &Job,
    ) -> Result<Vec<Outcome>> {
        self.formula(metrics).await?.outcomes(self, variants, doubts, job).boxed().await
    }

    /// Tells the formula of probes that later estimates will be made of.
    pub async fn foresee(&self, probes: &[&[Tweak]], metrics: &[&str]) -> Result<()> {
        let probes: Vec<_> = probes.iter().copied().filter(|probe| Formula::can_trace(probe)).collect();
        self.formula(metrics).await?.changes(&probes).await.map(drop)
    }

    async fn formula(&self, metrics: &[&str]) -> Result<OwnedMappedMutexGuard<Option<Estimates>, Estimates>> {
        let key = (self.revision.id, metrics.iter().map(|&name| name.to_owned()).collect());
        let shared = self.formulas.lock().entry(key).or_default().clone();
        let mut known = shared.lock_owned().await;
        let estimates = match known.take().filter(|known| !known.is_outdated()) {
            Some(known) => known,
            None => Estimates::new(self, metrics).await?,
        };
        Ok(OwnedMutexGuard::map(known, |place| place.insert(estimates)))
    }

    /// Fit for a reply: a probe of a kind that the self-check has not passed is measured the slow way.
    pub async fn outcomes(&self, variants: &[Variant], metrics: &[impl AsRef<str>], job: &Job) -> Result<Vec<Outcome>> {
        let metrics: Vec<_> = metrics.iter().map(AsRef::as_ref).collect();
        self.what_ifs(&self.trustworthy(variants).boxed().await?, &metrics, job).await
    }

    /// Waiting for the check takes less time than a few probes do the slow way.
    pub async fn trustworthy(&self, variants: &[Variant]) -> Result<Vec<Variant>> {
        let distrusted = self.workspace.engines.checked(self.revision.game, &self.job).await?.distrusted();
        variants.iter().map(|variant| variant.without(&distrusted).ok_or_else(|| Error::engine(NO_EXACT_WAY))).collect()
    }

    /// None for a variant that failed, or that the time did not reach.
    pub async fn measure(&self, variants: &[Variant], metrics: &[String], job: &Job) -> Result<Vec<Option<Stats>>> {
        Ok(self.outcomes(variants, metrics, job).await?.iter().map(|outcome| outcome.named(metrics)).collect())
    }

    /// One variant that must work, whatever the time.
    pub async fn values(&self, variant: Variant, metrics: &[impl AsRef<str>]) -> Result<Arc<[f64]>> {
        self.outcomes(&[variant], metrics, &self.job).await?.remove(0).required()
    }

    /// The same by name.
    pub async fn measure_one(&self, variant: Variant, metrics: &[String]) -> Result<Stats> {
        Ok(metrics.iter().cloned().zip(self.values(variant, metrics).await?.iter().copied()).collect())
    }
}
