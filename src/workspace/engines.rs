//! Each game's engines, started on the copy of PoB that is found or downloaded for it.

use std::collections::HashMap;
use std::fs;
use std::path::PathBuf;
use std::sync::Arc;

use futures::FutureExt;
use parking_lot::Mutex;
use serde::de::DeserializeOwned;

use crate::bridge::Call;
use crate::bridge::session::About;
use crate::engine::{Engine, Plain, Pool, Request, Watchdog};
use crate::install::{Install, Installer};
use crate::model::{ErrorKind, Game, Job, Result, Revision, Settings};
use crate::{bridge, net};

/// Further helpers start only when a scan needs them, as each takes its memory from then on.
const MOST_PREPARED: usize = 3;

pub struct Engines {
    pub installer: Installer,
    settings: Settings,
    watchdog: Arc<Watchdog>,
    pools: Mutex<HashMap<Game, Arc<Pool>>>,
    last_game: Mutex<Game>,
}

impl Engines {
    pub fn new(settings: &Settings, client: net::Client) -> Self {
        let remembered = fs::read_to_string(last_game_file(settings)).unwrap_or_default();
        Self {
            installer: Installer::new(settings, client),
            settings: settings.clone(),
            watchdog: Arc::new(Watchdog::new(settings)),
            pools: Mutex::default(),
            last_game: Mutex::new(Game::ALL.into_iter().find(|game| game.id() == remembered).unwrap_or(Game::Poe1)),
        }
    }

    /// The game of the build opened last, in this run or an earlier one.
    pub fn last_game(&self) -> Game {
        *self.last_game.lock()
    }

    pub(super) fn remember_game(&self, game: Game) {
        if std::mem::replace(&mut *self.last_game.lock(), game) != game {
            let path = last_game_file(&self.settings);
            if let Err(error) = fs::create_dir_all(&self.settings.data_dir).and_then(|()| fs::write(path, game.id())) {
                tracing::debug!(%error, "last game not stored");
            }
        }
    }

    /// Whether this user's calls get no more calculations.
    pub fn refuse(&self, user: &str) -> bool {
        self.watchdog.refusal(user).is_some()
    }

    /// Boots PoB for the game used last, if it is on this machine. Downloads nothing.
    pub async fn warm_up(&self) {
        if let Some(install) = self.installer.find(self.last_game()).found
            && let Err(error) = self.pool_for(install).call(bridge::session::warm().request, &Job::default()).await
        {
            tracing::warn!(%error, "PoB did not start");
        }
    }

    /// Gets engines ready for a scan of this build, in small steps, so that dropping it frees them at once.
    pub async fn prepare(&self, revision: &Arc<Revision>) {
        let Some(pool) = self.running(revision.game).filter(|_| self.settings.fast_paths) else { return };
        let prepare = async |engine: &Engine| {
            let call = bridge::session::prepare().on(revision);
            while let Ok(false) =
                engine.call(call.request.clone(), &Job::default()).await.and_then(|plain| call.reply(plain))
            {
            }
        };
        futures::future::join_all(pool.engines().iter().take(MOST_PREPARED).map(prepare)).await;
    }

    pub async fn pool(&self, game: Game, job: &Job) -> Result<Arc<Pool>> {
        match self.running(game) {
            Some(pool) => Ok(pool),
            None => Ok(self.pool_for(self.installer.ensure(game, job).await?)),
        }
    }

    /// The game's pool, if it has been used and its PoB has not changed since.
    pub fn running(&self, game: Game) -> Option<Arc<Pool>> {
        self.pools.lock().get(&game).filter(|pool| !pool.is_outdated()).cloned()
    }

    fn pool_for(&self, install: Install) -> Arc<Pool> {
        let mut pools = self.pools.lock();
        pools.retain(|_, pool| !pool.is_outdated());
        let pool = pools.entry(install.game);
        pool.or_insert_with(|| Arc::new(Pool::new(install, &self.settings, &self.watchdog))).clone()
    }

    /// Runs a request on the engine that the game's pool chooses.
    pub async fn call<T: DeserializeOwned>(&self, game: Game, call: Call<T>, job: &Job) -> Result<T> {
        call.reply(self.run(game, None, &call.request, job).boxed().await?)
    }

    /// Runs a request, downloading any tree or jewel table that PoB turns out to need.
    pub async fn run(&self, game: Game, engine: Option<&Engine>, request: &Request, job: &Job) -> Result<Plain> {
        let pool = self.pool(game, job).await?;
        loop {
            let call = async {
                match engine {
                    Some(engine) => engine.call(request.clone(), job).await,
                    None => pool.call(request.clone(), job).await,
                }
            };
            let error = match job.unless_cancelled(call).await {
                Ok(value) => return Ok(value),
                Err(error) => error,
            };
            let ErrorKind::MissingData(paths) = &error.kind else { return Err(error) };
            match self.installer.fetch_missing(pool.install(), paths, job).await {
                Ok(true) => {}
                Ok(false) => return Err(error),
                Err(cause) => return Err(error.and(&format!("Downloading it failed: {cause}"))),
            }
        }
    }

    pub async fn about(&self, game: Game, job: &Job) -> Result<About> {
        self.call(game, bridge::session::about(), job).await
    }
}

fn last_game_file(settings: &Settings) -> PathBuf {
    settings.data_dir.join("last-game")
}
