//! Everything that advice must keep or mention, for one build. Each concern becomes a floor.

use super::aim::is_a_burden;
use super::playstyle::{POOLS, requirements, sustain};
use super::prized::{self, LEAST_AVOIDANCE, MOSTLY, Prize, RECOVERY, SURVIVAL};
use super::quantity::{Quantity, metric};
use super::{Depth, LayerKind, Playstyle, Topic};
use crate::model::{
    AFFLICTIONS, DAMAGE_TYPES, DPS, EHP, ELEMENTS, FULL_DPS, Readout, Skill, is_infinite, max_hit, split_metric,
};

/// A skill with less of the build's damage, such as most travel skills, is used for something else.
const LEAST_SHARE_OF_DAMAGE: f64 = 0.01;
pub const USUAL_CAP: f64 = 75.0;
/// It has a floor only where an anchor gives it one, in place of those of its kinds.
pub const ALL_RECOVERY: &str = "recovery";
/// A recharge runs only between hits, so this share of it counts.
const SHARE_OF_A_RECHARGE: f64 = 0.25;
pub const MAIN_SKILLS_SUSTAIN: &str = "main skill's mana sustain";

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Class {
    /// The character cannot be played without, so it holds even with `guards` off.
    Requirement,
    Guard,
    /// It is only mentioned.
    Remark,
}

#[derive(Debug, Clone)]
pub struct Concern {
    /// Floors are stored under it. For a plain metric, that metric's.
    pub name: String,
    pub topic: Topic,
    pub class: Class,
    pub quantity: Quantity,
    /// The share of it that is kept, unless that is more than `enough`.
    pub kept: f64,
    pub enough: f64,
    /// The build has enough of it to care.
    pub applies: bool,
    pub depth: Depth,
    /// A search plans with it. The others seldom break, and are checked on what it proposes.
    pub steers: bool,
}

impl Concern {
    fn guard(name: impl Into<String>, topic: Topic, quantity: Quantity, kept: f64) -> Self {
        let (name, class, depth) = (name.into(), Class::Guard, Depth::Character);
        Self { name, topic, class, quantity, kept, enough: f64::MAX, applies: true, depth, steers: true }
    }

    fn plain(name: &str, topic: Topic, kept: f64) -> Self {
        Self::guard(name, topic, metric(name), kept)
    }

    fn requirement(name: impl Into<String>, topic: Topic, quantity: Quantity, enough: f64) -> Self {
        Self { class: Class::Requirement, enough, depth: Depth::Offence, ..Self::guard(name, topic, quantity, 1.0) }
    }

    /// It takes the place of the guard on the same metric, and keeps that one's wording.
    pub fn target(name: &str, replaced: Option<Self>) -> Self {
        let plain = replaced.unwrap_or_else(|| Self::plain(name, Topic::Figure(name.into(), LayerKind::Count), 1.0));
        Self { class: Class::Requirement, depth: Depth::Offence, ..plain }
    }

    pub fn capped(kind: &'static str) -> Self {
        Self::requirement(format!("capped {kind} resistance"), Topic::Cap(kind), over_cap(kind), 0.0)
    }

    /// A stat that `keep` names.
    pub fn kept(name: &str) -> Self {
        let (topic, quantity) = match is_a_burden(name) {
            true => (Topic::Burden(name.into()), Quantity::Fixed(0.0) - metric(name)),
            false => (Topic::Figure(name.into(), LayerKind::Count), metric(name)),
        };
        Self::requirement(format!("kept {name}"), topic, quantity, f64::MAX)
    }

    pub fn kept_damage(damage: Quantity) -> Self {
        Self { depth: Depth::Offence, ..Self::guard("kept damage", Topic::Headline("damage".into()), damage, 1.0) }
    }

    pub fn is_a_target(&self) -> bool {
        self.quantity == metric(&self.name) && self.name != DPS && split_metric(&self.name).is_none()
    }

    /// For a build in which its quantity is `now`, whether or not the build cares.
    pub fn bare_floor(&self, now: f64) -> f64 {
        // An immunity is kept whole.
        self.enough.min(if is_infinite(now) { now } else { now - (1.0 - self.kept) * now.abs() })
    }

    pub fn floor(&self, now: f64) -> Option<f64> {
        self.applies.then(|| self.bare_floor(now))
    }
}

