//! Calls that a client sends together, and calls that it withdraws.

use std::collections::HashMap;
use std::fs;

use pathofbuilding_mcp::{ErrorKind, Job};
use serde_json::{Value, json};
use tokio_util::sync::CancellationToken;

use crate::support::process::Process;
use crate::support::{Session, pob, sample};

tests![
    calls_sent_together_take_effect_in_their_order,
    a_long_call_holds_up_only_what_depends_on_it,
    changes_sent_just_before_the_end_are_made,
    every_reply_names_its_build_and_no_opener_passes_for_a_read,
    a_cancelled_call_changes_nothing,
];

fn server(builds: &std::path::Path) -> Process {
    Process::start(pob::command().args(["--json", "--workers", "1", "--builds-path"]).arg(builds))
}

fn begin(server: &mut Process, tool: &str, arguments: Value) -> u64 {
    server.begin("tools/call", json!({ "name": tool, "arguments": arguments }))
}

/// Sends all the calls, and only then reads their results.
fn together(server: &mut Process, calls: &[(&str, Value)]) -> Vec<Value> {
    let ids: Vec<_> = calls.iter().map(|(tool, arguments)| begin(server, tool, arguments.clone())).collect();
    let mut results = HashMap::new();
    while results.len() < ids.len() {
        let mut message = server.next_message();
        assert!(ids.contains(&message["id"].as_u64().unwrap()) && message["result"]["isError"] != true, "{message}");
        results.insert(message["id"].as_u64().unwrap(), message["result"]["structuredContent"].take());
    }
    ids.iter().map(|id| results[id].clone()).collect()
}

fn load(game: &str) -> (&'static str, Value) {
    ("load_build", json!({ "source": sample(game) }))
}

fn set_level(level: u32) -> (&'static str, Value) {
    ("apply_changes", json!({ "edits": [{ "op": "set_level", "level": level }] }))
}

async fn calls_sent_together_take_effect_in_their_order() {
    let folder = tempfile::tempdir().unwrap();
    let mut server = server(folder.path());
    let summary = || ("get_build_summary", json!({ "wait_for_previous": true }));
    for round in 0..4 {
        let (first, second, name) = (80 + round, 90 + round, format!("Round {round}"));
        let results = together(
            &mut server,
            &[
                load("poe2"),
                load("poe1"),
                summary(),
                set_level(first),
                set_level(second),
                ("save_to_pob", json!({ "name": name })),
                ("undo_last_change", json!({})),
                summary(),
                ("load_saved_build", json!({ "name": name })),
                ("new_build", json!({ "game": "poe2" })),
                ("list_classes", json!({})),
            ],
        );
        let levels = [2, 7, 8].map(|index| results[index]["level"].as_u64().unwrap() as u32);
        assert_eq!(levels, [75, first, second]);
        assert!(results[2..8].iter().all(|result| result["build"] == results[1]["build"]), "{results:?}");
        assert!(results[10].to_string().contains("Monk"));
    }
}

async fn a_long_call_holds_up_only_what_depends_on_it() {
    let folder = tempfile::tempdir().unwrap();
    let mut server = server(folder.path());
    let opened = together(&mut server, &[load("poe1"), load("poe1"), set_level(100)]);
    let (other, busy) = (&opened[0]["build"], &opened[1]["build"]);
    let long = [
        begin(&mut server, "get_build_folder_changes", json!({ "wait_s": 600 })),
        begin(&mut server, "optimize_passive_tree", json!({ "build": other, "time_limit_s": 600, "max_respec": 60 })),
        begin(&mut server, "auto_allocate_passives", json!({ "time_limit_s": 600, "max_calculations": 1_000_000 })),
    ];
    let waiting = begin(&mut server, "get_build_summary", json!({}));
    // `together` fails on a reply to any of those.
    let edit = json!({ "build": other, "edits": [{ "op": "set_level", "level": 80 }] });
    let results =
        together(&mut server, &[("get_skills", json!({ "build": other })), ("apply_changes", edit), load("poe1")]);
    assert_eq!(&results[1]["build"], other);

    for id in long {
        server.send(json!({ "method": "notifications/cancelled", "params": { "requestId": id } }));
    }
    let reply = server.next_message();
    let summary = &reply["result"]["structuredContent"];
    assert_eq!((&reply["id"], &summary["build"]), (&json!(waiting), busy));
    assert_eq!(summary["points"]["used"], opened[1]["points"]["used"], "the cancelled optimiser allocated");
}

