//! `serve --http`, as a child process on loopback.

mod harness;

use serde_json::{Value, json};

use self::harness::{ALICE, BOB, Instance, redis, redis_with_tls, tokens_file};
use crate::support::copy::PobCopy;
use crate::support::{assert_same_stats, pob, sample};

tests![
    a_token_owns_its_builds_proposals_and_history,
    the_host_is_out_of_reach,
    the_hosts_api_key_is_not_used,
    another_address_needs_tokens,
    one_users_faults_shut_out_only_that_user,
    ; redis:
    a_users_rate_is_limited_over_all_instances,
    a_build_is_opened_on_one_instance_and_edited_on_another,
    redis_is_reached_over_tls_and_a_bad_address_is_refused,
    redis_closes_unedited_builds_first,
];

async fn open(instance: &Instance) -> Value {
    let source = std::fs::read_to_string(sample("poe1")).unwrap();
    instance.call("load_build", json!({ "source": source })).await["build"].take()
}

fn set_level(build: &Value, level: u32) -> Value {
    json!({ "build": build, "edits": [{ "op": "set_level", "level": level }] })
}

async fn a_build_is_opened_on_one_instance_and_edited_on_another() {
    let (server, url) = redis();
    let tokens = tokens_file();
    let flags = ["--redis-url", &url, "--tokens-file", tokens.path().to_str().unwrap()];
    let (one, two) = (Instance::start(&flags), Instance::start(&flags));
    let build = open(&one).await;
    let this = json!({ "build": build });
    let stats =
        async |at: &Instance| at.call("get_stats", json!({ "build": build, "filter": "*" })).await["stats"].take();
    let level = async |at: &Instance| at.call("get_build_summary", this.clone()).await["level"].take();
    let at_first = stats(&one).await;

    two.call("apply_changes", set_level(&build, 80)).await;
    assert_eq!(level(&one).await, 80);
    assert_same_stats(&stats(&one).await, &stats(&two).await, "the two instances");
    assert_eq!(one.call("export_build", this.clone()).await, two.call("export_build", this.clone()).await);
    assert!(two.attempt(BOB, "get_stats", this.clone()).await.unwrap_err().starts_with("No open build"));

    let proposal = json!({ "proposal": one.call("compare_changes", set_level(&build, 85)).await["proposal"] });
    assert!(two.attempt(BOB, "apply_changes", proposal.clone()).await.unwrap_err().starts_with("There is no proposal"));
    two.call("apply_changes", proposal).await;

    // The floors are those of the build before the advice, on whichever instance.
    let guards = json!({ "build": build, "max_calculations": 1 });
    let floors = one.call("optimize_passive_tree", guards.clone()).await["guarded"].take();
    let rows = one.call("rank_uniques", json!({ "build": build, "slot": "Gloves" })).await["results"].take();
    let lowers_it = |row: &&Value| row["worse"].to_string().contains("EHP");
    let edits = &rows.as_array().unwrap().iter().find(lowers_it).expect("advice that costs some EHP")["edits"];
    two.call("apply_changes", json!({ "build": build, "edits": edits })).await;
    assert_eq!(one.call("optimize_passive_tree", guards).await["guarded"]["TotalEHP"], floors["TotalEHP"]);
    one.call("undo_last_change", this.clone()).await;

    // Of two edits at once, each is either kept or refused.
    let edit = async |at: &Instance, text: &str| {
        let edits = json!([{ "op": "add_custom_mod", "text": text }]);
        at.attempt(ALICE, "apply_changes", json!({ "build": build, "edits": edits })).await
    };
    let texts = ["+101 to maximum Life", "+202 to maximum Life"];
    let outcomes = <[_; 2]>::from(tokio::join!(edit(&one, texts[0]), edit(&two, texts[1])));
    let config = one.call("get_config", this.clone()).await.to_string();
    for (outcome, text) in outcomes.iter().zip(texts) {
        assert_eq!(config.contains(text), outcome.is_ok(), "{outcome:?}");
        assert!(outcome.as_ref().err().is_none_or(|error| error.starts_with("Another call changed the build")));
    }
    for instance in [&one, &two].into_iter().cycle().take(2 + outcomes.iter().flatten().count()) {
        instance.call("undo_last_change", this.clone()).await;
    }
    assert_same_stats(&stats(&two).await, &at_first, "all undone");
    assert!(one.error("undo_last_change", this.clone()).await.starts_with("There is no change to undo."));

    assert_eq!(one.get("/healthz").await.0, 200);
    drop(server);
    for (tool, arguments) in
        [("get_stats", this.clone()), ("apply_changes", set_level(&build, 90)), ("new_build", json!({}))]
    {
        assert!(
            one.error(tool, arguments).await.starts_with("Redis, which holds this server's builds, is not available.")
        );
    }
    assert_eq!(one.get("/healthz").await.0, 503);
    assert!(one.get("/metrics").await.1.contains("\npob_mcp_redis_up 0\n"));
}

