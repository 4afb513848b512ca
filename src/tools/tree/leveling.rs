//! `plan_leveling`.

use std::collections::{BTreeMap, HashSet};

use futures::future::OptionFuture;
use serde::Serialize;

use crate::bridge;
use crate::evaluate::Study;
use crate::judge::{Aim, Goal};
use crate::model::{AddLoadout, DPS, EHP, Edit, Game, Result, SetName};
use crate::online::quests;
use crate::search::Request;
use crate::tools::Context;
use crate::tools::advising::study;
use crate::tree::leveling::Allowance;
use crate::tree::worths::worths;
use crate::tree::{Kind, Node, leveling};
use crate::whole::stages::{self, Timetable};
use crate::whole::{Draft, words};

const USUAL_LEVELS: [u32; 7] = [12, 24, 36, 48, 60, 72, 84];
const MOST_LEVELS: usize = 20;
const TOP_LEVEL: u32 = 100;
/// By each of these levels, players of either game can have two more ascendancy points.
const TRIAL_LEVELS: [u32; 4] = [33, 55, 68, 75];

args!(LevelingArgs {
    /// Default: every 12th.
    levels: Option<Vec<u32>>,
    /// What next, in a guide with stages?
    at_level: Option<u32>,
    /// Metric to weight. Default: damage and defence alike.
    #[serde(default)]
    weights: BTreeMap<String, f64>,
    /// Add the loadouts to the build.
    #[serde(default)]
    #[schemars(extend("x-switch" = true))]
    apply: bool,
}, build);

#[derive(Serialize)]
pub struct LevelingPlan {
    answer: String,
    stages: Vec<Stage>,
    notes: Vec<String>,
    edits: Vec<Edit>,
}

