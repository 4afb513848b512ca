//! The review and the score say one thing, and rest on the playstyle.

use serde_json::json;

use super::*;
use crate::analyse::rows;
use crate::support::{is_close, sample};

tests![
    the_score_counts_every_damage_skill_with_its_count,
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
    assert_silent_on(&analyse(&session).await["answer"], "far off");
    let unknown: String = (1..=15).map(|count| format!("\nSummon {count} Spectral Geese when you Sneeze")).collect();
    apply(&session, json!([wear("Ring 1", &format!("Iron Ring{unknown}"))])).await;
    assert_says(&analyse(&session).await["answer"], "The score may be far off, as PoB does not calculate 15 of");
}

async fn a_new_build_inherits_no_warning() {
    let session = Session::on(sample("poe2")).await;
    let crowded = apply(&session, json!(vec![group(&["Spark"]); 10])).await;
    assert_says(&crowded["new_warnings"], "too many gem groups");
    assert_silent_on(&session.call("new_build", json!({ "game": "poe2" })).await["warnings"], "gem groups");
}
