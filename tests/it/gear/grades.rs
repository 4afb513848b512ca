//! Grades, odds, bare characters and budget versions.

use rand::rngs::Xoshiro256PlusPlus as Random;
use rand::{RngExt, SeedableRng};
use serde_json::{Value, json};

use super::{assert_promise_holds, steps, unhurried};
use crate::analyse::{after, number, rows};
use crate::support::{Session, is_close, sample};

tests![
    the_odds_of_ten_rares_equal_a_simulation,
    grades_give_rising_gains_and_a_cheap_bow_has_no_two_arrows,
    a_character_in_the_campaign_gets_the_supports_of_its_level,
    a_bare_character_is_dressed_armed_and_capped,
    a_downgrade_replaces_what_is_too_dear_and_becomes_a_loadout,
    implicits_and_gem_upgrades_hold_in_a_fresh_engine,
];

struct Group {
    is_suffix: bool,
    weight: f64,
    /// Of the wanted tier and the better ones; 0 if nothing of the group is wanted.
    good: f64,
    /// Its affix is there from the start, or is crafted at the end.
    essence: bool,
    bench: bool,
}

/// Rolls items as a Chaos Orb does. Too few would have the affixes, so each draw leans towards the wanted ones, and
/// the item counts for as much less.
fn simulated(groups: &[Group], random: &mut Random) -> f64 {
    const ITEMS: usize = 100_000;
    let mut sum = 0.0;
    for _ in 0..ITEMS {
        let affixes = random.random_range(4..=6);
        let mut share = [8.0, 3.0, 1.0][affixes - 4] / 4.0;
        let mut held: Vec<_> = groups.iter().map(|group| group.essence).collect();
        let mut drawn =
            [false, true].map(|kind| groups.iter().filter(|one| one.essence && one.is_suffix == kind).count());
        let mut lacking = groups.iter().filter(|one| one.good > 0.0 && !one.essence).count();
        while drawn[0] + drawn[1] < affixes && share > 0.0 {
            let open = |at: usize| !held[at] && drawn[usize::from(groups[at].is_suffix)] < 3;
            let is_wanted = random.random_range(0..affixes - drawn[0] - drawn[1]) < lacking;
            let (mut total, mut allowed, mut chosen) = (0.0, 0.0, 0);
            for (at, group) in groups.iter().enumerate().filter(|(at, _)| open(*at)) {
                let weight = if is_wanted || group.good > 0.0 || group.bench {
                    group.good * f64::from(is_wanted)
                } else {
                    group.weight
                };
                (total, allowed) = (total + group.weight, allowed + weight);
                chosen = if weight > 0.0 && random.random::<f64>() * allowed < weight { at } else { chosen };
            }
            let leaning = lacking as f64 / (affixes - drawn[0] - drawn[1]) as f64;
            share *= allowed / total / if is_wanted { leaning.min(1.0) } else { 1.0 - leaning };
            held[chosen] = true;
            drawn[usize::from(groups[chosen].is_suffix)] += 1;
            lacking -= usize::from(is_wanted);
        }
        let has_place =
            |(group, held): (&Group, &bool)| !group.bench || (!held && drawn[usize::from(group.is_suffix)] < 3);
        sum += if lacking == 0 && groups.iter().zip(&held).all(has_place) { share } else { 0.0 };
    }
    sum / ITEMS as f64
}

async fn groups_of(session: &Session, design: &Value) -> Vec<Group> {
    let mut mods = Vec::new();
    for (source, kind) in [("explicit", "prefix"), ("explicit", "suffix"), ("crafted", "prefix"), ("crafted", "suffix")]
    {
        let query = json!({ "base": design["base"], "source": source, "query": kind, "all_tiers": true, "limit": 500 });
        let listed = session.call("list_item_mods", query).await;
        assert!(listed["truncated"].is_null() && rows(&listed, "omitted").is_empty(), "{}", listed["omitted"]);
        mods.extend(rows(&listed, "mods").iter().filter(|row| row["kind"] == kind).cloned());
    }
    let stem =
        |row: &Value| row["id"].as_str().unwrap().trim_end_matches(|c: char| c == '_' || c.is_ascii_digit()).to_owned();
    let key = |row: &Value| (row["kind"] == "suffix", row["group"].as_str().map_or_else(|| stem(row), String::from));
    let shape = |row: &Value| row["text"].as_str().unwrap().replace(|c: char| !c.is_alphabetic(), "");
    let wanted: Vec<_> = rows(design, "affixes")
        .iter()
        .map(|affix| (affix, mods.iter().find(|row| row["id"] == affix["id"]).unwrap()))
        .collect();
    let keys: std::collections::BTreeSet<_> = mods.iter().map(key).collect();
    let group = |own: (bool, String)| {
        let members = || mods.iter().filter(|row| key(row) == own && row["source"] == "explicit");
        let (affix, row) =
            wanted.iter().find(|(_, row)| key(row) == own).copied().unwrap_or((&Value::Null, &Value::Null));
        let is_good = |other: &&Value| shape(other) == shape(row) && number(&other["tier"]) <= number(&row["tier"]);
        Group {
            is_suffix: own.0,
            weight: members().map(|row| number(&row["weight"])).sum(),
            good: members()
                .filter(|_| row["source"] == "explicit")
                .filter(is_good)
                .map(|row| number(&row["weight"]))
                .sum(),
            essence: affix["essence"] == true,
            bench: affix["bench_craft"] == true,
        }
    };
    keys.into_iter().map(group).filter(|group| group.weight > 0.0 || group.bench).collect()
}

