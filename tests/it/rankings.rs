//! The `rank_*` tools: that their promises hold, and that their advice is legal.

use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use pathofbuilding_mcp::{ErrorKind, Job};
use serde_json::{Value, json};
use tokio_util::sync::CancellationToken;

use super::analyse::{after, number, rows};
use super::support::{Session, is_close, sample, shared, shared_builds};

tests![
    rows_that_only_the_what_if_calculator_saw_keep_their_promise,
    one_worker_and_two_give_the_same_rows,
    a_cancelled_scan_stops_within_a_second,
    given_exclude_and_max_level_narrow_a_ranking,
    supports_suit_the_link_and_fit_in_it,
    a_gain_that_rests_on_an_unsourced_condition_says_so,
    an_item_that_adds_nothing_gets_no_row,
    a_mastery_gets_no_row_for_the_notable_on_its_way,
    what_ifs_are_the_same_without_fast_paths,
    ; shared:
    the_best_row_holds_in_a_fresh_engine,
    minion_and_full_dps_builds_are_ranked_by_their_own_figure,
    refunding_a_timeless_socket_loses_what_its_jewel_gave,
    the_main_link_keeps_its_sockets,
    a_passive_that_an_earlier_build_had_on_a_weapon_set_is_still_ranked,
];

const RANKINGS: [&str; 5] =
    ["rank_passives", "rank_support_gems", "rank_anoints", "rank_uniques", "rank_gear_upgrades"];

fn names(result: &Value) -> Vec<&str> {
    rows(result, "results").iter().map(|row| row["name"].as_str().unwrap()).collect()
}

async fn rows_that_only_the_what_if_calculator_saw_keep_their_promise() {
    for game in ["poe1", "poe2"] {
        let session = Session::on(sample(game)).await;
        for (tool, mut arguments) in [
            ("rank_passives", json!({ "max_points": 4 })),
            ("rank_passives", json!({ "mode": "remove", "metric": "TotalEHP" })),
            ("rank_support_gems", json!({})),
            ("rank_anoints", json!({ "metric": "Life" })),
            ("rank_uniques", json!({ "slot": "Gloves", "guards": false })),
            ("rank_gear_upgrades", json!({ "slot": "Amulet", "goal": "balanced" })),
        ] {
            arguments["limit"] = json!(2);
            let result = session.call(tool, arguments).await;
            let [_, second] = rows(&result, "results") else { panic!("{game} {tool}: {result}") };
            let applied = after(&session, &second["edits"], result["metric"].as_str().unwrap()).await;
            assert!(is_close(applied, number(&second["after"]), 1e-6), "{game} {tool}: {applied} for {second}");
        }
    }
}

async fn one_worker_and_two_give_the_same_rows() {
    let mut results = Vec::new();
    for workers in [1, 2] {
        let session = Session::with(|settings| settings.workers = workers);
        session.load(sample("poe1")).await;
        let mut found = Vec::new();
        for (tool, arguments) in
            [("rank_anoints", json!({})), ("rank_uniques", json!({ "slot": "rings", "guards": false }))]
        {
            let result = session.call(tool, arguments).await;
            assert!(result["incomplete"].is_null());
            let summary = |row: &Value| {
                format!("{} {:.6e} {} {}", row["name"], number(&row["after"]), row["worse"], row["edits"])
            };
            found.extend(rows(&result, "results").iter().map(summary));
        }
        results.push(found);
    }
    assert_eq!(results[0].len(), 16);
    assert_eq!(results[0], results[1]);
}

async fn what_ifs_are_the_same_without_fast_paths() {
    // One has jewels that change the passives in their radius; the other looks up lists of names with gaps.
    let players =
        || ["poe1/3_28-ascendant-cyclone.xml", "poe1/3_28-slayer-dual-strike-of-ambidexterity.xml"].map(shared).into();
    for build in crate::support::samples_and(players) {
        // Few passives next to a sample's tree gain anything.
        let (reach, mut results) =
            (if build.starts_with(sample("poe1").parent().unwrap()) { 4 } else { 1 }, Vec::new());
        for fast_paths in [true, false] {
            let session = Session::with(|settings| (settings.fast_paths, settings.workers) = (fast_paths, 1));
            session.load(&build).await;
            let mut found = Vec::new();
            for (tool, arguments) in [
                ("rank_passives", json!({ "max_points": reach, "limit": 12 })),
                ("rank_uniques", json!({ "slot": "Boots", "limit": 2 })),
            ] {
                let result = session.call(tool, arguments).await;
                let summary = |row: &Value| format!("{} {:.8e} {}", row["name"], number(&row["after"]), row["worse"]);
                found.extend(rows(&result, "results").iter().map(summary));
            }
            results.push(found);
        }
        assert!(results[0].len() > 4, "{build:?}: {:?}", results[0]);
        assert_eq!(results[0], results[1], "{build:?}");
    }
}

