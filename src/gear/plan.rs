//! What to shop for: designed rares and the best of PoB's uniques, as offers for one search.

use std::collections::HashMap;

use super::design::{Design, Parts, RareSpace};
use super::outfit::{self, Step};
use super::together::Place;
use super::wardrobe::{Thresholds, Wardrobe};
use super::{rares, together, uniques};
use crate::bridge;
use crate::bridge::gear::{Brief, OfferedRare, Slot, Source, Sources, UniqueChoice};
use crate::evaluate::Study;
use crate::judge::{Aim, Depth};
use crate::model::{ErrorKind, Move, Result, rounded};
use crate::search::sets::Effort;
use crate::search::{Estimator, Optimum, Request, Space, rank, scores};

/// A budget is taken to be for so many rares, where as many slots may change.
pub const RARES_IN_A_BUDGET: usize = 3;
/// Of the time that is left at each stage. The rest is for combinations.
const UNIQUES_SHARE: f64 = 0.35;
const DESIGN_SHARE: f64 = 0.6;
/// Designing all slots together gets the time of so many single ones.
const SLOTS_FOR_ALL_TOGETHER: usize = 3;
const THRESHOLDS: Thresholds = Thresholds { each: 0.01, for_more_than_stats: 0.02, budget: None };
/// So many of the best uniques for each slot may join a set.
const UNIQUES_A_SLOT: usize = 10;
const EFFORT: Effort =
    Effort { rounds: 5, proposals: 12, shortlist: 40, pairs: 60, exhaustive: 100, hopeless: f64::MIN };
/// For slots that must change, where little but the uniques is left to choose.
const LESSER_EFFORT: Effort = Effort { rounds: 3, proposals: 8, shortlist: 20, pairs: 0, ..EFFORT };

#[derive(Clone)]
pub struct Wishes {
    pub aim: Aim,
    /// Its `slot` is filled in for each.
    pub brief: Brief,
    pub uniques: bool,
    /// One modifier changed on a worn rare competes with the plan.
    pub upgrades: bool,
    /// As the caller named them.
    pub slots: Vec<String>,
}

pub struct Purchases {
    pub optimum: Optimum,
    pub steps: Vec<Step>,
    pub notes: Vec<String>,
    pub is_cut_short: bool,
}

#[derive(Default)]
struct Stock {
    uniques: Vec<UniqueChoice>,
    /// A piece's `number` counts in these, from 1.
    designs: Vec<Design>,
    /// So many of the first go together.
    designed_together: usize,
    /// The best that the rankings and `design_rare` offer for these slots.
    singles: Vec<Move>,
    notes: Vec<String>,
    is_cut_short: bool,
}

impl Slot {
    /// Whether a plan covers it without being asked.
    pub fn is_usual(&self) -> bool {
        !self.takes_flasks && !self.takes_jewels && !self.is_unmeasured
    }
}

/// Where some of the slots must change, only those do.
pub async fn make(study: &Study<'_>, request: &Request, slots: Vec<Slot>, wishes: &Wishes) -> Result<Purchases> {
    let mut stock = Stock::default();
    if slots.iter().any(|slot| slot.must_change) {
        stock.refill(study, request, &slots, wishes).await?;
    } else {
        stock.improve(study, request, &slots, wishes).await?;
    }
    let Stock { uniques, designs, designed_together, singles, mut notes, is_cut_short } = stock;
    let changes: Vec<_> = designs.iter().map(Design::change).collect();
    let offered = |(design, change): (&Design, &Move)| OfferedRare {
        slot: design.slot.clone(),
        text: design.text(),
        edit: change.edits[0].clone(),
    };
    let sources = Sources {
        slots: slots.iter().filter(|slot| slot.wanted).map(|slot| slot.name.clone()).collect(),
        rares: designs.iter().zip(&changes).map(offered).collect(),
        uniques,
        keeps_skills: request.judge.is_guarded(),
        ..Sources::default()
    };
    let (mut offers, means) = (study.read(bridge::gear::offers(&sources)).await?, &request.means);
    for piece in &mut offers.pieces {
        piece.buys.extend(piece.number.into_iter().flat_map(|number| changes[number - 1].buys.clone()));
        let anoint = slots.iter().find(|slot| slot.name == piece.places[0].slot).map_or(&[][..], |slot| &slot.anoint);
        piece.cost = means.budget.map_or(0.0, |_| means.quote(&piece.buys).divines + means.quote(anoint).divines);
    }
    let is_affordable = |change: &Move| {
        let anoint = slots.iter().filter(|slot| Some(&slot.name) == change.filled_slot()).map(|slot| &slot.anoint);
        let cost = |wares: &Vec<_>| means.quote(wares).divines;
        means.budget.is_none_or(|budget| cost(&change.buys) + anoint.map(cost).sum::<f64>() <= budget)
    };
    let singles = singles.into_iter().filter(is_affordable).collect();

    let thresholds = Thresholds { budget: means.budget, ..THRESHOLDS };
    let mut wardrobe = Wardrobe::new(study, &request.judge, slots, offers, thresholds).await?;
    wardrobe.designed_together = designed_together;
    let effort = if wardrobe.slots.iter().any(|slot| slot.must_change) { LESSER_EFFORT } else { EFFORT };
    let outfit = outfit::choose(study, &request.at_any_price(study), &wardrobe, effort, singles).await?;
    let mut steps = outfit.steps;
    for step in &mut steps {
        step.stats = step.number.take().map_or(step.stats.take(), |number| changes[number - 1].details.stats.clone());
        step.quote(means);
    }
    if steps.iter().any(|step| step.source == Some(Source::Rare)) {
        let asked =
            wishes.brief.tiers.tier.map(|tier| format!("up to {} affixes of tier {tier}, at ", wishes.brief.affixes));
        let asked = asked.unwrap_or_default();
        notes.push(format!("New rares have {asked}middle rolls. Nothing prices them; trade_search finds them."));
    }
    let is_replaced = |slot: &Slot| steps.iter().any(|step| step.slot == slot.name);
    let is_kept = |slot: &&Slot| slot.is_unmeasured && !slot.takes_flasks && !slot.takes_jewels && !is_replaced(slot);
    let kept: Vec<_> = wardrobe.slots.iter().filter(is_kept).filter_map(|slot| slot.worn.as_deref()).collect();
    notes
        .extend((!kept.is_empty()).then(|| format!("Kept, as PoB does not measure all they do: {}.", kept.join(", "))));
    Ok(Purchases { optimum: outfit.optimum, steps, notes, is_cut_short: is_cut_short || outfit.search.is_cut_short })
}

