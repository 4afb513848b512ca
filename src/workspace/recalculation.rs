//! Brings open builds up to date when another PoB has taken over, so that no old number is a baseline for a new one.

use std::sync::Arc;

use super::{Build, Workspace};
use crate::judge::anchor;
use crate::model::step::{Anchor, Step};
use crate::model::{Job, Result, Revision};

impl Workspace {
    /// The same XML with the numbers of the PoB in use.
    pub(super) async fn up_to_date(&self, revision: &Arc<Revision>, job: &Job) -> Result<Arc<Revision>> {
        if self.engines.current(revision.game).is_none_or(|running| running.edition == revision.edition) {
            return Ok(revision.clone());
        }
        self.recalculate(revision.game, revision.xml.clone(), job).await
    }

    /// The build at the same step. Its floors move as its numbers do.
    pub async fn recalculated(&self, build: &Build, job: &Job) -> Result<Build> {
        let revision = self.up_to_date(&build.revision, job).await?;
        if Arc::ptr_eq(&revision, &build.revision) {
            return Ok(build.clone());
        }
        let known = &build.step.anchor;
        let moved = anchor::after_own(known, &build.revision, &revision);
        let lives_with =
            anchor::completed(&Anchor::default(), &revision).lives_with.filter(|_| build.step.changes == 0);
        let anchor = Anchor { lives_with: lives_with.or(moved.lives_with), placed: known.placed.clone(), ..moved };
        let step = Arc::new(Step { anchor, ..Step::clone(&build.step) });

        let mut timeline = build.open.timeline.lock();
        if timeline.revision.id == build.revision.id {
            (timeline.revision, timeline.step) = (revision.clone(), step.clone());
        } else if timeline.step.id == step.id && timeline.revision.edition == revision.edition {
            // Another call has done the same.
            drop(timeline);
            return Ok(build.latest());
        }
        Ok(Build { revision, step, open: build.open.clone() })
    }
}
