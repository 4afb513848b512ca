//! Turns the trials of a search into candidates for a ranking.

use std::cmp::Reverse;
use std::collections::HashSet;

use serde::Serialize;

use super::search::{Place, SeedSearch, Trial};
use crate::bridge::jewels::{Site, Worn};
use crate::model::{AllocatePath, Details, Edit, EquipItem, EquipTimeless, Move, Tweak, UnequipSlot, Ware, rounded};
use crate::search::Row;

const WORN: &str = "worn now";
const LINES_SHOWN: usize = 3;
/// Besides those that keep the guards, the ranking gets the best that do not, to show as trade-offs.
const UNGUARDED: usize = 2;

#[derive(Serialize)]
pub struct InSocket {
    slot: String,
    near: Option<String>,
    jewel: String,
    points: usize,
    gain_percent: f64,
    keystones: Vec<String>,
}

fn slot(socket: u32) -> String {
    format!("Jewel {socket}")
}

fn equip_owned(item: u32, socket: u32) -> Edit {
    Edit::EquipItem(EquipItem { slot: Some(slot(socket)), item: Some(item.to_string()), text: None })
}

/// The worn jewel as a row, to show which seeds beat it.
pub fn as_worn(worn: &Worn) -> Move {
    Move {
        id: String::new(),
        name: format!("{} {} of {}", worn.jewel, worn.seed, worn.conqueror),
        details: Details {
            seed: Some(worn.seed),
            slot: Some(slot(worn.socket)),
            how: Some(WORN.into()),
            ..Details::default()
        },
        probe: vec![Tweak::AddNodes { nodes: Vec::new() }],
        // It changes nothing, and only this keeps its row.
        least_gain: -1e-6,
        edits: vec![equip_owned(worn.item, worn.socket)],
        ..Move::default()
    }
}

pub fn is_worn(row: &Row) -> bool {
    row.details.how.as_deref() == Some(WORN)
}

