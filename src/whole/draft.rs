//! The build as a plan has it so far, and how one draft is held against another.

use std::sync::Arc;
use std::time::Duration;

use super::{Area, Planner};
use crate::bridge;
use crate::character;
use crate::evaluate::Study;
use crate::judge::{Aim, Judge, Verdict};
use crate::model::profile::Node;
use crate::model::step::Anchor;
use crate::model::{Edit, ErrorKind, Move, Profile, Result, Revision, Ware};
use crate::search::Request;
use crate::tree::search::Effort;

/// So that what the objective has no use for is still spent on something.
const TIE_BREAK: f64 = 0.02;

#[derive(Clone)]
pub struct Draft {
    pub revision: Arc<Revision>,
    pub profile: Arc<Profile>,
    /// The plan's floors.
    pub anchor: Arc<Anchor>,
    /// In their order, the edits that two profiles do not show: of the tree, of jewels that shape it, and of minions.
    pub edits: Vec<Edit>,
    /// The changes so far, without those to an item that has been replaced since.
    pub history: Vec<Move>,
}

pub fn making(edits: impl IntoIterator<Item = Edit>) -> Move {
    Move { edits: edits.into_iter().collect(), ..Move::default() }
}

impl Draft {
    /// Without floors.
    pub async fn of(study: &Study<'_>) -> Result<Self> {
        let (revision, profile) = (study.revision.clone(), study.read(bridge::character::profile()).await?.into());
        Ok(Self { revision, profile, anchor: Arc::default(), edits: Vec::new(), history: Vec::new() })
    }

    pub fn bought(&self) -> Vec<Ware> {
        // A jewel may lie in a socket that is not taken.
        let is_worn = |slot: &String| self.profile.item_of_either_set(slot).is_some();
        let worn = self.history.iter().filter(|change| change.details.slot.as_ref().is_none_or(is_worn));
        worn.flat_map(|change| change.buys.clone()).collect()
    }

    /// Its passives that the other lacks, or has with another effect or for other weapons.
    pub fn passives_beyond<'a>(&'a self, other: &'a Self) -> impl Iterator<Item = &'a Node> {
        let is_there = |node: &Node| {
            other
                .profile
                .nodes
                .iter()
                .any(|one| (one.id, one.effect, one.weapon_set) == (node.id, node.effect, node.weapon_set))
        };
        self.profile.nodes.iter().filter(move |node| !is_there(node))
    }

    /// None if PoB refuses the edits.
    pub async fn after(&self, study: &Study<'_>, changes: &[Move]) -> Result<Option<Self>> {
        let edits = Move::joined(changes).edits;
        match study.workspace.preview(&self.revision, &edits, &study.job).await {
            Err(error) if error.kind == ErrorKind::Input => Ok(None),
            made => self.made_into(study, made?.after, changes).await.map(Some),
        }
    }

    /// `revision` is what the edits of these changes give.
    pub async fn made_into(&self, study: &Study<'_>, revision: Arc<Revision>, changes: &[Move]) -> Result<Self> {
        let profile = study.workspace.read(&revision, bridge::character::profile(), &study.job).await?;
        let shapes_tree = |slot: &str| profile.item_in(slot).is_some_and(|item| item.shapes_tree);
        let is_unseen = |edit: &Edit| {
            edit.is_of_the_tree() || matches!(edit, Edit::SetMainSkill(_)) || edit.slot().is_some_and(shapes_tree)
        };
        let mut next = Self { revision, ..self.clone() };
        for edit in changes.iter().flat_map(|change| &change.edits) {
            if matches!(edit, Edit::EquipUnique(_) | Edit::CreateRare(_) | Edit::CreateFlask(_)) {
                // A new item takes over the old one's anoint and runes.
                let stays = |old: &Move| matches!(old.edits.last(), Some(Edit::Anoint(_) | Edit::SetRune(_)));
                next.history.retain(|old| stays(old) || old.details.slot.as_deref() != edit.slot());
            }
            next.edits.extend(is_unseen(edit).then(|| edit.clone()));
        }
        next.history.extend_from_slice(changes);
        Ok(Self { profile: profile.into(), ..next })
    }
}