async fn a_token_owns_its_builds_proposals_and_history() {
    let tokens = tokens_file();
    let instance = Instance::start(&["--tokens-file", tokens.path().to_str().unwrap()]);
    for header in ["", "Bearer", "Bearer token-of-nobody-0123456789", ALICE, &format!("Basic {ALICE}")] {
        let response = instance.post(&[("authorization", header)], "tools/list", json!({})).await;
        assert_eq!(
            (response.status().as_u16(), &response.headers()["www-authenticate"]),
            (401, &"Bearer".parse().unwrap())
        );
    }
    let build = open(&instance).await;
    assert_eq!(build.as_str().unwrap().len(), 33);
    instance.call("apply_changes", set_level(&build, 80)).await;
    let proposal = instance.call("compare_changes", set_level(&build, 85)).await["proposal"].take();
    let entry = instance.call("get_history", json!({})).await["builds"][0]["id"].take();

    let as_bob = async |tool, arguments| instance.attempt(BOB, tool, arguments).await;
    assert!(as_bob("export_build", json!({ "build": build })).await.unwrap_err().starts_with("No open build"));
    assert!(
        as_bob("apply_changes", json!({ "proposal": proposal })).await.unwrap_err().starts_with("There is no proposal")
    );
    for name in [&entry, &build] {
        assert!(as_bob("get_history", json!({ "reopen": name })).await.unwrap_err().starts_with("The history has no"));
    }
    for tool in ["get_history", "server_status"] {
        assert_eq!(as_bob(tool, json!({})).await.unwrap()["builds"], json!([]));
    }
    assert_eq!(instance.call("get_history", json!({ "reopen": entry })).await["build"], build);

    let (status, metrics) = instance.get("/metrics").await;
    assert_eq!(status, 200);
    for line in [
        "tool_calls_total{tool=\"apply_changes\"} 2",
        "tool_errors_total{tool=\"apply_changes\"} 1",
        "http_responses_total{status=\"401\"} 5",
        "open_builds 1",
    ] {
        assert!(metrics.contains(&format!("\npob_mcp_{line}\n")), "{line} is not in {metrics}");
    }
    assert!(!metrics.contains("alice"));
}

async fn the_host_is_out_of_reach() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("Arc.xml");
    std::fs::copy(sample("poe1"), &file).unwrap();
    let instance =
        Instance::start(&["--builds-path", folder.path().to_str().unwrap(), "--allow-origin", "https://app.example"]);
    for (header, value, status) in [
        ("origin", "http://localhost:6274", 200),
        ("origin", "https://app.example", 200),
        ("origin", "https://app.example:8443", 403),
        ("origin", "http://localhost.example", 403),
        ("origin", "null", 403),
        ("host", "other.example", 403),
    ] {
        assert_eq!(instance.post(&[(header, value)], "tools/list", json!({})).await.status(), status, "{value}");
    }

    let build = open(&instance).await;
    assert!(instance.error("get_stats", json!({})).await.starts_with("Over HTTP, `build` is required."));
    let tools = instance.request("", "tools/list", json!({})).await["result"]["tools"].take();
    let schema = |name: &str| {
        tools.as_array().unwrap().iter().find(|tool| tool["name"] == name).map(|tool| &tool["inputSchema"])
    };
    assert_eq!(schema("get_stats").unwrap()["required"], json!(["build"]));
    assert_eq!(schema("price_check").unwrap()["required"], Value::Null);
    assert!(schema("list_saved_builds").is_none() && !tools.to_string().contains("the last opened"));
    assert!(instance.call("search_gems", json!({ "query": "Arc" })).await.to_string().contains("Arc"));
    assert_eq!(instance.call("server_status", json!({})).await["pob"][0]["path"], Value::Null);

    // The answer is the same whether the file exists or not.
    for path in
        [json!(file), json!(url::Url::from_file_path(&file).unwrap().as_str()), json!(folder.path().join("none.xml"))]
    {
        for (tool, arguments) in [
            ("load_build", json!({ "source": path })),
            ("compare_builds", json!({ "build": build, "other": path })),
            ("export_build", json!({ "build": build, "path": path, "overwrite": true })),
            ("import_character", json!({ "source": path })),
            ("analyze_character", json!({ "source": path })),
            ("choose_best_gear", json!({ "build": build, "items": [path] })),
            ("popular_builds", json!({ "source": path })),
        ] {
            let error = instance.error(tool, arguments).await;
            assert!(error.contains("off over HTTP"), "{tool} {path}: {error}");
        }
    }
    for (tool, arguments) in [
        ("popular_builds", json!({})),
        ("load_ladder_build", json!({ "source": folder.path() })),
        ("import_character", json!({ "source": "oauth" })),
        ("list_saved_builds", json!({})),
        ("save_to_pob", json!({ "build": build, "name": "Copy" })),
    ] {
        assert!(instance.error(tool, arguments).await.contains("off over HTTP"), "{tool}");
    }
    assert_eq!(std::fs::read(file).unwrap(), std::fs::read(sample("poe1")).unwrap());
}

