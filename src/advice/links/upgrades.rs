//! Higher levels and quality for the gems that a link has.

use super::upkeep::{self, Upkeep};
use super::{Link, Socketed};
use crate::advice::objective::{Objective, rounded};
use crate::advice::ranking::score;
use crate::advice::study::{Study, union};
use crate::evaluate::{Tweak, Variant};
use crate::model::{Edit, Result, SetGem};

#[derive(Clone)]
pub struct Upgrade {
    group: u32,
    pub index: u32,
    name: String,
    pub level: Option<u32>,
    pub quality: Option<u32>,
}

impl Upgrade {
    pub fn tweak(&self) -> Tweak {
        let Self { group, index, level, quality, .. } = *self;
        Tweak::Gem { group, index: Some(index), gem: None, level, quality, enabled: None }
    }

    pub fn edit(&self) -> Edit {
        let (group, gem) = (Some(self.group.to_string()), self.index.to_string());
        Edit::SetGem(SetGem { group, gem, level: self.level, quality: self.quality, ..SetGem::default() })
    }

    /// Such as `Arc to level 20 and 20% quality`.
    pub fn label(&self) -> String {
        let parts = [self.level.map(|level| format!("level {level}")), self.quality.map(|q| format!("{q}% quality"))];
        format!("{} to {}", self.name, parts.into_iter().flatten().collect::<Vec<_>>().join(" and "))
    }
}

/// Levels and quality apart, as a level can cost more than it gives. A trigger's level is chosen on purpose.
fn possible(group: u32, gem: &Socketed) -> impl Iterator<Item = Upgrade> {
    let none = Upgrade { group, index: gem.index, name: gem.name.clone(), level: None, quality: None };
    let level =
        (gem.best_level > gem.level && !gem.fixed).then(|| Upgrade { level: Some(gem.best_level), ..none.clone() });
    let quality = (gem.best_quality > gem.quality).then_some(Upgrade { quality: Some(gem.best_quality), ..none });
    level.into_iter().chain(quality)
}

/// Those that raise the objective and together leave the link playable, one for each gem.
pub async fn worthwhile(study: &Study<'_>, link: &Link, objective: &Objective) -> Result<Vec<Upgrade>> {
    let Some(group) = link.group else { return Ok(Vec::new()) };
    let all: Vec<_> = link.gems.iter().flat_map(|gem| possible(group, gem)).collect();
    if all.is_empty() {
        return Ok(all);
    }
    let metrics = union([objective.metrics(), upkeep::quick_metrics()].concat());
    let (base, upkeep) =
        (score(objective, &study.baseline(&metrics).await?), Upkeep { link, before: &study.revision.stats });
    let alone: Vec<_> = all.iter().map(|upgrade| Variant::Probe(vec![upgrade.tweak()])).collect();
    let measured = study.measure(&alone, &metrics, &study.job).await?;
    let gain = |(upgrade, stats): (Upgrade, Option<_>)| {
        let stats = stats.filter(|stats| upkeep.obstacle(stats, 0).is_none())?;
        Some((rounded(score(objective, &stats) - base), upgrade)).filter(|(gain, _)| *gain > 0)
    };
    let mut gains: Vec<_> = all.into_iter().zip(measured).filter_map(gain).collect();
    gains.sort_by_key(|(gain, _)| -gain);
    while gains.len() > 1 {
        let together = Variant::Probe(gains.iter().map(|(_, upgrade)| upgrade.tweak()).collect());
        if upkeep.obstacle(&study.measure_one(together, &metrics).await?, 0).is_none() {
            break;
        }
        gains.pop();
    }

    let mut merged: Vec<Upgrade> = Vec::new();
    for (_, upgrade) in gains {
        match merged.iter_mut().find(|other| other.index == upgrade.index) {
            Some(other) => {
                (other.level, other.quality) = (other.level.or(upgrade.level), other.quality.or(upgrade.quality))
            }
            None => merged.push(upgrade),
        }
    }
    Ok(merged)
}
