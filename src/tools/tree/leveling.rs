//! `plan_leveling`.

use std::collections::BTreeMap;
use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::advice::objective::{Aim, Goal, Objective, rounded};
use crate::evaluate::{Tweak, Variant};
use crate::model::{AddTreeSpec, Edit, Error, Result, Revision};
use crate::tools::Context;
use crate::tree::leveling::{self, Allowance};
use crate::tree::{Graph, Kind, Node};

const USUAL_LEVELS: [u32; 7] = [12, 24, 36, 48, 60, 72, 84];
const MOST_LEVELS: usize = 20;
/// By each of these levels, players of either game can have two more ascendancy points.
const TRIAL_LEVELS: [u32; 4] = [33, 55, 68, 75];
/// PoB numbers the nodes of cluster jewels from here.
const FIRST_CLUSTER_ID: u32 = 0x10000;
/// What depends on endgame items counts this share of its worth, and so comes late.
const ENDGAME_SHARE: f64 = 0.01;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct LevelingArgs {
    /// Handle; default: the last opened.
    build: Option<String>,
    /// Default: every 12th.
    levels: Option<Vec<u32>>,
    /// Metric to weight. Default: damage and defence alike.
    #[serde(default)]
    weights: BTreeMap<String, f64>,
    /// Add the specs to the build.
    #[serde(default)]
    #[schemars(extend("x-switch" = true))]
    apply: bool,
}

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
        return Err(Error::input(format!("`levels` takes at most {MOST_LEVELS} levels, each from 1 to 100.")));
    } else if summary.points.used == 0 {
        return Err(Error::input("The tree is empty. Allocate the final tree first, as auto_allocate_passives does."));
    }
    let goal = args.weights.is_empty().then_some(Goal::Balanced);
    let objective = Objective::new(&Aim { weights: args.weights, goal, ..Aim::default() }, &build.revision)?;
    let graph = super::graph(context, &build.revision, false).await?;
    let points: Vec<usize> = context.read(&build, "tree.circumstances.points_at", json!({ "levels": levels })).await?;
    let allowance = |(&level, points): (&u32, usize)| Allowance {
        points,
        ascendancy_points: 2 * TRIAL_LEVELS.iter().filter(|&&trial| level >= trial).count(),
    };
    let allowances: Vec<_> = levels.iter().zip(points).map(allowance).collect();
    let worths = worths(context, &build.revision, &graph, &objective).await?;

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
        context.workspace().apply(&build, &edits, "plan_leveling", &context.job).await?;
        answer += " The trees were added as specs; the active one is unchanged.";
        edits.clear();
    } else {
        answer += " Apply the proposal to add them as specs.";
    }
    Ok(LevelingPlan { answer, stages, edits })
}

/// For each node, what the finished build would lose without it.
async fn worths(context: &Context, revision: &Arc<Revision>, graph: &Graph, objective: &Objective) -> Result<Vec<f64>> {
    let is_held = |&node: &usize| graph.nodes[node].is_allocated() && graph.nodes[node].kind != Kind::Start;
    let held: Vec<_> = (0..graph.nodes.len()).filter(is_held).collect();
    let without = |&node: &usize| Variant::Probe(vec![Tweak::RemoveNodes { nodes: vec![graph.nodes[node].id] }]);
    let variants: Vec<_> = held.iter().map(without).collect();
    let metrics: Vec<_> = objective.metrics().into_iter().chain(["Life".to_owned()]).collect();
    let outcomes =
        context.app.evaluator.evaluate(context.workspace(), revision, &variants, &metrics, &context.job).await?;

    let mut worths = vec![0.0; graph.nodes.len()];
    let mut is_endgame = vec![false; graph.nodes.len()];
    for (&index, values) in held.iter().zip(&outcomes).filter_map(|(node, outcome)| Some((node, outcome.values()?))) {
        let value = |metric: &str| metrics.iter().position(|name| name == metric).map_or(0.0, |place| values[place]);
        worths[index] = rounded(-objective.score(value)).max(0) as f64;
        let node = &graph.nodes[index];
        // Such as Chaos Inoculation, which takes the life that a levelling character lives on.
        let takes_life = value("Life") > 2.0 * revision.stat("Life");
        is_endgame[index] = takes_life || node.jewel.is_some() || node.id >= FIRST_CLUSTER_ID;
    }
    // A node that tips the finished build over a threshold is not worth that much on the way there.
    let mut sorted: Vec<_> = held.iter().map(|&node| worths[node]).collect();
    sorted.sort_by(|a, b| b.total_cmp(a));
    let most = sorted.get(sorted.len() / 10).copied().filter(|&most| most > 0.0).unwrap_or(f64::MAX);
    let tempered = |(worth, is_endgame): (f64, bool)| worth.min(most) * if is_endgame { ENDGAME_SHARE } else { 1.0 };
    Ok(worths.into_iter().zip(is_endgame).map(tempered).collect())
}
