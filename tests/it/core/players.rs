//! Real players' builds. `POB_MCP_ALL_BUILDS=1` takes all of them instead of a sample.

use std::fs;
use std::path::{Path, PathBuf};

use pathofbuilding_mcp::Job;
use serde_json::{Value, json};

use crate::support::copy::PobCopy;
use crate::support::{Session, assert_same_stats, is_close, samples_and, shared, shared_builds};

tests![
    numbers_do_not_depend_on_earlier_builds_and_agree_with_the_saved_ones,
    ; shared:
    an_export_keeps_every_number_and_part,
    a_triggered_skill_keeps_its_numbers_when_its_build_is_loaded_again,
    an_automatic_level_follows_a_refund_without_fast_paths,
    the_active_skill_set_is_the_one_shown,
    a_timeless_jewel_works_without_a_cache,
    dps_is_the_figure_that_fits_the_build,
    share_codes_load_as_users_bring_them,
    builds_that_need_absent_data_say_which,
];

/// The index marks these as reproducing, but a stock PoB 2.65.0 process of its own gives our numbers for them
/// and not all of the saved ones.
const SAVED_BY_ANOTHER_POB: [&str; 5] = [
    "3_28-chieftain-blade-vortex.xml",
    "3_28-guardian-dominating-blow-of-inspiring.xml",
    "3_28-necromancer-animate-weapon-of-ranged-arms.xml",
    "3_28-necromancer-raise-zombie-of-slamming.xml",
    "3_28_alternate-servant-of-arakaali-blade-blast.xml",
];

fn name(path: &Path) -> &str {
    path.file_name().unwrap().to_str().unwrap()
}

fn attribute<'a>(element: &'a str, name: &str) -> &'a str {
    element.split_once(&format!("{name}=\"")).unwrap().1.split_once('"').unwrap().0
}

fn assert_agrees_with_saved(path: &Path, stats: &Value) {
    let index = fs::read_to_string(shared("index.tsv")).unwrap();
    let row = index.lines().find(|row| row.contains(&format!("/{}\t", name(path)))).unwrap();
    if row.split('\t').nth(6) != Some("yes") || SAVED_BY_ANOTHER_POB.contains(&name(path)) {
        return;
    }
    for element in fs::read_to_string(path).unwrap().split("<PlayerStat").skip(1) {
        let (stat, saved) = (attribute(element, "stat"), attribute(element, "value").parse::<f64>().unwrap());
        let ours = stats[stat].as_f64().or(stats[stat.replace("Hand", "Hand.")].as_f64());
        let agrees = ours.is_some_and(|ours| is_close(ours, saved.min(f64::MAX), 1e-3));
        assert!(agrees, "{}: {stat} is {ours:?}, saved as {saved}", name(path));
    }
}

async fn numbers_do_not_depend_on_earlier_builds_and_agree_with_the_saved_ones() {
    // Each of these has been seen to change with the builds loaded before it.
    let sensitive = ["poe1/3_28-occultist-blight.xml", "poe2/0_3-witchhunter-spear-throw.xml"].map(shared);
    let builds: Vec<PathBuf> =
        samples_and(|| [shared_builds("poe1", 9), shared_builds("poe2", 7), sensitive.into()].concat());
    let mut fresh = Vec::new();
    for path in &builds {
        let stock = Session::with(|settings| settings.fast_paths = false);
        let mut summary = stock.load(path).await;
        summary["build"].take();
        let stats = stock.stats().await;
        if path.starts_with(shared("")) {
            assert_agrees_with_saved(path, &stats);
        }
        fresh.push((path, stats, summary));
    }
    let session = Session::fresh();
    for (path, stats, summary) in fresh.iter().chain(fresh.iter().rev()) {
        let loaded = session.load(path).await;
        assert_same_stats(&session.stats().await, stats, name(path));
        for field in ["points", "main_skill", "assumptions", "warnings"] {
            assert_eq!(loaded[field], summary[field], "{}", name(path));
        }
    }
}

async fn an_export_keeps_every_number_and_part() {
    let guides = ["large/guide-deadeye.xml", "poe2/0_3-titan-infernal-cry.xml"].map(shared);
    let session = Session::warm();
    for path in [guides.into(), shared_builds("poe1", 25), shared_builds("poe2", 15)].concat() {
        let read = async || {
            let mut parts = vec![session.content("get_items", json!({ "limit": 1000 })).await];
            for tool in ["get_skills", "get_passive_tree", "get_config", "get_notes"].into_iter().chain(LISTS) {
                parts.push(session.content(tool, json!({})).await);
            }
            // PoB lists the nodes in a link in no set order.
            parts[2]["url"].take();
            parts
        };
        session.load(&path).await;
        let (stats, parts) = (session.stats().await, read().await);
        let exported = session.call("export_build", json!({ "format": "xml" })).await["xml"].take();
        let (exported, original) = (exported.as_str().unwrap(), fs::read_to_string(&path).unwrap());
        for element in
            ["<Spec ", "<ItemSet ", "<SkillSet ", "<ConfigSet "].into_iter().filter(|tag| original.contains(tag))
        {
            assert_eq!(
                exported.matches(element).count(),
                original.matches(element).count(),
                "{element} of {}",
                name(&path)
            );
        }
        session.load(session.code().await).await;
        assert_same_stats(&session.stats().await, &stats, name(&path));
        for (again, first) in read().await.iter().zip(&parts) {
            assert_eq!(again, first, "{}", name(&path));
        }
    }
}

