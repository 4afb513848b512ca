//! How a tool is declared, and what is derived from that: its schema, argument handling, text and reference.

pub mod arguments;
pub mod reference;
pub mod render;
pub mod schema;
#[cfg(test)]
mod tests;
pub mod trim;

use futures::future::BoxFuture;
use serde_json::Value;

use super::Context;
use crate::model::Result;

pub struct Toolset {
    /// As `--toolsets` takes it.
    pub name: &'static str,
    pub tools: &'static [Tool],
}

pub struct Tool {
    pub name: &'static str,
    /// What a client shows the player.
    pub title: &'static str,
    pub effect: Effect,
    /// Says when to call the tool, and which to call instead. Every word is paid for in each conversation.
    pub description: &'static str,
    /// `core` for those of `--toolsets core`, fewer than 40; `recorded` if the history keeps its results.
    pub(super) marks: &'static [&'static str],
    pub(super) schema: fn() -> &'static Value,
    /// Takes arguments that have been coerced to the schema.
    pub(super) run: for<'a> fn(&'a Context, Value) -> BoxFuture<'a, Result<Value>>,
}

/// Sets the MCP hints, and decides what `--read-only` leaves out and which calls wait for each other. A tool with an
/// argument that is marked `schema::SWITCH` only reads unless that is given.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Effect {
    Reads,
    /// Reads, and may ask an online service.
    ReadsOnline,
    /// Opens a build, which becomes the default one.
    Opens,
    OpensOnline,
    /// Changes an open build, which can be undone.
    EditsBuild,
    EditsBuildOnline,
    /// Reads, but writes a file or uploads when an argument asks for it.
    Exports,
    WritesFiles,
}

impl Effect {
    pub fn edits_build(self) -> bool {
        matches!(self, Self::EditsBuild | Self::EditsBuildOnline)
    }
}

/// Declares tools, each as its description and `"Title" module::function(Arguments): Effect`. The function is an
/// `async fn(&Context, Arguments) -> Result<impl Serialize>`, and gives the tool its name.
macro_rules! toolset {
    ($name:literal: $($(#[doc = $line:literal])+ $title:literal $module:ident::$tool:ident($arguments:ty): $effect:ident $(, $mark:ident)*;)+) => {
        $crate::tools::Toolset {
            name: $name,
            tools: &[$($crate::tools::Tool {
                name: stringify!($tool),
                title: $title,
                effect: $crate::tools::Effect::$effect,
                description: concat!($($line),+).trim_ascii_start(),
                marks: &[$(stringify!($mark)),*],
                schema: || {
                    static SCHEMA: std::sync::LazyLock<serde_json::Value> =
                        std::sync::LazyLock::new($crate::tools::registry::schema::full::<$arguments>);
                    &SCHEMA
                },
                run: |context, arguments| {
                    Box::pin(async move {
                        let result = $module::$tool(context, $crate::tools::registry::arguments::typed(arguments)?);
                        Ok(serde_json::to_value(result.await?).expect("results are plain data"))
                    })
                },
            }),+],
        }
    };
}

pub(super) use toolset;

impl Tool {
    pub(super) fn schema(&self) -> &'static Value {
        (self.schema)()
    }

    /// The schema in the plain form that every client accepts.
    pub fn input_schema(&self) -> Value {
        schema::simplify(self.schema())
    }
}

pub fn all() -> impl Iterator<Item = &'static Tool> {
    super::TOOLSETS.iter().flat_map(|toolset| toolset.tools)
}

/// The names that users of another build optimiser know, and the tools that answer to them.
const OTHER_NAMES: [(&str, &str); 2] = [("import_pob", "load_build"), ("export_pob", "export_build")];

pub fn listed_name(name: &str) -> &str {
    OTHER_NAMES.iter().find(|(other, _)| *other == name).map_or(name, |(_, listed)| listed)
}