async fn the_hosts_api_key_is_not_used() {
    let services = wiremock::MockServer::start().await;
    let mut command = pob::command();
    command.env_remove("POB_MCP_OFFLINE").env("POB_MCP_MIRROR", services.uri());
    command.env("ANTHROPIC_API_KEY", "a-key-for-the-test").env("ANTHROPIC_BASE_URL", services.uri());
    let instance = Instance::of(command, &[]);
    let question = json!({ "build": open(&instance).await, "question": "Is anything wrong with this build?" });
    let answer = instance.call("natural_language_query", question).await;
    assert!(answer["model"].is_null() && answer["tools_used"][0].is_string(), "{answer}");
    let requests = services.received_requests().await.unwrap();
    assert!(requests.iter().all(|request| !request.headers.contains_key("x-api-key")));
}

async fn a_users_rate_is_limited_over_all_instances() {
    let (tokens, redis, nowhere) = (tokens_file(), redis(), tempfile::tempdir().unwrap());
    // Without a PoB to start.
    let mut flags = vec!["--rate-limit", "1", "--pob-path", nowhere.path().to_str().unwrap()];
    flags.extend(["--tokens-file", tokens.path().to_str().unwrap()]);
    let alone = Instance::start(&flags);
    flags.extend(["--redis-url", &redis.1]);
    let shared = (Instance::start(&flags), Instance::start(&flags));
    for (one, two) in [(&alone, &alone), (&shared.0, &shared.1)] {
        let list = async |at: &Instance, token| {
            at.post(&[("authorization", &format!("bearer {token}"))], "prompts/list", json!({})).await
        };
        assert_eq!(list(one, ALICE).await.status(), 200);
        let refused = list(two, ALICE).await;
        assert_eq!(refused.status(), 429);
        assert!((1..=60).contains(&refused.headers()["retry-after"].to_str().unwrap().parse::<u32>().unwrap()));
        assert_eq!(list(two, BOB).await.status(), 200);
    }
}

async fn another_address_needs_tokens() {
    let output = pob::command().args(["serve", "--http", "0.0.0.0:0"]).output().unwrap();
    assert!(!output.status.success() && String::from_utf8_lossy(&output.stderr).contains("needs --tokens-file"));
}

async fn one_users_faults_shut_out_only_that_user() {
    let (copy, tokens) = (PobCopy::new().await, tokens_file());
    copy.on_notes("if notes:find('loop') then while true do main.last = {} end end");
    let mut command = pob::command();
    command
        .env("POB_PATH", copy.path())
        .env("POB_MCP_DATA_DIR", copy.path().join("data"))
        .env("POB_MCP_ENGINE_TIMEOUT_S", "12");
    let instance = Instance::of(command, &["--tokens-file", tokens.path().to_str().unwrap()]);
    let build = open(&instance).await;
    let as_bob = async |notes: &str| {
        let source = std::fs::read_to_string(sample("poe1")).unwrap().replace("<Notes>", &format!("<Notes>{notes}"));
        instance.attempt(BOB, "load_build", json!({ "source": source })).await.unwrap_err()
    };
    for notes in ["loop", "loop again"] {
        let (fault, _) = tokio::join!(as_bob(notes), instance.call("apply_changes", set_level(&build, 80)));
        assert!(fault.contains("did not finish"), "{fault}");
    }
    assert!(as_bob("fine").await.contains("got stuck twice on your calls"));
    instance.call("apply_changes", set_level(&build, 90)).await;
    assert_eq!(instance.get("/healthz").await.0, 200);
}

async fn redis_is_reached_over_tls_and_a_bad_address_is_refused() {
    let output = pob::command().args(["--redis-url", "reddis://:secret@127.0.0.1", "doctor"]).output().unwrap();
    let said = String::from_utf8_lossy(&output.stderr);
    assert!(said.contains("--redis-url") && !said.contains("secret") && !output.status.success(), "{said}");

    let folder = tempfile::tempdir().unwrap();
    let (_server, url, certificate) = redis_with_tls(folder.path());
    let start = || {
        let mut command = pob::command();
        command.env("SSL_CERT_FILE", &certificate);
        Instance::of(command, &["--redis-url", &url])
    };
    let build = open(&start()).await;
    assert_eq!(start().call("get_build_summary", json!({ "build": build })).await["level"], 75);
}

async fn redis_closes_unedited_builds_first() {
    let (_server, url) = redis();
    let instance = Instance::start(&["--redis-url", &url, "--history-mb", "0"]);
    let (edited, unedited) = (open(&instance).await, open(&instance).await);
    instance.call("apply_changes", set_level(&edited, 80)).await;
    instance.call("get_stats", json!({ "build": unedited })).await;
    for _ in 0..63 {
        open(&instance).await;
    }
    assert_eq!(instance.call("get_build_summary", json!({ "build": edited })).await["level"], 80);
    assert!(instance.error("get_stats", json!({ "build": unedited })).await.contains("has expired"));
}
