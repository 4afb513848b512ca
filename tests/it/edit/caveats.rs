//! Where PoB's arithmetic is right and would still mislead: what it overcounts, ignores or compares unevenly.

use serde_json::json;

use super::*;
use crate::support::is_close;

tests![
    gems_without_a_socket_take_the_place_of_the_dps,
    an_edit_past_an_items_limit_is_refused,
    a_passive_that_pob_cannot_parse_is_reported_and_kept,
    a_local_line_needs_its_slot,
    a_slot_is_weighed_by_the_affixes_that_roll_there,
    the_first_line_names_each_lost_resistance_and_flasks_that_lapse,
    an_old_tree_is_named_and_its_grafts_are_not_advised,
    both_sides_face_the_same_enemy,
    a_conversion_keeps_an_automatic_level,
];

fn sample_text(game: &str) -> String {
    std::fs::read_to_string(sample(game)).unwrap()
}

#[track_caller]
fn answer(report: &Value) -> &str {
    report["answer"].as_str().unwrap()
}

async fn gems_without_a_socket_take_the_place_of_the_dps() {
    let kaoms = json!([{ "op": "equip_unique", "name": "Kaom's Heart" }]);
    let session = Session::on(sample("poe1")).await;
    let report = preview(&session, kaoms.clone()).await;
    assert!(answer(&report).starts_with("Loses Arc, as Kaom's Heart") && !answer(&report).contains("DPS"), "{report}");
    assert!(answer(&apply(&session, kaoms.clone()).await).contains("Loses Arc"));
    says(&read(&session, "get_warnings").await["warnings"], "No socket for Arc");
    let unrelated = preview(&session, json!([{ "op": "add_custom_mod", "text": "10% more Damage" }])).await;
    assert!(answer(&unrelated).starts_with("DPS +10%"), "{unrelated}");

    let session = Session::on(sample("poe1")).await;
    let unlinked = "Rarity: Rare\nRag\nVaal Regalia\nSockets: B-B-B B-B-R\nImplicits: 0";
    for (edit, words) in [
        (json!({ "op": "unequip_slot", "slot": "Helmet" }), "Loses Wrath, as Helmet is empty."),
        (json!({ "op": "equip_item", "text": unlinked }), "Loses 2 gems of Arc"),
    ] {
        let report = preview(&session, json!([edit])).await;
        assert!(answer(&report).starts_with(words), "{report}");
    }
    let imbued = preview(&session, json!([{ "op": "add_gem", "gem": "Efficacy", "level": 1 }])).await;
    assert!(answer(&imbued).starts_with("DPS"), "{imbued}");
    let in_no_slot = Session::on(sample_text("poe1").replace(" slot=\"Body Armour\"", "")).await;
    assert!(answer(&preview(&in_no_slot, kaoms).await).starts_with("Loses 1 gem of Arc"));
}

async fn an_edit_past_an_items_limit_is_refused() {
    let session = Session::on(sample("poe1")).await;
    let allocate = |node: u32| json!({ "op": "allocate_node", "node": node });
    let timeless =
        |socket: u32| json!({ "op": "equip_timeless", "seed": 10_000, "conqueror": "Kaom", "socket": socket });
    apply(&session, json!([allocate(36634), allocate(61419), timeless(36634)])).await;
    refuses(&session, json!([timeless(61419)]), "Timeless jewels are limited to 1").await;
    // The text of this one does not state its limit.
    let eye = |slot: u32| json!({ "op": "equip_item", "slot": slot.to_string(), "text": "Rarity: Unique\nWatcher's Eye\nPrismatic Jewel\n5% increased maximum Life" });
    refuses(&session, json!([eye(36634), eye(61419)]), "Watcher's Eye is limited to 1").await;
    apply(&session, json!([timeless(61419), { "op": "unequip_slot", "slot": "36634" }])).await;

    let ignoring = |value: bool| json!({ "op": "set_config", "key": "ignoreJewelLimits", "value": value });
    apply(&session, json!([ignoring(true), timeless(36634)])).await;
    let past = Session::on(xml(&session).await.replace("ignoreJewelLimits", "conditionMoving")).await;
    says(&read(&past, "get_warnings").await["warnings"], "Timeless jewels are limited to 1, with 2 in");
    apply(&past, json!([{ "op": "set_level", "level": 80 }])).await;
}

