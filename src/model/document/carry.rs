//! Carries what PoB does not know from a build's XML into PoB's next save of it.
//!
//! PoB saves only what it understood. So three versions are compared: the *original* that PoB read, its save of that
//! *before* any edit, and its save *after* the edits. What the two saves agree on is written as the original had it.

use std::collections::{BTreeSet, HashSet};

use quick_xml::escape::escape;

use super::element::{Element, numbers};
use super::pairing::{as_read, before_edits, digest, key, value_digest};
use super::rewrite::legal;

/// Never taken whole from the original: PoB refreshes the numbers in them, and adds and removes granted groups.
const REFRESHED: [&str; 5] = ["PathOfBuilding", "PathOfBuilding2", "Build", "Skills", "SkillSet"];
/// What PoB works out by itself.
const DERIVED: [&str; 6] = ["PlayerStat", "MinionStat", "FullDPSSkill", "Buffs", "Placeholder", "ModRange"];
/// What repeats or divides a tree's list of nodes, and so changes with it.
const OF_THE_NODES: [&str; 3] = ["URL", "WeaponSet1", "WeaponSet2"];
/// Attributes that PoB reads from old files and saves in another form, which they would override.
const OUTDATED: [(&str, &str); 5] = [
    ("Build", "mainSkillIndex"),
    ("Skills", "matchGemLevelToCharacterLevel"),
    ("Skill", "active"),
    ("Skill", "skillPart"),
    ("Slot", "active"),
];
const GEM_IDS: [&str; 4] = ["gemId", "variantId", "skillId", "nameSpec"];
const FIRST_CLUSTER_NODE: u32 = 0x10000;
const MOST_NAMED: usize = 8;

pub struct Carried {
    pub xml: String,
    /// A sentence for each thing in the original that could not be carried over.
    pub dropped: Vec<String>,
}

#[derive(Clone, Copy)]
struct Versions<'a, 'x> {
    original: &'a Element<'x>,
    before: &'a Element<'x>,
    after: &'a Element<'x>,
}

/// `after`, with all of `original` that the edits did not touch.
pub fn carry_over(original: &str, before: &str, after: &str) -> Carried {
    let (mut original, saved) = (Element::parse(original), Element::parse(before));
    original.children.iter_mut().filter(|section| section.name == "Skills").for_each(gather_loose_groups);
    let edited = (after != before).then(|| Element::parse(after));
    let mut carried = Carried { xml: "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n".to_owned(), dropped: Vec::new() };
    carried.merge(Versions { original: &original, before: &saved, after: edited.as_ref().unwrap_or(&saved) }, 0);
    Carried { xml: legal(carried.xml), ..carried }
}

/// PoB puts the groups of a file from before there were skill sets into the first set.
fn gather_loose_groups(skills: &mut Element) {
    let children: Vec<_> = skills.children.extract_if(.., |child| child.name == "Skill").collect();
    if !children.is_empty() && skills.child("SkillSet").is_none() {
        let attributes = vec![("id".to_owned(), "1".to_owned())];
        skills.children.push(Element { name: "SkillSet", attributes, children, ..Element::default() });
    }
}

/// Whether PoB's save lacks this child only because it has it in another form or place, or as a default.
fn is_absorbed(parent: &Element, child: &Element) -> bool {
    DERIVED.contains(&child.name)
        || child.name == "Input"
        || matches!((parent.name, child.name), ("Items", "Slot") | ("PathOfBuilding", "Spec"))
}

impl Versions<'_, '_> {
    fn is_untouched(&self) -> bool {
        let trees = self.original.named("Spec").zip(self.before.named("Spec"));
        !REFRESHED.contains(&self.after.name)
            && !is_renumbered(self.original, self.before)
            && !trees.into_iter().any(|(original, before)| is_renumbered(original, before))
            && (self.before.source == self.after.source || digest(self.before) == digest(self.after))
    }

    fn is_unchanged(&self, attribute: &str) -> bool {
        let digest = |element: &Element| element.attribute(attribute).map(|value| value_digest(attribute, value));
        digest(self.before) == digest(self.after)
    }

    /// Whether this is a tree whose passives stand as they were, though its title or its jewels may not.
    fn keeps_nodes(&self) -> bool {
        self.after.name == "Spec"
            && !is_renumbered(self.original, self.before)
            && ["nodes", "masteryEffects", "treeVersion", "classId", "ascendClassId", "secondaryAscendClassId"]
                .into_iter()
                .all(|name| self.is_unchanged(name))
    }