async fn a_cancelled_scan_stops_within_a_second() {
    let session = Session::on(sample("poe1")).await;
    let (token, cancelled_at) = (CancellationToken::new(), Arc::new(Mutex::new(None)));
    let job = Job::new(token.clone()).with_progress({
        let cancelled_at = cancelled_at.clone();
        move |progress| {
            if progress.total > 100 {
                cancelled_at.lock().unwrap().get_or_insert_with(Instant::now);
                token.cancel();
            }
        }
    });
    let error = session.app.call("rank_uniques", json!({ "metric": "TotalEHP" }), job).await.unwrap_err();
    assert_eq!(error.kind, ErrorKind::Cancelled);
    assert!(cancelled_at.lock().unwrap().unwrap().elapsed() < Duration::from_secs(1));
    assert!(!rows(&session.call("calculate_dps", json!({})).await, "skills").is_empty());
}

async fn given_exclude_and_max_level_narrow_a_ranking() {
    let session = Session::on(sample("poe1")).await;
    let plain =
        session.call("rank_uniques", json!({ "slot": "Boots", "grade": "any", "metric": "Evasion", "limit": 2 })).await;
    let exclude = json!([names(&plain)[0].to_uppercase(), "No Such Boots"]);
    let arguments = json!({ "slot": "Boots", "grade": "any", "metric": "Evasion", "limit": 1, "exclude": exclude });
    let narrowed = session.call("rank_uniques", arguments).await;
    assert_eq!(names(&narrowed), names(&plain)[1..]);
    assert!(narrowed["notes"].to_string().contains("No Such Boots"), "{narrowed}");

    let given = json!([{ "op": "set_config", "key": "enemyIsBoss", "value": "Uber" }]);
    let early = session.call("rank_support_gems", json!({ "given": given, "max_level": 20, "limit": 3 })).await;
    assert!(is_close(number(&early["results"][0]["before"]), after(&session, &given, "DPS").await, 1e-9));
    assert!(rows(&early, "results").iter().all(|row| number(&row["level"]) <= 7.0), "{early}");
}

async fn supports_suit_the_link_and_fit_in_it() {
    let session = Session::warm();
    session.call("new_build", json!({ "game": "poe1", "class": "Witch", "level": 90 })).await;
    let edits = json!([
        { "op": "add_custom_mod", "text": "+300 to all Attributes" },
        { "op": "create_rare", "slot": "Helmet", "base": "Vine Circlet" },
        { "op": "create_socket_group", "slot": "Helmet", "gems": ["Arc", "Trap", "Added Lightning Damage", "Faster Casting"] },
    ]);
    session.call("apply_changes", json!({ "edits": edits })).await;
    let result = session.call("rank_support_gems", json!({ "limit": 200 })).await;
    assert!(names(&result).contains(&"Lightning Penetration"));
    for unfit in ["Melee Physical Damage", "Added Lightning Damage", "Spell Totem", "Awakened Added Lightning Damage"] {
        assert!(!names(&result).contains(&unfit), "{unfit}");
    }
    // A helmet has four sockets, and without Trap it would be another build.
    assert!(rows(&result, "results").iter().all(|row| row["replaces"].as_str().is_some_and(|old| old != "Trap")));
    assert_eq!(rows(&result, "current").len(), 3);
}

async fn a_gain_that_rests_on_an_unsourced_condition_says_so() {
    let session = Session::on(sample("poe1")).await;
    let given = json!([{ "op": "set_config", "key": "conditionEnemyBleeding", "value": true }]);
    let mine = session.code().await;
    let ring = "Rarity: RARE\nDoom Loop\nIron Ring\nImplicits: 0\n900% increased Damage against Bleeding Enemies";
    session.call("apply_changes", json!({ "edits": [{ "op": "equip_item", "slot": "Ring 1", "text": ring }] })).await;
    let guide = session.code().await;
    session.load(mine).await;
    let result = session.call("compare_builds", json!({ "other": guide, "rank": true, "given": given })).await;
    let breaks = result["results"][0]["breaks"].to_string();
    assert!(breaks.contains("without conditionEnemyBleeding, ticked with no source"), "{result}");
}

async fn an_item_that_adds_nothing_gets_no_row() {
    let session = Session::on(sample("poe1")).await;
    let bare = after(&session, &json!([{ "op": "unequip_slot", "slot": "Belt" }]), "Life").await;
    let result = session.call("rank_uniques", json!({ "slot": "Belt", "metric": "Life", "limit": 200 })).await;
    assert!(
        !names(&result).is_empty() && rows(&result, "results").iter().all(|row| number(&row["after"]) != bare),
        "{result}"
    );
}

