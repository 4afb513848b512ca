//! What a character is short of: what its player lives with, and what nobody could play with.

use super::DamageSkill;
use crate::model::{Revision, Skill, Usage};

pub const ATTRIBUTES: [(&str, &str); 4] =
    [("Str", "Strength"), ("Dex", "Dexterity"), ("Int", "Intelligence"), ("Omni", "Omniscience")];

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
    Attribute { name: &'static str, by: f64 },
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

pub fn deficits(revision: &Revision) -> Vec<Deficit> {
    let reserved = ["Life", "Mana", "Spirit"].map(|pool| (pool, -revision.stat(&format!("{pool}Unreserved"))));
    let attributes = ATTRIBUTES.map(|(key, name)| (name, revision.stat(&format!("Req{key}")) - revision.stat(key)));
    let is_short = |(_, by): &(&str, f64)| *by > 0.0;
    let reserved = reserved.into_iter().filter(is_short).map(|(pool, by)| Deficit::OverReserved { pool, by });
    reserved.chain(attributes.into_iter().filter(is_short).map(|(name, by)| Deficit::Attribute { name, by })).collect()
}

pub fn obstacles<'a>(revision: &Revision, damage: &[DamageSkill<'a>], deficits: &[Deficit]) -> Vec<Obstacle<'a>> {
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
    let left = revision.stat("LifeUnreserved");
    let pool = left + revision.stat("EnergyShield") + revision.stat("Ward");
    let takes_from_mana = revision.stat("sharedMindOverMatter") > 0.0;
    if left <= 0.0 || (pool < LEAST_POOL_SHARE * revision.stat("Life") && !takes_from_mana) {
        found.push(Obstacle::LifeReserved { left });
    }
    found.extend(deficits.iter().filter_map(|deficit| match *deficit {
        Deficit::Attribute { name, by } if by > MOST_ATTRIBUTE_SHORTAGE => Some(Obstacle::Attribute { name, by }),
        _ => None,
    }));
    let (points, stage) = (&revision.summary.points, &revision.summary.stage);
    // At level 1 the level was never set, and the points tell it.
    let over = if stage.level == revision.summary.level { points.used - points.available } else { 0 };
    found.extend((over > MOST_POINTS_OVER).then_some(Obstacle::Points { over }));
    found
}
