//! The stage of the game, and the settings that go with it.

use serde_json::json;

use super::*;
use crate::support::{assert_same_stats, sample};

tests![
    a_new_build_gets_the_settings_of_its_level,
    guessed_settings_follow_the_level_and_the_players_own_stay,
    an_import_gets_the_settings_of_its_level_and_of_what_it_shows,
    a_loaded_build_is_warned_of_settings_that_contradict_its_level,
    what_does_not_fit_the_level_is_warned_of,
    a_level_that_was_set_is_the_level,
];

/// PoB gives a character without Spirit 1 of it.
async fn a_new_build_gets_the_settings_of_its_level() {
    let session = Session::warm();
    for (game, level, stage, fire, spirit, enemy) in [
        ("poe1", 20, "act 2", 0.0, None, "Standard Boss, level 20"),
        ("poe1", 50, "act 7", -30.0, None, "Standard Boss, level 50"),
        ("poe1", 90, "endgame", -60.0, None, "Guardian/Pinnacle Boss, level 84"),
        ("poe2", 5, "act 1", 0.0, Some(1.0), "Standard Boss, level 5"),
        ("poe2", 35, "act 3", -20.0, Some(30.0), "Standard Boss, level 35"),
        ("poe2", 90, "endgame", -50.0, Some(100.0), "Guardian/Pinnacle Boss, level 82"),
    ] {
        let made = session.call("new_build", json!({ "game": game, "level": level })).await;
        assert_eq!([&made["playstyle"]["stage"], &made["enemy"]], [stage, enemy], "{game} {level}");
        assert_eq!(session.stat("FireResist").await, fire, "{game} {level}");
        assert!(spirit.is_none_or(|spirit| made["defence"]["Spirit"].as_f64().unwrap_or_default() == spirit), "{made}");
        assert_eq!(made["assumptions"].to_string().contains("A guess from the level"), level < 90, "{made}");
        assert_silent_on(&made["warnings"], "do not fit");
    }
}

async fn guessed_settings_follow_the_level_and_the_players_own_stay() {
    let (session, level) = (Session::warm(), |level: u32| json!([{ "op": "set_level", "level": level }]));
    for game in ["poe1", "poe2"] {
        session.call("new_build", json!({ "game": game, "level": 90 })).await;
        let endgame = session.stats().await;
        session.call("new_build", json!({ "game": game, "level": 30 })).await;
        let early = session.stats().await;
        session.load(session.code().await).await;
        apply(&session, level(90)).await;
        assert_same_stats(&session.stats().await, &endgame, game);
        apply(&session, level(30)).await;
        assert_same_stats(&session.stats().await, &early, game);

        apply(&session, json!([{ "op": "set_config", "key": "enemyIsBoss", "value": "None" }])).await;
        apply(&session, level(90)).await;
        assert_says(&summary(&session).await["enemy"], "Normal monster");
    }
}

async fn an_import_gets_the_settings_of_its_level_and_of_what_it_shows() {
    let session = Session::warm();
    let import = async |class: &str, realm: &str, level: u32, passives: Value| {
        let ring = json!({ "name": "", "typeLine": "Iron Ring", "frameType": 0, "inventoryId": "Ring" });
        let character =
            json!({ "class": class, "realm": realm, "level": level, "equipment": [ring], "passives": passives });
        session.load(json!({ "character": character }).to_string()).await
    };
    let act_5 = import("Witch", "pc", 42, json!({ "hashes": [] })).await;
    assert_eq!((&act_5["playstyle"]["stage"], session.stat("FireResist").await), (&json!("act 5"), 0.0));
    assert_says(&act_5["assumptions"], "A guess from the level: act 5, and with it the resistance penalty (0%)");

    // The sample's tree takes more quest points than the first five acts give a character of this level.
    let used = session.load(sample("poe1")).await["points"]["used"].as_u64().unwrap() as u32;
    let xml = std::fs::read_to_string(sample("poe1")).unwrap();
    let ids = xml.split("nodes=\"").nth(1).unwrap().split('"').next().unwrap().split(',');
    let hashes: Vec<u32> = ids.map(|id| id.parse().unwrap()).collect();
    let ahead = import("Elementalist", "pc", used.min(55) - 12, json!({ "hashes": hashes })).await;
    assert!(number(&ahead["level"]) < 44.0 && !ahead["assumptions"].to_string().contains("(0%)"), "{ahead}");

    import("Sorceress", "poe2", 35, json!({ "hashes": [] })).await;
    assert_eq!([session.stat("Spirit").await, session.stat("FireResist").await], [30.0, -20.0]);
    import("Sorceress", "poe2", 35, json!({ "hashes": [], "quest_stats": ["+60 to [Spirit|Spirit]"] })).await;
    assert_eq!(session.stat("Spirit").await, 60.0);
}

