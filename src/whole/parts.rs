//! What a draft comes to, however many passes it took: one change for the tree, and one for each slot and link.

use indexmap::{IndexMap, IndexSet};

use super::Draft;
use super::words::{in_words, listed, modifiers};
use crate::gems::relink;
use crate::model::profile::{Group, Item, Node, Worn, passives_in_words};
use crate::model::{Details, Edit, Move, Tweak, UnequipSlot, Ware};

const TREE: &str = "The tree";
const SOCKETS: &str = "Sockets:";

/// Each `name` is a place, and `details.stats` says what happens there.
pub fn between(start: &Draft, draft: &Draft) -> Vec<Move> {
    let mut places: IndexMap<String, Vec<Move>> = IndexMap::new();
    let mut add = |place: &str, change: Move| places.entry(place.to_owned()).or_default().push(change);
    let (old, new) = (&start.profile, &draft.profile);
    let links: Vec<_> = (old.groups.iter().map(|group| group.index).chain(new.groups.iter().map(|group| group.index)))
        .collect::<IndexSet<_>>()
        .into_iter()
        .filter_map(|index| {
            let [old, new] = [old, new].map(|profile| profile.groups.iter().find(|group| group.index == index));
            Some((new.or(old)?, of_a_link(draft, old, new)?))
        })
        .collect();
    let place_of = |group: &Group| {
        let skills: Vec<_> = group.skills().map(|gem| gem.name.as_str()).collect();
        format!("{} (group {})", if skills.is_empty() { "Supports".into() } else { skills.join(" and ") }, group.index)
    };
    links.iter().for_each(|(group, change)| add(&place_of(group), change.clone()));
    if let Some(change) = of_the_settings(start, draft) {
        add(&links.first().map_or("Settings".into(), |(group, _)| place_of(group)), change);
    }
    if let Some(change) = of_the_tree(start, draft) {
        add(TREE, change);
    }
    for worn in new.gear.iter().chain(&new.other_weapons) {
        let Some(change) = of_a_slot(start, draft, worn) else { continue };
        let is_only_recoloured = old
            .item_in(&worn.slot)
            .zip(worn.item.as_ref())
            .is_some_and(|(old, new)| beyond(old, new).chain(beyond(new, old)).all(|line| line.starts_with(SOCKETS)));
        match links.iter().find(|(group, _)| is_only_recoloured && group.slot.as_ref() == Some(&worn.slot)) {
            Some((group, _)) => add(&place_of(group), change),
            None => add(&place_of_a_slot(start, draft, worn), change),
        }
    }
    let join = |(name, changes): (String, Vec<Move>)| {
        let said = |change: &Move| match (&change.details.slot, &change.details.stats) {
            (Some(slot), Some(words)) if *slot != name => Some(format!("{slot}: {words}")),
            (_, words) => words.clone(),
        };
        let stats = Some(changes.iter().filter_map(said).collect::<Vec<_>>().join("; "));
        let mut all = Move::joined(&changes);
        all.probe.retain(|_| changes.iter().all(|change| !change.probe.is_empty()));
        Move { id: name.clone(), name, details: Details { stats, ..Details::default() }, ..all }
    };
    places.into_iter().map(join).collect()
}

/// What these of the draft's changes buy, and what PoB does not calculate of them.
fn recorded(draft: &Draft, is_meant: impl Fn(&Move) -> bool, words: Vec<String>) -> Move {
    let all = Move::joined(draft.history.iter().filter(|change| is_meant(change)));
    let details = Details { stats: Some(words.join("; ")), ..Details::default() };
    Move {
        buys: all.buys,
        unmeasured: all.unmeasured,
        unmeasured_lost: all.unmeasured_lost,
        details,
        ..Move::default()
    }
}

