use std::fs;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use sha1::{Digest, Sha1};
use tempfile::TempDir;

use super::places::Folders;
use super::*;
use crate::model::{ErrorKind, Job, Settings};
use crate::net::Client;
use crate::net::tests::{Services, ok, status};

const REPOSITORY: &str = "raw.githubusercontent.com/PathOfBuildingCommunity/PathOfBuilding";

fn write(path: &Path, text: &str) {
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, text).unwrap();
}

/// The least that counts as a PoB, as a checkout when `root` ends with `src`.
fn plant(root: &Path, game: Game) {
    let (lua, manifest) = if root.ends_with("src") {
        ("../runtime/lua/xml.lua", "../manifest.xml")
    } else {
        ("lua/xml.lua", "manifest.xml")
    };
    write(&root.join("Launch.lua"), "");
    write(&root.join("Modules/Build.lua"), &format!("local xml = {{ elem = \"{}\" }}", game.root_element()));
    write(&root.join(lua), "");
    write(&root.join(manifest), "<PoBVersion><Version number=\"1.2.3\"/></PoBVersion>");
}

fn folders(home: &Path) -> Folders {
    let (app_data, documents) = (Some(home.join("data")), Some(home.join("OneDrive/Documents")));
    Folders { home: Some(home.to_owned()), app_data, documents, system_wide: false }
}

/// An installer for a user whose home is the data folder.
fn installer(settings: &Settings) -> Installer {
    let mut installer = Installer::new(settings, Client::new(settings));
    installer.folders = folders(&settings.data_dir);
    installer
}

fn home() -> (TempDir, Settings) {
    let home = TempDir::new().unwrap();
    let mut settings = Settings::new(dunce::canonicalize(home.path()).unwrap());
    settings.offline = true;
    (home, settings)
}

#[test]
fn each_usual_layout_is_found_with_its_builds_folder() {
    let wine = ".wine/drive_c/users/zoë";
    let flatpak = format!(".var/app/{}/data/RustyPathOfBuilding2", places::FLATPAK_ID);
    let mut cases = vec![
        (Game::Poe1, "PathOfBuilding/src".to_owned(), Layout::Checkout, "PathOfBuilding/src".to_owned()),
        (
            Game::Poe1,
            "data/Path of Building Community".into(),
            Layout::Installed,
            "OneDrive/Documents/Path of Building".into(),
        ),
        (
            Game::Poe2,
            "data/Path of Building Community (PoE2)".into(),
            Layout::Installed,
            "OneDrive/Documents/Path of Building (PoE2)".into(),
        ),
        (
            Game::Poe1,
            "data/RustyPathOfBuilding1".into(),
            Layout::Rusty,
            "data/RustyPathOfBuilding1/userdata/Path of Building".into(),
        ),
    ];
    if cfg!(target_os = "linux") {
        let program = format!("{wine}/AppData/Roaming/Path of Building Community");
        cases.push((Game::Poe1, program, Layout::Wine, format!("{wine}/Documents/Path of Building")));
        cases.push((
            Game::Poe2,
            flatpak.clone(),
            Layout::Flatpak,
            format!("{flatpak}/userdata/Path of Building (PoE2)"),
        ));
    }
    for (game, scripts, layout, user_dir) in cases {
        let (_home, settings) = home();
        let home = &settings.data_dir;
        plant(&home.join(&scripts), game);
        fs::create_dir_all(home.join(&user_dir)).unwrap();
        if matches!(layout, Layout::Installed | Layout::Wine) {
            write(&home.join(&scripts).join("installed.cfg"), "");
        }
        let install = installer(&settings).find(game).found.expect(&scripts);
        assert_eq!((&install.script_dir, install.layout, &*install.version), (&home.join(scripts), layout, "1.2.3"));
        assert!(install.lua_dir.join("xml.lua").is_file());
        assert_eq!(user_data::builds_dir(&install, &folders(home)), Some(home.join(user_dir).join("Builds")));
    }
}

