use std::fs;
use std::path::Path;
use std::time::{Duration, Instant, SystemTime};

use serde_json::{Value, json};

use super::set_level;
use crate::support::process::Process;
use crate::support::{Session, pob, sample};

tests![a_server_killed_in_a_save_or_a_change_leaves_the_file_and_the_history_whole];

fn call(server: &mut Process, tool: &str, arguments: Value) -> Value {
    serde_json::from_str(&server.call(tool, arguments).unwrap()).unwrap()
}

fn state(folder: &Path) -> Vec<Option<(u64, SystemTime)>> {
    let stamp = |entry: fs::DirEntry| entry.metadata().and_then(|file| Ok((file.len(), file.modified()?))).ok();
    fs::read_dir(folder).unwrap().flatten().map(stamp).collect()
}

/// Kills the server as soon as the call has touched a file in the folder.
fn kill_during(mut server: Process, tool: &str, arguments: Value, folder: &Path) {
    // Longer than a tick of the file system's clock.
    std::thread::sleep(Duration::from_millis(50));
    let (before, began) = (state(folder), Instant::now());
    server.begin("tools/call", json!({ "name": tool, "arguments": arguments }));
    while state(folder) == before && began.elapsed() < Duration::from_secs(30) {
        std::thread::sleep(Duration::from_micros(50));
    }
}

async fn a_server_killed_in_a_save_or_a_change_leaves_the_file_and_the_history_whole() {
    let (builds, data) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
    let (file, checker) = (builds.path().join("Arc.xml"), Session::warm());
    // Megabytes of notes, so that writing takes a while.
    let notes: String = (0..150_000u64).map(|n| format!("{:x}\n", n.wrapping_mul(0x9e37_79b9_7f4a_7c15))).collect();
    let xml = fs::read_to_string(sample("poe1")).unwrap();
    fs::write(&file, xml.replacen("<Tree", &format!("<Notes>{notes}</Notes><Tree"), 1)).unwrap();
    let pob = checker.call("server_status", json!({})).await["pob"][0]["path"].take();
    let start = || {
        let mut command = pob::command();
        command.args(["--json", "--workers", "1", "--pob-path", pob.as_str().unwrap()]);
        Process::start(command.arg("--builds-path").arg(builds.path()).env("POB_MCP_DATA_DIR", data.path()))
    };

    let mut server = start();
    let handle = call(&mut server, "load_saved_build", json!({ "name": "Arc" }))["build"].take();
    call(&mut server, "apply_changes", set_level(80));
    kill_during(server, "apply_changes", set_level(85), data.path());

    let mut server = start();
    let reopened = call(&mut server, "get_history", json!({ "reopen": handle }));
    let steps = reopened["undo_steps"].as_array().unwrap().len();
    assert!([(80, 1), (85, 2)].contains(&(reopened["level"].as_u64().unwrap(), steps)), "{reopened}");
    kill_during(server, "save_to_pob", json!({}), builds.path());

    let level = checker.load(&file).await["level"].take();
    assert!(level == 75 || level == reopened["level"]);
    assert!(fs::read_to_string(&file).unwrap().contains(notes.trim()));
    let database = rusqlite::Connection::open(data.path().join("store.sqlite")).unwrap();
    assert_eq!(database.pragma_query_value(None, "integrity_check", |row| row.get::<_, String>(0)).unwrap(), "ok");
    let mut server = start();
    assert_eq!(call(&mut server, "list_saved_builds", json!({}))["unreadable"], json!([]));
    assert_eq!(call(&mut server, "get_history", json!({}))["builds"][0]["changes"], steps);
}
