//! Opening, editing and measuring a build.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::model::{Edit, Readout, RevisionId, Variant};

calls! {
    /// `dropped` was lost before `xml`.
    fn open(xml: &str, dropped: &[String], revision: RevisionId) -> Snapshot = "playstyle.revision.open";
    fn create(class: Option<&str>, ascendancy: Option<&str>, level: Option<u32>, revision: RevisionId) -> Snapshot
        = "edit.init.create";
    fn edit(edits: &[Edit], revision: RevisionId) -> Snapshot = "edit.init.apply";
    /// What each edit refers to once the `given` ones have been made; with `replaced`, the items that it takes off too.
    fn targets(given: &[Edit], edits: &[Edit], replaced: bool) -> Vec<String> = "edit.init.targets";
    /// None where only a real edit will do. `skills` has the keys of those to read besides the main one, by label.
    fn preview_config(edits: &[Edit], skills: &BTreeMap<&str, &str>) -> Option<Previewed> = "fast.config_preview.preview";
    /// Answers for the first variants, as many as fit in the time.
    fn slice(variants: &[&Variant], metrics: &[String], budget_ms: u32) -> Option<Vec<Answer>> = "probe.init.slice";
    fn warm() -> Option<Vec<Answer>> = "pob.session.warm";
    /// One small step of getting ready for a scan. True once there is no more.
    fn prepare() -> bool = "pob.session.prepare";
    fn about() -> About = "boot.about";
}

#[derive(Deserialize)]
pub struct Previewed {
    pub readout: Readout,
    pub notes: Vec<String>,
}

#[derive(Deserialize)]
pub struct Snapshot {
    pub xml: String,
    pub readout: Readout,
    pub losses: Vec<String>,
    pub dropped: Vec<String>,
    #[serde(default)]
    pub notes: Vec<String>,
}

#[derive(Deserialize)]
pub struct Answer {
    pub values: Option<Vec<f64>>,
    pub failure: Option<String>,
}

/// What a running PoB says of itself.
#[derive(Serialize, Deserialize)]
pub struct About {
    pub version: String,
    pub latest_tree: String,
    pub conventions: Vec<String>,
    /// What the bridge needs and this PoB lacks.
    pub missing: Vec<String>,
    pub fast_paths: Vec<String>,
}
