//! What a proposal applies is what was shown.

use serde_json::{Value, json};

use super::{apply, column, read, xml};
use crate::support::{Session, sample};

tests![
    a_proposal_from_before_a_restart_is_refused,
    a_proposal_hits_the_previewed_target_or_is_refused,
    steps_are_applied_apart_and_only_once,
    an_optimiser_changes_no_other_tree_than_it_searched,
];

async fn a_proposal_from_before_a_restart_is_refused() {
    let propose = async |edit: Value| {
        let session = Session::fresh();
        session.load(sample("poe1")).await;
        (session.call("compare_changes", json!({ "edits": [edit] })).await["proposal"].take(), session)
    };
    let (old, _) = propose(json!({ "op": "add_custom_mod", "text": "+50 to maximum Life" })).await;
    let (_, restarted) = propose(json!({ "op": "reset_tree" })).await;
    assert!(restarted.error("apply_changes", json!({ "proposal": old })).await.starts_with("There is no proposal"));
}

async fn a_proposal_hits_the_previewed_target_or_is_refused() {
    let session = Session::on(sample("poe1")).await;
    let sets = ["add_tree_spec", "add_item_set", "add_skill_set", "add_config_set"];
    apply(&session, sets.map(|op| json!({ "op": op, "name": op })).into()).await;
    let propose = async |given: &Value, edit: &Value| {
        let arguments = json!({ "given": [given], "edits": [edit] });
        json!({ "proposal": session.call("compare_changes", arguments).await["proposal"] })
    };
    let delete = |group: &str| json!({ "op": "delete_socket_group", "group": group });
    let switch = |kind: &str| json!({ "op": format!("switch_{kind}"), "name": format!("add_{kind}") });
    let remove_gem = json!({ "op": "remove_gem", "gem": "2" });
    let ring = json!({ "op": "equip_item", "slot": "Ring 1", "text": "Rarity: NORMAL\nGold Ring" });
    let life = json!({ "op": "add_custom_mod", "text": "+50 to maximum Life" });
    for (given, edit) in [
        (delete("2"), delete("2")),
        (remove_gem.clone(), remove_gem.clone()),
        (json!({ "op": "set_main_skill", "skill": "Flame Dash" }), json!({ "op": "add_gem", "gem": "Arcane Surge" })),
        (switch("tree_spec"), json!({ "op": "deallocate_node", "node": 1031 })),
        (switch("item_set"), ring.clone()),
        (switch("skill_set"), delete("Wrath")),
        (switch("config_set"), life.clone()),
        (ring.clone(), json!({ "op": "unequip_slot", "slot": "Ring 1" })),
        (json!({ "op": "create_socket_group", "gems": ["Spark"] }), delete("Spark")),
    ] {
        let proposal = propose(&given, &edit).await;
        let refusal = session.error("apply_changes", proposal.clone()).await;
        assert!(refusal.contains("other `given` edits"), "{given}, {edit}: {refusal}");
        assert!(session.error("compare_changes", proposal.clone()).await.contains("other `given` edits"));
        session.call("compare_changes", json!({ "proposal": proposal["proposal"], "given": [given] })).await;
    }

    let boss = json!({ "op": "set_config", "key": "enemyIsBoss", "value": "Uber" });
    for (given, edit) in
        [(&boss, &remove_gem), (&switch("tree_spec"), &ring), (&ring, &life), (&delete("2"), &delete("Conductivity"))]
    {
        session.call("apply_changes", propose(given, edit).await).await;
    }
    let skills = read(&session, "get_skills").await;
    let groups = column(&skills["groups"], "name");
    assert!(groups.contains(&&json!("Wrath")) && !groups.contains(&&json!("Conductivity")), "{groups:?}");
}

async fn an_optimiser_changes_no_other_tree_than_it_searched() {
    let session = Session::on(sample("poe1")).await;
    apply(&session, json!([{ "op": "add_tree_spec", "name": "Boss" }])).await;
    let search = |given: Value| json!({ "points": 2, "max_calculations": 60, "given": [given] });
    let other_tree = search(json!({ "op": "switch_tree_spec", "name": "Boss" }));
    assert!(session.error("auto_allocate_passives", other_tree.clone()).await.contains("other `given` edits"));

    // The history keeps what a run assumed.
    let run = session.call("optimize_passive_tree", other_tree).await;
    let runs = session.call("get_history", json!({ "filter": run["build"] })).await["runs"].take();
    let reopened = session.call("get_history", json!({ "reopen": runs[0]["id"] })).await;
    for proposal in [&run["proposal"], &reopened["run"]["proposal"]] {
        assert!(session.error("apply_changes", json!({ "proposal": proposal })).await.contains("other `given` edits"));
    }

    let before = xml(&session).await;
    session
        .call("auto_allocate_passives", search(json!({ "op": "set_config", "key": "enemyIsBoss", "value": "Uber" })))
        .await;
    assert!(xml(&session).await != before && !xml(&session).await.contains("\"Uber\""));
}

async fn steps_are_applied_apart_and_only_once() {
    let session = Session::on(sample("poe1")).await;
    let life = session.stat("Life").await;
    let ring = |slot: &str, line: &str| json!({ "op": "create_rare", "slot": slot, "mods": [line] });
    let (edits, given) = (
        [ring("Ring 1", "+20 to Dexterity"), ring("Ring 2", "+500 to maximum Life")],
        [json!({ "op": "equip_unique", "name": "Kaom's Heart", "slot": "Body Armour" })],
    );
    let proposal = session.call("compare_changes", json!({ "edits": edits, "given": given })).await["proposal"].take();
    let only = |steps: &[u8]| json!({ "proposal": proposal, "steps": steps });
    let view = session.call("view_build", json!({ "proposal": proposal })).await;
    assert_eq!(column(&view["steps"], "place"), ["What the plan assumes", "Ring 1", "Ring 2"]);

    session.call("apply_changes", only(&[2])).await;
    let worn = session.call("get_items", json!({})).await["items"].to_string();
    assert!(
        session.stat("Life").await > life && !worn.contains("+20 to Dexterity") && !worn.contains("Kaom"),
        "{worn}"
    );
    assert!(session.error("apply_changes", only(&[1, 2])).await.contains("Step 2 has been applied"));
    assert!(session.error("apply_changes", only(&[3])).await.contains("1 (Ring 1), 2 (Ring 2)"));
    session.call("undo_last_change", json!({})).await;
    session.call("apply_changes", only(&[0, 2])).await;
    assert!(session.call("get_items", json!({})).await["items"].to_string().contains("Kaom"));
}
