//! One build's passive tree, and PoB's rules for walking it. Nodes are known by their index in `Graph::nodes`.

use std::collections::{HashMap, VecDeque};

use crate::bridge::tree::{Curve, Export, Kind, Node};
use crate::model::{Error, Result, names};

/// For each node, the index of the choice that it is allocated as.
pub type Allocation = Vec<Option<u8>>;

#[derive(Debug)]
pub struct Graph {
    pub nodes: Vec<Node>,
    pub curves: Vec<Curve>,
    /// The class's own start.
    pub start: usize,
    /// Both ways, whether or not a path may take them.
    links: Vec<Vec<usize>>,
    indexes: HashMap<u32, usize>,
}

impl From<Export> for Graph {
    fn from(Export { start, nodes, curves }: Export) -> Self {
        let indexes: HashMap<_, _> = nodes.iter().enumerate().map(|(index, node)| (node.id, index)).collect();
        let mut links = vec![Vec::new(); nodes.len()];
        for (index, node) in nodes.iter().enumerate() {
            for &other in node.links.iter().filter_map(|id| indexes.get(id)).filter(|&&other| other != index) {
                links[index].push(other);
                links[other].push(index);
            }
        }
        for list in &mut links {
            list.sort_unstable();
            list.dedup();
        }
        Self { start: indexes.get(&start).copied().unwrap_or_default(), nodes, curves, links, indexes }
    }
}

impl Node {
    pub fn is_allocated(&self) -> bool {
        self.chosen.is_some()
    }

    /// Whether it is bought with ordinary passive points.
    pub fn is_ordinary(&self) -> bool {
        self.kind != Kind::Start && self.ascendancy.is_none() && !self.free
    }

    /// A keystone, notable or socket: what players steer by.
    pub fn is_landmark(&self) -> bool {
        matches!(self.kind, Kind::Keystone | Kind::Notable | Kind::Socket)
    }

    pub fn offers_choice(&self) -> bool {
        self.choices[0].id.is_some()
    }

    pub fn label(&self) -> String {
        match &self.jewel {
            Some(jewel) => format!("Socket with {} ({})", jewel.name, self.id),
            None => format!("{} ({})", self.name, self.id),
        }
    }
}

impl Graph {
    pub fn index(&self, id: u32) -> Option<usize> {
        self.indexes.get(&id).copied()
    }

    pub fn links(&self, node: usize) -> &[usize] {
        &self.links[node]
    }

    pub fn allocation(&self) -> Allocation {
        self.nodes.iter().map(|node| node.chosen).collect()
    }

    /// Whether the node can be part of a path that both weapon sets share.
    pub fn is_open(&self, node: usize) -> bool {
        let node = &self.nodes[node];
        let is_met = |id: &u32| self.index(*id).is_some_and(|needed| self.nodes[needed].is_allocated());
        node.kind != Kind::Start && node.weapon_set.is_none() && node.needs.iter().all(is_met)
    }

    /// Whether the game shows the node: it hides those that are locked, and those that only an item can grant.
    pub fn is_visible(&self, index: usize) -> bool {
        let node = &self.nodes[index];
        node.is_allocated() || node.kind == Kind::Start || (self.is_open(index) && !self.links[index].is_empty())
    }

    /// Where a path may go next: never out of a mastery or into a start, and out of an ascendancy only from an
    /// allocated node, as with the Ascendant's ways to other classes.
    pub fn onward(&self, from: usize) -> impl Iterator<Item = usize> {
        let node = &self.nodes[from];
        self.links[from].iter().copied().filter(move |&to| {
            let ascendancy = &self.nodes[to].ascendancy;
            let may_cross = *ascendancy == node.ascendancy || (ascendancy.is_none() && node.is_allocated());
            node.kind != Kind::Mastery && may_cross && self.is_open(to)
        })
    }