fn of_the_tree(start: &Draft, draft: &Draft) -> Option<Move> {
    let edits: Vec<_> = draft.edits.iter().filter(|edit| !edit.is_a_setting()).cloned().collect();
    let listed = |verb: &str, nodes: Vec<&Node>| passives_in_words(verb, &nodes);
    let [old, new] = [start, draft].map(|one| one.revision.summary.ascendancy.as_deref().unwrap_or_default());
    let mut words = Vec::from_iter((old != new).then(|| format!("change the ascendancy to {new}")));
    words.extend(listed("refund", start.passives_beyond(draft).collect()));
    for set in [None, Some(1), Some(2)] {
        let verb = set.map_or("take".into(), |set| format!("for weapon set {set} take"));
        words.extend(listed(&verb, draft.passives_beyond(start).filter(|node| node.weapon_set == set).collect()));
    }
    // A tattoo, a travel node's attribute and a cluster jewel's notable all show in the name.
    let is_renamed = |node: &&Node| {
        let is_asked = draft.edits.iter().any(|edit| !matches!(edit, Edit::EquipTimeless(_)) && names(edit, node.id));
        let is_other = |old: &Node| (old.id, old.effect) == (node.id, node.effect) && old.name != node.name;
        (is_asked || !node.plain) && start.profile.nodes.iter().any(is_other)
    };
    words.extend(draft.profile.nodes.iter().filter(is_renamed).map(|node| format!("make {} {}", node.id, node.name)));
    let is_meant =
        |change: &Move| change.details.slot.is_none() && change.edits.last().is_some_and(Edit::is_of_the_tree);
    let points = draft.revision.summary.points.used - start.revision.summary.points.used;
    (!edits.is_empty()).then(|| Move { edits, points, ..recorded(draft, is_meant, words) })
}

fn names(edit: &Edit, node: u32) -> bool {
    match edit {
        Edit::SetTattoo(tattoo) => tattoo.node == node.to_string(),
        Edit::SetAttribute(choice) => choice.nodes.contains(&node.to_string()),
        _ => false,
    }
}

fn of_the_settings(start: &Draft, draft: &Draft) -> Option<Move> {
    let (old, new) = (&start.profile, &draft.profile);
    let keys: IndexSet<_> = old.config.iter().chain(&new.config).map(|setting| &setting.key).collect();
    let (mut change, mut words) = (Move::default(), Vec::new());
    for key in keys.into_iter().filter(|key| old.setting(key) != new.setting(key)) {
        let value = new.setting(key).cloned();
        words.push(
            value.as_ref().map_or(format!("untick {key} in PoB"), |value| format!("set {key} to {value} in PoB")),
        );
        change.edits.push(Edit::set_config(key, value.clone()));
        change.probe.push(Tweak::Config { key: key.clone(), value });
    }
    for edit in draft.edits.iter().filter(|edit| edit.is_a_setting()) {
        words.extend(if let Edit::SetMainSkill(choice) = edit { choice.minion.as_ref() } else { None }.map(|id| {
            let is_chosen = |one: &&Move| one.edits.contains(edit);
            format!("summon {}", draft.history.iter().find(is_chosen).map_or(id, |one| &one.name))
        }));
        change.edits.push(edit.clone());
        change.probe.clear();
    }
    change.details.stats = Some(words.join("; "));
    (!change.edits.is_empty()).then_some(change)
}

/// What must be changed together is one place: both hands, an item and its jewels, a pair of jewels, and the tree with
/// the jewels that depend on it.
fn place_of_a_slot(start: &Draft, draft: &Draft, worn: &Worn) -> String {
    let pair = |change: &Move| {
        let slots: Vec<_> = change.edits.iter().filter(|edit| matches!(edit, Edit::EquipUnique(_))).collect();
        let [first, second] = [slots.first()?.slot()?, slots.get(1)?.slot()?];
        (change.details.slot.is_some() && [first, second].contains(&&*worn.slot))
            .then(|| format!("{first} and {second}"))
    };
    let shapes_tree =
        [start, draft].iter().any(|one| one.profile.item_in(&worn.slot).is_some_and(|item| item.shapes_tree));
    let holds_it = |other: &&Worn| worn.slot.starts_with(&format!("{} ", other.slot));
    match () {
        () if worn.socket.is_some() && (shapes_tree || start.profile.gear.iter().all(|old| old.slot != worn.slot)) => {
            TREE.into()
        }
        () if draft.profile.other_weapons.iter().any(|other| other.slot == worn.slot) => "The other weapons".into(),
        () if worn.slot.starts_with("Weapon") => "Weapons".into(),
        () if let Some(pair) = draft.history.iter().find_map(pair) => pair,
        () => draft.profile.gear.iter().find(holds_it).unwrap_or(worn).slot.clone(),
    }
}

