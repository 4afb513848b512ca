//! `rank_options`.

use serde_json::{Value, json};

use super::{assert_promises_hold, fresh_copy, solve};
use crate::analyse::{after, number, rows};
use crate::support::{Session, sample, shared};

tests![
    every_kind_keeps_its_promise_in_a_fresh_engine,
    a_kind_that_the_game_lacks_is_refused,
    runes_and_implicits_keep_to_their_slot_and_to_what_rolls_there,
    the_set_of_auras_is_the_best_that_fits,
    guards_keep_a_defensive_aura_unless_switched_off,
    an_aura_that_pob_would_warn_of_is_a_trade_off,
    ; shared:
    a_cluster_notable_is_swapped_without_moving_the_others,
];

const TOOL: &str = "rank_options";

async fn every_kind_keeps_its_promise_in_a_fresh_engine() {
    let poe1 = ["aura", "flask", "jewel", "cluster_notable", "tattoo", "bandit", "pantheon", "ascendancy"];
    for (game, kinds) in [("poe1", &poe1[..]), ("poe2", &["spirit", "flask", "jewel", "rune", "ascendancy"])] {
        let session = Session::on(sample(game)).await;
        if game == "poe2" {
            session
                .call("apply_changes", json!({ "edits": [{ "op": "add_custom_mod", "text": "+1 Charm Slot" }] }))
                .await;
        }
        let (fresh, before) = (fresh_copy(&session).await, session.code().await);
        for kind in kinds {
            let goal = if (game, *kind) == ("poe2", "flask") { "defence" } else { "dps" };
            let ranked =
                solve(&session, TOOL, json!({ "kind": kind, "goal": goal, "limit": 2, "grade": "modest" })).await;
            assert_promises_hold(&fresh, &ranked, 2).await;
        }
        assert_eq!(session.code().await, before);
    }
}

async fn a_kind_that_the_game_lacks_is_refused() {
    for (game, kinds) in
        [("poe1", &["rune", "spirit"][..]), ("poe2", &["tattoo", "bandit", "pantheon", "cluster_notable"])]
    {
        let session = Session::on(sample(game)).await;
        for kind in kinds {
            let message = session.error(TOOL, json!({ "kind": kind })).await;
            assert!(message.starts_with("This game has no") || message.starts_with("Only Path of Exile"), "{message}");
        }
    }
}

fn group(gem: &str) -> Value {
    json!({ "op": "create_socket_group", "gems": [gem] })
}

async fn witch_with(gems: &[&str]) -> Session {
    let session = Session::warm();
    session.call("new_build", json!({ "game": "poe1", "class": "Witch", "level": 90 })).await;
    let mods = "+300 to all Attributes\n+3000 to maximum Mana\n+5000 to Armour";
    let edits: Vec<_> =
        gems.iter().map(|gem| group(gem)).chain([json!({ "op": "add_custom_mod", "text": mods })]).collect();
    session.call("apply_changes", json!({ "edits": edits })).await;
    session
}

async fn the_set_of_auras_is_the_best_that_fits() {
    let session = witch_with(&["Arc"]).await;
    let ranked = solve(&session, TOOL, json!({ "kind": "aura", "limit": 5 })).await;
    let best = &ranked["results"][0];
    assert!(rows(&ranked, "best_set").len() >= 2, "{ranked}");
    assert!(
        after(&session, &best["edits"], "ManaUnreserved").await >= after(&session, &best["edits"], "ManaCost").await
    );

    let auras = ["Wrath", "Zealotry", "Herald of Thunder", "Summon Skitterbots"];
    let mut fitting = 0;
    for set in 1..1 << auras.len() {
        let edits: Vec<_> =
            (0..auras.len()).filter(|index| set >> index & 1 == 1).map(|index| group(auras[index])).collect();
        let stats = json!(["DPS", "ManaUnreserved", "ManaCost"]);
        let changes = session.call("compare_changes", json!({ "edits": edits, "stats": stats })).await;
        let [dps, mana, cost] = [0, 1, 2].map(|index| number(&changes["changes"][index]["after"]));
        fitting += usize::from(mana >= cost);
        assert!(mana < cost || dps <= number(&best["after"]) * (1.0 + 1e-9), "{edits:?} gives {dps}: {best}");
    }
    assert!((5..15).contains(&fitting), "{fitting}");
}

