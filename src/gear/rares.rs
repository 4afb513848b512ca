//! Single affix changes on the worn rares.

use std::collections::HashMap;

use crate::bridge;
use crate::bridge::gear::{Affix, Rare};
use crate::evaluate::Study;
use crate::judge::{Depth, Judge};
use crate::model::ware::Rolls;
use crate::model::{Claim, Details, Edit, EquipItem, Grade, Move, Result, Tweak, Variant, Ware, rounded};
use crate::search::{Estimator, Ranking, Request, Scores, losses, rank, scores};

/// Of each item's changes, this many go on to the full ranking, as the best often break something.
const KEPT_FOR_EACH: usize = 8;

#[derive(Default)]
pub struct Filter {
    pub slot: Option<String>,
    pub max_level: Option<u32>,
    pub bench_only: bool,
}

/// The edit for each `Tweak::Affixes`.
pub async fn edits_for(study: &Study<'_>, changes: &[Tweak]) -> Result<Vec<Edit>> {
    let texts = if changes.is_empty() { Vec::new() } else { study.read(bridge::gear::changed_rares(changes)).await? };
    let equip = |(change, text): (&Tweak, String)| {
        let slot = if let Tweak::Affixes { slot, .. } = change { Some(slot.clone()) } else { None };
        Edit::EquipItem(EquipItem { slot, text: Some(text), item: None })
    };
    Ok(changes.iter().zip(texts).map(equip).collect())
}

/// The edits that take off each affix without which none of the judge's numbers would change.
pub async fn without_idle_affixes(study: &Study<'_>, judge: &Judge, grade: Grade) -> Result<Vec<Edit>> {
    let mut removals: Vec<Tweak> = Vec::new();
    let are_idle = async |probes: Vec<Vec<Tweak>>| {
        let variants: Vec<_> = probes.into_iter().map(Variant::Probe).collect();
        let outcomes = study.calculate(judge, Depth::Character, &variants, f64::INFINITY).await?;
        let is_same = |values: &[f64]| values.iter().zip(judge.now()).all(|(a, b)| (a - b).abs() <= 1e-9 * b.abs());
        Result::Ok(outcomes.iter().map(|outcome| outcome.values().is_some_and(is_same)).collect::<Vec<_>>())
    };
    for rare in study.read(bridge::gear::rares(None, None, grade.tiers(None))).await? {
        let alone = (0..rare.affixes.len()).map(|place| vec![rare.change(&[place], &[], None)]);
        let idle: Vec<_> = (0..).zip(are_idle(alone.collect()).await?).filter(|one| one.1).map(|one| one.0).collect();
        // Each of two may be idle only beside the other, as past a cap.
        let together = [&removals[..], &[rare.change(&idle, &[], None)]].concat();
        if !idle.is_empty() && are_idle(vec![together.clone()]).await?[0] {
            removals = together;
        }
    }
    edits_for(study, &removals).await
}

impl Affix {
    pub fn how_to_get(&self, in_place_of: Option<&Affix>) -> &'static str {
        match (self.crafted, in_place_of.is_none_or(|old| old.crafted)) {
            (true, true) => "bench craft",
            (false, true) => "add by crafting, or buy",
            (_, false) => "recraft or buy",
        }
    }
}

impl Rare {
    /// `removed` has places among its affixes.
    pub fn change(&self, removed: &[usize], added: &[&Affix], roll: Option<f64>) -> Tweak {
        let (remove, add) = (removed.iter().map(|&place| place as u32 + 1), added.iter().map(|affix| affix.id.clone()));
        Tweak::Affixes { slot: self.slot.clone(), remove: remove.collect(), add: add.collect(), roll }
    }

    pub fn fits(&self, removed: &[usize], added: &[&Affix]) -> bool {
        let kept = self.affixes.iter().enumerate().filter(|(place, _)| !removed.contains(place));
        Claim::fit(added.iter().flat_map(|new| &new.claims), kept.flat_map(|(_, old)| &old.claims).chain(&self.taken))
    }

