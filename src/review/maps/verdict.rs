//! Whether a modifier stops a build, from PoB's figures before and after it.

use serde::Serialize;

use super::catalogue::Damage;
use crate::bridge::review::Reflection;
use crate::judge::{Depth, Finding, Judge, Topic};
use crate::model::{DAMAGE_TYPES, DPS, EHP, Metric, Move, Stats, change_percent, max_hit, stat, union};

const RECOVERY: [&str; 4] =
    ["LifeRegenRecovery", "LifeLeechGainRate", "EnergyShieldRegenRecovery", "EnergyShieldLeechGainRate"];
const MANA_INCOME: [&str; 2] = ["ManaRegenRecovery", "ManaLeechGainRate"];
const OTHERS: [&str; 5] = ["EHPSurvivalTime", "ManaPerSecondCost", "TotalNetRegen", "EnergyShieldRecharge", "Life"];
/// In percent, of DPS, the effective hit pool or a max hit.
const DANGEROUS_LOSS: f64 = 15.0;
const CRIPPLING_LOSS: f64 = 85.0;
/// A build that recovers less of its pool a second than this lives on flasks or recharge.
const RELIED_ON: f64 = 0.05;
/// A reflected hit of less than this share of the pool is survived.
const SMALL_HIT: f64 = 0.05;

/// Worst first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    Stops,
    Dangerous,
    Minor,
    /// PoB's figures do not change.
    NoEffect,
}

pub fn metrics(judge: &Judge) -> Vec<String> {
    let judged = judge.metrics(Depth::Character).map(|(_, name)| name);
    union(
        judged
            .chain([DPS, EHP, "NetLifeRegen", "LifeUnreserved", "EnergyShield"])
            .chain(RECOVERY)
            .chain(MANA_INCOME)
            .chain(OTHERS),
    )
}

fn total(stats: &Stats, names: &[&str]) -> f64 {
    names.iter().map(|name| stat(stats, name)).sum()
}

fn pool(stats: &Stats) -> f64 {
    total(stats, &["LifeUnreserved", "EnergyShield"])
}

/// The verdict on a change, with its reasons.
pub fn judge(judge: &Judge, before: &Stats, after: &Stats) -> (Verdict, Vec<String>) {
    let value = |(metric, name): (Metric, &str)| match after.get(name) {
        Some(value) if *value != stat(before, name) => *value,
        _ => judge.now()[metric.index()],
    };
    let mut costs = judge.verdict(&judge.metrics(Depth::Everything).map(value).collect::<Vec<_>>(), &Move::default());
    let loss = |metric: &str| -change_percent(stat(before, metric), stat(after, metric)).unwrap_or_default();
    let hits = DAMAGE_TYPES.map(|kind| loss(&max_hit(kind)));
    let worst_loss = hits.into_iter().chain([loss(DPS), loss("TotalEHP")]).fold(0.0, f64::max);
    let mut findings = vec![(Verdict::NoEffect, None)];
    findings.extend((worst_loss >= DANGEROUS_LOSS).then_some((Verdict::Dangerous, None)));
    findings.extend((loss(DPS) >= CRIPPLING_LOSS).then_some((Verdict::Stops, None)));

    let net = (stat(before, "TotalNetRegen"), stat(after, "TotalNetRegen"));
    let burns = |metric| stat(before, metric) >= 0.0 && stat(after, metric) < -pool(before) * 0.01;
    if burns("NetLifeRegen") || burns("TotalNetRegen") {
        let leeches_more = total(after, &["LifeLeechGainRate", "EnergyShieldLeechGainRate"]) > -net.1;
        let (verdict, when) =
            if leeches_more { (Verdict::Dangerous, " unless it leeches") } else { (Verdict::Stops, "") };
        let reason = format!("its own degeneration wins{when}: net regeneration {:.0} to {:.0} a second", net.0, net.1);
        findings.push((verdict, Some(reason)));
    }
    let recovery = (total(before, &RECOVERY), total(after, &RECOVERY));
    if recovery.0 > pool(before) * RELIED_ON && recovery.1 < recovery.0 * 0.5 {
        let recharges = stat(after, "EnergyShieldRecharge") > pool(before) * RELIED_ON * 2.0;
        let is_gone = recovery.1 < pool(before) * RELIED_ON && recovery.1 < recovery.0 * 0.25 && !recharges;
        let reason = format!("regeneration and leech {:.0} to {:.0} a second", recovery.0, recovery.1);
        findings.push((if is_gone { Verdict::Stops } else { Verdict::Dangerous }, Some(reason)));
    }
    let (income, spent) = ((total(before, &MANA_INCOME), total(after, &MANA_INCOME)), stat(after, "ManaPerSecondCost"));
    if income.1 < spent.min(income.0) * 0.5 {
        // Where the income never came near the cost, flasks or something that PoB does not count pay for the skill.
        let verdict =
            if income.0 >= spent * 0.5 && income.1 < spent * 0.25 { Verdict::Stops } else { Verdict::Dangerous };
        findings.push((verdict, Some(format!("mana: spends {spent:.0} a second and gets {:.0}", income.1))));
    }
    let is_grave = |finding: &Finding| match &finding.topic {
        Topic::Resistance(kind) => *kind != "Chaos" && stat(after, &format!("Missing{kind}Resist")) > 0.0,
        Topic::Sustain(pool) => *pool != "mana" && finding.after < 0.5 * finding.before.min(1.0),
        topic => matches!(topic, Topic::Attribute(_) | Topic::Reservation(_) | Topic::Cost { .. }),
    };
    costs.breaches.retain(|breach| breach.floor().is_some_and(is_grave));
    findings.extend(costs.breaks().into_iter().map(|reason| (Verdict::Dangerous, Some(reason))));
    findings.extend(costs.worse().into_iter().map(|reason| (Verdict::Minor, Some(reason))));
    let sooner = loss("EHPSurvivalTime");
    findings.extend(
        (sooner > loss("TotalEHP").max(0.0) + 1.0)
            .then(|| (Verdict::Minor, Some(format!("time to die -{sooner:.0}%")))),
    );
    findings.sort_by_key(|finding| finding.0);
    (findings[0].0, findings.into_iter().filter_map(|finding| finding.1).collect())
}

impl Reflection {
    /// `percent` of each hit comes back, or without it a fixed amount.
    pub fn judge(&self, damage: Damage, percent: Option<f64>, stats: &Stats) -> (Verdict, String) {
        let (dealt, name) = match damage {
            Damage::Physical => (&self.physical, "physical"),
            Damage::Elemental => (&self.elemental, "elemental"),
        };
        let Some(target) = &self.reflected_to else {
            return (Verdict::NoEffect, "nothing is reflected from traps and mines".into());
        };
        if dealt.hit == 0.0 {
            return (Verdict::NoEffect, format!("the main skill's hits deal no {name} damage"));
        } else if dealt.immune {
            return (Verdict::NoEffect, format!("immune to reflected {name} damage"));
        }
        let verdict = match percent {
            Some(percent) if dealt.hit * percent / 100.0 < pool(stats) * SMALL_HIT => Verdict::Minor,
            Some(_) if target != "totems" => Verdict::Stops,
            _ => Verdict::Dangerous,
        };
        let harm = match percent {
            Some(_) => format!("hits of {:.0} {name} damage are reflected to the {target}", dealt.hit),
            None => format!("{name} hits bring a fixed amount of damage back to the {target}"),
        };
        (verdict, format!("{harm}, which PoB does not calculate"))
    }
}