async fn a_passive_that_pob_cannot_parse_is_reported_and_kept() {
    let session = Session::on(sample("poe1")).await;
    let edits = json!([
        { "op": "set_level", "level": 100 },
        { "op": "create_cluster_jewel", "socket": 7960, "enchant": "affliction_lightning_damage", "notables": ["Storm Drinker"] },
        { "op": "create_cluster_jewel", "enchant": "affliction_projectile_damage", "notables": ["Follow-Through"] },
        { "op": "allocate_node", "node": "Follow-Through" },
    ]);
    says(&apply(&session, edits).await["new_warnings"], "Follow-Through");
    let tree = read(&session, "get_passive_tree").await;
    let notable = tree["notables"].as_array().unwrap().iter().find(|node| node["name"] == "Follow-Through").unwrap();
    assert_eq!(notable["unsupported"], notable["stats"]);

    let refunds = session.call("rank_passives", json!({ "mode": "remove", "limit": 100 })).await;
    assert!(!column(&refunds["results"], "name").contains(&&json!("Follow-Through")), "{refunds}");
    let respec = json!({ "max_respec": 30, "guards": false, "max_calculations": 250, "apply": true });
    assert!(session.call("optimize_passive_tree", respec).await["edits"][0].is_object());
    assert!(read(&session, "get_passive_tree").await["nodes"].as_array().unwrap().contains(&notable["id"]));
}

async fn a_local_line_needs_its_slot() {
    let session = Session::on(sample("poe1")).await;
    let (socketed, either) = ("+1 to Level of Socketed Gems", "100% increased Energy Shield");
    refuses(&session, json!([{ "op": "add_custom_mod", "text": socketed }]), "Give the `slot`").await;
    assert!(session.error("get_stat_weights", json!({ "mods": [socketed] })).await.contains("Give the `slot`"));

    let before = session.stats().await;
    let weights = session.call("get_stat_weights", json!({ "mods": [socketed], "slot": "body armour" })).await;
    let on_body = |op: &str| json!([{ "op": op, "text": socketed, "slot": "Body Armour" }]);
    let percent =
        100.0 * gain(&apply(&session, on_body("add_custom_mod")).await, "DPS") / before["DPS"].as_f64().unwrap();
    assert!(
        percent > 5.0 && is_close(weights["results"][0]["gain_percent"].as_f64().unwrap(), percent, 1e-6),
        "{weights}"
    );
    apply(&session, on_body("remove_custom_mod")).await;
    crate::support::assert_same_stats(&session.stats().await, &before, "without the line");

    let global = preview(&session, json!([{ "op": "add_custom_mod", "text": either }])).await;
    assert!(answer(&global).contains("counted as global. It would be local on: Weapon 2, Helmet"), "{global}");
    let weights = session.call("get_stat_weights", json!({ "mods": [either, "+10 to Strength"] })).await;
    assert_eq!(weights["caution"].as_str().unwrap().matches("counted as global").count(), 1, "{weights}");
}

async fn an_old_tree_is_named_and_its_grafts_are_not_advised() {
    let session = Session::on(sample_on_older_tree("poe1")).await;
    says(&read(&session, "get_warnings").await["warnings"], "old passive tree 3.27, and the game is at 3.28");
    let graft = "Rarity: Rare\nOld Limb\nMolten Xophgraft\nImplicits: 0\n+50 to maximum Life";
    let offered = session.call("choose_best_gear", json!({ "items": [graft] })).await;
    assert!(answer(&offered).starts_with("Keep what you wear"), "{offered}");
    assert!(offered["basis"].as_str().unwrap().contains("older than today's 3.28"));
    assert!(session.error("design_rare", json!({ "slot": "Graft 1" })).await.contains("Today's game has no Graft 1"));

    assert!(gain(&apply(&session, json!([{ "op": "equip_item", "text": graft }])).await, "Life") > 0.0);
    let report = apply(&session, json!([{ "op": "convert_tree" }])).await;
    says(&report["notes"], "no longer count: Old Limb, Molten Xophgraft (Graft 1)");
    says(&report["resolved_warnings"], "old passive tree");
}

