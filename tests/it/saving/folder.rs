use std::fs;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};
use tempfile::TempDir;

use super::set_level;
use crate::support::copy::{PobCopy, files_in};
use crate::support::{Session, assert_same_stats, sample};

tests![
    builds_are_listed_and_found_by_name,
    each_games_folder_comes_from_its_settings,
    a_save_loses_nothing,
    a_listed_name_loads_and_saves_its_own_file,
    an_undone_reload_does_not_license_a_save,
    of_two_servers_that_save_one_file_one_is_refused,
    the_watcher_reports_the_players_saves_and_not_ours,
    a_save_that_pob_writes_over_is_noticed_once,
];

pub(super) fn with_builds(files: &[(&str, &str)]) -> (TempDir, Session) {
    let folder = tempfile::Builder::new().prefix("Búilds ").tempdir().unwrap();
    for (name, text) in files {
        put(&folder.path().join(name), text);
    }
    let session = Session::with(|settings| settings.builds_path = Some(folder.path().to_owned()));
    (folder, session)
}

fn put(path: &Path, text: &str) {
    fs::create_dir_all(path.parent().unwrap()).and_then(|()| fs::write(path, text)).unwrap();
}

pub(super) fn xml(game: &str) -> String {
    fs::read_to_string(sample(game)).unwrap()
}

fn at_level(level: u32) -> String {
    xml("poe1").replacen("level=\"75\"", &format!("level=\"{level}\""), 1)
}

fn column(rows: &Value, name: &str) -> Vec<String> {
    let mut cells: Vec<_> = rows.as_array().unwrap().iter().map(|row| row[name].as_str().unwrap().to_owned()).collect();
    cells.sort();
    cells
}

async fn builds_are_listed_and_found_by_name() {
    let (poe1, poe2) = (xml("poe1"), xml("poe2"));
    let windows = format!("\u{feff}{}", at_level(90).replace('\n', "\r\n"));
    let (folder, session) = with_builds(&[
        ("Arc.xml", &poe1),
        ("3.28 Lïga/Arc v2.XML", &windows),
        ("Two/Arc v2.xml", &poe2),
        ("cut.xml", &poe1[..500]),
        ("~~temp~~.xml", &poe1),
        ("notes.txt", "x"),
    ]);
    let list = async |arguments| session.call("list_saved_builds", arguments).await;
    let all = list(json!({})).await;
    assert_eq!(column(&all["builds"], "name"), ["3.28 Lïga/Arc v2", "Arc", "Two/Arc v2"]);
    assert_eq!(all["unreadable"], json!(["cut"]));
    assert_eq!(column(&list(json!({ "game": "poe2" })).await["builds"], "name"), ["Two/Arc v2"]);
    let mut row = list(json!({ "filter": "elementalist LÏGA" })).await["builds"][0].take();
    assert!(row["modified"].take().as_str().unwrap().parse::<jiff::Timestamp>().is_ok());
    let expected = json!({ "name": "3.28 Lïga/Arc v2", "game": "poe1", "class": "Witch", "ascendancy": "Elementalist",
        "level": 90, "modified": null });
    assert_eq!(row, expected);

    let load = async |arguments| session.call("load_saved_build", arguments).await["level"].take();
    assert_eq!(load(json!({ "name": "arc" })).await, 75);
    assert_eq!(load(json!({ "name": "\"3.28 lïga\\Arc v2.xml\"" })).await, 90);
    assert_eq!(load(json!({ "name": "Arc v2", "game": "poe1" })).await, 90);
    assert_eq!(load(json!({ "name": folder.path().join("Arc.xml") })).await, 75);
    let error = async |name: &str| session.error("load_saved_build", json!({ "name": name })).await;
    assert!(error("Arc v2").await.starts_with("2 builds match \"Arc v2\": 3.28 Lïga/Arc v2; Two/Arc v2."));
    assert!(error("Arcc").await.contains("Closest: Arc"));
    assert!(error("cut").await.starts_with("cut: The build's XML ends early."));
    assert!(error(sample("poe1").to_str().unwrap()).await.starts_with("No build named"));
}

