//! The page as a file. `tests/desktop` has it in a browser.

use serde_json::json;

use super::apply;
use crate::core::commands::{assert_says, run};
use crate::support::{Session, pob, sample};

tests![a_builds_text_stays_text_in_a_page_that_stands_alone, review_writes_the_page_and_never_over_a_build];

async fn a_builds_text_stays_text_in_a_page_that_stands_alone() {
    let session = Session::on(sample("poe2")).await;
    let markup = "<script>alert(1)</script>\" onload=\"x";
    let edits = json!([
        { "op": "set_notes", "text": markup },
        { "op": "create_socket_group", "gems": ["Fireball"], "label": markup },
        { "op": "equip_item", "slot": "Ring 1", "text": format!("Rarity: RARE\n{markup}\nIron Ring\n{markup}") },
    ]);
    apply(&session, edits).await;
    let result = session.call("export_build", json!({ "format": "html" })).await;
    let page = result["html"].as_str().unwrap();
    let escaped = "&lt;script&gt;alert(1)&lt;/script&gt;&quot; onload=&quot;x";
    // PoB itself drops what stands in angle brackets from an item.
    assert_says(
        page,
        &[&format!("<pre>{escaped}"), &format!("<small>{escaped}"), "&quot; onload=&quot;x<br>Iron Ring"],
    );
    assert!(
        page.matches("<script").count() == 1
            && ["=\"http", "url(", "connect-src"].iter().all(|outside| !page.contains(outside))
    );
    assert_says(page, &["Next steps", "Defences by layer", "<circle data-id=", "Fireball", "Iron Ring"]);
    assert!(page.contains(&session.code().await));
}

async fn review_writes_the_page_and_never_over_a_build() {
    let folder = tempfile::tempdir().unwrap();
    let (build, page) = (folder.path().join("build.xml"), folder.path().join("my build.html"));
    std::fs::copy(sample("poe1"), &build).unwrap();
    let (succeeded, output) = run(pob::command().args(["review", "--html"]).arg(&build).arg(sample("poe1")));
    assert!(!succeeded && output.contains("must end in .html"), "{output}");
    let (succeeded, output) = run(pob::command().arg("review").arg(&build).arg("--html").arg(&page));
    assert!(succeeded, "{output}");
    assert_says(&std::fs::read_to_string(page).unwrap(), &["<!DOCTYPE html>", "Level 75 Elementalist", "Storm Song"]);
    assert_eq!(std::fs::read(build).unwrap(), std::fs::read(sample("poe1")).unwrap());
}