async fn guards_keep_a_defensive_aura_unless_switched_off() {
    let session = witch_with(&["Arc", "Purity of Elements", "Wrath"]).await;
    let keeps = |ranked: &Value| !ranked["results"][0]["replaces"].to_string().contains("Purity of Elements");
    assert!(keeps(&solve(&session, TOOL, json!({ "kind": "aura", "limit": 1 })).await));
    assert!(!keeps(&solve(&session, TOOL, json!({ "kind": "aura", "limit": 1, "guards": false })).await));
    let arguments = json!({ "kind": "aura", "limit": 1, "guards": false, "exclude": ["purity of elements"] });
    assert!(keeps(&solve(&session, TOOL, arguments).await));
}

async fn an_aura_that_pob_would_warn_of_is_a_trade_off() {
    let session = witch_with(&["Arc", "Wrath", "Zealotry", "Discipline"]).await;
    let on_life = json!({ "op": "create_socket_group", "gems": ["Arctic Armour", "Arrogance"] });
    session.call("apply_changes", json!({ "edits": [on_life] })).await;
    let unpaid = async || {
        let warnings = session.call("get_warnings", json!({})).await["warnings"].take();
        let about_costs = |line: &&Value| line.to_string().contains("do not have enough");
        warnings.as_array().unwrap().iter().filter(about_costs).map(Value::to_string).collect::<String>()
    };
    assert!(unpaid().await.contains("Arctic Armour"));
    let ranked = solve(&session, TOOL, json!({ "kind": "aura", "exclude": ["Wrath", "Zealotry", "Discipline"] })).await;
    let in_its_place = |row: &&Value| row["replaces"] == "Arctic Armour";
    assert!(ranked["results"].as_array().into_iter().flatten().all(|row| !in_its_place(&row)), "{ranked}");
    let row = rows(&ranked, "trade_offs").iter().find(in_its_place).unwrap_or_else(|| panic!("{ranked}"));
    assert!(row["breaks"].to_string().contains("too dear to use"), "{row}");
    session.call("apply_changes", json!({ "edits": row["edits"] })).await;
    assert!(unpaid().await.contains(row["name"].as_str().unwrap()), "{row}");
}

async fn a_cluster_notable_is_swapped_without_moving_the_others() {
    let session = Session::on(shared("poe1/3_28-deadeye-lightning-arrow.xml")).await;
    let ranked = solve(&session, TOOL, json!({ "kind": "cluster_notable", "limit": 3 })).await;
    assert_promises_hold(&session, &ranked, 3).await;
    let notables = async || {
        let tree = session.call("get_passive_tree", json!({})).await;
        let mut names: Vec<_> = rows(&tree, "notables").iter().map(|node| node["name"].to_string()).collect();
        names.sort();
        names
    };
    let (best, mut expected) = (&ranked["results"][0], notables().await);
    let replaced = expected.iter().position(|name| best["replaces"].to_string().eq(name)).unwrap();
    expected[replaced] = best["name"].to_string();
    expected.sort();
    session.call("apply_changes", json!({ "edits": best["edits"] })).await;
    assert_eq!(notables().await, expected);
}

async fn runes_and_implicits_keep_to_their_slot_and_to_what_rolls_there() {
    let session = Session::on(sample("poe2")).await;
    let ranked =
        solve(&session, TOOL, json!({ "kind": "rune", "slot": "Boots", "goal": "defence", "grade": "any" })).await;
    let slots: Vec<_> = rows(&ranked, "results").iter().map(|row| &row["slot"]).collect();
    assert!(!slots.is_empty() && slots.iter().all(|slot| *slot == "Boots"), "{ranked}");

    let session = Session::on(sample("poe1")).await;
    for (slot, base, is_eldritch) in [("Amulet", "Onyx Amulet", false), ("Gloves", "Silk Gloves", true)] {
        let edits = json!([{ "op": "create_rare", "slot": slot, "base": base }]);
        session.call("apply_changes", json!({ "edits": edits })).await;
        let arguments = json!({ "kind": "implicit", "slot": slot, "goal": "balanced", "grade": "any", "limit": 40 });
        assert_eq!(solve(&session, TOOL, arguments).await["results"].to_string().contains("Eldritch"), is_eldritch);
    }
}
