//! The items, gems and passives that stay, whatever PoB's numbers say.

use indexmap::IndexSet;

use super::Playstyle;
use crate::model::{Part, Profile, Readout, Result, names};

#[derive(Debug, Clone)]
pub struct Holding {
    pub(super) part: Part,
    pub name: String,
    pub reason: Reason,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Reason {
    /// The caller names it in `keep`.
    Kept,
    /// PoB's numbers are for the weapon set in hand, so they show nothing of it.
    OtherWeaponSet,
    /// The rate of this triggered skill rests on it, and PoB does not work that out.
    Feeds(String),
}

impl Holding {
    /// A guard can be traded away, or switched off.
    pub(super) fn is_guard(&self) -> bool {
        matches!(self.reason, Reason::Feeds(_))
    }
}

/// Each part of the build under each of its names.
fn parts(profile: &Profile) -> Vec<(String, Part)> {
    let mut parts = Vec::new();
    for worn in &profile.gear {
        let item = worn.item.iter().flat_map(|item| [&*item.name, item.name.split(',').next().unwrap_or_default()]);
        for name in item.chain([&*worn.slot]) {
            parts.push((name.to_owned(), Part::Slot(worn.slot.clone())));
            // A jewel goes with its socket.
            parts.extend(worn.socket.map(|socket| (name.to_owned(), Part::Passive(socket))));
        }
    }
    let gems = profile.groups.iter().flat_map(|group| &group.gems);
    parts.extend(gems.map(|gem| (gem.name.clone(), Part::Gem(gem.name.clone()))));
    for node in &profile.nodes {
        // The last is how replies name it.
        let names =
            [node.name.clone(), node.id.to_string(), node.title.clone(), format!("{} ({})", node.title, node.id)];
        parts.extend(IndexSet::from(names).into_iter().map(|name| (name, Part::Passive(node.id))));
    }
    parts
}

/// With the metrics that `keep` names.
pub fn read(
    keep: &[String],
    build: &Readout,
    style: &Playstyle,
    profile: Option<&Profile>,
) -> Result<(Vec<Holding>, Vec<String>)> {
    let (mut holdings, mut stats, parts) = (Vec::new(), Vec::new(), profile.map(parts).unwrap_or_default());
    for wanted in keep {
        let named: Vec<_> = parts.iter().filter(|(name, _)| names::are_same(name, wanted)).collect();
        // Many small passives are called after the stat that they give, and that is what a player means.
        let is_stat = named.iter().all(|(_, part)| matches!(part, Part::Passive(_)));
        match build.metric_name(wanted) {
            Ok(metric) if is_stat => stats.push(metric.to_owned()),
            _ if named.is_empty() => {
                let hint = names::suggest(wanted, &parts.iter().map(|(name, _)| name).collect::<Vec<_>>());
                let fault = "is no item, slot, gem, passive or stat of this build";
                refuse!("{wanted:?} in `keep` {fault}.{hint}");
            }
            _ => holdings.extend(named.into_iter().cloned().map(|(name, part)| Holding {
                part,
                name,
                reason: Reason::Kept,
            })),
        }
    }
    let unseen = |&id: &u32| Holding { part: Part::Passive(id), name: id.to_string(), reason: Reason::OtherWeaponSet };
    holdings.extend(build.summary.other_weapon_set.iter().map(unseen));
    for (skill, trigger) in style.damage.iter().filter_map(|one| Some((one.skill, style.feeds(one)?.trigger))) {
        let supports = trigger.supports.iter().map(|name| (name.clone(), Part::Gem(name.clone())));
        let passives = trigger.passives.iter().map(|passive| (passive.name.clone(), Part::Passive(passive.id)));
        let slots = trigger.slots.iter().map(|slot| (format!("the item in {slot}"), Part::Slot(slot.clone())));
        let feed = |(name, part)| Holding { part, name, reason: Reason::Feeds(skill.label.clone()) };
        holdings.extend(supports.chain(passives).chain(slots).map(feed));
    }
    Ok((holdings, stats))
}
