//! The table of open builds.

use std::collections::{HashSet, VecDeque};
use std::path::PathBuf;
use std::sync::Arc;

use indexmap::IndexMap;
use parking_lot::Mutex;

use crate::model::step::{KnownFile, Step, is_id, random_id};
use crate::model::{Error, Result, Revision};
use crate::store::Packed;

pub(super) const MAX_OPEN: usize = 64;
/// A handle is random, so that one from before a restart never names another build.
const HANDLE_DIGITS: usize = 6;
/// Over HTTP it cannot be guessed either.
const SECRET_HANDLE_DIGITS: usize = 32;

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
    pub(super) step: Arc<Step>,
    pub(super) open: Arc<OpenBuild>,
}

pub(super) struct OpenBuild {
    pub handle: String,
    pub origin: Origin,
    /// Its id in the history.
    pub record: String,
    /// The id and the step of the history's entry that it was reopened from.
    pub continues: Option<(String, String)>,
    /// In the order of their first use.
    pub files: Mutex<Vec<KnownFile>>,
    pub timeline: Mutex<Timeline>,
    /// Edits to one build run one at a time.
    pub turn: tokio::sync::Mutex<()>,
}

pub(super) struct Timeline {
    pub revision: Arc<Revision>,
    pub step: Arc<Step>,
    /// Oldest first. With Redis, only those that need no calculation: Redis has them all.
    pub undo: VecDeque<Past>,
}

#[derive(Clone)]
pub(super) struct Past {
    pub step: Arc<Step>,
    pub content: Content,
}

#[derive(Clone)]
pub(super) enum Content {
    Calculated(Arc<Revision>),
    /// XML from the history, which PoB sees only if an undo gets that far.
    Packed(Packed),
}

pub(super) struct OpenBuilds {
    over_http: bool,
    /// Least recently used first.
    builds: IndexMap<String, Arc<OpenBuild>>,
    pub opened_last: Option<String>,
    expired: HashSet<String>,
}

impl Build {
    pub fn handle(&self) -> &str {
        &self.open.handle
    }

    pub fn origin(&self) -> &Origin {
        &self.open.origin
    }

    pub fn step(&self) -> &Step {
        &self.step
    }

    /// The same build as it is now.
    pub fn latest(&self) -> Build {
        Build::current(&self.open)
    }

    pub fn warnings(&self) -> Vec<String> {
        [&self.step.losses[..], &self.revision.warnings[..]].concat()
    }

    /// The files that it was read from or saved to, the one that it came from first.
    pub fn files(&self) -> Vec<KnownFile> {
        self.open.files.lock().clone()
    }

    /// The changes that undo would take back, the last one first.
    pub fn undo_steps(&self) -> Vec<String> {
        let timeline = self.open.timeline.lock();
        let steps = std::iter::once(&timeline.step).chain(timeline.undo.iter().rev().map(|past| &past.step));
        steps.take(timeline.undo.len()).map(|step| step.label.clone()).collect()
    }

    pub(super) fn know(&self, file: KnownFile) {
        let mut files = self.open.files.lock();
        match files.iter_mut().find(|known| known.path == file.path) {
            Some(known) => *known = file,
            None => files.push(file),
        }
    }

    pub(super) fn current(open: &Arc<OpenBuild>) -> Build {
        let timeline = open.timeline.lock();
        Build { revision: timeline.revision.clone(), step: timeline.step.clone(), open: open.clone() }
    }
}

impl OpenBuild {
    pub fn new(handle: String, origin: Origin, timeline: Timeline) -> Self {
        let (record, timeline) = (random_id("h", 12), Mutex::new(timeline));
        Self { handle, origin, record, continues: None, files: Mutex::default(), timeline, turn: Default::default() }
    }
}

impl Timeline {
    pub fn starting_at(revision: Arc<Revision>) -> Self {
        Self { step: Arc::new(Step::first(revision.losses.clone())), revision, undo: VecDeque::new() }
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
    pub fn new(over_http: bool) -> Self {
        Self { over_http, builds: IndexMap::new(), opened_last: None, expired: HashSet::new() }
    }

    pub fn new_handle(&self) -> String {
        std::iter::repeat_with(|| random_id("b", self.handle_digits()))
            .find(|handle| !self.builds.contains_key(handle) && !self.expired.contains(handle))
            .expect("the supply is endless")
    }

    pub fn could_be_handle(&self, text: &str) -> bool {
        is_id(text, "b", self.handle_digits())
    }

    fn handle_digits(&self) -> usize {
        if self.over_http { SECRET_HANDLE_DIGITS } else { HANDLE_DIGITS }
    }

    /// A build that is there already stays.
    pub fn insert(&mut self, open: Arc<OpenBuild>) {
        self.builds.entry(open.handle.clone()).or_insert(open);
        if self.builds.len() > MAX_OPEN {
            self.expired.extend(self.builds.shift_remove_index(0).map(|(handle, _)| handle));
        }
    }

    pub fn expire(&mut self, handle: &str) {
        self.expired.extend(self.builds.shift_remove_entry(handle).map(|(handle, _)| handle));
    }

    pub fn get(&mut self, handle: Option<&str>) -> Result<Build> {
        if handle.is_none() && self.over_http {
            return Err(Error::input("Over HTTP, `build` is required. Pass the handle from load_build or new_build."));
        }
        let Some(handle) = handle.map(|handle| handle.trim().to_lowercase()).or_else(|| self.opened_last.clone())
        else {
            return Err(Error::input("No build is open. Call load_build or new_build first."));
        };
        if let Some(index) = self.builds.get_index_of(&handle) {
            let last = self.builds.len() - 1;
            self.builds.move_index(index, last);
            return Ok(Build::current(&self.builds[last]));
        }
        let error = Error::input(if self.expired.contains(&handle) {
            format!("Build {handle} has expired: only the {MAX_OPEN} most recently used stay open. Load it again.")
        } else {
            let handle: String = handle.chars().take(40).collect();
            format!("No open build has the handle {handle:?}. load_build returns one, and server_status lists them.")
        });
        Err(if self.could_be_handle(&handle) {
            error.and("If it was ever changed, get_history reopens it.")
        } else {
            error
        })
    }

    pub fn all(&self) -> Vec<Build> {
        self.builds.values().map(Build::current).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_least_recently_used_build_expires_with_a_clear_error() {
        let open = |builds: &mut OpenBuilds| {
            let (handle, timeline) = (builds.new_handle(), Timeline::starting_at(Revision::of_xml("")));
            builds.insert(Arc::new(OpenBuild::new(handle.clone(), Origin::Xml, timeline)));
            handle
        };
        let mut builds = OpenBuilds::new(false);
        let opened: Vec<_> = (0..MAX_OPEN).map(|_| open(&mut builds)).collect();
        builds.get(Some(&opened[0])).unwrap();
        let newest = open(&mut builds);

        assert!(builds.get(Some(&newest)).is_ok() && builds.get(Some(&opened[0])).is_ok());
        assert!(builds.get(Some(&opened[1])).err().unwrap().message.contains("has expired"));
    }
}
