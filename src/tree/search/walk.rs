//! A tree that is changed move by move, with its features under a model, and each move ready to be taken back.

use rand::RngExt;
use rand::rngs::Xoshiro256PlusPlus as Random;
use rand::seq::IndexedRandom;

use super::board::Board;
use super::model::Model;
use crate::tree::Allocation;

/// A cut that would drop more nodes than this looks for another way to them instead.
const LARGEST_DROP: usize = 14;
/// A pick worth less than this is only ever taken on the way to another.
const LEAST_WORTH: f32 = 0.05;

pub(super) struct Walk<'a> {
    board: &'a Board,
    model: &'a Model,
    pub tree: Allocation,
    pub features: Vec<f32>,
    pub members: Vec<usize>,
    pub refunded: usize,
    /// How many picks the model's centre lacks.
    pub novel: usize,
    /// The changes of the present move: a node, and what it was before.
    pub journal: Vec<(usize, Option<u8>)>,
    /// Nodes that this walk leaves as they are.
    pub frozen: Vec<bool>,
    /// The ends of paths worth trying, as of the last `look_around`.
    pub leads: Vec<Lead>,
    saved_features: Vec<f32>,
    /// What the features are over the formula's.
    offsets: Vec<f32>,
    places: Vec<usize>,
    effects_taken: Vec<u8>,
    /// What each of the model's rows is worth.
    worths: Vec<f32>,
    /// For each node, the next one on the way to the tree.
    homeward: Vec<usize>,
    profits: Vec<f32>,
    depths: Vec<usize>,
    detour: Vec<usize>,
    linked: Marks,
    seen: Marks,
    queue: Vec<usize>,
}

#[derive(Clone, Copy)]
pub(super) struct Lead {
    pub pick: usize,
    /// In points. The pick is taken unconnected if this is 0.
    pub depth: usize,
}

/// A set of nodes that is emptied in no time.
struct Marks {
    stamps: Vec<u32>,
    stamp: u32,
}

impl Marks {
    fn new(size: usize) -> Self {
        Self { stamps: vec![0; size], stamp: 1 }
    }

    fn clear(&mut self) {
        self.stamp += 1;
    }

    fn has(&self, node: usize) -> bool {
        self.stamps[node] == self.stamp
    }

    /// Whether the node is new to the set.
    fn add(&mut self, node: usize) -> bool {
        std::mem::replace(&mut self.stamps[node], self.stamp) != self.stamp
    }
}

impl<'a> Walk<'a> {
    /// `features` are those of `tree`, in the model's units.
    pub fn new(board: &'a Board, model: &'a Model, tree: &Allocation, features: &[f32]) -> Self {
        let size = tree.len();
        let members: Vec<_> = board.members(tree).collect();
        let (mut places, mut effects_taken) = (vec![0; size], vec![0; board.effects]);
        members.iter().enumerate().for_each(|(place, &node)| places[node] = place);
        board.held(tree).filter_map(|pick| board.picks[pick].effect).for_each(|effect| effects_taken[effect] += 1);
        let mut frozen: Vec<_> = board.cells.iter().map(|cell| cell.is_pinned).collect();
        model.frozen.iter().for_each(|&node| frozen[node] = true);
        Self {
            tree: tree.clone(),
            features: features.to_vec(),
            saved_features: features.to_vec(),
            offsets: features.iter().zip(model.by_formula(tree).unwrap_or_default()).map(|(a, b)| a - b).collect(),
            refunded: board.refunded(tree),
            novel: members.iter().filter(|&&node| tree[node] != model.centre[node]).count(),
            journal: Vec::new(),
            leads: Vec::new(),
            worths: Vec::new(),
            homeward: vec![0; size],
            profits: vec![0.0; size],
            depths: vec![0; size],
            detour: vec![0; size],
            linked: Marks::new(size),
            seen: Marks::new(size),
            queue: Vec::new(),
            board,
            model,
            members,
            places,
            effects_taken,
            frozen,
        }
    }

