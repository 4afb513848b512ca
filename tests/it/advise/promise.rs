//! The judge's promise across tools and across a conversation.

use serde_json::{Value, json};

use super::apply;
use crate::analyse::{number, rows};
use crate::support::{Session, is_close, sample, shared};

tests![
    floors_outlast_advice_undo_and_reopening_and_follow_the_players_edits,
    a_proposal_outlives_other_edits_until_it_would_harm,
    a_gain_comes_with_its_repair_and_keep_holds_everywhere,
    a_second_allocation_starts_from_the_first,
    an_item_that_fixes_the_resistances_is_no_advice,
    flask_charges_are_guarded_and_a_mastery_is_kept_by_its_name,
    ; shared:
    a_side_skill_keeps_its_supports_and_its_weapon,
    an_uncalculated_drawback_makes_a_trade_off,
    a_tree_is_built_without_an_uncalculated_drawback,
    the_other_weapon_sets_passives_are_no_refunds,
    a_limit_holds_whatever_the_titles_capitals,
    what_slows_clearing_is_a_trade_off,
    a_review_has_three_steps_with_edits,
];

async fn ehp_floor(session: &Session) -> f64 {
    number(&session.call("optimize_passive_tree", json!({ "max_calculations": 1 })).await["guarded"]["TotalEHP"])
}

/// What the row of this name breaks, which must not be among the results.
fn held_back(ranking: &Value, name: &str) -> String {
    assert!(rows(ranking, "results").iter().all(|row| row["name"] != name), "{ranking}");
    let mut others = rows(ranking, "trade_offs").iter().chain(rows(ranking, "blocked"));
    others.find(|row| row["name"] == name).unwrap_or_else(|| panic!("{ranking}"))["breaks"].to_string()
}

async fn floors_outlast_advice_undo_and_reopening_and_follow_the_players_edits() {
    let folder = tempfile::tempdir().unwrap();
    let start =
        || Session::with(|settings| (settings.data_dir, settings.history_bytes) = (folder.path().into(), 1 << 24));
    let session = start();
    let build = session.load(sample("poe1")).await["build"].take();
    let (floor, ehp) = (ehp_floor(&session).await, session.stat("TotalEHP").await);
    let uniques = session.call("rank_uniques", json!({ "slot": "Gloves", "targets": { "TotalEHP": floor } })).await;
    let lowers_it = |row: &&Value| row["worse"].to_string().contains("EHP");
    apply(&session, rows(&uniques, "results").iter().find(lowers_it).unwrap()["edits"].clone()).await;
    let advised = session.stat("TotalEHP").await;
    assert!(advised < ehp && is_close(ehp_floor(&session).await, floor, 1e-9));

    apply(&session, json!([{ "op": "add_custom_mod", "text": "20% less maximum Life" }])).await;
    let moved = floor * session.stat("TotalEHP").await / advised;
    assert!(is_close(ehp_floor(&session).await, moved, 1e-9));
    drop(session);
    let later = start();
    later.call("get_history", json!({ "reopen": build })).await;
    assert!(is_close(ehp_floor(&later).await, moved, 1e-9));
    later.call("undo_last_change", json!({})).await;
    assert!(is_close(ehp_floor(&later).await, floor, 1e-9));
}