/// The lines that only the first item has: its modifiers, its sockets and its quality.
fn beyond<'a>(item: &'a Item, other: &'a Item) -> impl Iterator<Item = &'a str> {
    let is_told = |line: &&str| [SOCKETS, "Quality:", "Rune:"].iter().any(|start| line.starts_with(start));
    let lines = item.text.lines().filter(is_told).chain(modifiers(item));
    lines.filter(|line| other.text.lines().all(|known| known != *line))
}

fn of_a_slot(start: &Draft, draft: &Draft, worn: &Worn) -> Option<Move> {
    let (slot, old) = (&worn.slot, start.profile.item_of_either_set(&worn.slot));
    let is_meant = |change: &Move| change.details.slot.as_ref() == Some(slot);
    let instead = old.map(|old| format!(", in place of {}", old.name)).unwrap_or_default();
    let (words, made) = match (old, &worn.item) {
        (None, None) => return None,
        (Some(old), Some(new)) if old.is_same(new) => return None,
        (Some(old), None) => {
            let (probe, edit) = (Tweak::Item { slot: slot.clone(), text: None }, UnequipSlot { slot: slot.clone() });
            (
                format!("take off {}", old.name),
                Move { probe: vec![probe], edits: vec![Edit::UnequipSlot(edit)], ..Move::default() },
            )
        }
        (Some(old), Some(new)) if old.name == new.name => {
            let colours = beyond(new, old).find_map(|line| line.strip_prefix(SOCKETS)).unwrap_or_default().trim();
            let [gained, lost] = [beyond(new, old), beyond(old, new)]
                .map(|lines| listed(lines.filter(|line| !line.starts_with(SOCKETS))));
            let said = [("add", gained), ("lose", lost), ("make the sockets", colours.to_owned())]
                .into_iter()
                .filter(|(_, lines)| !lines.is_empty());
            (said.map(|(verb, lines)| format!("{verb} {lines}")).collect::<Vec<_>>().join("; "), new.worn_in(slot))
        }
        (_, Some(new)) => {
            let variant = draft.history.iter().rfind(|one| is_meant(one) && !one.buys.is_empty());
            let variant = variant.and_then(|one| one.details.variant.as_ref()).map(|name| format!(" ({name})"));
            (in_words(new) + &variant.unwrap_or_default() + &instead, new.worn_in(slot))
        }
    };
    // The tree's own edits put such a jewel there.
    let made = if worn.item.as_ref().is_some_and(|item| item.shapes_tree) { Move::default() } else { made };
    let mut change = Move { probe: made.probe, edits: made.edits, ..recorded(draft, is_meant, vec![words]) };
    change.details.slot = Some(slot.clone());
    Some(change)
}

fn of_a_link(draft: &Draft, old: Option<&Group>, new: Option<&Group>) -> Option<Move> {
    let (index, Move { probe, edits, drops, details, .. }) = (old.or(new)?.index, relink::between(old, new)?);
    let is_of_the_group =
        |one: &Move| one.probe.iter().any(|tweak| matches!(tweak, Tweak::Gem { group, .. } if *group == index));
    let mut said = recorded(draft, is_of_the_group, Vec::from_iter(details.stats));
    said.buys.retain(|ware| !matches!(ware, Ware::Gem { .. }));
    let has = |group: Option<&Group>, name: &str| group.is_some_and(|group| group.gem(name).is_some());
    let bought = draft.bought();
    let is_new =
        bought.iter().filter(|ware| matches!(ware, Ware::Gem { name, .. } if has(new, name) && !has(old, name)));
    said.buys.extend(is_new.cloned());
    Some(Move { probe, edits, drops, ..said })
}
