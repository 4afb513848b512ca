//! What the tree search leaves alone: keystones to consider, and the anointment.

use std::time::Duration;

use serde::Serialize;

use super::changes;
use super::plan::{Plan, Planner};
use crate::advice::costs::{self, Costs};
use crate::advice::objective::rounded;
use crate::evaluate::{Tweak, Variant};
use crate::model::{Anoint, Edit, ErrorKind, Job, Result, Stats};
use crate::tree::{Allocation, Kind};

/// Keystones further away than this are not tried.
const FURTHEST_KEYSTONE: u32 = 6;
const LEAST_KEYSTONE_GAIN: f64 = 0.02;
const KEYSTONES_SHOWN: usize = 4;
/// How many of the best notables are really anointed, until one keeps the guards.
const ANOINTS_TRIED: usize = 3;

#[derive(Serialize)]
pub struct KeystoneOption {
    keystone: String,
    action: &'static str,
    /// To reach it from the new tree.
    points: Option<u32>,
    gain_percent: f64,
    worse: Vec<String>,
    unmeasured: Vec<String>,
}

impl Planner<'_> {
    /// PoB's numbers for each of these trees that there is time for.
    async fn measure(&self, trees: &[Allocation], metrics: &[String], job: &Job) -> Result<Vec<Option<Stats>>> {
        let probe = |tree| Variant::Probe([self.assumptions(), changes::tweaks(&self.graph, tree)].concat());
        let variants: Vec<_> = trees.iter().map(probe).collect();
        let evaluator = &self.context.app.evaluator;
        let outcomes = evaluator.evaluate(self.context.workspace(), &self.base, &variants, metrics, job).await?;
        let named = |values: &[f64]| metrics.iter().cloned().zip(values.iter().copied()).collect();
        Ok(outcomes.iter().map(|outcome| outcome.values().map(named)).collect())
    }

    fn score(&self, stats: &Stats) -> f64 {
        self.objective.score(|metric| costs::stat(stats, metric))
    }

    /// The keystones whose taking or dropping would raise the objective of this tree, with what that costs.
    pub async fn keystone_options(&self, tree: &Allocation, job: &Job) -> Result<Vec<KeystoneOption>> {
        let graph = &self.graph;
        let steps = graph.steps(&graph.connected(tree), |_| true);
        let cost = |node: usize| if graph.nodes[node].anchors.is_empty() { steps[node] } else { Some(1) };
        let is_option = |&node: &usize| {
            let is_near = cost(node).is_some_and(|cost| cost <= FURTHEST_KEYSTONE);
            graph.nodes[node].kind == Kind::Keystone && graph.nodes[node].is_ordinary() && is_near
        };
        let keystones: Vec<_> = (0..tree.len()).filter(is_option).collect();
        let toggled = |&node: &usize| {
            let mut tree = tree.clone();
            tree[node] = tree[node].xor(Some(0));
            tree
        };
        let trees: Vec<_> = [tree.clone()].into_iter().chain(keystones.iter().map(toggled)).collect();
        let metrics: Vec<_> = self.objective.metrics().into_iter().chain(costs::metrics()).collect();
        let measured = self.measure(&trees, &metrics, job).await?;
        let Some(before) = &measured[0] else { return Ok(Vec::new()) };

        let mut options = Vec::new();
        for (&index, after) in keystones.iter().zip(&measured[1..]) {
            let (node, Some(after)) = (&graph.nodes[index], after) else { continue };
            let (gain, costs) = (self.score(after) - self.score(before), Costs::between(before, after));
            if gain >= LEAST_KEYSTONE_GAIN && !costs.unplayable {
                options.push(KeystoneOption {
                    keystone: node.label(),
                    action: if tree[index].is_some() { "drop" } else { "take" },
                    points: cost(index).filter(|_| tree[index].is_none()),
                    gain_percent: 100.0 * gain.exp_m1(),
                    worse: costs.breaks.into_iter().chain(costs.worse).collect(),
                    unmeasured: node.choices[0].unmeasured.clone(),
                });
            }
        }
        options.sort_by_key(|option| -rounded(option.gain_percent));
        options.truncate(KEYSTONES_SHOWN);
        Ok(options)
    }

    /// Adds the best anointment to the plan, if one is better than what the amulet has. Says what it did.
    pub async fn anoint(&self, plan: &mut Plan, avoided: &[bool], time: Duration) -> Result<String> {
        let (graph, context) = (&self.graph, self.context);
        let is_option = |&node: &usize| {
            graph.nodes[node].anointable && plan.tree[node].is_none() && !graph.nodes[node].granted && !avoided[node]
        };
        let notables: Vec<_> = (0..plan.tree.len()).filter(is_option).collect();
        let probe = |&node: &usize| {
            Variant::Probe([self.assumptions(), vec![Tweak::AddNodes { nodes: vec![graph.nodes[node].id] }]].concat())
        };
        let (variants, metrics): (Vec<_>, _) = (notables.iter().map(probe).collect(), self.objective.metrics());
        let (after, job) = (&plan.change.after, context.job.untimed());
        let outcomes =
            context.app.evaluator.evaluate(context.workspace(), after, &variants, &metrics, &job.within(time)).await?;
        let score = |values: &[f64]| self.score(&metrics.iter().cloned().zip(values.iter().copied()).collect());
        let scores = outcomes.iter().map(|outcome| outcome.values().map(score));
        let mut ranked: Vec<_> =
            scores.zip(notables).filter_map(|(score, node)| Some((-rounded(score?), node))).collect();
        ranked.sort_unstable();

        for &(_, node) in ranked.iter().take(ANOINTS_TRIED) {
            let edit = [Edit::Anoint(Anoint { node: graph.nodes[node].id.to_string(), slot: None })];
            let anointed = match context.workspace().preview(after, &edit, &job).await {
                Err(error) if error.kind == ErrorKind::Input => return Ok(format!("Not anointed: {error}")),
                anointed => anointed?.after,
            };
            let keeps_targets =
                self.floors.iter().all(|floor| floor.holds(&anointed.stats) || !floor.holds(&after.stats));
            if keeps_targets && self.is_better(&anointed, after) {
                plan.edits.extend(edit);
                plan.change.after = anointed;
                return Ok(format!("Anointed the amulet with {}.", graph.nodes[node].label()));
            }
        }
        Ok("No anointment was better than the amulet as it is.".to_owned())
    }
}
