//! Ranks uniques. Among slots that take the same items, all are tried in the weakest, and the best in the others.

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::candidate::Candidate;
use super::objective::rounded;
use super::ranking::{Ranking, Rules, rank, scores, worth_of};
use super::study::Study;
use crate::evaluate::Tweak;
use crate::model::Result;

/// Besides one for each row asked for.
const SPARE_LEADERS: usize = 6;

#[derive(Default)]
pub struct Filter {
    pub slot: Option<String>,
    pub max_level: Option<u32>,
    /// Also what can no longer be found.
    pub legacy: bool,
}

#[derive(Deserialize)]
struct Place {
    slot: String,
    kind: String,
    empty: bool,
}

#[derive(Deserialize)]
struct Offer {
    candidates: Vec<Candidate>,
    left_out: Vec<String>,
}

#[derive(Serialize)]
struct Choice {
    name: String,
    variants: Vec<String>,
}

fn choice(candidate: &Candidate) -> Option<Choice> {
    let Tweak::Unique { name, variants, .. } = candidate.probe.first()? else { return None };
    Some(Choice { name: name.clone(), variants: variants.clone().unwrap_or_default() })
}

/// Empty slots first, then those whose item gives the least.
async fn weakest_first(study: &Study<'_>, rules: &Rules, places: &[Place]) -> Result<Vec<String>> {
    let has_peer = |place: &Place| places.iter().filter(|other| other.kind == place.kind).count() > 1;
    let contested: Vec<_> = places.iter().filter(|place| !place.empty && has_peer(place)).collect();
    let emptied = contested.iter().map(|place| vec![Tweak::Item { slot: place.slot.clone(), text: None }]).collect();
    let worths = worth_of(study, &rules.objective, emptied).await?;
    let worth =
        |place: &Place| contested.iter().position(|other| other.slot == place.slot).map(|at| rounded(worths[at]));
    let mut places: Vec<_> = places.iter().collect();
    places.sort_by_key(|place| worth(place));
    Ok(places.into_iter().map(|place| place.slot.clone()).collect())
}

/// The best uniques of the kinds that have several slots, and pairs of the best modifiers of a Watcher's Eye.
async fn worth_another_try(
    study: &Study<'_>,
    rules: &Rules,
    candidates: &[Candidate],
    places: &[Place],
) -> Result<Vec<Choice>> {
    let kind = |slot: &str| places.iter().find(|place| place.slot == slot).map(|place| &place.kind);
    let has_peer = |slot: &str| places.iter().filter(|place| Some(&place.kind) == kind(slot)).count() > 1;
    let mut best: IndexMap<String, Vec<(Choice, bool)>> = IndexMap::new();
    for (candidate, _) in scores(study, rules, candidates).await?.best_first {
        let movable = candidate.details.slot.as_deref().is_some_and(has_peer);
        if let Some(choice) = choice(candidate) {
            best.entry(choice.name.clone()).or_default().push((choice, movable));
        }
    }
    let varied: Vec<_> = best.iter().filter(|(_, tried)| tried.len() > 1).map(|(name, _)| name).collect();
    let combinable: Vec<String> = study.read("analyse.uniques.combinable", json!({ "names": varied })).await?;
    let mut choices = Vec::new();
    for name in combinable {
        let mut variants: Vec<_> = best[&name].iter().flat_map(|(choice, _)| choice.variants.clone()).collect();
        variants.dedup();
        variants.truncate(2);
        choices.push(Choice { name, variants });
    }
    let leaders = best.into_values().filter_map(|tried| tried.into_iter().next()).filter(|(_, movable)| *movable);
    choices.extend(leaders.map(|(choice, _)| choice).take(rules.limit + SPARE_LEADERS));
    Ok(choices)
}

pub async fn rank_uniques(study: &Study<'_>, rules: &Rules, filter: &Filter) -> Result<Ranking> {
    let places: Vec<Place> = study.read("analyse.uniques.places", json!({ "slot": filter.slot })).await?;
    let mut slots = weakest_first(study, rules, &places).await?;
    // An excluded slot goes last, so that its peers get the wide scan.
    slots.sort_by_key(|slot| rules.excludes(&Candidate { name: slot.clone(), ..Candidate::default() }));
    let mut args = json!({
        "slots": slots,
        "wide": places.len() > 1,
        "every_slot": filter.slot.is_none(),
        "max_level": filter.max_level,
        "legacy": filter.legacy,
    });
    let Offer { mut candidates, mut left_out } = study.read("analyse.uniques.candidates", &args).await?;

    let allowed: Vec<_> =
        candidates.iter().filter(|candidate| !rules.excludes(candidate) && rules.affords(candidate)).cloned().collect();
    args["only"] = json!(worth_another_try(study, rules, &allowed, &places).await?);
    let more: Offer = study.read("analyse.uniques.candidates", &args).await?;
    for candidate in more.candidates.into_iter().rev() {
        if candidates.iter().all(|known| known.id != candidate.id) {
            candidates.insert(0, candidate);
        }
    }

    let mut ranking = rank(study, rules, candidates).await?;
    left_out.dedup();
    if !left_out.is_empty() {
        ranking
            .notes
            .push(format!("Tried only when `slot` is given, for their many variants: {}.", left_out.join(", ")));
    }
    Ok(ranking)
}