    /// The starts that paths may begin at, the class's own first.
    pub fn starts(&self) -> Vec<usize> {
        let is_start = |node: &Node| node.kind == Kind::Start && (node.is_allocated() || node.extra_start);
        let others = (0..self.nodes.len()).filter(|&index| index != self.start && is_start(&self.nodes[index]));
        [self.start].into_iter().chain(others).collect()
    }

    /// The starts, and the allocated nodes that a path joins to one.
    pub fn connected(&self, allocation: &Allocation) -> Vec<usize> {
        let steps = self.steps(&self.starts(), |node| allocation[node].is_some());
        (0..self.nodes.len()).filter(|&node| steps[node].is_some()).collect()
    }

    /// For each node, the fewest steps to it from any of `sources`, over nodes that are `allowed`.
    pub fn steps(&self, sources: &[usize], allowed: impl Fn(usize) -> bool) -> Vec<Option<u32>> {
        let mut steps = vec![None; self.nodes.len()];
        sources.iter().for_each(|&source| steps[source] = Some(0));
        let mut queue: VecDeque<_> = sources.iter().map(|&source| (source, 0)).collect();
        while let Some((node, count)) = queue.pop_front() {
            for next in self.onward(node) {
                if steps[next].is_none() && allowed(next) {
                    steps[next] = Some(count + 1);
                    queue.push_back((next, count + 1));
                }
            }
        }
        steps
    }

    /// For each node, the points that it would take to allocate it.
    pub fn costs(&self) -> Vec<Option<u32>> {
        let mut costs = self.steps(&self.connected(&self.allocation()), |_| true);
        for (index, node) in self.nodes.iter().enumerate() {
            if node.is_allocated() {
                costs[index] = Some(0);
            } else if !node.anchors.is_empty() && self.is_open(index) {
                costs[index] = Some(1);
            }
        }
        costs
    }

    /// Every node with this id or name; at least one.
    pub fn named(&self, name: &str) -> Result<Vec<usize>> {
        let name = name.trim();
        // Replies write nodes as "Name (id)", and callers copy that.
        let id = name.strip_suffix(')').and_then(|rest| rest.rsplit_once('(')).map_or(name, |(_, id)| id);
        if let Ok(id) = id.parse() {
            let unknown = || Error::input(format!("This build's tree has no passive with id {id}."));
            return Ok(vec![self.index(id).ok_or_else(unknown)?]);
        }
        let fold = names::fold;
        let wanted = fold(name);
        let found: Vec<_> = (0..self.nodes.len()).filter(|&node| fold(&self.nodes[node].name) == wanted).collect();
        if found.is_empty() || wanted.is_empty() {
            let known: Vec<_> = self.nodes.iter().map(|node| node.name.as_str()).collect();
            refuse!("No passive named {name:?}.{}", names::suggest(name, &known));
        }
        Ok(found)
    }

    /// The one node with this id or name.
    pub fn find(&self, name: &str) -> Result<usize> {
        let mut found = self.named(name)?;
        if found.iter().any(|&node| self.nodes[node].is_landmark()) {
            found.retain(|&node| self.nodes[node].is_landmark());
        }
        if let [only] = found[..] {
            return Ok(only);
        }
        let costs = self.costs();
        found.sort_by_key(|&node| costs[node].unwrap_or(u32::MAX));
        let describe = |&node: &usize| match costs[node] {
            Some(0) => format!("{} (allocated)", self.nodes[node].id),
            Some(cost) => format!("{} ({cost} away)", self.nodes[node].id),
            None => format!("{} (out of reach)", self.nodes[node].id),
        };
        let nearest: Vec<_> = found.iter().take(8).map(describe).collect();
        refuse!("{} passives are named {name:?}. Give an id; the nearest are {}.", found.len(), nearest.join(", "))
    }

    /// For each node, whether any of these names means it.
    pub fn mark(&self, names: &[String]) -> Result<Vec<bool>> {
        let mut marked = vec![false; self.nodes.len()];
        for name in names {
            self.named(name)?.into_iter().for_each(|node| marked[node] = true);
        }
        Ok(marked)
    }
}
