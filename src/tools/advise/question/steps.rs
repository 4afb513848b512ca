//! What a rule has done for a question.

use serde_json::{Value, json};

use super::parsed::Question;
use super::words::{DEFENSIVE, OFFENSIVE};
use crate::model::{DPS, EHP, Game};

pub enum Step {
    /// A tool and its arguments.
    Call(&'static str, Value),
    Say(String),
    /// The rule knows the subject, but not what is asked of it. No later rule may take the question for its own.
    Unsure,
}

pub fn call(tool: &'static str) -> Vec<Step> {
    call_with(tool, json!({}))
}

pub fn call_with(tool: &'static str, arguments: Value) -> Vec<Step> {
    vec![Step::Call(tool, arguments)]
}

pub fn say(text: &str) -> Vec<Step> {
    vec![Step::Say(text.to_owned())]
}

pub fn both(first: Vec<Step>, second: Vec<Step>) -> Vec<Step> {
    first.into_iter().chain(second).collect()
}

/// With the stats that the question names, or else whichever change.
pub fn compare(question: &Question, variants: Vec<Value>) -> Vec<Step> {
    let room = if question.build.game == Game::Poe1 { "ManaUnreserved" } else { "SpiritUnreserved" };
    let room = question.things.iter().any(|thing| thing.reserves()).then(|| room.to_owned());
    let named = Some(question.metrics().into_iter().chain(room).collect::<Vec<_>>()).filter(|named| !named.is_empty());
    let stats = named.map(|named| [vec![DPS.to_owned(), EHP.to_owned()], named].concat());
    if variants.is_empty() {
        Vec::new()
    } else {
        call_with("compare_changes", json!({ "variants": variants, "stats": stats }))
    }
}

/// One call for each side that the question names.
pub fn for_each_goal(question: &Question, tool: &'static str, arguments: &Value) -> Vec<Step> {
    let with = |name: &str, value: &str| {
        let mut arguments = arguments.clone();
        arguments[name] = json!(value);
        Step::Call(tool, arguments)
    };
    let offence = question.has(OFFENSIVE).then(|| Step::Call(tool, arguments.clone()));
    let other = question.metrics().first().map(|stat| with("metric", stat));
    let other = other.or_else(|| question.has(DEFENSIVE).then(|| with("goal", "defence")));
    let calls: Vec<_> = offence.into_iter().chain(other).collect();
    if calls.is_empty() { call_with(tool, arguments.clone()) } else { calls }
}

pub fn figures(question: &Question) -> Vec<Step> {
    let stats = question.metrics();
    if stats.is_empty() { Vec::new() } else { call_with("get_stats", json!({ "stats": stats })) }
}

/// Those of these stats that PoB has for the build.
pub fn stats(question: &Question, names: &str) -> Vec<Step> {
    let stats: Vec<_> = names.split(' ').filter(|name| question.build.stats.contains_key(*name)).collect();
    if stats.is_empty() { Vec::new() } else { call_with("get_stats", json!({ "stats": stats })) }
}