/// Negative for a resistance that is under its cap.
pub fn over_cap(kind: &str) -> Quantity {
    metric(format!("{kind}ResistOverCap")) - metric(format!("Missing{kind}Resist"))
}

/// The numbers that PoB gives for every build, of those that this one lacks. No floor rests on them.
pub fn lacking(build: &Readout) -> Vec<String> {
    let usual = [EHP, "LifeUnreserved", "ManaUnreserved", "Str", "Dex", "Int", "EffectiveMovementSpeedMod"];
    let resistances = ELEMENTS.map(|element| format!("{element}Resist"));
    let usual = usual.map(String::from).into_iter().chain(DAMAGE_TYPES.map(max_hit)).chain(resistances);
    usual.filter(|name| !build.stats.contains_key(name)).collect()
}

pub fn of(build: &Readout, style: &Playstyle) -> Vec<Concern> {
    let mut all = Vec::new();
    for (name, topic, spare, enough) in requirements(&build.stats) {
        // Only Omniscience makes anything need it.
        let steers = !matches!(topic, Topic::Attribute("Omniscience")) || build.stat("ReqOmni") > 0.0;
        all.push(Concern { steers, ..Concern::requirement(name, topic, spare, enough) });
    }
    all.extend(of_the_skills(build, style));
    all.extend(of_upkeep(build, style));
    all.extend(of_the_defences(build));
    for layer in &style.lives_on {
        if all.iter().all(|known| known.name != layer.metric) {
            all.push(Concern::plain(&layer.metric, Topic::Figure(layer.name.clone(), layer.kind), MOSTLY));
        }
    }
    let lacking = lacking(build);
    all.retain(|concern| {
        let mut is_known = true;
        concern.quantity.visit(&mut |name| is_known &= !lacking.contains(name));
        is_known
    });
    all
}

/// For a change of the main skill: nothing of the skills in its group stays, and the new one must be paid for.
pub fn replace_skill(all: &mut Vec<Concern>, build: &Readout, group: u32) {
    let is_replaced = |label: &str| build.skills.iter().any(|skill| skill.label == label && skill.group == group);
    let is_of_the_old = |name: &str| match split_metric(name) {
        Some((label, _)) => is_replaced(label),
        None => name == DPS || prized::OF_A_SKILL.iter().any(|prize| prize.metric == name),
    };
    all.retain(|concern| {
        let mut stays = concern.name != MAIN_SKILLS_SUSTAIN;
        concern.quantity.visit(&mut |name| stays &= !is_of_the_old(name));
        stays
    });
    all.push(main_skills_sustain(build, "RepeatedManaCost"));
    all.extend(POOLS.iter().map(|pool| {
        let left = pool.pays_from(build).max(Quantity::Fixed(0.0)) - metric(format!("{}Cost", pool.in_costs));
        let topic = Topic::Cost { skill: "the new skill".into(), pool: pool.name };
        Concern::requirement(format!("main skill's {} cost", pool.name), topic, left, 0.0)
    }));
}

fn prized(prize: &Prize, skill: Option<&Skill>, build: &Readout) -> Concern {
    let (metric, name) = match skill {
        Some(skill) => (skill.metric(prize.metric), format!("{}'s {}", skill.label, prize.name)),
        None => (prize.metric.to_owned(), prize.name.to_owned()),
    };
    let applies =
        [prize.guarded_from, prize.layer_from].iter().any(|least| least.is_reached(build.stat(&metric), build));
    Concern { applies, ..Concern::plain(&metric, Topic::Figure(name, prize.kind), prize.kept) }
}

