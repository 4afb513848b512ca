//! Which copy of PoB to use, and getting one when there is none.

use std::fmt;
use std::path::{Path, PathBuf};

use futures::FutureExt;

use super::download::Downloads;
use super::places::Folders;
use super::{Install, Layout, folder};
use crate::model::{Error, ErrorKind, Game, Job, Result, Settings};
use crate::net::Client;

const DOWNLOADING: &str = "Downloading Path of Building";

#[derive(Clone)]
pub struct Installer {
    pob_path: Option<PathBuf>,
    pob2_path: Option<PathBuf>,
    pub(super) folders: Folders,
    client: Client,
    downloads: [Downloads; 2],
}

/// The result of looking for one game's PoB.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct Search {
    /// The one in a folder that the user named, or else the newest.
    pub found: Option<Install>,
    /// The first that is not our download. Its Builds folder is the player's.
    pub own: Option<Install>,
    pub is_named: bool,
    pub looked: Vec<Looked>,
    /// Set when the user named a folder that holds no PoB. No other copy stands in for it.
    pub problem: Option<Error>,
}

#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Looked {
    pub path: PathBuf,
    pub outcome: Outcome,
}

#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub enum Outcome {
    Found,
    Absent,
    NotPob,
    /// A PoB without this file.
    Incomplete(&'static str),
    OtherGame(Game),
}

impl Installer {
    pub fn new(settings: &Settings, client: Client) -> Self {
        Self {
            pob_path: settings.pob_path.clone(),
            pob2_path: settings.pob2_path.clone(),
            folders: Folders::of_this_user(),
            downloads: Game::ALL.map(|game| Downloads::new(game, &settings.data_dir, client.clone())),
            client,
        }
    }

    /// Looks in the folders that the user named; failing those, in the usual ones and at our own download.
    pub fn find(&self, game: Game) -> Search {
        let mut search = Search::default();
        let mut named = [("--pob-path", &self.pob_path), ("--pob2-path", &self.pob2_path)];
        if game == Game::Poe2 {
            named.reverse();
        }
        for (flag, path) in named {
            let Some(path) = path else { continue };
            match search.look(path, game) {
                Outcome::Found => return Search { problem: None, is_named: true, ..search },
                Outcome::OtherGame(_) => {}
                // A wrong PoE2 folder says nothing about PoE1, while --pob-path may be meant for either.
                _ if flag == "--pob2-path" && game == Game::Poe1 => {}
                outcome => _ = search.problem.get_or_insert_with(|| no_pob_at(flag, path, &outcome)),
            }
        }
        if search.problem.is_none() {
            for place in self.folders.usual_places(game).into_iter().chain([self.downloads(game).current()]) {
                search.look(&place, game);
            }
        }
        search
    }

    /// The PoB for `game`, downloaded first if there is none.
    pub async fn ensure(&self, game: Game, job: &Job) -> Result<Install> {
        let downloads = self.downloads(game).clone();
        let download = async move {
            let _turn = downloads.take_turn().await?;
            // Whoever had the turn before may have done the work.
            if let Ok(install) = folder::inspect(&downloads.current()) {
                return Ok(install);
            }
            let install = downloads.fetch_newest().await?;
            downloads.adopt(&install.version).map(|()| install)
        };
        match self.find(game) {
            Search { found: Some(install), .. } => Ok(install),
            Search { problem: Some(problem), .. } => Err(problem),
            _ => {
                self.client.require_online("Downloading it").map_err(|error| missing(game, &error))?;
                let task = tokio::spawn(download).map(joined);
                self.wait(game, DOWNLOADING, job, task).await.map_err(|error| match error.kind {
                    ErrorKind::Cancelled | ErrorKind::PobMissing => error,
                    _ => missing(game, &error),
                })
            }
        }
    }

    /// The file that names the download in use.
    pub fn marker(&self, game: Game) -> PathBuf {
        self.downloads(game).marker()
    }

    /// Whether it is time for the daily look for a release.
    pub fn is_look_due(&self, game: Game) -> bool {
        self.client.require_online("").is_ok() && self.downloads(game).is_look_due()
    }

    /// The version of the newest release, if that is newer. With `of_new_league`, only if its tree is too.
    pub async fn newer_release(&self, than: &Install, of_new_league: bool) -> Result<Option<String>> {
        self.client.require_online("Looking for a newer Path of Building")?;
        self.downloads(than.game).newer_release(than, of_new_league).await
    }

    /// Downloads the newest release, or mends it if it is here. It is not used until it is adopted.
    pub async fn fetch_newest(&self, game: Game) -> Result<Install> {
        self.client.require_online(DOWNLOADING)?;
        let _turn = self.downloads(game).take_turn().await?;
        self.downloads(game).fetch_newest().await
    }