async fn each_games_folder_comes_from_its_settings() {
    let (one, two) = (PobCopy::of("poe1").await, PobCopy::of("poe2").await);
    let chosen = one.path().join("My builds & more");
    let attribute = chosen.to_str().unwrap().replace('&', "&amp;");
    put(
        &one.path().join("src/Settings.xml"),
        &format!("<PathOfBuilding><Misc buildPath=\"{attribute}/\"/></PathOfBuilding>"),
    );
    put(&chosen.join("Main.xml"), &xml("poe1"));
    put(&two.path().join("src/Builds/Main.xml"), &xml("poe2"));
    let session = Session::with(|settings| {
        (settings.pob_path, settings.pob2_path) = (Some(one.path().to_owned()), Some(two.path().to_owned()));
        settings.data_dir = one.path().join("data");
    });
    assert_eq!(column(&session.call("list_saved_builds", json!({})).await["builds"], "game"), ["poe1", "poe2"]);
    assert!(session.error("load_saved_build", json!({ "name": "Main" })).await.contains("Main (poe1); Main (poe2)"));
    session.call("load_saved_build", json!({ "name": "Main", "game": "poe2" })).await;
    session.call("save_to_pob", json!({ "name": "Copy" })).await;
    assert_eq!(files_in(&two.path().join("src/Builds")), ["Copy.xml", "Main.xml"]);
}

async fn a_save_loses_nothing() {
    let (folder, session) = with_builds(&[("League/Arc.xml", &xml("poe1")), ("Other.xml", "someone's")]);
    let file = folder.path().join("League/Arc.xml");
    let save = async |arguments| session.call("save_to_pob", arguments).await;
    let backup = |saved: Value| fs::read_to_string(PathBuf::from(saved["backup"].as_str().unwrap())).unwrap();
    session.load(sample("poe1")).await;
    assert!(session.error("save_to_pob", json!({})).await.contains("Give a `name`"));

    let handle = session.call("load_saved_build", json!({ "name": "Arc" })).await["build"].take();
    session.call("apply_changes", set_level(80)).await;
    assert_eq!(backup(save(json!({})).await), xml("poe1"));
    assert_same_stats(&Session::on(&file).await.stats().await, &session.stats().await, "saved");
    assert_eq!(save(json!({ "name": "league/arc" })).await["name"], "League/Arc", "our own save is no change");
    assert_eq!(save(json!({ "name": "New/Copy.xml" })).await["backup"], Value::Null);
    assert!(session.error("save_to_pob", json!({ "name": "Other" })).await.contains("was not loaded from it"));
    assert!(
        session
            .error("save_to_pob", json!({ "name": "../Out", "overwrite": true }))
            .await
            .contains("not a path inside")
    );

    // The guard outlasts a restart.
    put(&file, &at_level(95));
    let restarted = Session::with(|settings| settings.builds_path = Some(folder.path().to_owned()));
    restarted.call("get_history", json!({ "reopen": handle })).await;
    for session in [&session, &restarted] {
        assert!(session.error("save_to_pob", json!({})).await.starts_with("\"League/Arc\" has changed since"));
    }
    assert_eq!(fs::read_to_string(&file).unwrap(), at_level(95));
    assert_eq!(backup(save(json!({ "overwrite": true })).await), at_level(95));
    assert_eq!(files_in(folder.path()), ["League/Arc.xml", "New/Copy.xml", "Other.xml"]);

    let read_only = Session::with(|settings| settings.read_only = true);
    assert!(read_only.error("save_to_pob", json!({})).await.contains("--read-only"));
}

async fn the_watcher_reports_the_players_saves_and_not_ours() {
    let (folder, session) = with_builds(&[("Arc.xml", &xml("poe1")), ("Old.xml", &at_level(70))]);
    let path = |name: &str| folder.path().join(name);
    let changes = async |arguments| session.call("get_build_folder_changes", arguments).await["files"].take();
    let level = async || session.call("get_build_summary", json!({})).await["level"].take();
    let handle = session.call("load_saved_build", json!({ "name": "Arc" })).await["build"].take();
    let life_at_75 = session.stat("Life").await;
    session.call("watch_builds_folder", json!({})).await;
    session.call("save_to_pob", json!({})).await;
    session.call("save_to_pob", json!({ "name": "Ours" })).await;
    session.call("export_build", json!({ "format": "xml", "path": path("Export.xml") })).await;
    assert_eq!(changes(json!({})).await, json!([]));

    session.call("apply_changes", set_level(76)).await;
    put(&path("Arc.xml"), &at_level(90));
    let reported = changes(json!({ "stats": ["Lfie"] })).await;
    assert!(reported[0]["error"].as_str().unwrap().contains("Closest: Life"));
    assert_eq!((column(&reported, "name"), column(&reported, "event")), (vec!["Arc".into()], vec!["changed".into()]));
    let life = reported[0]["changes"].as_array().unwrap().iter().find(|row| row["stat"] == "Life").unwrap();
    assert_eq!((level().await, changes(json!({})).await), (json!(76), json!([])));

    assert_eq!(changes(json!({ "reload": true })).await[0]["build"], handle);
    assert_eq!((&life["before"], &life["after"]), (&json!(life_at_75), &json!(session.stat("Life").await)));
    assert_eq!((level().await, changes(json!({ "reload": true })).await), (json!(90), json!([])));
    session.call("undo_last_change", json!({})).await;
    assert_eq!(level().await, 76);

    // Of the same size as before, and within the same second.
    put(&path("Arc.xml"), &at_level(91));
    fs::rename(path("Old.xml"), path("Older.xml")).and_then(|()| fs::remove_file(path("Export.xml"))).unwrap();
    put(&path("Ours.xml"), "");
    assert_eq!(column(&changes(json!({})).await, "event"), ["changed", "removed", "renamed", "unreadable"]);

    let player = async {
        tokio::time::sleep(std::time::Duration::from_millis(300)).await;
        put(&path("Sub/draft"), &at_level(60));
        fs::rename(path("Sub/draft"), path("Sub/New.xml")).unwrap();
    };
    let (reported, ()) = tokio::join!(changes(json!({ "wait_s": 120 })), player);
    assert_eq!((&reported[0]["name"], &reported[0]["event"]), (&json!("Sub/New"), &json!("added")));
}

