use serde_json::json;

use super::*;
use crate::support::{assert_same_stats, shared};

tests![
    class_ascendancy_and_level,
    allocating_and_refunding_by_name,
    a_respec_is_one_edit_in_any_order,
    masteries_and_tattoos,
    a_reset_keeps_what_it_is_told_to,
    a_choice_has_one_option,
    attributes_and_weapon_sets;
    shared: players_trees_can_be_wiped_and_put_back,
];

async fn nodes(session: &Session) -> Vec<u64> {
    serde_json::from_value(read(session, "get_passive_tree").await["nodes"].take()).unwrap()
}

async fn class_ascendancy_and_level() {
    let session = Session::on(sample("poe1")).await;
    refuses(&session, json!([{ "op": "set_class", "class": "Wizard" }]), "Classes: Scion, Marauder").await;
    refuses(&session, json!([{ "op": "set_ascendancy", "ascendancy": "Ocultist" }]), "Closest: Occultist").await;
    refuses(&session, json!([{ "op": "set_ascendancy", "ascendancy": "Slayer" }]), "use set_class").await;
    refuses(&session, json!([{ "op": "set_level", "level": 101 }]), "between 1 and 100").await;

    let edits = json!([
        { "op": "set_ascendancy", "ascendancy": "occultist" },
        { "op": "set_ascendancy", "ascendancy": "Aul Bloodline" },
        { "op": "set_level", "level": 80 },
    ]);
    says(&apply(&session, edits).await["notes"], "Lost 6 passives: Shaper of Storms");
    let summary = read(&session, "get_build_summary").await;
    assert_eq!([&summary["ascendancy"], &summary["secondary_ascendancy"]], ["Occultist", "Aul Bloodline"]);
    assert_eq!([&summary["level"], &summary["points"]["used"]], [80, 58]);

    says(&apply(&session, json!([{ "op": "set_class", "class": "Ranger" }])).await["notes"], "Lost 58 passives");
    assert_eq!(read(&session, "get_build_summary").await["class"], "Ranger");
}

async fn allocating_and_refunding_by_name() {
    let session = Session::on(sample("poe1")).await;
    let stats = session.stats().await;
    refuses(&session, json!([{ "op": "allocate_node", "node": "Unstoppable" }]), "ascendancy Juggernaut").await;
    refuses(&session, json!([{ "op": "allocate_node", "node": "Basic Jewel Socket" }]), "36634 (2 points away)").await;
    refuses(&session, json!([{ "op": "allocate_node", "node": 36634, "weapon_set": 1 }]), "Only Path of Exile 2").await;
    refuses(&session, json!([{ "op": "deallocate_node", "node": "Heart of Oak" }]), "is not allocated").await;
    refuses(&session, json!([{ "op": "deallocate_node", "node": 54447 }]), "starting point").await;

    let old = nodes(&session).await;
    assert_eq!(apply(&session, json!([{ "op": "allocate_node", "node": 36634 }])).await["points_spent"], 2);
    let step = nodes(&session).await.into_iter().find(|id| !old.contains(id) && *id != 36634).unwrap();
    let report = apply(&session, json!([{ "op": "deallocate_node", "node": step }])).await;
    says(&report["notes"], "1 passive: Basic Jewel Socket (36634)");
    assert_same_stats(&session.stats().await, &stats, "after the refund");
}

async fn a_respec_is_one_edit_in_any_order() {
    let session = Session::on(sample("poe1")).await;
    let (old, stats) = (nodes(&session).await, session.stats().await);
    apply(&session, json!([{ "op": "allocate_node", "node": "Elemental Overload" }])).await;
    let added: Vec<_> = nodes(&session).await.into_iter().filter(|id| !old.contains(id)).collect();
    let swap = json!([{ "op": "allocate_path", "remove": added, "nodes": [] }]);
    apply(&session, swap).await;
    assert_same_stats(&session.stats().await, &stats, "after the removal");

    refuses(&session, json!([{ "op": "allocate_path", "nodes": ["Elemental Overload"] }]), "connect 1 passive").await;
    refuses(&session, json!([{ "op": "allocate_path", "remove": [4397] }]), "nothing to connect").await;
    let swap = json!([{ "op": "allocate_path", "nodes": added, "remove": ["Holy Dominion"] }]);
    assert_eq!(apply(&session, swap).await["points_spent"], added.len() - 1);
    assert_eq!(read(&session, "get_passive_tree").await["keystones"][0]["name"], "Elemental Overload");
}