    pub async fn adopt(&self, download: &Install) -> Result<()> {
        let _turn = self.downloads(download.game).take_turn().await?;
        self.downloads(download.game).adopt(&download.version)
    }

    /// Adds an older tree or a jewel table to our own download, by prefixes of script-relative names.
    /// False when `install` is not ours, or its manifest has nothing more.
    pub async fn fetch_missing(&self, install: &Install, relative: &[PathBuf], job: &Job) -> Result<bool> {
        let Some(folder) = install.script_dir.parent().filter(|_| install.layout == Layout::OurDownload) else {
            return Ok(false);
        };
        let (folder, downloads) = (folder.to_owned(), self.downloads(install.game).clone());
        let prefixes: Vec<String> = relative.iter().map(|path| path.to_string_lossy().replace('\\', "/")).collect();
        let task = tokio::spawn(async move { downloads.add(&folder, &prefixes).await }).map(joined);
        self.wait(install.game, "Downloading game data", job, task).await
    }

    /// Waits for a task that downloads, and reports its progress. The task goes on when the caller stops waiting.
    pub async fn wait<T>(
        &self,
        game: Game,
        stage: &str,
        job: &Job,
        task: impl Future<Output = Result<T>>,
    ) -> Result<T> {
        let (mut progress, mut task) = (self.downloads(game).progress.subscribe(), std::pin::pin!(task));
        let finished = job.wait_for(async {
            loop {
                tokio::select! {
                    biased;
                    Ok(()) = progress.changed() => {
                        let (done, total) = *progress.borrow_and_update();
                        job.report(stage, done, total);
                    }
                    result = &mut task => return result,
                }
            }
        });
        finished.await?.ok_or_else(|| {
            let (done, total) = *self.downloads(game).progress.borrow();
            let so_far = if total > 0 { format!(", with {done} of {total} files here") } else { String::new() };
            let message =
                format!("{stage} takes longer than this call may, and goes on{so_far}. Try again in a minute.");
            Error::new(ErrorKind::PobMissing, message)
        })
    }

    fn downloads(&self, game: Game) -> &Downloads {
        &self.downloads[game as usize]
    }
}

fn joined<T>(outcome: Result<Result<T>, tokio::task::JoinError>) -> Result<T> {
    outcome.map_err(|error| Error::internal(error.to_string()))?
}

impl Search {
    /// Where the player's builds are. The folder may not exist yet.
    pub fn builds_dir(&self) -> Option<PathBuf> {
        self.own.as_ref().or(self.found.as_ref())?.builds_dir()
    }

    fn look(&mut self, path: &Path, game: Game) -> Outcome {
        let outcome = match folder::inspect(path) {
            Ok(install) if install.game == game => {
                self.own = self.own.take().or((install.layout != Layout::OurDownload).then(|| install.clone()));
                self.found = self.found.take().filter(|first| !first.is_older_than(&install.version)).or(Some(install));
                Outcome::Found
            }
            Ok(install) => Outcome::OtherGame(install.game),
            Err(outcome) => outcome,
        };
        self.looked.push(Looked { path: path.to_owned(), outcome: outcome.clone() });
        outcome
    }
}

impl fmt::Display for Outcome {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Outcome::Found => f.write_str("found"),
            Outcome::Absent => f.write_str("no such folder"),
            Outcome::NotPob => f.write_str("no Launch.lua there"),
            Outcome::Incomplete(file) => write!(f, "{file} is missing"),
            Outcome::OtherGame(game) => write!(f, "that one is for {game}"),
        }
    }
}

fn no_pob_at(flag: &str, path: &Path, outcome: &Outcome) -> Error {
    let variable = flag.trim_start_matches('-').replace('-', "_").to_uppercase();
    let message = format!(
        "{flag} ({variable}) names {}, which holds no usable Path of Building: {outcome}. Name PoB's folder, or \
         remove the setting and run `pathofbuilding-mcp setup` to find or download it.",
        path.display()
    );
    Error::new(ErrorKind::PobMissing, message)
}

fn missing(game: Game, cause: &Error) -> Error {
    let flag = if game == Game::Poe1 { "--pob-path" } else { "--pob2-path" };
    let message = format!(
        "No Path of Building for {game} was found. {cause} Run `pathofbuilding-mcp setup --game {}` with a \
         connection (a download goes on where it stopped), or install PoB from https://pathofbuilding.community \
         and, if it is in an unusual folder, name that with {flag}.",
        game.id()
    );
    Error::new(ErrorKind::PobMissing, message)
}
