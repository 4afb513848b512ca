//! Which PoB each game runs on, and how far it is trusted: its engines, its self-check, and its successor.

mod check;
mod fitness;
mod readings;
mod recorder;
mod renewal;
mod running;
#[cfg(test)]
mod tests;
mod trust;

use std::collections::{HashMap, HashSet};
use std::fs;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::Instant;

use futures::FutureExt;
use futures::future::{BoxFuture, Shared};
use parking_lot::Mutex;
use serde::de::DeserializeOwned;

pub use self::fitness::Fitness;
pub use self::recorder::Formula;
use self::renewal::Cause;
pub use self::running::Running;
use crate::bridge::Call;
use crate::bridge::session::Snapshot;
use crate::engine::{Engine, FastPaths, Pool, Setup, Watchdog};
use crate::install::{Install, Installer, Search, Stamp};
use crate::model::{Edition, Error, ErrorKind, Game, Job, ProbeKind, Result, Revision, RevisionId, Settings};
use crate::{bridge, net};

/// Further helpers start only when a scan needs them, as each takes its memory from then on.
const MOST_PREPARED: usize = 3;

pub struct Engines {
    pub installer: Installer,
    settings: Settings,
    watchdog: Arc<Watchdog>,
    /// With a stamp of the files that the choice rests on.
    games: Mutex<HashMap<Game, (Arc<Running>, Stamp)>>,
    state: Mutex<State>,
    rechecking: tokio::sync::Mutex<()>,
    last_game: Mutex<Game>,
}

/// Each `u64` is the digest of a PoB.
#[derive(Default)]
struct State {
    checks: HashMap<u64, Task<Fitness>>,
    findings: HashMap<u64, Fitness>,
    doubted: HashSet<(u64, ProbeKind)>,
    renewals: HashMap<(Game, Cause), (Instant, Task<()>)>,
    news: Vec<String>,
}

/// Work that goes on by itself, and that any number of calls may wait for.
type Task<T> = Shared<BoxFuture<'static, Result<T>>>;

fn spawn<T: Clone + Send + 'static>(work: BoxFuture<'static, Result<T>>) -> Task<T> {
    tokio::spawn(work).map(|joined| joined.map_err(|error| Error::internal(error.to_string()))?).boxed().shared()
}

impl Engines {
    pub fn new(settings: &Settings, client: net::Client) -> Self {
        let remembered = fs::read_to_string(last_game_file(settings)).unwrap_or_default();
        Self {
            installer: Installer::new(settings, client),
            settings: settings.clone(),
            watchdog: Arc::new(Watchdog::new(settings)),
            games: Mutex::default(),
            state: Mutex::default(),
            rechecking: tokio::sync::Mutex::default(),
            last_game: Mutex::new(Game::ALL.into_iter().find(|game| game.id() == remembered).unwrap_or(Game::Poe1)),
        }
    }

    /// The game of the build opened last, in this run or an earlier one.
    pub fn last_game(&self) -> Game {
        *self.last_game.lock()
    }

