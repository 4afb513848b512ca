//! The way to a finished build: a stage for each of some levels, or the next stage of a guide that has its own.

use std::collections::HashSet;

use serde::Serialize;

use super::stages::{Attempt, Finished};
use super::timetable::Timetable;
use super::{Draft, words};
use crate::bridge;
use crate::evaluate::Study;
use crate::judge::Aim;
use crate::model::{AddLoadout, DPS, EHP, Edit, Result, SetName};
use crate::online::quests::Offer;
use crate::search::Request;
use crate::tree::leveling::Allowance;
use crate::tree::worths::worths;
use crate::tree::{Graph, Kind, Node, leveling};

pub const TOP_LEVEL: u32 = 100;
const LOADOUT_PREFIX: &str = "Level ";
const USUAL_LEVELS: [u32; 7] = [12, 24, 36, 48, 60, 72, 84];
/// By each of these levels, players of either game can have two more ascendancy points.
const TRIAL_LEVELS: [u32; 4] = [33, 55, 68, 75];

#[derive(Serialize)]
pub struct LevelingPlan {
    pub answer: String,
    stages: Vec<Stage>,
    pub notes: Vec<String>,
    pub edits: Vec<Edit>,
}

#[derive(Default, Serialize)]
pub struct Stage {
    level: u32,
    points: usize,
    points_available: usize,
    ascendancy_points: usize,
    /// New since the stage before, in the order to take them.
    takes: Vec<String>,
    links: Vec<String>,
    /// Where the class gets each gem that is new.
    gems_from: Vec<String>,
    gear: Vec<String>,
    dps: Option<f64>,
    ehp: Option<f64>,
    /// The ids of all its passives.
    #[serde(skip)]
    nodes: Vec<String>,
}

/// The way through the study's tree, and its ascendancy passives in their order.
async fn trees(study: &Study<'_>, levels: &[u32], aim: &Aim) -> Result<(Vec<Stage>, Vec<String>)> {
    let graph = Graph::from(study.read(bridge::tree::graph(false)).await?);
    let points = study.read(bridge::tree::points_at(levels)).await?;
    let allowance = |(&level, points): (&u32, usize)| Allowance {
        points,
        ascendancy_points: 2 * TRIAL_LEVELS.iter().filter(|&&trial| level >= trial).count(),
    };
    let allowances: Vec<_> = levels.iter().zip(points).map(allowance).collect();
    let worths = worths(study, &graph, Request::new(study, aim, 1).await?.judge).await?;

    let name =
        |node: &Node| node.jewel.as_ref().map_or(node.name.clone(), |jewel| format!("socket for {}", jewel.name));
    let (mut held, mut stages) = (Vec::<&Node>::new(), Vec::new());
    for ((&level, allowance), added) in
        levels.iter().zip(&allowances).zip(leveling::stages(&graph, &worths, &allowances))
    {
        let added = added.into_iter().map(|node| &graph.nodes[node]);
        held.extend(added.clone());
        stages.push(Stage {
            level,
            points: held.iter().filter(|node| node.is_ordinary()).count(),
            points_available: allowance.points,
            ascendancy_points: held.iter().filter(|node| node.ascendancy.is_some() && !node.free).count(),
            takes: added.filter(|node| node.kind != Kind::Small).map(name).collect(),
            nodes: held.iter().map(|node| node.id.to_string()).collect(),
            ..Stage::default()
        });
    }
    let ascendancy = held.iter().filter(|node| node.ascendancy.is_some() && node.kind != Kind::Small);
    Ok((stages, ascendancy.map(|node| node.name.clone()).collect()))
}

/// The level of a loadout that is named as ours are.
pub fn level_of_loadout(name: &str) -> Option<u32> {
    name.strip_prefix(LOADOUT_PREFIX)?.parse().ok().filter(|level| (1..=TOP_LEVEL).contains(level))
}

impl Stage {
    fn loadout(&self) -> AddLoadout {
        let (name, nodes) = (format!("{LOADOUT_PREFIX}{}", self.level), Some(self.nodes.clone()));
        AddLoadout { name, activate: Some(false), copy: None, nodes }
    }

    /// `known` has the gems of the stages before, and gets this one's.
    fn describe(&mut self, draft: &Draft, timetable: &Timetable, known: &mut HashSet<String>) {
        let gems = draft.profile.groups.iter().flat_map(|group| &group.gems);
        let new = gems.filter(|gem| known.insert(gem.id.clone()));
        self.gems_from =
            new.filter_map(|gem| Some(format!("{}: {}", gem.name, timetable.source_of(&gem.id)?))).collect();
        (self.links, self.gear) = (words::links(&draft.profile), words::gear_in_short(&draft.profile));
        (self.dps, self.ehp) = (Some(draft.revision.stat(DPS)), Some(draft.revision.stat(EHP)));
    }
}

