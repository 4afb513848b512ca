//! The arguments of the edits that manage tree specs, sets and loadouts.

use std::collections::BTreeMap;

use serde_json::Value;

arguments! {
    pub struct AddSet {
        #[schemars(extend("x-aliases" = ["title"]))]
        pub name: String,
        /// Starts as a copy of the active one. Default: true.
        pub copy: Option<bool>,
        /// Also switches to it.
        #[schemars(extend("x-aliases" = ["switch"]))]
        pub activate: Option<bool>,
    }

    pub struct AddTreeSpec {
        #[schemars(extend("x-aliases" = ["title"]))]
        pub name: String,
        /// Starts as a copy of the active one. Default: true.
        pub copy: Option<bool>,
        /// Also switches to it.
        #[schemars(extend("x-aliases" = ["switch"]))]
        pub activate: Option<bool>,
        /// Exactly these passives, with the active tree's jewels, masteries and attributes.
        pub nodes: Option<Vec<String>>,
    }

    pub struct AddConfigSet {
        #[schemars(extend("x-aliases" = ["title"]))]
        pub name: String,
        /// Starts as a copy of the active one. Default: true.
        pub copy: Option<bool>,
        /// Also switches to it.
        #[schemars(extend("x-aliases" = ["switch"]))]
        pub activate: Option<bool>,
        /// Option to value, as for set_config.
        #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
        #[schemars(extend("x-aliases" = ["config"]))]
        pub values: BTreeMap<String, Value>,
    }

    pub struct AddLoadout {
        #[schemars(extend("x-aliases" = ["title"]))]
        pub name: String,
        /// Also switches to it, so that the later edits are made there. Default: true.
        #[schemars(extend("x-aliases" = ["switch"]))]
        pub activate: Option<bool>,
        /// False starts it empty.
        pub copy: Option<bool>,
        /// As for add_tree_spec.
        pub nodes: Option<Vec<String>>,
    }

    pub struct SetName {
        /// Name or id.
        #[schemars(extend("x-aliases" = ["id", "index", "title", "set", "spec", "loadout"]))]
        pub name: String,
    }

    pub struct RenameSet {
        /// Name or id.
        #[schemars(extend("x-aliases" = ["id", "index", "set", "spec", "old_name", "from"]))]
        pub name: String,
        #[schemars(extend("x-aliases" = ["to", "title"]))]
        pub new_name: String,
    }
}
