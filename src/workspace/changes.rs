//! Trying, keeping and undoing changes to a build.

use std::sync::Arc;

use serde_json::json;

use super::{Build, Snapshot, Workspace};
use crate::model::{Edit, Error, Job, Result, Revision, RevisionId};

const MAX_UNDO: usize = 200;
const MAX_EDITS: usize = 1_000;
const MOST_GLANCED: usize = 20;

pub struct Change {
    pub before: Arc<Revision>,
    pub after: Arc<Revision>,
    /// What the edits did, and their side effects.
    pub notes: Vec<String>,
}

impl Workspace {
    /// The revision that the edits would give, after a save and a reload. No open build changes.
    pub async fn preview(&self, before: &Arc<Revision>, edits: &[Edit], job: &Job) -> Result<Change> {
        if edits.is_empty() {
            return Ok(Change { before: before.clone(), after: before.clone(), notes: Vec::new() });
        }
        if edits.len() > MAX_EDITS {
            return Err(Error::input(format!("A batch takes at most {MAX_EDITS} edits. Send several batches.")));
        }
        let made = self.make_revision(before.game, Some(before), "edit.init.apply", json!({ "edits": edits }), job);
        let (after, notes) = made.await?;
        Ok(Change { before: before.clone(), after, notes })
    }

    /// Like `preview`, and sooner where no reload is needed, for a caller that only reads the numbers, summary and
    /// warnings: the revision may have no XML, so it must not be kept, exported or built on.
    pub async fn glance(&self, before: &Arc<Revision>, edits: &[Edit], job: &Job) -> Result<Change> {
        let is_config = |edit: &Edit| matches!(edit, Edit::SetConfig(_));
        if self.fast_paths && (1..=MOST_GLANCED).contains(&edits.len()) && edits.iter().all(is_config) {
            let args = json!({ "edits": edits, "warnings": before.warnings });
            let snapshot: Option<Snapshot> = self.read(before, "fast.config_preview.preview", args, job).await?;
            if let Some((after, notes)) =
                snapshot.map(|snapshot| snapshot.into_revision(RevisionId::next(), before.game))
            {
                return Ok(Change { before: before.clone(), after, notes });
            }
        }
        self.preview(before, edits, job).await
    }

    /// Applies all of the edits to the build as it is now, or none, as one step to undo.
    pub async fn apply(&self, build: &Build, edits: &[Edit], label: &str, job: &Job) -> Result<Change> {
        Ok(self.apply_if(build, edits, label, |_| Ok(()), job).await?.0)
    }

    /// The same, unless `accept` refuses the outcome.
    pub async fn apply_if<T>(
        &self,
        build: &Build,
        edits: &[Edit],
        label: &str,
        accept: impl FnOnce(&Change) -> Result<T>,
        job: &Job,
    ) -> Result<(Change, T)> {
        let _turn = build.open.turn.lock().await;
        let change = self.preview(&build.latest().revision, edits, job).await?;
        let verdict = accept(&change)?;
        keep(build, &change, label)?;
        Ok((change, verdict))
    }

    /// Keeps a previewed change, unless the build has changed since the preview began.
    pub async fn commit(&self, build: &Build, change: &Change, label: &str) -> Result<()> {
        let _turn = build.open.turn.lock().await;
        keep(build, change, label)
    }

    /// Takes back the last kept change. The result's one note is that change's label.
    pub async fn undo(&self, build: &Build) -> Result<Change> {
        let _turn = build.open.turn.lock().await;
        let mut history = build.open.history.lock();
        let (label, after) = history.undo.pop_back().ok_or_else(|| Error::input("There is no change to undo."))?;
        let before = std::mem::replace(&mut history.current, after.clone());
        Ok(Change { before, after, notes: vec![label] })
    }
}

fn keep(build: &Build, change: &Change, label: &str) -> Result<()> {
    let mut history = build.open.history.lock();
    if history.current.id != change.before.id {
        return Err(Error::input("Another call changed the build in the meantime. Run this one again."));
    }
    if history.undo.len() == MAX_UNDO {
        history.undo.pop_front();
    }
    history.undo.push_back((label.to_owned(), change.before.clone()));
    history.current = change.after.clone();
    Ok(())
}
