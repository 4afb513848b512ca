//! Each thing that another build has and this one lacks, as a change to try on this one.

use std::collections::BTreeSet;

use serde_json::Value;

use crate::bridge;
use crate::bridge::tree::Reach;
use crate::evaluate::Study;
use crate::model::profile::{Gem, Group, Item, Node};
use crate::model::{
    AddGem, AllocatePath, CreateSocketGroup, CustomMod, Details, Edit, Move, Profile, ReplaceGem, Result, Revision,
    SetGem, Tweak, rounded,
};
use crate::search::{Listing, Ranking, Request, Row, rank};

const FARTHEST_PASSIVE: u32 = 30;

pub struct Pair<'a> {
    pub mine: &'a Profile,
    pub theirs: &'a Profile,
    pub other: &'a Revision,
}

fn change(kind: &str, id: String, name: String, probe: Vec<Tweak>, edits: Vec<Edit>) -> Move {
    let details = Details { kind: Some(kind.into()), ..Details::default() };
    Move { id: format!("{kind}|{id}"), name, details, probe, edits, ..Move::default() }
}

/// A config value as a person would write it.
pub fn shown(value: Option<&Value>) -> String {
    match value {
        None => "default".into(),
        Some(Value::String(text)) => text.split_whitespace().collect::<Vec<_>>().join(" "),
        Some(other) => other.to_string(),
    }
}