#[derive(Default, Serialize)]
struct Stage {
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
async fn trees(context: &Context, study: &Study<'_>, levels: &[u32], aim: &Aim) -> Result<(Vec<Stage>, Vec<String>)> {
    let graph = super::graph(context, &study.revision, false).await?;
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

impl Stage {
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

/// With the credit for the quests, or the reason why there are none.
async fn timetable(context: &Context, study: &Study<'_>) -> Result<(Timetable, Vec<String>)> {
    let (offers, note) = match study.revision.game {
        Game::Poe2 => (Vec::new(), None),
        Game::Poe1 => match quests::offers(&context.app.client, &study.revision.summary.class).await {
            Ok(offers) => (offers, Some(quests::CREDIT.to_owned())),
            Err(error) => (Vec::new(), Some(format!("Gems go by their level alone, without their quests. {error}"))),
        },
    };
    Ok((Timetable::new(study, &offers).await?, Vec::from_iter(note)))
}

pub async fn plan_leveling(context: &Context, args: LevelingArgs) -> Result<LevelingPlan> {
    let build = context.build(&args.build)?;
    let summary = &build.revision.summary;
    let finished_at = summary.stage.level;
    let usual = || USUAL_LEVELS.into_iter().filter(|&level| level < finished_at).chain([finished_at]).collect();
    let mut levels = args.levels.clone().filter(|levels| !levels.is_empty()).unwrap_or_else(usual);
    levels.sort_unstable();
    levels.dedup();
    if levels.len() > MOST_LEVELS || levels.iter().chain(&args.at_level).any(|level| !(1..=TOP_LEVEL).contains(level)) {
        refuse!("`levels` takes at most {MOST_LEVELS} levels, each from 1 to {TOP_LEVEL}, as does `at_level`.");
    }
    let study = study(context, &args.build, &[], None).await?;
    let aim = Aim { weights: args.weights, ..Aim::default() }.or(Goal::Balanced);
    match args.at_level {
        Some(_) if args.apply || args.levels.is_some() => refuse!("`at_level` takes neither `levels` nor `apply`."),
        Some(level) => return next_in_the_guide(context, &study, level, &aim).await,
        None if summary.points.used == 0 => {
            refuse!("The tree is empty. Allocate the final tree first, as auto_allocate_passives does.")
        }
        None => {}
    }

    let (mut stages, ascendancy) = trees(context, &study, &levels, &aim).await?;
    let (timetable, mut notes) = timetable(context, &study).await?;
    let (mut edits, mut known, mut switches_at) = (Vec::new(), HashSet::new(), None);
    let loadout_of = |stage: &Stage| {
        let (name, nodes) = (format!("Level {}", stage.level), Some(stage.nodes.clone()));
        AddLoadout { name, activate: Some(false), copy: None, nodes }
    };
    let (workers, earlier) = (context.app.settings.workers, stages.iter().filter(|stage| stage.level < finished_at));
    let making: Vec<_> =
        earlier.map(|stage| stages::make(&study, &timetable, (stage.level, loadout_of(stage)), workers)).collect();
    let mut making = making.into_iter();
    for (done, stage) in stages.iter_mut().enumerate() {
        let (level, loadout) = (stage.level, loadout_of(stage));
        study.timed.report(&format!("Making level {level}"), done as u64, levels.len() as u64);
        match OptionFuture::from(making.next()).await.transpose()? {
            Some(Some(made)) => {
                stage.describe(&made.draft, &timetable, &mut known);
                switches_at = switches_at.or(made.has_final_skill.then_some(level));
                edits.extend(made.edits);
            }
            Some(None) => {
                notes.push(format!("No skill was found for level {level}, so that loadout has only its tree."));
                edits.push(Edit::AddLoadout(AddLoadout { copy: Some(false), ..loadout }));
            }
            None => {
                stage.describe(&stages::draft_of(&study).await?, &timetable, &mut known);
                switches_at = switches_at.or(Some(level));
                edits.push(Edit::AddLoadout(loadout));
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
    if args.apply {
        let change = study.workspace.preview(&build.revision, &edits, &study.job).await?;
        study.workspace.commit(&build, &change, "plan_leveling", build.step().anchor.clone(), &study.job).await?;
        answer += " The stages were added as loadouts; the active one is unchanged.";
        edits.clear();
    } else {
        answer += " Apply the proposal to add them as loadouts.";
    }
    context.allow_any_size();
    Ok(LevelingPlan { answer, stages, notes, edits })
}

/// A guide's stages are its trees, each at the level that pays for it, with their loadouts where they have one.
async fn next_in_the_guide(context: &Context, study: &Study<'_>, level: u32, aim: &Aim) -> Result<LevelingPlan> {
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
    let (draft, (timetable, notes)) = (stages::draft_of(&target).await?, timetable(context, &target).await?);
    let (mut stages, _) = trees(context, &target, &[level, levels[next].max(level)], aim).await?;
    let (mut answer, mut known) = (format!("Work towards {:?}", ordered[next].name), HashSet::new());
    answer += &format!(", whose tree is paid for at level {}.", levels[next]);
    if let Some(reached) = next.checked_sub(1).filter(|_| levels[next] > level) {
        let earlier = stages::draft_of(&open(reached).await?).await?;
        stages[0].describe(&earlier, &timetable, &mut known);
        let has = |name: &String| earlier.profile.nodes.iter().any(|node| node.name == *name);
        (stages[0].gems_from, stages[0].dps, stages[0].ehp) = Default::default();
        stages.iter_mut().for_each(|stage| stage.takes.retain(|name| !has(name)));
        answer += &format!(" You are past {:?}.", ordered[reached].name);
        answer.extend(stages::changes(&earlier, &draft).iter().map(|change| format!(" {change}.")));
    }
    stages[1].describe(&draft, &timetable, &mut known);
    let takes = stages[1].takes.join(", ");
    answer.extend((!takes.is_empty()).then(|| format!(" Take next: {takes}.")));
    Ok(LevelingPlan { answer, stages, notes, edits: Vec::new() })
}
