use serde_json::{Value, json};
use tempfile::TempDir;

use super::{Advice, Services, assert_says, check_failures, ok};
use crate::support::{Session, sample};

tests![
    an_uploaded_build_loads_from_its_link,
    an_upload_has_the_notes_only_if_asked,
    poe_ninja_is_not_asked_without_its_permission,
    an_upload_says_what_to_do_when_the_service_fails,
    a_link_says_what_to_do_when_the_service_fails,
    a_planner_file_keeps_ascendancy_and_gems,
    a_plan_gives_its_last_stage_its_uniques_and_its_advice,
];

async fn an_uploaded_build_loads_from_its_link() {
    let services = Services::start().await;
    services.answer("pobb.in/pob/", ok("abcdefghijkl")).await;
    let session = services.session(|_| {});
    let own = session.load(sample("poe1")).await;
    assert!(services.requests().await.is_empty());
    let link = session.call("export_build", json!({ "format": "link" })).await["link"].take();
    assert_eq!(link, "https://pobb.in/abcdefghijkl");

    services.answer("pobb.in/abcdefghijkl/raw", ok(String::from_utf8_lossy(&services.requests().await[0].body))).await;
    assert_eq!(session.load(link.as_str().unwrap()).await["dps"], own["dps"]);

    let read_only = services.session(|settings| settings.read_only = true);
    read_only.load(sample("poe1")).await;
    assert_says(read_only.error("export_build", json!({ "format": "link" })).await, "read-only");
    assert_eq!(services.requests().await.len(), 2);
}

async fn an_upload_says_what_to_do_when_the_service_fails() {
    let advice = Advice { not_found: "another `site`", forbidden: "another `site`", changed: "another `site`" };
    check_failures("export_build", json!({ "format": "link" }), Some(&sample("poe1")), advice).await;
}

async fn a_link_says_what_to_do_when_the_service_fails() {
    let advice =
        Advice { not_found: "Check the link", forbidden: "paste the build code", changed: "paste the build code" };
    check_failures("load_build", json!({ "source": "pobb.in/abcde" }), None, advice).await;
}

async fn a_planner_file_keeps_ascendancy_and_gems() {
    let (session, folder) = (Session::on(sample("poe1")).await, TempDir::new().unwrap());
    assert_says(session.error("export_build", json!({ "format": "planner" })).await, "Only Path of Exile 2");
    let own = session.load(sample("poe2")).await;
    let path = folder.path().join("mine.build");
    let exported = session.call("export_build", json!({ "format": "planner", "path": path })).await;
    let plan: Value = serde_json::from_slice(&std::fs::read(&path).unwrap()).unwrap();
    assert_says(&plan["skills"][0]["id"], "Metadata/Items/Gem");
    assert_eq!(plan["inventory_slots"][0]["inventory_id"], "Weapon1");

    let planned = session.load(&path).await;
    assert_eq!((&planned["ascendancy"], &planned["main_skill"]), (&own["ascendancy"], &own["main_skill"]));
    if plan["passives"] == json!([]) {
        assert_says(&exported["notes"], "lacks the game's own ids for passives");
    } else {
        assert_eq!(planned["points"]["used"], own["points"]["used"]);
    }
}

async fn a_plan_gives_its_last_stage_its_uniques_and_its_advice() {
    let skill = |name: &str, interval| json!({ "id": format!("Metadata/Items/Gems/SkillGem{name}"), "level_interval": interval });
    let plan = json!({
        "name": "Zoë's plan", "ascendancy": "Warrior1", "passives": ["no_such_passive"],
        "skills": [skill("Earthquake", [1, 30]), skill("Spark", [31, 100]), skill("Future", [31, 100])],
        "inventory_slots": [
            { "inventory_id": "Helm1", "unique_name": "Goldrim" },
            { "inventory_id": "Ring1", "additional_text": "<red>{Life & <b>{resistances}}" },
        ],
    });
    let session = Session::warm();
    let summary = session.load(plan.to_string()).await;
    assert_eq!((&summary["ascendancy"], &summary["main_skill"]["name"]), (&json!("Titan"), &json!("Spark")));
    for words in ["SkillGemFuture", "only while levelling", "passive"] {
        assert_says(&summary["warnings"], words);
    }
    assert_says(session.call("get_items", json!({})).await, "Goldrim");
    let notes = session.call("get_notes", json!({})).await;
    assert_says(&notes, "Ring1: Life & resistances");
    assert_says(&notes, "Zoë's plan");
}

async fn an_upload_has_the_notes_only_if_asked() {
    let services = Services::start().await;
    services.answer("pobb.in/pob/", ok("abcdefghijkl")).await;
    let session = services.session(|_| {});
    session.load(sample("poe1")).await;
    for include_notes in [None, Some(true)] {
        session.call("export_build", json!({ "format": "link", "include_notes": include_notes })).await;
        let uploaded = Session::on(String::from_utf8(services.requests().await.pop().unwrap().body).unwrap()).await;
        assert_eq!(uploaded.call("get_notes", json!({})).await["notes"] != "", include_notes.is_some());
    }
}

async fn poe_ninja_is_not_asked_without_its_permission() {
    let services = Services::start().await;
    let session = services.session(|_| {});
    session.load(sample("poe1")).await;
    let character = "pob://poeninja/overview/code?account=A-1234&name=B&overview=mirage&type=exp";
    for source in ["https://poe.ninja/poe1/pob/1f", "pob2://poeninja/1f", character] {
        let error = session.error("load_build", json!({ "source": source })).await;
        assert_says(error, "Copy the Path of Building code from that page");
    }
    assert_says(
        session.error("export_build", json!({ "format": "link", "site": "poeninja" })).await,
        "--ninja-permission",
    );
    assert!(services.requests().await.is_empty());

    services.answer("poe.ninja/poe1/pob/raw/1f", ok(session.code().await)).await;
    services.session(|settings| settings.online.ninja_permission = true).load("poe.ninja/pob/1f").await;
}
