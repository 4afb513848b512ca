//! What must keep working, and what the player lives with.

use serde_json::json;

use super::*;
use crate::analyse::rows;
use crate::support::{is_close, sample};

tests![
    each_skill_has_its_cost_and_its_weapon,
    a_skill_that_runs_dry_is_warned_of_with_the_time,
    what_is_paid_for_once_does_not_run_dry,
    the_layers_are_those_that_the_build_has_invested_in,
    passives_of_the_other_weapon_set_are_named,
    a_support_beyond_the_sockets_is_imbued_and_is_not_levelled,
    shortfalls_are_recorded,
    party_buffs_are_an_assumption_and_not_honest,
    a_support_that_hits_its_user_needs_the_recovery_for_that,
    mana_on_kill_stays_while_the_mana_runs_dry,
    an_uncalculated_line_outside_the_ascendancy_is_a_warning,
    a_buff_for_a_shield_is_advised_only_with_one,
    a_support_for_spent_mana_is_advised_only_to_a_skill_that_spends_some,
    a_line_that_grants_a_ticked_condition_counts_as_calculated,
];

async fn each_skill_has_its_cost_and_its_weapon() {
    let skills = json!([wear("Weapon 1", "Thicket Bow"), group(&["Split Arrow"]), group(&["Leap Slam"])]);
    let session = made("poe1", "Deadeye", skills).await;
    let needs = session.call("get_skills", json!({})).await["needs"].take();
    let cost = format!("{} of {} mana", session.stat("ManaCost").await, session.stat("ManaUnreserved").await);
    assert_eq!(needs[0], json!({ "skill": "Split Arrow", "group": 1, "cost": [cost], "weapon": ["Bow"] }));
    assert_says(&needs[1]["problem"], "weapon");
    assert_eq!(summary(&session).await["playstyle"]["also_uses"], json!([]));

    apply(&session, json!([group(&["Grace"]), group(&["Haste"])])).await;
    assert_eq!(session.call("get_skills", json!({})).await["needs"][0]["problem"], "costs more than is unreserved");
}

async fn a_skill_that_runs_dry_is_warned_of_with_the_time() {
    for (gems, pool, name) in [(["Arc", "Spell Echo"], "Mana", "mana"), (["Arc", "Lifetap"], "Life", "life")] {
        let session = made("poe1", "Elementalist", json!([group(&gems)])).await;
        let stat = async |name: &str| session.stat(&format!("{pool}{name}")).await;
        let seconds = stat("Unreserved").await / (stat("PerSecondCost").await - stat("RegenRecovery").await);
        assert_says(
            &summary(&session).await["warnings"],
            &format!("The {name} runs dry after {seconds:.1} s: using Arc"),
        );

        let mended = apply(&session, json!([custom(&format!("Regenerate 500 {pool} per second"))])).await;
        assert_says(&mended["resolved_warnings"], "runs dry");
        assert_silent_on(&summary(&session).await, "dry");
    }
}

async fn what_is_paid_for_once_does_not_run_dry() {
    for gems in [&["Raise Zombie"][..], &["Arc", "Spell Totem"], &["Corrupting Fever", "More Duration"], &["Contagion"]]
    {
        let session = made("poe1", "Elementalist", json!([custom("Regenerate 70 Life per second"), group(gems)])).await;
        assert_silent_on(&summary(&session).await["warnings"], "dry");
    }
}

async fn the_layers_are_those_that_the_build_has_invested_in() {
    let session = made("poe1", "Necromancer", json!([group(&["Raise Zombie"])])).await;
    let layers = async || {
        let lives_on = summary(&session).await["playstyle"]["lives_on"].take();
        let name = |layer: &Value| layer.as_str().unwrap().trim_end_matches(|c: char| !c.is_alphabetic()).to_owned();
        lives_on.as_array().unwrap().iter().map(name).collect::<Vec<_>>()
    };
    assert_eq!(layers().await, ["life", "minion life"]);
    let lines = "+9000 to Armour\n+100% chance to Suppress Spell Damage\n+60% Chance to Block Attack Damage\n\
        Recover 100 Life when you Block\nCannot be Frozen";
    apply(&session, json!([custom(lines)])).await;
    let invested = ["life", "armour", "suppression", "block", "life on block", "minion life", "immunity to freeze"];
    assert_eq!(layers().await, invested);
}

