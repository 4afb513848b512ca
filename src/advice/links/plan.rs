//! From a link to its best version: what may move, the search, and the edits.

use std::sync::Arc;

use serde::Serialize;
use serde_json::Value;

use super::search::{Choice, Search, Set};
use super::upgrades::{self, Upgrade};
use super::upkeep::{self, Upkeep};
use super::{Link, Socketed};
use crate::advice::costs::{change_percent, stat};
use crate::advice::objective::{Objective, rounded};
use crate::advice::ranking::score;
use crate::advice::study::{Study, union};
use crate::evaluate::Variant;
use crate::model::{AddGem, Edit, Error, RemoveGem, Result, Revision, names};
use crate::online::fold;

/// How many of the best sets get a real edit before the link is left as it is.
const MOST_CONFIRMED: usize = 3;
/// What players take a support for, whatever it does to the damage against one enemy.
const COVERAGE: [(&str, &str); 4] =
    [("ProjectileCount", "projectiles"), ("ChainMax", "chains"), ("PierceCount", "pierce"), ("ForkCountMax", "forks")];
/// What they take one for when it gives no damage.
#[rustfmt::skip]
const UTILITY: [(&str, &str); 5] = [
    ("AreaOfEffectRadius", "area"), ("Duration", "duration"), ("ActiveTotemLimit", "totems"),
    ("ActiveMinionLimit", "minions"), ("LifeLeechGainRate", "leech"),
];
const COSTS: [&str; 2] = ["ManaCost", "LifeCost"];

#[derive(Default)]
pub struct Limits {
    pub keep: Vec<String>,
    pub exclude: Vec<String>,
    /// If not empty, the only supports that may join.
    pub only: Vec<String>,
    /// Sockets to fill.
    pub free: usize,
}

pub struct Plan {
    pub edits: Vec<Edit>,
    /// The build with the edits, saved and reloaded.
    pub after: Arc<Revision>,
    pub added: Vec<String>,
    pub removed: Vec<String>,
    pub upgrades: Vec<String>,
    pub order: Vec<Rung>,
    pub notes: Vec<String>,
    pub sets_tried: usize,
    pub ran_out: bool,
}

pub struct Swap {
    pub new: String,
    pub old: Option<String>,
    /// PoB measures no gain from the old one, which may still do something.
    pub loses_unmeasured: bool,
    /// None if only the edits give the right numbers.
    pub probe: Option<Variant>,
    pub edits: Vec<Edit>,
}

/// The link with one more support.
#[derive(Serialize)]
pub struct Rung {
    links: usize,
    gem: String,
    level: u32,
    quality: u32,
    new: Option<bool>,
    after: f64,
    gain_percent: Option<f64>,
}

fn key(name: &str) -> String {
    fold(name).trim_end_matches("support").to_owned()
}

fn is_among(name: &str, list: &[String]) -> bool {
    list.iter().any(|entry| key(entry) == key(name))
}

impl Limits {
    fn check(&self, link: &Link) -> Result<()> {
        let present: Vec<_> = link.gems.iter().map(|gem| gem.name.clone()).collect();
        let all: Vec<_> = present.iter().cloned().chain(link.options.iter().map(|one| one.name.clone())).collect();
        let fitting = format!("no support that {} can take", link.name);
        let lists = [
            ("keep", &self.keep, &present, "not in the link"),
            ("exclude", &self.exclude, &all, &fitting),
            ("only", &self.only, &all, &fitting),
        ];
        for (argument, list, known, fault) in lists {
            if let Some(name) = list.iter().find(|name| !is_among(name, known)) {
                return Err(Error::input(format!(
                    "{name:?} in `{argument}` is {fault}.{}",
                    names::suggest(name, known)
                )));
            }
        }
        Ok(())
    }
}

