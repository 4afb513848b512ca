//! The page's gems, gear and passives.

use indexmap::IndexSet;
use maud::{Markup, html};

use crate::bridge::build::{Group, Item, Items, PassiveTree, Skills};

/// What `items.list` returns.
pub fn passives(tree: &PassiveTree) -> Markup {
    let named = [
        ("Ascendancy", &tree.ascendancy),
        ("Keystones", &tree.keystones),
        ("Notables", &tree.notables),
        ("From items", &tree.granted),
    ];
    let all = named.iter().flat_map(|(_, nodes)| *nodes).chain(&tree.masteries).chain(&tree.tattoos);
    let uncounted: IndexSet<_> = all
        .chain(&tree.unsupported_small)
        .flat_map(|node| node.unsupported.iter().map(|line| (&node.name, line)))
        .collect();
    html! {
        dl {
            @for (label, nodes) in named.iter().filter(|(_, nodes)| !nodes.is_empty()) {
                dt { (label) }
                dd { @for node in *nodes { span.chip title=(node.stats.join("\n")) { (node.name) } } }
            }
            @if !tree.masteries.is_empty() {
                dt { "Masteries" }
                dd { @for node in &tree.masteries { div { (node.stats.join("; ")) } } }
            }
            @if !uncounted.is_empty() {
                dt { "Not calculated" }
                dd { @for (name, line) in uncounted { div { (name) ": " span.uncounted { (line) } } } }
            }
        }
    }
}

pub fn gems(skills: &Skills) -> Markup {
    let mut groups: Vec<_> = skills.groups.iter().filter(|group| !group.gems.is_empty()).collect();
    groups.sort_by_key(|group| (group.main.is_none(), group.disabled.or(group.on_other_weapon_set).is_some()));
    let place = |group: &Group| {
        let flags =
            [(group.main, "main skill"), (group.disabled, "off"), (group.on_other_weapon_set, "other weapon set")];
        let flags = flags.into_iter().filter_map(|(flag, text)| flag.map(|_| text));
        let places = [&group.label, &group.slot, &group.granted_by].into_iter().filter_map(Option::as_deref);
        places.chain(flags).collect::<Vec<_>>().join(" · ")
    };
    html! {
        section {
            h2 { "Gems" }
            div.cards {
                @for group in groups {
                    article.off[group.disabled.or(group.on_other_weapon_set).is_some()] {
                        small { (place(group)) }
                        h3 { (group.name) }
                        @for gem in &group.gems {
                            div.gem.support[gem.support.is_some()].off[gem.disabled.is_some()] {
                                (gem.name) span.figure { (gem.level) "/" (gem.quality) }
                            }
                        }
                    }
                }
            }
        }
    }
}

/// A modifier line without the tags before it, such as `{crafted}`.
fn untagged(mut line: &str) -> &str {
    while let Some((_, rest)) = line.strip_prefix('{').and_then(|line| line.split_once('}')) {
        line = rest;
    }
    line
}

fn item(item: &Item) -> Markup {
    let lines: Vec<_> = item.text.as_deref().unwrap_or_default().lines().collect();
    let header = |name: &str| lines.iter().find_map(|line| line.strip_prefix(name));
    let modifiers =
        lines.iter().position(|line| line.starts_with("Implicits: ")).map_or(&[][..], |at| &lines[at + 1..]);
    let implicits = header("Implicits: ").and_then(|count| count.parse().ok()).unwrap_or(0);
    let rarity = ["magic", "rare", "unique", "relic"]
        .into_iter()
        .find(|name| header("Rarity: ").is_some_and(|rarity| rarity.eq_ignore_ascii_case(name)));
    let slot = item.slot.as_deref().filter(|slot| !slot.starts_with("Jewel ")).unwrap_or("Jewel");
    html! {
        article.off[item.on_other_weapon_set.is_some()] {
            small { (slot) @if item.active == Some(false) { " · not active" } }
            h3 class=[rarity] { (item.name) }
            @for (index, line) in modifiers.iter().enumerate() {
                @if index == implicits && index > 0 { hr; }
                @let uncounted = item.unsupported.iter().any(|other| other == untagged(line));
                div.modifier.crafted[line.contains("{crafted}")].uncounted[uncounted] { (untagged(line)) }
            }
        }
    }
}

pub fn gear(items: &Items) -> Markup {
    let mut worn: Vec<_> = items.items.iter().collect();
    worn.sort_by_key(|item| item.on_other_weapon_set.is_some());
    html! {
        section {
            h2 { "Gear" }
            div.cards { @for one in worn { (item(one)) } }
            @if items.items.iter().any(|one| !one.unsupported.is_empty()) {
                small { "Path of Building does not calculate the " span.uncounted { "underlined" } " lines." }
            }
        }
    }
}
