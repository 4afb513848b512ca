//! Character JSON of every kind, read into one shape: that of GGG's OAuth API.
//!
//! PoB 2.65's own importer turns such JSON into Lua source and runs it, so it never sees the text.

mod item;
mod ninja;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::Value;

pub(crate) use self::item::{Item, without_links};
use crate::model::{Error, Game, Result};

pub(crate) const MAX_BYTES: usize = 16 << 20;
const MAX_ITEMS: usize = 300;
const MAX_PASSIVES: usize = 1000;

#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Character {
    pub name: String,
    /// The ascendancy, or the class before there is one.
    pub class: String,
    pub league: String,
    pub level: Option<u32>,
    realm: String,
    pub equipment: Vec<Item>,
    pub jewels: Vec<Item>,
    /// The Viscera. They join `equipment`, as PoB imports both alike.
    #[serde(skip_serializing)]
    wickerman: Vec<Item>,
    /// What the animated guardian wears.
    guardian: Vec<Item>,
    /// PoE2's gems, which sit in no item.
    pub skills: Vec<Item>,
    pub passives: Passives,
    /// The public profile holds no Viscera.
    #[serde(skip_deserializing)]
    is_from_profile: bool,
    /// The build code that poe.ninja made of this character.
    #[serde(skip)]
    pub export: Option<String>,
    /// What this kind of JSON does not hold.
    #[serde(skip)]
    pub gaps: Vec<&'static str>,
}

#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Passives {
    /// The class and ascendancy by number, in `character-window`'s replies only.
    character: Option<u32>,
    ascendancy: Option<u32>,
    /// A number or a name.
    alternate_ascendancy: Option<Value>,
    pub hashes: Vec<u32>,
    hashes_ex: Vec<u32>,
    /// By node.
    #[serde(deserialize_with = "mastery_effects")]
    pub mastery_effects: BTreeMap<String, u32>,
    /// poe.ninja gives the effects' texts instead.
    mastery_texts: Vec<MasteryText>,
    #[serde(deserialize_with = "map")]
    skill_overrides: BTreeMap<String, Value>,
    #[serde(deserialize_with = "map")]
    jewel_data: BTreeMap<String, Value>,
    bandit_choice: Option<String>,
    pantheon_major: Option<String>,
    pantheon_minor: Option<String>,
    #[serde(deserialize_with = "map")]
    specialisations: BTreeMap<String, Vec<u32>>,
    quest_stats: Option<Vec<String>>,
}

#[derive(Debug, Serialize, Deserialize)]
struct MasteryText {
    name: String,
    #[serde(default, rename(deserialize = "nodeId"))]
    node: Option<Value>,
}

impl Character {
    /// One character from its documents: one of poe.ninja's or the OAuth API's, or `character-window`'s
    /// two, apart or together in a list or an object.
    pub fn read(mut documents: Vec<Value>) -> Result<Self> {
        documents.iter_mut().for_each(drop_nulls);
        let mut parts = Vec::new();
        documents.into_iter().for_each(|document| collect_parts(document, 2, &mut parts));
        let mut take = |kind: Kind| parts.iter().position(|part| part.0 == kind).map(|index| parts.remove(index).1);
        let character = if let Some(json) = take(Kind::Ninja) {
            ninja::read(json)?
        } else if let Some(json) = take(Kind::Oauth) {
            typed(json)?
        } else {
            Self::from_window(take(Kind::Items), take(Kind::Tree))?
        };
        if !parts.is_empty() {
            refuse!("That JSON holds more than one character. Give one at a time.");
        }
        character.checked()
    }

    /// Whether `json` is only `get-items` or only `get-passive-skills`, and needs the other.
    pub fn is_half(json: &Value) -> bool {
        matches!(kind_of(json), Some(Kind::Items | Kind::Tree))
    }

    pub fn game(&self) -> Game {
        let is_poe2 = self.realm == "poe2" || self.passives.quest_stats.is_some() || !self.skills.is_empty();
        if is_poe2 { Game::Poe2 } else { Game::Poe1 }
    }

    fn from_window(items: Option<Value>, tree: Option<Value>) -> Result<Self> {
        let mut character = match (items, &tree) {
            (Some(mut json), _) => {
                let about =
                    json.get_mut("character").map_or_else(|| Ok(Self::default()), |about| typed(about.take()))?;
                let guardian = json.get_mut("guardian").map_or_else(|| Ok(Vec::new()), |items| typed(items.take()))?;
                Self { equipment: typed(json["items"].take())?, guardian, ..about }
            }
            (None, Some(_)) => {
                Self { gaps: vec!["gear, gems and the level (get-items is missing)"], ..Self::default() }
            }
            (None, None) => {
                refuse!(
                    "That JSON is not a character. Give the replies of get-items and get-passive-skills, a character \
                     of GGG's API, or one of poe.ninja's."
                );
            }
        };
        match tree {
            Some(mut json) => {
                character.jewels = json.get_mut("items").map_or_else(|| Ok(Vec::new()), |items| typed(items.take()))?;
                character.passives = typed(json)?;
            }
            None => character.gaps.push("the passive tree and its jewels (get-passive-skills is missing)"),
        }
        character.gaps.push("the bandit and pantheon choices");
        character.is_from_profile = true;
        Ok(character)
    }

