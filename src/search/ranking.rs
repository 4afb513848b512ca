//! The one way from moves to rows. All are scanned on the damage skills. Those that would be shown are then judged as a
//! whole character, mended if need be, checked for every other skill, and confirmed by a real edit.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use futures::FutureExt;
use futures::future::{OptionFuture, join};
use serde::Serialize;

use super::{Estimator, Listing, Request, Row};
use crate::bridge;
use crate::bridge::session::Pair;
use crate::evaluate::{Outcome, Study};
use crate::judge::{Breach, Depth, Verdict, is_a_protection};
use crate::model::{Error, Move, ProbeKind, Result, Tweak, Variant, rounded, union};
use crate::workspace::Change;

/// The rest of the time is for the leaders.
const SCAN_SHARE: f64 = 0.6;
/// Of the trade-offs and of the blocked rows. Trade-offs also fill the places that the results leave.
const OTHERS_SHOWN: usize = 3;
/// Most leaders break something, so they are judged in growing batches, up to this size.
const LARGEST_BATCH: usize = 48;
/// Once the time is up, this many more are judged.
const LAST_BATCH: usize = 12;
/// A gain that keeps less than this share without a condition is that condition's, not the move's.
pub const OWN_SHARE: f64 = 0.5;
/// What a trade-off breaks counts this much of its usual penalty, so that the fair trades come first.
pub const LENIENCE: f64 = 1.0 / 12.0;
/// A probe's gain is this far from its real edit's only if one of them is wrong.
const DISAGREEMENT: f64 = 1e-3;

#[derive(Default, Serialize)]
pub struct Ranking {
    pub results: Vec<Row>,
    /// They gain more, and break a floor.
    pub trade_offs: Vec<Row>,
    /// Better on paper, but they break a requirement or rest on a condition that the build has no source for.
    pub blocked: Vec<Row>,
    pub notes: Vec<String>,
    pub omitted: Option<String>,
    /// The time ran out before every move was tried.
    pub incomplete: Option<bool>,
    /// On all that would rank above the first result, shown or not.
    #[serde(skip)]
    pub passed_over: Vec<Verdict>,
    /// What the first result does after a save and a reload, if that is known.
    #[serde(skip)]
    pub(super) change: Option<Change>,
}

pub struct Scores<'a> {
    pub best_first: Vec<(&'a Move, f64)>,
    pub untried: usize,
}

#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Stage {
    Scanned,
    Judged,
    Checked,
    /// The time did not reach its real edit.
    Unconfirmed,
    Confirmed,
    Dropped,
}

struct Entry {
    change: Move,
    stage: Stage,
    values: Arc<[f64]>,
    verdict: Verdict,
    /// Ticked conditions that the move mentions, with no source in the build or in the move.
    leans_on: Vec<String>,
    unsourced: Option<Breach>,
}

#[derive(Default)]
struct Selection {
    results: Vec<usize>,
    trade_offs: Vec<usize>,
    blocked: Vec<usize>,
}

pub(super) struct Ranker<'a> {
    study: &'a Study<'a>,
    request: &'a Request,
    /// A search's plans, which are few, and which may lean on a condition as one part among many.
    are_plans: bool,
    entries: Vec<Entry>,
    notes: Vec<String>,
    impossible: HashSet<String>,
    /// Every row that is shown with such a probe gets its real edit.
    distrusted: Vec<ProbeKind>,
    untried: usize,
    batch: usize,
    /// With the id of its plan.
    previewed: Option<(String, Change)>,
}

impl Ranking {
    pub fn note_untried(&mut self, count: usize) {
        if count > 0 && self.incomplete.replace(true).is_none() {
            self.notes.push(format!("Time ran out with {count} candidates untried. The same call goes on from here."));
        }
    }
}

impl Request {
    async fn scan(&self, study: &Study<'_>, depth: Depth, variants: &[Variant], share: f64) -> Result<Vec<Outcome>> {
        match self.is_for_a_search {
            true => study.estimate(&self.judge, depth, variants, share).await,
            false => study.scan(&self.judge, depth, variants, share).await,
        }
    }
}

