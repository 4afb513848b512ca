//! GGG's item JSON. The fields that PoB indexes without checking are typed; the rest pass through.

use std::sync::LazyLock;

use regex_lite::Regex;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

/// Lists that the format of 3.29 folded into `explicitMods`, and the flag that took each one's place.
const FOLDED_LISTS: [(&str, &str); 4] = [
    ("fracturedMods", "fractured"),
    ("desecratedMods", "desecrated"),
    ("craftedMods", "crafted"),
    ("mutatedMods", "mutated"),
];
/// In the order of their `frameType`.
const FRAMES: [&str; 5] = ["Normal", "Magic", "Rare", "Unique", "Gem"];

#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Item {
    #[serde(default)]
    pub name: String,
    pub type_line: String,
    #[serde(default)]
    pub inventory_id: String,
    #[serde(default)]
    x: u8,
    #[serde(default)]
    ilvl: u32,
    frame_type: Option<usize>,
    #[serde(default)]
    pub support: bool,
    #[serde(default)]
    properties: Vec<Value>,
    #[serde(default)]
    pub socketed_items: Vec<Item>,
    #[serde(default)]
    implicit_mods: Vec<Mod>,
    #[serde(default)]
    explicit_mods: Vec<Mod>,
    #[serde(default)]
    enchant_mods: Vec<Mod>,
    #[serde(flatten)]
    rest: Map<String, Value>,
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(untagged, expecting = "a mod line, as a string or an object with a description")]
enum Mod {
    Line(String),
    Flagged {
        description: String,
        /// An object, or `[]` when there are none.
        #[serde(default)]
        flags: Value,
    },
}

impl Item {
    pub fn is_unique(&self) -> bool {
        matches!(self.frame_type, Some(3 | 9 | 10 | 14))
    }

    pub fn is_gem(&self) -> bool {
        self.frame_type == Some(4)
    }

    pub fn enchantments(&self) -> impl Iterator<Item = &str> {
        self.enchant_mods.iter().map(Mod::text)
    }

    /// This item and those in its sockets.
    pub(super) fn count(&self) -> usize {
        1 + self.socketed_items.iter().map(Item::count).sum::<usize>()
    }

    /// Brings an item of any age into the current format.
    pub(crate) fn modernise(&mut self) {
        let named_frame = self.rest.get("frameTypeId").or(self.rest.get("rarity")).and_then(Value::as_str);
        self.frame_type = self.frame_type.or_else(|| FRAMES.iter().position(|frame| Some(*frame) == named_frame));

        self.implicit_mods.iter_mut().chain(&mut self.explicit_mods).for_each(|line| *line = line.flagged(None));
        self.enchant_mods.iter_mut().for_each(|line| *line = Mod::Line(without_links(line.text())));
        for (list, flag) in FOLDED_LISTS {
            let lines =
                self.rest.remove(list).and_then(|lines| Vec::<Mod>::deserialize(lines).ok()).unwrap_or_default();
            let at = if flag == "fractured" { 0 } else { self.explicit_mods.len() };
            self.explicit_mods.splice(at..at, lines.iter().map(|line| line.flagged(Some(flag))));
        }
        self.socketed_items.iter_mut().for_each(Item::modernise);
    }
}

impl Mod {
    fn text(&self) -> &str {
        let (Mod::Line(text) | Mod::Flagged { description: text, .. }) = self;
        text
    }

    fn flagged(&self, flag: Option<&str>) -> Self {
        let mut flags = match self {
            Mod::Flagged { flags: Value::Object(flags), .. } => flags.clone(),
            _ => Map::new(),
        };
        flags.extend(flag.map(|flag| (flag.to_owned(), true.into())));
        Mod::Flagged { description: without_links(self.text()), flags: flags.into() }
    }
}

/// `[Resistances|Cold Resistance]` and `[Spirit]` are the game's links to its glossary.
pub(crate) fn without_links(line: &str) -> String {
    static LINK: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"\[(?:[^\[\]|]*\|)?([^\[\]|]*)\]").expect("the pattern is valid"));
    LINK.replace_all(line, "$1").into_owned()
}
