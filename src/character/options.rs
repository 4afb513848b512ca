//! Ranks one kind of option: finds where one would cost least, measures the parts, and ranks what is made of them.
//! `lua/bridge/character/options.lua` names the module of each kind.

use std::collections::BTreeMap;

use crate::bridge;
use crate::bridge::character::{NamedProbe, OptionKind, OptionQuery, OptionSurvey};
use crate::evaluate::Study;
use crate::gems::auras::{self, Options};
use crate::gems::{alternatives, upgrades};
use crate::judge::{Aim, Depth, Goal, Judge};
use crate::model::{Edit, Game, Move, Result, Variant, rounded};
use crate::online::prices::Goods;
use crate::search::{Estimator, Listing, Request, rank, weakest_first};

const PARTS_SHARE: f64 = 0.4;
/// Parts that the objective cannot tell apart are told apart by damage and defence.
const TIE_WEIGHT: f64 = 1e-3;
/// A smaller gain counts as a tie, so that a trace of poison does not beat life.
const LEAST_FELT: f64 = 1e-3;

pub struct Candidates {
    pub moves: Vec<Move>,
    current: Vec<String>,
    note: Option<String>,
    untried: usize,
}

/// The aim for a kind. Bandits, pantheons and charms would all tie by damage alone.
pub fn aim_for(kind: OptionKind, game: Game, aim: Aim) -> Aim {
    let are_charms = kind == OptionKind::Flask && game == Game::Poe2;
    if are_charms || matches!(kind, OptionKind::Bandit | OptionKind::Pantheon) { aim.or(Goal::Balanced) } else { aim }
}

/// What its rows buy that has a price.
pub fn goods(kind: OptionKind) -> &'static [Goods] {
    match kind {
        OptionKind::Flask | OptionKind::Jewel | OptionKind::JewelSetup | OptionKind::Implicit => &[Goods::Uniques],
        OptionKind::Aura | OptionKind::Spirit | OptionKind::GemUpgrade | OptionKind::Skill => &[Goods::Gems],
        OptionKind::Tattoo | OptionKind::Rune => &[Goods::Augments],
        OptionKind::ClusterNotable | OptionKind::Bandit | OptionKind::Pantheon | OptionKind::Ascendancy => &[],
        OptionKind::Minion => &[],
    }
}

pub async fn rank_options(
    study: &Study<'_>,
    request: &Request,
    kind: OptionKind,
    slot: Option<String>,
    max_level: Option<u32>,
) -> Result<Options> {
    match kind {
        _ if slot.is_some() && !matches!(kind, OptionKind::Implicit | OptionKind::Rune) => {
            refuse!("`slot` is for the kinds `implicit` and `rune`.")
        }
        OptionKind::Spirit if study.revision.game == Game::Poe1 => {
            refuse!("Only Path of Exile 2 has Spirit. The kind `aura` ranks what reserves mana.")
        }
        OptionKind::Aura | OptionKind::Spirit => return auras::rank_sets(study, request, max_level).await,
        OptionKind::Skill => return alternatives::rank_skills(study, request, max_level).await,
        _ => {}
    }
    let Candidates { moves, current, note, untried } = candidates(study, request, kind, slot, max_level).await?;
    // These choices are few, and each is a trade by its nature.
    let is_short_list = matches!(kind, OptionKind::Bandit | OptionKind::Pantheon | OptionKind::Ascendancy);
    let mut ranking =
        rank(study, &request.listing(if is_short_list { Listing::Choices } else { Listing::Gains }), moves).await?;
    ranking.note_untried(untried);
    ranking.notes.extend(note);
    Ok(Options { ranking, current, best_set: Vec::new() })
}

/// Of any kind but skills, which have searches of their own.
pub async fn candidates(
    study: &Study<'_>,
    request: &Request,
    kind: OptionKind,
    slot: Option<String>,
    max_level: Option<u32>,
) -> Result<Candidates> {
    let (judge, query) =
        (&request.judge, OptionQuery { kind, max_level, slot, tiers: request.means.grade.tiers(None) });
    let OptionSurvey { mut places, current, note } = study.read(bridge::character::option_survey(&query)).await?;
    places.retain(|place| !judge.forbids(&Move { probe: place.probe.clone(), ..Move::default() }));
    let places = weakest_first(study, judge, places.into_iter().map(|place| (place.id, place.probe)).collect()).await?;
    let parts = study.read(bridge::character::option_parts(&query, &places)).await?;
    let gains = gains(study, judge, &parts).await?;
    let mut moves = study.read(bridge::character::option_moves(&query, &places, &gains)).await?;
    count_points(study, request, &mut moves).await?;
    if kind == OptionKind::GemUpgrade {
        moves.extend(upgrades::of_every_gem(study, max_level).await?);
    }
    Ok(Candidates { moves, current, note, untried: parts.len() - gains.len() })
}

async fn gains(study: &Study<'_>, judge: &Judge, parts: &[NamedProbe]) -> Result<BTreeMap<String, f64>> {
    let variants: Vec<_> = parts.iter().map(|part| Variant::Probe(part.probe.clone())).collect();
    let outcomes = study.estimate(judge, Depth::Character, &variants, PARTS_SHARE).await?;
    let felt = |gain: f64| if gain.abs() < LEAST_FELT { 0.0 } else { gain };
    let gain = |values| rounded(felt(judge.gain(values)) + TIE_WEIGHT * judge.balance(values)) as f64 / 1e9;
    Ok(parts
        .iter()
        .zip(&outcomes)
        .filter_map(|(part, outcome)| Some((part.id.clone(), gain(outcome.values()?))))
        .collect())
}

/// What a new cluster jewel costs depends on how PoB lays out its size, so one of each is built to see.
async fn count_points(study: &Study<'_>, request: &Request, moves: &mut [Move]) -> Result<()> {
    let mut by_base = BTreeMap::new();
    let is_due = |one: &&mut Move| matches!(one.edits[..], [Edit::CreateClusterJewel(_), ..]) && request.affords(one);
    for change in moves.iter_mut().filter(is_due) {
        if !by_base.contains_key(&change.details.variant) {
            let built = study.workspace.preview(&study.revision, &change.edits, &study.job).await?.after;
            by_base
                .insert(change.details.variant.clone(), built.summary.points.used - study.revision.summary.points.used);
        }
        change.points = by_base[&change.details.variant];
        change.details.points = Some(change.points.unsigned_abs());
    }
    Ok(())
}
