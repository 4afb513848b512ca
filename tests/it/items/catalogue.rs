use serde_json::{Value, json};

use super::{apply, has};
use crate::support::{Session, sample};

tests![every_tool_answers_for_both_games, a_path_cost_is_what_allocating_takes, what_is_not_there_is_an_error];

async fn every_tool_answers_for_both_games() {
    let session = Session::warm();
    for (game, tool, mut arguments, expected) in [
        ("poe1", "list_classes", json!({}), "Elementalist"),
        ("poe2", "list_classes", json!({}), "Stormweaver"),
        ("poe1", "list_ascendancy_notables", json!({ "ascendancy": "juggernaut" }), "Unbreakable"),
        ("poe2", "list_ascendancy_notables", json!({ "ascendancy": "Titan" }), "Hulking Form"),
        ("poe1", "list_keystones", json!({}), "Chaos Inoculation"),
        ("poe2", "list_keystones", json!({}), "Giant's Blood"),
        ("poe1", "find_passive_nodes", json!({ "query": "oak hart" }), "Heart of Oak"),
        ("poe1", "list_mastery_effects", json!({ "query": "life mastery" }), "to maximum Life"),
        ("poe1", "search_gems", json!({ "query": "ARC" }), "\nArc | skill"),
        ("poe2", "search_gems", json!({ "query": "thunder herald" }), "Herald of Thunder"),
        ("poe1", "search_uniques", json!({ "query": "watchers eye anger" }), "while affected by Anger"),
        ("poe2", "search_uniques", json!({ "query": "hedhunter", "type": "belt" }), "Heavy Belt"),
        ("poe1", "search_item_bases", json!({ "query": "energy shield helmet" }), "Hubris Circlet"),
        ("poe1", "list_item_mods", json!({ "base": "hubris circlet" }), "IncreasedLife9 | prefix"),
        ("poe2", "list_item_mods", json!({ "base": "Jade Tiara", "query": "iron rune" }), "Greater Iron Rune"),
        ("poe1", "list_cluster_jewel_options", json!({ "query": "fettle" }), "affliction_maximum_life"),
        ("poe1", "search_items", json!({ "query": "tabla rasa" }), "Tabula Rasa | unique"),
    ] {
        arguments["game"] = json!(game);
        let text = session.reply(tool, arguments).await.text;
        has(&text, expected);
        assert!(text.len() < 4500, "{tool} gave {} bytes", text.len());
    }
}

async fn a_path_cost_is_what_allocating_takes() {
    let session = Session::on(sample("poe1")).await;
    let used = || async { session.call("get_passive_tree", json!({})).await["points"]["used"].as_u64().unwrap() };
    let find =
        || async { session.call("list_keystones", json!({ "query": "iron reflexes" })).await["nodes"][0].take() };
    let (before, keystone): (_, Value) = (used().await, find().await);
    apply(&session, json!({ "op": "allocate_node", "node": keystone["id"] })).await;
    assert_eq!(keystone["cost"], used().await - before);
    assert_eq!(find().await["cost"], 0);
}

async fn what_is_not_there_is_an_error() {
    let session = Session::warm();
    for (tool, arguments, reason) in [
        ("search_gems", json!({ "query": "qqqq", "game": "poe1" }), "No gem matches"),
        ("list_item_mods", json!({ "base": "Hubris Circle", "game": "poe1" }), "Closest: Hubris Circlet"),
        ("list_item_mods", json!({ "base": "Iron Ring", "source": "eater", "game": "poe1" }), "Its sources: explicit"),
        ("list_ascendancy_notables", json!({ "ascendancy": "Jugernaut", "game": "poe1" }), "Closest: Juggernaut"),
        ("list_cluster_jewel_options", json!({ "game": "poe2" }), "Only Path of Exile 1"),
        ("list_mastery_effects", json!({ "game": "poe2" }), "no masteries"),
    ] {
        has(&session.error(tool, arguments).await, reason);
    }
}
