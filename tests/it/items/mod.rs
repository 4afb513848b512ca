//! The edits that change items, and the catalogue.

mod catalogue;
mod crafting;
mod jewels;
mod lines;
mod pasting;
mod uniques;

use libtest_mimic::Trial;
use serde_json::{Value, json};

use crate::support::Session;

pub fn tests() -> Vec<Trial> {
    [catalogue::tests(), crafting::tests(), jewels::tests(), lines::tests(), pasting::tests(), uniques::tests()]
        .into_iter()
        .flatten()
        .collect()
}

/// Applies one edit or a list of them, and returns the notes.
async fn apply(session: &Session, edits: Value) -> String {
    let result = session.call("apply_changes", json!({ "edits": edits })).await;
    result["notes"].as_array().unwrap().iter().map(|note| note.as_str().unwrap()).collect::<Vec<_>>().join("\n")
}

async fn refuses(session: &Session, edit: Value, reason: &str) {
    has(&session.error("apply_changes", json!({ "edits": [edit] })).await, reason);
}

/// The text of the item in a slot; empty if there is none.
async fn worn(session: &Session, slot: &str) -> String {
    let items = session.call("get_items", json!({})).await;
    let item = items["items"].as_array().unwrap().iter().find(|item| item["slot"] == slot);
    item.map(|item| item["text"].as_str().unwrap().to_owned()).unwrap_or_default()
}

#[track_caller]
fn has(text: &str, part: &str) {
    assert!(text.contains(part), "{part:?} is not in:\n{text}");
}
