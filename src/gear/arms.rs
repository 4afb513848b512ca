//! Which kinds of weapon and off hand suit a character whose hands are empty.

use std::cmp::Reverse;

use crate::bridge;
use crate::evaluate::Study;
use crate::judge::{Aim, Depth};
use crate::model::{Edit, Move, Result, Variant, rounded};
use crate::search::{Estimator, Request};

/// Other slots can make up for a shortfall of Spirit or attributes.
const LENIENCE: f64 = 0.3;

/// Plain items of the best kinds; none if the character is best unarmed. The playstyle shows only once its skills can
/// be used, so the kinds that allow the most are compared on a character that holds one of them.
pub async fn choose(study: &Study<'_>, aim: &Aim) -> Result<Vec<Edit>> {
    let mut moves = study.read(bridge::gear::arms(&[])).await?;
    let idle = study.revision.skills.iter().filter(|skill| skill.problem.is_some() && !skill.on_other_weapon_set);
    // A skill with supports matters more than one without.
    let (metrics, weights): (Vec<_>, Vec<_>) =
        idle.map(|skill| (skill.metric("Usable"), f64::from(1 + skill.supports).powi(2))).unzip();
    let mut armed = study.clone();
    if !metrics.is_empty() {
        let (variants, names) = (variants(&moves), metrics.iter().map(String::as_str).collect::<Vec<_>>());
        let weigh = |usable: &[f64]| rounded(usable.iter().zip(&weights).map(|(usable, weight)| usable * weight).sum());
        let outcomes = study.what_ifs(&variants, &names, &study.job).await?;
        let usable: Vec<_> = outcomes.iter().map(|outcome| outcome.values().map(weigh)).collect();
        let most = usable.iter().max().copied();
        moves = moves.into_iter().zip(usable).filter(|(_, own)| Some(*own) == most).map(|(one, _)| one).collect();
        armed = study.after(moves.first().map_or(&[], |first| &first.edits)).await?;
    }
    let judge = Request::new(&armed, aim, 1).await?.judge;
    let outcomes = armed.estimate(&judge, Depth::Offence, &variants(&moves), f64::INFINITY).await?;
    let worths = moves.into_iter().zip(&outcomes).filter_map(|(one, outcome)| {
        Some((Reverse(rounded(judge.promise(outcome.values()?, LENIENCE) - one.least_gain)), one))
    });
    Ok(worths.min_by_key(|(worth, _)| *worth).map(|(_, best)| best.edits).unwrap_or_default())
}

/// The kinds of item in the main hand and the off hand.
pub async fn grips(study: &Study<'_>) -> Result<Vec<String>> {
    let slots = study.read(bridge::gear::slots(&[])).await?;
    Ok(slots.into_iter().filter(|slot| slot.hand.is_some()).map(|slot| slot.shape.grip).collect())
}

fn variants(moves: &[Move]) -> Vec<Variant> {
    moves.iter().map(Move::variant).collect()
}
