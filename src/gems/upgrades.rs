//! Higher levels and quality for the gems that a link has.

use crate::bridge::gems::{Link, Socketed};
use crate::evaluate::Study;
use crate::judge::{Depth, Judge};
use crate::model::{Edit, Move, Result, SetGem, Tweak, rounded};
use crate::search::Estimator;

#[derive(Clone)]
pub struct Upgrade {
    group: u32,
    pub index: u32,
    name: String,
    pub level: Option<u32>,
    pub quality: Option<u32>,
}

impl Upgrade {
    pub fn add_to(&self, change: &mut Move) {
        let Self { group, index, level, quality, .. } = *self;
        change.probe.push(Tweak::Gem { group, index: Some(index), gem: None, level, quality, enabled: None });
        let (group, gem) = (Some(group.to_string()), index.to_string());
        change.edits.push(Edit::SetGem(SetGem { group, gem, level, quality, ..SetGem::default() }));
    }

    /// Such as `Arc to level 20 and 20% quality`.
    pub fn label(&self) -> String {
        let parts = [self.level.map(|level| format!("level {level}")), self.quality.map(|q| format!("{q}% quality"))];
        format!("{} to {}", self.name, parts.into_iter().flatten().collect::<Vec<_>>().join(" and "))
    }
}

/// All of them as one move.
pub fn together(upgrades: &[Upgrade]) -> Move {
    let mut change =
        Move { name: upgrades.iter().map(Upgrade::label).collect::<Vec<_>>().join(", "), ..Move::default() };
    upgrades.iter().for_each(|upgrade| upgrade.add_to(&mut change));
    change
}

/// Levels and quality apart, as a level can cost more than it gives. A trigger's level is chosen on purpose.
fn possible(group: u32, gem: &Socketed) -> impl Iterator<Item = Upgrade> {
    let none = Upgrade { group, index: gem.index, name: gem.name.clone(), level: None, quality: None };
    let level = (gem.best_level > gem.level && gem.fixed.is_none())
        .then(|| Upgrade { level: Some(gem.best_level), ..none.clone() });
    let quality = (gem.best_quality > gem.quality).then_some(Upgrade { quality: Some(gem.best_quality), ..none });
    level.into_iter().chain(quality)
}

/// Those that raise the objective and are safe together, one for each gem.
pub async fn worthwhile(study: &Study<'_>, link: &Link, judge: &Judge) -> Result<Vec<Upgrade>> {
    let Some(group) = link.group else { return Ok(Vec::new()) };
    let worths = async |sets: Vec<&[Upgrade]>| {
        let variants: Vec<_> = sets.into_iter().map(|set| together(set).variant()).collect();
        let outcomes = study.estimate(judge, Depth::Offence, &variants, f64::INFINITY).await?;
        let standings = outcomes.iter().map(|outcome| outcome.values().map(|values| judge.standing(values)));
        Result::Ok(
            standings.map(|one| one.filter(|one| one.holds()).map_or(0, |one| rounded(one.worth))).collect::<Vec<_>>(),
        )
    };
    let all: Vec<_> = link.gems.iter().flat_map(|gem| possible(group, gem)).collect();
    let mut gains: Vec<_> =
        worths(all.chunks(1).collect()).await?.into_iter().zip(all).filter(|one| one.0 > 0).collect();
    gains.sort_by_key(|(gain, _)| -gain);
    let mut chosen: Vec<_> = gains.into_iter().map(|(_, upgrade)| upgrade).collect();
    while chosen.len() > 1 && worths(vec![&chosen]).await?[0] <= 0 {
        chosen.pop();
    }

    let mut merged: Vec<Upgrade> = Vec::new();
    for upgrade in chosen {
        match merged.iter_mut().find(|other| other.index == upgrade.index) {
            Some(other) => {
                (other.level, other.quality) = (other.level.or(upgrade.level), other.quality.or(upgrade.quality))
            }
            None => merged.push(upgrade),
        }
    }
    Ok(merged)
}
