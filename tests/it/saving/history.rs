use std::fs;
use std::path::Path;

use serde_json::{Value, json};

use super::set_level;
use crate::support::{Session, assert_same_stats, pob, sample};

tests![
    another_server_reopens_a_build_with_its_undo_steps,
    an_optimisers_advice_can_be_applied_after_a_restart,
    a_history_that_cannot_be_written_stops_no_edit_and_catches_up,
    a_damaged_history_is_set_aside,
    a_deleted_history_starts_again_and_says_so,
    an_edited_build_is_closed_only_when_it_is_kept_elsewhere,
];

/// All servers of the tests share one database, so entries are picked by their handle.
async fn entries(session: &Session, handle: &Value) -> Value {
    session.call("get_history", json!({ "filter": handle })).await
}

async fn another_server_reopens_a_build_with_its_undo_steps() {
    let (first, second) = (Session::warm(), Session::warm());
    let handle = first.load(sample("poe1")).await["build"].take();
    assert_eq!(entries(&second, &handle).await["builds"], json!([]), "a load alone is not recorded");
    let mut stats = vec![first.stats().await];
    for level in [80, 85, 90] {
        first.call("apply_changes", set_level(level)).await;
        stats.push(first.stats().await);
    }
    first.call("undo_last_change", json!({})).await;
    let listed = entries(&second, &handle).await["builds"][0].take();
    assert_eq!((&listed["character"], &listed["changes"]), (&json!("level 85 Elementalist"), &json!(2)));
    assert_eq!(listed["dps"], stats[2]["DPS"]);
    assert!(second.error("get_stats", json!({ "build": handle })).await.ends_with("get_history reopens it."));

    let reopened = second.call("get_history", json!({ "reopen": listed["id"] })).await;
    assert_eq!(reopened["undo_steps"], json!(["set_level", "set_level"]));
    assert_eq!(second.code().await, first.code().await);
    assert_eq!(second.call("get_history", json!({ "reopen": handle })).await["build"], reopened["build"]);
    assert_same_stats(&second.stats().await, &stats[2], "reopened");
    for expected in [&stats[1], &stats[0]] {
        second.call("undo_last_change", json!({})).await;
        assert_same_stats(&second.stats().await, expected, "undone");
    }
    assert!(second.error("undo_last_change", json!({})).await.starts_with("There is no change to undo."));
    assert_eq!(entries(&second, &handle).await["builds"], json!([]), "the continuation stands for it");

    // Both go on, and neither disturbs the other.
    second.call("apply_changes", set_level(76)).await;
    first.call("apply_changes", set_level(99)).await;
    assert_eq!(entries(&first, &handle).await["builds"][0]["character"], "level 99 Elementalist");
    assert_eq!(entries(&first, &reopened["build"]).await["builds"][0]["character"], "level 76 Elementalist");
    assert!(
        first.error("get_history", json!({ "reopen": "h' OR 1 --" })).await.starts_with("The history has no entry")
    );
}

async fn an_optimisers_advice_can_be_applied_after_a_restart() {
    let (first, second) = (Session::warm(), Session::warm());
    let handle = first.load(sample("poe1")).await["build"].take();
    let search = |apply| json!({ "points": 3, "max_respec": 0, "max_calculations": 120, "apply": apply });
    let advice = first.call("optimize_passive_tree", search(false)).await;
    first.call("optimize_passive_tree", search(true)).await;
    let runs = entries(&second, &handle).await["runs"].take();
    assert_eq!((&runs[0]["applied"], &runs[1]["applied"]), (&json!(true), &json!(false)));

    let reopened = second.call("get_history", json!({ "reopen": runs[1]["id"] })).await;
    assert_eq!((&reopened["run"]["edits"], &reopened["undo_steps"]), (&advice["edits"], &json!([])));
    let applied = second.call("apply_changes", json!({ "proposal": reopened["run"]["proposal"] })).await;
    assert_eq!(applied["points_spent"], advice["points_spent"]);

    let after = second.call("get_history", json!({ "reopen": runs[0]["id"] })).await;
    assert_eq!((&after["undo_steps"], &after["run"]["proposal"]), (&json!(["optimize_passive_tree"]), &Value::Null));
    assert_same_stats(&second.stats().await, &first.stats().await, "the applied run");
}

async fn with_data_in(folder: &Path) -> Session {
    let pob = Session::warm().call("server_status", json!({})).await["pob"][0]["path"].take();
    let session = Session::with(|settings| {
        (settings.data_dir, settings.pob_path) = (folder.to_owned(), pob.as_str().map(Into::into));
    });
    session.load(sample("poe1")).await;
    session
}

