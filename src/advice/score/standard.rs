//! The fight in which every build is scored, whatever its Configuration tab says.

use std::sync::Arc;

use serde::Deserialize;
use serde_json::json;

use super::reference::Reference;
use crate::advice::costs::{max_hit, stat};
use crate::advice::objective::{log_ratio, rounded};
use crate::advice::study::{Study, union};
use crate::evaluate::{Tweak, Variant};
use crate::model::{CustomMod, DAMAGE_TYPES, DPS, Edit, Points, Result, Revision, SetMainSkill, Stats};

/// Maps begin here. Below it, the enemy is an ordinary boss of the character's level.
const PINNACLE_FROM: u32 = 68;

/// What `advise.survey.describe` returns.
#[derive(Deserialize)]
pub struct Survey {
    pub level: u32,
    pub life_growth: f64,
    pub damage_growth: f64,
    pub points: Points,
    /// The config keys that the standard fight clears.
    assumed: Vec<String>,
    pub unsourced: Vec<String>,
    pub passives: Vec<u32>,
    /// Each piece of gear as its bare base.
    pub bases: Vec<Tweak>,
    pub empty_slots: Vec<String>,
    pub supports: u32,
}

#[derive(Deserialize)]
struct Skill {
    name: String,
    group: u32,
    skill: u32,
}

pub struct Standard<'a> {
    /// The build without custom modifiers.
    pub study: Study<'a>,
    pub survey: Survey,
    pub enemy: &'static str,
    /// Custom modifiers that do not count.
    pub ignored_mods: usize,
    tweaks: Vec<Tweak>,
}

impl<'a> Standard<'a> {
    pub async fn of(given: &Study<'a>) -> Result<Self> {
        let lines: Vec<String> = given.read("advise.survey.custom_mods", ()).await?;
        let removals: Vec<_> =
            lines.iter().map(|line| Edit::RemoveCustomMod(CustomMod::global(line.clone()))).collect();
        let study = after(given, &removals).await?;
        let reference_level = Reference::of(study.revision.game).level;
        let survey: Survey =
            study.read("advise.survey.describe", json!({ "reference_level": reference_level })).await?;

        let (kind, enemy) =
            if survey.level >= PINNACLE_FROM { ("Pinnacle", "a pinnacle boss") } else { ("Boss", "an ordinary boss") };
        let mut tweaks: Vec<_> =
            survey.assumed.iter().map(|key| Tweak::Config { key: key.clone(), value: None }).collect();
        tweaks.push(Tweak::Config { key: "enemyIsBoss".into(), value: Some(json!(kind)) });
        // With recovery on block, PoB finds some hit pools infinite.
        tweaks.push(Tweak::Config { key: "DisableEHPGainOnBlock".into(), value: Some(json!(true)) });
        let mut standard = Self { study, survey, enemy, ignored_mods: lines.len(), tweaks };
        let handicaps = standard.handicaps(lines).await?;
        standard.ignored_mods -= handicaps.len();
        standard.tweaks.push(Tweak::Mods { lines: handicaps });
        Ok(standard)
    }

    /// The standard fight, with these changes to the build.
    pub fn with(&self, changes: impl IntoIterator<Item = Tweak>) -> Variant {
        Variant::Probe(self.tweaks.iter().cloned().chain(changes).collect())
    }

    /// The custom modifiers that only do harm. Nobody writes those to look better, so they count.
    async fn handicaps(&self, lines: Vec<String>) -> Result<Vec<String>> {
        if lines.is_empty() {
            return Ok(lines);
        }
        let resistances = DAMAGE_TYPES.map(|kind| format!("{kind}ResistTotal"));
        let metrics =
            union([DPS.into(), "TotalEHP".into()].into_iter().chain(DAMAGE_TYPES.map(max_hit)).chain(resistances));
        let without = self.study.measure_one(self.with([]), &metrics).await?;
        let variants: Vec<_> =
            lines.iter().map(|line| self.with([Tweak::Mods { lines: vec![line.clone()] }])).collect();
        let measured = self.study.measure(&variants, &metrics, &self.study.job).await?;
        let only_harms = |with: &Stats| {
            let changes = || metrics.iter().map(|name| rounded(log_ratio(stat(&without, name), stat(with, name))));
            changes().any(|change| change < 0) && changes().all(|change| change <= 0)
        };
        let harmful = lines.into_iter().zip(measured).filter(|(_, stats)| stats.as_ref().is_some_and(only_harms));
        Ok(harmful.map(|(line, _)| line).collect())
    }
}

/// The study of the build as these edits would leave it.
pub async fn after<'a>(study: &Study<'a>, edits: &[Edit]) -> Result<Study<'a>> {
    let revision: Arc<Revision> = study.workspace.preview(&study.revision, edits, &study.job).await?.after;
    Ok(Study { revision, ..study.clone() })
}

/// Imported characters often have an aura as their main skill. Then this chooses the one with the most damage.
pub async fn choose_damage_skill(study: &Study<'_>) -> Result<Option<Edit>> {
    if study.revision.stat(DPS) > 0.0 {
        return Ok(None);
    }
    let skills: Vec<Skill> = study.read("analyse.skills.list", ()).await?;
    let as_main = |one: &Skill| Variant::Probe(vec![Tweak::MainSkill { group: one.group, skill: one.skill }]);
    let metrics = ["CombinedDPS", "Minion.CombinedDPS"].map(String::from);
    let measured = study.measure(&skills.iter().map(as_main).collect::<Vec<_>>(), &metrics, &study.job).await?;
    let damage = measured.iter().map(|stats| stats.iter().flat_map(Stats::values).copied().fold(0.0, f64::max));
    let best = skills.into_iter().zip(damage).filter(|(_, dps)| *dps > 0.0).min_by_key(|(_, dps)| -rounded(dps.ln()));
    Ok(best.map(|(Skill { name, group, .. }, _)| {
        Edit::SetMainSkill(SetMainSkill { skill: Some(name), group: Some(group.to_string()), ..Default::default() })
    }))
}
