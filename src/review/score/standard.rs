//! The fight in which every build is scored, whatever its Configuration tab says.

use std::sync::Arc;

use serde_json::json;

use super::reference::Reference;
use crate::bridge;
use crate::bridge::review::ScoreSurvey;
use crate::evaluate::Study;
use crate::judge::Playstyle;
use crate::model::{
    CustomMod, DAMAGE_TYPES, DPS, Edit, Result, Revision, Stats, Tweak, Variant, log_ratio, max_hit, rounded, stat,
    union,
};

pub const IN_THE_STANDARD_FIGHT: &str = " in the standard fight";

pub struct Standard<'a> {
    /// The build without custom modifiers.
    pub study: Study<'a>,
    /// The build as its player has set it up.
    pub configured: Arc<Revision>,
    pub level: u32,
    pub survey: ScoreSurvey,
    pub enemy: &'static str,
    /// Custom modifiers that do not count.
    pub ignored_mods: usize,
    tweaks: Vec<Tweak>,
}

impl<'a> Standard<'a> {
    pub async fn of(given: &Study<'a>, configured: Arc<Revision>) -> Result<Self> {
        let lines = given.read(bridge::review::custom_mods()).await?;
        let removals: Vec<_> =
            lines.iter().map(|line| Edit::RemoveCustomMod(CustomMod::global(line.clone()))).collect();
        let study = given.after(&removals).await?;
        let (stage, reference) = (&given.revision.summary.stage, Reference::of(study.revision.game));
        let survey = study.read(bridge::review::survey(stage.level, reference.level)).await?;

        let (kind, enemy) =
            if stage.act.is_none() { ("Pinnacle", "a pinnacle boss") } else { ("Boss", "an ordinary boss") };
        let mut tweaks: Vec<_> = survey.assumed.iter().map(|key| Tweak::unset(key)).collect();
        tweaks.push(Tweak::Config { key: "enemyIsBoss".into(), value: Some(json!(kind)) });
        // With recovery on block, PoB finds some hit pools infinite.
        tweaks.push(Tweak::Config { key: "DisableEHPGainOnBlock".into(), value: Some(json!(true)) });
        let mut standard =
            Self { study, configured, level: stage.level, survey, enemy, ignored_mods: lines.len(), tweaks };
        let handicaps = standard.handicaps(lines).await?;
        standard.ignored_mods -= handicaps.len();
        standard.tweaks.push(Tweak::Mods { lines: handicaps });
        Ok(standard)
    }

    /// The standard fight, with these changes to the build.
    pub fn with(&self, changes: impl IntoIterator<Item = Tweak>) -> Variant {
        Variant::Probe(self.tweaks.iter().cloned().chain(changes).collect())
    }

    /// Words to follow a figure of the standard fight, unless the build as it is configured has the same.
    pub fn qualifier(&self, stats: &Stats, metrics: &[impl AsRef<str>]) -> &'static str {
        let differs = |name: &str| (stat(stats, name) - self.configured.stat(name)).abs() >= 0.5;
        if metrics.iter().any(|name| differs(name.as_ref())) { IN_THE_STANDARD_FIGHT } else { "" }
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

/// Imported characters often have an aura as their main skill. Then this chooses the leading damage skill.
pub fn choose_damage_skill(revision: &Revision) -> Option<Edit> {
    Playstyle::of(revision).lead_as_main().filter(|_| revision.stat(DPS) <= 0.0)
}
