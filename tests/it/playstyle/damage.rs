//! Which skills deal the damage, and which figure is `DPS`.

use serde_json::json;

use super::*;
use crate::analyse::rows;
use crate::support::{is_close, shared_builds};

tests![
    a_skill_that_hits_and_summons_is_read_by_the_side_that_deals_more,
    invested_skills_count_by_their_share_and_others_do_not,
    a_skill_without_damage_as_main_leaves_the_damage_skills_standing,
    minions_totems_and_grenades_count_together_and_dps_stays_that_of_one,
    the_part_that_deals_the_damage_is_read_and_dps_keeps_the_saved_one,
    a_trigger_without_a_rate_is_named_first_with_what_feeds_it,
    one_hit_is_dps_only_where_pob_has_no_rate,
    a_skill_of_the_other_weapon_set_is_calculated_with_it,
    a_support_that_waits_for_a_setting_is_not_unmeasured,
    a_metric_names_any_skill,
    minions_that_die_as_they_strike_are_no_army,
    a_skill_keeps_its_metric_when_an_edit_moves_or_removes_its_group,
    ; shared:
    each_damage_skill_has_the_figure_that_it_has_as_the_main_skill,
];

async fn a_skill_that_hits_and_summons_is_read_by_the_side_that_deals_more() {
    let axe = wear("Weapon 1", "Vaal Axe\nAdds 9000 to 9900 Physical Damage");
    let session = made("poe1", "Guardian", json!([axe, group(&["Dominating Blow", "Brutality"])])).await;
    let own = session.stat("CombinedDPS").await;
    assert!(own > 20.0 * session.stat("Minion.CombinedDPS").await);
    assert_eq!((session.stat("DPS").await, &summary(&session).await["dps_metric"]), (own, &json!("CombinedDPS")));
    assert_eq!(number(&damage_skills(&session).await[0]["dps"]), own);

    apply(&session, json!([wear("Weapon 1", "Vaal Axe")])).await;
    assert_eq!(summary(&session).await["dps_metric"], "Minion.CombinedDPS");
}

async fn invested_skills_count_by_their_share_and_others_do_not() {
    let session = made("poe1", "Chieftain", burning()).await;
    let (skills, fire) = (damage_skills(&session).await, session.stat("DPS").await);
    let trap = dps_with(&session, json!([{ "op": "set_main_skill", "skill": "Fire Trap" }])).await;
    assert_eq!(names(&skills), ["Fire Trap", "Righteous Fire"]);
    assert!(is_close(number(&skills[0]["dps"]), trap, 1e-9) && number(&skills[1]["dps"]) == fire, "{skills:?}");
    assert!(is_close(number(&skills[0]["share_percent"]), 100.0 * trap / (trap + fire), 1e-3), "{skills:?}");
    assert!(session.stat("Fireball.DPS").await > fire, "a bare gem that deals more is still no damage skill");
    assert_eq!(summary(&session).await["playstyle"]["also_uses"], json!(["Flame Dash", "Fireball"]));
}

async fn a_skill_without_damage_as_main_leaves_the_damage_skills_standing() {
    let groups = json!([group(&["Wrath"]), group(&["Leap Slam", "Faster Attacks"]), group(&["Arc", "Spell Echo"])]);
    let session = made("poe1", "Inquisitor", groups).await;
    assert_eq!((session.stat("DPS").await, names(&damage_skills(&session).await)), (0.0, vec!["Arc"]));
}

