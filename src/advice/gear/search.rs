//! Finds the best set of picks with few calculations: each pick alone, then combinations on a model, then PoB on
//! the best of those, and again around the winner. What is small enough is tried in full.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use indexmap::IndexSet;

use super::anneal::Model;
use super::demands::{Demands, Features, Verdict};
use crate::advice::objective::rounded;
use crate::advice::study::{Study, named};
use crate::evaluate::{Outcome, Tweak, Variant};
use crate::model::{Result, Stats};

/// A model saves nothing where the sets outnumber the picks by less than this.
const FEW_SETS: usize = 24;
/// The first survey leaves the rest of the time for combinations.
const SURVEY_SHARE: f64 = 0.7;
const PAIRED_PICKS: usize = 64;
const LEAST_SURPRISE: f64 = 0.03;

/// Picks, in rising order.
pub type Set = Vec<usize>;

/// What there is to choose from. The empty set is always legal.
pub trait Space: Sync {
    fn picks(&self) -> usize;

    /// Whether taking one rules out the other.
    fn clash(&self, a: usize, b: usize) -> bool;

    /// For a set without clashes.
    fn is_legal(&self, set: &[usize]) -> bool;

    /// What a pick must gain to be worth taking.
    fn toll(&self, pick: usize) -> f64;

    /// Works for a set that is not legal too.
    fn probe(&self, set: &[usize]) -> Vec<Tweak>;

    /// The picks whose effects, each times a sign, add up to about this one's. They may lie past `picks`.
    fn stand_ins(&self, pick: usize) -> Vec<(usize, f64)> {
        vec![(pick, 1.0)]
    }

    /// The set with this pick in place of those that clash with it.
    fn with(&self, set: &[usize], pick: usize) -> Set {
        let mut next: Set = set.iter().copied().filter(|&other| other != pick && !self.clash(pick, other)).collect();
        next.insert(next.partition_point(|&other| other < pick), pick);
        next
    }

    fn tolled(&self, set: &[usize], verdict: Verdict) -> Verdict {
        Verdict { value: verdict.value - set.iter().map(|&pick| self.toll(pick)).sum::<f64>(), ..verdict }
    }
}

/// PoB, or a stand-in for it.
pub trait Scales: Sync {
    /// Within this share of the time left; an infinite one has no limit.
    fn weigh(&self, probes: Vec<Vec<Tweak>>, share: f64) -> impl Future<Output = Result<Weighed>> + Send;
}

pub struct Weighed {
    /// None for a probe that failed, or that the time did not reach.
    pub stats: Vec<Option<Stats>>,
    pub is_cut_short: bool,
}

pub struct Calculator<'a> {
    pub study: Study<'a>,
    pub metrics: Vec<String>,
}

#[derive(Clone, Copy)]
pub struct Effort {
    pub rounds: usize,
    /// How many of the model's sets PoB calculates in a round.
    pub proposals: usize,
    /// How many picks are measured again around a round's winner.
    pub shortlist: usize,
    /// How many pairs of picks are tried on top of the winner, as the model cannot see what helps only together.
    pub pairs: usize,
    /// Up to this many sets, all are calculated.
    pub exhaustive: usize,
}

pub struct Measured {
    pub stats: Stats,
    pub verdict: Verdict,
}

pub struct Search<'a, S, W> {
    pub space: &'a S,
    scales: &'a W,
    demands: &'a Demands,
    effort: Effort,
    model: Model,
    banned: BTreeSet<usize>,
    pub measured: BTreeMap<Set, Measured>,
    /// Every legal set was calculated.
    pub is_exhaustive: bool,
    /// The time ran out before something was tried.
    pub is_cut_short: bool,
}

impl Scales for Calculator<'_> {
    async fn weigh(&self, probes: Vec<Vec<Tweak>>, share: f64) -> Result<Weighed> {
        let variants: Vec<_> = probes.into_iter().map(Variant::Probe).collect();
        let job = if share.is_finite() { self.study.share(share) } else { self.study.job.clone() };
        let outcomes = self.study.outcomes(&variants, &self.metrics, &job).await?;
        let stats = outcomes.iter().map(|outcome| named(&self.metrics, outcome)).collect();
        Ok(Weighed { stats, is_cut_short: outcomes.contains(&Outcome::Skipped) })
    }
}

