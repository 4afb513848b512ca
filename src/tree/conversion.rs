//! What `convert_tree` needs PoB's numbers for: the refunds that bring a tree within its points, and the effect of each
//! passive that has changed.

use std::cmp::Reverse;
use std::time::Duration;

use indexmap::IndexMap;
use serde::Serialize;

use super::plan::{self, Scope};
use super::search::Effort;
use crate::bridge;
use crate::bridge::build::{Set, Wording};
use crate::evaluate::Study;
use crate::judge::{Aim, Depth, Goal, Judge};
use crate::model::{
    DPS, DeallocateNode, EHP, Edit, ErrorKind, HEADLINES, Result, Tweak, Variant, change_percent, number, rounded,
};
use crate::search::Request;

/// The search ends by its count, so that a preview and the edit refund the same.
const CALCULATIONS: usize = 400;
const LONGEST_SEARCH: Duration = Duration::from_secs(20);
/// A build is ruined if its DPS times its EHP falls to this share.
const RUINED: f64 = 0.5;

#[derive(Serialize)]
pub struct ChangedPassive {
    name: String,
    /// Of passives that changed alike, if more than one.
    count: Option<usize>,
    old: String,
    new: String,
    /// Of the converted build, against the same with the old text.
    damage_percent: Option<f64>,
    ehp_percent: Option<f64>,
    /// Such as `Spirit -8`.
    other_effects: Vec<String>,
    /// Its id, if it is a keystone or its new text alone is ruinous.
    #[serde(skip)]
    suspect: Option<u32>,
}

async fn cheapest_refunds(study: &Study<'_>, count: i32) -> Result<Vec<Edit>> {
    let study = &Study { timed: study.job.within(LONGEST_SEARCH), anchor: Default::default(), ..study.clone() };
    let request = Request::new(study, &Aim::default().or(Goal::Balanced), 1).await?;
    let scope = Scope::Respec { points: -count, refunds: count as usize, placed: &[] };
    let effort = Effort { max_calculations: Some(CALCULATIONS), seed: 0, threads: 1, is_greedy: false };
    match plan::plan(study, &request, scope, plan::Avoid::default(), effort, plan::deadline(study, 0.0)).await {
        // The build's warnings then say that it has too many points.
        Err(error) if error.kind == ErrorKind::Input => Ok(Vec::new()),
        plan => Ok(plan?.optimum.advice().edits),
    }
}

/// The refunds that are to follow some edits, and the passives that their conversion, at `place`, changes.
pub async fn follow(study: &Study<'_>, edits: &[Edit], place: usize) -> Result<(Vec<Edit>, Vec<ChangedPassive>)> {
    let before = study.after(&edits[..place]).await?;
    let (old, wordings) = (trees(&before).await?, before.read(bridge::build::wordings()).await?);
    let converted = before.after(&edits[place..=place]).await?;
    let (new, changed) = (trees(&converted).await?, changed_passives(&converted, &wordings).await?);
    let after = converted.after(&edits[place + 1..]).await?;
    let is_ruined = worth(&converted) < RUINED * worth(&before);
    let (rescue, after) = rescued(after, changed.iter().filter_map(|one| one.suspect).filter(|_| is_ruined)).await?;
    Ok((rescue.into_iter().chain(refunds(&after, &old, &new).await?).collect(), changed))
}

fn worth(study: &Study) -> f64 {
    study.revision.stat(DPS) * study.revision.stat(EHP)
}

/// A patch can turn a passive against the build, such as by damage that bypasses the shield of a character with 1 life.
/// Refunds the one that ruins it most, if any does.
async fn rescued(study: Study<'_>, suspects: impl Iterator<Item = u32>) -> Result<(Option<Edit>, Study<'_>)> {
    let (mut least, mut best) = (worth(&study) / RUINED, (None, study.clone()));
    for node in suspects.collect::<Vec<_>>() {
        let refund = Edit::DeallocateNode(DeallocateNode { node: node.to_string() });
        match study.after(std::slice::from_ref(&refund)).await {
            Ok(without) if worth(&without) > least => (least, best) = (worth(&without), (Some(refund), without)),
            // It is gone already, or cannot go.
            Err(error) if error.kind != ErrorKind::Input => return Err(error),
            _ => {}
        }
    }
    Ok(best)
}

async fn trees(study: &Study<'_>) -> Result<Vec<Set>> {
    study.read(bridge::build::sets("tree_spec")).await
}

