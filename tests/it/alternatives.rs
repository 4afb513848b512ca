//! What else a build could be: other skills, a stat over a range, the way to another build, and a guide's loadouts.

use serde_json::{Value, json};

use super::analyse::{after, number, rows};
use super::support::{Session, is_close, sample};

tests![
    other_skills_have_a_link_and_the_part_that_is_played,
    a_sweep_finds_caps_and_server_ticks,
    the_steps_to_another_build_hold_in_their_order,
    each_loadout_has_its_numbers_and_its_own_warnings,
    loadouts_of_one_name_are_told_apart,
    no_skill_counts_on_the_blades_of_another,
    measuring_a_guide_leaves_its_other_trees_whole,
];

async fn apply(session: &Session, edits: &Value) {
    session.call("apply_changes", json!({ "edits": edits })).await;
}

async fn other_skills_have_a_link_and_the_part_that_is_played() {
    for (game, limit, boost) in [("poe1", 6, "Blade Vortex Gems"), ("poe2", 2, "Spell Skills")] {
        let session = Session::on(sample(game)).await;
        let arguments =
            json!({ "kind": "skill", "limit": limit, "max_level": 12, "grade": "campaign", "time_limit_s": 120 });
        apply(&session, &json!([{ "op": "add_custom_mod", "text": format!("+19 to Level of all {boost}") }])).await;
        let ranked = session.call("rank_options", arguments).await;
        let (all, first) = (rows(&ranked, "results"), &ranked["results"][0]);
        assert!(all.len() == limit && all.iter().all(|row| !rows(row, "supports").is_empty()), "{ranked}");
        if game == "poe1" {
            let vortex = all.iter().find(|row| row["name"] == "Blade Vortex");
            assert!(vortex.is_some_and(|row| row["variant"] == "10 Blades"), "{ranked}");
        }
        apply(&session, &first["edits"]).await;
        let fresh = Session::on(session.code().await).await;
        assert!(is_close(fresh.stat("CountedDPS").await, number(&first["after"]), 1e-6), "{first}");
        assert!(!fresh.call("get_warnings", json!({})).await.to_string().contains("no effect"), "{first}");
    }
}

async fn a_sweep_finds_caps_and_server_ticks() {
    let session = Session::on(sample("poe1")).await;
    let sweep = async |arguments: Value| session.call("get_stat_weights", arguments).await;
    let at = |swept: &Value, words: &str| -> Vec<f64> {
        let found = rows(swept, "breakpoints").iter().filter(|one| one["what"].to_string().contains(words));
        found.map(|one| number(&one["value"])).collect()
    };
    let swept = sweep(json!({ "sweep": "+10% to Chaos Resistance", "from": -20, "to": 1000 })).await;
    assert_eq!(at(&swept, "ChaosResist reaches 75"), [75.0 - session.stat("ChaosResist").await], "{swept}");

    let triggered =
        json!([{ "op": "create_socket_group", "gems": ["Cast when Stunned", "Ice Nova"], "set_main": true }]);
    let swept = sweep(json!({ "sweep": "#% increased Cooldown Recovery Rate", "given": triggered })).await;
    let ticks = at(&swept, "jumps");
    assert!(!ticks.is_empty() && ticks.len() < 6, "{swept}");

    let swept = sweep(json!({ "sweep": "conditionShockEffect", "from": 10, "to": 70 })).await;
    let point = &swept["curve"][3];
    let edit = json!([{ "op": "set_config", "key": "conditionShockEffect", "value": point["value"] }]);
    assert!(is_close(after(&session, &edit, "DPS").await, number(&point["after"]), 1e-9), "{swept}");
    assert_eq!(at(&swept, "DPS reaches"), [50.0], "{swept}");

    for (arguments, words) in [
        (json!({ "sweep": "enemyIsBoss" }), "takes no number"),
        (json!({ "sweep": "enemyLevle" }), "enemyLevel"),
        (json!({ "sweep": "#% more Luck" }), "does not calculate"),
        (json!({ "sweep": "+# to Strength", "from": 100 }), "must be below"),
    ] {
        let message = session.error("get_stat_weights", arguments).await;
        assert!(message.contains(words), "{message}");
    }
}