impl<'a, S: Space, W: Scales> Search<'a, S, W> {
    pub async fn run(space: &'a S, scales: &'a W, demands: &'a Demands, effort: Effort) -> Result<Self> {
        let model = Model { origin: Vec::new(), effects: vec![None; space.picks()] };
        let (banned, measured) = Default::default();
        let mut search =
            Self { space, scales, demands, effort, model, banned, measured, is_exhaustive: false, is_cut_short: false };
        search.judge(vec![Set::new()], f64::INFINITY).await?;
        let few = space.picks() + FEW_SETS;
        let all = every_set(space, few.max(effort.exhaustive));
        if all.as_ref().is_none_or(|all| all.len() > few) {
            search.survey_all().await?;
            search.refine(Set::new()).await?;
        }
        match all {
            Some(all) => {
                search.judge(all.clone(), 1.0).await?;
                search.is_exhaustive = all.iter().all(|set| search.measured.contains_key(set));
            }
            None => search.try_pairs().await?,
        }
        Ok(search)
    }

    /// The calculated sets, best first. One that holds comes before any that does not.
    fn ranked(&self) -> Vec<(&Set, &Measured)> {
        let mut ranked: Vec<_> = self.allowed().collect();
        ranked.sort_by_key(|(set, one)| (!one.verdict.holds(), Reverse(rounded(one.verdict.worth())), set.len()));
        ranked
    }

    pub fn best(&self) -> Set {
        self.ranked().first().map(|(set, _)| (*set).clone()).unwrap_or_default()
    }

    /// Searches on without these picks.
    pub async fn ban(&mut self, picks: &[usize]) -> Result<()> {
        picks.iter().for_each(|&pick| self.model.effects[pick] = None);
        self.banned.extend(picks);
        if self.is_exhaustive { Ok(()) } else { self.refine(self.best()).await }
    }

    /// PoB's verdict if there is one, else the model's.
    pub fn estimate(&self, set: &Set) -> Option<Verdict> {
        let is_known = |pick: &usize| self.model.effects[*pick].is_some();
        let modelled = || set.iter().all(is_known).then(|| self.model.verdict(self.space, self.demands, set));
        self.measured.get(set).map(|one| one.verdict).or_else(modelled)
    }

    /// The model's best set for a build with so many more points of each resistance.
    pub fn best_with_resistance(&self, points: f64) -> Option<Set> {
        let mut model = Some(self.model.clone()).filter(|model| !model.origin.is_empty())?;
        self.demands.add_resistance(&mut model.origin, points);
        model.best_sets(self.space, self.demands, &self.best(), 1).pop()
    }

    /// Has PoB calculate the sets that it has not yet, within this share of the time left.
    pub async fn judge(&mut self, mut sets: Vec<Set>, share: f64) -> Result<()> {
        sets.retain(|set| !self.measured.contains_key(set));
        let measured = self.weigh(sets.iter().map(|set| self.space.probe(set)).collect(), share).await?;
        for (set, stats) in sets.into_iter().zip(measured).filter_map(|(set, stats)| Some((set, stats?))) {
            let verdict = self.space.tolled(&set, self.demands.verdict(&self.demands.features(&stats)));
            self.measured.insert(set, Measured { stats, verdict });
        }
        Ok(())
    }

    fn allowed(&self) -> impl Iterator<Item = (&Set, &Measured)> {
        let is_allowed = |set: &Set| !set.iter().any(|pick| self.banned.contains(pick)) && self.space.is_legal(set);
        self.measured.iter().filter(move |(set, _)| is_allowed(set))
    }

    /// The best set if a small shortfall is forgiven. It may be one step from the best of all.
    fn nearest(&self) -> Set {
        self.allowed()
            .max_by_key(|(_, one)| rounded(one.verdict.worth()))
            .map(|(set, _)| set.clone())
            .unwrap_or_default()
    }

