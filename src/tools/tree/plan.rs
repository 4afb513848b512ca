//! Sets a tree search up for a build, runs it, and checks the result by really allocating it.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use serde::Deserialize;

use super::{changes, scorer};
use crate::advice::objective::{self, Objective, log_ratio};
use crate::evaluate::Tweak;
use crate::model::{Edit, Result, Revision};
use crate::tools::Context;
use crate::tree::guards::{self, Floor};
use crate::tree::search::{Duty, Effort, Freedom, Goal};
use crate::tree::{Allocation, Choice, Graph, Kind};
use crate::workspace::Change;

/// How many of the search's best trees are tried, should a reload disagree with the what-if calculator.
const RELOADS: usize = 3;
/// The weight of EHP as a tie-break, so that a point that does nothing for the objective still does something.
const TIE_BREAK: f64 = 0.005;

pub struct Planner<'a> {
    pub context: &'a Context,
    /// The build with any `given` edits.
    pub base: Arc<Revision>,
    pub graph: Arc<Graph>,
    pub objective: Objective,
    pub floors: Vec<Floor>,
    /// Configuration options that are on, though nothing in the build depends on them.
    pub unused_conditions: Vec<String>,
    /// Nodes that counting those as off would flatter.
    barred: Vec<usize>,
    /// The floors from here on are the guards, and those before it targets and requirements.
    first_guard: usize,
}

pub struct Plan {
    pub tree: Allocation,
    pub edits: Vec<Edit>,
    /// From `Planner::base`, after a save and a reload.
    pub change: Change,
    pub calculations: usize,
    pub is_exhausted: bool,
}

/// What `tree.circumstances.describe` returns.
#[derive(Deserialize)]
struct Circumstances {
    unused_conditions: Vec<String>,
    opposed: Opposed,
    shield_pays_mana: bool,
}

/// Passives and mastery effects with a line that pays only while one of the unused conditions is off.
#[derive(Deserialize)]
struct Opposed {
    nodes: Vec<u32>,
    effects: Vec<u32>,
}

impl Opposed {
    /// Takes the effects out of the graph, and returns the nodes that must not be taken.
    fn withdraw(self, graph: &mut Graph) -> Vec<usize> {
        let is_opposed = |choice: &Choice| choice.id.is_some_and(|id| self.effects.contains(&id));
        for node in graph.nodes.iter_mut().filter(|node| node.kind == Kind::Mastery) {
            let chosen = node.chosen.map(|choice| node.choices[usize::from(choice)].id);
            if !node.choices.iter().all(is_opposed) {
                node.choices.retain(|choice| !is_opposed(choice) || Some(choice.id) == chosen);
                node.chosen = node.choices.iter().position(|choice| Some(choice.id) == chosen).map(|at| at as u8);
            }
        }
        let nodes = self.nodes.iter().filter_map(|&id| graph.index(id));
        nodes.filter(|&node| !graph.nodes[node].is_allocated()).collect()
    }
}

impl<'a> Planner<'a> {
    pub async fn new(context: &'a Context, base: Arc<Revision>, aim: &objective::Aim, guarded: bool) -> Result<Self> {
        // PoB leaves out what a build has none of, which another build's guards may still ask for.
        let is_absent = |(metric, _): &(String, f64)| guards::knows(metric) && !base.stats.contains_key(metric);
        let (absent, targets): (BTreeMap<_, _>, _) = aim.targets.clone().into_iter().partition(is_absent);
        let mut objective = Objective::new(&objective::Aim { targets, ..aim.clone() }, &base)?;
        objective.targets.extend(absent.into_iter().map(|(metric, minimum)| objective::Target { metric, minimum }));
        let mut graph = super::graph(context, &base, false).await?;
        let Circumstances { unused_conditions, opposed, shield_pays_mana } =
            context.workspace().read(&base, "tree.circumstances.describe", (), &context.job).await?;
        let barred = if guarded { opposed.withdraw(&mut graph) } else { Vec::new() };

        let targets = objective.targets.iter().map(|target| Floor::under(&target.metric, target.minimum, Duty::Target));
        // A target says what the caller wants of that number, even if a requirement or a guard would ask for more.
        let mut required = guards::requirements(&base.stats, shield_pays_mana);
        required.retain(|floor| objective.targets.iter().all(|target| target.metric != floor.name));
        let mut floors: Vec<_> = targets.chain(required).collect();
        let mut kept = if guarded { guards::floors(&base.stats) } else { Vec::new() };
        kept.retain(|guard| floors.iter().all(|target| target.name != guard.name));
        for floor in floors.iter_mut().filter(|floor| floor.holds(&base.stats)) {
            floor.duty = Duty::Guard;
        }
        let first_guard = floors.len();
        floors.extend(kept);
        let unused_conditions = if guarded { unused_conditions } else { Vec::new() };
        Ok(Self { context, base, graph: Arc::new(graph), objective, floors, unused_conditions, barred, first_guard })
    }

