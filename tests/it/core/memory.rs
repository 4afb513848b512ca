use std::fs;

use serde_json::json;

use crate::support::copy::PobCopy;
use crate::support::sample;

tests![builds_on_many_trees_leave_nothing_behind];

/// One more than an engine keeps, so that each load frees a tree and sets one up.
const TREES: [&str; 3] = ["3_25", "3_26", "3_27"];
const MOST_GROWTH_KB: f64 = 1000.0;

async fn builds_on_many_trees_leave_nothing_behind() {
    let copy = PobCopy::new().await;
    let trees = copy.path().join("src/TreeData");
    for version in TREES {
        fs::create_dir(trees.join(version)).unwrap();
        for file in ["tree.lua", "sprites.lua"] {
            fs::copy(trees.join("3_28").join(file), trees.join(version).join(file)).unwrap();
        }
    }
    // An error is the one way for a script to tell of the heap after a collection.
    copy.on_notes(
        "local function weigh() jit.flush() collectgarbage() collectgarbage() return collectgarbage('count') end
        if notes:find('weigh first') then FirstWeight = weigh() end
        if notes:find('weigh again') then error('grew by <' .. weigh() - FirstWeight .. '>') end",
    );
    let (session, xml) = (copy.session(), fs::read_to_string(sample("poe1")).unwrap());
    let build = |tree: &str, notes: &str| json!({ "source": xml.replace("3_28", tree).replace("<Notes>", &format!("<Notes>{notes}")) });
    for round in 0..5 {
        for tree in TREES {
            let notes = if (round, tree) == (2, TREES[0]) { "weigh first" } else { "" };
            session.call("load_build", build(tree, notes)).await;
        }
    }
    let error = session.error("load_build", build(TREES[0], "weigh again")).await;
    let growth: f64 = error.split(['<', '>']).nth(1).and_then(|kb| kb.parse().ok()).expect(&error);
    assert!(growth < MOST_GROWTH_KB, "{error}");
}
