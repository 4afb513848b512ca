//! What a client is offered: the guide, the instructions and the list of tools; and the guide's common questions.

use std::fs;

use serde_json::{Value, json};

use crate::analyse::{number, rows};
use crate::support::process::Process;
use crate::support::{Session, pob, project, sample};

tests![
    the_tool_prompts_and_resources_serve_the_skills_files,
    the_guide_can_be_switched_off,
    the_list_of_tools_fits_its_budget,
    every_metric_that_the_guide_names_is_one_of_pobs,
    metrics_answer_to_players_names,
    passives_can_be_ranked_by_type,
    a_support_ranking_names_the_weakest_support,
    a_new_wand_and_a_charm_bring_no_warning_that_cannot_be_mended,
    a_type_of_base_can_leave_out_hybrids,
    a_gear_plan_can_keep_to_cheap_rares,
];

/// Tokenisers give 4.1 to 4.3 bytes for each token of this list; see `docs/clients.md`.
const BYTES_PER_TOKEN: f64 = 3.8;

fn server(variables: &[(&str, &str)]) -> Process {
    Process::spawn(pob::command().env("POB_MCP_WORKERS", "1").envs(variables.iter().copied()))
}

/// A request of the protocol revision that needs no handshake.
fn ask(server: &mut Process, method: &str, mut params: Value) -> Value {
    params["_meta"] = json!({
        "io.modelcontextprotocol/protocolVersion": "2026-07-28",
        "io.modelcontextprotocol/clientCapabilities": {},
    });
    server.request(method, params)
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_else(|| panic!("no text: {value}"))
}

fn skill_file(section: &str) -> String {
    let folder = if section == "SKILL" { "" } else { "references/" };
    fs::read_to_string(project(&format!("skills/pob-build-designer/{folder}{section}.md"))).unwrap()
}

async fn the_tool_prompts_and_resources_serve_the_skills_files() {
    let server = &mut server(&[]);
    assert!(text(&ask(server, "server/discover", json!({}))["result"]["instructions"]).contains("read_build_guide"));
    let resources = ask(server, "resources/list", json!({}))["result"].take();
    assert!(resources["ttlMs"].is_number() && rows(&resources, "resources").len() > 5, "{resources}");
    for resource in rows(&resources, "resources") {
        let read = ask(server, "resources/read", json!({ "uri": resource["uri"] }));
        let page = text(&read["result"]["contents"][0]["text"]);
        assert!(page.starts_with("# ") && skill_file(text(&resource["name"])).contains(page));
        let call = json!({ "name": "read_build_guide", "arguments": { "section": resource["name"] } });
        assert!(text(&ask(server, "tools/call", call)["result"]["content"][0]["text"]).contains(page));
    }
    let missing = ask(server, "resources/read", json!({ "uri": "pob-guide://../../Cargo.toml" }));
    assert!(text(&missing["error"]["message"]).contains("Sections: SKILL, concept"));

    let prompts = ask(server, "prompts/list", json!({}))["result"].take();
    let names: Vec<_> = rows(&prompts, "prompts").iter().map(|prompt| text(&prompt["name"])).collect();
    assert_eq!(names, ["design_build", "review_build"]);
    let mut get = |name: &str, arguments| ask(server, "prompts/get", json!({ "name": name, "arguments": arguments }));
    let design = get("design_build", json!({ "brief": "A {cheap} Spark" }));
    let design = text(&design["result"]["messages"][0]["content"]["text"]);
    assert!(design.contains("\nA {cheap} Spark\n") && design.contains("## From a brief to a build"));
    let review = get("review_build", json!({}));
    assert!(text(&review["result"]["messages"][0]["content"]["text"]).starts_with("Review the open build"));
    assert!(text(&get("review_build", json!({ "code": "x" }))["error"]["message"]).ends_with("Accepted: build."));
}

async fn the_guide_can_be_switched_off() {
    let server = &mut server(&[("POB_MCP_GUIDE", "0")]);
    let discovered = ask(server, "server/discover", json!({}))["result"].take();
    let for_the_view = json!({ "tools": {}, "resources": {}, "extensions": { "io.modelcontextprotocol/ui": {} } });
    assert_eq!(discovered["capabilities"], for_the_view);
    assert!(!discovered.to_string().contains("guide"));
    assert!(!ask(server, "tools/list", json!({})).to_string().contains("read_build_guide"));
    for list in ["prompts", "resources"] {
        assert_eq!(ask(server, &format!("{list}/list"), json!({}))["result"][list], json!([]));
    }
    for (method, params) in [
        ("tools/call", json!({ "name": "read_build_guide" })),
        ("prompts/get", json!({ "name": "design_build" })),
        ("resources/read", json!({ "uri": "pob-guide://gear" })),
    ] {
        assert!(text(&ask(server, method, params)["error"]["message"]).contains("POB_MCP_GUIDE=0"));
    }
}

