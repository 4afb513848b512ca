use serde_json::json;

use super::{apply, has, refuses, worn};
use crate::support::{Session, sample};

tests![both_modifiers_of_a_watchers_eye_survive_export, cluster_jewels, timeless_jewels];

const LARGE_SOCKET: u32 = 55190;
const TEMPLAR_SOCKET: u32 = 26196;

async fn both_modifiers_of_a_watchers_eye_survive_export() {
    let session = Session::on(sample("poe1")).await;
    let variants = ["wrath penetrates", "+(30-50)% to Critical Strike Multiplier while affected by Anger"];
    let eye = json!({ "op": "equip_unique", "name": "Watcher's Eye", "slot": LARGE_SOCKET, "variants": variants });
    refuses(&session, eye.clone(), "is not allocated").await;
    apply(&session, json!([{ "op": "allocate_node", "node": LARGE_SOCKET }, eye])).await;
    session.load(session.code().await).await;
    let text = worn(&session, &format!("Jewel {LARGE_SOCKET}")).await;
    has(&text, "Lightning Resistance while affected by Wrath");
    has(&text, "+40% to Critical Strike Multiplier while affected by Anger");
    assert_eq!(text.matches("while affected by").count(), 2, "{text}");
}

async fn cluster_jewels() {
    let session = Session::on(sample("poe1")).await;
    let jewel = |count: u32, notables: &[&str]| {
        json!({ "op": "create_cluster_jewel", "socket": LARGE_SOCKET, "enchant": "12% increased Lightning Damage",
            "count": count, "notables": notables })
    };
    refuses(&session, jewel(13, &[]), "adds 8 to 12 passives").await;
    refuses(&session, jewel(8, &["Fettle"]), "cannot roll on a Large Cluster Jewel").await;
    refuses(&session, jewel(8, &["Doryani's Lesson", "Widespread Destruction"]), "cannot roll beside").await;
    let dps = session.stat("DPS").await;
    apply(&session, jewel(8, &["storm drinker", "Snowstorm", "Doryani's Lesson"])).await;
    let notables = session.call("get_passive_tree", json!({})).await["notables"].to_string();
    ["Storm Drinker", "Snowstorm", "Doryani's Lesson"].iter().for_each(|name| has(&notables, name));
    assert!(session.stat("DPS").await > dps * 1.1);
    has(&apply(&session, json!({ "op": "unequip_slot", "slot": LARGE_SOCKET })).await, "Storm Drinker");
}

async fn timeless_jewels() {
    let session = Session::on(sample("poe1")).await;
    let jewel = |conqueror: &str, seed: u32| json!({ "op": "equip_timeless", "conqueror": conqueror, "seed": seed });
    refuses(&session, jewel("Kaom", 12345), "No allocated socket").await;
    apply(&session, json!({ "op": "allocate_node", "node": TEMPLAR_SOCKET })).await;
    refuses(&session, jewel("Kaom", 5), "run from 10000 to 18000").await;
    refuses(&session, jewel("Cadiro", 2001), "in steps of 20").await;
    refuses(&session, jewel("Einhar", 12345), "Kaom").await;
    let strength = session.stat("Str").await;
    apply(&session, jewel("kaom", 12345)).await;
    has(&worn(&session, &format!("Jewel {TEMPLAR_SOCKET}")).await, "over 12345 warriors under Kaom");
    assert!(session.stat("Str").await > strength);
}
