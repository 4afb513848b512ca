//! The one way from candidates to ranked rows: scan all on the ranked metrics, work out what the leaders
//! cost, and confirm by a real edit those whose probe cannot be trusted.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_json::json;

use super::candidate::{Candidate, Row};
use super::costs::{self, Costs, change_percent, signed_percent, stat};
use super::objective::{Objective, rounded};
use super::shop::{Cost, Shop};
use super::study::{Study, named, union};
use crate::evaluate::{Outcome, Tweak, Variant};
use crate::model::{DPS, Error, FULL_DPS, Result, Stats, names};

/// The rest of the time is for the leaders.
const SCAN_SHARE: f64 = 0.7;
/// In choosing what to replace, as shares of the objective.
const WORTH_OF_A_BREAK: f64 = 0.5;
const WORTH_OF_A_LOSS: f64 = 0.01;
const BLOCKED_SHOWN: usize = 3;
const UNMEASURED_SHOWN: usize = 2;
/// A gain that keeps less than this share without a condition is that condition's, not the candidate's.
const OWN_SHARE: f64 = 0.5;

#[derive(Clone)]
pub struct Rules {
    pub objective: Objective,
    pub limit: usize,
    pub exclude: Vec<String>,
    /// Divides a candidate's score by its passive points.
    pub per_point: bool,
    /// Orders the candidates that the objective cannot tell apart. Without it, those that change nothing get no row.
    pub second_objective: Option<Objective>,
    /// Rows that cannot be played as they are go to `blocked`, until there are this many that can.
    pub playable_first: usize,
    /// Confirms the first row even if its probe is of a kind known to be exact.
    pub confirm_first: bool,
    /// Leaves out what is over its budget.
    pub shop: Option<Arc<Shop>>,
}

#[derive(Debug, Serialize)]
pub struct Ranking {
    pub results: Vec<Row>,
    /// Better on paper, but they break a requirement or rest on a condition that the build has no source for.
    pub blocked: Vec<Row>,
    pub notes: Vec<String>,
    pub omitted: Option<String>,
    /// The time ran out before every candidate was tried.
    pub incomplete: Option<bool>,
}

pub struct Scores<'a> {
    pub best_first: Vec<(&'a Candidate, f64)>,
    pub untried: usize,
}

/// What `analyse.inspect` sees in a probe without calculating it.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Inspection {
    inexact: bool,
    /// No player could do this, and PoB's numbers for it would be fiction.
    impossible: bool,
    breaks: Vec<String>,
    unmeasured: Vec<String>,
    /// Ticked conditions that the change mentions, with no source in the build or in the change.
    leans_on: Vec<String>,
}

#[derive(Clone, Copy, PartialEq)]
enum Stage {
    Scanned,
    Inspected,
    Costed,
    /// The time did not reach it.
    Unconfirmed,
    Confirmed,
    Dropped,
}

struct Entry {
    candidate: Candidate,
    stage: Stage,
    stats: Stats,
    score: f64,
    second_score: f64,
    costs: Costs,
    inspection: Inspection,
    hollow_gain: Option<String>,
}

struct Ranker<'a> {
    study: &'a Study<'a>,
    rules: &'a Rules,
    all_metrics: Vec<String>,
    /// The what-if calculator's figures for the build itself.
    baseline: Stats,
    entries: Vec<Entry>,
    notes: Vec<String>,
    untried: usize,
}

impl Rules {
    pub fn new(objective: Objective, limit: usize) -> Self {
        Self {
            objective,
            limit,
            exclude: Vec::new(),
            per_point: false,
            second_objective: None,
            playable_first: usize::MAX,
            confirm_first: true,
            shop: None,
        }
    }

    pub fn excludes(&self, candidate: &Candidate) -> bool {
        !self.exclude.is_empty()
            && candidate.names().any(|name| self.exclude.iter().any(|excluded| fold(excluded) == fold(&name)))
    }

    pub fn affords(&self, candidate: &Candidate) -> bool {
        self.shop.as_ref().is_none_or(|shop| shop.affords(candidate))
    }

    /// Removes what `exclude` names, and says so if a name matches nothing.
    pub fn sift(&self, candidates: &mut Vec<Candidate>) -> Vec<String> {
        if self.exclude.is_empty() {
            return Vec::new();
        }
        let known: Vec<_> = candidates.iter().flat_map(Candidate::names).collect();
        let folded: HashSet<_> = known.iter().map(|name| fold(name)).collect();
        candidates.retain(|candidate| !self.excludes(candidate));
        let unknown = self.exclude.iter().filter(|name| !folded.contains(&fold(name)));
        unknown.map(|name| format!("{name:?} in `exclude` is no candidate.{}", names::suggest(name, &known))).collect()
    }

