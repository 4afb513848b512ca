//! `evaluate_map`.

use serde_json::{Value, json};

use super::{assert_promises_hold, fresh_copy, solve};
use crate::analyse::{after, number, rows};
use crate::support::{Session, is_close, sample};

tests![
    a_pasted_map_or_waystone_gives_its_figures_in_a_fresh_engine,
    every_modelled_modifier_changes_a_figure_in_pob,
    reflection_regeneration_and_leech_stop_only_the_builds_that_they_hurt,
    no_regeneration_endangers_what_pays_in_life_and_what_only_leech_keeps_alive,
    boss_hits_are_those_of_pobs_presets,
    survival_holds_at_the_top_roll_and_for_every_hit_in_a_row,
    an_immunity_from_a_flask_is_not_taken_as_permanent,
];

const TOOL: &str = "evaluate_map";

const MAP: &str = "Item Class: Maps\r\nRarity: Rare\r\nGrim Vault\r\nDunes Map\r\n--------\r\nMap Tier: 16\r\n\
    Item Quantity: +70% (augmented)\r\n--------\r\nItem Level: 83\r\n--------\r\nArea is inhabited by Goatmen\r\n\
    +37% Monster Elemental Resistances\r\nPlayers have -10% to all maximum Resistances\r\n\
    Players are Cursed with Enfeeble\r\nMonsters are Hexproof\r\nMonsters fire 2 additional Projectiles\r\n--------\r\n\
    Travel to this Map by using it in a personal Map Device. Maps can only be used once.\r\n";

const WAYSTONE: &str = "Item Class: Waystones\nRarity: Rare\nBleak Path\nWaystone (Tier 15)\n--------\n\
    Pack Size: +12% (augmented)\n--------\nItem Level: 80\n--------\n{ Prefix Modifier \"Painful\" (Tier: 1) }\n\
    27(26-30)% increased Monster Damage\n{ Suffix Modifier \"of the Prism\" (Tier: 1) }\n\
    +37(35-40)% Monster Elemental Resistances\nMonster Damage Penetrates 14(13-15)% Elemental Resistances\n\
    Monsters fire 2 additional Projectiles \u{2014} Unscalable Value\n--------\n\
    Can be used in a Map Device, allowing you to enter a Map. Waystones can only be used once.\n";

async fn a_pasted_map_or_waystone_gives_its_figures_in_a_fresh_engine() {
    for (game, text, other, modelled) in [("poe1", MAP, WAYSTONE, 4), ("poe2", WAYSTONE, MAP, 3)] {
        let session = Session::on(sample(game)).await;
        let (judged, fresh) = (solve(&session, TOOL, json!({ "text": text })).await, fresh_copy(&session).await);
        assert_eq!(judged["unmodelled"], json!(["Monsters fire 2 additional Projectiles"]));
        assert_eq!((rows(&judged, "results").len(), &judged["verdict"]), (modelled, &json!("dangerous")), "{judged}");
        assert_promises_hold(&fresh, &judged, modelled).await;
        for change in &rows(&judged, "changes")[..2] {
            let applied = after(&fresh, &judged["edits"], change["stat"].as_str().unwrap()).await;
            assert!(
                applied < number(&change["before"]) && is_close(applied, number(&change["after"]), 1e-6),
                "{change}"
            );
        }
        assert!(session.error(TOOL, json!({ "text": other })).await.contains("Path of Exile 2"));
        assert!(session.error(TOOL, json!({ "text": "what is this" })).await.contains("no modifier of a map"));
    }
}

fn verdict<'a>(judged: &'a Value, word: &str) -> &'a str {
    let row = rows(judged, "results").iter().find(|row| row["name"].as_str().unwrap().contains(word));
    row.unwrap_or_else(|| panic!("{word}: {judged}"))["verdict"].as_str().unwrap()
}

async fn character(gems: Value, mods: &str) -> Session {
    let session = Session::warm();
    session.call("new_build", json!({ "game": "poe1", "class": "Marauder", "level": 90 })).await;
    let groups = gems.as_array().unwrap().iter().map(|gems| json!({ "op": "create_socket_group", "gems": gems }));
    let rest = [json!({ "op": "add_custom_mod", "text": mods }), json!({ "op": "create_rare", "base": "Vaal Axe" })];
    session.call("apply_changes", json!({ "edits": groups.chain(rest).collect::<Vec<_>>() })).await;
    session
}