fn of_the_defences(build: &Readout) -> Vec<Concern> {
    let mut all = vec![Concern::plain(EHP, Topic::Headline("EHP".into()), SURVIVAL)];
    all.extend(DAMAGE_TYPES.map(|kind| Concern::plain(&max_hit(kind), Topic::MaxHit(kind), SURVIVAL)));
    for &kind in &DAMAGE_TYPES[1..] {
        let (name, applies) = (format!("{kind}Resist"), !is_infinite(build.stat(&max_hit(kind))));
        all.push(Concern { applies, ..Concern::plain(&name, Topic::Resistance(kind), 1.0) });
        // A character that is still under its caps must be able to reach them.
        let topic = Topic::Figure(format!("maximum {} resistance", kind.to_lowercase()), LayerKind::Percent);
        let cap = Concern::guard(format!("{name} cap"), topic, metric(&name) + metric(format!("Missing{name}")), 1.0);
        all.push(Concern { enough: USUAL_CAP, applies, steers: false, ..cap });
    }
    let open = Concern::plain("OpenResistances", Topic::Lost("a resistance can no longer be raised".into()), 1.0);
    all.push(Concern { steers: false, ..open });
    all.extend(prized::OF_THE_CHARACTER.iter().map(|prize| prized(prize, None, build)));
    all.extend(AFFLICTIONS.map(|affliction| {
        let name = format!("{affliction}AvoidChance");
        let applies = build.stat(&name) >= LEAST_AVOIDANCE;
        Concern { applies, enough: 100.0, ..Concern::plain(&name, Topic::Avoidance(affliction), 1.0) }
    }));
    let recharge = (metric("LifeRecharge") + metric("EnergyShieldRecharge")) * Quantity::Fixed(SHARE_OF_A_RECHARGE);
    let (topic, recovery) = (Topic::Figure(ALL_RECOVERY.into(), LayerKind::PerSecond), RECOVERY.map(metric));
    let recovery = Concern::guard(ALL_RECOVERY, topic, Quantity::sum(recovery) + recharge, MOSTLY);
    all.push(Concern { applies: false, ..recovery });
    // Without any degeneration PoB has no figure, and none may begin that outruns the regeneration.
    let burns = build.stat("TotalBuildDegen") > 0.0;
    let net = Concern::plain("TotalNetRegen", Topic::NetRegeneration, MOSTLY);
    all.push(Concern { steers: burns, enough: if burns { f64::MAX } else { 0.0 }, ..net });
    all
}

fn sustained(build: &Readout, name: String, pool: &'static str, cost: Quantity, returns: Quantity) -> Concern {
    let steers = cost.of(&build.stats) > 0.0;
    // Where nothing returns, it is the cost that may not rise.
    let share = returns.max(Quantity::Fixed(1.0)) / cost;
    let concern = Concern::guard(name, Topic::Sustain(pool), share, MOSTLY);
    Concern { enough: 1.0, depth: Depth::Offence, steers, ..concern }
}

fn main_skills_sustain(build: &Readout, cost: &str) -> Concern {
    let returns = metric("ManaRegenRecovery") + metric("ManaLeechGainRate");
    sustained(build, MAIN_SKILLS_SUSTAIN.into(), "mana", metric(cost), returns)
}

fn of_upkeep(build: &Readout, style: &Playstyle) -> Vec<Concern> {
    let of_play = POOLS.iter().map(|pool| {
        let (cost, returns) = sustain(pool, build, &style.played);
        sustained(build, format!("{} sustain", pool.name), pool.name, cost, returns)
    });
    let of_main_skill = main_skills_sustain(build, "ManaPerSecondCost");
    // Such as Trauma's, or those of Scold's Bridle.
    let (own_hits, recovery) = (metric("SelfHitDamage") * metric("Speed"), Quantity::sum(RECOVERY.map(metric)));
    let of_own_hits = sustained(build, "own hits sustain".into(), "life", own_hits, recovery);
    let remarks = [("ManaCost", "mana cost"), ("LifeCost", "life cost")].map(|(name, label)| {
        let cost = Concern::guard(
            format!("low {name}"),
            Topic::Burden(label.into()),
            Quantity::Fixed(0.0) - metric(name),
            1.0,
        );
        Concern { class: Class::Remark, ..cost }
    });
    let runs_dry = style.upkeep.iter().any(|one| one.pool == "mana" && one.dry_after_s().is_some());
    let on_kill = Concern::plain("ManaOnKill", Topic::Figure("mana on kill".into(), LayerKind::Amount), MOSTLY);
    let on_kill = Concern { applies: runs_dry && build.stat("ManaOnKill") > 0.0, ..on_kill };
    of_play.chain([of_main_skill, Concern { depth: Depth::Character, ..of_own_hits }, on_kill]).chain(remarks).collect()
}

