//! Which hits of bosses a build survives.

use serde::Serialize;

use super::Judgement;
use crate::bridge::review::BossSkill;
use crate::evaluate::Study;
use crate::model::{Game, Result, Stats, Tweak, Variant, stat};

const HITS_TO_DIE: &str = "NumberOfDamagingHits";
const HIT_TAKEN: &str = "totalTakenHit";
/// In percent of a skill's range of damage.
const TOP_ROLL: u32 = 100;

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
}

struct Hit<'a> {
    name: &'a str,
    /// A choice of `enemyIsBoss`.
    enemy: &'static str,
    skill: Option<&'a BossSkill>,
}

impl Hit<'_> {
    /// At the top roll and then the usual one, each as it is and in its uber version.
    fn probes(&self, in_force: &[Tweak]) -> [Variant; 4] {
        let uber = if self.enemy == "Boss" { self.enemy } else { "Uber" };
        [(self.enemy, Some(TOP_ROLL)), (uber, Some(TOP_ROLL)), (self.enemy, None), (uber, None)].map(|(enemy, roll)| {
            let hit = Tweak::EnemyHit { enemy: enemy.into(), skill: self.skill.map(|skill| skill.name.clone()), roll };
            Variant::Probe([in_force, &[hit]].concat())
        })
    }

    fn judge(&self, measured: &[Option<Stats>]) -> Option<BossHit> {
        let [Some(top), Some(uber), Some(usual), Some(usual_uber)] = measured else { return None };
        let hits = self.skill.map_or(1, |skill| skill.hits);
        let survives = |stats: &Stats| stat(stats, HITS_TO_DIE) > f64::from(hits);
        let survived_at_usual_roll = match (survives(usual) && !survives(top), survives(usual_uber) && !survives(uber))
        {
            (true, true) => Some("both"),
            (true, false) => Some("the hit"),
            (false, true) => Some("the uber hit"),
            (false, false) => None,
        };
        Some(BossHit {
            name: self.name.into(),
            survived: survives(top),
            damage_taken: stat(top, HIT_TAKEN),
            hits_to_die: stat(top, HITS_TO_DIE),
            hits_in_a_row: (hits > 1).then_some(hits),
            uber_survived: (self.enemy != "Boss").then(|| survives(uber)),
            survived_at_usual_roll,
        })
    }
}

impl Judgement {
    pub(super) async fn try_bosses(
        &mut self,
        study: &Study<'_>,
        skills: &[BossSkill],
        in_force: &[Tweak],
    ) -> Result<()> {
        let mut hits = vec![Hit { name: "Map boss, usual hit", enemy: "Boss", skill: None }];
        // PoB2 still lists the first game's bosses, which nobody meets in the second.
        if study.revision.game == Game::Poe2 {
            hits.push(Hit { name: "Pinnacle boss, usual hit", enemy: "Pinnacle", skill: None });
            self.notes.push(
                "PoB has no skills of this game's bosses, only a usual hit for each kind of boss, without a top roll."
                    .into(),
            );
        } else {
            let (lasting, hitting): (Vec<_>, Vec<_>) = skills.iter().partition(|skill| skill.over_time);
            hits.extend(hitting.iter().map(|&skill| Hit { name: &skill.name, enemy: "Pinnacle", skill: Some(skill) }));
            let lasting: Vec<_> = lasting.iter().map(|skill| &*skill.name).collect();
            self.notes.push(format!(
                "Boss skills are judged at their top damage roll; a map boss's usual hit has only one in PoB. Damage \
                 over time is not judged, whether it follows a hit or is all of a skill: {}.",
                lasting.join(", ")
            ));
        }
        let variants: Vec<_> = hits.iter().flat_map(|hit| hit.probes(in_force)).collect();
        let measured = study.measure(&variants, &[HITS_TO_DIE, HIT_TAKEN].map(String::from), &study.timed).await?;
        for (hit, measured) in hits.iter().zip(measured.chunks(4)) {
            match hit.judge(measured) {
                Some(judged) => self.bosses.push(judged),
                None => self.untried += 1,
            }
        }
        Ok(())
    }
}
