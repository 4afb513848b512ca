//! Which skills of bosses a build survives, as it is configured and on its worst day.

use serde::Serialize;

use crate::bridge::review::BossSkill;
use crate::evaluate::Study;
use crate::model::{DAMAGE_TYPES, Game, Result, Stats, Tweak, Variant, on_the_worst_day, stat};

const HITS_TO_DIE: &str = "NumberOfDamagingHits";
const HIT_TAKEN: &str = "totalTakenHit";
/// In percent of a skill's range of damage.
const TOP_ROLL: u32 = 100;

#[derive(Default)]
pub struct Bosses {
    pub hits: Vec<BossHit>,
    pub over_time: Vec<BossDegeneration>,
    /// What the rows assume.
    pub note: &'static str,
    pub untried: usize,
}

/// At the top roll.
#[derive(Serialize)]
pub struct BossHit {
    pub name: String,
    pub survived: bool,
    damage_taken: f64,
    hits_to_die: f64,
    /// Only if more than one.
    hits_in_a_row: Option<u32>,
    uber_survived: Option<bool>,
    /// What is survived at PoB's usual roll, though not at the top one.
    pub survived_at_usual_roll: Option<&'static str>,
    #[serde(skip)]
    usual_day_survived: bool,
    worst_day_survived: bool,
    worst_day_damage_taken: f64,
    worst_day_uber_survived: Option<bool>,
}

#[derive(Serialize)]
pub struct BossDegeneration {
    name: String,
    damage_taken_per_s: f64,
    /// None where the regeneration outruns it.
    seconds_to_live: Option<f64>,
    worst_day_seconds_to_live: Option<f64>,
    outregenerated: Option<bool>,
}

struct Threat<'a> {
    name: &'a str,
    /// A choice of `enemyIsBoss`.
    enemy: &'static str,
    skill: Option<&'a BossSkill>,
}

impl<'a> Threat<'a> {
    fn of(skill: &'a BossSkill) -> Self {
        Self { name: &skill.name, enemy: "Pinnacle", skill: Some(skill) }
    }

    /// As it is, and in its uber version.
    fn probes(&self, in_force: &[Tweak], roll: Option<u32>) -> [Variant; 2] {
        [self.enemy, if self.enemy == "Boss" { self.enemy } else { "Uber" }].map(|enemy| {
            let hit = Tweak::EnemyHit { enemy: enemy.into(), skill: self.skill.map(|skill| skill.name.clone()), roll };
            Variant::Probe([in_force, &[hit]].concat())
        })
    }

    fn judge(&self, top: &[Option<Stats>], usual: &[Option<Stats>]) -> Option<BossHit> {
        let ([Some(top), Some(uber)], [Some(usual), Some(usual_uber)]) = (top, usual) else { return None };
        let hits = self.skill.map_or(1, |skill| skill.hits);
        let survives = |stats: &Stats| stat(stats, HITS_TO_DIE) > f64::from(hits);
        let survives_worst_day = |stats: &Stats| stat(stats, &on_the_worst_day(HITS_TO_DIE)) > f64::from(hits);
        let survived_at_usual_roll = match (survives(usual) && !survives(top), survives(usual_uber) && !survives(uber))
        {
            (true, true) => Some("both"),
            (true, false) => Some("the hit"),
            (false, true) => Some("the uber hit"),
            (false, false) => None,
        };
        let has_uber = self.enemy != "Boss";
        Some(BossHit {
            name: self.name.into(),
            survived: survives(top),
            damage_taken: stat(top, HIT_TAKEN),
            hits_to_die: stat(top, HITS_TO_DIE),
            hits_in_a_row: (hits > 1).then_some(hits),
            uber_survived: has_uber.then(|| survives(uber)),
            survived_at_usual_roll,
            usual_day_survived: survives(usual),
            worst_day_survived: survives_worst_day(top),
            worst_day_damage_taken: stat(top, &on_the_worst_day(HIT_TAKEN)),
            worst_day_uber_survived: has_uber.then(|| survives_worst_day(uber)),
        })
    }
}

fn on_both_days(metrics: &[String]) -> Vec<String> {
    metrics.iter().cloned().chain(metrics.iter().map(|name| on_the_worst_day(name))).collect()
}

fn metrics_of_degeneration() -> Vec<String> {
    let by_type = DAMAGE_TYPES.iter().flat_map(|kind| [format!("{kind}EnemyDegen"), format!("{kind}TotalPool")]);
    let whole = ["TotalDegen", "LifeRecoverable", "LifeRegenRecovery", "EnergyShieldRegenRecovery"];
    by_type.chain(whole.map(String::from)).collect()
}

