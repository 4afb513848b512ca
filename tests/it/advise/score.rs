//! `analyze_character`.

use serde_json::{Value, json};

use super::{apply, assert_holds};
use crate::analyse::{number, rows};
use crate::support::{Session, is_close, sample, shared, shared_builds};

tests![
    the_configuration_cannot_raise_the_score,
    a_resistance_lost_from_gear_is_named_and_priced,
    the_same_numbers_are_worth_less_at_a_higher_level,
    an_empty_build_gets_a_low_score,
    next_steps_keep_their_promise,
    ; shared:
    each_kind_of_harm_lowers_the_score_and_its_own_sub_score,
    a_build_whose_main_skill_is_a_buff_is_judged_by_its_damage_skill,
];

async fn analyse(session: &Session) -> Value {
    session.call("analyze_character", json!({})).await
}

/// With no time to look for next steps, which take far longer than the score.
async fn score(session: &Session) -> Value {
    session.call("analyze_character", json!({ "time_limit_s": 0.001 })).await
}

async fn analyse_with(session: &Session, edits: Value) -> Value {
    apply(session, edits).await;
    let analysis = analyse(session).await;
    session.call("undo_last_change", json!({})).await;
    analysis
}

async fn the_configuration_cannot_raise_the_score() {
    let set = |key: &str, value: Value| json!({ "op": "set_config", "key": key, "value": value });
    for game in ["poe1", "poe2"] {
        let session = Session::on(sample(game)).await;
        let (plain, dps) = (analyse(&session).await, session.stat("DPS").await);
        let flattery = json!([
            set("buffOnslaught", json!(true)),
            set("conditionEnemyUnnerved", json!(true)),
            set("useFrenzyCharges", json!(true)),
            set("conditionShockEffect", json!(50)),
            set("enemyIsBoss", json!("None")),
            set("enemyLightningResist", json!(-100)),
            { "op": "add_custom_mod", "text": "100% more Damage\n+2000 to maximum Life" },
        ]);
        apply(&session, flattery).await;
        assert!(session.stat("DPS").await > dps * 3.0);
        let flattered = analyse(&session).await;
        assert!(is_close(number(&flattered["score"]), number(&plain["score"]), 1e-9), "{plain}\n{flattered}");
        assert!(flattered["weaknesses"].to_string().contains("buffOnslaught"), "{flattered}");
    }
}

async fn a_resistance_lost_from_gear_is_named_and_priced() {
    let session = Session::on(sample("poe1")).await;
    let capped = analyse(&session).await;
    let xml = std::fs::read_to_string(sample("poe1")).unwrap().replace("+38% to Fire Resistance", "");
    let uncapped = session.call("analyze_character", json!({ "source": xml })).await;
    assert!(number(&uncapped["score"]) < number(&capped["score"]));
    let weakness = format!("Fire resistance is {}%", session.stat("FireResist").await);
    assert!(uncapped["weaknesses"].to_string().contains(&weakness), "{uncapped}");
    let step = &uncapped["next_steps"][0];
    session.load(sample("poe1")).await;
    assert!(is_close(number(&step["after"]), session.stat("TotalEHP").await, 1e-6), "{step}");
    let both = session.error("analyze_character", json!({ "source": xml, "build": capped["build"] })).await;
    assert_eq!(both, "Give `build` or `source`, not both.");
}

async fn the_same_numbers_are_worth_less_at_a_higher_level() {
    let session = Session::on(sample("poe2")).await;
    let early = analyse(&session).await;
    let late = analyse_with(&session, json!([{ "op": "set_level", "level": 95 }])).await;
    assert!(number(&late["sub_scores"]["offence"]) < number(&early["sub_scores"]["offence"]));
    let planned = analyse_with(&session, json!([{ "op": "set_level", "level": 1 }])).await;
    assert!(number(&planned["judged_at_level"]) > 30.0, "{planned}");
}

async fn an_empty_build_gets_a_low_score() {
    let session = Session::warm();
    for game in ["poe1", "poe2"] {
        session.call("new_build", json!({ "game": game, "level": 90 })).await;
        let analysis = session.call("analyze_character", json!({ "full": true })).await;
        assert!(analysis["tier"] == "D" && (0.0..0.1).contains(&number(&analysis["score"])), "{analysis}");
    }
}

async fn next_steps_keep_their_promise() {
    let other = Session::fresh();
    for game in ["poe1", "poe2"] {
        let session = Session::on(sample(game)).await;
        let code = session.code().await;
        let analysis = session.call("analyze_character", json!({ "time_limit_s": 600 })).await;
        let steps: Vec<_> =
            rows(&analysis, "next_steps").iter().filter(|step| !rows(step, "edits").is_empty()).collect();
        assert!(steps.len() >= 3 && session.code().await == code, "{analysis}");
        for step in steps {
            assert!(number(&step["after"]) > number(&step["before"]), "{step}");
            assert_holds(&other, &code, step).await;
        }
    }
}

async fn each_kind_of_harm_lowers_the_score_and_its_own_sub_score() {
    for path in [shared_builds("poe1", 39), shared_builds("poe2", 28)].concat() {
        let session = Session::on(&path).await;
        let whole = score(&session).await;
        let uncap = format!("-{}% to Cold Resistance", session.stat("ColdResistOverCap").await + 30.0);
        let mut harms = vec![
            ("passives", json!([{ "op": "reset_tree" }])),
            ("gear", json!([{ "op": "add_custom_mod", "text": uncap }])),
        ];
        let skills = session.call("get_skills", json!({})).await;
        let main = rows(&skills, "groups").iter().find(|group| group["main"] == true).unwrap();
        let supports = rows(main, "gems").iter().filter(|gem| gem["support"] == true && gem["disabled"] != true);
        let removals: Vec<_> =
            supports.rev().take(2).map(|gem| json!({ "op": "remove_gem", "gem": gem["index"] })).collect();
        harms.extend((removals.len() == 2).then(|| ("skills", json!(removals))));
        for (area, edits) in harms {
            apply(&session, edits).await;
            let harmed = score(&session).await;
            session.call("undo_last_change", json!({})).await;
            for figure in ["/score".to_owned(), format!("/sub_scores/{area}")] {
                let [before, after] = [&whole, &harmed].map(|analysis| number(analysis.pointer(&figure).unwrap()));
                assert!(after < before, "{}, harming {area}: {figure} {before} to {after}", path.display());
            }
        }
    }
}

async fn a_build_whose_main_skill_is_a_buff_is_judged_by_its_damage_skill() {
    let session = Session::on(shared("poe2/0_5-gemling-legionnaire-virtuous-barrier.xml")).await;
    let (analysis, code) = (analyse(&session).await, session.code().await);
    assert!(session.stat("DPS").await == 0.0 && number(&analysis["measures"][0]["value"]) > 10_000.0, "{analysis}");
    assert_holds(&session, &code, &analysis["next_steps"][0]).await;
}
