//! The character at an earlier level: the skill, gems and gear that go with a part of its tree.

use std::collections::HashMap;
use std::sync::Arc;

use super::creation::{self, Concept};
use super::{Area, Draft, parts};
use crate::bridge;
use crate::bridge::character::TimetabledGem;
use crate::evaluate::Study;
use crate::judge::Playstyle;
use crate::means::Means;
use crate::model::profile::Worn;
use crate::model::{AddLoadout, Edit, Grade, Move, Result, UnequipSlot};
use crate::online::quests::Offer;

/// Of those that suit the build best. PoB calculates no damage for some.
const SKILLS_TRIED: usize = 3;

/// When each gem can be had.
pub struct Timetable {
    gems: Vec<TimetabledGem>,
    /// By the game's id of a gem: the act and the level of its first offer, and that in words. Empty without that data.
    sources: HashMap<String, (u32, u32, String)>,
}

pub struct Stage {
    pub draft: Draft,
    /// Adds its loadout, and leaves the build's own sets active.
    pub edits: Vec<Edit>,
    pub has_final_skill: bool,
}

impl Timetable {
    pub async fn new(finished: &Study<'_>, offers: &[Offer]) -> Result<Self> {
        let leading = finished.after(Playstyle::of(&finished.revision).lead_as_main().as_slice()).await?;
        let gems = leading.read(bridge::character::timetable()).await?;
        let levels: HashMap<_, _> = gems.iter().rev().map(|gem| (&gem.game_id, gem.level)).collect();
        let mut sources = HashMap::new();
        for offer in offers {
            // A quest offers the gems of the level at which it is done.
            let level = offer.all_gems.iter().filter_map(|id| levels.get(id)).max().copied().unwrap_or(1);
            for id in &offer.gems {
                if sources.get(id).is_none_or(|&(act, earliest, _)| (offer.act, level) < (act, earliest)) {
                    sources.insert(id.clone(), (offer.act, level, offer.in_words.clone()));
                }
            }
        }
        Ok(Self { gems, sources })
    }

    /// `act` is none after the campaign.
    fn is_there(&self, gem: &TimetabledGem, level: u32, act: Option<u32>) -> bool {
        let is_offered = |act| self.sources.get(&gem.game_id).is_some_and(|from| from.0 <= act && from.1 <= level);
        gem.level <= level && (self.sources.is_empty() || act.is_none_or(is_offered))
    }

    /// By PoB's id. None for a gem that no vendor has.
    pub fn source_of(&self, id: &str) -> Option<&str> {
        let gem = self.gems.iter().find(|gem| gem.id == id)?;
        let is_plain = self.gems.iter().find(|other| other.game_id == gem.game_id).is_some_and(|first| first.id == id);
        self.sources.get(&gem.game_id).filter(|_| is_plain).map(|(.., words)| words.as_str())
    }

    pub fn final_skill(&self) -> Option<&TimetabledGem> {
        self.gems.iter().find(|gem| gem.is_final)
    }

    /// The best first.
    fn skills_at(&self, level: u32, act: Option<u32>, means: &Means) -> Vec<&TimetabledGem> {
        let is_usable = |gem: &&TimetabledGem| {
            (gem.is_final || gem.suitability.is_some())
                && self.is_there(gem, level, act)
                && means.affords(std::slice::from_ref(&gem.ware))
        };
        let mut skills: Vec<_> = self.gems.iter().filter(is_usable).collect();
        let suits = |gem: &TimetabledGem| if gem.is_final { f64::MAX } else { gem.suitability.unwrap_or_default() };
        skills.sort_by(|a, b| suits(b).total_cmp(&suits(a)));
        skills
    }
}

pub async fn draft_of(study: &Study<'_>) -> Result<Draft> {
    Ok(Draft::new(study.revision.clone(), study.read(bridge::character::profile()).await?, Default::default()))
}

/// The edits that make the sets that are active now active again.
async fn way_back(study: &Study<'_>) -> Result<Vec<Edit>> {
    let switches = [Edit::SwitchTreeSpec, Edit::SwitchItemSet, Edit::SwitchSkillSet, Edit::SwitchConfigSet];
    let mut edits = Vec::new();
    for (kind, switch) in ["tree_spec", "item_set", "skill_set", "config_set"].into_iter().zip(switches) {
        let sets = study.read(bridge::build::sets(kind)).await?;
        edits.extend(sets.iter().find(|set| set.active).map(|active| switch(active.among(&sets))));
    }
    Ok(edits)
}