async fn a_listed_name_loads_and_saves_its_own_file() {
    let (folder, session) = with_builds(&[("Arc.xml", &at_level(70)), ("Arc.xml.xml", &at_level(90))]);
    for (name, level) in [("Arc", 70), ("Arc.xml", 90)] {
        assert_eq!(session.call("load_saved_build", json!({ "name": name })).await["level"], level);
        assert_eq!(session.call("save_to_pob", json!({ "name": name })).await["name"], name);
    }
    assert_eq!(files_in(folder.path()), ["Arc.xml", "Arc.xml.xml"]);
}

async fn an_undone_reload_does_not_license_a_save() {
    let (folder, session) = with_builds(&[("Arc.xml", &xml("poe1"))]);
    let handle = session.call("load_saved_build", json!({ "name": "Arc" })).await["build"].take();
    put(&folder.path().join("Arc.xml"), &at_level(90));
    session.call("get_build_folder_changes", json!({ "reload": true })).await;
    session.call("save_to_pob", json!({})).await;

    let restarted = Session::with(|settings| settings.builds_path = Some(folder.path().to_owned()));
    restarted.call("get_history", json!({ "reopen": handle })).await;
    for session in [&session, &restarted] {
        session.call("undo_last_change", json!({})).await;
        assert!(session.error("save_to_pob", json!({})).await.contains("has changed since it was loaded"));
    }
    session.call("get_build_folder_changes", json!({ "reload": true })).await;
    session.call("save_to_pob", json!({})).await;
    assert!(fs::read_to_string(folder.path().join("Arc.xml")).unwrap().contains("level=\"90\""));
}

async fn of_two_servers_that_save_one_file_one_is_refused() {
    let (folder, one) = with_builds(&[("Arc.xml", &xml("poe1"))]);
    let two = Session::with(|settings| settings.builds_path = Some(folder.path().to_owned()));
    for levels in [[80, 81], [82, 83], [84, 85]] {
        for (session, level) in [&one, &two].into_iter().zip(levels) {
            session.call("load_saved_build", json!({ "name": "Arc" })).await;
            session.call("apply_changes", set_level(level)).await;
        }
        let save =
            async |session: &Session| session.app.call("save_to_pob", json!({}), Default::default()).await.is_ok();
        let saved = <[_; 2]>::from(tokio::join!(save(&one), save(&two)));
        let file = fs::read_to_string(folder.path().join("Arc.xml")).unwrap();
        assert_eq!(levels.map(|level| file.contains(&format!(" level=\"{level}\""))), saved);
    }
}

async fn a_save_that_pob_writes_over_is_noticed_once() {
    let (folder, session) = with_builds(&[("Arc.xml", &xml("poe1"))]);
    let path = folder.path().join("Arc.xml");
    let notice = async || session.call("get_stats", json!({})).await["player_notice"].take();
    for is_reopened in [false, true] {
        put(&path, &xml("poe1"));
        session.call("load_saved_build", json!({ "name": "Arc" })).await;
        session.call("apply_changes", json!({ "edits": [{ "op": "remove_gem", "gem": "Spell Echo" }] })).await;
        assert!(session.call("save_to_pob", json!({})).await["answer"].to_string().contains("without saving"));
        assert!(notice().await.is_null());
        // Either way the player goes on to level up, and saves.
        let held_by_pob = if is_reopened { fs::read_to_string(&path).unwrap() } else { xml("poe1") };
        put(&path, &held_by_pob.replacen("level=\"75\"", "level=\"100\"", 1));
        assert_eq!(notice().await.to_string().contains("wrote its own version back"), !is_reopened);
        assert!(notice().await.is_null());
    }
}
