//! `natural_language_query` and `ask`, with a loopback server in place of Claude's API.

use std::sync::atomic::{AtomicUsize, Ordering};

use pathofbuilding_mcp::Settings;
use serde_json::{Value, json};
use wiremock::matchers::{header, method, path};
use wiremock::{Mock, MockServer, Request, ResponseTemplate};

use crate::analyse::{after, number, rows};
use crate::core::commands::{assert_says, run};
use crate::support::process::Process;
use crate::support::{Session, pob, sample};

tests![
    without_a_key_the_words_choose_the_tools,
    names_are_resolved_against_the_build_and_the_game,
    the_model_reads_the_build_and_cannot_change_it,
    failures_are_retried_or_explained_as_the_api_documents,
    the_key_is_unused_offline_read_only_and_over_http,
    ask_answers_in_a_terminal,
    a_server_uses_the_key_only_when_told_to,
    thinking_has_room_and_an_answer_lost_to_it_is_explained,
];

const KEY: &str = "made-up-key";

struct Api(MockServer);

impl Api {
    async fn start() -> Self {
        Self(MockServer::builder().start().await)
    }

    /// Answers with each in turn, and then with the last for ever.
    async fn script(&self, replies: Vec<ResponseTemplate>) {
        self.0.reset().await;
        let turn = AtomicUsize::new(0);
        let next = move |_: &Request| replies[turn.fetch_add(1, Ordering::Relaxed).min(replies.len() - 1)].clone();
        let request = Mock::given(method("POST")).and(path("/v1/messages")).and(header("x-api-key", KEY));
        let request =
            request.and(header("anthropic-version", "2023-06-01")).and(header("content-type", "application/json"));
        request.respond_with(next).mount(&self.0).await;
    }

    async fn session(&self, adjust: impl FnOnce(&mut Settings)) -> (Session, Value) {
        let session = Session::with(|settings| {
            // Whatever else might go online goes nowhere but here.
            (settings.offline, settings.mirror) = (false, Some(self.0.uri().parse().unwrap()));
            settings.online.anthropic_api_key = Some(KEY.into());
            settings.online.anthropic_base_url = self.0.uri();
            settings.online.model = "test-model".into();
            adjust(settings);
        });
        let build = session.load(std::fs::read_to_string(sample("poe1")).unwrap()).await["build"].take();
        (session, json!({ "build": build, "question": "How much life do I have?", "time_limit_s": 600 }))
    }

    async fn bodies(&self) -> Vec<Value> {
        self.0.received_requests().await.unwrap().iter().map(|request| request.body_json().unwrap()).collect()
    }
}

fn message(stop_reason: &str, content: Value) -> ResponseTemplate {
    ResponseTemplate::new(200)
        .set_body_json(json!({ "role": "assistant", "content": content, "stop_reason": stop_reason }))
}

fn says(text: &str) -> ResponseTemplate {
    message("end_turn", json!([{ "type": "text", "text": text }]))
}

fn tool_use(name: &str, input: Value) -> Value {
    json!({ "type": "tool_use", "id": format!("id-{name}"), "name": name, "input": input })
}

fn failure(status: u16, kind: &str) -> ResponseTemplate {
    let error = json!({ "type": "error", "error": { "type": kind, "message": format!("Something about {KEY}") } });
    ResponseTemplate::new(status).set_body_json(error)
}

async fn without_a_key_the_words_choose_the_tools() {
    let session = Session::on(sample("poe1")).await;
    let ask = async |question: &str| session.call("natural_language_query", json!({ "question": question })).await;
    let life = ask("How much life do I have?").await;
    assert_eq!(number(&life["results"][0]["result"]["stats"]["Life"]), session.stat("Life").await);
    assert!(life["answer"].as_str().unwrap().starts_with("Life"), "{life}");

    let swap = ask("What if I replace Inspiration with Controlled Destruction?").await;
    let edits = json!([{ "op": "replace_gem", "gem": "Inspiration", "with": "Controlled Destruction" }]);
    let dps =
        rows(&swap["results"][0]["result"]["variants"][0], "changes").iter().find(|row| row["stat"] == "DPS").unwrap();
    assert_eq!(number(&dps["after"]), after(&session, &edits, "DPS").await);

    let pizza = ask("What is the best pizza in Naples?").await;
    assert!(pizza["answer"].as_str().unwrap().starts_with("No tool fits") && rows(&pizza, "results").is_empty());
    assert!(session.error("natural_language_query", json!({ "question": " " })).await.contains("1 to 8000"));
}

