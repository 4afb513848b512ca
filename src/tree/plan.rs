//! The passive tree as a space: what may move, and the search's best trees as plans.

use std::sync::Arc;
use std::time::{Duration, Instant};

use indexmap::IndexMap;

use super::scorer::Task;
use super::search::{Effort, Freedom};
use super::{Allocation, Choice, Graph, Kind, Node, changes};
use crate::bridge;
use crate::bridge::tree::{Circumstances, Opposed};
use crate::evaluate::Study;
use crate::judge::{Depth, Judge, is_a_protection};
use crate::model::{Edit, Move, Part, Result, Summary, Tweak};
use crate::search::{Listing, Optimum, Request, Space, optimise};

/// How many of the search's best trees are tried, should a reload disagree with the what-if calculator.
const FINALISTS: usize = 3;
/// The weight of the tie-break, so that a point that does nothing for the objective still does something.
pub const TIE_BREAK: f64 = 0.01;
/// Of the time limit, what is left for confirming the result, and the most that this comes to.
const WRAP_UP_SHARE: f64 = 0.3;
const WRAP_UP: Duration = Duration::from_millis(1200);

pub enum Scope<'a> {
    /// Spends points. Of the allocated passives, only these may move.
    Spend { points: i32, placed: &'a [u32] },
    /// With negative points, gets that many back. The `placed` passives go without counting as refunds.
    Respec { points: i32, refunds: usize, placed: &'a [u32] },
}

pub struct TreePlan {
    pub graph: Arc<Graph>,
    pub tree: Allocation,
    pub optimum: Optimum,
    /// The passives of `tree` that are not the player's own.
    pub placed: Vec<u32>,
    /// Configuration options that are on, though nothing in the build depends on them.
    pub unused_conditions: Vec<String>,
    pub calculations: usize,
    pub is_exhausted: bool,
}

struct TreeSpace<'a> {
    task: Task<'a>,
    deadline: Instant,
    /// By the ids of their plans.
    proposed: IndexMap<String, Allocation>,
    calculations: usize,
    is_exhausted: bool,
}

/// The passives that a search does not take.
#[derive(Clone, Copy, Default)]
pub struct Avoid<'a> {
    pub named: &'a [String],
    /// Those with a line that PoB does not calculate, and such mastery effects.
    pub unmeasured: bool,
}

impl<'a> Avoid<'a> {
    pub fn named(named: &'a [String]) -> Self {
        Self { named, unmeasured: false }
    }
}

/// When the search ends, if this share of the time is set aside for other work.
pub fn deadline(study: &Study, set_aside: f64) -> Instant {
    let left = study.timed.time_left().unwrap_or_default();
    Instant::now() + left.mul_f64(1.0 - set_aside) - left.mul_f64(WRAP_UP_SHARE).min(WRAP_UP)
}

