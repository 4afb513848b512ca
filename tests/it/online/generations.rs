//! Newer PoB imports characters differently, and knows the game's ids for passives. Shims stand in for it.

use serde_json::{Value, json};

use super::characters::{items, tree};
use crate::support::copy::PobCopy;
use crate::support::{Session, assert_same_stats, sample};

tests![a_newer_importer_gives_the_same_build, with_the_games_ids_a_planner_file_keeps_the_tree];

async fn a_newer_importer_gives_the_same_build() {
    let copy = PobCopy::new().await;
    copy.patch("Classes/ImportTab.lua", |source| {
        let is_older = source.contains("ImportItemsAndSkills(json)");
        if is_older { source + "\n" + include_str!("../../shims/importer.lua") } else { source }
    });
    let (usual, newer) = (Session::warm(), copy.session());
    let mut gear = Vec::new();
    for session in [&usual, &newer] {
        session.call("import_character", json!({ "source": json!([items(), tree()]).to_string() })).await;
        gear.push(session.content("get_items", json!({})).await);
    }
    assert_eq!(gear[1], gear[0]);
    assert_same_stats(&newer.stats().await, &usual.stats().await, "through the newer importer");
}

async fn with_the_games_ids_a_planner_file_keeps_the_tree() {
    let copy = PobCopy::of("poe2").await;
    copy.patch("Classes/PassiveTree.lua", |source| {
        let id = "node.stringId = node.stringId or (node.ascendancyName and 'Ascendancy' or 'node') .. node.skill";
        source.replacen("node.id = node.skill", &format!("node.id = node.skill; {id}"), 1)
    });
    let session = copy.session();
    let own = session.load(sample("poe2")).await;
    let notables = session.call("get_passive_tree", json!({})).await["notables"].take();
    let exported = session.call("export_build", json!({ "format": "planner" })).await;
    let mut plan: Value = serde_json::from_str(exported["planner"].as_str().unwrap()).unwrap();
    let spent = own["points"]["used"].as_u64().unwrap() + own["points"]["ascendancy_used"].as_u64().unwrap();
    assert_eq!(plan["passives"].as_array().unwrap().len() as u64, spent);

    let planned = session.load(plan.to_string()).await;
    assert_eq!(session.call("get_passive_tree", json!({})).await["notables"], notables);
    assert_eq!(planned["points"]["used"], own["points"]["used"]);
    assert!(!planned["warnings"].to_string().contains("Too many"), "{}", planned["warnings"]);

    plan["ascendancy"].take();
    plan["passives"].as_array_mut().unwrap().iter_mut().for_each(|passive| passive["weapon_set"] = json!(1));
    let without_ascendancy = session.load(plan.to_string()).await;
    assert_eq!(without_ascendancy["class"], own["class"]);
    assert_eq!(without_ascendancy["points"]["weapon_set_1_used"], own["points"]["used"]);
}
