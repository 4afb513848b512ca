//! The skills that put a build on low life: an aura that reserves half of the life, and what protects the rest.

use super::auras::{AuraSearch, Exchange, droppable, subsets};
use crate::bridge;
use crate::bridge::gems::ReservingGem;
use crate::evaluate::Study;
use crate::judge::{Depth, Judge};
use crate::model::{CreateSocketGroup, Edit, Move, NewGem, Result, Tweak, Variant, rounded};
use crate::search::{Estimator, LENIENCE, Request};

/// The aura and its support.
const SOCKETS: usize = 2;
/// With less of its life, a character lives on energy shield, and needs a unique against chaos damage.
const LEAST_LIFE_PERCENT: f64 = 25.0;

/// None if the build is on low life, or no aura takes it there.
pub async fn best(study: &Study<'_>, request: &Request) -> Result<Option<Move>> {
    let mut survey = study.read(bridge::gems::reservations(None, true)).await?;
    survey.keep_within(request);
    let can_be_had =
        |gem: &ReservingGem| !request.excludes(&gem.name) && request.means.affords(std::slice::from_ref(&gem.ware));
    let Some(gems) = survey.low_life.take() else { return Ok(None) };
    let Some(support) = gems.supports.into_iter().find(can_be_had) else { return Ok(None) };
    let mut judge = request.judge.clone();
    let [left, low] =
        ["LifeUnreservedPercent", "LowLifePercentage"].map(|name| judge.watch(name, &study.revision).index());
    let is_low = |values: &[f64]| (LEAST_LIFE_PERCENT..=values[low]).contains(&values[left]);

    let auras = survey.options.iter().map(|aura| on_life(aura, &support, survey.groups + 1)).collect();
    let Some(aura) = best_of(study, &judge, auras, is_low).await? else { return Ok(None) };

    // Other skills go for the sockets, and for the mana of what protects the life.
    let lives_on_life = study.revision.stat("Life") > study.revision.stat("EnergyShield");
    let shelter =
        gems.shelters.into_iter().find(|gem| lives_on_life && can_be_had(gem)).map(|gem| (survey.options.len(), gem));
    let added = Vec::from_iter(shelter.as_ref().map(|(place, _)| *place));
    survey.options.extend(shelter.map(|(_, gem)| gem));
    survey.groups += 1;
    let fewest = (SOCKETS + added.len()).saturating_sub(survey.room);
    let mut search = AuraSearch::new(study, &request.judge, survey);
    let drops = subsets(&droppable(&search.losses().await?.0), fewest.max(1));
    let exchange = |dropped: &Vec<usize>| {
        let others = search.survey.candidate(&Exchange::new(dropped, &added));
        let name = [format!("low life, with {}", aura.name), others.name.clone()];
        let name = name.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join(" and ");
        Move { id: "low life".into(), name, ..Move::joined([&aura, &others]) }
    };
    best_of(study, &judge, drops.iter().filter(|dropped| dropped.len() >= fewest).map(exchange).collect(), is_low).await
}

async fn best_of(
    study: &Study<'_>,
    judge: &Judge,
    moves: Vec<Move>,
    is_low: impl Fn(&[f64]) -> bool,
) -> Result<Option<Move>> {
    let variants: Vec<_> = moves.iter().map(|change| Variant::Probe(change.probe.clone())).collect();
    let outcomes = study.calculate(judge, Depth::Character, &variants, 0.5).await?;
    let merits = moves.into_iter().zip(&outcomes).filter_map(|(change, outcome)| {
        let values = outcome.values().filter(|values| is_low(values))?;
        Some((rounded(judge.verdict(values, &change).standing.merit_at(LENIENCE)), change))
    });
    Ok(merits.max_by_key(|(merit, _)| *merit).map(|(_, change)| change))
}

/// In a new group with this number.
fn on_life(aura: &ReservingGem, support: &ReservingGem, group: u32) -> Move {
    let socketed = |gem: &ReservingGem| {
        let (gem, level) = (Some(gem.gem.clone()), Some(gem.level));
        Tweak::Gem { group, index: None, gem, level, quality: None, enabled: None }
    };
    let gems = [aura, support].map(|gem| NewGem { level: Some(gem.level), ..gem.gem.as_str().into() }).into();
    Move {
        name: format!("{} on {}", aura.name, support.name),
        probe: vec![Tweak::NewGroup, socketed(aura), socketed(support)],
        edits: vec![Edit::CreateSocketGroup(CreateSocketGroup { gems, set_main: Some(false), ..Default::default() })],
        buys: vec![aura.ware.clone(), support.ware.clone()],
        ..Move::default()
    }
}