    /// Puts the formula's features in place of those that the slopes have led to.
    pub fn correct(&mut self) {
        let by_formula = self.model.by_formula(&self.tree).unwrap_or_default();
        self.features
            .iter_mut()
            .zip(by_formula)
            .zip(&self.offsets)
            .for_each(|((own, new), offset)| *own = new + offset);
    }

    pub fn keep(&mut self) {
        self.journal.clear();
        self.saved_features.copy_from_slice(&self.features);
    }

    pub fn take_back(&mut self) {
        while let Some((node, choice)) = self.journal.pop() {
            self.place(node, choice);
        }
        self.features.copy_from_slice(&self.saved_features);
    }

    pub fn set(&mut self, node: usize, choice: Option<u8>) {
        for (choice, sign) in [(self.tree[node], -1.0), (choice, 1.0)] {
            if let Some(pick) = choice.map(|choice| self.board.pick(node, choice)).filter(|&p| self.model.row_of[p] > 0)
            {
                self.features.iter_mut().zip(self.model.effect(pick)).for_each(|(sum, change)| *sum += sign * change);
            }
        }
        self.journal.push((node, self.tree[node]));
        self.place(node, choice);
    }

    fn place(&mut self, node: usize, new: Option<u8>) {
        let (board, old) = (self.board, std::mem::replace(&mut self.tree[node], new));
        let effect = |choice: Option<u8>| board.picks[board.pick(node, choice?)].effect;
        effect(old).into_iter().for_each(|effect| self.effects_taken[effect] -= 1);
        effect(new).into_iter().for_each(|effect| self.effects_taken[effect] += 1);
        let is_refunded = |choice| usize::from(board.cells[node].is_owned && choice != board.start[node]);
        self.refunded = self.refunded + is_refunded(new) - is_refunded(old);
        let is_novel = |choice: Option<u8>| usize::from(choice.is_some() && choice != self.model.centre[node]);
        self.novel = self.novel + is_novel(new) - is_novel(old);
        if old.is_none() && new.is_some() {
            self.places[node] = self.members.len();
            self.members.push(node);
        } else if old.is_some() && new.is_none() {
            let place = self.places[node];
            self.members.swap_remove(place);
            self.members.get(place).into_iter().for_each(|&moved| self.places[moved] = place);
        }
    }

    fn worth(&self, pick: usize) -> f32 {
        self.worths[self.model.row_of[pick]]
    }

    fn is_available(&self, pick: usize) -> bool {
        self.board.picks[pick].effect.is_none_or(|effect| self.effects_taken[effect] == 0)
    }

    /// The choice to pass through a node with.
    fn best_choice(&self, node: usize) -> u8 {
        let picks = self.board.cells[node].picks.clone();
        if picks.len() == 1 {
            return 0;
        }
        let best = picks.max_by(|&a, &b| self.worth(a).total_cmp(&self.worth(b)));
        self.model.centre[node].or(best.map(|pick| self.board.picks[pick].choice)).unwrap_or(0)
    }

    /// Marks what is joined to a root, and leaves it in the queue.
    fn link(&mut self) {
        self.linked.clear();
        self.queue.clear();
        for &root in &self.board.roots {
            self.linked.add(root);
            self.queue.push(root);
        }
        let mut next = 0;
        while let Some(&node) = self.queue.get(next) {
            next += 1;
            let cell = &self.board.cells[node];
            for &other in if cell.is_terminal { &[][..] } else { &cell.links } {
                if self.tree[other].is_some() && self.linked.add(other) {
                    self.detour[other] = node;
                    self.queue.push(other);
                }
            }
        }
    }

    fn is_orphan(&self, node: usize) -> bool {
        !self.linked.has(node) && !self.board.cells[node].floats
    }