    fn attributes(&self) -> Vec<(&str, &str)> {
        let Self { original, before, after } = *self;
        let is_same_gem = after.name == "Gem" && GEM_IDS.into_iter().all(|name| self.is_unchanged(name));
        let keeps_nodes = self.keeps_nodes();
        let is_kept = |name: &str| is_same_gem && GEM_IDS.contains(&name) || keeps_nodes && self.is_unchanged(name);
        let known = after.attributes.iter().filter_map(|(name, value)| match is_kept(name) {
            true => original.attribute(name).or(is_same_gem.then_some(value)).map(|value| (name.as_str(), value)),
            false => Some((name.as_str(), value.as_str())),
        });
        let is_unknown = |name: &str| {
            before.attribute(name).or(after.attribute(name)).is_none() && !OUTDATED.contains(&(after.name, name))
        };
        let unknown = original.attributes.iter().filter(|(name, _)| is_unknown(name));
        known.chain(unknown.map(|(name, value)| (name.as_str(), value.as_str()))).collect()
    }
}

fn only_in(these: &Element, those: &Element) -> Vec<u32> {
    let known: HashSet<_> = numbers(those.get("nodes")).collect();
    numbers(these.get("nodes")).filter(|id| !known.contains(id)).collect::<BTreeSet<_>>().into_iter().collect()
}

/// PoB gives the cluster jewel nodes of an old file new ids, by the jewels that are socketed then.
fn is_renumbered(original: &Element, before: &Element) -> bool {
    before.name == "Spec" && only_in(before, original).iter().any(|&id| id >= FIRST_CLUSTER_NODE)
}

impl Carried {
    fn write(&mut self, depth: usize, line: &str) {
        self.xml.extend(std::iter::repeat_n("\t", depth).chain([line, "\n"]));
    }

    fn merge(&mut self, versions: Versions, depth: usize) {
        let Versions { original, before, after } = versions;
        if versions.is_untouched() {
            return self.write(depth, original.source);
        } else if !after.text.is_empty() || !before.text.is_empty() {
            self.dropped.extend(dropped_lines(versions));
            return self.write(depth, after.source);
        } else if after.name == "Spec" && !versions.keeps_nodes() {
            self.dropped.extend(dropped_passives(versions));
        }
        let attributes =
            versions.attributes().into_iter().map(|(name, value)| format!(" {name}=\"{}\"", escape(value)));
        let tag = format!("<{}{}", after.name, attributes.collect::<String>());
        if after.children.is_empty() && original.children.is_empty() {
            return self.write(depth, &format!("{tag}/>"));
        }
        self.write(depth, &format!("{tag}>"));
        self.merge_children(versions, depth + 1);
        self.write(depth, &format!("</{}>", after.name));
    }

    fn merge_children(&mut self, versions: Versions, depth: usize) {
        let Versions { original, before, after } = versions;
        let has_new_nodes = after.name == "Spec" && !versions.keeps_nodes();
        let is_pobs_own =
            |child: &Element| DERIVED.contains(&child.name) || has_new_nodes && OF_THE_NODES.contains(&child.name);
        let read = as_read(&before.children, &original.children);
        for (child, earlier) in after.children.iter().zip(before_edits(&after.children, &before.children)) {
            match earlier.filter(|_| !is_pobs_own(child)).and_then(|earlier| Some((earlier, read[earlier]?))) {
                Some((earlier, first)) => {
                    let (original, before) = (&original.children[first], &before.children[earlier]);
                    self.merge(Versions { original, before, after: child }, depth);
                }
                None => self.write(depth, child.source),
            }
        }
        // These come last, as PoB counts sets and groups by their position.
        let read: HashSet<_> = read.into_iter().flatten().collect();
        let taken: HashSet<_> = after.children.iter().map(key).collect();
        for (_, child) in original.children.iter().enumerate().filter(|(place, _)| !read.contains(place)) {
            if !is_pobs_own(child) && !is_absorbed(original, child) && !taken.contains(&key(child)) {
                self.write(depth, child.source);
            }
        }
    }
}

fn some(names: &[String]) -> String {
    crate::model::text::first_few(names, MOST_NAMED, ", ")
}

fn dropped_passives(Versions { original, before, .. }: Versions) -> Option<String> {
    let mut lost = only_in(original, before);
    let renumbered = only_in(before, original).into_iter().filter(|&id| id >= FIRST_CLUSTER_NODE).count();
    // Cluster nodes have the highest ids.
    lost.truncate(lost.len().saturating_sub(renumbered));
    let title = original.attribute("title").map_or("The tree".to_owned(), |title| format!("The tree {title:?}"));
    let ids: Vec<_> = lost.iter().map(u32::to_string).collect();
    (!ids.is_empty()).then(|| {
        format!("{title} no longer holds saved passives that PoB does not know or cannot connect: ids {}.", some(&ids))
    })
}

