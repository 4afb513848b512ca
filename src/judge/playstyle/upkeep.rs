//! What a second of play costs, against what comes back.

use super::DamageSkill;
use crate::judge::quantity::{Quantity, metric};
use crate::model::{Readout, Skill, Usage};

pub const POOLS: [Pool; 3] = [
    Pool { name: "mana", in_costs: "Mana", elsewhere: "Mana", available: "ManaUnreserved" },
    Pool { name: "life", in_costs: "Life", elsewhere: "Life", available: "LifeUnreserved" },
    Pool { name: "energy shield", in_costs: "ES", elsewhere: "EnergyShield", available: "EnergyShield" },
];
/// Hardly a fight goes on for longer without a pause.
const LONGEST_FIGHT_S: f64 = 60.0;

/// What skills are paid from, with PoB's names for it.
pub struct Pool {
    pub name: &'static str,
    pub in_costs: &'static str,
    elsewhere: &'static str,
    available: &'static str,
}

pub struct Upkeep<'a> {
    pub pool: &'static str,
    /// The skills that are paid for, the one used by hand first.
    pub skills: Vec<&'a Skill>,
    pub cost_per_s: f64,
    /// Regeneration, leech and gain on hit. PoB has no rate for flasks or kills.
    pub returns_per_s: f64,
    /// What is not reserved.
    pub available: f64,
}

impl Pool {
    /// All that one use of a skill can draw on.
    pub fn pays_from(&self, build: &Readout) -> Quantity {
        let has_shield = self.in_costs == "Mana" && build.stat("EnergyShieldProtectsMana") > 0.0;
        Quantity::sum([metric(self.available)].into_iter().chain(has_shield.then(|| metric("EnergyShield"))))
    }
}

impl Upkeep<'_> {
    /// After how many seconds of use without a pause the pool is empty, if a fight can last that long.
    pub fn dry_after_s(&self) -> Option<f64> {
        let loss = self.cost_per_s - self.returns_per_s;
        Some(self.available / loss).filter(|&seconds| loss > 0.0 && seconds > 0.0 && seconds <= LONGEST_FIGHT_S)
    }

    pub fn warning(&self) -> Option<String> {
        let Self { pool, skills, cost_per_s, returns_per_s, available } = self;
        let (seconds, names) = (self.dry_after_s()?, skills.iter().map(|skill| skill.label.as_str()));
        Some(format!(
            "The {pool} runs dry after {seconds:.1} s: using {} costs {cost_per_s:.0} a second, {returns_per_s:.0} \
             returns, and {available:.0} is there to spend. Flasks and kills are not counted.",
            names.collect::<Vec<_>>().join(" and ")
        ))
    }
}

/// Play is one skill used over and over, the main one if it can be, beside the damage skills that last or are
/// triggered. Without a rate for its trigger, a skill counts only as the main one, at the rate that PoB shows.
pub fn played<'a>(build: &'a Readout, damage: &[DamageSkill<'a>]) -> Vec<&'a Skill> {
    let own = || damage.iter().filter(|one| !one.figure.by_minion).map(|one| one.skill);
    let main = build.skills.iter().filter(|skill| skill.is_main && skill.role.is_none());
    let repeated = main.chain(own()).find(|skill| skill.usage == Usage::Repeated);
    let beside = own().filter(|skill| match skill.usage {
        Usage::Lasting => true,
        Usage::Triggered => skill.unrated_trigger.is_none() || skill.is_main,
        Usage::Repeated | Usage::Summoned => false,
    });
    repeated.into_iter().chain(beside).collect()
}

fn cost(pool: &Pool, skill: &Skill) -> Quantity {
    let own = |stat: &str| metric(skill.metric(&format!("{}{stat}", pool.in_costs)));
    match skill.usage {
        Usage::Lasting => own("PerSecondCost").min(own("Cost") / metric(skill.metric("Duration"))),
        _ => own("PerSecondCost"),
    }
}

/// What a second of play costs of a pool, and what returns.
pub fn sustain(pool: &Pool, build: &Readout, played: &[&Skill]) -> (Quantity, Quantity) {
    let name = pool.elsewhere;
    let leech = |skill: &&Skill| {
        let own = |stat: &str| metric(skill.metric(&format!("{name}{stat}")));
        own("LeechGainRate").max(own("LeechGainPerHit") * metric(skill.metric("Speed")))
    };
    // Spending energy shield in mana's place does not stop its recharge.
    let recharges = name == "EnergyShield" && build.stat("EnergyShieldProtectsMana") > 0.0;
    let returns = [
        Some(metric(format!("{name}RegenRecovery")).max(Quantity::Fixed(0.0))),
        recharges.then(|| metric("EnergyShieldRecharge")),
        // Leech has one cap, which the strongest skill fills first.
        played.iter().map(leech).reduce(Quantity::max),
    ];
    (Quantity::sum(played.iter().map(|skill| cost(pool, skill))), Quantity::sum(returns.into_iter().flatten()))
}

pub fn read<'a>(build: &Readout, played: &[&'a Skill]) -> Vec<Upkeep<'a>> {
    let upkeep = |pool: &Pool| {
        let skills: Vec<_> = played.iter().copied().filter(|skill| cost(pool, skill).of(&build.stats) > 0.0).collect();
        let (cost, returns) = sustain(pool, build, played);
        let (cost_per_s, returns_per_s) = (cost.of(&build.stats), returns.of(&build.stats));
        let available = build.stat(pool.available);
        (!skills.is_empty()).then_some(Upkeep { pool: pool.name, skills, cost_per_s, returns_per_s, available })
    };
    POOLS.iter().filter_map(upkeep).collect()
}
