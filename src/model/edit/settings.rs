//! The arguments of the edits that change the configuration and the notes.

use serde_json::Value;

arguments! {
    pub struct SetConfig {
        /// A key or label from list_config_options.
        #[schemars(extend("x-aliases" = ["name", "option"]))]
        pub key: String,
        /// Without one, PoB's default.
        #[serde(default)]
        pub value: Value,
    }

    pub struct CustomMod {
        /// One modifier on each line.
        #[schemars(extend("x-aliases" = ["mod", "line"]))]
        pub text: String,
        /// On this slot's item; default: global.
        pub slot: Option<String>,
    }

    pub struct SetNotes {
        #[schemars(extend("x-aliases" = ["notes"]))]
        pub text: String,
        /// Adds to the notes instead of replacing them.
        pub append: Option<bool>,
    }
}

impl CustomMod {
    pub fn global(text: impl Into<String>) -> Self {
        Self { text: text.into(), slot: None }
    }
}