/// `loadout` has the name and the passives. None if no skill was found for that level.
pub async fn make(
    finished: &Study<'_>,
    timetable: &Timetable,
    (level, loadout): (u32, AddLoadout),
    threads: usize,
) -> Result<Option<Stage>> {
    let mut edits = vec![Edit::AddLoadout(AddLoadout { copy: Some(false), activate: None, ..loadout })];
    let copied = finished.after(&edits).await?;
    // Its tree comes with the finished build's jewels. Only those stay that its passives hang on.
    let is_loose = |worn: &Worn| worn.item.as_ref().is_some_and(|jewel| !jewel.shapes_tree);
    let jewels = copied.read(bridge::character::gear()).await?.into_iter().filter(is_loose);
    edits.extend(jewels.map(|worn| Edit::UnequipSlot(UnequipSlot { slot: worn.slot })));
    let mut empty = copied.after(&edits[1..]).await?;
    // The caller reports its progress by stages.
    empty.timed = empty.timed.with_progress(|_| {});
    let young = empty.after(&[Edit::SetLevel { level, fit_settings: Some(true) }]).await?;
    let act = young.revision.summary.stage.act;
    let grade = if act.is_some() { Grade::Campaign } else { Grade::Starter };
    let means = Arc::new(Means::new(young.revision.game, grade, None, None));
    let is_missing = |gem: &&TimetabledGem| gem.level <= level && !timetable.is_there(gem, level, act);

    for skill in timetable.skills_at(level, act, &means).into_iter().take(SKILLS_TRIED) {
        let delivers = |gem: &&TimetabledGem| skill.is_final && gem.delivers && timetable.is_there(gem, level, act);
        let concept = Concept {
            skill: skill.id.clone(),
            keep: timetable.gems.iter().filter(delivers).map(|gem| gem.id.clone()).collect(),
            goal: None,
            means: means.clone(),
            areas: vec![Area::Gems, Area::Auras, Area::Gear],
            excluded: timetable.gems.iter().filter(is_missing).map(|gem| gem.name.clone()).collect(),
            seed: 0,
            threads,
        };
        let draft = match creation::create(&young, concept).await {
            Err(error) if error.kind.is_about_the_input() => continue,
            created => created?.draft,
        };
        edits.extend(Move::joined(&parts::between(&draft_of(&empty).await?, &draft)).edits);
        // The main link is made first, and its number depends on the skills that passives grant.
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
        // PoB has one level for all loadouts, and the enemy would follow that.
        edits.extend(act.map(|_| Edit::set_config("enemyLevel", level)));
        edits.extend(way_back(finished).await?);
        return Ok(Some(Stage { draft, edits, has_final_skill: skill.is_final }));
    }
    Ok(None)
}

/// What differs between two loadouts beside the tree, place by place.
pub fn changes(earlier: &Draft, later: &Draft) -> Vec<String> {
    let gems = |draft: &Draft| -> Vec<String> {
        draft.profile.groups.iter().flat_map(|group| &group.gems).map(|gem| gem.name.clone()).collect()
    };
    let beyond = |own: &[String], other: &[String]| {
        own.iter().filter(|name| !other.contains(name)).cloned().collect::<indexmap::IndexSet<_>>()
    };
    let (old, new) = (gems(earlier), gems(later));
    let of_gems = [("New gems", beyond(&new, &old)), ("Gems that go", beyond(&old, &new))];
    let of_gems = of_gems.into_iter().filter(|(_, names)| !names.is_empty());
    let refunds: Vec<_> = earlier.passives_beyond(later).collect();
    let large: Vec<_> = refunds.iter().filter(|node| node.kind != "Normal").map(|node| node.name.as_str()).collect();
    let named = if large.is_empty() { String::new() } else { format!(", with {}", large.join(", ")) };
    of_gems
        .map(|(label, names)| format!("{label}: {}", Vec::from_iter(names).join(", ")))
        .chain((!refunds.is_empty()).then(|| format!("Passives to refund: {}{named}", refunds.len())))
        .collect()
}
