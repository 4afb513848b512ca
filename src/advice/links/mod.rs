//! The best supports, levels and quality for one link.

pub mod plan;
mod search;
pub mod upgrades;
mod upkeep;

use serde::{Deserialize, Serialize};

use super::study::Study;
use super::supports::Support;
use crate::evaluate::Tweak;
use crate::model::Result;

/// The arguments of `advise.link.describe`.
#[derive(Default, Serialize)]
pub struct Wanted {
    pub group: Option<String>,
    pub max_level: Option<u32>,
    pub legacy: Option<bool>,
    /// Leaves out the supports that could join.
    pub present_only: bool,
}

/// What `advise.link.describe` returns.
#[derive(Deserialize)]
pub struct Link {
    pub name: String,
    pub skill_group: u32,
    pub skill: u32,
    pub in_full_dps: bool,
    /// The group that holds the supports, which is another one for a skill that an item grants.
    pub group: Option<u32>,
    /// Linked sockets without a gem.
    pub free: usize,
    pub gems: Vec<Socketed>,
    options: Vec<Support>,
    /// The ticked ones that have one source or none.
    conditions: Vec<Condition>,
}

#[derive(Deserialize)]
pub struct Socketed {
    index: u32,
    name: String,
    level: u32,
    quality: u32,
    best_level: u32,
    best_quality: u32,
    support: bool,
    /// It decides how the skill is used, as a trigger or Trap does.
    fixed: bool,
    grants_skill: bool,
}

#[derive(Deserialize)]
struct Condition {
    key: String,
    verdict: String,
    source: Option<String>,
    /// The number whose being above zero is the source.
    shown_by: Option<String>,
}

impl Link {
    /// None for a build without gems.
    pub async fn read(study: &Study<'_>, wanted: &Wanted) -> Result<Option<Self>> {
        study.read("advise.link.describe", wanted).await
    }

    /// Switches off every support that the skill can do without.
    pub fn without_supports(&self) -> Vec<Tweak> {
        self.gems.iter().filter(|gem| gem.is_movable()).map(|gem| self.switch_off(gem)).collect()
    }

    fn switch_off(&self, gem: &Socketed) -> Tweak {
        let (group, index) = (self.group.unwrap_or_default(), Some(gem.index));
        Tweak::Gem { group, index, gem: None, level: None, quality: None, enabled: Some(false) }
    }
}

impl Socketed {
    /// Taking away a gem that grants a skill shifts the group's choice of skill, which a probe does not follow.
    fn is_movable(&self) -> bool {
        self.support && !self.fixed && !self.grants_skill
    }
}
