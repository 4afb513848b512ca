//! A build's line of changes, in the form that outlives a process.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

/// How many changes of a build can be undone.
pub const MAX_UNDO: usize = 200;

/// One state of a build. Unlike a `RevisionId`, its id means the same in every process.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Step {
    pub id: String,
    pub parent: Option<String>,
    /// The change that led here from the parent; empty for a build as it was opened.
    pub label: String,
    /// How many changes lie between the opened build and this one.
    pub changes: u32,
    /// What PoB left out when it read the build. Later revisions no longer show it, so it is handed down.
    pub losses: Vec<String>,
}

/// A file that a build was read from or saved to.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct KnownFile {
    pub path: PathBuf,
    /// The `Document::digest` of what it held then.
    pub digest: String,
}

impl Step {
    pub fn first(losses: Vec<String>) -> Self {
        Self { id: random_id("s", 16), parent: None, label: String::new(), changes: 0, losses }
    }

    pub fn next(&self, label: &str) -> Self {
        let (parent, label) = (Some(self.id.clone()), label.to_owned());
        Self { parent, label, changes: self.changes + 1, ..Self::first(self.losses.clone()) }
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