async fn changes_sent_just_before_the_end_are_made() {
    let folder = tempfile::tempdir().unwrap();
    let mut server = server(folder.path());
    together(&mut server, &[load("poe1")]);
    for (tool, arguments) in (76..90).map(set_level).chain([("save_to_pob", json!({ "name": "Last" }))]) {
        begin(&mut server, tool, arguments);
    }
    server.finish();
    assert!(fs::read_to_string(folder.path().join("Last.xml")).unwrap().contains("level=\"89\""));
}

async fn every_reply_names_its_build_and_no_opener_passes_for_a_read() {
    let mut server = Process::start(pob::command().args(["--read-only", "--workers", "1"]));
    let tools = server.request("tools/list", json!({}))["result"]["tools"].take();
    let tool = |name: &str| tools.as_array().unwrap().iter().find(|tool| tool["name"] == name).expect(name).clone();
    for opener in ["load_build", "new_build", "load_saved_build", "import_character", "load_ladder_build"] {
        assert_eq!(tool(opener)["annotations"]["readOnlyHint"], false, "{opener}");
    }
    let loaded = server.call("load_build", load("poe1").1).unwrap();
    let named = loaded.lines().next().unwrap();
    assert!(named.starts_with("build: b"));
    for tool in ["get_stats", "get_skills", "get_notes", "get_warnings", "export_build", "list_keystones"] {
        assert!(server.call(tool, json!({})).unwrap().ends_with(named), "{tool}");
    }
    assert!(server.call("undo_last_change", json!({})).unwrap_err().ends_with(named));
}

async fn a_cancelled_call_changes_nothing() {
    let folder = tempfile::tempdir().unwrap();
    let session = Session::with(|settings| settings.builds_path = Some(folder.path().to_owned()));
    let handle = session.load(sample("poe1")).await["build"].take();
    let with_gaps = json!([{ "op": "set_level", "level": 100 }, { "op": "unequip_slot", "slot": "Belt" }]);
    session.call("apply_changes", json!({ "edits": with_gaps })).await;
    session.call("watch_builds_folder", json!({})).await;
    fs::copy(sample("poe1"), folder.path().join("Players.xml")).unwrap();
    let code = session.code().await;

    // Each is cancelled at its first report of progress or, if it makes none, once it has begun to wait.
    let search = json!({ "time_limit_s": 600, "apply": true });
    for (tool, arguments, reports) in [
        ("auto_allocate_passives", json!({ "points": 12, "time_limit_s": 600 }), true),
        ("optimize_passive_tree", search.clone(), true),
        ("fix_gaps", search, true),
        ("analyze_character", json!({ "source": sample("poe1"), "full": true }), true),
        ("get_build_folder_changes", json!({ "reload": true }), false),
        ("load_build", load("poe1").1, false),
        ("apply_changes", set_level(50).1, false),
    ] {
        let token = CancellationToken::new();
        let on_progress = token.clone();
        let call =
            session.app.call(tool, arguments, Job::new(token.clone()).with_progress(move |_| on_progress.cancel()));
        let (outcome, ()) = tokio::join!(biased; call, async { if !reports { token.cancel() } });
        assert_eq!(outcome.expect_err(tool).kind, ErrorKind::Cancelled, "{tool}");
        let export = session.call("export_build", json!({})).await;
        assert!(export["build"] == handle && export["code"] == code, "{tool} changed something");
    }
    assert_eq!(session.call("get_history", json!({ "filter": handle })).await["runs"], json!([]));
    assert_eq!(session.call("get_build_folder_changes", json!({})).await["files"][0]["event"], "added");
}
