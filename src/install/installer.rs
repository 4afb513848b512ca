//! Which copy of PoB to use, and getting one when there is none.

use std::fmt;
use std::path::{Path, PathBuf};

use super::download::Downloads;
use super::places::Folders;
use super::{Install, Layout, folder};
use crate::model::{Error, ErrorKind, Game, Job, Result, Settings};
use crate::net::Client;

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
    pub found: Option<Install>,
    /// In order, up to the place that settled the search.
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

    /// Looks in the folders that the user named, then the usual ones, then our own download.
    pub fn find(&self, game: Game) -> Search {
        let mut search = Search::default();
        let mut named = [("--pob-path", &self.pob_path), ("--pob2-path", &self.pob2_path)];
        if game == Game::Poe2 {
            named.reverse();
        }
        for (flag, path) in named {
            let Some(path) = path else { continue };
            match search.look(path, game) {
                Outcome::Found => return Search { problem: None, ..search },
                Outcome::OtherGame(_) => {}
                // A wrong PoE2 folder says nothing about PoE1, while --pob-path may be meant for either.
                _ if flag == "--pob2-path" && game == Game::Poe1 => {}
                outcome => _ = search.problem.get_or_insert_with(|| no_pob_at(flag, path, &outcome)),
            }
        }
        if search.problem.is_none() {
            let mut places = self.folders.usual_places(game).into_iter().chain([self.downloads(game).current()]);
            places.any(|place| search.look(&place, game) == Outcome::Found);
        }
        search
    }

    /// The PoB for `game`, downloaded first if there is none.
    pub async fn ensure(&self, game: Game, job: &Job) -> Result<Install> {
        match self.find(game) {
            Search { found: Some(install), .. } => Ok(install),
            Search { problem: Some(problem), .. } => Err(problem),
            _ => self.download(game, false, job).await.map_err(|error| match error.kind {
                ErrorKind::Cancelled | ErrorKind::PobMissing => error,
                _ => missing(game, &error),
            }),
        }
    }

    /// Brings our own download up to the newest release. The player's own PoB, which updates itself,
    /// is returned as it is.
    pub async fn update(&self, game: Game, job: &Job) -> Result<Install> {
        match self.find(game).found {
            Some(install) if install.layout == Layout::OurDownload => self.download(game, true, job).await,
            _ => self.ensure(game, job).await,
        }
    }

    /// Adds an older tree or a jewel table to our own download, by prefixes of script-relative names.
    /// False when `install` is not ours, or its manifest has nothing more.
    pub async fn fetch_missing(&self, install: &Install, relative: &[PathBuf], job: &Job) -> Result<bool> {
        let Some(folder) = install.script_dir.parent().filter(|_| install.layout == Layout::OurDownload) else {
            return Ok(false);
        };
        let (folder, downloads) = (folder.to_owned(), self.downloads(install.game).clone());
        let prefixes: Vec<String> = relative.iter().map(|path| path.to_string_lossy().replace('\\', "/")).collect();
        let work = async move { downloads.add(&folder, &prefixes).await };
        self.in_background(install.game, "Downloading game data", job, work).await
    }

    async fn download(&self, game: Game, replace: bool, job: &Job) -> Result<Install> {
        self.client.require_online("Downloading it")?;
        let downloads = self.downloads(game).clone();
        let work = async move {
            let _turn = downloads.take_turn().await?;
            // Whoever had the turn before may have done the work.
            if replace || folder::inspect(&downloads.current()).is_err() {
                downloads.install_newest().await?;
            }
            folder::inspect(&downloads.current())
                .map_err(|outcome| Error::internal(format!("The downloaded folder is not usable: {outcome}.")))
        };
        self.in_background(game, "Downloading Path of Building", job, work).await
    }

    /// Runs `work` as a task of its own, so that it goes on when the caller stops waiting.
    async fn in_background<T: Send + 'static>(
        &self,
        game: Game,
        stage: &str,
        job: &Job,
        work: impl Future<Output = Result<T>> + Send + 'static,
    ) -> Result<T> {
        let mut progress = self.downloads(game).progress.subscribe();
        let mut task = tokio::spawn(work);
        let finished = job.unless_cancelled(async {
            loop {
                tokio::select! {
                    biased;
                    Ok(()) = progress.changed() => {
                        let (done, total) = *progress.borrow_and_update();
                        job.report(stage, done, total);
                    }
                    result = &mut task => return result.map_err(|error| Error::internal(error.to_string()))?,
                }
            }
        });
        let Some(time_left) = job.time_left() else { return finished.await };
        tokio::time::timeout(time_left, finished).await.unwrap_or_else(|_| {
            let message = format!("{stage} takes longer than this call may, and goes on. Try again in a minute.");
            Err(Error::new(ErrorKind::PobMissing, message))
        })
    }

    fn downloads(&self, game: Game) -> &Downloads {
        &self.downloads[game as usize]
    }
}

impl Search {
    fn look(&mut self, path: &Path, game: Game) -> Outcome {
        let outcome = match folder::inspect(path) {
            Ok(install) if install.game == game => {
                self.found = Some(install);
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
