//! The items on offer as picks for the search, with the rules for what can be worn together.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashSet};

use crate::bridge;
use crate::bridge::gear::{Hand, LeftOut, Offers, Piece, Placement, Shape, Slot, Source};
use crate::evaluate::Study;
use crate::judge::{Depth, Judge};
use crate::model::{Claim, Edit, Move, Part, Result, Tweak, Variant, rounded};
use crate::search::Estimator;
use crate::search::sets::{Picks, Set};

/// Of the weapons and off hands that can only be changed together, this many pairs are tried.
const MOST_PAIRS_OF_HANDS: usize = 64;
/// Of the usual threshold.
const FOR_AN_EMPTY_SLOT: f64 = 0.01;
/// The shortfall of giving up what PoB does not measure, and of leaving a slot that must change.
const OF_A_BREAK: f64 = 0.5;
const OF_A_SLOT_LEFT: f64 = 10.0;

/// One slot's new content.
#[derive(Clone, Copy)]
pub struct SlotChange {
    pub slot: usize,
    /// The piece, and which of its places this is. None empties the slot.
    pub piece: Option<(usize, usize)>,
}

#[derive(Clone, Copy)]
pub struct Thresholds {
    /// What a change must gain; the worn item wins below it.
    pub each: f64,
    /// More for giving up a unique, or a skill or socket of the worn item.
    pub for_more_than_stats: f64,
    pub budget: Option<f64>,
}

pub struct Wardrobe {
    pub slots: Vec<Slot>,
    pub offers: Offers,
    thresholds: Thresholds,
    /// One move each, or two for both hands. After the last come those that only empty a slot, for `stand_ins`.
    moves: Vec<Vec<SlotChange>>,
    picks: usize,
    /// The main hand and the off hand, among `slots`.
    hands: [usize; 2],
    is_guarded: bool,
    /// So many of the first designed rares go together.
    pub designed_together: usize,
}

/// The slots in use. Those that `names` stand for are `wanted`, or without any, those that `is_usual`; but not those
/// that the judge holds.
pub async fn slots(
    study: &Study<'_>,
    judge: &Judge,
    names: &[String],
    is_usual: fn(&Slot) -> bool,
) -> Result<Vec<Slot>> {
    let mut slots = study.read(bridge::gear::slots(names)).await?;
    for slot in &mut slots {
        slot.wanted &= (!names.is_empty() || is_usual(slot)) && judge.holding(&Part::Slot(slot.name.clone())).is_none();
    }
    Ok(slots)
}

impl Wardrobe {
    pub async fn new(
        study: &Study<'_>,
        judge: &Judge,
        slots: Vec<Slot>,
        offers: Offers,
        thresholds: Thresholds,
    ) -> Result<Self> {
        let hands =
            [Hand::Main, Hand::Off].map(|hand| slots.iter().position(|slot| slot.hand == Some(hand)).unwrap_or(0));
        let (moves, is_guarded) = (Vec::new(), judge.is_guarded());
        let mut wardrobe = Self { slots, offers, thresholds, moves, picks: 0, hands, is_guarded, designed_together: 0 };
        let (mut mains, mut offs) = (Vec::new(), Vec::new());
        for one in wardrobe.every_move() {
            match wardrobe.slots[one.slot].hand {
                Some(Hand::Main) => mains.push(one),
                Some(Hand::Off) => offs.push(one),
                None if wardrobe.has_sockets(&[one]) => wardrobe.moves.push(vec![one]),
                None => {}
            }
        }
        wardrobe.add_hands(&mains, &offs, study, judge).await?;
        // With little time, every slot gets a share of it.
        let mut turns = vec![0; wardrobe.slots.len()];
        wardrobe.moves.sort_by_cached_key(|moves| {
            turns[moves[0].slot] += 1;
            turns[moves[0].slot]
        });
        wardrobe.picks = wardrobe.moves.len();
        wardrobe.moves.extend((0..wardrobe.slots.len()).map(|slot| vec![SlotChange { slot, piece: None }]));
        wardrobe.note_unwearable();
        Ok(wardrobe)
    }

    fn every_move(&self) -> Vec<SlotChange> {
        let mut moves = Vec::new();
        for (index, piece) in self.offers.pieces.iter().enumerate() {
            for (at, place) in piece.places.iter().enumerate() {
                let slot = self.slots.iter().position(|slot| slot.name == place.slot);
                moves.extend(slot.map(|slot| SlotChange { slot, piece: Some((index, at)) }));
            }
        }
        moves
    }

