//! One link, and the moves on it. A ranking of supports and the search for a whole link both make theirs here.

use std::sync::Arc;

use serde_json::Value;

use super::unset::{self, Worth};
use super::upgrades::Upgrade;
use crate::bridge;
use crate::bridge::gems::{Link, Socketed, Support, Wanted};
use crate::evaluate::{Outcome, Study};
use crate::judge::{Aim, Depth, Judge, Playstyle};
use crate::means::Means;
use crate::model::{
    AddGem, Details, Edit, Error, Grade, Metric, Move, RemoveGem, ReplaceGem, Result, Tweak, Variant, names, rounded,
};
use crate::search::{Estimator, Request};

/// A support that gives less than this was not chosen for it.
const LEAST_WORTH_SHOWN: f64 = 0.01;

/// What one of the link's supports gives.
pub struct Present<'a> {
    pub gem: &'a Socketed,
    pub worth: f64,
    /// The shown metric without it.
    pub without: f64,
    pub waits: Option<Worth>,
    /// The player has it for how the skill plays, as with a shorter duration or returning projectiles.
    pub is_a_comfort: bool,
}

/// A link whose supports have been measured.
pub struct Appraised<'a> {
    pub study: &'a Study<'a>,
    pub link: &'a Link,
    pub group: u32,
    pub present: Vec<Present<'a>>,
    /// The ticked conditions that the skill causes, each with the number that shows it.
    caused: Vec<(&'a str, Metric)>,
}

/// Without a group: the main skill's if that deals the damage, and otherwise the leading damage skill's.
pub async fn read(study: &Study<'_>, mut wanted: Wanted) -> Result<Option<Link>> {
    let style = Playstyle::of(&study.revision);
    let in_hand = || style.damage.iter().map(|one| one.skill).filter(|skill| !skill.on_other_weapon_set);
    let usual = in_hand().find(|skill| skill.is_main).or(in_hand().next());
    wanted.group = wanted.group.or(usual.map(|skill| skill.group.to_string()));
    study.read(bridge::gems::link(&wanted)).await
}

pub async fn require(study: &Study<'_>, wanted: Wanted) -> Result<Link> {
    let link = read(study, wanted).await?;
    link.ok_or_else(|| Error::input("The build has no skill to support. Add one with create_socket_group."))
}

impl Wanted {
    /// In the campaign, gems come without quality.
    pub fn within(means: &Means) -> Self {
        Self { no_quality: means.grade == Grade::Campaign, ..Self::default() }
    }
}

impl Link {
    /// The aim, about the skill of this link that deals the most.
    pub fn focus(&self, study: &Study, aim: Aim) -> Aim {
        let (build, style) = (&study.revision, Playstyle::of(&study.revision));
        let dealing = style.damage.iter().map(|one| one.skill);
        let own = dealing
            .chain(build.skills.iter().filter(|skill| skill.role.is_none()))
            .find(|one| one.group == self.skill_group);
        Aim { skill: own.map(|skill| skill.label.clone()), ..aim }
    }

    pub fn holder(&self) -> Result<u32> {
        let fault = || format!("An item or a passive grants {}, and no group of gems is linked to it.", self.name);
        self.group.ok_or_else(|| Error::input(fault()))
    }

    /// Switches off every support that the skill can do without.
    pub fn without_supports(&self) -> Vec<Tweak> {
        let movable = self.gems.iter().filter(|gem| gem.support && gem.fixed.is_none() && !gem.grants_skill);
        movable.map(|gem| Tweak::gem_off(self.group.unwrap_or_default(), gem.index)).collect()
    }
}

impl<'a> Appraised<'a> {
    pub async fn new(study: &'a Study<'a>, link: &'a Link, request: &mut Request) -> Result<Self> {
        let (build, judge) = (&study.revision, &mut request.judge);
        let shown = link.conditions.iter().filter_map(|one| Some((one.key.as_str(), one.shown_by.as_deref()?)));
        let caused =
            shown.filter(|(_, name)| build.stat(name) > 0.0).map(|(key, name)| (key, judge.watch(name, build)));
        let mut this = Self { study, link, group: link.holder()?, present: Vec::new(), caused: caused.collect() };
        let supports: Vec<_> = link.gems.iter().filter(|gem| gem.support).collect();
        let removals: Vec<_> =
            supports.iter().map(|gem| Variant::Probe(vec![Tweak::gem_off(this.group, gem.index)])).collect();
        let outcomes = study.figures(&judge.showing(), Depth::Offence, &removals, f64::INFINITY).await?;
        for (gem, outcome) in supports.into_iter().zip(outcomes) {
            let (values, off) = (outcome.values().unwrap_or(judge.now()), [Tweak::gem_off(this.group, gem.index)]);
            let waits = unset::worth(study, [&[], &off], &gem.awaits, judge.shown()).await?;
            let (worth, loss) = (-judge.gain(values), judge.verdict(values, &Move::default()));
            let shows = worth >= LEAST_WORTH_SHOWN || waits.is_some() || !loss.is_safe();
            let is_a_comfort = gem.is_not_for_damage && !shows && !names::is_among(&gem.name, &request.exclude);
            this.present.push(Present { gem, worth, without: judge.shown_value(values), waits, is_a_comfort });
        }
        Ok(this)
    }