/// Frees the points by which the conversion from `old` to `new` took a tree over the level's, unless later edits did. A
/// tree that was over them before may stay as it was.
async fn refunds(after: &Study<'_>, old: &[Set], new: &[Set]) -> Result<Vec<Edit>> {
    let (last, mut refunds) = (trees(after).await?, Vec::new());
    let back = last.iter().find(|tree| tree.active).map(|tree| Edit::SwitchTreeSpec(tree.among(&last)));
    for ((old, new), tree) in old.iter().zip(new).zip(&last).filter(|((_, new), tree)| new.name == tree.name) {
        let [had, has] = [old.points, new.points.min(tree.points)].map(|points| points.unwrap_or_default() as i32);
        if has > had.max(after.revision.summary.points.available) || (has > had && tree.active) {
            let switch = Vec::from_iter((!tree.active).then(|| Edit::SwitchTreeSpec(tree.among(&last))));
            let study = after.after(&switch).await?;
            let over = has - had.max(study.revision.summary.points.available);
            let own = if over > 0 { cheapest_refunds(&study, over).await? } else { Vec::new() };
            let back = back.clone().filter(|_| !tree.active);
            refunds.extend((!own.is_empty()).then(|| switch.into_iter().chain(own).chain(back)).into_iter().flatten());
        }
    }
    Ok(refunds)
}

/// The active tree's passives whose text differs from `old`, or that it has lost; the largest effect first.
async fn changed_passives(converted: &Study<'_>, old: &[Wording]) -> Result<Vec<ChangedPassive>> {
    let (new, mut alike) = (converted.read(bridge::build::wordings()).await?, IndexMap::<_, Vec<&Wording>>::new());
    for was in old.iter().filter(|was| !was.stats.is_empty()) {
        let now = new.iter().find(|now| now.id == was.id);
        if now.is_none_or(|now| now.stats != was.stats) {
            let name = now.filter(|now| now.name != was.name).map(|now| format!("{}, now {}", was.name, now.name));
            let text = now.map_or("(no longer allocated)".into(), |now| now.stats.join(" / "));
            let key = (name.unwrap_or(was.name.clone()), was.stats.join(" / "), text);
            alike.entry(key).or_default().push(was);
        }
    }
    let mut judge = Judge::usual(&converted.revision);
    let ehp = judge.watch(EHP, &converted.revision).index();
    let others =
        HEADLINES.into_iter().filter(|name| ![DPS, EHP, "AverageDamage"].contains(name) && !name.ends_with("HitTaken"));
    let others = others.chain(["ManaUnreserved", "ManaCost"]);
    let others: Vec<_> = others.map(|name| (name, judge.watch(name, &converted.revision).index())).collect();
    let other_effects = |with_old: &[f64]| {
        let changes = others.iter().map(|&(name, metric)| (name, judge.now()[metric] - with_old[metric]));
        let said =
            |(name, change): (&str, f64)| format!("{name} {}{}", if change > 0.0 { "+" } else { "" }, number(change));
        changes.filter(|(_, change)| change.abs() >= 0.01).map(said).collect()
    };
    let as_it_was = |was: &&Wording| Tweak::Reworded { node: was.id, lines: was.lines.clone() };
    let variants: Vec<_> = alike.values().map(|all| Variant::Probe(all.iter().map(as_it_was).collect())).collect();
    let outcomes = match converted.figures(&judge, Depth::Offence, &variants, f64::INFINITY).await {
        // A PoB whose what-ifs cannot be trusted gives the texts alone.
        Err(error) if error.kind == ErrorKind::Engine => Vec::new(),
        outcomes => outcomes?,
    };
    let row = |(place, ((name, old, new), all)): (usize, (_, Vec<&Wording>))| {
        let with_old = outcomes.get(place).and_then(|outcome| outcome.values());
        let is_ruinous = with_old.is_some_and(|old| judge.now()[ehp] < RUINED * old[ehp] * judge.gain(old).exp());
        ChangedPassive {
            name,
            count: (all.len() > 1).then_some(all.len()),
            old,
            new,
            damage_percent: with_old.map(|values| (-judge.gain(values)).exp_m1() * 100.0 + 0.0),
            ehp_percent: with_old.and_then(|values| change_percent(values[ehp], judge.now()[ehp])),
            other_effects: with_old.map(other_effects).unwrap_or_default(),
            suspect: (all[0].is_keystone || is_ruinous).then_some(all[0].id),
        }
    };
    let mut rows: Vec<_> = alike.into_iter().enumerate().map(row).collect();
    rows.sort_by_key(|row| {
        Reverse(rounded([row.damage_percent, row.ehp_percent].iter().flatten().map(|one| one.abs()).sum()))
    });
    Ok(rows)
}