fn of_the_skills(build: &Readout, style: &Playstyle) -> Vec<Concern> {
    let least_damage = LEAST_SHARE_OF_DAMAGE * style.damage.iter().map(|one| one.total()).sum::<f64>();
    let is_full_dps = build.summary.dps.metric == FULL_DPS;
    let deals_damage = |skill: &Skill| style.damage.iter().any(|one| one.skill.label == skill.label);
    let of_offence = |concern| Concern { depth: Depth::Offence, ..concern };
    let is_main_played = style.damage.iter().any(|one| one.skill.is_main && one.skill.saved_part.is_none());

    // Full DPS takes a calculation of each of its skills.
    let depth = if is_full_dps { Depth::Everything } else { Depth::Offence };
    let dps = Concern::plain(DPS, Topic::Headline(DPS.into()), MOSTLY);
    let applies = build.stat(DPS) > 0.0 && (is_main_played || build.stat(DPS) >= least_damage);
    let mut all = vec![Concern { applies, depth, steers: !is_full_dps, ..dps }];
    all.extend(prized::OF_A_SKILL.iter().map(|prize| of_offence(prized(prize, None, build))));

    for &skill in &style.in_use {
        let (label, is_scanned) = (&skill.label, deals_damage(skill));
        let is_as_saved = skill.is_main && skill.saved_part.is_none() && !skill.on_other_weapon_set;
        let usable = metric(skill.metric("Usable"));
        let topic = Topic::Unusable { skill: skill.name.clone(), deals_damage: is_scanned };
        all.push(Concern { steers: false, ..Concern::requirement(format!("{label} usable"), topic, usable, 1.0) });
        for figure in &skill.figures {
            let (damage, count) = skill.damage_metrics(figure);
            let is_dps = is_as_saved && !is_full_dps && figure.count <= 1.0 && damage == skill.metric(DPS);
            let name = format!("{label}'s {}damage", if figure.by_minion { "minion " } else { "" });
            let total = metric(damage) * metric(count);
            let applies = !is_dps && total.of(&build.stats) > least_damage.max(0.0);
            let concern = Concern::guard(name.clone(), Topic::Headline(name), total, MOSTLY);
            all.push(of_offence(Concern { applies, steers: is_scanned, ..concern }));
        }
        if is_scanned {
            let prizes = prized::OF_A_SKILL.iter().filter(|_| !is_as_saved);
            all.extend(prizes.map(|prize| of_offence(prized(prize, Some(skill), build))));
            let topic = Topic::Lost(format!("{label} fires its projectiles one after another, which slows clearing"));
            let spread = Concern::plain(&skill.metric("Spreads"), topic, 1.0);
            all.push(of_offence(Concern { applies: build.stat(&spread.name) > 0.0, steers: false, ..spread }));
        }
    }
    all.extend(of_costs(build, style, deals_damage));
    let feeds = style.damage.iter().filter_map(|one| style.feeds(one)).flat_map(|feeds| feeds.metrics);
    all.extend(feeds.map(|name| {
        let topic = Topic::Figure(format!("{name}, which feeds a trigger,"), LayerKind::Amount);
        of_offence(Concern {
            applies: build.stat(&name) > 0.0,
            ..Concern::guard(format!("feed {name}"), topic, metric(name), MOSTLY)
        })
    }));
    all
}

/// Each skill that can be paid for stays so. One that PoB counts as too dear already is paid for in some other way.
fn of_costs(build: &Readout, style: &Playstyle, deals_damage: impl Fn(&Skill) -> bool) -> Vec<Concern> {
    let mut all = Vec::new();
    for pool in &POOLS {
        let cost = |skill: &Skill| metric(skill.metric(&format!("{}Cost", pool.in_costs)));
        let available = pool.pays_from(build);
        let is_paid = |skill: &Skill| cost(skill).of(&build.stats) <= available.of(&build.stats).max(0.0);
        let paid = || style.in_use.iter().copied().filter(|skill| is_paid(skill));
        let dearest = paid().map(|skill| cost(skill).of(&build.stats)).fold(0.0, f64::max);
        all.extend(style.in_use.iter().map(|&skill| {
            let (now, label) = (cost(skill).of(&build.stats), &skill.label);
            let topic = Topic::Cost { skill: label.clone(), pool: pool.name };
            // What costs nothing can be used from an overdrawn pool too.
            let available = if now > 0.0 { available.clone() } else { available.clone().max(Quantity::Fixed(0.0)) };
            let concern =
                Concern::requirement(format!("{label}'s {} cost", pool.name), topic, available - cost(skill), 0.0);
            Concern { applies: is_paid(skill), steers: now > 0.0 && (now == dearest || deals_damage(skill)), ..concern }
        }));
    }
    all
}
