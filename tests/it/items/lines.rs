//! `edit_item`, and the colours of sockets.

use serde_json::{Value, json};

use super::{apply, has, refuses, worn};
use crate::support::{Session, sample};

tests![
    one_line_changes_and_the_rest_stays,
    implicits_corruptions_and_enchantments_replace_their_own_kind,
    what_cannot_exist_is_refused,
    new_items_get_the_colours_of_their_gems_and_a_mismatch_is_a_warning,
    a_ring_without_a_slot_is_tried_in_both,
];

fn edit(slot: &str, mut changes: Value) -> Value {
    (changes["op"], changes["slot"]) = (json!("edit_item"), json!(slot));
    changes
}

/// The lines that the edit takes off the item, and those that it puts on, without its defences.
async fn changed(session: &Session, slot: &str, changes: Value) -> [Vec<String>; 2] {
    let before = worn(session, slot).await;
    apply(session, edit(slot, changes)).await;
    let after = worn(session, slot).await;
    [(&before, &after), (&after, &before)].map(|(own, other)| {
        let is_derived = |line: &str| ["Energy", "Implicits:", "LevelReq:"].iter().any(|start| line.starts_with(start));
        own.lines()
            .filter(|line| !is_derived(line) && other.lines().all(|kept| kept != *line))
            .map(String::from)
            .collect()
    })
}

async fn one_line_changes_and_the_rest_stays() {
    let session = Session::on(sample("poe1")).await;
    let helmet = async |changes| changed(&session, "Helmet", changes).await;
    assert_eq!(
        helmet(json!({ "add": "45% TO COLD RESISTANCE" })).await,
        [["+35% to Cold Resistance"], ["+45% to Cold Resistance"]]
    );
    let swap = json!({ "remove": "lightning", "add": "+30% to Fire Resistance (crafted)", "kind": "bench" });
    refuses(&session, edit("Helmet", swap), "has no line like").await;
    assert_eq!(helmet(json!({ "remove": "lightning" })).await, [vec!["+32% to Lightning Resistance"], vec![]]);
    let craft = json!({ "add": "+30% to Fire Resistance (crafted)", "kind": "bench" });
    assert_eq!(helmet(craft).await, [vec![], vec!["{crafted}+30% to Fire Resistance"]]);
    let other = json!({ "add": "+28 to Strength", "kind": "crafted" });
    assert_eq!(helmet(other).await, [["{crafted}+30% to Fire Resistance"], ["{crafted}+28 to Strength"]]);
    let shield = session.stat("EnergyShield").await;
    assert_eq!(helmet(json!({ "quality": 28 })).await[1], ["Quality: 28"]);
    assert!(session.stat("EnergyShield").await > shield);

    apply(&session, json!({ "op": "equip_unique", "name": "Goldrim" })).await;
    assert_eq!(
        helmet(json!({ "add": "+40% to all Elemental Resistances" })).await[1],
        ["+40% to all Elemental Resistances"]
    );
}

async fn implicits_corruptions_and_enchantments_replace_their_own_kind() {
    let session = Session::on(sample("poe1")).await;
    let gloves = async |changes| changed(&session, "Gloves", changes).await;
    let speed = |percent: u32| json!({ "add": format!("{percent}% increased Attack Speed"), "kind": "eldritch" });
    assert_eq!(gloves(speed(8)).await[1], ["Searing Exarch Item", "{exarch}8% increased Attack Speed"]);
    assert_eq!(
        gloves(speed(11)).await,
        [["{exarch}8% increased Attack Speed"], ["{exarch}11% increased Attack Speed"]]
    );
    assert_eq!(gloves(json!({ "remove": "attack speed" })).await[0].len(), 2);

    let own = worn(&session, "Ring 1").await;
    let corruption = json!({ "add": "Cannot be Poisoned" });
    let [gone, new] = changed(&session, "Ring 1", corruption).await;
    assert!(
        gone[0].ends_with("to maximum Life") && new == ["Cannot be Poisoned", "Corrupted"],
        "{own}\n{gone:?} {new:?}"
    );
    has(&apply(&session, edit("Ring 1", json!({ "remove": "poisoned" }))).await, "this takes another item");
    has(&worn(&session, "Ring 1").await, "Implicits: 1\n+25 to maximum Life");

    let armour = async |id: &str| changed(&session, "Body Armour", json!({ "add": id })).await;
    assert_eq!((armour("Harvest1").await[1].len(), armour("Harvest2").await.map(|lines| lines.len())), (2, [1, 1]));

    let session = Session::on(sample("poe2")).await;
    let [gone, new] =
        changed(&session, "Amulet", json!({ "add": "+1 to Level of all Skills", "kind": "corruption" })).await;
    assert!(gone.is_empty() && new == ["{enchant}+1 to Level of all Skills", "Corrupted"], "{gone:?} {new:?}");
}

