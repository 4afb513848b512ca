//! What to shop for: designed rares and the best of PoB's uniques, as offers for one search.

use std::collections::HashMap;

use super::design::{Design, RareSpace};
use super::{rares, uniques};
use crate::bridge;
use crate::bridge::gear::{Brief, OfferedRare, Offers, Slot, Sources};
use crate::evaluate::Study;
use crate::model::{ErrorKind, Move, Result};
use crate::search::{Request, Space, rank, scores};

/// Of the time that is left at each stage. The rest is for combinations.
const UNIQUES_SHARE: f64 = 0.35;
const DESIGN_SHARE: f64 = 0.6;
/// So many of the best uniques for each slot may join a set.
const UNIQUES_A_SLOT: usize = 10;

pub struct Wishes {
    /// Its `slot` is filled in for each.
    pub brief: Brief,
    pub uniques: bool,
    /// One modifier changed on a worn rare, at any tier, competes with the plan.
    pub upgrades: bool,
    /// As the caller named them.
    pub slots: Vec<String>,
}

pub struct Stock {
    pub offers: Offers,
    /// A piece's `number` counts in these, from 1.
    pub designs: Vec<Design>,
    /// The best that the rankings and `design_rare` offer for these slots.
    pub singles: Vec<Move>,
    pub notes: Vec<String>,
    pub is_cut_short: bool,
}

pub async fn stock(study: &Study<'_>, request: &Request, slots: &[Slot], wishes: &Wishes) -> Result<Stock> {
    let wanted: Vec<_> = slots.iter().filter(|slot| slot.wanted).map(|slot| slot.name.clone()).collect();
    let is_wanted = |change: &Move| change.details.slot.as_ref().is_some_and(|slot| wanted.contains(slot));
    let (mut singles, mut notes, mut is_cut_short) = (Vec::new(), Vec::new(), false);
    let mut sources = Sources { slots: wanted.clone(), keeps_skills: request.judge.is_guarded(), ..Sources::default() };
    let single = Request { limit: 1, confirm_first: false, ..request.sifted() };

    if wishes.uniques {
        let (scan, filter) =
            (study.within(UNIQUES_SHARE), uniques::Filter { slots: wishes.slots.clone(), ..Default::default() });
        let (mut moves, _) = uniques::moves(&scan, request, &filter).await?;
        notes = request.sift(&mut moves);
        moves.retain(|change| request.affords(change));
        let mut counts = HashMap::new();
        for (change, _) in scores(&scan, request, &moves).await?.best_first.into_iter().filter(|one| is_wanted(one.0)) {
            let count = counts.entry(&change.details.slot).or_insert(0);
            *count += 1;
            sources.uniques.extend(uniques::choice(change).filter(|_| *count <= UNIQUES_A_SLOT));
        }
        let ranking = rank(&scan, &single, moves).await?;
        is_cut_short |= ranking.incomplete.is_some();
        singles.extend(ranking.results.into_iter().map(|row| row.change));
        sources.uniques.extend(singles.iter().filter(|one| is_wanted(one)).filter_map(uniques::choice));
    }
    if wishes.upgrades {
        let exclude =
            slots.iter().filter(|slot| !slot.wanted && !wishes.slots.is_empty()).map(|slot| slot.name.clone());
        let request = Request { exclude: exclude.collect(), ..single };
        let ranking = rares::rank_upgrades(&study.within(0.2), &request, &Default::default()).await?;
        singles.extend(ranking.results.into_iter().map(|row| row.change));
    }

    let (designing, mut designs) = (study.within(DESIGN_SHARE), Vec::new());
    let open: Vec<_> = slots.iter().filter(|slot| slot.wanted && !slot.takes_flasks).collect();
    for (done, slot) in open.iter().enumerate() {
        let own = designing.within(1.0 / (open.len() - done) as f64);
        let brief = Brief { slot: slot.name.clone(), keeps_skills: sources.keeps_skills, ..wishes.brief.clone() };
        let mut space = match RareSpace::new(&own, &request.judge, &brief).await {
            // No rare can go there, as in the off hand beside a two-hander.
            Err(error) if error.kind == ErrorKind::Input => continue,
            space => space?,
        };
        singles.extend(space.propose(&request.judge).await?);
        is_cut_short |= space.is_cut_short;
        designs.extend(space.designs.into_iter().take(1).chain(space.spares.into_iter().filter(|_| open.len() > 1)));
    }
    designs.retain(|design| !design.affixes.is_empty());
    let offered = |design: &Design| OfferedRare {
        slot: design.slot.clone(),
        text: design.text(),
        edit: design.change().edits.remove(0),
    };
    sources.rares = designs.iter().map(offered).collect();
    Ok(Stock { offers: study.read(bridge::gear::offers(&sources)).await?, designs, singles, notes, is_cut_short })
}
