//! Splits a proposal into the steps that a player may take or leave.

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use crate::model::Edit;

/// The number of the step that has the `given` edits.
pub(super) const ASSUMED: usize = 0;
/// The fields of an edit that say what it brings.
const TELLING: [&str; 7] = ["name", "node", "ascendancy", "gem", "with", "base", "key"];

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Step {
    /// From 1, as in the reply.
    pub number: usize,
    /// Such as `Helmet`.
    pub place: String,
    pub what: String,
    /// On top of the steps before it.
    pub gain_percent: Option<f64>,
    /// Their places among the `given` edits and then the proposal's.
    pub(super) edits: Vec<usize>,
}

pub fn title(result: &Map<String, Value>) -> Option<String> {
    ["name", "step", "label", "answer"].into_iter().find_map(|field| Some(result.get(field)?.as_str()?.to_owned()))
}

/// `result` is the part of a reply that has these `edits`.
pub fn of(result: &Map<String, Value>, edits: &[Edit], given: &[Edit]) -> Vec<Step> {
    let listed = result.get("steps").and_then(Value::as_array).map_or(&[][..], Vec::as_slice);
    let mut steps = as_listed(listed, edits).unwrap_or_else(|| by_place(listed, edits));
    for (step, number) in steps.iter_mut().zip(1..) {
        step.number = number;
        step.edits.iter_mut().for_each(|place| *place += given.len());
    }
    let assumed = (!given.is_empty()).then(|| Step {
        number: ASSUMED,
        place: "What the plan assumes".into(),
        what: in_words(given),
        edits: (0..given.len()).collect(),
        ..Step::default()
    });
    assumed.into_iter().chain(steps).collect()
}

fn text(entry: &Value, fields: &[&str]) -> String {
    fields.iter().filter_map(|field| entry[field].as_str()).collect::<Vec<_>>().join(": ")
}

/// The reply's own steps, if their edits add up to the proposal.
fn as_listed(listed: &[Value], edits: &[Edit]) -> Option<Vec<Step>> {
    let (mut steps, mut taken) = (Vec::new(), 0);
    for entry in listed {
        let own: Vec<Edit> = serde_json::from_value(entry["edits"].clone()).ok()?;
        let places = taken..taken + own.len();
        edits.get(places.clone()).filter(|next| **next == own)?;
        taken = places.end;
        let (place, what, gain_percent) =
            (text(entry, &["step"]), text(entry, &["changes"]), entry["gain_percent"].as_f64());
        steps.push(Step { number: 0, place, what, gain_percent, edits: places.collect() });
    }
    (taken == edits.len()).then_some(steps)
}

/// A step for each slot, in the reply's order; one for each edit of the tree; and one for all gems, as their edits go
/// by position.
fn by_place(listed: &[Value], edits: &[Edit]) -> Vec<Step> {
    if edits.iter().any(Edit::is_of_sets) {
        return vec![Step { place: "The whole plan".into(), edits: (0..edits.len()).collect(), ..Step::default() }];
    }
    let slots = listed.iter().filter_map(|entry| entry["slot"].as_str());
    let mut places: IndexMap<_, Vec<usize>> = slots.map(|slot| ((slot, None), Vec::new())).collect();
    for (index, edit) in edits.iter().enumerate() {
        let place = match edit.slot() {
            Some(slot) => (slot, None),
            None if edit.is_of_the_tree() => ("Passive tree", Some(index)),
            None if edit.is_of_gems() => ("Gems", None),
            None if edit.is_a_setting() => ("Settings", None),
            None => ("Gear", Some(index)),
        };
        places.entry(place).or_default().push(index);
    }
    let step = |((place, _), own): ((&str, _), Vec<usize>)| {
        let entry = listed.iter().find(|entry| entry["slot"] == place);
        let what =
            entry.map_or_else(|| in_words(own.iter().map(|&index| &edits[index])), |one| text(one, &["name", "stats"]));
        let gain_percent = entry.and_then(|entry| entry["gain_percent"].as_f64());
        Step { number: 0, place: place.to_owned(), what, gain_percent, edits: own }
    };
    places.into_iter().filter(|(_, own)| !own.is_empty()).map(step).collect()
}

/// Such as `replace gem: Inspiration, Spell Echo`. Ids tell a player nothing, and are left out.
fn in_words<'a>(edits: impl IntoIterator<Item = &'a Edit>) -> String {
    let words = |edit: &Edit| {
        let edit = json!(edit);
        let is_a_name = |text: &&str| text.contains(char::is_alphabetic) && !text.contains('/');
        let names: Vec<_> = TELLING.iter().filter_map(|field| edit[field].as_str()).filter(is_a_name).collect();
        (!names.is_empty()).then(|| format!("{}: {}", text(&edit, &["op"]).replace('_', " "), names.join(", ")))
    };
    edits.into_iter().filter_map(words).collect::<Vec<_>>().join("; ")
}
