//! Higher levels and quality for the gems that a build has.

use crate::bridge;
use crate::bridge::gems::{Link, Socketed, Wanted};
use crate::evaluate::Study;
use crate::judge::{Depth, Judge};
use crate::means::Means;
use crate::model::{Details, Edit, Grade, Move, Result, SetGem, Tweak, Ware, rounded};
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
        change.buys.extend(self.ware());
        change.edits.push(Edit::SetGem(SetGem { group, gem, level, quality, ..SetGem::default() }));
    }

    /// A level costs only time.
    fn ware(&self) -> Option<Ware> {
        self.quality.map(|_| Ware::Craft { grade: Grade::Starter })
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

/// Each level, quality and corruption of each gem, as a move of its own.
pub async fn of_every_gem(study: &Study<'_>, max_level: Option<u32>) -> Result<Vec<Move>> {
    let mut moves = Vec::new();
    for group in study.read(bridge::character::profile()).await?.groups.iter().map(|group| group.index) {
        let wanted = Wanted { group: Some(group.to_string()), max_level, present_only: true, ..Wanted::default() };
        let Some(link) = study.read(bridge::gems::link(&wanted)).await? else { continue };
        for gem in &link.gems {
            let row = |upgrade: Upgrade, how: &str, buys: Option<Ware>| {
                let replaces = Some(format!("{}/{} in group {group}, {}", gem.level, gem.quality, link.name));
                let (mut change, how) = (together(&[upgrade]), Some(how.to_owned()));
                change.buys = buys.map_or(change.buys, |ware| vec![ware]);
                Move {
                    id: format!("{group} {}", change.name),
                    details: Details { how, replaces, ..Details::default() },
                    ..change
                }
            };
            let how = |upgrade: &Upgrade| if upgrade.level.is_some() { "level it" } else { "Gemcutter's Prisms" };
            moves.extend(possible(group, gem).map(|upgrade| row(upgrade.clone(), how(&upgrade), None)));
            // A corruption is a gamble, so the gem is usually bought.
            let special = || Some(Ware::Special { of: gem.ware.clone().into() });
            for upgrade in corrupted(group, gem) {
                let mut change = row(upgrade, "buy it corrupted, or gamble with a Vaal Orb", special());
                change.buys.push(Ware::Craft { grade: Grade::Modest });
                moves.push(change);
            }
        }
    }
    Ok(moves)
}

fn corrupted(group: u32, gem: &Socketed) -> impl Iterator<Item = Upgrade> {
    let none = Upgrade { group, index: gem.index, name: gem.name.clone(), level: None, quality: None };
    let level = gem.corrupted_level.filter(|_| gem.fixed.is_none());
    let level = level.map(|level| Upgrade { level: Some(level), ..none.clone() });
    level.into_iter().chain(gem.corrupted_quality.map(|quality| Upgrade { quality: Some(quality), ..none }))
}

/// Those that raise the objective and are safe together, one for each gem.
pub async fn worthwhile(study: &Study<'_>, link: &Link, judge: &Judge, means: &Means) -> Result<Vec<Upgrade>> {
    let Some(group) = link.group else { return Ok(Vec::new()) };
    let worths = async |sets: Vec<&[Upgrade]>| {
        let variants: Vec<_> = sets.into_iter().map(|set| together(set).variant()).collect();
        let outcomes = study.estimate(judge, Depth::Offence, &variants, f64::INFINITY).await?;
        let standings = outcomes.iter().map(|outcome| outcome.values().map(|values| judge.standing(values)));
        Result::Ok(
            standings.map(|one| one.filter(|one| one.holds()).map_or(0, |one| rounded(one.worth))).collect::<Vec<_>>(),
        )
    };
    let all = link.gems.iter().flat_map(|gem| possible(group, gem));
    let all: Vec<_> = all.filter(|upgrade| means.affords(upgrade.ware().as_slice())).collect();
    let mut gains: Vec<_> =
        worths(all.chunks(1).collect()).await?.into_iter().zip(all).filter(|one| one.0 > 0).collect();
    gains.sort_by_key(|(gain, _)| -gain);
    let mut chosen: Vec<_> = gains.into_iter().map(|(_, upgrade)| upgrade).collect();
    while chosen.len() > 1 && (!means.affords(&together(&chosen).buys) || worths(vec![&chosen]).await?[0] <= 0) {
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
