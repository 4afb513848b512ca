//! What each passive is worth: as the build stands, and on the way to a finished tree.

use indexmap::IndexMap;

use super::{Graph, Kind};
use crate::evaluate::{Outcome, Study};
use crate::judge::{Depth, Judge};
use crate::model::{EHP, Result, Tweak, Variant, change_percent, rounded};
use crate::search::Estimator;

/// PoB numbers the nodes of cluster jewels from here.
const FIRST_CLUSTER_ID: u32 = 0x10000;
/// What depends on endgame items counts this share of its worth, and so comes late.
const ENDGAME_SHARE: f64 = 0.01;
const LEAST_WORTH_PERCENT: f64 = 0.05;

/// In percent: what an allocated passive gives, or what another would, without its path.
pub struct Worth {
    pub node: u32,
    pub damage: f64,
    pub ehp: f64,
}

/// Of the passives that change either number, and whether the time reached all. Those that read alike are measured once.
pub async fn of_each(study: &Study<'_>, graph: &Graph, mut judge: Judge) -> Result<(Vec<Worth>, bool)> {
    let (mut alike, costs) = (IndexMap::<_, Vec<usize>>::new(), graph.costs());
    let mut nearest_first: Vec<_> = (0..graph.nodes.len()).filter(|&index| graph.is_visible(index)).collect();
    nearest_first.sort_by_key(|&index| costs[index].unwrap_or(u32::MAX));
    for (index, node) in nearest_first.into_iter().map(|index| (index, &graph.nodes[index])) {
        let has_one_text = node.is_allocated() || !node.offers_choice();
        if has_one_text && !node.granted && ![Kind::Start, Kind::Socket].contains(&node.kind) {
            let stats = &node.choices[usize::from(node.chosen.unwrap_or(0))].stats;
            let key = (node.is_allocated(), node.weapon_set, node.kind, &node.altered_by, stats);
            alike.entry(key).or_default().push(index);
        }
    }
    let probe = |indexes: &Vec<usize>| {
        let (node, nodes) = (&graph.nodes[indexes[0]], vec![graph.nodes[indexes[0]].id]);
        Variant::Probe(vec![if node.is_allocated() { Tweak::RemoveNodes { nodes } } else { Tweak::AddNodes { nodes } }])
    };
    let ehp = judge.watch(EHP, &study.revision).index();
    let outcomes = study.figures(&judge, Depth::Offence, &alike.values().map(probe).collect::<Vec<_>>(), 1.0).await?;
    let mut worths = Vec::new();
    for (((is_held, ..), indexes), values) in
        alike.iter().zip(&outcomes).filter_map(|(one, outcome)| Some((one, outcome.values()?)))
    {
        let changes = [judge.gain_percent(values), change_percent(judge.now()[ehp], values[ehp])];
        let [damage, ehp] = changes.map(|change| change.unwrap_or_default() * if *is_held { -1.0 } else { 1.0 });
        if damage.abs().max(ehp.abs()) >= LEAST_WORTH_PERCENT {
            worths.extend(indexes.iter().map(|&index| Worth { node: graph.nodes[index].id, damage, ehp }));
        }
    }
    Ok((worths, !outcomes.contains(&Outcome::Skipped)))
}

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
