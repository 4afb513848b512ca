//! The tree as text: landmarks and forks, joined by the number of small nodes between them.

use std::collections::HashMap;

use super::{Graph, Kind};

pub const LEGEND: &str = "Each line is a trail. `A ~ B` are linked, and `A ~2 B` have two small passives between \
    them; `=` for `~` if allocated. `*` allocated, `[..]` keystone, `<..>` start (no path passes through one), a bare id a small passive \
    where paths fork.";

pub struct Map {
    pub trails: Vec<String>,
    /// The keystones, notables and sockets that it shows.
    pub landmarks: Vec<usize>,
}

/// An unbranched run of small nodes between two stops.
struct Run {
    ends: [usize; 2],
    between: Vec<usize>,
}

/// The map of the nodes that are `shown`.
pub fn draw(graph: &Graph, shown: &[bool]) -> Map {
    let nodes = &graph.nodes;
    let is_drawn = |node: usize| shown[node] && nodes[node].kind != Kind::Mastery && graph.is_visible(node);
    let mut drawn: Vec<_> = (0..nodes.len()).map(is_drawn).collect();
    let is_named = |node: usize| nodes[node].kind != Kind::Small;
    let neighbours = |drawn: &[bool], node: usize| -> Vec<usize> {
        let is_way = |&other: &usize| {
            let crosses = |from: usize| nodes[from].ascendancy.is_some() && nodes[from].kind != Kind::Start;
            drawn[other] && (nodes[node].ascendancy == nodes[other].ascendancy || crosses(node) || crosses(other))
        };
        graph.links(node).iter().copied().filter(is_way).collect()
    };
    let mut ends: Vec<_> = (0..nodes.len()).collect();
    while let Some(node) = ends.pop() {
        if drawn[node] && !is_named(node) && neighbours(&drawn, node).len() < 2 {
            drawn[node] = false;
            ends.extend(graph.links(node));
        }
    }

    let is_stop = |node: usize| is_named(node) || neighbours(&drawn, node).len() != 2;
    let stops: Vec<_> = (0..nodes.len()).filter(|&node| drawn[node] && is_stop(node)).collect();
    let mut runs = Vec::new();
    for &stop in &stops {
        for first in neighbours(&drawn, stop) {
            let (mut last, mut here, mut between) = (stop, first, Vec::new());
            while !is_stop(here) {
                between.push(here);
                (last, here) = (here, neighbours(&drawn, here).into_iter().find(|&next| next != last).unwrap_or(stop));
            }
            // Each run is found from both of its ends.
            if (stop, first) < (here, last) {
                runs.push(Run { ends: [stop, here], between });
            }
        }
    }
    // Of two runs between the same stops, a path takes the shorter.
    runs.sort_by_key(|run| (run.ends, run.between.iter().filter(|&&node| !nodes[node].is_allocated()).count()));
    runs.dedup_by_key(|run| run.ends);
    runs.retain(|run| run.ends[0] != run.ends[1]);

    let trails = write_trails(graph, &stops, &runs);
    Map { trails, landmarks: stops.into_iter().filter(|&node| nodes[node].is_landmark()).collect() }
}

/// Covers the runs with few trails, so that each stop is written as seldom as may be.
fn write_trails(graph: &Graph, stops: &[usize], runs: &[Run]) -> Vec<String> {
    let mut namesakes: HashMap<&str, usize> = HashMap::new();
    graph
        .nodes
        .iter()
        .filter(|node| node.is_landmark())
        .for_each(|node| *namesakes.entry(&node.name).or_default() += 1);
    let label = |stop: usize| {
        let node = &graph.nodes[stop];
        let name = match node.kind {
            Kind::Start => return format!("<{}>", node.name),
            Kind::Socket => format!("Socket {}", node.id),
            Kind::Keystone => format!("[{}]", node.name),
            Kind::Notable if namesakes[node.name.as_str()] == 1 => node.name.clone(),
            Kind::Notable => node.label(),
            _ => node.id.to_string(),
        };
        if node.is_allocated() { name + "*" } else { name }
    };
    let link = |run: &Run| {
        let is_allocated = run.between.iter().chain(&run.ends).all(|&node| graph.nodes[node].is_allocated());
        let line = if is_allocated { '=' } else { '~' };
        if run.between.is_empty() { format!(" {line} ") } else { format!(" {line}{} ", run.between.len()) }
    };

    let mut open: Vec<Vec<&Run>> = vec![Vec::new(); graph.nodes.len()];
    runs.iter().for_each(|run| run.ends.iter().for_each(|&end| open[end].push(run)));
    let steps = graph.steps(&graph.starts(), |_| true);
    let mut stops = stops.to_vec();
    stops.sort_by_key(|&stop| steps[stop].unwrap_or(u32::MAX));
    let mut trails: Vec<_> = stops.iter().filter(|&&stop| open[stop].is_empty()).map(|&stop| label(stop)).collect();
    let alone = trails.len();
    // A trail that begins where an odd number of runs meet ends at another such stop, which gives the fewest.
    for odd_only in [true, false] {
        for &stop in &stops {
            while !open[stop].is_empty() && (!odd_only || open[stop].len() % 2 == 1) {
                let (mut here, mut trail) = (stop, label(stop));
                while let Some(run) = open[here].pop() {
                    here = run.ends[usize::from(run.ends[0] == here)];
                    open[here].retain(|other| !std::ptr::eq(*other, run));
                    trail += &(link(run) + &label(here));
                }
                trails.push(trail);
            }
        }
    }
    trails.rotate_left(alone);
    trails
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::tree::testing::Sketch;

    #[test]
    fn runs_become_counts_and_dead_ends_go() {
        let graph = Sketch::of(&[&[0, 1, 2, 3, 4, 5], &[2, 6, 7], &[3, 8]])
            .with(5, |node| node.kind = Kind::Keystone)
            .with(7, |node| node.kind = Kind::Notable)
            .allocated([1, 2, 6, 7])
            .graph();
        let map = draw(&graph, &[true; 9]);
        assert_eq!(map.trails, ["<N0> =1 2* =1 N7*", "2* ~2 [N5]"]);
        assert_eq!(map.landmarks, [5, 7]);
    }
}
