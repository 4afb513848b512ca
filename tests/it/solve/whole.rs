//! `optimize_build`, `create_build`, and the changes that take several parts at once.

use pathofbuilding_mcp::Job;
use serde_json::{Value, json};

use super::{assert_promises_hold, fresh_copy, solve};
use crate::analyse::{after, number, rows};
use crate::support::{Session, is_close, sample};

tests![
    what_cannot_be_created_or_kept_is_refused,
    a_target_is_among_the_changes_of_its_plan,
    a_plan_keeps_to_its_terms_and_its_steps_add_up,
    a_created_character_is_whole_however_short_the_time,
    a_created_juggernaut_has_its_charges_its_armour_and_its_freeze,
    a_created_stormweaver_shocks_and_supports_its_curse,
    a_created_righteous_fire_has_a_second_skill_and_regenerates_without_flasks,
    the_pair_of_forbidden_jewels_is_the_best_of_all,
    the_spectre_is_chosen_as_its_edit_gives,
    a_keystone_is_bought_with_the_best_refund_of_all,
    low_life_comes_with_its_keystone_and_the_best_aura_of_all,
    the_other_weapon_set_gets_the_best_passive_of_all_and_a_better_weapon,
    a_passive_that_allows_only_a_normal_item_is_obeyed,
    auras_on_life_go_with_chaos_inoculation,
];

async fn what_cannot_be_created_or_kept_is_refused() {
    let session = Session::on(sample("poe1")).await;
    let given = json!([{ "op": "allocate_node", "node": "Chaos Inoculation" }]);
    for (tool, arguments, expected) in [
        ("create_build", json!({ "skill": "Spell Echo" }), "is a support"),
        ("create_build", json!({ "skill": "Ball Lightning", "level": 5 }), "needs level 28"),
        ("create_build", json!({ "game": "poe2", "skill": "Comet", "level": 10 }), "needs level 41"),
        ("create_build", json!({ "game": "poe1", "skill": "Arc", "keep": ["Nonsense"] }), "no unique, gem or passive"),
        ("optimize_build", json!({ "given": given, "apply": true }), "Leave out `apply`"),
        ("rank_options", json!({ "kind": "minion" }), "summons a spectre or a companion"),
    ] {
        let error = session.error(tool, arguments).await;
        assert!(error.contains(expected), "{error}");
    }
}

