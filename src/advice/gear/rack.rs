//! The items on offer as picks for the search, with the rules for what can be worn together.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashSet};

use serde::{Deserialize, Serialize};
use serde_json::json;

use super::demands::Demands;
use super::search::{Scales, Space};
use crate::advice::objective::rounded;
use crate::advice::study::Study;
use crate::evaluate::Tweak;
use crate::model::{Edit, Result, names};
use crate::online::fold;

/// What more an item must gain to replace a unique that does something unmeasured.
pub const TOLL_FOR_UNMEASURED: f64 = 0.15;
/// Of the weapons and off hands that can only be changed together, this many pairs are tried.
const MOST_PAIRS_OF_HANDS: usize = 64;

/// This and the next three are declared in `lua/bridge/outfit/rack.lua` too.
#[derive(Deserialize)]
pub struct Slot {
    pub name: String,
    kind: String,
    /// It may change.
    pub wanted: bool,
    pub hand: Option<Hand>,
    parent: Option<String>,
    pub takes_flasks: bool,
    pub takes_jewels: bool,
    needs: Sockets,
    pub worn: Option<String>,
    shape: Shape,
    is_unique: bool,
    has_unmeasured: bool,
    emptied: Vec<Tweak>,
}

#[derive(Deserialize)]
pub struct Offers {
    pub pieces: Vec<Piece>,
    pub left_out: Vec<LeftOut>,
    /// The grips that go together, the main hand's first.
    grips: HashSet<(String, String)>,
    pub given: usize,
    /// How many of the given items the build has already.
    pub repeated: usize,
}

#[derive(Deserialize)]
pub struct Piece {
    pub name: String,
    pub source: Source,
    /// Its place among the given items, or the designed rares, from 1.
    pub number: Option<usize>,
    pub variant: Option<String>,
    /// In words.
    pub price: Option<String>,
    /// In the budget's currency.
    #[serde(skip)]
    pub cost: f64,
    /// It has a price, which `cost` leaves out for want of a rate.
    #[serde(skip)]
    pub is_unconverted: bool,
    shape: Shape,
    has_radius: bool,
    /// A guess at what a unique is worth.
    promise: Option<f64>,
    pub places: Vec<Place>,
}

#[derive(Deserialize)]
pub struct Place {
    pub slot: String,
    probe: Vec<Tweak>,
    edits: Vec<Edit>,
    /// Skills and jewel sockets of the worn item, in words.
    pub losses: Vec<String>,
    /// It grants a skill, which a probe cannot see.
    pub grants_new: Option<bool>,
}

#[derive(Deserialize, Serialize)]
pub struct LeftOut {
    pub name: String,
    pub number: Option<usize>,
    pub reason: String,
    #[serde(skip_serializing)]
    pub unread: Option<bool>,
}

#[derive(Clone, Copy, PartialEq, Deserialize, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Source {
    Given,
    Owned,
    Unique,
    Rare,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Hand {
    Main,
    Off,
}

#[derive(Clone, Copy, Deserialize)]
struct Sockets {
    sockets: u32,
    links: u32,
}

#[derive(Default, Deserialize)]
struct Shape {
    grip: String,
    sockets: u32,
    links: u32,
    limited_as: Option<String>,
    limit: Option<usize>,
}

/// One slot's new content.
#[derive(Clone, Copy)]
pub struct Move {
    pub slot: usize,
    /// The piece, and which of its places this is. None empties the slot.
    piece: Option<(usize, usize)>,
}

#[derive(Clone, Copy)]
pub struct Terms {
    /// What a change must gain; the worn item wins below it.
    pub toll: f64,
    /// More for giving up a unique, or a skill or socket of the worn item.
    pub toll_for_more_than_stats: f64,
    /// More again for a unique that does something unmeasured.
    pub toll_for_unmeasured: f64,
    pub budget: Option<f64>,
}

pub struct Rack {
    pub slots: Vec<Slot>,
    pub offers: Offers,
    terms: Terms,
    /// One move each, or two for both hands. After the last come those that only empty a slot, for `stand_ins`.
    moves: Vec<Vec<Move>>,
    picks: usize,
    /// The main hand and the off hand, among `slots`.
    hands: [usize; 2],
}

/// The slots in use; those that `names` stand for, or all, are `wanted`.
pub async fn slots(study: &Study<'_>, names: &[String]) -> Result<Vec<Slot>> {
    study.read("outfit.rack.slots", json!({ "names": names })).await
}

