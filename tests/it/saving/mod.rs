//! Work that outlasts a server: the history and the Builds folder.

mod exports;
mod folder;
mod history;
mod kills;
mod whole;

use serde_json::{Value, json};

pub fn tests() -> Vec<libtest_mimic::Trial> {
    [folder::tests(), history::tests(), kills::tests(), exports::tests(), whole::tests()]
        .into_iter()
        .flatten()
        .collect()
}

fn set_level(level: u64) -> Value {
    json!({ "edits": [{ "op": "set_level", "level": level }] })
}
