//! Where every search gets the numbers that it steers by.

use std::borrow::Cow;

use crate::evaluate::{Doubts, Outcome, Study};
use crate::judge::{Depth, Features, Judge};
use crate::model::{Metric, Result, Tweak, Variant, is_infinite, split_metric};

/// What each thing that gets worse counts in choosing what to replace, as a share of the objective.
const WORTH_OF_A_LOSS: f64 = 0.01;
const SHARE_FOR_LOSSES: f64 = 0.35;

/// Gives the judge's metrics for changes to one build. Estimates only steer: what is shown has been confirmed.
pub trait Estimator: Sync {
    /// Within this share of the time left; an infinite one has no limit. The values that lie deeper than `depth` are
    /// the build's own.
    fn estimate(
        &self,
        judge: &Judge,
        depth: Depth,
        variants: &[Variant],
        share: f64,
    ) -> impl Future<Output = Result<Vec<Outcome>>> + Send;

    /// The same without the formula: each is a calculation of PoB's.
    fn calculate(
        &self,
        judge: &Judge,
        depth: Depth,
        variants: &[Variant],
        share: f64,
    ) -> impl Future<Output = Result<Vec<Outcome>>> + Send {
        self.estimate(judge, depth, variants, share)
    }
}

#[derive(Clone, Copy)]
enum Source {
    Formula(Doubts),
    WhatIfs,
    TrustedWhatIfs,
}

impl Estimator for Study<'_> {
    async fn estimate(&self, judge: &Judge, depth: Depth, variants: &[Variant], share: f64) -> Result<Vec<Outcome>> {
        self.judged_values(judge, depth, variants, share, Source::Formula(Doubts::Excused)).await
    }

    async fn calculate(&self, judge: &Judge, depth: Depth, variants: &[Variant], share: f64) -> Result<Vec<Outcome>> {
        self.judged_values(judge, depth, variants, share, Source::WhatIfs).await
    }
}

impl Study<'_> {
    /// Like `calculate`, with the formula's numbers wherever they are the same.
    pub async fn scan(&self, judge: &Judge, depth: Depth, variants: &[Variant], share: f64) -> Result<Vec<Outcome>> {
        self.judged_values(judge, depth, variants, share, Source::Formula(Doubts::Measured)).await
    }

    /// Tells the formula of probes that will be judged as whole characters, so that one recording serves them all.
    pub async fn expect(&self, judge: &Judge, probes: &[&[Tweak]]) -> Result<()> {
        self.foresee(probes, &judge.metrics(Depth::Character).map(|(_, name)| name).collect::<Vec<_>>()).await
    }

    /// Like `calculate`, for numbers that go into a reply without a confirmation.
    pub async fn figures(&self, judge: &Judge, depth: Depth, variants: &[Variant], share: f64) -> Result<Vec<Outcome>> {
        self.judged_values(judge, depth, variants, share, Source::TrustedWhatIfs).await
    }

    async fn judged_values(
        &self,
        judge: &Judge,
        depth: Depth,
        variants: &[Variant],
        share: f64,
        source: Source,
    ) -> Result<Vec<Outcome>> {
        if variants.is_empty() {
            return Ok(Vec::new());
        }
        let scale = Scale::new(self, judge, depth).await?;
        let variants = &match source {
            Source::TrustedWhatIfs => Cow::Owned(self.trustworthy(variants).await?),
            _ => Cow::Borrowed(variants),
        }[..];
        let job = if share.is_finite() { self.share(share) } else { self.job.clone() };
        let outcomes = match source {
            Source::Formula(doubts) => self.estimates(variants, &scale.names(), doubts, &job).await?,
            _ => self.what_ifs(variants, &scale.names(), &job).await?,
        };
        Ok(scale.spread_all(outcomes, variants))
    }

    /// On a few builds the what-if calculator is off even with no change. Each such metric comes with the calculator's
    /// figure, and with whether it is another skill's, which that calculator measures after a real edit too.
    pub(super) async fn drift(&self, judge: &Judge, depth: Depth) -> Result<Vec<(Metric, f64, bool)>> {
        let (metrics, names): (Vec<_>, Vec<_>) = judge.metrics(depth).unzip();
        let idle = self.what_ifs(&[Variant::Probe(Vec::new())], &names, &self.job).await?.remove(0).required()?;
        let is_off = |((metric, _), idle): &((Metric, &str), &f64)| {
            (**idle - judge.now()[metric.index()]).abs() > 1e-7 * idle.abs().max(1.0)
        };
        let main = self.revision.skill_as_saved();
        let is_of_a_skill =
            |name| split_metric(name).is_some_and(|(label, _)| main.is_none_or(|one| one.label != label));
        let off = metrics.into_iter().zip(names).zip(idle.iter()).filter(is_off);
        Ok(off.map(|((metric, name), &idle)| (metric, idle, is_of_a_skill(name))).collect())
    }
}

