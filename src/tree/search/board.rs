//! What a search may do to a tree, in the compact form that its inner loop needs.

use std::collections::HashMap;

use super::Step;
use crate::tree::{Allocation, Graph, Kind};

/// What the caller allows. The lists have an entry for each node of the graph.
#[derive(Clone)]
pub struct Freedom {
    /// How many more points than now the tree may use; negative to get some back.
    pub points: i32,
    /// How many of the `owned` nodes may be refunded or changed.
    pub refunds: usize,
    /// Allocated nodes that count as a refund when they go.
    pub owned: Vec<bool>,
    /// Nodes that stay as they are, allocated or not.
    pub fixed: Vec<bool>,
}

pub(super) struct Board {
    pub cells: Vec<Cell>,
    /// Where paths begin, the class's own start first.
    pub roots: Vec<usize>,
    /// The nodes that may be allocated unconnected.
    pub floating: Vec<usize>,
    pub start: Allocation,
    /// The most nodes that a tree may hold, apart from the roots.
    pub capacity: usize,
    pub refunds: usize,
    /// Each pick is a node with one of its choices.
    pub picks: Vec<Pick>,
    /// How many different mastery effects there are.
    pub effects: usize,
    /// Sockets whose distance from the start must not change, with that distance.
    distances: Vec<(usize, Option<u32>)>,
}

#[derive(Default)]
pub(super) struct Cell {
    /// Empty for a node that is not in play.
    pub links: Vec<usize>,
    pub picks: std::ops::Range<usize>,
    pub in_play: bool,
    pub is_root: bool,
    /// No path continues out of it.
    pub is_terminal: bool,
    /// It may be allocated unconnected.
    pub floats: bool,
    pub is_keystone: bool,
    pub is_pinned: bool,
    pub is_owned: bool,
}

#[derive(Clone, Copy)]
pub(super) struct Pick {
    pub node: usize,
    pub choice: u8,
    /// A tree holds each mastery effect once at most.
    pub effect: Option<usize>,
}

impl Board {
    pub fn new(graph: &Graph, freedom: &Freedom) -> Self {
        let start = graph.allocation();
        let connected = graph.connected(&start);
        let is_exit = |&node: &usize| graph.onward(node).any(|next| graph.nodes[next].ascendancy.is_none());
        let mut roots = vec![graph.start];
        let is_root = |node: &&usize| **node != graph.start && !graph.nodes[**node].is_ordinary() && is_exit(node);
        roots.extend(connected.iter().filter(is_root));

        let pinned = pinned(graph, freedom);
        let in_play = |index: usize| {
            let node = &graph.nodes[index];
            let is_stray = node.is_allocated() && node.anchors.is_empty() && !connected.contains(&index);
            node.is_ordinary() && graph.is_open(index) && !is_stray && (node.is_allocated() || !pinned[index])
        };
        let in_play: Vec<_> = (0..graph.nodes.len()).map(in_play).collect();

        let (mut picks, mut effects) = (Vec::new(), HashMap::new());
        let mut cells = Vec::new();
        for (index, node) in graph.nodes.iter().enumerate() {
            let (is_root, first) = (roots.contains(&index), picks.len());
            let is_terminal = node.kind == Kind::Mastery;
            for (choice, stats) in node.choices.iter().enumerate().filter(|_| in_play[index]) {
                let next = effects.len();
                let effect = stats.id.filter(|_| is_terminal).map(|id| *effects.entry(id).or_insert(next));
                picks.push(Pick { node: index, choice: choice as u8, effect });
            }
            let is_linked = |&other: &usize| {
                if is_root { in_play[other] } else { in_play[index] && (in_play[other] || roots.contains(&other)) }
            };
            cells.push(Cell {
                links: graph.links(index).iter().copied().filter(is_linked).collect(),
                picks: first..picks.len(),
                in_play: in_play[index],
                is_root,
                is_terminal,
                floats: in_play[index] && !node.anchors.is_empty(),
                is_keystone: node.kind == Kind::Keystone,
                is_pinned: pinned[index] || !in_play[index],
                is_owned: node.is_allocated() && freedom.owned[index],
            });
        }

        let held = (0..cells.len()).filter(|&node| in_play[node] && start[node].is_some()).count();
        let mut board = Self {
            capacity: held.saturating_add_signed(freedom.points as isize),
            refunds: freedom.refunds,
            effects: effects.len(),
            floating: (0..cells.len()).filter(|&node| cells[node].floats).collect(),
            distances: Vec::new(),
            cells,
            roots,
            start,
            picks,
        };
        let steps = board.steps_from_start(&board.start);
        let scales = |&node: &usize| graph.nodes[node].jewel.as_ref().is_some_and(|jewel| jewel.scales_with_distance);
        board.distances = board.members(&board.start).filter(scales).map(|node| (node, steps[node])).collect();
        board
    }

