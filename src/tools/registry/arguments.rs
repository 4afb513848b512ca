//! Reads arguments as clients really send them: objects, lists and numbers as strings, `null` for absent.
//! Lenient about form, strict about meaning: an unknown name is always an error.

use serde::de::DeserializeOwned;
use serde_json::{Map, Value, json};

use super::schema::{self, choices, description, fields, operations, present, signature, type_of};
use crate::model::{Error, Result, names};

/// Gemini CLI adds this to every call. Calls wait for the earlier ones that they depend on in any case.
const WAIT_FOR_PREVIOUS: &str = "wait_for_previous";

/// The arguments in the one form that the schema describes.
pub fn tidy(arguments: Value, schema: &Value) -> Result<Value> {
    let mut arguments = if arguments.is_null() { json!({}) } else { arguments };
    if let Value::Object(fields) = &mut arguments {
        fields.shift_remove(WAIT_FOR_PREVIOUS);
    }
    coerce(arguments, schema, "the arguments")
}

pub fn typed<T: DeserializeOwned>(arguments: Value) -> Result<T> {
    serde_json::from_value(arguments).map_err(|error| Error::input(format!("An argument is not valid: {error}.")))
}

/// `place` names the value in errors.
pub fn coerce(value: Value, schema: &Value, place: &str) -> Result<Value> {
    let schema = present(schema);
    let Some(wanted) = type_of(schema) else { return Ok(value) };
    let value = match value {
        Value::String(text) if wanted != "string" => parse_text(text, wanted, schema),
        other => other,
    };
    match (wanted, value) {
        ("object", Value::Object(object)) if !operations(schema).is_empty() => coerce_edit(object, schema, place),
        ("object", Value::Object(object)) => coerce_fields(object, schema, place),
        ("object", text @ Value::String(_)) if let Some(field) = schema[schema::SHORTHAND].as_str() => {
            coerce(json!({ field: text }), schema, place)
        }
        ("array", value) => {
            let entries = if let Value::Array(entries) = value { entries } else { vec![value] };
            let is_edit = !operations(&schema["items"]).is_empty();
            let entry = |(index, entry)| {
                let number = index + 1;
                let place = if is_edit { format!("edit {number}") } else { format!("entry {number} of {place}") };
                coerce(entry, &schema["items"], &place)
            };
            entries.into_iter().enumerate().map(entry).collect()
        }
        ("string", Value::String(text)) => choose(text, schema, place).map(Value::String),
        ("string", value @ (Value::Number(_) | Value::Bool(_))) => coerce(json!(value.to_string()), schema, place),
        // Text that is itself JSON, such as a saved character, may arrive parsed.
        ("string", value @ Value::Object(_)) if choices(schema).is_empty() => Ok(json!(value.to_string())),
        ("integer", Value::Number(number)) if number.is_f64() => match number.as_f64() {
            Some(float) if float.fract() == 0.0 => Ok(json!(float as i64)),
            _ => Err(Error::input(format!("Expected a whole number for {place}, not {number}."))),
        },
        ("integer", Value::Number(number)) if schema["minimum"] == 0 && !number.is_u64() => {
            Err(Error::input(format!("Expected 0 or more for {place}, not {number}.")))
        }
        ("integer" | "number", value @ Value::Number(_)) | ("boolean", value @ Value::Bool(_)) => Ok(value),
        (_, value) => {
            let shown: String = value.to_string().chars().take(60).collect();
            let article = if wanted.starts_with(['i', 'o']) { "an" } else { "a" };
            Err(Error::input(format!("Expected {article} {wanted} for {place}, not {shown}.")))
        }
    }
}

fn parse_text(text: String, wanted: &str, schema: &Value) -> Value {
    let parsed = serde_json::from_str(&if wanted == "boolean" { text.to_lowercase() } else { text.clone() });
    match parsed {
        Ok(list @ Value::Array(_)) => list,
        // One string where a list of strings belongs is that list's only entry.
        Ok(value) if type_of(&schema["items"]) != Some("string") => value,
        _ => Value::String(text),
    }
}

/// A choice may come in the plural, or under one of its other spellings.
fn choose(text: String, schema: &Value, place: &str) -> Result<String> {
    let (choices, folded) = (choices(schema), text.trim().replace([' ', '-'], "_").to_lowercase());
    let meant = |word: &str| {
        let word = schema[schema::SPELLINGS][word].as_str().unwrap_or(word);
        choices.iter().find(|choice| choice.eq_ignore_ascii_case(word))
    };
    match meant(&folded).or_else(|| meant(folded.strip_suffix('s')?)) {
        Some(choice) => Ok((*choice).to_owned()),
        None if choices.is_empty() => Ok(text),
        None => Err(Error::input(format!("{text:?} is no choice for {place}. Choices: {}.", choices.join(", ")))),
    }
}

fn coerce_edit(mut edit: Map<String, Value>, schema: &Value, place: &str) -> Result<Value> {
    let known = operations(schema);
    let given = edit.shift_remove("op");
    let given = given.as_ref().and_then(Value::as_str).unwrap_or_default();
    let Some(&(name, operation)) = known.iter().find(|(name, _)| name.eq_ignore_ascii_case(given.trim())) else {
        let all: Vec<_> = known.iter().map(|(name, _)| *name).collect();
        refuse!("Unknown `op` {given:?} in {place}.{} Operations: {}.", names::suggest(given, &all), all.join(", "));
    };
    let mut coerced = coerce_fields(edit, operation, &format!("{place} ({name})"))
        .map_err(|error| error.and(&usage(name, operation)))?;
    coerced["op"] = json!(name);
    Ok(coerced)
}

/// Clients see only the signatures of operations, so an error explains the one at fault.
fn usage(name: &str, operation: &Value) -> String {
    let described = fields(operation).map(|(name, field, _)| (name, description(field)));
    let fields: String =
        described.filter(|(_, text)| !text.is_empty()).map(|(name, text)| format!(" `{name}`: {text}")).collect();
    format!("{}: {}{fields}", signature(name, operation), description(operation))
}

fn coerce_fields(object: Map<String, Value>, schema: &Value, place: &str) -> Result<Value> {
    let mut coerced = Map::new();
    for (name, value) in object {
        let name = schema::field_called(schema, &name).map_or(name, str::to_owned);
        if coerced.contains_key(&name) && !value.is_null() {
            refuse!("`{name}` is given twice in {place}, under two of its names.");
        }
        let field = match (&schema["properties"][&name], &schema["additionalProperties"]) {
            (Value::Null, Value::Bool(false)) => {
                let known: Vec<_> = fields(schema).map(|(name, ..)| name).collect();
                let accepted = if known.is_empty() { "none".to_owned() } else { known.join(", ") };
                let hint = names::suggest(&name, &known);
                refuse!("Unknown name `{name}` in {place}.{hint} Accepted: {accepted}.");
            }
            (Value::Null, other) => other,
            (field, _) => field,
        };
        if !value.is_null() {
            let place = if place == "the arguments" { format!("`{name}`") } else { format!("`{name}` in {place}") };
            coerced.insert(name, coerce(value, field, &place)?);
        }
    }
    match fields(schema).find(|&(name, _, required)| required && !coerced.contains_key(name)) {
        Some((name, field, _)) => match choices(field)[..] {
            [] => refuse!("`{name}` is missing from {place}."),
            ref all => refuse!("`{name}` is missing from {place}. Choices: {}.", all.join(", ")),
        },
        None => Ok(Value::Object(coerced)),
    }
}