    fn scan_metrics(&self, study: &Study) -> Vec<String> {
        let second = self.second_objective.iter().flat_map(Objective::metrics);
        let ranked = union(self.objective.metrics().into_iter().chain(second));
        // Requirements come free with any other number, but beside Full DPS they take a calculation of their own.
        let is_full_dps =
            |name: &String| name == FULL_DPS || (name == DPS && study.revision.summary.dps.metric == FULL_DPS);
        if ranked.iter().all(is_full_dps) {
            return ranked;
        }
        union(ranked.into_iter().chain(costs::REQUIREMENTS.map(String::from)))
    }
}

impl Ranking {
    pub fn note_untried(&mut self, count: usize) {
        if count > 0 && self.incomplete.replace(true).is_none() {
            self.notes.push(format!("Time ran out with {count} candidates untried. The same call goes on from here."));
        }
    }
}

fn fold(name: &str) -> String {
    let name = name.trim().to_lowercase();
    name.trim_end_matches(" support").chars().filter(|letter| letter.is_alphanumeric()).collect()
}

/// The score of each candidate, to choose what else is worth trying. A later `rank` gets these from the memo.
pub async fn scores<'a>(study: &Study<'_>, rules: &Rules, candidates: &'a [Candidate]) -> Result<Scores<'a>> {
    let metrics = rules.scan_metrics(study);
    let base = score(&rules.objective, &study.baseline(&metrics).await?);
    let variants: Vec<_> = candidates.iter().map(Candidate::variant).collect();
    let outcomes = study.outcomes(&variants, &metrics, &study.share(SCAN_SHARE)).await?;
    let scored = |(candidate, outcome)| Some((candidate, score(&rules.objective, &named(&metrics, outcome)?) - base));
    let mut best_first: Vec<(&Candidate, f64)> = candidates.iter().zip(&outcomes).filter_map(scored).collect();
    best_first.sort_by_key(|&(candidate, score)| (Reverse(rounded(score)), &candidate.id));
    Ok(Scores { best_first, untried: outcomes.iter().filter(|outcome| **outcome == Outcome::Skipped).count() })
}

/// How much each probe loses: on the objective, but also in damage, defence, speed, and whatever it breaks.
pub async fn worth_of(study: &Study<'_>, objective: &Objective, probes: Vec<Vec<Tweak>>) -> Result<Vec<f64>> {
    let balanced = Objective::balanced(&study.revision);
    let metrics = union([objective.metrics(), costs::metrics()].concat());
    let variants: Vec<_> = probes.into_iter().map(Variant::Probe).collect();
    let loss = |stats: Stats| {
        let costs = Costs::between(&study.revision.stats, &stats);
        let harm = costs.breaks.len() as f64 * WORTH_OF_A_BREAK + costs.worse.len() as f64 * WORTH_OF_A_LOSS;
        harm - score(objective, &stats) - score(&balanced, &stats)
    };
    let measured = study.measure(&variants, &metrics, &study.share(SCAN_SHARE / 2.0)).await?;
    Ok(measured.into_iter().map(|stats| stats.map_or(f64::MAX, loss)).collect())
}

pub fn score(objective: &Objective, stats: &Stats) -> f64 {
    objective.score(|metric| stat(stats, metric))
}

pub async fn rank(study: &Study<'_>, rules: &Rules, mut candidates: Vec<Candidate>) -> Result<Ranking> {
    let mut notes = rules.sift(&mut candidates);
    let too_dear: HashSet<_> =
        candidates.extract_if(.., |candidate| !rules.affords(candidate)).map(|candidate| candidate.name).collect();
    notes.extend((!too_dear.is_empty()).then(|| format!("{} are over the budget, or have no price.", too_dear.len())));
    let all_metrics = union(rules.scan_metrics(study).into_iter().chain(costs::metrics()));
    let baseline = study.baseline(&all_metrics).await?;
    let mut ranker = Ranker { study, rules, all_metrics, baseline, entries: Vec::new(), notes, untried: 0 };
    ranker.scan(candidates).await?;
    loop {
        if study.job.is_cancelled() {
            return Err(Error::cancelled());
        }
        ranker.sort();
        let (shown, blocked) = ranker.select();
        if !ranker.advance(&shown, &blocked).await? {
            return Ok(ranker.finish(&shown, &blocked));
        }
    }
}

