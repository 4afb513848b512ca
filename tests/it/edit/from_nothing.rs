//! Whole builds, made through tool calls alone.

use serde_json::json;

use super::*;
use crate::support::assert_same_stats;

tests![an_arc_elementalist, a_spark_stormweaver];

fn allocate(nodes: &[&str]) -> Value {
    nodes.iter().map(|node| json!({ "op": "allocate_node", "node": node })).collect()
}

fn rare(slot: &str, base: &str, mods: &[&str]) -> Value {
    json!({ "op": "create_rare", "slot": slot, "base": base, "mods": mods, "strict": true })
}

async fn assert_its_code_gives_the_same_numbers(session: &Session) {
    let fresh = Session::fresh();
    fresh.load(session.code().await).await;
    assert_same_stats(&fresh.stats().await, &session.stats().await, "in a fresh engine");
}

async fn an_arc_elementalist() {
    let session = Session::warm();
    session.call("new_build", json!({ "game": "poe1", "ascendancy": "Elementalist", "level": 95 })).await;
    let ascendancy = ["Shaper of Storms", "Mastermind of Discord", "Heart of Destruction"];
    let notables = ["Heart of Thunder", "Cruel Preparation", "Purity of Flesh", "Holy Dominion", "Elemental Overload"];
    apply(&session, allocate(&[&ascendancy[..], &notables].concat())).await;
    let resistances = ["+45% to Fire Resistance", "+45% to Cold Resistance", "+45% to Lightning Resistance"];
    let gems =
        ["Arc", "Spell Echo", "Lightning Penetration", "Added Lightning Damage", "Inspiration", "Elemental Focus"];
    let edits = json!([
        { "op": "equip_unique", "name": "Tabula Rasa" },
        rare("Helmet", "Hubris Circlet", &resistances),
        rare("Gloves", "Sorcerer Gloves", &resistances),
        rare("Boots", "Sorcerer Boots", &resistances),
        rare("Amulet", "Onyx Amulet", &["+50 to Strength", "+50 to Dexterity", "+80 to maximum Life"]),
        { "op": "create_socket_group", "gems": gems, "slot": "Body Armour" },
        { "op": "create_socket_group", "gems": ["Wrath"], "slot": "Helmet" },
        { "op": "set_mastery", "node": "Life Mastery", "effect": "+30 to maximum Life" },
    ]);
    apply(&session, edits).await;

    let summary = read(&session, "get_build_summary").await;
    assert_eq!([&summary["ascendancy"], &summary["main_skill"]["name"]], ["Elementalist", "Arc"]);
    assert_eq!(summary["level"], 95);
    assert_eq!(summary["main_skill"]["supports"].as_array().unwrap().len(), 5);
    assert!(summary["dps"].as_f64().unwrap() > 10_000.0);
    for element in ["FireResist", "ColdResist", "LightningResist"] {
        assert_eq!(session.stat(element).await, 75.0, "{element}");
    }
    assert!(read(&session, "list_item_slots").await.to_string().contains("Tabula Rasa"));
    assert_its_code_gives_the_same_numbers(&session).await;
}

async fn a_spark_stormweaver() {
    let session = Session::warm();
    session.call("new_build", json!({ "game": "poe2", "ascendancy": "Stormweaver", "level": 90 })).await;
    apply(&session, allocate(&["Raw Power", "Constant Gale"])).await;
    let edits = json!([
        { "op": "allocate_node", "node": "Practiced Signs", "weapon_set": 1 },
        { "op": "allocate_node", "node": "Potent Incantation", "weapon_set": 2, "attribute": "Intelligence" },
        rare("Weapon 1", "Attuned Wand", &["80% increased Spell Damage"]),
        rare("Body Armour", "Altar Robe", &["+100 to maximum Life", "+30% to Fire Resistance"]),
        { "op": "create_socket_group", "gems": ["Spark", "Rapid Casting II", "Lightning Penetration"] },
        { "op": "create_socket_group", "gems": ["Archmage"] },
    ]);
    apply(&session, edits).await;

    let summary = read(&session, "get_build_summary").await;
    assert_eq!(summary["main_skill"]["supports"], json!(["Rapid Casting II", "Lightning Penetration"]));
    for set in ["weapon_set_1_used", "weapon_set_2_used"] {
        assert!(summary["points"][set].as_u64().unwrap() > 0, "{set}");
    }
    assert_eq!([session.stat("Spirit").await, session.stat("SpiritUnreserved").await], [100.0, 0.0]);
    assert_its_code_gives_the_same_numbers(&session).await;
}