    /// Finds the best of the shortest paths to each node within `radius`, and lists those that might pay: when
    /// the features have these `weights` and a point costs `price`, they lose less than `leeway`.
    pub fn look_around(&mut self, weights: &[f32], price: f32, leeway: f32, radius: usize, random: &mut Random) {
        self.worths.clear();
        self.worths.extend(self.model.rows().map(|row| dot(row, weights)));
        self.link();
        self.seen.clear();
        self.leads.clear();
        for &node in &self.queue {
            self.seen.add(node);
            (self.homeward[node], self.profits[node], self.depths[node]) = (self.detour[node], 0.0, 0);
        }
        let board = self.board;
        let mut next = 0;
        while let Some(&node) = self.queue.get(next) {
            next += 1;
            let (cell, depth) = (&board.cells[node], self.depths[node]);
            if depth > 0 && self.tree[node].is_none() {
                let (before, mut best) = (self.profits[node] - price, f32::MIN);
                for pick in cell.picks.clone() {
                    let worth = self.worth(pick);
                    best = best.max(worth);
                    let is_wanted = worth > LEAST_WORTH || board.start[node].is_some() || depth == 1 && worth > 0.0;
                    if is_wanted && before + worth > -leeway && self.is_available(pick) {
                        self.leads.push(Lead { pick, depth });
                    }
                }
                // The noise varies the choice among equal paths.
                self.profits[node] = before + best + 0.1 * (random.random::<f32>() - 0.5);
            }
            if cell.is_terminal || depth >= radius {
                continue;
            }
            for &other in cell.links.iter().filter(|&&other| !self.frozen[other] || self.tree[other].is_some()) {
                if self.seen.add(other) {
                    self.queue.push(other);
                } else if self.depths[other] != depth + 1 || self.profits[other] >= self.profits[node] {
                    continue;
                }
                (self.homeward[other], self.profits[other], self.depths[other]) = (node, self.profits[node], depth + 1);
            }
        }
        for &node in board.floating.iter().filter(|&&node| self.tree[node].is_none() && !self.frozen[node]) {
            let is_worthy = |&pick: &usize| self.worths[self.model.row_of[pick]] > (price - leeway).max(0.0);
            self.leads.extend(board.cells[node].picks.clone().filter(is_worthy).map(|pick| Lead { pick, depth: 0 }));
        }
    }

    // Each move says whether it could be made. If not, it must be taken back.

    pub fn follow(&mut self, lead: Lead) -> bool {
        let pick = self.board.picks[lead.pick];
        if self.tree[pick.node].is_some() || !self.is_available(lead.pick) {
            return false;
        }
        self.set(pick.node, Some(pick.choice));
        let mut node = pick.node;
        loop {
            if lead.depth == 0 {
                return true;
            }
            node = self.homeward[node];
            let cell = &self.board.cells[node];
            match self.tree[node] {
                _ if cell.is_root => return true,
                Some(_) if !cell.floats => return true,
                Some(_) => {}
                // The tree has lost the node that the path began at.
                None if self.depths[node] == 0 => return false,
                None => self.set(node, Some(self.best_choice(node))),
            }
        }
    }

    pub fn add_path(&mut self, random: &mut Random) -> bool {
        self.leads.choose(random).copied().is_some_and(|lead| self.follow(lead))
    }

    fn random_member(&self, random: &mut Random, is_fit: impl Fn(usize) -> bool) -> Option<usize> {
        let mut draws = (0..8).filter_map(|_| self.members.choose(random).copied());
        draws.find(|&node| !self.frozen[node] && is_fit(node))
    }

    /// Gives a mastery another effect, or a travel node another attribute.
    pub fn change_choice(&mut self, random: &mut Random) -> bool {
        let Some(node) = self.random_member(random, |node| self.board.cells[node].picks.len() > 1) else {
            return false;
        };
        let pick = random.random_range(self.board.cells[node].picks.clone());
        let choice = Some(self.board.picks[pick].choice);
        let is_new = choice != self.tree[node] && self.is_available(pick);
        if is_new {
            self.set(node, choice);
        }
        is_new
    }

    /// The allocated nodes and roots next to a node.
    fn neighbours(&self, node: usize) -> impl Iterator<Item = usize> {
        let is_held = |&other: &usize| self.tree[other].is_some() || self.board.cells[other].is_root;
        self.board.cells[node].links.iter().copied().filter(is_held)
    }

