//! A build's line of changes, in the form that outlives a process.

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::{Revision, Shift};

/// How many changes of a build can be undone.
pub const MAX_UNDO: usize = 200;
/// What those steps may take. The last one stays whatever its size.
pub const MAX_UNDO_BYTES: usize = 32 << 20;

/// One state of a build. Unlike a `RevisionId`, its id means the same in every process.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Step {
    pub id: String,
    pub parent: Option<String>,
    /// The change that led here from the parent; empty for a build as it was opened.
    pub label: String,
    /// How many changes lie between the opened build and this one.
    pub changes: u32,
    /// What PoB left out of its calculation when it first read the build.
    pub losses: Vec<String>,
    /// What the build's source held and its XML no longer does.
    #[serde(default)]
    pub dropped: Vec<String>,
    #[serde(default)]
    pub anchor: Anchor,
    /// Those of the build as it was opened.
    #[serde(default)]
    pub shifts: Vec<Shift>,
}

/// What advice is measured against: the build as it was loaded, moved by the player's own edits. Whatever it does not
/// hold is as in the build itself.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Anchor {
    pub floors: BTreeMap<String, f64>,
    pub weights: Vec<Weight>,
    /// The requirements that the build was played short of, each with what was left over.
    pub lives_with: Option<BTreeMap<String, f64>>,
    /// The passives that this step placed for the player, which a second call may move.
    pub placed: Vec<u32>,
}

/// What a damage skill counts for, with the metrics of its damage and its count.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Weight {
    pub damage: String,
    pub count: String,
    pub weight: f64,
}

/// A file that a build was read from or saved to.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct KnownFile {
    pub path: PathBuf,
    /// The `Document::digest` of what it held then.
    pub digest: String,
    /// The step in which the build took over a newer version of the file. Before it, the build knows nothing of that.
    #[serde(default)]
    pub reloaded_in: Option<String>,
    /// The `Step::dropped` of the build when it was saved there.
    #[serde(default)]
    pub lacks: Vec<String>,
}

impl Step {
    pub fn first(revision: &Revision) -> Self {
        let (losses, dropped) = (revision.losses.clone(), revision.dropped.clone());
        Self {
            id: random_id("s", 16),
            parent: None,
            label: String::new(),
            changes: 0,
            losses,
            dropped,
            anchor: Anchor::default(),
            shifts: revision.shifts.clone(),
        }
    }

    /// The step of an edit that led to `revision`.
    pub fn next(&self, label: &str, revision: &Revision) -> Self {
        let new = revision.dropped.iter().filter(|loss| !self.dropped.contains(loss));
        let dropped = self.dropped.iter().chain(new).cloned().collect();
        Self { losses: self.losses.clone(), dropped, shifts: self.shifts.clone(), ..self.replaced(label, revision) }
    }

    /// The step in which `revision`, read afresh, took the build's place.
    pub fn replaced(&self, label: &str, revision: &Revision) -> Self {
        let (parent, label) = (Some(self.id.clone()), label.to_owned());
        Self { parent, label, changes: self.changes + 1, ..Self::first(revision) }
    }
}

impl KnownFile {
    /// Makes the file count as changed since the build last saw it.
    pub fn forget_content(&mut self) {
        self.digest.clear();
    }
}

/// `prefix` and up to 32 hexadecimal digits from a cryptographic generator.
pub fn random_id(prefix: &str, digits: usize) -> String {
    format!("{prefix}{}", &format!("{:032x}", rand::random::<u128>())[..digits])
}

/// Whether `random_id` could have made `text`.
pub fn is_id(text: &str, prefix: &str, digits: usize) -> bool {
    text.strip_prefix(prefix).is_some_and(|rest| rest.len() == digits && rest.bytes().all(|c| c.is_ascii_hexdigit()))
}
