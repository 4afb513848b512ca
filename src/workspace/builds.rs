//! The table of open builds.

use std::collections::{HashSet, VecDeque};
use std::path::PathBuf;
use std::sync::Arc;

use indexmap::IndexMap;
use parking_lot::Mutex;

use crate::model::{Error, Result, Revision};

const MAX_OPEN: usize = 64;

/// Where a build came from.
#[derive(Debug, Clone)]
pub enum Origin {
    Code,
    Xml,
    Link(String),
    File(PathBuf),
    /// Made here; the text says how.
    Made(String),
}

/// An open build, at the revision that was current when it was looked up.
#[derive(Clone)]
pub struct Build {
    pub revision: Arc<Revision>,
    pub(super) open: Arc<OpenBuild>,
}

pub(super) struct OpenBuild {
    handle: String,
    origin: Origin,
    /// What PoB left out of the file. Later revisions no longer show it, so it is kept here.
    losses: Vec<String>,
    pub history: Mutex<History>,
    /// Edits to one build run one at a time.
    pub turn: tokio::sync::Mutex<()>,
}

pub(super) struct History {
    pub current: Arc<Revision>,
    /// Each kept change's label, with the revision before it; oldest first.
    pub undo: VecDeque<(String, Arc<Revision>)>,
}

#[derive(Default)]
pub(super) struct OpenBuilds {
    /// Least recently used first.
    builds: IndexMap<String, Arc<OpenBuild>>,
    opened_last: Option<String>,
    expired: HashSet<String>,
}

impl Build {
    pub fn handle(&self) -> &str {
        &self.open.handle
    }

    pub fn origin(&self) -> &Origin {
        &self.open.origin
    }

    /// The same build as it is now.
    pub fn latest(&self) -> Build {
        Build::current(&self.open)
    }

    pub fn warnings(&self) -> Vec<String> {
        [&self.open.losses[..], &self.revision.warnings[..]].concat()
    }

    fn current(open: &Arc<OpenBuild>) -> Build {
        Build { revision: open.history.lock().current.clone(), open: open.clone() }
    }
}

impl std::fmt::Display for Origin {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Origin::Code => f.write_str("a share code"),
            Origin::Xml => f.write_str("XML"),
            Origin::Link(text) | Origin::Made(text) => f.write_str(text),
            Origin::File(path) => path.display().fmt(f),
        }
    }
}

impl OpenBuilds {
    pub fn open(&mut self, revision: Arc<Revision>, origin: Origin) -> Build {
        // Random, so that a handle from before a restart never names another build.
        let handle = std::iter::repeat_with(|| format!("b{:06x}", rand::random::<u32>() >> 8))
            .find(|handle| !self.builds.contains_key(handle) && !self.expired.contains(handle))
            .expect("the supply is endless");
        let open = Arc::new(OpenBuild {
            handle: handle.clone(),
            origin,
            losses: revision.losses.clone(),
            history: Mutex::new(History { current: revision, undo: VecDeque::new() }),
            turn: tokio::sync::Mutex::default(),
        });
        if self.builds.len() == MAX_OPEN {
            self.expired.extend(self.builds.shift_remove_index(0).map(|(handle, _)| handle));
        }
        self.builds.insert(handle.clone(), open.clone());
        self.opened_last = Some(handle);
        Build::current(&open)
    }

    pub fn get(&mut self, handle: Option<&str>) -> Result<Build> {
        let Some(handle) = handle.map(|handle| handle.trim().to_lowercase()).or_else(|| self.opened_last.clone())
        else {
            return Err(Error::input("No build is open. Call load_build or new_build first."));
        };
        if let Some(index) = self.builds.get_index_of(&handle) {
            let last = self.builds.len() - 1;
            self.builds.move_index(index, last);
            return Ok(Build::current(&self.builds[last]));
        }
        Err(Error::input(if self.expired.contains(&handle) {
            format!("Build {handle} has expired: only the {MAX_OPEN} most recently used stay open. Load it again.")
        } else {
            let handle: String = handle.chars().take(40).collect();
            format!("No open build has the handle {handle:?}. load_build returns one, and server_status lists them.")
        }))
    }

    pub fn all(&self) -> Vec<Build> {
        self.builds.values().map(Build::current).collect()
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::model::{Game, RevisionId, Stats};

    #[test]
    fn the_least_recently_used_build_expires_with_a_clear_error() {
        let summary = json!({
            "class": "Scion", "level": 1, "automatic_level": true, "tree_version": "3_28", "enemy": "",
            "points": { "used": 0, "available": 0, "ascendancy_used": 0, "ascendancy_available": 8 },
            "main_skill": { "name": "", "supports": [] }, "dps": { "metric": "", "meaning": "" },
            "assumptions": [], "loadouts": [],
        });
        let revision = Arc::new(Revision {
            id: RevisionId::next(),
            game: Game::Poe1,
            xml: String::new(),
            stats: Stats::new(),
            summary: serde_json::from_value(summary).unwrap(),
            warnings: Vec::new(),
            losses: Vec::new(),
        });
        let mut builds = OpenBuilds::default();
        let opened: Vec<_> = (0..MAX_OPEN).map(|_| builds.open(revision.clone(), Origin::Xml)).collect();
        builds.get(Some(opened[0].handle())).unwrap();
        let newest = builds.open(revision, Origin::Xml);

        assert_eq!(builds.get(None).unwrap().handle(), newest.handle());
        assert!(builds.get(Some(opened[0].handle())).is_ok());
        assert!(builds.get(Some(opened[1].handle())).err().unwrap().message.contains("has expired"));
    }
}
