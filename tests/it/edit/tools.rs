use serde_json::json;

use super::*;
use crate::support::assert_same_stats;

tests![
    a_preview_keeps_nothing_and_its_proposal_applies_once,
    a_failed_batch_names_its_edit_and_keeps_none,
    variants_share_their_rows_and_what_is_given,
    undo_steps_back_through_a_hundred_changes,
    new_builds_find_their_game_and_class,
];

async fn a_preview_keeps_nothing_and_its_proposal_applies_once() {
    let session = Session::on(sample("poe1")).await;
    let before = xml(&session).await;
    let edits = json!([{ "op": "deallocate_node", "name": "holy dominion" }]);
    let report = preview(&session, edits).await;
    assert_eq!(xml(&session).await, before);
    assert_eq!(report["changes"][0]["stat"], "DPS");
    let loss = report["changes"][0]["change_percent"].as_f64().unwrap();
    assert!(report["answer"].as_str().unwrap().starts_with(&format!("DPS {loss:.1}%, EHP -")), "{report}");
    assert_eq!(report["points_spent"], -1);
    says(&report["new_warnings"], "Cold resistance is 69%");
    assert!(!column(&report["changes"], "stat").contains(&&json!("Life")));

    let arguments = json!({ "proposal": report["proposal"], "stats": ["life", "DPS"] });
    let applied = session.call("apply_changes", arguments.clone()).await;
    assert_eq!(column(&applied["changes"], "stat"), ["Life", "DPS"]);
    assert_eq!(applied["changes"][1]["after"], session.stat("DPS").await);
    assert!((gain(&applied, "DPS") - gain(&report, "DPS")).abs() < 1e-6);
    assert!(session.error("apply_changes", arguments).await.contains("has changed since"));
}

async fn a_failed_batch_names_its_edit_and_keeps_none() {
    let session = Session::on(sample("poe1")).await;
    let level = json!({ "op": "set_level", "level": 90 });
    let misspelt = json!([level, { "op": "allocate_node", "node": "Hart of Oak" }]);
    refuses(&session, misspelt, r#"Edit 2 (allocate_node): No passive is named "Hart of Oak". Closest: Heart of Oak"#)
        .await;
    refuses(&session, json!([{ "op": "allocate_nod" }]), "Closest: allocate_node").await;
    refuses(&session, json!([{ "op": "allocate_node", "node": 1, "name": "x" }]), "given twice").await;
    refuses(&session, json!([]), "is empty").await;
    let error = session.error("apply_changes", json!({ "edits": [level], "stats": ["Lyfe"] })).await;
    assert!(error.contains("Closest: Life"), "{error}");
    assert!(session.error("undo_last_change", json!({})).await.contains("no change to undo"));
}

async fn variants_share_their_rows_and_what_is_given() {
    let session = Session::on(sample("poe1")).await;
    let arguments = json!({
        "given": [{ "op": "add_custom_mod", "text": "+1000 to maximum Life" }],
        "variants": [
            { "label": "gem", "edits": [{ "op": "set_gem", "gem": "Arc", "level": 19 }] },
            { "label": "level", "edits": [{ "op": "set_level", "level": 80 }] },
        ],
    });
    let result = session.call("compare_changes", arguments).await;
    let [gem, level] = [&result["variants"][0], &result["variants"][1]];
    assert_eq!(column(&result["variants"], "label"), ["gem", "level"]);
    assert_eq!(column(&gem["changes"], "stat"), column(&level["changes"], "stat"));
    assert!(gain(gem, "DPS") > 0.0 && gain(gem, "Life") == 0.0 && gain(level, "Life") > 0.0);
    let life = gem["changes"].as_array().unwrap().iter().find(|row| row["stat"] == "Life").unwrap();
    assert!(life["before"].as_f64().unwrap() > session.stat("Life").await + 1000.0);

    let arguments = json!({ "variants": [{ "label": "bad", "edits": [{ "op": "set_level", "level": 0 }] }] });
    assert!(session.error("compare_changes", arguments).await.starts_with(r#"In variant "bad": Edit 1"#));
}

async fn undo_steps_back_through_a_hundred_changes() {
    let session = Session::warm();
    session.call("new_build", json!({ "game": "poe1", "level": 1 })).await;
    let mut history = Vec::new();
    for step in 0..101 {
        history.push((xml(&session).await, session.stats().await));
        apply(&session, json!([{ "op": "set_level", "level": 2 + step % 99 }])).await;
    }
    while let Some((text, stats)) = history.pop() {
        assert_eq!(read(&session, "undo_last_change").await["answer"], "Undid set_level.");
        assert_eq!(xml(&session).await, text);
        assert_same_stats(&session.stats().await, &stats, "after undo");
    }
    // The engine still holds the last change, which must not show through.
    assert_eq!(gain(&preview(&session, json!([{ "op": "set_notes", "text": "x" }])).await, "Life"), 0.0);
}

async fn new_builds_find_their_game_and_class() {
    let session = Session::warm();
    let witch = session.call("new_build", json!({ "game": "poe1", "class": "necromancer" })).await;
    assert_eq!([&witch["class"], &witch["ascendancy"]], ["Witch", "Necromancer"]);
    assert_eq!(witch["automatic_level"], true);
    let monk = session.call("new_build", json!({ "ascendancy": "Invoker", "level": 40 })).await;
    assert_eq!([&monk["game"], &monk["class"]], ["poe2", "Monk"]);
    assert_eq!(monk["level"], 40);
    let error = session.error("new_build", json!({ "game": "poe1", "class": "Witch", "ascendancy": "Slayer" })).await;
    assert!(error.starts_with("Slayer is an ascendancy of the Duelist."), "{error}");
}