async fn a_loaded_build_is_warned_of_settings_that_contradict_its_level() {
    let xml = std::fs::read_to_string(sample("poe2")).unwrap();
    let session = Session::warm();
    assert_silent_on(&session.load(&xml).await["warnings"], "do not fit");
    let young = xml.replace("level=\"70\" className", "level=\"35\" className").replace("\"Boss\"", "\"Pinnacle\"");
    let (loaded, cold) = (session.load(young).await, session.stat("ColdResist").await);
    let warning = "The settings do not fit level 35: a resistance penalty of -60%, where -20% is usual; a pinnacle boss \
        as the enemy; 3 quest rewards from later in the game.";
    assert_says(&loaded["warnings"], warning);

    let first = session.call("analyze_character", json!({})).await["next_steps"][0].take();
    assert_eq!(first["step"], "Fit PoB's settings to level 35");
    assert_says(&apply(&session, first["edits"].clone()).await["resolved_warnings"], warning);
    assert!(session.stat("ColdResistTotal").await >= cold + 40.0);
    assert_eq!(summary(&session).await["enemy"], "Standard Boss, level 35");

    session.call("new_build", json!({ "game": "poe1", "level": 90 })).await;
    let ours = session.call("export_build", json!({ "format": "xml" })).await["xml"].take();
    let lowered = session.load(ours.as_str().unwrap().replace("level=\"90\"", "level=\"35\"")).await;
    assert_says(&lowered["warnings"], "The settings do not fit level 35");

    session.load(sample("poe1")).await;
    let mild =
        json!([{ "op": "set_level", "level": 95 }, { "op": "set_config", "key": "resistancePenalty", "value": 0 }]);
    assert_says(&apply(&session, mild).await["new_warnings"], "a resistance penalty of 0%, where -60% is usual");
}

async fn what_does_not_fit_the_level_is_warned_of() {
    for (game, bow, small, better) in [
        ("poe1", "Thicket Bow", "Small Life Flask", "Hallowed"),
        ("poe2", "Warmonger Bow", "Lesser Life Flask", "Gargantuan"),
    ] {
        let session = Session::warm();
        session.call("new_build", json!({ "game": game, "level": 45 })).await;
        let gem = json!({ "op": "create_socket_group", "gems": [{ "name": "Spark", "level": 20 }] });
        let flask = json!({ "op": "equip_item", "slot": "Flask 1", "text": format!("Rarity: NORMAL\n{small}") });
        apply(&session, json!([gem, flask, wear("Weapon 1", bow)])).await;
        let warnings = summary(&session).await["warnings"].take();
        assert_says(&warnings, "Level 45 is too low for the gems: Spark (");
        assert_says(&warnings, "Level 45 is too low for the items in: Weapon 1 (");
        assert_says(&warnings, "Nothing is worn in: Helmet, Body Armour, Gloves, Boots, Amulet, Ring 1, Ring 2, Belt.");
        assert_says(
            &warnings,
            &format!("Level 45 has outgrown these flasks: {small} in Flask 1 (the best is the {better}"),
        );
    }
    let rain = json!([{ "op": "equip_unique", "name": "The Bringer of Rain" }]);
    assert_says(&summary(&made("poe1", "Slayer", rain).await).await["warnings"], "Nothing is worn in: Gloves,");
}

async fn a_level_that_was_set_is_the_level() {
    let session = Session::on(sample("poe1")).await;
    apply(&session, json!([wear("Ring 1", "Iron Ring\nLevelReq: 84"), { "op": "set_level", "level": 68 }])).await;
    assert_eq!(session.call("analyze_character", json!({})).await["judged_at_level"], 68);
    apply(&session, json!([{ "op": "set_level", "level": 1 }])).await;
    assert_eq!(session.call("analyze_character", json!({})).await["judged_at_level"], 84, "planners leave it at 1");
}