#[test]
fn a_named_folder_may_hold_either_game_and_be_given_in_any_form() {
    let (_home, mut settings) = home();
    let root = settings.data_dir.join("mes jeux é");
    plant(&root.join("src"), Game::Poe2);
    plant(&settings.data_dir.join("PathOfBuilding/src"), Game::Poe1);
    for path in [root.clone(), root.join("src"), root.join("src/Launch.lua")] {
        settings.pob_path = Some(path);
        assert_eq!(installer(&settings).find(Game::Poe2).found.unwrap().script_dir, root.join("src"));
    }
    let other = installer(&settings).find(Game::Poe1);
    assert_eq!(other.looked[0].outcome, Outcome::OtherGame(Game::Poe2));
    assert_eq!(other.found.unwrap().game, Game::Poe1);
}

#[tokio::test]
async fn a_named_folder_without_pob_is_an_error_even_when_another_copy_exists() {
    let (_home, mut settings) = home();
    plant(&settings.data_dir.join("PathOfBuilding/src"), Game::Poe1);
    settings.pob2_path = Some(settings.data_dir.join("typo"));
    assert!(installer(&settings).find(Game::Poe1).found.is_some());
    settings.pob_path = settings.pob2_path.clone();
    let error = installer(&settings).ensure(Game::Poe1, &Job::default()).await.unwrap_err();
    assert_eq!(error.kind, ErrorKind::PobMissing);
    assert!(error.message.starts_with("--pob-path (POB_PATH) names") && error.message.contains("no such folder"));
}

#[test]
fn the_builds_folder_follows_settings_xml_and_the_stamp_follows_updates() {
    let (_home, mut settings) = home();
    let (root, builds) = (settings.data_dir.join("portable"), settings.data_dir.join("A & B"));
    plant(&root, Game::Poe1);
    let attribute = builds.display().to_string().replace('&', "&amp;");
    write(
        &root.join("Settings.xml"),
        &format!("\u{feff}<PathOfBuilding><Misc buildPath=\"{attribute}\"/></PathOfBuilding>"),
    );
    settings.pob_path = Some(root.clone());
    let install = installer(&settings).find(Game::Poe1).found.unwrap();
    assert_eq!((install.layout, install.builds_dir()), (Layout::Portable, Some(builds)));

    let (stamp, digest) = (Stamp::of(install.markers()), install.digest(0));
    assert!(stamp.is_current() && install.digest(0) == digest);
    write(&root.join("Modules/Build.lua"), "-- changed");
    assert_ne!(install.digest(0), digest);
    write(&root.join("manifest.xml"), "<PoBVersion><Version number=\"1.10.0\"/></PoBVersion>");
    assert!(!stamp.is_current());
}

#[test]
fn the_newest_copy_is_used_unless_a_folder_is_named() {
    let (_home, mut settings) = home();
    let [old, new] = ["PathOfBuilding/src", "data/RustyPathOfBuilding1"].map(|place| settings.data_dir.join(place));
    [&old, &new].into_iter().for_each(|root| plant(root, Game::Poe1));
    assert_eq!(installer(&settings).find(Game::Poe1).found.unwrap().script_dir, old);
    write(&new.join("manifest.xml"), "<PoBVersion><Version number=\"1.10.0\"/></PoBVersion>");
    let search = installer(&settings).find(Game::Poe1);
    assert_eq!((search.builds_dir(), search.found.unwrap().script_dir), (Some(old.join("Builds")), new));
    settings.pob_path = Some(old.clone());
    assert_eq!(installer(&settings).find(Game::Poe1).found.unwrap().script_dir, old);
}

#[tokio::test]
async fn offline_without_pob_says_how_to_get_it() {
    let (_home, settings) = home();
    let error = installer(&settings).ensure(Game::Poe2, &Job::default()).await.unwrap_err();
    assert_eq!(error.kind, ErrorKind::PobMissing);
    assert!(["offline", "setup --game poe2", "--pob2-path"].iter().all(|part| error.message.contains(part)), "{error}");
}

