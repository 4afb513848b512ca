//! `plan_leveling`.

use std::collections::BTreeMap;

use serde::Serialize;

use crate::bridge;
use crate::judge::{Aim, Goal};
use crate::model::{AddTreeSpec, Edit, Result};
use crate::search::Request;
use crate::tools::Context;
use crate::tools::advising::study;
use crate::tree::leveling::Allowance;
use crate::tree::worths::worths;
use crate::tree::{Kind, Node, leveling};

const USUAL_LEVELS: [u32; 7] = [12, 24, 36, 48, 60, 72, 84];
const MOST_LEVELS: usize = 20;
/// By each of these levels, players of either game can have two more ascendancy points.
const TRIAL_LEVELS: [u32; 4] = [33, 55, 68, 75];

args!(LevelingArgs {
    /// Default: every 12th.
    levels: Option<Vec<u32>>,
    /// Metric to weight. Default: damage and defence alike.
    #[serde(default)]
    weights: BTreeMap<String, f64>,
    /// Add the specs to the build.
    #[serde(default)]
    #[schemars(extend("x-switch" = true))]
    apply: bool,
}, build);

#[derive(Serialize)]
pub struct LevelingPlan {
    answer: String,
    stages: Vec<Stage>,
    edits: Vec<Edit>,
}

#[derive(Serialize)]
struct Stage {
    level: u32,
    points: usize,
    points_available: usize,
    ascendancy_points: usize,
    /// New since the stage before, in the order to take them.
    takes: Vec<String>,
}

pub async fn plan_leveling(context: &Context, args: LevelingArgs) -> Result<LevelingPlan> {
    let build = context.build(&args.build)?;
    let summary = &build.revision.summary;
    let usual = || USUAL_LEVELS.into_iter().filter(|&level| level < summary.level).chain([summary.level]).collect();
    let mut levels = args.levels.filter(|levels| !levels.is_empty()).unwrap_or_else(usual);
    levels.sort_unstable();
    levels.dedup();
    if levels.len() > MOST_LEVELS || levels.iter().any(|level| !(1..=100).contains(level)) {
        refuse!("`levels` takes at most {MOST_LEVELS} levels, each from 1 to 100.");
    } else if summary.points.used == 0 {
        refuse!("The tree is empty. Allocate the final tree first, as auto_allocate_passives does.");
    }
    let study = study(context, &args.build, &[], None).await?;
    let aim = Aim { weights: args.weights, ..Aim::default() }.or(Goal::Balanced);
    let judge = Request::new(&study, &aim, 1).await?.judge;
    let graph = super::graph(context, &build.revision, false).await?;
    let points = study.read(bridge::tree::points_at(&levels)).await?;
    let allowance = |(&level, points): (&u32, usize)| Allowance {
        points,
        ascendancy_points: 2 * TRIAL_LEVELS.iter().filter(|&&trial| level >= trial).count(),
    };
    let allowances: Vec<_> = levels.iter().zip(points).map(allowance).collect();
    let worths = worths(&study, &graph, judge).await?;

    let name =
        |node: &Node| node.jewel.as_ref().map_or(node.name.clone(), |jewel| format!("socket for {}", jewel.name));
    let (mut held, mut stages, mut edits) = (Vec::<&Node>::new(), Vec::new(), Vec::new());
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
        });
        let nodes = Some(held.iter().map(|node| node.id.to_string()).collect());
        edits.push(Edit::AddTreeSpec(AddTreeSpec { name: format!("Level {level}"), nodes, ..Default::default() }));
    }

    let mut answer = "Each tree holds the one before. Passives are ordered by what they are worth in the finished \
        build, with jewels last, as they need endgame items."
        .to_owned();
    if graph.nodes.iter().any(|node| node.weapon_set.is_some()) {
        answer += " Weapon set passives are left out.";
    }
    if args.apply {
        let change = study.workspace.preview(&build.revision, &edits, &study.job).await?;
        study.workspace.commit(&build, &change, "plan_leveling", build.step().anchor.clone(), &study.job).await?;
        answer += " The trees were added as specs; the active one is unchanged.";
        edits.clear();
    } else {
        answer += " Apply the proposal to add them as specs.";
    }
    Ok(LevelingPlan { answer, stages, edits })
}
