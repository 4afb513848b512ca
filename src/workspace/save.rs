//! Writes a user's file so that it is at every moment the old one or the new one, whole, and no version is lost.

use std::fs::{self, File, TryLockError};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use same_file::Handle;
use xxhash_rust::xxh3::xxh3_64;

use crate::model::document::MAX_BYTES;
use crate::model::{Error, Result};
use crate::workspace::source;

/// Of each file. The first is always among them: it is the one that the player made.
const MAX_BACKUPS: usize = 20;
const DRAFT_PREFIX: &str = ".pathofbuilding-mcp-";
const LOCK_NAME: &str = ".pathofbuilding-mcp.lock";
const LOCK_PATIENCE: Duration = Duration::from_secs(10);
/// A draft of this age was left by a server that was killed.
const ABANDONED_AFTER: Duration = Duration::from_secs(600);

/// Writes `text` to `path`, making its folder if need be. A file that is there is replaced only if `may_replace`
/// agrees, which is given its text if it has any. Returns the backup of that file, which goes below `backups`.
pub fn save(
    path: &Path,
    text: &str,
    may_replace: impl FnOnce(Option<&str>) -> Result<()>,
    backups: &Path,
) -> Result<Option<PathBuf>> {
    let failed = |error: io::Error| Error::input(format!("Could not write {}: {}.", path.display(), error.kind()));
    let _lock = FolderLock::take(path.parent().unwrap_or(path)).map_err(failed)?;
    let old = match fs::metadata(path) {
        Ok(found) if found.is_file() && found.len() <= MAX_BYTES as u64 => fs::read(path).map_err(failed)?,
        Ok(_) => return Err(Error::input(format!("{} exists, and is no file of a build's size.", path.display()))),
        Err(error) if error.kind() == io::ErrorKind::NotFound => {
            return write(path, text.as_bytes(), None, false).map(|()| None).map_err(failed);
        }
        Err(error) => return Err(failed(error)),
    };
    may_replace(source::read_all(&old[..], "").ok().as_deref())?;
    // A rename would replace even a file that the player has made read-only.
    let permissions =
        File::options().append(true).open(path).and_then(|file| file.metadata()).map_err(failed)?.permissions();
    let backup = back_up(path, &old, &permissions, backups).map_err(|error| {
        Error::internal(format!("Nothing was saved, as no backup could be made in {}: {error}.", backups.display()))
    })?;
    write(path, text.as_bytes(), Some(&permissions), true).map_err(failed)?;
    Ok(Some(backup))
}

/// Has servers take turns in a folder, from their look at the old file to its replacement. The system lets go of the
/// lock of one that is killed.
struct FolderLock {
    path: PathBuf,
    _file: Handle,
}

impl FolderLock {
    fn take(folder: &Path) -> io::Result<Self> {
        fs::create_dir_all(folder)?;
        let (path, began) = (folder.join(LOCK_NAME), Instant::now());
        loop {
            let error = match Self::try_take(&path) {
                Ok(Some(file)) => return Ok(Self { path, _file: file }),
                Ok(None) => io::ErrorKind::ResourceBusy.into(),
                // Windows refuses to open a file while its deletion is under way.
                Err(error) if cfg!(windows) && began.elapsed() < LOCK_PATIENCE / 10 => error,
                Err(error) => return Err(error),
            };
            if began.elapsed() > LOCK_PATIENCE {
                return Err(error);
            }
            std::thread::sleep(Duration::from_millis(5));
        }
    }

    fn try_take(path: &Path) -> io::Result<Option<Handle>> {
        let file = File::options().create(true).write(true).read(true).truncate(false).open(path)?;
        // Any other error means that the file system has no locks.
        if let Err(TryLockError::WouldBlock) = file.try_lock() {
            return Ok(None);
        }
        // The last holder deletes the file, perhaps after it was opened here.
        let file = Handle::from_file(file)?;
        Ok(Handle::from_path(path).is_ok_and(|present| present == file).then_some(file))
    }
}

impl Drop for FolderLock {
    fn drop(&mut self) {
        _ = fs::remove_file(&self.path);
    }
}

