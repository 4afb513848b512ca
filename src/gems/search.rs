//! Searches sets of supports. They interact, so every set that is compared is calculated whole.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use super::link::Appraised;
use super::upgrades;
use super::upgrades::Upgrade;
use crate::bridge::gems::{Socketed, Support};
use crate::bridge::review::Sourcing;
use crate::judge::{Depth, Judge, Standing};
use crate::means::Means;
use crate::model::{Move, Result, Tweak, Variant, rounded};
use crate::search::{Estimator, OWN_SHARE, Space};

/// Of each screening, this many supports go on to be combined.
const SHORTLIST: usize = 9;
const BEAM: usize = 3;
/// How many of the sets that hold go on to be confirmed, and how many of those that do not.
const FINALISTS: usize = 4;
/// Each new gem must give this much, so that nobody buys one for a rounding error.
const WORTH_A_GEM: f64 = 0.003;
/// The rest of the time is for confirming the result.
const SHARE: f64 = 0.85;

#[derive(Clone, Copy)]
pub enum Choice<'a> {
    Present(&'a Socketed),
    New(&'a Support),
}

/// Indexes of `LinkSpace::choices`.
pub type Set = BTreeSet<usize>;

pub struct LinkSpace<'a> {
    pub link: &'a Appraised<'a>,
    pub means: &'a Means,
    pub choices: Vec<Choice<'a>>,
    /// The choices that the link has now, and those of them that must go.
    pub current: Set,
    pub banned: Set,
    /// New ones that are known to be safe by themselves.
    pub promising: Set,
    /// The most choices that fit.
    pub size: usize,
    pub upgrades: Vec<Upgrade>,
    pub tried: BTreeMap<Set, (Move, Standing)>,
    pub ran_out: bool,
}

impl Choice<'_> {
    pub fn name(&self) -> &str {
        match self {
            Self::Present(gem) => &gem.name,
            Self::New(support) => &support.name,
        }
    }

    fn rivals(self, other: Self) -> bool {
        match (self, other) {
            (Self::New(a), Self::New(b)) => a.versions.contains(&b.gem),
            (Self::New(new), Self::Present(old)) | (Self::Present(old), Self::New(new)) => new.rival == Some(old.index),
            _ => false,
        }
    }
}

impl Space for LinkSpace<'_> {
    const DEPTH: Depth = Depth::Offence;

    /// The cheapest gains come first, so that a short time limit still gives some.
    async fn propose(&mut self, judge: &Judge) -> Result<Vec<Move>> {
        self.upgrades = upgrades::worthwhile(self.link.study, self.link.link, judge, self.means).await?;
        self.tried.clear();
        let current = &self.current - &self.banned;
        self.calculate(judge, vec![current.clone()], f64::INFINITY).await?;
        if self.size > 0 {
            let mut pool = &(&self.screen(judge, &current).await? | &current) | &self.promising;
            self.climb(judge, &pool).await?;
            // A support in the link can hide another's worth, as Brutality hides added fire damage.
            pool.extend(self.screen(judge, &Set::new()).await?);
            self.build_up(judge, &pool).await?;
            self.climb(judge, &pool).await?;
        }
        // A gem that PoB has no number for is still better than an empty socket.
        let leaders = |holds| self.leaders(FINALISTS, |set, one| set.len() >= current.len() && one.holds() == holds);
        let sets = [leaders(true), leaders(false), vec![current.clone()]].concat();
        Ok(sets
            .iter()
            .filter_map(|set| Some(self.tried.get(set)?.0.clone()))
            .filter(|one| !one.edits.is_empty())
            .collect())
    }
}