/// Part, name and content of a small release's files.
const FILES: &[(&str, &str, &str)] = &[
    ("default", "LICENSE.md", "MIT\n"),
    ("program", "Launch.lua", "-- one\n-- two\n"),
    ("program", "GameVersions.lua", "treeVersionList = { \"3_25\",\n\"3_28_ruthless\", \"3_28\", }\n"),
    ("program", "Modules/Build.lua", "return 1\n"),
    ("program", "Data/A{space}B.lua", "return 2\n"),
    ("program", "Data/Map.jsonc", "{}"),
    ("program", "Data/StatDescriptions/Specific_Skill_Stat_Descriptions/arc.lua", "return 9\n"),
    ("program", "Assets/a.png", "picture"),
    ("program", "Data/TimelessJewelData/GloriousVanity.zip.part0", "part\n0"),
    ("program", "Data/TimelessJewelData/GloriousVanity.zip.part1", "part\n1"),
    ("runtime", "lua/xml.lua", "return 3\n"),
    ("runtime", "lua51.dll", "binary"),
    ("tree", "TreeData/3_19/Assets.lua", "return 4\n"),
    ("tree", "TreeData/3_25/tree.lua", "return 5\n"),
    ("tree", "TreeData/3_25/skills.jpg", "picture"),
    ("tree", "TreeData/3_25_ruthless/tree.lua", "return 6\n"),
    ("tree", "TreeData/3_28/tree.lua", "return 7\n"),
    ("tree", "TreeData/legion/tree-legion.lua", "return 8\n"),
];

fn folder_of(part: &str) -> &'static str {
    match part {
        "default" => "",
        "runtime" => "runtime/",
        _ => "src/",
    }
}

fn manifest(version: &str, files: &[(&str, &str, &str)]) -> String {
    let source =
        |part| format!("<Source part=\"{part}\" url=\"https://{REPOSITORY}/{{branch}}/{}\"/>", folder_of(part));
    let file = |&(part, name, content): &(&str, &str, &str)| {
        let hashed = if name.ends_with(".lua") { content.replace('\n', "\r\n") } else { content.to_owned() };
        format!("<File name=\"{name}\" part=\"{part}\" sha1=\"{}\"/>", hex::encode(Sha1::digest(hashed)))
    };
    let (sources, files) = (["default", "runtime", "program", "tree"].map(source), files.iter().map(file));
    format!("<PoBVersion><Version number=\"{version}\"/>{}{}</PoBVersion>", sources.concat(), files.collect::<String>())
}

async fn publish(services: &Services, version: &str, git_ref: &str, files: &[(&str, &str, &str)]) {
    for git_ref in ["master", git_ref] {
        services.answer(&format!("{REPOSITORY}/{git_ref}/manifest.xml"), ok(manifest(version, files))).await;
    }
    for (part, name, content) in files {
        let name = name.replace('{', "%7B").replace('}', "%7D");
        services.answer(&format!("{REPOSITORY}/{git_ref}/{}{name}", folder_of(part)), ok(content)).await;
    }
}

/// The files asked for so far, sorted, without the manifests.
async fn downloaded(services: &Services) -> Vec<String> {
    let name = |request: wiremock::Request| request.url.path().splitn(6, '/').last().unwrap().to_owned();
    let mut names: Vec<String> = services.requests().await.into_iter().map(name).collect();
    names.retain(|name| name != "manifest.xml");
    names.sort();
    names
}

