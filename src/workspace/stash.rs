//! Turns what a player gives as `items` into item texts: pasted text, files, and the JSON of stash tabs,
//! characters and trade listings.

use serde_json::Value;

use crate::bridge::gear::ItemText;
use crate::model::paths::{Files, unwrap_pasted};
use crate::model::{Error, Result};
use crate::online::character::{Item, drop_nulls, without_links};
use crate::workspace::source::read_text;

const MAX_BYTES: usize = 32 << 20;
/// Of the texts alone: a stash's JSON is mostly other things.
const MAX_TEXT_BYTES: usize = 4 << 20;
const PROPERTIES: [&str; 7] = ["Quality", "Armour", "Evasion Rating", "Energy Shield", "Ward", "Radius", "Limited to"];
/// Each list of lines, in the game's order, with the mark that a copy has behind them.
#[rustfmt::skip]
const LISTS: [(&str, &str); 6] = [
    ("runeMods", "rune"), ("enchantMods", "enchant"), ("scourgeMods", "scourge"), ("implicitMods", "implicit"),
    ("explicitMods", ""), ("crucibleMods", "crucible"),
];
#[rustfmt::skip]
const FLAGS: [(&str, &str); 12] = [
    ("/corrupted", "Corrupted"), ("/duplicated", "Mirrored"), ("/sanctified", "Sanctified"),
    ("/synthesised", "Synthesised Item"), ("/searing", "Searing Exarch Item"), ("/tangled", "Eater of Worlds Item"),
    ("/influences/shaper", "Shaper Item"), ("/influences/elder", "Elder Item"), ("/influences/hunter", "Hunter Item"),
    ("/influences/crusader", "Crusader Item"), ("/influences/redeemer", "Redeemer Item"),
    ("/influences/warlord", "Warlord Item"),
];

pub fn texts(entries: &[String], files: Files) -> Result<Vec<ItemText>> {
    let (mut texts, mut bytes) = (Vec::new(), 0);
    let too_large = || Error::input("`items` takes at most 32 MB, with 4 MB of item text. Give fewer at a time.");
    for (entry, number) in entries.iter().zip(1..) {
        let entry = unwrap_pasted(entry);
        let is_path = !entry.is_empty() && !entry.contains(['\n', '\r']) && !entry.starts_with(['{', '[', '<']);
        let is_path = is_path && !entry.starts_with("Rarity:") && !entry.starts_with("Item Class:");
        let (content, place) = match is_path.then(|| files.path(entry)).transpose()? {
            Some(path) => (read_text(&path)?, path.display().to_string()),
            None => (entry.to_owned(), format!("Entry {number} of `items`")),
        };
        bytes += content.len();
        if bytes > MAX_BYTES {
            return Err(too_large());
        }
        let found = read(unwrap_pasted(&content)).map_err(|problem| Error::input(format!("{place} {problem}.")))?;
        let file = Some(place).filter(|_| is_path && !unwrap_pasted(&content).starts_with(['{', '[']));
        texts.extend(found.into_iter().map(|text| ItemText { text, file: file.clone() }));
    }
    if texts.iter().map(|item| item.text.len()).sum::<usize>() > MAX_TEXT_BYTES { Err(too_large()) } else { Ok(texts) }
}

fn read(content: &str) -> Result<Vec<String>, String> {
    if content.is_empty() {
        return Err("is empty".into());
    } else if content.starts_with('<') {
        return Err("is XML or a web page. Give items as the game copies them, or a stash tab's JSON".into());
    } else if !content.starts_with(['{', '[']) {
        return Ok(vec![content.to_owned()]);
    }
    let mut texts = Vec::new();
    // Several tabs may have been saved one after the other.
    for document in serde_json::Deserializer::from_str(content).into_iter::<Value>() {
        let mut json = document.map_err(|error| format!("is not valid JSON: {error}"))?;
        drop_nulls(&mut json);
        collect(&json, None, &mut texts)?;
    }
    if texts.is_empty() { Err("is JSON without any gear in it".into()) } else { Ok(texts) }
}

fn price_note(json: &Value) -> Option<&str> {
    json.as_str().filter(|text| ["~price", "~b/o", "~c/o", "~skip"].iter().any(|tag| text.contains(tag)))
}

/// The website lists the tabs beside the items, and an item names its tab as `Stash1` and so on.
fn price_of_tab<'a>(tabs: &'a [Value], item: &Value) -> Option<&'a str> {
    let number = item["inventoryId"].as_str().and_then(|id| id.strip_prefix("Stash")?.parse::<u64>().ok());
    let is_its_tab = |tab: &&Value| match number {
        Some(number) => tab["i"].as_u64() == number.checked_sub(1),
        None => tab["selected"] == true,
    };
    price_note(&tabs.iter().find(is_its_tab)?["n"])
}

