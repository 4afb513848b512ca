//! What can be tried on a build.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Edit, Move};

#[derive(Debug, Clone, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Variant {
    /// PoB's what-if calculation, over changes made in memory and put back. Takes milliseconds, but checks
    /// no legality, and has the blind spots listed in `docs/architecture.md`. Empty, it gives the baseline.
    Probe(Vec<Tweak>),
    /// A real edit, save and reload: exactly what applying the edits would give, at the cost of two loads.
    Edits(Vec<Edit>),
    /// A probe, the slow way: `saved` is made and the build saved and loaded, and `after` is tried on that.
    Reloaded { saved: Vec<Tweak>, after: Vec<Tweak> },
}

/// Tweaks of one kind reach PoB's calculation in one way, so they are right or wrong together.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ProbeKind {
    Passives,
    Items,
    Gems,
    Settings,
}

impl ProbeKind {
    pub const ALL: [Self; 4] = [Self::Passives, Self::Items, Self::Gems, Self::Settings];

    pub fn name(self) -> &'static str {
        ["passives", "items", "gems", "settings"][self as usize]
    }
}

/// One change in a probe. Each is a function of the same name in `lua/bridge/probe/tweaks.lua`.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Tweak {
    /// Connected or not. Masteries go through `Mastery`.
    AddNodes { nodes: Vec<u32> },
    /// What hangs on them stays.
    RemoveNodes { nodes: Vec<u32> },
    /// Adds the mastery with this effect, or swaps its effect for this one.
    Mastery { node: u32, effect: u32 },
    /// Adds a PoE2 travel node with this choice, or swaps its choice: 1 Strength, 2 Dexterity, 3 Intelligence.
    Attribute { node: u32, choice: u8 },
    /// The passive with these lines in place of its own, allocated or not.
    Reworded { node: u32, lines: Vec<String> },
    /// An item in PoB's format, or with no text an empty slot. A two-hander empties the off hand.
    Item { slot: String, text: Option<String> },
    /// The item of this text with these lines at its end. The formula takes it line by line.
    Rare { slot: String, text: String, lines: Vec<String> },
    /// A unique as `equip_unique` would make it, by its full name.
    Unique { slot: String, name: String, variants: Option<Vec<String>> },
    /// The worn item without its affixes at `remove`, from 1, and with the modifiers of these ids, implicit ones too.
    Affixes { slot: String, remove: Vec<u32>, add: Vec<String>, roll: Option<f64> },
    /// This notable in place of the worn item's anointment.
    Anoint { slot: String, node: u32 },
    /// A flask, charm or tincture.
    Flask { slot: String, active: bool },
    /// With no value, PoB's default.
    Config { key: String, value: Option<Value> },
    /// Modifier lines, as if among the custom modifiers.
    Mods { lines: Vec<String> },
    /// Modifier lines added to the worn item, where they may be local.
    ItemMods { slot: String, lines: Vec<String> },
    /// Changes the gem at `index`, from 1, or with no index adds one. `gem` is a key of PoB's `data.gems`.
    Gem {
        group: u32,
        index: Option<u32>,
        gem: Option<String>,
        level: Option<u32>,
        quality: Option<u32>,
        enabled: Option<bool>,
    },
    /// The gem at `index` summons this spectre or companion, which uses its skill at `skill`. Both count from 1.
    Minion { group: u32, index: u32, minion: String, skill: u32 },
    /// Switches a socket group on or off.
    Group { group: u32, enabled: bool },
    /// A new socket group, to which later `Gem` tweaks can add; its number is one past the last group's.
    NewGroup,
    /// Makes a new group the main one, with its first gem's skill at `skill`, whose id is `effect`.
    MainSkill { group: u32, slot: Option<String>, skill: u32, effect: String, part: Option<u32>, stages: Option<u32> },
    /// This timeless jewel in place of the worn one, with the passives in `take` allocated as well.
    Timeless {
        socket: u32,
        conqueror: String,
        seed: u32,
        variants: Vec<String>,
        take: Vec<u32>,
        /// Where the jewel that is in the socket goes.
        displaced_to: Option<u32>,
    },
    /// Without the worn timeless jewel, but with its keystones.
    NoTimeless,
    /// A tattoo or a runegraft, by its name.
    Tattoo { node: u32, tattoo: String },
    /// `socket` counts from 1.
    Rune { slot: String, socket: u32, rune: String },
    /// The enemy's hit is PoB's for this choice of `enemyIsBoss`, or that of one of its boss skills.
    EnemyHit {
        enemy: String,
        skill: Option<String>,
        /// Where in its range a skill's damage falls, in percent; without one, where PoB puts it.
        roll: Option<u32>,
    },
}

