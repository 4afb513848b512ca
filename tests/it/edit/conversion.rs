//! Builds on an old tree: what has changed since they were saved, and their conversion.

use serde_json::{Value, json};

use super::{apply, column, preview, read, refuses, sample_on_older_tree, says, xml};
use crate::analyse::{number, rows};
use crate::support::{Session, is_close, shared};

tests![
    each_changed_passive_has_its_texts_and_its_effect,
    the_review_sets_the_saved_numbers_beside_todays,
    all_trees_are_converted_at_once,
    a_passive_that_the_patch_made_lethal_is_refunded,
    ; shared:
    what_is_cut_off_is_reconnected_within_the_points,
];

fn convert() -> Value {
    json!([{ "op": "convert_tree" }])
}

async fn each_changed_passive_has_its_texts_and_its_effect() {
    let session = Session::on(sample_on_older_tree("poe2")).await;
    let (old, ehp) = (read(&session, "get_passive_tree").await["nodes"].take(), session.stat("TotalEHP").await);
    let report = apply(&session, convert()).await;
    let changed = rows(&report, "changed_passives");
    assert!(changed.iter().any(|row| row["name"] == "Dependable Ward"), "{report}");
    assert!(changed.iter().all(|row| row["old"].is_string() && row["old"] != row["new"]), "{report}");
    let together: f64 = changed.iter().map(|row| 1.0 + number(&row["ehp_percent"]) / 100.0).product();
    assert!(is_close(ehp * together, session.stat("TotalEHP").await, 0.005), "{report}");

    assert_eq!(column(&read(&session, "list_tree_specs").await["sets"], "tree_version"), ["0_5"]);
    assert_eq!(read(&session, "get_passive_tree").await["nodes"], old);
    refuses(&session, convert(), "already has the latest version").await;
}

async fn the_review_sets_the_saved_numbers_beside_todays() {
    let session = Session::on(sample_on_older_tree("poe1")).await;
    let edits = json!([
        { "op": "equip_unique", "name": "Kaom's Heart", "variants": ["Pre 3.25.0"] },
        { "op": "add_gem", "gem": "Awakened Spell Echo" },
        { "op": "equip_unique", "name": "Goldrim" },
    ]);
    apply(&session, edits).await;
    let (ehp, saved) =
        (session.stat("TotalEHP").await, regex_lite::Regex::new(r#"<PlayerStat [^>]*"TotalEHP"[^>]*>"#).unwrap());
    let file = xml(&session).await;
    assert!(session.load(&file).await["answer"].is_null());
    let file = saved.replace(&file, format!(r#"<PlayerStat stat="TotalEHP" value="{}"/>"#, 2.0 * ehp));
    assert!(session.load(&*file).await["answer"].as_str().unwrap().contains("(-50%): either the game or PoB"));

    // The comparison is of the build as it was opened.
    apply(&session, json!([{ "op": "unequip_slot", "slot": "Belt" }])).await;
    let since = session.call("analyze_character", json!({ "time_limit_s": 0.1 })).await["since_saved"].take();
    assert_eq!(column(&since["stats"], "stat"), ["DPS", "TotalEHP"]);
    let row = &since["stats"][1];
    assert!(is_close(number(&row["today"]), ehp, 1e-9) && is_close(number(&row["saved"]), 2.0 * ehp, 1e-9), "{since}");
    says(&since["no_longer_obtainable"], "Kaom's Heart (Body Armour): an earlier version");
    says(&since["no_longer_obtainable"], "Awakened Spell Echo: the gem no longer drops");
    assert!(!since.to_string().contains("Goldrim"), "{since}");
}

async fn all_trees_are_converted_at_once() {
    let session = Session::on(sample_on_older_tree("poe1")).await;
    apply(&session, json!([{ "op": "add_tree_spec", "name": "Maps" }, { "op": "add_tree_spec", "name": "Bosses" }]))
        .await;
    apply(&session, json!([{ "op": "switch_tree_spec", "name": "Maps" }, { "op": "convert_tree", "all": true }])).await;
    let trees = read(&session, "list_tree_specs").await["sets"].take();
    assert_eq!(column(&trees, "tree_version"), ["3_28"; 3]);
    assert_eq!(column(&trees, "active"), [false, true, false]);
}

/// Heavy Buffer has come to let damage past the energy shield.
async fn a_passive_that_the_patch_made_lethal_is_refunded() {
    let session =
        Session::on(sample_on_older_tree("poe2").replace(r#"treeVersion="0_4""#, r#"treeVersion="0_1""#)).await;
    let taken = ["Chaos Inoculation", "Heavy Buffer"].map(|node| json!({ "op": "allocate_node", "node": node }));
    apply(&session, json!([{ "op": "set_level", "level": 100 }, { "op": "reset_tree" }, taken[0], taken[1]])).await;
    let ehp = session.stat("TotalEHP").await;
    let report = apply(&session, convert()).await;
    assert!(number(&report["changed_passives"][0]["ehp_percent"]) < -90.0, "{report}");
    assert!(session.stat("TotalEHP").await > 0.7 * ehp, "{report}");
}

async fn what_is_cut_off_is_reconnected_within_the_points() {
    let session = Session::on(shared("poe2/0_2-lich-skeletal-frost-mage-minion.xml")).await;
    let (old, previewed) = (read(&session, "get_passive_tree").await, preview(&session, convert()).await);
    says(&previewed["notes"], "cuts off by 6 passives");
    // Its edits have the refunds already, and get no more.
    let report = apply(&session, previewed["edits"].clone()).await;
    assert_eq!(report["changes"].as_array().unwrap().len(), rows(&previewed, "changes").len());
    assert!(session.stat("DPS").await >= 384_232.0, "{report}");

    let new = read(&session, "get_passive_tree").await;
    assert_eq!(new["points"]["used"], new["points"]["available"]);
    let of_a_set = |tree: &Value| -> Vec<_> {
        let notables = rows(tree, "notables").iter().filter(|node| node["weapon_set"].is_u64());
        notables.map(|node| (node["id"].clone(), node["weapon_set"].clone())).collect()
    };
    assert!(!of_a_set(&old).is_empty() && of_a_set(&old) == of_a_set(&new), "{old} {new}");
}
