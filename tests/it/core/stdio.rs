use std::fs;

use rmcp::model::{CallToolRequestParams, ProtocolVersion};
use rmcp::service::{ClientLifecycleMode, ClientServiceExt};
use rmcp::transport::TokioChildProcess;
use serde_json::{Value, json};

use crate::support::copy::{PobCopy, files_in};
use crate::support::process::Process;
use crate::support::{Session, is_close, pob, sample};

tests![
    a_real_client_of_either_era_reads_both_games,
    only_mcp_reaches_stdout_and_pob_is_not_written_to,
    tools_are_listed_while_pob_is_still_starting,
];

async fn a_real_client_of_either_era_reads_both_games() {
    let modern = ClientLifecycleMode::Discover { preferred_versions: vec![ProtocolVersion::V_2026_07_28] };
    for era in [ClientLifecycleMode::Initialize, modern] {
        let mut command = tokio::process::Command::from(pob::command());
        command.args(["--json", "--workers", "1", "--log", "off"]);
        let client = ().serve_with_lifecycle(TokioChildProcess::new(command).unwrap(), era).await.unwrap();
        assert!(client.list_all_tools().await.unwrap().iter().any(|tool| tool.name == "load_build"));
        let call = async |tool: &'static str, arguments: Value| {
            let request = CallToolRequestParams::new(tool).with_arguments(arguments.as_object().unwrap().clone());
            let result = client.call_tool(request).await.unwrap();
            let text: Value = serde_json::from_str(&result.content[0].as_text().unwrap().text).unwrap();
            assert_eq!(result.structured_content.as_ref(), Some(&text));
            text
        };
        for game in ["poe1", "poe2"] {
            let build = call("load_build", json!({ "source": sample(game) })).await["build"].take();
            let stats = call("get_stats", json!({ "build": build, "stats": ["DPS"] })).await;
            assert!(is_close(
                stats["stats"]["DPS"].as_f64().unwrap(),
                Session::on(sample(game)).await.stat("DPS").await,
                1e-9
            ));
        }
        client.cancel().await.unwrap();
    }
}

async fn only_mcp_reaches_stdout_and_pob_is_not_written_to() {
    let copy = PobCopy::new().await;
    copy.on_notes("print('noise') io.write('noise') ConPrintf('noise') MakeDir('New') os.remove('Launch.lua')");
    for trap in ["first.run", "Settings.xml"] {
        fs::write(copy.path().join("src").join(trap), "not to be read").unwrap();
    }
    let survey = || {
        let describe = |file: String| (fs::metadata(copy.path().join(&file)).unwrap().modified().unwrap(), file);
        files_in(copy.path()).into_iter().map(describe).collect::<Vec<_>>()
    };
    let (before, data) = (survey(), tempfile::tempdir().unwrap());

    let mut command = pob::command();
    command.env("POB_PATH", copy.path()).env("POB_MCP_DATA_DIR", data.path()).env("REGENERATE_MOD_CACHE", "1");
    let mut server = Process::start(command.env("POB_MCP_WORKERS", "1"));
    let xml = fs::read_to_string(sample("poe1")).unwrap();
    assert!(server.call("load_build", json!({ "source": xml })).unwrap().contains("ascendancy: Elementalist"));
    // PoB would cache a timeless jewel's table beside its source.
    let jewel = json!({ "op": "equip_timeless", "conqueror": "Kaom", "seed": 12345, "socket": 26196 });
    server.call("apply_changes", json!({ "edits": [{ "op": "allocate_node", "node": 26196 }, jewel] })).unwrap();
    server.call("load_build", json!({ "source": "Storm Song" })).unwrap_err();
    let unknown = server.request("tools/call", json!({ "name": "lode_build" }));
    assert_eq!(unknown["error"]["code"], -32602);

    let log = server.finish();
    assert!(
        log.contains("tool=\"load_build\"") && log.contains("outcome=\"ok\"") && log.contains("outcome=\"input\""),
        "{log}"
    );
    assert!(!log.contains("Storm Song"), "{log}");
    assert!(survey() == before && !copy.path().join("src/New").exists());
}

async fn tools_are_listed_while_pob_is_still_starting() {
    let copy = PobCopy::new().await;
    copy.patch("Launch.lua", |source| source + "\nwhile true do end");
    let mut command = pob::command();
    let mut server =
        Process::spawn(command.env("POB_PATH", copy.path()).env("POB_MCP_DATA_DIR", copy.path().join("data")));
    let meta = json!({
        "io.modelcontextprotocol/protocolVersion": "2026-07-28",
        "io.modelcontextprotocol/clientCapabilities": {},
    });
    let discovered = server.request("server/discover", json!({ "_meta": meta }));
    assert!(discovered["result"]["instructions"].as_str().unwrap().len() < 2048);
    let list = server.request("tools/list", json!({ "_meta": meta }))["result"].take();
    // Some clients drop every tool of a list without these.
    assert!(list["ttlMs"].is_number() && list["cacheScope"].is_string() && list["resultType"].is_string(), "{list}");
    let tools = list["tools"].as_array().unwrap();
    assert!(tools.iter().all(|tool| tool["annotations"]["readOnlyHint"].is_boolean()));
    assert_eq!(tools[0]["name"], "load_build");
    assert!(!server.finish().contains("did not start"));
}
