//! The player's clipboard. It is read only where an argument says `clipboard`. It may hold anything, such as a
//! password, so text that is no build or item goes no further than this file.

use arboard::Clipboard;
use parking_lot::Mutex;
use serde_json::Value;

use super::registry::schema;
use crate::model::paths::{Files, unwrap_pasted};
use crate::model::{Error, Result, Settings, code};
use crate::online::character::Character;
use crate::online::planner::Plan;
use crate::online::share::Link;
use crate::workspace::{imports, source, stash};

/// On Linux, what a program has copied lasts only while it keeps this open.
static CLIPBOARD: Mutex<Option<Clipboard>> = Mutex::new(None);

pub fn is_named(text: &str) -> bool {
    unwrap_pasted(text).eq_ignore_ascii_case("clipboard")
}

async fn with_clipboard<T: Send + 'static>(
    settings: &Settings,
    work: impl FnOnce(&mut Clipboard) -> Result<T, arboard::Error> + Send + 'static,
) -> Result<T> {
    if settings.over_http {
        refuse!("The clipboard is off over HTTP, as it is the host's. Use the text itself.");
    }
    let task = tokio::task::spawn_blocking(move || match &mut *CLIPBOARD.lock() {
        Some(open) => work(open),
        closed => work(closed.insert(Clipboard::new()?)),
    });
    task.await.map_err(|error| Error::internal(error.to_string()))?.map_err(|error| match error {
        arboard::Error::ContentNotAvailable => Error::input("The clipboard holds no text. Have the player copy again."),
        other => Error::input(format!("The clipboard cannot be reached ({other}). Use a file instead.")),
    })
}

pub async fn write(settings: &Settings, text: String) -> Result<()> {
    if cfg!(target_os = "linux") && !settings.over_stdio && !settings.over_http {
        refuse!("On Linux the clipboard empties when this command ends. Pipe the export to wl-copy or xclip.");
    }
    with_clipboard(settings, |clipboard| clipboard.set_text(text)).await
}

async fn read(settings: &Settings) -> Result<String> {
    with_clipboard(settings, Clipboard::get_text).await
}

/// `source` itself, or the build on the clipboard if it names that.
pub async fn or_build(settings: &Settings, source: String) -> Result<String> {
    if is_named(&source) { build_in(&read(settings).await?) } else { Ok(source) }
}

/// Puts the clipboard's text in each argument that asks for it. `arguments` have been coerced.
pub(super) async fn fill(arguments: &mut Value, schema: &Value, settings: &Settings) -> Result<()> {
    let mut asking = Vec::new();
    find(arguments, schema, &Value::Null, &mut asking);
    if !asking.is_empty() {
        let text = read(settings).await?;
        for (argument, wants_a_build) in asking {
            *argument = if wants_a_build { build_in(&text) } else { items_in(&text) }?.into();
        }
    }
    Ok(())
}

/// `wanted` is the mark of the field that `value` stands in.
fn find<'a>(value: &'a mut Value, schema: &Value, wanted: &Value, asking: &mut Vec<(&'a mut Value, bool)>) {
    let schema = schema::present(schema);
    match value {
        Value::String(text) if wanted.is_string() && is_named(text) => asking.push((value, wanted == "build")),
        Value::Array(entries) => entries.iter_mut().for_each(|entry| find(entry, &schema["items"], wanted, asking)),
        Value::Object(fields) => {
            let is_meant = |(name, _): &(&str, &Value)| fields.get("op").is_some_and(|op| op == name);
            let own = schema::operations(schema).into_iter().find(is_meant).map_or(schema, |(_, operation)| operation);
            for (name, field) in fields {
                find(field, &own["properties"][name], &own["properties"][name][schema::PASTED], asking);
            }
        }
        _ => {}
    }
}

fn build_in(copied: &str) -> Result<String> {
    let text = unwrap_pasted(copied);
    let is_json = || match imports::read_json(text, Files::Closed) {
        Ok(Some(documents)) => documents.iter().any(Plan::is_in) || Character::read(documents).is_ok(),
        _ => false,
    };
    if source::from_text(text, "").is_ok() || is_json() {
        Ok(text.to_owned())
    } else if let (Ok(Some(_)), false) = (Link::parse(text), text.contains(char::is_whitespace)) {
        Ok(text.to_owned())
    } else if code::looks_like_code(text) {
        refuse!("The clipboard holds what may be a share code, but it is damaged or cut short. Copy all of it again.")
    } else {
        refuse!(
            "The clipboard holds no build. Have the player copy its share code (in PoB: Import/Export Build, Generate, \
             Copy) or its link."
        )
    }
}

fn items_in(copied: &str) -> Result<String> {
    let text = unwrap_pasted(copied);
    let is_as_copied = ["Item Class:", "Rarity:"].iter().any(|start| text.starts_with(start)) && text.contains('\n');
    let is_a_stash = text.starts_with(['{', '[']) && stash::texts(&[text.to_owned()], Files::Closed).is_ok();
    if !is_as_copied && !is_a_stash {
        refuse!("The clipboard holds no item in English. Have the player point at it in the game, and press Ctrl+C.");
    }
    Ok(text.to_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn other_text_is_refused_and_never_quoted() {
        let others = [
            "hunter2",
            "eNhunter2",
            "C:\\hunter2.xml",
            "https://example.com/hunter2",
            "<hunter2/>",
            "{\"hunter2\": 1}",
            "{hunter2",
            "Dear hunter2,\nRarity: Rare",
        ];
        for refused in others.into_iter().flat_map(|text| [build_in(text), items_in(text)]) {
            assert!(!refused.unwrap_err().message.contains("hunter2"));
        }
    }

    #[test]
    fn builds_and_items_are_taken_as_they_are_copied() {
        let code = code::encode(include_str!("../../samples/poe1.xml"));
        assert_eq!(build_in(&format!(" {code}\r\n")).unwrap(), code);
        assert!(build_in(&code[..code.len() / 2]).unwrap_err().message.contains("cut short"));
        assert!(build_in("https://pobb.in/abcdEFGH1234").is_ok());
        assert!(items_in("Item Class: Rings\r\nRarity: Normal\r\nIron Ring\r\n").is_ok());
    }
}
