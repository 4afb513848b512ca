//! The tools that explain a build.

use serde_json::{Value, json};

use super::support::{Session, assert_same_stats, is_close, sample, shared, shared_builds};

tests![
    the_parts_of_a_pool_add_up_to_its_total,
    the_audit_tells_a_sourced_condition_from_a_ticked_one,
    scenarios_equal_the_same_configuration_applied,
    options_that_read_or_write_other_options_preview_as_they_apply,
    a_choice_is_taken_as_it_is_listed,
    comparing_names_the_difference_that_explains_the_gap,
    a_stat_weight_equals_its_line_applied,
    bad_arguments_get_a_way_out,
    ; shared:
    gaps_left_by_a_stripped_ring_are_closed_with_legal_suffixes,
    gaps_that_open_suffixes_cannot_close_take_the_place_of_the_least_useful,
    a_resistance_kept_low_on_purpose_is_no_gap,
    every_tool_answers_and_leaves_the_build_unchanged,
];

pub fn rows<'a>(result: &'a Value, field: &str) -> &'a [Value] {
    result[field].as_array().map_or(&[], Vec::as_slice)
}

pub fn number(value: &Value) -> f64 {
    value.as_f64().unwrap_or_else(|| panic!("{value} is no number"))
}

/// A stat as it would be after the edits.
pub async fn after(session: &Session, edits: &Value, stat: &str) -> f64 {
    number(&session.call("compare_changes", json!({ "edits": edits, "stats": [stat] })).await["changes"][0]["after"])
}

async fn the_parts_of_a_pool_add_up_to_its_total() {
    for game in ["poe1", "poe2"] {
        let session = Session::on(sample(game)).await;
        for stat in ["Life", "Mana", "Int", "fire resistance"] {
            let explained = session.call("explain_stat", json!({ "stat": stat, "limit": 2 })).await;
            let total = |name: &str| {
                let part = rows(&explained, "parts").iter().find(|part| part["part"] == name);
                let sum = |part| rows(part, "sources").iter().map(|share| number(&share["value"])).sum::<f64>();
                part.map_or(0.0, |part| if name == "more" { number(&part["total"]) } else { sum(part) })
            };
            let rebuilt = total("base") * (1.0 + total("increased") / 100.0) * (1.0 + total("more") / 100.0);
            let name = if stat == "fire resistance" { "FireResistTotal" } else { stat };
            assert!((rebuilt - session.stat(name).await).abs() <= 1.0, "{game} {stat}: {explained}");
        }
        let damage = session.call("explain_stat", json!({ "stat": "DPS", "limit": 99 })).await;
        let sources: Vec<_> = rows(&damage, "parts").iter().flat_map(|part| rows(part, "sources")).collect();
        assert!(
            ["passive", "item", "gem"].iter().all(|kind| sources.iter().any(|share| share["from"] == *kind)),
            "{damage}"
        );
    }
}

async fn the_audit_tells_a_sourced_condition_from_a_ticked_one() {
    let session = Session::warm();
    session.call("new_build", json!({ "game": "poe1", "class": "Witch", "level": 70 })).await;
    let ring = "Rarity: RARE\nDoom Loop\nIron Ring\nImplicits: 0\n10% chance to gain Onslaught for 4 seconds on Kill\n\
        40% increased Damage with Hits and Ailments against Blinded Enemies";
    let edits = json!([
        { "op": "create_socket_group", "gems": ["Arc"] },
        { "op": "equip_item", "slot": "Ring 1", "text": ring },
        { "op": "set_config", "key": "buffOnslaught", "value": true },
        { "op": "set_config", "key": "conditionEnemyBlinded", "value": true },
    ]);
    session.call("apply_changes", json!({ "edits": edits })).await;
    let audit = session.call("audit_config", json!({})).await;
    let verdicts: Vec<_> =
        rows(&audit, "conditions").iter().map(|row| json!([row["key"], row["verdict"], row["source"]])).collect();
    assert_eq!(
        json!(verdicts),
        json!([["conditionEnemyBlinded", "unsourced", null], ["buffOnslaught", "sourced", "Doom Loop"]])
    );
    assert!(number(&audit["honest_dps"]) < number(&audit["dps"]) * 0.9);
    assert!(is_close(after(&session, &audit["edits"], "DPS").await, number(&audit["honest_dps"]), 1e-9));
}

async fn scenarios_equal_the_same_configuration_applied() {
    let session = Session::on(sample("poe1")).await;
    let result = session.call("evaluate_scenarios", json!({ "scenarios": ["Mapping", "uber"] })).await;
    let [_, mapping, uber] = rows(&result, "scenarios") else { panic!("{result}") };
    assert!(number(&mapping["dps"]) > number(&uber["dps"]) * 2.0);
    let edits = json!([{ "op": "set_config", "key": "enemyIsBoss", "value": "Uber" }]);
    assert!(is_close(after(&session, &edits, "DPS").await, number(&uber["dps"]), 1e-9));
}