    async fn weigh(&mut self, probes: Vec<Vec<Tweak>>, share: f64) -> Result<Vec<Option<Stats>>> {
        let weighed = self.scales.weigh(probes, share).await?;
        self.is_cut_short |= weighed.is_cut_short;
        Ok(weighed.stats)
    }

    async fn padded(&mut self, sets: impl Iterator<Item = &Set>, share: f64) -> Result<Vec<Option<Features>>> {
        let padding = Tweak::Mods { lines: self.demands.padding() };
        let probes = sets.map(|set| self.space.probe(set).into_iter().chain([padding.clone()]).collect()).collect();
        let measured = self.weigh(probes, share).await?;
        Ok(measured.into_iter().map(|stats| Some(self.demands.features(&stats?))).collect())
    }

    /// Makes the model exact at this calculated set.
    fn anchor(&mut self, centre: &Set, padded: Features) {
        let at_centre = self.demands.unpadded(padded, &self.demands.features(&self.measured[centre].stats));
        let effects = centre.iter().filter_map(|&pick| Some((self.model.effects[pick].as_ref()?, -1.0)));
        self.model.origin = sum(effects.chain([(&at_centre, 1.0)]));
    }

    async fn survey_all(&mut self) -> Result<()> {
        let stand_ins: Vec<_> = (0..self.space.picks()).map(|pick| self.space.stand_ins(pick)).collect();
        let singles = stand_ins.iter().flatten().map(|&(pick, _)| vec![pick]);
        let sets: IndexSet<Set> = [Set::new()].into_iter().chain(singles).collect();
        let features = self.padded(sets.iter(), SURVEY_SHARE).await?;
        let (Some(origin), true) = (&features[0], self.measured.contains_key(&sets[0])) else { return Ok(()) };
        for (pick, parts) in stand_ins.iter().enumerate() {
            let part = |&(other, sign): &(usize, f64)| {
                Some([(features[sets.get_index_of(&vec![other])?].as_ref()?, sign), (origin, -sign)])
            };
            let parts: Option<Vec<_>> = parts.iter().map(part).collect();
            self.model.effects[pick] = parts.map(|parts| sum(parts.into_iter().flatten()));
        }
        self.anchor(&sets[0], origin.clone());
        Ok(())
    }

    /// Measures what each pick of `centre` is worth there, and what each of `others` would add.
    async fn survey_around(&mut self, centre: &Set, others: &[usize]) -> Result<()> {
        let less = centre.iter().map(|&pick| centre.iter().copied().filter(|&other| other != pick).collect());
        let more = others.iter().map(|&pick| self.space.with(centre, pick));
        let sets: Vec<Set> = [centre.clone()].into_iter().chain(less).chain(more).collect();
        let features = self.padded(sets.iter(), SURVEY_SHARE).await?;
        let Some(middle) = &features[0] else { return Ok(()) };
        for ((&pick, set), there) in centre.iter().chain(others).zip(&sets[1..]).zip(&features[1..]) {
            let Some(there) = there else { continue };
            let effect = if set.contains(&pick) {
                let displaced = centre.iter().filter(|other| !set.contains(other));
                let displaced = displaced.filter_map(|&other| Some((self.model.effects[other].as_ref()?, 1.0)));
                sum(displaced.chain([(there, 1.0), (middle, -1.0)]))
            } else {
                sum([(middle, 1.0), (there, -1.0)].into_iter())
            };
            self.model.effects[pick] = Some(effect);
        }
        self.anchor(centre, middle.clone());
        Ok(())
    }

    /// The picks outside `centre`, the most promising in it first, whatever they would displace.
    fn promising(&self, centre: &Set) -> Vec<usize> {
        let promise = |pick: usize| {
            let verdict = self.estimate(&self.space.with(centre, pick))?;
            Some((Reverse(rounded((verdict.value + verdict.worth()) / 2.0)), pick))
        };
        let outside = (0..self.space.picks()).filter(|pick| !centre.contains(pick) && !self.banned.contains(pick));
        outside.filter_map(promise).collect::<BTreeSet<_>>().into_iter().map(|(_, pick)| pick).collect()
    }

