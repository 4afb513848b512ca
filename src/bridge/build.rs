//! What a build holds.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::model::{MainSkill, Points, SetConfig, SetName};

calls! {
    fn skills() -> Skills = "build.skills.list";
    fn items() -> Items = "build.items.list";
    fn slots() -> Vec<Slot> = "build.items.slots";
    fn passives() -> PassiveTree = "build.passives.list";
    fn wordings() -> Vec<Wording> = "build.passives.wordings";
    fn config() -> Tab = "build.config.list";
    fn enemy_options() -> Vec<SetConfig> = "build.config.enemy_options";
    fn sets(kind: &str) -> Vec<Set> = "pob.sets.list";
    fn notes() -> String = "playstyle.revision.notes";
}

#[derive(Serialize, Deserialize)]
pub struct Skills {
    pub main_skill: MainSkill,
    pub skill_sets: Vec<Set>,
    pub groups: Vec<Group>,
}

#[derive(Serialize, Deserialize)]
pub struct Group {
    pub group: u32,
    pub name: String,
    pub label: Option<String>,
    pub slot: Option<String>,
    pub granted_by: Option<String>,
    pub main: Option<bool>,
    pub disabled: Option<bool>,
    pub weapon_set: Option<u32>,
    pub on_other_weapon_set: Option<bool>,
    pub in_full_dps: Option<bool>,
    pub imbued_support: Option<String>,
    pub parts: Vec<String>,
    pub gems: Vec<Gem>,
}

#[derive(Serialize, Deserialize)]
pub struct Gem {
    pub index: u32,
    pub name: String,
    pub level: i32,
    pub quality: i32,
    pub support: Option<bool>,
    pub disabled: Option<bool>,
    pub imbued: Option<bool>,
    #[serde(skip_serializing)]
    pub colour: Option<String>,
    pub count: Option<f64>,
    pub problem: Option<String>,
}

#[derive(Serialize, Deserialize)]
pub struct Items {
    pub items: Vec<Item>,
    pub unworn: Vec<Item>,
    pub omitted: Option<String>,
}

#[derive(Serialize, Deserialize)]
pub struct Item {
    pub slot: Option<String>,
    pub id: u32,
    pub name: String,
    pub active: Option<bool>,
    pub on_other_weapon_set: Option<bool>,
    pub text: Option<String>,
    pub unsupported: Vec<String>,
}

#[derive(Serialize, Deserialize)]
pub struct Slot {
    pub slot: String,
    pub item: Option<String>,
    pub active: Option<bool>,
    pub on_other_weapon_set: Option<bool>,
}

#[derive(Serialize, Deserialize)]
pub struct PassiveTree {
    pub tree_version: String,
    pub points: Points,
    pub keystones: Vec<Node>,
    pub ascendancy: Vec<Node>,
    pub notables: Vec<Node>,
    pub masteries: Vec<Node>,
    pub tattoos: Vec<Node>,
    /// The small passives with a line that PoB does not calculate.
    pub unsupported_small: Vec<Node>,
    /// By anoints and other items.
    pub granted: Vec<Node>,
    pub sockets: Vec<Slot>,
    /// Every allocated node.
    pub nodes: Vec<u32>,
    pub url: String,
}

#[derive(Serialize, Deserialize)]
pub struct Node {
    pub id: u32,
    pub name: String,
    pub weapon_set: Option<u8>,
    pub stats: Vec<String>,
    /// Those of `stats` that PoB does not calculate.
    pub unsupported: Vec<String>,
}

/// What an allocated passive says.
#[derive(Deserialize)]
pub struct Wording {
    pub id: u32,
    pub name: String,
    pub is_keystone: bool,
    pub stats: Vec<String>,
    /// The same as PoB splits them.
    pub lines: Vec<String>,
}

#[derive(Default, Serialize, Deserialize)]
pub struct Set {
    pub id: u32,
    pub name: String,
    pub active: bool,
    pub tree_version: Option<String>,
    pub ascendancy: Option<String>,
    pub points: Option<u32>,
}

#[derive(Deserialize)]
pub struct Tab {
    pub enemy: String,
    pub custom_mods: Vec<String>,
    pub options: Vec<ConfigOption>,
}

#[derive(Deserialize)]
pub struct ConfigOption {
    pub key: String,
    pub label: String,
    pub section: Option<String>,
    pub r#type: String,
    pub value: Option<Value>,
    /// Differs from PoB's default.
    pub changed: bool,
    /// PoB's window would offer it for this build.
    pub applies: bool,
    pub choices: Vec<Choice>,
}

#[derive(Deserialize)]
pub struct Choice {
    pub value: Option<Value>,
    pub label: String,
}

impl Set {
    /// How an edit finds it: by its number, unless another has that for its name.
    pub fn among(&self, sets: &[Self]) -> SetName {
        let number = self.id.to_string();
        let is_taken = sets.iter().any(|other| other.id != self.id && other.name == number);
        SetName { name: if is_taken { self.name.clone() } else { number } }
    }
}
