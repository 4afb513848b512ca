//! The what-ifs that a question about named gems, uniques or passives calls for.

use serde_json::{Value, json};

use super::parsed::Question;
use super::things::{Kind, Place, Thing};
use super::words::{LACKING, is_everyday, plain};
use crate::bridge::review::Condition;

/// As a variant of `compare_changes`.
pub fn variant(label: String, edits: Vec<Value>) -> Value {
    json!({ "label": label, "edits": edits })
}

pub fn is_gear(slot: &str) -> bool {
    !["Jewel", "Flask", "Charm", "Socket"].iter().any(|kind| slot.contains(kind))
}

pub fn removal(thing: &Thing) -> Option<Value> {
    Some(match thing.place.as_ref()? {
        Place::Group(group) => json!({ "op": "set_gem", "group": group, "gem": thing.name, "enabled": false }),
        // An empty slot would take its gems with it.
        Place::Slot(slot) if is_gear(slot) => json!({ "op": "create_rare", "slot": slot }),
        Place::Slot(slot) => json!({ "op": "unequip_slot", "slot": slot }),
        Place::Tree => json!({ "op": "deallocate_node", "node": thing.detail }),
        Place::Granted => json!({ "op": "anoint", "node": "none" }),
    })
}

pub fn flasks_down(question: &Question) -> Vec<Value> {
    question
        .known
        .flasks
        .iter()
        .map(|slot| json!({ "op": "set_flask_active", "slot": slot, "active": false }))
        .collect()
}

/// The words of a name that were typed. "Rage" may have been taken for Blood Rage, and "Blood Rage" is no setting.
fn as_typed(name: &str, question: &Question) -> String {
    let is_typed = |part: &&str| question.typed.split(' ').any(|word| word == *part);
    plain(name).split(' ').filter(is_typed).collect::<Vec<_>>().join(" ")
}

/// The ticked conditions whose labels have these words.
fn conditions_named<'a>(words: &str, question: &'a Question) -> Vec<&'a Condition> {
    let has_them = |one: &&Condition| format!(" {}", plain(&one.label)).contains(&format!(" {words}"));
    question.known.conditions.iter().filter(|one| words.len() > 3 && !is_everyday(words) && has_them(one)).collect()
}

/// The ticked conditions that the question names, such as Rage or Withered stacks.
pub fn conditions_in<'a>(question: &'a Question) -> Vec<&'a Condition> {
    let names = question.things.iter().map(|thing| as_typed(&thing.name, question)).chain(question.unknown.clone());
    names.flat_map(|words| conditions_named(&words, question)).collect()
}

pub fn without_conditions(question: &Question) -> Vec<Value> {
    let without = |one: &Condition| {
        variant(format!("Without the setting \"{}\"", one.label), vec![json!({ "op": "set_config", "key": one.key })])
    };
    conditions_in(question).into_iter().map(without).collect()
}

pub fn without(thing: &Thing) -> Option<Value> {
    let blank =
        matches!(&thing.place, Some(Place::Slot(slot)) if is_gear(slot)).then_some(" (its base, with no modifiers)");
    Some(variant(format!("Without {}{}", thing.name, blank.unwrap_or_default()), vec![removal(thing)?]))
}

pub fn with(thing: &Thing, question: &Question) -> Value {
    variant(format!("With {}", thing.name), vec![addition(thing, question)])
}

fn addition(thing: &Thing, question: &Question) -> Value {
    match thing.kind {
        Kind::Support => question.for_its_link(json!({ "op": "add_gem", "gem": thing.name })),
        Kind::Skill => json!({ "op": "create_socket_group", "gems": [thing.name] }),
        Kind::Unique => json!({ "op": "equip_unique", "name": thing.name }),
        Kind::Notable if question.has("anoint\\w*|instil\\w*") => json!({ "op": "anoint", "node": thing.name }),
        Kind::Keystone | Kind::Notable => json!({ "op": "allocate_node", "node": thing.detail }),
    }
}

