//! `optimize_skills`.

use serde_json::{Value, json};

use super::{apply, assert_holds};
use crate::analyse::{after, number, rows};
use crate::support::{Session, is_close, sample, shared};

tests![
    the_plan_holds_and_its_order_ends_at_the_plan,
    with_full_dps_each_row_has_its_own_figure,
    a_small_search_finds_what_trying_every_pair_finds,
    a_condition_that_the_link_stops_causing_is_unticked,
    a_support_for_how_the_skill_plays_stays_and_a_dead_one_goes,
    a_support_that_the_mana_cannot_pay_for_is_named_and_not_added,
    kept_and_excluded_supports_are_obeyed,
    ; shared:
    a_support_for_coverage_is_not_traded_for_damage,
];

async fn optimise(session: &Session, mut arguments: Value) -> Value {
    arguments["time_limit_s"] = json!(600);
    session.call("optimize_skills", arguments).await
}

async fn the_plan_holds_and_its_order_ends_at_the_plan() {
    let other = Session::warm();
    for game in ["poe1", "poe2"] {
        let session = Session::on(sample(game)).await;
        let code = session.code().await;
        let plan = optimise(&session, json!({})).await;
        assert!(number(&plan["gain_percent"]) > 10.0 && rows(&plan, "breaks").is_empty(), "{plan}");
        assert_holds(&other, &code, &plan).await;
        let last = rows(&plan, "link_order").last().unwrap();
        assert!(
            is_close(number(&last["after"]), number(&plan["after"]), 1e-6) && number(&last["links"]) <= 6.0,
            "{plan}"
        );
        assert!(session.code().await == code);
    }
}

async fn with_full_dps_each_row_has_its_own_figure() {
    let session = Session::on(sample("poe1")).await;
    let both = [1, 4].map(|group| json!({ "op": "set_group_enabled", "group": group, "full_dps": true }));
    session.call("apply_changes", json!({ "edits": both })).await;
    let plan = optimise(&session, json!({ "only": ["Controlled Destruction"] })).await;
    let last = rows(&plan, "link_order").last().unwrap();
    assert!(
        plan["after"] != plan["before"] && is_close(number(&last["after"]), number(&plan["after"]), 1e-6),
        "{plan}"
    );

    let ranking = session.call("rank_support_gems", json!({ "limit": 1, "time_limit_s": 600 })).await;
    let echo = rows(&ranking, "current").iter().find(|row| row["name"] == "Spell Echo").unwrap();
    let off = json!([{ "op": "set_gem", "gem": "Spell Echo", "enabled": false }]);
    assert!(is_close(number(&echo["without"]), after(&session, &off, "DPS").await, 1e-6), "{echo}");
}

async fn a_small_search_finds_what_trying_every_pair_finds() {
    let session = Session::on(sample("poe1")).await;
    let link = json!([{ "name": "Arc", "level": 20, "quality": 20 }]);
    let edits = json!([
        { "op": "delete_socket_group", "group": 1 },
        { "op": "create_socket_group", "gems": link, "set_main": true },
        { "op": "add_custom_mod", "text": "Regenerate 500 Mana per second" },
    ]);
    apply(&session, edits).await;
    let pool = ["Increased Critical Strikes", "Increased Critical Damage", "Controlled Destruction", "Faster Casting"];
    let plan = optimise(&session, json!({ "only": pool, "links": 3 })).await;
    let mut best: f64 = 0.0;
    for (first, second) in (0..pool.len()).flat_map(|first| (0..first).map(move |second| (first, second))) {
        let add = |at: usize| json!({ "op": "add_gem", "gem": pool[at], "level": 20, "quality": 20 });
        best = best.max(after(&session, &json!([add(first), add(second)]), "DPS").await);
    }
    assert!(is_close(number(&plan["after"]), best, 1e-6), "{best} and {plan}");
}

async fn a_condition_that_the_link_stops_causing_is_unticked() {
    let session = Session::on(sample("poe1")).await;
    let link = json!([{ "name": "Fireball", "level": 20, "quality": 20 }]);
    let edits = json!([
        { "op": "create_socket_group", "gems": link, "set_main": true },
        { "op": "set_config", "key": "conditionCritRecently", "value": true },
        { "op": "set_config", "key": "conditionEnemyIgnited", "value": true },
        { "op": "add_custom_mod", "text": "Regenerate 200 Mana per second" },
    ]);
    apply(&session, edits).await;
    let plan = optimise(&session, json!({ "only": ["Elemental Focus"], "links": 2, "group": "Fireball" })).await;
    assert_eq!(plan["add"], json!(["Elemental Focus"]), "{plan}");
    let unticked: Vec<_> = rows(&plan, "edits").iter().filter_map(|edit| edit["key"].as_str()).collect();
    assert_eq!(unticked, ["conditionEnemyIgnited"]);
}

async fn a_support_that_the_mana_cannot_pay_for_is_named_and_not_added() {
    let session = Session::on(sample("poe1")).await;
    let plan = optimise(&session, json!({ "exclude": "Spell Echo", "only": "Faster Casting" })).await;
    assert!(rows(&plan, "add").is_empty(), "{plan}");
    assert!(plan["trade_offs"][0]["breaks"].to_string().contains("mana a second"), "{plan}");
}

async fn kept_and_excluded_supports_are_obeyed() {
    let session = Session::on(sample("poe1")).await;
    apply(&session, json!([{ "op": "add_custom_mod", "text": "Regenerate 500 Mana per second" }])).await;
    let limits = json!({ "keep": "lightning penetration support", "exclude": "Spell Echo", "only": "Faster Casting" });
    let plan = optimise(&session, limits).await;
    assert_eq!((&plan["remove"], &plan["add"]), (&json!(["Spell Echo"]), &json!(["Faster Casting"])), "{plan}");
    let unknown = session.error("optimize_skills", json!({ "keep": "Spel Echo" })).await;
    assert!(
        unknown.starts_with(
            "\"Spel Echo\" in `keep` is no item, slot, gem, passive or stat of this build. Closest: Spell Echo"
        ),
        "{unknown}"
    );
    assert!(session.error("optimize_skills", json!({ "links": 9 })).await.contains("from 5"));
}

async fn a_support_for_coverage_is_not_traded_for_damage() {
    let session = Session::on(shared("poe1/3_28-inquisitor-spark.xml")).await;
    let plan = optimise(&session, json!({ "only": ["Hypothermia"] })).await;
    assert!(
        !rows(&plan, "remove").contains(&json!("Pierce"))
            && plan["trade_offs"][0]["breaks"] == json!(["pierces 4 to 0"]),
        "{plan}"
    );
}

async fn a_support_for_how_the_skill_plays_stays_and_a_dead_one_goes() {
    let session = Session::on(sample("poe1")).await;
    let edits = json!([
        { "op": "create_socket_group", "gems": ["Storm Call", "Item Rarity", "Added Fire Damage"] },
        { "op": "add_custom_mod", "text": "Regenerate 500 Mana per second" },
    ]);
    apply(&session, edits).await;
    let only = ["Added Lightning Damage", "Concentrated Effect", "Faster Casting", "Lightning Penetration"];
    let mut arguments = json!({ "group": "Storm Call", "links": 3, "only": only });
    assert_eq!(optimise(&session, arguments.clone()).await["remove"], json!(["Added Fire Damage"]));
    arguments["guards"] = json!(false);
    assert!(rows(&optimise(&session, arguments).await, "remove").contains(&json!("Item Rarity")));
}
