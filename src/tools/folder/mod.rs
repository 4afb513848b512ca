//! The builds that the player keeps in PoB's Builds folder.

mod changes;
mod reverted;
mod saved;

use std::path::Path;
use std::sync::Arc;

use parking_lot::Mutex;

pub(super) use self::reverted::notices;
use super::{App, Context, Toolset, toolset};
use crate::model::step::KnownFile;
use crate::model::{Error, Result};
use crate::workspace::Build;
use crate::workspace::folder::{Folder, Watch};

pub(super) const CHANGES: &str = "get_build_folder_changes";
pub(super) const IF_IT_IS_OPEN: &str = "Tell the player: if PoB has this build open, they must go back to its list of \
    builds without saving, and open it again. Otherwise PoB writes its own version over this one.";

pub(super) const TOOLSET: Toolset = toolset! { "folder":
    /// The player's builds in PoB's Builds folder, newest first. Call it when they name a build but give no source.
    "Saved builds" saved::list_saved_builds(saved::ListArgs): Reads;
    /// Open a build from PoB's Builds folder by its name. For a code, link or path, use load_build.
    "Open a saved build" saved::load_saved_build(saved::LoadArgs): Opens;
    /// Save the build to PoB's Builds folder: the easiest way to hand it back. What it replaces is backed up.
    "Save to PoB" saved::save_to_pob(saved::SaveArgs): WritesFiles;
    /// Start noticing what the player saves in PoB. Call it before they edit there.
    "Watch PoB" changes::watch_builds_folder(changes::WatchArgs): Reads;
    /// What the player saved in PoB since the last call, with stat changes. Call it when they say that they saved.
    "Changes in PoB" changes::get_build_folder_changes(changes::ChangesArgs): EditsBuild;
};

#[derive(Default)]
pub(super) struct State {
    /// Once started.
    watch: Mutex<Option<Watch>>,
    /// Those that replaced a file, until it is written again.
    saves: Mutex<Vec<reverted::Save>>,
}

impl State {
    /// Keeps a build that we wrote from being reported as the player's. `backup` has what it replaced.
    pub fn wrote(&self, build: &Build, path: &Path, backup: Option<&Path>) {
        if let Some(watch) = &mut *self.watch.lock() {
            watch.wrote(path, &build.revision.xml);
        }
        if let Some(backup) = backup {
            reverted::remember(&mut self.saves.lock(), build, path, backup);
        }
    }
}

pub(super) fn has(tool: &str) -> bool {
    TOOLSET.tools.iter().any(|own| own.name == tool)
}

/// Runs `work` on the Builds folders, off the async threads.
async fn on_disk<T: Send + 'static>(
    context: &Context,
    work: impl FnOnce(&App, Vec<Folder>) -> Result<T> + Send + 'static,
) -> Result<T> {
    let app = Arc::clone(&context.app);
    let task =
        tokio::task::spawn_blocking(move || work(&app, Folder::all(&app.settings, &app.workspace.engines.installer)?));
    task.await.map_err(|error| Error::internal(error.to_string()))?
}

/// The file that a build came from, or else was first saved to, and its name.
fn home(build: &Build, folders: &[Folder]) -> Option<(KnownFile, String)> {
    build.files().into_iter().find_map(|file| {
        let name = folders.iter().find_map(|folder| folder.name_of(&file.path))?;
        Some((file, name))
    })
}

fn places(folders: &[Folder]) -> String {
    let place = |folder: &Folder| {
        format!("{}{}", folder.root.display(), if folder.root.is_dir() { "" } else { " (which does not exist yet)" })
    };
    folders.iter().map(place).collect::<Vec<_>>().join(" and ")
}
