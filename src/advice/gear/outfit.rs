//! From a rack of items to advice: the best set, confirmed by a real edit, and the order in which to get it.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::json;

use super::demands::{Care, Demands};
use super::rack::{Move, Rack, Source};
use super::search::{Calculator, Search, Set, Space};
use crate::advice::costs::{Costs, change_percent, signed_percent, stat};
use crate::advice::gaps::Standard;
use crate::advice::objective::{Aim, Goal, Objective, rounded};
use crate::advice::study::{Study, union};
use crate::evaluate::Tweak;
use crate::model::{DPS, Edit, ErrorKind, Result, Stats};
use crate::tools::number;
use crate::workspace::Change;

const MOST_CONFIRMATIONS: usize = 4;
/// A real edit that gives this much less than its probe sends the search on.
const DISAPPOINTMENT: f64 = 0.002;
const ALTERNATIVES_TRIED: usize = 8;
const ALTERNATIVES_SHOWN: usize = 4;
const STEPS_NAMED: usize = 3;
const UNMEASURED_SHOWN: usize = 3;

/// A build, and how its gear is judged.
pub struct Fitting<'a> {
    pub calculator: Calculator<'a>,
    pub demands: Demands,
    /// The same for the figures of a real edit, from which a probe's differ on a few builds.
    real: Demands,
}

pub type RackSearch<'a> = Search<'a, Rack, Calculator<'a>>;

/// What a real edit gives.
#[derive(Serialize)]
pub struct Promise {
    metric: String,
    before: f64,
    after: f64,
    /// Of the one metric, or the weighted mean of several.
    gain_percent: f64,
    changes: Vec<StatChange>,
    worse: Vec<String>,
    pub breaks: Vec<String>,
    warnings: Vec<String>,
    #[serde(skip)]
    pub score: f64,
    #[serde(skip)]
    is_weighted: bool,
}

#[derive(Serialize)]
struct StatChange {
    stat: String,
    before: f64,
    after: f64,
}

#[derive(Clone, Serialize)]
pub struct Step {
    pub slot: String,
    pub name: String,
    pub variant: Option<String>,
    pub source: Option<Source>,
    pub number: Option<usize>,
    pub stats: Option<String>,
    replaces: Option<String>,
    pub price: Option<String>,
    /// On top of the steps before it. Two hands that change together have it on the first.
    gain_percent: Option<f64>,
    /// Until a later step mends it.
    breaks: Vec<String>,
    unmeasured: Vec<String>,
}

#[derive(Default)]
pub struct Alternatives {
    pub sidegrades: Vec<Step>,
    pub blocked: Vec<Step>,
}

#[derive(Deserialize)]
struct Inspection {
    unmeasured: Vec<String>,
    leans_on: Vec<String>,
}

/// Damage and defence in equal parts, unless the caller says otherwise.
pub fn objective(study: &Study, goal: Option<Goal>, weights: BTreeMap<String, f64>) -> Result<Objective> {
    let goal = goal.or(weights.is_empty().then_some(Goal::Balanced));
    Objective::new(&Aim { goal, weights, ..Aim::default() }, &study.revision)
}

/// The first steps, what all of them give, and what is lost unmeasured.
pub fn summary(steps: &[Step], promise: &Promise) -> String {
    let named: Vec<_> = steps.iter().take(STEPS_NAMED).map(|step| format!("{} in {}", step.name, step.slot)).collect();
    let more = (steps.len() > STEPS_NAMED).then(|| format!(" and {} more", steps.len() - STEPS_NAMED));
    let loses = steps.iter().flat_map(|step| &step.unmeasured).any(|line| line.starts_with("loses"));
    let caveat =
        if loses { " Check `unmeasured` first: something is lost that these figures may not show." } else { "" };
    format!("{}{}: {}.{caveat}", named.join("; "), more.unwrap_or_default(), promise.in_words())
}

impl<'a> Fitting<'a> {
    /// DPS and EHP keep `least_share` of what they are.
    pub async fn new(study: Study<'a>, objective: Objective, care: Care, least_share: f64) -> Result<Self> {
        let (metrics, kept_low) = (Demands::metrics(&objective), Standard::of(&study, None).await?.kept_low);
        let demands = |stats: &Stats| {
            let demands = Demands::new(objective.clone(), stats, kept_low, least_share);
            if care == Care::Player { demands.with_tolls(Objective::balanced(&study.revision)) } else { demands }
        };
        let (demands, real) = (demands(&study.baseline(&metrics).await?), demands(&study.revision.stats));
        Ok(Self { calculator: Calculator { study, metrics }, demands, real })
    }

