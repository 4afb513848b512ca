//! An edit and its opposite leave every stat as it was.

use serde_json::json;

use super::*;
use crate::support::{differences_in_stats, shared_builds};

tests![
    granted_skills_and_what_hangs_on_items_come_back,
    poe2_items_and_sets_come_back,
    a_jewel_that_connects_its_own_socket_comes_back,
    a_choice_made_in_between_stands,
    a_title_that_resembles_a_loadouts_mark_switches_no_other_set;
    shared: players_poe1_builds, players_poe2_builds];

/// Each switch to another set or tree, and each worn item's removal, with the edit that takes it back.
async fn opposites(session: &Session) -> Vec<[Value; 2]> {
    let mut pairs = Vec::new();
    for (kind, tool, field) in [
        ("item_set", "list_item_sets", "sets"),
        ("skill_set", "get_skills", "skill_sets"),
        ("tree_spec", "list_tree_specs", "sets"),
    ] {
        let rows = read(session, tool).await[field].as_array().unwrap().clone();
        let switch = |row: &Value| json!({ "op": format!("switch_{kind}"), "name": row["id"] });
        let (active, others): (Vec<_>, Vec<_>) = rows.iter().partition(|row| row["active"] == true);
        pairs.extend(others.into_iter().map(|other| [switch(other), switch(active[0])]));
    }
    let items = session.call("get_items", json!({ "limit": 1 })).await;
    assert!(items["truncated"].is_null());
    for worn in items["items"].as_array().unwrap() {
        let back = json!({ "op": "equip_item", "slot": worn["slot"], "item": worn["id"] });
        pairs.push([json!({ "op": "unequip_slot", "slot": worn["slot"] }), back]);
    }
    pairs
}

/// What differs after each of `opposites`, made in two batches, and if asked also in one.
pub async fn faults(session: &Session, in_one_too: bool) -> Vec<String> {
    let (before, mut faults) = (session.stats().await, Vec::new());
    for [there, back] in opposites(session).await {
        let in_one = in_one_too.then(|| vec![json!([there, back])]);
        for batches in [vec![json!([there]), json!([back])]].into_iter().chain(in_one) {
            for edits in &batches {
                apply(session, edits.clone()).await;
            }
            if let Some(first) = differences_in_stats(&session.stats().await, &before).first() {
                faults.push(format!("{}: {first}", json!(batches)));
                for _ in &batches {
                    read(session, "undo_last_change").await;
                }
            }
        }
    }
    faults
}

/// The sample with a main skill that its staff grants, jewels that hold passives, an abyss jewel, and second sets.
async fn tangled() -> Session {
    let session = Session::on(sample("poe1")).await;
    let jewel = "Rarity: Rare\nEye\nHypnotic Eye Jewel\n+40 to maximum Life";
    let edits = json!([
        { "op": "add_item_set", "name": "Wand" }, { "op": "add_tree_spec", "name": "Plain" },
        { "op": "equip_unique", "name": "The Whispering Ice" },
        { "op": "equip_unique", "name": "Death's Oath" },
        { "op": "create_socket_group", "gems": ["Fireball", "Efficacy"] },
        { "op": "set_main_skill", "skill": "Icestorm" },
        { "op": "set_group_enabled", "group": "Death Aura", "enabled": false },
        { "op": "add_skill_set", "name": "Empty", "copy": false },
        { "op": "create_rare", "slot": "Belt", "base": "Stygian Vise" },
        { "op": "equip_item", "slot": "Belt Abyssal Socket 1", "text": jewel },
        { "op": "create_cluster_jewel", "socket": 7960, "enchant": "affliction_lightning_damage", "notables": ["Storm Drinker"] },
        { "op": "allocate_node", "node": "Storm Drinker" },
    ]);
    apply(&session, edits).await;
    session
}