    /// New gems take the places of the old ones. A condition whose source goes is unticked.
    pub fn change(&self, upgrades: &[Upgrade], removed: &[&Socketed], added: &[&Support]) -> Move {
        let (group, name) = (self.group, Some(self.group.to_string()));
        let mut change = Move::default();
        for upgrade in upgrades.iter().filter(|upgrade| removed.iter().all(|old| old.index != upgrade.index)) {
            upgrade.add_to(&mut change);
        }
        for (place, new) in added.iter().enumerate() {
            let (index, level, quality) = (removed.get(place).map(|old| old.index), Some(new.level), Some(new.quality));
            // A skill can share a support's name, but not its id.
            let (gem, group_name) = (new.gem.clone(), name.clone());
            change.buys.push(new.ware.clone());
            change.probe.push(Tweak::Gem { group, index, gem: Some(gem.clone()), level, quality, enabled: None });
            change.edits.push(match index.map(|index| index.to_string()) {
                Some(old) => Edit::ReplaceGem(ReplaceGem { group: group_name, gem: old, with: gem, level, quality }),
                None => Edit::AddGem(AddGem { group: group_name, gem, level, quality }),
            });
        }
        // Gems go by index, so removals run from the last to the first.
        for old in removed.iter().skip(added.len()).rev() {
            change.probe.push(Tweak::gem_off(group, old.index));
            change.edits.push(Edit::RemoveGem(RemoveGem { group: name.clone(), gem: old.index.to_string() }));
        }
        for old in self.present.iter().filter(|one| removed.iter().any(|old| old.index == one.gem.index)) {
            let name = &old.gem.name;
            change.breaks.extend(old.waits.iter().map(|worth| format!("gives up {name}, worth {}", worth.phrase())));
            let is_succeeded = added.iter().any(|new| new.rival == Some(old.gem.index));
            let unseen = || format!("gives up {name}, whose use PoB's numbers do not show");
            change.breaks.extend((old.is_a_comfort && !is_succeeded).then(unseen));
            change.unmeasured_lost.extend((rounded(old.worth) == 0).then(|| format!("what {name} does")));
            let orphans = self.link.conditions.iter().filter(|condition| condition.source.as_ref() == Some(name));
            orphans.for_each(|condition| untick(&mut change, &condition.key));
        }
        let joined = |names: Vec<&str>| Some(names.join(" + ")).filter(|names| !names.is_empty());
        let replaces = joined(removed.iter().map(|old| old.name.as_str()).collect());
        let name = joined(added.iter().map(|new| new.name.as_str()).collect()).unwrap_or(self.link.name.clone());
        let places: Vec<_> = removed.iter().map(|old| old.index).collect();
        Move {
            id: format!("{name}|{places:?}|{}", upgrades.len()),
            family: Some(name.clone()),
            name,
            details: Details {
                level: if let [new] = added { Some(new.level) } else { None },
                replaces,
                ..change.details
            },
            drops: removed.iter().map(|old| old.name.clone()).collect(),
            inexact: added.iter().any(|new| new.grants_skill) || removed.iter().any(|old| old.grants_skill),
            ..change
        }
    }

    /// Measures the moves. Where the skill no longer causes a ticked condition, such as shock with Elemental Focus, PoB
    /// would go on counting it, so the move unticks it. Also gives how many the time did not reach.
    pub async fn measure(
        &self,
        judge: &Judge,
        moves: &mut [Move],
        share: f64,
    ) -> Result<(Vec<Option<Arc<[f64]>>>, usize)> {
        let variants: Vec<_> = moves.iter().map(|change| Variant::Probe(change.probe.clone())).collect();
        let mut outcomes = self.study.estimate(judge, Depth::Offence, &variants, share).await?;
        for (change, outcome) in moves.iter_mut().zip(&mut outcomes) {
            let is_lost =
                |(_, metric): &&(&str, Metric)| outcome.values().is_some_and(|values| values[metric.index()] <= 0.0);
            if self.caused.iter().filter(is_lost).map(|(key, _)| untick(change, key)).count() > 0 {
                *outcome =
                    self.study.estimate(judge, Depth::Offence, &[change.variant()], f64::INFINITY).await?.remove(0);
            }
        }
        let untried = Outcome::skipped(&outcomes);
        Ok((outcomes.iter().map(|outcome| outcome.values().map(Arc::from)).collect(), untried))
    }
}

pub(super) fn untick(change: &mut Move, key: &str) {
    let edit = Edit::set_config(key, Value::Null);
    if !change.edits.contains(&edit) {
        change.probe.push(Tweak::unset(key));
        change.edits.push(edit);
        change.details.how =
            Some(change.details.how.take().map_or(format!("unticks {key}"), |how| format!("{how}, {key}")));
    }
}
