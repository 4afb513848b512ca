//! Small made-up trees for tests. A node's id is its index, and node 0 is the start.

use super::{Choice, Graph, Kind, Node};
use crate::bridge::tree::Export;

pub struct Sketch(pub Vec<Node>);

impl Sketch {
    /// Each trail links its nodes one to the next.
    pub fn of(trails: &[&[usize]]) -> Self {
        let size = trails.iter().copied().flatten().max().map_or(1, |last| last + 1);
        let node = |id| Node { id, name: format!("N{id}"), choices: vec![Choice::default()], ..Node::default() };
        let mut nodes: Vec<_> = (0..size as u32).map(node).collect();
        (nodes[0].kind, nodes[0].chosen) = (Kind::Start, Some(0));
        trails.iter().flat_map(|trail| trail.windows(2)).for_each(|pair| nodes[pair[0]].links.push(pair[1] as u32));
        Self(nodes)
    }

    pub fn with(mut self, node: usize, change: impl FnOnce(&mut Node)) -> Self {
        change(&mut self.0[node]);
        self
    }

    pub fn allocated(mut self, nodes: impl IntoIterator<Item = usize>) -> Self {
        nodes.into_iter().for_each(|node| self.0[node].chosen = Some(0));
        self
    }

    pub fn graph(self) -> Graph {
        Export { start: 0, nodes: self.0, curves: Vec::new() }.into()
    }
}
