use insta::assert_snapshot;
use serde_json::{Value, json};

use crate::support::{Session, assert_same_stats, project, sample};

tests![
    tool_reference_is_current,
    the_summary_says_what_the_build_is,
    stats_come_by_name_in_any_case_or_by_filter,
    a_misspelt_argument_stat_or_handle_is_an_error,
    skills_items_tree_config_and_notes_are_shown,
    builds_of_both_games_stay_open_side_by_side,
    warnings_name_each_fault,
    an_export_loads_to_the_same_numbers,
    an_export_to_a_file_replaces_nothing_unasked,
    toolsets_and_read_only_limit_what_is_offered,
];

fn sample_with(name: &str, changes: &[(&str, &str)]) -> String {
    changes.iter().fold(std::fs::read_to_string(sample(name)).unwrap(), |xml, (from, to)| {
        assert!(xml.contains(from), "{from}");
        xml.replacen(from, to, 1)
    })
}

fn column<'a>(rows: &'a Value, field: &str) -> Vec<&'a str> {
    rows.as_array().unwrap().iter().map(|row| row[field].as_str().unwrap()).collect()
}

async fn tool_reference_is_current() {
    let (path, generated) = (project("docs/tools.md"), pathofbuilding_mcp::tool_reference());
    if std::env::var_os("POB_MCP_BLESS").is_some() {
        std::fs::write(&path, &generated).unwrap();
    }
    assert!(std::fs::read_to_string(path).unwrap() == generated, "docs/tools.md is stale; run with POB_MCP_BLESS=1");
}

async fn the_summary_says_what_the_build_is() {
    let session = Session::warm();
    let summary = session.load(sample("poe1")).await;
    assert_eq!(summary, session.call("get_build_summary", json!({})).await);
    assert_eq!([&summary["game"], &summary["class"], &summary["ascendancy"]], ["poe1", "Witch", "Elementalist"]);
    assert_eq!(
        summary["points"],
        json!({ "used": 58, "available": 98, "ascendancy_used": 6, "ascendancy_available": 8 })
    );
    assert_eq!([&summary["main_skill"]["name"], &summary["dps_metric"]], ["Arc", "CombinedDPS"]);
    assert_eq!(summary["dps"], session.stat("CombinedDPS").await);
    assert_eq!(summary["enemy"], "Standard Boss, level 75");
    assert_eq!(summary["assumptions"], json!(["Flasks active: 0 of 1", "Is the enemy Shocked? yes"]));
}

async fn stats_come_by_name_in_any_case_or_by_filter() {
    let session = Session::on(sample("poe1")).await;
    let named = session.call("get_stats", json!({ "stats": ["life", "Total EHP", "Spirit"] })).await;
    let all = session.stats().await;
    assert_eq!(named["stats"], json!({ "Life": all["Life"], "TotalEHP": all["TotalEHP"] }));
    assert_eq!(named["unmeasured"], json!(["Spirit"]));
    let filtered = session.call("get_stats", json!({ "filter": "maximumhit" })).await["stats"].take();
    assert!(filtered.as_object().unwrap().keys().all(|name| name.contains("MaximumHit")));
    assert_eq!(filtered["FireMaximumHitTaken"], all["FireMaximumHitTaken"]);
}

