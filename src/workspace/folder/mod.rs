//! PoB's Builds folder. Everything here waits for the disk, so call it off the async threads.

mod names;
mod watch;

use std::path::{Path, PathBuf};
use std::time::SystemTime;

use walkdir::{DirEntry, WalkDir};

pub use self::watch::{Alarm, Event, Kind, Watch};
use super::source;
use crate::install::Installer;
use crate::model::{Document, Error, Game, Result, Settings};

const MAX_BUILDS: usize = 5_000;
const MAX_ENTRIES: usize = 100_000;
/// Of a file, counted from the Builds folder.
const MAX_DEPTH: usize = 9;

#[derive(Debug, Clone, PartialEq)]
pub struct Folder {
    /// Absolute and free of links. It may not exist yet.
    pub root: PathBuf,
    /// `None` if it serves both.
    pub game: Option<Game>,
}

/// An XML file in the folder.
#[derive(Clone)]
pub struct Entry {
    pub path: PathBuf,
    pub name: String,
    pub modified: SystemTime,
    bytes: u64,
}

impl Folder {
    /// The folder in the settings, else that of each game's PoB.
    pub fn all(settings: &Settings, installer: &Installer) -> Result<Vec<Folder>> {
        if let Some(path) = &settings.builds_path {
            return Ok(vec![Folder { root: resolve(path), game: None }]);
        }
        let of_game = |game| Some(Folder { root: resolve(&installer.find(game).builds_dir()?), game: Some(game) });
        match &Game::ALL.into_iter().filter_map(of_game).collect::<Vec<_>>()[..] {
            [] => Err(Error::input("No Builds folder was found, as no Path of Building was. Set --builds-path.")),
            [one, other] if one.root == other.root => Ok(vec![Folder { root: one.root.clone(), game: None }]),
            folders => Ok(folders.to_vec()),
        }
    }

    pub fn serves(&self, game: Game) -> bool {
        self.game.is_none_or(|own| own == game)
    }

    /// Links are not followed, as they may lead out of the folder.
    pub fn entries(&self) -> Result<Vec<Entry>> {
        let is_shown = |entry: &DirEntry| entry.depth() == 0 || !names::is_hidden(&entry.file_name().to_string_lossy());
        let walk = WalkDir::new(&self.root).max_depth(MAX_DEPTH).into_iter().filter_entry(is_shown);
        let mut entries = Vec::new();
        for (seen, entry) in walk.flatten().enumerate() {
            if entry.file_type().is_file()
                && let (Some(name), Ok(metadata)) = (self.name_of(entry.path()), entry.metadata())
            {
                let (modified, bytes) = (metadata.modified().unwrap_or(SystemTime::UNIX_EPOCH), metadata.len());
                entries.push(Entry { path: entry.into_path(), name, modified, bytes });
            }
            if entries.len() > MAX_BUILDS || seen > MAX_ENTRIES {
                refuse!(
                    "{} holds more than {MAX_BUILDS} builds or {MAX_ENTRIES} files. Set --builds-path to a subfolder.",
                    self.root.display()
                );
            }
        }
        Ok(entries)
    }

    /// The name of an XML file in the folder: its path from there, with `/` and without the extension.
    pub fn name_of(&self, path: &Path) -> Option<String> {
        let is_xml = path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("xml"));
        let relative = path.strip_prefix(&self.root).ok().filter(|_| is_xml)?.with_extension("");
        Some(relative.iter().map(|part| part.to_string_lossy()).collect::<Vec<_>>().join("/"))
    }
}

pub fn read(path: &Path) -> Result<Document> {
    source::from_text(&source::read_text(path)?, "The file")
}

/// The absolute path without links, as far as it exists.
pub fn resolve(path: &Path) -> PathBuf {
    let path = std::path::absolute(path).unwrap_or_else(|_| path.to_owned());
    let below = |ancestor: &Path| {
        let real = dunce::canonicalize(ancestor).ok()?;
        Some(path.strip_prefix(ancestor).ok()?.iter().fold(real, |real, part| real.join(part)))
    };
    path.ancestors().find_map(below).unwrap_or(path)
}