/// The worth of each move, to choose what else to try. A later `rank` has the same formula and memo.
pub async fn scores<'a>(study: &Study<'_>, request: &Request, moves: &'a [Move]) -> Result<Scores<'a>> {
    let variants: Vec<_> = moves.iter().map(Move::variant).collect();
    let outcomes = request.scan(study, Depth::Offence, &variants, SCAN_SHARE).await?;
    let scored = |(change, outcome): (_, &Outcome)| Some((change, request.judge.standing(outcome.values()?).worth));
    let mut best_first: Vec<(&Move, f64)> = moves.iter().zip(&outcomes).filter_map(scored).collect();
    best_first.sort_by_key(|&(change, worth)| (Reverse(rounded(worth)), &change.id));
    Ok(Scores { best_first, untried: Outcome::skipped(&outcomes) })
}

pub async fn rank(study: &Study<'_>, request: &Request, moves: Vec<Move>) -> Result<Ranking> {
    Ranker::run(study, request, moves, false).boxed().await
}

impl<'a> Ranker<'a> {
    pub async fn run(
        study: &'a Study<'a>,
        request: &'a Request,
        mut moves: Vec<Move>,
        are_plans: bool,
    ) -> Result<Ranking> {
        let mut notes = request.sift(&mut moves);
        let mut too_dear: HashSet<_> = moves.extract_if(.., |one| !request.affords(one)).map(|one| one.name).collect();
        moves.iter().for_each(|one| _ = too_dear.remove(&one.name));
        notes.extend(request.on_too_dear(too_dear.len()));
        let (entries, impossible, batch) = (Vec::new(), HashSet::new(), request.limit.min(LARGEST_BATCH));
        let mut ranker = Self {
            study,
            request,
            are_plans,
            entries,
            notes,
            impossible,
            distrusted: Vec::new(),
            untried: 0,
            batch,
            previewed: None,
        };
        ranker.scan(moves).await?;
        ranker.distrusted = study.workspace.engines.get(study.revision.game, &study.job).await?.distrusted();
        loop {
            if study.job.is_cancelled() {
                return Err(Error::cancelled());
            }
            ranker.sort();
            let selection = ranker.select();
            if !ranker.advance(&selection).await? {
                return Ok(ranker.finish(&selection));
            }
        }
    }

    async fn scan(&mut self, moves: Vec<Move>) -> Result<()> {
        let Request { judge, listing, .. } = self.request;
        let is_long_list = !self.are_plans && matches!(listing, Listing::Gains | Listing::Differences);
        let empty_slots = if is_long_list { self.empty_slots(&moves).await? } else { HashMap::new() };
        let variants: Vec<_> = moves.iter().map(Move::variant).collect();
        let share = if self.are_plans { f64::INFINITY } else { SCAN_SHARE };
        let depth = if is_long_list { Depth::Offence } else { Depth::Character };
        let outcomes = self.outcomes(variants, depth, share, is_long_list).await?;
        self.untried = Outcome::skipped(&outcomes);

        let (mut idle, mut failed) = (HashSet::new(), Vec::new());
        for (change, outcome) in moves.into_iter().zip(outcomes) {
            match outcome {
                Outcome::Measured(values) => {
                    let entry = self.entry(change, values);
                    let (worth, slot) = (entry.verdict.standing.worth, entry.change.filled_slot());
                    let as_empty = slot.and_then(|slot| empty_slots.get(slot)).is_some_and(|e| rounded(worth - e) == 0);
                    if is_long_list && (as_empty || rounded(worth) == 0) {
                        idle.insert(entry.change.name);
                    } else {
                        self.entries.push(entry);
                    }
                }
                Outcome::Failed(reason) => failed.push(format!("{} ({})", change.name, reason.trim_end_matches('.'))),
                Outcome::Skipped => {}
            }
        }
        if self.request.per_point {
            idle.extend(self.take_detours());
        }
        self.notes
            .extend(failed.first().map(|first| format!("{} could not be calculated, such as {first}.", failed.len())));
        self.entries.iter().for_each(|entry| _ = idle.remove(&entry.change.name));
        if !idle.is_empty() {
            let (count, label) = (idle.len(), judge.label());
            self.notes.push(format!("{count} add nothing to {label} in PoB; what else they do is unmeasured."));
        }
        Ok(())
    }

