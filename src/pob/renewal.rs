//! Keeps up with PoB's releases: looks for one, downloads it, checks it, and only then uses it.

use std::sync::Arc;
use std::time::{Duration, Instant};

use futures::FutureExt;

use super::{Engines, Running, Task, spawn};
use crate::install::{Install, Layout, Search};
use crate::model::{Error, Game, Job, Result};

/// The least time between two looks of one process: routine ones, and over HTTP those that a build asks for.
const ROUTINE_PAUSE: Duration = Duration::from_secs(3600);
const SHARED_PAUSE: Duration = Duration::from_secs(60);

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Cause {
    /// Our download follows every release. The player's own PoB updates itself, and gives way only for a new league.
    Routine,
    /// A build is too new for the PoB in use.
    Build,
}

impl Engines {
    /// The daily look for each game that is in use.
    pub async fn tend(self: &Arc<Self>) {
        let games: Vec<_> = self.games.lock().keys().copied().collect();
        for game in games {
            self.look_for_a_release(game, &Job::default()).await;
        }
    }

    /// The daily look, if it is due. It goes on in the background, unless the process is about to end.
    pub(super) async fn look_for_a_release(self: &Arc<Self>, game: Game, job: &Job) {
        if self.settings.maintenance && self.installer.is_look_due(game) {
            let look = self.renewal(game, Cause::Routine);
            if self.settings.patience.is_none() {
                _ = self.wait_for_renewal(game, look, job).await;
            }
        }
    }

    /// Gets a newer PoB if there is one. Fails with `too_old` and the way out, unless another has taken over from
    /// the one that was `tried`, which may have happened already.
    pub(super) async fn renew_for_a_build(self: &Arc<Self>, tried: &Running, too_old: Error, job: &Job) -> Result<()> {
        let (game, too_old) = (tried.pool.install().game, Error::input(too_old.message));
        let outcome = self.wait_for_renewal(game, self.renewal(game, Cause::Build), job).await;
        self.reconsider(game);
        if self.get(game, job).await?.edition != tried.edition {
            return Ok(());
        }
        Err(match outcome {
            Err(cause) if cause.kind == crate::model::ErrorKind::Offline => {
                too_old.and("Update Path of Building, or run `pathofbuilding-mcp setup` with a connection.")
            }
            Err(cause) => Error { kind: cause.kind, ..too_old.and(&cause.message) },
            Ok(()) if self.installer.find(game).is_named => {
                too_old.and("Update the one in the folder that you named, or name none, and the newest is used.")
            }
            Ok(()) => too_old.and("No newer release is out. Update Path of Building once there is one."),
        })
    }

    /// For `setup`: the PoB to use, up to date, whole and checked.
    pub async fn provide(self: &Arc<Self>, game: Game, job: &Job) -> Result<Install> {
        match self.installer.find(game).found {
            Some(ours) if ours.layout == Layout::OurDownload => {
                let engines = self.clone();
                self.wait_for_renewal(game, spawn(async move { engines.take_newest(&ours).await }.boxed()), job)
                    .await?;
            }
            // The player's own works without the network.
            Some(_) if self.settings.maintenance => {
                _ = self.wait_for_renewal(game, self.renewal(game, Cause::Routine), job).await
            }
            _ => {}
        }
        Ok(self.checked(game, job).await?.pool.install().clone())
    }

    async fn wait_for_renewal(&self, game: Game, task: Task<()>, job: &Job) -> Result<()> {
        self.installer.wait(game, "Getting and checking a newer Path of Building", job, task).await
    }

    /// The one that is under way or was made a moment ago, or else a new one.
    fn renewal(self: &Arc<Self>, game: Game, cause: Cause) -> Task<()> {
        let pause = match cause {
            Cause::Routine => ROUTINE_PAUSE,
            Cause::Build if self.settings.over_http => SHARED_PAUSE,
            Cause::Build => Duration::ZERO,
        };
        let (engines, mut state) = (self.clone(), self.state.lock());
        let is_recent =
            |(began, task): &&(Instant, Task<()>)| began.elapsed() < pause || task.clone().now_or_never().is_none();
        if let Some((_, task)) = state.renewals.get(&(game, cause)).filter(is_recent) {
            return task.clone();
        }
        let task = spawn(async move { engines.renew(game, cause).await }.boxed());
        state.renewals.insert((game, cause), (Instant::now(), task.clone()));
        task
    }

    async fn renew(self: &Arc<Self>, game: Game, cause: Cause) -> Result<()> {
        let Search { found: Some(old), is_named: false, .. } = self.installer.find(game) else { return Ok(()) };
        let is_own = old.layout != Layout::OurDownload;
        let Some(version) = self.installer.newer_release(&old, is_own && cause == Cause::Routine).await? else {
            return Ok(());
        };
        if is_own && cause == Cause::Routine {
            self.announce(format!(
                "Your Path of Building {} for {game} is of an earlier league. Release {version} is being downloaded.",
                old.version
            ));
        }
        let outcome = self.take_newest(&old).await;
        if let (Err(error), Cause::Routine) = (&outcome, cause) {
            self.announce(format!("Path of Building {version} for {game} is out, and is not in use yet. {error}"));
        }
        outcome
    }

    async fn take_newest(self: &Arc<Self>, old: &Install) -> Result<()> {
        let new = self.installer.fetch_newest(old.game).await?;
        if let Some(obstacle) = self.fitness(&new).await.obstacle().filter(|_| new != *old) {
            return Err(Error::engine(format!(
                "Release {} failed this server's check, so {} stays. {obstacle} Update this server.",
                new.version, old.version
            )));
        }
        self.installer.adopt(&new).await?;
        self.reconsider(old.game);
        Ok(())
    }
}