async fn what_cannot_exist_is_refused() {
    let session = Session::on(sample("poe1")).await;
    apply(&session, json!({ "op": "equip_unique", "name": "Wanderlust" })).await;
    for (slot, changes, reason) in [
        ("Helmet", json!({}), "Give lines to `add`"),
        ("Helmet", json!({ "add": "30% increased Movement Speed" }), "cannot have"),
        ("Helmet", json!({ "add": "+300 to maximum Life" }), "No tier on Hubris Circlet gives"),
        ("Helmet", json!({ "add": ["FireResist3", "Intelligence3"] }), "has room for 3 suffix modifiers"),
        ("Helmet", json!({ "remove": "resistance" }), "could be any of"),
        ("Helmet", json!({ "quality": 31 }), "at most 30% quality"),
        ("Helmet", json!({ "sockets": "B-B-B-B-B" }), "at most 4 sockets"),
        ("Helmet", json!({ "sockets": "blue" }), "has the letters"),
        ("Gloves", json!({ "add": "8% increased Attack Speed" }), "affix, corruption, implicit"),
        (
            "Gloves",
            json!({ "add": ["IncreasedAttackSpeedEldritchImplicit1", "IncreasedAttackSpeedEldritchImplicit2"] }),
            "one group",
        ),
        ("Ring 1", json!({ "remove": "life", "kind": "implicit" }), "Every Coral Ring has"),
        ("Ring 1", json!({ "quality": 20 }), "at most 0% quality"),
        ("Boots", json!({ "add": "IncreasedLife3" }), "neither rare nor magic"),
        ("Boots", json!({ "remove": "Movement Speed" }), "Every Wanderlust has"),
        ("Flask 5", json!({ "quality": 20 }), "is empty"),
    ] {
        refuses(&session, edit(slot, changes), reason).await;
    }
}

async fn new_items_get_the_colours_of_their_gems_and_a_mismatch_is_a_warning() {
    let session = Session::on(sample("poe1")).await;
    let warnings = async || session.call("get_warnings", json!({})).await.to_string();
    for new in [
        json!({ "op": "equip_unique", "name": "Belly of the Beast" }),
        json!({ "op": "create_rare", "base": "Astral Plate" }),
    ] {
        apply(&session, new).await;
        has(&worn(&session, "Body Armour").await, "Sockets: B-B-B-B-R-");
        assert!(!warnings().await.contains("colours"));
    }
    let design =
        session.call("design_rare", json!({ "slot": "Body Armour", "affixes": 1, "base": "Astral Plate" })).await;
    has(design["sockets"].as_str().unwrap(), "1R 4B, hard to roll on this base");

    apply(&session, edit("Body Armour", json!({ "sockets": "r-r-r-b-b b" }))).await;
    has(&warnings().await, "Socket colours do not suit the gems in: Body Armour (needs BBBBRB)");
    apply(&session, edit("Body Armour", json!({ "sockets": "WWRBB" }))).await;
    has(&worn(&session, "Body Armour").await, "Sockets: W-W-R-B-B B");
    assert!(!warnings().await.contains("colours"));
}

async fn a_ring_without_a_slot_is_tried_in_both() {
    let session = Session::on(sample("poe1")).await;
    let ring = "Rarity: Rare\nSun Loop\nGold Ring\n--------\nItem Level: 70\n--------\n+80 to maximum Life";
    let tried = async |slot: Value| {
        session
            .call(
                "compare_changes",
                json!({ "edits": [{ "op": "equip_item", "text": ring, "slot": slot }], "stats": ["Life"] }),
            )
            .await
    };
    let (both, first, second) = (tried(Value::Null).await, tried(json!("Ring 1")).await, tried(json!("Ring 2")).await);
    assert_eq!([&both["changes"], &both["variants"][0]["changes"]], [&first["changes"], &second["changes"]]);
    assert!(
        both["variants"][0]["label"] == "Ring 2"
            && first["variants"].is_null()
            && first["changes"] != second["changes"]
    );
}