async fn options_that_read_or_write_other_options_preview_as_they_apply() {
    let set = |key: &str, value: &str| json!({ "op": "set_config", "key": key, "value": value });
    let (meteor, spell) = (set("presetBossSkills", "Sirus Meteor"), set("enemyDamageType", "Spell"));
    for (game, given, elsewhere, change) in [
        ("poe1", &meteor, set("presetBossSkills", "None"), set("enemyIsBoss", "Uber")),
        ("poe2", &meteor, set("presetBossSkills", "None"), set("enemyIsBoss", "Uber")),
        ("poe1", &spell, meteor.clone(), set("enemyIsBoss", "Uber")),
        ("poe1", &set("MapPrefix1", "Savage"), meteor.clone(), set("multiplierMapModTier", "White")),
    ] {
        let session = Session::on(sample(game)).await;
        let evasive = json!({ "op": "add_custom_mod", "text": "+20000 to Evasion Rating" });
        session.call("apply_changes", json!({ "edits": [evasive, given] })).await;
        let before = session.stat("TotalEHP").await;
        after(&session, &json!([elsewhere]), "TotalEHP").await;
        let previewed = after(&session, &json!([change]), "TotalEHP").await;

        let fresh = Session::warm();
        fresh.call("load_build", json!({ "source": session.code().await })).await;
        fresh.call("apply_changes", json!({ "edits": [change] })).await;
        let applied = fresh.stat("TotalEHP").await;
        assert!(applied != before && is_close(previewed, applied, 1e-9), "{game} {change}: {previewed}, {applied}");
    }
}

async fn a_choice_is_taken_as_it_is_listed() {
    let session = Session::on(sample("poe1")).await;
    for (key, value) in [("resistancePenalty", json!(-30)), ("MapPrefix1", json!("Savage"))] {
        let listed = session.call("list_config_options", json!({ "filter": key })).await;
        let start = format!("{} (", value.to_string().trim_matches('"'));
        let choices = rows(&listed["options"][0], "choices");
        let choice = choices.iter().find(|choice| choice.as_str().unwrap().starts_with(&start)).unwrap();
        session.call("apply_changes", json!({ "edits": [{ "op": "set_config", "key": key, "value": choice }] })).await;
        assert_eq!(session.call("get_config", json!({})).await["config"][key], value);
    }
}

async fn comparing_names_the_difference_that_explains_the_gap() {
    for game in ["poe1", "poe2"] {
        let session = Session::on(sample(game)).await;
        let (guide, dps) = (session.code().await, session.stat("DPS").await);
        session.call("apply_changes", json!({ "edits": [{ "op": "remove_gem", "gem": 2 }] })).await;
        let result = session.call("compare_builds", json!({ "other": guide, "rank": true })).await;
        let [row] = rows(&result, "results") else { panic!("{result}") };
        assert_eq!(row["kind"], "gem");
        assert!(
            is_close(number(&row["after"]), dps, 1e-6) && is_close(number(&row["gap_explained_percent"]), 100.0, 1e-4)
        );
        assert_eq!(rows(&result, "differences").len(), 1, "{result}");
    }
}

async fn a_stat_weight_equals_its_line_applied() {
    let session = Session::on(sample("poe2")).await;
    let result = session.call("get_stat_weights", json!({ "metric": "Life" })).await;
    assert_eq!(rows(&result, "not_calculated"), &[] as &[Value]);
    let best = &rows(&result, "results")[0];
    let life = after(&session, &json!([{ "op": "add_custom_mod", "text": best["stat"] }]), "Life").await;
    assert!(is_close(life / session.stat("Life").await, 1.0 + number(&best["gain_percent"]) / 100.0, 1e-6), "{best}");
}

async fn bad_arguments_get_a_way_out() {
    let session = Session::on(sample("poe1")).await;
    for (tool, arguments, expected) in [
        ("explain_stat", json!({ "stat": "Lfie" }), "Life"),
        ("calculate_dps", json!({ "skill": "Nothing" }), "no enabled skill"),
        ("evaluate_scenarios", json!({ "scenarios": ["ubber"] }), "Closest: uber"),
        ("compare_builds", json!({ "other": sample("poe2") }), "cannot be compared"),
        ("rank_uniques", json!({ "slot": "Helmut" }), "Helmet"),
        ("rank_passives", json!({ "metric": "Life", "weights": { "DPS": 1 } }), "only one of"),
        ("rank_passives", json!({ "weights": { "DPS": 0 } }), "other than 0"),
        ("rank_anoints", json!({ "time_limit_s": -1 }), "time_limit_s"),
    ] {
        let message = session.error(tool, arguments).await;
        assert!(message.contains(expected), "{tool}: {message}");
    }
}

