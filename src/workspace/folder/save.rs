//! Writes a build so that its file is at every moment the old one or the new one, whole.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use xxhash_rust::xxh3::xxh3_64;

use crate::model::{Error, Result};
use crate::workspace::source;

/// Of each file. The first is always among them: it is the one that the player made.
const MAX_BACKUPS: usize = 20;
const DRAFT_PREFIX: &str = ".pathofbuilding-mcp-";
/// A draft of this age was left by a server that was killed.
const ABANDONED_AFTER: Duration = Duration::from_secs(600);

/// What a save may put itself in the place of.
pub enum Replace {
    Nothing,
    /// A file that still has this digest.
    Unchanged(String),
    Anything,
}

/// Returns the backup of what was there, which goes below `backups`.
pub fn save(path: &Path, name: &str, xml: &str, replace: &Replace, backups: &Path) -> Result<Option<PathBuf>> {
    let failed = |error: io::Error| Error::input(format!("Could not write {}: {}.", path.display(), error.kind()));
    let old = match fs::read(path) {
        Ok(old) => old,
        Err(error) if error.kind() == io::ErrorKind::NotFound => {
            return write(path, xml.as_bytes(), None).map(|()| None).map_err(failed);
        }
        Err(error) => return Err(failed(error)),
    };
    let digest = || Some(source::from_text(&source::read_all(&old[..], name).ok()?, name).ok()?.digest());
    match replace {
        Replace::Nothing => {
            return Err(Error::input(format!(
                "A build named {name:?} exists, and this one was not loaded from it. Choose another name, or pass \
                 `overwrite` to replace it."
            )));
        }
        Replace::Unchanged(known) if digest().as_ref() != Some(known) => {
            return Err(Error::input(format!(
                "{name:?} has changed since it was loaded, so nothing was saved. Save under another name, take the \
                 file's version with get_build_folder_changes and `reload`, or pass `overwrite` to replace it."
            )));
        }
        Replace::Unchanged(_) | Replace::Anything => {}
    }
    // A rename would replace even a file that the player has made read-only.
    let permissions =
        File::options().append(true).open(path).and_then(|file| file.metadata()).map_err(failed)?.permissions();
    let backup = back_up(path, &old, backups).map_err(|error| {
        Error::internal(format!("Nothing was saved, as no backup could be made in {}: {error}.", backups.display()))
    })?;
    write(path, xml.as_bytes(), Some(permissions)).map_err(failed)?;
    Ok(Some(backup))
}

fn back_up(path: &Path, content: &[u8], backups: &Path) -> io::Result<PathBuf> {
    let stem = path.file_stem().unwrap_or_default().to_string_lossy();
    let folder = backups.join(format!("{stem}-{:08x}", xxh3_64(path.as_os_str().as_encoded_bytes()) as u32));
    let backup = folder.join(format!("{}.xml", jiff::Timestamp::now().strftime("%Y-%m-%d %H.%M.%S%.6f")));
    write(&backup, content, None)?;
    let mut kept: Vec<_> = fs::read_dir(&folder)?.flatten().map(|entry| entry.path()).collect();
    kept.retain(|path| path.extension().is_some_and(|extension| extension == "xml") && *path != backup);
    kept.sort();
    for surplus in kept.iter().skip(1).rev().skip(MAX_BACKUPS - 2) {
        _ = fs::remove_file(surplus);
    }
    Ok(backup)
}

/// Replaces a file only if given its permissions.
fn write(path: &Path, content: &[u8], replaced: Option<fs::Permissions>) -> io::Result<()> {
    let folder = path.parent().unwrap_or(path);
    fs::create_dir_all(folder)?;
    remove_abandoned_drafts(folder);
    // Not `tempfile_in`, whose files only their owner can read.
    let mut draft = tempfile::Builder::new().prefix(DRAFT_PREFIX).make_in(folder, |path| File::create_new(path))?;
    draft.write_all(content)?;
    draft.as_file().sync_all()?;
    match replaced {
        Some(permissions) => {
            // Some file systems have none.
            _ = draft.as_file().set_permissions(permissions);
            draft.persist(path)?
        }
        None => draft.persist_noclobber(path)?,
    };
    Ok(())
}

fn remove_abandoned_drafts(folder: &Path) {
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        let age = || entry.metadata().ok()?.modified().ok()?.elapsed().ok();
        if entry.file_name().to_string_lossy().starts_with(DRAFT_PREFIX) && age() > Some(ABANDONED_AFTER) {
            _ = fs::remove_file(entry.path());
        }
    }
}

#[cfg(test)]
mod tests {
    use std::time::SystemTime;

    use tempfile::TempDir;

    use super::*;

    #[test]
    fn the_first_backup_and_the_newest_are_kept() {
        let folder = TempDir::new().unwrap();
        let (path, backups) = (folder.path().join("a.xml"), folder.path().join("backups"));
        let saved = (0..30).filter_map(|n| save(&path, "a", &n.to_string(), &Replace::Anything, &backups).unwrap());
        let made: Vec<_> = saved.collect();
        let kept: Vec<u32> = made.iter().filter_map(|backup| fs::read_to_string(backup).ok()?.parse().ok()).collect();
        assert_eq!(kept, [0].into_iter().chain(10..29).collect::<Vec<_>>());
    }

    #[test]
    fn nothing_is_replaced_without_a_backup() {
        let folder = TempDir::new().unwrap();
        let path = folder.path().join("a.xml");
        fs::write(&path, "old").unwrap();
        let error = save(&path, "a", "new", &Replace::Anything, &path).unwrap_err();
        assert!(error.message.starts_with("Nothing was saved"), "{error}");
        assert_eq!(fs::read_to_string(&path).unwrap(), "old");
    }

    /// Whatever a reader can see is what a kill at that moment would leave.
    #[test]
    fn a_reader_never_sees_half_a_file() {
        let folder = TempDir::new().unwrap();
        let (path, versions) = (folder.path().join("a.xml"), ["a".repeat(1 << 20), "b".repeat(1 << 19)]);
        let save = |turn: usize| save(&path, "a", &versions[turn % 2], &Replace::Anything, &folder.path().join("b"));
        save(0).unwrap();
        std::thread::scope(|scope| {
            // Windows may refuse to replace or to open a file that is in use.
            let writer = scope.spawn(|| (1..20).filter(|&turn| save(turn).is_ok()).count());
            while !writer.is_finished() {
                assert!(fs::read_to_string(&path).map_or(cfg!(windows), |seen| versions.contains(&seen)));
            }
            assert!(writer.join().unwrap() == 19 || cfg!(windows));
        });
    }

    #[test]
    fn the_draft_of_a_killed_server_is_cleared_away() {
        let folder = TempDir::new().unwrap();
        let [old, new] = ["old", "new"].map(|name| folder.path().join(format!("{DRAFT_PREFIX}{name}")));
        File::create(&old).unwrap().set_modified(SystemTime::now() - 2 * ABANDONED_AFTER).unwrap();
        File::create(&new).unwrap();
        write(&folder.path().join("a.xml"), b"", None).unwrap();
        assert!(!old.exists() && new.exists());
    }
}
