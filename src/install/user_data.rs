//! Where a copy of PoB keeps the player's builds.

use std::fs;
use std::path::{Path, PathBuf};

use super::places::{Folders, user_folder_name};
use super::{Install, Layout, manifest};

pub(super) fn builds_dir(install: &Install, folders: &Folders) -> Option<PathBuf> {
    let user_dir = user_dir(install, folders)?;
    let chosen = chosen_builds_path(&user_dir.join("Settings.xml"));
    Some(chosen.map_or_else(|| user_dir.join("Builds"), |path| native_path(&path, &install.script_dir)))
}

fn user_dir(install: &Install, folders: &Folders) -> Option<PathBuf> {
    let scripts = &install.script_dir;
    let parent = match install.layout {
        Layout::Checkout | Layout::Portable => return Some(scripts.clone()),
        // Builds saved beside our download go where an installed PoB would look for them.
        Layout::Installed | Layout::OurDownload => folders.documents.clone()?,
        Layout::Flatpak if scripts.ends_with("src") => folders.flatpak_data()?.join("pobfrontend"),
        Layout::Rusty | Layout::Flatpak => scripts.join("userdata"),
        Layout::MacApp => folders.app_data.clone()?,
        Layout::Wine => {
            let in_users = |folder: &&Path| folder.parent().is_some_and(|parent| parent.ends_with("drive_c/users"));
            let user = scripts.ancestors().find(in_users)?;
            ["Documents", "My Documents"].map(|name| user.join(name)).into_iter().find(|folder| folder.is_dir())?
        }
    };
    Some(parent.join(user_folder_name(install.game)))
}

/// The file also holds the player's login tokens, so nothing but this attribute leaves here.
fn chosen_builds_path(settings: &Path) -> Option<String> {
    let bytes = fs::read(settings).ok()?;
    let text = encoding_rs::UTF_8.decode(&bytes).0;
    manifest::first_attribute(&text, "Misc", "buildPath").filter(|path| !path.trim().is_empty())
}

/// Resolves a path as PoB would: from its script folder, and under Wine through the prefix's drives.
fn native_path(path: &str, script_dir: &Path) -> PathBuf {
    let prefix = script_dir.ancestors().find(|folder| folder.ends_with("drive_c")).and_then(Path::parent);
    let Some(prefix) = prefix else { return script_dir.join(path) };
    let path = path.replace('\\', "/");
    match path.split_once(":/") {
        Some(("C" | "c", rest)) => prefix.join("drive_c").join(rest),
        Some((drive, rest)) => prefix.join("dosdevices").join(format!("{}:", drive.to_lowercase())).join(rest),
        None => script_dir.join(path),
    }
}
