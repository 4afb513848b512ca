use std::collections::BTreeSet;

use serde_json::{Value, json};

use crate::support::{Session, assert_same_stats, is_close, sample, shared};

tests![
    a_respec_keeps_its_guards_and_applies_as_previewed,
    points_are_spent_on_targets_first_and_undone_in_one_step,
    an_impossible_target_is_named_with_its_shortfall,
    points_are_freed_and_bad_requests_refused,
    points_that_cost_a_guard_anyway_are_freed_without_giving_up_the_damage,
    a_respec_gives_up_no_damage_for_spirit_that_was_already_short,
    a_refunded_runegraft_can_be_taken_again,
    no_search_gives_up_an_explosion,
    a_condition_counted_as_off_does_not_switch_its_opposite_on,
    a_new_build_is_allocated_under_given_edits_and_anointed,
    a_given_level_brings_its_points,
    routes_differ_and_measure_as_their_edits_do,
    maps_are_small_and_pictures_are_png,
    stages_that_the_time_does_not_reach_have_only_their_tree,
    leveling_loadouts_nest_within_their_points_and_leave_the_build_as_it_is;
    shared: a_tree_with_every_sort_of_jewel_is_respecced_exactly
];

const GAMES: [&str; 2] = ["poe1", "poe2"];

async fn nodes(session: &Session) -> BTreeSet<u64> {
    let tree = session.call("get_passive_tree", json!({})).await;
    tree["nodes"].as_array().unwrap().iter().map(|id| id.as_u64().unwrap()).collect()
}

async fn points_used(session: &Session) -> i64 {
    session.call("get_build_summary", json!({})).await["points"]["used"].as_i64().unwrap()
}

async fn apply(session: &Session, edits: Value) -> Value {
    session.call("apply_changes", json!({ "edits": edits })).await
}

/// A sample at level 100, which leaves it points to spend.
async fn levelled(game: &str) -> Session {
    let session = Session::on(sample(game)).await;
    apply(&session, json!([{ "op": "set_level", "level": 100 }])).await;
    session
}

fn after(reply: &Value, stat: &str) -> f64 {
    let row = reply["changes"].as_array().unwrap().iter().find(|row| row["stat"] == stat);
    row.unwrap_or_else(|| panic!("{stat} did not change: {reply}"))["after"].as_f64().unwrap()
}

/// Asks for a respec, applies it, and checks all that it promises.
async fn respec(session: &Session, arguments: Value) -> Value {
    let (before, held, used) = (session.stats().await, nodes(session).await, points_used(session).await);
    let reply = session.call("optimize_passive_tree", arguments.clone()).await;
    assert_same_stats(&session.stats().await, &before, "a preview");
    session.call("apply_changes", json!({ "proposal": reply["proposal"] })).await;

    let stats = session.stats().await;
    assert!(is_close(stats["DPS"].as_f64().unwrap(), after(&reply, "DPS"), 1e-9));
    assert!(stats["DPS"].as_f64() > before["DPS"].as_f64());
    assert!(held.difference(&nodes(session).await).count() as u64 <= arguments["max_respec"].as_u64().unwrap());
    assert!(points_used(session).await <= used);
    for stat in ["TotalEHP", "PhysicalMaximumHitTaken", "FireMaximumHitTaken", "ChaosMaximumHitTaken"] {
        assert!(stats[stat].as_f64().unwrap() >= 0.9799 * before[stat].as_f64().unwrap(), "{stat}");
    }
    for (stat, least) in reply["guarded"].as_object().unwrap() {
        assert!(stats[stat].as_f64().unwrap() >= least.as_f64().unwrap() - 1e-3, "{stat}");
    }
    reply
}

async fn a_respec_keeps_its_guards_and_applies_as_previewed() {
    for game in GAMES {
        let session = Session::on(sample(game)).await;
        let arguments = json!({ "max_respec": 4, "points": 0, "max_calculations": 110, "seed": 1 });
        let first = respec(&session, arguments.clone()).await;
        session.call("undo_last_change", json!({})).await;
        assert_eq!(session.call("optimize_passive_tree", arguments).await["edits"], first["edits"]);
    }
}

async fn a_tree_with_every_sort_of_jewel_is_respecced_exactly() {
    let session = Session::on(shared("poe1/3_28-champion-bladefall-of-impaling.xml")).await;
    let keystones = session.call("get_passive_tree", json!({})).await["keystones"].take();
    respec(&session, json!({ "max_respec": 6, "max_calculations": 150 })).await;
    assert_eq!(session.call("get_passive_tree", json!({})).await["keystones"], keystones);
}

