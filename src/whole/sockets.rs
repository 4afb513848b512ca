//! The tree's search takes a jewel socket only for what is in it. So the empty sockets near the tree are lent the best
//! rare jewel, and those that the search then takes are bought.

use std::time::{Duration, Instant};

use super::passes::{Finding, Pass};
use super::{Area, Draft, Planner};
use crate::bridge;
use crate::bridge::character::OptionKind;
use crate::character::options;
use crate::model::{AllocatePath, CreateRare, Details, Edit, Move, Result};
use crate::search::scores;

const FURTHEST_SOCKET: u32 = 7;
const LEAST_GAIN_OF_A_MODIFIER: f64 = 0.002;
/// A shorter search has no time to spare.
const SHORTEST_SEARCH: Duration = Duration::from_secs(4);

/// A pass on the tree, with the jewels lent if there are none yet.
pub async fn with_the_tree(planner: &Planner<'_>, draft: &Draft, time: Duration) -> Result<Finding> {
    let (terms, ends) = (&planner.terms, Instant::now() + time);
    // The search does not count what it spends.
    let may_buy = terms.allow(Area::Tree) && terms.allow(Area::Jewels) && terms.means.budget.is_none();
    let lent = if may_buy && time >= SHORTEST_SEARCH { lend_jewels(planner, draft, time / 4).await? } else { None };
    Pass::Tree.search(planner, lent.as_ref().unwrap_or(draft), ends.saturating_duration_since(Instant::now())).await
}

async fn lend_jewels(planner: &Planner<'_>, draft: &Draft, time: Duration) -> Result<Option<Draft>> {
    // One jewel serves for all sockets, so it is not chosen for what is short just now.
    let study = planner.study_of(&Draft { anchor: Default::default(), ..draft.clone() }, time);
    // A new character's tree may yet reach any of them.
    let furthest = if planner.free_points(draft) > FURTHEST_SOCKET as i32 { u32::MAX } else { FURTHEST_SOCKET };
    let (slots, way) = study.read(bridge::tree::spare_sockets(furthest)).await?;
    if slots.is_empty() {
        return Ok(None);
    }
    let request = planner.request(&study, draft, 1.0).await?;
    let mut jewels = options::candidates(&study, &request, OptionKind::Jewel, None, None).await?.moves;
    jewels.retain(|one| matches!(one.edits.last(), Some(Edit::CreateRare(_))) && request.affords(one));
    let ranked = scores(&study.with_grace(), &request, &jewels).await?.best_first;
    // A base's jewels come with ever fewer modifiers, and one that adds next to nothing is not worth asking for.
    let plainest = ranked.iter().take_while(|(_, gain)| ranked[0].1 - gain < LEAST_GAIN_OF_A_MODIFIER).last();
    let Some((jewel, Some(Edit::CreateRare(rare)))) = plainest.map(|(one, _)| (*one, one.edits.last())) else {
        return Ok(None);
    };
    // An edit fills only a socket that is allocated, and a refunded socket keeps its jewel.
    let way: Vec<_> = way.iter().map(u32::to_string).collect();
    let mut edits = vec![Edit::AllocatePath(AllocatePath { nodes: way.clone(), ..AllocatePath::default() })];
    edits.extend(slots.iter().map(|slot| Edit::CreateRare(CreateRare { slot: Some(slot.clone()), ..rare.clone() })));
    edits.push(Edit::AllocatePath(AllocatePath { remove: way, ..AllocatePath::default() }));
    let revision = study.workspace.preview(&draft.revision, &edits, &study.job).await?.after;
    let price = |slot| Move {
        details: Details { slot: Some(slot), ..Details::default() },
        buys: jewel.buys.clone(),
        ..Move::default()
    };
    draft.made_into(&study, revision, &slots.into_iter().map(price).collect::<Vec<_>>()).await.map(Some)
}
