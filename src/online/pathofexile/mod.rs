//! Characters from pathofexile.com: public PoE1 profiles, and the player's own account through OAuth.

mod oauth;
mod profile;
#[cfg(test)]
mod tests;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub(crate) use self::oauth::{Access, Login};
pub(crate) use self::profile::Profile;
use crate::model::{Error, Result, names};

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Realm {
    #[default]
    Pc,
    Xbox,
    Sony,
}

/// A row of an account's list of characters.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Listed {
    pub name: String,
    pub class: String,
    pub level: u32,
    #[serde(default)]
    pub league: Option<String>,
    #[serde(default, rename = "lastLoginTime", skip_serializing)]
    last_login: u64,
}

impl Realm {
    pub fn id(self) -> &'static str {
        match self {
            Realm::Pc => "pc",
            Realm::Xbox => "xbox",
            Realm::Sony => "sony",
        }
    }
}

/// The most recently played first; where that is not known, the highest level.
fn in_order(mut characters: Vec<Listed>) -> Vec<Listed> {
    characters.sort_by_key(|character| std::cmp::Reverse((character.last_login, character.level)));
    characters
}

/// The character that `name` means, in any letter case.
pub(crate) fn find_listed<'a>(characters: &'a [Listed], name: &str) -> Result<&'a Listed> {
    let wanted = name.trim().to_lowercase();
    characters.iter().find(|character| character.name.to_lowercase() == wanted).ok_or_else(|| {
        let hint =
            names::suggest_or_list(name, &characters.iter().map(|character| &character.name).collect::<Vec<_>>());
        Error::input(format!("That account has no character named {name:?}.{hint} Leave out `character` to list them."))
    })
}
