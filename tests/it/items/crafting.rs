use serde_json::{Value, json};

use super::{apply, has, refuses, worn};
use crate::support::{Session, sample};

tests![
    a_rare_has_its_affixes_and_they_are_recognised_again,
    a_rare_that_cannot_exist_is_refused,
    every_source_of_modifiers_leaves_its_mark,
    typed_modifiers_are_mended_or_reported,
    flasks_and_charms,
];

fn helmet(mut fields: Value) -> Value {
    (fields["op"], fields["slot"]) = (json!("create_rare"), json!("Helmet"));
    fields
}

/// The id of the first modifier that a source offers for the item in a slot.
async fn first_of(session: &Session, slot: &str, source: &str) -> Value {
    session.call("list_item_mods", json!({ "slot": slot, "source": source })).await["mods"][0]["id"].take()
}

async fn a_rare_has_its_affixes_and_they_are_recognised_again() {
    let session = Session::on(sample("poe1")).await;
    let affixes = ["IncreasedLife9", "FireResist8", "ColdResist1"];
    apply(&session, helmet(json!({ "affixes": affixes, "roll": 1, "crafted": "+25% to Lightning Resistance" }))).await;
    let mods =
        "+144 to maximum Life\n+48% to Fire Resistance\n+11% to Cold Resistance\n{crafted}+25% to Lightning Resistance";
    has(&worn(&session, "Helmet").await, mods);
    let found = session.call("list_item_mods", json!({ "slot": "Helmet" })).await["worn"].take();
    affixes.iter().for_each(|id| has(&found["affixes"].to_string(), id));
    assert_eq!((&found["open_prefixes"], &found["open_suffixes"]), (&json!(2), &json!(0)));
}

async fn a_rare_that_cannot_exist_is_refused() {
    let session = Session::on(sample("poe1")).await;
    let (shaper, eater) = (first_of(&session, "Helmet", "shaper").await, first_of(&session, "Helmet", "eater").await);
    for (fields, reason) in [
        (json!({ "affixes": ["MovementVelocity1"] }), "cannot roll on Hubris Circlet"),
        (json!({ "affixes": ["IncreasedLyfe9"] }), "Closest: IncreasedLife9"),
        (json!({ "affixes": ["IncreasedLife9"], "item_level": 30 }), "needs item level 64"),
        (json!({ "affixes": ["FireResist1", "FireResist2"] }), "of one group"),
        (json!({ "affixes": ["FireResist1", "ColdResist1", "LightningResist1", "ChaosResist1"] }), "room for 3 suffix"),
        (json!({ "affixes": ["FireResist1"], "crafted": "+20% to Fire Resistance" }), "of one group"),
        (json!({ "affixes": ["CraftedFireResistance1"], "crafted": "CraftedColdResistance1" }), "room for 1 crafted"),
        (json!({ "affixes": [shaper, eater] }), "cannot have the eldritch implicit"),
        (json!({ "affixes": [shaper], "fractured": "FireResist1" }), "cannot be fractured"),
        (json!({ "base": "Iron Ring" }), "does not fit Helmet"),
        (json!({ "roll": 50 }), "`roll` is from 0"),
    ] {
        refuses(&session, helmet(fields), reason).await;
    }
}

async fn every_source_of_modifiers_leaves_its_mark() {
    let poe1 = [
        ("hunter", "Hunter Item"),
        ("exarch", "{exarch}"),
        ("corrupted", "\nCorrupted"),
        ("veiled", ""),
        ("essence", ""),
    ];
    let poe2 = [("desecrated", "{desecrated}"), ("corrupted", "{enchant}"), ("essence", "")];
    for (game, sources) in [("poe1", &poe1[..]), ("poe2", &poe2[..])] {
        let session = Session::on(sample(game)).await;
        for (source, mark) in sources {
            let id = first_of(&session, "Helmet", source).await;
            apply(&session, helmet(json!({ "affixes": [id] }))).await;
            let text = worn(&session, "Helmet").await;
            has(&text, mark);
            assert!(!text.ends_with("Implicits: 0"), "{source} gave no line:\n{text}");
        }
    }
}

async fn typed_modifiers_are_mended_or_reported() {
    let session = Session::on(sample("poe1")).await;
    let amulet =
        |line: &str, strict| json!({ "op": "create_rare", "slot": "Amulet", "mods": [line], "strict": strict });
    let multiplier = session.stat("CritMultiplier").await;
    apply(&session, amulet("30% to Global Critical Strike Multiplier", true)).await;
    assert!((session.stat("CritMultiplier").await - multiplier - 0.3).abs() < 1e-9);
    for (line, problem) in [
        ("+900 to maximum Life", "No tier on Jade Amulet gives"),
        ("Your Maximum Resistances are 78%", "cannot roll on Jade Amulet"),
        ("Quality: 90", "PoB does not calculate it"),
    ] {
        refuses(&session, amulet(line, true), problem).await;
        has(&apply(&session, amulet(line, false)).await, problem);
    }
}

async fn flasks_and_charms() {
    let session = Session::on(sample("poe1")).await;
    let flask = |affixes| json!({ "op": "create_flask", "base": "granite flask", "affixes": affixes });
    let armour = session.stat("Armour").await;
    has(
        &apply(&session, flask(json!(["of the Abalone", "Instilling3"]))).await,
        "Granite Flask of the Abalone in Flask 2",
    );
    assert!(session.stat("Armour").await > armour + 2000.0);
    apply(&session, json!({ "op": "set_flask_active", "slot": "granite", "active": false })).await;
    assert_eq!(session.stat("Armour").await, armour);
    refuses(&session, flask(json!(["of the Abalone", "of the Cheetah"])), "room for 1 suffix").await;
    refuses(&session, json!({ "op": "create_flask", "base": "Iron Ring" }), "is no flask").await;
    refuses(&session, json!({ "op": "set_flask_active", "slot": "Flask 5", "active": true }), "is empty").await;
    refuses(&session, json!({ "op": "set_flask_active", "slot": "Belt", "active": true }), "holds no flask").await;

    session.load(sample("poe2")).await;
    has(&apply(&session, json!({ "op": "create_flask", "base": "Ruby Charm" })).await, "0 charm slots");
    apply(&session, json!({ "op": "create_rare", "slot": "Belt" })).await;
    let with_charm = session.stat("FireResistTotal").await;
    apply(&session, json!({ "op": "set_flask_active", "slot": "Charm 1", "active": false })).await;
    assert_eq!(with_charm - session.stat("FireResistTotal").await, 25.0);
}
