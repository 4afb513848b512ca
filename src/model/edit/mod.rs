//! Every change that a build can take. Each operation is a function of the same name under `lua/bridge/edit/`.

mod items;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub use self::items::*;

/// Nodes, gems, groups, slots and sets are named by id or by name, in any letter case.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "op", rename_all = "snake_case", deny_unknown_fields)]
pub enum Edit {
    /// Sets the character's level and switches the automatic level off.
    SetLevel {
        level: u32,
    },

    EquipItem(EquipItem),
    EquipUnique(EquipUnique),
    UnequipSlot(UnequipSlot),
    CreateRare(CreateRare),
    CreateFlask(CreateFlask),
    SetFlaskActive(SetFlaskActive),
    EquipTimeless(EquipTimeless),
    CreateClusterJewel(CreateClusterJewel),
    Anoint(Anoint),
    SetRune(SetRune),
}
