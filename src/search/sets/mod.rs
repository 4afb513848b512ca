//! Finds the best set of picks with few calculations: each pick alone, then combinations on a model, then PoB on
//! the best of those, and again around the winner. What is small enough is tried in full.

mod anneal;
#[cfg(test)]
mod tests;

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use indexmap::IndexSet;

use self::anneal::Model;
use super::Estimator;
use crate::evaluate::Outcome;
use crate::judge::{Depth, Duty, Features, Judge, Limit, POINTS, Standing};
use crate::model::{Move, Result, Tweak, Variant, rounded};

/// More than an item gives, so that a resistance stays capped without it.
const PADDING: &str = "100";
/// How many of the sets that hold go on to be confirmed, and how many of those that do not.
const FINALISTS: (usize, usize) = (4, 3);
/// A model saves nothing where the sets outnumber the picks by less than this.
const FEW_SETS: usize = 24;
/// The first survey leaves the rest of the time for combinations.
const SURVEY_SHARE: f64 = 0.7;
const PAIRED_PICKS: usize = 64;
const LEAST_USE: f64 = 0.003;
const LEAST_SURPRISE: f64 = 0.03;

/// Picks, in rising order.
pub type Set = Vec<usize>;

/// What there is to choose from. The empty set is always legal.
pub trait Picks: Sync {
    fn picks(&self) -> usize;

    /// Whether taking one rules out the other.
    fn clash(&self, a: usize, b: usize) -> bool;

    /// For a set without clashes.
    fn is_legal(&self, set: &[usize]) -> bool;

    /// What a pick must gain to be worth taking.
    fn least_gain(&self, pick: usize) -> f64;

    /// How far a set falls short, whatever PoB's figures say.
    fn shortfall(&self, _set: &[usize]) -> f64 {
        0.0
    }

    /// Picks of different parts have no bearing on each other's legality.
    fn part(&self, _pick: usize) -> usize {
        0
    }

    /// A legal set that is known to be good.
    fn start(&self) -> Set {
        Set::new()
    }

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

    /// What the move of any set has in common.
    fn plan(&self, set: &[usize]) -> Move {
        let least_gain = set.iter().map(|&pick| self.least_gain(pick)).sum();
        Move { id: format!("{set:?}"), probe: self.probe(set), least_gain, inexact: true, ..Move::default() }
    }

    fn over_thresholds(&self, set: &[usize], standing: Standing) -> Standing {
        Standing {
            worth: standing.worth - set.iter().map(|&pick| self.least_gain(pick)).sum::<f64>(),
            shortfall: standing.shortfall + self.shortfall(set),
        }
    }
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
    /// The search ends after a round whose best merit is under this.
    pub hopeless: f64,
}

struct Measured {
    values: Arc<[f64]>,
    standing: Standing,
    /// Otherwise it may be the formula's.
    is_calculated: bool,
}

pub struct SetSearch<'a, S, W> {
    pub space: &'a S,
    estimator: &'a W,
    pub judge: Judge,
    effort: Effort,
    model: Model,
    measured: BTreeMap<Set, Measured>,
    /// Every legal set was calculated or replayed.
    pub is_exhaustive: bool,
    /// The time ran out before something was tried.
    pub is_cut_short: bool,
}

impl<'a, S: Picks, W: Estimator> SetSearch<'a, S, W> {
    pub async fn run(space: &'a S, estimator: &'a W, judge: &Judge, effort: Effort) -> Result<Self> {
        let model = Model { origin: Features::default(), effects: vec![None; space.picks()] };
        let measured = BTreeMap::new();
        let mut search = Self {
            space,
            estimator,
            judge: judge.clone(),
            effort,
            model,
            measured,
            is_exhaustive: false,
            is_cut_short: false,
        };
        let start = space.start();
        search.try_out(BTreeSet::from([Set::new(), start.clone()]).into_iter().collect(), f64::INFINITY).await?;
        let few = space.picks() + FEW_SETS;
        let all = every_set(space, few.max(effort.exhaustive));
        if all.as_ref().is_none_or(|all| all.len() > few) {
            search.survey_all().await?;
            if !start.is_empty() && search.measured.contains_key(&start) {
                search.survey_around(&start, &search.promising(&start)).await?;
            }
            search.refine(start).await?;
        }
        match all {
            Some(all) => {
                search.try_out(all.clone(), 1.0).await?;
                search.is_exhaustive = all.iter().all(|set| search.measured.contains_key(set));
            }
            None if search.is_hopeless() => {}
            None => search.try_pairs().await?,
        }
        Ok(search)
    }

    /// The calculated sets, best first. One that holds comes before any that does not.
    fn ranked(&self) -> Vec<(&Set, &Measured)> {
        let mut ranked: Vec<_> = self.allowed().collect();
        ranked.sort_by_key(|(set, one)| (!one.standing.holds(), Reverse(rounded(one.standing.merit())), set.len()));
        ranked
    }

    pub fn best(&self) -> Set {
        self.ranked().first().map(|(set, _)| (*set).clone()).unwrap_or_default()
    }

