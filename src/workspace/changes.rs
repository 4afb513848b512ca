//! Trying, keeping and undoing changes to a build.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use serde_json::json;

use super::{Build, Workspace, shared};
use crate::bridge;
use crate::bridge::session::Previewed;
use crate::judge::Playstyle;
use crate::model::step::{Anchor, KnownFile, Step};
use crate::model::{Edit, Error, Job, Readout, Result, Revision, Summary, document};

const MAX_EDITS: usize = 1_000;
const MOST_GLANCED: usize = 20;

pub struct Change {
    /// With its numbers against the enemy of `after`, unless the change itself sets the enemy.
    pub before: Arc<Revision>,
    pub after: Arc<Revision>,
    /// What the edits did, and their side effects.
    pub notes: Vec<String>,
}

/// The same without the revisions, for a caller that only reads numbers, summaries and warnings. `after` may lack the
/// skills that play does not pay for.
pub struct Glance {
    pub before: Arc<Readout>,
    pub after: Arc<Readout>,
    pub notes: Vec<String>,
}

impl From<&Change> for Glance {
    fn from(change: &Change) -> Self {
        Self { before: change.before.readout.clone(), after: change.after.readout.clone(), notes: change.notes.clone() }
    }
}

impl Workspace {
    /// The revision that the edits would give, after a save and a reload. No open build changes.
    pub async fn preview(&self, before: &Arc<Revision>, edits: &[Edit], job: &Job) -> Result<Change> {
        let (after, notes) = self.edited(before, edits, job).await?;
        self.change(before, after, notes, job).await
    }

    /// Two states of a build, made fit to compare.
    pub async fn change(
        &self,
        before: &Arc<Revision>,
        after: Arc<Revision>,
        mut notes: Vec<String>,
        job: &Job,
    ) -> Result<Change> {
        let fair = self.facing_enemy_of(before, &after, job).await?;
        if !Arc::ptr_eq(&fair, before) {
            let enemy = &after.summary.enemy;
            notes.push(format!("The enemy's level follows the character's. Both sides face the new one: {enemy}."));
        }
        Ok(Change { before: fair, after, notes })
    }

    /// `revision` with its numbers against the enemy of `other`, if only the characters' levels set the two apart.
    pub async fn facing_enemy_of(
        &self,
        revision: &Arc<Revision>,
        other: &Revision,
        job: &Job,
    ) -> Result<Arc<Revision>> {
        match (&revision.summary.scaling_enemy, &other.summary.scaling_enemy) {
            (Some(own), Some(enemy)) if own.kind == enemy.kind && own.level != enemy.level => {
                let level = [Edit::set_config("enemyLevel", json!(enemy.level))];
                let (facing, _) = self.edited(revision, &level, job).await?;
                let summary = Summary { enemy: facing.summary.enemy.clone(), ..revision.summary.clone() };
                let readout = Arc::new(Readout { stats: facing.stats.clone(), summary, ..Readout::clone(revision) });
                Ok(Arc::new(Revision { readout, ..Revision::clone(revision) }))
            }
            _ => Ok(revision.clone()),
        }
    }

    /// The revision that the edits give, and the notes on them.
    pub async fn edited(
        &self,
        before: &Arc<Revision>,
        edits: &[Edit],
        job: &Job,
    ) -> Result<(Arc<Revision>, Vec<String>)> {
        if edits.is_empty() {
            return Ok((before.clone(), Vec::new()));
        }
        if edits.len() > MAX_EDITS {
            refuse!("A batch takes at most {MAX_EDITS} edits. Send several batches.");
        }
        let made = self.make_revision(before.game, |id| bridge::session::edit(edits, id).on(before), job);
        let (after, mut notes) = made.await?;
        notes.extend(after.dropped.iter().map(|loss| format!("Warning: {loss}")));
        Ok((after, notes))
    }

    /// Like `preview`, and sooner where no reload is needed.
    pub async fn glance(&self, before: &Arc<Revision>, edits: &[Edit], job: &Job) -> Result<Glance> {
        let is_config = |edit: &Edit| matches!(edit, Edit::SetConfig(_));
        let is_paid_for = before.skills.iter().all(|skill| skill.is_affordable);
        if is_paid_for
            && before.lacks.is_empty()
            && (1..=MOST_GLANCED).contains(&edits.len())
            && edits.iter().all(is_config)
        {
            let played = Playstyle::of(before).played;
            let skills: BTreeMap<_, _> =
                played.iter().map(|skill| (skill.label.as_str(), skill.key.as_str())).collect();
            if let Some(Previewed { readout, notes }) =
                self.read(before, bridge::session::preview_config(edits, &skills), job).await?
            {
                return Ok(Glance {
                    before: before.readout.clone(),
                    after: super::with_upkeep_warnings(readout),
                    notes,
                });
            }
        }
        Ok(Glance::from(&self.preview(before, edits, job).await?))
    }

