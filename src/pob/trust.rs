//! Has each PoB checked once, and again when ordinary use shows a fault.

use std::path::PathBuf;
use std::sync::Arc;

use futures::FutureExt;

use super::check::Check;
use super::readings::USUAL_STATS;
use super::{Engines, Fitness, Running, Task, spawn};
use crate::bridge::session::{Case, Pair};
use crate::engine::bridge_digest;
use crate::install::{Install, Stamp};
use crate::model::{DPS, Game, Job, Result, Revision, split_metric};

/// Changes with PoB and with this program.
pub(super) fn digest(install: &Install) -> u64 {
    install.digest(xxhash_rust::xxh3::xxh3_64_with_seed(env!("CARGO_PKG_VERSION").as_bytes(), bridge_digest()))
}

impl Engines {
    pub(super) fn fitness_file(&self, digest: u64) -> PathBuf {
        self.settings.data_dir.join("checks").join(format!("{digest:016x}.json"))
    }

    pub(super) fn known_fitness(&self, digest: u64) -> Option<Fitness> {
        if !self.settings.maintenance {
            return Some(Fitness::default());
        }
        Fitness::read(&self.fitness_file(digest)).or_else(|| self.state.lock().findings.get(&digest).cloned())
    }

    /// The check of this PoB, which begins unless it has been made or is under way.
    pub(super) fn check(self: &Arc<Self>, install: &Install, digest: u64) -> Task<Fitness> {
        let (engines, install) = (self.clone(), install.clone());
        let work = async move {
            if let Some(fitness) = engines.known_fitness(digest) {
                return Ok(fitness);
            }
            let stamp = Stamp::of(install.markers());
            let check = Check::new(install.clone(), engines.installer.clone(), &engines.settings, Fitness::default());
            let fitness = check.of_specimens().await;
            engines.remember(install.game, digest, &fitness, &stamp).await;
            Ok(fitness)
        };
        self.state.lock().checks.entry(digest).or_insert_with(|| spawn(work.boxed())).clone()
    }

    /// `stamp` is of the PoB as it was when the check began.
    async fn remember(self: &Arc<Self>, game: Game, digest: u64, fitness: &Fitness, stamp: &Stamp) {
        tracing::info!(
            game = game.id(),
            workarounds = fitness.workarounds().len(),
            works = fitness.obstacle().is_none(),
            "self-check"
        );
        // A check may fail for a passing cause, so the next process tries again.
        if fitness.failure.is_none()
            && stamp.is_current()
            && let Err(error) = fitness.write(&self.fitness_file(digest))
        {
            tracing::warn!(%error, "self-check not stored");
        }
        self.state.lock().findings.insert(digest, fitness.clone());
        self.reconsider(game);
    }

    /// How a PoB did in its check, however long that takes.
    pub async fn fitness(self: &Arc<Self>, install: &Install) -> Fitness {
        let failed = |error: crate::model::Error| Fitness { failure: Some(error.message), ..Fitness::default() };
        self.check(install, digest(install)).await.unwrap_or_else(failed)
    }

    /// The game's PoB once it has been checked, or as it is if the call cannot wait that long.
    pub async fn checked(self: &Arc<Self>, game: Game, job: &Job) -> Result<Arc<Running>> {
        let running = self.get(game, job).await?;
        if running.fitness.is_some() {
            return Ok(running);
        }
        job.report("Checking this Path of Building, once", 0, 1);
        job.wait_for(self.check(running.pool.install(), running.digest)).await?;
        self.get(game, job).await
    }

    /// Call when a confirmation has disagreed with its probe. The check finds out in the background what is at fault.
    pub fn doubt(self: &Arc<Self>, revision: &Revision, pair: Pair) {
        let Some(running) = self.running(revision.game).filter(|_| self.settings.maintenance) else { return };
        let (engines, digest, install) = (self.clone(), running.digest, running.pool.install().clone());
        if !self.state.lock().doubted.insert((digest, pair.probe[0].kind())) {
            return;
        }
        let case = Case { xml: revision.xml.clone(), pairs: vec![pair], scan: Vec::new() };
        tokio::spawn(async move {
            let _one_at_a_time = engines.rechecking.lock().await;
            let (known, stamp) = (engines.known_fitness(digest).unwrap_or_default(), Stamp::of(install.markers()));
            let check = Check::new(install.clone(), engines.installer.clone(), &engines.settings, known.clone());
            let fitness = check.of_case(case).await;
            if fitness != known {
                engines.remember(install.game, digest, &fitness, &stamp).await;
            }
        });
    }

    /// Marks the stats that the revision lacks because this PoB gives them for no build.
    pub(super) async fn note_lacking_stats(self: &Arc<Self>, revision: &mut Revision, job: &Job) -> Result<()> {
        let absent: Vec<_> = USUAL_STATS.into_iter().filter(|name| !revision.stats.contains_key(*name)).collect();
        if absent.is_empty() {
            return Ok(());
        }
        let running = self.checked(revision.game, job).await?;
        let Some(fitness) = running.fitness.as_ref().filter(|fitness| !fitness.lacks_stats.is_empty()) else {
            return Ok(());
        };
        let readout = Arc::make_mut(&mut revision.readout);
        readout.lacks.clone_from(&fitness.lacks_stats);
        if !readout.stats.contains_key(&readout.summary.dps.metric) {
            readout.stats.retain(|name, _| split_metric(name).map_or(name.as_str(), |(_, stat)| stat) != DPS);
        }
        // The other warnings would take what is absent for 0.
        readout.warnings = vec![format!(
            "This Path of Building no longer gives {}, so there are no other warnings and no advice. Update this server.",
            readout.lacks.join(", ")
        )];
        Ok(())
    }
}