async fn a_proposal_outlives_other_edits_until_it_would_harm() {
    let session = Session::on(sample("poe1")).await;
    let ranking = session.call("rank_support_gems", json!({ "limit": 1 })).await;
    let proposal = json!({ "proposal": ranking["results"][0]["proposal"] });
    apply(&session, json!([{ "op": "add_custom_mod", "text": "+20 to maximum Life" }])).await;
    let before = session.stat("DPS").await;
    session.call("apply_changes", proposal).await;
    assert!(session.stat("DPS").await > before);

    let anoint = session.call("rank_anoints", json!({ "metric": "Life", "limit": 1 })).await["results"][0].take();
    apply(&session, json!([{ "op": "anoint", "node": "Heart of Thunder" }, { "op": "set_level", "level": 76 }])).await;
    let refund = session.call("rank_passives", json!({ "mode": "remove", "limit": 1 })).await["results"][0].take();
    apply(&session, refund["edits"].clone()).await;
    let gone = session.error("apply_changes", json!({ "proposal": refund["proposal"] })).await;
    assert!(gone.contains("no longer applies"), "{gone}");
    apply(&session, json!([{ "op": "anoint", "node": "Diamond Skin" }])).await;
    apply(&session, json!([{ "op": "add_custom_mod", "text": "-60% to all Elemental Resistances" }])).await;
    let harmful = session.error("apply_changes", json!({ "proposal": anoint["proposal"] })).await;
    assert!(harmful.contains("it would now do harm") && harmful.contains("resistance"), "{harmful}");
}

async fn a_gain_comes_with_its_repair_and_keep_holds_everywhere() {
    let session = Session::on(sample("poe1")).await;
    let best = session.call("rank_uniques", json!({ "slot": "Helmet", "limit": 1, "grade": "any" })).await["results"]
        [0]
    .take();
    assert!(best["repairs"][0].as_str().unwrap().contains("Cold Resistance (bench craft)"), "{best}");
    for tool in ["rank_uniques", "optimize_gear"] {
        let kept = session.call(tool, json!({ "slot": "Helmet", "keep": "Dawn Brow" })).await;
        assert!(!kept.to_string().contains("proposal"), "{kept}");
    }
    apply(&session, best["edits"].clone()).await;
    assert!(
        session.stat("ColdResist").await == 75.0 && is_close(session.stat("DPS").await, number(&best["after"]), 1e-9)
    );
    let cheapest = session.call("rank_support_gems", json!({ "metric": "ManaCost", "guards": false })).await;
    assert!(number(&cheapest["results"][0]["after"]) < number(&cheapest["results"][0]["before"]), "{cheapest}");
    assert_eq!(session.call("rank_anoints", json!({ "goal": "defense", "limit": 1 })).await["metric"], "TotalEHP");
}

async fn a_second_allocation_starts_from_the_first() {
    let session = Session::on(sample("poe1")).await;
    apply(&session, json!([{ "op": "set_level", "level": 95 }])).await;
    session.call("auto_allocate_passives", json!({ "max_calculations": 40 })).await;
    let first = session.stat("DPS").await;
    let second = session.call("auto_allocate_passives", json!({ "max_calculations": 250 })).await;
    assert!(session.stat("DPS").await > 1.01 * first && !rows(&second, "refund").is_empty(), "{second}");
}

async fn an_item_that_fixes_the_resistances_is_no_advice() {
    let session = Session::warm();
    session.call("new_build", json!({ "game": "poe2", "ascendancy": "Deadeye", "level": 35 })).await;
    apply(&session, json!([{ "op": "add_custom_mod", "text": "+50 to all Attributes" }])).await;
    let ranking = session.call("rank_uniques", json!({ "slot": "Helmet", "goal": "defence", "grade": "any" })).await;
    assert!(held_back(&ranking, "Veil of the Night").contains("a resistance can no longer be raised"));
}

async fn a_side_skill_keeps_its_supports_and_its_weapon() {
    for (build, slot, skill) in [
        ("poe1/3_28-chieftain-righteous-fire.xml", "Helmet", "Fire Trap.DPS"),
        ("poe2/0_5-deadeye-explosive-grenade.xml", "Weapon 1", "Explosive Shot.DPS"),
    ] {
        let session = Session::on(shared(build)).await;
        let (before, brief) =
            (session.stat(skill).await, json!({ "slot": slot, "affixes": 6, "tier": 1, "metric": "DPS" }));
        let plan = session.call("optimize_gear", brief).await;
        let edits = [rows(&plan, "edits"), &[json!({ "op": "set_notes", "text": "" })]].concat();
        apply(&session, edits.into()).await;
        assert!(session.stat(skill).await >= 0.9 * before, "{plan}");
    }
}

