//! What the self-check found out about one PoB. It is kept in the data folder, under that PoB's digest.

use std::collections::{BTreeMap, BTreeSet};
use std::io::Write;
use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::engine::{FastPaths, Setup};
use crate::model::ProbeKind;

/// The default finds no fault. Each text says what differed, and holds nothing of the user's.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Fitness {
    /// Why the check could not be finished.
    pub failure: Option<String>,
    /// The functions and tables that the bridge needs.
    pub lacks: Vec<String>,
    pub lacks_stats: Vec<String>,
    /// The fast paths that are at fault.
    pub off: BTreeMap<String, String>,
    pub inexact: BTreeMap<ProbeKind, String>,
    /// Set if one build changes the numbers of the next.
    pub leak: Option<String>,
    /// The stats that vary from run to run in PoB itself, and so cannot be compared.
    pub unsteady: BTreeSet<String>,
}

impl Fitness {
    pub(super) fn read(path: &Path) -> Option<Self> {
        serde_json::from_slice(&std::fs::read(path).ok()?).ok()
    }

    pub(super) fn write(&self, path: &Path) -> std::io::Result<()> {
        let folder = path.parent().unwrap_or(path);
        std::fs::create_dir_all(folder)?;
        let mut file = tempfile::NamedTempFile::new_in(folder)?;
        file.write_all(&serde_json::to_vec_pretty(self)?)?;
        file.persist(path)?;
        Ok(())
    }

    pub(super) fn setup(&self) -> Setup {
        let off = self.off.keys().cloned().collect();
        let fast_paths = if self.failure.is_some() { FastPaths::Harmless } else { FastPaths::AllBut(off) };
        Setup { fast_paths, is_isolated: self.leak.is_some() }
    }

    /// Why some tools cannot work on this PoB, if any cannot.
    pub fn obstacle(&self) -> Option<String> {
        let lacks = [&self.lacks[..], &self.lacks_stats].concat().join(", ");
        let lacks = (!lacks.is_empty()).then(|| format!("It lacks what this server needs: {lacks}."));
        lacks.or_else(|| self.failure.clone())
    }

    /// A sentence for each thing that is worked around.
    pub fn workarounds(&self) -> Vec<String> {
        let off = self.off.iter().map(|(name, why)| format!("The fast path \"{name}\" is off: {why}"));
        let inexact =
            self.inexact.iter().map(|(kind, why)| format!("What-ifs on {} give way to real edits: {why}", kind.name()));
        let leak = self.leak.iter().map(|why| format!("Each build gets an engine of its own: {why}"));
        off.chain(inexact).chain(leak).collect()
    }
}