async fn the_odds_of_ten_rares_equal_a_simulation() {
    let (session, random) = (Session::on(sample("poe1")).await, &mut Random::seed_from_u64(1));
    session.call("apply_changes", json!({ "edits": [{ "op": "set_level", "level": 90 }] })).await;
    let items = [
        ("Helmet", "Hubris Circlet"),
        ("Gloves", "Sorcerer Gloves"),
        ("Boots", "Sorcerer Boots"),
        ("Body Armour", "Vaal Regalia"),
        ("Belt", "Leather Belt"),
        ("Ring 1", "Coral Ring"),
        ("Ring 2", "Topaz Ring"),
        ("Amulet", "Jade Amulet"),
        ("Weapon 2", "Titanium Spirit Shield"),
        ("Weapon 1", "Opal Wand"),
    ];
    for (index, (slot, base)) in items.into_iter().enumerate() {
        let (grade, most) = [("campaign", 2e3), ("starter", 3e4), ("modest", 1e6)][index % 3];
        let brief =
            json!({ "slot": slot, "base": base, "grade": grade, "goal": "balanced", "affixes": 4, "guards": false });
        let design = unhurried(&session, "design_rare", brief).await;
        let odds: f64 = design["odds"].as_str().unwrap()["1 in ".len()..].replace(',', "").parse().unwrap();
        let expected = 1.0 / simulated(&groups_of(&session, &design).await, random);
        assert!(is_close(odds, expected, 0.02) && (10.0..=most).contains(&odds), "1 in {expected} for {design}");
    }
}

async fn grades_give_rising_gains_and_a_cheap_bow_has_no_two_arrows() {
    let session = Session::warm();
    session.call("new_build", json!({ "game": "poe1", "class": "Ranger", "level": 90 })).await;
    let edits = json!([
        { "op": "create_rare", "slot": "Weapon 1", "base": "Thicket Bow" },
        { "op": "create_socket_group", "gems": ["Barrage"] },
        { "op": "set_main_skill", "skill": "Barrage", "part": "All Projectiles" },
        { "op": "add_custom_mod", "text": "+300 to all Attributes" },
    ]);
    session.call("apply_changes", json!({ "edits": edits })).await;
    let design = async |mut brief: Value| {
        (brief["slot"], brief["base"], brief["guards"]) = (json!("Weapon 1"), json!("Thicket Bow"), json!(false));
        let design = unhurried(&session, "design_rare", brief).await;
        (number(&design["gain_percent"]), design["affixes"].to_string().contains("2 additional Arrows"))
    };
    let mut gains = Vec::new();
    for grade in ["campaign", "starter", "modest", "endgame", "any"] {
        let (gain, has_two_arrows) = design(json!({ "grade": grade })).await;
        assert!(!has_two_arrows || gains.len() >= 3, "{grade}");
        assert!(has_two_arrows || grade != "any");
        gains.push(gain);
    }
    assert!(gains.is_sorted_by(|a, b| a < b), "{gains:?}");
    assert!(!design(json!({ "affixes": 4, "tier": 5 })).await.1);
}

async fn a_character_in_the_campaign_gets_the_supports_of_its_level() {
    let session = Session::warm();
    session.call("new_build", json!({ "game": "poe2", "class": "Sorceress", "level": 35 })).await;
    let edits = json!([{ "op": "create_socket_group", "gems": ["Spark"] }, { "op": "add_custom_mod", "text": "+300 to all Attributes" }]);
    session.call("apply_changes", json!({ "edits": edits })).await;
    let ranked = async |grade: Value| {
        let ranked =
            unhurried(&session, "rank_support_gems", json!({ "grade": grade, "guards": false, "limit": 60 })).await;
        let grade_of = |name: &str| {
            rows(&ranked, "results").iter().find(|row| row["name"] == name).map(|row| row["grade"].clone())
        };
        (ranked["grade"].clone(), ["Rapid Casting I", "Rapid Casting II", "Uhtred's Exodus"].map(grade_of))
    };
    assert_eq!(ranked(Value::Null).await, (json!("campaign"), [Some(json!("campaign")), None, None]));
    assert_eq!(ranked(json!("starter")).await.1[1..], [Some(json!("starter")), None]);
}

