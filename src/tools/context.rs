//! What a tool's handler may reach during one call.

use std::sync::Arc;

use parking_lot::Mutex;
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::App;
use crate::model::paths::Files;
use crate::model::{Game, Job, Result};
use crate::workspace::{Build, Workspace};

pub struct Context {
    pub app: Arc<App>,
    pub job: Job,
    pub(super) extras: Mutex<Extras>,
}

/// What a handler sets aside for the reply, besides its result.
#[derive(Default)]
pub(super) struct Extras {
    /// The build that the call is about, which any `edits` in the result are proposals for.
    pub subject: Option<Build>,
    pub png: Option<Vec<u8>>,
    pub any_size: bool,
}

impl Context {
    pub fn new(app: &Arc<App>, job: Job) -> Self {
        Self { app: app.clone(), job, extras: Mutex::default() }
    }

    pub fn workspace(&self) -> &Workspace {
        &self.app.workspace
    }

    /// Turns an argument into a path, where that is allowed.
    pub fn files(&self) -> Files {
        self.app.settings.files()
    }

    /// The build that a `build` argument names. The first one asked for is the subject of the call.
    pub fn build(&self, handle: &Option<String>) -> Result<Build> {
        let build = self.workspace().build(handle.as_deref())?;
        self.extras.lock().subject.get_or_insert_with(|| build.clone());
        Ok(build)
    }

    /// The game that a `game` argument names; by default that of the build opened last.
    pub fn game(&self, game: Option<Game>) -> Game {
        game.unwrap_or_else(|| self.workspace().last_game())
    }

    /// Runs a bridge function that reads the build.
    pub async fn read<T: DeserializeOwned + Send + 'static>(
        &self,
        build: &Build,
        method: &'static str,
        args: impl Serialize,
    ) -> Result<T> {
        self.workspace().read(&build.revision, method, args, &self.job).await
    }

    pub fn attach_png(&self, png: Vec<u8>) {
        self.extras.lock().png = Some(png);
    }

    /// For what is useless when cut: an export, or the whole tree map.
    pub fn allow_any_size(&self) {
        self.extras.lock().any_size = true;
    }
}
