//! What a second of play costs, against what comes back.

use super::DamageSkill;
use crate::model::{Revision, Skill, Usage};

/// Each pool's name, PoB's name for it in costs, and PoB's name for it elsewhere.
const POOLS: [(&str, &str, &str); 3] =
    [("mana", "Mana", "Mana"), ("life", "Life", "Life"), ("energy shield", "ES", "EnergyShield")];
/// Hardly a fight goes on for longer without a pause.
const LONGEST_FIGHT_S: f64 = 60.0;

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
pub fn played<'a>(revision: &'a Revision, damage: &[DamageSkill<'a>]) -> Vec<&'a Skill> {
    let own = || damage.iter().filter(|one| !one.figure.by_minion).map(|one| one.skill);
    let main = revision.skills.iter().filter(|skill| skill.is_main && skill.role.is_none());
    let repeated = main.chain(own()).find(|skill| skill.usage == Usage::Repeated);
    let beside = own().filter(|skill| match skill.usage {
        Usage::Lasting => true,
        Usage::Triggered => skill.unrated_trigger.is_none() || skill.is_main,
        Usage::Repeated | Usage::Summoned => false,
    });
    repeated.into_iter().chain(beside).collect()
}

pub fn read<'a>(revision: &Revision, played: &[&'a Skill]) -> Vec<Upkeep<'a>> {
    let upkeep = |(pool, in_costs, name): (&'static str, &str, &str)| {
        let stat = |skill: &Skill, stat: &str| revision.stat(&skill.metric(stat));
        let cost = |skill: &Skill| {
            let repeated = stat(skill, &format!("{in_costs}PerSecondCost"));
            let once_a_duration = stat(skill, &format!("{in_costs}Cost")) / stat(skill, "Duration");
            if skill.usage == Usage::Lasting { repeated.min(once_a_duration) } else { repeated }
        };
        let leech = |skill: &&Skill| {
            let per_hit = stat(skill, &format!("{name}LeechGainPerHit"));
            stat(skill, &format!("{name}LeechGainRate")).max(per_hit * stat(skill, "Speed"))
        };
        // Spending energy shield in mana's place does not stop its recharge.
        let recharges = name == "EnergyShield" && revision.stat("EnergyShieldProtectsMana") > 0.0;
        let recharge = if recharges { revision.stat("EnergyShieldRecharge") } else { 0.0 };
        let regeneration = revision.stat(&format!("{name}RegenRecovery")).max(0.0);
        let skills: Vec<_> = played.iter().copied().filter(|skill| cost(skill) > 0.0).collect();
        (!skills.is_empty()).then(|| Upkeep {
            pool,
            cost_per_s: skills.iter().map(|skill| cost(skill)).sum(),
            // Leech has one cap, which the strongest skill fills first.
            returns_per_s: regeneration + recharge + played.iter().map(leech).fold(0.0, f64::max),
            available: revision.stats.get(&format!("{name}Unreserved")).copied().unwrap_or(revision.stat(name)),
            skills,
        })
    };
    POOLS.into_iter().filter_map(upkeep).collect()
}