fn back_up(path: &Path, content: &[u8], permissions: &fs::Permissions, backups: &Path) -> io::Result<PathBuf> {
    let stem = path.file_stem().unwrap_or_default().to_string_lossy();
    let folder = backups.join(format!("{stem}-{:08x}", xxh3_64(path.as_os_str().as_encoded_bytes()) as u32));
    let ending = path.extension().map_or("txt".into(), |ending| ending.to_string_lossy().to_lowercase());
    let backup = folder.join(format!("{}.{ending}", jiff::Timestamp::now().strftime("%Y-%m-%d %H.%M.%S%.6f")));
    write(&backup, content, Some(permissions), false)?;
    let mut kept: Vec<_> = fs::read_dir(&folder)?.flatten().map(|entry| entry.path()).collect();
    kept.retain(|path| path.extension().is_some_and(|extension| *extension == *ending) && *path != backup);
    kept.sort();
    for surplus in kept.iter().skip(1).rev().skip(MAX_BACKUPS - 2) {
        _ = fs::remove_file(surplus);
    }
    Ok(backup)
}

/// What only its owner could read stays so, in the backup too.
fn write(path: &Path, content: &[u8], permissions: Option<&fs::Permissions>, replaces: bool) -> io::Result<()> {
    let folder = path.parent().unwrap_or(path);
    fs::create_dir_all(folder)?;
    remove_abandoned_drafts(folder);
    // Not `tempfile_in`, whose files only their owner can read.
    let mut draft = tempfile::Builder::new().prefix(DRAFT_PREFIX).make_in(folder, |path| File::create_new(path))?;
    // Some file systems have none.
    _ = permissions.map(|permissions| draft.as_file().set_permissions(permissions.clone()));
    draft.write_all(content)?;
    draft.as_file().sync_all()?;
    if replaces { draft.persist(path) } else { draft.persist_noclobber(path) }?;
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
        let saved = (0..30).filter_map(|n| save(&path, &n.to_string(), |_| Ok(()), &backups).unwrap());
        let made: Vec<_> = saved.collect();
        let kept: Vec<u32> = made.iter().filter_map(|backup| fs::read_to_string(backup).ok()?.parse().ok()).collect();
        assert_eq!(kept, [0].into_iter().chain(10..29).collect::<Vec<_>>());
    }

    #[test]
    fn nothing_is_replaced_without_a_backup() {
        let folder = TempDir::new().unwrap();
        let path = folder.path().join("a.xml");
        fs::write(&path, "old").unwrap();
        let error = save(&path, "new", |_| Ok(()), &path).unwrap_err();
        assert!(error.message.starts_with("Nothing was saved"), "{error}");
        assert_eq!(fs::read_to_string(&path).unwrap(), "old");
    }

    /// Whatever a reader can see is what a kill at that moment would leave.
    #[test]
    fn a_reader_never_sees_half_a_file() {
        let folder = TempDir::new().unwrap();
        let (path, versions) = (folder.path().join("a.xml"), ["a".repeat(1 << 20), "b".repeat(1 << 19)]);
        let save = |turn: usize| save(&path, &versions[turn % 2], |_| Ok(()), &folder.path().join("b"));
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
    fn of_several_writers_that_saw_one_version_only_one_replaces_it() {
        let folder = TempDir::new().unwrap();
        let path = folder.path().join("a.xml");
        for round in 0..10 {
            fs::write(&path, "old").unwrap();
            let unchanged = |old: Option<&str>| if old == Some("old") { Ok(()) } else { Err(Error::input("changed")) };
            let save =
                |writer: u8| save(&path, &writer.to_string(), unchanged, &folder.path().join("b")).map(|_| writer);
            let winners: Vec<_> = std::thread::scope(|scope| {
                let writers: Vec<_> = (0..4).map(|writer| scope.spawn(move || save(writer))).collect();
                writers.into_iter().filter_map(|writer| writer.join().unwrap().ok()).collect()
            });
            assert_eq!(winners, [fs::read_to_string(&path).unwrap().parse::<u8>().unwrap()], "round {round}");
        }
        assert!(!folder.path().join(LOCK_NAME).exists());
    }

    #[test]
    fn the_draft_of_a_killed_server_is_cleared_away() {
        let folder = TempDir::new().unwrap();
        let [old, new] = ["old", "new"].map(|name| folder.path().join(format!("{DRAFT_PREFIX}{name}")));
        File::create(&old).unwrap().set_modified(SystemTime::now() - 2 * ABANDONED_AFTER).unwrap();
        File::create(&new).unwrap();
        write(&folder.path().join("a.xml"), b"", None, false).unwrap();
        assert!(!old.exists() && new.exists());
    }
}
