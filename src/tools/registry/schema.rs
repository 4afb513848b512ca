//! Argument schemas. The full one guides coercion; clients get a simplified one, because unions,
//! references, type lists and formats each break some of them.

use schemars::JsonSchema;
use schemars::generate::SchemaSettings;
use serde_json::{Map, Value, json};

/// On a list of edits, asks for every operation's signature in the description. One tool should have it.
const LIST_OPERATIONS: &str = "x-list-operations";
/// On a field, lists other names that callers are likely to guess for it.
const ALIASES: &str = "x-aliases";
/// On a list of choices, maps other words that callers are likely to guess to the choices that they mean.
pub const SPELLINGS: &str = "x-spellings";
/// On an object, names the field that a bare string stands for.
pub const SHORTHAND: &str = "x-shorthand";
/// On an argument without which the tool only reads.
pub const SWITCH: &str = "x-switch";
/// On an argument that may name a file to read.
pub const FILE: &str = "x-file";
/// On an argument that takes the word `clipboard`: `build` or `item`, for what must be there.
pub const PASTED: &str = "x-pasted";
/// On an argument that works, but is not worth its tokens in `tools/list`.
pub const UNLISTED: &str = "x-unlisted";
/// Models mix these names up, so each stands for the other wherever a tool has one.
const SEARCH_WORDS: [&str; 2] = ["query", "filter"];

pub fn full<T: JsonSchema>() -> Value {
    let settings = SchemaSettings::draft2020_12().with(|settings| settings.inline_subschemas = true);
    settings.into_generator().into_root_schema_for::<T>().to_value()
}

/// The schema of an `Option`'s content; any other schema as it is.
pub fn present(schema: &Value) -> &Value {
    match schema["anyOf"].as_array().map(Vec::as_slice) {
        Some([content, absent]) if absent["type"] == "null" => content,
        _ => schema,
    }
}

/// The one type that a schema asks for, if it asks for one.
pub fn type_of(schema: &Value) -> Option<&str> {
    match &schema["type"] {
        Value::String(name) => Some(name),
        Value::Array(names) if names.len() == 2 && names[1] == "null" => names[0].as_str(),
        _ if !choices(schema).is_empty() => Some("string"),
        _ if !operations(schema).is_empty() => Some("object"),
        _ => None,
    }
}

fn alternatives(schema: &Value) -> impl Iterator<Item = &Value> {
    schema["oneOf"].as_array().into_iter().flatten()
}

/// The values of a string enum.
pub fn choices(schema: &Value) -> Vec<&str> {
    let listed = schema["enum"].as_array().into_iter().flatten().chain([&schema["const"]]).filter_map(Value::as_str);
    listed.chain(alternatives(schema).flat_map(choices)).collect()
}

/// The variants of an enum that is tagged by `op`, by name.
pub fn operations(schema: &Value) -> Vec<(&str, &Value)> {
    alternatives(schema).filter_map(|variant| Some((variant["properties"]["op"]["const"].as_str()?, variant))).collect()
}

/// An object's fields, without `op`: name, schema, and whether it is required.
pub fn fields(schema: &Value) -> impl Iterator<Item = (&str, &Value, bool)> {
    let properties = schema["properties"].as_object().into_iter().flatten().filter(|(name, _)| *name != "op");
    properties.map(|(name, field)| {
        let required = schema["required"].as_array().is_some_and(|required| required.contains(&json!(name)));
        (name.as_str(), field, required)
    })
}

/// The names of the fields that have this mark.
pub fn marked<'a>(schema: &'a Value, mark: &'a str) -> impl Iterator<Item = &'a str> {
    fields(schema).filter(move |(_, field, _)| field[mark] == true).map(|(name, ..)| name)
}

/// The field that has `alias` among its other names.
pub fn field_called<'a>(schema: &'a Value, alias: &str) -> Option<&'a str> {
    let answers = |field: &Value| field[ALIASES].as_array().is_some_and(|aliases| aliases.contains(&json!(alias)));
    let searches = |name: &str| SEARCH_WORDS.contains(&name) && SEARCH_WORDS.contains(&alias);
    fields(schema).find(|(name, field, _)| answers(field) || searches(name)).map(|(name, ..)| name)
}

/// Such as `equip_unique{name,slot?}`.
pub fn signature(name: &str, schema: &Value) -> String {
    let fields: Vec<_> = fields(schema)
        .map(|(name, field, required)| {
            let list = if type_of(present(field)) == Some("array") { "[]" } else { "" };
            format!("{name}{list}{}", if required { "" } else { "?" })
        })
        .collect();
    format!("{name}{{{}}}", fields.join(","))
}

/// A doc comment on one line.
pub fn description(schema: &Value) -> String {
    schema["description"].as_str().unwrap_or_default().split_whitespace().collect::<Vec<_>>().join(" ")
}

pub fn simplify(root: &Value) -> Value {
    let mut simple = simplified(root);
    simple.remove("description");
    simple.entry("properties").or_insert(json!({}));
    Value::Object(simple)
}

fn simplified(outer: &Value) -> Map<String, Value> {
    let schema = present(outer);
    let mut simple = Map::new();
    simple.insert("type".into(), json!(type_of(schema).unwrap_or("string")));
    if !operations(schema).is_empty() {
        simple.insert("additionalProperties".into(), json!(true));
        return simple;
    }

    let mut text = description(outer);
    if outer[LIST_OPERATIONS] == true {
        let signatures: Vec<_> = operations(&schema["items"]).iter().map(|(name, op)| signature(name, op)).collect();
        text = format!("{text} {}", signatures.join(" "));
    }
    if !text.is_empty() {
        simple.insert("description".into(), json!(text));
    }
    if !choices(schema).is_empty() {
        simple.insert("enum".into(), json!(choices(schema)));
    }
    for key in ["items", "additionalProperties"] {
        if schema[key].is_object() {
            simple.insert(key.into(), simplified(&schema[key]).into());
        }
    }
    if schema["properties"].is_object() {
        let listed = fields(schema).filter(|(_, field, _)| field[UNLISTED] != true);
        let properties: Map<_, _> = listed.map(|(name, field, _)| (name.into(), simplified(field).into())).collect();
        simple.insert("properties".into(), properties.into());
    }
    if schema["required"].is_array() {
        simple.insert("required".into(), schema["required"].clone());
    }
    simple
}