/// What `outfit.rack.offers` finds in `sources` for the wanted slots.
pub async fn offers(study: &Study<'_>, slots: &[Slot], mut sources: serde_json::Value) -> Result<Offers> {
    sources["slots"] = slots.iter().filter(|slot| slot.wanted).map(|slot| slot.name.as_str()).collect();
    study.read("outfit.rack.offers", sources).await
}

impl Slot {
    /// Whether it holds a unique that does something unmeasured, on which a build may rest.
    pub fn is_favoured(&self) -> bool {
        self.is_unique && self.has_unmeasured
    }
}

impl Offers {
    /// Keeps the most promising uniques of each slot. Returns how many went.
    pub fn shortlist(&mut self, most: usize) -> usize {
        let (count, mut taken) = (self.pieces.len(), BTreeMap::new());
        self.pieces.sort_by_key(|piece| Reverse(piece.promise.map_or(i64::MAX, rounded)));
        self.pieces.retain(|piece| {
            let taken = taken.entry(piece.places[0].slot.clone()).or_insert(0);
            *taken += usize::from(piece.promise.is_some());
            *taken <= most
        });
        count - self.pieces.len()
    }

    /// Removes the pieces of these names. Returns a note for each name that is none of them.
    pub fn exclude(&mut self, excluded: &[String]) -> Vec<String> {
        let known: Vec<_> = self.pieces.iter().map(|piece| piece.name.clone()).collect();
        self.pieces.retain(|piece| excluded.iter().all(|name| fold(name) != fold(&piece.name)));
        let unknown = excluded.iter().filter(|name| known.iter().all(|other| fold(name) != fold(other)));
        unknown.map(|name| format!("{name:?} in `exclude` is no candidate.{}", names::suggest(name, &known))).collect()
    }
}

impl Rack {
    pub async fn new(
        slots: Vec<Slot>,
        offers: Offers,
        terms: Terms,
        scales: &impl Scales,
        demands: &Demands,
    ) -> Result<Self> {
        let hands =
            [Hand::Main, Hand::Off].map(|hand| slots.iter().position(|slot| slot.hand == Some(hand)).unwrap_or(0));
        let mut rack = Self { slots, offers, terms, moves: Vec::new(), picks: 0, hands };
        let (mut mains, mut offs) = (Vec::new(), Vec::new());
        for one in rack.every_move() {
            match rack.slots[one.slot].hand {
                Some(Hand::Main) => mains.push(one),
                Some(Hand::Off) => offs.push(one),
                None if rack.has_sockets(&[one]) => rack.moves.push(vec![one]),
                None => {}
            }
        }
        rack.add_hands(&mains, &offs, scales, demands).await?;
        // With little time, every slot gets a share of it.
        let mut turns = vec![0; rack.slots.len()];
        rack.moves.sort_by_cached_key(|moves| {
            turns[moves[0].slot] += 1;
            turns[moves[0].slot]
        });
        rack.picks = rack.moves.len();
        rack.moves.extend((0..rack.slots.len()).map(|slot| vec![Move { slot, piece: None }]));
        rack.note_unwearable();
        Ok(rack)
    }

    fn every_move(&self) -> Vec<Move> {
        let mut moves = Vec::new();
        for (index, piece) in self.offers.pieces.iter().enumerate() {
            for (at, place) in piece.places.iter().enumerate() {
                let slot = self.slots.iter().position(|slot| slot.name == place.slot);
                moves.extend(slot.map(|slot| Move { slot, piece: Some((index, at)) }));
            }
        }
        moves
    }

    async fn add_hands(
        &mut self,
        mains: &[Move],
        offs: &[Move],
        scales: &impl Scales,
        demands: &Demands,
    ) -> Result<()> {
        let emptied = Move { slot: self.hands[1], piece: None };
        let mut pairs: Vec<Vec<Vec<Move>>> = Vec::new();
        for &main in mains {
            let alone = [vec![main], vec![main, emptied]].into_iter().find(|moves| self.can_hold(moves));
            self.moves.extend(alone.filter(|moves| moves.len() == 1 || self.slots[emptied.slot].wanted));
            let needs_both = |off: &&Move| !(self.can_hold(&[main]) && self.can_hold(&[**off]));
            let both = offs.iter().filter(needs_both).filter(|&&off| !self.is_same_item(main, off));
            pairs.push(both.map(|&off| vec![main, off]).filter(|moves| self.can_hold(moves)).collect());
        }
        let alone: Vec<_> = offs.iter().map(|&off| vec![off]).filter(|moves| self.can_hold(moves)).collect();
        self.moves.extend(alone);

        pairs.retain(|pairs| !pairs.is_empty());
        if pairs.iter().map(Vec::len).sum::<usize>() > MOST_PAIRS_OF_HANDS {
            let probes = pairs.iter().map(|pairs| self.tweaks(&[pairs[0][0], emptied])).collect();
            let gains = scales.weigh(probes, 0.2).await?.stats;
            let mut ranked: Vec<_> = pairs.into_iter().zip(gains).collect();
            ranked.sort_by_key(|(_, stats)| Reverse(stats.as_ref().map(|stats| rounded(demands.gain(stats)))));
            pairs = ranked.into_iter().map(|(pairs, _)| pairs).collect();
        }
        let enough = self.moves.len() + MOST_PAIRS_OF_HANDS;
        for with_one_weapon in pairs {
            if self.moves.len() < enough {
                self.moves.extend(with_one_weapon);
            }
        }
        Ok(())
    }