/// Each question, and what the calls must hold, from the first; nothing for one that is to be left
/// unanswered.
const ROUTES: &str = r#"
    swap mageblood for hh -> "name":"Headhunter","slot":"Belt"
    inspiration vs conc effect -> "gem":"Inspiration","with":"Concentrated Effect"
    whats spel echo doing for me -> "gem":"Spell Echo","enabled":false
    Should I take Heart of Ice? -> "op":"allocate_node"
    30% cast speed or +2 spell lvls -> "text":"+2 to Level of all Skill Gems"
    i go oom after 2 casts -> "ManaPerSecondCost"
    should i go crit -> "targets":{"CritChance":60.0}
    how much life and fire res do i have -> "FireResist"
    Why do I keep dying? -> explain_defences
    any wasted points on my tree -> "mode":"remove"
    best annoint -> rank_anoints
    ele reflect, do i die -> evaluate_map
    Is my DPS inflated? -> audit_config
    show me my tree -> view_build
    whats the easiest way to cap suppression -> get_stats then "metric":"EffectiveSpellSuppressionChance"
    upgrade wand or boots first -> "slot":["Boots","Weapon 1"]
    why does my life drain when i cast -> "LifeRegenRecovery"
    why is my armour 0 when i stand still ->
    arc eats all my mana -> "ManaPerSecondCost"
    my arc does no dmg help -> calculate_dps then analyze_character
    my evasion feels like it does zero ->
    can i drop an aura for grace -> "gems":["Grace"] then "gem":"Wrath","with":"Grace"
    is queen of the forest any good -> "name":"Queen of the Forest"
    can i tank shaper dash -> explain_defences
    cast speed or spell dmg whats better -> "text":"40% increased Spell Damage"
    cast speed or a tan whats better ->
    would headhunter be a big upgrade -> "name":"Headhunter"
    which gem should i get to 21 first -> "kind":"gem_upgrade"
    i keep getting stunned -> "StunThreshold"
    how do i get more flame dash out ->
    how much hp do the doggos have ->
    inspiration or frobnicate ->
    best mtx for arc ->
    will i go oom without inspiration -> "gem":"Inspiration","enabled":false
    how do i sustain frenzies on bosses ->
    should i have killed all bandits insted of alira -> "kind":"bandit"
    my auras dont fit, which one do i drop -> "gem":"Wrath","enabled":false
    what does arc do if i get it to 20 qual -> "gem":"Arc","quality":20
    got 10 div lying around whats the next upgrade -> optimize_gear
    is inspiration better than ele dmg with attacks -> "with":"Elemental Damage with Attacks"
    what nodes do i take for the next 3 lvls -> "points":3
    how much chaos res do i need to cap -> "ChaosResist" then "chaos_resistance":75.0
    which passives are useless and can be respecced -> "mode":"remove"
    whats my dps without wither stacks -> "op":"set_config","key":"multiplierWitheredStackCount"}
    how many wither stacks is this assuming -> "key":"multiplierWitheredStackCount"
    would occultist be better -> "kind":"ascendancy"
    arakaali or brine king -> "kind":"pantheon"
    i want 9k hp -> get_stats then "targets":{"Life":9000.0}
    20 div budget, damage only -> optimize_gear
    how much dps per 100 int -> "text":"+100 to Intelligence"
    can bleed still hurt me -> "BleedAvoidChance"
    single target dps vs pinnacle -> evaluate_scenarios
    dps on ubers with no flasks or charges -> get_stats then "value":"Uber"
    does proj speed scale arc -> "text":"20% increased Projectile Speed"
    need to free up 3 pts for a jewel socket, what nodes are the worst -> "mode":"remove"
    which peice of gear should i upgrade first -> optimize_gear
    got 1 spare point where do i put it -> "points":1
    enough mana left to squeeze in herald of ice -> "gems":["Herald of Ice"]
    what should i swap spell echo for -> "enabled":false then rank_support_gems
    how do i craft the elder helm ->
    mageblood uptime ->
    am i taking extra from crits ->
    is blind counted in my evade chance ->
    inspiration or more life ->
    my ring has res, found one with 90 life and no damage. swap? ->
