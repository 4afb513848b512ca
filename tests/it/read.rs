use serde_json::json;

use crate::support::{Session, project};

tests![tool_reference_is_current, a_misspelt_argument_is_an_error];

async fn tool_reference_is_current() {
    let (path, generated) = (project("docs/tools.md"), pathofbuilding_mcp::tool_reference());
    if std::env::var_os("POB_MCP_BLESS").is_some() {
        std::fs::write(&path, &generated).unwrap();
    }
    assert!(std::fs::read_to_string(path).unwrap() == generated, "docs/tools.md is stale; run with POB_MCP_BLESS=1");
}

async fn a_misspelt_argument_is_an_error() {
    let error = Session::warm().error("get_stats", json!({ "stat": ["Life"] })).await;
    assert_eq!(error, "Unknown name `stat` in the arguments. Closest: stats. Accepted: build, stats, filter.");
}