async fn gaps_left_by_a_stripped_ring_are_closed_with_legal_suffixes() {
    for path in ["poe1/3_25-gladiator-eviscerate.xml", "poe2/0_5-stormweaver-comet.xml"] {
        let session = Session::on(shared(path)).await;
        let items = session.call("get_items", json!({})).await;
        let is_suffix = |line: &&str| {
            ["Resistance", "Strength", "Dexterity", "Intelligence", "Attributes"].iter().any(|word| line.contains(word))
        };
        let is_rare_ring = |item: &&Value| {
            item["slot"].as_str().unwrap().starts_with("Ring")
                && item["text"].as_str().unwrap().starts_with("Rarity: RARE")
        };
        let ring = rows(&items, "items").iter().find(is_rare_ring).unwrap();
        let (head, mods) = ring["text"].as_str().unwrap().split_once("Implicits: ").unwrap();
        let (count, mods) = mods.split_once('\n').unwrap();
        let implicits = count.parse().unwrap();
        let explicits = mods.lines().skip(implicits).filter(|line| !is_suffix(line) && *line != "Corrupted");
        let kept: Vec<_> = mods.lines().take(implicits).chain(explicits).collect();
        let text = format!("{head}Implicits: {count}\n{}", kept.join("\n"));
        session
            .call("apply_changes", json!({ "edits": [{ "op": "equip_item", "slot": ring["slot"], "text": text }] }))
            .await;

        let repair = session.call("fix_gaps", json!({ "apply": true })).await;
        assert!(!rows(&repair, "gaps").is_empty() && rows(&repair, "remaining").is_empty(), "{path}: {repair}");
        let stats = session.stats().await;
        for element in ["Fire", "Cold", "Lightning"] {
            assert_eq!(number(&stats[format!("Missing{element}Resist")]), 0.0);
        }
        for attribute in ["Str", "Dex", "Int"] {
            assert!(number(&stats[attribute]) >= stats[format!("Req{attribute}")].as_f64().unwrap_or_default());
        }
        let on_ring = rows(&repair, "steps").iter().filter(|step| step["place"] == ring["slot"]);
        assert!((1..=3).contains(&on_ring.clone().count()), "{repair}");
        assert!(on_ring.filter(|step| step["how"] == "bench craft").count() <= 1, "{repair}");
    }
}

async fn gaps_that_open_suffixes_cannot_close_take_the_place_of_the_least_useful() {
    let session = Session::on(shared("poe1/3_28-deadeye-lightning-arrow.xml")).await;
    let dps = session.stat("DPS").await;
    let repair = session.call("fix_gaps", json!({ "apply": true, "time_limit_s": 3600 })).await;
    assert!(rows(&repair, "remaining").is_empty() && rows(&repair, "breaks").is_empty(), "{repair}");
    assert!(repair["steps"].to_string().contains("in place of 26% increased Rarity"), "{repair}");
    for element in ["Fire", "Cold", "Lightning"] {
        assert_eq!(session.stat(&format!("Missing{element}Resist")).await, 0.0);
    }
    assert!(session.stat("DPS").await > 0.85 * dps);
    let items = session.call("get_items", json!({})).await.to_string();
    assert!(items.contains("30% increased Movement Speed") && items.contains("{fractured}28% increased Rarity"));
}

async fn a_resistance_kept_low_on_purpose_is_no_gap() {
    let session = Session::on(shared("poe1/3_28-guardian-absolution.xml")).await;
    let repair = session.call("fix_gaps", json!({})).await;
    assert!(repair["answer"].as_str().unwrap().contains("Lightning resistance is left"), "{repair}");
    assert!(!repair["gaps"].to_string().contains("Lightning"), "{repair}");
}

async fn every_tool_answers_and_leaves_the_build_unchanged() {
    let session = Session::warm();
    let quick = json!({ "time_limit_s": 0.2, "limit": 1 });
    for (game, step) in [("poe1", 80), ("poe2", 40)] {
        for path in shared_builds(game, step) {
            session.load(&path).await;
            let (code, stats) = (session.code().await, session.stats().await);
            let what = path.display().to_string();
            for (tool, arguments, field) in [
                ("explain_stat", json!({ "stat": "DPS" }), "parts"),
                ("explain_stat", json!({ "stat": "EnergyShield" }), "value"),
                ("explain_defences", json!({ "time_limit_s": 0.2 }), "max_hits"),
                ("calculate_dps", json!({}), "skills"),
                ("evaluate_scenarios", json!({ "scenarios": ["uber"] }), "scenarios"),
                ("audit_config", json!({}), "honest_dps"),
                ("get_stat_weights", quick.clone(), "results"),
                ("fix_gaps", json!({ "time_limit_s": 0.2 }), "gaps"),
                (
                    "compare_builds",
                    json!({ "other": sample(game), "rank": true, "limit": 1, "time_limit_s": 0.2 }),
                    "stats",
                ),
            ] {
                let reply = session.app.call(tool, arguments, Default::default()).await;
                let reply = reply.unwrap_or_else(|error| panic!("{what} {tool}: {error}"));
                assert!(!reply.value[field].is_null(), "{what} {tool}: {}", reply.text);
            }
            assert_eq!(session.code().await, code, "{what}");
            // The engine, too, still holds the build as it was.
            let same = json!([{ "op": "set_notes", "text": "", "append": true }]);
            session.call("apply_changes", json!({ "edits": same })).await;
            assert_same_stats(&session.stats().await, &stats, &what);
        }
    }
}
