use tempfile::TempDir;

use super::*;
use crate::model::Settings;

fn history(folder: &TempDir, user: &str, limit_bytes: u64) -> History {
    History::new(Store::new(&Settings::new(folder.path().to_owned())), user, limit_bytes)
}

type Line = Vec<(Arc<Step>, Content)>;

/// A build as it was opened and after each change, with XML that packs to about 10 KB.
fn line(changes: usize) -> Line {
    let revision = Revision::of_xml(&(0..600).map(|_| random_id("", 32)).collect::<String>());
    let steps = std::iter::successors(Some(Step::first(&revision)), |step| Some(step.next("edit", &revision)));
    steps.take(changes + 1).map(|step| (Arc::new(step), Content::Calculated(revision.clone()))).collect()
}

/// Records a build that stands at the end of `line`.
async fn record(history: &History, id: &str, line: &[(Arc<Step>, Content)]) -> Option<Shortage> {
    let [earlier @ .., (step, Content::Calculated(revision))] = line else { panic!("a line has a step") };
    let (id, handle, origin, files) = (id.to_owned(), String::new(), String::new(), Vec::new());
    let (latest, earlier) = ((step.clone(), revision.clone()), earlier.to_vec());
    history.record(Update { id, handle, origin, files, continues: None, latest, earlier, run: None }).await.unwrap()
}

async fn record_changes(history: &History, id: &str, count: usize) -> Vec<Shortage> {
    let (line, mut shortages) = (line(count), Vec::new());
    for length in 1..=line.len() {
        shortages.extend(record(history, id, &line[..length]).await);
    }
    shortages
}

#[tokio::test]
async fn a_write_after_failed_ones_leaves_no_gap() {
    let folder = TempDir::new().unwrap();
    let (history, line) = (history(&folder, "", u64::MAX), line(6));
    record(&history, "build", &line[..3]).await;
    record(&history, "build", &line).await;
    assert_eq!(history.find("build").await.unwrap().unwrap().steps.len(), 7);
}

#[tokio::test]
async fn a_last_state_goes_only_after_a_warning() {
    let folder = TempDir::new().unwrap();
    let history = history(&folder, "", 1 << 20);
    let mut shortages = Vec::new();
    for build in 0..100 {
        shortages.extend(record_changes(&history, &build.to_string(), 1).await);
        let has_lost_one = shortages.iter().any(|shortage| *shortage != Shortage::Crowded);
        assert_eq!(history.find("0").await.unwrap().is_none(), has_lost_one, "after {build}");
    }
    assert!(shortages[0] == Shortage::Crowded && history.find("0").await.unwrap().is_none(), "{shortages:?}");
}

#[tokio::test]
async fn the_oldest_undo_steps_go_first_and_only_their_users() {
    const LIMIT: u64 = 1 << 20;
    let folder = TempDir::new().unwrap();
    let (alice, bob) = (history(&folder, "alice", LIMIT), history(&folder, "bob", LIMIT));
    record_changes(&bob, "bobs", 1).await;
    record_changes(&alice, "old", 1).await;
    assert_eq!(record_changes(&alice, "new", 300).await, []);

    let old = alice.find("old").await.unwrap().unwrap().steps;
    assert!(old.len() == 1 && old[0].0.changes == 1 && alice.find("bobs").await.unwrap().is_none());
    assert_eq!(bob.find("bobs").await.unwrap().unwrap().steps.len(), 2);
    let kept: Vec<_> = alice.find("new").await.unwrap().unwrap().steps.iter().map(|(step, _)| step.changes).collect();
    assert!(kept.len() > 60 && kept == (kept[0]..=300).collect::<Vec<_>>(), "{kept:?}");
    let size = "SELECT page_count * page_size FROM pragma_page_count, pragma_page_size";
    let bytes: u32 = alice.store.with(|database| database.query_row(size, [], |row| row.get(0))).await.unwrap();
    assert!(u64::from(bytes) < LIMIT * 5 / 4, "{bytes}");
}

#[tokio::test]
async fn a_build_larger_than_the_limit_keeps_its_latest_state() {
    let folder = TempDir::new().unwrap();
    let history = history(&folder, "", 1);
    record_changes(&history, "large", 3).await;
    assert_eq!(history.find("large").await.unwrap().unwrap().steps.last().unwrap().0.changes, 3);
}

#[tokio::test]
async fn servers_that_write_together_lose_nothing() {
    let folder = TempDir::new().unwrap();
    let write = async |server: u32| record_changes(&history(&folder, "", u64::MAX), &server.to_string(), 15).await;
    futures::future::join_all((0..4).map(write)).await;
    let listed = history(&folder, "", u64::MAX).list().await.unwrap();
    assert_eq!(listed.iter().map(|entry| entry.changes).collect::<Vec<_>>(), [15; 4]);
}

/// `version_2.sql` stands for what users have on disk, so it never changes.
#[tokio::test]
async fn a_version_2_database_opens_with_its_history() {
    let folder = TempDir::new().unwrap();
    Connection::open(folder.path().join("store.sqlite")).unwrap().execute_batch(include_str!("version_2.sql")).unwrap();
    let history = history(&folder, "", u64::MAX);
    assert_eq!(history.list().await.unwrap().iter().map(|entry| &entry.id).collect::<Vec<_>>(), ["r1", "h1"]);
    let Kept { files, game, steps, .. } = history.find("b123456").await.unwrap().unwrap();
    assert_eq!(steps[0].0.dropped, ["A loss."]);
    assert!(steps.iter().all(|(step, _)| step.anchor == Default::default()));
    let steps: Vec<_> = steps.iter().map(|(step, xml)| (step.label.as_str(), xml.text().unwrap())).collect();
    assert_eq!(steps, [("", "<a/>".to_owned()), ("set_level", "<b/>".to_owned())]);
    assert_eq!(
        (game, files),
        (Game::Poe2, vec![KnownFile { path: "Arc.xml".into(), digest: "7".into(), ..KnownFile::default() }])
    );
    let Kept { steps, run, .. } = history.find("r1").await.unwrap().unwrap();
    assert_eq!((steps.len(), run.unwrap().result), (1, serde_json::json!({ "answer": "Done." })));
}
