//! What a tool's handler may reach during one call.

use std::sync::Arc;

use parking_lot::Mutex;
use serde::de::DeserializeOwned;

use super::App;
use super::order::{Place, Resource};
use super::read::playstyle::rate_caveat;
use crate::bridge::Call;
use crate::model::paths::Files;
use crate::model::{Edit, Game, Job, Readout, Result};
use crate::workspace::{Build, Workspace};

pub struct Context {
    pub app: Arc<App>,
    pub job: Job,
    pub(super) view: View,
    /// None for a call that another call makes.
    pub(super) place: Option<Arc<Place>>,
    pub(super) extras: Mutex<Extras>,
}

/// The builds as the calls before this one left them. Later calls may have changed them since.
#[derive(Clone)]
pub(super) struct View {
    pub default: Option<Result<Build>>,
    pub named: Vec<Build>,
    pub game: Game,
}

/// What a handler sets aside for the reply, besides its result.
#[derive(Default)]
pub(super) struct Extras {
    /// The build that the call is about, which any `edits` in the result are proposals for.
    pub subject: Option<Build>,
    /// The edits that those `edits` were measured after.
    pub given: Vec<Edit>,
    /// What a first line that quotes DPS must add.
    pub dps_caveat: Option<String>,
    pub png: Option<Vec<u8>>,
    pub for_page: Option<serde_json::Value>,
    /// The reply goes to the player's page.
    pub is_unseen_by_model: bool,
    pub any_size: bool,
}

impl Context {
    /// For work that no other call runs beside.
    pub fn new(app: &Arc<App>, job: Job) -> Self {
        let view = View { default: None, named: Vec::new(), game: app.workspace.last_game() };
        Self { app: app.clone(), job, view, place: None, extras: Mutex::default() }
    }

    pub fn workspace(&self) -> &Workspace {
        &self.app.workspace
    }

    /// Turns an argument into a path, where that is allowed.
    pub fn files(&self) -> Files {
        self.app.settings.files()
    }

    /// Lets later calls write files, as long work begins.
    pub fn finish_reading_files(&self) {
        if let Some(place) = &self.place {
            place.narrow(|claims| claims.retain(|claim| claim.resource != Resource::Files || claim.changes));
        }
    }

    /// Waits for the player to do something, without holding up later calls.
    pub async fn await_player(&self, waiting: impl Future<Output = ()>) -> Result<()> {
        let wait = async {
            match &self.place {
                Some(place) => place.step_aside(waiting).await,
                None => waiting.await,
            }
            Ok(())
        };
        self.job.unless_cancelled(wait).await
    }

    /// The build that a `build` argument names. The first one asked for is the subject of the call.
    pub fn build(&self, handle: &Option<String>) -> Result<Build> {
        let build = self.other_build(handle.as_deref())?;
        self.extras.lock().subject.get_or_insert_with(|| build.clone());
        Ok(build)
    }

    /// The build that a call names or, failing that, the one that its proposal was made for.
    pub(super) fn build_or_that_of(&self, handle: Option<String>, proposal: Option<&str>) -> Result<Build> {
        let proposed_for = proposal.map(|id| self.app.proposals.get(id)).transpose()?.map(|proposal| proposal.build);
        self.build(&handle.or(proposed_for))
    }

    /// The same for a build that the call is not about.
    pub fn other_build(&self, handle: Option<&str>) -> Result<Build> {
        let View { default, named, .. } = &self.view;
        let seen = handle.map_or_else(
            || default.clone(),
            |handle| {
                let mut builds = named.iter().chain(default.iter().flatten());
                builds.find(|build| build.handle().eq_ignore_ascii_case(handle.trim())).cloned().map(Ok)
            },
        );
        seen.unwrap_or_else(|| self.workspace().build(handle))
    }

    /// The game that a `game` argument names; by default that of the build opened last.
    pub fn game(&self, game: Option<Game>) -> Game {
        game.unwrap_or(self.view.game)
    }

    /// Runs a bridge function that reads the build.
    pub async fn read<T: DeserializeOwned>(&self, build: &Build, call: Call<T>) -> Result<T> {
        self.workspace().read(&build.revision, call, &self.job).await
    }

    /// Notes the revision whose DPS the reply may quote.
    pub fn reports_on(&self, revision: &Readout) {
        self.extras.lock().dps_caveat = rate_caveat(revision);
    }

    pub fn attach_png(&self, png: Vec<u8>) {
        self.extras.lock().png = Some(png);
    }

    /// For what is useless when cut: an export, or the whole tree map.
    pub fn allow_any_size(&self) {
        self.extras.lock().any_size = true;
    }
}
