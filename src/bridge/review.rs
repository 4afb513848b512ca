//! What the review, the audit and the explanations read.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::model::{Points, Tweak};

calls! {
    fn survey(level: u32, reference_level: u32) -> ScoreSurvey = "review.survey.describe";
    fn custom_mods() -> Vec<String> = "review.survey.custom_mods";
    fn conditions() -> Enabled = "playstyle.conditions.list";
    fn explain(stat: Option<&str>, damage_type: Option<&str>, minion: bool) -> Explained = "review.explain.stat";
    fn full_dps() -> Vec<FullDpsPart> = "review.explain.full_dps";
    fn maps() -> MapSurvey = "review.maps.survey";
    fn active_flasks() -> Vec<ActiveFlask> = "review.flasks.active";
    /// In words, the gems and items that can no longer be had.
    fn legacy() -> Vec<String> = "review.legacy.list";
}

#[derive(Deserialize)]
pub struct Explained {
    pub value: Option<f64>,
    pub breakdown: Vec<String>,
    pub parts: Vec<ExplainedPart>,
}

#[derive(Serialize, Deserialize)]
pub struct ExplainedPart {
    pub part: String,
    #[serde(skip_serializing)]
    pub kind: String,
    /// The sum of the sources; for `more`, their product, in percent.
    pub total: f64,
    pub sources: Vec<Share>,
}

#[derive(Serialize, Deserialize)]
pub struct Share {
    pub source: String,
    pub value: f64,
    pub from: Option<String>,
    pub count: Option<usize>,
}

#[derive(Deserialize)]
pub struct Enabled {
    pub conditions: Vec<Condition>,
    pub custom_mods: Vec<String>,
}

#[derive(Deserialize)]
pub struct Condition {
    pub key: String,
    pub label: String,
    pub value: Value,
    pub verdict: Sourcing,
    pub source: Option<String>,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Sourcing {
    Sourced,
    /// Nothing that the build wears, sockets or allocates was found to cause it.
    Unsourced,
    /// It depends on how the fight goes, not on the build.
    Situational,
}

#[derive(Serialize, Deserialize)]
pub struct FullDpsPart {
    pub name: String,
    pub count: f64,
    pub dps: f64,
}

#[derive(Deserialize)]
pub struct MapSurvey {
    #[serde(flatten)]
    pub reflection: Reflection,
    /// The config options for curses that this PoB has.
    pub options: Vec<String>,
    /// PoB's lists of map modifiers that the build leaves empty.
    pub affix_slots: Vec<AffixSlot>,
    pub boss_skills: Vec<BossSkill>,
}

#[derive(Clone, Deserialize)]
pub struct AffixSlot {
    pub key: String,
    pub affixes: Vec<String>,
}

/// What the main skill stands to get back.
#[derive(Deserialize)]
pub struct Reflection {
    /// None for traps and mines.
    pub reflected_to: Option<String>,
    pub physical: Dealt,
    pub elemental: Dealt,
}

#[derive(Deserialize)]
pub struct Dealt {
    pub hit: f64,
    pub immune: bool,
}

#[derive(Deserialize)]
pub struct BossSkill {
    pub name: String,
    pub over_time: bool,
    /// How many come in a row, all of which must be survived.
    pub hits: u32,
}

/// Or a charm.
#[derive(Serialize, Deserialize)]
pub struct ActiveFlask {
    pub slot: String,
    pub name: String,
    /// On average, from the charges that come without kills. PoB has none for a charm, or a flask that ends when full.
    pub uptime_percent: Option<f64>,
    pub least_uptime_percent: Option<f64>,
}

#[derive(Deserialize)]
pub struct ScoreSurvey {
    pub life_growth: f64,
    pub damage_growth: f64,
    pub points: Points,
    /// The config keys that the standard fight clears.
    pub assumed: Vec<String>,
    pub unsourced: Vec<String>,
    pub passives: Vec<u32>,
    /// Each piece of gear as its bare base.
    pub bases: Vec<Tweak>,
    pub empty_slots: Vec<String>,
    pub supports: u32,
    /// Of item modifiers, passives and gems.
    pub coverage: BTreeMap<String, Coverage>,
}

#[derive(Deserialize)]
pub struct Coverage {
    /// How many PoB does not calculate.
    pub unknown: u32,
    pub all: u32,
}
