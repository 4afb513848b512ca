//! From a wardrobe to advice: the best set, and the order in which to get it.

use std::cmp::Reverse;

use serde::Serialize;

use super::wardrobe::{SlotChange, Wardrobe};
use crate::bridge;
use crate::bridge::gear::Source;
use crate::evaluate::Study;
use crate::judge::{Depth, Judge};
use crate::means::Means;
use crate::model::{Grade, Move, Result, Ware, rounded};
use crate::search::sets::{Effort, Picks, Set, SetSearch};
use crate::search::{Optimum, Request, Row, Space, optimise};

const ALTERNATIVES_TRIED: usize = 8;
const ALTERNATIVES_SHOWN: usize = 4;

type WardrobeSearch<'a> = SetSearch<'a, Wardrobe, Study<'a>>;

struct OutfitSpace<'a> {
    study: &'a Study<'a>,
    wardrobe: &'a Wardrobe,
    effort: Effort,
    search: Option<WardrobeSearch<'a>>,
    proposed: Vec<Set>,
}

pub struct Outfit<'a> {
    pub optimum: Optimum,
    pub steps: Vec<Step>,
    /// Empty if the worn gear, or a single move from elsewhere, is best.
    pub set: Set,
    pub search: WardrobeSearch<'a>,
}

#[derive(Clone, Default, Serialize)]
pub struct Step {
    pub slot: String,
    pub name: String,
    pub variant: Option<String>,
    pub source: Option<Source>,
    pub number: Option<usize>,
    pub stats: Option<String>,
    pub replaces: Option<String>,
    pub sockets: Option<String>,
    grade: Option<Grade>,
    odds: Option<String>,
    pub price: Option<String>,
    #[serde(skip)]
    pub buys: Vec<Ware>,
    /// On top of the steps before it. Two hands that change together have it on the first.
    pub gain_percent: Option<f64>,
    /// Until a later step or a repair mends it.
    pub breaks: Vec<String>,
    pub unmeasured: Vec<String>,
}

#[derive(Default)]
pub struct Alternatives {
    pub sidegrades: Vec<Step>,
    pub blocked: Vec<Step>,
}

impl Space for OutfitSpace<'_> {
    const DEPTH: Depth = Depth::Character;

    async fn propose(&mut self, judge: &Judge) -> Result<Vec<Move>> {
        let (wardrobe, search) = (self.wardrobe, SetSearch::run(self.wardrobe, self.study, judge, self.effort).await?);
        let (finalists, start) = (self.search.insert(search).finalists(), wardrobe.start());
        self.proposed.extend(finalists.into_iter().chain(Some(start).filter(|set| !set.is_empty())));
        let fewest = self.proposed.iter().map(|set| wardrobe.left_unchanged(set)).min();
        self.proposed.retain(|set| Some(wardrobe.left_unchanged(set)) == fewest);
        Ok(self.proposed.iter().map(|set| wardrobe.change(set)).collect())
    }
}

/// `singles` compete with the sets. The search's own time should end before the study's.
pub async fn choose<'a>(
    study: &'a Study<'a>,
    request: &Request,
    wardrobe: &'a Wardrobe,
    effort: Effort,
    singles: Vec<Move>,
) -> Result<Outfit<'a>> {
    let mut space = OutfitSpace { study, wardrobe, effort, search: None, proposed: Vec::new() };
    let optimum = optimise(study, request, &mut space, singles).await?;
    let search = space.search.expect("a space proposes at least once");
    let is_best =
        |set: &Set| optimum.best.as_ref().is_some_and(|row| row.change.id.starts_with(&wardrobe.plan(set).id));
    let set = space.proposed.into_iter().find(is_best).unwrap_or_default();
    let single = optimum.best.iter().filter(|_| set.is_empty()).map(|row| {
        let worn = wardrobe.slots.iter().find(|slot| Some(&slot.name) == row.details.slot.as_ref());
        let source = Some(if super::uniques::choice(&row.change).is_some() { Source::Unique } else { Source::Rare });
        Step { source, replaces: row.details.replaces.clone().or_else(|| worn?.worn.clone()), ..Step::of(row) }
    });
    let mut outfit = Outfit { steps: single.collect(), optimum, set, search };
    outfit.order_steps(study).await?;
    Ok(outfit)
}

