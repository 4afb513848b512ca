//! The recorded formula steers, and no answer depends on it.

use std::time::Duration;

use serde_json::{Value, json};

use super::analyse::{number, rows};
use super::support::copy::PobCopy;
use super::support::process::Process;
use super::support::{Session, pob, sample};

tests![
    rankings_are_the_same_with_fewer_calculations,
    a_search_without_it_comes_near,
    an_idle_server_prepares_its_engines_and_the_recorder,
    ; baseline:
    a_pob_that_cannot_be_recorded_is_measured,
];

async fn status(session: &Session) -> Value {
    session.call("server_status", json!({})).await
}

async fn with_formula(is_on: bool, game: &str) -> Session {
    let session = Session::with(|settings| (settings.formula, settings.workers) = (is_on, 1));
    session.load(sample(game)).await;
    session
}

async fn rankings_are_the_same_with_fewer_calculations() {
    for (game, tool, arguments) in [
        ("poe1", "rank_anoints", json!({ "grade": "any", "time_limit_s": 600 })),
        ("poe2", "rank_passives", json!({ "metric": "TotalEHP", "max_points": 8, "time_limit_s": 600 })),
    ] {
        let mut found = Vec::new();
        for is_on in [true, false] {
            let session = with_formula(is_on, game).await;
            let ranking = session.call(tool, arguments.clone()).await;
            let row = |row: &Value| format!("{} {:.7e} {}", row["name"], number(&row["after"]), row["edits"]);
            let status = status(&session).await;
            assert_eq!(status["formula"]["recordings"] != 0, is_on, "{status}");
            found.push((
                rows(&ranking, "results").iter().map(row).collect::<Vec<_>>(),
                number(&status["what_ifs_calculated"]),
            ));
        }
        assert!(found[0].0.len() >= 5 && found[0].0 == found[1].0 && found[0].1 < found[1].1, "{found:#?}");
    }
}

async fn respec_gain(session: &Session) -> f64 {
    let before = session.stat("DPS").await;
    let arguments = json!({ "metric": "DPS", "max_respec": 3, "max_calculations": 500, "apply": true });
    session.call("optimize_passive_tree", arguments).await;
    session.stat("DPS").await / before
}

async fn a_search_without_it_comes_near() {
    let (with, without) =
        (respec_gain(&with_formula(true, "poe1").await).await, respec_gain(&with_formula(false, "poe1").await).await);
    assert!(with > 1.02 && without > 0.95 * with, "{with} {without}");
}

async fn a_pob_that_cannot_be_recorded_is_measured() {
    let copy = PobCopy::new().await;
    // A traced number finds nothing in this table, so recordings lack the damage.
    let bonus = "local bonus = ({ [math.floor(output.Life + 0.5)] = 50 })[math.floor(output.Life + 0.5)]
        modDB:NewMod('Damage', 'MORE', bonus or 0, 'Base')";
    let defence = "function calcs.defence(env, actor)\n\tlocal modDB = actor.modDB\n\tlocal enemyDB = actor.enemy.modDB\n\tlocal output = actor.output";
    copy.replace("Modules/CalcDefence.lua", defence, &format!("{defence}\n{bonus}"));
    let session = copy.session_with(|settings| settings.workers = 1);
    session.load(sample("poe1")).await;
    let ranking = session.call("rank_anoints", json!({ "limit": 2, "time_limit_s": 600 })).await;
    assert_eq!((rows(&ranking, "results").len(), &status(&session).await["formula"]["recordings"]), (2, &json!(0)));

    let mut command = pob::command();
    command.env_remove("POB_MCP_MAINTENANCE").env("POB_MCP_DATA_DIR", copy.path().join("data"));
    // The verdict is stored for later runs, so it must not depend on this.
    command.env("POB_MCP_FORMULA", "0");
    let report = command.env("POB2_PATH", copy.path().join("none")).env("POB_PATH", copy.path()).arg("doctor").output();
    let report = String::from_utf8(report.unwrap().stdout).unwrap();
    assert!(report.contains("The fast path \"recorded formula\" is off"), "{report}");
    assert!(report.contains("Fast paths off: recorded formula."), "{report}");
}

async fn an_idle_server_prepares_its_engines_and_the_recorder() {
    let mut server = Process::start(pob::command().args(["--json", "--workers", "1", "--log", "debug"]));
    server.call("load_build", json!({ "source": sample("poe1") })).unwrap();
    for _ in 0..1200 {
        if server.log().contains("engines prepared") {
            break;
        }
        tokio::time::sleep(Duration::from_millis(100)).await;
    }
    let status: Value = serde_json::from_str(&server.call("server_status", json!({})).unwrap()).unwrap();
    assert_eq!(status["pob"][0]["engines_running"], 2, "{status}");
    assert!(!server.finish().contains("Lua error"));
}