async fn an_uncalculated_drawback_makes_a_trade_off() {
    let session = Session::on(shared("poe1/3_28-chieftain-righteous-fire.xml")).await;
    let ranking = session.call("rank_uniques", json!({ "slot": "jewels", "metric": "DPS", "limit": 20 })).await;
    assert!(held_back(&ranking, "Dissolution of the Flesh").contains("drawback"));
}

async fn a_tree_is_built_without_an_uncalculated_drawback() {
    let session = Session::on(shared("poe2/0_5-chronomancer-essence-drain.xml")).await;
    apply(&session, json!([{ "op": "reset_tree" }])).await;
    let before = session.stat("DPS").await;
    let tree = session.call("auto_allocate_passives", json!({ "metric": "DPS", "max_calculations": 400 })).await;
    assert!(session.stat("DPS").await > 2.0 * before && !tree.to_string().contains("drawback"), "{tree}");
}

async fn the_other_weapon_sets_passives_are_no_refunds() {
    let session = Session::on(shared("poe2/0_5-spirit-walker-twister.xml")).await;
    let refunds = session.call("rank_passives", json!({ "mode": "remove", "limit": 200 })).await;
    let tree = session.call("get_passive_tree", json!({})).await;
    let offered = |node: &&Value| rows(&refunds, "results").iter().any(|row| row["node"] == node["id"]);
    let of_set = |set: u8| rows(&tree, "notables").iter().filter(move |node| node["weapon_set"] == set);
    let counts = [1, 2].map(|set| (of_set(set).count().min(1), of_set(set).filter(offered).count().min(1)));
    assert!(counts.contains(&(1, 0)) && counts.contains(&(1, 1)), "{counts:?}");
}

async fn a_limit_holds_whatever_the_titles_capitals() {
    let session = Session::on(shared("poe1/3_28-juggernaut-molten-strike-of-the-zenith.xml")).await;
    let second = json!([{ "op": "equip_unique", "name": "Bound by Destiny", "slot": "Jewel 10532" }]);
    assert!(session.error("apply_changes", json!({ "edits": second })).await.contains("limited to 1"));
    let ranking = session.call("rank_uniques", json!({ "slot": "Jewel 10532", "guards": false, "limit": 99 })).await;
    assert!(!ranking.to_string().to_lowercase().contains("bound by destiny"), "{ranking}");
}

async fn what_slows_clearing_is_a_trade_off() {
    let session = Session::on(shared("poe1/3_28-deadeye-lightning-arrow.xml")).await;
    let ranking = session.call("rank_support_gems", json!({})).await;
    assert!(held_back(&ranking, "Barrage Support").contains("slows clearing"));
}

async fn a_review_has_three_steps_with_edits() {
    let session = Session::on(shared("poe1/3_28-gladiator-lacerate-of-haemorrhage.xml")).await;
    let review = session.call("analyze_character", json!({})).await;
    assert!(rows(&review, "next_steps").iter().filter(|step| !rows(step, "edits").is_empty()).count() >= 3, "{review}");
}

async fn flask_charges_are_guarded_and_a_mastery_is_kept_by_its_name() {
    let session = Session::on(sample("poe1")).await;
    let edits = json!([
        { "op": "allocate_node", "node": "Replenishing Remedies" },
        { "op": "set_mastery", "node": "Flask Mastery", "effect": "Life Flasks gain 1 Charge every 3 seconds" },
    ]);
    session.call("apply_changes", json!({ "edits": edits })).await;
    let refund = async |keep: &[&str]| {
        let ranked = session.call("rank_passives", json!({ "mode": "remove", "limit": 100, "keep": keep })).await;
        rows(&ranked, "results").iter().find(|row| row["name"] == "Flask Mastery").cloned()
    };
    assert!(refund(&[]).await.is_some_and(|row| row["breaks"].to_string().contains("flask charges gained")));
    assert_eq!(refund(&["Flask Mastery"]).await, None);
}
