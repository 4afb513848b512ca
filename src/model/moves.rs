//! One change that might be advised, with all that a search needs to know of it.

use serde::{Deserialize, Serialize};

use super::{Edit, Tweak, Ware};

/// Each part of the game makes its own, mostly in Lua; `lua/bridge/probe/moves.lua` declares the same shape.
#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default)]
pub struct Move {
    /// Breaks ties.
    pub id: String,
    pub name: String,
    /// Of the moves that share one, only the best gets a row.
    pub family: Option<String>,
    pub details: Details,
    /// The same change as `edits`, for the what-if calculator. If empty, the edits themselves are measured.
    pub probe: Vec<Tweak>,
    pub edits: Vec<Edit>,
    /// The probe may be wrong for a reason that inspecting it does not show.
    pub inexact: bool,
    /// The passive points that it spends; negative for a refund.
    pub points: i32,
    /// What it must gain to be worth making.
    pub least_gain: f64,
    pub claims: Vec<Claim>,
    pub buys: Vec<Ware>,
    /// The gems that it takes out on purpose.
    pub drops: Vec<String>,
    /// It takes or refunds a keystone.
    pub is_keystone: bool,
    /// It gives up a passive whose worth PoB does not calculate.
    pub blind: bool,
    /// What makes it a trade-off, whatever PoB's figures say.
    pub breaks: Vec<String>,
    /// What it brings, and what it takes away, that PoB has no number for.
    pub unmeasured: Vec<String>,
    pub unmeasured_lost: Vec<String>,
}

/// The columns that only some rankings have.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Details {
    pub kind: Option<String>,
    pub node: Option<u32>,
    pub seed: Option<u32>,
    pub points: Option<u32>,
    pub slot: Option<String>,
    pub variant: Option<String>,
    pub level: Option<u32>,
    pub replaces: Option<String>,
    /// The rest of a new skill's link.
    pub supports: Vec<String>,
    pub how: Option<String>,
    pub recipe: Option<String>,
    pub stats: Option<String>,
    /// The colours that a new item needs for its gems.
    pub sockets: Option<String>,
    /// What else the edits do, so that nothing breaks.
    pub repairs: Vec<String>,
}

/// One place among a limited number: a prefix, a group of affixes, a jewel's limit, a passive that a path hangs on.
/// The bridge states the game's rules as claims, so that a search only has to count.
#[derive(Debug, Clone, PartialEq, Deserialize)]
pub struct Claim {
    pub key: String,
    pub room: usize,
}

/// Something of a build that a move can take away.
#[derive(Debug, Clone, PartialEq)]
pub enum Part {
    Slot(String),
    Gem(String),
    Passive(u32),
}

impl Claim {
    /// A path claims the passive that it hangs on with room for all, and a refund claims it alone.
    pub fn passive(id: u32, room: usize) -> Self {
        Self { key: format!("passive {id}"), room }
    }

    /// Whether each of `new` has room beside the others and beside `held`, which may be overfull by itself.
    pub fn fit<'a>(new: impl Iterator<Item = &'a Self> + Clone, held: impl Iterator<Item = &'a Self> + Clone) -> bool {
        let count = |key: &str| new.clone().chain(held.clone()).filter(|other| other.key == key).count();
        new.clone().all(|claim| count(&claim.key) <= claim.room)
    }
}

impl Move {
    /// Several as one, in their order.
    pub fn joined<'a>(parts: impl IntoIterator<Item = &'a Self>) -> Self {
        parts.into_iter().cloned().fold(Self::default(), |mut all, part| {
            all.probe.extend(part.probe);
            all.edits.extend(part.edits);
            all.buys.extend(part.buys);
            all.drops.extend(part.drops);
            all.unmeasured.extend(part.unmeasured);
            all.unmeasured_lost.extend(part.unmeasured_lost);
            Self { points: all.points + part.points, inexact: all.inexact || part.inexact, ..all }
        })
    }

    /// The slot that it fills with another item, if it does.
    pub fn filled_slot(&self) -> Option<&String> {
        match self.probe.first()? {
            Tweak::Unique { slot, .. } | Tweak::Item { slot, text: Some(_) } => Some(slot),
            _ => None,
        }
    }

    /// The slots whose items it replaces or changes.
    pub fn slots(&self) -> impl Iterator<Item = &String> {
        self.probe.iter().filter_map(|tweak| match tweak {
            Tweak::Item { slot, .. } | Tweak::Unique { slot, .. } | Tweak::Affixes { slot, .. } => Some(slot),
            Tweak::Anoint { slot, .. } | Tweak::Rune { slot, .. } => Some(slot),
            _ => None,
        })
    }

    /// What `exclude` may call it.
    pub fn names(&self) -> impl Iterator<Item = String> {
        let Details { node, slot, replaces, .. } = &self.details;
        // An item goes by its title, without its base.
        let title = replaces.as_deref().and_then(|name| name.split(',').next()).map(str::to_owned);
        let names = [Some(self.name.clone()), node.map(|id| id.to_string()), slot.clone(), replaces.clone(), title];
        names.into_iter().flatten()
    }

    pub fn takes_away(&self) -> Vec<Part> {
        let mut parts: Vec<_> = self.drops.iter().cloned().map(Part::Gem).collect();
        for tweak in &self.probe {
            match tweak {
                Tweak::Item { slot, .. } | Tweak::Unique { slot, .. } => parts.push(Part::Slot(slot.clone())),
                Tweak::Affixes { slot, remove, .. } if !remove.is_empty() => parts.push(Part::Slot(slot.clone())),
                Tweak::RemoveNodes { nodes } => parts.extend(nodes.iter().copied().map(Part::Passive)),
                Tweak::Mastery { node, .. } | Tweak::Attribute { node, .. } | Tweak::Tattoo { node, .. } => {
                    parts.push(Part::Passive(*node));
                }
                Tweak::Timeless { socket, displaced_to: None, .. } => parts.push(Part::Slot(format!("Jewel {socket}"))),
                _ => {}
            }
        }
        parts.extend(self.details.slot.clone().filter(|_| self.probe.is_empty()).map(Part::Slot));
        parts
    }
}

/// Edits that have been before the judge. A reply registers them, so that they are known when they come back.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Advice {
    pub edits: Vec<Edit>,
    /// The floors that they were said to break. Callers do not see this.
    pub waives: Vec<String>,
}
