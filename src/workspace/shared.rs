//! Keeps the open builds in step with Redis, which is the truth where instances share them.

use std::collections::VecDeque;
use std::sync::Arc;

use super::builds::{OpenBuild, Timeline};
use super::{Build, Origin, Workspace};
use crate::model::step::Step;
use crate::model::{Job, Result};
use crate::store::Content;
use crate::store::shared::{Latest, Shared, State};

impl Workspace {
    pub fn shared(&self) -> Option<&Shared> {
        self.shared.as_ref()
    }

    /// Takes over whatever other instances have done to a build, opening it here if need be.
    pub async fn catch_up(&self, handle: &str, job: &Job) -> Result<()> {
        let Some(shared) = self.shared.as_ref().filter(|_| self.builds.lock().could_be_handle(handle)) else {
            return Ok(());
        };
        let known = self.build(Some(handle)).ok();
        match (shared.latest(handle, known.as_ref().map_or("", |build| &build.step.id)).await?, known) {
            (Latest::Absent, Some(_)) => self.builds.lock().expire(handle),
            (Latest::Other(_), Some(build)) => {
                // The difference may be an edit that is under way here, so look again once it is over.
                let _turn = build.open.turn.lock().await;
                self.catch_up_in_turn(&build, job).await?;
            }
            (Latest::Other(state), None) => {
                let State { record, origin, game, step, xml } = *state;
                let revision = self.recalculate(game, xml, job).await?;
                let timeline = Timeline { revision, step: Arc::new(step), undo: VecDeque::new() };
                let open = OpenBuild::new(handle.to_owned(), Origin::Made(origin), timeline);
                self.builds.lock().insert(Arc::new(OpenBuild { record, ..open }));
            }
            (Latest::Absent, None) | (Latest::AsKnown, _) => {}
        }
        Ok(())
    }

    /// Follows the game of the build that any instance opened last.
    pub async fn catch_up_on_game(&self) {
        if let Some(shared) = &self.shared
            && let Some(game) = shared.last_game().await
        {
            *self.last_game.lock() = game;
        }
    }

    /// The build as it is now on any instance. The caller holds its turn.
    pub(super) async fn catch_up_in_turn(&self, build: &Build, job: &Job) -> Result<Build> {
        if let Some(shared) = &self.shared
            && let Latest::Other(state) = shared.latest(build.handle(), &build.latest().step.id).await?
        {
            let revision = self.recalculate(state.game, state.xml, job).await?;
            *build.open.timeline.lock() = Timeline { revision, step: Arc::new(state.step), undo: VecDeque::new() };
        }
        Ok(build.latest())
    }

    /// Hands a build that was just opened to the other instances, with its undo steps.
    pub(super) async fn publish(&self, build: &Build) -> Result<()> {
        let Some(shared) = &self.shared else { return Ok(()) };
        let mut states = Vec::new();
        for (step, content) in &build.open.timeline.lock().undo {
            let xml = match content {
                Content::Calculated(revision) => revision.xml.clone(),
                Content::Packed(xml) => xml.text()?,
            };
            states.push(state(build, step, xml));
        }
        states.push(state(build, &build.step, build.revision.xml.clone()));
        shared.open(build.handle(), &states).await
    }
}

pub(super) fn state(build: &Build, step: &Step, xml: String) -> State {
    let (record, origin) = (build.open.record.clone(), build.origin().to_string());
    State { record, origin, game: build.revision.game, step: step.clone(), xml }
}