    /// Where the empty set is no choice. It may be the only one that holds, and then a far better one is worth a breach.
    pub fn best_at_a_price(&self) -> Set {
        let ranked = self.ranked().into_iter().rev();
        ranked
            .max_by_key(|(_, one)| rounded(one.standing.strict_merit()))
            .map(|(set, _)| set.clone())
            .unwrap_or_default()
    }

    /// The best sets that hold, and those that would be better if they did.
    pub fn finalists(&self) -> Vec<Set> {
        let (holding, short): (Vec<_>, Vec<_>) = self.ranked().into_iter().partition(|(_, one)| one.standing.holds());
        let to_beat = holding.first().map_or(f64::MIN, |(_, one)| one.standing.worth);
        let short = short.into_iter().filter(|(_, one)| one.standing.worth > to_beat).take(FINALISTS.1);
        let sets = holding.into_iter().take(FINALISTS.0).chain(short).map(|(set, _)| set.clone());
        sets.filter(|set| !set.is_empty()).collect()
    }

    /// PoB's standing if there is one, else the model's.
    pub fn estimate(&self, set: &Set) -> Option<Standing> {
        let is_known = |pick: &usize| self.model.effects[*pick].is_some();
        let modelled = || set.iter().all(is_known).then(|| self.model.standing(self.space, &self.judge, set));
        self.measured.get(set).map(|one| one.standing).or_else(modelled)
    }

    /// Whether a pick adds to the objective, or to what limits tend to bind: resistances, attributes and survival.
    pub fn is_useful(&self, pick: usize) -> bool {
        let is_scarce = |limit: &Limit| limit.is_gap || limit.duty == Duty::Target || limit.is_of_survival();
        self.model.effects[pick].as_ref().is_some_and(|effect| {
            let scarce = effect[1..].iter().zip(self.judge.limits()).filter(|(_, limit)| is_scarce(limit));
            scarce.map(|(&change, _)| change).fold(effect.objective(), f64::max) > LEAST_USE
        })
    }

    /// The model's best set for a build with so many more points of each resistance.
    pub fn best_with_resistance(&self, points: f64) -> Option<Set> {
        let mut model = Some(self.model.clone()).filter(|model| !model.origin.is_empty())?;
        padded(&self.judge).for_each(|index| model.origin[index] += points / POINTS);
        model.best_sets(self.space, &self.judge, &self.best(), 1).pop()
    }

    /// The best sets that hold without any of these picks, best first. PoB calculates the model's.
    pub async fn best_without(&mut self, picks: &[usize], count: usize) -> Result<Vec<Set>> {
        let is_free = |set: &Set| !set.iter().any(|pick| picks.contains(pick));
        if !self.is_exhaustive && !self.model.origin.is_empty() {
            let (mut model, mut start) = (self.model.clone(), self.best());
            picks.iter().for_each(|&pick| model.effects[pick] = None);
            start.retain(|pick| !picks.contains(pick));
            self.calculate(model.best_sets(self.space, &self.judge, &start, 2 * count), 1.0).await?;
        }
        let sets = self.ranked().into_iter().filter(|(set, one)| one.standing.holds() && is_free(set));
        Ok(sets.map(|(set, _)| set.clone()).take_while(|set| !set.is_empty()).take(count).collect())
    }

    /// Has PoB calculate the sets that it has not yet, within this share of the time left.
    pub async fn calculate(&mut self, sets: Vec<Set>, share: f64) -> Result<()> {
        self.note(sets, share, true).await
    }

    /// The same where an estimate will do.
    pub async fn try_out(&mut self, sets: Vec<Set>, share: f64) -> Result<()> {
        self.note(sets, share, false).await
    }

    async fn note(&mut self, mut sets: Vec<Set>, share: f64, is_calculated: bool) -> Result<()> {
        sets.retain(|set| self.measured.get(set).is_none_or(|known| is_calculated && !known.is_calculated));
        let measured = self.weigh(sets.iter().map(|set| self.space.probe(set)).collect(), share, is_calculated).await?;
        for (set, values) in sets.into_iter().zip(measured).filter_map(|(set, outcome)| Some((set, outcome?))) {
            let standing = self.space.over_thresholds(&set, self.judge.standing(&values));
            self.measured.insert(set, Measured { values, standing, is_calculated });
        }
        Ok(())
    }

    /// PoB's values, if it has calculated this set.
    pub fn values(&self, set: &[usize]) -> Option<&[f64]> {
        self.measured.get(set).filter(|one| one.is_calculated).map(|one| &*one.values)
    }

    fn allowed(&self) -> impl Iterator<Item = (&Set, &Measured)> {
        self.measured.iter().filter(|(set, _)| self.space.is_legal(set))
    }

    fn is_hopeless(&self) -> bool {
        self.allowed().all(|(_, one)| one.standing.merit_at(0.25) < self.effort.hopeless)
    }

    /// The best set if a small shortfall is forgiven. It may be one step from the best of all.
    fn nearest(&self) -> Set {
        self.allowed()
            .max_by_key(|(_, one)| rounded(one.standing.merit()))
            .map(|(set, _)| set.clone())
            .unwrap_or_default()
    }