impl Ranker<'_> {
    async fn scan(&mut self, candidates: Vec<Candidate>) -> Result<()> {
        let metrics = self.rules.scan_metrics(self.study);
        let empty_slots = self.empty_slot_scores(&candidates, &metrics).await?;
        let variants: Vec<_> = candidates.iter().map(Candidate::variant).collect();
        let outcomes = self.study.outcomes(&variants, &metrics, &self.study.share(SCAN_SHARE)).await?;
        let (mut idle, mut failed) = (HashSet::new(), Vec::new());
        for (candidate, outcome) in candidates.into_iter().zip(&outcomes) {
            if let Some(stats) = named(&metrics, outcome) {
                let mut entry = Entry::new(candidate);
                entry.record(stats, self.reference(entry.candidate.probe.is_empty()), self.rules);
                let empty = entry.candidate.filled_slot().and_then(|slot| empty_slots.get(slot));
                let adds_nothing =
                    [Some(&0.0), empty].into_iter().flatten().any(|score| rounded(entry.score - score) == 0);
                if adds_nothing && self.rules.second_objective.is_none() {
                    idle.insert(entry.candidate.name);
                } else {
                    self.entries.push(entry);
                }
            } else if let Outcome::Failed(reason) = outcome {
                failed.push(format!("{} ({})", candidate.name, reason.trim_end_matches('.')));
            }
        }
        self.untried = outcomes.iter().filter(|outcome| **outcome == Outcome::Skipped).count();
        if let Some(first) = failed.first() {
            self.notes.push(format!("{} could not be calculated, such as {first}.", failed.len()));
        }
        for entry in &self.entries {
            idle.remove(&entry.candidate.name);
        }
        if !idle.is_empty() {
            let (count, label) = (idle.len(), self.rules.objective.label());
            self.notes.push(format!("{count} add nothing to {label} in PoB; what else they do is unmeasured."));
        }
        Ok(())
    }

    /// An item that scores as its slot would if empty gives nothing that PoB measures.
    async fn empty_slot_scores(&self, candidates: &[Candidate], metrics: &[String]) -> Result<HashMap<String, f64>> {
        let slots = union(candidates.iter().filter_map(Candidate::filled_slot));
        let emptied = |slot: &String| Variant::Probe(vec![Tweak::Item { slot: slot.clone(), text: None }]);
        let variants: Vec<_> = slots.iter().map(emptied).collect();
        let measured = self.study.measure(&variants, metrics, &self.study.share(SCAN_SHARE / 4.0)).await?;
        let gain = |stats: Stats| score(&self.rules.objective, &stats) - score(&self.rules.objective, &self.baseline);
        Ok(slots.into_iter().zip(measured).filter_map(|(slot, stats)| Some((slot, gain(stats?)))).collect())
    }

    fn reference(&self, real: bool) -> &Stats {
        if real { &self.study.revision.stats } else { &self.baseline }
    }

    fn sort(&mut self) {
        let per_point = self.rules.per_point;
        let key = |entry: &Entry| {
            let value = if per_point { entry.score.exp_m1() / entry.points() } else { entry.score };
            Reverse((rounded(value), rounded(entry.second_score)))
        };
        self.entries.sort_by(|a, b| key(a).cmp(&key(b)).then_with(|| a.candidate.id.cmp(&b.candidate.id)));
    }

    /// The entries that would be shown as things stand, and those that would be shown as blocked.
    fn select(&self) -> (Vec<usize>, Vec<usize>) {
        let chosen = self.select_with(self.rules.playable_first);
        // Where everything needs something else mended first, such as an attribute, that is still the answer.
        if chosen.0.is_empty() { self.select_with(0) } else { chosen }
    }

    fn select_with(&self, playable_first: usize) -> (Vec<usize>, Vec<usize>) {
        let (mut shown, mut blocked) = (Vec::new(), Vec::new());
        let (mut shown_families, mut blocked_families) = (HashSet::new(), HashSet::new());
        for (index, entry) in self.entries.iter().enumerate() {
            let family = entry.family();
            if shown.len() == self.rules.limit {
                break;
            } else if entry.stage == Stage::Dropped || shown_families.contains(family) {
                continue;
            } else if !entry.is_blocked() || shown.len() >= playable_first {
                shown_families.insert(family);
                shown.push(index);
            } else if shown.is_empty() && blocked.len() < BLOCKED_SHOWN && blocked_families.insert(family) {
                blocked.push(index);
            }
        }
        blocked.retain(|&index| self.entries[index].score > 0.0 || self.rules.second_objective.is_some());
        (shown, blocked)
    }

    /// Takes the chosen entries one stage further. False when none needs it.
    async fn advance(&mut self, shown: &[usize], blocked: &[usize]) -> Result<bool> {
        let at = |stage| shown.iter().chain(blocked).copied().filter(|&i| self.entries[i].stage == stage).collect();
        let (scanned, inspected): (Vec<_>, Vec<_>) = (at(Stage::Scanned), at(Stage::Inspected));
        if !scanned.is_empty() {
            self.inspect(&scanned).await?;
        } else if !inspected.is_empty() {
            self.cost(&inspected).await?;
        } else {
            return self.confirm(shown).await;
        }
        Ok(true)
    }

    async fn inspect(&mut self, indexes: &[usize]) -> Result<()> {
        let probes: Vec<_> = indexes.iter().map(|&index| &self.entries[index].candidate.probe).collect();
        let inspections: Vec<Inspection> =
            self.study.read("analyse.inspect.probes", json!({ "probes": probes })).await?;
        for (&index, inspection) in indexes.iter().zip(inspections) {
            let entry = &mut self.entries[index];
            entry.stage = if inspection.impossible { Stage::Dropped } else { Stage::Inspected };
            entry.inspection = inspection;
        }
        Ok(())
    }

    async fn cost(&mut self, indexes: &[usize]) -> Result<()> {
        let variants: Vec<_> = indexes.iter().map(|&index| self.entries[index].candidate.variant()).collect();
        let measured = self.study.measure(&variants, &self.all_metrics, &self.study.job).await?;
        for (&index, stats) in indexes.iter().zip(measured) {
            let real = self.entries[index].candidate.probe.is_empty();
            self.settle(index, stats, real);
            self.entries[index].hollow_gain = self.hollow_gain(&self.entries[index]).await?;
        }
        Ok(())
    }

    fn settle(&mut self, index: usize, stats: Option<Stats>, real: bool) {
        let entry = &mut self.entries[index];
        entry.stage = Stage::Dropped;
        if let Some(stats) = stats {
            entry.record(stats, if real { &self.study.revision.stats } else { &self.baseline }, self.rules);
            entry.stage = if real { Stage::Confirmed } else { Stage::Costed };
        }
    }

    /// Says so if the entry's gain comes from conditions that the build merely ticks.
    async fn hollow_gain(&self, entry: &Entry) -> Result<Option<String>> {
        let keys = &entry.inspection.leans_on;
        if keys.is_empty() || entry.score <= 0.0 {
            return Ok(None);
        }
        let off: Vec<_> = keys.iter().map(|key| Tweak::Config { key: key.clone(), value: None }).collect();
        let variants = [Variant::Probe([&entry.candidate.probe[..], &off].concat()), Variant::Probe(off)];
        let objective = &self.rules.objective;
        let measured = self.study.measure(&variants, &objective.metrics(), &self.study.job).await?;
        let [Some(with), Some(without)] = &measured[..] else { return Ok(None) };
        let own = score(objective, with) - score(objective, without);
        Ok((own < entry.score * OWN_SHARE).then(|| {
            format!("{} without {}, ticked with no source", signed_percent(own.exp_m1() * 100.0), keys.join(" and "))
        }))
    }

    async fn confirm(&mut self, shown: &[usize]) -> Result<bool> {
        // On a few builds the what-if calculator is off even with no change.
        let drifts = score(&self.rules.objective, &self.baseline).abs() > 1e-5;
        let is_due = |(place, &index): (usize, &usize)| {
            let entry = &self.entries[index];
            let due = match entry.stage {
                Stage::Costed => drifts || entry.is_inexact() || (place == 0 && self.rules.confirm_first),
                stage => stage == Stage::Unconfirmed && place == 0,
            };
            due.then_some(index)
        };
        let mut due: Vec<_> = shown.iter().enumerate().filter_map(is_due).collect();
        if due.is_empty() {
            return Ok(false);
        }
        // The first row is confirmed however late it is.
        let late = self.study.timed.should_stop() && due[0] == shown[0];
        if late {
            due.truncate(1);
        }
        let job = if late { &self.study.job } else { &self.study.timed };
        let variants: Vec<_> = due.iter().map(|&i| Variant::Edits(self.entries[i].candidate.edits.clone())).collect();
        for (index, outcome) in due.into_iter().zip(self.study.outcomes(&variants, &self.all_metrics, job).await?) {
            match &outcome {
                Outcome::Skipped => self.entries[index].stage = Stage::Unconfirmed,
                Outcome::Measured(_) => self.settle(index, named(&self.all_metrics, &outcome), true),
                Outcome::Failed(reason) => {
                    self.notes.push(format!("{} is left out: {reason}", self.entries[index].candidate.name));
                    self.entries[index].stage = Stage::Dropped;
                }
            }
        }
        Ok(true)
    }

    fn finish(mut self, shown: &[usize], blocked: &[usize]) -> Ranking {
        let rows = |indexes: &[usize]| indexes.iter().map(|&index| self.row(&self.entries[index])).collect();
        let (results, blocked): (Vec<_>, _) = (rows(shown), rows(blocked));
        let live = self.entries.iter().filter(|entry| entry.stage != Stage::Dropped);
        let more = live.map(Entry::family).collect::<HashSet<_>>().len() - results.len();
        let impossible = self.entries.iter().filter(|entry| entry.inspection.impossible);
        let impossible = impossible.map(Entry::family).collect::<HashSet<_>>().len();
        if impossible > 0 {
            self.notes.push(format!("{impossible} are left out for lack of sockets or links, or for an item limit."));
        }
        let omitted = (more > 0).then(|| format!("{more} more, weaker or blocked; raise `limit` or use `exclude`."));
        let mut ranking = Ranking { results, blocked, notes: self.notes, omitted, incomplete: None };
        ranking.note_untried(self.untried);
        ranking
    }

    fn row(&self, entry: &Entry) -> Row {
        let Entry { candidate, inspection, costs, .. } = entry;
        let term = self.rules.objective.heaviest();
        let (before, after) = (term.baseline, stat(&entry.stats, &term.metric));
        let single = self.rules.objective.single().is_some();
        let gain = if single { change_percent(before, after) } else { Some(entry.score.exp_m1() * 100.0) };
        let gain = gain.map(|gain| if rounded(entry.score) == 0 { 0.0 } else { gain });
        let breaks = [&costs.breaks, &inspection.breaks, &candidate.breaks].into_iter().flatten();
        let mut unmeasured = [&candidate.unmeasured[..], &inspection.unmeasured].concat();
        if rounded(entry.score) == 0 && costs.worse.is_empty() && costs.breaks.is_empty() && unmeasured.is_empty() {
            unmeasured.push("its effect shows in none of the figures checked".into());
        } else if let Some(more) = unmeasured.len().checked_sub(UNMEASURED_SHOWN).filter(|&more| more > 0) {
            unmeasured.splice(UNMEASURED_SHOWN.., [format!("{more} more")]);
        }
        let doubtful = entry.stage == Stage::Unconfirmed || (entry.stage == Stage::Costed && entry.is_inexact());
        Row {
            name: candidate.name.clone(),
            details: candidate.details.clone(),
            before,
            after,
            gain_percent: gain,
            gain_percent_per_point: gain.filter(|_| self.rules.per_point).map(|gain| gain / entry.points()),
            gap_explained_percent: None,
            cost: Cost::default(),
            worse: costs.worse.clone(),
            breaks: breaks.chain(&entry.hollow_gain).cloned().collect(),
            unmeasured,
            unconfirmed: doubtful.then_some(true),
            edits: candidate.edits.clone(),
            score: entry.score,
        }
    }
}

