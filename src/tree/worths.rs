//! What each passive is worth on the way to a finished tree.

use super::{Graph, Kind};
use crate::evaluate::Study;
use crate::judge::{Depth, Judge};
use crate::model::{Result, Tweak, Variant, rounded};
use crate::search::Estimator;

/// PoB numbers the nodes of cluster jewels from here.
const FIRST_CLUSTER_ID: u32 = 0x10000;
/// What depends on endgame items counts this share of its worth, and so comes late.
const ENDGAME_SHARE: f64 = 0.01;

/// For each node, what the finished build would lose without it.
pub async fn worths(study: &Study<'_>, graph: &Graph, mut judge: Judge) -> Result<Vec<f64>> {
    let is_held = |&node: &usize| graph.nodes[node].is_allocated() && graph.nodes[node].kind != Kind::Start;
    let held: Vec<_> = (0..graph.nodes.len()).filter(is_held).collect();
    let without = |&node: &usize| Variant::Probe(vec![Tweak::RemoveNodes { nodes: vec![graph.nodes[node].id] }]);
    let variants: Vec<_> = held.iter().map(without).collect();
    let life = judge.watch("Life", &study.revision).index();
    let outcomes = study.estimate(&judge, Depth::Offence, &variants, f64::INFINITY).await?;

    let mut worths = vec![0.0; graph.nodes.len()];
    let mut is_endgame = vec![false; graph.nodes.len()];
    for (&index, values) in held.iter().zip(&outcomes).filter_map(|(node, outcome)| Some((node, outcome.values()?))) {
        worths[index] = rounded(-judge.gain(values)).max(0) as f64;
        let node = &graph.nodes[index];
        // Such as Chaos Inoculation, which takes the life that a levelling character lives on.
        let takes_life = values[life] > 2.0 * judge.now()[life];
        is_endgame[index] = takes_life || node.jewel.is_some() || node.id >= FIRST_CLUSTER_ID;
    }
    // A node that tips the finished build over a threshold is not worth that much on the way there.
    let mut sorted: Vec<_> = held.iter().map(|&node| worths[node]).collect();
    sorted.sort_by(|a, b| b.total_cmp(a));
    let most = sorted.get(sorted.len() / 10).copied().filter(|&most| most > 0.0).unwrap_or(f64::MAX);
    let tempered = |(worth, is_endgame): (f64, bool)| worth.min(most) * if is_endgame { ENDGAME_SHARE } else { 1.0 };
    Ok(worths.into_iter().zip(is_endgame).map(tempered).collect())
}