/// PoB rewords and reorders an item's lines, so a line is lost only if one of its words is gone.
fn dropped_lines(Versions { original, before, .. }: Versions) -> Option<String> {
    fn words(text: &str) -> impl Iterator<Item = String> {
        text.split(|c: char| !c.is_alphabetic()).filter(|word| word.is_ascii()).map(str::to_lowercase)
    }
    let kept: HashSet<_> = words(&before.text).chain([String::new()]).collect();
    // The game's reminders, in brackets, say nothing of the item.
    let lost = original
        .text
        .lines()
        .filter(|line| !line.trim_start().starts_with('(') && words(line).any(|word| !kept.contains(&word)));
    let lost: Vec<_> = lost.map(|line| format!("{:?}", line.trim().chars().take(80).collect::<String>())).collect();
    let name = before.text.lines().nth(1).unwrap_or(before.name).trim();
    (before.name == "Item" && !lost.is_empty())
        .then(|| format!("The item {name:?} no longer holds lines that PoB does not know: {}.", some(&lost)))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The result inside the root, on one line, and what was dropped.
    fn carry(original: &str, before: &str, after: &str) -> (String, Vec<String>) {
        let [original, before, after] =
            [original, before, after].map(|xml| format!("<R>{xml}</R>").replace("R>", "PathOfBuilding>"));
        let Carried { xml, dropped } = carry_over(&original, &before, &after);
        let lines: Vec<_> = xml.lines().map(str::trim).collect();
        (lines[2..lines.len() - 1].concat(), dropped)
    }

    #[test]
    fn a_tree_keeps_its_unknown_passives_until_its_nodes_change() {
        let original = r#"<Tree><Spec title="A" nodes="1,99"/><Spec title="B" nodes="1,2,98"/></Tree>"#;
        let before = r#"<Tree><Spec title="A" nodes="1"/><Spec title="B" nodes="1,2"/></Tree>"#;
        let renamed = carry(original, before, r#"<Tree><Spec title="C" nodes="2,1"/></Tree>"#);
        assert_eq!(renamed, (r#"<Tree><Spec title="C" nodes="1,2,98"/></Tree>"#.to_owned(), Vec::new()));
        let (xml, dropped) = carry(original, before, &before.replace("1,2", "1,2,3"));
        assert_eq!(xml, r#"<Tree><Spec title="A" nodes="1,99"/><Spec title="B" nodes="1,2,3"/></Tree>"#);
        assert!(dropped.len() == 1 && dropped[0].contains("\"B\"") && dropped[0].ends_with("ids 98."), "{dropped:?}");
    }

    #[test]
    fn a_gem_keeps_its_ids_in_a_changed_group_and_hands_them_to_no_other() {
        let skills = |gems: &str| format!(r#"<Skills><SkillSet id="1"><Skill>{gems}</Skill></SkillSet></Skills>"#);
        let original =
            r#"<Skills><Skill active="true"><Gem nameSpec="Arc"/><Gem nameSpec="New" gemId="x"/></Skill></Skills>"#;
        let before = skills(r#"<Gem nameSpec="Arc"/><Gem nameSpec="New"/>"#);
        let (levelled, _) = carry(original, &before, &skills(r#"<Gem nameSpec="New" level="2"/>"#));
        assert_eq!(levelled, skills(r#"<Gem nameSpec="New" level="2" gemId="x"/>"#));
        let replaced = skills(r#"<Gem nameSpec="Arc"/><Gem nameSpec="Other"/>"#);
        assert_eq!(carry(original, &before, &replaced).0, replaced);
    }

    #[test]
    fn an_old_form_does_not_override_an_edit() {
        let original = r#"<Build mainSkillIndex="1" new="x"/><Config><Input name="a" number="1"/></Config>"#;
        let saved = |group: u8, input: &str| {
            format!(r#"<Build mainSocketGroup="{group}"/><Config><ConfigSet id="1">{input}</ConfigSet></Config>"#)
        };
        let (xml, _) = carry(original, &saved(1, r#"<Input name="a" number="1"/>"#), &saved(2, ""));
        assert_eq!(xml, saved(2, "").replacen("/>", r#" new="x"/>"#, 1));
    }

    #[test]
    fn a_changed_item_names_the_lines_that_pob_left_out() {
        let item = |lines: &str| format!("<Items><Item id=\"1\">Rarity: RARE\nDoom Loop\n{lines}</Item></Items>");
        let (original, before) = (item("Lustre: 3\n{disabled}+1 to Life"), item("+1 to Life"));
        assert_eq!(carry(&original, &before, &before), (original.replace('\n', ""), Vec::new()));
        let (_, dropped) = carry(&original, &before, &item("+2 to Life"));
        assert!(dropped[0].ends_with(r#": "Lustre: 3", "{disabled}+1 to Life"."#), "{dropped:?}");
    }
}
