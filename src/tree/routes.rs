//! The cheapest ways to add given nodes to a tree.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::Graph;

/// The weight of a point. Landmarks weigh a little less, so that of equal routes the one that has more wins.
const POINT: u32 = 1000;
/// Up to this many targets are joined in the provably cheapest way; the time triples with each.
const MOST_EXACT: usize = 7;
const TRIES: usize = 8;
/// Two routes are the same to a player if they share more than this of the shorter one.
const MOST_SHARED: f32 = 0.6;

pub struct Request<'a> {
    pub targets: &'a [usize],
    /// Passed through in this order on the way.
    pub via: &'a [usize],
    /// For each node, whether it must not be newly allocated.
    pub avoided: &'a [bool],
}

/// Up to `count` really different routes, the cheapest first. Each lists its unallocated nodes from the tree outwards.
pub fn find(graph: &Graph, request: &Request, count: usize) -> Vec<Vec<usize>> {
    let weight = |(node, &avoided): (&super::Node, &bool)| match () {
        () if node.is_allocated() || node.free => Some(0),
        () if avoided => None,
        () => Some(POINT - u32::from(node.is_landmark())),
    };
    let mut weights: Vec<_> = graph.nodes.iter().zip(request.avoided).map(weight).collect();
    let is_given = |node: &usize| request.targets.contains(node) || request.via.contains(node);
    let mut routes: Vec<Vec<usize>> = Vec::new();
    for _ in 0..TRIES {
        let Some(route) = cheapest(graph, request, &weights) else { break };
        for &node in route.iter().filter(|node| !is_given(node)) {
            weights[node] = weights[node].map(|weight| weight + POINT * 2 / 3);
        }
        let is_like = |other: &Vec<usize>| {
            let own = |nodes: &[usize]| nodes.iter().filter(|node| !is_given(node)).count();
            let shared = route.iter().filter(|node| !is_given(node) && other.contains(node)).count();
            shared as f32 >= MOST_SHARED * own(&route).min(own(other)) as f32
        };
        let is_dear = routes.first().is_some_and(|best| route.len() > best.len() + (best.len() / 2).max(3));
        if !is_dear && !routes.iter().any(is_like) {
            routes.push(route);
        }
    }
    routes.sort_by_key(Vec::len);
    routes.truncate(count);
    routes
}

fn cheapest(graph: &Graph, request: &Request, weights: &[Option<u32>]) -> Option<Vec<usize>> {
    let tree = graph.connected(&graph.allocation());
    let is_floating = |node: &usize| request.via.is_empty() && !graph.nodes[*node].anchors.is_empty();
    let (mut route, targets): (Vec<usize>, Vec<usize>) = request.targets.iter().copied().partition(is_floating);
    let mut legs: Vec<&[usize]> = request.via.chunks(1).collect();
    let near_first = {
        let (costs, mut sorted) = (graph.costs(), targets);
        sorted.sort_by_key(|&node| costs[node]);
        sorted
    };
    legs.extend(near_first.chunks(MOST_EXACT));

    let mut held = tree;
    for (index, leg) in legs.into_iter().enumerate() {
        // After a waypoint the route goes on from there if it can, rather than from wherever is nearest.
        let onward = index.checked_sub(1).and_then(|last| request.via.get(last)).filter(|_| leg.len() == 1);
        let through = onward.and_then(|&from| {
            let mut weights = weights.to_vec();
            held.iter().filter(|&&node| node != from).for_each(|&node| weights[node] = None);
            join(graph, &[from], leg, &weights)
        });
        let added = through.or_else(|| join(graph, &held, leg, weights))?;
        held.extend(&added);
        route.extend(added);
    }
    let mut listed = vec![false; graph.nodes.len()];
    route.retain(|&node| !graph.nodes[node].is_allocated() && !std::mem::replace(&mut listed[node], true));
    Some(route)
}

#[derive(Clone, Copy)]
enum Step {
    End,
    To(usize),
    /// The targets in this set go one way, and the rest another.
    Fork(usize),
}

