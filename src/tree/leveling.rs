//! The order in which to allocate a finished tree.

use std::collections::VecDeque;

use super::{Graph, Kind};

/// How many points of each sort a stage may use.
#[derive(Clone, Copy)]
pub struct Allowance {
    pub points: usize,
    pub ascendancy_points: usize,
}

/// For each allowance, the nodes to add to those before, in order. The tree is connected after each node.
/// `worths` has an entry for each node of the graph.
pub fn stages(graph: &Graph, worths: &[f64], allowances: &[Allowance]) -> Vec<Vec<usize>> {
    let mut held: Vec<_> = graph.nodes.iter().map(|node| node.kind == Kind::Start && node.is_allocated()).collect();
    let stage = |allowance: &Allowance| {
        let mut added = Vec::new();
        for (in_ascendancy, most) in [(true, allowance.ascendancy_points), (false, allowance.points)] {
            loop {
                let is_paid = |node: usize| {
                    let node = &graph.nodes[node];
                    node.kind != Kind::Start && !node.free && node.ascendancy.is_some() == in_ascendancy
                };
                let mut left = most.saturating_sub((0..held.len()).filter(|&node| held[node] && is_paid(node)).count());
                let fits = |&node: &usize| {
                    let fits = left > 0 || !is_paid(node);
                    left -= usize::from(fits && is_paid(node));
                    fits
                };
                let path: Vec<_> =
                    best_path(graph, worths, &held, in_ascendancy).into_iter().take_while(fits).collect();
                if path.is_empty() {
                    break;
                }
                path.iter().for_each(|&node| held[node] = true);
                added.extend(path);
            }
        }
        added
    };
    allowances.iter().map(stage).collect()
}

/// Of the paths from what is held to another node of the finished tree, the one worth most for each point.
fn best_path(graph: &Graph, worths: &[f64], held: &[bool], in_ascendancy: bool) -> Vec<usize> {
    let is_held = |id: &u32| graph.index(*id).is_some_and(|node| held[node]);
    let is_next = |index: usize| {
        let node = &graph.nodes[index];
        let is_wanted = node.is_allocated() && node.ascendancy.is_some() == in_ascendancy;
        is_wanted && !held[index] && graph.is_open(index) && node.needs.iter().all(is_held)
    };
    let starts: Vec<_> = graph.starts().into_iter().filter(|&start| held[start]).collect();
    let linked = graph.steps(&starts, |node| held[node]);
    let mut queue: VecDeque<_> = (0..held.len()).filter(|&n| linked[n].is_some()).map(|n| (n, Vec::new())).collect();
    let floats = |&node: &usize| is_next(node) && graph.nodes[node].anchors.iter().any(is_held);
    let mut paths: Vec<_> = (0..held.len()).filter(floats).map(|node| vec![node]).collect();
    let mut seen = held.to_vec();
    while let Some((node, path)) = queue.pop_front() {
        for next in graph.onward(node).filter(|&next| is_next(next)) {
            if !std::mem::replace(&mut seen[next], true) {
                paths.push([&path[..], &[next]].concat());
                queue.extend(paths.last().map(|path| (next, path.clone())));
            }
        }
    }
    // A trial's two points go to a notable, and not to the small passives before two others.
    let ends_small = |path: &Vec<usize>| path.last().is_some_and(|&node| graph.nodes[node].kind == Kind::Small);
    if in_ascendancy && !paths.iter().all(ends_small) {
        paths.retain(|path| !ends_small(path));
    }
    let rate = |path: &Vec<usize>| match path.iter().filter(|&&node| !graph.nodes[node].free).count() {
        0 => f64::MAX,
        points => path.iter().map(|&node| worths[node]).sum::<f64>() / points as f64,
    };
    paths.into_iter().rev().max_by(|a, b| rate(a).total_cmp(&rate(b))).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::tree::testing::Sketch;

    #[test]
    fn the_best_branch_comes_first_and_a_stage_may_end_on_the_way() {
        let graph = Sketch::of(&[&[0, 1, 2], &[0, 3, 4, 5], &[0, 6]]).allocated(1..=5).graph();
        let allowances = [2, 4, 9].map(|points| Allowance { points, ascendancy_points: 0 });
        let worths = [0.0, 1.0, 1.0, 0.0, 0.0, 9.0, 99.0];
        assert_eq!(stages(&graph, &worths, &allowances), [vec![3, 4], vec![5, 1], vec![2]]);
    }

    #[test]
    fn two_ascendancy_points_reach_a_notable_whatever_the_small_passives_give() {
        let mut sketch = Sketch::of(&[&[0, 1, 2], &[0, 3, 4]]).allocated(1..=4);
        sketch.0.iter_mut().for_each(|node| node.ascendancy = Some("Deadeye".into()));
        let graph = sketch.with(2, |node| node.kind = Kind::Notable).with(4, |node| node.kind = Kind::Notable).graph();
        let allowance = Allowance { points: 0, ascendancy_points: 2 };
        assert_eq!(stages(&graph, &[0.0, 5.0, 0.0, 4.0, 0.0], &[allowance]), [vec![1, 2]]);
    }
}