async fn passives_of_the_other_weapon_set_are_named() {
    let session = Session::on(sample("poe2")).await;
    apply(&session, json!([{ "op": "allocate_node", "node": "Heavy Buffer", "weapon_set": 2 }])).await;
    let read = summary(&session).await;
    let spot = format!("{} passives serve the other weapon set", read["points"]["weapon_set_2_used"]);
    assert_says(&read["playstyle"]["blind_spots"], &spot);
    apply(&session, json!([{ "op": "swap_weapons" }])).await;
    assert_silent_on(&summary(&session).await["playstyle"], "other weapon set,");
}

async fn a_support_beyond_the_sockets_is_imbued_and_is_not_levelled() {
    let low = json!({ "name": "Controlled Destruction", "level": 1 });
    let link = json!({ "op": "create_socket_group", "slot": "Helmet", "gems": ["Arc", "Spell Echo", low] });
    for (sockets, is_imbued) in [("B-B", true), ("B-B-B", false)] {
        let helmet = wear("Helmet", &format!("Hubris Circlet\nSockets: {sockets}"));
        let session = made("poe1", "Elementalist", json!([helmet, link])).await;
        let gem = session.call("get_skills", json!({})).await["groups"][0]["gems"][2].take();
        let spots = summary(&session).await["playstyle"]["blind_spots"].to_string();
        let steps = session.call("analyze_character", json!({})).await["next_steps"].to_string();
        let found = [
            gem["imbued"] == true,
            spots.contains("Controlled Destruction"),
            !steps.contains("Controlled Destruction"),
        ];
        assert_eq!(found, [is_imbued; 3], "{steps}");
    }
}

async fn shortfalls_are_recorded() {
    let session = Session::on(sample("poe2")).await;
    assert_eq!(summary(&session).await["playstyle"]["lives_with"], json!([]));
    apply(&session, json!([group(&["Archmage"]), group(&["Earthquake"])])).await;
    let spirit = format!("Spirit over-reserved by {}", -session.stat("SpiritUnreserved").await);
    let strength = format!("Strength short by {}", session.stat("ReqStr").await - session.stat("Str").await);
    assert_eq!(summary(&session).await["playstyle"]["lives_with"], json!([spirit, strength]));
}

async fn party_buffs_are_an_assumption_and_not_honest() {
    let aura = "Zealotry\n150\n15|Skill:Zealotry|Damage|MORE|Spell|-|type=GlobalEffect/effectType=Aura\n---";
    for (game, kind, buffs) in [
        ("poe1", "Aura", aura),
        ("poe2", "Aura", aura),
        ("poe1", "EnemyMods", "DamageTaken\n20|Party|DamageTaken|INC|-|-|-"),
    ] {
        let session = Session::on(sample(game)).await;
        let (alone, score) =
            (session.stat("DPS").await, session.call("analyze_character", json!({})).await["score"].take());
        let party = format!(
            "<Party destination=\"All\"><ImportedBuffs name=\"{kind}\">\n{buffs}\n</ImportedBuffs></Party><Items "
        );
        let loaded = session.load(std::fs::read_to_string(sample(game)).unwrap().replacen("<Items ", &party, 1)).await;
        assert!(number(&loaded["dps"]) > alone * 1.1, "{game} {kind}");
        let name = if kind == "Aura" { "Zealotry" } else { kind };
        assert_says(&loaded["assumptions"], &format!("Party buffs from other players: {name}"));
        let scored = session.call("analyze_character", json!({})).await["score"].take();
        assert!(is_close(number(&scored), number(&score), 1e-9), "{game} {kind}");

        let audit = session.call("audit_config", json!({})).await;
        assert!(is_close(number(&audit["honest_dps"]), alone, 1e-9), "{audit}");
        apply(&session, audit["edits"].clone()).await;
        assert_silent_on(&session.load(session.code().await).await["assumptions"], "Party");
    }
}

