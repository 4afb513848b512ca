//! Path of Exile 2's two weapon sets. The searches know one tree and the weapons in hand, so they run on a stand-in: the
//! draft with one set in hand, and that set's passives made ordinary ones.

use std::time::{Duration, Instant};

use super::draft::making;
use super::passes::{Finding, Pass};
use super::{Area, Draft, Planner};
use crate::bridge;
use crate::judge::{Playstyle, plans};
use crate::model::{AllocatePath, Details, Edit, Move, Readout, Result};
use crate::tree::plan::{Avoid, Scope, deadline, plan};
use crate::tree::{Kind, Node};

pub fn has_passives(build: &Readout) -> bool {
    let points = &build.summary.points;
    points.weapon_set_1_used.max(points.weapon_set_2_used) > Some(0)
}

/// Of the damage.
pub fn share_of_the_other(build: &Readout) -> f64 {
    let style = Playstyle::of(build);
    style.damage.iter().filter(|one| one.skill.on_other_weapon_set && one.dps > 0.0).map(|one| one.share).sum()
}

pub async fn in_hand(planner: &Planner<'_>, draft: &Draft, time: Duration) -> Result<Finding> {
    found(planner, draft, respec(planner, draft, time).await?.as_slice()).await
}

pub async fn the_other(planner: &Planner<'_>, draft: &Draft, time: Duration) -> Result<Finding> {
    let ends = Instant::now() + time;
    let Some(mut swapped) = draft.after(&planner.study, &[making([Edit::SwapWeapons {}])]).await? else {
        return Ok(Finding::default());
    };
    swapped.anchor = plans::as_it_stands(&Default::default(), &swapped.revision).into();
    let mut changes = Vec::new();
    if planner.terms.allow(Area::Gear)
        && let Some(armed) = Pass::Weapon.search(planner, &swapped, time / 3).await?.draft
    {
        changes.extend(new_weapons(&swapped, &armed));
        swapped = armed;
    }
    if Pass::WeaponSet.is_open(planner, draft) {
        changes.extend(respec(planner, &swapped, ends.saturating_duration_since(Instant::now())).await?);
    }
    found(planner, draft, &changes).await
}

async fn found(planner: &Planner<'_>, draft: &Draft, changes: &[Move]) -> Result<Finding> {
    let draft = if changes.is_empty() { None } else { draft.after(&planner.study, changes).await? };
    Ok(Finding { draft, ..Finding::default() })
}

/// Their edits name the slots, so they hold whichever set is in hand.
fn new_weapons(old: &Draft, new: &Draft) -> Vec<Move> {
    let hands = new.profile.gear.iter().filter(|worn| worn.slot.starts_with("Weapon"));
    let change = |worn: &crate::model::profile::Worn| {
        let is_new = |item: &&_| old.profile.item_in(&worn.slot).is_none_or(|was| !was.is_same(item));
        let edits = worn.item.as_ref().filter(is_new)?.worn_in(&worn.slot).edits;
        let bought = new.history.iter().rfind(|one| one.details.slot.as_ref() == Some(&worn.slot));
        let details = Details { slot: Some(worn.slot.clone()), ..Details::default() };
        Some(Move { edits, details, ..bought.cloned().unwrap_or_default() })
    };
    hands.filter_map(change).collect()
}

/// Better passives for the set in hand. One point buys a passive in each set, so the smaller set is filled up for free.
async fn respec(planner: &Planner<'_>, draft: &Draft, time: Duration) -> Result<Option<Move>> {
    let (ends, summary) = (Instant::now() + time, &draft.revision.summary);
    let nodes = planner.study_of(draft, time).read(bridge::tree::graph(false)).await?.nodes;
    let of_a_set = nodes.iter().filter(|node| node.weapon_set.is_some());
    let (other, own): (Vec<_>, Vec<_>) = of_a_set.partition(|node| summary.other_weapon_set.contains(&node.id));
    let set_of = |nodes: &[&Node]| nodes.first().and_then(|node| node.weapon_set).map(u32::from);
    let Some(set) = set_of(&own).or(set_of(&other).map(|other| 3 - other)) else { return Ok(None) };
    let most = summary.points.weapon_set_available.unwrap_or_default().min(other.len() as i32);
    let (points, ids) = ((most - own.len() as i32).max(0), Vec::from_iter(own.iter().map(|node| node.id)));

    let sharing =
        AllocatePath { nodes: ids.iter().map(u32::to_string).collect(), weapon_set: Some(0), ..Default::default() };
    let sharing = making((!ids.is_empty()).then_some(Edit::AllocatePath(sharing)));
    let Some(mut stand_in) = draft.after(&planner.study, &[sharing]).await? else { return Ok(None) };
    stand_in.anchor = plans::for_the_weapons_in_hand(&draft.anchor, &draft.revision).into();
    let study = planner.study_of(&stand_in, ends.saturating_duration_since(Instant::now()));
    let request = planner.request(&study, &stand_in, 0.0).await?;

    // No keystone or socket can belong to a set, and a refund that the caller limits is not made behind their back.
    let is_closed = |node: &&Node| match node.is_allocated() {
        true => planner.terms.max_respec.is_some() && ids.contains(&node.id),
        false => matches!(node.kind, Kind::Keystone | Kind::Socket),
    };
    let avoid: Vec<_> = nodes.iter().filter(is_closed).map(|node| node.id.to_string()).collect();
    let scope = Scope::Respec { points, refunds: 0, placed: &ids };
    let best = plan(&study, &request, scope, Avoid::named(&avoid), planner.effort(draft), deadline(&study, 0.0))
        .await?
        .optimum
        .best;
    let for_the_set = |edit| match edit {
        Edit::AllocatePath(path) => Edit::AllocatePath(AllocatePath { weapon_set: Some(set), ..path }),
        other => other,
    };
    Ok(best.map(|row| Move { edits: row.advice.edits.into_iter().map(for_the_set).collect(), ..row.change }))
}
