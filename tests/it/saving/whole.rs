//! A save holds all that the file held, or says what it does not.

use std::fs;

use serde_json::{Value, json};

use super::folder::{with_builds, xml};
use crate::support::{Session, assert_same_stats, sample, shared, shared_builds};

tests![
    what_pob_does_not_know_outlasts_edits_and_a_restart,
    a_lossy_save_names_the_loss_and_spares_the_original,
    a_file_in_another_encoding_is_refused_with_the_cause;
    shared: a_players_build_keeps_its_unknown_gem_and_its_numbers,
];

const UNKNOWN: [(&str, &str); 6] = [
    ("</Tree>", r#"<Spec title="Next" treeVersion="3_28" classId="3" ascendClassId="0" nodes="57264,7,9"/>"#),
    ("</ConfigSet>", r#"<CustomModifierBlock title="Off" enabled="false">+1 to Strength</CustomModifierBlock>"#),
    ("</PathOfBuilding>", r#"<Guide step="1">Use <b>Arc</b> now</Guide>"#),
    ("</ItemSet>", r#"<Slot name="Tail" itemId="12"/>"#),
    ("<ItemSet ", "<Item id=\"12\">\nRarity: NORMAL\nFuture Tail Ring\n</Item>"),
    ("</Skill>", r#"<Gem nameSpec="Future" gemId="Metadata/Future" skillId="SupportFuture" level="1" quality="0"/>"#),
];

fn from_the_future() -> String {
    let known = xml("poe1").replace("A sample", "Caf&#233; R&D; a sample");
    UNKNOWN.iter().fold(known, |xml, (place, element)| xml.replacen(place, &format!("{element}\n{place}"), 1))
}

async fn apply(session: &Session, edits: Value) -> Value {
    session.call("apply_changes", json!({ "edits": edits })).await
}

async fn what_pob_does_not_know_outlasts_edits_and_a_restart() {
    let (folder, session) = with_builds(&[("Arc.xml", &from_the_future())]);
    let handle = session.call("load_saved_build", json!({ "name": "Arc" })).await["build"].take();
    assert!(session.call("get_notes", json!({})).await["notes"].as_str().unwrap().starts_with("Café R&D; a sample"));
    let edits = json!([
        { "op": "equip_item", "slot": "Ring 1", "text": "Rarity: NORMAL\nGold Ring" },
        { "op": "remove_gem", "gem": "Spell Echo" },
        { "op": "set_config", "key": "enemyIsBoss", "value": "Uber" },
        { "op": "deallocate_node", "node": 1031 },
        { "op": "rename_tree_spec", "name": "Next", "new_name": "Later" },
    ]);
    apply(&session, edits).await;

    let restarted = Session::with(|settings| settings.builds_path = Some(folder.path().to_owned()));
    restarted.call("get_history", json!({ "reopen": handle })).await;
    apply(&restarted, json!([{ "op": "set_notes", "text": "More.", "append": true }])).await;
    assert_eq!(restarted.call("save_to_pob", json!({})).await["left_out"], json!([]));
    let saved = fs::read_to_string(folder.path().join("Arc.xml")).unwrap();
    for kept in UNKNOWN.iter().skip(1).map(|(_, element)| *element).chain([r#"nodes="57264,7,9""#, "Café R&amp;D;"]) {
        assert_eq!(saved.matches(kept).count(), 1, "{kept} in {saved}");
    }
    assert!(saved.contains("Later") && !saved.contains("Spell Echo") && saved.matches("<Item id=\"12\"").count() == 1);
    assert_same_stats(&Session::on(&saved).await.stats().await, &session.stats().await, "the saved file");
}

async fn a_lossy_save_names_the_loss_and_spares_the_original() {
    let (folder, session) = with_builds(&[("Arc.xml", &from_the_future())]);
    session.call("load_saved_build", json!({ "name": "Arc" })).await;
    session.call("save_to_pob", json!({})).await;
    let whole = fs::read_to_string(folder.path().join("Arc.xml")).unwrap();
    let edits = json!([{ "op": "switch_tree_spec", "name": "Next" }, { "op": "allocate_node", "node": 1031 }]);
    let loss = "The tree \"Next\" no longer holds saved passives that PoB does not know or cannot connect: ids 7, 9.";
    assert!(apply(&session, edits).await["notes"].as_array().unwrap().contains(&json!(format!("Warning: {loss}"))));

    assert!(session.error("save_to_pob", json!({})).await.contains(loss));
    assert_eq!(fs::read_to_string(folder.path().join("Arc.xml")).unwrap(), whole);
    assert_eq!(session.call("export_build", json!({})).await["notes"], json!([loss]));
    for arguments in [json!({ "name": "Copy" }), json!({ "overwrite": true }), json!({})] {
        assert_eq!(session.call("save_to_pob", arguments).await["left_out"], json!([loss]));
    }
}

async fn a_file_in_another_encoding_is_refused_with_the_cause() {
    let (folder, session) = with_builds(&[]);
    let text = xml("poe1").replace("A sample", "Café");
    let bytes = encoding_rs::WINDOWS_1252.encode(&text).0;
    fs::write(folder.path().join("Old.xml"), &bytes).unwrap();
    session.load(sample("poe1")).await;
    let (path, name) = (json!({ "source": folder.path().join("Old.xml") }), json!({ "name": "Old" }));
    for (tool, arguments) in [("load_build", path), ("load_saved_build", name)] {
        assert!(session.error(tool, arguments).await.contains("Windows-1252"), "{tool}");
    }

    let mut packer = flate2::write::ZlibEncoder::new(Vec::new(), flate2::Compression::best());
    std::io::Write::write_all(&mut packer, &bytes).unwrap();
    let code = base64::Engine::encode(&base64::engine::general_purpose::URL_SAFE, packer.finish().unwrap());
    assert!(session.load(code).await["warnings"][0].as_str().unwrap().contains("not UTF-8"));
}

async fn a_players_build_keeps_its_unknown_gem_and_its_numbers() {
    let session = Session::warm();
    let with_unknown_gem = shared("poe2/0_5-gemling-legionnaire-lightning-spear.xml");
    for path in [shared_builds("poe1", 16), shared_builds("poe2", 16), vec![with_unknown_gem]].concat() {
        let original = fs::read_to_string(&path).unwrap();
        session.load(&path).await;
        apply(&session, json!([{ "op": "create_socket_group", "gems": ["Spark"] }])).await;
        let (stats, export) = (session.stats().await, session.call("export_build", json!({ "format": "xml" })).await);
        let saved = export["xml"].as_str().unwrap();
        for id in original.split(" gemId=\"").skip(1).filter_map(|rest| rest.split('"').next()) {
            assert!(saved.contains(id), "{} lost {id}", path.display());
        }
        session.load(saved).await;
        assert_same_stats(&session.stats().await, &stats, &path.display().to_string());
    }
}
