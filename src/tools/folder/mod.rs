//! The builds that the player keeps in PoB's Builds folder.

mod changes;
mod saved;

use std::path::Path;
use std::sync::Arc;

use parking_lot::Mutex;

use super::{App, Context, Toolset, toolset};
use crate::model::step::KnownFile;
use crate::model::{Error, Result};
use crate::workspace::Build;
use crate::workspace::folder::{Folder, Watch};

pub(super) const CHANGES: &str = "get_build_folder_changes";

pub(super) const TOOLSET: Toolset = toolset! { "folder":
    /// The player's builds in PoB's Builds folder, newest first.
    saved::list_saved_builds(saved::ListArgs): Reads;
    /// Open a build from the Builds folder.
    saved::load_saved_build(saved::LoadArgs): Opens;
    /// Save the build to the Builds folder. What it replaces is backed up.
    saved::save_to_pob(saved::SaveArgs): WritesFiles;
    /// Start noticing what the player saves in PoB.
    changes::watch_builds_folder(changes::WatchArgs): Reads;
    /// What the player saved in PoB since the last call, with stat changes.
    changes::get_build_folder_changes(changes::ChangesArgs): EditsBuild;
};

/// The watch, once started.
#[derive(Default)]
pub(super) struct State(Mutex<Option<Watch>>);

impl State {
    /// Keeps a build that we wrote from being reported as the player's.
    pub fn wrote(&self, path: &Path, xml: &str) {
        if let Some(watch) = &mut *self.0.lock() {
            watch.wrote(path, xml);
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
