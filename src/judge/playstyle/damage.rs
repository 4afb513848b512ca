//! Which skills deal a build's damage, and in what shares.

use crate::model::{Figure, Readout, Role, Skill, Trigger, Usage};

/// A skill counts from this share of the damage: one with nearly as many supports for damage as the best link has,
/// one with a couple, and one that the player marked as main or for Full DPS.
const LEAST_IF_INVESTED: f64 = 0.07;
const LEAST_IF_SUPPORTED: f64 = 0.12;
const LEAST_IF_MARKED: f64 = 0.04;
/// The seconds between two uses where PoB's rate is not the player's: of a skill that has to be built up to, of a
/// travel skill, and of one without a rate.
const BUILD_UP_INTERVAL_S: f64 = 4.0;
const TRAVEL_INTERVAL_S: f64 = 2.0;
const UNRATED_INTERVAL_S: f64 = 1.0;
/// Of a skill that both hits and summons, the lesser side counts from this share of the greater.
const LEAST_OF_LESSER_SIDE: f64 = 0.2;

pub struct DamageSkill<'a> {
    pub skill: &'a Skill,
    pub figure: &'a Figure,
    /// PoB's figure, for one of `figure.count`.
    pub dps: f64,
    /// From 0 to 1. The shares add up to 1.
    pub share: f64,
    /// The least time between two uses, where we assume one in place of PoB's rate.
    pub assumed_interval_s: Option<f64>,
    /// How many damage skills, this one too, take turns at the same limit of minions or totems.
    pub sharing_limit: usize,
    /// The part of `dps` that those two leave.
    pub uptime: f64,
}

/// PoB's numbers do not fall when any of this goes, so a judge has to protect it.
pub struct Feeds<'a> {
    pub trigger: &'a Trigger,
    /// Of the skill whose hits set the trigger off.
    pub metrics: Vec<String>,
}

impl<'a> Feeds<'a> {
    pub(super) fn new(trigger: &'a Trigger, source: Option<&Skill>) -> Self {
        let stats = ["Speed", if trigger.on_crit { "CritChance" } else { "AverageDamage" }];
        Self { trigger, metrics: source.iter().flat_map(|skill| stats.map(|stat| skill.metric(stat))).collect() }
    }
}

impl<'a> DamageSkill<'a> {
    fn new(build: &Readout, skill: &'a Skill, figure: &'a Figure) -> Self {
        let stat = |name: &str| build.stat(&skill.metric(name));
        let assumed_interval_s = match () {
            () if figure.by_minion => None,
            () if skill.needs_build_up && !skill.is_main => Some(BUILD_UP_INTERVAL_S),
            () if skill.role == Some(Role::Travel) && !skill.is_main => Some(TRAVEL_INTERVAL_S),
            () => (figure.per_use || skill.unrated_trigger.is_some()).then_some(UNRATED_INTERVAL_S),
        };
        let uses_per_s = if figure.per_use { 1.0 } else { stat("Speed") };
        let uptime = assumed_interval_s.map_or(1.0, |seconds| 1.0 / (seconds * uses_per_s).max(1.0));
        Self { skill, figure, dps: stat(&figure.metric), share: 0.0, assumed_interval_s, sharing_limit: 1, uptime }
    }

    /// The metric that gives `dps`.
    pub fn metric(&self) -> String {
        self.skill.damage_metrics(self.figure).0
    }

    /// Whether it takes all of the player's time, so that another such skill cannot be used beside it.
    pub fn occupies_the_player(&self, build: &Readout) -> bool {
        let has_pauses = self.assumed_interval_s.is_some() || build.stat(&self.skill.metric("Cooldown")) > 0.0;
        self.skill.usage == Usage::Repeated && !self.figure.by_minion && !has_pauses
    }

    /// The metric that gives the count.
    pub fn count_metric(&self) -> String {
        self.skill.damage_metrics(self.figure).1
    }

    /// What all of them deal in a second. It is our figure, not PoB's.
    pub fn total(&self) -> f64 {
        self.dps * self.figure.count * self.uptime
    }
}

/// The sides of a skill that deal a noticeable part of its damage.
fn sides<'a>(build: &Readout, skill: &'a Skill) -> Vec<DamageSkill<'a>> {
    let mut sides: Vec<_> = skill.figures.iter().map(|figure| DamageSkill::new(build, skill, figure)).collect();
    let greater = sides[0].total();
    sides.retain(|side| side.total() >= greater * LEAST_OF_LESSER_SIDE);
    sides
}

/// Whether a skill is mostly there for something else, or goes off only now and then.
fn is_incidental(skill: &Skill) -> bool {
    skill.role.is_some() || skill.unrated_trigger.as_ref().is_some_and(|trigger| trigger.name.is_none())
}

