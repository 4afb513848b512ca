//! Where `plan_leveling` says that gems come from.

use serde_json::json;

use super::{Services, assert_says, ok};
use crate::support::project;

tests![; shared: a_stage_has_only_gems_that_its_class_can_get_by_then];

const FOLDER: &str =
    "raw.githubusercontent.com/HeartofPhos/exile-leveling/e9a248c4a452f58da6e0f30751b20072ad3276cd/common/data/json";

async fn a_stage_has_only_gems_that_its_class_can_get_by_then() {
    let services = Services::start().await;
    for name in ["quests.json", "characters.json"] {
        let text = std::fs::read_to_string(project(&format!("../shared/reference/samples/levelling/{name}"))).unwrap();
        services.answer(&format!("{FOLDER}/{name}"), ok(text)).await;
    }
    let session = services.session(|_| {});
    session.call("new_build", json!({ "game": "poe1", "class": "Witch", "level": 90 })).await;
    let edits = json!([
        { "op": "create_socket_group", "gems": ["Ball Lightning"] },
        { "op": "allocate_node", "node": "Heart of Thunder" },
    ]);
    session.call("apply_changes", json!({ "edits": edits })).await;

    let plan = session.call("plan_leveling", json!({ "levels": [4, 90] })).await;
    assert_says(&plan["answer"], "Switch to Ball Lightning by level 90; the gem needs level 28.");
    assert_says(&plan["notes"], "exile-leveling");
    let [first, last] = [0, 1].map(|stage| &plan["stages"][stage]);
    assert_says(&last["gems_from"], "Ball Lightning: Maramoa gives it for Sever the Right Hand (act 3)");
    assert!(first["links"][0].to_string().contains(", "), "the link has no support: {first}");
    let gems: usize = first["links"].as_array().unwrap().iter().map(|link| link.to_string().split(", ").count()).sum();
    assert!(gems >= 2 && first["gems_from"].to_string().matches("(act 1)").count() == gems, "{first}");
}