/// PoB accepts some wordings that then do nothing, which would pass a harmful modifier as harmless.
async fn every_modelled_modifier_changes_a_figure_in_pob() {
    let mods = "+300 to all Attributes\n+20000 to Evasion Rating\n+9000 to Armour\n+100% chance to Suppress Spell Damage\n\
        +50% Chance to Block Attack Damage\nAdds 9000 to 9000 Physical Damage\nAdds 900 to 900 Fire Damage\nAdds 900 to 900 Chaos Damage\n\
        +30% to Critical Strike Chance\n+200% to all Elemental Resistances\nRegenerate 500 Life per second\n\
        5% of Damage Leeched as Life";
    let session = character(json!([["Cyclone"], ["Anger"], ["Flammability"]]), mods).await;
    let text = "Players have 60% less Recovery Rate of Life and Energy Shield\nPlayers have 30% less Armour\n\
        Players have 60% reduced effect of Non-Curse Auras from Skills\nPlayers have 40% reduced Chance to Block\n\
        Players have 25% less Accuracy Rating\nPlayers have 25% less Area of Effect\nPlayers have 30% less Defences\n\
        Players have -20% to amount of Suppressed Spell Damage Prevented\n25% increased Monster Damage\n\
        Monsters deal 110% extra Physical Damage as Cold\nMonsters gain 35% of their Physical Damage as Extra Chaos Damage\n\
        Monsters have 400% increased Critical Strike Chance\n+450% to Monster Critical Strike Multiplier\n\
        Monsters have 50% increased Accuracy Rating\n+25% Monster Chaos Resistance\n+40% Monster Physical Damage Reduction\n\
        60% less effect of Curses on Monsters\nMonsters take 40% reduced Extra Damage from Critical Strikes\n\
        Monsters are Hexproof\nMonsters cannot be Leeched from\nPlayers cannot Regenerate Life, Mana or Energy Shield\n\
        Players are Cursed with Vulnerability\n45% increased Monster Attack Speed";
    let judged = solve(&session, TOOL, json!({ "text": text })).await;
    assert_eq!(rows(&judged, "results").len(), text.lines().count(), "{judged}");
    let idle: Vec<_> = rows(&judged, "results").iter().filter(|row| row["verdict"] == "no_effect").collect();
    assert!(idle.is_empty(), "{idle:?}");

    let mods = "+300 to all Attributes\n100% chance to Ignite";
    let session = character(json!([["Fireball"]]), mods).await;
    let judged = solve(&session, TOOL, json!({ "text": "Monsters have 70% chance to Avoid Elemental Ailments" })).await;
    assert_eq!(verdict(&judged, "Avoid"), "minor", "{judged}");
}

async fn reflection_regeneration_and_leech_stop_only_the_builds_that_they_hurt() {
    let text = json!({ "text": "Monsters reflect 18% of Physical Damage\nMonsters reflect 18% of Elemental Damage\n\
        Monsters cannot be Leeched from\nPlayers cannot Regenerate Life, Mana or Energy Shield" });
    let leech = "Adds 3000 to 4000 Physical Damage\n5% of Damage Leeched as Life\n+5000 to Accuracy Rating\n\
        5% of Damage Leeched as Mana\n+900 to maximum Mana";
    let immune = format!("{leech}\nCannot take Reflected Physical Damage");
    let fire = "Regenerate 2000 Life per second\n+200% to Fire Resistance";
    for (gems, mods, expected) in [
        (json!([["Cyclone"]]), leech, ["stops", "no_effect", "stops", "minor"]),
        (json!([["Cyclone"]]), &immune, ["no_effect", "no_effect", "stops", "minor"]),
        (json!([["Righteous Fire"]]), fire, ["no_effect", "no_effect", "no_effect", "stops"]),
        (json!([["Fire Trap"]]), "100% reduced Mana Cost of Skills", ["no_effect"; 4]),
    ] {
        let session = character(gems.clone(), mods).await;
        let judged = solve(&session, TOOL, text.clone()).await;
        let found = ["of Physical", "of Elemental", "Leeched", "Regenerate"].map(|word| verdict(&judged, word));
        let is_harmless = |verdict: &str| ["minor", "no_effect"].contains(&verdict);
        let alike = found
            .iter()
            .zip(expected)
            .all(|(&found, expected)| found == expected || is_harmless(found) && is_harmless(expected));
        assert!(alike, "{gems} {found:?}: {judged}");

        let search = solve(&session, TOOL, json!({})).await["search"].to_string();
        assert_eq!(search.contains("leech"), expected[2] == "stops", "{search}");
    }
}

