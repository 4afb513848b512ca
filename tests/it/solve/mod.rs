//! Timeless jewels, options, maps and whole builds: that their promises hold, and that their advice is legal.

pub mod maps;
pub mod options;
pub mod timeless;
pub mod whole;

use serde_json::{Value, json};

use super::analyse::{after, number, rows};
use super::support::{Session, is_close};

/// Calls a tool with time enough for any machine.
async fn solve(session: &Session, tool: &str, mut arguments: Value) -> Value {
    arguments["time_limit_s"] = json!(3600);
    session.call(tool, arguments).await
}

/// Applies the first rows of a result in `judge`, which has the same build open.
async fn assert_promises_hold(judge: &Session, result: &Value, count: usize) {
    assert!(!rows(result, "results").is_empty(), "{result}");
    for row in rows(result, "results").iter().take(count) {
        let applied = after(judge, &row["edits"], result["metric"].as_str().unwrap()).await;
        assert!(is_close(applied, number(&row["after"]), 1e-6), "{applied} for {row}");
    }
}

/// A server whose engines have seen nothing but the session's build.
async fn fresh_copy(session: &Session) -> Session {
    let fresh = Session::fresh();
    fresh.load(session.code().await).await;
    fresh
}
