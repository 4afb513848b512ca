//! The page of `view_build` as an MCP App. Its resource is no reading for a model, so it is not listed.

use rmcp::model::{ExtensionCapabilities, MetaObject, ReadResourceResult, ResourceContents};
use serde_json::{Map, Value, json};

pub use crate::tools::view::TOOL;
use crate::tools::view::{META_KEY, page};

const URI: &str = "ui://pathofbuilding/view.html";
const MIME_TYPE: &str = "text/html;profile=mcp-app";

fn meta(key: &str, value: Value) -> MetaObject {
    MetaObject(Map::from_iter([(key.to_owned(), value)]))
}

pub fn extension() -> ExtensionCapabilities {
    [("io.modelcontextprotocol/ui".to_owned(), Map::new())].into()
}

pub fn tool_meta() -> MetaObject {
    meta("ui", json!({ "resourceUri": URI }))
}

pub fn result_meta(for_page: Value) -> MetaObject {
    meta(META_KEY, for_page)
}

pub fn read_resource(uri: &str) -> Option<ReadResourceResult> {
    let wishes = || meta("ui", json!({ "permissions": { "clipboardWrite": {} }, "prefersBorder": true }));
    let contents = || ResourceContents::text(page::for_a_host(), URI).with_mime_type(MIME_TYPE).with_meta(wishes());
    (uri == URI).then(|| ReadResourceResult::new(vec![contents()]))
}
