//! One formula in the making: the recorder's engine on one side, and the atlas of its recordings on the other.

use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};

use indexmap::IndexMap;
use serde::de::DeserializeOwned;
use xxhash_rust::xxh3::xxh3_128;

use super::Running;
use crate::bridge::formula::{Described, Recording};
use crate::bridge::{self, Call};
use crate::formula::{Atlas, Change, Samples};
use crate::model::{Job, ProbeKind, Result, Revision, Tweak};

pub struct Formula {
    pub atlas: Atlas,
    pob: Arc<Running>,
    revision: Arc<Revision>,
    job: Job,
    id: u32,
    /// As the bridge reads them.
    metrics: Vec<String>,
    variables: usize,
    /// What each of the smallest tweaks does, by its digest.
    parts: IndexMap<u128, Change>,
}

impl Formula {
    /// None if this PoB runs without a recorder.
    pub fn new(pob: &Arc<Running>, revision: &Arc<Revision>, metrics: Vec<String>, job: &Job) -> Option<Self> {
        static NEXT_ID: AtomicU32 = AtomicU32::new(0);
        pob.pool.recorder().map(|_| Self {
            atlas: Atlas::new(metrics.len()),
            pob: pob.clone(),
            revision: revision.clone(),
            job: job.clone(),
            id: NEXT_ID.fetch_add(1, Ordering::Relaxed),
            metrics,
            variables: 0,
            parts: IndexMap::new(),
        })
    }

    /// Whether the formula is likely to know what it does. Half of all uniques grant a skill, a keystone or the like, and
    /// each of those would need a recording of its own.
    pub fn can_trace(probe: &[Tweak]) -> bool {
        use Tweak::*;
        let has = |is_it: fn(&Tweak) -> bool| probe.iter().any(is_it);
        match has(|one| matches!(one, AddNodes { .. } | RemoveNodes { .. } | Mastery { .. } | Attribute { .. })) {
            _ if has(|one| matches!(one, Unique { .. })) => false,
            // Passives are described as they are in the build, under its own timeless jewel.
            true => !has(|one| matches!(one, Timeless { .. } | NoTimeless)),
            false => {
                has(|one| matches!(one, Mods { .. }) || one.kind() == ProbeKind::Items && !matches!(one, Flask { .. }))
            }
        }
    }

    /// The recorder runs, and holds the build.
    pub fn is_at_hand(&self) -> bool {
        self.pob.pool.recorder().is_some_and(|recorder| recorder.holds(self.revision.id))
    }

    pub fn variables(&self) -> usize {
        self.variables
    }

    async fn call<T: DeserializeOwned>(&self, call: Call<T>) -> Result<T> {
        self.pob.call_on(self.pob.pool.recorder(), &call.on(&self.revision), &self.job).await
    }

    /// What each probe does to the variables. Recordings know only of the variables that there are by then.
    pub async fn changes(&mut self, probes: &[&[Tweak]]) -> Result<Vec<Change>> {
        let mut unknown = IndexMap::new();
        let mut digest = |part: Tweak| {
            let digest = xxh3_128(&serde_json::to_vec(&part).expect("tweaks are plain data"));
            if !self.parts.contains_key(&digest) {
                unknown.insert(digest, part);
            }
            digest
        };
        let digests: Vec<Vec<_>> =
            probes.iter().map(|probe| probe.iter().flat_map(Tweak::parts).map(&mut digest).collect()).collect();
        if !unknown.is_empty() {
            let describe = bridge::formula::describe(self.id, self.variables, &unknown.values().collect::<Vec<_>>());
            let Described { variables, changes } = self.call(describe).await?;
            let changes = changes.into_iter().map(|one| one.into_iter().map(|(from_1, by)| (from_1 - 1, by)).collect());
            self.parts.extend(unknown.into_keys().zip(changes));
            self.variables = variables;
        }
        Ok(digests.iter().map(|own| Change::sum(own.iter().map(|digest| (&self.parts[digest], 1.0)))).collect())
    }

    /// `change` is the probe's.
    pub async fn record(&self, probe: &[Tweak], change: &Change) -> Result<Recording> {
        let point = change.point(self.variables);
        self.call(bridge::formula::record(self.id, self.variables, probe, &self.metrics, &point)).await
    }

    /// Call once the recording has been checked.
    pub fn adopt(&mut self, recording: &Recording, change: &Change) -> Result<()> {
        self.atlas.add(recording, change.point(self.variables))
    }

    /// Runs PoB's count of hits wherever the atlas lacks a fit for it, and with `at_centre` there too.
    pub async fn fit(&mut self, at_centre: bool) -> Result<()> {
        for samples in self.atlas.samples(&self.parts.values().collect::<Vec<_>>(), at_centre) {
            let hits = self.count_hits(&samples).await?;
            self.atlas.fit(&samples, &hits);
        }
        Ok(())
    }

    /// Runs it for each of these changes, so that their replays have PoB's own EHP.
    pub async fn count(&mut self, changes: &[&Change]) -> Result<()> {
        for samples in self.atlas.uncounted(changes.iter().copied()) {
            let hits = self.count_hits(&samples).await?;
            self.atlas.remember(&samples, &hits);
        }
        Ok(())
    }

    async fn count_hits(&self, samples: &Samples) -> Result<Vec<f64>> {
        self.call(bridge::formula::count_hits(self.id, self.variables, &samples.signature, &samples.inputs)).await
    }
}