    pub fn study(&self) -> &Study<'a> {
        &self.calculator.study
    }

    pub async fn preview(&self, edits: &[Edit]) -> Result<Change> {
        self.study().workspace.preview(&self.study().revision, edits, &self.study().job).await
    }

    /// The best set that holds after a real edit. With none, the worn gear.
    pub async fn confirm(&self, search: &mut RackSearch<'_>) -> Result<(Set, Change)> {
        let rack = search.space;
        let (mut best, mut best_value) = ((Set::new(), self.preview(&[]).await?), 0.0);
        for _ in 0..MOST_CONFIRMATIONS {
            let set = search.best();
            let Some(expected) = search.estimate(&set).filter(|one| rounded(one.value - best_value) > 0) else { break };
            match self.preview(&rack.edits(&set)).await {
                Ok(change) => {
                    let real = rack.tolled(&set, self.real.verdict(&self.real.features(&change.after.stats)));
                    if real.holds() && real.value > best_value {
                        (best, best_value) = ((set.clone(), change), real.value);
                    }
                    if real.holds() && real.value > expected.value - DISAPPOINTMENT {
                        break;
                    }
                }
                Err(error) if error.kind == ErrorKind::Input => tracing::warn!("a set of gear was refused: {error}"),
                Err(error) => return Err(error),
            }
            let is_unseen = |one: Move| rack.piece(one).is_some_and(|(_, place)| place.grants_new == Some(true));
            let mut suspects = set.clone();
            suspects.retain(|&pick| rack.moves(&[pick]).into_iter().any(is_unseen));
            search.measured.remove(&set);
            search.ban(&suspects).await?;
        }
        Ok(best)
    }

    pub fn promise(&self, change: &Change) -> Promise {
        let (before, after, objective) = (&change.before.stats, &change.after.stats, &self.real.objective);
        let row = |name: String| StatChange { before: stat(before, &name), after: stat(after, &name), stat: name };
        let metric = objective.heaviest().metric.clone();
        let headlines = [DPS, "TotalEHP", "Life", "EnergyShield", "FireResist", "ColdResist", "LightningResist"];
        let names = union(objective.metrics().iter().map(String::as_str).chain(headlines).chain(["ChaosResist"]));
        let Costs { worse, breaks, .. } = Costs::between(before, after);
        // The count of lines that PoB does not calculate changes with most items, and `unmeasured` names them.
        let is_news =
            |one: &&String| !change.before.warnings.contains(one) && !one.starts_with("PoB does not calculate");
        let score = self.real.gain(after);
        let own_gain = objective.single().and(change_percent(stat(before, &metric), stat(after, &metric)));
        Promise {
            before: stat(before, &metric),
            after: stat(after, &metric),
            gain_percent: own_gain.unwrap_or(score.exp_m1() * 100.0),
            metric,
            changes: names.into_iter().map(row).filter(|row| rounded(row.after / row.before - 1.0) != 0).collect(),
            worse,
            breaks,
            warnings: change.after.warnings.iter().filter(is_news).cloned().collect(),
            score,
            is_weighted: objective.single().is_none(),
        }
    }

    /// What each probe adds or takes away that PoB has no number for, or only on the build's word.
    pub async fn unmeasured(&self, probes: Vec<Vec<Tweak>>) -> Result<Vec<Vec<String>>> {
        let inspections: Vec<Inspection> =
            self.study().read("analyse.inspect.probes", json!({ "probes": probes })).await?;
        let in_words = |Inspection { mut unmeasured, leans_on }| {
            if let Some(more) = unmeasured.len().checked_sub(UNMEASURED_SHOWN).filter(|&more| more > 0) {
                unmeasured.splice(UNMEASURED_SHOWN.., [format!("{more} more")]);
            }
            unmeasured.extend(leans_on.iter().map(|key| format!("counts on {key}, ticked with no source")));
            unmeasured
        };
        Ok(inspections.into_iter().map(in_words).collect())
    }

    /// The set's picks in turn: at each, the one that gains most of those that break nothing.
    pub async fn steps(&self, search: &mut RackSearch<'_>, set: &Set) -> Result<Vec<Step>> {
        let (rack, mut done, mut steps) = (search.space, Set::new(), Vec::new());
        let mut unmeasured = self.unmeasured(set.iter().map(|&pick| rack.probe(&[pick])).collect()).await?;
        while done.len() < set.len() {
            let left = || set.iter().copied().enumerate().filter(|(_, pick)| !done.contains(pick));
            search.judge(left().map(|(_, pick)| rack.with(&done, pick)).collect(), f64::INFINITY).await?;
            let merit = |&(_, pick): &(usize, usize)| {
                search.estimate(&rack.with(&done, pick)).map(|one| (one.holds(), rounded(one.worth())))
            };
            let Some((at, pick)) = left().max_by_key(merit) else { break };
            let mut rows = self.rows(search, &done, pick);
            rows[0].unmeasured.append(&mut unmeasured[at]);
            steps.append(&mut rows);
            done = rack.with(&done, pick);
        }
        Ok(steps)
    }

    /// Other pieces in place of the set's: those that tie with it, and those that beat it but break something.
    pub async fn alternatives(&self, search: &mut RackSearch<'_>, set: &Set, tie: f64) -> Result<Alternatives> {
        let rack = search.space;
        let Some(chosen) = search.estimate(set) else { return Ok(Alternatives::default()) };
        // Where every legal set was calculated there is no model, so nothing is known of what the budget rules out.
        let others = (0..rack.picks()).map(|pick| rack.with(set, pick));
        let unknown = others.filter(|other| search.estimate(other).is_none()).take(3 * ALTERNATIVES_TRIED).collect();
        search.judge(unknown, 1.0).await?;
        let gain = |search: &RackSearch, pick: usize| {
            let other = rack.with(set, pick);
            let tolls = rack.tolled(set, chosen).value - rack.tolled(&other, chosen).value;
            search.estimate(&other).map(|one| (one.value - chosen.value + tolls, one.holds() && rack.is_legal(&other)))
        };
        let shortlist = |search: &RackSearch, wants_tie: bool, count: usize| {
            let merit = |&pick: &usize| {
                let (gain, holds) = gain(search, pick)?;
                let slot = &rack.slots[rack.moves(&[pick])[0].slot];
                // What tells two flasks apart is mostly unmeasured.
                let ties = holds && gain.abs() <= 2.0 * tie && slot.worn.is_some() && !slot.takes_flasks;
                let is_held_back = gain > tie && (!holds || (slot.is_favoured() && !ties));
                let is_wanted = if wants_tie { ties } else { is_held_back };
                is_wanted.then_some((Reverse(rounded(gain)), pick))
            };
            let unworn =
                rack.picks_by_piece().into_values().filter(|picks| !picks.iter().any(|pick| set.contains(pick)));
            let mut found: Vec<_> = unworn.filter_map(|picks| picks.iter().filter_map(merit).min()).collect();
            found.sort();
            found.into_iter().take(count).map(|(_, pick)| pick).collect::<Vec<_>>()
        };
        let tried = [true, false].map(|wants_tie| shortlist(search, wants_tie, ALTERNATIVES_TRIED)).concat();
        search.judge(tried.iter().map(|&pick| rack.with(set, pick)).collect(), 1.0).await?;
        let [sidegrades, mut blocked]: [Vec<Step>; 2] = [true, false].map(|wants_tie| {
            let picks = shortlist(search, wants_tie, usize::MAX).into_iter();
            let picks = picks.filter(|&pick| search.measured.contains_key(&rack.with(set, pick)));
            picks.take(ALTERNATIVES_SHOWN).flat_map(|pick| self.rows(search, set, pick)).collect()
        });
        for row in blocked.iter_mut().filter(|row| row.breaks.is_empty() && row.gain_percent.is_some()) {
            row.unmeasured.extend(row.replaces.iter().map(|worn| format!("loses what PoB does not measure of {worn}")));
        }
        Ok(Alternatives { sidegrades, blocked })
    }

    /// A row for each slot that a pick changes, on top of `done`.
    fn rows(&self, search: &RackSearch, done: &Set, pick: usize) -> Vec<Step> {
        let (rack, next) = (search.space, search.space.with(done, pick));
        let row = |one: Move| {
            let (slot, piece) = (&rack.slots[one.slot], rack.piece(one).map(|(piece, _)| piece));
            let chosen =
                rack.moves(done).into_iter().find(|other| other.slot == one.slot).and_then(|old| rack.piece(old));
            let lost = rack.piece(one).into_iter().flat_map(|(_, place)| &place.losses);
            Step {
                slot: slot.name.clone(),
                name: piece.map_or("nothing".into(), |piece| piece.name.clone()),
                variant: piece.and_then(|piece| piece.variant.clone()),
                source: piece.map(|piece| piece.source),
                number: piece.and_then(|piece| piece.number),
                stats: None,
                replaces: chosen.map(|(piece, _)| piece.name.clone()).or(slot.worn.clone()),
                price: piece.and_then(|piece| piece.price.clone()),
                gain_percent: None,
                breaks: Vec::new(),
                unmeasured: lost.cloned().collect(),
            }
        };
        let mut rows: Vec<_> = rack.moves(&[pick]).into_iter().map(row).collect();
        let stats = |set: &[usize]| search.measured.get(set).map(|one| &one.stats);
        if let (Some(worn), Some(before), Some(after)) = (stats(&[]), stats(done), stats(&next)) {
            rows[0].gain_percent = Some((self.demands.gain(after) - self.demands.gain(before)).exp_m1() * 100.0);
            rows[0].breaks = Costs::between(worn, after).breaks;
        }
        if !rack.is_legal(&next) {
            rows[0].breaks.push(if rack.is_over_budget(&next) { "the budget" } else { "its item limit" }.into());
        }
        rows
    }
}

impl Promise {
    /// Such as `DPS 100 to 120 (+20%), TotalEHP 50 to 49 (-2.0%)`.
    pub fn in_words(&self) -> String {
        let is_shown = |row: &&StatChange| [&self.metric, DPS, "TotalEHP"].contains(&row.stat.as_str());
        let part = |row: &StatChange| {
            let percent =
                change_percent(row.before, row.after).map(|percent| format!(" ({})", signed_percent(percent)));
            format!("{} {} to {}{}", row.stat, number(row.before), number(row.after), percent.unwrap_or_default())
        };
        let mut parts: Vec<_> = self.changes.iter().filter(is_shown).map(part).collect();
        if self.is_weighted || parts.is_empty() {
            parts.push(format!("{} overall", signed_percent(self.gain_percent)));
        }
        parts.join(", ")
    }
}