    async fn refine(&mut self, mut centre: Set) -> Result<()> {
        let mut centres = vec![Set::new(), centre.clone()];
        for round in 1..=if self.model.origin.is_empty() { 0 } else { self.effort.rounds } {
            let sets = self.model.best_sets(self.space, self.demands, &centre, 6 * self.effort.proposals);
            let mut proposals: Vec<_> = sets.iter().take(self.effort.proposals).cloned().collect();
            // Should the model be wrong about the whole, its best single step may still hold.
            let steps = (0..self.space.picks()).map(|pick| self.space.with(&centre, pick));
            let steps = steps.filter(|set| self.space.is_legal(set) && !self.measured.contains_key(set));
            let steps = steps.filter_map(|set| Some((self.estimate(&set).filter(|one| one.holds())?.value, set)));
            proposals.extend(steps.max_by_key(|(value, _)| rounded(*value)).map(|(_, set)| set));
            self.judge(proposals, if round == 1 { f64::INFINITY } else { 1.0 }).await?;

            let next = [self.nearest(), self.best()].into_iter().find(|set| !centres.contains(set));
            let Some(next) = next.filter(|_| round < self.effort.rounds) else { break };
            centre = next;
            let liked = sets.iter().flatten().copied().filter(|pick| !centre.contains(pick));
            let others: IndexSet<_> = liked.chain(self.promising(&centre)).collect();
            let others: Vec<_> = others.into_iter().take(self.effort.shortlist).collect();
            self.survey_around(&centre, &others).await?;
            centres.push(centre.clone());
        }
        Ok(())
    }

    async fn try_pairs(&mut self) -> Result<()> {
        let best = self.best();
        let mut picks = if self.effort.pairs == 0 { Vec::new() } else { self.promising(&best) };
        picks.truncate(PAIRED_PICKS);
        let mut sets = BTreeSet::new();
        for (at, &a) in picks.iter().enumerate() {
            for &b in picks[..at].iter().filter(|&&b| !self.space.clash(a, b)) {
                let set = self.space.with(&self.space.with(&best, a), b);
                let verdict = self.estimate(&set).filter(|_| self.space.is_legal(&set));
                sets.extend(verdict.map(|verdict| (!verdict.holds(), Reverse(rounded(verdict.worth())), set)));
            }
        }
        let sets: Vec<_> = sets.into_iter().take(self.effort.pairs).map(|entry| entry.2).collect();
        self.judge(sets.clone(), SURVEY_SHARE).await?;
        // A pair that gives much more than its parts may be worth other changes that make up for what it breaks.
        let surprise = |set: Set| {
            let more =
                self.measured.get(&set)?.verdict.value - self.model.verdict(self.space, self.demands, &set).value;
            (more > LEAST_SURPRISE).then_some((rounded(more), set))
        };
        let surprising = sets.into_iter().filter_map(surprise).max().map(|(_, set)| set);
        let Some(centre) = surprising.or(Some(self.best()).filter(|now| *now != best)) else { return Ok(()) };
        self.survey_around(&centre, &[]).await?;
        self.refine(centre).await
    }
}

fn sum<'a>(parts: impl Iterator<Item = (&'a Features, f64)>) -> Features {
    let mut total = Features::new();
    for (part, sign) in parts {
        total.resize(part.len(), 0.0);
        total.iter_mut().zip(part).for_each(|(total, part)| *total += sign * part);
    }
    total
}

/// Every legal set, the smallest first; none if more than `most` are free of clashes.
fn every_set(space: &impl Space, most: usize) -> Option<Vec<Set>> {
    let (mut sets, mut next) = (vec![Set::new()], 0);
    while let Some(set) = sets.get(next).cloned() {
        let later = set.last().map_or(0, |last| last + 1)..space.picks();
        let free = later.filter(|&pick| set.iter().all(|&other| !space.clash(pick, other)));
        sets.extend(free.map(|pick| [&set[..], &[pick]].concat()));
        if sets.len() > most {
            return None;
        }
        next += 1;
    }
    sets.retain(|set| space.is_legal(set));
    Some(sets)
}