/// Turns the numbers that are calculated at one depth into all of the judge's.
pub struct Scale {
    judge: Judge,
    depth: Depth,
    metrics: Vec<Metric>,
    drift: Vec<(Metric, f64, bool)>,
}

impl Scale {
    pub async fn new(study: &Study<'_>, judge: &Judge, depth: Depth) -> Result<Self> {
        let metrics = judge.metrics(depth).map(|(metric, _)| metric).collect();
        Ok(Self { judge: judge.clone(), depth, metrics, drift: study.drift(judge, depth).await? })
    }

    pub fn names(&self) -> Vec<&str> {
        self.judge.metrics(self.depth).map(|(_, name)| name).collect()
    }

    fn spread(&self, measured: &[f64], is_probe: bool) -> Vec<f64> {
        let mut values = self.judge.now().to_vec();
        self.metrics.iter().zip(measured).for_each(|(metric, value)| values[metric.index()] = *value);
        for &(metric, idle, _) in self.drift.iter().filter(|(_, _, is_of_a_skill)| *is_of_a_skill || is_probe) {
            let (value, now) = (&mut values[metric.index()], self.judge.now()[metric.index()]);
            *value = match *value == idle {
                true => now,
                false if is_infinite(idle) || is_infinite(now) || is_infinite(*value) => *value,
                false if idle > 0.0 && now > 0.0 => *value * now / idle,
                false => *value + now - idle,
            };
        }
        values
    }

    fn spread_all(&self, outcomes: Vec<Outcome>, variants: &[Variant]) -> Vec<Outcome> {
        let spread = |(outcome, variant): (Outcome, &Variant)| match outcome {
            Outcome::Measured(own) => Outcome::Measured(self.spread(&own, matches!(variant, Variant::Probe(_))).into()),
            other => other,
        };
        outcomes.into_iter().zip(variants).map(spread).collect()
    }

    /// Of a probe.
    pub fn features(&self, measured: &[f64]) -> Features {
        self.judge.features(&self.spread(measured, true))
    }
}

/// How much each probe loses: on the objective, but also in damage, defence, and whatever it breaks.
pub async fn losses(study: &Study<'_>, judge: &Judge, probes: Vec<Vec<Tweak>>) -> Result<Vec<f64>> {
    let variants: Vec<_> = probes.into_iter().map(Variant::Probe).collect();
    let loss = |values: &[f64]| {
        let verdict = judge.verdict(values, &Default::default());
        WORTH_OF_A_LOSS * verdict.losses.len() as f64 - verdict.standing.merit() - judge.balance(values)
    };
    let outcomes = study.scan(judge, Depth::Character, &variants, SHARE_FOR_LOSSES).await?;
    Ok(outcomes.iter().map(|outcome| outcome.values().map_or(f64::MAX, loss)).collect())
}

/// The names of these probes, each of which takes something away, the one that loses least first. An empty probe loses
/// nothing.
pub async fn weakest_first<T>(study: &Study<'_>, judge: &Judge, probes: Vec<(T, Vec<Tweak>)>) -> Result<Vec<T>> {
    let (names, probes): (Vec<_>, Vec<_>) = probes.into_iter().unzip();
    let mut named: Vec<_> = names.into_iter().zip(losses(study, judge, probes).await?).collect();
    named.sort_by_key(|&(_, loss)| crate::model::rounded(loss));
    Ok(named.into_iter().map(|(name, _)| name).collect())
}
