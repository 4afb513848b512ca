//! Tells advice from the player's own edits, and advice that still applies from advice that does not.

use std::sync::Arc;

use super::{Build, Workspace};
use crate::bridge;
use crate::judge::anchor;
use crate::model::step::Anchor;
use crate::model::{Edit, Error, ErrorKind, Job, Result, Revision};
use crate::store::Content;

impl Workspace {
    /// The build's anchor once these edits have led to `after`. For each edit that an adviser proposed, `advised` has
    /// the floors that it was said to break.
    pub async fn anchor_after(
        &self,
        build: &Build,
        edits: &[Edit],
        advised: &[Option<Vec<String>>],
        after: &Arc<Revision>,
        job: &Job,
    ) -> Result<Anchor> {
        let (anchor, before) = (&build.step.anchor, &build.revision);
        let of_kind = |is_advice: bool| -> Vec<Edit> {
            edits
                .iter()
                .zip(advised)
                .filter(|(_, one)| one.is_some() == is_advice)
                .map(|(edit, _)| edit.clone())
                .collect()
        };
        let (advice, own, waives) =
            (of_kind(true), of_kind(false), advised.iter().flatten().flatten().cloned().collect::<Vec<_>>());
        if edits.is_empty() {
            return Ok(anchor.clone());
        } else if advice.is_empty() {
            return Ok(anchor::after_own(anchor, before, after));
        }
        // In a mixed batch, the effect of the player's own edits is measured apart. Either part may need the other.
        let part = async |edits: &[Edit]| match self.edited(before, edits, job).await {
            Err(error) if error.kind == ErrorKind::Input => Ok(None),
            made => made.map(|(revision, _)| Some(revision)),
        };
        Ok(if own.is_empty() {
            anchor::after_advice(anchor, before, after, &waives)
        } else if let Some(between) = part(&advice).await? {
            anchor::after_own(&anchor::after_advice(anchor, before, &between, &waives), &between, after)
        } else {
            let between = part(&own).await?.unwrap_or_else(|| before.clone());
            anchor::after_advice(&anchor::after_own(anchor, before, &between), &between, after, &waives)
        })
    }

    /// Fails unless `edits` change the same things in the build as they did at `step`. `given` has the edits that came
    /// before them there, and those that do here.
    pub async fn require_same_targets(
        &self,
        build: &Build,
        step: &str,
        edits: &[Edit],
        given: [&[Edit]; 2],
        job: &Job,
    ) -> Result<()> {
        let has_changed = build.step.id != step;
        let refusal = |cause: &str| {
            Error::input(match has_changed {
                true => {
                    format!("The build has changed since that proposal, and {cause} Run the tool that made it again.")
                }
                false => format!(
                    "These edits were worked out under other `given` edits than hold here, and {cause} Apply the \
                     `given` edits with apply_changes, and run the tool again without them."
                ),
            })
        };
        let then = match has_changed {
            true => {
                self.revision_at(build, step, job).await?.ok_or_else(|| refusal("that state is no longer known."))?
            }
            false if given[0] == given[1] => return Ok(()),
            false => build.revision.clone(),
        };
        let targets =
            async |revision, given| self.read(revision, bridge::session::targets(given, edits, has_changed), job).await;
        let (shown, now) = match (targets(&then, given[0]).await?, targets(&build.revision, given[1]).await) {
            (_, Err(error)) if error.kind == ErrorKind::Input => {
                return Err(refusal(&format!("the advice no longer applies. {error}")));
            }
            (shown, now) => (shown, now?),
        };
        let other = shown.iter().zip(&now).position(|(shown, now)| shown != now);
        other.map_or(Ok(()), |index| Err(refusal(&format!("edit {} would change something else.", index + 1))))
    }

    /// An earlier state of the build, or one that was undone.
    async fn revision_at(&self, build: &Build, step: &str, job: &Job) -> Result<Option<Arc<Revision>>> {
        let game = build.revision.game;
        let known = build
            .open
            .timeline
            .lock()
            .undo
            .iter()
            .find(|(earlier, _)| earlier.id == step)
            .map(|(_, content)| content.clone());
        if let Some(content) = known {
            return self.revision_of(game, &content, job).await.map(Some);
        } else if let Some(shared) = &self.shared
            && let Some(state) = shared.at(build.handle(), step).await?
        {
            return self.recalculate(game, state.xml, job).await.map(Some);
        }
        let Some(xml) = self.history.xml_at(step).await else { return Ok(None) };
        self.revision_of(game, &Content::Packed(xml), job).await.map(Some)
    }
}
