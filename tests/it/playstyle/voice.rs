//! The review and the score say one thing, and rest on the playstyle.

use serde_json::json;

use super::*;
use crate::analyse::rows;
use crate::support::{is_close, sample};

tests![
    the_score_counts_every_damage_skill_with_its_count,
    skills_that_share_a_limit_take_turns_at_it,
    a_figure_of_the_standard_fight_says_so,
    a_build_that_cannot_be_played_gets_no_high_tier,
    a_build_that_pob_hardly_knows_says_so,
    a_new_build_inherits_no_warning,
];

async fn analyse(session: &Session) -> Value {
    session.call("analyze_character", json!({})).await
}

async fn the_score_counts_every_damage_skill_with_its_count() {
    let session = Session::warm();
    session.call("new_build", json!({ "game": "poe1", "ascendancy": "Necromancer", "level": 90 })).await;
    let zombies = group(&["Raise Zombie", "Minion Damage", "Melee Physical Damage"]);
    apply(&session, json!([zombies, group(&["Arc", "Spell Echo", "Added Lightning Damage"])])).await;
    let (analysis, skills) = (analyse(&session).await, damage_skills(&session).await);
    let total: f64 = skills.iter().map(|row| number(&row["dps"]) * number(&row["count"])).sum();
    assert_eq!((skills.len(), &analysis["playstyle"]["damage_skills"]), (2, &json!(skills)));
    assert!(is_close(number(&analysis["measures"][0]["value"]), total, 1e-9), "{analysis}");

    apply(&session, json!([group(&["Spark", "Spell Echo", "Added Lightning Damage"])])).await;
    let with_spark = number(&analyse(&session).await["measures"][0]["value"]);
    assert_eq!(damage_skills(&session).await.len(), 3);
    assert!(is_close(with_spark, total, 1e-9), "a weaker spell cannot be cast beside Arc: {with_spark} {total}");
}

async fn skills_that_share_a_limit_take_turns_at_it() {
    let session = Session::warm();
    session.call("new_build", json!({ "game": "poe1", "ascendancy": "Hierophant", "level": 90 })).await;
    let totem = |spell: &str| group(&[spell, "Spell Totem", "Multiple Totems", "Faster Casting"]);
    apply(&session, json!([totem("Arc"), totem("Freezing Pulse")])).await;
    let skills = damage_skills(&session).await;
    let each: Vec<_> = skills.iter().map(|row| number(&row["dps"]) * number(&row["count"])).collect();
    let scored = number(&analyse(&session).await["measures"][0]["value"]);
    assert!(is_close(scored, (each[0] + each[1]) / 2.0, 1e-9), "{scored} {skills:?}");
    assert_says(&skills[1]["note"], "one of 2 that take turns at the limit");
}

async fn a_figure_of_the_standard_fight_says_so() {
    let session = Session::on(sample("poe2")).await;
    let cold = session.stat("ColdResist").await;
    assert_says(&analyse(&session).await["weaknesses"], &format!("Cold resistance is {cold}%, "));
    apply(&session, json!([custom("+200% to Cold Resistance")])).await;
    let analysis = analyse(&session).await;
    assert_says(&analysis["weaknesses"], &format!("Cold resistance is {cold}% in the standard fight, "));
    assert_says(&analysis["weaknesses"], "As configured it is 75%.");
    let sentences = rows(&analysis, "weaknesses").iter().chain(rows(&analysis, "strengths"));
    let compared: Vec<_> = sentences.map(Value::to_string).filter(|one| one.contains("typical is")).collect();
    let says_so = |one: &String| one.contains("in the standard fight") || one.contains("Support gems");
    assert!(compared.len() > 1 && compared.iter().all(says_so), "{compared:?}");
}

async fn a_build_that_cannot_be_played_gets_no_high_tier() {
    let session = Session::on(sample("poe1")).await;
    let lines = "Opal Ring\n+9000 to maximum Life\n+300% to all Elemental Resistances\n+200% to Chaos Resistance\n\
        +200 to all Attributes\n900% more Damage\n900% more Spell Damage\nRegenerate 2000 Life per second";
    let arrow = group(&["Split Arrow", "Brutality", "Vicious Projectiles", "Faster Attacks", "Multiple Projectiles"]);
    apply(&session, json!([wear("Ring 1", lines)])).await;
    let sound = analyse(&session).await;
    assert!(number(&sound["score"]) >= 0.65, "{sound}");
    let disabled = json!([arrow, { "op": "set_playstyle", "skills": ["Split Arrow"] }]);
    let in_blood = |aura: &str| group(&[aura, "Arrogance"]);
    for (edits, reason, ceiling) in [
        (disabled, "It cannot be played, which limits the tier: Split Arrow is disabled", 0.5),
        (json!([in_blood("Determination"), in_blood("Grace")]), "0 life is left unreserved", 0.5),
        (json!([group(&["Zealotry"]), group(&["Discipline"])]), "As PoB counts it, it cannot be played", 0.65),
        (json!([wear("Ring 2", "Iron Ring\n-900 to Intelligence")]), "Intelligence is", 0.65),
    ] {
        apply(&session, edits).await;
        let analysis = analyse(&session).await;
        assert_says(&analysis["answer"], reason);
        assert!(number(&analysis["score"]) < ceiling, "{analysis}");
        session.call("undo_last_change", json!({})).await;
    }
}

async fn a_build_that_pob_hardly_knows_says_so() {
    let session = Session::on(sample("poe1")).await;
    assert_silent_on(&analyse(&session).await["answer"], "may be off");
    let unknown: String = (1..=15).map(|count| format!("\nSummon {count} Spectral Geese when you Sneeze")).collect();
    apply(&session, json!([wear("Ring 1", &format!("Iron Ring{unknown}"))])).await;
    assert_says(&analyse(&session).await["answer"], "The score may be off, as PoB does not calculate 15 of");

    let xml = std::fs::read_to_string(sample("poe1")).unwrap();
    let newer: Vec<_> = (1..=30).map(|id| id.to_string()).collect();
    for (unknown, words) in [
        (xml.replace("nodes=\"", &format!("nodes=\"{},", newer.join(","))), "passives"),
        (xml.replace("\"Arc\"", "\"Future Bolt\"").replace("\"Flame Dash\"", "\"Grace\""), "1 of 8 gems"),
    ] {
        let answer = session.call("analyze_character", json!({ "source": unknown })).await["answer"].take();
        assert_says(&answer, "The score may be off");
        assert_says(&answer, words);
    }
}

async fn a_new_build_inherits_no_warning() {
    let session = Session::on(sample("poe2")).await;
    let crowded = apply(&session, json!(vec![group(&["Spark"]); 10])).await;
    assert_says(&crowded["new_warnings"], "too many gem groups");
    assert_silent_on(&session.call("new_build", json!({ "game": "poe2" })).await["warnings"], "gem groups");
}
