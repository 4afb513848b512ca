//! Open builds and their revisions, and the engines that calculate them.

mod anchoring;
mod builds;
mod changes;
pub mod folder;
mod history;
pub mod imports;
mod recalculation;
mod room;
pub mod save;
mod shared;
pub mod source;
pub mod stash;

use std::sync::Arc;

use futures::FutureExt;
use parking_lot::Mutex;
use serde::de::DeserializeOwned;

pub use self::builds::{Build, Origin};
use self::builds::{OpenBuild, OpenBuilds, Timeline};
pub use self::changes::{Change, Glance};
use crate::bridge::Call;
use crate::bridge::session::Snapshot;
use crate::judge::{Playstyle, Upkeep};
use crate::model::document::{check_size, for_pob};
use crate::model::paths::Files;
use crate::model::step::KnownFile;
use crate::model::{Document, Game, Job, Readout, Result, Revision, RevisionId, Settings};
use crate::pob::Engines;
use crate::store::Content;
use crate::store::history::History;
use crate::store::shared::Shared;
use crate::{bridge, net};

/// One user's builds.
pub struct Workspace {
    pub engines: Arc<Engines>,
    client: net::Client,
    /// How much of the engines' news this user has had.
    news_seen: Mutex<usize>,
    files: Files,
    builds: Mutex<OpenBuilds>,
    last_game: Mutex<Game>,
    history: History,
    history_news: Mutex<history::News>,
    /// Only over HTTP, with Redis.
    shared: Option<Shared>,
}

impl Workspace {
    /// `user` names whose history and shared builds these are; it is empty for the host's own user.
    pub fn new(settings: &Settings, client: net::Client, engines: Arc<Engines>, user: &str) -> Self {
        Self {
            news_seen: Mutex::new(engines.news(0).len()),
            files: settings.files(),
            builds: Mutex::new(OpenBuilds::new(settings.over_http)),
            last_game: Mutex::new(if settings.over_http { Game::Poe1 } else { engines.last_game() }),
            history: History::new(client.store().clone(), user, settings.history_bytes),
            history_news: Mutex::default(),
            shared: client.store().shared(user).filter(|_| settings.over_http),
            engines,
            client,
        }
    }

    /// Opens a share code, link, XML, JSON or file.
    pub async fn load(&self, source: &str, job: &Job) -> Result<Build> {
        if let Some(build) = self.load_json(source, job).await? {
            return Ok(build);
        }
        let (document, origin) = source::read(source, self.files, &self.client, job).await?;
        self.open_document(&document, origin, job).await
    }

    pub async fn open_document(&self, document: &Document, origin: Origin, job: &Job) -> Result<Build> {
        let file = match &origin {
            Origin::File(path) => dunce::canonicalize(path).ok(),
            _ => None,
        };
        let files = file
            .map(|path| KnownFile { path, digest: document.digest(), ..KnownFile::default() })
            .into_iter()
            .collect();
        self.open_with(Timeline::starting_at(self.calculate(document, job).await?), origin, files, None, job).await
    }

    /// Opens the revision that was calculated from `file`.
    pub async fn open_file(&self, revision: Arc<Revision>, file: KnownFile, job: &Job) -> Result<Build> {
        self.open_with(Timeline::starting_at(revision), Origin::File(file.path.clone()), vec![file], None, job).await
    }

    /// PoB's numbers for a build, without opening it.
    pub async fn calculate(&self, document: &Document, job: &Job) -> Result<Arc<Revision>> {
        let xml = for_pob(&document.xml);
        if xml != document.xml {
            check_size(&xml)?;
        }
        let made = self.make_revision(document.game, |id| bridge::session::open(&xml, &document.dropped, id), job);
        let revision = Arc::unwrap_or_clone(made.await?.0);
        let is_old = revision.summary.newer_tree.is_some();
        let shifts = if is_old { revision.shifts_from(&document.saved.stats) } else { Vec::new() };
        Ok(Arc::new(Revision { shifts, ..revision }))
    }

