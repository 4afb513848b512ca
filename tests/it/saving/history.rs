use serde_json::{Value, json};

use super::set_level;
use crate::support::{Session, assert_same_stats, sample};

tests![
    another_server_reopens_a_build_with_its_undo_steps,
    an_optimisers_advice_can_be_applied_after_a_restart,
    a_history_that_cannot_be_written_does_not_stop_an_edit,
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

async fn a_history_that_cannot_be_written_does_not_stop_an_edit() {
    let pob = Session::warm().call("server_status", json!({})).await["pob"][0]["path"].take();
    let data = tempfile::tempdir().unwrap();
    let database = data.path().join("store.sqlite");
    std::fs::write(&database, "not a database ".repeat(100)).unwrap();
    let session = Session::with(|settings| {
        (settings.data_dir, settings.pob_path) = (data.path().to_owned(), pob.as_str().map(Into::into));
    });
    session.load(sample("poe1")).await;
    let applied = session.call("apply_changes", set_level(80)).await;
    assert!(applied["history_warning"].as_str().unwrap().contains("store.sqlite cannot be used"));
    assert_eq!(session.call("get_build_summary", json!({})).await["level"], 80);
    assert_eq!(std::fs::read_to_string(database).unwrap(), "not a database ".repeat(100));
}