async fn points_are_spent_on_targets_first_and_undone_in_one_step() {
    for game in GAMES {
        let session = levelled(game).await;
        let (before, held, used) = (session.stats().await, nodes(&session).await, points_used(&session).await);
        let least = before["Str"].as_f64().unwrap() + 10.0;
        let arguments = json!({ "targets": { "Str": least }, "points": 6, "guards": false, "max_calculations": 120 });
        let reply = session.call("auto_allocate_passives", arguments.clone()).await;
        let dps = session.stat("DPS").await;
        assert!(session.stat("Str").await >= least && dps > before["DPS"].as_f64().unwrap(), "{reply}");
        assert!(nodes(&session).await.is_superset(&held));
        assert_eq!(points_used(&session).await, used + 6);

        // A second call may move the first one's passives, and no others.
        let mut again = arguments;
        again["points"] = json!(0);
        let reply = session.call("auto_allocate_passives", again).await;
        assert!(session.stat("Str").await >= least && session.stat("DPS").await >= dps);
        assert!(nodes(&session).await.is_superset(&held));
        if reply.get("changes").is_some() {
            session.call("undo_last_change", json!({})).await;
        }
        session.call("undo_last_change", json!({})).await;
        assert_eq!(nodes(&session).await, held);
    }
}

async fn an_impossible_target_is_named_with_its_shortfall() {
    let session = levelled("poe1").await;
    let life = session.stat("Life").await;
    let arguments = json!({ "targets": { "Life": 50_000 }, "points": 4, "guards": false, "max_calculations": 100 });
    let reply = session.call("auto_allocate_passives", arguments).await;
    let reached = session.stat("Life").await;
    assert!(reached > life);
    assert_eq!(
        reply["unmet"],
        json!([{ "target": "Life", "minimum": 50_000.0, "reached": reached, "short_by": 50_000.0 - reached }])
    );

    // PoB has no such number until the build has the immunity.
    let arguments = json!({ "targets": { "CorruptedBloodImmunity": 1 }, "max_calculations": 1 });
    assert_eq!(session.call("optimize_passive_tree", arguments).await["unmet"][0]["target"], "CorruptedBloodImmunity");
}

async fn points_are_freed_and_bad_requests_refused() {
    let session = Session::on(sample("poe1")).await;
    let (held, used) = (nodes(&session).await, points_used(&session).await);
    session.call("optimize_passive_tree", json!({ "free_points": 3, "apply": true, "max_calculations": 80 })).await;
    assert_eq!(points_used(&session).await, used - 3);
    assert!(nodes(&session).await.is_subset(&held));

    for (tool, arguments, expected) in [
        ("optimize_passive_tree", json!({ "free_points": 3, "max_respec": 2 }), "cannot be more than `max_respec`"),
        ("optimize_passive_tree", json!({ "time_limit_s": -1 }), "must be above 0"),
        ("optimize_passive_tree", json!({ "weights": { "Lief": 1 } }), "Closest: Life"),
        ("auto_allocate_passives", json!({ "avoid": ["Iron Reflxes"] }), "Closest: Iron Reflexes"),
        ("find_routes", json!({ "to": ["Strength"] }), "Give an id"),
        ("find_routes", json!({ "to": ["Iron Reflexes"], "avoid": ["iron reflexes"] }), "both wanted and in `avoid`"),
        ("plan_leveling", json!({ "levels": [101] }), "each from 1 to 100"),
    ] {
        let error = session.error(tool, arguments).await;
        assert!(error.contains(expected), "{error}");
    }
}

async fn points_that_cost_a_guard_anyway_are_freed_without_giving_up_the_damage() {
    let session = Session::on(sample("poe1")).await;
    let (dps, used) = (session.stat("DPS").await, points_used(&session).await);
    let arguments = json!({ "free_points": 25, "apply": true, "max_calculations": 150 });
    let result = session.call("optimize_passive_tree", arguments).await;
    assert_eq!(points_used(&session).await, used - 25);
    assert!(result["unmet"].as_array().unwrap().iter().any(|guard| guard["target"] == "TotalEHP"), "{result}");
    assert!(session.stat("DPS").await > 0.7 * dps, "{result}");
}

async fn a_respec_gives_up_no_damage_for_spirit_that_was_already_short() {
    let session = Session::on(sample("poe2")).await;
    let aura = json!({ "op": "create_socket_group", "gems": ["Archmage"] });
    apply(&session, json!([aura])).await;
    let (dps, spare) = (session.stat("DPS").await, session.stat("SpiritUnreserved").await);
    assert!(spare < 0.0);
    let result = session.call("optimize_passive_tree", json!({ "apply": true, "max_calculations": 200 })).await;
    assert!(!result["unmet"].to_string().contains("Spirit"), "{result}");
    assert!(result["remarks"].to_string().contains("Spirit is over-reserved by"), "{result}");
    assert!(session.stat("DPS").await > dps && session.stat("SpiritUnreserved").await >= spare, "{result}");

    let arguments = json!({ "targets": { "SpiritUnreserved": 0 }, "max_calculations": 1 });
    assert!(session.call("optimize_passive_tree", arguments).await["unmet"].to_string().contains("SpiritUnreserved"));
}

