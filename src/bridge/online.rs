//! What the online features need of PoB.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::Call;
use super::session::Snapshot;
use crate::model::RevisionId;

calls! {
    fn import_character(character: &impl Serialize, warnings: &[String], revision: RevisionId) -> Snapshot
        = "online.character.import";
    fn import_plan(plan: &impl Serialize, notes: &str, warnings: &[String], revision: RevisionId) -> Snapshot
        = "online.planner.import";
    fn trade_trials(slot: &str, base: Option<&str>) -> TradeSlot = "online.trade.trials";
    fn trade_filters(slot: &str, base: &str, lines: &[&String]) -> Filters = "online.trade.filters";
    fn worn() -> Vec<WornGoods> = "build.names.worn";
    fn passive_names() -> PassiveNames = "build.names.passives";
}

pub fn export_plan<Plan: DeserializeOwned>(name: &str) -> Call<Planned<Plan>> {
    Call::new("online.planner.export", json!({ "name": name }))
}

#[derive(Deserialize)]
pub struct Planned<Plan> {
    pub plan: Plan,
    pub warning: Option<String>,
}

#[derive(Deserialize)]
pub struct WornGoods {
    pub slot: String,
    pub unique: Option<Unique>,
}

/// One particular unique item.
#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub struct Unique {
    pub name: String,
    pub base: String,
    pub links: u32,
    pub mods: Vec<String>,
}

/// The names of what `Profile` has by number.
#[derive(Default, Deserialize)]
pub struct PassiveNames {
    pub keystones: Vec<(u32, String)>,
    pub masteries: Vec<(u32, String)>,
}

#[derive(Deserialize)]
pub struct TradeSlot {
    pub slot: String,
    pub category: String,
    pub base: String,
    /// Whether `reference` is the worn item.
    pub is_worn: bool,
    pub replaced_unique: Option<String>,
    /// How many prefixes, or suffixes, such an item holds.
    pub affixes_of_a_kind: usize,
    pub is_flask: bool,
    pub is_unused: bool,
    pub links: u32,
    pub reference: String,
    pub blank: String,
    pub trials: Vec<TradeTrial>,
    pub unmeasured: usize,
}

/// The reference item with `change` more of one of the site's stats.
#[derive(Deserialize)]
pub struct TradeTrial {
    pub id: String,
    pub name: String,
    pub item: String,
    pub change: f64,
    pub roll: f64,
    pub worn: f64,
    /// `prefix` or `suffix`, if the base rolls it without a craft or an influence, so that many items have it.
    pub affix: Option<String>,
}

#[derive(Deserialize)]
pub struct Filters {
    pub category: Option<String>,
    pub stats: Vec<(String, f64)>,
    pub links: u32,
}
