//! What a character is short of: what its player lives with, and what nobody could play with.

use super::DamageSkill;
use crate::judge::Topic;
use crate::judge::quantity::{Quantity, metric};
use crate::model::{ATTRIBUTES, Readout, Skill, Stats, Usage};

/// PoB misses some of what lowers a requirement, but a real character is seldom short by more.
const MOST_ATTRIBUTE_SHORTAGE: f64 = 30.0;
/// PoB's count of quest rewards and a real character's differ by a point or two.
const MOST_POINTS_OVER: i32 = 5;
/// With less than this share of its life left to take hits with, a character dies to anything.
const LEAST_POOL_SHARE: f64 = 0.1;

/// PoB counts many real characters as short of these, as it cannot see which skills are off in play.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Deficit {
    OverReserved { pool: &'static str, by: f64 },
    Attribute { key: &'static str, name: &'static str, by: f64 },
}

pub enum Obstacle<'a> {
    NoDamage,
    Disabled(&'a Skill),
    Unaffordable(&'a Skill),
    LifeReserved { left: f64 },
    Attribute { name: &'static str, by: f64 },
    Points { over: i32 },
}

impl Obstacle<'_> {
    /// Whether it holds in the game too. The others may be PoB's view of a character that is played somehow.
    pub fn is_certain(&self) -> bool {
        !matches!(self, Self::Unaffordable(_) | Self::Attribute { .. })
    }
}

/// What must be left over of each pool and attribute: its name, its topic, the quantity and the least of it.
pub fn requirements(stats: &Stats) -> Vec<(String, Topic, Quantity, f64)> {
    let reserved =
        [("Life", "life reservation", 1.0), ("Mana", "ManaUnreserved", 0.0), ("Spirit", "SpiritUnreserved", 0.0)];
    let reserved = reserved.into_iter().filter(|(pool, ..)| stats.contains_key(&format!("{pool}Unreserved")));
    let reserved = reserved
        .map(|(pool, name, least)| (name.into(), Topic::Reservation(pool), metric(format!("{pool}Unreserved")), least));
    let attributes = ATTRIBUTES.map(|(key, name)| {
        (format!("{key} - Req{key}"), Topic::Attribute(name), metric(key) - metric(format!("Req{key}")), 0.0)
    });
    reserved.chain(attributes).collect()
}

pub fn deficits(stats: &Stats) -> Vec<Deficit> {
    let deficit = |(_, topic, spare, _): (String, Topic, Quantity, f64)| match (topic, -spare.of(stats)) {
        (Topic::Reservation(pool), by) if by > 0.0 => Some(Deficit::OverReserved { pool, by }),
        (Topic::Attribute(name), by) if by > 0.0 => {
            ATTRIBUTES.iter().find(|one| one.1 == name).map(|&(key, _)| Deficit::Attribute { key, name, by })
        }
        _ => None,
    };
    requirements(stats).into_iter().filter_map(deficit).collect()
}

pub fn obstacles<'a>(build: &Readout, damage: &[DamageSkill<'a>], deficits: &[Deficit]) -> Vec<Obstacle<'a>> {
    let mut found = Vec::new();
    found.extend(match damage.first() {
        Some(lead) if lead.skill.problem.is_some() => Some(Obstacle::Disabled(lead.skill)),
        // Minions are summoned before the auras go on.
        Some(lead) if !lead.skill.is_affordable && !lead.figure.by_minion && lead.skill.usage != Usage::Triggered => {
            Some(Obstacle::Unaffordable(lead.skill))
        }
        Some(_) => None,
        None => Some(Obstacle::NoDamage),
    });
    let left = build.stat("LifeUnreserved");
    let pool = left + build.stat("EnergyShield") + build.stat("Ward");
    let takes_from_mana = build.stat("sharedMindOverMatter") > 0.0;
    if left <= 0.0 || (pool < LEAST_POOL_SHARE * build.stat("Life") && !takes_from_mana) {
        found.push(Obstacle::LifeReserved { left });
    }
    found.extend(deficits.iter().filter_map(|deficit| match *deficit {
        Deficit::Attribute { name, by, .. } if by > MOST_ATTRIBUTE_SHORTAGE => Some(Obstacle::Attribute { name, by }),
        _ => None,
    }));
    let (points, stage) = (&build.summary.points, &build.summary.stage);
    // At level 1 the level was never set, and the points tell it.
    let over = if stage.level == build.summary.level { points.used - points.available } else { 0 };
    found.extend((over > MOST_POINTS_OVER).then_some(Obstacle::Points { over }));
    found
}
