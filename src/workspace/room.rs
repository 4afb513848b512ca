//! Which build is closed when too many are open. None that holds work which is nowhere else.

use super::Workspace;
use super::builds::MAX_OPEN;
use crate::model::{Error, Result};
use crate::store::shared::Occupant;

/// The builds used last are likely to be used again, even if nothing has changed them.
const IN_USE: usize = 4;

impl Workspace {
    /// Call before opening a build.
    pub(super) async fn make_room(&self) -> Result<()> {
        loop {
            let open = match &self.shared {
                Some(shared) => shared.occupants().await?,
                None => self.builds.lock().occupants(),
            };
            if open.len() < MAX_OPEN {
                return Ok(());
            }
            let handle = self.dispensable(&open).await?;
            if let Some(shared) = &self.shared {
                shared.close(handle).await?;
            }
            self.builds.lock().expire(handle);
        }
    }

    /// `open` has the least recently used first.
    async fn dispensable<'a>(&self, open: &'a [Occupant]) -> Result<&'a str> {
        let is_idle = |build: &&Occupant| !self.builds.lock().is_in_a_call(&build.handle);
        let unedited = |builds: &'a [Occupant]| builds.iter().filter(is_idle).find(|build| !build.is_edited);
        let (older, recent) = open.split_at(open.len() - IN_USE);
        if let Some(build) = unedited(older) {
            return Ok(&build.handle);
        }
        for build in open.iter().filter(is_idle).filter(|build| build.is_edited) {
            let was_handed_over = self.builds.lock().was_handed_over(&build.handle, &build.step);
            if was_handed_over || self.history.stands_at(&build.step).await {
                return Ok(&build.handle);
            }
        }
        unedited(recent).map(|build| build.handle.as_str()).ok_or_else(|| {
            Error::input(format!(
                "{MAX_OPEN} builds are open, which is the limit, and each has changes that the history does not hold. \
                 Save or export one, such as {}, and it can be closed to make room.",
                open[0].handle
            ))
        })
    }
}