    fn checked(mut self) -> Result<Self> {
        self.equipment.append(&mut self.wickerman);
        let lists = [&mut self.equipment, &mut self.jewels, &mut self.skills, &mut self.guardian];
        let mut all: Vec<_> = lists.into_iter().flatten().collect();
        let items: usize = all.iter().map(|item| item.count()).sum();
        if items > MAX_ITEMS || self.passives.hashes.len() > MAX_PASSIVES {
            refuse!("No character has more than {MAX_ITEMS} items or {MAX_PASSIVES} passives.");
        }
        if self.class.is_empty() && self.passives.character.is_none() {
            refuse!("That JSON names no class, so it is not a character. A stash tab's items go to choose_best_gear.");
        }
        if self.level.is_some_and(|level| !(1..=100).contains(&level)) {
            refuse!("That character's level is not between 1 and 100.");
        }
        all.iter_mut().for_each(|item| item.modernise());
        Ok(self)
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Ninja,
    Oauth,
    Items,
    Tree,
}

fn kind_of(json: &Value) -> Option<Kind> {
    let has = |key: &str| json.get(key).is_some();
    if has("passiveSelection") || has("pathOfBuildingExport") {
        Some(Kind::Ninja)
    } else if has("equipment") {
        Some(Kind::Oauth)
    } else if has("hashes") {
        Some(Kind::Tree)
    } else {
        json["items"].is_array().then_some(Kind::Items)
    }
}

/// Finds the documents in `json`, inside wrappers such as `{"character": …}` or `{"charModel": …}`.
fn collect_parts(json: Value, depth: usize, parts: &mut Vec<(Kind, Value)>) {
    match (kind_of(&json), json) {
        (Some(kind), json) => parts.push((kind, json)),
        (None, Value::Array(list)) if depth > 0 => {
            list.into_iter().for_each(|inner| collect_parts(inner, depth - 1, parts))
        }
        (None, Value::Object(map)) if depth > 0 => {
            map.into_iter().for_each(|(_, inner)| collect_parts(inner, depth - 1, parts))
        }
        _ => {}
    }
}

/// poe.ninja writes null where GGG leaves a field out, and PoB expects the latter.
pub(crate) fn drop_nulls(json: &mut Value) {
    match json {
        Value::Object(map) => {
            map.retain(|_, value| !value.is_null());
            map.values_mut().for_each(drop_nulls);
        }
        Value::Array(list) => list.iter_mut().for_each(drop_nulls),
        _ => {}
    }
}

fn typed<T: DeserializeOwned>(json: Value) -> Result<T> {
    serde_path_to_error::deserialize(json).map_err(|error| {
        let detail: String = error.to_string().chars().take(160).collect();
        Error::input(format!("That character's JSON is not in a known format: {detail}. Save it again, unedited."))
    })
}

/// The site writes a map as a list when it is empty, or when its keys happen to count from 0.
fn map<'de, D: Deserializer<'de>, T: DeserializeOwned>(deserializer: D) -> Result<BTreeMap<String, T>, D::Error> {
    let json = match Value::deserialize(deserializer)? {
        Value::Array(list) => list.into_iter().enumerate().map(|(index, value)| (index.to_string(), value)).collect(),
        other => other,
    };
    BTreeMap::deserialize(json).map_err(serde::de::Error::custom)
}

/// Older replies have a list of numbers in strings, each with the effect above the node's 16 bits.
fn mastery_effects<'de, D: Deserializer<'de>>(deserializer: D) -> Result<BTreeMap<String, u32>, D::Error> {
    let json = Value::deserialize(deserializer)?;
    let number =
        |value: &Value| value.as_u64().or_else(|| value.as_str()?.parse().ok()).and_then(|n| u32::try_from(n).ok());
    let effects: Option<BTreeMap<String, u32>> = match &json {
        Value::Array(list) => {
            list.iter().map(|both| number(both).map(|both| ((both & 0xffff).to_string(), both >> 16))).collect()
        }
        Value::Object(map) => map.iter().map(|(node, effect)| Some((node.clone(), number(effect)?))).collect(),
        _ => None,
    };
    effects.ok_or_else(|| serde::de::Error::custom("expected effects by node"))
}