    /// In an open place, or else in that of the affix that loses least.
    fn adding(&self, new: &Affix, losses: &[f64], bench_only: bool) -> Option<Move> {
        let may_go = |&place: &usize| !self.affixes[place].fractured && (self.affixes[place].crafted || !bench_only);
        let places = [None].into_iter().chain((0..self.affixes.len()).filter(may_go).map(Some));
        let fitting = places.filter(|place| self.fits(place.as_slice(), &[new]));
        let place = fitting.min_by_key(|place| place.map(|place| losses.get(place).copied().map(rounded)))?;
        let old = place.map(|place| &self.affixes[place]);
        let kept = self.affixes.iter().enumerate().filter(|(at, _)| Some(*at) != place).map(|(_, affix)| affix);
        let rolls = Rolls { pool: self.pool.clone(), wanted: kept.chain([new]).filter_map(|one| one.roll).collect() };
        // Any other change is as hard to get as the item that comes of it.
        let is_on_the_bench = new.crafted && old.is_none_or(|old| old.crafted);
        Some(Move {
            id: format!("{}|{}", self.slot, new.id),
            name: new.text.clone(),
            details: Details {
                slot: Some(self.slot.clone()),
                replaces: old.map(|old| old.text.clone()),
                how: Some(new.how_to_get(old).into()),
                ..Details::default()
            },
            probe: vec![self.change(place.as_slice(), &[new], None)],
            buys: Vec::from_iter((!is_on_the_bench).then_some(Ware::Rare(rolls))),
            ..Move::default()
        })
    }
}

/// One row for each rare; or, where only one is looked at, one for each modifier.
pub async fn rank_upgrades(study: &Study<'_>, request: &Request, filter: &Filter) -> Result<Ranking> {
    let tiers = request.means.grade.tiers(None);
    let worn = study.read(bridge::gear::rares(filter.slot.as_deref(), filter.max_level, tiers)).await?;
    let (rares, locked): (Vec<_>, Vec<_>) = worn.into_iter().partition(|rare| rare.modifiable);
    let places = |rare: &Rare| if filter.bench_only { 0 } else { rare.affixes.len() };
    let removals = rares.iter().flat_map(|rare| (0..places(rare)).map(|place| vec![rare.change(&[place], &[], None)]));
    let (mut all_losses, mut moves) = (losses(study, &request.judge, removals.collect()).await?, Vec::new());
    for rare in &rares {
        let losses: Vec<_> = all_losses.drain(..places(rare)).collect();
        let additions = rare.additions.iter().filter(|new| new.crafted || !filter.bench_only);
        let family = (rares.len() > 1).then(|| rare.slot.clone());
        moves.extend(
            additions.filter_map(|new| {
                Some(Move { family: family.clone(), ..rare.adding(new, &losses, filter.bench_only)? })
            }),
        );
    }
    let mut notes = request.sift(&mut moves);

    // Writing out an item costs as much as trying it, so only the leaders get their edits.
    let Scores { best_first: scored, untried } = scores(study, request, &moves).await?;
    let kept = if rares.len() > 1 { KEPT_FOR_EACH } else { request.limit + KEPT_FOR_EACH };
    let (mut leaders, mut counts, mut too_dear) = (Vec::new(), HashMap::new(), 0);
    for &(change, _) in scored.iter().filter(|(_, worth)| rounded(*worth) > 0) {
        let count = counts.entry(&change.details.slot).or_insert(0);
        if *count < kept && request.affords(change) {
            *count += 1;
            leaders.push(change.clone());
        } else {
            too_dear += usize::from(*count < kept);
        }
    }
    notes.extend(request.on_too_dear(too_dear));
    let edits = edits_for(study, &leaders.iter().map(|leader| leader.probe[0].clone()).collect::<Vec<_>>()).await?;
    leaders.iter_mut().zip(edits).for_each(|(leader, edit)| leader.edits = vec![edit]);

    let mut ranking = rank(study, &request.sifted(), leaders).await?;
    ranking.note_untried(untried);
    if !locked.is_empty() {
        let slots: Vec<_> = locked.iter().map(|rare| rare.slot.as_str()).collect();
        notes.push(format!("Corrupted or mirrored, so left alone: {}.", slots.join(", ")));
    } else if rares.is_empty() {
        notes.push("No rare is worn there.".into());
    }
    ranking.notes.extend(notes);
    Ok(ranking)
}
