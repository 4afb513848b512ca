//! The arguments of the edits that change the class and the passive tree.

use std::collections::BTreeMap;

arguments! {
    pub struct SetClass {
        #[schemars(extend("x-aliases" = ["name", "class_name"]))]
        pub class: String,
    }

    pub struct SetAscendancy {
        /// A name, or "None".
        #[schemars(extend("x-aliases" = ["name"]))]
        pub ascendancy: String,
        /// With "None", removes the secondary ascendancy instead.
        pub secondary: Option<bool>,
    }

    pub struct AllocateNode {
        /// Name or id.
        #[schemars(extend("x-aliases" = ["name", "id", "node_id"]))]
        pub node: String,
        /// For a mastery: the id or some text of its effect.
        #[schemars(extend("x-aliases" = ["mastery_effect"]))]
        pub effect: Option<String>,
        /// PoE2: 1 or 2 for passives of one weapon set; 0 for both.
        pub weapon_set: Option<u32>,
        /// PoE2: Strength, Dexterity or Intelligence for new travel nodes. Default: the one most needed.
        pub attribute: Option<String>,
    }

    pub struct AllocatePath {
        /// Names or ids.
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        #[schemars(extend("x-aliases" = ["path", "node_ids", "add"]))]
        pub nodes: Vec<String>,
        /// Passives to refund in the same step. All others must stay connected.
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        #[schemars(extend("x-aliases" = ["refund", "deallocate"]))]
        pub remove: Vec<String>,
        /// Mastery to effect, each by id or text. These masteries are allocated too.
        #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
        #[schemars(extend("x-aliases" = ["effects"]))]
        pub masteries: BTreeMap<String, String>,
        /// PoE2: 1 or 2 for passives of one weapon set; 0 for both.
        pub weapon_set: Option<u32>,
        /// PoE2: Strength, Dexterity or Intelligence for new travel nodes. Default: the one most needed.
        pub attribute: Option<String>,
    }

    pub struct DeallocateNode {
        /// Name or id.
        #[schemars(extend("x-aliases" = ["name", "id", "node_id"]))]
        pub node: String,
    }

    pub struct SetMastery {
        /// Name or id.
        #[schemars(extend("x-aliases" = ["mastery", "name", "id", "node_id"]))]
        pub node: String,
        /// Its id, or some of its text.
        #[schemars(extend("x-aliases" = ["effect_id", "text"]))]
        pub effect: String,
    }

    pub struct SetTattoo {
        /// Name or id.
        #[schemars(extend("x-aliases" = ["id", "node_id"]))]
        pub node: String,
        /// A name, or "None" to remove it.
        #[schemars(extend("x-aliases" = ["name"]))]
        pub tattoo: String,
    }

    pub struct SetAttribute {
        /// Ids; or "all", or the attribute that they have now.
        #[schemars(extend("x-aliases" = ["node", "id", "node_id", "from"]))]
        pub nodes: Vec<String>,
        /// Strength, Dexterity or Intelligence.
        #[schemars(extend("x-aliases" = ["value"]))]
        pub attribute: String,
        /// Changes only this many of them.
        pub count: Option<u32>,
    }

    pub struct ResetTree {
        /// Default: true.
        pub keep_ascendancy: Option<bool>,
        /// Default: true. The shortest routes to them stay allocated.
        pub keep_keystones: Option<bool>,
        /// Default: true. So do the routes to sockets that hold a jewel.
        pub keep_jewels: Option<bool>,
    }
}
