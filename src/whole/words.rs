//! A character's links and items, as a player reads them.

use std::cmp::Reverse;

use indexmap::IndexMap;

use super::Draft;
use crate::model::Profile;
use crate::model::profile::{Gem, Group, Item};

const MODIFIERS_TO_LOOK_FOR: usize = 5;

pub(super) fn modifiers(item: &Item) -> impl Iterator<Item = &str> {
    item.text.lines().skip_while(|line| !line.starts_with("Implicits:")).skip(1)
}

/// With PoB's tags in words.
pub(super) fn listed<'a>(lines: impl Iterator<Item = &'a str>) -> String {
    lines.collect::<Vec<_>>().join(" / ").replace('{', "(").replace('}', ") ")
}

/// A rare's own name says nothing.
pub(super) fn in_words(item: &Item) -> String {
    match item.name.split_once(", ") {
        Some((_, base)) if item.text.starts_with("Rarity: RARE") => {
            format!("a rare {base} with {}", listed(modifiers(item)))
        }
        _ => item.name.clone(),
    }
}

pub fn links(profile: &Profile) -> Vec<String> {
    let link = |group: &Group| {
        let gems = group.gems.iter().map(Gem::label).collect::<Vec<_>>().join(", ");
        group.slot.as_ref().map_or(gems.clone(), |slot| format!("{slot}: {gems}"))
    };
    profile.groups.iter().map(link).collect()
}

/// Slots with the same item share a line.
pub fn gear(profile: &Profile) -> Vec<String> {
    let mut slots: IndexMap<String, Vec<&str>> = IndexMap::new();
    for (slot, item) in profile.gear.iter().filter_map(|worn| Some((&worn.slot, worn.item.as_ref()?))) {
        slots.entry(in_words(item)).or_default().push(slot);
    }
    slots.iter().map(|(item, slots)| format!("{}: {item}", slots.join(", "))).collect()
}

/// The weapon, the uniques, and what the other rares have most often.
pub fn gear_in_short(profile: &Profile) -> Vec<String> {
    let (mut said, mut counts) = (Vec::new(), IndexMap::<String, usize>::new());
    for (slot, item) in profile.gear.iter().filter_map(|worn| Some((&worn.slot, worn.item.as_ref()?))) {
        if item.is_weapon || item.text.starts_with("Rarity: UNIQUE") {
            said.push(format!("{slot}: {}", in_words(item)));
        } else if item.text.starts_with("Rarity: RARE") && !item.shapes_tree {
            for line in modifiers(item).map(|line| line.rsplit('}').next().unwrap_or(line)) {
                let words =
                    line.split(' ').filter(|word| *word != "to" && !word.contains(|c: char| c.is_ascii_digit()));
                *counts.entry(words.collect::<Vec<_>>().join(" ")).or_default() += 1;
            }
        }
    }
    counts.sort_by_cached_key(|_, count| Reverse(*count));
    let usual: Vec<_> = counts.into_keys().take(MODIFIERS_TO_LOOK_FOR).collect();
    said.extend((!usual.is_empty()).then(|| format!("Elsewhere: {}", usual.join(", "))));
    said
}

/// What differs between two loadouts beside the tree, place by place.
pub fn changes(earlier: &Draft, later: &Draft) -> Vec<String> {
    let gems = |draft: &Draft| -> Vec<String> {
        draft.profile.groups.iter().flat_map(|group| &group.gems).map(|gem| gem.name.clone()).collect()
    };
    let beyond = |own: &[String], other: &[String]| {
        own.iter().filter(|name| !other.contains(name)).cloned().collect::<indexmap::IndexSet<_>>()
    };
    let (old, new) = (gems(earlier), gems(later));
    let of_gems = [("New gems", beyond(&new, &old)), ("Gems that go", beyond(&old, &new))];
    let of_gems = of_gems.into_iter().filter(|(_, names)| !names.is_empty());
    let refunds: Vec<_> = earlier.passives_beyond(later).collect();
    let large: Vec<_> = refunds.iter().filter(|node| node.kind != "Normal").map(|node| node.name.as_str()).collect();
    let named = if large.is_empty() { String::new() } else { format!(", with {}", large.join(", ")) };
    of_gems
        .map(|(label, names)| format!("{label}: {}", Vec::from_iter(names).join(", ")))
        .chain((!refunds.is_empty()).then(|| format!("Passives to refund: {}{named}", refunds.len())))
        .collect()
}
