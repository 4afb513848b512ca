//! Scores, next steps, links, questions and the review page.

pub mod links;
pub mod page;
pub mod promise;
pub mod questions;
pub mod score;

use serde_json::{Value, json};

use crate::analyse::number;
use crate::support::{Session, is_close};

async fn apply(session: &Session, edits: Value) {
    session.call("apply_changes", json!({ "edits": edits })).await;
}

/// Applies a row's `edits` to the build in another engine, which must then show the row's `after`.
async fn assert_holds(other: &Session, code: &str, row: &Value) {
    other.load(code).await;
    apply(other, row["edits"].clone()).await;
    let reached = other.stat(row["metric"].as_str().unwrap()).await;
    assert!(is_close(reached, number(&row["after"]), 1e-3), "{reached} for {row}");
}
