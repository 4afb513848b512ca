//! Sorts picks into kinds with equal stats, so that one reading serves many.

use indexmap::IndexMap;

use super::board::Board;
use crate::tree::{self, Graph};

pub(super) struct Catalogue {
    /// The kind of each pick.
    pub kind_of: Vec<usize>,
    pub kinds: Vec<Kind>,
}

pub(super) struct Kind {
    /// PoB calculates nothing of it.
    pub is_blank: bool,
    pub picks: Vec<usize>,
}

impl Catalogue {
    pub fn new(graph: &Graph, board: &Board) -> Self {
        let (mut kinds, mut kind_of) = (IndexMap::new(), Vec::new());
        for (index, pick) in board.picks.iter().enumerate() {
            let node = &graph.nodes[pick.node];
            let choice = &node.choices[usize::from(pick.choice)];
            let is_unique = node.kind == tree::Kind::Keystone || node.jewel.is_some();
            let is_counted = |line: &&String| !node.granted && !choice.unmeasured.contains(line);
            let stats: Vec<_> = choice.stats.iter().filter(is_counted).collect();
            let is_blank = stats.is_empty() && !is_unique && node.altered_by.is_empty();
            let kind = kinds.entry((stats, node.kind, &node.altered_by, node.tattooed, is_unique.then_some(node.id)));
            kind_of.push(kind.index());
            kind.or_insert(Kind { is_blank, picks: Vec::new() }).picks.push(index);
        }
        Self { kind_of, kinds: kinds.into_values().collect() }
    }
}