/// Without `levels`, the usual ones up to the build's own.
pub async fn plan(
    study: &Study<'_>,
    mut levels: Vec<u32>,
    aim: &Aim,
    offers: &[Offer],
    workers: usize,
) -> Result<LevelingPlan> {
    let summary = &study.revision.summary;
    if summary.points.used == 0 {
        refuse!("The tree is empty. Allocate the final tree first, as auto_allocate_passives does.");
    }
    let finished_at = summary.stage.level;
    if levels.is_empty() {
        levels.extend(USUAL_LEVELS.into_iter().filter(|&level| level < finished_at).chain([finished_at]));
    }
    levels.sort_unstable();
    levels.dedup();

    let (mut stages, ascendancy) = trees(study, &levels, aim).await?;
    let timetable = Timetable::new(study, offers).await?;
    let finished = Finished::new(study, &timetable).await?;
    let earlier = stages.iter().filter(|stage| stage.level < finished_at).map(|stage| (stage.level, stage.loadout()));
    let mut attempts = finished.stages(study, &earlier.collect::<Vec<_>>(), workers).await?.into_iter();

    let (mut edits, mut notes, mut known, mut switches_at) = (Vec::new(), Vec::new(), HashSet::new(), None);
    for stage in &mut stages {
        let level = stage.level;
        match attempts.next() {
            Some(Attempt::Made(made)) => {
                stage.describe(&made.draft, &timetable, &mut known);
                switches_at = switches_at.or(made.has_final_skill.then_some(level));
                edits.extend(made.edits);
            }
            Some(failed) => {
                let cause = if let Attempt::NoTime = failed { "The time ran out" } else { "No skill was found" };
                notes.push(format!("{cause}, so the loadout for level {level} has only its tree."));
                edits.push(Edit::AddLoadout(AddLoadout { copy: Some(false), ..stage.loadout() }));
            }
            None => {
                stage.describe(&finished.draft, &timetable, &mut known);
                switches_at = switches_at.or(Some(level));
                edits.push(Edit::AddLoadout(stage.loadout()));
            }
        }
    }

    let mut answer = match (timetable.final_skill(), switches_at) {
        (Some(skill), Some(level)) if level == levels[0] => format!("Play {} from level {level} on.", skill.name),
        (Some(skill), Some(level)) => {
            format!("Switch to {} by level {level}; the gem needs level {}.", skill.name, skill.level)
        }
        _ => format!("The build's own skill takes over at level {finished_at}, with its gear."),
    };
    answer.extend((!ascendancy.is_empty()).then(|| format!(" Ascend in this order: {}.", ascendancy.join(", "))));
    answer += " Each tree holds the one before. Passives are ordered by what they are worth in the finished build, \
        with jewels last, as they need endgame items.";
    answer += if summary.points.weapon_set_1_used.max(summary.points.weapon_set_2_used) > Some(0) {
        " Weapon set passives are left out."
    } else {
        ""
    };
    notes.push("PoB has one level for all loadouts. Set it to a stage's to see that stage's figures.".into());
    Ok(LevelingPlan { answer, stages, notes, edits })
}

/// A guide's stages are its trees, each at the level that pays for it, with their loadouts where they have one.
pub async fn next_in_the_guide(study: &Study<'_>, level: u32, aim: &Aim, offers: &[Offer]) -> Result<LevelingPlan> {
    let specs = study.read(bridge::build::sets("tree_spec")).await?;
    let paid = study.read(bridge::tree::points_at(&Vec::from_iter(1..=TOP_LEVEL))).await?;
    let level_for =
        |points: u32| (1..TOP_LEVEL).zip(&paid).find(|(_, paid)| **paid >= points as usize).map(|one| one.0);
    let mut ordered: Vec<_> = specs.iter().filter(|spec| spec.points > Some(0)).collect();
    ordered.sort_by_key(|spec| spec.points);
    let levels: Vec<_> = ordered.iter().map(|spec| spec.points.and_then(level_for).unwrap_or(TOP_LEVEL)).collect();
    let Some(last) = ordered.len().checked_sub(1) else { refuse!("The build has no tree to follow.") };
    let next = levels.iter().position(|&own| own > level).unwrap_or(last);

    let open = async |at: usize| {
        let (spec, loadouts) = (ordered[at], &study.revision.summary.loadouts);
        let is_a_loadout = loadouts.iter().any(|name| name.trim_end_matches(" (active)") == spec.name);
        let loadout = is_a_loadout.then(|| Edit::SwitchLoadout(SetName { name: spec.name.clone() }));
        study.after(&[loadout.unwrap_or_else(|| Edit::SwitchTreeSpec(spec.among(&specs)))]).await
    };
    let target = open(next).await?;
    let (draft, timetable) = (Draft::of(&target).await?, Timetable::new(&target, offers).await?);
    let (mut stages, _) = trees(&target, &[level, levels[next].max(level)], aim).await?;
    let (mut answer, mut known) = (format!("Work towards {:?}", ordered[next].name), HashSet::new());
    answer += &format!(", whose tree is paid for at level {}.", levels[next]);
    if let Some(reached) = next.checked_sub(1).filter(|_| levels[next] > level) {
        let earlier = Draft::of(&open(reached).await?).await?;
        stages[0].describe(&earlier, &timetable, &mut known);
        let has = |name: &String| earlier.profile.nodes.iter().any(|node| node.name == *name);
        (stages[0].gems_from, stages[0].dps, stages[0].ehp) = Default::default();
        stages.iter_mut().for_each(|stage| stage.takes.retain(|name| !has(name)));
        answer += &format!(" You are past {:?}.", ordered[reached].name);
        answer.extend(words::changes(&earlier, &draft).iter().map(|change| format!(" {change}.")));
    }
    stages[1].describe(&draft, &timetable, &mut known);
    let takes = stages[1].takes.join(", ");
    answer.extend((!takes.is_empty()).then(|| format!(" Take next: {takes}.")));
    Ok(LevelingPlan { answer, stages, notes: Vec::new(), edits: Vec::new() })
}
