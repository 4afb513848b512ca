//! Gems and gear as the game shows them, the old beside the new.

use std::sync::Arc;

use indexmap::IndexSet;
use maud::{Markup, html};

use crate::bridge;
use crate::bridge::build::{Gem, Group, Item};
use crate::model::{Result, Revision};
use crate::tools::Context;

/// PoB's name for each line of an item's head that the game shows, and the game's.
#[rustfmt::skip]
const PROPERTIES: [(&str, &str); 10] = [
    ("Quality", "Quality"), ("Armour", "Armour"), ("Evasion", "Evasion Rating"), ("Energy Shield", "Energy Shield"),
    ("Ward", "Ward"), ("Spirit", "Spirit"), ("Radius", "Radius"), ("Limited to", "Limited to"), ("Rune", "Rune"),
    ("LevelReq", "Requires Level"),
];

pub struct Outfit {
    groups: Vec<Group>,
    items: Vec<Item>,
}

impl Outfit {
    pub async fn read(context: &Context, build: &Arc<Revision>) -> Result<Self> {
        let (workspace, job) = (context.workspace(), &context.job);
        let mut groups = workspace.read(build, bridge::build::skills(), job).await?.groups;
        groups.retain(|group| !group.gems.is_empty());
        groups.sort_by_key(|group| (group.main.is_none(), is_off(group)));
        let mut items = workspace.read(build, bridge::build::items(), job).await?.items;
        items.sort_by_key(|item| item.on_other_weapon_set.is_some());
        Ok(Self { groups, items })
    }
}

/// `other` is the same link on the other side.
fn link(group: &Group, other: Option<&Group>) -> Markup {
    let flags = [(group.main, "main skill"), (group.disabled, "off"), (group.on_other_weapon_set, "other weapon set")];
    let flags = flags.into_iter().filter_map(|(flag, text)| flag.map(|_| text));
    let places = [&group.label, &group.slot, &group.granted_by].into_iter().filter_map(Option::as_deref);
    html! {
        article.gems.off[is_off(group)] {
            small { (places.chain(flags).collect::<Vec<_>>().join(" · ")) }
            h3 { (group.name) }
            @for gem in &group.gems {
                @let differs = other.is_some_and(|other| other.gems.iter().all(|own| look(own) != look(gem)));
                div.gem.support[gem.support.is_some()].off[gem.disabled.is_some()].differs[differs] {
                    i class=[&gem.colour] {} span { (gem.name) } span.figure { (gem.level) "/" (gem.quality) }
                }
            }
        }
    }
}

fn is_off(group: &Group) -> bool {
    group.disabled.or(group.on_other_weapon_set).is_some()
}

fn look(gem: &Gem) -> (&str, i32, i32, Option<bool>) {
    (&gem.name, gem.level, gem.quality, gem.disabled)
}

/// What changes first, each as its old card and its new one; then the rest.
fn section(id: &str, title: &str, changed: &[[Option<Markup>; 2]], same: &[Markup]) -> Markup {
    let or_nothing = |card: &Option<Markup>| card.clone().unwrap_or_else(|| html! { article.nothing { "Nothing" } });
    html! {
        section id=(id) {
            h2 { (title) }
            @if !changed.is_empty() {
                div.swaps {
                    @for [old, new] in changed {
                        div.swap { div.before { (or_nothing(old)) } span aria-label="becomes" { "→" } div.after { (or_nothing(new)) } }
                    }
                }
                @if !same.is_empty() { h3 { "Unchanged" } }
            }
            div.cards { @for card in same { (card) } }
        }
    }
}