/// The best tree that is found by the deadline and stands the check; the build's own if there is none.
pub async fn plan(
    study: &Study<'_>,
    request: &Request,
    scope: Scope<'_>,
    avoid: Avoid<'_>,
    effort: Effort,
    deadline: Instant,
) -> Result<TreePlan> {
    let (judge, mut graph) = (&request.judge, Graph::from(study.read(bridge::tree::graph(false)).await?));
    let Circumstances { mut unused_conditions, opposed } = study.read(bridge::tree::circumstances()).await?;
    let mut fixed = graph.mark(avoid.named)?;
    if avoid.unmeasured {
        Opposed::unmeasured(&graph).withdraw(&mut graph).for_each(|node| fixed[node] = true);
    }
    if judge.is_guarded() {
        opposed.withdraw(&mut graph).for_each(|node| fixed[node] = true);
    } else {
        unused_conditions.clear();
    }
    for (node, is_fixed) in graph.nodes.iter().zip(&mut fixed) {
        let is_held = judge.holding(&Part::Passive(node.id)).is_some();
        *is_fixed |= node.locked || is_held || (judge.is_guarded() && (node.kind == Kind::Keystone || protects(node)));
    }
    let freedom = match scope {
        Scope::Respec { points, refunds, placed } => Freedom {
            points,
            refunds,
            owned: graph.nodes.iter().map(|node| !placed.contains(&node.id)).collect(),
            fixed,
        },
        Scope::Spend { points, placed } => {
            let is_bare = is_bare(&graph);
            let is_route = |node: &Node| is_bare && node.kind != Kind::Keystone && node.jewel.is_none();
            let is_owned = |node: &Node| node.is_allocated() && !placed.contains(&node.id) && !is_route(node);
            Freedom { points, refunds: 0, owned: graph.nodes.iter().map(is_owned).collect(), fixed }
        }
    };

    let (graph, owned, frees) = (Arc::new(graph), freedom.owned.clone(), -freedom.points);
    let assumptions: Vec<_> = unused_conditions.iter().map(|key| Tweak::unset(key)).collect();
    let (from, time) = (graph.allocation(), Default::default());
    let task = Task { study, graph: &graph, assumptions: &assumptions, freedom, from, effort, time };
    let mut space = TreeSpace { task, deadline, proposed: IndexMap::new(), calculations: 0, is_exhausted: false };
    let listing = if frees > 0 { Listing::LeastLoss } else { Listing::Gains };
    let request = Request { judge: judge.focused(&study.revision), mender: None, ..request.listing(listing) };
    let optimum = optimise(study, &request, &mut space, Vec::new()).await?;
    if frees > 0 && optimum.best.is_none() {
        refuse!(
            "No way to free {frees} points was found. Keystones, some jewels and their routes stay; try fewer points, \
             more time, or `guards` false."
        );
    }
    let tree = optimum.best.as_ref().map_or_else(|| graph.allocation(), |row| space.proposed[&row.change.id].clone());
    let placed = (0..tree.len()).filter(|&node| tree[node].is_some() && !owned[node]).map(|node| graph.nodes[node].id);
    let TreeSpace { calculations, is_exhausted, .. } = space;
    Ok(TreePlan { placed: placed.collect(), graph, tree, optimum, unused_conditions, calculations, is_exhausted })
}

impl Space for TreeSpace<'_> {
    const DEPTH: Depth = Depth::Character;

    async fn propose(&mut self, judge: &Judge) -> Result<Vec<Move>> {
        // Freeing points may take a second search, with the guards relaxed.
        let may_relax = self.task.freedom.points < 0 && judge.is_guarded();
        let (mut trees, holds) = self.search(judge, if may_relax { 2 } else { 1 }).await?;
        if may_relax && !holds {
            trees.extend(self.search(&judge.relaxed(), 1).await?.0);
        }
        Ok(trees.into_iter().map(|tree| self.plan_for(tree)).collect())
    }
}

impl TreeSpace<'_> {
    /// With one of this many shares of what is left. Gives the best trees, and whether the best keeps the guards.
    async fn search(&mut self, judge: &Judge, shares: usize) -> Result<(Vec<Allocation>, bool)> {
        let most = self.task.effort.max_calculations;
        self.task.effort.max_calculations = most.map(|most| (most / shares).max(1));
        self.task.time = self.deadline.saturating_duration_since(Instant::now()) / shares as u32;
        let findings = self.task.run(judge).await?;
        self.task.effort.max_calculations = most.map(|most| most.saturating_sub(findings.used));
        (self.calculations, self.is_exhausted) = (self.calculations + findings.calculations, findings.is_exhausted);
        // A search that follows has more limits, and mends the best tree sooner than it would find it again.
        self.task.from =
            findings.trees.last().filter(|_| findings.holds).cloned().unwrap_or_else(|| self.task.graph.allocation());
        let mut trees: Vec<_> = findings.trees.into_iter().rev().take(FINALISTS).collect();
        trees.extend(findings.approved.filter(|tree| *tree != self.task.graph.allocation()));
        Ok((trees, findings.holds))
    }

    fn plan_for(&mut self, tree: Allocation) -> Move {
        let graph = self.task.graph;
        let count = |tree: &Allocation| tree.iter().flatten().count() as i32;
        let (probe, edits) =
            ([self.task.assumptions, &changes::tweaks(graph, &tree)].concat(), changes::edits(graph, &tree));
        let (taken, refunded) = (changes::taken(graph, &tree).len(), changes::refunded(graph, &tree).len());
        // A point that is free is better spent, even on what adds nothing yet.
        let least_gain = -1e-6 * f64::from((count(&tree) - count(&graph.allocation())).max(0));
        let id = self.proposed.values().position(|known| *known == tree).unwrap_or(self.proposed.len()).to_string();
        self.proposed.insert(id.clone(), tree);
        let name = format!("Refund {refunded} and allocate {taken}");
        Move { id, name, family: Some(String::new()), probe, edits, least_gain, inexact: true, ..Move::default() }
    }
}

