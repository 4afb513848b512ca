//! What PoB knows of the game.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::model::Game;

calls! {
    fn classes() -> Classes = "catalogue.passives.classes";
    /// Of the build's own tree, with path costs; otherwise of the latest.
    fn nodes(in_build: bool) -> Vec<Node> = "catalogue.passives.nodes";
    fn mastery_effects(in_build: bool) -> Vec<MasteryEffect> = "catalogue.passives.mastery_effects";
    fn cluster_enchants() -> Vec<Enchant> = "catalogue.gear.cluster_enchants";
    fn uniques() -> Vec<Unique> = "catalogue.gear.uniques";
    fn bases() -> Vec<Base> = "catalogue.gear.bases";
    fn mods(base: Option<&str>, slot: Option<&str>) -> Pool = "catalogue.gear.mods";
    fn gems() -> Vec<Gem> = "catalogue.gems.list";
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Classes {
    pub game: Option<Game>,
    pub classes: Vec<Class>,
    pub secondary_ascendancies: Vec<String>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Class {
    pub name: String,
    pub strength: u32,
    pub dexterity: u32,
    pub intelligence: u32,
    pub ascendancies: Vec<String>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum NodeType {
    Keystone,
    Notable,
    Mastery,
    Socket,
    Small,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Node {
    pub id: u32,
    pub name: String,
    pub r#type: NodeType,
    pub ascendancy: Option<String>,
    pub cost: Option<u32>,
    pub anoint_only: Option<bool>,
    /// How many more nodes have the same name and stats.
    pub alike: Option<usize>,
    pub stats: Vec<String>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct MasteryEffect {
    pub mastery: String,
    pub effect: u32,
    /// The nearest mastery that is free to take it, or the one that has it.
    pub node: Option<u32>,
    pub cost: Option<u32>,
    pub stats: Vec<String>,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Size {
    Small,
    Medium,
    Large,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Enchant {
    pub id: String,
    #[serde(skip_serializing)]
    pub name: String,
    pub size: Size,
    pub passives: String,
    pub grants: Vec<String>,
    #[serde(skip_serializing)]
    pub notables: Vec<Notable>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Notable {
    pub name: String,
    pub kind: String,
    pub item_level: u32,
    pub stats: Vec<String>,
}

#[derive(Deserialize)]
pub struct Unique {
    pub name: String,
    pub base: String,
    pub r#type: String,
    pub level: Option<u32>,
    pub obtainable: bool,
    pub mods: Vec<String>,
    pub variants_at_once: usize,
    pub variants: Vec<Variant>,
}

#[derive(Deserialize)]
pub struct Variant {
    pub name: String,
    pub mods: Vec<String>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Base {
    pub name: String,
    pub r#type: String,
    pub level: u32,
    pub needs: Vec<String>,
    pub stats: Vec<String>,
    pub implicit: Vec<String>,
    /// PoB does not offer it for crafting: it no longer drops, or only uniques have it.
    pub hidden: Option<bool>,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum GemKind {
    Skill,
    Support,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Gem {
    pub name: String,
    pub kind: GemKind,
    pub tags: String,
    pub attribute: String,
    /// The character level that its first level needs.
    pub level: Option<u32>,
    /// The level of the uncut gem that it is cut from.
    pub tier: Option<u32>,
    pub spirit: Option<f64>,
    pub legacy: Option<bool>,
    pub description: String,
}

#[derive(Deserialize)]
pub struct Pool {
    pub base: String,
    pub mods: Vec<Mod>,
    pub worn: Option<super::gear::WornRare<String>>,
}

#[derive(Deserialize)]
pub struct Mod {
    pub id: String,
    pub kind: String,
    pub group: String,
    pub tier: u32,
    pub level: u32,
    pub source: String,
    /// Such as "of the Whale".
    #[serde(rename = "name")]
    pub affix: String,
    pub lines: Vec<String>,
    pub weight: Option<f64>,
}