async fn a_target_is_among_the_changes_of_its_plan() {
    let session = Session::on(sample("poe1")).await;
    let least = session.stat("Str").await + 10.0;
    let arguments = json!({ "slot": "Belt", "targets": { "Str": least }, "guards": false, "time_limit_s": 600 });
    let plan = session.call("design_rare", arguments).await;
    let row = rows(&plan, "changes").iter().find(|row| row["stat"] == "Str");
    assert!(row.is_some_and(|row| number(&row["after"]) >= least), "{plan}");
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
    assert!(["not met", "too low", "enough Mana"].iter().all(|fault| !warnings.contains(fault)), "{warnings}");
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

/// A character whose level follows its passives, so that it has no point to spare.
async fn character(game: &str, class: &str, modifiers: &[&str], edits: Value) -> Session {
    let session = Session::warm();
    session.call("new_build", json!({ "game": game, "class": class })).await;
    let usual = ["+300 to all Attributes", "+3000 to maximum Life", "Regenerate 500 Mana per second"];
    let mut all: Vec<_> =
        usual.iter().chain(modifiers).map(|text| json!({ "op": "add_custom_mod", "text": text })).collect();
    all.extend(edits.as_array().unwrap().iter().cloned());
    session.call("apply_changes", json!({ "edits": all })).await;
    session
}

/// The ids of the passives that one point buys.
async fn within_one_point(session: &Session) -> Vec<String> {
    let mut ids = Vec::new();
    for query in ["increased", "+"] {
        for kind in ["small", "notable"] {
            let found = session.call("find_passive_nodes", json!({ "query": query, "type": kind, "limit": 100 })).await;
            ids.extend(
                rows(&found, "nodes").iter().filter(|node| node["cost"] == 1).map(|node| node["id"].to_string()),
            );
        }
    }
    ids.sort();
    ids.dedup();
    ids
}

/// 0 for a passive that the edits leave unconnected.
async fn stat_if_possible(session: &Session, edits: Value, stat: &str) -> f64 {
    let compared =
        session.app.call("compare_changes", json!({ "edits": edits, "stats": [stat] }), Job::default()).await;
    compared.map_or(0.0, |reply| number(&reply.value["changes"][0]["after"]))
}

/// The keystone has no point to pay for it, a refund only loses, and no search of the tree takes a keystone.
async fn a_keystone_is_bought_with_the_best_refund_of_all() {
    let way = ["31628", "9511", "23881", "26523", "6446", "10221", "50422", "50570", "29353", "63282"];
    let (leaves, keystone) = (["33988", "55854", "35288"], "31961");
    let edits = json!([
        { "op": "allocate_path", "nodes": ([&way[..], &leaves].concat()) },
        { "op": "create_rare", "slot": "Weapon 1", "base": "Stone Axe" },
        { "op": "create_socket_group", "gems": ["Cleave"] },
    ]);
    let session = character("poe1", "Marauder", &["90% less Accuracy Rating"], edits).await;
    let plan = session.call("optimize_build", json!({ "change": ["tree"], "max_respec": 1, "time_limit_s": 60 })).await;
    assert_eq!(plan["exchanged"], json!(["takes Resolute Technique"]), "{plan}");

    let (mut best, mut additions) = (0.0, within_one_point(&session).await);
    additions.push(keystone.into());
    for (leaf, addition) in leaves.iter().flat_map(|leaf| additions.iter().map(move |addition| (leaf, addition))) {
        let edits = json!([{ "op": "allocate_path", "remove": [leaf], "nodes": [addition] }]);
        best = stat_if_possible(&session, edits, "DPS").await.max(best);
    }
    assert!(is_close(number(&plan["after"]), best, 1e-6), "{best} and {plan}");
}

/// The keystone does nothing on full life, and no single gem reserves life.
async fn low_life_comes_with_its_keystone_and_the_best_aura_of_all() {
    let modifiers = ["+900000 to maximum Energy Shield", "Chaos Damage taken does not bypass Energy Shield"];
    let edits = json!([
        { "op": "allocate_path", "nodes": ["57226", "21678", "32210", "8948", "27659", "37671"] },
        { "op": "allocate_node", "node": "Pain Attunement" },
        { "op": "create_socket_group", "gems": ["Fireball"] },
        { "op": "create_socket_group", "gems": ["Anger", "Zealotry"], "set_main": false },
        { "op": "set_level", "level": 90 },
    ]);
    let session = character("poe1", "Witch", &modifiers, edits).await;
    let arguments = json!({ "change": ["auras"], "keep": ["Anger", "Zealotry"], "grade": "any", "time_limit_s": 60 });
    let plan = session.call("optimize_build", arguments).await;

    let (mut best, now) = (0.0, session.stat("DPS").await);
    for aura in ["Herald of Ash", "Herald of Ice", "Herald of Thunder", "Summon Skitterbots", "Discipline", "Vitality"]
    {
        let edits = json!([{ "op": "create_socket_group", "gems": [aura, "Arrogance"], "set_main": false }]);
        best = after(&session, &edits, "DPS").await.max(best);
    }
    assert!(best > 1.3 * now && is_close(number(&plan["after"]), best, 1e-6), "{best} and {plan}");
}

/// One point buys a passive in each set, so the set without one is owed one.
async fn the_other_weapon_set_gets_the_best_passive_of_all_and_a_better_weapon() {
    let link = |skill| json!([skill, "Rapid Attacks I", "Heft", "Elemental Armament I"]);
    let edits = json!([
        { "op": "create_rare", "slot": "Weapon 1", "base": "Hardwood Spear" },
        { "op": "create_rare", "slot": "Weapon 1 Swap", "base": "Crude Bow" },
        { "op": "create_socket_group", "gems": link("Lightning Spear") },
        { "op": "create_socket_group", "gems": link("Lightning Arrow"), "set_main": false },
        { "op": "allocate_path", "nodes": ["56651"] },
        { "op": "allocate_path", "nodes": ["13828"], "weapon_set": 1 },
    ]);
    let (session, of_the_bow) = (character("poe2", "Huntress", &[], edits).await, "Lightning Arrow.DPS");
    let plan = session.call("optimize_build", json!({ "change": ["tree"], "max_respec": 0, "time_limit_s": 60 })).await;
    assert!(plan["steps"][0]["changes"].as_str().unwrap().starts_with("for weapon set 2 take"), "{plan}");
    let mut best = 0.0;
    for node in within_one_point(&session).await {
        let edits = json!([{ "op": "allocate_path", "nodes": [node], "weapon_set": 2 }]);
        best = stat_if_possible(&session, edits, of_the_bow).await.max(best);
    }
    let reached = after(&session, &plan["edits"], of_the_bow).await;
    assert!(best > session.stat(of_the_bow).await && is_close(reached, best, 1e-6), "{best} and {plan}");

    let plan =
        session.call("optimize_build", json!({ "change": ["gear"], "grade": "campaign", "time_limit_s": 20 })).await;
    let step = rows(&plan, "steps").iter().find(|step| step["step"].as_str().unwrap().contains("The other weapons"));
    let edits = &step.unwrap_or_else(|| panic!("{plan}"))["edits"];
    assert!(after(&session, edits, of_the_bow).await > 1.5 * session.stat(of_the_bow).await, "{plan}");
}

async fn a_passive_that_allows_only_a_normal_item_is_obeyed() {
    let edits = json!([
        { "op": "set_ascendancy", "ascendancy": "Smith of Kitava" },
        { "op": "set_level", "level": 40 },
        { "op": "allocate_node", "node": "Smith's Masterwork" },
    ]);
    let session = character("poe2", "Warrior", &[], edits).await;
    let uniques =
        solve(&session, "rank_uniques", json!({ "slot": "Body Armour", "goal": "defence", "grade": "any" })).await;
    assert_eq!(uniques["results"], json!([]));
    // Any body armour slows a bare character.
    let arguments = json!({ "slots": ["Body Armour"], "goal": "defence", "guards": false });
    let plan = solve(&session, "optimize_gear", arguments).await;
    assert!(plan["steps"][0]["name"].as_str().unwrap().starts_with("a normal "), "{plan}");

    let is_warned = async |edits: Value| {
        session.call("apply_changes", json!({ "edits": edits })).await;
        session.call("get_warnings", json!({})).await.to_string().contains("allows only a normal item in Body Armour")
    };
    assert!(!is_warned(plan["edits"].clone()).await);
    assert!(is_warned(json!([{ "op": "create_rare", "slot": "Body Armour", "base": "Rusted Cuirass" }])).await);
}

async fn a_created_juggernaut_has_its_charges_its_armour_and_its_freeze() {
    let session = Session::warm();
    let brief = json!({ "game": "poe1", "skill": "Glacial Hammer", "ascendancy": "Juggernaut", "time_limit_s": 1 });
    let made = session.call("create_build", brief).await;
    let links = made["links"].to_string();
    assert!(links.contains("Golem") && !links.contains("Elemental Focus"), "{links}");
    assert!(session.stat("EnduranceCharges").await >= 3.0 && session.stat("Armour").await > 3000.0, "{made}");
    assert!(number(&made["points"]["used"]) <= number(&made["points"]["available"]), "{made}");
    let audit = session.call("audit_config", json!({})).await;
    assert!(rows(&audit, "conditions").iter().all(|row| row["verdict"] == "sourced"), "{audit}");
}

async fn a_created_stormweaver_shocks_and_supports_its_curse() {
    let session = Session::warm();
    let brief = json!({ "game": "poe2", "skill": "Spark", "ascendancy": "Stormweaver", "time_limit_s": 1 });
    let made = session.call("create_build", brief).await;
    let links: Vec<_> = rows(&made, "links").iter().map(|link| link.as_str().unwrap()).collect();
    assert!(!links[0].contains("Elemental Focus") && links[1..].iter().any(|link| link.contains(", ")), "{links:?}");
    assert_eq!(session.call("get_warnings", json!({})).await["warnings"], json!([]));
}

async fn auras_on_life_go_with_chaos_inoculation() {
    let edits = json!([
        { "op": "create_socket_group", "gems": ["Fireball"] },
        { "op": "create_socket_group", "gems": ["Zealotry"], "set_main": false },
        { "op": "create_socket_group", "gems": ["Clarity", "Arrogance"], "set_main": false },
        { "op": "set_level", "level": 90 },
    ]);
    let session = character("poe1", "Witch", &["+900000 to maximum Energy Shield"], edits).await;
    let given = json!([{ "op": "allocate_node", "node": "Chaos Inoculation" }]);
    let plan = session.call("optimize_build", json!({ "given": given, "change": ["auras"], "time_limit_s": 5 })).await;
    let all = json!([given.as_array().unwrap().as_slice(), rows(&plan, "edits")].concat());
    assert!(after(&session, &given, "LifeUnreserved").await < 0.0 && plan["unmet"] == json!([]), "{plan}");
    assert_eq!(after(&session, &all, "LifeUnreserved").await, 1.0, "{plan}");
    assert!(!plan["exchanged"].to_string().contains("DPS"), "{plan}");
}

async fn a_created_righteous_fire_has_a_second_skill_and_regenerates_without_flasks() {
    let session = Session::warm();
    let brief = json!({ "game": "poe1", "skill": "Righteous Fire", "ascendancy": "Juggernaut", "time_limit_s": 1 });
    let made = session.call("create_build", brief).await;
    assert_eq!(rows(&made["playstyle"], "damage_skills").len(), 2, "{made}");
    assert!(!made["links"].to_string().contains("Immortal Call"), "{made}");
    let off = |number| json!({ "op": "set_flask_active", "slot": format!("Flask {number}"), "active": false });
    assert!(after(&session, &(1..=5).map(off).collect(), "TotalNetRegen").await > 0.0, "{made}");
}