async fn no_search_gives_up_an_explosion() {
    let session = Session::on(sample("poe1")).await;
    let edits = json!([
        { "op": "reset_tree" },
        { "op": "allocate_node", "node": "Heart of Flame" },
        { "op": "set_mastery", "node": "Fire Mastery", "effect": "explode" },
    ]);
    assert!(apply(&session, edits).await.to_string().contains("Explosion"));
    let arguments = json!({ "max_respec": 1, "points": 0, "max_calculations": 80, "seed": 1 });
    let reply = session.call("optimize_passive_tree", arguments).await;
    assert!(!reply.to_string().contains("Explosion"), "{reply}");
}

async fn a_refunded_runegraft_can_be_taken_again() {
    let session = Session::warm();
    session.call("new_build", json!({ "game": "poe1", "class": "Ranger", "level": 60 })).await;
    let edits = json!([
        { "op": "add_custom_mod", "text": "+500 to maximum Energy Shield" },
        { "op": "allocate_node", "node": "Reflexes" },
        { "op": "allocate_node", "node": "Evasion Mastery", "effect": "Movement Speed" },
    ]);
    apply(&session, edits).await;
    let mastery = session.call("get_passive_tree", json!({})).await["masteries"][0]["id"].take();
    apply(&session, json!([{ "op": "set_tattoo", "node": mastery, "tattoo": "Runegraft of the Fortress" }])).await;
    let grafted = session.stats().await;
    apply(&session, json!([{ "op": "deallocate_node", "node": mastery }])).await;
    let arguments = json!({ "weights": { "EnergyShield": 1 }, "points": 1, "guards": false, "max_calculations": 200 });
    let reply = session.reply("auto_allocate_passives", arguments).await;
    assert_same_stats(&session.stats().await, &grafted, &reply.text);
}

async fn a_condition_counted_as_off_does_not_switch_its_opposite_on() {
    let session = Session::warm();
    for is_hit in [false, true] {
        session.call("new_build", json!({ "game": "poe1", "class": "Ranger", "level": 60 })).await;
        let hit = json!({ "op": "set_config", "key": "conditionBeenHitRecently", "value": is_hit });
        apply(&session, json!([{ "op": "allocate_node", "node": "Reflexes" }, hit])).await;
        let arguments = json!({ "weights": { "EffectiveMovementSpeedMod": 1 }, "points": 1, "max_calculations": 200 });
        let text = session.reply("auto_allocate_passives", arguments).await.text;
        assert_eq!(text.contains("haven't taken Damage Recently"), !is_hit, "{text}");
    }
}

async fn a_new_build_is_allocated_under_given_edits_and_anointed() {
    let session = Session::warm();
    session.call("new_build", json!({ "game": "poe1", "class": "Witch" })).await;
    let skill = json!({ "op": "create_socket_group", "gems": ["Fireball"], "set_main": true });
    apply(&session, json!([skill, { "op": "equip_unique", "name": "Astramentis" }])).await;
    let (dps, config) = (session.stat("DPS").await, session.call("get_config", json!({})).await);
    let given = json!([{ "op": "set_config", "key": "enemyIsBoss", "value": "Uber" }]);
    let arguments = json!({ "points": 8, "anoint": true, "given": given, "max_calculations": 120 });
    let text = session.reply("auto_allocate_passives", arguments).await.text;
    assert!(session.stat("DPS").await > dps && points_used(&session).await == 8, "{text}");
    assert!(session.reply("get_items", json!({})).await.text.contains("Allocates "), "{text}");
    assert_eq!(session.call("get_config", json!({})).await, config);
}

async fn a_given_level_brings_its_points() {
    let session = Session::warm();
    session.call("new_build", json!({ "game": "poe1", "class": "Witch", "level": 1 })).await;
    apply(&session, json!([{ "op": "create_socket_group", "gems": ["Fireball"] }])).await;
    session.call("auto_allocate_passives", json!({ "max_calculations": 20 })).await;
    let mut arguments = json!({ "points": 3, "max_respec": 0, "max_calculations": 60 });
    let at_first = session.call("optimize_passive_tree", arguments.clone()).await;
    assert!(at_first["answer"].to_string().contains("Only 0 of the 3 points"), "{at_first}");
    arguments["given"] = json!([{ "op": "set_level", "level": 4 }]);
    let later = session.call("optimize_passive_tree", arguments).await;
    assert!(later["answer"].to_string().contains("Refund 0 and allocate 3"), "{later}");
}

