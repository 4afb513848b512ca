//! Finding Path of Building on this machine, and downloading it when it is not there.

mod download;
mod folder;
mod installer;
mod manifest;
mod places;
#[cfg(test)]
mod tests;
mod user_data;

use std::fmt;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use walkdir::{DirEntry, WalkDir};
use xxhash_rust::xxh3::xxh3_64_with_seed;

pub use self::installer::{Installer, Outcome, Search};
use crate::model::Game;

/// One copy of PoB on disk.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Install {
    pub game: Game,
    /// Absolute; holds `Launch.lua`.
    pub script_dir: PathBuf,
    /// Holds `xml.lua` and PoB's other Lua libraries.
    pub lua_dir: PathBuf,
    pub manifest: Option<PathBuf>,
    /// As the manifest gives it, else "unknown".
    pub version: String,
    pub layout: Layout,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Layout {
    Checkout,
    Installed,
    Portable,
    Wine,
    Rusty,
    Flatpak,
    MacApp,
    OurDownload,
}

/// Tells when any of some files has changed.
pub struct Stamp(Vec<(PathBuf, Option<(SystemTime, u64)>)>);

impl Stamp {
    pub fn of(paths: impl IntoIterator<Item = PathBuf>) -> Self {
        Self(paths.into_iter().map(|path| (path.clone(), Self::read(&path))).collect())
    }

    pub fn is_current(&self) -> bool {
        self.0.iter().all(|(path, seen)| Self::read(path) == *seen)
    }

    fn read(path: &Path) -> Option<(SystemTime, u64)> {
        let metadata = path.metadata().ok()?;
        Some((metadata.modified().ok()?, metadata.len()))
    }
}

impl Install {
    /// The files that change whenever PoB updates itself in place.
    pub fn markers(&self) -> impl Iterator<Item = PathBuf> {
        self.manifest.clone().into_iter().chain([self.script_dir.join("Launch.lua")])
    }

    /// Of its code, and of its manifest, which has the hashes of its data.
    pub fn digest(&self, seed: u64) -> u64 {
        let scripts = ["", "Classes", "Modules"].into_iter().flat_map(|folder| {
            let entries = WalkDir::new(self.script_dir.join(folder)).max_depth(1).sort_by_file_name();
            entries
                .into_iter()
                .flatten()
                .map(DirEntry::into_path)
                .filter(|path| path.extension() == Some("lua".as_ref()))
        });
        let files = scripts.chain(self.manifest.clone());
        files.fold(seed, |digest, path| xxh3_64_with_seed(&std::fs::read(path).unwrap_or_default(), digest))
    }

    pub fn is_older_than(&self, version: &str) -> bool {
        let numbers =
            |version: &str| version.split(['.', '-']).map_while(|part| part.parse().ok()).collect::<Vec<u32>>();
        numbers(&self.version) < numbers(version)
    }

    /// Where this PoB keeps its builds. The folder may not exist yet.
    fn builds_dir(&self) -> Option<PathBuf> {
        user_data::builds_dir(self, &places::Folders::of_this_user())
    }
}

impl fmt::Display for Layout {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Layout::Checkout => "checkout",
            Layout::Installed => "installed",
            Layout::Portable => "portable",
            Layout::Wine => "installed under Wine",
            Layout::Rusty => "Rusty Path of Building",
            Layout::Flatpak => "Flatpak",
            Layout::MacApp => "macOS app",
            Layout::OurDownload => "our download",
        })
    }
}