    /// If this build breaks a guard, makes them all preferences, and says so. Coming nearest to guards that cannot
    /// hold would be worth any loss of the objective.
    pub fn relax_if_broken(&mut self, build: &Revision) -> bool {
        let guards = &mut self.floors[self.first_guard..];
        let is_broken = guards.iter().any(|guard| !guard.holds(&build.stats));
        guards.iter_mut().filter(|_| is_broken).for_each(|guard| guard.duty = Duty::Preference);
        is_broken
    }

    /// What each probe begins with.
    pub fn assumptions(&self) -> Vec<Tweak> {
        self.unused_conditions.iter().map(|key| Tweak::Config { key: key.clone(), value: None }).collect()
    }

    /// The best tree that is found in `time` and stands the check; the build's own if there is none.
    pub async fn plan(&self, mut freedom: Freedom, effort: Effort, time: Duration) -> Result<Plan> {
        self.barred.iter().for_each(|&node| freedom.fixed[node] = true);
        let (workspace, must_change) = (self.context.workspace(), freedom.points < 0);
        let findings = scorer::search(self, freedom, self.goal(), effort, time).await?;

        let job = self.context.job.untimed();
        let plan = |tree: &Allocation, edits, change| Plan {
            tree: tree.clone(),
            edits,
            change,
            calculations: findings.calculations,
            is_exhausted: findings.is_exhausted,
        };
        for tree in findings.trees.iter().rev().take(RELOADS) {
            let edits = changes::edits(&self.graph, tree);
            let change = workspace.preview(&self.base, &edits, &job).await?;
            if must_change || self.is_better(&change.after, &self.base) {
                return Ok(plan(tree, edits, change));
            }
            tracing::debug!("a reload disagreed with the what-if calculator");
        }
        Ok(plan(&self.graph.allocation(), Vec::new(), workspace.preview(&self.base, &[], &job).await?))
    }

    /// Whether a build keeps the guards, and is nearer to the targets than another or else scores more.
    pub fn is_better(&self, build: &Revision, other: &Revision) -> bool {
        let is_guarded = self.floors.iter().all(|floor| floor.duty != Duty::Guard || floor.holds(&build.stats));
        let nearer = |floor: &Floor| {
            let reached = |revision: &Revision| floor.value(&revision.stats).min(floor.least);
            reached(build) > reached(other) && !floor.holds(&other.stats)
        };
        let score = |revision: &Revision| self.objective.score(|metric| revision.stat(metric));
        let spends_more = build.summary.points.used > other.summary.points.used;
        let least_gain = if spends_more { -1e-9 } else { 1e-9 };
        is_guarded && (self.floors.iter().any(nearer) || score(build) - score(other) > least_gain)
    }

    fn goal(&self) -> Goal {
        let mut goal = Goal { metrics: Vec::new(), objective: Box::new(|_| 0.0), limits: Vec::new() };
        let terms = self.objective.terms.iter().map(|term| (goal.metric(&term.metric), term.weight, term.baseline));
        let mut terms: Vec<_> = terms.collect();
        guards::impose(&self.floors, &self.base.stats, &mut goal);
        let ehp = goal.metrics.iter().position(|metric| metric == "TotalEHP");
        terms.extend(ehp.map(|ehp| (ehp, TIE_BREAK, self.base.stat("TotalEHP"))));
        goal.objective = Box::new(move |values| {
            terms.iter().map(|&(metric, weight, baseline)| weight * log_ratio(baseline, values[metric])).sum()
        });
        goal
    }
}