"#;

async fn names_are_resolved_against_the_build_and_the_game() {
    let session = Session::on(sample("poe1")).await;
    let edits = json!([
        { "op": "equip_unique", "name": "Mageblood", "slot": "Belt" },
        { "op": "set_config", "key": "multiplierWitheredStackCount", "value": 5 },
    ]);
    session.call("apply_changes", json!({ "edits": edits })).await;
    for (question, expected) in ROUTES.trim().lines().map(|line| line.split_once(" ->").unwrap()) {
        let answer = session.call("natural_language_query", json!({ "question": question, "time_limit_s": 2 })).await;
        let mut calls = rows(&answer, "results").iter().map(|one| format!("{} {}", one["tool"], one["arguments"]));
        let holds = |part| calls.next().is_some_and(|call| call.contains(part));
        let is_unsure = answer["answer"].as_str().unwrap().starts_with("No tool fits");
        match expected.trim() {
            "" if question.contains("mtx") => assert!(rows(&answer, "results").is_empty(), "{answer}"),
            "" => assert!(is_unsure && rows(&answer, "try_asking").len() == 3, "{question}: {answer}"),
            expected => assert!(!is_unsure && expected.split(" then ").all(holds), "{question}: {answer}"),
        }
    }
    // What it names is still looked up, and nothing is searched for.
    let unsure = session.call("natural_language_query", json!({ "question": "why is my life 0 when i blink" })).await;
    assert_eq!(unsure["tools_used"], json!(["get_stats"]));
    assert_says(unsure["answer"].as_str().unwrap(), &["left unanswered", "Life"]);
}

async fn the_model_reads_the_build_and_cannot_change_it() {
    let api = Api::start().await;
    let (session, question) = api.session(|_| {}).await;
    let code = session.code().await;
    let first = json!([
        { "type": "thinking", "thinking": "", "signature": "kept" },
        tool_use("get_stats", json!({ "stats": ["Int"], "build": "another" })),
        tool_use("apply_changes", json!({ "edits": [{ "op": "reset_tree" }] })),
        tool_use("analyze_character", json!({ "source": sample("poe2") })),
        tool_use("explain_stat", json!({})),
    ]);
    api.script(vec![message("tool_use", first.clone()), says("Plenty.")]).await;
    let answer = session.call("natural_language_query", question.clone()).await;
    assert_eq!(
        (&answer["answer"], &answer["tools_used"]),
        (&json!("Plenty."), &json!(["get_stats", "analyze_character"]))
    );
    assert!(session.code().await == code);

    let second = api.bodies().await.remove(1);
    assert!(second["model"] == "test-model" && second["messages"][1]["content"] == first);
    let offered: Vec<_> = rows(&second, "tools").iter().map(|tool| tool["name"].as_str().unwrap()).collect();
    assert!(
        offered.contains(&"compare_changes") && !offered.contains(&"export_build") && !offered.contains(&"fix_gaps")
    );
    let results = rows(&second["messages"][2], "content");
    assert_eq!(results.iter().map(|result| result["is_error"] == true).collect::<Vec<_>>(), [false, true, false, true]);
    assert_eq!(results[0]["tool_use_id"], "id-get_stats");
    assert_says(results[0]["content"].as_str().unwrap(), &[&format!("Int {}", session.stat("Int").await)]);
    assert_says(results[2]["content"].as_str().unwrap(), &["Arc Elementalist"]);

    api.script(vec![message("tool_use", json!([tool_use("get_stats", json!({}))]))]).await;
    assert_says(&session.error("natural_language_query", question).await, &["no answer within the limits"]);
    let endless = api.bodies().await;
    assert!(endless.len() == 8 && endless[7]["tool_choice"]["type"] == "none" && endless[6]["tool_choice"].is_null());
}

