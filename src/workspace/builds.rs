//! The table of open builds.

use std::collections::{HashSet, VecDeque};
use std::path::PathBuf;
use std::sync::Arc;

use indexmap::IndexMap;
use parking_lot::Mutex;

use crate::model::step::{KnownFile, MAX_UNDO, MAX_UNDO_BYTES, Step, is_id, random_id};
use crate::model::{Error, Result, Revision};
use crate::store::Content;
use crate::store::shared::Occupant;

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
    /// The id of the step at which it was last saved or exported.
    pub handed_over: Mutex<Option<String>>,
    /// Edits to one build run one at a time.
    pub turn: tokio::sync::Mutex<()>,
}

pub(super) struct Timeline {
    pub revision: Arc<Revision>,
    pub step: Arc<Step>,
    /// Oldest first. With Redis, only those that need no calculation: Redis has them all.
    pub undo: VecDeque<(Arc<Step>, Content)>,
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
        let Step { losses, dropped, .. } = &*self.step;
        let dropped = dropped.iter().filter(|loss| !losses.contains(loss));
        losses.iter().chain(dropped).chain(&self.revision.warnings).cloned().collect()
    }

    /// The files that it was read from or saved to, the one that it came from first.
    pub fn files(&self) -> Vec<KnownFile> {
        self.open.files.lock().clone()
    }

    /// The changes that undo would take back, the last one first.
    pub fn undo_steps(&self) -> Vec<String> {
        let timeline = self.open.timeline.lock();
        let steps = std::iter::once(&timeline.step).chain(timeline.undo.iter().rev().map(|(step, _)| step));
        steps.take(timeline.undo.len()).map(|step| step.label.clone()).collect()
    }

    /// The ids of the states that led here, this one too.
    pub fn lineage(&self) -> Vec<String> {
        let timeline = self.open.timeline.lock();
        let earlier = timeline.undo.iter().map(|(step, _)| step).take_while(|step| step.id != self.step.id);
        earlier.chain([&self.step]).map(|step| step.id.clone()).collect()
    }

    /// Notes that the user has all of the build as it is here, so that closing it would lose nothing.
    pub fn hand_over(&self) {
        *self.open.handed_over.lock() = Some(self.step.id.clone());
    }

    pub(super) fn know(&self, file: KnownFile) {
        let mut files = self.open.files.lock();
        match files.iter_mut().find(|known| known.path == file.path) {
            Some(known) => *known = KnownFile { reloaded_in: file.reloaded_in.or(known.reloaded_in.take()), ..file },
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
        let (files, handed_over, turn) = Default::default();
        let (record, timeline) = (random_id("h", 12), Mutex::new(timeline));
        Self { handle, origin, record, continues: None, files, timeline, handed_over, turn }
    }
}

impl Timeline {
    pub fn starting_at(revision: Arc<Revision>) -> Self {
        Self { step: Arc::new(Step::first(&revision)), revision, undo: VecDeque::new() }
    }

    /// Goes on to a new state. Past the limit in bytes, the oldest steps are packed and, failing that, let go.
    pub fn advance(&mut self, step: Step, revision: Arc<Revision>) {
        let earlier = std::mem::replace(&mut self.revision, revision);
        self.undo.push_back((std::mem::replace(&mut self.step, Arc::new(step)), Content::Calculated(earlier)));
        let mut bytes: usize = self.undo.iter().map(|(_, content)| content.bytes()).sum();
        for (_, content) in &mut self.undo {
            if bytes > MAX_UNDO_BYTES {
                bytes -= std::mem::replace(content, Content::Packed(content.packed())).bytes();
                bytes += content.bytes();
            }
        }
        while self.undo.len() > MAX_UNDO || bytes > MAX_UNDO_BYTES && self.undo.len() > 1 {
            bytes -= self.undo.pop_front().map_or(0, |(_, content)| content.bytes());
        }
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

    /// A build that is there already stays. Only where Redis has the builds can there be one too many here.
    pub fn insert(&mut self, open: Arc<OpenBuild>) {
        self.builds.entry(open.handle.clone()).or_insert(open);
        if self.builds.len() > MAX_OPEN {
            self.expired.extend(self.builds.shift_remove_index(0).map(|(handle, _)| handle));
        }
    }

    /// Least recently used first.
    pub fn occupants(&self) -> Vec<Occupant> {
        let occupant = |Build { step, open, .. }| Occupant {
            handle: open.handle.clone(),
            step: step.id.clone(),
            is_edited: step.changes > 0,
        };
        self.all().into_iter().map(occupant).collect()
    }

    pub fn is_in_a_call(&self, handle: &str) -> bool {
        self.builds.get(handle).is_some_and(|open| Arc::strong_count(open) > 1)
    }

    pub fn was_handed_over(&self, handle: &str, step: &str) -> bool {
        self.builds.get(handle).is_some_and(|open| open.handed_over.lock().as_deref() == Some(step))
    }

    pub fn expire(&mut self, handle: &str) {
        self.expired.extend(self.builds.shift_remove_entry(handle).map(|(handle, _)| handle));
    }

    pub fn get(&mut self, handle: Option<&str>) -> Result<Build> {
        if handle.is_none() && self.over_http {
            refuse!("Over HTTP, `build` is required. Pass the handle from load_build or new_build.");
        }
        let Some(handle) = handle.map(|handle| handle.trim().to_lowercase()).or_else(|| self.opened_last.clone())
        else {
            refuse!("No build is open. Call load_build or new_build first.");
        };
        if let Some(index) = self.builds.get_index_of(&handle) {
            let last = self.builds.len() - 1;
            self.builds.move_index(index, last);
            return Ok(Build::current(&self.builds[last]));
        }
        let error = Error::input(if self.expired.contains(&handle) {
            format!("Build {handle} has expired: only {MAX_OPEN} builds stay open. Load it again.")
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
    fn undo_is_bounded_by_bytes_as_well_as_steps() {
        let revision = Revision::of_xml(&" ".repeat(MAX_UNDO_BYTES / 4));
        let mut timeline = Timeline::starting_at(revision.clone());
        let bytes = |timeline: &Timeline| timeline.undo.iter().map(|(_, content)| content.bytes()).sum::<usize>();
        for _ in 0..6 {
            timeline.advance(timeline.step.next("edit", &revision), revision.clone());
        }
        assert!(timeline.undo.len() == 6 && bytes(&timeline) <= MAX_UNDO_BYTES);

        let dense = Revision::of_xml(&(0..MAX_UNDO_BYTES / 100).map(|_| random_id("", 32)).collect::<String>());
        for _ in 0..8 {
            timeline.advance(timeline.step.next("edit", &dense), dense.clone());
        }
        assert!((3..7).contains(&timeline.undo.len()) && bytes(&timeline) <= MAX_UNDO_BYTES);
        assert_eq!(timeline.undo.back().unwrap().0.changes, 13);
    }
}
