//! The order in which to close the difference to another build: item by item, link by link and branch by branch.

use serde::Serialize;

use super::comparison::Pair;
use crate::evaluate::{Outcome, Study};
use crate::gems::relink;
use crate::judge::{Depth, Judge};
use crate::model::profile::Group;
use crate::model::text::first_few;
use crate::model::{Advice, Edit, Game, Move, Result, Tweak, UnequipSlot};
use crate::search::Estimator;
use crate::search::order::{self, Stride, joined};
use crate::tree::branches::Trees;

const NAMES_SHOWN: usize = 8;

#[derive(Default, Serialize)]
pub struct Closing {
    pub steps: Vec<Step>,
    /// On what the steps leave out.
    pub after_the_steps: Vec<String>,
}

#[derive(Serialize)]
pub struct Step {
    /// Where.
    pub step: String,
    changes: String,
    points: Option<i32>,
    /// With the steps before it.
    after: f64,
    /// On top of them.
    pub gain_percent: f64,
    breaks: Vec<String>,
    #[serde(flatten)]
    advice: Advice,
}

impl Step {
    fn new(judge: &Judge, parts: &[Move], stride: &Stride) -> Self {
        let (Move { edits, points, .. }, (step, changes)) = (joined(parts, &stride.parts), stride.in_words(parts));
        Self {
            step,
            changes,
            points: (points != 0).then_some(points),
            after: judge.shown_value(&stride.after),
            gain_percent: stride.gain_percent(judge),
            breaks: stride.verdict.breaks(),
            advice: Advice { edits, waives: judge.falling(&stride.before, &stride.after) },
        }
    }
}

/// The order goes by each part alone, so a step may turn out to lose. It is then left out, and the rest is made again.
async fn gainful_steps(
    study: &Study<'_>,
    judge: &Judge,
    parts: &[Move],
    outcomes: &[Outcome],
    limit: usize,
) -> Result<Vec<Stride>> {
    let mut bundles = order::bundles(judge, parts, outcomes, &vec![1.0; parts.len()]);
    bundles.truncate(limit);
    let loses = |stride: &Stride| stride.gain_percent(judge) <= 0.0 || !order::is_playable(&stride.verdict);
    let mut strides = order::confirm(study, judge, parts, &bundles, None).await?;
    if strides.iter().skip_while(|stride| !loses(stride)).any(|stride| !loses(stride)) {
        let gainful: Vec<_> =
            strides.iter().filter(|stride| !loses(stride)).map(|stride| stride.parts.clone()).collect();
        strides = order::confirm(study, judge, parts, &gainful, None).await?;
    }
    Ok(strides.into_iter().take_while(|stride| !loses(stride)).collect())
}