    async fn add_hands(
        &mut self,
        mains: &[SlotChange],
        offs: &[SlotChange],
        study: &Study<'_>,
        judge: &Judge,
    ) -> Result<()> {
        let emptied = SlotChange { slot: self.hands[1], piece: None };
        let mut pairs: Vec<Vec<Vec<SlotChange>>> = Vec::new();
        for &main in mains {
            let alone = [vec![main], vec![main, emptied]].into_iter().find(|moves| self.can_hold(moves));
            self.moves.extend(alone.filter(|moves| moves.len() == 1 || self.slots[emptied.slot].wanted));
            let needs_both = |off: &&SlotChange| !(self.can_hold(&[main]) && self.can_hold(&[**off]));
            let both = offs.iter().filter(needs_both).filter(|&&off| !self.is_same_item(main, off));
            pairs.push(both.map(|&off| vec![main, off]).filter(|moves| self.can_hold(moves)).collect());
        }
        let alone: Vec<_> = offs.iter().map(|&off| vec![off]).filter(|moves| self.can_hold(moves)).collect();
        self.moves.extend(alone);

        pairs.retain(|pairs| !pairs.is_empty());
        if pairs.iter().map(Vec::len).sum::<usize>() > MOST_PAIRS_OF_HANDS {
            let variants: Vec<_> =
                pairs.iter().map(|pairs| Variant::Probe(self.tweaks(&[pairs[0][0], emptied]))).collect();
            let gains = study.estimate(judge, Depth::Offence, &variants, 0.2).await?;
            let mut ranked: Vec<_> = pairs.into_iter().zip(gains).collect();
            ranked.sort_by_key(|(_, outcome)| Reverse(outcome.values().map(|values| rounded(judge.gain(values)))));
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

    pub fn piece(&self, one: SlotChange) -> Option<(&Piece, &Placement)> {
        one.piece.map(|(piece, place)| (&self.offers.pieces[piece], &self.offers.pieces[piece].places[place]))
    }

    /// In the order of the slots, so the main hand comes first.
    pub fn moves(&self, set: &[usize]) -> Vec<SlotChange> {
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

    pub fn change(&self, set: &[usize]) -> Move {
        let named = |one| Some(format!("{} in {}", self.piece(one)?.0.name, self.slots[one.slot].name));
        let name = self.moves(set).into_iter().filter_map(named).collect::<Vec<_>>().join("; ");
        Move { family: Some(name.clone()), name, edits: self.edits(set), ..self.plan(set) }
    }

    /// How many of the slots that must change a set leaves as they are.
    pub fn left_unchanged(&self, set: &[usize]) -> usize {
        let changed = set.iter().flat_map(|&pick| &self.moves[pick]).filter(|one| self.slots[one.slot].must_change);
        self.slots.iter().filter(|slot| slot.must_change).count().saturating_sub(changed.count())
    }

    pub fn pieces(&self, set: &[usize]) -> impl Iterator<Item = &Piece> {
        set.iter().flat_map(|&pick| &self.moves[pick]).filter_map(|&one| Some(self.piece(one)?.0))
    }

    pub fn cost(&self, set: &[usize]) -> f64 {
        self.pieces(set).map(|piece| piece.cost).sum()
    }

    pub fn is_over_budget(&self, set: &[usize]) -> bool {
        self.thresholds.budget.is_some_and(|budget| self.cost(set) > budget * (1.0 + 1e-9))
    }

    fn tweaks(&self, moves: &[SlotChange]) -> Vec<Tweak> {
        let of = |&one: &SlotChange| self.piece(one).map_or(&self.slots[one.slot].emptied, |(_, place)| &place.probe);
        moves.iter().flat_map(of).cloned().collect()
    }

    /// Of what a slot holds after these moves; None if they empty it.
    fn shape_after(&self, slot: usize, moves: &[SlotChange]) -> Option<&Shape> {
        let Some(&one) = moves.iter().find(|one| one.slot == slot) else { return Some(&self.slots[slot].shape) };
        self.piece(one).map(|(piece, _)| &piece.shape)
    }

    /// Both hands count together, as gems can move between them.
    fn has_sockets(&self, moves: &[SlotChange]) -> bool {
        let own = [moves[0].slot];
        let slots = if self.slots[own[0]].hand.is_some() { &self.hands[..] } else { &own };
        let needs = || slots.iter().map(|&slot| self.slots[slot].needs);
        let shapes = || slots.iter().filter_map(|&slot| self.shape_after(slot, moves));
        shapes().map(|shape| shape.sockets).sum::<u32>() >= needs().map(|needs| needs.sockets).sum()
            && needs().all(|needs| needs.links == 0 || shapes().any(|shape| shape.links >= needs.links))
    }

    fn can_hold(&self, moves: &[SlotChange]) -> bool {
        let [main, off] = self.hands.map(|slot| self.shape_after(slot, moves).map(|shape| shape.grip.clone()));
        self.offers.grips.contains(&(main.unwrap_or_default(), off.unwrap_or_default())) && self.has_sockets(moves)
    }

    /// A unique from PoB's list can be bought twice.
    fn is_same_item(&self, a: SlotChange, b: SlotChange) -> bool {
        a.piece.zip(b.piece).is_some_and(|(a, b)| a.0 == b.0 && self.offers.pieces[a.0].source != Source::Unique)
    }

    fn moves_clash(&self, a: SlotChange, b: SlotChange) -> bool {
        let (first, second) = (&self.slots[a.slot], &self.slots[b.slot]);
        let holds = |one: SlotChange, child: &Slot| {
            let keeps_socket =
                child.worn.is_some() && self.piece(one).is_some_and(|(_, place)| place.losses.is_empty());
            child.parent.as_ref() == Some(&self.slots[one.slot].name) && !keeps_socket
        };
        a.slot == b.slot
            || self.is_same_item(a, b)
            || holds(a, second)
            || holds(b, first)
            || (first.hand.is_some() && second.hand.is_some() && !self.can_hold(&[a, b]))
    }

    fn keeps_limits(&self, set: &[usize]) -> bool {
        let moves = || set.iter().flat_map(|&pick| &self.moves[pick]);
        let kept = self.slots.iter().enumerate().filter(|(slot, _)| moves().all(|one| one.slot != *slot));
        let new = moves().filter_map(|&one| self.piece(one)?.0.shape.limit.as_ref());
        Claim::fit(new, kept.filter_map(|(_, slot)| slot.shape.limit.as_ref()))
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

impl Picks for Wardrobe {
    fn picks(&self) -> usize {
        self.picks
    }

    fn clash(&self, a: usize, b: usize) -> bool {
        self.moves[a].iter().any(|&a| self.moves[b].iter().any(|&b| self.moves_clash(a, b)))
    }

    fn is_legal(&self, set: &[usize]) -> bool {
        !self.is_over_budget(set) && self.keeps_limits(set)
    }

    fn least_gain(&self, pick: usize) -> f64 {
        let least_gain = |&one: &SlotChange| {
            let (slot, thresholds) = (&self.slots[one.slot], self.thresholds);
            let has_losses = self.piece(one).is_some_and(|(_, place)| !place.losses.is_empty());
            let each = if slot.worn.is_some() { thresholds.each } else { thresholds.each * FOR_AN_EMPTY_SLOT };
            each + if slot.is_unique || has_losses { thresholds.for_more_than_stats } else { 0.0 }
        };
        // Of two sets that gain the same, the cheaper wins.
        let share_of_budget = self.thresholds.budget.map_or(0.0, |budget| self.cost(&[pick]) / budget);
        self.moves[pick].iter().map(least_gain).sum::<f64>() + 1e-5 * share_of_budget
    }

    fn shortfall(&self, set: &[usize]) -> f64 {
        let breaks =
            |&&pick: &&usize| self.is_guarded && self.moves[pick].iter().any(|one| self.slots[one.slot].is_unmeasured);
        OF_A_BREAK * set.iter().filter(breaks).count() as f64 + OF_A_SLOT_LEFT * self.left_unchanged(set) as f64
    }

    fn start(&self) -> Set {
        let is_designed = |piece: &Piece| piece.source == Source::Rare && piece.number <= Some(self.designed_together);
        let mut picks: Vec<_> = (0..self.picks).filter(|&pick| self.pieces(&[pick]).all(is_designed)).collect();
        // An item comes after the jewels in it, which go if it lacks their sockets.
        picks.sort_by_key(|&pick| self.slots[self.moves[pick][0].slot].parent.is_none());
        picks
            .into_iter()
            .fold(Set::new(), |set, pick| Some(self.with(&set, pick)).filter(|more| self.is_legal(more)).unwrap_or(set))
    }

    fn probe(&self, set: &[usize]) -> Vec<Tweak> {
        self.tweaks(&self.moves(set))
    }

    /// Among rings, flasks or jewel sockets, a piece is measured in one slot. In another, it gives the same,
    /// less the difference between the two worn items.
    fn stand_ins(&self, pick: usize) -> Vec<(usize, f64)> {
        let [SlotChange { slot, piece: Some((piece, _)) }] = self.moves[pick][..] else { return vec![(pick, 1.0)] };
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
