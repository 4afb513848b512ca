use serde_json::json;

use super::*;
use crate::support::assert_same_stats;

tests![
    gems_come_and_go,
    gem_edits_are_refused_with_the_alternatives,
    groups_come_and_go_around_the_main_one,
    the_main_skill_and_how_it_is_used,
    granted_skills_come_and_go_with_their_item,
    poe2_stat_sets_spectres_and_support_rules,
];

async fn gems_come_and_go() {
    let session = Session::on(sample("poe1")).await;
    let stats = session.stats().await;
    let removed = apply(&session, json!([{ "op": "remove_gem", "gem": "spell echo support" }])).await;
    assert!(gain(&removed, "Speed") < 0.0);

    let useless = apply(&session, json!([{ "op": "add_gem", "group": 1, "gem": "Multistrike" }])).await;
    says(&useless["new_warnings"], "Multistrike in group 1 has no effect");
    let edits = json!([{ "op": "replace_gem", "group": "Arc", "gem": 5, "with": "Spell Echo", "level": 18 }]);
    apply(&session, edits).await;
    assert_same_stats(&session.stats().await, &stats, "with the same gems");

    let better = apply(&session, json!([{ "op": "set_gem", "gem": "Arc", "level": 20, "quality": 20 }])).await;
    assert!(gain(&better, "DPS") > 0.0);
    says(&better["notes"], "Arc 20/20");
    let aura_off = preview(&session, json!([{ "op": "set_gem", "gem": "Wrath", "enabled": false }])).await;
    assert_eq!(gain(&aura_off, "ManaUnreserved"), 493.0);
    let crowded = ["Efficacy", "Innervate"].map(|gem| json!({ "op": "add_gem", "gem": gem }));
    says(&preview(&session, json!(crowded)).await["new_warnings"], "in Body Armour has 5 sockets for 7 gems");
}

async fn gem_edits_are_refused_with_the_alternatives() {
    let session = Session::on(sample("poe1")).await;
    for (edit, words) in [
        (json!({ "op": "add_gem", "gem": "Spel Echo Support" }), "Closest: Spell Echo"),
        (json!({ "op": "add_gem", "group": 9, "gem": "Efficacy" }), "group 1 (Arc), group 2 (Wrath)"),
        (json!({ "op": "remove_gem", "group": 1, "gem": "Wrath" }), "Gems: 1 Arc, 2 Spell Echo"),
        (json!({ "op": "replace_gem", "gem": "Arc", "with": "Ark" }), "No gem is named"),
        (json!({ "op": "set_gem", "gem": "Arc", "level": 99 }), "no level 99"),
        (json!({ "op": "create_socket_group", "gems": ["Arc"], "slot": "Flask 1" }), "no slot that holds gems"),
        (json!({ "op": "delete_socket_group", "group": "Cyclone" }), "no socket group or skill"),
        (json!({ "op": "set_group_enabled", "group": 2 }), "Give `enabled`"),
        (json!({ "op": "set_main_skill", "skill": "Cyclone" }), "no socket group or skill"),
        (json!({ "op": "set_main_skill", "mines": 3 }), "Arc is not a mine"),
        (json!({ "op": "set_main_skill", "minion": "Zombie" }), "Arc has no minion"),
    ] {
        refuses(&session, json!([edit]), words).await;
    }
}

async fn groups_come_and_go_around_the_main_one() {
    let session = Session::on(sample("poe1")).await;
    let gems = json!(["Spark", { "name": "Faster Casting", "level": 5, "quality": 10 }]);
    let edits = json!([
        { "op": "create_socket_group", "gems": gems, "slot": "weapon 1", "set_main": true },
        { "op": "delete_socket_group", "group": "Boots" },
        { "op": "set_group_enabled", "group": "Wrath", "enabled": false },
    ]);
    let report = apply(&session, edits).await;
    says(&report["notes"], "before, that of Arc; after, that of Spark");
    assert_eq!(gain(&report, "ManaUnreserved"), 493.0);
    let skills = read(&session, "get_skills").await;
    assert_eq!(skills["main_skill"]["group"], 4);
    assert_eq!(skills["groups"][3]["slot"], "Weapon 1");
    assert_eq!(column(&skills["groups"][3]["gems"], "level"), [20, 5]);

    let both = [1, 4].map(|group| json!({ "op": "set_group_enabled", "group": group, "full_dps": true }));
    let full = preview(&session, json!(both)).await;
    assert!(full["basis"].as_str().unwrap().contains("the sum of Arc, Spark"), "{full}");
    let deleted = apply(&session, json!([{ "op": "delete_socket_group", "group": 4 }])).await;
    says(&deleted["notes"], "The main skill is now in group 1 (Arc)");
}

