//! `set_playstyle`.

use serde_json::json;

use super::*;

tests![
    a_correction_is_kept_through_export_and_reload_and_can_be_taken_back,
    a_correction_sets_part_and_count_or_leaves_a_skill_out,
    a_correction_follows_its_skill_and_says_when_that_is_gone,
    a_bad_correction_is_refused_and_a_damaged_one_is_passed_over,
];

fn correct(skills: Value) -> Value {
    json!([{ "op": "set_playstyle", "skills": skills }])
}

async fn a_correction_is_kept_through_export_and_reload_and_can_be_taken_back() {
    let session = made("poe1", "Chieftain", burning()).await;
    let (ours, stats) = (damage_skills(&session).await, session.stats().await);
    apply(&session, correct(json!([{ "skill": "fireball", "share": 1 }, { "skill": "Righteous Fire", "share": 3 }])))
        .await;
    assert_eq!(session.load(session.code().await).await["playstyle"]["corrected"], true);
    let skills = damage_skills(&session).await;
    assert_eq!(names(&skills), ["Righteous Fire", "Fireball"]);
    assert_eq!([&skills[0]["share_percent"], &skills[1]["share_percent"]], [75.0, 25.0]);
    crate::support::assert_same_stats(&session.stats().await, &stats, "corrected");

    apply(&session, correct(json!([]))).await;
    assert_eq!(names(&damage_skills(&session).await), names(&ours));
    assert_silent_on(&session.call("export_build", json!({ "format": "xml" })).await, "playstyle");
}

async fn a_correction_sets_part_and_count_or_leaves_a_skill_out() {
    let session = made("poe1", "Chieftain", burning()).await;
    apply(&session, correct(json!([{ "skill": "Fireball", "part": "Explosion", "count": 2 }, "Righteous Fire"]))).await;
    let row = damage_skills(&session).await.remove(0);
    assert_eq!([&row["skill"], &row["part"], &row["count"]], [&json!("Fireball"), &json!("Explosion"), &json!(2.0)]);

    apply(&session, correct(json!([{ "skill": "Fire Trap", "share": 0 }]))).await;
    assert_eq!(names(&damage_skills(&session).await), ["Righteous Fire"]);
}

async fn a_correction_follows_its_skill_and_says_when_that_is_gone() {
    let session = made("poe1", "Chieftain", burning()).await;
    apply(&session, correct(json!(["Fireball"]))).await;
    apply(&session, json!([{ "op": "delete_socket_group", "group": "Flame Dash" }])).await;
    assert_eq!(names(&damage_skills(&session).await), ["Fireball"]);

    let removed = apply(&session, json!([{ "op": "delete_socket_group", "group": "Fireball" }])).await;
    assert_says(&removed["new_warnings"], "The playstyle names skills that are gone or off: Fireball.");
    assert_eq!(names(&damage_skills(&session).await), ["Fire Trap", "Righteous Fire"]);
}

async fn a_bad_correction_is_refused_and_a_damaged_one_is_passed_over() {
    let session = made("poe1", "Chieftain", burning()).await;
    for (skills, reason) in [
        (json!(["Fire Tarp"]), "Fire Trap"),
        (json!(["Fireball", "fireball"]), "Fireball is named twice"),
        (json!([{ "skill": "Fireball", "share": 2 }, "Fire Trap"]), "Give every skill a `share`, or none"),
        (json!([{ "skill": "Fireball", "share": -1 }]), "`share` takes 0 to 1000"),
        (json!([{ "skill": "Fire Trap", "part": "Explosion" }]), "Fire Trap has no parts"),
    ] {
        assert_says(&json!(session.error("apply_changes", json!({ "edits": correct(skills) })).await), reason);
    }

    apply(&session, correct(json!(["Fireball"]))).await;
    let xml = session.call("export_build", json!({ "format": "xml" })).await["xml"].take();
    let damaged = "NoSuchSkill,1,,,;Fireball;;Fireball,99,1.5,,;FireTrap,77,9,nan,inf";
    session.load(xml.as_str().unwrap().replace("Fireball,4,,,", damaged)).await;
    let skills = damage_skills(&session).await;
    assert_eq!((names(&skills), &skills[0]["count"]), (vec!["Fire Trap"], &json!(1.0)));
}