impl Step {
    fn of(row: &Row) -> Self {
        Self { gain_percent: row.gain_percent, unmeasured: row.unmeasured.clone(), ..Self::making(&row.change) }
    }

    pub fn making(change: &Move) -> Self {
        let details = change.details.clone();
        Self {
            slot: details.slot.unwrap_or_default(),
            name: change.name.clone(),
            variant: details.variant,
            stats: details.stats.or(details.how),
            replaces: details.replaces,
            sockets: details.sockets,
            buys: change.buys.clone(),
            ..Self::default()
        }
    }

    pub fn quote(&mut self, means: &Means) {
        let quote = means.quote(&self.buys);
        self.price = self.price.take().or(means.price_in_words(&quote));
        (self.grade, self.odds) = (quote.grade, quote.odds);
    }
}

impl Outfit<'_> {
    /// The set's picks in turn: at each, the one that gains most of those that break nothing.
    async fn order_steps(&mut self, study: &Study<'_>) -> Result<()> {
        let (Self { search, set, steps, .. }, mut done) = (self, Set::new());
        let wardrobe = search.space;
        let probes: Vec<_> = set.iter().map(|&pick| wardrobe.probe(&[pick])).collect();
        let inspections = study.read(bridge::inspect(&probes.iter().map(Vec::as_slice).collect::<Vec<_>>())).await?;
        while done.len() < set.len() {
            let left = || set.iter().copied().zip(&inspections).filter(|(pick, _)| !done.contains(pick));
            search.try_out(left().map(|(pick, _)| wardrobe.with(&done, pick)).collect(), f64::INFINITY).await?;
            let merit =
                |pick| search.estimate(&wardrobe.with(&done, pick)).map(|one| (one.holds(), rounded(one.merit())));
            let Some((pick, found)) = left().max_by_key(|&(pick, _)| merit(pick)) else { break };
            search.calculate(vec![done.clone(), wardrobe.with(&done, pick)], f64::INFINITY).await?;
            let mut rows = rows(search, &done, pick);
            let (unmeasured, unmeasured_lost) = (found.unmeasured.clone(), found.unmeasured_lost.clone());
            rows[0].unmeasured.extend(Move { unmeasured, unmeasured_lost, ..Move::default() }.unmeasured_in_words());
            steps.append(&mut rows);
            done = wardrobe.with(&done, pick);
        }
        Ok(())
    }

    /// Other pieces in place of the set's: those that tie with it, and those that beat it but break something.
    pub async fn alternatives(&mut self, tie: f64) -> Result<Alternatives> {
        let Self { search, set, .. } = self;
        let wardrobe = search.space;
        let Some(chosen) = search.estimate(set) else { return Ok(Alternatives::default()) };
        // Where every legal set was calculated there is no model, so nothing is known of what the budget rules out.
        let others = (0..wardrobe.picks()).map(|pick| wardrobe.with(set, pick));
        let unknown = others.filter(|other| search.estimate(other).is_none()).take(3 * ALTERNATIVES_TRIED).collect();
        search.try_out(unknown, 1.0).await?;
        let gain = |search: &WardrobeSearch, pick: usize| {
            let other = wardrobe.with(set, pick);
            let thresholds =
                wardrobe.over_thresholds(set, chosen).worth - wardrobe.over_thresholds(&other, chosen).worth;
            search
                .estimate(&other)
                .map(|one| (one.worth - chosen.worth + thresholds, one.holds() && wardrobe.is_legal(&other)))
        };
        let shortlist = |search: &WardrobeSearch, wants_tie: bool, count: usize| {
            let merit = |&pick: &usize| {
                let (gain, holds) = gain(search, pick)?;
                let slot = &wardrobe.slots[wardrobe.moves(&[pick])[0].slot];
                // What tells two flasks apart is mostly unmeasured.
                let ties = holds && gain.abs() <= 2.0 * tie && slot.worn.is_some() && !slot.takes_flasks;
                let is_held_back = gain > tie && !holds;
                let is_wanted = if wants_tie { ties } else { is_held_back };
                is_wanted.then_some((Reverse(rounded(gain)), pick))
            };
            let unworn =
                wardrobe.picks_by_piece().into_values().filter(|picks| !picks.iter().any(|pick| set.contains(pick)));
            let mut found: Vec<_> = unworn.filter_map(|picks| picks.iter().filter_map(merit).min()).collect();
            found.sort();
            found.into_iter().take(count).map(|(_, pick)| pick).collect::<Vec<_>>()
        };
        let tried = [true, false].map(|wants_tie| shortlist(search, wants_tie, ALTERNATIVES_TRIED)).concat();
        let others = tried.iter().map(|&pick| wardrobe.with(set, pick));
        search.calculate([set.clone()].into_iter().chain(others).collect(), 1.0).await?;
        let [sidegrades, mut blocked]: [Vec<Step>; 2] = [true, false].map(|wants_tie| {
            let picks = shortlist(search, wants_tie, usize::MAX).into_iter();
            let picks = picks.filter(|&pick| search.values(&wardrobe.with(set, pick)).is_some());
            picks.take(ALTERNATIVES_SHOWN).flat_map(|pick| rows(search, set, pick)).collect()
        });
        for row in blocked.iter_mut().filter(|row| row.breaks.is_empty() && row.gain_percent.is_some()) {
            row.breaks.extend(row.replaces.iter().map(|worn| format!("loses what PoB does not measure of {worn}")));
        }
        Ok(Alternatives { sidegrades, blocked })
    }
}

