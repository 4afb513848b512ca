use serde_json::json;

use super::*;
use crate::support::assert_same_stats;

tests![config_values_are_checked_set_and_cleared, a_missing_plus_sign_is_not_taken_as_zero, notes_stay_text];

fn set(key: &str, value: impl Into<Value>) -> Value {
    json!({ "op": "set_config", "key": key, "value": value.into() })
}

async fn config_values_are_checked_set_and_cleared() {
    let session = Session::on(sample("poe1")).await;
    let stats = session.stats().await;
    for (edit, words) in [
        (set("enemyIsBoss", true), "Choices: None (No); Boss (Standard Boss); Pinnacle"),
        (set("usePowerCharge", true), "Closest: usePowerCharges"),
        (set("usePowerCharges", "maybe"), "takes true or false"),
        (set("enemyLevel", -3), "a whole number, 0 or more"),
    ] {
        refuses(&session, json!([edit]), words).await;
    }

    let edits = json!([set("Do you use Power Charges?", "yes"), set("enemyIsBoss", "uber"), set("bandit", "alira")]);
    let report = apply(&session, edits).await;
    assert!(gain(&report, "CritChance") > 0.0 && gain(&report, "FireResistOverCap") > 0.0);
    assert!(report["basis"].as_str().unwrap().contains("Uber Pinnacle Boss"));
    let edits = json!([set("usePowerCharges", Value::Null), set("enemyIsBoss", "Boss"), set("bandit", Value::Null)]);
    apply(&session, edits).await;
    assert_same_stats(&session.stats().await, &stats, "with the old values");

    let none = apply(&session, json!([set("enemyLightningResist", 0), set("conditionEnemyBleeding", true)])).await;
    says(&none["notes"], "takes 0 for enemyLightningResist as not set, and uses 40");
    says(&none["notes"], "does not offer conditionEnemyBleeding");

    // PoB by itself would not save this 0.
    apply(&session, json!([set("overrideInspirationCharges", 0)])).await;
    assert!(session.stat("DPS").await < stats["DPS"].as_f64().unwrap());
}

async fn a_missing_plus_sign_is_not_taken_as_zero() {
    let session = Session::on(sample("poe1")).await;
    let add = |text| json!([{ "op": "add_custom_mod", "text": text }]);
    let remove = |text| json!([{ "op": "remove_custom_mod", "text": text }]);
    refuses(&session, add("30% incresed maximum life"), "Closest: 30% increased maximum Life").await;
    refuses(&session, remove("+1 to Strength"), "is no custom modifier of this build").await;

    let report = apply(&session, add("30% to Global Critical Strike Multiplier\r\n+10 to Dexterity")).await;
    assert!((gain(&report, "CritMultiplier") - 0.3).abs() < 1e-9);
    says(&report["notes"], r#"as "+30% to Global Critical Strike Multiplier""#);
    let report = apply(&session, remove("critical strike multiplier")).await;
    assert!((gain(&report, "CritMultiplier") + 0.3).abs() < 1e-9 && gain(&report, "Dex") == 0.0);
}

async fn notes_stay_text() {
    let session = Session::on(sample("poe2")).await;
    let text = "</Notes> & \"é\" 100%s ]]>";
    let edits =
        json!([{ "op": "set_notes", "text": text }, { "op": "set_notes", "text": "a\r\nb\u{0}", "append": true }]);
    apply(&session, edits).await;
    session.load(session.code().await).await;
    assert_eq!(read(&session, "get_notes").await["notes"], format!("{text}\na\nb"));
    let error =
        session.error("apply_changes", json!({ "edits": [{ "op": "set_notes", "text": "x".repeat(1 << 20) }] })).await;
    assert!(error.contains("at most"), "{error}");
}