    /// Takes out the passives that owe all of their worth to another on the way, and gives their names.
    fn take_detours(&mut self) -> Vec<String> {
        let (worth, mut paths) = (|entry: &Entry| rounded(entry.verdict.standing.worth), HashMap::<_, Vec<_>>::new());
        self.entries.iter().for_each(|one| paths.entry(worth(one)).or_default().push(one.change.claims.clone()));
        let is_a_detour = |entry: &mut Entry| {
            let own = &entry.change.claims;
            let is_on_the_way = |path: &Vec<_>| path.len() < own.len() && path.iter().all(|step| own.contains(step));
            entry.is_a_gain() && paths[&worth(entry)].iter().any(is_on_the_way)
        };
        self.entries.extract_if(.., is_a_detour).map(|entry| entry.change.name).collect()
    }

    fn entry(&self, change: Move, values: Arc<[f64]>) -> Entry {
        let verdict = self.request.judge.verdict(&values, &change);
        Entry { change, stage: Stage::Scanned, values, verdict, leans_on: Vec::new(), unsourced: None }
    }

    /// An item that is worth as much as its slot would be if empty gives nothing that PoB measures.
    async fn empty_slots(&self, moves: &[Move]) -> Result<HashMap<String, f64>> {
        let (judge, slots) = (&self.request.judge, union(moves.iter().filter_map(Move::filled_slot)));
        let emptied = |slot: &String| Variant::Probe(vec![Tweak::Item { slot: slot.clone(), text: None }]);
        let variants: Vec<_> = slots.iter().map(emptied).collect();
        let outcomes = self.study.calculate(judge, Depth::Offence, &variants, SCAN_SHARE / 4.0).await?;
        let worth = |(slot, outcome): (String, Outcome)| Some((slot, judge.standing(outcome.values()?).worth));
        Ok(slots.into_iter().zip(outcomes).filter_map(worth).collect())
    }

    fn value(&self, entry: &Entry, worth: f64) -> i64 {
        // Swapping a mastery's effect costs no point, but a refund.
        rounded(if self.request.per_point { worth.exp_m1() / entry.points() } else { worth })
    }

    /// What has not been judged yet counts as safe, so that it is judged if it would be shown.
    fn sort(&mut self) {
        let mut entries = std::mem::take(&mut self.entries);
        entries.sort_by_cached_key(|entry| {
            let (standing, is_unsafe) = (entry.verdict.standing, entry.is_unsafe());
            let (class, worth) = match self.request.listing {
                Listing::Gains | Listing::Differences => (0, standing.worth),
                Listing::Choices => (2 * u8::from(!entry.is_a_gain()) + u8::from(is_unsafe), standing.worth),
                Listing::Alternatives => (u8::from(is_unsafe || !entry.is_a_gain()), standing.merit_at(LENIENCE)),
                Listing::LeastLoss if is_unsafe => (1, standing.merit_at(LENIENCE)),
                Listing::LeastLoss => (0, standing.worth),
            };
            let balance = rounded(self.request.judge.balance(&entry.values));
            (class, Reverse((self.value(entry, worth), balance)), entry.change.id.clone())
        });
        self.entries = entries;
    }

