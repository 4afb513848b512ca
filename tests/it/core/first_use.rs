//! A machine without PoB, or with an old one.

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
    with_neither_pob_nor_network_review_shows_what_was_saved,
    a_running_server_picks_up_a_new_league_and_refuses_a_broken_release,
    an_install_of_an_earlier_league_gives_way_and_keeps_its_builds_folder,
];

fn without_pob(home: &Path) -> Command {
    let mut command = Command::new(pob::BINARY);
    command.env_clear().env("HOME", home).env("POB_MCP_WORKERS", "1");
    command
}

/// Writes the manifest of a release.
fn release(copy: &PobCopy, version: &str) {
    let address = "https://raw.githubusercontent.com/PathOfBuildingCommunity/PathOfBuilding/{branch}";
    let mut manifest = format!("<PoBVersion><Version number=\"{version}\"/>");
    for (part, folder) in [("program", "src"), ("runtime", "runtime")] {
        manifest += &format!("<Source part=\"{part}\" url=\"{address}/{folder}/\"/>");
        for name in files_in(&copy.path().join(folder)) {
            let sha1 = hex::encode(Sha1::digest(fs::read(copy.path().join(folder).join(&name)).unwrap()));
            manifest += &format!("<File name=\"{name}\" part=\"{part}\" sha1=\"{sha1}\"/>");
        }
    }
    fs::write(copy.path().join("manifest.xml"), manifest + "</PoBVersion>").unwrap();
}

/// Serves a copy of PoB as its makers' repository does.
async fn repository(copy: &PobCopy) -> MockServer {
    release(copy, "2.0.0");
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

    let mut server =
        Process::start(without_pob(home.path()).env("POB_MCP_MIRROR", mirror.uri()).env("POB_MCP_MAINTENANCE", "0"));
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

/// Gives the copy the tree 3_99.
fn begin_league(copy: &PobCopy) {
    let trees = copy.path().join("src/TreeData");
    fs::create_dir(trees.join("3_99")).unwrap();
    for file in files_in(&trees.join("3_28")) {
        fs::copy(trees.join("3_28").join(&file), trees.join("3_99").join(&file)).unwrap();
    }
    let list = regex_lite::Regex::new(r#"(treeVersionList\s*=\s*\{[^}]*")[\s,]*\}"#).unwrap();
    copy.patch("GameVersions.lua", |source| list.replace(&source, r#"$1, "3_99" }"#).into_owned());
    copy.append("GameVersions.lua", "treeVersions['3_99'] = { display = '3.99', num = 3.99, url = '' }");
}

/// Calls again for as long as the reply says to.
fn persistently(server: &mut Process, tool: &str, arguments: &serde_json::Value) -> Result<String, String> {
    std::iter::repeat_with(|| server.call(tool, arguments.clone()))
        .take(20)
        .find(|reply| !reply.as_ref().is_err_and(|error| error.contains("and goes on")))
        .unwrap()
}

async fn a_running_server_picks_up_a_new_league_and_refuses_a_broken_release() {
    let (copy, home) = (PobCopy::new().await, tempfile::tempdir().unwrap());
    let mirror = repository(&copy).await;
    let mut server = Process::start(without_pob(home.path()).env("POB_MCP_MIRROR", mirror.uri()));
    let old = persistently(&mut server, "load_build", &json!({ "source": sample("poe1") })).unwrap();
    let old = json!({ "build": old.lines().find_map(|line| line.strip_prefix("build: ")).unwrap() });
    let new = json!({ "source": fs::read_to_string(sample("poe1")).unwrap().replace("3_28", "3_99") });
    assert_says(&server.call("load_build", new.clone()).unwrap_err(), &["tree 3_99", "No newer release is out"]);

    begin_league(&copy);
    let build_mode = fs::read_to_string(copy.path().join("src/Modules/Build.lua")).unwrap();
    copy.patch("Modules/Build.lua", |source| format!("error('unfinished') {source}"));
    release(&copy, "2.1.0");
    assert_says(
        &persistently(&mut server, "load_build", &new).unwrap_err(),
        &["2.1.0 failed this server's check, so 2.0.0 stays"],
    );
    assert_says(&server.call("get_skills", old.clone()).unwrap(), &["Arc"]);

    copy.patch("Modules/Build.lua", |_| build_mode);
    release(&copy, "2.1.1");
    assert_says(
        &persistently(&mut server, "load_build", &new).unwrap(),
        &["tree_version: 3_99", "from 2.0.0 to 2.1.1"],
    );
    assert_says(&server.call("get_warnings", old).unwrap(), &["the game is at 3.99"]);
    server.finish();
}

async fn an_install_of_an_earlier_league_gives_way_and_keeps_its_builds_folder() {
    let (own, newer, home) = (PobCopy::new().await, PobCopy::new().await, tempfile::tempdir().unwrap());
    own.set_version("1.50.0");
    std::os::unix::fs::symlink(own.path(), home.path().join("PathOfBuilding")).unwrap();
    fs::create_dir(own.path().join("src/Builds")).unwrap();
    fs::copy(sample("poe1"), own.path().join("src/Builds/Mine.xml")).unwrap();
    begin_league(&newer);
    let mirror = repository(&newer).await;

    let (mut server, mut said) =
        (Process::start(without_pob(home.path()).env("POB_MCP_MIRROR", mirror.uri())), String::new());
    for _ in 0..600 {
        said += &server.call("server_status", json!({})).unwrap();
        if said.contains("as your 1.50.0 is older") {
            break;
        }
        tokio::time::sleep(std::time::Duration::from_millis(500)).await;
    }
    assert_says(&said, &["1.50.0 for Path of Exile 1 is of an earlier league", "2.0.0 (our download) is used"]);
    assert_says(&server.call("new_build", json!({})).unwrap(), &["tree_version: 3_99"]);
    assert_says(&server.call("list_saved_builds", json!({})).unwrap(), &["Mine"]);
    server.finish();
}