async fn failures_are_retried_or_explained_as_the_api_documents() {
    let api = Api::start().await;
    let (session, question) = api.session(|_| {}).await;
    let soon = |status, kind| failure(status, kind).insert_header("retry-after", "0");
    api.script(vec![soon(429, "rate_limit_error"), failure(529, "overloaded_error"), says("At last.")]).await;
    assert_eq!(session.call("natural_language_query", question.clone()).await["answer"], "At last.");

    let elsewhere = format!("{}/elsewhere", api.0.uri());
    for (reply, requests, words) in [
        (failure(400, "invalid_request_error"), 1, "invalid_request_error; Something about [key]"),
        (failure(401, "authentication_error"), 1, "Check ANTHROPIC_API_KEY"),
        (failure(402, "billing_error"), 1, "billing"),
        (failure(403, "permission_error"), 1, "may not use test-model"),
        (failure(404, "not_found_error"), 1, "POB_MCP_MODEL"),
        (failure(413, "request_too_large"), 1, "too large"),
        (failure(429, "rate_limit_error").insert_header("retry-after", "300"), 1, "Try again in 300 s."),
        (failure(500, "api_error").insert_header("x-should-retry", "false"), 1, "Try again later."),
        (soon(500, "api_error").insert_header("request-id", "req_1"), 3, "req_1"),
        (soon(529, "overloaded_error"), 3, "overloaded_error"),
        (ResponseTemplate::new(307).insert_header("location", &elsewhere), 1, "redirects"),
        (ResponseTemplate::new(200).set_body_string("<html>"), 1, "not JSON"),
        (message("refusal", json!([])), 1, "declined"),
    ] {
        api.script(vec![reply]).await;
        let error = session.error("natural_language_query", question.clone()).await;
        assert!(error.contains(words) && !error.contains(KEY), "{error}");
        assert_eq!(api.bodies().await.len(), requests, "{error}");
    }
    api.script(vec![message("max_tokens", json!([{ "type": "text", "text": "You have" }]))]).await;
    assert_says(&session.reply("natural_language_query", question).await.text, &["You have", "cut off"]);
}

async fn the_key_is_unused_offline_read_only_and_over_http() {
    let api = Api::start().await;
    for words in ["offline", "read-only", "no API key"] {
        let adjust = |settings: &mut Settings| match words {
            "offline" => settings.offline = true,
            "read-only" => settings.read_only = true,
            _ => settings.over_http = true,
        };
        let (session, question) = api.session(adjust).await;
        assert_says(&session.reply("natural_language_query", question).await.text, &["get_stats", words]);
    }
    assert!(api.bodies().await.is_empty());
}

async fn ask_answers_in_a_terminal() {
    let api = Api::start().await;
    api.script(vec![says("Chaos damage.")]).await;
    let mut ask = pob::command();
    ask.args(["ask", "what", "is", "wrong?", "--build"]).arg(sample("poe1"));
    let (succeeded, output) = run(&mut ask);
    assert!(succeeded && output.contains("Chaos resistance is negative"), "{output}");
    ask.env("POB_MCP_OFFLINE", "0").env("POB_MCP_MIRROR", api.0.uri()).env("ANTHROPIC_BASE_URL", api.0.uri());
    let (succeeded, output) = run(ask.env("ANTHROPIC_API_KEY", format!("\"{KEY}\"\r\n")));
    assert!(succeeded && output.starts_with("Chaos damage."), "{output}");
}

async fn a_server_uses_the_key_only_when_told_to() {
    let api = Api::start().await;
    api.script(vec![says("Plenty.")]).await;
    for (consent, requests) in [("", 0), ("${user_config.ask}", 0), ("1", 1)] {
        let mut command = pob::command();
        command.env_remove("POB_MCP_OFFLINE").env("POB_MCP_MIRROR", api.0.uri()).env("POB_MCP_ASK_CLAUDE", consent);
        let mut server = Process::start(command.env("ANTHROPIC_API_KEY", KEY).env("ANTHROPIC_BASE_URL", api.0.uri()));
        server.call("load_build", json!({ "source": sample("poe1") })).unwrap();
        let answer = server.call("natural_language_query", json!({ "question": "How much life do I have?" })).unwrap();
        assert_eq!((api.bodies().await.len(), answer.contains("--ask-claude")), (requests, requests == 0), "{answer}");
    }
}

async fn thinking_has_room_and_an_answer_lost_to_it_is_explained() {
    let api = Api::start().await;
    api.script(vec![message("max_tokens", json!([{ "type": "thinking", "thinking": "", "signature": "s" }]))]).await;
    let (session, question) = api.session(|_| {}).await;
    assert!(session.error("natural_language_query", question).await.contains("used up its tokens on thinking"));
    assert!(api.bodies().await[0]["max_tokens"].as_u64().unwrap() >= 16_000);
}