impl Pair<'_> {
    /// The single differences that gain most, and whole areas at once.
    pub async fn rank(&self, study: &Study<'_>, request: &Request) -> Result<(Ranking, Vec<Row>)> {
        let (request, judge) = (request.listing(Listing::Differences), &request.judge);
        let mut ranking = rank(&study.within(0.8), &request, self.candidates(study).await?).await?;
        ranking.results.retain(Row::is_a_gain);
        let areas = Request { limit: usize::MAX, ..request };
        let mut together = rank(study, &areas, self.areas(&study.revision)).await?.results;
        let gap = judge.gain(&judge.read(&self.other.stats));
        for row in ranking.results.iter_mut().chain(&mut together).filter(|_| rounded(gap) > 0) {
            row.gap_explained_percent = Some(row.verdict.gain / gap * 100.0);
        }
        Ok((ranking, together))
    }

    async fn candidates(&self, study: &Study<'_>) -> Result<Vec<Move>> {
        let mut all = self.items();
        all.extend(self.gems(study).await?);
        all.extend(self.settings());
        all.extend(self.passives(study).await?);
        let level = self.other.summary.level;
        if level != study.revision.summary.level {
            all.push(change(
                "level",
                String::new(),
                format!("Level {level}"),
                Vec::new(),
                vec![Edit::SetLevel { level, fit_settings: Some(false) }],
            ));
        }
        Ok(all)
    }

    /// All of the gear at once, all of the configuration, and the whole tree: parts can need each other.
    fn areas(&self, revision: &Revision) -> Vec<Move> {
        let together = |name: &str, mut parts: Vec<Move>| {
            parts.retain(|part| part.family.is_none());
            let edits: Vec<_> = parts.into_iter().flat_map(|part| part.edits).collect();
            (!edits.is_empty()).then(|| Move { id: name.into(), name: name.into(), edits, ..Move::default() })
        };
        let areas = [
            ("All gear", self.items()),
            ("All configuration", self.settings()),
            ("The whole tree", self.tree(revision)),
        ];
        areas.into_iter().filter_map(|(name, parts)| together(name, parts)).collect()
    }

    fn equip(&self, slot: &str, item: &Item) -> Move {
        let (Move { mut probe, edits, .. }, slot) = (item.worn_in(slot), slot.to_owned());
        let old = self.mine.item_in(&slot);
        if item.shapes_tree || old.is_some_and(|old| old.shapes_tree) {
            probe.clear();
        }
        let mut candidate = change("item", format!("{slot}|{}", item.name), item.name.clone(), probe, edits);
        candidate.details.replaces = old.map(|old| old.name.clone());
        candidate.details.slot = Some(slot);
        candidate
    }

    fn items(&self) -> Vec<Move> {
        let mut found = Vec::new();
        for (worn, item) in self.theirs.gear.iter().filter_map(|worn| Some((worn, worn.item.as_ref()?))) {
            let is_same = |own: &Item| own.is_same(item);
            if self.mine.item_in(&worn.slot).is_some_and(is_same) {
                continue;
            } else if self.mine.gear.iter().any(|own| own.slot == worn.slot) {
                found.push(self.equip(&worn.slot, item));
            } else if worn.socket.is_some()
                && !item.shapes_tree
                && !self.mine.gear.iter().flat_map(|own| &own.item).any(is_same)
            {
                // Their socket is not allocated here, so the jewel is tried in each that is.
                let sockets = self.mine.gear.iter().filter(|own| own.socket.is_some());
                for own in sockets.filter(|own| own.item.as_ref().is_none_or(|old| !old.shapes_tree)) {
                    found.push(Move { family: Some(worn.slot.clone()), ..self.equip(&own.slot, item) });
                }
            }
        }
        found
    }

    /// Each of their groups, with mine that has the same skill.
    pub(super) fn paired_groups(&self) -> Vec<(Option<&Group>, &Group)> {
        let mut paired = BTreeSet::new();
        let pair = |theirs| -> (Option<&Group>, &Group) {
            let is_main = |gem: &&Gem| gem.name == self.other.summary.main_skill.name;
            let mut skills = Group::skills(theirs).filter(is_main).chain(theirs.skills());
            let mine = skills.find_map(|skill| self.mine.group_with(&skill.name));
            let is_theirs = |skill: &Gem| self.theirs.group_with(&skill.name).is_some_and(|g| g.index == theirs.index);
            (mine.filter(|mine| theirs.skills().any(is_theirs) && paired.insert(mine.index)), theirs)
        };
        self.theirs.groups.iter().map(pair).collect()
    }

    async fn gems(&self, study: &Study<'_>) -> Result<Vec<Move>> {
        let (next_group, mut found) = (study.read(bridge::build::skills()).await?.groups.len() as u32 + 1, Vec::new());
        for (mine, theirs) in self.paired_groups() {
            found.extend(mine.into_iter().flat_map(|mine| link_changes(mine, theirs)));
            let missing = theirs.skills().filter(|skill| self.mine.group_with(&skill.name).is_none());
            found.extend(missing.map(|skill| new_skill(skill, theirs, next_group)));
        }
        Ok(found)
    }

    fn settings(&self) -> Vec<Move> {
        let keys: BTreeSet<_> = self.mine.config.iter().chain(&self.theirs.config).map(|one| &one.key).collect();
        let differing = keys.into_iter().filter(|key| self.mine.setting(key) != self.theirs.setting(key));
        let set = |key: &String| {
            let value = self.theirs.setting(key).cloned();
            let name = format!("{key}: {}", shown(value.as_ref()));
            let edit = Edit::set_config(key, value.clone());
            let mut candidate =
                change("config", key.clone(), name, vec![Tweak::Config { key: key.clone(), value }], vec![edit]);
            candidate.details.replaces = Some(shown(self.mine.setting(key)));
            candidate
        };
        let add = |line: &String| {
            let (probe, edit) = (Tweak::Mods { lines: vec![line.clone()] }, CustomMod::global(line.clone()));
            change("custom modifier", line.clone(), line.clone(), vec![probe], vec![Edit::AddCustomMod(edit)])
        };
        let custom = self.theirs.custom_mods.iter().filter(|line| !self.mine.custom_mods.contains(line));
        differing.map(set).chain(custom.map(add)).collect()
    }

    async fn passives(&self, study: &Study<'_>) -> Result<Vec<Move>> {
        let nodes = self.theirs.nodes.iter().filter(|node| node.plain).map(|node| node.id).collect();
        let effects = self.theirs.nodes.iter().filter_map(|node| node.effect).collect();
        let reach =
            Reach { max_points: FARTHEST_PASSIVE, nodes: Some(nodes), effects: Some(effects), ..Reach::default() };
        let mut found = study.read(bridge::tree::additions(&reach)).await?;
        let theirs = |candidate: &Move| self.theirs.nodes.iter().any(|node| Some(node.id) == candidate.details.node);
        let keystones =
            study.read(bridge::tree::removals()).await?.into_iter().filter(|one| one.is_keystone && !theirs(one));
        found.extend(keystones.map(|one| Move { name: format!("Without {}", one.name), ..one }));
        for candidate in &mut found {
            candidate.details.kind = Some("passive".into());
            // Only a mastery needs its text to be told from the others of its name.
            if let Some(effect) = candidate.details.stats.take().filter(|_| candidate.family.is_some()) {
                candidate.name = format!("{}: {effect}", candidate.name);
            }
        }
        Ok(found)
    }

    /// Only between builds of one class and tree version, whose cluster and other reshaping jewels sit alike.
    fn tree(&self, revision: &Revision) -> Vec<Move> {
        let (own, other) = (&revision.summary, &self.other.summary);
        let reshaped = |profile: &'_ Profile| -> Vec<String> {
            let shaping = profile.gear.iter().filter(|worn| worn.item.as_ref().is_some_and(|item| item.shapes_tree));
            shaping.map(|worn| worn.slot.clone()).collect()
        };
        if (&own.class, &own.tree_version) != (&other.class, &other.tree_version)
            || reshaped(self.mine) != reshaped(self.theirs)
        {
            return Vec::new();
        }
        let lacking = |from: &Profile, within: &Profile| -> Vec<String> {
            let absent = |node: &&Node| node.plain && within.nodes.iter().all(|other| other.id != node.id);
            from.nodes.iter().filter(absent).map(|node| node.id.to_string()).collect()
        };
        let is_new = |node: &&Node| self.mine.nodes.iter().all(|own| (own.id, own.effect) != (node.id, node.effect));
        let effects = self.theirs.nodes.iter().filter(is_new);
        let path = AllocatePath {
            nodes: lacking(self.theirs, self.mine),
            remove: lacking(self.mine, self.theirs),
            masteries: effects.filter_map(|node| Some((node.id.to_string(), node.effect?.to_string()))).collect(),
            ..AllocatePath::default()
        };
        let edits = if path == AllocatePath::default() { Vec::new() } else { vec![Edit::AllocatePath(path)] };
        vec![Move { edits, ..Move::default() }]
    }
}

