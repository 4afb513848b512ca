use serde_json::json;

use super::{assert_promise_holds, steps, unhurried};
use crate::analyse::{number, rows};
use crate::support::{Session, sample};

tests![
    designs_and_plans_give_their_numbers_in_a_fresh_engine,
    a_design_keeps_to_its_brief_and_describes_the_worn_rare,
    a_plan_leaves_out_what_is_excluded_and_keeps_what_is_unmeasured,
    bad_briefs_get_a_way_out,
];

async fn designs_and_plans_give_their_numbers_in_a_fresh_engine() {
    for game in ["poe1", "poe2"] {
        let (session, judge) = (Session::on(sample(game)).await, Session::fresh());
        judge.load(sample(game)).await;
        let design =
            unhurried(&session, "design_rare", json!({ "slot": "weapon", "goal": "dps", "grade": "endgame" })).await;
        assert!(number(&design["gain_percent"]) > 20.0, "{design}");
        let levels =
            rows(&design, "affixes").iter().filter(|affix| affix["stats"].to_string().contains("Level of all"));
        assert!(game == "poe1" || levels.count() == 1, "{design}");
        assert_promise_holds(&judge, &design).await;

        let wishes = json!({ "slots": ["Helmet", "Boots"], "goal": "balanced", "uniques": false, "grade": "any" });
        let plan = session.call("optimize_gear", wishes).await;
        assert!(steps(&plan).len() == 2 && number(&plan["gain_percent"]) > 2.0, "{plan}");
        assert!(!plan["worse"].to_string().contains("movement speed"), "{plan}");
        assert_promise_holds(&judge, &plan).await;
    }
}

async fn a_design_keeps_to_its_brief_and_describes_the_worn_rare() {
    let session = Session::on(sample("poe1")).await;
    let brief = json!({ "slot": "Ring 1", "weights": { "Life": 1 }, "affixes": 3, "tier": 3, "league": "Tin Age" });
    let design = unhurried(&session, "design_rare", brief).await;
    let affixes = rows(&design, "affixes");
    assert!(
        affixes.len() == 3 && affixes.iter().all(|affix| affix["tier"] == 3 || affix["bench_craft"] == true),
        "{design}"
    );
    assert!(affixes[0]["stats"].as_str().unwrap().ends_with("to maximum Life"), "{design}");
    assert!(rows(&design, "breaks").is_empty(), "the worn ring's resistances are needed: {design}");
    assert!(design["url"].as_str().unwrap().starts_with("https://www.pathofexile.com/trade/search/Tin%20Age/"));
    let worn = &design["worn"];
    assert_eq!([&worn["open_prefixes"], &worn["open_suffixes"]], [2, 1]);
    assert_eq!([&worn["affixes"][1]["stats"], &worn["affixes"][1]["tier"]], ["+33% to Fire Resistance", "4 of 8"]);
}

async fn a_plan_leaves_out_what_is_excluded_and_keeps_what_is_unmeasured() {
    let session = Session::on(sample("poe1")).await;
    let mut arguments = json!({ "slots": ["flasks"], "goal": "defence" });
    let plan = session.call("optimize_gear", arguments.clone()).await;
    assert!(
        !steps(&plan).is_empty() && steps(&plan).iter().all(|step| !step.starts_with("Flask 1")),
        "the life flask stays: {plan}"
    );
    assert_promise_holds(&session, &plan).await;
    arguments["exclude"] = json!([plan["steps"][0]["name"]]);
    let other = session.call("optimize_gear", arguments).await;
    assert!(rows(&other, "steps").iter().all(|step| step["name"] != plan["steps"][0]["name"]), "{other}");

    let given = json!([{ "op": "equip_unique", "name": "Headhunter", "slot": "Belt" }]);
    let arguments = json!({ "slots": ["Belt"], "weights": { "Life": 1 }, "given": given });
    let kept = unhurried(&session, "optimize_gear", arguments).await;
    assert!(
        steps(&kept).is_empty() && kept["trade_offs"][0]["breaks"].to_string().contains("gives up Headhunter"),
        "{kept}"
    );
}

async fn bad_briefs_get_a_way_out() {
    let session = Session::on(sample("poe1")).await;
    for (tool, arguments, expected) in [
        ("design_rare", json!({ "slot": "Flask 1" }), "cannot be rare"),
        ("design_rare", json!({ "slot": "rings" }), "Ring 1, Ring 2"),
        ("design_rare", json!({ "slot": "Helmet", "affixes": 7 }), "from 1 to 6"),
        ("design_rare", json!({ "slot": "Helmet", "base": "Gold Ring" }), "does not fit Helmet"),
        ("design_rare", json!({ "slot": "Weapon 1 Swap" }), "Swap weapons first"),
        ("optimize_gear", json!({ "slots": ["Helmut"] }), "Closest: Helmet"),
    ] {
        let message = session.error(tool, arguments).await;
        assert!(message.contains(expected), "{tool}: {message}");
    }
}
