//! A build at one moment: its XML, and what PoB made of it.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicU32, Ordering};

use serde::{Deserialize, Serialize};

use super::{Error, Game, Result, names};

/// The name of the figure that fits a build; `Summary::dps` says which that is.
pub const DPS: &str = "DPS";
/// PoB's sum over the skills that are marked for it.
pub const FULL_DPS: &str = "FullDPS";

pub const DAMAGE_TYPES: [&str; 5] = ["Physical", "Fire", "Cold", "Lightning", "Chaos"];

/// What players call stats that PoB names otherwise, without case or spaces.
const NICKNAMES: [(&str, &str); 12] = [
    ("strength", "Str"),
    ("dexterity", "Dex"),
    ("intelligence", "Int"),
    ("es", "EnergyShield"),
    ("ehp", "TotalEHP"),
    ("armor", "Armour"),
    ("damage", DPS),
    ("attackspeed", "Speed"),
    ("castspeed", "Speed"),
    ("movementspeed", "EffectiveMovementSpeedMod"),
    ("spellsuppression", "EffectiveSpellSuppressionChance"),
    ("block", "EffectiveBlockChance"),
];

/// PoB's numbers by name. Flags are 0 or 1, and infinity is `f64::MAX`.
pub type Stats = BTreeMap<String, f64>;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize)]
pub struct RevisionId(pub u32);

/// Immutable. An engine is only a cache of one of these.
#[derive(Debug, Clone)]
pub struct Revision {
    pub id: RevisionId,
    pub game: Game,
    pub xml: String,
    pub stats: Stats,
    pub summary: Summary,
    pub warnings: Vec<String>,
    /// What PoB left out of its calculation when it read the XML that this revision was made from.
    pub losses: Vec<String>,
    /// What that XML held and this one does not, though no edit asked for its removal.
    pub dropped: Vec<String>,
}

#[derive(Debug, Clone, Deserialize)]
pub struct Summary {
    pub class: String,
    pub ascendancy: Option<String>,
    pub secondary_ascendancy: Option<String>,
    pub level: u32,
    pub automatic_level: bool,
    pub tree_version: String,
    /// The latest, such as "3.28", if the build's is of an earlier league.
    pub newer_tree: Option<String>,
    pub points: Points,
    pub main_skill: MainSkill,
    pub dps: Dps,
    pub enemy: String,
    pub scaling_enemy: Option<ScalingEnemy>,
    pub shortfalls: Vec<Shortfall>,
    pub assumptions: Vec<String>,
    pub loadouts: Vec<String>,
}

/// An enemy whose level is left to PoB, which goes by its kind and the character's level.
#[derive(Debug, Clone, Deserialize)]
pub struct ScalingEnemy {
    pub kind: String,
    pub level: u32,
}

/// Gems that PoB counts though they have no socket.
#[derive(Debug, Clone, Deserialize)]
pub struct Shortfall {
    pub place: String,
    pub gems: u32,
    /// Such as "Arc" or "2 gems of Arc".
    pub loss: String,
    pub cause: String,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Points {
    pub used: i32,
    /// At the build's level; with an automatic level, at level 100.
    pub available: i32,
    pub ascendancy_used: i32,
    pub ascendancy_available: i32,
    pub weapon_set_1_used: Option<i32>,
    pub weapon_set_2_used: Option<i32>,
    pub weapon_set_available: Option<i32>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct MainSkill {
    pub name: String,
    /// None for the default attack of a build without skills.
    pub group: Option<u32>,
    pub part: Option<String>,
    pub minion: Option<String>,
    pub minion_skill: Option<String>,
    pub supports: Vec<String>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Dps {
    /// PoB's name for the figure.
    pub metric: String,
    pub meaning: String,
}

impl RevisionId {
    pub fn next() -> Self {
        static LAST: AtomicU32 = AtomicU32::new(0);
        Self(LAST.fetch_add(1, Ordering::Relaxed) + 1)
    }
}

impl Revision {
    /// PoB leaves out many numbers that are zero.
    pub fn stat(&self, name: &str) -> f64 {
        self.stats.get(name).copied().unwrap_or_default()
    }

    /// PoB's spelling of a metric that a caller named.
    pub fn metric_name(&self, name: &str) -> Result<&str> {
        let folded = name.to_lowercase().replace([' ', '_'], "");
        let nickname = NICKNAMES.iter().find(|(nickname, _)| *nickname == folded).map(|(_, name)| *name);
        let spelt = |wanted: &str| self.stats.keys().find(|key| key.eq_ignore_ascii_case(wanted));
        let exact = self.stats.get_key_value(name).map(|(key, _)| key);
        exact
            .or_else(|| spelt(&folded))
            .or_else(|| spelt(&folded.replace("resistance", "resist")))
            .or_else(|| spelt(nickname?))
            .map(String::as_str)
            .ok_or_else(|| {
                let known: Vec<_> = self.stats.keys().collect();
                Error::input(format!(
                    "PoB has no stat named {name:?} for this build.{} get_stats with `filter` searches the names.",
                    names::suggest(name, &known)
                ))
            })
    }

    /// One sentence on what `DPS` means here: the figure, the skill and the enemy.
    pub fn basis(&self) -> String {
        let Summary { dps, main_skill, enemy, newer_tree, .. } = &self.summary;
        let age = newer_tree.as_ref().map(|latest| format!(" The passive tree is older than today's {latest}."));
        let (skill, age) = (main_skill.label(), age.unwrap_or_default());
        format!("DPS is {} ({}). Main skill: {skill}. Enemy: {enemy}.{age}", dps.metric, dps.meaning)
    }
}

impl Summary {
    /// Such as "level 90 Deadeye".
    pub fn character(&self) -> String {
        format!("level {} {}", self.level, self.ascendancy.as_ref().unwrap_or(&self.class))
    }
}

impl MainSkill {
    pub fn label(&self) -> String {
        let minion = self.minion.as_ref().zip(self.minion_skill.as_ref());
        let details: Vec<_> =
            self.part.clone().into_iter().chain(minion.map(|(minion, skill)| format!("{minion}: {skill}"))).collect();
        if details.is_empty() { self.name.clone() } else { format!("{} ({})", self.name, details.join("; ")) }
    }
}

#[cfg(test)]
impl Revision {
    /// One that no PoB has seen.
    pub fn of_xml(xml: &str) -> std::sync::Arc<Self> {
        let summary = serde_json::json!({
            "class": "Scion", "level": 1, "automatic_level": true, "tree_version": "3_28", "enemy": "",
            "points": { "used": 0, "available": 0, "ascendancy_used": 0, "ascendancy_available": 8 },
            "main_skill": { "name": "", "supports": [] }, "dps": { "metric": "", "meaning": "" },
            "shortfalls": [], "assumptions": [], "loadouts": [],
        });
        std::sync::Arc::new(Self {
            id: RevisionId::next(),
            game: Game::Poe1,
            xml: xml.to_owned(),
            stats: Stats::new(),
            summary: serde_json::from_value(summary).unwrap(),
            warnings: Vec::new(),
            losses: Vec::new(),
            dropped: Vec::new(),
        })
    }
}