/// Without the slots where no rare can go, such as the off hand beside a two-hander.
async fn parts<'a>(
    study: &Study<'_>,
    request: &Request,
    slots: Vec<&'a Slot>,
    wishes: &Wishes,
) -> Result<Vec<(&'a Slot, Parts)>> {
    let (mut open, mut found) = (Vec::new(), Vec::new());
    for slot in slots {
        let brief = Brief { slot: slot.name.clone(), keeps_skills: request.judge.is_guarded(), ..wishes.brief.clone() };
        match study.read(bridge::gear::bases(&brief)).await {
            Err(error) if error.kind == ErrorKind::Input => continue,
            bases => found.push(bases?),
        }
        open.push(slot);
    }
    Ok(open.into_iter().zip(Parts::of_slots(study, &request.judge, &wishes.brief, found).await?).collect())
}

fn is_wanted(change: &Move, slots: &[Slot]) -> bool {
    slots.iter().any(|slot| slot.wanted && change.details.slot.as_ref() == Some(&slot.name))
}

/// For each slot, the few that gain the most.
async fn leaders<'a>(study: &Study<'_>, request: &Request, moves: &'a [Move], slots: &[Slot]) -> Result<Vec<&'a Move>> {
    let gains = scores(study, request, moves).await?.best_first.into_iter().filter(|(_, worth)| rounded(*worth) > 0);
    let mut counts = HashMap::new();
    let has_room = |change: &&'a Move| {
        let count = counts.entry(&change.details.slot).or_insert(0);
        *count += 1;
        *count <= UNIQUES_A_SLOT
    };
    Ok(gains.map(|(change, _)| change).filter(|change| is_wanted(change, slots)).filter(has_room).collect())
}

impl Stock {
    async fn unique_moves(
        &mut self,
        study: &Study<'_>,
        request: &Request,
        filter: &uniques::Filter,
    ) -> Result<Vec<Move>> {
        let (mut moves, _) = uniques::moves(study, request, filter).await?;
        self.notes.extend(request.sift(&mut moves));
        moves.retain(|change| request.affords(change));
        Ok(moves)
    }

