use serde_json::json;

use super::*;
use crate::support::{assert_same_stats, shared};

tests![
    a_new_loadout_leaves_the_earlier_ones_whole,
    every_kind_of_set_is_added_switched_renamed_and_deleted,
    set_edits_are_refused_with_the_alternatives,
    a_loadout_switches_tree_gear_gems_and_config_together,
    swapping_weapons_takes_the_other_set_in_hand;
    shared: a_guides_loadout_equals_the_file_saved_at_that_stage,
];

const KINDS: [&str; 4] = ["tree_spec", "item_set", "skill_set", "config_set"];

/// One operation for each kind of set.
fn each(verb: &str, arguments: &Value) -> Vec<Value> {
    let edit = |kind| {
        let mut edit = arguments.clone();
        edit["op"] = json!(format!("{verb}_{kind}"));
        edit
    };
    KINDS.map(edit).to_vec()
}

/// The names of each kind of set, the active one starred.
async fn listed(session: &Session) -> Vec<String> {
    let mut lists = vec![read(session, "get_skills").await["skill_sets"].take()];
    for tool in ["list_tree_specs", "list_item_sets", "list_config_sets"] {
        lists.push(read(session, tool).await["sets"].take());
    }
    let name =
        |row: &Value| format!("{}{}", row["name"].as_str().unwrap(), if row["active"] == true { "*" } else { "" });
    lists.iter().map(|rows| rows.as_array().unwrap().iter().map(name).collect::<Vec<_>>().join(" ")).collect()
}

async fn every_kind_of_set_is_added_switched_renamed_and_deleted() {
    for game in ["poe1", "poe2"] {
        let session = Session::on(sample(game)).await;
        let stats = session.stats().await;
        let edits = [
            each("rename", &json!({ "id": 1, "new_name": "A<&>" })),
            each("add", &json!({ "name": "Copy" })),
            each("add", &json!({ "name": "Empty", "copy": false })),
            each("switch", &json!({ "name": "copy" })),
        ];
        apply(&session, json!(edits.concat())).await;
        assert_eq!(listed(&session).await, ["A<&> Copy* Empty"; 4], "{game}");
        assert_same_stats(&session.stats().await, &stats, "in the copies");

        let empty = preview(&session, json!(each("switch", &json!({ "name": 3 })))).await;
        assert_eq!(empty["points"]["used"], 0);
        says(&empty["new_warnings"], "no main skill");

        apply(&session, json!(each("delete", &json!({ "name": "Copy" })))).await;
        assert_eq!(listed(&session).await, ["A<&>* Empty"; 4], "{game}");
        assert_same_stats(&session.stats().await, &stats, "in the originals");
    }
}