#[tokio::test]
async fn two_processes_download_what_boot_needs_once_with_progress() {
    let services = Services::start().await;
    publish(&services, "2.0.0", "v2.0.0", FILES).await;
    let seen = Arc::new(Mutex::new(Vec::new()));
    let sink = seen.clone();
    let job = Job::default().with_progress(move |progress| sink.lock().push((progress.done, progress.total)));
    let (first, second) = (installer(&services.settings), installer(&services.settings));
    let (a, b) = tokio::join!(first.ensure(Game::Poe1, &job), second.ensure(Game::Poe1, &job));
    let install = a.unwrap();
    assert_eq!(install, b.unwrap());
    assert_eq!((install.layout, &*install.version), (Layout::OurDownload, "2.0.0"));
    assert_eq!(fs::read_to_string(install.script_dir.join("Data/A B.lua")).unwrap(), "return 2\n");
    assert_eq!(seen.lock().last(), Some(&(10, 10)));
    assert_eq!(
        downloaded(&services).await.join(" "),
        "LICENSE.md runtime/lua/xml.lua src/Data/A%7Bspace%7DB.lua src/Data/Map.jsonc src/GameVersions.lua src/Launch.lua \
         src/Modules/Build.lua src/TreeData/3_19/Assets.lua src/TreeData/3_28/tree.lua src/TreeData/legion/tree-legion.lua"
    );
}

#[tokio::test]
async fn a_damaged_file_installs_nothing_and_the_next_try_resumes() {
    let services = Services::start().await;
    services.answer(&format!("{REPOSITORY}/v2.0.0/src/TreeData/3_28/tree.lua"), ok("return 'evil'\n")).await;
    publish(&services, "2.0.0", "v2.0.0", FILES).await;
    let installer = installer(&services.settings);
    let error = installer.ensure(Game::Poe1, &Job::default()).await.unwrap_err();
    assert!(error.kind == ErrorKind::PobMissing && error.message.contains("checksum"), "{error}");
    assert!(installer.find(Game::Poe1).found.is_none());

    services.server.reset().await;
    publish(&services, "2.0.0", "v2.0.0", FILES).await;
    installer.ensure(Game::Poe1, &Job::default()).await.unwrap();
    assert_eq!(downloaded(&services).await, ["src/TreeData/3_28/tree.lua"]);
}

#[tokio::test]
async fn a_download_outlives_a_call_that_ran_out_of_time() {
    let services = Services::start().await;
    let slow = ok("return 1\n").set_delay(Duration::from_millis(200));
    services.answer(&format!("{REPOSITORY}/v2.0.0/src/Modules/Build.lua"), slow).await;
    publish(&services, "2.0.0", "v2.0.0", FILES).await;
    let installer = installer(&services.settings);
    let error = installer.ensure(Game::Poe1, &Job::default().by("", Some(Duration::from_millis(1)))).await.unwrap_err();
    assert!(error.message.contains("goes on"), "{error}");
    let finished = async {
        while installer.find(Game::Poe1).found.is_none() {
            tokio::time::sleep(Duration::from_millis(20)).await;
        }
    };
    tokio::time::timeout(Duration::from_secs(60), finished).await.expect("the download should finish by itself");
}

#[tokio::test]
async fn a_download_waits_as_long_as_the_site_asks() {
    let services = Services::start().await;
    for file in ["master/manifest.xml", "v2.0.0/src/Launch.lua"] {
        let limited = wiremock::Mock::given(wiremock::matchers::path(format!("/{REPOSITORY}/{file}")));
        limited
            .respond_with(status(429).insert_header("retry-after", "2"))
            .up_to_n_times(1)
            .mount(&services.server)
            .await;
    }
    publish(&services, "2.0.0", "v2.0.0", FILES).await;
    let began = std::time::Instant::now();
    installer(&services.settings).ensure(Game::Poe1, &Job::default()).await.unwrap();
    assert!(began.elapsed() >= Duration::from_secs(4));
}