    /// The allocated nodes that are in play.
    pub fn members<'a>(&'a self, tree: &'a Allocation) -> impl Iterator<Item = usize> {
        (0..tree.len()).filter(|&node| tree[node].is_some() && self.cells[node].in_play)
    }

    pub fn pick(&self, node: usize, choice: u8) -> usize {
        self.cells[node].picks.start + usize::from(choice)
    }

    pub fn taking(&self, pick: usize) -> Step {
        (self.picks[pick].node, Some(self.picks[pick].choice))
    }

    /// The picks of a tree.
    pub fn held<'a>(&'a self, tree: &'a Allocation) -> impl Iterator<Item = usize> {
        self.members(tree).filter_map(|node| Some(self.pick(node, tree[node]?)))
    }

    /// The most nodes that any tree can hold and another does not.
    pub fn reach(&self) -> usize {
        let movable = |owned: bool| {
            let is_movable = |&node: &usize| !self.cells[node].is_pinned && self.cells[node].is_owned == owned;
            self.members(&self.start).filter(is_movable).count()
        };
        let held = self.members(&self.start).count();
        let refunds = movable(true).min(self.refunds);
        // Even a search that only frees points must be able to take a refund back.
        (self.capacity + movable(false) + refunds).saturating_sub(held).max(refunds)
    }

    pub fn refunded(&self, tree: &Allocation) -> usize {
        (0..tree.len()).filter(|&node| self.cells[node].is_owned && tree[node] != self.start[node]).count()
    }

    /// PoB's what-if calculator keeps the old distance for jewels that scale with it.
    pub fn keeps_distances(&self, tree: &Allocation) -> bool {
        self.distances.is_empty() || {
            let steps = self.steps_from_start(tree);
            self.distances.iter().all(|&(socket, distance)| steps[socket] == distance)
        }
    }

    fn steps_from_start(&self, tree: &Allocation) -> Vec<Option<u32>> {
        self.steps(&self.roots[..1], |node| tree[node].is_some())
    }

    /// For each node, how many points away from the tree it is.
    pub fn costs(&self, tree: &Allocation) -> Vec<Option<u32>> {
        let linked = self.steps(&self.roots, |node| tree[node].is_some());
        let sources: Vec<_> = (0..tree.len()).filter(|&node| linked[node].is_some()).collect();
        let costs = self.steps(&sources, |_| true).into_iter().zip(&self.cells);
        costs.map(|(cost, cell)| if cell.floats { Some(cost.map_or(1, |cost| cost.min(1))) } else { cost }).collect()
    }

    /// How many nodes go when this allocated one is refunded, itself included.
    pub fn branch_size(&self, tree: &Allocation, cut: usize) -> usize {
        let linked = self.steps(&self.roots, |node| node != cut && tree[node].is_some());
        self.members(tree).filter(|&node| node == cut || (linked[node].is_none() && !self.cells[node].floats)).count()
    }

    pub fn steps(&self, sources: &[usize], allowed: impl Fn(usize) -> bool) -> Vec<Option<u32>> {
        let mut steps = vec![None; self.cells.len()];
        sources.iter().for_each(|&source| steps[source] = Some(0));
        let (mut queue, mut next) = (sources.to_vec(), 0);
        while let Some(&node) = queue.get(next) {
            next += 1;
            for &other in self.cells[node].links.iter().filter(|_| !self.cells[node].is_terminal) {
                if steps[other].is_none() && !self.cells[other].is_root && allowed(other) {
                    steps[other] = steps[node].map(|count| count + 1);
                    queue.push(other);
                }
            }
        }
        steps
    }
}

/// The nodes that stay as they are: the caller's, those that the what-if calculator misjudges, and those that
/// nodes outside the search depend on.
fn pinned(graph: &Graph, freedom: &Freedom) -> Vec<bool> {
    let mut pinned = freedom.fixed.clone();
    for (index, node) in graph.nodes.iter().enumerate() {
        pinned[index] |= node.grants_skill || node.jewel.as_ref().is_some_and(|jewel| jewel.shapes_tree);
        pinned[index] |= node.kind == Kind::Mastery && !node.offers_choice();
        pinned[index] |= freedom.refunds == 0 && freedom.owned[index] && node.is_allocated();
        let relied_on = node.anchors.iter().chain(&node.needs).filter_map(|&id| graph.index(id));
        let attached_to = graph.links(index).iter().copied().filter(|_| node.weapon_set.is_some());
        for other in relied_on.chain(attached_to) {
            pinned[other] |= graph.nodes[other].is_allocated();
        }
    }
    pinned
}