    pub fn remember_game(&self, game: Game) {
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

    /// What users should know of the PoB in use, from this position on.
    pub fn news(&self, from: usize) -> Vec<String> {
        self.state.lock().news[from..].to_vec()
    }

    fn announce(&self, news: String) {
        let mut state = self.state.lock();
        if !state.news.contains(&news) {
            state.news.push(news);
        }
    }

    /// Boots PoB for the game used last, if it is on this machine.
    pub async fn warm_up(self: &Arc<Self>) {
        let game = self.last_game();
        if self.installer.find(game).found.is_some()
            && let Err(error) = self.call(game, bridge::session::warm(), &Job::default()).await
        {
            tracing::warn!(%error, "PoB did not start");
        }
    }

    /// Gets engines ready for a scan of this build, in small steps, so that dropping it frees them at once.
    pub async fn prepare(&self, revision: &Arc<Revision>) {
        let is_fast = |running: &Arc<Running>| matches!(running.pool.setup().fast_paths, FastPaths::AllBut(_));
        let Some(running) = self.running(revision.game).filter(is_fast) else { return };
        let prepare = async |engine: &Engine| {
            let call = bridge::session::prepare().on(revision);
            while let Ok(false) = running.call_on(Some(engine), &call, &Job::default()).await {}
        };
        self.keep_one_recorder(revision.game);
        let engines = running.pool.recorder().into_iter().chain(running.pool.engines().iter().take(MOST_PREPARED));
        futures::future::join_all(engines.map(prepare)).await;
        tracing::debug!("engines prepared");
    }

    /// Frees the other game's recorder, as each takes as much memory as an engine.
    pub fn keep_one_recorder(&self, game: Game) {
        let games = self.games.lock();
        let others = games.iter().filter(|(other, _)| **other != game);
        others.filter_map(|(_, (running, _))| running.pool.recorder()).for_each(Engine::free);
    }

    /// The game's PoB, downloaded first if there is none.
    pub fn get<'a>(self: &'a Arc<Self>, game: Game, job: &'a Job) -> BoxFuture<'a, Result<Arc<Running>>> {
        async move {
            if self.running(game).is_none() {
                self.installer.ensure(game, job).await?;
            }
            self.look_for_a_release(game, job).await;
            let running = self
                .current(game)
                .ok_or_else(|| Error::new(ErrorKind::PobMissing, "Path of Building is gone. Try again."))?;
            if running.fitness.is_none() && self.settings.patience.is_some() {
                drop(self.check(running.pool.install(), running.digest));
            }
            Ok(running)
        }
        .boxed()
    }

    /// The game's PoB, if it has been used and nothing has changed since.
    pub fn running(&self, game: Game) -> Option<Arc<Running>> {
        self.games.lock().get(&game).filter(|(_, stamp)| stamp.is_current()).map(|(running, _)| running.clone())
    }

    /// The game's PoB, if there is one on this machine.
    pub fn current(&self, game: Game) -> Option<Arc<Running>> {
        self.running(game).or_else(|| self.choose(game))
    }

    /// Chooses again for a game that is in use.
    fn reconsider(&self, game: Game) {
        if self.games.lock().contains_key(&game) {
            self.choose(game);
        }
    }

    /// PoB updates itself in place and loads its classes lazily, so engines go on only if their PoB is as it was.
    fn choose(&self, game: Game) -> Option<Arc<Running>> {
        let mut games = self.games.lock();
        let Search { found, own, .. } = self.installer.find(game);
        let install = found?;
        let digest = trust::digest(&install);
        let stamp = Stamp::of(install.markers().chain([self.installer.marker(game), self.fitness_file(digest)]));
        let fitness = self.known_fitness(digest);
        let mut setup =
            fitness.as_ref().map_or(Setup { fast_paths: FastPaths::Harmless, is_isolated: false }, Fitness::setup);
        if !self.settings.fast_paths {
            setup.fast_paths = FastPaths::None;
        }
        // A fast path may have been found at fault after it had been used.
        let faults =
            fitness.iter().flat_map(|fitness| fitness.off.keys().chain(&fitness.leak)).cloned().collect::<String>();
        let edition = Edition(xxhash_rust::xxh3::xxh3_64_with_seed(faults.as_bytes(), digest));

        let old = games.remove(&game).map(|(old, _)| old);
        self.announce_choice(&install, own, old.as_ref().map(|old| old.pool.install()));
        let is_same =
            |old: &&Arc<Running>| old.digest == digest && *old.pool.install() == install && *old.pool.setup() == setup;
        let kept = old.as_ref().filter(is_same).map(|old| old.pool.clone());
        old.inspect(|old| old.is_replaced.store(kept.is_none(), Ordering::Relaxed));
        let pool = kept.unwrap_or_else(|| Arc::new(Pool::new(install, setup, &self.settings, &self.watchdog)));
        let installer = self.installer.clone();
        let running = Arc::new(Running { pool, edition, fitness, digest, installer, is_replaced: false.into() });
        games.insert(game, (running.clone(), stamp));
        Some(running)
    }

    fn announce_choice(&self, install: &Install, own: Option<Install>, before: Option<&Install>) {
        let Install { game, version, layout, .. } = install;
        if let Some(own) = own.filter(|own| own != install) {
            self.announce(format!(
                "Path of Building {version} ({layout}) is used for {game}, as your {} is older. Your Builds folder is the same.",
                own.version
            ));
        } else if let Some(before) = before.filter(|before| before.version != *version) {
            self.announce(format!(
                "Path of Building for {game} went from {} to {version}. Open builds are calculated again.",
                before.version
            ));
        }
    }

    /// Runs a request on the engine that the game's pool chooses.
    pub async fn call<T: DeserializeOwned>(self: &Arc<Self>, game: Game, call: Call<T>, job: &Job) -> Result<T> {
        self.get(game, job).await?.call(&call, job).await
    }

    /// Runs a bridge function that makes the revision `id`, on a newer PoB if it takes one. Also gives the notes on it.
    pub async fn revise(
        self: &Arc<Self>,
        game: Game,
        id: RevisionId,
        call: Call<Snapshot>,
        job: &Job,
    ) -> Result<(Revision, Vec<String>)> {
        loop {
            let running = self.get(game, job).await?;
            match running.revise(id, &call, job).await {
                Err(error) if error.kind == ErrorKind::PobTooOld => {
                    self.renew_for_a_build(&running, error, job).await?
                }
                Err(error) => return Err(error),
                Ok((mut revision, notes)) => {
                    self.note_lacking_stats(&mut revision, job).await?;
                    return Ok((revision, notes));
                }
            }
        }
    }
}

fn last_game_file(settings: &Settings) -> PathBuf {
    settings.data_dir.join("last-game")
}