/// Their levels and qualities; and each of their supports, in place of each that they lack or in a spare socket.
fn link_changes(mine: &Group, theirs: &Group) -> Vec<Move> {
    let mut found = Vec::new();
    let (group, skill) = (Some(mine.index.to_string()), mine.skills().next().map_or("", |gem| &gem.name));
    for gem in &theirs.gems {
        let (level, quality) = (Some(gem.level), Some(gem.quality));
        let mut add = |old: Option<&Gem>, tweak: Tweak, edit: Edit| {
            let family = format!("{}|{}", mine.index, gem.name);
            let name = if gem.support { format!("{} on {skill}", gem.label()) } else { gem.label() };
            let id = format!("{family}|{}", old.map_or(0, |old| old.index));
            let mut candidate = change("gem", id, name, vec![tweak], vec![edit]);
            (candidate.family, candidate.details.replaces) = (Some(family), old.map(Gem::label));
            found.push(candidate);
        };
        match mine.gem(&gem.name) {
            Some(own) if (own.level, own.quality) != (gem.level, gem.quality) => {
                let tweak =
                    Tweak::Gem { group: mine.index, index: Some(own.index), gem: None, level, quality, enabled: None };
                let edit =
                    SetGem { group: group.clone(), gem: own.index.to_string(), level, quality, ..SetGem::default() };
                add(Some(own), tweak, Edit::SetGem(edit));
            }
            None if gem.support && mine.gems.len() < theirs.gems.len() => {
                let edit = AddGem { group: group.clone(), gem: gem.id.clone(), level, quality };
                add(None, gem.tweak(mine.index, None), Edit::AddGem(edit));
            }
            None if gem.support => {
                for old in mine.gems.iter().filter(|own| own.support && theirs.gem(&own.name).is_none()) {
                    let (index, with) = (old.index.to_string(), gem.id.clone());
                    let edit = ReplaceGem { group: group.clone(), gem: index, with, level, quality };
                    add(Some(old), gem.tweak(mine.index, Some(old.index)), Edit::ReplaceGem(edit));
                }
            }
            _ => {}
        }
    }
    found
}

/// A skill that this build lacks, with the supports that it has there.
fn new_skill(skill: &Gem, theirs: &Group, group: u32) -> Move {
    let gems: Vec<_> = [skill].into_iter().chain(theirs.gems.iter().filter(|gem| gem.support)).collect();
    let probe = [Tweak::NewGroup].into_iter().chain(gems.iter().map(|gem| gem.tweak(group, None))).collect();
    let edit = CreateSocketGroup {
        gems: gems.iter().map(|gem| gem.copy()).collect(),
        set_main: Some(false),
        ..Default::default()
    };
    let mut candidate = change("skill", skill.name.clone(), skill.label(), probe, vec![Edit::CreateSocketGroup(edit)]);
    candidate.family = Some(candidate.id.clone());
    candidate.breaks.push(format!("needs room for {} more gem{}", gems.len(), if gems.len() > 1 { "s" } else { "" }));
    candidate
}