    /// The entries that would be shown as things stand.
    fn select(&self) -> Selection {
        let Request { limit, listing, .. } = *self.request;
        let (mut selection, mut families, mut others) = (Selection::default(), HashSet::new(), Vec::new());
        for (index, entry) in self.entries.iter().enumerate().filter(|(_, entry)| entry.stage != Stage::Dropped) {
            if selection.results.len() == limit || (listing == Listing::Gains && !entry.is_a_gain()) {
                break;
            } else if listing == Listing::Gains && entry.is_unsafe() {
                others.extend(selection.results.is_empty().then_some(index));
            } else if families.insert(entry.family()) {
                selection.results.push(index);
            }
        }
        if let Some(&best) = selection.results.first().filter(|_| listing == Listing::LeastLoss && self.are_plans) {
            let worth = |index: usize| self.entries[index].verdict.standing.worth;
            let is_live = |index: usize| self.entries[index].is_unsafe() && self.entries[index].stage != Stage::Dropped;
            others.extend((0..self.entries.len()).filter(|&index| is_live(index) && worth(index) > worth(best)));
        }
        let fairness =
            |&index: &usize| self.value(&self.entries[index], self.entries[index].verdict.standing.merit_at(LENIENCE));
        others.sort_by_key(|index| Reverse(fairness(index)));
        others.retain(|&index| families.insert(self.entries[index].family()));
        (selection.blocked, selection.trade_offs) =
            others.into_iter().partition(|&index| self.entries[index].verdict.is_unplayable());
        selection.blocked.truncate(OTHERS_SHOWN);
        selection.trade_offs.truncate(OTHERS_SHOWN.max(limit - selection.results.len()));
        selection
    }

    /// Takes the chosen entries one stage further. False when none needs it.
    async fn advance(&mut self, selection: &Selection) -> Result<bool> {
        let Selection { results, trade_offs, blocked } = selection;
        let at =
            |stage, indexes: &[usize]| indexes.iter().copied().filter(|&i| self.entries[i].stage == stage).collect();
        let (unjudged, unchecked): (Vec<_>, Vec<_>) = (at(Stage::Scanned, results), at(Stage::Judged, results));
        let (others, mut doubtful): (Vec<_>, Vec<_>) =
            [Stage::Judged, Stage::Checked].map(|stage| at(stage, &[&trade_offs[..], blocked].concat())).into();
        doubtful.retain(|&index| self.is_distrusted(&self.entries[index]));
        if !unjudged.is_empty() {
            self.judge_from(unjudged[0]).await?;
        } else if !unchecked.is_empty() {
            self.check(&unchecked).await?;
        } else if self.confirm(results).await? {
        } else if !others.is_empty() {
            self.check(&others).await?;
        } else if !doubtful.is_empty() {
            self.make_edits(&doubtful, 1.0, false, false).await?;
        } else {
            return Ok(false);
        }
        Ok(true)
    }

    /// Judges the next batch as whole characters, and adds those that can be mended as entries of their own.
    async fn judge_from(&mut self, first: usize) -> Result<()> {
        let (study, judge, is_late) = (self.study, &self.request.judge, self.study.timed.should_stop());
        let is_due = |entry: &Entry| {
            entry.stage == Stage::Scanned && (self.request.listing != Listing::Gains || entry.is_a_gain())
        };
        let mut due: Vec<_> = (first..self.entries.len()).filter(|&index| is_due(&self.entries[index])).collect();
        let later = due.split_off(due.len().min(if is_late { self.batch.max(LAST_BATCH) } else { self.batch }));
        if is_late {
            self.untried += later.len();
            later.iter().for_each(|&index| self.entries[index].stage = Stage::Dropped);
        }
        if self.batch > self.request.limit && !self.are_plans && !is_late {
            let probes = due.iter().chain(&later).map(|&index| &self.entries[index].change.probe[..]);
            study.expect(judge, &probes.collect::<Vec<_>>()).await?;
        }
        self.batch = (2 * self.batch).min(LARGEST_BATCH);
        self.inspect(&due).await?;
        due.retain(|&index| self.entries[index].stage != Stage::Dropped);
        self.measure(&due, Depth::Character, Stage::Judged).await?;

        let mut mended = Vec::new();
        for entry in due.iter().map(|&index| &self.entries[index]) {
            let is_wanted =
                entry.stage == Stage::Judged && !entry.change.probe.is_empty() && entry.verdict.is_mendable();
            if let Some(mender) = self.request.mender.as_ref().filter(|_| is_wanted && (self.are_plans || !is_late)) {
                let change = mender.mend(study, judge, &entry.change, &entry.values).await?;
                mended.extend(change.map(|change| Entry {
                    leans_on: entry.leans_on.clone(),
                    ..self.entry(Move { family: Some(entry.family().to_owned()), ..change }, entry.values.clone())
                }));
            }
        }
        let new: Vec<_> = (self.entries.len()..self.entries.len() + mended.len()).collect();
        self.entries.extend(mended);
        self.measure(&new, Depth::Character, Stage::Judged).await?;
        // A repair that does not suffice only clutters the trade-off.
        self.entries.retain(|entry| entry.change.details.repairs.is_empty() || entry.verdict.is_safe());
        Ok(())
    }