impl Pair<'_> {
    /// Both hands are one part, and so is an item with its jewels.
    fn gear(&self) -> Vec<Move> {
        let mut places = indexmap::IndexMap::<&str, Vec<Move>>::new();
        for worn in &self.theirs.gear {
            let (slot, own) = (&worn.slot, self.mine.item_in(&worn.slot));
            let is_of_the_tree = [own, worn.item.as_ref()].into_iter().flatten().any(|item| item.shapes_tree)
                || (worn.socket.is_some() && self.mine.gear.iter().all(|known| known.slot != *slot));
            let (mut change, words) = match (own, &worn.item) {
                _ if is_of_the_tree => continue,
                (Some(own), Some(item)) if own.is_same(item) => continue,
                (_, Some(item)) => (item.worn_in(slot), item.name.clone()),
                (Some(own), None) if slot == "Weapon 2" => {
                    let (probe, edit) =
                        (Tweak::Item { slot: slot.clone(), text: None }, UnequipSlot { slot: slot.clone() });
                    let off = Move { probe: vec![probe], edits: vec![Edit::UnequipSlot(edit)], ..Move::default() };
                    (off, format!("take off {}", own.name))
                }
                (_, None) => continue,
            };
            change.details.stats = Some(words);
            let holder = self.theirs.gear.iter().find(|other| slot.starts_with(&format!("{} ", other.slot)));
            let parts = places
                .entry(if slot.starts_with("Weapon") { "Weapons" } else { &holder.unwrap_or(worn).slot })
                .or_default();
            // An off hand goes before a two-hander comes.
            parts.insert(if worn.item.is_some() { parts.len() } else { 0 }, change);
        }
        let join = |(name, changes): (&str, Vec<Move>)| {
            let (mut all, words) = (Move::joined(&changes), changes.iter().filter_map(|one| one.details.stats.clone()));
            (all.name, all.details.stats) = (name.to_owned(), Some(words.collect::<Vec<_>>().join("; ")));
            all
        };
        places.into_iter().map(join).collect()
    }

    fn links(&self) -> Vec<Move> {
        let mut pairs: Vec<_> = self.paired_groups().into_iter().map(|(mine, theirs)| (mine, Some(theirs))).collect();
        let is_paired =
            |group: &Group| pairs.iter().any(|(mine, _)| mine.is_some_and(|mine| mine.index == group.index));
        let unpaired: Vec<_> = self.mine.groups.iter().filter(|group| !is_paired(group)).collect();
        pairs.extend(unpaired.into_iter().map(|group| (Some(group), None)));
        let part = |(mine, theirs): (Option<&Group>, Option<&Group>)| {
            let names: Vec<_> = mine.or(theirs)?.skills().map(|gem| gem.name.as_str()).collect();
            Some(Move { name: names.join(" and "), ..relink::between(mine, theirs)? }).filter(|_| !names.is_empty())
        };
        pairs.into_iter().filter_map(part).collect()
    }

    /// The first `limit` steps, each confirmed by a real edit.
    pub async fn close(&self, study: &Study<'_>, judge: &Judge, limit: usize) -> Result<Closing> {
        let (own, other) = (&study.revision.summary, &self.other.summary);
        let (mut parts, mut notes) = ([self.gear(), self.links()].concat(), Vec::new());
        if (&own.class, &own.tree_version) == (&other.class, &other.tree_version) {
            let trees = Trees { mine: self.mine, theirs: self.theirs, has_attributes: self.other.game == Game::Poe2 };
            parts.extend(trees.branches().into_iter().chain(trees.ascendancy([own, other])));
        } else {
            notes.push("The trees are of different classes or versions, so no step changes the tree.".to_owned());
        }
        let (free, extra) = (judge.free_points() as i32, other.points.used - own.points.used);
        let judge = &judge.clone().spending(free.max(extra));
        notes.extend((extra > free).then(|| {
            format!("The other tree has {} more points than this level gives; the steps may spend them.", extra - free)
        }));

        let variants: Vec<_> = parts.iter().map(Move::variant).collect();
        let outcomes = study.calculate(judge, Depth::Character, &variants, 0.5).await?;
        let (measured, others): (Vec<_>, Vec<_>) =
            parts.into_iter().zip(outcomes).partition(|one| one.1.values().is_some());
        let (parts, outcomes): (Vec<_>, Vec<Outcome>) = measured.into_iter().unzip();
        let strides = gainful_steps(study, judge, &parts, &outcomes, limit).await?;
        let steps = strides.iter().map(|stride| Step::new(judge, &parts, stride)).collect();

        let is_shown = |part: &usize| strides.iter().any(|stride| stride.parts.contains(part));
        let later = (0..parts.len()).filter(|part| !is_shown(part)).map(|part| &parts[part]);
        let lists = [
            ("Later, or for no gain", later.collect::<Vec<_>>()),
            (
                "Not measured, as they cannot be made alone or the time ran out",
                others.iter().map(|one| &one.0).collect(),
            ),
        ];
        for (label, parts) in lists.into_iter().filter(|(_, parts)| !parts.is_empty()) {
            let names: indexmap::IndexSet<_> = parts.iter().map(|part| part.name.as_str()).collect();
            notes.push(format!("{label}: {}.", first_few(names, NAMES_SHOWN, ", ")));
        }
        Ok(Closing { steps, after_the_steps: notes })
    }
}