async fn minions_totems_and_grenades_count_together_and_dps_stays_that_of_one() {
    let crossbow = wear("Weapon 1", "Makeshift Crossbow");
    for (game, ascendancy, edits, one, count) in [
        ("poe1", "Necromancer", json!([group(&["Raise Zombie"])]), "Minion.CombinedDPS", 6.0),
        ("poe1", "Hierophant", json!([group(&["Arc", "Spell Totem", "Multiple Totems"])]), "CombinedDPS", 3.0),
        ("poe2", "Tactician", json!([group(&["Wolf Pack"])]), "Minion.CombinedDPS", 6.0),
        ("poe2", "Deadeye", json!([crossbow, group(&["Explosive Grenade", "Multishot II"])]), "CombinedDPS", 3.0),
    ] {
        let session = made(game, ascendancy, edits).await;
        let (row, dps) = (damage_skills(&session).await.remove(0), session.stat(one).await);
        assert_eq!((session.stat("DPS").await, number(&row["dps"]), number(&row["count"])), (dps, dps, count), "{row}");
        assert_says(&row["note"], "assuming that all hit");
    }

    let session = made("poe1", "Necromancer", json!([group(&["Raise Zombie"])])).await;
    let more = json!({ "mods": ["+2 to maximum number of Raised Zombies"], "metric": "Raise Zombie.Minion.Count" });
    assert_says(&session.call("get_stat_weights", more).await, "33.3");
    apply(&session, json!([{ "op": "set_gem", "gem": "Raise Zombie", "count": 4 }])).await;
    let row = damage_skills(&session).await.remove(0);
    assert_eq!((&row["count"], &row["note"]), (&json!(4.0), &json!("per minion, at the build's own count")));
}

async fn the_part_that_deals_the_damage_is_read_and_dps_keeps_the_saved_one() {
    let link = group(&["Molten Strike of the Zenith", "Greater Multiple Projectiles", "Slower Projectiles"]);
    let session = made("poe1", "Juggernaut", json!([wear("Weapon 1", "Vaal Axe"), link])).await;
    let (read, row) = (summary(&session).await, damage_skills(&session).await.remove(0));
    let balls = dps_with(&session, json!([{ "op": "set_main_skill", "part": "Total Weighted Ball Average" }])).await;
    assert_eq!(
        (&read["main_skill"]["part"], &row["part"]),
        (&json!("Melee Hit"), &json!("Total Weighted Ball Average"))
    );
    assert!(is_close(number(&row["dps"]), balls, 1e-9) && balls > 3.0 * number(&read["dps"]), "{read}");
    assert_says(&row["note"], "saved on Melee Hit");
    let (more, on_the_balls) =
        (custom("100% more Projectile Damage"), json!({ "op": "set_main_skill", "part": row["part"] }));
    let gain = 100.0 * (dps_with(&session, json!([more, on_the_balls])).await / balls - 1.0);
    let answer = session.call("compare_changes", json!({ "edits": [more] })).await["answer"].take();
    assert_says(&answer, &format!("DPS no change (on its part Total Weighted Ball Average {gain:+.0}%)"));

    let ranked = session.call("rank_support_gems", json!({ "metric": "Molten Strike of the Zenith" })).await;
    let more_balls = rows(&ranked, "current").iter().find(|row| row["name"] == "Greater Multiple Projectiles").unwrap();
    assert!(number(&more_balls["gives_percent"]) > 0.0, "{more_balls}");

    apply(&session, json!([{ "op": "set_main_skill", "part": "Magma Balls" }])).await;
    assert_eq!(damage_skills(&session).await[0]["part"], "Magma Balls", "a part that the player chose stays");
}

async fn a_trigger_without_a_rate_is_named_first_with_what_feeds_it() {
    let edits = json!([
        group(&["Cast on Critical", "Comet", "Boundless Energy II"]),
        group(&["Spark", "Pinpoint Critical"]),
        { "op": "set_main_skill", "skill": "Comet" },
        { "op": "allocate_node", "node": "Evocational Practitioner" },
    ]);
    let session = made("poe2", "Stormweaver", edits).await;
    let what_if = json!({ "edits": [{ "op": "set_level", "level": 91 }] });
    for (tool, arguments) in [
        ("get_build_summary", json!({})),
        ("calculate_dps", json!({})),
        ("analyze_character", json!({})),
        ("rank_support_gems", json!({})),
        ("compare_changes", what_if),
    ] {
        let text = session.reply(tool, arguments).await.text;
        assert_eq!(
            text.lines().next().unwrap().matches("Comet is triggered, and PoB has no rate").count(),
            1,
            "{text}"
        );
    }
    let spots = summary(&session).await["playstyle"]["blind_spots"].take();
    for feeder in ["Cast on Critical", "Boundless Energy II", "Evocational Practitioner", "Spark.CritChance"] {
        assert_says(&spots, feeder);
    }

    let rated = json!([wear("Weapon 1", "Vaal Rapier"), group(&["Cyclone", "Cast On Critical Strike", "Ice Nova"])]);
    let session = made("poe1", "Assassin", rated).await;
    apply(&session, json!([{ "op": "set_main_skill", "skill": "Ice Nova" }])).await;
    assert_silent_on(&summary(&session).await, "no rate");
}

