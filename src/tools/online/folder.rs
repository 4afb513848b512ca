//! A folder of builds, codes and character JSON, as a source of popular builds.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use walkdir::{DirEntry, WalkDir};

use crate::model::{Error, Job, Result};
use crate::online::census::Profile;
use crate::online::character::Character;
use crate::workspace::{imports, source};

const MAX_FILES: usize = 5_000;
const MAX_ENTRIES: usize = 100_000;
const MAX_DEPTH: usize = 8;

pub struct Folder {
    pub builds: Vec<Saved>,
    /// The names of the files that hold no build.
    pub skipped: Vec<String>,
}

pub struct Saved {
    pub path: PathBuf,
    /// Its path inside the folder, without the extension.
    pub name: String,
    pub profile: Profile,
}

/// Reads every file, so call it off the async threads.
pub fn read(root: &Path, job: &Job) -> Result<Folder> {
    if !root.is_dir() {
        let root = root.display();
        refuse!("There is no folder at {root}. Give a folder of builds, or poe.ninja, as `source`.");
    }
    let files = files_in(root)?;
    let (mut folder, mut other_halves) = (Folder { builds: Vec::new(), skipped: Vec::new() }, HashSet::new());
    for (done, path) in files.iter().enumerate() {
        if job.is_cancelled() {
            return Err(Error::cancelled());
        } else if other_halves.contains(path) {
            continue;
        }
        job.report("Reading builds", done as u64, files.len() as u64);
        let name = path.strip_prefix(root).unwrap_or(path).with_extension("").to_string_lossy().replace('\\', "/");
        match profile_of(path, &mut other_halves) {
            Ok(profile) => folder.builds.push(Saved { path: path.clone(), name, profile }),
            Err(_) => folder.skipped.push(name),
        }
    }
    Ok(folder)
}

fn profile_of(path: &Path, other_halves: &mut HashSet<PathBuf>) -> Result<Profile> {
    let Some(documents) = imports::read_json_file(path)? else {
        return Ok(Profile::of_document(&source::from_text(&source::read_text(path)?, "The file")?));
    };
    other_halves.extend(imports::other_half(path).filter(|_| documents.len() > 1));
    let character = Character::read(documents)?;
    let exported = character.export.as_ref().and_then(|code| source::from_text(code, "The export").ok());
    Ok(exported.map_or_else(|| Profile::of_character(&character), |document| Profile::of_document(&document)))
}

/// Sorted. Links to folders are not followed.
fn files_in(root: &Path) -> Result<Vec<PathBuf>> {
    // PoB's own autosave is ~~temp~~.xml.
    let is_shown =
        |entry: &DirEntry| entry.depth() == 0 || !entry.file_name().to_string_lossy().starts_with(['.', '~']);
    let entries = WalkDir::new(root).max_depth(MAX_DEPTH + 1).sort_by_file_name().into_iter().filter_entry(is_shown);
    let mut files = Vec::new();
    for (seen, entry) in entries.flatten().enumerate() {
        let name = entry.file_name().to_string_lossy().to_lowercase();
        let is_build = [".xml", ".txt", ".json", ".pob"].iter().any(|extension| name.ends_with(extension));
        files.extend((is_build && !entry.file_type().is_dir()).then(|| entry.into_path()));
        if files.len() > MAX_FILES || seen > MAX_ENTRIES {
            refuse!("{} holds more than {MAX_FILES} files. Give one of its subfolders.", root.display());
        }
    }
    Ok(files)
}
