//! The arguments of the edits that change items.
//!
//! A slot is named as `list_item_slots` shows it, or as players say it ("chest", "off hand", a socket's node id).
//! Without one, an item goes into the first empty slot that it fits.

#[derive(Debug, Clone, Copy, PartialEq, serde::Serialize, serde::Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "snake_case")]
#[schemars(extend("x-spellings" = {
    "explicit": "affix", "prefix": "affix", "suffix": "affix", "bench": "crafted", "eldritch": "implicit",
    "corrupted": "corruption", "enchant": "enchantment"
}))]
pub enum LineKind {
    Affix,
    Crafted,
    Implicit,
    Corruption,
    Enchantment,
}

arguments! {
    /// Equips a pasted item, or one that the build already owns.
    pub struct EquipItem {
        /// Default: the first empty slot that the item fits.
        pub slot: Option<String>,
        /// The item as the game or Path of Building copies it, or `clipboard`.
        #[schemars(extend("x-pasted" = "item"))]
        pub text: Option<String>,
        /// Instead of `text`: the id or name of an item that `get_items` lists.
        pub item: Option<String>,
    }

    /// Equips a unique from Path of Building's list.
    pub struct EquipUnique {
        /// As `search_uniques` shows it.
        pub name: String,
        /// Default: the first empty slot that the item fits.
        pub slot: Option<String>,
        /// Variants by name, number or modifier text; several for an item such as Watcher's Eye. Default: the current one.
        #[schemars(extend("x-aliases" = ["variant"]))]
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        pub variants: Vec<String>,
        /// Where every value lies in its range, from 0 to 1. Default: 0.5.
        pub roll: Option<f64>,
        /// Single modifiers with their exact values, such as "+95 to maximum Life".
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        pub rolls: Vec<String>,
        /// Ids of corrupted implicit modifiers, from `list_item_mods`.
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        pub implicits: Vec<String>,
    }

    /// Takes an item off. The build still owns it.
    pub struct UnequipSlot {
        /// As `list_item_slots` shows it.
        pub slot: String,
    }

    /// Makes a rare item and equips it. With `affixes` alone, it is always one that can exist.
    pub struct CreateRare {
        /// Default: the first empty slot that the base fits.
        pub slot: Option<String>,
        /// From `search_item_bases`. Default: the base of the item in `slot`.
        pub base: Option<String>,
        /// The item's own name.
        pub name: Option<String>,
        /// Modifier ids from `list_item_mods`, of any source.
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        pub affixes: Vec<String>,
        /// Modifiers as text. One that cannot roll or is not calculated gives a warning.
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        pub mods: Vec<String>,
        /// Makes those warnings errors.
        #[serde(default, skip_serializing_if = "std::ops::Not::not")]
        pub strict: bool,
        /// One crafting bench modifier, by id or as text.
        pub crafted: Option<String>,
        /// The id of one more affix, which is fractured.
        pub fractured: Option<String>,
        /// Default: 100, so that every tier can roll.
        pub item_level: Option<u32>,
        /// In percent. Default: 20 on what can have quality.
        pub quality: Option<u32>,
        /// Where every value lies in its range, from 0 to 1. Default: 0.5.
        pub roll: Option<f64>,
        /// Path of Exile 2: runes or soul cores, one for each socket.
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        pub runes: Vec<String>,
    }

    /// Changes lines of a worn item, and keeps the rest. Refuses what cannot exist on it.
    pub struct EditItem {
        /// The slot of the item.
        pub slot: String,
        /// Affixes, implicits, corruptions or enchantments, as text or by id. Each replaces what it cannot stand beside.
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        pub add: Vec<String>,
        /// Lines by their text, some of their words, or id.
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        pub remove: Vec<String>,
        /// What the lines are, where a text could be several.
        pub kind: Option<LineKind>,
        /// Where the values of an id lie in their range, from 0 to 1. Default: 0.5.
        pub roll: Option<f64>,
        /// In percent.
        pub quality: Option<u32>,
        /// Path of Exile 1: colours and links, such as "B-B-G R". "BBGR" keeps the links.
        #[schemars(extend("x-aliases" = ["colours", "colors"]))]
        pub sockets: Option<String>,
    }

    /// Makes a magic flask, charm or tincture, equips it and switches it on.
    pub struct CreateFlask {
        /// From `search_item_bases`.
        pub base: String,
        /// Default: the first empty slot that the base fits.
        pub slot: Option<String>,
        /// At most one prefix and one suffix, by id or by name ("of the Cheetah"), and an enchantment by id.
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        pub affixes: Vec<String>,
        /// Modifiers as text. One that cannot roll or is not calculated gives a warning.
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        pub mods: Vec<String>,
        /// Makes those warnings errors.
        #[serde(default, skip_serializing_if = "std::ops::Not::not")]
        pub strict: bool,
        /// In percent. Default: 20.
        pub quality: Option<u32>,
        /// Where every value lies in its range, from 0 to 1. Default: 0.5.
        pub roll: Option<f64>,
    }

    /// Switches the effect of a flask, charm or tincture on or off.
    pub struct SetFlaskActive {
        /// Such as "Flask 2" or "Charm 1", or the name of the flask.
        pub slot: String,
        /// Whether its effect counts.
        pub active: bool,
    }

    /// Puts a timeless jewel into an allocated socket.
    pub struct EquipTimeless {
        /// The number on the jewel.
        pub seed: u32,
        /// The name on the jewel, such as Kaom, which decides the keystone.
        pub conqueror: String,
        /// Such as Lethal Pride. Default: the jewel that has this conqueror.
        #[schemars(extend("x-aliases" = ["name"]))]
        pub jewel: Option<String>,
        /// The socket's node id. Default: the first empty one.
        #[schemars(extend("x-aliases" = ["slot"]))]
        pub socket: Option<String>,
        /// The two devotion modifiers of a Militant Faith, by name or text.
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        pub variants: Vec<String>,
    }

    /// Makes a cluster jewel that can exist, sockets it and allocates its notables.
    pub struct CreateClusterJewel {
        /// The socket's node id; it is allocated if need be. Default: the first empty one that fits.
        #[schemars(extend("x-aliases" = ["slot"]))]
        pub socket: Option<String>,
        /// What the small passives grant, by id or text, from `list_cluster_jewel_options`. It decides the size.
        pub enchant: String,
        /// How many passives the jewel adds. Default: the fewest.
        pub count: Option<u32>,
        /// Notables by name.
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        pub notables: Vec<String>,
        /// Other modifier ids from `list_item_mods`.
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        pub affixes: Vec<String>,
        /// Whether to allocate the notables. Default: true.
        pub allocate: Option<bool>,
    }

    /// Anoints (in Path of Exile 2, instils) a notable on a worn item, in place of its present one.
    pub struct Anoint {
        /// The notable's name or id, or "none" to remove the anointment.
        pub node: String,
        /// Default: the amulet.
        pub slot: Option<String>,
    }

    /// Path of Exile 2: sockets a rune, soul core or idol in a worn item.
    pub struct SetRune {
        /// The slot of the item.
        pub slot: String,
        /// Its name from `list_item_mods`, or "none" to empty the socket.
        pub rune: String,
        /// Which socket, from 1. Default: the first empty one, which is added if the base has room.
        pub socket: Option<u32>,
    }
}