async fn a_bare_character_is_dressed_armed_and_capped() {
    let slots =
        ["Weapon 2", "Weapon 1", "Helmet", "Body Armour", "Gloves", "Boots", "Amulet", "Ring 1", "Ring 2", "Belt"];
    let (session, judge) = (Session::on(sample("poe1")).await, Session::fresh());
    let mut edits: Vec<_> = slots.iter().map(|slot| json!({ "op": "unequip_slot", "slot": slot })).collect();
    edits.push(json!({ "op": "replace_gem", "group": "1", "gem": "Arc", "with": "Lightning Arrow" }));
    session.call("apply_changes", json!({ "edits": edits })).await;
    let plan = unhurried(&session, "optimize_gear", json!({ "grade": "starter" })).await;
    assert!(steps(&plan).len() == slots.len() && number(&plan["before"]) == 0.0, "{plan}");
    assert!(
        rows(&plan, "steps").iter().all(|step| step["grade"] == "starter" || step["grade"] == "campaign"),
        "{plan}"
    );

    judge.load(session.code().await).await;
    assert_promise_holds(&judge, &plan).await;
    judge.call("apply_changes", json!({ "edits": plan["edits"] })).await;
    let (stats, warnings) = (judge.stats().await, judge.call("get_warnings", json!({})).await.to_string());
    assert!(["Fire", "Cold", "Lightning"].iter().all(|name| stats[format!("Missing{name}Resist")] == 0.0), "{plan}");
    assert!(number(&stats["DPS"]) > 0.0 && number(&stats["EffectiveMovementSpeedMod"]) > 1.1, "{plan}");
    assert!(!warnings.contains("ocket") && !warnings.contains("requirement"), "{warnings}");
}

async fn a_downgrade_replaces_what_is_too_dear_and_becomes_a_loadout() {
    let session = Session::on(sample("poe1")).await;
    let edits = json!([
        { "op": "equip_unique", "name": "Headhunter", "slot": "Belt" },
        { "op": "equip_unique", "name": "Goldrim", "slot": "Helmet" },
        { "op": "equip_unique", "name": "Progenesis", "slot": "Flask 5" },
        { "op": "replace_gem", "group": "1", "gem": "Spell Echo", "with": "Greater Spell Echo" },
    ]);
    session.call("apply_changes", json!({ "edits": edits })).await;
    let (before, wishes) =
        (session.stats().await, json!({ "downgrade": true, "grade": "modest", "exclude": ["goldrim"] }));
    let plan = unhurried(&session, "optimize_gear", wishes.clone()).await;
    let mut replaced: Vec<_> = rows(&plan, "steps").iter().map(|step| step["replaces"].as_str().unwrap()).collect();
    replaced.sort_unstable();
    assert_eq!(replaced, ["Goldrim", "Greater Spell Echo", "Headhunter", "Progenesis"], "{plan}");
    assert_promise_holds(&session, &plan).await;

    let edits = [&[json!({ "op": "add_loadout", "name": "Budget" })], rows(&plan, "edits")].concat();
    session.call("apply_changes", json!({ "edits": edits })).await;
    assert!(steps(&unhurried(&session, "optimize_gear", wishes).await).is_empty());
    session.call("apply_changes", json!({ "edits": [{ "op": "switch_loadout", "name": "Default" }] })).await;
    crate::support::assert_same_stats(&session.stats().await, &before, "the first loadout");
}

async fn implicits_and_gem_upgrades_hold_in_a_fresh_engine() {
    for game in ["poe1", "poe2"] {
        let (session, judge) = (Session::on(sample(game)).await, Session::fresh());
        judge.load(sample(game)).await;
        for (kind, slot) in [("implicit", json!("Gloves")), ("gem_upgrade", Value::Null)] {
            let query = json!({ "kind": kind, "slot": slot, "grade": "endgame", "goal": "balanced", "guards": false, "limit": 3 });
            let ranked = unhurried(&session, "rank_options", query).await;
            assert!(!rows(&ranked, "results").is_empty(), "{ranked}");
            for row in rows(&ranked, "results") {
                let applied = after(&judge, &row["edits"], ranked["metric"].as_str().unwrap()).await;
                assert!(is_close(applied, number(&row["after"]), 1e-6), "{applied} for {row}");
            }
        }
    }
}
