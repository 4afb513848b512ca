//! A machine without PoB.

use std::fs;
use std::path::Path;
use std::process::Command;

use serde_json::json;
use sha1::{Digest, Sha1};
use wiremock::matchers::any;
use wiremock::{Mock, MockServer, Request, ResponseTemplate};

use super::commands::{assert_says, run};
use crate::support::copy::{PobCopy, files_in};
use crate::support::process::Process;
use crate::support::{Session, pob, sample};

tests![
    pob_and_then_its_jewel_tables_are_downloaded_when_needed,
    with_neither_pob_nor_network_review_shows_what_was_saved
];

fn without_pob(home: &Path) -> Command {
    let mut command = Command::new(pob::BINARY);
    command.env_clear().env("HOME", home).env("POB_MCP_WORKERS", "1");
    command
}

/// Serves a copy of PoB as its makers' repository does.
async fn repository(copy: &PobCopy) -> MockServer {
    let address = "https://raw.githubusercontent.com/PathOfBuildingCommunity/PathOfBuilding/{branch}";
    let mut manifest = "<PoBVersion><Version number=\"2.0.0\"/>".to_owned();
    for (part, folder) in [("program", "src"), ("runtime", "runtime")] {
        manifest += &format!("<Source part=\"{part}\" url=\"{address}/{folder}/\"/>");
        for name in files_in(&copy.path().join(folder)) {
            let sha1 = hex::encode(Sha1::digest(fs::read(copy.path().join(folder).join(&name)).unwrap()));
            manifest += &format!("<File name=\"{name}\" part=\"{part}\" sha1=\"{sha1}\"/>");
        }
    }
    fs::write(copy.path().join("manifest.xml"), manifest + "</PoBVersion>").unwrap();

    let (server, root) = (MockServer::start().await, copy.path().to_owned());
    let serve = move |request: &Request| match fs::read(root.join(request.url.path().splitn(6, '/').last().unwrap())) {
        Ok(bytes) => ResponseTemplate::new(200).set_body_bytes(bytes),
        Err(_) => ResponseTemplate::new(404),
    };
    Mock::given(any()).respond_with(serve).mount(&server).await;
    server
}

async fn pob_and_then_its_jewel_tables_are_downloaded_when_needed() {
    let (copy, home) = (PobCopy::new().await, tempfile::tempdir().unwrap());
    let mirror = repository(&copy).await;
    let tables_fetched = async || {
        let requests = mirror.received_requests().await.unwrap();
        requests.iter().filter(|request| request.url.path().contains(".zip")).count()
    };
    fs::copy(sample("poe1"), home.path().join("my build.xml")).unwrap();

    let mut server = Process::start(without_pob(home.path()).env("POB_MCP_MIRROR", mirror.uri()));
    let load =
        json!({ "name": "load_build", "arguments": { "source": "~/my build.xml" }, "_meta": { "progressToken": 1 } });
    let loaded = server.request("tools/call", load);
    assert_says(loaded["result"]["content"][0]["text"].as_str().unwrap(), &["ascendancy: Elementalist"]);
    assert_eq!(server.notifications[0]["method"], "notifications/progress");
    assert_eq!(tables_fetched().await, 0);

    let jewel = json!({ "op": "equip_timeless", "conqueror": "Kaom", "seed": 12345, "socket": 26196 });
    let edits = json!({ "edits": [{ "op": "allocate_node", "node": 26196 }, jewel] });
    let expected = Session::on(sample("poe1")).await.reply("apply_changes", edits.clone()).await.text;
    let table = |text: &str| text.lines().filter(|line| line.contains(" | ")).collect::<String>();
    assert_eq!(table(&server.call("apply_changes", edits).unwrap()), table(&expected));
    assert_eq!(tables_fetched().await, 1);
    server.finish();
}

async fn with_neither_pob_nor_network_review_shows_what_was_saved() {
    let (session, home) = (Session::on(sample("poe1")).await, tempfile::tempdir().unwrap());
    let (succeeded, review) = run(without_pob(home.path()).args(["review", "--offline", &session.code().await]));
    assert!(succeeded, "{review}");
    assert_says(&review, &["Level 75 Elementalist", "As saved in the file, not recalculated", "chaos -52%", "setup"]);
}
