//! Turns any result into lean text. Layout and rounding live here and nowhere else.
//!
//! Fields keep their order and empty ones vanish. `answer` and `basis` stand without a label. Flat rows
//! become a table. `edits` give way to the `proposal` that stands for them. Integers print as they are,
//! as they may be ids; other numbers are rounded.
//!
//! Any text may come from a stranger's build, so none begins a line of its own: it is kept to one line, or quoted.

use serde_json::{Map, Value};

use crate::model::text::{lines, number, one_line};

/// Fields whose text keeps its lines, each behind a `>`.
const QUOTED: [&str; 2] = ["notes", "text"];
/// Exports, which are of use only to the letter. They stand in a code fence.
const FENCED: [&str; 3] = ["xml", "planner", "html"];
const UNLABELLED: [&str; 2] = ["answer", "basis"];
/// A list or an object that is longer than this gets a line for each entry.
const LONGEST_INLINE: usize = 320;

pub fn text(result: &Value) -> String {
    let mut out = String::new();
    match result {
        Value::Object(fields) => object(&mut out, fields, ""),
        other => field(&mut out, "result", other, ""),
    }
    out.trim_end().to_owned()
}

fn shown(fields: &Map<String, Value>) -> impl Iterator<Item = (&String, &Value)> {
    fields.iter().filter(|(name, value)| !is_empty(value) && (*name != "edits" || !fields.contains_key("proposal")))
}

fn is_empty(value: &Value) -> bool {
    match value {
        Value::Null => true,
        Value::String(text) => text.is_empty(),
        Value::Array(entries) => entries.is_empty(),
        Value::Object(fields) => fields.values().all(is_empty),
        _ => false,
    }
}

fn object(out: &mut String, fields: &Map<String, Value>, indent: &str) {
    for (name, value) in shown(fields) {
        match (name.as_str(), value.as_str()) {
            // Worded by a model that has read the build.
            ("answer", Some(text)) if fields.contains_key("model") && text.contains('\n') => quote(out, text),
            (name, Some(text)) if UNLABELLED.contains(&name) => *out += &format!("{indent}{}\n", one_line(text)),
            (name, Some(text)) if is_block(fields, name, text) => {
                *out += &format!("{indent}{name}:\n");
                block(out, fields, name, text);
            }
            _ => field(out, &one_line(name), value, indent),
        }
    }
}

/// Whether a text needs lines of its own. A build's notes are quoted however short they are.
fn is_block(fields: &Map<String, Value>, name: &str, text: &str) -> bool {
    name == "notes"
        || FENCED.contains(&name)
        || (QUOTED.contains(&name) || is_ours(fields, name)) && text.contains('\n')
}

/// A page of the guide, or the map of the passive tree.
fn is_ours(fields: &Map<String, Value>, name: &str) -> bool {
    name == "text" && fields.contains_key("sections") || name == "map" && fields.contains_key("passives")
}

fn block(out: &mut String, fields: &Map<String, Value>, name: &str, text: &str) {
    if is_ours(fields, name) {
        *out += &format!("{}\n", text.trim_end());
    } else if FENCED.contains(&name) {
        let longest_run = text.split(|c| c != '`').map(str::len).max().unwrap_or(0);
        let fence = "`".repeat(longest_run.max(2) + 1);
        *out += &format!("{fence}\n{}\n{fence}\n", text.trim_end());
    } else {
        quote(out, text);
    }
}

fn quote(out: &mut String, text: &str) {
    out.extend(lines(text.trim_end()).map(|line| format!("> {line}").trim_end().to_owned() + "\n"));
}

fn field(out: &mut String, name: &str, value: &Value, indent: &str) {
    let is_sentences = value.as_array().is_some_and(|list| list.len() > 1 && list.iter().any(is_sentence));
    let is_long = |line: &String| line.len() > LONGEST_INLINE && (value.is_object() || value[0].is_string());
    if let Some(line) = inline(value).filter(|line| !is_sentences && !is_long(line)) {
        *out += &format!("{indent}{name}: {line}\n");
        return;
    }
    *out += &format!("{indent}{name}:\n");
    let deeper = format!("{indent}  ");
    match value {
        Value::Object(fields) => object(out, fields, &deeper),
        Value::Array(entries) => match table(entries) {
            Some(lines) => out.extend(lines.iter().map(|line| format!("{indent}{line}\n"))),
            None => entries.iter().for_each(|entry| bullet(out, entry, indent)),
        },
        _ => {}
    }
}

fn is_sentence(value: &Value) -> bool {
    value.as_str().is_some_and(|text| text.ends_with('.'))
}

fn bullet(out: &mut String, entry: &Value, indent: &str) {
    let mut block = String::new();
    match entry {
        Value::Object(fields) => object(&mut block, fields, &format!("{indent}  ")),
        other => block = inline(other).unwrap_or_else(|| one_line(&other.to_string()).into_owned()),
    }
    *out += &format!("{indent}- {}\n", block.trim());
}

/// A scalar, or a list or object of scalars, on one line.
fn inline(value: &Value) -> Option<String> {
    match value {
        Value::Array(entries) => Some(join(entries.iter().map(scalar).collect::<Option<_>>()?)),
        Value::Object(fields) => {
            let pairs = shown(fields)
                .map(|(name, value)| Some(format!("{} {}", one_line(name), cell(fields, name, value, scalar)?)));
            Some(join(pairs.collect::<Option<_>>()?))
        }
        other => scalar(other),
    }
}

/// A field as `show` puts it on one line, unless it needs lines of its own.
fn cell(fields: &Map<String, Value>, name: &str, value: &Value, show: fn(&Value) -> Option<String>) -> Option<String> {
    show(value).filter(|_| !value.as_str().is_some_and(|text| is_block(fields, name, text)))
}

fn join(parts: Vec<String>) -> String {
    parts.join(if parts.iter().any(|part| part.contains(',')) { "; " } else { ", " })
}

fn scalar(value: &Value) -> Option<String> {
    match value {
        Value::Null => Some(String::new()),
        Value::Bool(flag) => Some(if *flag { "yes" } else { "no" }.to_owned()),
        Value::Number(float) if float.is_f64() => float.as_f64().map(number),
        Value::Number(integer) => Some(integer.to_string()),
        Value::String(text) => Some(one_line(text).into_owned()),
        _ => None,
    }
}

fn table(rows: &[Value]) -> Option<Vec<String>> {
    let rows: Vec<_> = rows.iter().map(Value::as_object).collect::<Option<_>>()?;
    let mut columns: Vec<&String> = Vec::new();
    for row in &rows {
        // A column that earlier rows lack goes after the one that precedes it in this row.
        let mut next = 0;
        for (name, _) in shown(row) {
            next = 1 + columns.iter().position(|column| *column == name).unwrap_or_else(|| {
                columns.insert(next, name);
                next
            });
        }
    }
    let mut lines = vec![columns.iter().map(|name| one_line(name)).collect::<Vec<_>>().join(" | ")];
    for row in rows {
        let in_column = |column: &&String| {
            shown(row)
                .find(|(name, _)| name == column)
                .map_or(Some(String::new()), |(name, value)| cell(row, name, value, inline))
        };
        let cells: Vec<_> = columns.iter().map(in_column).collect::<Option<_>>()?;
        lines.push(cells.join(" | ").trim_end_matches([' ', '|']).to_owned());
    }
    Some(lines)
}