impl<'a> Planner<'a> {
    /// For so long.
    pub(super) fn study_of(&self, draft: &Draft, time: Duration) -> Study<'a> {
        let (revision, anchor, timed) = (draft.revision.clone(), draft.anchor.clone(), self.study.job.within(time));
        Study { revision, anchor, timed, formulas: Arc::default(), ..self.study.clone() }
    }

    pub(super) fn aim(&self) -> Aim {
        Aim { tie_break: self.terms.aim.tie_break.max(TIE_BREAK), ..self.terms.aim.clone() }.for_a_plan()
    }

    pub(super) fn free_points(&self, draft: &Draft) -> i32 {
        self.most_points - draft.revision.summary.points.used
    }

    /// How many more of the player's own passives may go.
    pub(super) fn refunds_left(&self, draft: &Draft) -> Option<usize> {
        let refunded = self.start.passives_beyond(draft).filter(|node| node.plain).count();
        self.terms.max_respec.map_or(Some(self.start.profile.nodes.len()), |most| most.checked_sub(refunded))
    }

    /// Each search of the tree takes another way than the last.
    pub(super) fn effort(&self, draft: &Draft) -> Effort {
        let seed = u64::from(self.terms.seed) + draft.history.len() as u64;
        Effort { max_calculations: None, seed, threads: self.terms.threads, is_greedy: false }
    }

    /// For a pass that may spend this share of the budget that is left.
    pub(super) async fn request(&self, study: &Study<'_>, draft: &Draft, share: f64) -> Result<Request> {
        let means = self.terms.means.after(&draft.bought(), share).into();
        let request = character::request_within(study, &self.aim(), 1, &means).await?;
        // Repairs draw on both.
        let mender = request.mender.filter(|_| self.terms.allow(Area::Tree) && self.terms.allow(Area::Gear));
        Ok(Request {
            judge: request.judge.spending(self.free_points(draft)),
            mender,
            exclude: self.terms.excluded.clone(),
            confirm_first: false,
            is_for_a_search: true,
            ..request
        })
    }

    /// Of the start, under this draft's floors.
    pub(super) fn judge(&self, draft: &Draft) -> Result<Judge> {
        let judge = Judge::new(&self.aim(), &self.start.revision, &draft.anchor, Some(&self.start.profile))?;
        Ok(judge.spending(self.free_points(&self.start)))
    }

    /// On all that the draft changes.
    pub(super) fn verdict(&self, judge: &Judge, draft: &Draft) -> Verdict {
        // Points that the start has overspent are to come back.
        let points = self.free_points(&self.start).max(0) - self.free_points(draft);
        let change = Move { points, drops: Move::joined(&draft.history).drops, ..Move::default() };
        judge.verdict(&judge.read(&draft.revision.stats), &change)
    }

    /// How much better `next` is than `draft`, and whether it is safe. None if the terms rule it out.
    pub(super) fn compare(&self, draft: &Draft, next: &Draft) -> Result<Option<(f64, bool)>> {
        // The plan's edits name groups by their numbers in the start.
        let keeps_numbers = self.start.revision.skills.iter().all(|old| {
            let mut namesakes = next.revision.skills.iter().filter(|new| new.name == old.name).peekable();
            namesakes.peek().is_none() || namesakes.any(|new| new.group == old.group)
        });
        let is_allowed = self.refunds_left(next).is_some() && (self.is_new || keeps_numbers);
        let is_affordable =
            self.terms.means.budget.is_none_or(|most| self.terms.means.quote(&next.bought()).divines <= most);
        let judge = self.judge(next)?;
        let [before, after] = [draft, next].map(|one| self.verdict(&judge, one));
        // Points that must come back are worth any loss.
        let freed = f64::from(self.free_points(next).min(0) - self.free_points(draft).min(0));
        let is_safe =
            after.is_safe() || (!before.is_safe() && after.breaches.len() <= before.breaches.len() && freed >= 0.0);
        if !is_safe {
            tracing::debug!(breaks = ?after.breaks(), "a draft is not safe");
        }
        Ok((is_allowed && is_affordable)
            .then(|| (after.standing.worth - before.standing.worth + freed.max(0.0), is_safe)))
    }
}
