//! Writes changes and optimiser runs to the history, and reopens builds from it.

use std::collections::VecDeque;
use std::sync::Arc;

use super::builds::{Content, Past, Timeline};
use super::{Build, Origin, Workspace};
use crate::model::{Error, Job, Result};
use crate::store::history::{Kept, Listed, Run, Update};

pub struct Reopened {
    pub build: Build,
    pub was_open: bool,
    pub run: Option<Run>,
}

impl Workspace {
    /// Builds and runs, newest first.
    pub async fn history(&self) -> Result<Vec<Listed>> {
        self.require_history()?;
        self.history.list().await
    }

    /// Opens a build as the history has it, with its undo steps. `name` is the id of a build or a run, or a handle.
    pub async fn reopen(&self, name: &str, job: &Job) -> Result<Reopened> {
        self.require_history()?;
        let name: String = name.trim().to_lowercase().chars().take(40).collect();
        let Some(Kept { id, origin, files, game, steps, run }) = self.history.find(&name).await? else {
            let build = self.build(Some(&name)).map_err(|_| {
                Error::input(format!("The history has no entry {name:?}. get_history without `reopen` lists them."))
            })?;
            self.make_default(&build).await;
            return Ok(Reopened { build, was_open: true, run: None });
        };
        let past = |(step, xml)| Past { step: Arc::new(step), content: Content::Packed(xml) };
        let mut undo: VecDeque<_> = steps.into_iter().map(past).collect();
        let latest = undo.pop_back().expect("a kept build has a step");

        for open in self.builds() {
            let continues_it = open.open.continues.as_ref().is_some_and(|(continued, _)| *continued == id);
            if open.open.record == id || continues_it {
                self.catch_up(open.handle(), job).await?;
                if let Some(build) = self.build(Some(open.handle())).ok().filter(|build| build.step == latest.step) {
                    self.make_default(&build).await;
                    return Ok(Reopened { build, was_open: true, run });
                }
            }
        }
        let revision = self.revision_of(game, &latest.content, job).await?;
        let continues = Some((id, latest.step.id.clone()));
        let timeline = Timeline { revision, step: latest.step, undo };
        let build = self.open_with(timeline, Origin::Made(origin), files, continues).await?;
        Ok(Reopened { build, was_open: false, run })
    }

    /// Records what an optimiser made of the build as it was at `start`. One that `may_apply` counts as applied when
    /// the build's one change since then bears its name.
    pub async fn record_run(&self, start: &Build, mut run: Run, may_apply: bool) {
        let _turn = start.open.turn.lock().await;
        let now = start.latest();
        run.applied =
            may_apply && now.step.parent.as_ref() == Some(&start.step.id) && now.step.label.contains(&run.tool);
        self.record(&[if run.applied { &now } else { start }, &now], Some(run)).await;
    }

    /// Why something was not recorded, once.
    pub fn take_history_fault(&self) -> Option<Error> {
        self.history_fault.lock().take()
    }

    /// The build now stands at the last of `states`. A history that cannot be written does not stop the work.
    /// The caller holds the build's turn, so that updates arrive in order.
    pub(super) async fn record(&self, states: &[&Build], run: Option<Run>) {
        let ([build, ..], true) = (states, self.history.is_on()) else { return };
        let update = Update {
            id: build.open.record.clone(),
            handle: build.handle().to_owned(),
            origin: build.origin().to_string(),
            files: build.files(),
            continues: build.open.continues.clone(),
            steps: states.iter().map(|state| (state.step.clone(), state.revision.clone())).collect(),
            run,
        };
        if let Err(error) = self.history.record(update).await {
            tracing::warn!(%error, "history not written");
            *self.history_fault.lock() = Some(error);
        }
    }

    fn require_history(&self) -> Result<()> {
        if self.history.is_on() { Ok(()) } else { Err(Error::input("The history is off: --history-mb is 0.")) }
    }
}