    /// Refunds the end of a branch, and the nodes before it that are worth less than `price`.
    pub fn prune(&mut self, price: f32, random: &mut Random) -> bool {
        let is_end = |node: usize| self.board.cells[node].is_terminal || self.neighbours(node).nth(1).is_none();
        let Some(node) = self.random_member(random, is_end) else { return false };
        self.set(node, None);
        self.trim_around(node, price);
        true
    }

    /// Refunds any node. What hung on it is joined by another way, or else refunded too.
    pub fn cut(&mut self, price: f32, random: &mut Random) -> bool {
        self.random_member(random, |_| true).is_some_and(|node| self.cut_at(node, price, random))
    }

    pub fn cut_at(&mut self, node: usize, price: f32, random: &mut Random) -> bool {
        let before = self.members.len();
        self.set(node, None);
        self.trim_around(node, price);
        self.link();
        let orphans = || self.members.iter().filter(|&&node| self.is_orphan(node));
        let count = orphans().count();
        if count == 0 {
            return true;
        }
        let is_dear = count > LARGEST_DROP || orphans().any(|&node| self.frozen[node]);
        if is_dear || random.random_ratio(1, 3) {
            if self.rejoin(node, before - self.members.len() + 3, random) {
                self.link();
            } else if is_dear {
                return false;
            }
        }
        for place in (0..self.members.len()).rev() {
            let node = self.members[place];
            if self.is_orphan(node) {
                if self.frozen[node] {
                    return false;
                }
                self.set(node, None);
            }
        }
        true
    }

    fn trim_around(&mut self, gone: usize, price: f32) {
        for &first in &self.board.cells[gone].links {
            let mut node = first;
            while let Some(choice) = self.tree[node].filter(|_| !self.frozen[node]) {
                let (next, another) = {
                    let mut neighbours = self.neighbours(node);
                    (neighbours.next(), neighbours.next())
                };
                let is_holding = another.is_some() || next.is_some_and(|next| self.board.cells[next].is_terminal);
                if is_holding || self.worth(self.board.pick(node, choice)) >= price {
                    break;
                }
                self.set(node, None);
                node = next.unwrap_or(node);
            }
        }
    }

    /// Allocates a shortest way, of at most `longest` nodes and not through `cut`, from the orphans to the tree.
    fn rejoin(&mut self, cut: usize, longest: usize, random: &mut Random) -> bool {
        let board = self.board;
        self.seen.clear();
        self.seen.add(cut);
        self.queue.clear();
        let offset = random.random_range(0..self.members.len());
        for &node in self.members[offset..].iter().chain(&self.members[..offset]) {
            if !self.linked.has(node) && !board.cells[node].floats && !board.cells[node].is_terminal {
                self.seen.add(node);
                self.detour[node] = node;
                self.queue.push(node);
            }
        }
        let mut layer = 0..self.queue.len();
        for _ in 0..=longest {
            for place in layer.clone() {
                let mut node = self.queue[place];
                for &other in board.cells[node].links.iter().filter(|&&other| !board.cells[other].is_terminal) {
                    if self.linked.has(other) {
                        while self.detour[node] != node {
                            if self.tree[node].is_none() {
                                self.set(node, Some(self.best_choice(node)));
                            }
                            node = self.detour[node];
                        }
                        return true;
                    } else if (!self.frozen[other] || self.tree[other].is_some()) && self.seen.add(other) {
                        self.detour[other] = node;
                        self.queue.push(other);
                    }
                }
            }
            layer = layer.end..self.queue.len();
        }
        false
    }
}

/// In eight lanes, which the compiler can do at once.
fn dot(a: &[f32], b: &[f32]) -> f32 {
    let mut lanes = [0.0; 8];
    let ((a, a_rest), (b, b_rest)) = (a.as_chunks::<8>(), b.as_chunks::<8>());
    for (a, b) in a.iter().zip(b) {
        (0..8).for_each(|lane| lanes[lane] += a[lane] * b[lane]);
    }
    lanes.iter().sum::<f32>() + a_rest.iter().zip(b_rest).map(|(a, b)| a * b).sum::<f32>()
}
