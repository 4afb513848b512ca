//! What a build uses, read from its XML or its character JSON alone. Fast enough for a folder of thousands.

use std::collections::BTreeSet;

use super::character::{Character, Item};
use crate::model::document::{Element, numbers};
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
        fn gems<'a>(group: &'a Element) -> impl Iterator<Item = &'a Element<'a>> {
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