    /// Applies all of the edits to the build as it is now, as one step to undo; or none, if one fails or `accept`
    /// refuses the outcome. `advised` is as for `anchor_after`.
    pub async fn apply<T>(
        &self,
        build: &Build,
        edits: &[Edit],
        advised: &[Option<Vec<String>>],
        label: &str,
        accept: impl FnOnce(&Build, &Change) -> Result<T>,
        job: &Job,
    ) -> Result<(Change, T)> {
        let _turn = build.open.turn.lock().await;
        let now = self.catch_up_in_turn(build, job).await?;
        let change = self.preview(&now.revision, edits, job).await?;
        let verdict = accept(&now, &change)?;
        let anchor = self.anchor_after(&now, edits, advised, &change.after, job).await?;
        self.keep(build, &change, Step { anchor, ..now.step.next(label, &change.after) }, job).await?;
        Ok((change, verdict))
    }

    /// Keeps a previewed change, unless the build has changed since the preview began.
    pub async fn commit(&self, build: &Build, change: &Change, label: &str, anchor: Anchor, job: &Job) -> Result<()> {
        let _turn = build.open.turn.lock().await;
        self.keep(build, change, Step { anchor, ..build.latest().step.next(label, &change.after) }, job).await
    }

    /// Puts what `file` holds now in the build's place, as one step to undo.
    pub async fn reload(&self, build: &Build, after: Arc<Revision>, file: KnownFile, label: &str) -> Result<()> {
        let _turn = build.open.turn.lock().await;
        let before = build.latest();
        let step = before.step.replaced(label, &after);
        let change = Change { before: before.revision, after, notes: Vec::new() };
        build.know(KnownFile { reloaded_in: Some(step.id.clone()), ..file });
        self.keep(build, &change, step, &Job::default()).await
    }

    /// Notes that the build was written to this file.
    pub async fn saved(&self, build: &Build, path: PathBuf) {
        let _turn = build.open.turn.lock().await;
        let (digest, lacks) = (document::digest(&build.revision.xml), build.step.dropped.clone());
        build.know(KnownFile { path, digest, lacks, reloaded_in: None });
        build.hand_over();
        self.record(build, None).await;
    }

    /// Takes back the last kept change. The result's first note is that change's label.
    pub async fn undo(&self, build: &Build, job: &Job) -> Result<Change> {
        let _turn = build.open.turn.lock().await;
        let before = self.catch_up_in_turn(build, job).await?;
        let (game, known) = (before.revision.game, build.open.timeline.lock().undo.back().cloned());
        let (step, revision) = match (known, &self.shared) {
            (Some((step, content)), _) => (step, self.revision_of(game, &content, job).await?),
            (None, Some(shared)) if let Some(state) = shared.previous(build.handle()).await? => {
                (Arc::new(state.step), self.recalculate(game, state.xml, job).await?)
            }
            (None, _) => refuse!("There is no change to undo."),
        };
        let change = self.change(&before.revision, revision.clone(), vec![before.step.label.clone()], job).await?;
        job.go_ahead()?;
        if let Some(shared) = &self.shared
            && !shared.swap(build.handle(), &before.step.id, None).await?
        {
            return Err(overtaken());
        }
        {
            let mut timeline = build.open.timeline.lock();
            timeline.undo.pop_back();
            (timeline.revision, timeline.step) = (revision, step);
        }
        let is_taken_back = |file: &&mut KnownFile| file.reloaded_in.as_ref() == Some(&before.step.id);
        build.open.files.lock().iter_mut().filter(is_taken_back).for_each(KnownFile::forget_content);
        self.record(build, None).await;
        Ok(change)
    }

    /// The caller holds the build's turn.
    async fn keep(&self, build: &Build, change: &Change, step: Step, job: &Job) -> Result<()> {
        job.go_ahead()?;
        let before = build.latest();
        if before.revision.id != change.before.id {
            return Err(overtaken());
        }
        if let Some(shared) = &self.shared {
            let state = shared::state(build, &step, change.after.xml.clone());
            if !shared.swap(build.handle(), &before.step.id, Some(&state)).await? {
                return Err(overtaken());
            }
        }
        build.open.timeline.lock().advance(step, change.after.clone());
        self.record(build, None).await;
        Ok(())
    }
}

fn overtaken() -> Error {
    Error::input("Another call changed the build in the meantime. Run this one again.")
}
