//! Choosing, designing and planning gear.

pub mod grades;
pub mod shopping;
pub mod stash;

use serde_json::{Value, json};

use super::analyse::{number, rows};
use super::support::{Session, is_close};

/// Calls a tool with time enough for any machine.
async fn unhurried(session: &Session, tool: &str, mut arguments: Value) -> Value {
    arguments["time_limit_s"] = json!(3600);
    session.call(tool, arguments).await
}

/// Each step as `slot: name`, sorted.
fn steps(result: &Value) -> Vec<String> {
    let text = |step: &Value| format!("{}: {}", step["slot"].as_str().unwrap(), step["name"].as_str().unwrap());
    let mut steps: Vec<_> = rows(result, "steps").iter().map(text).collect();
    steps.sort();
    steps
}

/// Applies a result's edits in `judge`, which has the same build open, and takes them back.
async fn assert_promise_holds(judge: &Session, result: &Value) {
    let before = judge.stats().await;
    judge.call("apply_changes", json!({ "edits": result["edits"] })).await;
    let after = judge.stats().await;
    judge.call("undo_last_change", json!({})).await;
    assert!(is_close(number(&after[result["metric"].as_str().unwrap()]), number(&result["after"]), 1e-6), "{result}");
    for change in rows(result, "changes") {
        assert!(is_close(number(&after[change["stat"].as_str().unwrap()]), number(&change["after"]), 1e-6), "{change}");
    }
    assert!(holds(&before, &after), "{result}");
}

/// No resistance is lower, and no attribute is shorter than it was.
fn holds(before: &Value, after: &Value) -> bool {
    let of = |stats: &Value, name: String| stats[name].as_f64().unwrap_or_default();
    let spare = |stats, name: &str| (of(stats, name.into()) - of(stats, format!("Req{name}"))).min(0.0);
    let resists = |name: &&str| of(after, format!("{name}Resist")) >= of(before, format!("{name}Resist"));
    ["Fire", "Cold", "Lightning"].iter().all(resists)
        && ["Str", "Dex", "Int"].iter().all(|name| spare(after, name) >= spare(before, name))
}
