//! The difference between two builds' trees, in pieces that can each be taken or refunded alone.

use std::collections::{BTreeMap, BTreeSet};

use crate::model::profile::{Item, Node, passives_in_words};
use crate::model::{
    ATTRIBUTES, AllocatePath, Details, Edit, Move, Profile, SetAscendancy, SetAttribute, Summary, Tweak,
};

type Piece<'a> = Vec<&'a Node>;

fn find(profile: &Profile, id: u32) -> Option<&Node> {
    profile.nodes.iter().find(|node| node.id == id)
}

fn jewel_in(profile: &Profile, socket: u32) -> Option<(&str, &Item)> {
    let worn = profile.gear.iter().find(|worn| worn.socket == Some(socket))?;
    Some((&worn.slot, worn.item.as_ref()?))
}

/// A passive of a cluster jewel, or the socket of one.
fn is_in_a_cluster(profile: &Profile, node: &Node) -> bool {
    let is_from_a_jewel = |node: &Node| !node.plain && !node.is_of_an_ascendancy;
    is_from_a_jewel(node) || node.links.iter().filter_map(|&id| find(profile, id)).any(is_from_a_jewel)
}

/// The connected groups of the passives that differ. A cluster jewel's stay together.
fn pieces<'a>(profile: &'a Profile, differs: impl Fn(&Node) -> bool) -> Vec<Piece<'a>> {
    let (mut seen, mut all) = (BTreeSet::new(), Vec::new());
    for first in profile.nodes.iter().filter(|node| !node.is_of_an_ascendancy && differs(node)) {
        let (mut piece, mut next) = (Vec::from_iter(seen.insert(first.id).then_some(first)), 0);
        while let Some(&node) = piece.get(next) {
            let belongs = |other: &&Node| {
                let is_of_one_cluster = is_in_a_cluster(profile, node) && is_in_a_cluster(profile, other);
                !other.is_of_an_ascendancy && (differs(other) || is_of_one_cluster) && seen.insert(other.id)
            };
            piece.extend(node.links.iter().filter_map(|&id| find(profile, id)).filter(belongs));
            next += 1;
        }
        all.extend((!piece.is_empty()).then_some(piece));
    }
    all
}

/// Those of `nodes` that lead back to one of `held`. `may_pass` says which passives a way can go through.
fn reached<'a>(nodes: &[&'a Node], mut held: BTreeSet<u32>, may_pass: impl Fn(&Node) -> bool) -> Piece<'a> {
    let mut found: Piece = Vec::new();
    loop {
        let is_next = |node: &&&Node| {
            let is_linked = |other: &&Node| other.links.contains(&node.id) && may_pass(other);
            let touches = node.links.iter().any(|id| held.contains(id)) || found.iter().any(is_linked);
            touches && found.iter().all(|known| known.id != node.id)
        };
        let next: Piece = nodes.iter().filter(is_next).copied().collect();
        if next.is_empty() {
            return found;
        }
        held.extend(next.iter().filter(|node| may_pass(node)).map(|node| node.id));
        found.extend(next);
    }
}

fn ids(nodes: &[&Node]) -> Vec<String> {
    nodes.iter().map(|node| node.id.to_string()).collect()
}

/// With their effects, weapon sets and attributes. PoB2 names a travel node for its attribute.
fn allocating(nodes: &[&Node], has_attributes: bool) -> Vec<Edit> {
    let mut by_set: BTreeMap<_, AllocatePath> = BTreeMap::new();
    for node in nodes {
        let path = by_set.entry(node.weapon_set).or_default();
        path.weapon_set = node.weapon_set.map(u32::from);
        match node.effect {
            Some(effect) => drop(path.masteries.insert(node.id.to_string(), effect.to_string())),
            None => path.nodes.push(node.id.to_string()),
        }
    }
    let attributes = ATTRIBUTES.iter().filter(|_| has_attributes).filter_map(|&(_, name)| {
        let nodes = ids(&nodes.iter().filter(|node| node.name == name).copied().collect::<Piece>());
        (!nodes.is_empty()).then(|| Edit::SetAttribute(SetAttribute { nodes, attribute: name.into(), count: None }))
    });
    by_set.into_values().map(Edit::AllocatePath).chain(attributes).collect()
}

