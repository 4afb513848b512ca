//! poe.ninja's model of a character, for both games.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::{Value, json};

use super::{Character, Item, MasteryText, Passives, map, typed};
use crate::model::Result;

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Model {
    name: String,
    class: String,
    league: String,
    level: Option<u32>,
    path_of_building_export: Option<String>,
    items: Vec<Wrapped>,
    flasks: Vec<Wrapped>,
    jewels: Vec<Wrapped>,
    skills: Vec<Skill>,
    passive_selection: Vec<u32>,
    passive_selection_set1: Option<Vec<u32>>,
    passive_selection_set2: Vec<u32>,
    quest_stats: Vec<String>,
    hashes_ex: Vec<u32>,
    #[serde(deserialize_with = "map")]
    cluster_jewels: BTreeMap<String, Value>,
    masteries: Vec<MasteryText>,
    tattoos: Vec<Value>,
    runegrafts: Vec<Value>,
    secondary_ascendancy_class_id: Option<Value>,
    bandit_choice: Option<String>,
    pantheon_major: Option<String>,
    pantheon_minor: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Wrapped {
    item_data: Option<Item>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Skill {
    #[serde(default)]
    all_gems: Vec<Wrapped>,
}

pub(super) fn read(json: Value) -> Result<Character> {
    let lists_tattoos = json.get("tattoos").is_some();
    let model: Model = typed(json)?;
    let unwrap = |list: Vec<Wrapped>| list.into_iter().filter_map(|wrapped| wrapped.item_data);
    let overrides = model.tattoos.iter().chain(&model.runegrafts).filter_map(|tattoo| {
        let node = tattoo.get("nodeId")?;
        Some((node.as_str().map_or_else(|| node.to_string(), str::to_owned), json!({ "name": tattoo["name"] })))
    });
    let mut character = Character {
        name: model.name,
        class: model.class,
        league: model.league,
        level: model.level,
        equipment: unwrap(model.items).chain(unwrap(model.flasks)).collect(),
        jewels: unwrap(model.jewels).collect(),
        passives: Passives {
            alternate_ascendancy: model.secondary_ascendancy_class_id,
            hashes: model.passive_selection,
            hashes_ex: model.hashes_ex,
            mastery_texts: model.masteries,
            skill_overrides: overrides.collect(),
            jewel_data: model.cluster_jewels,
            bandit_choice: model.bandit_choice,
            pantheon_major: model.pantheon_major,
            pantheon_minor: model.pantheon_minor,
            ..Passives::default()
        },
        export: model.path_of_building_export.filter(|code| !code.is_empty()),
        ..Character::default()
    };
    // Only PoE2 has weapon sets in its tree. There a skill's first gem holds the others in its sockets.
    if let Some(set1) = model.passive_selection_set1 {
        character.skills = model.skills.into_iter().filter_map(|skill| unwrap(skill.all_gems).next()).collect();
        character.passives.specialisations =
            [("set1".into(), set1), ("set2".into(), model.passive_selection_set2)].into();
        character.passives.quest_stats = Some(model.quest_stats);
        character.gaps.push("the attribute chosen on each travel passive");
    } else if !lists_tattoos {
        character.gaps.push("tattoos and runegrafts");
    }
    Ok(character)
}
