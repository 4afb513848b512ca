//! The two tools that run the tree optimiser.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use schemars::JsonSchema;
use serde::Deserialize;

use super::plan::{Plan, Planner};
use super::report::{self, Report};
use crate::advice::objective::{Aim, Goal};
use crate::model::{Edit, Error, ResetTree, Result, Revision, RevisionId};
use crate::tools::{Context, number};
use crate::tree::search::{Effort, Freedom};
use crate::tree::{Graph, Kind, guards};
use crate::workspace::{Build, Change};

const SPARE_SPIRIT: &str = "SpiritUnreserved";
const DEFAULT_RESPEC: u32 = 10;
const LONGEST_RUN_S: f64 = 3600.0;
/// Of the time limit, what is left for reloading the result, and the most that this comes to.
const WRAP_UP_SHARE: f64 = 0.25;
const WRAP_UP: Duration = Duration::from_millis(900);
const ANOINT_SHARE: f64 = 0.15;

/// For builds that `auto_allocate_passives` made, the ids of the nodes that it placed, and so may move again.
pub struct Placements(moka::sync::Cache<RevisionId, Arc<[u32]>>);

impl Default for Placements {
    fn default() -> Self {
        Self(moka::sync::Cache::new(1024))
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct AllocateArgs {
    /// Handle; default: the last opened.
    build: Option<String>,
    /// Metric to weight. Default: DPS.
    #[serde(default)]
    weights: BTreeMap<String, f64>,
    /// Instead of weights.
    goal: Option<Goal>,
    /// Metric to minimum.
    #[serde(default)]
    targets: BTreeMap<String, f64>,
    /// Default: all that are free.
    points: Option<u32>,
    /// Passives to leave alone.
    #[serde(default)]
    avoid: Vec<String>,
    /// Keep keystones, defences, recovery and utility. Default: true.
    guards: Option<bool>,
    /// Also choose the amulet's anointment.
    #[serde(default)]
    anoint: bool,
    /// Add the best path each time instead: weaker.
    #[serde(default)]
    greedy: bool,
    /// Edits assumed, not kept.
    #[serde(default)]
    given: Vec<Edit>,
    /// Default: 30.
    time_limit_s: Option<f64>,
    /// With seed, repeats exactly.
    max_calculations: Option<u32>,
    /// Varies the search.
    seed: Option<u32>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct OptimizeArgs {
    /// Handle; default: the last opened.
    build: Option<String>,
    /// Metric to weight. Default: DPS.
    #[serde(default)]
    weights: BTreeMap<String, f64>,
    /// Instead of weights.
    goal: Option<Goal>,
    /// Metric to minimum.
    #[serde(default)]
    targets: BTreeMap<String, f64>,
    /// Most nodes and mastery effects to refund. Default: 10.
    max_respec: Option<u32>,
    /// Unspent points to use too. Default: all.
    points: Option<u32>,
    /// Get this many points back at the least loss.
    free_points: Option<u32>,
    /// Passives to leave alone.
    #[serde(default)]
    avoid: Vec<String>,
    /// Keep keystones, defences, recovery and utility. Default: true.
    guards: Option<bool>,
    /// Keep the result.
    #[serde(default)]
    #[schemars(extend("x-switch" = true))]
    apply: bool,
    /// Edits assumed, not kept.
    #[serde(default)]
    given: Vec<Edit>,
    /// Default: 15.
    time_limit_s: Option<f64>,
    /// With seed, repeats exactly.
    max_calculations: Option<u32>,
    /// Varies the search.
    seed: Option<u32>,
}

/// How long a call may take.
struct Allowance {
    began: Instant,
    limit: Duration,
    effort: Effort,
}

impl Allowance {
    fn new(context: &Context, seconds: Option<f64>, usual: f64, most: Option<u32>, seed: Option<u32>) -> Result<Self> {
        // A run that is to repeat exactly must not be cut short by the clock.
        let seconds = seconds.unwrap_or(if most.is_some() { LONGEST_RUN_S } else { usual });
        if !(seconds > 0.0 && seconds <= LONGEST_RUN_S) {
            return Err(Error::input(format!("`time_limit_s` must be above 0 and at most {LONGEST_RUN_S}.")));
        } else if most == Some(0) {
            return Err(Error::input("`max_calculations` must be at least 1."));
        }
        let effort = Effort {
            max_calculations: most.map(|most| most as usize),
            seed: seed.unwrap_or_default().into(),
            threads: context.app.settings.workers,
            is_greedy: false,
        };
        Ok(Self { began: Instant::now(), limit: Duration::from_secs_f64(seconds), effort })
    }

    /// The time left for the search, when this share of the limit is set aside for other work.
    fn search_time(&self, set_aside: f64) -> Duration {
        let wrap_up = self.limit.mul_f64(WRAP_UP_SHARE).min(WRAP_UP);
        self.limit.saturating_sub(self.began.elapsed() + wrap_up + self.limit.mul_f64(set_aside))
    }
}

pub async fn auto_allocate_passives(context: &Context, args: AllocateArgs) -> Result<Report> {
    let mut allowance = Allowance::new(context, args.time_limit_s, 30.0, args.max_calculations, args.seed)?;
    allowance.effort.is_greedy = args.greedy;
    let build = context.build(&args.build)?;
    let (points, mut remarks) = points_to_spend(&build.revision, args.points);
    let placed = context.app.placements.0.get(&build.revision.id).unwrap_or_default();
    if points == 0 && placed.is_empty() {
        return Err(Error::input(
            "There are no points to spend. Raise the level with set_level, refund with reset_tree, or ask \
             optimize_passive_tree for a respec.",
        ));
    }

    require_same_tree(context, &build, &args.given).await?;
    let given: Vec<_> = args.given.iter().cloned().chain(level_for(&build.revision, points)).collect();
    let base = context.workspace().preview(&build.revision, &given, &context.job).await?.after;
    let aim = Aim { metric: None, weights: args.weights, goal: args.goal, targets: args.targets };
    let guarded = args.guards.unwrap_or(true);
    let planner = Planner::new(context, base, &aim, guarded).await?;
    let (graph, avoided) = (&planner.graph, planner.graph.mark(&args.avoid)?);
    let is_bare = is_bare(graph);
    let is_movable = |node: &crate::tree::Node| {
        placed.contains(&node.id) || is_bare && node.kind != Kind::Keystone && node.jewel.is_none()
    };
    let owned: Vec<_> = graph.nodes.iter().map(|node| node.is_allocated() && !is_movable(node)).collect();
    let freedom = Freedom { points, refunds: 0, fixed: fixed(graph, &avoided, guarded), owned: owned.clone() };

    let anoint_share = if args.anoint { ANOINT_SHARE } else { 0.0 };
    let mut plan = planner.plan(freedom, allowance.effort, allowance.search_time(anoint_share)).await?;
    if args.anoint {
        remarks.push(planner.anoint(&mut plan, &avoided, allowance.limit.mul_f64(ANOINT_SHARE)).await?);
    }
    let kept = keep(context, &build, &args.given, &plan, "auto_allocate_passives").await?;
    let placed = (0..owned.len()).filter(|&node| plan.tree[node].is_some() && !owned[node]);
    context.app.placements.0.insert(kept.after.id, placed.map(|node| graph.nodes[node].id).collect());

    let left = points - (kept.after.summary.points.used - kept.before.summary.points.used);
    if left > 0 {
        remarks
            .push(format!("{left} of the {points} points are unspent: nothing that was found in their reach helps."));
    }
    let mut report = Report::new(&planner, &plan, if args.given.is_empty() { &kept } else { &plan.change }, true);
    report.remarks.extend(remarks);
    Ok(report)
}

pub async fn optimize_passive_tree(context: &Context, args: OptimizeArgs) -> Result<Report> {
    let allowance = Allowance::new(context, args.time_limit_s, 15.0, args.max_calculations, args.seed)?;
    let build = context.build(&args.build)?;
    let summary = &build.revision.summary;
    let to_free = args.free_points.filter(|&count| count > 0);
    let refunds = args.max_respec.or(to_free).unwrap_or(DEFAULT_RESPEC);
    let (points, mut remarks) = match to_free {
        Some(_) if args.points.is_some_and(|points| points > 0) => {
            return Err(Error::input("Give `points` to spend or `free_points` to get back, not both."));
        }
        Some(count) if count > refunds.min(summary.points.used as u32) => {
            let used = summary.points.used;
            return Err(Error::input(format!(
                "`free_points` cannot be more than `max_respec` ({refunds}) or the points in use ({used})."
            )));
        }
        Some(count) => (-(count as i32), Vec::new()),
        // An automatic level leaves no point unspent: using more raises it.
        None => points_to_spend(&build.revision, args.points.or(summary.automatic_level.then_some(0))),
    };

    if args.apply {
        require_same_tree(context, &build, &args.given).await?;
    }
    let base = context.workspace().preview(&build.revision, &args.given, &context.job).await?.after;
    let mut aim = Aim { metric: None, weights: args.weights, goal: args.goal, targets: args.targets };
    remarks.extend(accept_spirit_shortfall(&base, &mut aim));
    let guarded = args.guards.unwrap_or(true);
    let mut planner = Planner::new(context, base, &aim, guarded).await?;
    let floors = report::guarded(&planner);
    let fixed = fixed(&planner.graph, &planner.graph.mark(&args.avoid)?, guarded);
    let freedom = Freedom { points, refunds: refunds as usize, owned: vec![true; fixed.len()], fixed };
    // Freeing points may take a second search, with the guards relaxed.
    let searches = if guarded && to_free.is_some() { 2 } else { 1 };
    let max_calculations = allowance.effort.max_calculations.map(|most| (most / searches).max(1));
    let effort = Effort { max_calculations, ..allowance.effort };
    let mut plan = planner.plan(freedom.clone(), effort, allowance.search_time(0.0) / searches as u32).await?;
    if searches == 2 && planner.relax_if_broken(&plan.change.after) {
        let spent = plan.calculations;
        plan = planner.plan(freedom, effort, allowance.search_time(0.0)).await?;
        plan.calculations += spent;
        remarks.push("No way was found that keeps every guard, so their losses were weighed against the goal.".into());
    }
    if let Some(count) = to_free.filter(|_| plan.edits.is_empty()) {
        return Err(Error::input(format!(
            "No way to free {count} points was found. Keystones, some jewels and their routes stay; try fewer \
             points, more time, or `guards` false."
        )));
    }

    let mut report = Report::new(&planner, &plan, &plan.change, args.apply);
    report.remarks.extend(remarks);
    if guarded {
        let time = allowance.limit.saturating_sub(allowance.began.elapsed()).max(allowance.limit / 20);
        let job = context.job.untimed().within(time).with_progress(|_| {});
        report.keystone_options = planner.keystone_options(&plan.tree, &job).await?;
        report.guarded = floors;
    }
    if args.apply {
        keep(context, &build, &args.given, &plan, "optimize_passive_tree").await?;
    }
    report.edits = Some(plan.edits);
    Ok(report)
}

/// PoB counts some real characters as short of Spirit, and a respec would give up any damage to come closer.
fn accept_spirit_shortfall(build: &Revision, aim: &mut Aim) -> Option<String> {
    let spare = build.stat(SPARE_SPIRIT);
    (spare < 0.0 && !aim.targets.contains_key(SPARE_SPIRIT)).then(|| {
        aim.targets.insert(SPARE_SPIRIT.to_owned(), spare);
        format!(
            "Spirit was already over-reserved by {}, and was only kept from getting worse. To mend it with passives, \
             give the target {SPARE_SPIRIT} 0.",
            number(-spare)
        )
    })
}

/// Refuses before the search what `keep` would refuse after it: `given` edits that put another tree in place.
async fn require_same_tree(context: &Context, build: &Build, given: &[Edit]) -> Result<()> {
    let of_the_tree = [Edit::ResetTree(ResetTree::default())];
    context.workspace().require_same_targets(&build.revision, &of_the_tree, [given, &[]], &context.job).await
}

/// Applies a plan to the build as one step to undo.
async fn keep(context: &Context, build: &Build, given: &[Edit], plan: &Plan, label: &str) -> Result<Change> {
    let (workspace, before) = (context.workspace(), build.revision.clone());
    let change = if plan.change.before.id == before.id {
        Change { before, after: plan.change.after.clone(), notes: Vec::new() }
    } else {
        workspace.require_same_targets(&before, &plan.edits, [given, &[]], &context.job).await?;
        workspace.preview(&before, &plan.edits, &context.job).await?
    };
    if !plan.edits.is_empty() {
        workspace.commit(build, &change, label, &context.job).await?;
    }
    Ok(change)
}

/// With a remark if that is fewer than were asked for.
fn points_to_spend(revision: &Revision, asked: Option<u32>) -> (i32, Vec<String>) {
    let free = (revision.summary.points.available - revision.summary.points.used).max(0);
    let remark = asked.filter(|&asked| asked > free as u32).map(|asked| {
        format!("Only {free} of the {asked} points asked for are free at this level; set_level gives more.")
    });
    (asked.map_or(free, |asked| asked.min(free as u32) as i32), remark.into_iter().collect())
}

/// An automatic level rises with the points spent, so the search assumes about the level that it will come to.
fn level_for(revision: &Revision, points: i32) -> Option<Edit> {
    let summary = &revision.summary;
    let total = summary.points.used + points;
    let level = (100 - (summary.points.available - total)).max(total * 4 / 5).clamp(1, 100) as u32;
    (summary.automatic_level && level > summary.level).then_some(Edit::SetLevel { level, fit_settings: Some(false) })
}

fn fixed(graph: &Graph, avoided: &[bool], guarded: bool) -> Vec<bool> {
    let kept = guards::fixed_nodes(graph);
    graph
        .nodes
        .iter()
        .enumerate()
        .map(|(index, node)| node.locked || avoided[index] || guarded && kept[index])
        .collect()
}

/// Whether the tree is nothing but routes to keystones and jewels, as `reset_tree` leaves it.
fn is_bare(graph: &Graph) -> bool {
    let is_held = |&&node: &&usize| graph.nodes[node].is_allocated() || graph.nodes[node].extra_start;
    graph.nodes.iter().enumerate().filter(|(_, node)| node.is_allocated() && node.is_ordinary()).all(|(index, node)| {
        let is_passage = node.kind != Kind::Mastery && graph.links(index).iter().filter(is_held).count() > 1;
        is_passage || node.kind == Kind::Keystone || node.jewel.is_some()
    })
}
