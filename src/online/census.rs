//! What a build uses, read from its XML or its character JSON alone. Fast enough for a folder of thousands.

use std::collections::{BTreeSet, HashMap};

use quick_xml::events::{BytesStart, Event};
use quick_xml::{Reader, XmlVersion};

use super::character::{Character, Item};
use crate::model::{Document, Game};

/// Of the active tree, skill set and item set.
#[derive(Debug, PartialEq)]
pub(crate) struct Profile {
    pub game: Game,
    /// The class, if there is no ascendancy yet.
    pub ascendancy: String,
    pub level: u32,
    pub main_skill: Option<String>,
    /// As the PoB that saved the build had them.
    pub dps: Option<f64>,
    pub ehp: Option<f64>,
    pub nodes: BTreeSet<u32>,
    pub mastery_effects: BTreeSet<u32>,
    pub uniques: BTreeSet<String>,
    pub anoints: BTreeSet<String>,
    pub gems: BTreeSet<String>,
}

/// An element of a build's XML. `Document` has bounded its depth and size.
#[derive(Default)]
struct Element {
    name: String,
    attributes: HashMap<String, String>,
    text: String,
    children: Vec<Element>,
}

impl Profile {
    pub fn of_document(document: &Document) -> Self {
        let (saved, root) = (&document.saved, Element::parse(&document.xml));
        let stat = |name: &&str| saved.stats.get(*name).copied();
        let mut profile = Self {
            level: saved.level.unwrap_or(1),
            dps: ["FullDPS", "CombinedDPS", "Minion.CombinedDPS"].iter().filter_map(stat).reduce(f64::max),
            ehp: stat(&"TotalEHP"),
            ..Self::empty(document.game, saved.ascendancy.clone().or(saved.class.clone()).unwrap_or_default())
        };
        let spec = root.child("Tree").and_then(|tree| tree.nth("Spec", tree.get("activeSpec")));
        if let Some(spec) = spec {
            profile.nodes = numbers(spec.get("nodes")).collect();
            profile.mastery_effects = numbers(spec.get("masteryEffects")).skip(1).step_by(2).collect();
        }
        if let Some(skills) = root.child("Skills") {
            let main = root.child("Build").map_or("", |build| build.get("mainSocketGroup"));
            profile.read_skills(skills.active_set("SkillSet", "activeSkillSet"), main);
        }
        if let Some(items) = root.child("Items") {
            let slots = items.active_set("ItemSet", "activeItemSet").named("Slot");
            let sockets = spec.and_then(|spec| spec.child("Sockets")).into_iter().flat_map(|all| all.named("Socket"));
            let allocated =
                sockets.filter(|socket| numbers(socket.get("nodeId")).any(|id| profile.nodes.contains(&id)));
            let worn: Vec<&str> = slots.chain(allocated).map(|slot| slot.get("itemId")).collect();
            items
                .named("Item")
                .filter(|item| worn.contains(&item.get("id")))
                .for_each(|item| profile.read_item(&item.text));
        }
        profile
    }

    pub fn of_character(character: &Character) -> Self {
        let mut profile = Self::empty(character.game(), character.class.clone());
        profile.level = character.level.unwrap_or(1);
        profile.nodes = character.passives.hashes.iter().copied().collect();
        profile.mastery_effects = character.passives.mastery_effects.values().copied().collect();
        let mut groups: Vec<Vec<&Item>> = Vec::new();
        for item in character.equipment.iter().chain(&character.jewels) {
            profile.uniques.extend(item.is_unique().then(|| item.name.clone()));
            profile
                .anoints
                .extend(item.enchantments().filter_map(|line| Some(line.strip_prefix("Allocates ")?.to_owned())));
            groups.push(item.socketed_items.iter().filter(|item| item.is_gem()).collect());
        }
        groups.extend(character.skills.iter().map(|skill| [skill].into_iter().chain(&skill.socketed_items).collect()));
        profile.gems = groups.iter().flatten().map(|gem| gem_name(&gem.type_line)).collect();
        let most_supported = groups.iter().rev().max_by_key(|gems| gems.iter().filter(|gem| gem.support).count());
        let main = most_supported.and_then(|gems| gems.iter().find(|gem| !gem.support));
        Self { main_skill: main.map(|gem| gem_name(&gem.type_line)), ..profile }
    }

    fn empty(game: Game, ascendancy: String) -> Self {
        let (nodes, mastery_effects, uniques, anoints, gems) = Default::default();
        Self {
            game,
            ascendancy,
            level: 1,
            main_skill: None,
            dps: None,
            ehp: None,
            nodes,
            mastery_effects,
            uniques,
            anoints,
            gems,
        }
    }

    fn read_skills(&mut self, set: &Element, main_group: &str) {
        fn gems(group: &Element) -> impl Iterator<Item = &Element> {
            group.named("Gem").filter(|gem| gem.get("enabled") != "false" && !gem.get("nameSpec").is_empty())
        }
        let socketed =
            set.named("Skill").filter(|group| group.get("enabled") != "false" && group.get("source").is_empty());
        self.gems = socketed.flat_map(gems).map(|gem| gem_name(gem.get("nameSpec"))).collect();
        let Some(group) = set.nth("Skill", main_group) else { return };
        let is_active =
            |gem: &&Element| !gem.get("skillId").starts_with("Support") && !gem.get("gemId").contains("SupportGem");
        // PoB numbers skills, not gems, and a Vaal gem grants two.
        let skills: Vec<&str> = gems(group)
            .filter(is_active)
            .flat_map(|gem| [Some(gem.get("nameSpec")), gem.get("nameSpec").strip_prefix("Vaal ")])
            .flatten()
            .collect();
        let chosen = numbers(group.get("mainActiveSkill")).next().unwrap_or(1).max(1) as usize;
        self.main_skill = skills.get(chosen - 1).or(skills.last()).map(|name| gem_name(name));
    }