    async fn weigh(&mut self, probes: Vec<Vec<Tweak>>, share: f64, is_shown: bool) -> Result<Vec<Option<Arc<[f64]>>>> {
        let variants: Vec<_> = probes.into_iter().map(Variant::Probe).collect();
        let outcomes = match is_shown {
            true => self.estimator.calculate(&self.judge, Depth::Character, &variants, share).await?,
            false => self.estimator.estimate(&self.judge, Depth::Character, &variants, share).await?,
        };
        self.is_cut_short |= outcomes.contains(&Outcome::Skipped);
        Ok(outcomes.into_iter().map(|outcome| outcome.values().map(Arc::from)).collect())
    }

    async fn padded(&mut self, sets: impl Iterator<Item = &Set>, share: f64) -> Result<Vec<Option<Features>>> {
        let probes = sets.map(|set| [self.space.probe(set), vec![padding(&self.judge)]].concat()).collect();
        let measured = self.weigh(probes, share, false).await?;
        Ok(measured.into_iter().map(|values| Some(self.judge.features(&values?))).collect())
    }

    /// Makes the model exact at this calculated set, from its padded features.
    fn anchor(&mut self, centre: &Set, mut at_centre: Features) {
        let real = self.judge.features(&self.measured[centre].values);
        padded(&self.judge).for_each(|index| at_centre[index] = real[index]);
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
            let standing = self.estimate(&self.space.with(centre, pick))?;
            Some((Reverse(rounded((standing.worth + standing.merit()) / 2.0)), pick))
        };
        let outside = (0..self.space.picks()).filter(|pick| !centre.contains(pick));
        outside.filter_map(promise).collect::<BTreeSet<_>>().into_iter().map(|(_, pick)| pick).collect()
    }

    async fn refine(&mut self, mut centre: Set) -> Result<()> {
        let mut centres = vec![Set::new(), centre.clone()];
        for round in 1..=if self.model.origin.is_empty() { 0 } else { self.effort.rounds } {
            let sets = self.model.best_sets(self.space, &self.judge, &centre, 6 * self.effort.proposals);
            let mut proposals: Vec<_> = sets.iter().take(self.effort.proposals).cloned().collect();
            // Should the model be wrong about the whole, its best single step may still hold.
            let steps = (0..self.space.picks()).map(|pick| self.space.with(&centre, pick));
            let steps = steps.filter(|set| self.space.is_legal(set) && !self.measured.contains_key(set));
            let steps = steps.filter_map(|set| Some((self.estimate(&set).filter(|one| one.holds())?.worth, set)));
            proposals.extend(steps.max_by_key(|(value, _)| rounded(*value)).map(|(_, set)| set));
            self.try_out(proposals, if round == 1 { f64::INFINITY } else { 1.0 }).await?;

            let next = [self.nearest(), self.best()].into_iter().find(|set| !centres.contains(set));
            let Some(next) = next.filter(|_| round < self.effort.rounds && !self.is_hopeless()) else { break };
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
                let standing = self.estimate(&set).filter(|_| self.space.is_legal(&set));
                sets.extend(standing.map(|standing| (!standing.holds(), Reverse(rounded(standing.merit())), set)));
            }
        }
        let sets: Vec<_> = sets.into_iter().take(self.effort.pairs).map(|entry| entry.2).collect();
        self.try_out(sets.clone(), SURVEY_SHARE).await?;
        // A pair that gives much more than its parts may be worth other changes that make up for what it breaks.
        let surprise = |set: Set| {
            let more =
                self.measured.get(&set)?.standing.worth - self.model.standing(self.space, &self.judge, &set).worth;
            (more > LEAST_SURPRISE).then_some((rounded(more), set))
        };
        let surprising = sets.into_iter().filter_map(surprise).max().map(|(_, set)| set);
        let Some(centre) = surprising.or(Some(self.best()).filter(|now| *now != best)) else { return Ok(()) };
        self.survey_around(&centre, &[]).await?;
        self.refine(centre).await
    }
}

/// Modifier lines under which a pick is measured as if others made up for the resistances that it costs.
pub fn padding(judge: &Judge) -> Tweak {
    let lines = judge.limits().iter().filter_map(|limit| Some(limit.padding.as_ref()?.replace('#', PADDING)));
    Tweak::Mods { lines: lines.collect() }
}

/// The places of the features that those lines raise.
fn padded(judge: &Judge) -> impl Iterator<Item = usize> {
    (1..).zip(judge.limits()).filter(|(_, limit)| limit.padding.is_some()).map(|(index, _)| index)
}

fn sum<'a>(parts: impl Iterator<Item = (&'a Features, f64)>) -> Features {
    let mut total = Features::default();
    parts.for_each(|(part, sign)| total.add_times(part, sign));
    total
}

/// Every legal set, the smallest first; none if more than `most` are free of clashes.
fn every_set(space: &impl Picks, most: usize) -> Option<Vec<Set>> {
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
