use std::fs;

use serde_json::{Value, json};

use crate::support::copy::PobCopy;
use crate::support::process::Process;
use crate::support::{Session, assert_same_stats, pob, sample};

tests![
    a_good_build_loads_right_after_a_failed_one,
    missing_trees_and_jewel_tables_are_named,
    a_pob_that_loops_costs_one_call_and_twice_asks_for_a_restart,
    a_pob_that_allocates_for_ever_costs_one_call,
    a_stuck_pob_that_allocates_is_ended,
    a_pob_that_updates_itself_is_started_again,
    open_builds_are_calculated_again_after_an_update,
];

fn with_notes(notes: &str) -> Value {
    json!({ "source": fs::read_to_string(sample("poe1")).unwrap().replace("<Notes>", &format!("<Notes>{notes}")) })
}

async fn a_good_build_loads_right_after_a_failed_one() {
    let session = Session::on(sample("poe1")).await;
    let stats = session.stats().await;
    let broken = fs::read_to_string(sample("poe1")).unwrap().replace("classId=\"3\"", "classId=\"77\"");
    let error = session.error("load_build", json!({ "source": broken })).await;
    assert!(error.contains("could not open this build"), "{error}");
    assert_eq!(session.call("get_skills", json!({})).await["main_skill"]["name"], "Arc");
    session.load(sample("poe1")).await;
    assert_same_stats(&session.stats().await, &stats, "after a failed load");
}

async fn missing_trees_and_jewel_tables_are_named() {
    let copy = PobCopy::new().await;
    let warm = Session::on(sample("poe1")).await;
    let jewel = json!({ "op": "equip_timeless", "conqueror": "Kaom", "seed": 12345, "socket": 26196 });
    warm.call("apply_changes", json!({ "edits": [{ "op": "allocate_node", "node": 26196 }, jewel] })).await;
    let table = copy.path().join("src/Data/TimelessJewelData/LethalPride.zip");
    let whole = fs::read(&table).unwrap();
    fs::write(&table, &whole[..whole.len() / 2]).unwrap();

    let session = copy.session();
    let error = session.error("load_build", json!({ "source": warm.code().await })).await;
    assert!(error.contains("timeless jewel table for Lethal Pride, which is missing or incomplete"), "{error}");
    let old_tree = fs::read_to_string(sample("poe1")).unwrap().replace("3_28", "3_25");
    let error = session.error("load_build", json!({ "source": old_tree })).await;
    assert!(error.contains("passive tree 3_25, whose data is missing"), "{error}");

    fs::write(&table, whole).unwrap();
    session.load(warm.code().await).await;
    assert_same_stats(&session.stats().await, &warm.stats().await, "with the table mended");
}

async fn a_pob_that_loops_costs_one_call_and_twice_asks_for_a_restart() {
    let copy = PobCopy::new().await;
    copy.on_notes("if notes:find('loop') then jit.on() while true do end end");
    let mut command = pob::command();
    command.env("POB_PATH", copy.path()).env("POB_MCP_WORKERS", "1").env("POB_MCP_ENGINE_TIMEOUT_S", "12");
    let mut server = Process::start(command.env("POB_MCP_DATA_DIR", copy.path().join("data")));
    server.call("load_build", with_notes("fine")).unwrap();
    let skills = server.call("get_skills", json!({})).unwrap();

    assert!(server.call("load_build", with_notes("loop")).unwrap_err().contains("did not finish within 12 s"));
    assert!(server.call("load_build", with_notes("loop")).unwrap_err().contains("not tried again"));
    assert_eq!(server.call("get_skills", json!({})).unwrap(), skills);

    assert!(server.call("load_build", with_notes("loop again")).unwrap_err().contains("did not finish"));
    assert!(server.call("get_skills", json!({})).unwrap_err().contains("Restart the server"));
    assert!(server.call("export_build", json!({})).unwrap().starts_with("code: eN"));
    server.finish();
}

async fn a_pob_that_allocates_for_ever_costs_one_call() {
    let copy = PobCopy::new().await;
    copy.on_notes(
        "local function hoard() local all = {} for i = 1, math.huge do all[i] = ('x'):rep(100000) .. i end end
        if notes:find('swallow') then pcall(hoard) collectgarbage() elseif notes:find('hoard') then hoard() end",
    );
    let mut command = pob::command();
    command.env("POB_PATH", copy.path()).env("POB_MCP_WORKERS", "1").env("POB_MCP_ENGINE_MEMORY_MB", "600");
    let mut server = Process::start(command.env("POB_MCP_DATA_DIR", copy.path().join("data")));
    server.call("load_build", with_notes("fine")).unwrap();
    let skills = server.call("get_skills", json!({})).unwrap();
    for notes in ["hoard", "swallow"] {
        assert_eq!(
            server.call("load_build", with_notes(notes)).unwrap_err(),
            "Path of Building ran out of memory on this call."
        );
        assert_eq!(server.call("get_skills", json!({})).unwrap(), skills);
    }
    server.finish();
}

async fn a_stuck_pob_that_allocates_is_ended() {
    let copy = PobCopy::new().await;
    copy.on_notes("if notes:find('loop') then jit.on() while true do main.last = {} end end");
    let mut command = pob::command();
    command.env("POB_PATH", copy.path()).env("POB_MCP_WORKERS", "1").env("POB_MCP_ENGINE_TIMEOUT_S", "12");
    let mut server = Process::start(command.env("POB_MCP_DATA_DIR", copy.path().join("data")));
    // The third is tried only if a thread of the first two has ended.
    for notes in ["loop", "loop again"] {
        assert!(server.call("load_build", with_notes(notes)).unwrap_err().contains("did not finish"));
    }
    server.call("load_build", with_notes("fine")).unwrap();
    server.finish();
}

async fn a_pob_that_updates_itself_is_started_again() {
    let copy = PobCopy::new().await;
    let session = copy.session();
    session.load(sample("poe1")).await;
    copy.on_notes("xml[1] = 'updated'");
    copy.set_version("2.0.10");
    assert_eq!(session.call("get_notes", json!({})).await["notes"], "updated");
}

async fn open_builds_are_calculated_again_after_an_update() {
    let copy = PobCopy::new().await;
    let (session, level) = (copy.session(), json!({ "edits": [{ "op": "set_level", "level": 76 }] }));
    session.load(sample("poe1")).await;
    let life = session.stat("Life").await;
    session.call("apply_changes", level).await;
    let base = "calcs.initModDB(env, modDB)\n\t\tmodDB";
    copy.replace("Modules/CalcSetup.lua", base, &format!("modDB:NewMod('Life', 'MORE', 30, 'Base') {base}"));
    copy.set_version("2.0.10");

    let noted = session.call("apply_changes", json!({ "edits": [{ "op": "set_notes", "text": "Hello" }] })).await;
    assert!(noted["changes"].as_array().is_none_or(Vec::is_empty), "{noted}");
    assert!(noted["pob_notice"].as_str().unwrap().contains("from 2.0.0 to 2.0.10"), "{noted}");
    for _ in 0..2 {
        session.call("undo_last_change", json!({})).await;
    }
    assert!(crate::support::is_close(session.stat("Life").await, 1.3 * life, 1e-3));
}
