//! Every change that a build can take. Each operation is a function of the same name under `lua/bridge/edit/`.

/// Declares the arguments of operations.
macro_rules! arguments {
    ($($structure:item)*) => {$(
        #[derive(Debug, Clone, Default, PartialEq, serde::Serialize, serde::Deserialize, schemars::JsonSchema)]
        #[serde(deny_unknown_fields)]
        $structure
    )*};
}

mod items;
mod sets;
mod settings;
mod skills;
mod tree;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub use self::items::*;
pub use self::sets::*;
pub use self::settings::*;
pub use self::skills::*;
pub use self::tree::*;

/// Nodes, gems, groups, slots and sets are named by id or by name, in any letter case.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "op", rename_all = "snake_case", deny_unknown_fields)]
pub enum Edit {
    /// Changes the class. Passives that the new start does not reach are lost.
    SetClass(SetClass),
    /// Chooses an ascendancy, with its class if need be, or a secondary one such as a bloodline.
    SetAscendancy(SetAscendancy),
    /// Sets the character's level and switches the automatic level off.
    SetLevel {
        level: u32,
        /// Sets the resistance penalty, enemy and quest rewards to the level's. Default: those that are our guess.
        fit_settings: Option<bool>,
    },

    /// Allocates a passive by the shortest path.
    AllocateNode(AllocateNode),
    /// Allocates and refunds exactly these passives, in one step and in any order.
    AllocatePath(AllocatePath),
    /// Refunds a passive and all that hang on it.
    DeallocateNode(DeallocateNode),
    /// Chooses a mastery's effect, and allocates the mastery if need be.
    SetMastery(SetMastery),
    /// Puts a tattoo or runegraft on an allocated passive.
    SetTattoo(SetTattoo),
    /// Chooses the attribute of allocated travel nodes (PoE2).
    SetAttribute(SetAttribute),
    /// Refunds the tree, after fixing an automatic level.
    ResetTree(ResetTree),
    /// Converts the active tree to the latest version, reconnects what that cuts off, and refunds points over the level's.
    ConvertTree {
        /// Every tree of the build.
        all: Option<bool>,
    },

    CreateSocketGroup(CreateSocketGroup),
    DeleteSocketGroup(DeleteSocketGroup),
    AddGem(AddGem),
    RemoveGem(RemoveGem),
    ReplaceGem(ReplaceGem),
    SetGem(SetGem),
    /// Chooses the skill that the numbers are for, and how it is used.
    SetMainSkill(SetMainSkill),
    /// Says which skills deal the damage, in place of our reading.
    SetPlaystyle(SetPlaystyle),
    SetGroupEnabled(SetGroupEnabled),

    EquipItem(EquipItem),
    EquipUnique(EquipUnique),
    UnequipSlot(UnequipSlot),
    CreateRare(CreateRare),
    EditItem(EditItem),
    CreateFlask(CreateFlask),
    SetFlaskActive(SetFlaskActive),
    EquipTimeless(EquipTimeless),
    CreateClusterJewel(CreateClusterJewel),
    Anoint(Anoint),
    SetRune(SetRune),

    /// Sets an option of the Configuration tab.
    SetConfig(SetConfig),
    /// Adds modifier lines that no item or passive grants.
    AddCustomMod(CustomMod),
    RemoveCustomMod(CustomMod),
    SetNotes(SetNotes),

    AddTreeSpec(AddTreeSpec),
    SwitchTreeSpec(SetName),
    RenameTreeSpec(RenameSet),
    DeleteTreeSpec(SetName),
    AddItemSet(AddSet),
    SwitchItemSet(SetName),
    RenameItemSet(RenameSet),
    DeleteItemSet(SetName),
    AddSkillSet(AddSet),
    SwitchSkillSet(SetName),
    RenameSkillSet(RenameSet),
    DeleteSkillSet(SetName),
    AddConfigSet(AddConfigSet),
    SwitchConfigSet(SetName),
    RenameConfigSet(RenameSet),
    DeleteConfigSet(SetName),
    /// Copies the active tree, items, skills and configuration under one name.
    AddLoadout(AddLoadout),
    /// Switches tree, items, skills and configuration together.
    SwitchLoadout(SetName),
    /// Switches to the other weapon set.
    SwapWeapons {},
}

impl Edit {
    /// The slot that it names, whose item it changes.
    pub fn slot(&self) -> Option<&str> {
        use Edit::*;
        match self {
            EquipItem(items::EquipItem { slot, .. }) | EquipUnique(items::EquipUnique { slot, .. }) => slot.as_deref(),
            CreateRare(items::CreateRare { slot, .. }) | CreateFlask(items::CreateFlask { slot, .. }) => {
                slot.as_deref()
            }
            Anoint(items::Anoint { slot, .. }) => slot.as_deref().or(Some("Amulet")),
            UnequipSlot(items::UnequipSlot { slot }) | EditItem(items::EditItem { slot, .. }) => Some(slot),
            SetFlaskActive(items::SetFlaskActive { slot, .. }) | SetRune(items::SetRune { slot, .. }) => Some(slot),
            _ => None,
        }
    }

    /// Whether it changes passives, or what they give.
    pub fn is_of_the_tree(&self) -> bool {
        use Edit::*;
        matches!(self, SetClass(_) | SetAscendancy(_) | AllocateNode(_) | AllocatePath(_) | DeallocateNode(_))
            || matches!(self, SetMastery(_) | SetTattoo(_) | SetAttribute(_) | ResetTree(_) | ConvertTree { .. })
            || matches!(self, EquipTimeless(_) | CreateClusterJewel(_))
    }

    pub fn is_of_gems(&self) -> bool {
        use Edit::*;
        matches!(self, CreateSocketGroup(_) | DeleteSocketGroup(_) | AddGem(_) | RemoveGem(_) | ReplaceGem(_))
            || matches!(self, SetGem(_) | SetMainSkill(_) | SetGroupEnabled(_))
    }

    /// Whether it may make other sets active, and so decides what the edits after it change.
    pub fn is_of_sets(&self) -> bool {
        use Edit::*;
        matches!(self, AddTreeSpec(_) | AddItemSet(_) | AddSkillSet(_) | AddConfigSet(_) | AddLoadout(_))
            || matches!(self, SwitchTreeSpec(_) | SwitchItemSet(_) | SwitchSkillSet(_) | SwitchConfigSet(_))
            || matches!(self, DeleteTreeSpec(_) | DeleteItemSet(_) | DeleteSkillSet(_) | DeleteConfigSet(_))
            || matches!(self, SwitchLoadout(_) | SwapWeapons {})
    }

    /// Whether it says how a build is measured, and not what it has.
    pub fn is_a_setting(&self) -> bool {
        use Edit::*;
        matches!(self, SetConfig(_) | AddCustomMod(_) | RemoveCustomMod(_) | SetLevel { .. } | SetPlaystyle(_))
            || matches!(self, SetMainSkill(_) | SwitchConfigSet(_) | SwitchLoadout(_) | SwapWeapons {})
            || matches!(self, SwitchTreeSpec(_) | SwitchItemSet(_) | SwitchSkillSet(_))
    }

    pub fn set_config(key: impl ToString, value: impl Into<serde_json::Value>) -> Self {
        Self::SetConfig(SetConfig { key: key.to_string(), value: value.into() })
    }
}