impl Entry {
    fn new(candidate: Candidate) -> Self {
        Self {
            candidate,
            stage: Stage::Scanned,
            stats: Stats::new(),
            score: 0.0,
            second_score: 0.0,
            costs: Costs::default(),
            inspection: Inspection::default(),
            hollow_gain: None,
        }
    }

    fn record(&mut self, stats: Stats, reference: &Stats, rules: &Rules) {
        let gain = |objective| score(objective, &stats) - score(objective, reference);
        (self.score, self.second_score) = (gain(&rules.objective), rules.second_objective.as_ref().map_or(0.0, gain));
        self.costs = Costs::between(reference, &stats);
        for target in rules.objective.unmet(|metric| stat(&stats, metric)) {
            self.costs.block(format!("{} under {}", target.metric, target.minimum));
        }
        self.stats = stats;
    }

    fn family(&self) -> &str {
        self.candidate.family.as_ref().unwrap_or(&self.candidate.id)
    }

    /// Swapping a mastery's effect costs no point, but a refund.
    fn points(&self) -> f64 {
        f64::from(self.candidate.details.points.unwrap_or(1).max(1))
    }

    fn is_inexact(&self) -> bool {
        self.candidate.inexact || self.inspection.inexact
    }

    fn is_blocked(&self) -> bool {
        self.costs.unplayable
            || self.candidate.blocked
            || self.hollow_gain.is_some()
            || !self.inspection.breaks.is_empty()
    }
}