async fn routes_differ_and_measure_as_their_edits_do() {
    for (game, keystone) in [("poe1", "Unwavering Stance"), ("poe2", "Resolute Technique")] {
        let session = Session::on(sample(game)).await;
        let reply = session.call("find_routes", json!({ "to": keystone })).await;
        let routes = reply["routes"].as_array().unwrap();
        assert!(routes.len() > 1 && routes.is_sorted_by_key(|route| route["cost"].as_u64()), "{reply}");
        let shortest = json!({ "edits": [{ "op": "allocate_node", "node": keystone }] });
        assert_eq!(routes[0]["cost"], session.call("compare_changes", shortest).await["points_spent"]);

        let applied = session.call("apply_changes", json!({ "proposal": routes[1]["proposal"] })).await;
        assert_eq!(applied["points_spent"], routes[1]["cost"]);
        let stat = routes[1]["changes"][0]["stat"].as_str().unwrap();
        assert!(is_close(session.stat(stat).await, after(&routes[1], stat), 1e-9));
    }
}

async fn maps_are_small_and_pictures_are_png() {
    for game in GAMES {
        let session = Session::on(sample(game)).await;
        let whole = session.reply("get_tree_map", json!({})).await.text;
        assert!(whole.contains("[Resolute Technique]") && whole.len() < 45_000, "{}", whole.len());
        let region = session.reply("get_tree_map", json!({ "around": "resolute technique" })).await;
        assert!(region.text.contains("Never deal Critical") && region.value.get("truncated").is_none());

        let picture =
            session.reply("render_tree", json!({ "to": "Resolute Technique", "around": "Resolute Technique" })).await;
        assert!(picture.value["added"].to_string().contains("Resolute Technique"));
        let image = tiny_skia::Pixmap::decode_png(&picture.png.unwrap()).unwrap();
        let is_green =
            |pixel: &&tiny_skia::PremultipliedColorU8| pixel.green() > 200 && pixel.red() < 100 && pixel.blue() < 170;
        assert!(image.pixels().iter().filter(is_green).count() > 1000, "the route is drawn");
    }
}

async fn stages_that_the_time_does_not_reach_have_only_their_tree() {
    let session = Session::on(sample("poe1")).await;
    let plan = session.call("plan_leveling", json!({ "levels": [2, 3, 4, 5, 6], "time_limit_s": 0.001 })).await;
    let [first, last] = [0, 4].map(|place| &plan["stages"][place]);
    assert!(first["dps"].as_f64() > Some(0.0) && last["links"] == json!([]) && last["points"] == 5, "{plan}");
    assert!(plan["notes"].to_string().contains("The time ran out, so the loadout for level 6"), "{plan}");
}

async fn leveling_loadouts_nest_within_their_points_and_leave_the_build_as_it_is() {
    for game in GAMES {
        let session = Session::on(sample(game)).await;
        let (finished, stats) = (nodes(&session).await, session.stats().await);
        let plan = session.call("plan_leveling", json!({ "levels": [100, 10, 40], "apply": true })).await;
        assert_same_stats(&session.stats().await, &stats, "the active loadout");
        let next = session.call("plan_leveling", json!({ "at_level": 25 })).await;
        assert!(next["answer"].as_str().unwrap().starts_with("Work towards \"Level 40\""), "{next}");
        let mut earlier = BTreeSet::new();
        for stage in plan["stages"].as_array().unwrap() {
            let switch = json!({ "op": "switch_loadout", "name": format!("Level {}", stage["level"]) });
            apply(&session, json!([switch, { "op": "set_level", "level": stage["level"] }])).await;
            let (held, points) =
                (nodes(&session).await, session.call("get_build_summary", json!({})).await["points"].take());
            assert!(held.is_superset(&earlier) && held.len() > earlier.len());
            assert!(points["used"] == stage["points"] && points["used"].as_i64() <= points["available"].as_i64());
            if stage["level"] != 100 {
                let summary = session.call("get_build_summary", json!({})).await;
                assert!(summary["main_skill"]["supports"].as_array().unwrap().len() >= 2, "{stage}");
                assert!(is_close(session.stat("DPS").await, stage["dps"].as_f64().unwrap(), 1e-6), "{stage}");
                let warnings = session.call("get_warnings", json!({})).await.to_string();
                assert!(!["too low", "do not fit", "not met"].iter().any(|one| warnings.contains(one)), "{warnings}");
            }
            earlier = held;
        }
        assert_eq!(earlier, finished);
    }
}
