//! How the floors outlast a conversation. Advice does not lower them, and the player's own edits move them.

use super::concerns::{self, Class};
use super::{Aim, Judge, Playstyle, Verdict, aim};
use crate::model::step::Anchor;
use crate::model::{Move, Readout, is_infinite};

/// Nobody plays a character with more unspent points, so its shortfalls are not lived with.
const MOST_UNSPENT: i32 = 10;

/// With the shortfalls of `build`, if that is still as it was loaded.
pub fn completed(anchor: &Anchor, build: &Readout) -> Anchor {
    let lives_with = anchor.lives_with.clone().unwrap_or_else(|| {
        let summary = &build.summary;
        let is_played = summary.automatic_level || summary.points.available - summary.points.used <= MOST_UNSPENT;
        let all = concerns::of(build, &Playstyle::of(build)).into_iter();
        let required = all.filter(|concern| is_played && concern.class == Class::Requirement);
        let short = required.map(|concern| (concern.quantity.of(&build.stats), concern));
        short.filter(|(now, concern)| *now < concern.enough).map(|(now, concern)| (concern.name, now)).collect()
    });
    Anchor { lives_with: Some(lives_with), ..anchor.clone() }
}

/// After edits that an adviser proposed. Only the floors that it named as broken go with them.
pub fn after_advice(anchor: &Anchor, before: &Readout, after: &Readout, waives: &[String]) -> Anchor {
    let (mut next, style) = (completed(anchor, before), Playstyle::of(before));
    for concern in concerns::of(before, &style).into_iter().filter(|concern| concern.class != Class::Remark) {
        if let Some(floor) = concern.floor(concern.quantity.of(&before.stats)) {
            next.floors.entry(concern.name).or_insert(floor);
        }
    }
    if next.weights.is_empty() {
        next.weights = aim::weights(&style);
    }
    move_floors(&mut next, before, after, |name| waives.iter().any(|waived| waived == name));
    next
}

/// After edits of the player's own.
pub fn after_own(anchor: &Anchor, before: &Readout, after: &Readout) -> Anchor {
    let mut next = completed(anchor, before);
    move_floors(&mut next, before, after, |_| true);
    // A skill's share and its starting figure move together, so its weight stays, unless the playstyle itself changes.
    let [old, new] = [before, after].map(Playstyle::of);
    let skills = |style: &Playstyle| crate::model::union(style.damage.iter().map(|one| one.metric()));
    if old.is_corrected || new.is_corrected || skills(&old) != skills(&new) {
        next.weights.clear();
    }
    next
}

fn move_floors(anchor: &mut Anchor, before: &Readout, after: &Readout, moves: impl Fn(&str) -> bool) {
    anchor.placed.clear();
    if !anchor.floors.keys().any(|name| moves(name)) {
        return;
    }
    let [old, new] = [before, after].map(|build| concerns::of(build, &Playstyle::of(build)));
    anchor.floors.retain(|name, floor| {
        let floor_in = |all: &[concerns::Concern], build: &Readout| {
            let concern = all.iter().find(|concern| concern.name == *name)?;
            Some((concern.bare_floor(concern.quantity.of(&build.stats)), concern.applies))
        };
        match (floor_in(&old, before), floor_in(&new, after)) {
            _ if !moves(name) => true,
            (Some((_, true)), Some((_, false))) | (None, _) | (_, None) => false,
            (Some((was, _)), Some((is, _))) => {
                *floor = match () {
                    () if is_infinite(was) || is_infinite(*floor) => is,
                    () if was > 0.0 && is > 0.0 && *floor > 0.0 && !is_infinite(is) => *floor * is / was,
                    () => (*floor - was + is).min(f64::MAX),
                };
                true
            }
        }
    });
}

/// Of a change that has been calculated in full, by the default aim.
pub fn verdict(anchor: &Anchor, before: &Readout, after: &Readout) -> Verdict {
    let judge = Judge::new(&Aim::default(), before, anchor, None).expect("the default aim is valid");
    let points = after.summary.points.used - before.summary.points.used;
    judge.verdict(&judge.read(&after.stats), &Move { points, ..Move::default() })
}