async fn the_best_row_holds_in_a_fresh_engine() {
    let session = Session::warm();
    let all = std::env::var_os("POB_MCP_ALL_BUILDS").is_some();
    let paths = [shared_builds("poe1", 80), shared_builds("poe2", 40)].concat();
    for (index, path) in paths.iter().enumerate() {
        session.load(path).await;
        let (code, is_checked) = (session.code().await, !all || index % 4 == 0);
        let (mut promises, what) = (Vec::new(), path.display());
        for tool in RANKINGS {
            let arguments =
                json!({ "limit": 1, "time_limit_s": if !is_checked { 0.2 } else if all { 3.0 } else { 1.0 } });
            let result = session.app.call(tool, arguments, Job::default()).await;
            let result = result.unwrap_or_else(|error| panic!("{what} {tool}: {error}")).value;
            promises.extend(rows(&result, "results").first().map(|row| (tool, row.clone())));
        }
        assert_eq!(session.code().await, code, "{what}");
        if is_checked {
            println!("{what}: {} best rows", promises.len());
            let fresh = Session::fresh();
            fresh.load(path).await;
            for (tool, row) in promises {
                let applied = after(&fresh, &row["edits"], "DPS").await;
                assert!(is_close(applied, number(&row["after"]), 1e-3), "{what} {tool}: {applied} for {row}");
            }
        }
    }
}

async fn minion_and_full_dps_builds_are_ranked_by_their_own_figure() {
    for (name, metric) in [
        ("3_28-necromancer-raise-zombie-of-slamming", "Minion.CombinedDPS"),
        ("3_27-slayer-flesh-and-stone", "FullDPS"),
    ] {
        let session = Session::on(shared(&format!("poe1/{name}.xml"))).await;
        let result = session.call("rank_passives", json!({ "max_points": 2, "limit": 1 })).await;
        let before = number(&result["results"][0]["before"]);
        assert!(before > 0.0 && before == session.stat(metric).await, "{result}");
        assert!(metric == "FullDPS" || before.round() == 291_938.0);
        assert!(result["basis"].as_str().unwrap().contains(metric));
    }
}

async fn refunding_a_timeless_socket_loses_what_its_jewel_gave() {
    let session = Session::on(shared("poe1/3_28-hierophant-shrapnel-ballista.xml")).await;
    let tree = session.call("get_passive_tree", json!({})).await;
    let socket =
        rows(&tree, "sockets").iter().find(|socket| socket["item"].to_string().contains("Lethal Pride")).unwrap();
    let id = socket["slot"].as_str().unwrap().trim_start_matches("Jewel ");
    let others: Vec<_> = rows(&tree, "nodes").iter().map(Value::to_string).filter(|node| node != id).collect();
    let result = session.call("rank_passives", json!({ "mode": "remove", "exclude": others })).await;
    let [row] = rows(&result, "results") else { panic!("{result}") };
    assert!((0.71..0.73).contains(&(number(&row["after"]) / number(&row["before"]))), "{row}");
}

async fn the_main_link_keeps_its_sockets() {
    let session = Session::on(shared("poe1/3_28-chieftain-static-strike.xml")).await;
    let result = session
        .reply("rank_uniques", json!({ "slot": "Body Armour", "metric": "Life", "limit": 3, "guards": false }))
        .await;
    assert!(!result.text.contains("Kaom's Heart"), "{}", result.text);
    let changed = session.call("compare_changes", json!({ "edits": result.value["results"][0]["edits"] })).await;
    assert!(!changed.to_string().contains("too many gems"), "{changed}");
}

async fn a_passive_that_an_earlier_build_had_on_a_weapon_set_is_still_ranked() {
    let (session, path) = (Session::with(|settings| settings.workers = 1), "poe2/0_5-spirit-walker-wild-protector.xml");
    session.load(shared(path)).await;
    let edits = json!([{ "op": "allocate_node", "node": "Marked for Sickness", "weapon_set": 2 }]);
    session.call("compare_changes", json!({ "edits": edits })).await;
    session.load(shared(path)).await;
    let result = session.call("rank_anoints", json!({ "limit": 1, "time_limit_s": 200 })).await;
    assert_eq!(result["results"][0]["name"], "Marked for Sickness");
}

async fn a_mastery_gets_no_row_for_the_notable_on_its_way() {
    let session = Session::on(sample("poe1")).await;
    let arguments = json!({ "metric": "Mana", "max_points": 5, "limit": 12, "guards": false });
    let ranked = session.call("rank_passives", arguments).await;
    let mana_with = |name: &str| -> Vec<_> {
        rows(&ranked, "results").iter().filter(|row| row["name"] == name).map(|row| number(&row["after"])).collect()
    };
    let (notable, masteries) = (mana_with("Utmost Intellect")[0], mana_with("Attributes Mastery"));
    assert!(!masteries.is_empty() && masteries.iter().all(|mana| *mana > notable), "{ranked}");
}