async fn one_hit_is_dps_only_where_pob_has_no_rate() {
    let edits = json!([wear("Weapon 1", "Wrapped Quarterstaff"), group(&["Whirling Assault"])]);
    let session = made("poe2", "Invoker", edits).await;
    let per_second = session.stat("TotalDPS").await;
    assert!(!is_close(per_second, session.stat("CombinedDPS").await, 0.1));
    assert_eq!(session.stat("DPS").await, per_second);
    let row = session.call("calculate_dps", json!({})).await["skills"][0].take();
    assert!(is_close(number(&row["dps"]), per_second, 1e-9) && row["per"].is_null(), "{row}");

    // With a cooldown PoB shows the rate by itself, and without it would go back to one hit.
    apply(&session, json!([{ "op": "add_gem", "gem": "Hourglass" }])).await;
    assert_eq!(summary(&session).await["dps_metric"], "CombinedDPS");
    let without = session.call("rank_support_gems", json!({})).await["current"][0]["without"].take();
    assert!(is_close(number(&without), per_second, 1e-9), "{without} is not {per_second}");

    let session = made("poe1", "Elementalist", json!([group(&["Frostblink"])])).await;
    assert_eq!(summary(&session).await["answer"], "PoB has no rate for Frostblink, so DPS is the damage of one use.");
}

async fn a_skill_of_the_other_weapon_set_is_calculated_with_it() {
    let edits = json!([
        wear("Weapon 1", "Hardwood Spear"),
        wear("Weapon 1 Swap", "Crude Bow\nAdds 200 to 300 Physical Damage"),
        group(&["Lightning Spear"]),
        group(&["Lightning Arrow", "Lightning Penetration", "Elemental Armament II"]),
    ]);
    let session = made("poe2", "Deadeye", edits).await;
    let row = damage_skills(&session).await.remove(0);
    let swapped = json!([{ "op": "swap_weapons" }, { "op": "set_main_skill", "skill": "Lightning Arrow" }]);
    assert!(is_close(number(&row["dps"]), dps_with(&session, swapped).await, 1e-9), "{row}");
    assert_eq!((&row["skill"], &row["note"]), (&json!("Lightning Arrow"), &json!("with the other weapon set")));
    let probed = session.call("calculate_dps", json!({ "skill": "Lightning Arrow" })).await;
    assert!(is_close(number(&probed["skills"][0]["dps"]), number(&row["dps"]), 1e-9), "{probed}");
}

async fn a_support_that_waits_for_a_setting_is_not_unmeasured() {
    let bow = wear("Weapon 1", "Thicket Bow\nAdds 100 to 200 Cold Damage");
    let session = made("poe1", "Deadeye", json!([bow, group(&["Lightning Arrow", "Trinity", "Hypothermia"])])).await;
    let (ranked, dps) = (session.call("rank_support_gems", json!({})).await, session.stat("DPS").await);
    let notes = session.call("analyze_character", json!({})).await["notes"].take();
    for (row, key, value) in [(0, "configResonanceCount", json!(50)), (1, "conditionEnemyChilled", json!(true))] {
        let set = dps_with(&session, json!([{ "op": "set_config", "key": key, "value": value }])).await;
        let worth = format!("+{:.0}% with {key} set to {value}", (set / dps - 1.0) * 100.0);
        assert_eq!(ranked["current"][row]["note"], format!("waits for a setting: it gives {worth}"));
        assert_says(&notes, &worth);
    }

    apply(&session, json!([{ "op": "remove_gem", "gem": "Trinity" }])).await;
    assert_says(&session.call("rank_support_gems", json!({})).await["notes"], "with configResonanceCount set to 50");
}

