//! Random batches of every operation: preview, apply, reload and undo must agree, and on the build
//! that they end in, an edit and its opposite must change nothing.
//! `POB_MCP_SEED` tries other batches.

use std::collections::BTreeSet;

use pathofbuilding_mcp::Job;
use rand::prelude::*;
use serde_json::json;

use super::*;
use crate::support::{assert_same_stats, is_close};

tests![poe1_batches, poe2_batches];

const MOVES_IN_A_BATCH: usize = 6;

async fn poe1_batches() {
    check("poe1", &["set_attribute", "set_rune"]).await;
}

async fn poe2_batches() {
    check("poe2", &["set_mastery", "set_tattoo", "create_cluster_jewel"]).await;
}

/// For each operation, an edit with random arguments, after the edits that it needs.
fn moves(game: &str, rng: &mut StdRng) -> Vec<Value> {
    let level = rng.random_range(60..=100);
    let (number, flag) = (rng.random_range(1..20), rng.random_bool(0.5));
    let mut any =
        |poe1: &[&'static str], poe2: &[&'static str]| *if game == "poe1" { poe1 } else { poe2 }.choose(rng).unwrap();
    let allocate = |node: &str| json!({ "op": "allocate_node", "node": node });
    let group = |gem: &str| json!({ "op": "create_socket_group", "gems": [gem] });
    let near = any(&["Heart of Thunder", "Holy Dominion", "Annihilation"], &["Heavy Buffer", "Melding"]);
    let far =
        any(&["Mind Over Matter", "Elemental Overload", "Heart of Oak"], &["Chaos Inoculation", "Eldritch Battery"]);
    let travel = any(&["4397"], &["1433"]);
    let (socket, flask) =
        (any(&["36634", "61419"], &["61419"]), any(&["Granite Flask", "Jade Flask"], &["Ruby Charm"]));
    let support = any(&["Efficacy", "Innervate", "Multistrike"], &["Unleash", "Pierce I"]);
    let mut moves = vec![
        json!([{ "op": "set_class", "class": any(&["Witch", "Templar"], &["Sorceress", "Witch"]) }]),
        json!([{ "op": "set_class", "class": any(&["Witch"], &["Sorceress"]) },
            { "op": "set_ascendancy", "ascendancy": any(&["Occultist", "Aul Bloodline"], &["Chronomancer", "None"]) }]),
        json!([{ "op": "set_level", "level": level }]),
        json!([{ "op": "allocate_node", "node": near, "weapon_set": if game == "poe2" { 2 } else { 0 } }, allocate(far)]),
        json!([allocate(far), { "op": "allocate_path", "nodes": [far] }, { "op": "allocate_path", "remove": [far] }]),
        json!([allocate(near), { "op": "deallocate_node", "node": near }]),
        json!([{ "op": "set_mastery", "node": 12125, "effect": any(&["+30 to", "Low Life"], &["none"]) }]),
        json!([allocate(travel), { "op": "set_tattoo", "node": travel, "tattoo": "Valako Stormrider" }]),
        json!([allocate(travel), { "op": "set_attribute", "nodes": [travel], "attribute": any(&["str"], &["str", "dex"]) }]),
        json!([{ "op": "reset_tree", "keep_keystones": flag }]),
        json!([{ "op": "create_socket_group", "gems": ["Fireball", support], "set_main": flag, "full_dps": !flag }]),
        json!([group("Frost Bomb"), { "op": "delete_socket_group", "group": "Frost Bomb" }]),
        json!([group("Ice Nova"), { "op": "add_gem", "group": "Ice Nova", "gem": support }]),
        json!([group("Frostbolt"), { "op": "remove_gem", "gem": "Frostbolt" }]),
        json!([group("Contagion"), { "op": "replace_gem", "gem": "Contagion", "with": "Essence Drain", "quality": number }]),
        json!([group("Flameblast"), { "op": "set_gem", "gem": "Flameblast", "level": number }]),
        json!([group("Raise Zombie"), { "op": "set_main_skill", "skill": "Raise Zombie" }]),
        json!([group("Flame Wall"), { "op": "set_playstyle", "skills": [{ "skill": "Flame Wall", "count": number }] }]),
        json!([group("Herald of Thunder"), { "op": "set_group_enabled", "group": "Herald of Thunder", "enabled": flag }]),
        json!([{ "op": "equip_item", "slot": "Ring 1", "text": format!("Rarity: Rare\nLoop\nRuby Ring\n+{level} to maximum Life") }]),
        json!([{ "op": "equip_unique", "name": any(&["The Whispering Ice", "Kaom's Heart"], &["Goldrim", "Wanderlust"]) }]),
        json!([{ "op": "create_rare", "slot": "Ring 2", "base": "Gold Ring", "mods": ["+20% to Fire Resistance"] },
            { "op": "unequip_slot", "slot": "Ring 2" }]),
        json!([{ "op": "create_flask", "base": flask }, { "op": "set_flask_active", "slot": flask, "active": flag }]),
        json!([allocate(socket), { "op": "equip_timeless", "seed": if game == "poe1" { 10_000 + level } else { 100 + level }, "conqueror": any(&["Kaom"], &["Vorana"]), "socket": socket }]),
        json!([{ "op": "create_cluster_jewel", "socket": 7960, "enchant": "affliction_lightning_damage", "notables": ["Storm Drinker"] }]),
        json!([{ "op": "create_rare", "slot": "Amulet", "base": "Jade Amulet" },
            { "op": "anoint", "node": any(&["Heart of Oak", "Whispers of Doom"], &["Heavy Buffer", "Melding"]) }]),
        json!([{ "op": "create_rare", "slot": "Helmet", "base": any(&["Iron Hat"], &["Jade Tiara"]) },
            { "op": "set_rune", "slot": "Helmet", "rune": "Desert Rune" }]),
        json!([{ "op": "set_config", "key": "enemyIsBoss", "value": any(&["None", "Uber"], &["None", "Pinnacle"]) },
            { "op": "set_config", "key": "enemyLevel", "value": if flag { json!(60 + number) } else { Value::Null } }]),
        json!([{ "op": "add_custom_mod", "text": format!("{number}% more Damage\n+{level} to Strength") },
            { "op": "remove_custom_mod", "text": "more Damage" }]),
        json!([{ "op": "set_notes", "text": format!("<{level}>"), "append": flag }]),
        json!([{ "op": "create_rare", "slot": "Belt", "base": "Heavy Belt" },
            { "op": "edit_item", "slot": "Belt", "add": [format!("FireResist{}", 1 + number % 8)] }]),
        json!([{ "op": "add_loadout", "name": format!("Level {level}, {number}"), "activate": flag }]),
        json!([{ "op": "switch_loadout", "name": 1 }]),
        json!([{ "op": "swap_weapons" }]),
    ];
    for kind in ["tree_spec", "item_set", "skill_set", "config_set"] {
        let edit = |verb, name| json!({ "op": format!("{verb}_{kind}"), "name": name });
        let rename = json!({ "op": format!("rename_{kind}"), "name": "Third", "new_name": "Gone" });
        moves.push(json!([edit("add", "Second"), edit("switch", "Second")]));
        moves.push(json!([edit("add", "Third"), rename, edit("delete", "Gone")]));
    }
    moves.shuffle(rng);
    // The other moves name passives of the latest tree.
    moves.insert(0, json!([{ "op": "convert_tree" }]));
    moves
}

