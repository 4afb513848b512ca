//! Finds what the player has saved, by comparing the folder with how it was last seen.
//!
//! The system's events only end a wait early. They can be late, lost, or absent on a network drive.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use notify::{RecommendedWatcher, RecursiveMode, Watcher};
use tokio::sync::Notify;

use super::{Entry, Folder, read};
use crate::model::{Error, Result, document};
use crate::store::Packed;

/// Two writes this close together can have the same time, on the coarsest file systems.
const CLOCK_TICK: Duration = Duration::from_secs(3);
const POLL: Duration = Duration::from_secs(2);
/// PoB empties a file and then fills it.
const SETTLE: Duration = Duration::from_millis(200);

#[derive(Clone)]
pub struct Watch {
    pub folders: Vec<Folder>,
    seen: HashMap<PathBuf, Seen>,
}

#[derive(Clone)]
struct Seen {
    entry: Entry,
    read_at: SystemTime,
    /// `None` while the file holds no build.
    digest: Option<String>,
    /// The last build that it held.
    xml: Option<Packed>,
}

pub struct Event {
    pub entry: Entry,
    pub kind: Kind,
}

pub enum Kind {
    Added,
    Changed { before: Packed },
    Renamed { from: String },
    Removed,
    Unreadable(Error),
}

impl Watch {
    pub fn start(folders: Vec<Folder>) -> Result<Self> {
        let mut watch = Self { folders, seen: HashMap::new() };
        watch.look()?;
        Ok(watch)
    }

    pub fn builds(&self) -> usize {
        self.seen.values().filter(|seen| seen.digest.is_some()).count()
    }

    /// What has happened since the last look, newest first.
    pub fn look(&mut self) -> Result<Vec<Event>> {
        let entries = self.folders.iter().map(Folder::entries).collect::<Result<Vec<_>>>()?.concat();
        let mut gone = std::mem::take(&mut self.seen);
        let mut events = Vec::new();
        for entry in entries {
            // One game's folder may lie inside the other's.
            if !self.seen.contains_key(&entry.path) {
                let (seen, kind) = Seen::update(gone.remove(&entry.path), entry.clone());
                self.seen.insert(entry.path.clone(), seen);
                events.extend(kind.map(|kind| Event { entry, kind }));
            }
        }
        for old in gone.into_values().filter(|old| old.xml.is_some()) {
            let is_same = |event: &&mut Event| {
                matches!(event.kind, Kind::Added) && self.seen[&event.entry.path].digest == old.digest
            };
            match events.iter_mut().find(is_same) {
                Some(event) => event.kind = Kind::Renamed { from: old.entry.name },
                None => events.push(Event { entry: old.entry, kind: Kind::Removed }),
            }
        }
        events.sort_by(|a, b| b.entry.modified.cmp(&a.entry.modified).then_with(|| a.entry.name.cmp(&b.entry.name)));
        Ok(events)
    }

    /// Takes a write of ours as seen. The next look reads the file, so it finds a save that follows at once.
    pub fn wrote(&mut self, path: &Path, xml: &str) {
        let path = super::resolve(path);
        if let Some(name) = self.folders.iter().find_map(|folder| folder.name_of(&path)) {
            let now = SystemTime::now();
            let entry = Entry { path: path.clone(), name, modified: now, bytes: 0 };
            let (digest, xml) = (Some(document::digest(xml)), Some(Packed::of(xml)));
            self.seen.insert(path, Seen { entry, read_at: now, digest, xml });
        }
    }
}

impl Seen {
    fn update(old: Option<Seen>, entry: Entry) -> (Seen, Option<Kind>) {
        let is_settled = |old: &Seen| {
            let looks_the_same = (old.entry.modified, old.entry.bytes) == (entry.modified, entry.bytes);
            old.digest.is_some() && looks_the_same && old.read_at > entry.modified + CLOCK_TICK
        };
        let (was_unreadable, digest, xml) = match old {
            Some(old) if is_settled(&old) => return (old, None),
            Some(old) => (old.digest.is_none(), old.digest, old.xml),
            None => (false, None, None),
        };
        let read_at = SystemTime::now();
        let (digest, xml, kind) = match read(&entry.path) {
            Ok(document) if Some(document.digest()) == digest => (digest, xml, None),
            Ok(document) => {
                let kind = xml.map_or(Kind::Added, |before| Kind::Changed { before });
                (Some(document.digest()), Some(Packed::of(&document.xml)), Some(kind))
            }
            Err(error) => (None, xml, (!was_unreadable).then_some(Kind::Unreadable(error))),
        };
        (Seen { entry, read_at, digest, xml }, kind)
    }
}

/// Says when the folders are worth another look.
pub struct Alarm {
    rung: Arc<Notify>,
    _watcher: Option<RecommendedWatcher>,
}

impl Alarm {
    pub fn on(folders: &[Folder]) -> Self {
        let rung = Arc::new(Notify::new());
        let bell = rung.clone();
        let watcher = notify::recommended_watcher(move |event: notify::Result<notify::Event>| {
            if event.is_ok_and(|event| !event.kind.is_access()) {
                bell.notify_one();
            }
        });
        let mut watcher = watcher.ok();
        for folder in folders {
            _ = watcher.as_mut().map(|watcher| watcher.watch(&folder.root, RecursiveMode::Recursive));
        }
        Self { rung, _watcher: watcher }
    }

    pub async fn wait(&self, most: Duration) {
        if tokio::time::timeout(most.min(POLL), self.rung.notified()).await.is_ok() {
            tokio::time::sleep(SETTLE).await;
        }
    }
}