/// The share of the damage from which this one counts, if it can count at all. `most` is the number
/// of supports for damage in the build's best link.
fn least_share(skill: &Skill, most: u32) -> Option<f64> {
    let supports = skill.damage_supports;
    let is_invested = supports >= most.clamp(1, 3) && supports + 2 >= most;
    // A trigger's link has few supports, as the spells take the sockets.
    let is_triggered = if skill.unrated_trigger.is_some() {
        skill.supports > 0
    } else {
        skill.usage == Usage::Triggered && supports > 0
    };
    let is_supported = supports >= most.clamp(1, 2) || is_triggered;
    let is_marked = skill.in_full_dps || (skill.is_main && (supports > 0 || most < 2));
    match skill.role {
        _ if skill.is_main && is_invested && skill.usage != Usage::Triggered => Some(0.0),
        _ if is_marked => Some(LEAST_IF_MARKED),
        Some(Role::Burst | Role::Reload | Role::Buff) => None,
        _ if is_incidental(skill) => (is_invested && supports + 1 >= most).then_some(LEAST_IF_SUPPORTED),
        _ if is_invested => Some(LEAST_IF_INVESTED),
        _ => is_supported.then_some(LEAST_IF_SUPPORTED),
    }
}

fn by_investment<'a>(build: &'a Readout, skills: &[&'a Skill]) -> Vec<DamageSkill<'a>> {
    let dealing = || skills.iter().flat_map(|skill| sides(build, skill)).filter(|side| side.total() > 0.0);
    // Its own supports show what a main skill is for, even where PoB has no damage for it.
    let main = skills.iter().copied().find(|skill| skill.is_main);
    let links = dealing().map(|side| side.skill).filter(|skill| !is_incidental(skill)).chain(main);
    let most = links.map(|skill| skill.damage_supports).max().unwrap_or_default();

    let eligible: Vec<_> = dealing().filter_map(|side| Some((least_share(side.skill, most)?, side))).collect();
    let whole: f64 = eligible.iter().map(|(_, side)| side.total()).sum();
    let counts = |(least, side): &(f64, DamageSkill)| side.total() >= least * whole;
    let mut chosen: Vec<_> = eligible.into_iter().filter(counts).map(|(_, side)| side).collect();
    let unmeasured = main.filter(|skill| skill.damage_supports >= most.max(2) && skill.role.is_none());
    chosen.extend(unmeasured.map(|skill| sides(build, skill).remove(0)).filter(|side| side.total() == 0.0));
    if chosen.is_empty() {
        let rank = |side: &DamageSkill| (!is_incidental(side.skill), side.total());
        chosen.extend(dealing().max_by(|a, b| rank(a).partial_cmp(&rank(b)).expect("no figure is NaN")));
    }
    chosen
}

pub fn read(build: &Readout) -> Vec<DamageSkill<'_>> {
    let share_of = |skill: &Skill| skill.correction.as_ref().and_then(|correction| correction.share);
    let skills: Vec<_> = build.skills.iter().filter(|skill| share_of(skill) != Some(0.0)).collect();
    let named = skills.iter().filter(|skill| skill.correction.is_some());
    let mut chosen: Vec<_> = named.flat_map(|skill| sides(build, skill)).collect();
    if chosen.is_empty() {
        chosen = by_investment(build, &skills);
    }
    share_limits(&mut chosen);
    let weights: Vec<_> = chosen.iter().map(|side| weight(side, share_of(side.skill), &chosen)).collect();
    let (sum, count) = (weights.iter().sum::<f64>(), weights.len() as f64);
    for (side, weight) in chosen.iter_mut().zip(weights) {
        side.share = if sum > 0.0 { weight / sum } else { 1.0 / count };
    }
    chosen.sort_by(|a, b| b.share.total_cmp(&a.share));
    chosen
}

/// Skills that fill the same limit cannot all do so at once.
fn share_limits(chosen: &mut [DamageSkill]) {
    let limits: Vec<_> =
        chosen.iter().map(|side| side.figure.limit.as_ref().filter(|_| !side.figure.count_is_set)).collect();
    for (side, limit) in chosen.iter_mut().zip(&limits).filter(|(_, limit)| limit.is_some()) {
        side.sharing_limit = limits.iter().filter(|other| *other == limit).count();
        side.uptime /= side.sharing_limit as f64;
    }
}

/// A share that the player gave is for the whole skill, and its sides divide it.
fn weight(side: &DamageSkill, given: Option<f64>, all: &[DamageSkill]) -> f64 {
    let whole: f64 = all.iter().filter(|other| other.skill.label == side.skill.label).map(DamageSkill::total).sum();
    given.map_or(side.total(), |share| if whole > 0.0 { share * side.total() / whole } else { share })
}
