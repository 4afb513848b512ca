//! No one call stops the server, or leaves a build that cannot be saved.

use std::fs;

use serde_json::{Value, json};

use crate::support::copy::PobCopy;
use crate::support::process::Process;
use crate::support::{Session, pob, sample};

tests![
    a_build_past_a_limit_is_refused_whether_loaded_or_edited,
    blank_space_costs_nothing,
    choosing_the_main_skill_takes_no_calculation,
    a_slow_batch_stops_between_edits,
    two_scans_of_different_builds_seldom_swap_them,
    no_number_is_too_large_for_an_argument,
];

fn xml() -> String {
    fs::read_to_string(sample("poe1")).unwrap()
}

fn with_notes(notes: &str) -> String {
    xml().replace("<Notes>", &format!("<Notes>{notes}"))
}

async fn a_build_past_a_limit_is_refused_whether_loaded_or_edited() {
    let session = Session::on(sample("poe1")).await;
    let group = |gems: usize| format!("<Skill>{}</Skill>", "<Gem nameSpec=\"Arc\"/>".repeat(gems));
    for (place, addition, limit) in [
        ("</SkillSet>", group(1).repeat(900), "100 socket groups in one skill set"),
        ("</SkillSet>", group(31), "30 gems in one socket group"),
        ("</SkillSet>", group(30).repeat(9), "250 gems in one skill set"),
        ("</Items>", "<ItemSet/>".repeat(201), "200 sets of one kind"),
        ("</Item>", "+1 to Strength\n".repeat(20_000), "bytes of text in one item"),
        ("</Notes>", "&#32;".repeat(2_001), "2000 blank characters"),
    ] {
        let source = xml().replacen(place, &format!("{addition}{place}"), 1);
        let error = session.error("load_build", json!({ "source": source })).await;
        assert!(error.contains(limit), "{error}");
    }
    let create = |gems: usize| json!({ "op": "create_socket_group", "gems": vec!["Arc"; gems] });
    for (edits, limit) in [
        (vec![create(1); 900], "at most 100 socket groups"),
        (vec![create(30); 9], "250 gems"),
        (vec![json!({ "op": "set_notes", "text": format!("a{}b", " ".repeat(4_000)) })], "2000 blank characters"),
    ] {
        let error = session.error("apply_changes", json!({ "edits": edits })).await;
        assert!(error.contains(limit), "{error}");
    }
}

async fn blank_space_costs_nothing() {
    // PoB's own reader would run into the watchdog on each of these.
    let session = Session::on(xml().replace("<Gem ", &format!("{}<Gem ", " ".repeat(1_900)))).await;
    let spaced = format!("a{}", " ".repeat(1_999)).repeat(400);
    for (text, kept) in [(spaced.as_str(), true), (&"\n".repeat(4_000), false)] {
        session.call("apply_changes", json!({ "edits": [{ "op": "set_notes", "text": text }] })).await;
        session.load(session.code().await).await;
        assert_eq!(session.call("get_notes", json!({})).await["notes"] != "", kept);
    }
}

/// A PoB that counts its loads and its calculations, and has the counts for the build's notes.
async fn counting() -> PobCopy {
    let copy = PobCopy::new().await;
    copy.patch("Classes/CalcsTab.lua", |source| {
        source
            + "\nlocal calculate = CalcsTabClass.BuildOutput
            function CalcsTabClass:BuildOutput() main.calculations = (main.calculations or 0) + 1 calculate(self) end"
    });
    copy.on_notes("main.loads = (main.loads or 0) + 1 xml[1] = main.loads .. ' ' .. (main.calculations or 0)");
    copy
}

async fn counts(session: &Session) -> Vec<u32> {
    session.load(sample("poe1")).await;
    let notes = session.call("get_notes", json!({})).await["notes"].take();
    notes.as_str().unwrap().split(' ').map(|count| count.parse().unwrap()).collect()
}

async fn choosing_the_main_skill_takes_no_calculation() {
    let copy = counting().await;
    let session = copy.session();
    let before = counts(&session).await;
    let choose = |index: usize| json!({ "op": "set_main_skill", "skill": (["Arc", "Flame Dash"][index % 2]) });
    session.call("apply_changes", json!({ "edits": (0..1_000).map(choose).collect::<Value>() })).await;
    assert_eq!(session.call("get_build_summary", json!({})).await["main_skill"]["name"], "Flame Dash");
    assert!(counts(&session).await[1] - before[1] < 10);
}

async fn two_scans_of_different_builds_seldom_swap_them() {
    let copy = counting().await;
    let session = copy.session();
    let (one, two) = (session.load(with_notes("one")).await, session.load(with_notes("two")).await);
    let scan = async |build: &Value| session.call("rank_uniques", json!({ "build": build["build"] })).await;
    let began = std::time::Instant::now();
    tokio::join!(scan(&one), scan(&two));
    // Turns grow to five seconds, so a slower machine has more of them. A turn for each slice is five a second.
    let most = 14 + began.elapsed().as_secs() as u32 / 2;
    let loads = counts(&session).await[0];
    assert!(loads <= most, "{loads} loads, and {most} are allowed");
}

async fn a_slow_batch_stops_between_edits() {
    let mut server = Process::start(pob::command().env("POB_MCP_ENGINE_TIMEOUT_S", "12").args(["--workers", "1"]));
    // Full DPS has each of them calculated after every edit.
    let many = r#"<Skill enabled="true" includeInFullDPS="true"><Gem nameSpec="Arc" level="1" quality="0"/></Skill>"#
        .repeat(30);
    server
        .call("load_build", json!({ "source": xml().replace("</SkillSet>", &format!("{many}</SkillSet>")) }))
        .unwrap();
    let pair = [json!({ "op": "set_level", "level": 80 }), json!({ "op": "set_main_skill", "group": "1" })];
    let error = server.call("apply_changes", json!({ "edits": pair.iter().cycle().take(1_000).collect::<Vec<_>>() }));
    assert!(error.unwrap_err().contains("of its 1000 edits. Send several batches. The build is unchanged."));
    assert!(server.call("get_build_summary", json!({})).unwrap().contains("level: 75"));
}

async fn no_number_is_too_large_for_an_argument() {
    let mut server = Process::start(pob::command().args(["--workers", "1"]));
    server.call("load_build", json!({ "source": sample("poe1") })).unwrap();
    let tools = server.request("tools/list", json!({}))["result"]["tools"].take();
    let mut tried = 0;
    for tool in tools.as_array().unwrap() {
        let (name, fields) = (tool["name"].as_str().unwrap(), tool["inputSchema"]["properties"].as_object().unwrap());
        for field in ["limit", "offset", "radius"].into_iter().filter(|field| fields.contains_key(*field)) {
            let usual = [("stat", json!("Life")), ("time_limit_s", json!(0.2)), ("query", json!("life"))];
            let mut arguments: serde_json::Map<_, _> = usual
                .into_iter()
                .filter(|(key, _)| fields.contains_key(*key))
                .map(|(key, value)| (key.into(), value))
                .collect();
            for number in [u64::from(u32::MAX), u64::MAX] {
                arguments.insert(field.into(), json!(number));
                let text = server.call(name, arguments.clone().into()).unwrap_or_else(|error| error);
                assert!(!text.contains("hit a bug") && !text.contains("hit an error"), "{name} {field}: {text}");
                tried += 1;
            }
        }
    }
    assert!(tried > 30);
}