    /// Looks at what the probes change, for all that PoB's what-if calculator gets wrong or does not check.
    async fn inspect(&mut self, indexes: &[usize]) -> Result<()> {
        let probes: Vec<_> = indexes.iter().map(|&index| &self.entries[index].change.probe[..]).collect();
        for (&index, found) in indexes.iter().zip(self.study.read(bridge::inspect(&probes)).await?) {
            let entry = &mut self.entries[index];
            if found.impossible {
                entry.stage = Stage::Dropped;
                self.impossible.insert(entry.family().to_owned());
            }
            let change = &mut entry.change;
            let protections = found.unmeasured_lost.iter().filter(|line| is_a_protection(line));
            change.breaks.extend(found.breaks.into_iter().chain(protections.map(|line| format!("loses {line}"))));
            change.inexact |= found.inexact;
            change.unmeasured.extend(found.unmeasured);
            change.unmeasured_lost.extend(found.unmeasured_lost);
            match self.are_plans {
                true => change
                    .unmeasured
                    .extend(found.leans_on.iter().map(|key| format!("counts on {key}, ticked with no source"))),
                false => entry.leans_on = found.leans_on,
            }
        }
        Ok(())
    }

    async fn measure(&mut self, indexes: &[usize], depth: Depth, stage: Stage) -> Result<()> {
        let variants: Vec<_> = indexes.iter().map(|&index| self.entries[index].change.variant()).collect();
        // No row is shown before it has been checked.
        let outcomes = self.outcomes(variants, depth, f64::INFINITY, stage == Stage::Judged && !self.are_plans).await?;
        indexes.iter().zip(outcomes).for_each(|(&index, outcome)| self.settle(index, outcome, stage));
        Ok(())
    }

    /// A real edit costs far more than any depth, so it is measured in full at once, and later stages find it in the memo.
    async fn outcomes(
        &self,
        variants: Vec<Variant>,
        depth: Depth,
        share: f64,
        by_formula: bool,
    ) -> Result<Vec<Outcome>> {
        let (study, judge) = (self.study, &self.request.judge);
        let are_real: Vec<_> = variants.iter().map(|variant| matches!(variant, Variant::Edits(_))).collect();
        let (real, probes): (Vec<_>, Vec<_>) = variants.into_iter().partition(|one| matches!(one, Variant::Edits(_)));
        let probed = match by_formula {
            true => self.request.scan(study, depth, &probes, share).await?,
            false => study.calculate(judge, depth, &probes, share).await?,
        };
        let mut both = [probed, study.calculate(judge, Depth::Everything, &real, share).await?].map(Vec::into_iter);
        Ok(are_real.into_iter().filter_map(|is_real| both[usize::from(is_real)].next()).collect())
    }

    fn settle(&mut self, index: usize, outcome: Outcome, stage: Stage) {
        let entry = &mut self.entries[index];
        match outcome {
            Outcome::Measured(values) => {
                entry.verdict = self.request.judge.verdict(&values, &entry.change);
                entry.verdict.breaches.extend(entry.unsourced.clone());
                let is_real = stage == Stage::Checked && entry.change.probe.is_empty();
                (entry.values, entry.stage) = (values, if is_real { Stage::Confirmed } else { stage });
            }
            Outcome::Failed(reason) => {
                let is_ours = !entry.change.details.repairs.is_empty();
                self.notes.extend((!is_ours).then(|| format!("{} is left out: {reason}", entry.change.name)));
                entry.stage = Stage::Dropped;
            }
            Outcome::Skipped => entry.stage = Stage::Unconfirmed,
        }
    }