    /// Each slot's best rare beside the worn gear, and the best rares for all slots together.
    async fn improve(&mut self, study: &Study<'_>, request: &Request, slots: &[Slot], wishes: &Wishes) -> Result<()> {
        let single = Request { limit: 1, confirm_first: false, is_for_a_search: true, ..request.sifted() };
        if wishes.uniques {
            let scan = study.within(UNIQUES_SHARE);
            // Whatever replaced such an item would be a trade-off.
            let is_closed = |slot: &&Slot| slot.is_unmeasured && !slot.wanted && request.judge.is_guarded();
            let closed = slots.iter().filter(is_closed).map(|slot| slot.name.clone()).collect();
            let filter = uniques::Filter { slots: wishes.slots.clone(), closed, ..Default::default() };
            let moves = self.unique_moves(&scan, request, &filter).await?;
            self.uniques.extend(leaders(&scan, request, &moves, slots).await?.into_iter().filter_map(uniques::choice));
            let ranking = rank(&scan, &single, moves).await?;
            self.is_cut_short |= ranking.incomplete.is_some();
            self.singles.extend(ranking.results.into_iter().map(|row| row.change));
            self.uniques.extend(self.singles.iter().filter(|one| is_wanted(one, slots)).filter_map(uniques::choice));
        }
        if wishes.upgrades {
            let exclude =
                slots.iter().filter(|slot| !slot.wanted && !wishes.slots.is_empty()).map(|slot| slot.name.clone());
            let request = Request { exclude: exclude.collect(), ..single };
            let ranking = rares::rank_upgrades(&study.within(0.2), &request, &Default::default()).await?;
            self.singles.extend(ranking.results.into_iter().map(|row| row.change));
        }

        let designing = study.within(DESIGN_SHARE);
        let open = slots.iter().filter(|slot| slot.wanted && !slot.takes_flasks);
        let open = parts(&designing, request, open.collect(), wishes).await?;
        let (count, mut places) = (open.len(), Vec::new());
        for (done, (slot, parts)) in open.into_iter().enumerate() {
            let own = designing.within(1.0 / (count + SLOTS_FOR_ALL_TOGETHER - done) as f64);
            let mut space = RareSpace::new(&own, parts);
            self.singles.extend(space.propose(&request.judge).await?);
            self.is_cut_short |= space.is_cut_short;
            let spares = space.spares.into_iter().filter(|_| count > 1);
            self.designs.extend(space.designs.into_iter().take(1).chain(spares));
            let least_gain = Some(THRESHOLDS.each + if slot.is_unique { THRESHOLDS.for_more_than_stats } else { 0.0 });
            let place = Place { parts: space.parts, picks: space.shortlist, start: space.boldest, least_gain };
            places.extend((slot.parent.is_none() && !slot.is_unmeasured && !slot.takes_jewels).then_some(place));
        }
        self.designs.retain(Design::is_worth_offering);
        if places.len() > 1 && !designing.timed.should_stop() {
            let mut together = together::design(&designing, &request.judge, places).await?;
            together.best.retain(Design::is_worth_offering);
            (self.designed_together, self.is_cut_short) =
                (together.best.len(), self.is_cut_short || together.is_cut_short);
            self.designs = [together.best, together.spares, std::mem::take(&mut self.designs)].concat();
        }
        Ok(())
    }

    /// Rares that go together, and the uniques that would be safe to wear in place of one of them.
    async fn refill(&mut self, study: &Study<'_>, request: &Request, slots: &[Slot], wishes: &Wishes) -> Result<()> {
        // The rares may take all of the time: cut short, their search would leave them blank.
        let all = parts(study, request, slots.iter().filter(|slot| slot.must_change).collect(), wishes).await?;
        let all = all.into_iter().map(|(_, parts)| Place::to_fill(parts)).collect();
        let together::Designs { best, spares, is_cut_short } = together::design(study, &request.judge, all).await?;
        // A new item may lack the socket of a jewel.
        let outer = best.iter().filter(|one| slots.iter().any(|slot| slot.name == one.slot && slot.parent.is_none()));
        let names: Vec<_> = outer.clone().map(|design| design.slot.clone()).collect();
        if wishes.uniques && !names.is_empty() {
            let edits: Vec<_> = outer.flat_map(|design| design.change().edits).collect();
            let dressed = study.after(&edits).await?.within(0.5);
            let judge = Request::new(&dressed, &Aim { guards: None, ..wishes.aim.clone() }, 1).await?.judge;
            let request = Request { judge, ..request.clone() };
            let moves =
                self.unique_moves(&dressed, &request, &uniques::Filter { slots: names, ..Default::default() }).await?;
            let leaders = leaders(&dressed, &request, &moves, slots).await?;
            let (probes, variants): (Vec<_>, Vec<_>) =
                leaders.iter().map(|one| (&one.probe[..], one.variant())).unzip();
            let outcomes = dressed.estimate(&request.judge, Depth::Character, &variants, 1.0).await?;
            let inspections = dressed.read(bridge::inspect(&probes)).await?;
            for ((change, outcome), found) in leaders.into_iter().zip(outcomes).zip(inspections) {
                let verdict = outcome.values().map(|values| request.judge.verdict(values, change));
                let is_sound = found.breaks.is_empty() && found.leans_on.is_empty();
                let is_safe = verdict.is_some_and(|verdict| verdict.is_safe() || verdict.is_mendable());
                self.uniques.extend(uniques::choice(change).filter(|_| is_sound && is_safe));
            }
        }
        (self.designed_together, self.is_cut_short) = (best.len(), is_cut_short);
        self.designs = [best, spares].concat();
        Ok(())
    }
}
