//! Opening, editing and measuring a build.

use std::collections::BTreeMap;

use serde::Deserialize;

use crate::model::{Edit, Readout, RevisionId, Tweak, Variant};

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
    fn specimen(number: u32) -> Case = "check.case.make";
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
#[derive(Deserialize)]
pub struct About {
    pub latest_tree: String,
    pub conventions: Vec<String>,
    /// What the bridge needs and this PoB lacks.
    pub missing: Vec<String>,
    pub fast_paths: Vec<FastPath>,
}

#[derive(Deserialize)]
pub struct FastPath {
    pub name: String,
    pub state: FastPathState,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum FastPathState {
    On,
    /// It is not allowed, or rests on one that is not on.
    Off,
    /// PoB does not look as it expects.
    Unfit,
    /// PoB has nothing for it to save.
    Needless,
}

/// A build for the self-check, and what to try on it.
#[derive(Deserialize)]
pub struct Case {
    pub xml: String,
    pub pairs: Vec<Pair>,
    pub scan: Vec<Vec<Tweak>>,
}

/// A probe of one kind, and the real edits that must give the same numbers.
#[derive(Deserialize)]
pub struct Pair {
    pub probe: Vec<Tweak>,
    pub edits: Vec<Edit>,
}
