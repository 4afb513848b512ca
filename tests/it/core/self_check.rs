//! The self-check, on PoB as it is, and on copies changed in ways that the bridge has no code for.

use std::time::Duration;

use serde_json::{Value, json};

use super::commands::{assert_says, run};
use crate::support::copy::PobCopy;
use crate::support::{Session, assert_same_stats, is_close, pob, sample};

tests![
    both_games_pass_and_the_report_names_no_folder,
    ; baseline:
    a_new_step_before_the_calculation,
    a_changed_body_behind_the_same_parameters,
    a_renamed_stat,
    a_removed_class_in_a_pob_that_varies,
    a_new_cache,
    a_confirmation_that_disagrees_counts_too,
];

const BASE_MODS: &str = "calcs.initModDB(env, modDB)\n\t\tmodDB";

/// Runs `code` as each calculation begins, where it sees `build` and `modDB`.
fn in_each_calculation(copy: &PobCopy, code: &str) {
    copy.replace("Modules/CalcSetup.lua", BASE_MODS, &format!("{code}\n{BASE_MODS}"));
}

/// A step of PoB's frame, which gives damage for each line on a worn item of a build for which `condition` holds.
fn add_step(copy: &PobCopy, condition: &str) {
    let count = format!(
        "self.wornLines = 0
        for _, slot in ipairs({condition} and self.itemsTab.orderedSlots or {{}}) do
            local item = self.itemsTab.items[slot.selItemId]
            self.wornLines = self.wornLines + (item and #item.explicitModLines or 0)
        end
        self.calcsTab:BuildOutput()"
    );
    copy.replace("Modules/Build.lua", "self.calcsTab:BuildOutput()", &count);
    in_each_calculation(copy, "modDB:NewMod('Damage', 'MORE', build.wornLines or 0, 'Base')");
}

fn checked(copy: &PobCopy) -> Session {
    copy.session_with(|settings| (settings.maintenance, settings.patience) = (true, Some(Duration::from_secs(600))))
}

/// Waits until `server_status` says so.
async fn self_check_is(session: &Session, wanted: &str) {
    for _ in 0..3000 {
        if session.call("server_status", json!({})).await["pob"][0]["self_check"] == wanted {
            return;
        }
        tokio::time::sleep(Duration::from_millis(100)).await;
    }
    panic!("{}", session.call("server_status", json!({})).await["pob"]);
}

/// What `doctor` says of the copy, from the stored check.
fn doctor(copy: &PobCopy) -> String {
    let mut command = pob::command();
    command.env_remove("POB_MCP_MAINTENANCE").env("POB_MCP_DATA_DIR", copy.path().join("data"));
    // Keeps the other game's PoB from being checked.
    command.env("POB2_PATH", copy.path().join("none")).env("POB_PATH", copy.path());
    run(command.arg("doctor")).1
}

/// The default build's numbers in a stock PoB that has seen no other.
async fn truth(copy: &PobCopy, session: &Session) -> Value {
    let stock = copy.session_with(|settings| settings.fast_paths = false);
    stock.load(session.code().await).await;
    stock.stats().await
}

/// Follows the last row of a ranking, which nothing confirms where what-ifs are trusted.
async fn assert_last_row_is_right(copy: &PobCopy, session: &Session, tool: &str, mut arguments: Value) {
    (arguments["limit"], arguments["guards"], arguments["time_limit_s"]) = (json!(2), json!(false), json!(600));
    let row = session.call(tool, arguments).await["results"][1].take();
    session.call("apply_changes", json!({ "edits": row["edits"] })).await;
    let real = truth(copy, session).await;
    assert_same_stats(&session.stats().await, &real, "after an edit");
    assert!(is_close(row["after"].as_f64().unwrap(), real["DPS"].as_f64().unwrap(), 1e-9), "{row} is {}", real["DPS"]);
}

async fn both_games_pass_and_the_report_names_no_folder() {
    let mut command = pob::command();
    let (succeeded, report) = run(command.env_remove("POB_MCP_MAINTENANCE").args(["doctor", "--strict", "--report"]));
    assert!(succeeded && report.matches("Self-check: passed.").count() == 2, "{report}");
    assert!(!report.contains(std::path::MAIN_SEPARATOR), "{report}");
}

async fn a_new_step_before_the_calculation() {
    let copy = PobCopy::new().await;
    add_step(&copy, "true");
    let session = checked(&copy);
    session.load(sample("poe1")).await;
    assert_last_row_is_right(&copy, &session, "rank_uniques", json!({ "slot": "Belt" })).await;
    self_check_is(&session, "passed with workarounds").await;
    let report = doctor(&copy);
    assert_says(&report, &["What-ifs on items give way to real edits"]);
    assert!(!report.contains("on passives") && !report.contains("is off"), "{report}");
    assert_last_row_is_right(&copy, &session, "rank_uniques", json!({ "slot": "Amulet" })).await;

    // Stat weights are never confirmed, so they are measured the slow way.
    let line = "10% increased Cast Speed";
    let weights = session.call("get_stat_weights", json!({ "slot": "Amulet", "mods": [line], "metric": "DPS" })).await;
    let edit = json!({ "edits": [{ "op": "add_custom_mod", "slot": "Amulet", "text": line }], "stats": ["DPS"] });
    let real = session.call("compare_changes", edit).await["changes"][0].take();
    let gain = 100.0 * (real["after"].as_f64().unwrap() / real["before"].as_f64().unwrap() - 1.0);
    assert!(is_close(weights["results"][0]["gain_percent"].as_f64().unwrap(), gain, 1e-6), "{weights} is {gain}");
    assert!(session.call("analyze_character", json!({ "time_limit_s": 1 })).await["answer"].is_string());
}

async fn a_changed_body_behind_the_same_parameters() {
    let copy = PobCopy::new().await;
    let begin = "function calcs.initModDB(env, modDB)";
    let by_level = "modDB:NewMod('Damage', 'INC', main.modes.BUILD.characterLevel or 0, 'Base')";
    copy.replace("Modules/CalcSetup.lua", begin, &format!("{begin} {by_level}"));
    let session = checked(&copy);
    session.load(sample("poe1")).await;
    let unchecked = session.stats().await;
    self_check_is(&session, "passed with workarounds").await;
    let report = doctor(&copy);
    assert_says(&report, &["\"base modifiers made once\" is off", "Fast paths off: base modifiers made once."]);
    assert_same_stats(&session.stats().await, &unchecked, "after the check");
    assert_last_row_is_right(&copy, &session, "rank_passives", json!({})).await;
}

async fn a_renamed_stat() {
    let (copy, usual) = (PobCopy::new().await, Session::on(sample("poe1")).await);
    copy.replace_everywhere("TotalEHP", "EffectivePool");
    copy.replace_everywhere("CombinedDPS", "MergedDPS");
    let session = checked(&copy);
    let summary = session.load(sample("poe1")).await;
    assert!(summary["dps"].is_null() && summary["defence"]["TotalEHP"].is_null(), "{summary}");
    assert_says(&summary["warnings"].to_string(), &["no longer gives CombinedDPS, TotalEHP"]);
    let edits = json!({ "edits": [{ "op": "set_level", "level": 80 }] });
    for session in [&session, &usual] {
        session.call("apply_changes", edits.clone()).await;
    }
    for (new, old) in [("EffectivePool", "TotalEHP"), ("MergedDPS", "CombinedDPS"), ("Life", "Life")] {
        assert!(is_close(session.stat(new).await, usual.stat(old).await, 1e-9), "{new}");
    }
    assert!(session.call("get_stats", json!({})).await["stats"]["DPS"].is_null());
    for tool in ["rank_passives", "analyze_character", "explain_defences", "calculate_dps", "optimize_passive_tree"] {
        assert_says(&session.error(tool, json!({})).await, &["needs CombinedDPS, TotalEHP"]);
    }
    assert_says(&doctor(&copy), &["Self-check: failed. It lacks what this server needs: CombinedDPS, TotalEHP."]);
}

async fn a_removed_class_in_a_pob_that_varies() {
    let copy = PobCopy::new().await;
    for (class, name) in [("GemSelectControl", "GemPicker"), ("CompareTradeHelpers", "ShopTables")] {
        copy.replace_everywhere(class, name);
        let file = |name| copy.path().join(format!("src/Classes/{name}.lua"));
        std::fs::rename(file(class), file(name)).unwrap();
    }
    let noise = "function calcs.perform(env, skipEHP)";
    let address = "defer_noise = defer_noise or tonumber(tostring(launch):match('0x(%x+)'), 16) + os.clock()";
    copy.replace("Modules/CalcPerform.lua", noise, &format!("{noise} {address}"));
    copy.replace(
        "Modules/CalcDefence.lua",
        "output.EffectiveMovementSpeedMod =",
        "output.Noise = defer_noise % 1 output.EffectiveMovementSpeedMod =",
    );
    let session = checked(&copy);
    session.load(sample("poe1")).await;
    self_check_is(&session, "passed with workarounds").await;
    let report = doctor(&copy);
    assert_says(&report, &["Fast paths off: no unused controls.", "GemSelectControl", "1 stats vary between runs"]);
    assert!(!report.contains("give way") && !report.contains("engine of its own"), "{report}");

    let rare = session.call("design_rare", json!({ "slot": "Ring 1", "league": "Standard" })).await;
    assert!(rare["url"].is_null() && rare["affixes"][0].is_object(), "{rare}");
    assert_says(&rare["notes"].to_string(), &["There is no trade link"]);
    session.call("apply_changes", json!({ "edits": [{ "op": "add_gem", "gem": "Controlled Destruction" }] })).await;
    assert!(is_close(session.stat("DPS").await, truth(&copy, &session).await["DPS"].as_f64().unwrap(), 1e-9));
}

async fn a_new_cache() {
    let copy = PobCopy::new().await;
    let remember = "local count = build.spec:CountAllocNodes()
        data.firstTreeSize = data.firstTreeSize or count > 5 and count or nil
        modDB:NewMod('Damage', 'MORE', data.firstTreeSize or 0, 'Base')";
    in_each_calculation(&copy, remember);
    let session = checked(&copy);
    session.load(sample("poe1")).await;
    self_check_is(&session, "passed with workarounds").await;
    assert_says(&doctor(&copy), &["Each build gets an engine of its own", "What-ifs on passives give way"]);
    assert_last_row_is_right(&copy, &session, "rank_passives", json!({})).await;
}

async fn a_confirmation_that_disagrees_counts_too() {
    let copy = PobCopy::new().await;
    add_step(&copy, "self.notesTab.controls.edit.buf:find('odd')");
    let session = checked(&copy);
    session.load(std::fs::read_to_string(sample("poe1")).unwrap().replace("<Notes>", "<Notes>odd")).await;
    self_check_is(&session, "passed").await;
    assert_last_row_is_right(&copy, &session, "rank_uniques", json!({ "slot": "Belt" })).await;
    self_check_is(&session, "passed with workarounds").await;
    assert_says(&doctor(&copy), &["What-ifs on items give way to real edits: a confirmation disagreed"]);
}
