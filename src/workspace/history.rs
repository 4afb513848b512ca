//! Writes changes and optimiser runs to the history, and reopens builds from it.

use std::collections::VecDeque;
use std::sync::Arc;

use super::builds::Timeline;
use super::{Build, Origin, Workspace};
use crate::model::step::KnownFile;
use crate::model::{Error, Job, Result};
use crate::store::Content;
use crate::store::history::{Kept, Listed, Run, Shortage, Update};

pub struct Reopened {
    pub build: Build,
    pub was_open: bool,
    pub run: Option<Run>,
}

/// What the user has yet to be told of the history.
#[derive(Default)]
pub(super) struct News {
    warning: Option<String>,
    /// How many of the database's incidents have been dealt with.
    incidents: usize,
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
        let Some(Kept { id, origin, mut files, game, steps, run }) = self.history.find(&name).await? else {
            let build = self.build(Some(&name)).map_err(|_| {
                Error::input(format!("The history has no entry {name:?}. get_history without `reopen` lists them."))
            })?;
            job.go_ahead()?;
            self.make_default(&build).await;
            return Ok(Reopened { build, was_open: true, run: None });
        };
        // A run's step may lie before the build took over a newer version of its file.
        let is_newer = |file: &&mut KnownFile| {
            run.is_some() && file.reloaded_in.as_ref().is_some_and(|id| steps.iter().all(|(step, _)| step.id != *id))
        };
        files.iter_mut().filter(is_newer).for_each(KnownFile::forget_content);
        let mut undo: VecDeque<_> =
            steps.into_iter().map(|(step, xml)| (Arc::new(step), Content::Packed(xml))).collect();
        let (step, content) = undo.pop_back().expect("a kept build has a step");

        for open in self.builds() {
            let continues_it = open.open.continues.as_ref().is_some_and(|(continued, _)| *continued == id);
            if open.open.record == id || continues_it {
                self.catch_up(open.handle(), job).await?;
                if let Some(build) = self.build(Some(open.handle())).ok().filter(|build| build.step.id == step.id) {
                    job.go_ahead()?;
                    self.make_default(&build).await;
                    return Ok(Reopened { build, was_open: true, run });
                }
            }
        }
        let revision = self.revision_of(game, &content, job).await?;
        let continues = Some((id, step.id.clone()));
        let timeline = Timeline { revision, step, undo };
        let build = self.open_with(timeline, Origin::Made(origin), files, continues, job).await?;
        Ok(Reopened { build, was_open: false, run })
    }

    /// Records what an optimiser made of the build as it was at `start`. One that `may_apply` counts as applied when
    /// the build's one change since then bears its name.
    pub async fn record_run(&self, start: &Build, mut run: Run, may_apply: bool, job: &Job) {
        let _turn = start.open.turn.lock().await;
        let now = start.latest();
        run.applied =
            may_apply && now.step.parent.as_ref() == Some(&start.step.id) && now.step.label.contains(&run.tool);
        if run.applied || !job.is_cancelled() {
            let at = if run.applied { &now } else { start };
            self.record(start, Some((run, at))).await;
        }
    }

    /// What the user should know of the history, once. If its file was lost, records the open builds again.
    pub async fn history_warning(&self) -> Option<String> {
        let mut incidents = self.history.incidents();
        let known = std::mem::replace(&mut self.history_news.lock().incidents, incidents.len());
        incidents.drain(..known.min(incidents.len()));
        if !incidents.is_empty() && self.history.is_on() {
            // One that is being changed is recorded with that change.
            for build in self.builds().into_iter().filter(|build| build.step.changes > 0) {
                if let Ok(_turn) = build.open.turn.try_lock() {
                    self.record(&build, None).await;
                }
            }
            incidents.push("A new one holds the builds that are open and changed.".to_owned());
        }
        incidents.extend(self.history_news.lock().warning.take());
        Some(incidents.join(" ")).filter(|warning| !warning.is_empty())
    }

    /// Records the build as it is now, and any run with the state that it belongs to. A history that cannot be written
    /// does not stop the work. The caller holds the build's turn, so that updates arrive in order.
    pub(super) async fn record(&self, build: &Build, run: Option<(Run, &Build)>) {
        if !self.history.is_on() {
            return;
        }
        let now = build.latest();
        let update = Update {
            id: build.open.record.clone(),
            handle: build.handle().to_owned(),
            origin: build.origin().to_string(),
            files: build.files(),
            continues: build.open.continues.clone(),
            latest: (now.step, now.revision),
            earlier: build.open.timeline.lock().undo.iter().cloned().collect(),
            run: run.map(|(run, at)| (run, at.step.clone(), at.revision.clone())),
        };
        const WAY_OUT: &str = "Save or export the builds that you want to keep, or raise --history-mb.";
        let warning = match self.history.record(update).await {
            Ok(None) => return,
            Ok(Some(Shortage::Crowded)) => {
                format!("The history is nearly full, and will soon lose the builds changed longest ago. {WAY_OUT}")
            }
            Ok(Some(Shortage::Removed { builds })) => {
                format!("The history is full, and has lost the {builds} changed longest ago of its builds. {WAY_OUT}")
            }
            Err(error) => {
                tracing::warn!(%error, "history not written");
                format!("This was not recorded, so export the build before the server stops. {error}")
            }
        };
        self.history_news.lock().warning = Some(warning);
    }

    fn require_history(&self) -> Result<()> {
        if self.history.is_on() { Ok(()) } else { Err(Error::input("The history is off: --history-mb is 0.")) }
    }
}