/// The lightest set of nodes that joins all targets to `sources`, by the Dreyfus-Wagner recurrence.
fn join(graph: &Graph, sources: &[usize], targets: &[usize], weights: &[Option<u32>]) -> Option<Vec<usize>> {
    // One more node stands for all of the sources.
    let root = graph.nodes.len();
    let mut weights = weights.to_vec();
    sources.iter().for_each(|&source| weights[source] = Some(0));
    weights.push(Some(0));
    let mut before = vec![Vec::new(); root + 1];
    for node in (0..root).filter(|&node| weights[node].is_some()) {
        graph.onward(node).for_each(|next| before[next].push(node));
    }
    sources.iter().for_each(|&source| before[source].push(root));

    // For each set of targets and each node, the lightest tree that leads from the node to them.
    let mut best: Vec<Vec<Option<(u32, Step)>>> = vec![vec![None; root + 1]; 1 << targets.len()];
    for set in 1..best.len() {
        let mut row = vec![None; root + 1];
        if set.is_power_of_two() {
            let target = targets[set.ilog2() as usize];
            row[target] = weights[target].map(|weight| (weight, Step::End));
        }
        for part in (1..set).filter(|&part| part & set == part && part < set ^ part) {
            for (node, entry) in row.iter_mut().enumerate() {
                let Some(((a, _), (b, _))) = best[part][node].zip(best[set ^ part][node]) else { continue };
                let weight = a + b - weights[node].unwrap_or(0);
                if entry.is_none_or(|(old, _)| weight < old) {
                    *entry = Some((weight, Step::Fork(part)));
                }
            }
        }
        let mut queue: BinaryHeap<_> = (0..=root).filter_map(|node| Some(Reverse((row[node]?.0, node)))).collect();
        while let Some(Reverse((weight, node))) = queue.pop() {
            for &earlier in &before[node] {
                let weight = weight + weights[earlier].unwrap_or(0);
                if row[earlier].is_none_or(|(old, _)| weight < old) {
                    row[earlier] = Some((weight, Step::To(node)));
                    queue.push(Reverse((weight, earlier)));
                }
            }
        }
        best[set] = row;
    }

    let (mut nodes, mut pending) = (Vec::new(), vec![(best.len() - 1, root)]);
    while let Some((set, node)) = pending.pop() {
        match best[set][node]?.1 {
            Step::End => {}
            Step::To(next) => {
                nodes.push(next);
                pending.push((set, next));
            }
            Step::Fork(part) => pending.extend([(part, node), (set ^ part, node)]),
        }
    }
    Some(nodes)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::tree::Kind;
    use crate::tree::testing::Sketch;

    fn routes(sketch: Sketch, targets: &[usize], via: &[usize], avoid: &[usize]) -> Vec<Vec<usize>> {
        let graph = sketch.graph();
        let avoided: Vec<_> = (0..graph.nodes.len()).map(|node| avoid.contains(&node)).collect();
        find(&graph, &Request { targets, via, avoided: &avoided }, 3)
    }

    fn ring() -> Sketch {
        Sketch::of(&[&[0, 1, 2, 3], &[0, 4, 5, 6, 3]])
    }

    #[test]
    fn offers_the_other_way_round_and_obeys_via_and_avoid() {
        assert_eq!(routes(ring(), &[3], &[], &[]), [vec![1, 2, 3], vec![4, 5, 6, 3]]);
        assert_eq!(routes(ring(), &[3], &[], &[2]), [[4, 5, 6, 3]]);
        assert_eq!(routes(ring(), &[3], &[4], &[])[0], [4, 5, 6, 3]);
        assert!(routes(ring(), &[3], &[], &[2, 5]).is_empty());
    }

    #[test]
    fn never_passes_a_start_a_mastery_or_an_ascendancy() {
        let blocks: [fn(&mut crate::tree::Node); 4] = [
            |node| node.kind = Kind::Start,
            |node| node.kind = Kind::Mastery,
            |node| node.ascendancy = Some("Deadeye".into()),
            |node| node.needs = vec![5],
        ];
        for block in blocks {
            assert_eq!(routes(ring().with(2, block), &[3], &[], &[]), [[4, 5, 6, 3]]);
        }
    }

    #[test]
    fn a_jewel_lets_a_node_be_taken_unconnected() {
        assert_eq!(routes(ring().with(6, |node| node.anchors = vec![0]), &[6], &[], &[]), [[6]]);
    }

    #[test]
    fn targets_share_a_trunk_that_neither_would_take_alone() {
        let sketch = Sketch::of(&[&[0, 1, 2, 3], &[0, 4, 5, 6], &[0, 7, 8, 9, 3], &[9, 6]]);
        let mut joined = routes(sketch, &[3, 6], &[], &[]).remove(0);
        joined.sort_unstable();
        assert_eq!(joined.len(), 5, "{joined:?}");
    }
}