impl SeedSearch<'_> {
    /// The best trials within the free points, or beyond them, each seed once.
    pub fn leaders(&self, overspend: bool, count: usize) -> Vec<&Trial> {
        let mut trials: Vec<_> = self.trials.iter().filter(|trial| !self.is_worn(trial)).collect();
        trials.retain(|trial| overspend == (self.points(trial.place, &trial.plan) > self.free_points));
        let merit = |trial: &Trial| rounded(self.merit(trial.place, &trial.plan, &trial.features));
        trials.sort_by_key(|trial| (Reverse(merit(trial)), self.keystone_changes(trial.place).len()));
        let is_blocked =
            |trial: &&Trial| !self.judge.weigh(&trial.features).holds() || self.changes_keystone(trial.place);
        let mut blocked: Vec<_> = trials.iter().copied().filter(is_blocked).filter(|_| !overspend).collect();
        blocked.sort_by_key(|trial| Reverse(rounded(trial.features.objective())));
        let mut seen = HashSet::new();
        trials.retain(|trial| seen.insert((trial.place.site, trial.place.jewel, trial.plan.position)));
        trials.truncate(count);
        blocked.retain(|trial| !trials.iter().any(|leader| std::ptr::eq(*leader, *trial)));
        trials.extend(blocked.into_iter().take(UNGUARDED));
        trials
    }

    /// What the one seed gives in each socket, with no passives but those on the way there.
    pub fn sockets(&self) -> Vec<InSocket> {
        let mut trials: Vec<_> = self.trials.iter().filter(|trial| trial.plan.extra.is_empty()).collect();
        trials
            .sort_by_key(|trial| (self.points(trial.place, &trial.plan), Reverse(rounded(trial.features.objective()))));
        let mut seen = HashSet::new();
        trials.retain(|trial| seen.insert(trial.place.site));
        let row = |trial: &Trial| {
            let site = &self.sites[trial.place.site];
            let gain_percent = trial.features.objective().exp_m1() * 100.0;
            InSocket {
                slot: site.slot(),
                near: site.near.clone(),
                jewel: self.jewels[trial.place.jewel].0.name.clone(),
                points: site.path.len(),
                gain_percent,
                keystones: self.keystone_changes(trial.place),
            }
        };
        trials.into_iter().map(row).collect()
    }

    fn is_worn(&self, Trial { place, plan, .. }: &Trial) -> bool {
        let (jewel, socket) = (self.jewels[place.jewel].0, self.sites[place.site].socket);
        let is_same = |worn: &Worn| {
            (worn.socket, worn.seed, &worn.conqueror)
                == (socket, jewel.seed(plan.position), &jewel.conquerors[place.conqueror].name)
        };
        plan.extra.is_empty() && jewel.variants.is_empty() && self.worn.iter().any(is_same)
    }

    /// PoB has no number for much of what keystones do, so every one that changes is named.
    pub fn keystone_changes(&self, place: Place) -> Vec<String> {
        let site = &self.sites[place.site];
        let new = &self.jewels[place.jewel].0.conquerors[place.conqueror].keystone;
        let conquered = site.keystones.iter().map(|now| (now, new));
        let elsewhere = self.worn.iter().filter(|worn| worn.socket != site.socket).flat_map(|worn| &worn.keystones);
        let freed = elsewhere.filter(|(now, _)| !site.keystones.contains(now)).map(|(now, own)| (now, own));
        conquered
            .chain(freed)
            .filter(|(now, then)| now != then)
            .map(|(now, then)| format!("{now} becomes {then}"))
            .collect()
    }

    fn edits(&self, site: &Site, tweak: Tweak) -> Vec<Edit> {
        let Tweak::Timeless { socket, conqueror, seed, variants, take, displaced_to } = tweak else {
            return Vec::new();
        };
        let elsewhere = self.worn.iter().filter(|worn| worn.socket != socket);
        let mut edits: Vec<_> =
            elsewhere.map(|worn| Edit::UnequipSlot(UnequipSlot { slot: slot(worn.socket) })).collect();
        edits.extend(site.holds.as_ref().zip(displaced_to).map(|(held, free)| equip_owned(held.item, free)));
        let nodes: Vec<_> = take.iter().map(u32::to_string).collect();
        edits.extend((!nodes.is_empty()).then(|| Edit::AllocatePath(AllocatePath { nodes, ..Default::default() })));
        let socket = Some(socket.to_string());
        edits.push(Edit::EquipTimeless(EquipTimeless { seed, conqueror, jewel: None, socket, variants }));
        edits
    }

    pub fn candidate(&self, trial: &Trial) -> Move {
        let Trial { place, plan, .. } = trial;
        let (jewel, site) = (self.jewels[place.jewel].0, &self.sites[place.site]);
        let (seed, points) = (jewel.seed(plan.position), self.points(*place, plan));
        let name = format!("{} {seed} of {}", jewel.name, jewel.conquerors[place.conqueror].name);

        let taken: Vec<_> =
            site.open.iter().filter(|open| plan.extra.contains(&open.id)).map(|open| &*open.name).collect();
        let moved = site.holds.as_ref().zip(site.displaced_to);
        let how = [
            site.near.as_ref().map(|near| format!("near {near}")),
            (!taken.is_empty()).then(|| format!("allocate {}", taken.join(" and "))),
            moved.map(|(held, free)| format!("move {} to {}", held.name, slot(free))),
        ];
        let breaks = self.keystone_changes(*place);
        let highlights = self.model(place.jewel, trial.devotion).highlights(site, plan, LINES_SHOWN);
        Move {
            id: format!("{} {points} {name} {}", breaks.len(), site.socket),
            name,
            details: Details {
                seed: Some(seed),
                points: (points > 0).then_some(points as u32),
                slot: Some(site.slot()),
                variant: Some(self.variants(place.jewel).join(" + ")).filter(|variants| !variants.is_empty()),
                replaces: site.holds.as_ref().filter(|_| moved.is_none()).map(|held| held.name.clone()),
                how: Some(how.into_iter().flatten().collect::<Vec<_>>().join("; ")),
                stats: Some(highlights.join(" / ")),
                ..Details::default()
            },
            probe: vec![self.tweak(*place, plan)],
            edits: self.edits(site, self.tweak(*place, plan)),
            points: points as i32,
            buys: vec![Ware::Unique { name: jewel.name.clone(), variant: None, links: 0, varies: true }],
            breaks,
            ..Move::default()
        }
    }
}
