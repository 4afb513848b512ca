//! A build at one moment: its XML, and what PoB made of it.

use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use super::{DPS, Error, Game, HEADLINES, Result, Skill, Stats, names, split_metric, stat};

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

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize)]
pub struct RevisionId(pub u32);

/// Stands for one PoB, by its content, and the way that it is run. Numbers of two editions are never compared.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Edition(pub u64);

/// Immutable. An engine is only a cache of one of these.
#[derive(Debug, Clone)]
pub struct Revision {
    pub id: RevisionId,
    pub game: Game,
    pub edition: Edition,
    pub xml: String,
    pub readout: Arc<Readout>,
    /// What PoB left out of its calculation when it read the XML that this revision was made from.
    pub losses: Vec<String>,
    /// What that XML held and this one does not, though no edit asked for its removal.
    pub dropped: Vec<String>,
    /// Only for a build on an old tree, as it was opened.
    pub shifts: Vec<Shift>,
}

/// A headline number as the build's file had it, and as this PoB calculates it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Shift {
    pub stat: String,
    pub saved: f64,
    pub today: f64,
}

/// What PoB made of a build. Without a revision it has no XML, so nothing can be built on it.
#[derive(Debug, Clone, Deserialize)]
pub struct Readout {
    /// Those of the main skill and the character, and a few of each skill.
    pub stats: Stats,
    pub summary: Summary,
    pub skills: Vec<Skill>,
    pub warnings: Vec<String>,
    /// The stats that we rely on, and that this PoB gives for no build.
    #[serde(default)]
    pub lacks: Vec<String>,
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
    pub stage: Stage,
    /// The ids of the passives that count only with the weapon set that is not in hand.
    pub other_weapon_set: Vec<u32>,
    /// The ascendancy passives with a line that PoB does not calculate.
    pub unmeasured_ascendancy: Vec<String>,
    /// The supports that skill gems hold by themselves.
    pub imbued: Vec<String>,
    pub has_flasks_on: bool,
    pub enemy: String,
    pub scaling_enemy: Option<ScalingEnemy>,
    pub shortfalls: Vec<Shortfall>,
    pub assumptions: Vec<String>,
    pub loadouts: Vec<String>,
}

/// How far into the game the character is.
#[derive(Debug, Clone, Deserialize)]
pub struct Stage {
    /// The level that was set, or else the one that the gear and the tree need.
    pub level: u32,
    /// None in the endgame.
    pub act: Option<u32>,
    /// The settings that no character of this level has.
    pub contradictions: Vec<String>,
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
    /// It is the damage of one use, as PoB has no rate.
    pub per_use: bool,
}

impl RevisionId {
    pub fn next() -> Self {
        static LAST: AtomicU32 = AtomicU32::new(0);
        Self(LAST.fetch_add(1, Ordering::Relaxed) + 1)
    }
}

impl std::ops::Deref for Revision {
    type Target = Readout;

    fn deref(&self) -> &Readout {
        &self.readout
    }
}

impl Readout {
    pub fn stat(&self, name: &str) -> f64 {
        stat(&self.stats, name)
    }

    /// Whether the main skill's minions deal more of its damage than it does.
    pub fn is_by_minion(&self) -> bool {
        self.skills.iter().any(|skill| skill.is_main && skill.figures[0].by_minion)
    }

    /// The main skill, if it is played as it is saved, so that the character's own calculation gives its numbers.
    pub fn skill_as_saved(&self) -> Option<&Skill> {
        self.skills.iter().find(|skill| skill.is_main && skill.saved_part.is_none())
    }

    /// The stats of the main skill and the character.
    pub fn own_stats(&self) -> impl Iterator<Item = (&String, &f64)> {
        self.stats.iter().filter(|(name, _)| split_metric(name).is_none())
    }

    /// The exact name of a metric that a caller named: one of PoB's, or a skill's, as in `Fire Trap.DPS`.
    pub fn metric_name(&self, name: &str) -> Result<&str> {
        if let Some((exact, _)) = self.stats.get_key_value(name) {
            return Ok(exact);
        }
        let fold = names::fold;
        let spelt = |owner: &str, stat: &str| {
            let nickname = NICKNAMES.iter().find(|(nickname, _)| *nickname == stat).map(|(_, name)| fold(name));
            let mut readings = [stat.to_owned(), stat.replace("resistance", "resist")].into_iter().chain(nickname);
            let wanted =
                |reading: String| self.stats.keys().find(|key| fold(key).strip_prefix(owner) == Some(&reading));
            readings.find_map(wanted).map(String::as_str)
        };
        let folded = fold(name);
        let of_skill = |skill: &Skill| {
            let label = fold(&skill.label);
            folded.strip_prefix(&label).and_then(|stat| spelt(&label, if stat.is_empty() { "dps" } else { stat }))
        };
        spelt("", &folded).or_else(|| self.skills.iter().find_map(of_skill)).ok_or_else(|| self.lacks(name))
    }

    pub fn lacks(&self, metric: &str) -> Error {
        let hint = names::suggest(metric, &self.stats.keys().collect::<Vec<_>>());
        Error::input(format!(
            "PoB has no stat named {metric:?} for this build.{hint} get_stats with `filter` searches the names."
        ))
    }

    /// `saved` has PoB's names.
    pub fn shifts_from(&self, saved: &IndexMap<String, f64>) -> Vec<Shift> {
        let shift = |&stat: &&str| {
            let saved = *saved.get(if stat == DPS { self.summary.dps.metric.as_str() } else { stat })?;
            Some(Shift { stat: stat.to_owned(), saved, today: self.stat(stat) })
        };
        HEADLINES.iter().filter_map(shift).collect()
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
impl Readout {
    /// One that no PoB has seen.
    pub fn of_stats(stats: Stats) -> Self {
        let summary = serde_json::json!({
            "class": "Scion", "level": 1, "automatic_level": true, "tree_version": "3_28", "enemy": "",
            "points": { "used": 0, "available": 0, "ascendancy_used": 0, "ascendancy_available": 8 },
            "main_skill": { "name": "", "supports": [] }, "dps": { "metric": "", "meaning": "", "per_use": false },
            "stage": { "level": 1, "contradictions": [] }, "other_weapon_set": [], "imbued": [], "has_flasks_on": false,
            "unmeasured_ascendancy": [],
            "shortfalls": [], "assumptions": [], "loadouts": [],
        });
        let (skills, warnings, lacks) = Default::default();
        Self { stats, summary: serde_json::from_value(summary).unwrap(), skills, warnings, lacks }
    }
}

#[cfg(test)]
impl Revision {
    pub fn of_xml(xml: &str) -> Arc<Self> {
        let (id, xml, readout) = (RevisionId::next(), xml.to_owned(), Arc::new(Readout::of_stats(Stats::new())));
        let (edition, losses, dropped, shifts) = Default::default();
        Arc::new(Self { id, game: Game::Poe1, edition, xml, readout, losses, dropped, shifts })
    }
}
