//! Keeps a result within the size that clients accept, and says what was cut.

use indexmap::IndexMap;
use serde_json::{Value, json};

pub const MAX_CHARACTERS: usize = 25_000;

/// Shortens the bulkiest list, map or text of `result` until `size` says that it fits.
pub fn fit(result: &mut Value, size: impl Fn(&Value) -> usize) {
    let mut cuts: IndexMap<String, usize> = IndexMap::new();
    while size(result) > MAX_CHARACTERS {
        let Some((name, removed)) = shorten(result, "") else { return };
        *cuts.entry(name).or_default() += removed;
        let cuts: Vec<_> = cuts.iter().map(|(name, count)| format!("the last {count} {name}")).collect();
        result["truncated"] =
            json!(format!("To fit the reply, {} were cut. Ask for less at a time.", cuts.join(" and ")));
    }
}

fn weight(value: &Value) -> usize {
    value.to_string().len()
}

/// Cuts a tenth of the bulkiest part. Returns what was cut and how much of it.
fn shorten(value: &mut Value, name: &str) -> Option<(String, usize)> {
    let kept = |length: usize| length - length.div_ceil(10);
    match value {
        Value::String(text) if !text.is_empty() => {
            let length = text.chars().count();
            *text = text.chars().take(kept(length)).collect();
            Some((format!("characters of `{name}`"), length - kept(length)))
        }
        Value::Array(entries) if entries.len() == 1 => shorten(&mut entries[0], name),
        Value::Array(entries) if !entries.is_empty() => {
            Some((format!("entries of `{name}`"), entries.drain(kept(entries.len())..).count()))
        }
        Value::Object(fields) if !name.is_empty() && fields.values().all(Value::is_number) && !fields.is_empty() => {
            let cut: Vec<_> = fields.keys().skip(kept(fields.len())).cloned().collect();
            fields.retain(|key, _| !cut.contains(key));
            Some((format!("entries of `{name}`"), cut.len()))
        }
        Value::Object(fields) => {
            // Half a batch of edits would not give the promised numbers, so they go whole or not at all.
            if fields.get("edits").is_some_and(|edits| weight(edits) > MAX_CHARACTERS * 3 / 4) {
                return Some(("entries of `edits`".to_owned(), fields.shift_remove("edits")?.as_array()?.len()));
            }
            let can_be_cut = fields.iter_mut().filter(|(name, _)| !["edits", "truncated"].contains(&name.as_str()));
            let (name, bulkiest) = can_be_cut.max_by_key(|(_, v)| weight(v))?;
            shorten(bulkiest, name)
        }
        _ => None,
    }
}
