//! A build as plain data: what `character.profile.describe` returns.

use serde::Deserialize;
use serde_json::Value;

use super::{Edit, EquipItem, Move, NewGem, SetFlaskActive, Tweak};

#[derive(Deserialize)]
pub struct Profile {
    pub gear: Vec<Worn>,
    /// The hands of the weapon set that is not in use.
    pub other_weapons: Vec<Worn>,
    /// The enabled ones that are not granted by an item or a passive.
    pub groups: Vec<Group>,
    pub nodes: Vec<Node>,
    /// What differs from PoB's defaults.
    pub config: Vec<Setting>,
    pub custom_mods: Vec<String>,
}

#[derive(Deserialize)]
pub struct Worn {
    pub slot: String,
    /// The passive, for a jewel socket on the tree.
    pub socket: Option<u32>,
    pub item: Option<Item>,
}

#[derive(Deserialize)]
pub struct Item {
    pub name: String,
    pub base: String,
    pub text: String,
    /// For a flask or charm.
    pub active: Option<bool>,
    pub shapes_tree: bool,
    pub is_weapon: bool,
}

#[derive(Deserialize)]
pub struct Group {
    pub index: u32,
    pub slot: Option<String>,
    pub gems: Vec<Gem>,
}

#[derive(Deserialize)]
pub struct Gem {
    pub index: u32,
    pub id: String,
    pub name: String,
    pub level: u32,
    pub quality: u32,
    /// If there is more than one.
    pub count: Option<u32>,
    pub support: bool,
}

#[derive(Deserialize)]
pub struct Node {
    pub id: u32,
    /// For a mastery, its effect.
    pub name: String,
    /// PoB's type, or `Ascendancy`.
    /// The same, but for a mastery, whose `name` is its effect.
    pub title: String,
    pub kind: String,
    pub effect: Option<u32>,
    /// If it counts with only one.
    pub weapon_set: Option<u8>,
    /// On the main tree, and not from a cluster jewel.
    pub plain: bool,
    pub is_of_an_ascendancy: bool,
    /// Its allocated neighbours, starts too.
    pub links: Vec<u32>,
}

#[derive(Deserialize)]
pub struct Setting {
    pub key: String,
    pub value: Value,
}

impl Profile {
    pub fn item_in(&self, slot: &str) -> Option<&Item> {
        self.gear.iter().find(|worn| worn.slot == slot)?.item.as_ref()
    }

    pub fn item_of_either_set(&self, slot: &str) -> Option<&Item> {
        self.gear.iter().chain(&self.other_weapons).find(|worn| worn.slot == slot)?.item.as_ref()
    }

    pub fn setting(&self, key: &str) -> Option<&Value> {
        self.config.iter().find(|setting| setting.key == key).map(|setting| &setting.value)
    }

    /// The group that has this skill; of several, the one with the most gems.
    pub fn group_with(&self, skill: &str) -> Option<&Group> {
        let has_it = |group: &&Group| group.skills().any(|gem| gem.name == skill);
        self.groups.iter().filter(has_it).rev().max_by_key(|group| group.gems.len())
    }
}

impl Group {
    pub fn skills(&self) -> impl Iterator<Item = &Gem> {
        self.gems.iter().filter(|gem| !gem.support)
    }

    pub fn gem(&self, name: &str) -> Option<&Gem> {
        self.gems.iter().find(|gem| gem.name == name)
    }
}

impl Item {
    /// The probe and the edits that put a copy of it there.
    pub fn worn_in(&self, slot: &str) -> Move {
        let (slot, text) = (slot.to_owned(), Some(self.text.clone()));
        let mut probe = vec![Tweak::Item { slot: slot.clone(), text: text.clone() }];
        let mut edits = vec![Edit::EquipItem(EquipItem { slot: Some(slot.clone()), text, item: None })];
        if let Some(active) = self.active {
            probe.push(Tweak::Flask { slot: slot.clone(), active });
            edits.push(Edit::SetFlaskActive(SetFlaskActive { slot, active }));
        }
        Move { probe, edits, ..Move::default() }
    }

    pub fn is_same(&self, other: &Self) -> bool {
        self.text == other.text && self.active == other.active
    }
}

impl Gem {
    pub fn label(&self) -> String {
        match (self.support, self.level, self.quality) {
            // As all are in Path of Exile 2.
            (true, 1, 0) => self.name.clone(),
            (_, level, quality) => format!("{} {level}/{quality}", self.name),
        }
    }

    /// Puts a copy of it in place of the gem at `index`, or beside the others.
    pub fn tweak(&self, group: u32, index: Option<u32>) -> Tweak {
        let (gem, level, quality) = (Some(self.id.clone()), Some(self.level), Some(self.quality));
        Tweak::Gem { group, index, gem, level, quality, enabled: None }
    }

    pub fn copy(&self) -> NewGem {
        NewGem { level: Some(self.level), quality: Some(self.quality), count: self.count, ..self.id.as_str().into() }
    }
}

/// Such as `take Finesse (54142), 3 small`.
pub fn passives_in_words(verb: &str, nodes: &[&Node]) -> Option<String> {
    let large = nodes.iter().filter(|node| node.kind != "Normal").map(|node| format!("{} ({})", node.name, node.id));
    let small = nodes.iter().filter(|node| node.kind == "Normal").count();
    let all: Vec<_> = large.chain((small > 0).then(|| format!("{small} small"))).collect();
    (!all.is_empty()).then(|| format!("{verb} {}", all.join(", ")))
}
