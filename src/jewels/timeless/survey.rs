//! What `lua/bridge/jewels/timeless.lua` reports: the jewels that PoB knows, and the sockets of the build's tree.

use crate::bridge::jewels::{Jewel, Site, TimelessSurvey};
use crate::model::{Result, names};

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

impl TimelessSurvey {
    /// Keeps the jewel of this name, or the one with a conqueror of this name, and then only that conqueror.
    pub fn keep_jewel(&mut self, wanted: &str) -> Result<()> {
        let names: Vec<_> = self.jewels.iter().map(|jewel| jewel.name.clone()).collect();
        for jewel in self.jewels.iter_mut().filter(|jewel| !names::are_same(&jewel.name, wanted)) {
            jewel.conquerors.retain(|conqueror| names::are_same(&conqueror.name, wanted));
        }
        self.jewels.retain(|jewel| !jewel.conquerors.is_empty());
        if self.jewels.is_empty() {
            let all = names.join(", ");
            refuse!("{wanted:?} is no timeless jewel or conqueror. The jewels: {all}.");
        }
        Ok(())
    }

    pub fn keep_seed(&mut self, seed: u32) -> Result<()> {
        let ranges: Vec<_> = self.jewels.iter().map(Jewel::seeds).collect();
        self.jewels.retain(|jewel| jewel.position(seed).is_some());
        if self.jewels.is_empty() {
            refuse!("{seed} is no seed. The seeds: {}.", ranges.join("; "));
        }
        Ok(())
    }

    /// By node id, slot name, or the passive that a row's `how` says it is near.
    pub fn keep_socket(&mut self, wanted: &str) -> Result<()> {
        let labels: Vec<_> = self.sites.iter().map(Site::label).collect();
        self.sites.retain(|site| {
            let names = [site.socket.to_string(), site.slot(), format!("socket {}", site.socket)];
            names.iter().chain(&site.near).any(|name| names::are_same(name, wanted))
        });
        if self.sites.is_empty() {
            let (hint, all) = (names::suggest(wanted, &labels), labels.join(", "));
            refuse!("{wanted:?} is no socket with a radius.{hint} All: {all}.");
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