async fn the_steps_to_another_build_hold_in_their_order() {
    for game in ["poe1", "poe2"] {
        let session = Session::on(sample(game)).await;
        let respec = json!({ "max_respec": 12, "points": 0, "apply": true, "max_calculations": 300, "metric": "DPS" });
        session.call("optimize_passive_tree", respec).await;
        let gains = "40% increased Damage\n10% increased Cast Speed";
        let edits = json!([{ "op": "add_custom_mod", "slot": "Ring 1", "text": gains }, { "op": "set_gem", "gem": "1", "quality": 20 }]);
        apply(&session, &edits).await;
        let (other, goal) = (session.code().await, session.stat("DPS").await);
        session.load(sample(game)).await;

        let compared = session.call("compare_builds", json!({ "other": other, "rank": true, "limit": 20 })).await;
        let steps = rows(&compared, "steps");
        assert!(
            ["Tree", "Ring 1"].iter().all(|place| steps.iter().any(|step| step["step"].to_string().contains(place))),
            "{compared}"
        );
        for step in steps {
            apply(&session, &step["edits"]).await;
            assert!(
                number(&step["gain_percent"]) > 0.0
                    && is_close(session.stat("DPS").await, number(&step["after"]), 1e-6),
                "{step}"
            );
        }
        assert!(session.stat("DPS").await > 0.85 * goal, "{compared}");
    }
}

async fn each_loadout_has_its_numbers_and_its_own_warnings() {
    let session = Session::on(sample("poe1")).await;
    let usual = session.stat("DPS").await;
    let bare = json!([{ "op": "add_loadout", "name": "Bare" }, { "op": "unequip_slot", "slot": "Amulet" }, { "op": "remove_gem", "gem": "Spell Echo" }]);
    apply(&session, &bare).await;
    let all = session.call("get_warnings", json!({ "loadouts": true })).await;
    let [first, second] = rows(&all, "loadouts") else { panic!("{all}") };
    assert!(
        is_close(number(&first["dps"]), usual, 1e-9)
            && is_close(number(&second["dps"]), session.stat("DPS").await, 1e-9),
        "{all}"
    );
    let misses_anoint = |row: &Value| row["warnings"].to_string().contains("anoint");
    assert!(
        second["name"] == "Bare" && misses_anoint(first) && !misses_anoint(second) && !misses_anoint(&all),
        "{all}"
    );
}

async fn loadouts_of_one_name_are_told_apart() {
    let xml = std::fs::read_to_string(sample("poe1")).unwrap();
    let tree = &xml[xml.find("<Spec ").unwrap()..xml.find("</Tree>").unwrap()];
    let session = Session::on(xml.replace(tree, &tree.repeat(2))).await;
    let all = session.call("get_warnings", json!({ "loadouts": true })).await;
    let [first, second] = rows(&all, "loadouts") else { panic!("{all}") };
    assert!(all["answer"].to_string().contains("2 loadouts") && first["name"] == second["name"], "{all}");
    assert_eq!([&first["id"], &second["id"]], ["1", "2"]);
    apply(&session, &json!([{ "op": "switch_loadout", "name": second["id"] }])).await;
}

async fn no_skill_counts_on_the_blades_of_another() {
    let session = Session::warm();
    session.call("new_build", json!({ "game": "poe1", "class": "Witch", "level": 90 })).await;
    let edits = json!([
        { "op": "add_custom_mod", "text": "+200 to all Attributes" },
        { "op": "add_custom_mod", "text": "Regenerate 200 Mana per second" },
        { "op": "create_socket_group", "gems": ["Ethereal Knives"] },
    ]);
    apply(&session, &edits).await;
    let arguments = json!({ "kind": "skill", "limit": 1, "grade": "campaign", "time_limit_s": 120 });
    let ranked = session.call("rank_options", arguments).await;
    assert!(!rows(&ranked, "results")[0]["name"].to_string().contains("Blade Blast"), "{ranked}");
}

/// An engine that measures holds only the active tree.
async fn measuring_a_guide_leaves_its_other_trees_whole() {
    let session = Session::with(|settings| settings.workers = 1);
    session.load(sample("poe1")).await;
    let with_the_first = session.stat("DPS").await;
    apply(&session, &json!([{ "op": "add_tree_spec", "name": "Second", "copy": false, "activate": true }])).await;
    let (code, back) = (session.code().await, json!([{ "op": "switch_tree_spec", "name": "1" }]));
    let ranked = session.call("rank_passives", json!({ "limit": 1, "metric": "Mana", "guards": false })).await;
    let first = &rows(&ranked, "results")[0];
    assert!(is_close(after(&session, &first["edits"], "Mana").await, number(&first["after"]), 1e-9), "{first}");
    assert_eq!(session.code().await, code);

    session.call("get_stat_weights", json!({ "mods": ["+10 to Intelligence"] })).await;
    apply(&session, &back).await;
    assert!(is_close(session.stat("DPS").await, with_the_first, 1e-9));
}
