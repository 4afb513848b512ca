//! What a good player sees in a build at a glance.

mod damage;
mod layers;
mod limits;
mod upkeep;

pub use self::damage::{DamageSkill, Feeds};
pub use self::layers::{Layer, LayerKind};
pub(super) use self::limits::requirements;
pub use self::limits::{Deficit, Obstacle, deficits};
pub use self::upkeep::Upkeep;
pub(super) use self::upkeep::{POOLS, sustain};
use crate::model::{Edit, Readout, SetMainSkill, Skill, Usage};

/// PoB is asked once, when the build is made. This only weighs its answers, in microseconds.
pub struct Playstyle<'a> {
    /// The largest share first.
    pub damage: Vec<DamageSkill<'a>>,
    /// The player chose those skills.
    pub is_corrected: bool,
    /// Every enabled skill that can be used, the damage skills too.
    pub in_use: Vec<&'a Skill>,
    /// The skills that a second of play pays for.
    pub played: Vec<&'a Skill>,
    /// Each pool that a second of play costs something of.
    pub upkeep: Vec<Upkeep<'a>>,
    pub lives_on: Vec<Layer>,
    pub lives_with: Vec<Deficit>,
    /// What keeps it from being played as it stands.
    pub obstacles: Vec<Obstacle<'a>>,
}

impl<'a> Playstyle<'a> {
    pub fn of(build: &'a Readout) -> Self {
        let damage = damage::read(build);
        let played = upkeep::played(build, &damage);
        let lives_with = deficits(&build.stats);
        Self {
            is_corrected: build.skills.iter().any(|skill| skill.correction.is_some()),
            in_use: build.skills.iter().filter(|skill| skill.problem.is_none()).collect(),
            upkeep: upkeep::read(build, &played),
            played,
            lives_on: layers::read(build, &damage),
            obstacles: limits::obstacles(build, &damage, &lives_with),
            lives_with,
            damage,
        }
    }

    /// The skill with the largest share.
    pub fn lead(&self) -> Option<&DamageSkill<'a>> {
        self.damage.first()
    }

    /// The edit that has `DPS` show the leading skill of the weapon set in hand as it is played, unless it does.
    pub fn lead_as_main(&self) -> Option<Edit> {
        let skill = self.damage.iter().find(|one| one.dps > 0.0 && !one.skill.on_other_weapon_set)?.skill;
        let (group, part) = (Some(skill.group.to_string()), skill.saved_part.as_ref().and(skill.part.clone()));
        let choice = SetMainSkill { skill: Some(skill.name.clone()), group, part, ..SetMainSkill::default() };
        (!skill.is_main || skill.saved_part.is_some()).then_some(Edit::SetMainSkill(choice))
    }

    /// What the rate of a triggered damage skill rests on, where PoB does not work it out.
    pub fn feeds(&self, triggered: &DamageSkill<'a>) -> Option<Feeds<'a>> {
        let by_hand = self.damage.iter().map(|one| one.skill).chain(self.in_use.iter().copied());
        let mut sources = by_hand.filter(|skill| skill.usage == Usage::Repeated && skill.role.is_none());
        let source = sources.find(|skill| skill.damage_supports > 0);
        triggered.skill.unrated_trigger.as_ref().map(|trigger| Feeds::new(trigger, source))
    }
}
