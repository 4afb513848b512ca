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
use std::path::PathBuf;
use std::time::SystemTime;

pub use self::installer::{Installer, Outcome};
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

/// Differs from an earlier stamp once PoB has updated itself in place.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Stamp([Option<(SystemTime, u64)>; 2]);

impl Install {
    pub fn stamp(&self) -> Stamp {
        let of = |path: &PathBuf| {
            let metadata = path.metadata().ok()?;
            Some((metadata.modified().ok()?, metadata.len()))
        };
        Stamp([self.manifest.as_ref().and_then(of), of(&self.script_dir.join("Launch.lua"))])
    }

    /// Where this PoB keeps its builds. The folder may not exist yet.
    pub fn builds_dir(&self) -> Option<PathBuf> {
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