/// From full pools. Life regenerates only once what shields it is gone.
fn seconds_to_live(figure: impl Fn(&str) -> f64) -> Option<f64> {
    let by_type = DAMAGE_TYPES.map(|kind| (figure(&format!("{kind}EnemyDegen")), figure(&format!("{kind}TotalPool"))));
    let taken = by_type.iter().filter(|(damage, _)| *damage > 0.0);
    let pool = taken.clone().map(|one| one.0).sum::<f64>() / taken.map(|(damage, pool)| damage / pool).sum::<f64>();
    let life = figure("LifeRecoverable").min(pool);
    let of_shield = figure("TotalDegen") - if pool > life { figure("EnergyShieldRegenRecovery") } else { 0.0 };
    let of_life = of_shield - figure("LifeRegenRecovery");
    (of_shield.min(of_life) > 0.0).then(|| (pool - life) / of_shield + life / of_life)
}

pub async fn face(study: &Study<'_>, skills: &[BossSkill], in_force: &[Tweak]) -> Result<Bosses> {
    let (mut hits, mut lasting) =
        (vec![Threat { name: "Map boss, usual hit", enemy: "Boss", skill: None }], Vec::new());
    // PoB2 still lists the first game's bosses, which nobody meets in the second.
    let note = if study.revision.game == Game::Poe2 {
        hits.push(Threat { name: "Pinnacle boss, usual hit", enemy: "Pinnacle", skill: None });
        "PoB has no skills of this game's bosses, only a usual hit for each kind of boss, without a top roll."
    } else {
        skills.iter().for_each(|skill| if skill.over_time { &mut lasting } else { &mut hits }.push(Threat::of(skill)));
        "Boss skills are judged at their top damage roll; a map boss's usual hit has only one in PoB. The seconds to live \
         are our figure: from full pools, with regeneration, and without leech, recharge or life flasks. PoB has no \
         damage over time for what follows a hit."
    };
    let measure = async |roll, metrics: &[String]| {
        let variants: Vec<_> = hits.iter().flat_map(|hit| hit.probes(in_force, roll)).collect();
        study.measure(&variants, metrics, &study.timed).await
    };
    let of_hits = [HITS_TO_DIE, HIT_TAKEN].map(String::from);
    let (top, usual) = (measure(Some(TOP_ROLL), &on_both_days(&of_hits)).await?, measure(None, &of_hits).await?);
    let rolls = top.chunks(2).zip(usual.chunks(2));
    let judged: Vec<_> = hits.iter().zip(rolls).filter_map(|(hit, (top, usual))| hit.judge(top, usual)).collect();

    let variants: Vec<_> = lasting.iter().map(|one| one.probes(in_force, Some(TOP_ROLL))[0].clone()).collect();
    let measured = study.measure(&variants, &on_both_days(&metrics_of_degeneration()), &study.timed).await?;
    let row = |(threat, stats): (&Threat, Option<Stats>)| {
        let stats = stats?;
        let usual = seconds_to_live(|name| stat(&stats, name));
        Some(BossDegeneration {
            name: threat.name.into(),
            damage_taken_per_s: DAMAGE_TYPES.iter().map(|kind| stat(&stats, &format!("{kind}EnemyDegen"))).sum(),
            seconds_to_live: usual,
            worst_day_seconds_to_live: seconds_to_live(|name| stat(&stats, &on_the_worst_day(name))),
            outregenerated: usual.is_none().then_some(true),
        })
    };
    let over_time: Vec<_> = lasting.iter().zip(measured).filter_map(row).collect();
    let untried = hits.len() + lasting.len() - judged.len() - over_time.len();
    Ok(Bosses { hits: judged, over_time, note, untried })
}

impl Bosses {
    /// At PoB's usual roll, at the top one, and on the worst day. Nothing if the time ran out before any was tried.
    pub fn survived(&self) -> Option<[usize; 3]> {
        let count = |survives: fn(&&BossHit) -> bool| self.hits.iter().filter(survives).count();
        let counts =
            [count(|hit| hit.usual_day_survived), count(|hit| hit.survived), count(|hit| hit.worst_day_survived)];
        (!self.hits.is_empty()).then_some(counts)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn hits_that_were_not_tried_are_not_counted_as_lethal() {
        assert_eq!(Bosses { untried: 9, ..Bosses::default() }.survived(), None);
    }

    #[test]
    fn life_regenerates_only_once_the_shield_is_gone() {
        let seconds = |damage: f64| {
            seconds_to_live(|name| match name {
                "FireEnemyDegen" | "TotalDegen" => damage,
                "FireTotalPool" => 5000.0,
                "LifeRecoverable" => 3000.0,
                "LifeRegenRecovery" => 400.0,
                "EnergyShieldRegenRecovery" => 100.0,
                _ => 0.0,
            })
        };
        assert_eq!(seconds(1100.0), Some(2000.0 / 1000.0 + 3000.0 / 600.0));
        assert_eq!((seconds(500.0), seconds(0.0)), (None, None));
    }
}