/// Finds the items at any depth. `note` is the price of the listing or the tab that they are in.
fn collect(json: &Value, note: Option<&str>, texts: &mut Vec<String>) -> Result<(), String> {
    match json {
        Value::Object(_) if json["typeLine"].is_string() => texts.extend(copy_of(json, note)?),
        Value::Object(_) if json["tabs"][0]["n"].is_string() => {
            for item in list(json, "items") {
                collect(item, price_of_tab(list(json, "tabs"), item).or(note), texts)?;
            }
        }
        Value::Object(fields) => {
            let price = &json["listing"]["price"];
            let listed = price["currency"].as_str().map(|currency| format!("~price {} {currency}", price["amount"]));
            let tab =
                [&json["name"], &json["stash"], &json["listing"]["stash"]["name"]].into_iter().find_map(price_note);
            for inner in fields.values().filter(|inner| !inner.is_string()) {
                collect(inner, listed.as_deref().or(tab).or(note), texts)?;
            }
        }
        Value::Array(entries) => entries.iter().try_for_each(|inner| collect(inner, note, texts))?,
        Value::String(text) if text.contains("Rarity:") => texts.push(text.clone()),
        _ => {}
    }
    Ok(())
}

fn list<'a>(json: &'a Value, field: &str) -> &'a [Value] {
    json[field].as_array().map_or(&[], Vec::as_slice)
}

/// On one line, so that a name cannot pass for more of the item.
fn text(json: &Value) -> String {
    without_links(json.as_str().unwrap_or_default()).replace(['\r', '\n'], " ")
}

/// The item as the game would copy it; None for gems, currency and the like.
fn copy_of(json: &Value, note: Option<&str>) -> Result<Option<String>, String> {
    let note = price_note(&json["note"]).or(price_note(&json["forum_note"])).or(note);
    let mut item: Item = serde_path_to_error::deserialize(json)
        .map_err(|error| format!("has an item in no known format, {}: {error}", text(&json["typeLine"])))?;
    item.modernise();
    let json = serde_json::to_value(&item).map_err(|error| error.to_string())?;
    let rarity = ["Normal", "Magic", "Rare"].get(json["frameType"].as_u64().unwrap_or(u64::MAX) as usize).copied();
    let Some(rarity) = rarity.or(item.is_unique().then_some("Unique")) else { return Ok(None) };

    let mut lines = vec![format!("Rarity: {rarity}"), text(&json["name"]), text(&json["typeLine"]), "--------".into()];
    let stated = |entry: &Value| format!("{}: {}", text(&entry["name"]), text(&entry["values"][0][0]));
    let is_named = |entry: &&Value, names: &[&str]| names.contains(&text(&entry["name"]).as_str());
    lines.extend(list(&json, "properties").iter().filter(|entry| is_named(entry, &PROPERTIES)).map(stated));
    lines.extend(list(&json, "requirements").iter().filter(|entry| is_named(entry, &["Level"])).map(stated));
    lines.extend(sockets(list(&json, "sockets")));
    lines.extend(["--------".into(), format!("Item Level: {}", json["ilvl"]), "--------".into()]);
    lines.extend(list(&json, "grantedSkills").iter().map(stated));
    for (field, mark) in LISTS {
        for entry in list(&json, field) {
            let flag =
                ["fractured", "desecrated", "crafted", "mutated"].into_iter().find(|f| entry["flags"][f] == true);
            let mark = Some(mark).filter(|mark| !mark.is_empty()).or(flag).map(|mark| format!(" ({mark})"));
            let description = without_links(entry.as_str().or(entry["description"].as_str()).unwrap_or_default());
            lines.extend(description.lines().map(|line| format!("{line}{}", mark.as_deref().unwrap_or_default())));
        }
    }
    let flags = FLAGS.iter().filter(|(path, _)| json.pointer(path).is_some_and(|flag| flag == true));
    lines.extend(flags.map(|(_, flag)| (*flag).to_owned()));
    lines.extend((json["identified"] == false).then(|| "Unidentified".into()));
    lines.extend(note.map(|note| format!("Note: {}", text(&note.into()))));
    lines.retain(|line| !line.is_empty());
    Ok(Some(lines.join("\n")))
}

fn sockets(sockets: &[Value]) -> Option<String> {
    let letter = |socket: &Value| match socket["sColour"].as_str() {
        Some(colour) => colour.chars().next().unwrap_or('W'),
        None if socket["type"] == "jewel" => 'J',
        None => 'S',
    };
    let is_linked = |a: &Value, b: &Value| a["group"] == b["group"] && a["sColour"].is_string();
    let linked = |group: &[Value]| group.iter().map(|socket| letter(socket).to_string()).collect::<Vec<_>>().join("-");
    let groups: Vec<_> = sockets.chunk_by(is_linked).map(linked).collect();
    (!groups.is_empty()).then(|| format!("Sockets: {}", groups.join(" ")))
}