const LISTS: [&str; 4] = ["list_tree_specs", "list_item_sets", "list_config_sets", "list_item_slots"];

async fn a_triggered_skill_keeps_its_numbers_when_its_build_is_loaded_again() {
    let session = Session::on(shared("poe1/3_28-deadeye-storm-rain-of-the-fence.xml")).await;
    let edits = json!([{ "op": "set_config", "key": "enemyIsBoss", "value": "Uber" }]);
    let preview = session.call("compare_changes", json!({ "edits": edits, "stats": ["DPS"] })).await;
    session.call("apply_changes", json!({ "edits": edits })).await;
    assert!(is_close(preview["changes"][0]["after"].as_f64().unwrap(), session.stat("DPS").await, 1e-9));
}

async fn an_automatic_level_follows_a_refund_without_fast_paths() {
    let stock = Session::with(|settings| settings.fast_paths = false);
    stock.load(shared("poe1/3_25-necromancer-raise-spectre.xml")).await;
    stock.call("apply_changes", json!({ "edits": [{ "op": "deallocate_node", "node": "Eldritch Battery" }] })).await;
    assert_eq!(stock.stat("Life").await, 4405.0);
}

async fn the_active_skill_set_is_the_one_shown() {
    let session = Session::on(shared("poe1/3_27-deadeye-kinetic-blast.xml")).await;
    let skills = session.call("get_skills", json!({})).await;
    let active: Vec<_> = skills["skill_sets"].as_array().unwrap().iter().filter(|set| set["active"] == true).collect();
    assert_eq!((active.len(), &active[0]["id"]), (1, &json!(8)));
    assert_eq!(skills["main_skill"]["name"], "Kinetic Blast");
}

async fn a_timeless_jewel_works_without_a_cache() {
    let session = Session::on(shared("poe1/3_28-warden-tornado-shot.xml")).await;
    assert_eq!(session.stat("DPS").await.round(), 7_029_853.0);
}

async fn dps_is_the_figure_that_fits_the_build() {
    let session = Session::warm();
    let zombies = session.load(shared("poe1/3_28-necromancer-raise-zombie-of-slamming.xml")).await;
    assert_eq!(
        (&zombies["dps_metric"], zombies["dps"].as_f64().unwrap().round()),
        (&json!("Minion.CombinedDPS"), 291_938.0)
    );
    assert!(zombies["dps_meaning"].as_str().unwrap().contains("per minion, of up to"));
    assert_eq!(session.load(shared("poe1/3_27-slayer-flesh-and-stone.xml")).await["dps_metric"], "FullDPS");
    let totems = session.load(shared("poe1/3_28-hierophant-arc-of-oscillating.xml")).await;
    assert!(totems["dps_meaning"].as_str().unwrap().contains("per totem, of up to"), "{}", totems["dps_meaning"]);
}

async fn share_codes_load_as_users_bring_them() {
    let session = Session::warm();
    for path in shared_builds("codes", 1) {
        let source = json!({ "source": fs::read_to_string(&path).unwrap() });
        match session.app.call("load_build", source, Job::default()).await {
            Ok(summary) => {
                let ascendancy = summary.value["ascendancy"].as_str().unwrap().to_lowercase().replace(' ', "-");
                assert!(name(&path).contains(&ascendancy), "{} is no {ascendancy}", name(&path));
            }
            // The code was read, and this copy of PoB lacks its jewel's table.
            Err(error) => assert!(error.to_string().contains("timeless jewel table for"), "{}: {error}", name(&path)),
        }
    }
}

async fn builds_that_need_absent_data_say_which() {
    let copy = PobCopy::new().await;
    for file in fs::read_dir(copy.path().join("src/Data/TimelessJewelData")).unwrap().map(Result::unwrap) {
        if name(&file.path()).starts_with("GloriousVanity") {
            fs::remove_file(file.path()).unwrap();
        }
    }
    let session = copy.session();
    let has_tree = |path: &PathBuf| copy.path().join("src/TreeData").join(&name(path)[..4]).is_dir();
    for path in shared_builds("other-versions", 1).into_iter().filter(|path| !has_tree(path)) {
        let error = session.error("load_build", json!({ "source": path })).await;
        assert!(error.starts_with("This build uses passive tree 3_") && error.contains("Update"), "{error}");
    }
    for path in shared_builds("needs-missing-data", 1).into_iter().filter(has_tree).take(2) {
        let error = session.error("load_build", json!({ "source": path })).await;
        assert!(error.contains("timeless jewel table for Glorious Vanity"), "{error}");
    }
}