/// The build without each skill that reserves.
pub fn without_each_aura(question: &Question) -> Vec<Value> {
    let auras = question.known.things.iter().filter(|thing| thing.place.is_some() && thing.reserves());
    auras.filter_map(without).collect()
}

/// None if the one cannot take the other's place.
pub fn exchange(old: &Thing, new: &Thing, question: &Question) -> Option<Value> {
    let is_a_passive = new.kind >= Kind::Keystone;
    let edits = match old.place.as_ref()? {
        Place::Group(group) if old.kind == new.kind => {
            vec![
                json!({ "op": "replace_gem", "group": group, "gem": old.name, "with": new.name, "quality": old.quality }),
            ]
        }
        Place::Slot(slot) if new.kind == Kind::Unique && old.detail == new.detail => {
            vec![json!({ "op": "equip_unique", "name": new.name, "slot": slot })]
        }
        Place::Granted if is_a_passive => vec![json!({ "op": "anoint", "node": new.name })],
        Place::Tree if is_a_passive => vec![removal(old)?, addition(new, question)],
        _ => return None,
    };
    Some(variant(format!("{} in place of {}", new.name, old.name), edits))
}

/// A new thing is tried in place of one that the question names. Failing that, a support is tried in place of each in
/// the link, and anything else is added. What the build has, and nothing replaces, is taken away.
pub fn variants(question: &Question) -> Vec<Value> {
    let is_meant = |thing: &&Thing| {
        let typed = as_typed(&thing.name, question);
        typed == plain(&thing.name) || conditions_named(&typed, question).is_empty()
    };
    let (own, new): (Vec<&Thing>, Vec<_>) =
        question.things.iter().copied().filter(is_meant).partition(|thing| thing.place.is_some());
    let link = question.for_its_link(json!({ "group": question.build.summary.main_skill.group }))["group"].as_u64();
    let is_in_the_link = |thing: &&Thing| {
        thing.kind == Kind::Support
            && matches!(thing.place, Some(Place::Group(group)) if Some(u64::from(group)) == link)
    };
    let mut variants = if question.things.len() == 1 && own.is_empty() || question.has(LACKING) {
        without_conditions(question)
    } else {
        Vec::new()
    };
    if own.is_empty() && question.has(&format!("(?:{LACKING}) _")) {
        return variants;
    }
    for thing in &new {
        let mut tried: Vec<_> = own.iter().filter_map(|old| exchange(old, thing, question)).collect();
        let hits = !["Aura", "Herald", "Curse", "Hex", "Mark", "Guard", "Warcry", "Buff"]
            .iter()
            .any(|tag| thing.detail.contains(tag));
        if tried.is_empty() && thing.kind == Kind::Support {
            let link: Vec<_> = question.known.things.iter().filter(is_in_the_link).collect();
            // Such as the awakened one for the plain one.
            let is_akin = |old: &&&Thing| old.name.ends_with(&thing.name) || thing.name.ends_with(&old.name);
            let rivals = link.iter().find(is_akin).map_or(&link[..], std::slice::from_ref);
            tried.extend(rivals.iter().filter_map(|old| exchange(old, thing, question)));
        } else if tried.is_empty() && thing.kind == Kind::Skill && hits && !question.has("add\\w*|fit|also|too") {
            let main = question.known.things.iter().find(|known| known.name == question.build.summary.main_skill.name);
            tried.extend(
                question.damage_skills.first().copied().or(main).and_then(|old| exchange(old, thing, question)),
            );
        }
        if tried.is_empty() {
            tried.push(with(thing, question));
        }
        variants.extend(tried);
    }
    let stays = |old: &&&Thing| new.iter().all(|thing| exchange(old, thing, question).is_none());
    variants.extend(own.iter().filter(stays).copied().filter_map(without));
    // PoB leaves the flasks up without the item that keeps them so.
    for old in own.iter().filter(|old| old.kind == Kind::Unique && old.text.contains("Flasks constantly apply")) {
        let edits = flasks_down(question).into_iter().chain(removal(old)).collect();
        variants.push(variant(format!("Without {}, and so with flasks down", old.name), edits));
    }
    variants
}
