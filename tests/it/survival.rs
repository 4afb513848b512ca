//! The worst day, the bosses' skills, and the goal `survival`.

use serde_json::{Value, json};

use super::analyse::{after, number, rows};
use super::support::{Session, is_close, sample, shared};

tests![
    the_worst_day_equals_its_changes_made_for_real,
    flasks_have_pobs_uptime_and_what_rests_on_them,
    damage_over_time_has_its_seconds_to_live,
    the_goal_raises_the_weakest_hit_of_the_worst_day,
    ; shared:
    the_worst_day_takes_a_slayer_from_four_hits_to_one,
];

const WEAKEST: &str = "WorstDay.WeakestMaximumHitTaken";

fn custom(text: &str) -> Value {
    json!({ "op": "add_custom_mod", "text": text })
}

async fn defences(session: &Session, given: Value) -> Value {
    session.call("explain_defences", json!({ "given": given, "time_limit_s": 5 })).await
}

async fn the_worst_day_equals_its_changes_made_for_real() {
    let helps = [
        json!([{ "op": "create_flask", "base": "Granite Flask" }, { "op": "create_socket_group", "gems": ["Steelskin"] }]),
        json!([custom("+1 Charm Slot"), { "op": "create_flask", "base": "Ruby Charm" }]),
    ];
    for ((game, kind), helps) in [("poe1", "Physical"), ("poe2", "Fire")].into_iter().zip(helps) {
        let (session, metric) = (Session::on(sample(game)).await, format!("{kind}MaximumHitTaken"));
        session.call("apply_changes", json!({ "edits": [custom("-60% to Fire Resistance")] })).await;
        let (bare, shocked) = (session.stat(&metric).await, json!([custom("15% increased Damage taken")]));
        let shocked = after(&session, &shocked, &metric).await;
        session.call("apply_changes", json!({ "edits": helps })).await;
        let worst = format!("WorstDay.{metric}");
        assert!(
            session.stat(&metric).await > bare && session.stat(&worst).await == shocked && shocked < bare,
            "{game}"
        );
        assert_eq!(after(&session, &json!([custom("Cannot be Shocked")]), &worst).await, bare, "{game}");

        let weakest = session.stat(WEAKEST).await;
        let crits = if game == "poe1" { "Strikes" } else { "Hits" };
        let uncritical = json!([custom(&format!("Take no Extra Damage from Critical {crits}"))]);
        let uncritical = after(&session, &uncritical, WEAKEST).await;
        assert!(is_close(uncritical, 1.3 * weakest, 1e-9), "{game}: {weakest} and {uncritical}");
    }
}

async fn flasks_have_pobs_uptime_and_what_rests_on_them() {
    let session = Session::on(sample("poe1")).await;
    let flask = json!({ "op": "create_flask", "base": "Granite Flask" });
    let mut uptimes = Vec::new();
    for charges in [3, 6, 60] {
        let given = json!([flask, custom(&format!("Flasks gain {charges} Charges every 3 seconds"))]);
        let row = defences(&session, given).await["flasks"][0].take();
        assert!(row["without_it"].to_string().contains("physical max hit"), "{row}");
        uptimes.push(number(&row["uptime_percent"]));
    }
    assert!(uptimes[0] > 0.0 && (uptimes[1] - 2.0 * uptimes[0]).abs() <= 1.0 && uptimes[2] == 100.0, "{uptimes:?}");
}

async fn damage_over_time_has_its_seconds_to_live() {
    let session = Session::on(sample("poe1")).await;
    let on_the_ground = async |line: &str| {
        let all = defences(&session, json!([custom(line)])).await;
        rows(&all, "over_time").iter().find(|row| row["name"] == "Cortex Ground Degen").unwrap().clone()
    };
    let row = on_the_ground("You have no Life Regeneration").await;
    let pool = session.stat("Life").await + session.stat("EnergyShield").await;
    let seconds = number(&row["seconds_to_live"]);
    assert!(is_close(seconds * number(&row["damage_taken_per_s"]), pool, 1e-6), "{row}");
    assert!(is_close(number(&row["worst_day_seconds_to_live"]) * 1.15, seconds, 1e-6), "{row}");
    assert_eq!(on_the_ground("Regenerate 20000 Life per second").await["outregenerated"], true);
}

async fn the_goal_raises_the_weakest_hit_of_the_worst_day() {
    for game in ["poe1", "poe2"] {
        let session = Session::on(sample(game)).await;
        let (before, aim) = (session.stat(WEAKEST).await, json!({ "goal": "survival", "time_limit_s": 6 }));
        let ranked = session.call("rank_gear_upgrades", aim).await;
        let first = &ranked["results"][0];
        assert!(ranked["metric"] == WEAKEST && number(&first["after"]) > before, "{ranked}");
        assert!(is_close(after(&session, &first["edits"], WEAKEST).await, number(&first["after"]), 1e-6), "{first}");

        let search = json!({ "goal": "survival", "points": 10, "max_calculations": 300 });
        session.call("auto_allocate_passives", search).await;
        assert!(session.stat(WEAKEST).await > 1.03 * before, "{game}");
    }
}

async fn the_worst_day_takes_a_slayer_from_four_hits_to_one() {
    let session = Session::on(shared("poe1/3_28-slayer-ground-slam-of-earthshaking.xml")).await;
    let answer = defences(&session, json!([])).await["answer"].to_string();
    assert!(
        answer.contains("survives 4 of 9 boss hits on a usual day") && answer.contains("1 on its worst"),
        "{answer}"
    );
}