async fn granted_skills_and_what_hangs_on_items_come_back() {
    let session = tangled().await;
    assert_eq!(faults(&session, true).await, [""; 0]);
    let groups = read(&session, "get_skills").await["groups"].clone();

    let away = apply(&session, json!([{ "op": "switch_item_set", "name": "Wand" }])).await;
    assert!(away["answer"].as_str().unwrap().contains("The main skill changes from Icestorm to Arc."), "{away}");
    // What is remembered goes with the build.
    session.load(xml(&session).await).await;
    let back = apply(&session, json!([{ "op": "switch_item_set", "name": 1 }])).await;
    assert!(back["answer"].as_str().unwrap().contains("from Arc to Icestorm."), "{back}");
    assert_eq!(read(&session, "get_skills").await["groups"], groups);

    let jewel = session.call("get_items", json!({ "filter": "Abyssal" })).await["items"][0]["id"].clone();
    apply(
        &session,
        json!([{ "op": "create_rare", "slot": "Helmet", "base": "Iron Hat", "mods": ["Has 1 Abyssal Socket"] }]),
    )
    .await;
    let also_in_helmet = format!("<Slot name=\"Helmet Abyssal Socket 1\" itemId=\"{jewel}\"/></ItemSet>");
    let worn_twice =
        xml(&session).await.replace("itemId=\"9\"", "itemId=\"8\"").replacen("</ItemSet>", &also_in_helmet, 1);
    assert_eq!(faults(&Session::on(worn_twice).await, false).await, [""; 0]);
}

async fn poe2_items_and_sets_come_back() {
    let session = Session::on(sample("poe2")).await;
    let edits = json!([
        { "op": "add_item_set", "name": "Bare", "copy": false }, { "op": "add_skill_set", "name": "None", "copy": false },
        { "op": "create_rare", "slot": "Weapon 1", "base": "Withered Wand", "mods": ["Grants Skill: Level 10 Chaos Bolt"] },
        { "op": "set_main_skill", "skill": "Chaos Bolt" },
    ]);
    apply(&session, edits).await;
    assert_eq!(faults(&session, true).await, [""; 0]);
}

async fn a_jewel_that_connects_its_own_socket_comes_back() {
    let jewel = "Rarity: Unique\nSplit Personality\nRuby\nImplicits: 0\nCan Allocate Passive Skills from the Sorceress's starting point";
    let session = Session::on(sample("poe2")).await;
    apply(&session, json!([{ "op": "allocate_node", "node": 61419 }, { "op": "equip_item", "text": jewel }])).await;
    apply(&session, json!([{ "op": "set_class", "class": "Ranger" }])).await;
    let pairs = opposites(&session).await;
    let [off, _] = pairs.iter().find(|[there, _]| there["slot"] == "Jewel 61419").unwrap();
    says(&preview(&session, json!([off])).await["notes"], "Jewels that lost their socket: Split Personality");
    assert_eq!(faults(&session, false).await, [""; 0]);
}

async fn a_choice_made_in_between_stands() {
    let session = tangled().await;
    let pairs = opposites(&session).await;
    let pair = |slot: &str| pairs.iter().find(|[there, _]| there["slot"] == slot).unwrap();
    let ([no_staff, staff], [no_jewel, jewel]) = (pair("Weapon 1"), pair("Jewel 7960"));
    apply(&session, json!([no_staff, no_jewel])).await;
    let choices =
        json!([{ "op": "set_main_skill", "skill": "Fireball" }, { "op": "allocate_node", "node": "Heart of Oak" }]);
    apply(&session, choices).await;
    let report = apply(&session, json!([staff, jewel])).await;
    assert!(
        report["basis"].as_str().unwrap().contains("Main skill: Fireball") && report["points_spent"] == 0,
        "{report}"
    );
}

async fn a_title_that_resembles_a_loadouts_mark_switches_no_other_set() {
    let session = Session::on(sample("poe1")).await;
    let edits = json!([
        { "op": "rename_tree_spec", "name": 1, "new_name": "Maps {3}" },
        { "op": "rename_skill_set", "name": 1, "new_name": "Maps {3}" },
        { "op": "add_skill_set", "name": "Act 3", "copy": false },
    ]);
    apply(&session, edits).await;
    assert_eq!(faults(&session, true).await, [""; 0]);
    let report = apply(&session, json!([{ "op": "switch_skill_set", "name": "Act 3" }])).await;
    says(&report["notes"], "PoB's own window takes these sets' titles for a loadout");
    assert_eq!(read(&session, "get_skills").await["groups"], json!([]));
}

async fn players_builds(folder: &str, step: usize) {
    let mut found = Vec::new();
    for path in shared_builds(folder, step) {
        let faults = faults(&Session::on(&path).await, false).await;
        found.extend(faults.iter().map(|fault| format!("{}: {fault}", path.display())));
    }
    assert!(found.is_empty(), "{}", found.join("\n"));
}

async fn players_poe1_builds() {
    players_builds("poe1", 100).await;
}

async fn players_poe2_builds() {
    players_builds("poe2", 100).await;
    // It has hundreds of sets and items, and so takes minutes.
    if std::env::var_os("POB_MCP_ALL_BUILDS").is_some() {
        players_builds("large", 1).await;
    }
}