async fn the_main_skill_and_how_it_is_used() {
    let session = Session::on(sample("poe1")).await;
    let groups = ["Vaal Blade Vortex", "Winter Orb", "Stormblast Mine", "Raise Spectre"];
    let mut edits = groups.map(|gem| json!({ "op": "create_socket_group", "gems": [gem] })).to_vec();
    edits.push(json!({ "op": "set_main_skill", "skill": "Blade Vortex", "part": "10" }));
    apply(&session, json!(edits)).await;
    let main = read(&session, "get_skills").await["main_skill"].take();
    assert_eq!([&main["name"], &main["part"]], ["Blade Vortex", "10 Blades"]);
    refuses(&session, json!([{ "op": "set_main_skill", "part": "many" }]), "Choices: 0 Blades; 5 Blades").await;

    for (skill, field) in [("Winter Orb", "stages"), ("Stormblast Mine", "mines")] {
        let arguments = json!({
            "given": [{ "op": "set_main_skill", "skill": skill, field: 1 }],
            "edits": [{ "op": "set_main_skill", field: 8 }],
        });
        assert!(gain(&session.call("compare_changes", arguments).await, "DPS") > 0.0, "{field}");
    }

    let spectre = json!({ "op": "set_main_skill", "group": 8, "spectre": "frost sentinel", "minion_skill": "Split" });
    assert!(apply(&session, json!([spectre])).await["basis"].as_str().unwrap().contains("Minion.CombinedDPS"));
    let main = read(&session, "get_skills").await["main_skill"].take();
    assert_eq!([&main["minion"], &main["minion_skill"]], ["Frost Sentinel", "Split Ice Spear"]);
}

async fn granted_skills_come_and_go_with_their_item() {
    let session = Session::on(sample("poe1")).await;
    let edits = json!([
        { "op": "equip_unique", "name": "The Whispering Ice", "slot": "Weapon 1" },
        { "op": "set_main_skill", "skill": "Icestorm" },
        { "op": "create_socket_group", "gems": ["Spark"] },
        { "op": "create_socket_group", "gems": ["Fireball"] },
    ]);
    let report = apply(&session, edits).await;
    says(&report["notes"], "Newly granted, in a socket group of its own: Icestorm");
    assert!(report["basis"].as_str().unwrap().contains("Main skill: Icestorm"));
    refuses(&session, json!([{ "op": "add_gem", "gem": "Efficacy" }]), "in the slot Weapon 1").await;

    let edits = json!([{ "op": "set_main_skill", "skill": "Spark" }, { "op": "unequip_slot", "slot": "Weapon 1" }]);
    says(&apply(&session, edits).await["notes"], "No longer granted: Icestorm");
    assert_eq!(read(&session, "get_skills").await["main_skill"]["name"], "Spark");
}

async fn poe2_stat_sets_spectres_and_support_rules() {
    let session = Session::on(sample("poe2")).await;
    refuses(&session, json!([{ "op": "add_gem", "gem": "Rapid Casting" }]), "Closest: Rapid Casting I,").await;
    assert!(gain(&apply(&session, json!([{ "op": "set_main_skill", "stat_set": "cold" }])).await, "DPS") != 0.0);
    assert_eq!(read(&session, "get_skills").await["main_skill"]["part"], "Cold-Infused");

    let supports = ["Rapid Casting I", "Unleash", "Pierce I", "Controlled Destruction"];
    let crowded = preview(&session, json!(supports.map(|gem| json!({ "op": "add_gem", "gem": gem })))).await;
    assert!(
        crowded["answer"].as_str().unwrap().starts_with("Loses 1 gem of Spark, as a skill has room for 5 supports.")
    );
    says(&crowded["new_warnings"], "superseded by another support");

    for (gem, minion) in [("Spectre", "Powered Zealot"), ("Companion", "Quill Crab")] {
        let edits = json!([
            { "op": "create_socket_group", "gems": [gem] },
            { "op": "set_main_skill", "skill": gem, "minion": minion },
        ]);
        assert!(gain(&apply(&session, edits).await, "SpiritUnreserved") < 0.0, "{gem}");
        assert_eq!(read(&session, "get_skills").await["main_skill"]["minion"], minion);
    }
}
