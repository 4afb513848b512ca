//! Newer PoB has other conventions. Where the tests run on an older one, shims give it those.

use std::fs;

use serde_json::json;

use super::commands::{assert_says, run};
use crate::support::copy::PobCopy;
use crate::support::{Session, assert_same_stats, pob, sample};

tests![the_conventions_of_newer_pob_give_the_same_results];

fn modernise(copy: &PobCopy) {
    let scripts = copy.path().join("src");
    if fs::read_to_string(scripts.join("Classes/ControlHost.lua")).unwrap().contains(":ControlHost(") {
        return;
    }
    let replace = |script: &str, from: &str, to: &str| copy.replace(script, from, to);
    replace("Modules/Common.lua", "LoadModule(\"Classes/\"..className)", "require(\"Classes.\"..className)");
    for (script, module) in [
        ("Classes/ConfigTab.lua", "Modules/ConfigOptions"),
        ("Classes/CompareTab.lua", "Modules/ConfigOptions"),
        ("Classes/CalcsTab.lua", "Modules/Calcs"),
        ("Classes/CompareTab.lua", "Modules/Calcs"),
        ("Classes/PassiveTree.lua", "Data/TattooPassives"),
    ] {
        replace(script, &format!("LoadModule(\"{module}\")"), &format!("require(\"{}\")", module.replace('/', ".")));
    }
    replace("Classes/PassiveSpec.lua", "used = used + 1", "used += node?.absent?.field ?? 1");
    replace("Classes/CalcsTab.lua", "self.calcs.getNodeCalculator(self.build)", "");
    replace("Modules/Calcs.lua", "function calcs.getNodeCalculator", "local function unused");
    copy.append("Modules/Common.lua", include_str!("../../shims/classes.lua"));
    copy.append("Modules/Common.lua", include_str!("../../shims/named_stores.lua"));
    copy.replace_everywhere(r#"new\("(ModList|ModDB|CompareTab)"(?:, ([\w.]+))?\)"#, r#"new("$1"):$1($2)"#);
    replace(
        "Modules/CalcSetup.lua",
        "ForNode(env, node)\n\tlocal modList = ",
        "ForNode(env, node, reuse)\n\tlocal modList = reuse and scrub(reuse) or ",
    );
    replace(
        "Modules/CalcSetup.lua",
        "= calcs.buildModListForNode(env, node)",
        "= calcs.buildModListForNode(env, node, env.mode ~= 'MAIN' and scratch_list() or nil)",
    );
    replace("Modules/CalcSetup.lua", "node.grantedSkills = { }", "node.grantedSkills = wipeTable(node.grantedSkills)");
    replace("Classes/PassiveSpec.lua", "BuildPathFromNode", "FindPathsFrom");
    if !fs::read_to_string(scripts.join("Classes/ConfigTab.lua")).unwrap().contains("customModsList") {
        replace("Classes/PassiveSpec.lua", "self:ImportFromNodeList(", "self:ImportFromNodeList(nil, ");
        replace("Classes/PassiveSpec.lua", "Class:ImportFromNodeList(", "Class:ImportFromNodeList(className, ");
        replace(
            "Classes/ConfigTab.lua",
            "ipairs(node) do",
            "ipairs(node) do if child.elem == 'CustomModifierBlock' then continue end",
        );
        copy.patch("Classes/ConfigTab.lua", |source| source + "\n" + include_str!("../../shims/custom_mods.lua"));
    }
}

async fn the_conventions_of_newer_pob_give_the_same_results() {
    let copy = PobCopy::new().await;
    modernise(&copy);
    let (succeeded, report) = run(pob::command().args(["doctor", "--pob-path"]).arg(copy.path()));
    assert!(succeeded, "{report}");
    assert_says(&report, &["named constructors, modules by require, custom modifier blocks"]);
    assert!(!report.contains("do not fit") && !report.contains("Fast paths off"), "{report}");

    let old_field = "<Input name=\"customMods\" string=\"+100 to maximum Life\"/></ConfigSet>";
    let xml = fs::read_to_string(sample("poe1")).unwrap().replace("</ConfigSet>", old_field);
    let edits = json!([
        { "op": "add_custom_mod", "text": "+50 to maximum Mana" },
        { "op": "set_config", "key": "enemyIsBoss", "value": "Pinnacle" },
        { "op": "allocate_node", "node": "Elemental Overload" },
        { "op": "add_tree_spec", "name": "Second", "activate": true },
        { "op": "allocate_node", "node": "Arcanist's Dominion" },
        { "op": "equip_unique", "name": "Tabula Rasa" },
        { "op": "equip_item", "slot": "Ring 1", "text": "Rarity: RARE\nLoop\nIron Ring\n+70 to maximum Life" },
        { "op": "add_gem", "gem": "Controlled Destruction" },
        { "op": "anoint", "node": "Whispers of Doom" },
    ]);
    let calls = [
        ("apply_changes", json!({ "edits": edits })),
        ("get_skills", json!({})),
        ("get_items", json!({})),
        ("get_config", json!({})),
        ("get_warnings", json!({})),
        ("list_config_options", json!({})),
        ("list_tree_specs", json!({})),
        ("find_passive_nodes", json!({ "query": "lightning" })),
        ("compare_changes", json!({ "edits": [{ "op": "set_config", "key": "enemyIsBoss", "value": "None" }] })),
        ("compare_changes", json!({ "edits": [{ "op": "reset_tree" }] })),
        ("explain_stat", json!({ "stat": "Evasion" })),
        ("rank_uniques", json!({ "slot": "Belt", "limit": 2 })),
        ("rank_passives", json!({ "mode": "remove", "limit": 2 })),
    ];
    let (usual, modern) = (Session::on(&xml).await, copy.session());
    modern.load(&xml).await;
    for (tool, arguments) in calls {
        let text = async |session: &Session| {
            let text = session.reply(tool, arguments.clone()).await.text;
            regex_lite::Regex::new(r"\b[bp][0-9a-f]{6,8}\b").unwrap().replace_all(&text, "an id").into_owned()
        };
        assert_eq!(text(&modern).await, text(&usual).await, "{tool}");
    }
    assert_same_stats(&modern.stats().await, &usual.stats().await, "with the new conventions");
    let saved = modern.call("export_build", json!({ "format": "xml" })).await["xml"].to_string();
    assert_eq!(saved.matches("<CustomModifierBlock").count(), 2);

    let switched_off = r#"<CustomModifierBlock title="Later" enabled="false">+9 to Strength</CustomModifierBlock>"#;
    modern.load(xml.replace("</ConfigSet>", &format!("{switched_off}</ConfigSet>"))).await;
    modern.call("apply_changes", json!({ "edits": [{ "op": "set_config", "key": "customMods", "value": "" }] })).await;
    assert!(
        modern.call("export_build", json!({ "format": "xml" })).await["xml"].to_string().contains("+9 to Strength")
    );
}
