//! Ranks uniques. Among slots that take the same items, all are tried in the weakest, and the best in the others.

use indexmap::IndexMap;

use crate::bridge;
use crate::bridge::gear::{UniqueChoice, UniquePlace, UniqueQuery};
use crate::evaluate::Study;
use crate::model::{Move, Part, Result, Tweak};
use crate::search::{Ranking, Request, rank, scores, weakest_first};

/// Besides one for each row asked for.
const SPARE_LEADERS: usize = 10;

#[derive(Default)]
pub struct Filter {
    /// Slots, or kinds of them; without any, all.
    pub slots: Vec<String>,
    /// Slots to leave out of those.
    pub closed: Vec<String>,
    pub max_level: Option<u32>,
    /// Also what can no longer be found.
    pub legacy: bool,
}

pub fn choice(change: &Move) -> Option<UniqueChoice> {
    let Tweak::Unique { name, variants, slot } = change.probe.first()? else { return None };
    Some(UniqueChoice { name: name.clone(), variants: variants.clone().unwrap_or_default(), slot: slot.clone() })
}

/// The best uniques of the kinds that have several slots, and pairs of the best modifiers of a Watcher's Eye.
async fn worth_another_try(
    study: &Study<'_>,
    request: &Request,
    moves: &[Move],
    places: &[UniquePlace],
) -> Result<Vec<UniqueChoice>> {
    let mut best: IndexMap<String, Vec<UniqueChoice>> = IndexMap::new();
    for choice in scores(study, request, moves).await?.best_first.into_iter().filter_map(|(change, _)| choice(change)) {
        best.entry(choice.name.clone()).or_default().push(choice);
    }
    let varied: Vec<_> = best.iter().filter(|(_, tried)| tried.len() > 1).map(|(name, _)| name.clone()).collect();
    let mut choices = Vec::new();
    for name in study.read(bridge::gear::combinable(&varied)).await? {
        let mut variants: Vec<_> = best[&name].iter().flat_map(|choice| choice.variants.clone()).collect();
        variants.dedup();
        variants.truncate(2);
        choices.push(UniqueChoice { name, variants, slot: String::new() });
    }
    let leaders = best.into_values().filter_map(|tried| tried.into_iter().next());
    choices.extend(leaders.filter(|choice| has_peer(places, &choice.slot)).take(request.limit + SPARE_LEADERS));
    Ok(choices)
}

fn has_peer(places: &[UniquePlace], slot: &str) -> bool {
    let kind = places.iter().find(|place| place.slot == slot).map(|place| &place.kind);
    places.iter().filter(|place| Some(&place.kind) == kind).count() > 1
}

/// With the uniques that were left out for their many variants.
pub async fn moves(study: &Study<'_>, request: &Request, filter: &Filter) -> Result<(Vec<Move>, Vec<String>)> {
    let mut places = study.read(bridge::gear::unique_places(&filter.slots)).await?;
    let wide = places.len() > 1;
    places.retain(|place| !filter.closed.contains(&place.slot));
    let emptied = |place: &UniquePlace| {
        let is_contested = !place.empty && has_peer(&places, &place.slot);
        (place.slot.clone(), Vec::from_iter(is_contested.then(|| Tweak::Item { slot: place.slot.clone(), text: None })))
    };
    let mut slots = weakest_first(study, &request.judge, places.iter().map(emptied).collect()).await?;
    // A slot that cannot change safely goes last, so that its peers get the wide scan.
    slots.sort_by_key(|slot| {
        let is_unmeasured = places.iter().any(|place| place.slot == *slot && place.is_unmeasured);
        is_unmeasured || request.excludes(slot) || request.judge.holding(&Part::Slot(slot.clone())).is_some()
    });
    let Filter { max_level, legacy, .. } = *filter;
    let query = UniqueQuery { slots, wide, every_slot: filter.slots.is_empty(), max_level, legacy, only: None };
    let mut offer = study.read(bridge::gear::uniques(&query)).await?;

    let allowed: Vec<_> =
        offer.moves.iter().filter(|one| request.allows(one) && request.affords(one)).cloned().collect();
    let only = Some(worth_another_try(study, request, &allowed, &places).await?);
    for change in study.read(bridge::gear::uniques(&UniqueQuery { only, ..query })).await?.moves.into_iter().rev() {
        if offer.moves.iter().all(|known| known.id != change.id) {
            offer.moves.insert(0, change);
        }
    }
    offer.left_out.dedup();
    Ok((offer.moves, offer.left_out))
}

pub async fn rank_uniques(study: &Study<'_>, request: &Request, filter: &Filter) -> Result<Ranking> {
    let (moves, left_out) = moves(study, request, filter).await?;
    let mut ranking = rank(study, request, moves).await?;
    let note = || format!("Tried only when `slot` is given, for their many variants: {}.", left_out.join(", "));
    ranking.notes.extend((!left_out.is_empty()).then(note));
    Ok(ranking)
}