async fn a_support_that_hits_its_user_needs_the_recovery_for_that() {
    let edits =
        json!([wear("Weapon 1", "Karui Maul"), custom("Regenerate 200 Mana per second"), group(&["Heavy Strike"])]);
    let session = made("poe1", "Juggernaut", edits).await;
    let is_advised = async || {
        let ranked = session.call("rank_support_gems", json!({ "limit": 30 })).await;
        rows(&ranked, "results").iter().any(|row| row["name"] == "Trauma")
    };
    assert!(!is_advised().await);
    apply(&session, json!([custom("Regenerate 9000 Life per second")])).await;
    assert!(is_advised().await);
}

async fn mana_on_kill_stays_while_the_mana_runs_dry() {
    let edits = json!([wear("Amulet", "Coral Amulet\nGain 20 Mana per Enemy Killed"), group(&["Arc", "Spell Echo"])]);
    let session = made("poe1", "Elementalist", edits).await;
    let offer = json!({ "items": ["Rarity: RARE\nOffer\nCoral Amulet\n40% increased Spell Damage"] });
    assert_eq!(session.call("choose_best_gear", offer.clone()).await["steps"], json!([]));
    apply(&session, json!([custom("Regenerate 500 Mana per second")])).await;
    assert_eq!(session.call("choose_best_gear", offer).await["steps"][0]["slot"], "Amulet");
}

async fn an_uncalculated_line_outside_the_ascendancy_is_a_warning() {
    let session = made("poe1", "Juggernaut", json!([{ "op": "allocate_node", "node": "Crushing Reply" }])).await;
    assert_says(&summary(&session).await["warnings"], "all or part of 1 passive: Crushing Reply");
}

async fn a_buff_for_a_shield_is_advised_only_with_one() {
    let edits = json!([custom("+15% to Block chance"), wear("Weapon 1", "Wooden Club"), group(&["Boneshatter"])]);
    let session = made("poe2", "Titan", edits).await;
    let arguments = json!({ "kind": "spirit", "metric": "EffectiveBlockChance", "guards": false });
    assert_silent_on(&session.call("rank_options", arguments.clone()).await["results"], "Magma Barrier");
    apply(&session, json!([wear("Weapon 2", "Splintered Tower Shield")])).await;
    assert_eq!(session.call("rank_options", arguments).await["results"][0]["name"], "Magma Barrier");
}

async fn a_line_that_grants_a_ticked_condition_counts_as_calculated() {
    let edits =
        json!([wear("Ring 1", "Iron Ring\nMelee Hits Fortify"), { "op": "allocate_node", "node": "Unflinching" }]);
    let session = made("poe1", "Juggernaut", edits).await;
    assert_says(&summary(&session).await["playstyle"]["blind_spots"], "Unflinching");
    let ticks = ["useEnduranceCharges", "buffFortification"]
        .map(|key| json!({ "op": "set_config", "key": key, "value": true }));
    apply(&session, json!(ticks)).await;
    assert_silent_on(&summary(&session).await, "Unflinching");
    let audit = session.call("audit_config", json!({})).await;
    let fortified = rows(&audit, "conditions").iter().find(|row| row["key"] == "buffFortification");
    assert!(fortified.is_some_and(|row| row["verdict"] == "sourced"), "{audit}");
}

async fn a_support_for_spent_mana_is_advised_only_to_a_skill_that_spends_some() {
    for (skill, spends_mana) in [("Righteous Fire", false), ("Fireball", true)] {
        let session = made("poe1", "Chieftain", json!([group(&[skill])])).await;
        let ranked = session.call("rank_support_gems", json!({ "limit": 40, "guards": false })).await;
        assert_eq!(rows(&ranked, "results").iter().any(|row| row["name"] == "Inspiration"), spends_mana, "{ranked}");
    }
}
