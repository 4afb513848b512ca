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
    pub effect: Effect,
    /// Says when to call the tool. Every word is paid for in each conversation.
    pub description: &'static str,
    pub(super) handler: Handler,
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
    /// Reads, but writes a file or uploads when an argument asks for it.
    Exports,
    WritesFiles,
}

pub struct Handler {
    /// The history keeps its results, as they take long to find.
    pub is_recorded: bool,
    pub schema: fn() -> &'static Value,
    /// Takes arguments that have been coerced to the schema.
    pub run: for<'a> fn(&'a Context, Value) -> BoxFuture<'a, Result<Value>>,
}

/// `handler!(function, Arguments)`, for an `async fn(&Context, Arguments) -> Result<impl Serialize>`.
macro_rules! handler {
    ($function:path, $arguments:ty, recorded) => {
        $crate::tools::registry::Handler { is_recorded: true, ..handler!($function, $arguments) }
    };
    ($function:path, $arguments:ty) => {
        $crate::tools::registry::Handler {
            is_recorded: false,
            schema: || {
                static SCHEMA: std::sync::LazyLock<serde_json::Value> =
                    std::sync::LazyLock::new($crate::tools::registry::schema::full::<$arguments>);
                &SCHEMA
            },
            run: |context, arguments| {
                Box::pin(async move {
                    let result =
                        $function(context, $crate::tools::registry::arguments::typed::<$arguments>(arguments)?);
                    Ok(serde_json::to_value(result.await?).expect("results are plain data"))
                })
            },
        }
    };
}
pub(super) use handler;

impl Tool {
    pub(super) fn schema(&self) -> &'static Value {
        (self.handler.schema)()
    }

    /// The schema in the plain form that every client accepts.
    pub fn input_schema(&self) -> Value {
        schema::simplify(self.schema())
    }
}

pub fn all() -> impl Iterator<Item = &'static Tool> {
    super::TOOLSETS.iter().flat_map(|toolset| toolset.tools)
}

/// The listed name of a tool that also answers to an unlisted one.
pub fn listed_name(name: &str) -> &str {
    match name {
        "import_pob" => "load_build",
        "export_pob" => "export_build",
        _ => name,
    }
}