async fn the_list_of_tools_fits_its_budget() {
    for (toolset, most_tokens, most_tools) in [("all", 15_000.0, 128), ("core", 7_000.0, 39)] {
        let server = &mut server(&[("POB_MCP_TOOLSETS", toolset)]);
        let list = ask(server, "tools/list", json!({}))["result"].take();
        let tokens = list.to_string().len() as f64 / BYTES_PER_TOKEN;
        assert!(tokens < most_tokens, "{toolset} takes about {tokens:.0} tokens");
        assert!((25..=most_tools).contains(&rows(&list, "tools").len()), "{toolset}");
    }
}

async fn every_metric_that_the_guide_names_is_one_of_pobs() {
    let session = Session::on(sample("poe2")).await;
    let minions = json!({ "op": "create_socket_group", "gems": ["Skeletal Sniper"], "set_main": true });
    session.call("apply_changes", json!({ "edits": [minions] })).await;
    let stats = session.stats().await;
    let sections = session.call("read_build_guide", json!({})).await["sections"].take();
    let guide: String = sections.as_array().unwrap().iter().map(|section| skill_file(text(section))).collect();
    // In backticks, in a list of rates, as a key of weights or targets, or as the value of `metric`.
    let metric = regex_lite::Regex::new(
        r#"`([A-Z][\w.]*)`|"(\w+(?:Cost|Recovery|Rate))"|"([A-Z][\w.]*)":|"metric": "([\w.]+)""#,
    )
    .unwrap();
    let named: Vec<_> = metric.captures_iter(&guide).map(|found| found.extract::<1>().1[0]).collect();
    assert!(named.contains(&"TotalEHP") && named.contains(&"Minion.Life"));
    assert_eq!(named.into_iter().filter(|name| stats[name].is_null()).collect::<Vec<_>>(), [""; 0]);
}

async fn metrics_answer_to_players_names() {
    let session = Session::on(sample("poe1")).await;
    let by_nickname = session.call("get_stats", json!({ "stats": ["EHP", "fire resistance", "Strength"] })).await;
    let by_name = session.call("get_stats", json!({ "stats": ["TotalEHP", "FireResist", "Str"] })).await;
    assert_eq!(by_nickname, by_name);
}

async fn passives_can_be_ranked_by_type() {
    let session = Session::on(sample("poe1")).await;
    for (kind, are_masteries) in [("notable", false), ("mastery", true)] {
        let arguments = json!({ "type": kind, "metric": "EHP", "max_points": 3, "limit": 50 });
        let ranking = session.call("rank_passives", arguments).await;
        let results = rows(&ranking, "results");
        assert!(!results.is_empty(), "{ranking}");
        assert!(results.iter().all(|row| text(&row["name"]).ends_with(" Mastery") == are_masteries), "{ranking}");
    }
}

async fn a_support_ranking_names_the_weakest_support() {
    let ranking = Session::on(sample("poe1")).await.call("rank_support_gems", json!({ "limit": 1 })).await;
    let without = |support: &&Value| number(&support["without"]);
    let weakest = rows(&ranking, "current").iter().max_by(|a, b| without(a).total_cmp(&without(b))).unwrap();
    let sentence = format!("Its weakest measured support is {} (", text(&weakest["name"]));
    assert!(text(&ranking["answer"]).contains(&sentence), "{ranking}");
}

async fn a_new_wand_and_a_charm_bring_no_warning_that_cannot_be_mended() {
    let session = Session::warm();
    session.call("new_build", json!({ "game": "poe2", "class": "Sorceress", "level": 85 })).await;
    let edits = json!([
        { "op": "create_rare", "base": "Attuned Wand" },
        { "op": "equip_unique", "name": "Lifesprig", "slot": "Weapon 1 Swap" },
        { "op": "create_flask", "base": "Thawing Charm" },
    ]);
    let warnings = session.call("apply_changes", json!({ "edits": edits })).await["new_warnings"].to_string();
    assert!(!warnings.contains("too low") && !warnings.contains("does not calculate"), "{warnings}");
    let items = session.call("get_items", json!({})).await.to_string();
    assert!(items.contains("Level 19 Mana Drain") && items.contains("Used when you become Frozen"), "{items}");
}

async fn a_type_of_base_can_leave_out_hybrids() {
    let arguments = json!({ "game": "poe1", "type": "helmet (armour)", "limit": 50 });
    let found = Session::warm().call("search_item_bases", arguments).await;
    let bases = rows(&found, "bases");
    assert!(bases.len() > 5 && bases.iter().all(|base| base["type"] == "Helmet (Armour)"), "{found}");
}

async fn a_gear_plan_can_keep_to_cheap_rares() {
    let session = Session::on(sample("poe1")).await;
    let arguments = json!({ "slots": ["Weapon 1"], "goal": "dps", "uniques": false, "affixes": 3, "tier": 4 });
    let plan = session.call("optimize_gear", arguments).await;
    assert_eq!(plan["steps"][0]["source"], "rare", "{plan}");
    assert_eq!(rows(&plan["edits"][0], "affixes").len(), 3, "{plan}");
    let notes = plan["notes"].to_string();
    assert!(notes.contains("3 affixes of tier 4") && !notes.contains("uniques were not tried"), "{notes}");
}