    async fn check(&mut self, indexes: &[usize]) -> Result<()> {
        for &index in indexes {
            self.entries[index].unsourced = self.unsourced(&self.entries[index]).await?;
        }
        self.measure(indexes, Depth::Everything, Stage::Checked).await
    }

    /// Says so if the entry's gain comes from conditions that the build merely ticks.
    async fn unsourced(&self, entry: &Entry) -> Result<Option<Breach>> {
        if entry.leans_on.is_empty() || entry.verdict.gain <= 0.0 {
            return Ok(None);
        }
        let (judge, off) =
            (&self.request.judge, entry.leans_on.iter().map(|key| Tweak::unset(key)).collect::<Vec<_>>());
        let variants = [Variant::Probe([&entry.change.probe[..], &off].concat()), Variant::Probe(off)];
        let outcomes = self.study.calculate(judge, Depth::Offence, &variants, f64::INFINITY).await?;
        let own_gain = outcomes[0].values().zip(outcomes[1].values()).map(|(a, b)| judge.gain(a) - judge.gain(b));
        let hollow = own_gain.filter(|&own_gain| own_gain < entry.verdict.gain * OWN_SHARE);
        Ok(hollow.map(|own_gain| Breach::Unsourced { own_gain, keys: entry.leans_on.clone() }))
    }

    /// Makes the real edit of the first result, and of each whose probe cannot be trusted. False if none is due.
    async fn confirm(&mut self, results: &[usize]) -> Result<bool> {
        let judge = &self.request.judge;
        let drift = if results.is_empty() { Vec::new() } else { self.study.drift(judge, Depth::Everything).await? };
        let drifts = judge
            .metrics(Depth::Everything)
            .any(|(metric, name)| name == judge.shown() && drift.iter().any(|off| off.0 == metric));
        let is_due = |&(place, &index): &(usize, &usize)| match self.entries[index].stage {
            Stage::Checked => {
                drifts || self.is_doubtful(&self.entries[index]) || (place == 0 && self.request.confirm_first)
            }
            stage => stage == Stage::Unconfirmed && place == 0,
        };
        let mut due: Vec<_> = results.iter().enumerate().filter(is_due).map(|(_, &index)| index).collect();
        // The first row is confirmed however late it is.
        let is_late = self.study.timed.should_stop() && !due.is_empty() && due[0] == results[0];
        due.truncate(if is_late { 1 } else { usize::MAX });
        self.make_edits(&due, if is_late { f64::INFINITY } else { 1.0 }, drift.is_empty(), true).await?;
        Ok(!due.is_empty())
    }

    /// With `must_agree`, a probe that was taken to be exact and is not puts its whole kind in doubt.
    async fn make_edits(&mut self, due: &[usize], share: f64, must_agree: bool, is_first: bool) -> Result<()> {
        let (study, judge) = (self.study, &self.request.judge);
        let variants: Vec<_> =
            due.iter().map(|&index| Variant::Edits(self.entries[index].change.edits.clone())).collect();
        // A plan's reply needs the whole edited build too, which another engine can make meanwhile.
        let plan = due.first().map(|&index| &self.entries[index].change).filter(|_| self.are_plans && is_first);
        let preview =
            OptionFuture::from(plan.map(|plan| study.workspace.preview(&study.revision, &plan.edits, &study.job)));
        let (preview, outcomes) = join(preview, study.calculate(judge, Depth::Everything, &variants, share)).await;
        self.previewed = plan.map(|plan| plan.id.clone()).zip(preview.and_then(Result::ok)).or(self.previewed.take());
        for (&index, outcome) in due.iter().zip(outcomes?) {
            let entry @ Entry { change: Move { probe, edits, .. }, values, .. } = &self.entries[index];
            let differs =
                outcome.values().is_some_and(|real| (judge.gain(real) - judge.gain(values)).abs() > DISAGREEMENT);
            if let Some(kind) =
                probe.first().map(Tweak::kind).filter(|_| must_agree && differs && !self.is_doubtful(entry))
            {
                tracing::debug!(kind = kind.name(), "a confirmation disagrees with its probe");
                // An automatic level moves with the points spent, which no probe follows.
                let moves_level = kind == ProbeKind::Passives && study.revision.summary.automatic_level;
                if probe.iter().all(|tweak| tweak.kind() == kind) && !moves_level {
                    study.workspace.engines.doubt(&study.revision, Pair { probe: probe.clone(), edits: edits.clone() });
                }
                self.distrusted.extend(probe.iter().map(Tweak::kind).collect::<Vec<_>>());
            }
            self.settle(index, outcome, Stage::Confirmed);
        }
        Ok(())
    }