impl Move {
    /// The cheapest way to measure it.
    pub fn variant(&self) -> Variant {
        if self.probe.is_empty() { Variant::Edits(self.edits.clone()) } else { Variant::Probe(self.probe.clone()) }
    }
}

impl Tweak {
    pub fn kind(&self) -> ProbeKind {
        use Tweak::*;
        match self {
            AddNodes { .. } | RemoveNodes { .. } | Mastery { .. } | Attribute { .. } | Tattoo { .. } => {
                ProbeKind::Passives
            }
            Timeless { .. } | NoTimeless | Reworded { .. } => ProbeKind::Passives,
            Item { .. } | Unique { .. } | Affixes { .. } | Anoint { .. } | ItemMods { .. } => ProbeKind::Items,
            Rare { .. } | Flask { .. } | Rune { .. } => ProbeKind::Items,
            Gem { .. } | Group { .. } | NewGroup | Minion { .. } | MainSkill { .. } => ProbeKind::Gems,
            Config { .. } | Mods { .. } | EnemyHit { .. } => ProbeKind::Settings,
        }
    }

    /// The same in the smallest tweaks: one for each passive or line.
    pub fn parts(&self) -> Vec<Self> {
        match self {
            Self::AddNodes { nodes } => nodes.iter().map(|&node| Self::AddNodes { nodes: vec![node] }).collect(),
            Self::RemoveNodes { nodes } => nodes.iter().map(|&node| Self::RemoveNodes { nodes: vec![node] }).collect(),
            Self::Mods { lines } => lines.iter().map(|line| Self::Mods { lines: vec![line.clone()] }).collect(),
            Self::ItemMods { slot, lines } => {
                lines.iter().map(|line| Self::ItemMods { slot: slot.clone(), lines: vec![line.clone()] }).collect()
            }
            Self::Rare { slot, text, lines } => {
                let mut parts = Self::ItemMods { slot: slot.clone(), lines: lines.clone() }.parts();
                parts.push(Self::Item { slot: slot.clone(), text: Some(text.clone()) });
                parts
            }
            _ => vec![self.clone()],
        }
    }

    pub fn gem_off(group: u32, index: u32) -> Self {
        Self::Gem { group, index: Some(index), gem: None, level: None, quality: None, enabled: Some(false) }
    }

    /// PoB's default for this option.
    pub fn unset(key: &str) -> Self {
        Self::Config { key: key.to_owned(), value: None }
    }
}

impl Variant {
    /// A rough cost, in what-if calculations.
    pub fn cost(&self) -> usize {
        match self {
            Variant::Probe(_) => 1,
            Variant::Edits(_) | Variant::Reloaded { .. } => 40,
        }
    }

    /// The same without trusting the what-if calculator for these kinds. None if there is no such way.
    pub fn without(&self, distrusted: &[ProbeKind]) -> Option<Self> {
        let is_distrusted = |tweak: &Tweak| distrusted.contains(&tweak.kind());
        let Self::Probe(probe) = self else { return Some(self.clone()) };
        if !probe.iter().any(is_distrusted) && (!probe.is_empty() || distrusted.len() < ProbeKind::ALL.len()) {
            return Some(self.clone());
        }
        let can_be_saved = |tweak: &Tweak| match tweak {
            Tweak::AddNodes { .. } | Tweak::RemoveNodes { .. } => is_distrusted(tweak),
            _ => tweak.kind() != ProbeKind::Passives,
        };
        let (saved, after): (Vec<_>, Vec<_>) = probe.iter().cloned().partition(can_be_saved);
        (!after.iter().any(is_distrusted)).then_some(Self::Reloaded { saved, after })
    }
}
