use serde_json::json;

use super::{apply, has, refuses, worn};
use crate::support::{Session, sample};

tests![
    a_unique_has_its_current_variant_and_the_rolls_asked_for,
    a_choice_of_variants_keeps_the_lines_of_the_current_version,
    a_two_hander_takes_the_off_hand_off,
    anointing,
    runes,
];

async fn a_unique_has_its_current_variant_and_the_rolls_asked_for() {
    let session = Session::on(sample("poe1")).await;
    let amulet = |rolls| json!({ "op": "equip_unique", "name": "astramentis", "roll": 1, "rolls": [rolls] });
    apply(&session, json!([{ "op": "equip_unique", "name": "kaoms heart" }, amulet("90 to all attributes")])).await;
    has(&worn(&session, "Body Armour").await, "\n+1000 to maximum Life");
    has(&worn(&session, "Amulet").await, "\n+16 to all Attributes\n+90 to all Attributes");
    refuses(&session, amulet("+900 to all Attributes"), "so it cannot have").await;
    refuses(&session, json!({ "op": "equip_unique", "name": "Tabla Rasa" }), "Closest: Tabula Rasa").await;
    refuses(&session, json!({ "op": "equip_unique", "name": "Goldrim", "slot": "Boots" }), "does not fit Boots").await;
    refuses(&session, json!({ "op": "equip_unique", "name": "Kaom's Heart", "variant": "Zesty" }), "no variant").await;
}

async fn a_choice_of_variants_keeps_the_lines_of_the_current_version() {
    let session = Session::on(sample("poe2")).await;
    let morior = |variants| json!({ "op": "equip_unique", "name": "Morior Invictus", "variants": variants });
    apply(&session, morior(json!(["Spirit", "Chaos Resistance"]))).await;
    let text = worn(&session, "Body Armour").await;
    has(&text, "% increased Armour, Evasion and Energy Shield");
    assert_eq!(text.matches("per Socket filled").count(), 2, "{text}");
    refuses(&session, morior(json!(["Spirit", "Life", "Mana", "Attributes"])), "at most 3 variants").await;
}

async fn a_two_hander_takes_the_off_hand_off() {
    let session = Session::on(sample("poe1")).await;
    has(&apply(&session, json!({ "op": "equip_unique", "name": "Starforge" })).await, "came off Weapon 2");
    assert_eq!(worn(&session, "Weapon 2").await, "");
    refuses(&session, json!({ "op": "equip_item", "item": "Gale Ward" }), "beside Starforge").await;
}

async fn anointing() {
    let session = Session::on(sample("poe1")).await;
    let anoint = |node: &str| json!({ "op": "anoint", "node": node });
    let curses = session.stat("EnemyCurseLimit").await;
    let notes = apply(&session, json!([anoint("Heart of Oak"), anoint("whispers of doom")])).await;
    has(&notes, "(Golden Oil, Golden Oil, Golden Oil), replacing Heart of Oak");
    has(&apply(&session, json!({ "op": "equip_unique", "name": "Astramentis" })).await, "Carried over");
    assert_eq!(session.stat("EnemyCurseLimit").await, curses + 1.0);
    apply(&session, anoint("none")).await;
    assert_eq!(session.stat("EnemyCurseLimit").await, curses);
    refuses(&session, anoint("Chaos Inoculation"), "has no recipe").await;
    refuses(&session, json!({ "op": "anoint", "node": "Heart of Oak", "slot": "Belt" }), "cannot be anointed").await;
    refuses(&session, json!({ "op": "set_rune", "slot": "Helmet", "rune": "Iron Rune" }), "Only Path of Exile 2").await;
}

async fn runes() {
    let session = Session::on(sample("poe2")).await;
    let rune = |slot: &str, rune: &str| json!({ "op": "set_rune", "slot": slot, "rune": rune });
    let resistance = session.stat("FireResistTotal").await;
    apply(&session, json!([rune("chest", "desert rune"), rune("chest", "Desert Rune")])).await;
    let raised = session.stat("FireResistTotal").await;
    has(&worn(&session, "Body Armour").await, &format!("{{rune}}+{}% to Fire Resistance", raised - resistance));
    refuses(&session, rune("chest", "Iron Rune"), "Say which `socket`").await;
    refuses(&session, rune("Amulet", "Iron Rune"), "cannot have rune sockets").await;
    refuses(&session, rune("Boots", "Iorn Rune"), "Closest: Iron Rune").await;
    refuses(&session, rune("Boots", "Hayoxi's Soul Core of Heatproofing"), "cannot be socketed in").await;
}