async fn warning_at(session: &Session, level: u64) -> String {
    session.call("apply_changes", set_level(level)).await["history_warning"].as_str().unwrap_or_default().to_owned()
}

/// How many changes another server can undo of the one build in the history.
async fn undo_steps_in(folder: &Path) -> usize {
    let other = with_data_in(folder).await;
    let id = other.call("get_history", json!({})).await["builds"][0]["id"].take();
    other.call("get_history", json!({ "reopen": id })).await["undo_steps"].as_array().unwrap().len()
}

async fn a_history_that_cannot_be_written_stops_no_edit_and_catches_up() {
    let data = tempfile::tempdir().unwrap();
    let session = with_data_in(data.path()).await;
    assert_eq!(warning_at(&session, 80).await, "");
    let database = rusqlite::Connection::open(data.path().join("store.sqlite")).unwrap();
    let full = "CREATE TRIGGER full BEFORE INSERT ON history_steps BEGIN SELECT RAISE(FAIL, 'disk full'); END";
    database.execute_batch(full).unwrap();
    for level in [81, 82] {
        assert!(warning_at(&session, level).await.starts_with("This was not recorded"));
    }
    database.execute_batch("DROP TRIGGER full").unwrap();
    assert_eq!(warning_at(&session, 83).await, "");
    assert_eq!(undo_steps_in(data.path()).await, 4);
}

async fn a_damaged_history_is_set_aside() {
    let (data, rubbish) = (tempfile::tempdir().unwrap(), "not a database ".repeat(100));
    fs::write(data.path().join("store.sqlite"), &rubbish).unwrap();
    let warning = warning_at(&with_data_in(data.path()).await, 80).await;
    let aside = warning.split(' ').find(|word| word.starts_with("store-damaged-")).expect(&warning);
    assert_eq!(fs::read_to_string(data.path().join(aside)).unwrap(), rubbish);
    assert_eq!(undo_steps_in(data.path()).await, 1);

    // Damage further in, which only a read of the whole file finds.
    let other = tempfile::tempdir().unwrap();
    let path = other.path().join("store.sqlite");
    let source = rusqlite::Connection::open(data.path().join("store.sqlite")).unwrap();
    source.execute("VACUUM INTO ?", [path.to_str()]).unwrap();
    let mut bytes = fs::read(&path).unwrap();
    bytes[8192..16384].fill(0xff);
    fs::write(&path, bytes).unwrap();
    for words in ["was damaged. It was set aside", "A damaged history is kept at"] {
        let output = pob::command().env("POB_MCP_DATA_DIR", other.path()).arg("doctor").output().unwrap();
        let said = String::from_utf8_lossy(&output.stdout);
        assert!(said.contains(words), "{said}");
    }
}

async fn a_deleted_history_starts_again_and_says_so() {
    let parent = tempfile::tempdir().unwrap();
    let data = parent.path().join("data");
    let session = with_data_in(&data).await;
    assert_eq!(warning_at(&session, 80).await, "");
    // Windows lets nobody delete an open database, so there the history simply goes on.
    let is_deleted = fs::remove_dir_all(&data).is_ok();
    assert_eq!(warning_at(&session, 81).await.contains("was deleted"), is_deleted);
    assert_eq!((warning_at(&session, 82).await, undo_steps_in(&data).await), (String::new(), 3));
}

async fn an_edited_build_is_closed_only_when_it_is_kept_elsewhere() {
    let session = Session::with(|settings| settings.history_bytes = 0);
    let open = async || {
        session.load("<PathOfBuilding><Build/><Tree><Spec treeVersion=\"3_28\"/></Tree></PathOfBuilding>").await["build"].take()
    };
    let is_open = async |build: &Value| {
        session.app.call("get_stats", json!({ "build": build }), Default::default()).await.is_ok()
    };
    let edited = open().await;
    session.call("apply_changes", set_level(80)).await;
    let unedited = open().await;
    for _ in 0..63 {
        open().await;
    }
    assert!(is_open(&edited).await && !is_open(&unedited).await);

    for build in session.call("server_status", json!({})).await["builds"].as_array().unwrap() {
        let edits = json!([{ "op": "set_level", "level": 9 }]);
        session.call("apply_changes", json!({ "build": build["build"], "edits": edits })).await;
    }
    let refusal = session.app.call("new_build", json!({}), Default::default()).await.unwrap_err();
    assert!(refusal.message.contains("Save or export one"), "{refusal}");
    session.call("export_build", json!({ "build": edited })).await;
    open().await;
    assert!(!is_open(&edited).await);
}
