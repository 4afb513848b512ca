//! What PoB says of each skill that a build has switched on. `judge` makes a playstyle of it.

use serde::{Deserialize, Serialize};

/// Its numbers are among the revision's stats, as `label.stat`, for the part and the weapon set that it is played with.
#[derive(Debug, Clone, Deserialize)]
pub struct Skill {
    /// Its name. Of several skills with one name, all but the best supported add their group.
    pub label: String,
    pub name: String,
    /// How the bridge finds it again, after edits too.
    pub key: String,
    pub group: u32,
    pub is_main: bool,
    pub in_full_dps: bool,
    pub part: Option<String>,
    /// The part that the build is saved on, if that is another.
    pub saved_part: Option<String>,
    pub on_other_weapon_set: bool,
    /// It needs one of these.
    pub weapons: Vec<String>,
    /// Why it cannot be used.
    pub problem: Option<String>,
    pub is_affordable: bool,
    /// Those that items grant too.
    pub supports: u32,
    /// How many of those raise damage.
    pub damage_supports: u32,
    pub role: Option<Role>,
    /// It needs Glory, Combo or the like first, which PoB's rate leaves out.
    pub needs_build_up: bool,
    pub usage: Usage,
    pub unrated_trigger: Option<Trigger>,
    /// Never empty. For a skill that both hits and summons, the one that adds up to more is first.
    pub figures: Vec<Figure>,
    pub correction: Option<Correction>,
}

/// What a kind of skill is for, besides its damage.
#[derive(Debug, Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Role {
    /// A Vaal skill.
    Burst,
    Reload,
    Travel,
    Buff,
}

/// How often the player pays for a skill.
#[derive(Debug, Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Usage {
    Repeated,
    Triggered,
    /// Once for each duration.
    Lasting,
    /// Once, for minions and totems that then fight by themselves.
    Summoned,
}

/// The damage of a skill itself, or of one of its minions.
#[derive(Debug, Clone, Deserialize)]
pub struct Figure {
    /// PoB's name for it.
    pub metric: String,
    pub by_minion: bool,
    /// It is the damage of one use, as PoB has no rate.
    pub per_use: bool,
    /// How many deal it at once.
    pub count: f64,
    /// What there are several of, such as "totem".
    pub counted: Option<String>,
    /// What bounds the count, which other skills may share.
    pub limit: Option<String>,
    /// The player gave the count. Otherwise it is the most that there can be.
    pub count_is_set: bool,
}

/// A trigger whose rate PoB does not work out, with what feeds it.
#[derive(Debug, Clone, Deserialize)]
pub struct Trigger {
    /// None where the skill or an item holds the trigger.
    pub name: Option<String>,
    pub on_crit: bool,
    pub supports: Vec<String>,
    pub passives: Vec<Passive>,
    pub slots: Vec<String>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Passive {
    pub id: u32,
    pub name: String,
}

/// The player has named this skill in `set_playstyle`.
#[derive(Debug, Clone, Deserialize)]
pub struct Correction {
    pub share: Option<f64>,
}

impl Skill {
    /// The metric that is this skill's `stat`.
    pub fn metric(&self, stat: &str) -> String {
        format!("{}.{stat}", self.label)
    }

    /// The metrics that give one of its figures, and how many deal it at once.
    pub fn damage_metrics(&self, figure: &Figure) -> (String, String) {
        let is_greater_side = figure.by_minion == self.figures[0].by_minion;
        let count = if figure.by_minion { "Minion.Count" } else { "Count" };
        (self.metric(if is_greater_side { super::DPS } else { &figure.metric }), self.metric(count))
    }
}

/// The skill's label and the stat, if this metric names a skill or the worst day.
pub fn split_metric(metric: &str) -> Option<(&str, &str)> {
    metric.split_once('.').filter(|(owner, _)| !["MainHand", "OffHand", "Minion"].contains(owner))
}