    fn read_item(&mut self, text: &str) {
        let mut lines = text.lines().map(str::trim).filter(|line| !line.is_empty());
        if matches!(lines.next(), Some("Rarity: UNIQUE" | "Rarity: RELIC")) {
            self.uniques.extend(lines.next().map(str::to_owned));
        }
        let anoint = |line: &str| {
            let (tags, node) = line.split_once("Allocates ")?;
            (tags.contains("{crafted}") || tags.contains("{enchant}")).then(|| node.to_owned())
        };
        self.anoints.extend(lines.filter_map(anoint));
    }
}

impl Element {
    fn parse(xml: &str) -> Self {
        let mut reader = Reader::from_str(xml);
        reader.config_mut().allow_dangling_amp = true;
        let (mut current, mut parents) = (Self::default(), Vec::new());
        loop {
            match reader.read_event() {
                Ok(Event::Start(start)) => parents.push(std::mem::replace(&mut current, Self::of(&start))),
                Ok(Event::Empty(start)) => current.children.push(Self::of(&start)),
                Ok(Event::End(_)) => {
                    let finished = std::mem::replace(&mut current, parents.pop().unwrap_or_default());
                    current.children.push(finished);
                }
                Ok(Event::Text(text)) => current.text += &text,
                Ok(Event::GeneralRef(entity)) => {
                    current.text += quick_xml::escape::resolve_xml_entity(&entity).unwrap_or("")
                }
                Ok(Event::Eof) | Err(_) => return current.children.pop().unwrap_or_default(),
                Ok(_) => {}
            }
        }
    }

    fn of(start: &BytesStart) -> Self {
        let attributes = start.attributes().flatten().filter_map(|attribute| {
            Some((attribute.key.0.to_owned(), attribute.normalized_value(XmlVersion::Implicit1_0).ok()?.into_owned()))
        });
        Self { name: start.name().0.to_owned(), attributes: attributes.collect(), ..Self::default() }
    }

    fn get(&self, attribute: &str) -> &str {
        self.attributes.get(attribute).map_or("", String::as_str)
    }

    fn named(&self, name: &'static str) -> impl Iterator<Item = &Self> {
        self.children.iter().filter(move |child| child.name == name)
    }

    fn child(&self, name: &'static str) -> Option<&Self> {
        self.named(name).next()
    }

    /// By PoB's numbering from 1; the first if there is no such child.
    fn nth(&self, name: &'static str, number: &str) -> Option<&Self> {
        let index = numbers(number).next().and_then(|number| number.checked_sub(1));
        index.and_then(|index| self.named(name).nth(index as usize)).or_else(|| self.child(name))
    }

    /// Files from before there were sets hold the content directly.
    fn active_set(&self, name: &'static str, attribute: &str) -> &Self {
        self.named(name).find(|set| set.get("id") == self.get(attribute)).or_else(|| self.child(name)).unwrap_or(self)
    }
}

fn numbers(text: &str) -> impl Iterator<Item = u32> {
    text.split(|c: char| !c.is_ascii_digit()).filter_map(|number| number.parse().ok())
}

fn gem_name(name: &str) -> String {
    name.strip_suffix(" Support").unwrap_or(name).to_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_is_active_and_worn_counts() {
        let xml = r#"<PathOfBuilding><Build level="90" className="Witch" ascendClassName="None" mainSocketGroup="2"/>
            <Tree activeSpec="2"><Spec nodes="1"/><Spec nodes="5,6" masteryEffects="{6,70}">
                <Sockets><Socket nodeId="5" itemId="2"/><Socket nodeId="9" itemId="3"/></Sockets></Spec></Tree>
            <Skills activeSkillSet="7"><SkillSet id="1"><Skill><Gem nameSpec="Spark"/></Skill></SkillSet><SkillSet id="7">
                <Skill enabled="false"><Gem nameSpec="Wrath"/></Skill>
                <Skill mainActiveSkill="2"><Gem nameSpec="Spell Echo" skillId="SupportSpellEcho"/><Gem nameSpec="Vaal Arc"/></Skill>
            </SkillSet></Skills>
            <Items><Item id="1">Rarity: RARE
                Doom Collar
                {crafted}Allocates Disciple of the Slaughter</Item><Item id="2">Rarity: UNIQUE
                Watcher&apos;s Eye</Item><Item id="3">Rarity: UNIQUE
                Voices</Item><Slot name="Amulet" itemId="1"/></Items></PathOfBuilding>"#;
        let names = |names: &[&str]| names.iter().map(|name| name.to_string()).collect();
        let expected = Profile {
            level: 90,
            main_skill: Some("Arc".into()),
            nodes: [5, 6].into(),
            mastery_effects: [70].into(),
            uniques: names(&["Watcher's Eye"]),
            anoints: names(&["Disciple of the Slaughter"]),
            gems: names(&["Spell Echo", "Vaal Arc"]),
            ..Profile::empty(Game::Poe1, "Witch".into())
        };
        assert_eq!(Profile::of_document(&Document::parse(xml).unwrap()), expected);
    }
}