async fn a_metric_names_any_skill() {
    let session = made("poe1", "Chieftain", burning()).await;
    let before = session.stat("Fire Trap.DPS").await;
    for spelling in ["Fire Trap", "fire trap dps", "Fire Trap: damage"] {
        let stats = session.call("get_stats", json!({ "stats": [spelling] })).await["stats"].take();
        assert_eq!(stats, json!({ "Fire Trap.DPS": before }), "{spelling}");
    }
    assert_silent_on(&session.stats().await, "Fire Trap");
    assert_says(&session.call("get_stats", json!({ "filter": "Fire Trap" })).await, "Fire Trap.ManaCost");

    let weights = json!({ "Fire Trap": 1 });
    for (tool, arguments, edits) in [
        ("rank_passives", json!({ "metric": "Fire Trap" }), "/results/0/edits"),
        ("rank_uniques", json!({ "metric": "Fire Trap", "slot": "Belt" }), "/results/0/edits"),
        ("optimize_skills", json!({ "weights": weights, "group": "Fire Trap" }), "/edits"),
        ("design_rare", json!({ "weights": weights, "slot": "Amulet" }), "/edits"),
    ] {
        let advice = session.call(tool, arguments).await;
        let trial = json!({ "edits": advice.pointer(edits).unwrap(), "stats": ["Fire Trap"] });
        let after = number(&session.call("compare_changes", trial).await["changes"][0]["after"]);
        let promised = advice.pointer(&edits.replace("edits", "after")).and_then(Value::as_f64);
        assert!(after > before * 1.02 && promised.is_none_or(|promised| is_close(promised, after, 1e-6)), "{advice}");
    }
    let tree = json!({ "weights": weights, "points": 8, "max_calculations": 120, "guards": false });
    session.call("auto_allocate_passives", tree).await;
    assert!(session.stat("Fire Trap.DPS").await > before * 1.1);
}

async fn a_skill_keeps_its_metric_when_an_edit_moves_or_removes_its_group() {
    let session = made("poe1", "Chieftain", burning()).await;
    let before = session.stat("Fire Trap.DPS").await;
    for (gone, expected) in [("Righteous Fire", 1.0..before * 1.001), ("Fire Trap", 0.0..0.1)] {
        let edits = json!([{ "op": "delete_socket_group", "group": gone }]);
        let compared = session.call("compare_changes", json!({ "edits": edits, "stats": ["Fire Trap"] })).await;
        assert!(expected.contains(&number(&compared["changes"][0]["after"])), "{compared}");
    }
}

async fn each_damage_skill_has_the_figure_that_it_has_as_the_main_skill() {
    let session = Session::warm();
    for path in [shared_builds("poe1", 20), shared_builds("poe2", 7)].concat() {
        session.load(&path).await;
        let probed = session.call("calculate_dps", json!({})).await;
        for row in damage_skills(&session).await.iter().filter(|row| number(&row["dps"]) > 0.0) {
            let (dps, note) = (number(&row["dps"]), row["note"].to_string());
            let is_it = |other: &&Value| row["skill"].as_str().unwrap().starts_with(other["name"].as_str().unwrap());
            let figures = ["CombinedDPS", "TotalDPS", "TotalDotDPS", "Minion.CombinedDPS", "Minion.TotalDPS"];
            let mut real = Vec::new();
            for other in rows(&probed, "skills").iter().filter(is_it) {
                let part = note.contains("saved on").then(|| &row["part"]);
                let choice =
                    json!({ "op": "set_main_skill", "skill": other["name"], "group": other["group"], "part": part });
                let swap = note.contains("other weapon set").then(|| json!({ "op": "swap_weapons" }));
                let edits: Vec<_> = swap.into_iter().chain([choice]).collect();
                let compared = session.call("compare_changes", json!({ "edits": edits, "stats": figures })).await;
                real.extend(rows(&compared, "changes").iter().map(|change| number(&change["after"])));
            }
            assert!(real.iter().any(|&figure| is_close(figure, dps, 1e-6)), "{}: {row} {real:?}", path.display());
        }
    }
}

async fn minions_that_die_as_they_strike_are_no_army() {
    let session = made("poe1", "Necromancer", json!([group(&["Raise Zombie of Falling"])])).await;
    assert!(session.stat("ActiveMinionLimit").await > 100.0);
    assert_eq!(damage_skills(&session).await[0]["count"], 1.0);
}