async fn set_edits_are_refused_with_the_alternatives() {
    let session = Session::warm();
    session.call("new_build", json!({ "game": "poe1" })).await;
    for (verb, arguments, words) in [
        ("add", json!({ "name": "default" }), "There already is a"),
        ("switch", json!({ "name": "Maps" }), r#"The build has: 1 "Default""#),
        ("rename", json!({ "name": 1, "new_name": " " }), "A name needs"),
        ("delete", json!({ "name": 1 }), "a build needs one"),
    ] {
        for edit in each(verb, &arguments) {
            refuses(&session, json!([edit]), words).await;
        }
    }
    refuses(&session, json!([{ "op": "switch_loadout", "name": "Maps" }]), "no loadout").await;
    refuses(&session, json!([{ "op": "swap_weapons", "slot": 1 }]), "Accepted: none").await;
    let far = json!([{ "op": "add_tree_spec", "name": "Far", "nodes": ["Heart of Oak"] }]);
    refuses(&session, far, "would not connect to 1 passive: Heart of Oak").await;
}

async fn a_loadout_switches_tree_gear_gems_and_config_together() {
    let session = Session::on(sample("poe1")).await;
    let stats = session.stats().await;
    let mut edits = each("rename", &json!({ "name": 1, "new_name": "Maps" }));
    edits.extend([
        json!({ "op": "add_tree_spec", "name": "Act 1 {a}", "nodes": [57264, 37569] }),
        json!({ "op": "add_item_set", "name": "Rags {a}", "copy": false }),
        json!({ "op": "add_config_set", "name": "Trash {a}", "values": { "enemyIsBoss": "None", "enemyLevel": 75 } }),
        json!({ "op": "add_skill_set", "name": "First gems {a}", "copy": false, "activate": true }),
        json!({ "op": "create_socket_group", "gems": ["Clarity"] }),
        json!({ "op": "create_socket_group", "gems": ["Freezing Pulse", "Arcane Surge"] }),
        json!({ "op": "switch_skill_set", "name": "Maps" }),
    ]);
    apply(&session, json!(edits)).await;
    assert_same_stats(&session.stats().await, &stats, "before the switch");

    apply(&session, json!([{ "op": "switch_loadout", "name": "Act 1" }])).await;
    let summary = read(&session, "get_build_summary").await;
    assert_eq!(summary["points"]["used"], 2);
    assert_eq!([&summary["main_skill"]["name"], &summary["enemy"]], ["Freezing Pulse", "Normal monster, level 75"]);
    assert_eq!(read(&session, "get_items").await["items"], json!([]));

    apply(&session, json!([{ "op": "switch_loadout", "loadout": "maps" }])).await;
    assert_same_stats(&session.stats().await, &stats, "after switching back");
}

async fn swapping_weapons_takes_the_other_set_in_hand() {
    let session = Session::on(sample("poe1")).await;
    let stats = session.stats().await;
    let swap = json!([{ "op": "swap_weapons" }]);
    assert_eq!(gain(&apply(&session, swap.clone()).await, "EffectiveBlockChance"), -23.0);
    apply(&session, swap).await;
    assert_same_stats(&session.stats().await, &stats, "after swapping back");
}

async fn a_guides_loadout_equals_the_file_saved_at_that_stage() {
    let path = shared("large/guide-deadeye.xml");
    let session = Session::on(&path).await;
    apply(&session, json!([{ "op": "switch_loadout", "name": "Starter" }])).await;
    assert!(listed(&session).await.iter().all(|names| names.contains("Starter*")));
    let switched = session.stats().await;

    let mut text = std::fs::read_to_string(path).unwrap();
    for (attribute, id) in [("activeSpec", 3), ("activeItemSet", 1), ("activeSkillSet", 1), ("activeConfigSet", 1)] {
        let pattern = regex_lite::Regex::new(&format!(r#"{attribute}="\d+""#)).unwrap();
        text = pattern.replace(&text, format!(r#"{attribute}="{id}""#)).into_owned();
    }
    session.load(text).await;
    assert_same_stats(&switched, &session.stats().await, "the Starter stage");
}

async fn a_new_loadout_leaves_the_earlier_ones_whole() {
    for names in [["Early", "Late"], ["Early {1}", "Late {2}"]] {
        let session = Session::on(sample("poe1")).await;
        let trees = json!([
            { "op": "rename_tree_spec", "name": "1", "new_name": names[0] },
            { "op": "add_tree_spec", "name": names[1], "activate": true },
            { "op": "allocate_node", "node": "61419" },
        ]);
        apply(&session, trees).await;
        let late = session.stats().await;
        apply(&session, json!([{ "op": "add_loadout", "name": "Bare" }, { "op": "unequip_slot", "slot": "Helmet" }]))
            .await;
        assert!(session.stat("Life").await < late["Life"].as_f64().unwrap());
        apply(
            &session,
            json!([{ "op": "switch_loadout", "name": names[0] }, { "op": "switch_loadout", "name": names[1] }]),
        )
        .await;
        crate::support::assert_same_stats(&session.stats().await, &late, names[1]);
        refuses(&session, json!([{ "op": "add_loadout", "name": "bare" }]), "already is").await;
    }
}
