//! The character at an earlier level: the skill, gems and gear that go with a part of its tree.

use std::sync::Arc;

use super::creation::{self, Concept};
use super::timetable::Timetable;
use super::{Area, Draft, parts};
use crate::bridge;
use crate::bridge::character::TimetabledGem;
use crate::evaluate::Study;
use crate::gear::arms;
use crate::means::Means;
use crate::model::profile::Worn;
use crate::model::{AddLoadout, Edit, Grade, Job, Move, Result, UnequipSlot};

/// Of those that suit the build best. PoB calculates no damage for some.
const SKILLS_TRIED: usize = 3;

/// What every stage is made from.
pub struct Finished<'a> {
    pub draft: Draft,
    pub timetable: &'a Timetable,
    grips: Vec<String>,
    /// The edits that make its own sets active again.
    way_back: Vec<Edit>,
}

pub struct Stage {
    pub draft: Draft,
    /// Adds its loadout, and leaves the build's own sets active.
    pub edits: Vec<Edit>,
    pub has_final_skill: bool,
}

pub enum Attempt {
    Made(Stage),
    NoSkill,
    NoTime,
}

impl<'a> Finished<'a> {
    pub async fn new(study: &Study<'_>, timetable: &'a Timetable) -> Result<Self> {
        let switches = [Edit::SwitchTreeSpec, Edit::SwitchItemSet, Edit::SwitchSkillSet, Edit::SwitchConfigSet];
        let mut way_back = Vec::new();
        for (kind, switch) in ["tree_spec", "item_set", "skill_set", "config_set"].into_iter().zip(switches) {
            let sets = study.read(bridge::build::sets(kind)).await?;
            way_back.extend(sets.iter().find(|set| set.active).map(|active| switch(active.among(&sets))));
        }
        Ok(Self { draft: Draft::of(study).await?, timetable, grips: arms::grips(study).await?, way_back })
    }

    /// Each loadout has its level, its name and its passives. Much of a stage's work is one edit after another, so each
    /// engine makes a stage of its own.
    pub async fn stages(
        &self,
        study: &Study<'_>,
        wanted: &[(u32, AddLoadout)],
        workers: usize,
    ) -> Result<Vec<Attempt>> {
        let attempt = async |place: usize, job: Job| {
            let ((level, loadout), left) = (&wanted[place], study.timed.time_left());
            study.timed.report(&format!("Making level {level}"), place as u64, wanted.len() as u64);
            if place >= workers && study.timed.should_stop() {
                return Ok(Attempt::NoTime);
            }
            let timed = left.map_or_else(|| job.clone(), |left| job.within(left));
            self.stage(&Study { job, timed, ..study.clone() }, *level, loadout).await
        };
        study.job.side_by_side(wanted.len(), workers, attempt).await
    }

    /// The edits that make an empty loadout with these passives active.
    fn emptying(&self, loadout: &AddLoadout) -> Vec<Edit> {
        // Its tree comes with the finished build's jewels. Only those stay that its passives hang on.
        let is_taken = |socket: u32| loadout.nodes.iter().flatten().any(|node| *node == socket.to_string());
        let is_loose = |worn: &&Worn| {
            worn.socket.is_some_and(is_taken) && worn.item.as_ref().is_some_and(|jewel| !jewel.shapes_tree)
        };
        let jewels = self.draft.profile.gear.iter().filter(is_loose);
        let added = Edit::AddLoadout(AddLoadout { copy: Some(false), activate: None, ..loadout.clone() });
        [added]
            .into_iter()
            .chain(jewels.map(|worn| Edit::UnequipSlot(UnequipSlot { slot: worn.slot.clone() })))
            .collect()
    }

    async fn stage(&self, study: &Study<'_>, level: u32, loadout: &AddLoadout) -> Result<Attempt> {
        let (timetable, mut edits) = (self.timetable, self.emptying(loadout));
        let mut young =
            study.after(&[&edits[..], &[Edit::SetLevel { level, fit_settings: Some(true) }]].concat()).await?;
        // Progress is reported by stages.
        young.timed = young.timed.with_progress(|_| {});
        // The level is no part of a loadout, but the settings that came with it are.
        let mut empty = Draft::of(&young).await?;
        Arc::get_mut(&mut empty.profile).expect("it has just been read").config.clear();

        let act = young.revision.summary.stage.act;
        let grade = if act.is_some() { Grade::Campaign } else { Grade::Starter };
        let means = Arc::new(Means::new(young.revision.game, grade, None, None));
        let is_missing = |gem: &&TimetabledGem| gem.level <= level && !timetable.is_there(gem, level, act);
        for skill in timetable.skills_at(level, act, &means).into_iter().take(SKILLS_TRIED) {
            let delivers = |gem: &&TimetabledGem| skill.is_final && gem.delivers && timetable.is_there(gem, level, act);
            let concept = Concept {
                skill: skill.id.clone(),
                keep: timetable.gems.iter().filter(delivers).map(|gem| gem.id.clone()).collect(),
                grips: self.grips.clone(),
                goal: None,
                means: means.clone(),
                areas: vec![Area::Gems, Area::Auras, Area::Gear],
                excluded: timetable.gems.iter().filter(is_missing).map(|gem| gem.name.clone()).collect(),
                seed: 0,
                threads: 1,
            };
            let draft = match creation::equip(&young, concept).await {
                Err(error) if error.kind.is_about_the_input() => continue,
                draft => draft?,
            };
            edits.extend(with_its_main_skill(Move::joined(&parts::between(&empty, &draft)).edits));
            // PoB has one level for all loadouts, and the enemy would follow that.
            edits.extend(act.map(|_| Edit::set_config("enemyLevel", level)));
            edits.extend(self.way_back.iter().cloned());
            return Ok(Attempt::Made(Stage { draft, edits, has_final_skill: skill.is_final }));
        }
        Ok(Attempt::NoSkill)
    }
}

/// The main link is made first, and its number depends on the skills that passives grant.
fn with_its_main_skill(mut edits: Vec<Edit>) -> Vec<Edit> {
    if let Some(Edit::CreateSocketGroup(link)) =
        edits.iter_mut().find(|edit| matches!(edit, Edit::CreateSocketGroup(_)))
    {
        link.set_main = Some(true);
    }
    for edit in &mut edits {
        if let Edit::SetMainSkill(choice) = edit {
            choice.group = None;
        }
    }
    edits
}
