//! Ranks one kind of option: finds where one would cost least, measures the parts, and ranks what is made of them.
//! `lua/bridge/solve/options/` has a module for each kind.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::auras;
use crate::advice::candidate::{Candidate, Row};
use crate::advice::objective::{Objective, rounded};
use crate::advice::passives::free_points;
use crate::advice::ranking::{Ranking, Rules, rank, score, worth_of};
use crate::advice::study::{Study, union};
use crate::evaluate::{Tweak, Variant};
use crate::model::{Edit, Error, Game, Result};

const PARTS_SHARE: f64 = 0.4;
/// Parts that the objective cannot tell apart are told apart by damage and defence.
const TIE_WEIGHT: f64 = 1e-3;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    #[serde(alias = "auras")]
    Aura,
    #[serde(alias = "flasks", alias = "charm", alias = "charms")]
    Flask,
    #[serde(alias = "jewels")]
    Jewel,
    #[serde(alias = "cluster_notables", alias = "cluster")]
    ClusterNotable,
    #[serde(alias = "tattoos", alias = "runegraft")]
    Tattoo,
    #[serde(alias = "bandits")]
    Bandit,
    Pantheon,
    Ascendancy,
    #[serde(alias = "runes")]
    Rune,
    Spirit,
}

pub struct Options {
    pub ranking: Ranking,
    /// What the build has of this kind.
    pub current: Vec<String>,
    /// The skills that would reserve, where the first row improves on those that do.
    pub best_set: Vec<String>,
}

#[derive(Deserialize)]
struct Survey {
    #[serde(default)]
    places: Vec<Probe>,
    #[serde(default)]
    current: Vec<String>,
    note: Option<String>,
}

#[derive(Deserialize)]
struct Probe {
    id: String,
    probe: Vec<Tweak>,
}

pub async fn rank_options(study: &Study<'_>, rules: &Rules, kind: Kind, max_level: Option<u32>) -> Result<Options> {
    match kind {
        Kind::Spirit if study.revision.game == Game::Poe1 => {
            return Err(Error::input("Only Path of Exile 2 has Spirit. The kind `aura` ranks what reserves mana."));
        }
        Kind::Aura | Kind::Spirit => return auras::rank_sets(study, rules, max_level).await,
        _ => {}
    }
    let mut args = json!({ "kind": kind, "max_level": max_level });
    let Survey { places, current, note } = study.read("solve.options.init.survey", &args).await?;
    args["places"] = json!(weakest_first(study, &rules.objective, places).await?);
    let parts: Vec<Probe> = study.read("solve.options.init.parts", &args).await?;
    let gains = gains(study, &rules.objective, &parts).await?;
    args["gains"] = json!(gains);
    let candidates: Vec<Candidate> = study.read("solve.options.init.candidates", &args).await?;

    // These choices are few and mostly defensive, so each gets a row even if the objective does not see it.
    let is_short_list = matches!(kind, Kind::Bandit | Kind::Pantheon | Kind::Ascendancy);
    let second_objective = is_short_list.then(|| Objective::balanced(&study.revision));
    let mut ranking = rank(study, &Rules { second_objective, ..rules.clone() }, candidates).await?;
    count_points(study, &mut ranking).await?;
    ranking.note_untried(parts.len() - gains.len());
    ranking.notes.extend(note);
    Ok(Options { ranking, current, best_set: Vec::new() })
}

async fn weakest_first(study: &Study<'_>, objective: &Objective, places: Vec<Probe>) -> Result<Vec<String>> {
    let (ids, probes): (Vec<_>, Vec<_>) = places.into_iter().map(|place| (place.id, place.probe)).unzip();
    let mut places: Vec<_> = ids.into_iter().zip(worth_of(study, objective, probes).await?).collect();
    places.sort_by_key(|&(_, worth)| rounded(worth));
    Ok(places.into_iter().map(|(id, _)| id).collect())
}

async fn gains(study: &Study<'_>, objective: &Objective, parts: &[Probe]) -> Result<BTreeMap<String, f64>> {
    let balanced = Objective::balanced(&study.revision);
    let metrics = union([objective.metrics(), balanced.metrics()].concat());
    let variants: Vec<_> = parts.iter().map(|part| Variant::Probe(part.probe.clone())).collect();
    let measured = study.measure(&variants, &metrics, &study.share(PARTS_SHARE)).await?;
    let gain = |stats| (score(objective, &stats) + TIE_WEIGHT * score(&balanced, &stats)) * 1e9;
    let gains = parts.iter().zip(measured).filter_map(|(part, stats)| Some((part.id.clone(), gain(stats?))));
    Ok(gains.map(|(id, gain)| (id, gain.round() / 1e9)).collect())
}

/// What a new cluster jewel costs depends on how PoB lays out its size, so one of each is built to see.
async fn count_points(study: &Study<'_>, ranking: &mut Ranking) -> Result<()> {
    let is_new_cluster = |row: &&mut Row| matches!(row.edits[..], [Edit::CreateClusterJewel(_)]);
    let mut by_base = BTreeMap::new();
    for row in ranking.results.iter_mut().chain(&mut ranking.blocked).filter(is_new_cluster) {
        if !by_base.contains_key(&row.details.variant) {
            let built = study.workspace.preview(&study.revision, &row.edits, &study.job).await?.after;
            let points = built.summary.points.used - study.revision.summary.points.used;
            by_base.insert(row.details.variant.clone(), points.unsigned_abs());
        }
        let points = by_base[&row.details.variant];
        let over = points.saturating_sub(free_points(study));
        row.details.points = Some(points);
        row.breaks.extend((over > 0).then(|| format!("points overspent by {over}")));
    }
    Ok(())
}