/// A row for each slot that a pick changes, on top of `done`.
fn rows(search: &WardrobeSearch, done: &Set, pick: usize) -> Vec<Step> {
    let (wardrobe, next) = (search.space, search.space.with(done, pick));
    let row = |one: SlotChange| {
        let (slot, piece) = (&wardrobe.slots[one.slot], wardrobe.piece(one).map(|(piece, _)| piece));
        let chosen =
            wardrobe.moves(done).into_iter().find(|other| other.slot == one.slot).and_then(|old| wardrobe.piece(old));
        let lost = wardrobe.piece(one).into_iter().flat_map(|(_, place)| &place.losses);
        Step {
            slot: slot.name.clone(),
            name: piece.map_or("nothing".into(), |piece| piece.name.clone()),
            variant: piece.and_then(|piece| piece.variant.clone()),
            source: piece.map(|piece| piece.source),
            number: piece.and_then(|piece| piece.number),
            replaces: chosen.map(|(piece, _)| piece.name.clone()).or(slot.worn.clone()),
            sockets: wardrobe.piece(one).and_then(|(_, place)| place.sockets.clone()),
            price: piece.and_then(|piece| piece.price.clone()),
            buys: piece.map(|piece| piece.buys.clone()).unwrap_or_default(),
            unmeasured: lost.map(|lost| format!("loses {lost}")).collect(),
            ..Step::default()
        }
    };
    let mut rows: Vec<_> = wardrobe.moves(&[pick]).into_iter().map(row).collect();
    let judge = &search.judge;
    if let Some((before, after)) = search.values(done).zip(search.values(&next)) {
        rows[0].gain_percent = Some((judge.gain(after) - judge.gain(before)).exp_m1() * 100.0);
        rows[0].breaks = judge.verdict(after, &Move::default()).breaks();
    }
    if !wardrobe.is_legal(&next) {
        rows[0].breaks.push(if wardrobe.is_over_budget(&next) { "the budget" } else { "its item limit" }.into());
    }
    rows
}