async fn a_misspelt_argument_stat_or_handle_is_an_error() {
    let session = Session::on(sample("poe1")).await;
    assert_snapshot!(session.error("get_stats", json!({ "stat": ["Life"] })).await, @"Unknown name `stat` in the arguments. Closest: stats. Accepted: build, stats, filter.");
    let partly = session.call("get_stats", json!({ "stats": ["Life", "TotalEPH"] })).await;
    assert!(partly["stats"]["Life"].is_number() && partly["unmeasured"].to_string().contains("Closest: TotalEHP"));
    assert!(session.error("get_stats", json!({ "stats": ["TotalEPH"] })).await.contains("Closest: TotalEHP"));
    assert_snapshot!(session.error("get_stats", json!({ "build": "b1" })).await, @r#"No open build has the handle "b1". load_build returns one, and server_status lists them."#);
    assert_snapshot!(Session::fresh().error("get_skills", json!({})).await, @"No build is open. Call load_build or new_build first.");
}

async fn skills_items_tree_config_and_notes_are_shown() {
    let session = Session::on(sample("poe1")).await;
    let read = async |tool| session.call(tool, json!({})).await;

    let groups = read("get_skills").await["groups"].take();
    assert_eq!(column(&groups, "name"), ["Arc", "Wrath", "Conductivity", "Flame Dash"]);
    assert_eq!(
        groups[0]["gems"][1],
        json!({ "index": 2, "name": "Spell Echo", "level": 18, "quality": 0, "support": true })
    );

    let belt = session.call("get_items", json!({ "filter": "belt" })).await["items"].take();
    assert_eq!(column(&belt, "name"), ["Cloud Cord, Leather Belt"]);
    assert!(belt[0]["text"].as_str().unwrap().ends_with("+24% to Cold Resistance\n+20% to Lightning Resistance"));
    let slots = read("list_item_slots").await;
    let slots = column(&slots["slots"], "slot");
    assert!(slots.contains(&"Weapon 1 Swap") && !slots.iter().any(|slot| slot.contains("Jewel") || *slot == "Ring 3"));

    let tree = read("get_passive_tree").await;
    assert!(column(&tree["notables"], "name").contains(&"Heart of Thunder"));
    assert!(column(&tree["ascendancy"], "name").contains(&"Shaper of Storms"));
    assert!(tree["url"].as_str().unwrap().starts_with("https://www.pathofexile.com/passive-skill-tree/"));

    assert_eq!(read("get_config").await["config"], json!({ "conditionEnemyShocked": true, "enemyIsBoss": "Boss" }));
    let option = session.call("list_config_options", json!({ "filter": "enemyIsBoss" })).await["options"][0].take();
    assert_eq!([&option["type"], &option["value"], &option["choices"][0]], ["choice", "Boss", "None (No)"]);
    let prefix = session.call("list_config_options", json!({ "filter": "MapPrefix1" })).await["options"][0].take();
    assert_eq!(prefix["choices"][1], "Armoured (Enemy Phys D R)");
    let first_page = read("list_config_options").await["options"].take();
    let keys = column(&first_page, "key");
    assert!(keys.contains(&"enemyIsBoss") && !keys.contains(&"MapPrefix1"), "{keys:?}");

    for tool in ["list_item_sets", "list_config_sets", "list_tree_specs"] {
        let sets = read(tool).await;
        assert_eq!((column(&sets["sets"], "name"), &sets["sets"][0]["active"]), (vec!["Default"], &json!(true)));
    }
    assert_snapshot!(read("get_notes").await["notes"], @r#""A sample with room to improve: resistances are short, and points are unspent.""#);
}

async fn builds_of_both_games_stay_open_side_by_side() {
    let session = Session::warm();
    let first = session.load(sample("poe1")).await["build"].take();
    session.load(sample_with("poe1", &[("nameSpec=\"Arc\"", "nameSpec=\"Spark\"")])).await;
    assert_eq!(session.call("import_pob", json!({ "source": sample("poe2") })).await["game"], "poe2");
    assert_eq!(session.stat("Spirit").await, 100.0);
    assert_eq!(session.call("get_skills", json!({ "build": first })).await["main_skill"]["name"], "Arc");
    let status = session.call("server_status", json!({})).await;
    assert!(column(&status["builds"], "build").contains(&first.as_str().unwrap()));
    assert!(column(&status["calls"], "tool").contains(&"get_skills"));
}

async fn warnings_name_each_fault() {
    let session = Session::warm();
    let auras: String = ["Grace", "Hatred", "Anger"]
        .map(|aura| format!("<Gem nameSpec=\"{aura}\" level=\"20\" quality=\"0\"/>"))
        .concat();
    let faults = [
        ("level=\"75\"", "level=\"30\""),
        ("mainSocketGroup=\"1\"", "mainSocketGroup=\"3\""),
        ("+38% to Fire Resistance", "Sparkles a great deal"),
        ("Coral Ring", "Imaginary Ring"),
        ("nameSpec=\"Inspiration\"", "nameSpec=\"Perspiration\""),
        ("<Gem nameSpec=\"Wrath\"", &format!("{auras}<Gem nameSpec=\"Wrath\"")),
    ];
    session.load(sample_with("poe1", &faults)).await;
    let warnings = session.reply("get_warnings", json!({})).await.text;
    for expected in [
        "PoB left out 1 item on a base that it does not know: Ember Loop.",
        "The main skill, Conductivity, deals no damage",
        "Fire resistance is 23%, under its cap of 75%.",
        "Dexterity requirement not met",
        "Mana is over-reserved",
        "Too many passive points: 58 used, and level 30 gives 34.",
        "Gem Perspiration in group 1 has no effect",
        "PoB does not calculate 1 item modifier, in: Body Armour.",
    ] {
        assert!(warnings.contains(expected), "{expected} is not in:\n{warnings}");
    }
    let armour = session.call("get_items", json!({ "filter": "Body Armour" })).await;
    assert_eq!(armour["items"][0]["unsupported"], json!(["Sparkles a great deal"]));

    let other_skill_only =
        [("<Skill enabled=\"true\" slot=\"Boots\"", "<Skill enabled=\"true\" includeInFullDPS=\"true\"")];
    let summary = session.load(sample_with("poe1", &other_skill_only)).await;
    assert_eq!(
        [&summary["warnings"][0], &summary["dps_metric"]],
        ["Full DPS leaves out the main skill, Arc.", "CombinedDPS"]
    );

    let buffs: String = ["Archmage", "Grim Feast"]
        .map(|gem| format!("<Skill enabled=\"true\"><Gem nameSpec=\"{gem}\" level=\"9\" quality=\"0\"/></Skill>"))
        .concat();
    let summary = session.load(sample_with("poe2", &[("</SkillSet>", &format!("{buffs}</SkillSet>"))])).await;
    assert!(summary["warnings"].to_string().contains("Spirit is over-reserved"), "{}", summary["warnings"]);
}

async fn an_export_loads_to_the_same_numbers() {
    for game in ["poe1", "poe2"] {
        let session = Session::on(sample(game)).await;
        let stats = session.stats().await;
        let xml = session.call("export_pob", json!({ "format": "xml" })).await["xml"].take();
        for source in [&session.code().await, xml.as_str().unwrap()] {
            session.load(source).await;
            assert_same_stats(&session.stats().await, &stats, game);
        }
    }
}

async fn an_export_to_a_file_replaces_nothing_unasked() {
    let (session, folder) = (Session::on(sample("poe1")).await, tempfile::tempdir().unwrap());
    let path = folder.path().join("mön build.txt");
    std::fs::copy(sample("poe2"), &path).unwrap();
    assert!(session.error("export_build", json!({ "path": path })).await.contains("exists"));
    assert_eq!(std::fs::read(&path).unwrap(), std::fs::read(sample("poe2")).unwrap());
    session.call("export_build", json!({ "path": path, "overwrite": true })).await;
    assert_eq!(std::fs::read_to_string(&path).unwrap(), session.code().await);
}

async fn toolsets_and_read_only_limit_what_is_offered() {
    let session = Session::with(|settings| (settings.toolsets, settings.read_only) = (vec!["core".into()], true));
    session.load(sample("poe2")).await;
    assert_snapshot!(session.error("get_notes", json!({})).await, @"The tool get_notes is switched off by --toolsets or --read-only.");
    let folder = tempfile::tempdir().unwrap();
    assert!(session.error("export_build", json!({ "path": folder.path().join("a") })).await.contains("read-only"));
    assert_eq!(std::fs::read_dir(folder.path()).unwrap().count(), 0);
}
