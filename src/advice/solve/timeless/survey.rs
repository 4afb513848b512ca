//! What `lua/bridge/solve/timeless.lua` reports: the jewels that PoB knows, and the sockets of the build's tree.

use serde::Deserialize;

use crate::model::{Error, Result, names};

#[derive(Deserialize)]
pub struct Survey {
    pub jewels: Vec<Jewel>,
    pub sites: Vec<Site>,
    pub worn: Vec<Worn>,
    /// How many passives the tables cover. The notables come first.
    pub columns: usize,
    pub notable_columns: usize,
}

#[derive(Deserialize)]
pub struct Jewel {
    pub name: String,
    pub first_seed: u32,
    pub seed_step: u32,
    pub seed_count: usize,
    /// Its table holds small passives too, and the rolls of each effect.
    pub has_rolls: bool,
    /// Empty if the layout of its table is unknown.
    pub effects: Vec<Effect>,
    pub conquerors: Vec<Conqueror>,
    /// The modifiers of which the jewel itself has two.
    pub variants: Vec<Modifier>,
}

/// What a seed can do to a passive.
#[derive(Deserialize)]
pub struct Effect {
    pub byte: u8,
    /// Otherwise it adds to what the passive gives.
    pub replaces: bool,
    pub lines: Vec<Line>,
}

#[derive(Deserialize)]
pub struct Line {
    /// At its best roll.
    pub text: String,
    /// What it has in common with the lines that differ from it in `size` alone.
    pub shape: String,
    pub size: f64,
    /// The Devotion that it needs.
    pub devotion: f64,
    /// Which of the effect's rolls it takes, from 1.
    pub roll: Option<usize>,
    pub best_roll: Option<f64>,
}

#[derive(Deserialize)]
pub struct Conqueror {
    pub name: String,
    pub keystone: String,
}

#[derive(Deserialize)]
pub struct Modifier {
    pub name: String,
    pub text: String,
}

/// A socket that has a radius.
#[derive(Deserialize)]
pub struct Site {
    pub socket: u32,
    pub near: Option<String>,
    /// Empty for an allocated socket.
    pub path: Vec<u32>,
    pub holds: Option<Held>,
    /// A socket that would be free for the jewel that this one holds.
    pub displaced_to: Option<u32>,
    /// The allocated keystones in its radius, by the names that they have now.
    pub keystones: Vec<String>,
    /// The passives in its radius that the build has, or would take on the way.
    pub held: Vec<Passive>,
    /// The notables in its radius that a few more points would reach.
    pub open: Vec<Passive>,
}

#[derive(Deserialize)]
pub struct Held {
    pub item: u32,
    pub name: String,
    pub shapes_tree: bool,
}

#[derive(Deserialize)]
pub struct Passive {
    pub id: u32,
    pub name: String,
    pub column: usize,
    pub notable: bool,
    pub allocated: bool,
    /// What a notable gives unconquered.
    pub lines: Vec<String>,
    pub path: Vec<u32>,
}

#[derive(Deserialize)]
pub struct Worn {
    pub socket: u32,
    pub item: u32,
    pub jewel: String,
    pub seed: u32,
    pub conqueror: String,
    pub text: String,
    /// Each allocated keystone that it conquers, and that keystone's own name.
    pub keystones: Vec<(String, String)>,
}

fn is_named(name: &str, wanted: &str) -> bool {
    let fold = |text: &str| text.to_lowercase().replace(|letter: char| !letter.is_alphanumeric(), "");
    fold(name) == fold(wanted)
}

impl Jewel {
    pub fn seed(&self, position: usize) -> u32 {
        self.first_seed + position as u32 * self.seed_step
    }

    pub fn position(&self, seed: u32) -> Option<usize> {
        let offset = seed.checked_sub(self.first_seed).filter(|offset| offset % self.seed_step == 0)?;
        Some((offset / self.seed_step) as usize).filter(|&position| position < self.seed_count)
    }

    fn seeds(&self) -> String {
        let steps = if self.seed_step > 1 { format!(" in steps of {}", self.seed_step) } else { String::new() };
        format!("{} {} to {}{steps}", self.name, self.first_seed, self.seed(self.seed_count - 1))
    }
}

impl Survey {
    /// Keeps the jewel of this name, or the one with a conqueror of this name, and then only that conqueror.
    pub fn keep_jewel(&mut self, wanted: &str) -> Result<()> {
        let names: Vec<_> = self.jewels.iter().map(|jewel| jewel.name.clone()).collect();
        for jewel in self.jewels.iter_mut().filter(|jewel| !is_named(&jewel.name, wanted)) {
            jewel.conquerors.retain(|conqueror| is_named(&conqueror.name, wanted));
        }
        self.jewels.retain(|jewel| !jewel.conquerors.is_empty());
        if self.jewels.is_empty() {
            let all = names.join(", ");
            return Err(Error::input(format!("{wanted:?} is no timeless jewel or conqueror. The jewels: {all}.")));
        }
        Ok(())
    }

    pub fn keep_seed(&mut self, seed: u32) -> Result<()> {
        let ranges: Vec<_> = self.jewels.iter().map(Jewel::seeds).collect();
        self.jewels.retain(|jewel| jewel.position(seed).is_some());
        if self.jewels.is_empty() {
            return Err(Error::input(format!("{seed} is no seed. The seeds: {}.", ranges.join("; "))));
        }
        Ok(())
    }

    /// By node id, slot name, or the passive that a row's `how` says it is near.
    pub fn keep_socket(&mut self, wanted: &str) -> Result<()> {
        let labels: Vec<_> = self.sites.iter().map(Site::label).collect();
        self.sites.retain(|site| {
            let names = [site.socket.to_string(), site.slot(), format!("socket {}", site.socket)];
            names.iter().chain(&site.near).any(|name| is_named(name, wanted))
        });
        if self.sites.is_empty() {
            let (hint, all) = (names::suggest(wanted, &labels), labels.join(", "));
            return Err(Error::input(format!("{wanted:?} is no socket with a radius.{hint} All: {all}.")));
        }
        Ok(())
    }
}

impl Site {
    pub fn slot(&self) -> String {
        format!("Jewel {}", self.socket)
    }

    fn label(&self) -> String {
        self.near.as_ref().map_or_else(|| self.socket.to_string(), |near| format!("{} ({near})", self.socket))
    }
}