fn refunding(nodes: &[&Node]) -> Option<Edit> {
    (!nodes.is_empty()).then(|| Edit::AllocatePath(AllocatePath { remove: ids(nodes), ..AllocatePath::default() }))
}

pub struct Trees<'a> {
    pub mine: &'a Profile,
    pub theirs: &'a Profile,
    /// Their travel nodes have a choice.
    pub has_attributes: bool,
}

impl Trees<'_> {
    /// Each branch of theirs, with the passives of mine that it stands in for, and each of mine that leads nowhere else.
    pub fn branches(&self) -> Vec<Move> {
        let Self { mine, theirs, .. } = *self;
        let is_reshaped = |node: &Node| match [mine, theirs].map(|profile| jewel_in(profile, node.id).map(|one| one.1))
        {
            [Some(own), Some(other)] => (own.shapes_tree || other.shapes_tree) && !own.is_same(other),
            [own, other] => own.is_none() && other.is_some_and(|jewel| jewel.shapes_tree),
        };
        let is_new = |node: &Node| find(mine, node.id).is_none_or(|own| own.effect != node.effect) || is_reshaped(node);
        let is_old = |node: &Node| find(theirs, node.id).is_none();
        let mut old = pieces(mine, is_old);
        // What a cluster jewel of theirs replaces goes with that jewel.
        let replaced: Piece = old.extract_if(.., |piece| !piece.iter().all(|node| is_old(node))).flatten().collect();
        let (mut ways, dead_ends): (Vec<_>, Vec<_>) = old.into_iter().partition(|piece| !self.can_go(piece, &[]));

        let mut all: Vec<_> = dead_ends.iter().map(|piece| self.change(&[], piece, 0)).collect();
        for piece in pieces(theirs, is_new) {
            let mut refunded: Piece = Vec::new();
            ways.retain(|way| {
                let can_go = self.can_go(&[&refunded[..], way].concat(), &piece);
                refunded.extend(way.iter().filter(|_| can_go));
                !can_go
            });
            let is_here = |node: &Node| piece.iter().any(|one| one.id == node.id);
            let below = reached(&replaced, piece.iter().map(|node| node.id).collect(), |node| !is_here(node));
            all.push(self.change(&piece, &refunded, below.iter().filter(|node| is_old(node)).count()));
        }
        all
    }

    /// Whether all else of my tree that was connected stays so.
    fn can_go(&self, gone: &[&Node], added: &[&Node]) -> bool {
        let links =
            self.mine.nodes.iter().flat_map(|node| &node.links).chain(added.iter().flat_map(|node| &node.links));
        let is_a_start =
            |id: &u32| find(self.mine, *id).or(find(self.theirs, *id)).is_none_or(|node| node.is_of_an_ascendancy);
        let starts: BTreeSet<_> = links.copied().filter(is_a_start).collect();
        let connected = |nodes: &[&Node]| -> BTreeSet<u32> {
            reached(nodes, starts.clone(), |node| node.kind != "Mastery").iter().map(|node| node.id).collect()
        };
        let (all, stays): (Piece, _) =
            (self.mine.nodes.iter().collect(), |id: u32| gone.iter().all(|one| one.id != id));
        let after = connected(&all.iter().chain(added).filter(|node| stays(node.id)).copied().collect::<Piece>());
        connected(&all).into_iter().all(|id| after.contains(&id) || !stays(id))
    }

    /// None where PoB has to rebuild the tree, or where only an edit shows whether the piece can stand.
    fn probe(&self, taken: &[&Node], refunded: &[&Node]) -> Option<Vec<Tweak>> {
        let is_simple = |node: &&Node| {
            let mut jewels = [self.mine, self.theirs].into_iter().filter_map(|profile| jewel_in(profile, node.id));
            node.plain && node.weapon_set.is_none() && !jewels.any(|(_, jewel)| jewel.shapes_tree)
        };
        let is_held = |id: &u32| find(self.mine, *id).is_some() || find(self.theirs, *id).is_none();
        let is_attached = taken.is_empty() || taken.iter().flat_map(|node| &node.links).any(is_held);
        let taking = |node: &&Node| match (node.effect, ATTRIBUTES.iter().position(|one| one.1 == node.name)) {
            (Some(effect), _) => Tweak::Mastery { node: node.id, effect },
            (_, Some(at)) if self.has_attributes => Tweak::Attribute { node: node.id, choice: at as u8 + 1 },
            _ => Tweak::AddNodes { nodes: vec![node.id] },
        };
        let refund = Tweak::RemoveNodes { nodes: refunded.iter().map(|node| node.id).collect() };
        (is_attached && taken.iter().chain(refunded).all(is_simple))
            .then(|| taken.iter().map(taking).chain([refund]).collect())
    }

    /// `vanishing` passives go with a cluster jewel that is replaced.
    fn change(&self, taken: &[&Node], refunded: &[&Node], vanishing: usize) -> Move {
        let (mut edits, mut jewels, mut left) = (Vec::new(), Vec::new(), taken.to_vec());
        let mut probe = self.probe(taken, refunded);
        while !left.is_empty() {
            // What lies behind a socket comes after its jewel.
            let outside = left.iter().flat_map(|node| &node.links).filter(|&&id| left.iter().all(|one| one.id != id));
            let near = reached(&left, outside.copied().collect(), |node| node.kind != "Socket");
            let near = if near.is_empty() { left.clone() } else { near };
            left.retain(|node| near.iter().all(|one| one.id != node.id));
            edits.extend(allocating(&near, self.has_attributes));
            for (node, (slot, jewel)) in near.iter().filter_map(|node| Some((node, jewel_in(self.theirs, node.id)?))) {
                if jewel_in(self.mine, node.id).is_none_or(|(_, own)| !own.is_same(jewel)) {
                    let socketed = jewel.worn_in(slot);
                    edits.extend(socketed.edits);
                    probe.iter_mut().for_each(|probe| probe.extend(socketed.probe.clone()));
                    jewels.push(format!("socket {}", jewel.name));
                }
            }
        }
        edits.extend(refunding(refunded));
        let is_bought = |node: &&&Node| find(self.mine, node.id).is_none();
        // A point buys a passive for each weapon set, and the first set stands for both.
        let cost = |nodes: Piece| nodes.iter().filter(|node| node.weapon_set != Some(2)).count() as i32;
        let points =
            cost(taken.iter().filter(is_bought).copied().collect()) - cost(refunded.to_vec()) - vanishing as i32;
        let is_news = |node: &&&Node| {
            find(self.mine, node.id).is_none_or(|own| (own.effect, &own.name) != (node.effect, &node.name))
        };
        let words = passives_in_words("take", &taken.iter().filter(is_news).copied().collect::<Piece>());
        let words: Vec<_> = words.into_iter().chain(jewels).chain(passives_in_words("refund", refunded)).collect();
        let details = Details { stats: Some(words.join("; ")), ..Details::default() };
        Move { name: "Tree".into(), details, probe: probe.unwrap_or_default(), edits, points, ..Move::default() }
    }

    /// With the secondary one. The summaries are mine and theirs.
    pub fn ascendancy(&self, [own, other]: [&Summary; 2]) -> Option<Move> {
        let [old, new] = [(self.mine, self.theirs), (self.theirs, self.mine)].map(|(own, other)| -> Piece {
            own.nodes.iter().filter(|node| node.is_of_an_ascendancy && find(other, node.id).is_none()).collect()
        });
        let choices = [(&own.ascendancy, &other.ascendancy), (&own.secondary_ascendancy, &other.secondary_ascendancy)];
        let names: Vec<_> =
            choices.into_iter().filter(|(own, other)| own != other).filter_map(|one| one.1.clone()).collect();
        let choose = |name: &String| Edit::SetAscendancy(SetAscendancy { ascendancy: name.clone(), secondary: None });
        let edits = refunding(&old).into_iter().chain(names.iter().map(choose)).chain(allocating(&new, false));
        let words = [passives_in_words("refund", &old), passives_in_words("take", &new)].into_iter().flatten();
        let words: Vec<_> = names.iter().map(|name| format!("change to {name}")).chain(words).collect();
        let details = Details { stats: Some(words.join("; ")), ..Details::default() };
        (!new.is_empty()).then(|| Move {
            name: "Ascendancy".into(),
            details,
            edits: edits.collect(),
            ..Move::default()
        })
    }
}