async fn all_operations(session: &Session) -> BTreeSet<String> {
    let message = session.error("compare_changes", json!({ "edits": [{ "op": "?" }] })).await;
    let (_, listed) = message.split_once("Operations: ").unwrap();
    listed.trim_end_matches('.').split(", ").map(str::to_owned).collect()
}

/// `lacking` are the operations that this game must refuse.
async fn check(game: &str, lacking: &[&str]) {
    let seed = std::env::var("POB_MCP_SEED").map_or(1, |seed| seed.parse().unwrap());
    let session = Session::on(sample_on_older_tree(game)).await;
    let witness = Session::warm();
    let (mut applied, mut history, mut refusals) = (BTreeSet::new(), Vec::new(), Vec::new());

    for batch in moves(game, &mut StdRng::seed_from_u64(seed)).chunks(MOVES_IN_A_BATCH) {
        let mut edits: Vec<_> = batch.iter().flat_map(|edits| edits.as_array().unwrap().clone()).collect();
        let before = (xml(&session).await, session.stats().await);
        let watched: Vec<_> = ["DPS", "TotalEHP", "Life"]
            .into_iter()
            .chain(before.1.as_object().unwrap().keys().step_by(6).map(String::as_str))
            .collect();
        let previewed = loop {
            let arguments = json!({ "edits": edits, "stats": watched });
            let error = match session.app.call("compare_changes", arguments, Job::default()).await {
                Ok(reply) => break reply.value,
                Err(error) => error,
            };
            assert!(session.error("apply_changes", json!({ "edits": edits })).await.starts_with(&error.message));
            let number =
                error.message.strip_prefix("Edit ").and_then(|rest| rest.split(' ').next()?.parse::<usize>().ok());
            edits.remove(number.unwrap_or_else(|| panic!("{error} in {}", json!(edits))) - 1);
            refusals.push(error.message);
        };
        assert_eq!(xml(&session).await, before.0, "a preview changed the build");

        let what = format!("seed {seed}, {}", json!(edits));
        let report = apply(&session, json!(edits)).await;
        let after = session.stats().await;
        for row in previewed["changes"].as_array().unwrap() {
            let kept = after[row["stat"].as_str().unwrap()].as_f64().unwrap_or_default();
            assert!(is_close(row["after"].as_f64().unwrap(), kept, 1e-9), "{row} is not {kept}: {what}");
        }
        for field in ["notes", "points_spent", "new_warnings", "basis"] {
            assert_eq!(report[field], previewed[field], "{what}");
        }
        witness.load(session.code().await).await;
        assert_same_stats(&witness.stats().await, &after, &what);
        applied.extend(edits.iter().map(|edit| edit["op"].as_str().unwrap().to_owned()));
        history.push(before);
    }

    witness.load(xml(&session).await).await;
    assert_eq!(super::there_and_back::faults(&witness, true).await, [""; 0], "seed {seed}");

    while let Some((text, stats)) = history.pop() {
        read(&session, "undo_last_change").await;
        assert_eq!(xml(&session).await, text);
        assert_same_stats(&session.stats().await, &stats, "after undo");
    }
    let all = all_operations(&session).await;
    let never_applied: BTreeSet<_> = all.difference(&applied).map(String::as_str).collect();
    assert_eq!(never_applied, lacking.iter().copied().collect(), "{refusals:#?}");
}
