//! Path of Exile 2's in-game build planner files (`.build`), version 1.

use std::sync::LazyLock;

use regex_lite::Regex;
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::Value;

use crate::model::{Error, Result};

const MAX_ENTRIES: usize = 2000;

#[derive(Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Plan {
    pub name: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub author: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub description: Option<String>,
    /// The game's id, such as `Warrior1`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub ascendancy: Option<String>,
    #[serde(default, deserialize_with = "entries")]
    pub passives: Vec<Entry>,
    #[serde(default, deserialize_with = "entries")]
    pub skills: Vec<Entry>,
    /// Early files call these `items`.
    #[serde(default, alias = "items", deserialize_with = "entries")]
    pub inventory_slots: Vec<Slot>,
}

/// A passive, a skill or a support.
#[derive(Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Entry {
    pub id: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub weapon_set: Option<u8>,
    /// `[from, to]`, or one level.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub level_interval: Option<Value>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub additional_text: Option<String>,
    #[serde(default, deserialize_with = "entries", skip_serializing_if = "Vec::is_empty")]
    pub support_skills: Vec<Entry>,
}

#[derive(Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Slot {
    pub inventory_id: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub slot_x: Option<u32>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub level_interval: Option<Value>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub unique_name: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub additional_text: Option<String>,
}

impl Plan {
    /// Whether `json` is meant as a plan. In character JSON, `passives` is an object and there is a level.
    pub fn is_in(json: &Value) -> bool {
        let has_list = ["passives", "skills", "inventory_slots"].iter().any(|key| json[key].is_array());
        json.get("level").is_none() && json.get("character").is_none() && (has_list || json["ascendancy"].is_string())
    }

    /// Reads a plan, with its texts free of the game's markup.
    pub fn read(json: Value) -> Result<Self> {
        let mut plan: Self = serde_path_to_error::deserialize(json)
            .map_err(|error| Error::input(format!("That build planner file is not valid: {error}.")))?;
        plan.texts().for_each(|text| *text = without_markup(text));
        Ok(plan)
    }

    /// The file's content. The game knows no escape for braces, so they are dropped from texts.
    pub fn write(mut self) -> Result<String> {
        self.texts().for_each(|text| text.retain(|c| !matches!(c, '{' | '}')));
        serde_json::to_string_pretty(&self).map_err(|error| Error::internal(error.to_string()))
    }

    /// Drops what the plan stops using before its last stage begins, and says how many entries that was.
    pub fn keep_last_stage(&mut self) -> usize {
        let supports = self.skills.iter().flat_map(|skill| &skill.support_skills);
        let entries = self.passives.iter().chain(&self.skills).chain(supports).map(|entry| &entry.level_interval);
        let intervals = entries.chain(self.inventory_slots.iter().map(|slot| &slot.level_interval)).flatten();
        let last_start = intervals.filter_map(|interval| interval.as_u64().or(interval[0].as_u64())).max();
        let mut dropped = 0;
        let mut lasts = |interval: &Option<Value>| {
            let ends_early =
                interval.as_ref().and_then(|interval| interval[1].as_u64()).is_some_and(|end| Some(end) < last_start);
            dropped += usize::from(ends_early);
            !ends_early
        };
        self.passives.retain(|entry| lasts(&entry.level_interval));
        self.skills.retain(|entry| lasts(&entry.level_interval));
        self.skills.iter_mut().for_each(|skill| skill.support_skills.retain(|entry| lasts(&entry.level_interval)));
        self.inventory_slots.retain(|slot| lasts(&slot.level_interval));
        dropped
    }

    /// The author's words, for the build's notes.
    pub fn advice(&self) -> String {
        let title =
            self.author.as_ref().map_or_else(|| self.name.clone(), |author| format!("{}, by {author}", self.name));
        let gems = self.skills.iter().flat_map(|skill| [skill].into_iter().chain(&skill.support_skills));
        let of_gems = gems.map(|gem| (gem.id.rsplit('/').next().unwrap_or_default(), &gem.additional_text));
        let of_slots = self.inventory_slots.iter().map(|slot| (slot.inventory_id.as_str(), &slot.additional_text));
        let hints =
            of_gems.chain(of_slots).filter_map(|(subject, text)| Some(format!("{subject}: {}", text.as_ref()?)));
        [title].into_iter().chain(self.description.clone()).chain(hints).collect::<Vec<_>>().join("\n\n")
    }

    fn texts(&mut self) -> impl Iterator<Item = &mut String> {
        let of_entries = self.passives.iter_mut().chain(&mut self.skills).flat_map(|entry| {
            let supports = entry.support_skills.iter_mut().map(|support| &mut support.additional_text);
            supports.chain([&mut entry.additional_text])
        });
        let of_slots = self.inventory_slots.iter_mut().map(|slot| &mut slot.additional_text);
        of_entries.chain(of_slots).chain([&mut self.description]).flatten()
    }
}

fn without_markup(text: &str) -> String {
    static MARKUP: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"<[^<>]{1,30}>\{|\}").expect("the pattern is valid"));
    MARKUP.replace_all(text, "").into_owned()
}

/// A list that may be null, and whose entries may be bare ids.
fn entries<'de, D: Deserializer<'de>, T: serde::de::DeserializeOwned>(deserializer: D) -> Result<Vec<T>, D::Error> {
    let list = Option::<Vec<Value>>::deserialize(deserializer)?.unwrap_or_default();
    if list.len() > MAX_ENTRIES {
        return Err(serde::de::Error::custom(format!("more than {MAX_ENTRIES} entries")));
    }
    let whole = |entry: Value| if entry.is_string() { serde_json::json!({ "id": entry }) } else { entry };
    list.into_iter().map(|entry| T::deserialize(whole(entry)).map_err(serde::de::Error::custom)).collect()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn short_and_long_forms_read_alike_and_survive_writing() {
        let short = json!({ "name": "A", "author": null, "passives": ["p1"], "skills": [{ "id": "s", "support_skills": ["t"] }],
            "items": [{ "inventory_id": "Ring1", "additional_text": "<m>{<rgb(1, 2, 3)>{Life} first}" }] });
        let long = json!({ "name": "A", "passives": [{ "id": "p1" }], "skills": [{ "id": "s", "support_skills": [{ "id": "t" }] }],
            "inventory_slots": [{ "inventory_id": "Ring1", "additional_text": "Life first" }] });
        assert!(Plan::is_in(&short));
        let written = Plan::read(short).unwrap().write().unwrap();
        assert_eq!(serde_json::from_str::<Value>(&written).unwrap(), long);
    }

    #[test]
    fn a_faulty_plan_names_the_field_and_a_character_is_no_plan() {
        let error = Plan::read(json!({ "name": "A", "passives": [{ "weapon_set": 1 }] })).unwrap_err();
        assert_eq!(error.message, "That build planner file is not valid: passives: missing field `id`.");
        assert!(!Plan::is_in(&json!({ "name": "A", "level": 90, "skills": [] })));
    }
}
