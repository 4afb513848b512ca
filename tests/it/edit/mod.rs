//! Every operation but those on items, and the tools that try, keep and undo them.

mod caveats;
mod conversion;
mod from_nothing;
mod property;
mod proposals;
mod sets;
mod settings;
mod skills;
mod there_and_back;
mod tools;
mod tree;

use serde_json::{Value, json};

use crate::support::{Session, sample};

pub fn tests() -> Vec<libtest_mimic::Trial> {
    let modules = [
        tools::tests,
        tree::tests,
        skills::tests,
        settings::tests,
        sets::tests,
        from_nothing::tests,
        property::tests,
        proposals::tests,
        caveats::tests,
        conversion::tests,
        there_and_back::tests,
    ];
    modules.into_iter().flat_map(|tests| tests()).collect()
}

async fn apply(session: &Session, edits: Value) -> Value {
    session.call("apply_changes", json!({ "edits": edits })).await
}

async fn preview(session: &Session, edits: Value) -> Value {
    session.call("compare_changes", json!({ "edits": edits })).await
}

/// Asserts that the edits are refused with these words, and leave the build as it was.
async fn refuses(session: &Session, edits: Value, words: &str) {
    let message = session.error("apply_changes", json!({ "edits": edits })).await;
    assert!(message.contains(words), "{edits} was refused with: {message}");
}

async fn read(session: &Session, tool: &str) -> Value {
    session.call(tool, json!({})).await
}

async fn xml(session: &Session) -> String {
    session.call("export_build", json!({ "format": "xml" })).await["xml"].as_str().unwrap().to_owned()
}

/// A report's change in a stat; 0 if it has no row for it.
fn gain(report: &Value, stat: &str) -> f64 {
    let row = report["changes"].as_array().unwrap().iter().find(|row| row["stat"] == stat);
    row.map_or(0.0, |row| row["after"].as_f64().unwrap() - row["before"].as_f64().unwrap())
}

/// Asserts that one of a list of sentences has these words.
#[track_caller]
fn says(sentences: &Value, words: &str) {
    let found = sentences.as_array().unwrap().iter().any(|sentence| sentence.as_str().unwrap().contains(words));
    assert!(found, "{words:?} is not in {sentences:#}");
}

/// One field of every row.
fn column<'a>(rows: &'a Value, field: &str) -> Vec<&'a Value> {
    rows.as_array().unwrap().iter().map(|row| &row[field]).collect()
}

/// A sample's XML, marked as made on the tree of the league before.
fn sample_on_older_tree(game: &str) -> String {
    let (latest, older) = if game == "poe1" { ("3_28", "3_27") } else { ("0_5", "0_4") };
    let version = |version| format!("treeVersion=\"{version}\"");
    let xml = std::fs::read_to_string(sample(game)).unwrap();
    assert!(xml.contains(&version(latest)));
    xml.replace(&version(latest), &version(older))
}