pub fn gems(old: &Outfit, new: &Outfit) -> Markup {
    let is_same = |a: &Group, b: &Group| is_off(a) == is_off(b) && a.gems.iter().map(look).eq(b.gems.iter().map(look));
    let (mut left, mut fresh, mut same) = (Vec::from_iter(&old.groups), Vec::new(), Vec::new());
    for group in &new.groups {
        match left.extract_if(.., |earlier| is_same(earlier, group)).next() {
            Some(_) => same.push(link(group, None)),
            None => fresh.push(group),
        }
    }
    let mut changed = Vec::new();
    for group in fresh {
        let earlier = left.extract_if(.., |earlier| earlier.name == group.name).next();
        changed.push([earlier.map(|earlier| link(earlier, Some(group))), Some(link(group, earlier))]);
    }
    changed.extend(left.into_iter().map(|gone| [Some(link(gone, None)), None]));
    section("gems", "Gems", &changed, &same)
}

pub fn gear(old: &Outfit, new: &Outfit) -> Markup {
    let slots: IndexSet<_> = new.items.iter().chain(&old.items).map(|item| &item.slot).collect();
    let (mut changed, mut same) = (Vec::new(), Vec::new());
    for slot in slots {
        match [old, new].map(|outfit| outfit.items.iter().find(|item| item.slot == *slot)) {
            [Some(before), Some(after)] if before.text == after.text && before.active == after.active => {
                same.push(card(after, None))
            }
            [before, after] => {
                changed.push([before.map(|item| card(item, after)), after.map(|item| card(item, before))])
            }
        }
    }
    section("gear", "Gear", &changed, &same)
}

/// A modifier line without the tags before it, such as `{crafted}`.
fn untagged(mut line: &str) -> &str {
    while let Some((_, rest)) = line.strip_prefix('{').and_then(|line| line.split_once('}')) {
        line = rest;
    }
    line
}

fn lines(item: &Item) -> impl Iterator<Item = &str> {
    item.text.as_deref().unwrap_or_default().lines()
}

/// `other` is the item in its slot on the other side.
fn card(item: &Item, other: Option<&Item>) -> Markup {
    let all: Vec<_> = lines(item).collect();
    let (head, rest) =
        all.split_at(all.iter().position(|line| line.starts_with("Implicits: ")).map_or(all.len(), |at| at + 1));
    let values = |name: &'static str| head.iter().filter_map(move |line| line.strip_prefix(name)?.strip_prefix(": "));
    let implicits = values("Implicits").find_map(|count| count.parse().ok()).unwrap_or(0);
    let rarity = ["magic", "rare", "unique", "relic"]
        .into_iter()
        .find(|name| values("Rarity").any(|own| own.eq_ignore_ascii_case(name)));
    let slot = item.slot.as_deref().filter(|slot| !slot.starts_with("Jewel ")).unwrap_or("Jewel");
    let (name, base) = item.name.rsplit_once(", ").unwrap_or((&item.name, ""));
    html! {
        article class={ "item " (rarity.unwrap_or("normal")) @if item.on_other_weapon_set.is_some() { " off" } } {
            h3 { (name) br; (base) }
            small { (slot) @if item.active == Some(false) { " · not active" } }
            @for (key, label) in PROPERTIES {
                @for value in values(key).filter(|value| !["0", "None"].contains(value)) {
                    small { (label) ": " b { (value) @if key == "Quality" { "%" } } }
                }
            }
            @for sockets in values("Sockets") {
                div.sockets role="img" aria-label={ "Sockets " (sockets) } {
                    @for mark in sockets.chars() {
                        i class=(match mark { 'R' => "red", 'G' => "green", 'B' => "blue", '-' => "joint", ' ' => "gap", _ => "" }) {}
                    }
                }
            }
            @for (index, line) in rest.iter().enumerate() {
                @if index == 0 || index == implicits { hr; }
                @let text = untagged(line);
                @let (uncounted, differs) = (item.unsupported.iter().any(|one| one == text), other.is_some_and(|other| other.name == item.name && lines(other).all(|own| untagged(own) != text)));
                div.modifier.crafted[line.contains("{crafted}") || line.contains("{enchant}")].fractured[line.contains("{fractured}")]
                    .corrupted[text == "Corrupted"].uncounted[uncounted].differs[differs]
                    title=[uncounted.then_some("Path of Building does not calculate this line.")] { (text) }
            }
        }
    }
}