async fn boss_hits_are_those_of_pobs_presets() {
    let session = Session::on(sample("poe1")).await;
    let judged = solve(&session, TOOL, json!({})).await;
    let slam = rows(&judged, "bosses").iter().find(|hit| hit["name"] == "Shaper Slam").unwrap();
    for (enemy, field) in [("Pinnacle", "survived"), ("Uber", "uber_survived")] {
        let edits = json!([
            { "op": "set_config", "key": "enemyIsBoss", "value": enemy },
            { "op": "set_config", "key": "presetBossSkills", "value": "Shaper Slam" },
            { "op": "set_config", "key": "enemyDamageRollRange", "value": 100 },
            { "op": "set_notes", "text": "Takes a save and a load." },
        ]);
        let hits = after(&session, &edits, "NumberOfDamagingHits").await;
        assert_eq!(slam[field], hits > 1.0, "{slam}");
        assert!(enemy == "Uber" || is_close(hits, number(&slam["hits_to_die"]), 1e-6), "{hits} for {slam}");
    }
}

async fn survival_holds_at_the_top_roll_and_for_every_hit_in_a_row() {
    let session = Session::on(sample("poe1")).await;
    let hit = async |name: &str, life: f64| {
        let given = json!([{ "op": "add_custom_mod", "text": format!("{life:.0}% more maximum Life\n100% less maximum Energy Shield") }]);
        let judged = solve(&session, TOOL, json!({ "given": given, "text": "Monsters are Hexproof" })).await;
        (rows(&judged, "bosses").iter().find(|hit| hit["name"] == name).unwrap().clone(), judged["answer"].to_string())
    };
    let more_life_for =
        async |name, hits: f64| 100.0 * (2.0 * hits / number(&hit(name, 100.0).await.0["hits_to_die"]) - 1.0);

    let (meteor, answer) = hit("Sirus Meteor", more_life_for("Sirus Meteor", 0.96).await).await;
    assert!(meteor["survived"] == false && meteor["survived_at_usual_roll"] == "the hit", "{meteor}");
    assert!(answer.contains("not at PoB's usual one: ") && answer.contains("Sirus Meteor"), "{answer}");
    for (hits, survived) in [(1.5, false), (3.5, true)] {
        let (game, _) = hit("Maven Memory Game", more_life_for("Maven Memory Game", hits).await).await;
        assert!(number(&game["hits_to_die"]) > 1.0 && game["survived"] == survived, "{game}");
    }
}

async fn an_immunity_from_a_flask_is_not_taken_as_permanent() {
    let flask = json!({ "op": "create_flask", "base": "Granite Flask", "mods": ["Immunity to Freeze and Chill during Effect"] });
    let lasting = json!({ "op": "add_custom_mod", "text": "100% chance to Avoid being Shocked" });
    let session = Session::on(sample("poe1")).await;
    let defences = session.call("explain_defences", json!({ "given": [flask, lasting] })).await;
    assert_eq!(defences["immune_to"], json!(["Shock"]));
    assert!(rows(&defences, "exposed_to").contains(&json!("Freeze (immune only while a flask or charm is active)")));
}

async fn no_regeneration_endangers_what_pays_in_life_and_what_only_leech_keeps_alive() {
    let text = json!({ "text": "Players cannot Regenerate Life, Mana or Energy Shield" });
    let leech = "Adds 3000 to 4000 Physical Damage\n5% of Damage Leeched as Life\n+5000 to Accuracy Rating\n\
        100% reduced Mana Cost of Skills\nRegenerate 70 Life per second";
    for (gems, mods) in [
        (json!([["Cleave", "Lifetap"]]), "Regenerate 30 Life per second"),
        (json!([["Cyclone"], ["Blood Rage"]]), leech),
    ] {
        let judged = solve(&character(gems, mods).await, TOOL, text.clone()).await;
        assert_eq!(verdict(&judged, "Regenerate"), "dangerous", "{judged}");
    }
}
