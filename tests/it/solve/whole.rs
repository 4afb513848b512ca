//! `optimize_build`, `create_build`, and the changes that take several parts at once.

use serde_json::{Value, json};

use super::{assert_promises_hold, fresh_copy, solve};
use crate::analyse::{after, number, rows};
use crate::support::{Session, is_close, sample};

tests![
    what_cannot_be_created_or_kept_is_refused,
    a_plan_keeps_to_its_terms_and_its_steps_add_up,
    a_created_character_is_whole_however_short_the_time,
    the_pair_of_forbidden_jewels_is_the_best_of_all,
    the_spectre_is_chosen_as_its_edit_gives,
];

async fn what_cannot_be_created_or_kept_is_refused() {
    let session = Session::on(sample("poe1")).await;
    let given = json!([{ "op": "allocate_node", "node": "Chaos Inoculation" }]);
    for (tool, arguments, expected) in [
        ("create_build", json!({ "skill": "Spell Echo" }), "is a support"),
        ("create_build", json!({ "skill": "Ball Lightning", "level": 5 }), "needs level 28"),
        ("create_build", json!({ "skill": "Arc", "keep": ["Nonsense"] }), "no unique, gem or passive"),
        ("optimize_build", json!({ "given": given, "apply": true }), "Leave out `apply`"),
        ("rank_options", json!({ "kind": "minion" }), "summons a spectre or a companion"),
    ] {
        let error = session.error(tool, arguments).await;
        assert!(error.contains(expected), "{error}");
    }
}

async fn a_plan_keeps_to_its_terms_and_its_steps_add_up() {
    let session = Session::on(sample("poe1")).await;
    let (fresh, code, ehp) = (fresh_copy(&session).await, session.code().await, session.stat("TotalEHP").await);
    let arguments = json!({ "change": ["gems", "tree"], "max_respec": 4, "grade": "starter", "time_limit_s": 25 });
    let plan = session.call("optimize_build", arguments).await;
    assert_eq!(session.code().await, code);
    assert!(number(&plan["after"]) > 1.1 * number(&plan["before"]), "{plan}");

    let (tree, items) = (fresh.call("get_passive_tree", json!({})).await, fresh.call("get_items", json!({})).await);
    let mut dps = number(&plan["before"]);
    for step in rows(&plan, "steps") {
        fresh.call("apply_changes", json!({ "edits": step["edits"] })).await;
        dps *= 1.0 + number(&step["gain_percent"]) / 100.0;
        assert!(is_close(fresh.stat("DPS").await, dps, 1e-3), "{step}");
    }
    assert!(is_close(fresh.stat("DPS").await, number(&plan["after"]), 1e-6), "{plan}");
    assert!(fresh.stat("TotalEHP").await >= 0.98 * ehp);
    let now = fresh.call("get_passive_tree", json!({})).await;
    assert!(rows(&tree, "nodes").iter().filter(|node| !rows(&now, "nodes").contains(node)).count() <= 4, "{plan}");
    let names = |items: &Value| rows(items, "items").iter().map(|item| item["name"].clone()).collect::<Vec<_>>();
    assert_eq!(names(&fresh.call("get_items", json!({})).await), names(&items));
}

async fn a_created_character_is_whole_however_short_the_time() {
    let session = Session::warm();
    let brief = json!({
        "game": "poe1", "skill": "Summon Raging Spirit", "ascendancy": "Necromancer", "level": 55, "time_limit_s": 1,
    });
    let made = session.call("create_build", brief).await;
    assert_eq!((&made["grade"], &made["points"]["ascendancy_used"]), (&json!("campaign"), &json!(4)), "{made}");
    assert_eq!(rows(&made["main_skill"], "supports").len(), 3, "{made}");
    let gear = made["gear"].to_string();
    assert!(
        gear.contains("Wand with Minions") && gear.contains("Movement Speed") && gear.contains("Flask 5"),
        "{gear}"
    );
    for element in ["Fire", "Cold", "Lightning"] {
        assert!(session.stat(&format!("{element}Resist")).await >= 75.0, "{made}");
    }
    let warnings = session.call("get_warnings", json!({})).await.to_string();
    assert!(!warnings.contains("not met") && !warnings.contains("too low"), "{warnings}");
}

/// Neither jewel gives anything alone.
async fn the_pair_of_forbidden_jewels_is_the_best_of_all() {
    let session = Session::warm();
    session.call("new_build", json!({ "game": "poe1", "ascendancy": "Elementalist", "level": 90 })).await;
    let edits = json!([
        { "op": "add_custom_mod", "text": "+300 to all Attributes" },
        { "op": "create_socket_group", "gems": ["Freezing Pulse"] },
        { "op": "allocate_node", "node": "36634" },
        { "op": "allocate_node", "node": "41263" },
    ]);
    session.call("apply_changes", json!({ "edits": edits })).await;
    let ranked = solve(&session, "rank_options", json!({ "kind": "jewel_setup", "grade": "any", "limit": 30 })).await;
    let is_a_pair = |row: &&Value| row["name"].as_str().unwrap().starts_with("Forbidden");
    let pair = rows(&ranked, "results").iter().find(is_a_pair).unwrap_or_else(|| panic!("{ranked}"));

    let mut notables = Vec::new();
    for ascendancy in ["Elementalist", "Necromancer", "Occultist"] {
        let found = session.call("list_ascendancy_notables", json!({ "ascendancy": ascendancy })).await;
        notables.extend(rows(&found, "nodes").iter().map(|node| format!("(Witch) {}", node["name"].as_str().unwrap())));
    }
    let mut best = 0.0;
    for variant in notables {
        let edits = [("Forbidden Flame", "Jewel 36634"), ("Forbidden Flesh", "Jewel 41263")]
            .map(|(name, slot)| json!({ "op": "equip_unique", "name": name, "slot": slot, "variants": [variant] }));
        best = after(&session, &json!(edits), "DPS").await.max(best);
    }
    assert!(best > session.stat("DPS").await && is_close(number(&pair["after"]), best, 1e-6), "{best} and {pair}");
}

async fn the_spectre_is_chosen_as_its_edit_gives() {
    let session = Session::warm();
    session.call("new_build", json!({ "game": "poe1", "class": "Witch", "level": 90 })).await;
    let edits = json!([
        { "op": "add_custom_mod", "text": "+300 to all Attributes" },
        { "op": "create_socket_group", "gems": ["Raise Spectre"] },
        { "op": "set_main_skill", "minion": "Carnage Chieftain" },
    ]);
    session.call("apply_changes", json!({ "edits": edits })).await;
    let ranked = solve(&session, "rank_options", json!({ "kind": "minion", "guards": false, "limit": 2 })).await;
    assert_promises_hold(&session, &ranked, 2).await;
}