    fn note_unwearable(&mut self) {
        let used: HashSet<_> = self.moves.iter().flatten().filter_map(|one| Some(one.piece?.0)).collect();
        for (_, piece) in self.offers.pieces.iter().enumerate().filter(|(index, _)| !used.contains(index)) {
            let Some(slot) = self.slots.iter().find(|slot| slot.name == piece.places[0].slot) else { continue };
            let (has, needs) = (&piece.shape, slot.needs);
            let reason = if has.links < needs.links {
                format!("has {} linked sockets, and the gems in {} need {}", has.links, slot.name, needs.links)
            } else if has.sockets < needs.sockets {
                format!("has {} sockets, and the gems in {} need {}", has.sockets, slot.name, needs.sockets)
            } else {
                "goes with nothing that was tried in the other hand".into()
            };
            if piece.source == Source::Given {
                self.offers.left_out.push(LeftOut {
                    name: piece.name.clone(),
                    number: piece.number,
                    reason,
                    unread: None,
                });
            }
        }
    }

    pub fn piece(&self, one: Move) -> Option<(&Piece, &Place)> {
        one.piece.map(|(piece, place)| (&self.offers.pieces[piece], &self.offers.pieces[piece].places[place]))
    }

    /// In the order of the slots, so the main hand comes first.
    pub fn moves(&self, set: &[usize]) -> Vec<Move> {
        let mut moves: Vec<_> = set.iter().flat_map(|&pick| self.moves[pick].iter().copied()).collect();
        moves.sort_by_key(|one| one.slot);
        moves
    }

    /// An off hand that must go comes off by itself.
    pub fn edits(&self, set: &[usize]) -> Vec<Edit> {
        self.moves(set)
            .into_iter()
            .filter_map(|one| self.piece(one))
            .flat_map(|(_, place)| place.edits.clone())
            .collect()
    }

    pub fn pieces(&self, set: &[usize]) -> impl Iterator<Item = &Piece> {
        set.iter().flat_map(|&pick| &self.moves[pick]).filter_map(|&one| Some(self.piece(one)?.0))
    }

    pub fn cost(&self, set: &[usize]) -> f64 {
        self.pieces(set).map(|piece| piece.cost).sum()
    }

    pub fn is_over_budget(&self, set: &[usize]) -> bool {
        self.terms.budget.is_some_and(|budget| self.cost(set) > budget * (1.0 + 1e-9))
    }

    fn tweaks(&self, moves: &[Move]) -> Vec<Tweak> {
        let of = |&one: &Move| self.piece(one).map_or(&self.slots[one.slot].emptied, |(_, place)| &place.probe);
        moves.iter().flat_map(of).cloned().collect()
    }

    /// Of what a slot holds after these moves; None if they empty it.
    fn shape_after(&self, slot: usize, moves: &[Move]) -> Option<&Shape> {
        let Some(&one) = moves.iter().find(|one| one.slot == slot) else { return Some(&self.slots[slot].shape) };
        self.piece(one).map(|(piece, _)| &piece.shape)
    }

    /// Both hands count together, as gems can move between them.
    fn has_sockets(&self, moves: &[Move]) -> bool {
        let own = [moves[0].slot];
        let slots = if self.slots[own[0]].hand.is_some() { &self.hands[..] } else { &own };
        let needs = || slots.iter().map(|&slot| self.slots[slot].needs);
        let shapes = || slots.iter().filter_map(|&slot| self.shape_after(slot, moves));
        shapes().map(|shape| shape.sockets).sum::<u32>() >= needs().map(|needs| needs.sockets).sum()
            && needs().all(|needs| needs.links == 0 || shapes().any(|shape| shape.links >= needs.links))
    }