async fn masteries_and_tattoos() {
    let session = Session::on(sample("poe1")).await;
    let mastery = |node: Value, effect| json!({ "op": "set_mastery", "node": node, "effect": effect });
    let tattoo = |node, name| json!({ "op": "set_tattoo", "node": node, "tattoo": name });
    let life = mastery(json!("Life Mastery"), "+30 to maximum Life");
    refuses(&session, json!([mastery(json!(12125), "flying")]), "47642: +30 to maximum Life").await;
    refuses(&session, json!([{ "op": "allocate_node", "node": 12125 }]), "needs an effect").await;
    refuses(&session, json!([life, mastery(json!(32241), "47642")]), "can be taken once").await;
    refuses(&session, json!([tattoo(4397, "Ngamahu Firewalker")]), "goes on a Small Strength passive").await;
    refuses(&session, json!([tattoo(4397, "None")]), "has no tattoo").await;
    refuses(&session, json!([tattoo(4397, "Valako Makanga")]), "adjacent passives").await;

    let report = apply(&session, json!([life, tattoo(4397, "Valako Stormrider")])).await;
    assert!(gain(&report, "Life") >= 30.0 && report["points_spent"] == 1);
    assert_eq!([gain(&report, "Int"), gain(&report, "LightningResistOverCap")], [-10.0, 6.0]);
    let back = apply(&session, json!([mastery(json!(12125), "31822"), tattoo(4397, "None")])).await;
    assert_eq!([gain(&back, "Life"), gain(&back, "Int")], [-gain(&report, "Life"), 10.0]);
    assert_eq!(back["points_spent"], 0);

    apply(&session, json!([tattoo(12125, "Runegraft of the Fortress")])).await;
    assert_eq!(read(&session, "get_passive_tree").await["tattoos"][0]["name"], "Runegraft of the Fortress");
}

async fn a_reset_keeps_what_it_is_told_to() {
    let session = Session::warm();
    session.call("new_build", json!({ "game": "poe1", "ascendancy": "Elementalist" })).await;
    let targets = ["Elemental Overload", "Heart of Thunder", "Shaper of Storms"];
    apply(&session, targets.map(|node| json!({ "op": "allocate_node", "node": node })).into_iter().collect()).await;
    let level = read(&session, "get_build_summary").await["level"].take();
    refuses(&session, json!([{ "op": "reset_tree", "keep": "all" }]), "Accepted: keep_ascendancy").await;

    says(&apply(&session, json!([{ "op": "reset_tree" }])).await["notes"], &format!("Fixed the level at {level}"));
    let tree = read(&session, "get_passive_tree").await;
    assert_eq!([&tree["points"]["used"], &tree["points"]["ascendancy_used"]], [8, 2]);
    assert_eq!(column(&tree["keystones"], "name"), ["Elemental Overload"]);

    apply(&session, json!([{ "op": "reset_tree", "keep_keystones": false, "keep_ascendancy": false }])).await;
    let summary = read(&session, "get_build_summary").await;
    assert_eq!([&summary["points"]["used"], &summary["points"]["ascendancy_used"]], [0, 0]);
    assert_eq!(summary["level"], level);
}

async fn a_choice_has_one_option() {
    let session = Session::warm();
    session.call("new_build", json!({ "game": "poe1", "ascendancy": "Ascendant" })).await;
    let edits = ["Deadeye", "Pathfinder"].map(|node| json!({ "op": "allocate_node", "node": node }));
    says(&apply(&session, json!(edits)).await["notes"], "only one of these options");
    let tree = read(&session, "get_passive_tree").await;
    let names = column(&tree["ascendancy"], "name");
    assert!(names.contains(&&json!("Pathfinder")) && !names.contains(&&json!("Deadeye")), "{names:?}");
}

