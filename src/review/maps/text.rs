//! Reads a map or a waystone as the game copies it, plain or advanced, or just its modifiers.

use std::sync::LazyLock;

use regex_lite::Regex;

use crate::model::{Error, Game, Result};

const MOST_BYTES: usize = 20_000;
const MOST_LINES: usize = 60;

/// The range after a roll, and the marks after a line.
static ANNOTATION: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"\(-?[\d.]+ ?[-–—] ?-?[\d.]+\)| [-–—] Unscalable Value| \((implicit|enchant|fractured|crafted|desecrated|scourge)\)")
        .expect("a valid pattern")
});
static TIER: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(?m)(?:^(?:Map|Waystone) Tier: |\(Tier )(\d+)").expect("a valid pattern"));

#[derive(Debug, PartialEq)]
pub struct Map {
    pub name: Option<String>,
    pub tier: Option<u32>,
    pub lines: Vec<String>,
}

/// A property such as `Item Level: 83`, an affix's heading, a reminder, or a word of the item's state.
fn is_no_modifier(line: &str) -> bool {
    const OTHER: [&str; 9] = [
        "Corrupted",
        "Mirrored",
        "Split",
        "Twice Corrupted",
        "Unmodifiable",
        "Travel to ",
        "Can be used in ",
        "Foil",
        "Modifiable only with ",
    ];
    line.starts_with(['{', '('])
        || line.contains(": ")
        || line.ends_with(':')
        || OTHER.iter().any(|start| line.starts_with(start))
}

pub fn parse(text: &str, game: Game) -> Result<Map> {
    if text.len() > MOST_BYTES {
        refuse!("`text` takes one map, of at most {MOST_BYTES} bytes.");
    }
    let text =
        text.replace(['\u{feff}', '`'], "").replace('\u{a0}', " ").replace('\u{2212}', "-").replace('\u{2019}', "'");
    let mut lines: Vec<_> = text.split(['\r', '\n']).map(str::trim).filter(|line| !line.is_empty()).collect();
    let is_rule = |line: &&str| line.starts_with("---");
    let values = |key: &str| lines.iter().filter_map(|line| line.strip_prefix(key)).collect::<Vec<_>>();
    check_class(&values("Item Class: "), game)?;
    let rarity = lines.iter().position(|line| line.starts_with("Rarity: "));
    if values("Rarity: ").len() > 1 {
        refuse!("`text` holds several items. Give one map at a time.");
    } else if lines.contains(&"Unidentified") {
        refuse!("This map is unidentified, so its modifiers are unknown.");
    } else if rarity.is_none()
        && lines.iter().take(2).filter(|line| line.contains(": ")).count() == 2
        && lines.iter().any(is_rule)
    {
        refuse!("This item is not in English, the only language that PoB reads. Copy it from an English client.");
    }
    let tier = TIER.captures(&lines.join("\n")).and_then(|found| found[1].parse().ok());
    let name = rarity.map(|rarity| {
        let end = lines.iter().skip(rarity).position(is_rule).map_or(rarity + 1, |length| rarity + length);
        lines.drain(..end).skip(rarity + 1).collect::<Vec<_>>().join(", ")
    });
    let modifiers = lines.into_iter().filter(|line| !is_rule(line) && !is_no_modifier(line));
    let lines: Vec<_> = modifiers.map(|line| ANNOTATION.replace_all(line, "").into_owned()).collect();
    if lines.len() > MOST_LINES {
        refuse!("`text` takes one map, with at most {MOST_LINES} lines of modifiers.");
    }
    Ok(Map { name: name.filter(|name| !name.is_empty()), tier, lines })
}

fn check_class(classes: &[&str], game: Game) -> Result<()> {
    const AREAS: [&str; 8] = ["Map", "Waystone", "Tablet", "Contract", "Blueprint", "Logbook", "Invitation", "Memor"];
    match (classes.first(), game) {
        (Some(&"Waystones"), Game::Poe1) => {
            Err(Error::input("This is a waystone of Path of Exile 2, and the build is of Path of Exile 1."))
        }
        (Some(&"Maps"), Game::Poe2) => {
            Err(Error::input("This is a map of Path of Exile 1, and the build is of Path of Exile 2."))
        }
        (Some(class), _) if !AREAS.iter().any(|area| class.contains(area)) => {
            Err(Error::input(format!("This is no map or waystone: its class is {class:?}.")))
        }
        _ => Ok(()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const PLAIN: &str = "Item Class: Maps\nRarity: Rare\nGrim Vault\nDunes Map\n--------\nMap Tier: 14\n\
        Item Quantity: +70% (augmented)\n--------\nItem Level: 83\n--------\n\
        Players have -10% to all maximum Resistances\nMonsters are Hexproof\n--------\n\
        Travel to this Map by using it in a personal Map Device. Maps can only be used once.\n--------\nCorrupted\n";

    #[test]
    fn plain_and_advanced_copies_read_alike() {
        let advanced = PLAIN
            .replace(
                "Players have -10%",
                "{ Suffix Modifier \"of Exposure\" (Tier: 1) }\nPlayers have \u{2212}10(-12--9)%",
            )
            .replace("Hexproof", "Hexproof \u{2014} Unscalable Value\n(Hexes have no effect on Hexproof targets)")
            .replace('\n', "  \r\n");
        let map = parse(PLAIN, Game::Poe1).unwrap();
        assert_eq!(map.lines, ["Players have -10% to all maximum Resistances", "Monsters are Hexproof"]);
        assert_eq!((map.name.as_deref(), map.tier), (Some("Grim Vault, Dunes Map"), Some(14)));
        assert_eq!(parse(&format!("\u{feff}```\n{advanced}```"), Game::Poe1).unwrap(), map);
        assert_eq!(parse(&map.lines.join("\n"), Game::Poe1).unwrap().lines, map.lines);
    }

    #[test]
    fn what_is_no_single_readable_map_is_refused_by_its_cause() {
        for (text, game, cause) in [
            (PLAIN.to_owned(), Game::Poe2, "Path of Exile 1"),
            (PLAIN.replace("Maps", "Rings"), Game::Poe1, "Rings"),
            (PLAIN.repeat(2), Game::Poe1, "several"),
            (PLAIN.replace("Corrupted", "Unidentified"), Game::Poe1, "unidentified"),
            (PLAIN.replace("Item Class", "Gegenstandsklasse").replace("Rarity", "Seltenheit"), Game::Poe1, "English"),
            ("x".repeat(MOST_BYTES + 1), Game::Poe1, "at most"),
        ] {
            let message = parse(&text, game).unwrap_err().message;
            assert!(message.contains(cause), "{message}");
        }
    }
}