    fn can_hold(&self, moves: &[Move]) -> bool {
        let [main, off] = self.hands.map(|slot| self.shape_after(slot, moves).map(|shape| shape.grip.clone()));
        self.offers.grips.contains(&(main.unwrap_or_default(), off.unwrap_or_default())) && self.has_sockets(moves)
    }

    /// A unique from PoB's list can be bought twice.
    fn is_same_item(&self, a: Move, b: Move) -> bool {
        a.piece.zip(b.piece).is_some_and(|(a, b)| a.0 == b.0 && self.offers.pieces[a.0].source != Source::Unique)
    }

    fn moves_clash(&self, a: Move, b: Move) -> bool {
        let (first, second) = (&self.slots[a.slot], &self.slots[b.slot]);
        let holds = |parent: &Slot, child: &Slot| child.parent.as_ref() == Some(&parent.name);
        a.slot == b.slot
            || self.is_same_item(a, b)
            || holds(first, second)
            || holds(second, first)
            || (first.hand.is_some() && second.hand.is_some() && !self.can_hold(&[a, b]))
    }

    fn keeps_limits(&self, set: &[usize]) -> bool {
        let new = || set.iter().flat_map(|&pick| &self.moves[pick]).filter_map(|&one| Some(&self.piece(one)?.0.shape));
        new().filter(|shape| shape.limited_as.is_some()).all(|limited| {
            let moves = self.moves(set);
            let worn = (0..self.slots.len()).filter_map(|slot| self.shape_after(slot, &moves));
            Some(worn.filter(|shape| shape.limited_as == limited.limited_as).count()) <= limited.limit
        })
    }

    /// The picks of each given or owned piece.
    pub fn picks_by_piece(&self) -> BTreeMap<usize, Vec<usize>> {
        let mut picks: BTreeMap<usize, Vec<usize>> = BTreeMap::new();
        for (pick, moves) in self.moves[..self.picks].iter().enumerate() {
            picks.entry(moves[0].piece.map_or(0, |piece| piece.0)).or_default().push(pick);
        }
        picks
    }
}

impl Space for Rack {
    fn picks(&self) -> usize {
        self.picks
    }

    fn clash(&self, a: usize, b: usize) -> bool {
        self.moves[a].iter().any(|&a| self.moves[b].iter().any(|&b| self.moves_clash(a, b)))
    }

    fn is_legal(&self, set: &[usize]) -> bool {
        !self.is_over_budget(set) && self.keeps_limits(set)
    }

    fn toll(&self, pick: usize) -> f64 {
        let toll = |&one: &Move| {
            let (slot, terms) = (&self.slots[one.slot], self.terms);
            let has_losses = self.piece(one).is_some_and(|(_, place)| !place.losses.is_empty());
            let for_more = if slot.is_unique || has_losses { terms.toll_for_more_than_stats } else { 0.0 };
            terms.toll + for_more + if slot.is_favoured() { terms.toll_for_unmeasured } else { 0.0 }
        };
        // Of two sets that gain the same, the cheaper wins.
        let share_of_budget = self.terms.budget.map_or(0.0, |budget| self.cost(&[pick]) / budget);
        self.moves[pick].iter().map(toll).sum::<f64>() + 1e-5 * share_of_budget
    }

    fn probe(&self, set: &[usize]) -> Vec<Tweak> {
        self.tweaks(&self.moves(set))
    }

    /// Among rings, flasks or jewel sockets, a piece is measured in one slot. In another, it gives the same,
    /// less the difference between the two worn items.
    fn stand_ins(&self, pick: usize) -> Vec<(usize, f64)> {
        let [Move { slot, piece: Some((piece, _)) }] = self.moves[pick][..] else { return vec![(pick, 1.0)] };
        let peers = self.moves[..self.picks].iter().enumerate().filter(|(_, moves)| {
            moves[0].piece.is_some_and(|other| other.0 == piece)
                && self.slots[moves[0].slot].kind == self.slots[slot].kind
        });
        // Without a unique, a build may not work at all, which would hide what the piece gives.
        let first = peers.min_by_key(|(_, moves)| (self.slots[moves[0].slot].is_unique, moves[0].slot));
        match first.filter(|_| !self.offers.pieces[piece].has_radius && self.slots[slot].hand.is_none()) {
            Some((first, moves)) if first != pick => {
                vec![(self.picks + moves[0].slot, -1.0), (self.picks + slot, 1.0), (first, 1.0)]
            }
            _ => vec![(pick, 1.0)],
        }
    }
}