/// The supports that may go, each with whether PoB measures any gain from it. Says why the others stay.
async fn movable<'a>(
    study: &Study<'_>,
    link: &'a Link,
    objective: &Objective,
    limits: &Limits,
    notes: &mut Vec<String>,
) -> Result<Vec<(&'a Socketed, bool)>> {
    let (free, held): (Vec<_>, Vec<_>) = link.gems.iter().filter(|gem| gem.support).partition(|gem| gem.is_movable());
    let reason = |gem: &Socketed| if gem.fixed { "decides how the skill is used" } else { "grants a skill" };
    notes.extend(held.iter().map(|gem| format!("{} stays, as it {}.", gem.name, reason(gem))));

    let free: Vec<_> = free.into_iter().filter(|gem| !is_among(&gem.name, &limits.keep)).collect();
    let others = COVERAGE.iter().chain(&UTILITY).map(|entry| entry.0).chain(COSTS).map(String::from);
    let metrics = union(objective.metrics().into_iter().chain(others));
    let with = study.baseline(&metrics).await?;
    let variants: Vec<_> = free.iter().map(|gem| Variant::Probe(vec![link.switch_off(gem)])).collect();
    let mut movable = Vec::new();
    for (gem, without) in free.into_iter().zip(study.measure(&variants, &metrics, &study.job).await?) {
        let without = without.unwrap_or_else(|| with.clone());
        let gains = rounded(score(objective, &with) - score(objective, &without)) > 0;
        let gives = |figures: &[(&str, &'static str)]| {
            figures.iter().find(|(metric, _)| stat(&with, metric) > stat(&without, metric) * 1.01).map(|entry| entry.1)
        };
        let saves = COSTS.iter().any(|metric| stat(&with, metric) < stat(&without, metric));
        let utility = gives(&UTILITY).or(saves.then_some("a lower cost")).filter(|_| !gains);
        match gives(&COVERAGE).or(utility) {
            Some(purpose) if !is_among(&gem.name, &limits.exclude) => {
                notes.push(format!("{} stays, as it gives {purpose}. Name it in `exclude` to replace it.", gem.name));
            }
            _ => movable.push((gem, gains)),
        }
    }
    Ok(movable)
}

fn choices<'a>(link: &'a Link, movable: &[(&'a Socketed, bool)], limits: &Limits) -> Vec<Choice<'a>> {
    let may_go = |index: u32| movable.iter().any(|(gem, _)| gem.index == index);
    let options = link.options.iter().filter(|option| {
        let wanted = if limits.only.is_empty() { !option.restricts_use } else { is_among(&option.name, &limits.only) };
        wanted && !is_among(&option.name, &limits.exclude) && option.rival.is_none_or(may_go)
    });
    movable.iter().map(|(gem, _)| Choice::Present(gem)).chain(options.map(Choice::New)).collect()
}

/// One support to add or swap in, by the rules of `optimise`, and whether the time ran out.
pub async fn best_swap(study: &Study<'_>, link: &Link, objective: &Objective) -> Result<(Option<Swap>, bool)> {
    let limits = Limits::default();
    let movable = movable(study, link, objective, &limits, &mut Vec::new()).await?;
    let mut search = Search::new(study, link, objective, &[], choices(link, &movable, &limits), link.free);
    let set = search.best_swap().await?.unwrap_or_default();
    let Some(&Choice::New(new)) = set.difference(&search.current).next().map(|&at| &search.choices[at]) else {
        return Ok((None, search.ran_out));
    };
    let old = search.current.difference(&set).next().map(|&at| search.choices[at].name().to_owned());
    let swap = Swap {
        new: new.name.clone(),
        loses_unmeasured: movable.iter().any(|(gem, gains)| !gains && Some(&gem.name) == old.as_ref()),
        old,
        probe: (!new.grants_skill).then(|| search.variant(&set, &search.lost_conditions(&set))),
        edits: edits_for(&search, &set),
    };
    Ok((Some(swap), search.ran_out))
}

pub async fn optimise(study: &Study<'_>, link: &Link, objective: &Objective, limits: &Limits) -> Result<Plan> {
    limits.check(link)?;
    let mut notes = Vec::new();
    let movable = movable(study, link, objective, limits, &mut notes).await?;
    let choices = choices(link, &movable, limits);
    let upgrades = upgrades::worthwhile(study, link, objective).await?;
    let mut search = Search::new(study, link, objective, &upgrades, choices, limits.free);
    search.banned = (0..movable.len()).filter(|&at| is_among(&movable[at].0.name, &limits.exclude)).collect();
    search.run().await?;
    let (set, edits, after) = confirm(&mut search).await?;

    let names = |indexes: Set| -> Vec<String> { indexes.iter().map(|&at| search.choices[at].name().into()).collect() };
    let removed = names(&search.current - &set);
    for (gem, _) in movable.iter().filter(|(gem, gains)| !gains && removed.contains(&gem.name)) {
        notes.push(format!("What {} does is unmeasured. Name it in `keep` if you rely on it.", gem.name));
    }
    let lost = search.lost_conditions(&set);
    if !lost.is_empty() {
        notes.push(format!("These lose their source, so `edits` untick them: {}.", lost.join(", ")));
    }
    if let Some((blocked, reason)) = search.blocked(&set) {
        let (with, without) = (names(&blocked - &set).join(" and "), names(&set - &blocked).join(" and "));
        let place = if without.is_empty() { without } else { format!(" in place of {without}") };
        notes.extend((!with.is_empty()).then(|| format!("{with}{place} would give more, but: {reason}.")));
    }
    let kept = if edits.is_empty() { Vec::new() } else { kept_upgrades(&search, &set) };
    Ok(Plan {
        added: names(&set - &search.current),
        removed,
        upgrades: kept.iter().map(|upgrade| upgrade.label()).collect(),
        order: order(&search, &set).await?,
        sets_tried: search.sets_tried(),
        ran_out: search.ran_out,
        edits,
        after,
        notes,
    })
}

fn removed_indexes(search: &Search, set: &Set) -> Vec<u32> {
    let index = |&at: &usize| if let Choice::Present(gem) = search.choices[at] { Some(gem.index) } else { None };
    search.current.difference(set).filter_map(index).collect()
}

fn kept_upgrades<'a>(search: &Search<'a>, set: &Set) -> Vec<&'a Upgrade> {
    let removed = removed_indexes(search, set);
    search.upgrades.iter().filter(|upgrade| !removed.contains(&upgrade.index)).collect()
}

/// Gems go by index, so removals run from the last to the first. New gems go last, behind the group's chosen skill.
fn edits_for(search: &Search, set: &Set) -> Vec<Edit> {
    let group = || search.link.group.map(|group| group.to_string());
    let remove = |index: u32| Edit::RemoveGem(RemoveGem { group: group(), gem: index.to_string() });
    let add = |&at: &usize| {
        let Choice::New(new) = search.choices[at] else { return None };
        let (gem, level, quality) = (new.gem.clone(), Some(new.level), Some(new.quality));
        Some(Edit::AddGem(AddGem { group: group(), gem, level, quality }))
    };
    let upgrades = kept_upgrades(search, set).into_iter().map(Upgrade::edit);
    upgrades
        .chain(removed_indexes(search, set).into_iter().rev().map(remove))
        .chain(set.iter().filter_map(add))
        .chain(search.lost_conditions(set).into_iter().map(|key| Edit::set_config(key, Value::Null)))
        .collect()
}

/// The best set that is still playable and a gain after a real edit; failing that, the link as it is.
async fn confirm(search: &mut Search<'_>) -> Result<(Set, Vec<Edit>, Arc<Revision>)> {
    let (study, before) = (search.study, &search.study.revision);
    let upkeep = Upkeep { link: search.link, before: &before.stats };
    let mut sets = search.best(MOST_CONFIRMED).await?;
    sets.push(search.current.clone());
    for set in sets {
        let edits = edits_for(search, &set);
        let after = study.workspace.preview(before, &edits, &study.job).await?.after;
        let stats =
            upkeep::all_metrics(search.link).into_iter().map(|name| (name.clone(), after.stat(&name))).collect();
        let gains = rounded(score(search.objective, &after.stats)) > 0 || !search.banned.is_subset(&set);
        if edits.is_empty() || (gains && upkeep.obstacle(&stats, search.sockets_filled(&set)).is_none()) {
            return Ok((set, edits, after));
        }
    }
    Ok((search.current.clone(), Vec::new(), before.clone()))
}

/// The chosen supports, each time the one that adds the most to those before it.
async fn order(search: &Search<'_>, chosen: &Set) -> Result<Vec<Rung>> {
    let Search { study, objective, .. } = *search;
    let (metrics, metric) = (objective.metrics(), &objective.heaviest().metric);
    let lost = search.lost_conditions(chosen);
    let staying = search.link.gems.len() - search.current.len();
    let (mut linked, mut rungs) = (Set::new(), Vec::new());
    let mut before = stat(&study.measure_one(search.variant(&linked, &lost), &metrics).await?, metric);
    loop {
        let left: Vec<_> = chosen.difference(&linked).copied().collect();
        let with = |&at: &usize| search.variant(&(&linked | &Set::from([at])), &lost);
        let measured = study.measure(&left.iter().map(with).collect::<Vec<_>>(), &metrics, &study.job).await?;
        let tried = left.into_iter().zip(measured).filter_map(|(at, stats)| Some((at, stats?)));
        let Some((at, stats)) = tried.min_by_key(|(_, stats)| -rounded(score(objective, stats))) else {
            return Ok(rungs);
        };
        let (level, quality) = match search.choices[at] {
            Choice::New(new) => (new.level, new.quality),
            Choice::Present(gem) => {
                let upgrade = search.upgrades.iter().find(|upgrade| upgrade.index == gem.index);
                let (level, quality) = upgrade.map_or((None, None), |upgrade| (upgrade.level, upgrade.quality));
                (level.unwrap_or(gem.level), quality.unwrap_or(gem.quality))
            }
        };
        linked.insert(at);
        let after = stat(&stats, metric);
        rungs.push(Rung {
            links: staying + linked.len(),
            gem: search.choices[at].name().into(),
            level,
            quality,
            new: (!search.current.contains(&at)).then_some(true),
            after,
            gain_percent: change_percent(before, after),
        });
        before = after;
    }
}