#[tokio::test]
async fn a_release_is_looked_for_once_a_day_and_an_own_install_gives_way_only_to_a_new_league() {
    let services = Services::start().await;
    let (installer, own) = (installer(&services.settings), services.settings.data_dir.join("PathOfBuilding/src"));
    plant(&own, Game::Poe1);
    write(&own.join("GameVersions.lua"), FILES[2].2);
    publish(&services, "2.0.0", "master", FILES).await;
    let install = installer.find(Game::Poe1).found.unwrap();
    assert!(installer.is_look_due(Game::Poe1));
    assert_eq!(installer.newer_release(&install, true).await.unwrap(), None);
    assert!(!installer.is_look_due(Game::Poe1));
    assert_eq!(installer.newer_release(&install, false).await.unwrap().unwrap(), "2.0.0");
    write(&own.join("GameVersions.lua"), "treeVersionList = { \"3_25\" }");
    assert_eq!(installer.newer_release(&install, true).await.unwrap().unwrap(), "2.0.0");
}

#[tokio::test]
async fn older_trees_and_jewel_tables_come_on_demand() {
    let services = Services::start().await;
    // A release whose tag does not exist yet is read from master.
    publish(&services, "2.0.0", "master", FILES).await;
    let (installer, job) = (installer(&services.settings), Job::default());
    let install = installer.ensure(Game::Poe1, &job).await.unwrap();
    let before = downloaded(&services).await;
    let wanted = ["TreeData/3_25/".into(), "Data/TimelessJewelData/GloriousVanity".into()];
    assert!(installer.fetch_missing(&install, &wanted, &job).await.unwrap());
    assert!(!installer.fetch_missing(&install, &wanted, &job).await.unwrap());
    assert!(!installer.fetch_missing(&install, &["TreeData/3_99/".into()], &job).await.unwrap());

    let added: Vec<String> = downloaded(&services).await.into_iter().filter(|name| !before.contains(name)).collect();
    let table = "src/Data/TimelessJewelData/GloriousVanity.zip";
    assert_eq!(added, [format!("{table}.part0"), format!("{table}.part1"), "src/TreeData/3_25/tree.lua".into()]);
    assert!(added.iter().all(|name| install.script_dir.with_file_name(name).is_file()));

    let players_own = Install { layout: Layout::Portable, ..install };
    assert!(!installer.fetch_missing(&players_own, &["TreeData/3_25_ruthless/".into()], &job).await.unwrap());
}

#[tokio::test]
async fn an_update_fetches_only_changes_and_keeps_one_older_version() {
    let services = Services::start().await;
    let (installer, mut installs) = (installer(&services.settings), Vec::new());
    for version in ["2.0.0", "2.1.0", "2.2.0"] {
        let mut files = FILES.to_vec();
        files[1].2 = version;
        services.server.reset().await;
        publish(&services, version, &format!("v{version}"), &files).await;
        let install = installer.fetch_newest(Game::Poe1).await.unwrap();
        assert_eq!(installer.find(Game::Poe1).found.as_ref(), installs.last());
        installer.adopt(&install).await.unwrap();
        installs.push(install);
    }
    assert_eq!(downloaded(&services).await, ["src/Launch.lua"]);
    assert_eq!(installer.find(Game::Poe1).found.unwrap().version, "2.2.0");
    assert_eq!(installs.iter().map(|install| install.script_dir.exists()).collect::<Vec<_>>(), [false, true, true]);

    services.server.reset().await;
    services.answer(&format!("{REPOSITORY}/master/manifest.xml"), status(503)).await;
    assert!(installer.fetch_newest(Game::Poe1).await.is_err());
    assert_eq!(installer.find(Game::Poe1).found.as_ref(), installs.last());
}

#[test]
fn a_manifest_cannot_name_a_path_outside_the_download() {
    for name in ["../x.lua", "a/../../x.lua", "/etc/x.lua", "C:/x.lua", "a\\..\\x.lua"] {
        assert!(manifest::Manifest::parse(&manifest("2.0.0", &[("program", name, "")])).is_err(), "{name}");
    }
    let whole = manifest("2.0.0", FILES);
    for xml in [&manifest("../2", FILES), &whole[..whole.len() / 2], "<html></html>"] {
        assert!(manifest::Manifest::parse(xml).is_err());
    }
}
