//! The floors of a plan of many changes. They stand still while it is made, so that one change may spend what another
//! has gained. A judge reads them with `Aim::for_a_plan`.

use super::concerns::{self, ALL_RECOVERY, Class, Concern, MAIN_SKILLS_SUSTAIN, USUAL_CAP};
use super::standing::is_under;
use super::{Aim, Mending, Playstyle, Topic, aim, anchor, prized};
use crate::model::step::Anchor;
use crate::model::{EHP, Readout, is_infinite, max_hit};

/// What a bolder plan keeps of each defence's floor.
const BOLD_SHARE: f64 = 0.8;
/// Until that reaches the cap, late in the third act.
const RESISTANCE_FOR_A_LEVEL: f64 = 2.2;
/// A character that is left less than this share of its life or hit pool needs other gear.
pub const NEEDS_OTHER_GEAR: f64 = 0.6;

impl Aim {
    /// Holds a change to the anchor's floors alone, and raises what is under them.
    #[must_use]
    pub fn for_a_plan(self) -> Self {
        Self { redoes: true, mending: Mending::Floors, ..self }
    }
}

fn concerns_of(build: &Readout) -> impl Iterator<Item = Concern> + use<> {
    concerns::of(build, &Playstyle::of(build)).into_iter().filter(|concern| concern.class != Class::Remark)
}

/// The floors that hold for one suggestion on this build. A shortfall that has opened since it was loaded is to close.
pub fn as_it_stands(anchor: &Anchor, build: &Readout) -> Anchor {
    let anchor = anchor::completed(anchor, build);
    let floor = |concern: Concern| {
        let now = concern.quantity.of(&build.stats);
        let as_loaded = anchor.floors.get(&concern.name).map(|floor| floor.min(now));
        let floors = [concern.floor(now), as_loaded, Mending::SinceLoading.least(&concern, &anchor)];
        Some((concern.name, floors.into_iter().flatten().reduce(f64::max)?))
    };
    let weights = if anchor.weights.is_empty() { aim::weights(&Playstyle::of(build)) } else { anchor.weights.clone() };
    Anchor { floors: concerns_of(build).filter_map(floor).collect(), weights, placed: Vec::new(), ..anchor }
}

/// After a change of mechanism: without the floors of the layers that it gives up. What those were for still holds,
/// which is the hit pool, the max hits, the avoidance of ailments, and the recovery of the plan's `start`.
pub fn after_exchange(anchor: &Anchor, start: &Readout, after: &Readout) -> Anchor {
    let (mut next, is_immune) = (anchor.clone(), is_infinite(after.stat(&max_hit("Chaos"))));
    let all: Vec<_> = concerns_of(start).collect();
    let is_rebuilt = needs_other_gear(anchor, after);
    for concern in &all {
        let is_short = |floor: &f64| is_rebuilt || is_under(concern.quantity.of(&after.stats), *floor);
        let is_given_up = prized::is_a_layer(&concern.name) && anchor.floors.get(&concern.name).is_some_and(is_short);
        if is_given_up || (is_immune && concern.topic == Topic::Resistance("Chaos")) {
            next.floors.remove(&concern.name);
        }
    }
    let is_exchanged = next.floors.len() < anchor.floors.len();
    for recovery in all.iter().filter(|concern| is_exchanged && concern.name == ALL_RECOVERY) {
        next.floors.entry(ALL_RECOVERY.into()).or_insert(recovery.bare_floor(recovery.quantity.of(&start.stats)));
    }
    next
}

/// Whether so much of the hit pool that the floors ask for is gone that only other gear can help. That gear may bring
/// other layers.
pub fn needs_other_gear(anchor: &Anchor, build: &Readout) -> bool {
    anchor.floors.get(EHP).is_some_and(|floor| build.stat(EHP) < NEEDS_OTHER_GEAR * floor)
}

/// Without the floors of the damage, for a rebuild that the caller asks about: what it costs is the answer.
pub fn at_any_damage(mut anchor: Anchor, build: &Readout) -> Anchor {
    for concern in concerns_of(build).filter(|one| one.name != EHP && matches!(one.topic, Topic::Headline(_))) {
        anchor.floors.remove(&concern.name);
    }
    anchor
}

/// With lower floors for the hit pool, the max hits and the layers.
pub fn bolder(anchor: &Anchor, build: &Readout) -> Anchor {
    let mut next = anchor.clone();
    for Concern { name, topic, .. } in concerns_of(build) {
        if name == EHP || matches!(topic, Topic::MaxHit(_)) || prized::is_a_layer(&name) {
            next.floors.entry(name).and_modify(|floor| *floor *= if is_infinite(*floor) { 1.0 } else { BOLD_SHARE });
        }
    }
    next
}

/// For a character that has only its skill so far: what that skill does stays, the resistances are to be capped, and
/// play is to pay for itself, unless its mana comes from a flask.
pub fn for_a_new_character(bare: &Readout, drinks_mana: bool) -> Anchor {
    let mut anchor = as_it_stands(&Anchor { lives_with: Some(Default::default()), ..Anchor::default() }, bare);
    let (is_young, level) = (bare.summary.stage.act.is_some(), f64::from(bare.summary.stage.level));
    for Concern { name, topic, class, .. } in concerns_of(bare) {
        match topic {
            // Without a floor, a skill that has once been too dear would count as paid for in some other way.
            Topic::Cost { .. } => anchor.floors.insert(name, 0.0),
            // Minions, totems and lasting skills are not used over and over.
            _ if class == Class::Requirement || name == MAIN_SKILLS_SUSTAIN => anchor.floors.remove(&name),
            Topic::Resistance("Chaos") if is_young => anchor.floors.remove(&name),
            Topic::Sustain("mana") if drinks_mana => anchor.floors.remove(&name),
            Topic::Resistance("Chaos") | Topic::NetRegeneration => anchor.floors.insert(name, 0.0),
            Topic::Resistance(_) => anchor.floors.insert(name, USUAL_CAP.min(RESISTANCE_FOR_A_LEVEL * level)),
            Topic::Sustain(_) => anchor.floors.insert(name, 1.0),
            _ => None,
        };
    }
    anchor
}

/// Only the skills that are used with the weapons in hand count for the damage.
pub fn for_the_weapons_in_hand(anchor: &Anchor, build: &Readout) -> Anchor {
    let (style, mut next) = (Playstyle::of(build), anchor.clone());
    let others: Vec<_> =
        style.damage.iter().filter(|one| one.skill.on_other_weapon_set).map(|one| one.metric()).collect();
    next.weights.retain(|weight| !others.contains(&weight.damage));
    next
}

/// So much life and energy shield a second is to return, by whatever means.
pub fn require_recovery(anchor: &mut Anchor, least: f64) {
    anchor.floors.insert(ALL_RECOVERY.into(), least);
}