impl LinkSpace<'_> {
    /// The link with exactly these of the choices.
    pub fn change(&self, set: &Set, upgrades: &[Upgrade]) -> Move {
        let (mut removed, mut added) = (Vec::new(), Vec::new());
        for (at, choice) in self.choices.iter().enumerate() {
            match (*choice, set.contains(&at)) {
                (Choice::Present(gem), false) => removed.push(gem),
                (Choice::New(support), true) => added.push(support),
                _ => {}
            }
        }
        Move {
            least_gain: WORTH_A_GEM * added.len() as f64,
            family: None,
            ..self.link.change(upgrades, &removed, &added)
        }
    }

    async fn calculate(&mut self, judge: &Judge, mut sets: Vec<Set>, share: f64) -> Result<()> {
        sets.retain(|set| !self.tried.contains_key(set));
        let mut moves: Vec<_> = sets.iter().map(|set| self.change(set, &self.upgrades)).collect();
        let (measured, untried) = self.link.measure(judge, &mut moves, share).await?;
        self.ran_out |= untried > 0;
        for ((set, change), values) in sets.into_iter().zip(moves).zip(measured) {
            let Some(verdict) = values.map(|values| judge.verdict(&values, &change)) else { continue };
            let shortfall = verdict.standing.shortfall + if verdict.is_safe() { 0.0 } else { WORTH_A_GEM };
            self.tried.insert(set, (change, Standing { shortfall, ..verdict.standing }));
        }
        Ok(())
    }

    /// The best of the sets that fit in the link and that `admits`.
    fn leaders(&self, count: usize, admits: impl Fn(&Set, Standing) -> bool) -> Vec<Set> {
        let fits = |set: &Set| set.len() <= self.size && set.is_disjoint(&self.banned);
        let mut sets: Vec<_> = self.tried.iter().filter(|(set, one)| fits(set) && admits(set, one.1)).collect();
        sets.retain(|(_, one)| self.means.budget.is_none() || self.means.affords(&one.0.buys));
        sets.sort_by_key(|(set, one)| {
            (Reverse(rounded(one.1.merit_at(0.1))), set.symmetric_difference(&self.current).count())
        });
        sets.into_iter().take(count).map(|(set, _)| set.clone()).collect()
    }

    /// `set` with one more choice, in place of any other version of it.
    fn with(&self, set: &Set, new: usize) -> Set {
        set.iter().copied().filter(|&old| !self.choices[old].rivals(self.choices[new])).chain([new]).collect()
    }

    /// The new supports that add the most to `base`.
    async fn screen(&mut self, judge: &Judge, base: &Set) -> Result<Set> {
        let new: Vec<_> = (0..self.choices.len()).filter(|at| !self.current.contains(at)).collect();
        let sets: Vec<_> = [base.clone()].into_iter().chain(new.iter().map(|&at| self.with(base, at))).collect();
        self.calculate(judge, sets.clone(), SHARE).await?;
        let Some(before) = self.tried.get(base).map(|one| one.1.worth) else { return Ok(Set::new()) };
        let gain = |(at, set): (usize, &Set)| Some((self.tried.get(set)?.1.worth - before, at));
        let mut gains: Vec<_> = new.into_iter().zip(&sets[1..]).filter_map(gain).filter(|one| one.0 > 0.0).collect();
        gains.sort_by_key(|&(gain, at)| (-rounded(gain), at));
        gains.truncate(SHORTLIST * 2);
        self.drop_hollow(judge, base, &mut gains).await?;

        // A support's lesser versions would crowd out the other supports.
        let (mut shortlist, mut kinds) = (Set::new(), 0);
        for (_, at) in gains {
            kinds += usize::from(!shortlist.iter().any(|&other| self.choices[other].rivals(self.choices[at])));
            shortlist.extend((kinds <= SHORTLIST).then_some(at));
        }
        Ok(shortlist)
    }

    /// Drops, here and from all that was tried, the supports that owe their gain to a condition with no source.
    async fn drop_hollow(&mut self, judge: &Judge, base: &Set, gains: &mut Vec<(f64, usize)>) -> Result<()> {
        let unsourced = self.link.link.conditions.iter().filter(|condition| condition.verdict == Sourcing::Unsourced);
        let off: Vec<_> = unsourced.map(|condition| Tweak::unset(&condition.key)).collect();
        if off.is_empty() {
            return Ok(());
        }
        let sets = [base.clone()].into_iter().chain(gains.iter().map(|&(_, at)| self.with(base, at)));
        let variants: Vec<_> = sets.map(|set| Variant::Probe([&self.tried[&set].0.probe[..], &off].concat())).collect();
        let outcomes = self.link.study.estimate(judge, Depth::Offence, &variants, f64::INFINITY).await?;
        let mut scores = outcomes.iter().map(|outcome| outcome.values().map(|values| judge.gain(values)));
        let before = scores.next().flatten().unwrap_or_default();
        gains.retain(|&(gain, at)| {
            let holds = scores.next().flatten().is_some_and(|after| after - before >= gain * OWN_SHARE);
            self.tried.retain(|set, _| holds || !set.contains(&at));
            holds
        });
        Ok(())
    }

    /// Adds or swaps one support of the pool at a time, for as long as that gives a better link that holds.
    async fn climb(&mut self, judge: &Judge, pool: &Set) -> Result<()> {
        let (start, mut reached) = (&self.current - &self.banned, None);
        loop {
            let best =
                self.leaders(1, |set, one| one.holds() && set.len() >= start.len()).pop().unwrap_or(start.clone());
            if reached.as_ref() == Some(&best) {
                return Ok(());
            }
            let smaller = best.iter().map(|old| best.iter().copied().filter(|at| at != old).collect());
            let bases: Vec<Set> = smaller.chain((best.len() < self.size).then(|| best.clone())).collect();
            let near = bases.iter().flat_map(|base| pool.difference(&best).map(|&new| self.with(base, new)));
            self.calculate(judge, near.collect::<BTreeSet<_>>().into_iter().collect(), SHARE).await?;
            reached = Some(best);
        }
    }

    /// Fills the link from nothing, keeping the best few at each size: this finds what no single swap leads to.
    async fn build_up(&mut self, judge: &Judge, pool: &Set) -> Result<()> {
        let mut beam = vec![Set::new()];
        for size in 1..=self.size {
            let grown = beam.iter().flat_map(|set| pool.difference(set).map(|&new| self.with(set, new)));
            let grown: BTreeSet<_> = grown.filter(|set| set.len() == size).collect();
            self.calculate(judge, grown.iter().cloned().collect(), SHARE).await?;
            beam = self.leaders(BEAM, |set, _| grown.contains(set));
        }
        Ok(())
    }
}