async fn attributes_and_weapon_sets() {
    let session = Session::on(sample("poe2")).await;
    let to_dexterity = |nodes| json!([{ "op": "set_attribute", "nodes": nodes, "attribute": "dex", "count": 2 }]);
    let in_set = |node, set| json!([{ "op": "allocate_node", "node": node, "weapon_set": set }]);
    refuses(&session, to_dexterity(json!([51184])), "not a travel node").await;
    refuses(&session, in_set("Chaos Inoculation", 1), "cannot belong to one weapon set").await;
    refuses(&session, in_set("Raw Power", 1), "nothing to connect").await;
    refuses(&session, in_set("Heavy Buffer", 3), "is 1, 2, or 0").await;
    refuses(&session, json!([{ "op": "set_tattoo", "node": 1433, "tattoo": "x" }]), "no tattoos").await;
    assert_eq!(gain(&apply(&session, to_dexterity(json!("all"))).await, "Dex"), 10.0);

    // With no passive in the first set, PoB by itself would save those of the second as common ones.
    let lost = gain(&apply(&session, in_set("Heavy Buffer", 2)).await, "EnergyShield");
    assert!(lost < 0.0);
    assert_eq!(read(&session, "get_passive_tree").await["points"]["weapon_set_2_used"], 1);
    let swapped = apply(&session, json!([{ "op": "swap_weapons" }])).await;
    says(&swapped["notes"], "Weapon set 2 is in hand");
    let common = apply(&session, in_set("Heavy Buffer", 0)).await;
    assert_eq!(gain(&common, "EnergyShield"), 0.0);
    assert_eq!(common["points"]["weapon_set_2_used"], 0);

    let far = json!([{ "op": "allocate_node", "node": "Chaos Inoculation", "attribute": "Strength" }]);
    assert!(gain(&preview(&session, far).await, "Str") >= 5.0);
}

/// With cluster jewels, Thread of Hope, Split Personality, an Ascendant's second start and an Oracle's locked passives.
async fn players_trees_can_be_wiped_and_put_back() {
    let session = Session::warm();
    for name in ["poe1/3_28-ascendant-cyclone.xml", "poe1/3_28-inquisitor-spark.xml", "poe2/0_5-oracle-comet.xml"] {
        session.load(shared(name)).await;
        let (text, old, stats) = (xml(&session).await, nodes(&session).await, session.stats().await);
        let numbers = |pattern: &str| -> Vec<u64> {
            let list = regex_lite::Regex::new(pattern).unwrap().captures(&text).map(|found| found[1].to_owned());
            list.unwrap_or_default().split(|c: char| !c.is_ascii_digit()).filter_map(|id| id.parse().ok()).collect()
        };
        let masteries: serde_json::Map<_, _> =
            numbers(r#"masteryEffects="([^"]*)"#).chunks(2).map(|pair| (pair[0].to_string(), json!(pair[1]))).collect();
        let sets = [1, 2].map(|set| numbers(&format!(r#"WeaponSet{set} nodes="([^"]*)"#)));
        let common: Vec<_> = old.iter().filter(|id| !sets.concat().contains(id)).collect();
        let mut edits = vec![
            json!({ "op": "reset_tree", "keep_ascendancy": false, "keep_keystones": false, "keep_jewels": false }),
            json!({ "op": "allocate_path", "nodes": common, "masteries": masteries }),
        ];
        for (set, ids) in (1..).zip(&sets).filter(|(_, ids)| !ids.is_empty()) {
            edits.push(json!({ "op": "allocate_path", "nodes": ids, "weapon_set": set }));
        }
        for attribute in ["str", "dex", "int"] {
            let ids: Vec<_> =
                numbers(&format!(r#"{attribute}Nodes="([^"]*)"#)).into_iter().filter(|id| old.contains(id)).collect();
            edits.extend(
                (!ids.is_empty()).then(|| json!({ "op": "set_attribute", "nodes": ids, "attribute": attribute })),
            );
        }
        apply(&session, json!(edits)).await;
        assert_eq!(nodes(&session).await, old, "{name}");
        assert_same_stats(&session.stats().await, &stats, name);
    }
}