async fn both_sides_face_the_same_enemy() {
    for game in ["poe1", "poe2"] {
        let session = Session::on(sample(game)).await;
        let config = |key: &str, value: Value| json!({ "op": "set_config", "key": key, "value": value });
        let boss = xml(&session).await;
        apply(&session, json!([config("enemyIsBoss", json!("None")), config("enemyLevel", Value::Null)])).await;
        let (high, lower) = (xml(&session).await, json!([{ "op": "set_level", "level": 40 }]));
        let fair = json!({ "given": [config("enemyLevel", json!(40))], "edits": lower });
        let fair = gain(&session.call("compare_changes", fair).await, "TotalEHP");
        assert!(fair < 0.0 && is_close(gain(&apply(&session, lower).await, "TotalEHP"), fair, 1e-6), "{game}");

        let compared = session.call("compare_builds", json!({ "other": high })).await;
        let ehp = compared["stats"].as_array().unwrap().iter().find(|row| row["stat"] == "TotalEHP").unwrap();
        assert!(is_close(ehp["this"].as_f64().unwrap() - ehp["other"].as_f64().unwrap(), fair, 1e-6), "{compared}");
        let against_boss = session.call("compare_builds", json!({ "other": boss })).await;
        assert_eq!(against_boss["stats"], compared["stats"], "{game}");

        assert!(gain(&read(&session, "undo_last_change").await, "TotalEHP") > 0.0);
        assert_ne!(gain(&preview(&session, json!([config("enemyLevel", json!(40))])).await, "TotalEHP"), 0.0);
    }
}

async fn a_conversion_keeps_an_automatic_level() {
    let old = sample_text("poe2").replace("0_5", "0_1").replace("AutoMode=\"false\"", "AutoMode=\"true\"");
    let session = Session::on(old).await;
    let far = ["Chaos Inoculation", "Eldritch Battery", "Mind Over Matter"];
    apply(&session, json!(far.map(|node| json!({ "op": "allocate_node", "node": node })))).await;
    let level = read(&session, "get_build_summary").await["level"].clone();
    let report = apply(&session, json!([{ "op": "convert_tree" }])).await;
    says(&report["notes"], &format!("Fixed the level at {level}"));
    assert_eq!(read(&session, "get_build_summary").await["level"], level);
}

async fn a_slot_is_weighed_by_the_affixes_that_roll_there() {
    let session = Session::on(sample("poe1")).await;
    apply(&session, json!([{ "op": "create_rare", "slot": "Ring 1", "base": "Iron Ring" }])).await;
    let weighed =
        session.call("get_stat_weights", json!({ "slot": "Ring 1", "limit": 200 })).await["results"].to_string();
    assert!(weighed.contains("increased Cast Speed") && !weighed.contains("Level of all"), "{weighed}");
}

async fn the_first_line_names_each_lost_resistance_and_flasks_that_lapse() {
    let session = Session::on(sample("poe1")).await;
    let lower = json!([{ "op": "add_custom_mod", "text": "-90% to all Elemental Resistances" }]);
    let report = preview(&session, lower).await;
    assert!(["Fire", "Cold", "Lightning"].iter().all(|element| answer(&report).contains(element)), "{report}");

    let flask = "Rarity: MAGIC\nGranite Flask\nImplicits: 0\nGains no Charges during Effect";
    let edits = json!([
        { "op": "equip_unique", "name": "Mageblood" },
        { "op": "equip_item", "slot": "Flask 3", "text": flask },
        { "op": "set_flask_active", "slot": "Flask 3", "active": true },
    ]);
    assert!(!apply(&session, edits).await.to_string().contains("Nothing keeps up"));
    let report = preview(&session, json!([{ "op": "equip_unique", "name": "Headhunter" }])).await;
    assert!(answer(&report).contains("as always up: Flask 3."), "{report}");
}
