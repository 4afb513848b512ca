//! Writes `docs/tools.md` from the registry.

use serde_json::Value;

use super::schema::{self, choices, description, fields, operations, present, type_of};
use crate::model::Edit;
use crate::tools::TOOLSETS;

/// The reference of every tool and edit, as Markdown.
pub fn tool_reference() -> String {
    let mut page = "# Tool reference\n\nGenerated from the registry: run `cargo test tool_reference` with \
                    `POB_MCP_BLESS=1` to update it. Arguments marked * are required. Those marked † work, \
                    but are left out of `tools/list` to save tokens. `query` and `filter` stand for each other.\n"
        .to_owned();
    for toolset in TOOLSETS {
        page += &format!("\n## Toolset `{}`\n", toolset.name);
        for tool in toolset.tools {
            let core = if tool.marks.contains(&"core") { " Also in `core`." } else { "" };
            let other = super::OTHER_NAMES.iter().find(|(_, listed)| *listed == tool.name);
            let other = other.map(|(name, _)| format!(" It also answers to `{name}`.")).unwrap_or_default();
            page += &format!("\n### `{}`\n\n{}{core}{other}\n", tool.name, tool.description);
            page += &field_table(tool.schema());
        }
    }
    let edit = schema::full::<Edit>();
    page += &format!("\n## Edits\n\nAn edit is `{{\"op\": NAME, …}}`. {}\n", description(&edit));
    for (name, operation) in operations(&edit) {
        page += &format!("\n### `{name}`\n\n{}\n{}", description(operation), field_table(operation));
    }
    page
}

fn field_table(schema: &Value) -> String {
    let row = |(name, field, required): (&str, &Value, bool)| {
        let star = if required {
            "*"
        } else if field[schema::UNLISTED] == true {
            "†"
        } else {
            ""
        };
        format!("| `{name}`{star} | {} | {} |\n", type_name(field), description(field).replace('|', "\\|"))
    };
    let rows: String = fields(schema).map(row).collect();
    if rows.is_empty() { rows } else { format!("\n| Argument | Type | Meaning |\n|---|---|---|\n{rows}") }
}

fn type_name(field: &Value) -> String {
    let field = present(field);
    match type_of(field) {
        _ if !choices(field).is_empty() => format!("`{}`", choices(field).join("`, `")),
        _ if !operations(field).is_empty() => "[edit](#edits)".to_owned(),
        Some("array") => format!("list of {}", type_name(&field["items"])),
        Some("object") if field["properties"].is_object() => format!("`{}`", schema::signature("", field)),
        Some(name) => name.to_owned(),
        None => "any".to_owned(),
    }
}
