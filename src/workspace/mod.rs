//! Open builds and their revisions, and the engines that calculate them.

mod builds;
mod changes;
mod engines;
pub mod imports;
pub mod source;

use std::sync::Arc;

use parking_lot::Mutex;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::json;

use self::builds::OpenBuilds;
pub use self::builds::{Build, Origin};
pub use self::changes::Change;
pub use self::engines::Engines;
use crate::engine::Request;
use crate::model::{Document, Game, Job, Result, Revision, RevisionId, Settings, Stats, Summary};
use crate::net;

pub struct Workspace {
    pub engines: Engines,
    client: net::Client,
    fast_paths: bool,
    builds: Mutex<OpenBuilds>,
}

/// What `revision.snapshot` returns.
#[derive(Deserialize)]
struct Snapshot {
    xml: String,
    stats: Stats,
    summary: Summary,
    warnings: Vec<String>,
    losses: Vec<String>,
    #[serde(default)]
    notes: Vec<String>,
}

impl Workspace {
    pub fn new(settings: &Settings, client: net::Client) -> Self {
        Self {
            engines: Engines::new(settings, client.clone()),
            client,
            fast_paths: settings.fast_paths,
            builds: Mutex::default(),
        }
    }

    /// Opens a share code, link, XML, JSON or file.
    pub async fn load(&self, source: &str, job: &Job) -> Result<Build> {
        if let Some(build) = self.load_json(source, job).await? {
            return Ok(build);
        }
        let (document, origin) = source::read(source, &self.client, job).await?;
        Ok(self.open(self.calculate(&document, job).await?, origin))
    }

    /// PoB's numbers for a build, without opening it.
    pub async fn calculate(&self, document: &Document, job: &Job) -> Result<Arc<Revision>> {
        let made = self.make_revision(document.game, None, "revision.open", json!({ "xml": document.xml }), job);
        Ok(made.await?.0)
    }

    /// Gives a revision a handle, and makes it the default build.
    pub fn open(&self, revision: Arc<Revision>, origin: Origin) -> Build {
        self.engines.remember_game(revision.game);
        self.builds.lock().open(revision, origin)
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
    pub async fn read<T: DeserializeOwned + Send + 'static>(
        &self,
        revision: &Arc<Revision>,
        method: &'static str,
        args: impl Serialize,
        job: &Job,
    ) -> Result<T> {
        self.engines.call(revision.game, Request::new(method, args).on(revision), job).await
    }

    /// Runs a bridge function that ends in `revision.snapshot(build, args.revision)`, on `base` if there is one.
    /// Returns the revision and the snapshot's notes.
    pub async fn make_revision(
        &self,
        game: Game,
        base: Option<&Arc<Revision>>,
        method: &'static str,
        mut args: serde_json::Value,
        job: &Job,
    ) -> Result<(Arc<Revision>, Vec<String>)> {
        let id = RevisionId::next();
        args["revision"] = json!(id);
        let request = base.into_iter().fold(Request::new(method, args), Request::on);
        Ok(self.engines.call::<Snapshot>(game, request, job).await?.into_revision(id, game))
    }
}

impl Snapshot {
    fn into_revision(self, id: RevisionId, game: Game) -> (Arc<Revision>, Vec<String>) {
        let Snapshot { xml, stats, summary, warnings, losses, notes } = self;
        (Arc::new(Revision { id, game, xml, stats, summary, warnings, losses }), notes)
    }
}