    fn is_distrusted(&self, entry: &Entry) -> bool {
        entry.change.probe.iter().any(|tweak| self.distrusted.contains(&tweak.kind()))
    }

    fn is_doubtful(&self, entry: &Entry) -> bool {
        entry.change.inexact || self.is_distrusted(entry)
    }

    fn finish(mut self, selection: &Selection) -> Ranking {
        let rows = |indexes: &[usize]| indexes.iter().map(|&index| self.row(&self.entries[index])).collect::<Vec<_>>();
        let [results, trade_offs, blocked] =
            [&selection.results, &selection.trade_offs, &selection.blocked].map(|one| rows(one));
        let is_live = |entry: &&Entry| {
            entry.stage != Stage::Dropped && (self.request.listing != Listing::Gains || entry.is_a_gain())
        };
        let families = self.entries.iter().filter(is_live).map(Entry::family).collect::<HashSet<_>>().len();
        let more = families - results.len() - trade_offs.len() - blocked.len();
        if let count @ 1.. = self.impossible.len() {
            self.notes.push(format!("{count} are left out for lack of sockets or links, or for an item limit."));
        }
        if let unguarded @ [_, ..] = &self.request.judge.unguarded[..] {
            self.notes
                .push(format!("PoB gives no number for these, so nothing guards them: {}.", unguarded.join(", ")));
        }
        let omitted = (more > 0).then(|| format!("{more} more, weaker or unsafe; raise `limit` or use `exclude`."));
        let ahead = self.entries.drain(..selection.results.first().copied().unwrap_or(self.entries.len()));
        let passed_over = ahead.map(|entry| entry.verdict).collect();
        let is_first = |(id, _): &(String, _)| results.first().is_some_and(|row| row.change.id == *id);
        let change = self.previewed.filter(is_first).map(|(_, change)| change);
        let mut ranking =
            Ranking { change, results, trade_offs, blocked, notes: self.notes, omitted, incomplete: None, passed_over };
        ranking.note_untried(self.untried);
        ranking
    }

    fn row(&self, entry: &Entry) -> Row {
        let mut row = Row::new(&self.request.judge, entry.change.clone(), &entry.values, entry.verdict.clone());
        row.gain_percent_per_point =
            row.gain_percent.filter(|_| self.request.per_point).map(|gain| gain / entry.points());
        let is_doubtful =
            entry.stage == Stage::Unconfirmed || (entry.stage == Stage::Checked && self.is_doubtful(entry));
        let (means, quote) = (&self.request.means, self.request.means.quote(&entry.change.buys));
        let gain = row.gain_percent.filter(|gain| *gain > 0.0);
        row.gain_percent_per_divine = gain.zip(quote.price).map(|(gain, price)| gain / means.in_divines(price));
        Row { quote, unconfirmed: is_doubtful.then_some(true), ..row }
    }
}

impl Entry {
    fn family(&self) -> &str {
        self.change.family.as_ref().unwrap_or(&self.change.id)
    }

    fn points(&self) -> f64 {
        f64::from(self.change.details.points.unwrap_or(1).max(1))
    }

    fn is_a_gain(&self) -> bool {
        rounded(self.verdict.standing.worth) > 0
    }

    fn is_unsafe(&self) -> bool {
        self.stage != Stage::Scanned && !self.verdict.is_safe()
    }
}