impl Opposed {
    fn unmeasured(graph: &Graph) -> Self {
        let is_unmeasured = |choice: &&Choice| !choice.unmeasured.is_empty();
        let nodes = graph.nodes.iter().filter(|node| node.choices.iter().all(|choice| is_unmeasured(&choice)));
        let masteries = graph.nodes.iter().filter(|node| node.kind == Kind::Mastery);
        let effects = masteries.flat_map(|node| &node.choices).filter(is_unmeasured).filter_map(|choice| choice.id);
        Self { nodes: nodes.map(|node| node.id).collect(), effects: effects.collect() }
    }

    /// Takes the effects out of the graph, and returns the nodes that must not be taken.
    fn withdraw(self, graph: &mut Graph) -> impl Iterator<Item = usize> {
        let is_opposed = |choice: &Choice| choice.id.is_some_and(|id| self.effects.contains(&id));
        for node in graph.nodes.iter_mut().filter(|node| node.kind == Kind::Mastery) {
            let chosen = node.chosen.map(|choice| node.choices[usize::from(choice)].id);
            if !node.choices.iter().all(is_opposed) {
                node.choices.retain(|choice| !is_opposed(choice) || Some(choice.id) == chosen);
                node.chosen = node.choices.iter().position(|choice| Some(choice.id) == chosen).map(|at| at as u8);
            }
        }
        self.nodes.into_iter().filter_map(|id| graph.index(id)).filter(|&node| !graph.nodes[node].is_allocated())
    }
}

fn protects(node: &Node) -> bool {
    let stats = node.chosen.map(|choice| &node.choices[usize::from(choice)].stats).into_iter().flatten();
    let jewel = node.jewel.iter().filter(|_| node.is_allocated()).map(|jewel| &jewel.text);
    stats.chain(jewel).any(|text| is_a_protection(text))
}

/// Whether the tree is nothing but routes to keystones and jewels, as `reset_tree` leaves it.
fn is_bare(graph: &Graph) -> bool {
    let is_held = |&&node: &&usize| graph.nodes[node].is_allocated() || graph.nodes[node].extra_start;
    graph.nodes.iter().enumerate().filter(|(_, node)| node.is_allocated() && node.is_ordinary()).all(|(index, node)| {
        let is_passage = node.kind != Kind::Mastery && graph.links(index).iter().filter(is_held).count() > 1;
        is_passage || node.kind == Kind::Keystone || node.jewel.is_some()
    })
}

/// An automatic level rises with the points spent, so a search assumes about the level that it will come to.
pub fn level_for(summary: &Summary, points: i32) -> Option<Edit> {
    let total = summary.points.used + points;
    let level = (100 - (summary.points.available - total)).max(total * 4 / 5).clamp(1, 100) as u32;
    (summary.automatic_level && level > summary.level).then_some(Edit::SetLevel { level, fit_settings: Some(false) })
}
