//! How a build is read: each kind of case on a small build of our own.

mod correction;
mod damage;
mod needs;
mod stage;
mod voice;

use serde_json::{Value, json};

use crate::analyse::number;
use crate::support::Session;

pub fn tests() -> Vec<libtest_mimic::Trial> {
    [damage::tests, correction::tests, needs::tests, stage::tests, voice::tests].iter().flat_map(|of| of()).collect()
}

/// A level 90 character with these edits, and the attributes for any gem.
async fn made(game: &str, ascendancy: &str, edits: Value) -> Session {
    let session = Session::warm();
    session.call("new_build", json!({ "game": game, "ascendancy": ascendancy, "level": 90 })).await;
    apply(&session, json!([custom("+200 to all Attributes")])).await;
    apply(&session, edits).await;
    session
}

async fn apply(session: &Session, edits: Value) -> Value {
    session.call("apply_changes", json!({ "edits": edits })).await
}

fn group(gems: &[&str]) -> Value {
    json!({ "op": "create_socket_group", "gems": gems })
}

fn custom(text: &str) -> Value {
    json!({ "op": "add_custom_mod", "text": text })
}

fn wear(slot: &str, base_and_lines: &str) -> Value {
    json!({ "op": "equip_item", "slot": slot, "text": format!("Rarity: RARE\nTest Piece\n{base_and_lines}") })
}

fn burning() -> Value {
    json!([
        group(&["Righteous Fire", "Burning Damage", "Elemental Focus", "Efficacy"]),
        group(&["Fire Trap", "Burning Damage", "Trap and Mine Damage", "Swift Affliction"]),
        group(&["Flame Dash", "Arcane Surge"]),
        group(&["Fireball"]),
    ])
}

async fn summary(session: &Session) -> Value {
    session.call("get_build_summary", json!({})).await
}

async fn damage_skills(session: &Session) -> Vec<Value> {
    summary(session).await["playstyle"]["damage_skills"].as_array().unwrap().clone()
}

fn names(skills: &[Value]) -> Vec<&str> {
    skills.iter().map(|row| row["skill"].as_str().unwrap()).collect()
}

/// The DPS after these edits, which are not kept.
async fn dps_with(session: &Session, edits: Value) -> f64 {
    let compared = session.call("compare_changes", json!({ "edits": edits, "stats": ["DPS"] })).await;
    number(&compared["changes"][0]["after"])
}

#[track_caller]
fn assert_says(value: &Value, words: &str) {
    assert!(value.to_string().contains(words), "{words:?} is not in {value}");
}

#[track_caller]
fn assert_silent_on(value: &Value, words: &str) {
    assert!(!value.to_string().contains(words), "{words:?} is in {value}");
}