    /// A revision from stored XML, which it keeps to the letter.
    async fn recalculate(&self, game: Game, xml: String, job: &Job) -> Result<Arc<Revision>> {
        let (revision, _) = self.make_revision(game, |id| bridge::session::open(&xml, &[], id), job).await?;
        Ok(Arc::new(Revision { xml, ..Arc::unwrap_or_clone(revision) }))
    }

    async fn revision_of(&self, game: Game, content: &Content, job: &Job) -> Result<Arc<Revision>> {
        match content {
            Content::Calculated(revision) => self.up_to_date(revision, job).await,
            Content::Packed(xml) => self.recalculate(game, xml.text()?, job).await,
        }
    }

    /// Gives a revision a handle, and makes it the default build.
    pub async fn open(&self, revision: Arc<Revision>, origin: Origin, job: &Job) -> Result<Build> {
        self.open_with(Timeline::starting_at(revision), origin, Vec::new(), None, job).await
    }

    async fn open_with(
        &self,
        timeline: Timeline,
        origin: Origin,
        files: Vec<KnownFile>,
        continues: Option<(String, String)>,
        job: &Job,
    ) -> Result<Build> {
        job.go_ahead()?;
        self.make_room().await?;
        let open = OpenBuild::new(self.builds.lock().new_handle(), origin, timeline);
        let build = Build::current(&Arc::new(OpenBuild { files: Mutex::new(files), continues, ..open }));
        self.publish(&build).await?;
        self.builds.lock().insert(build.open.clone());
        self.make_default(&build).await;
        Ok(build)
    }

    /// Takes back the opening of a build. `earlier` was the default one before it.
    pub async fn withdraw(&self, build: &Build, earlier: Option<&Build>) {
        self.builds.lock().expire(build.handle());
        self.builds.lock().opened_last = None;
        if let Some(earlier) = earlier {
            self.make_default(earlier).await;
        }
    }

    async fn make_default(&self, build: &Build) {
        let game = build.revision.game;
        self.builds.lock().opened_last = Some(build.handle().to_owned());
        *self.last_game.lock() = game;
        self.engines.remember_game(game);
        if let Some(shared) = &self.shared {
            shared.remember_game(game).await;
        }
    }

    /// The game of the build opened last.
    pub fn last_game(&self) -> Game {
        *self.last_game.lock()
    }

    /// The build with this handle, or the one opened last.
    pub fn build(&self, handle: Option<&str>) -> Result<Build> {
        self.builds.lock().get(handle)
    }

    /// Least recently used first.
    pub fn builds(&self) -> Vec<Build> {
        self.builds.lock().all()
    }

    /// Runs a bridge function that reads a build.
    pub async fn read<T: DeserializeOwned>(&self, revision: &Arc<Revision>, call: Call<T>, job: &Job) -> Result<T> {
        self.engines.call(revision.game, call.on(revision), job).await
    }

    /// Runs a bridge function that makes the revision with the given id. Returns it, and the notes on it.
    pub async fn make_revision(
        &self,
        game: Game,
        call: impl FnOnce(RevisionId) -> Call<Snapshot>,
        job: &Job,
    ) -> Result<(Arc<Revision>, Vec<String>)> {
        let id = RevisionId::next();
        let (revision, notes) = self.engines.revise(game, id, call(id), job).boxed().await?;
        let readout = with_upkeep_warnings(Arc::unwrap_or_clone(revision.readout));
        Ok((Arc::new(Revision { readout, ..revision }), notes))
    }

    /// What this user has yet to be told of the PoB in use.
    pub fn pob_news(&self) -> Option<String> {
        let mut seen = self.news_seen.lock();
        let news = self.engines.news(*seen);
        *seen += news.len();
        (!news.is_empty()).then(|| news.join(" "))
    }
}

fn with_upkeep_warnings(mut readout: Readout) -> Arc<Readout> {
    let dry: Vec<_> = Playstyle::of(&readout).upkeep.iter().filter_map(Upkeep::warning).collect();
    readout.warnings.extend(dry);
    Arc::new(readout)
}
