//! Searches sets of supports. They interact, so every set that is compared is calculated whole.

use std::collections::{BTreeMap, BTreeSet};

use super::upgrades::Upgrade;
use super::upkeep::{self, Upkeep};
use super::{Link, Socketed, Support};
use crate::advice::objective::{Objective, rounded};
use crate::advice::ranking::score;
use crate::advice::study::{Study, named, union};
use crate::evaluate::{Outcome, Tweak, Variant};
use crate::model::{Job, Result};

/// Of each screening, this many supports go on to be combined.
const SHORTLIST: usize = 9;
/// For a single swap, fewer do.
const SWAP_SHORTLIST: usize = 3;
const BEAM: usize = 3;
/// The leaders that get the full check at once.
const CHECKED_AT_ONCE: usize = 4;
/// A support that keeps less than this share of its gain without the unsourced conditions lives off them.
const OWN_SHARE: f64 = 0.5;
/// Each new gem must give this much, so that nobody buys one for a rounding error.
const WORTH_A_GEM: f64 = 0.003;

#[derive(Clone, Copy)]
pub(super) enum Choice<'a> {
    Present(&'a Socketed),
    New(&'a Support),
}

/// Indexes of `Search::choices`.
pub(super) type Set = BTreeSet<usize>;

struct Tried<'a> {
    score: f64,
    obstacle: Option<String>,
    /// On all metrics, not only the quick ones.
    checked: bool,
    unfounded: Vec<&'a str>,
}

pub(super) struct Search<'a> {
    pub study: &'a Study<'a>,
    pub link: &'a Link,
    pub objective: &'a Objective,
    pub upgrades: &'a [Upgrade],
    pub choices: Vec<Choice<'a>>,
    /// The choices that the link has now.
    pub current: Set,
    /// Those of them that must go.
    pub banned: Set,
    /// The most choices that fit.
    size: usize,
    job: Job,
    tried: BTreeMap<Set, Tried<'a>>,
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

impl<'a> Search<'a> {
    pub fn new(
        study: &'a Study<'a>,
        link: &'a Link,
        objective: &'a Objective,
        upgrades: &'a [Upgrade],
        choices: Vec<Choice<'a>>,
        free: usize,
    ) -> Self {
        let current: Set = (0..choices.len()).filter(|&at| matches!(choices[at], Choice::Present(_))).collect();
        // The rest of the time is for confirming the result.
        let (size, job) = (current.len() + free, study.share(0.85));
        let (banned, tried) = (Set::new(), BTreeMap::new());
        Self { study, link, objective, upgrades, choices, current, banned, size, job, tried, ran_out: false }
    }

    pub fn sets_tried(&self) -> usize {
        self.tried.len()
    }

    /// The link with exactly these of the choices.
    fn probe(&self, set: &Set) -> Vec<Tweak> {
        let mut tweaks: Vec<_> = self.upgrades.iter().map(Upgrade::tweak).collect();
        for (at, choice) in self.choices.iter().enumerate() {
            match (choice, set.contains(&at)) {
                (Choice::Present(gem), false) => tweaks.push(self.link.switch_off(gem)),
                (Choice::New(Support { gem, level, quality, .. }), true) => tweaks.push(Tweak::Gem {
                    group: self.link.group.unwrap_or_default(),
                    index: None,
                    gem: Some(gem.clone()),
                    level: Some(*level),
                    quality: Some(*quality),
                    enabled: None,
                }),
                _ => {}
            }
        }
        tweaks
    }

    /// The ticked conditions that have no source with this set.
    pub fn lost_conditions(&self, set: &Set) -> Vec<&'a str> {
        self.orphaned(set)
            .into_iter()
            .chain(self.tried.get(set).into_iter().flat_map(|one| one.unfounded.clone()))
            .collect()
    }

    /// The ticked conditions whose source is a support that this set leaves out.
    fn orphaned(&self, set: &Set) -> Vec<&'a str> {
        let is_gone = |source: &String| self.current.difference(set).any(|&at| self.choices[at].name() == source);
        let orphans = self.link.conditions.iter().filter(|condition| condition.source.as_ref().is_some_and(is_gone));
        orphans.map(|condition| condition.key.as_str()).collect()
    }

    pub fn variant(&self, set: &Set, also_off: &[&str]) -> Variant {
        let keys = self.orphaned(set).into_iter().chain(also_off.iter().copied());
        let off = keys.map(|key| Tweak::Config { key: key.into(), value: None });
        Variant::Probe(self.probe(set).into_iter().chain(off).collect())
    }

    pub fn sockets_filled(&self, set: &Set) -> usize {
        set.len().saturating_sub(self.current.len())
    }

    async fn calculate(&mut self, sets: &[Set], checked: bool) -> Result<()> {
        let (upkeep_metrics, job) = if checked {
            (upkeep::all_metrics(self.link), &self.study.job)
        } else {
            (upkeep::quick_metrics(), &self.job)
        };
        let metrics = union([self.objective.metrics(), upkeep_metrics].concat());
        let due: Vec<_> = sets.iter().filter(|set| checked || !self.tried.contains_key(*set)).collect();
        let variants: Vec<_> = due.iter().map(|set| self.variant(set, &[])).collect();
        let upkeep = Upkeep { link: self.link, before: &self.study.revision.stats };
        for (set, outcome) in due.into_iter().zip(self.study.outcomes(&variants, &metrics, job).await?) {
            self.ran_out |= outcome == Outcome::Skipped;
            let Some(mut stats) = named(&metrics, &outcome) else {
                self.tried.remove(set);
                continue;
            };
            let unfounded = upkeep.unfounded(&stats);
            if !unfounded.is_empty() {
                stats = self.study.measure_one(self.variant(set, &unfounded), &metrics).await?;
            }
            let obstacle = upkeep.obstacle(&stats, self.sockets_filled(set)).filter(|_| *set != self.current);
            let score = score(self.objective, &stats) - WORTH_A_GEM * set.difference(&self.current).count() as f64;
            self.tried.insert(set.clone(), Tried { score, obstacle, checked, unfounded });
        }
        Ok(())
    }

    /// The best of the sets that fit in the link and that `admits`.
    fn leaders(&self, count: usize, admits: impl Fn(&Set, &Tried) -> bool) -> Vec<Set> {
        let fits = |set: &Set| set.len() <= self.size && set.is_disjoint(&self.banned);
        let mut sets: Vec<_> = self.tried.iter().filter(|(set, one)| fits(set) && admits(set, one)).collect();
        sets.sort_by_key(|(set, one)| (-rounded(one.score), set.symmetric_difference(&self.current).count()));
        sets.into_iter().take(count).map(|(set, _)| set.clone()).collect()
    }

    /// The best playable sets so far; at worst, the link as it is.
    pub async fn best(&mut self, count: usize) -> Result<Vec<Set>> {
        // A gem that PoB has no number for is still better than an empty socket.
        let least = self.current.len() - self.banned.len();
        loop {
            let playable = |set: &Set, one: &Tried| one.obstacle.is_none() && set.len() >= least;
            let mut leaders = self.leaders(count.max(CHECKED_AT_ONCE), playable);
            if leaders.iter().take(count).all(|set| self.tried[set].checked) {
                leaders.truncate(count);
                return Ok(leaders);
            }
            leaders.retain(|set| !self.tried[set].checked);
            self.calculate(&leaders, true).await?;
        }
    }

    /// The best set that beats `chosen` but cannot be played, with the reason.
    pub fn blocked(&self, chosen: &Set) -> Option<(Set, String)> {
        let least = self.tried.get(chosen)?.score;
        let set = self.leaders(1, |_, one| one.obstacle.is_some() && one.score > least).pop()?;
        let reason = self.tried[&set].obstacle.clone()?;
        Some((set, reason))
    }

    /// `set` with one more choice, in place of any other version of it.
    fn with(&self, set: &Set, new: usize) -> Set {
        set.iter().copied().filter(|&old| !self.choices[old].rivals(self.choices[new])).chain([new]).collect()
    }

    /// The new supports that add the most to `base`.
    async fn screen(&mut self, base: &Set, count: usize) -> Result<Set> {
        let new: Vec<_> = (0..self.choices.len()).filter(|at| !self.current.contains(at)).collect();
        let sets: Vec<_> = [base.clone()].into_iter().chain(new.iter().map(|&at| self.with(base, at))).collect();
        self.calculate(&sets, false).await?;
        let Some(before) = self.tried.get(base).map(|one| one.score) else { return Ok(Set::new()) };
        let gain = |(at, set): (usize, &Set)| Some((self.tried.get(set)?.score - before, at));
        let mut gains: Vec<_> = new.into_iter().zip(&sets[1..]).filter_map(gain).filter(|one| one.0 > 0.0).collect();
        gains.sort_by_key(|&(gain, at)| (-rounded(gain), at));
        gains.truncate(count * 2);
        self.drop_hollow(base, &mut gains).await?;
        // A support's lesser versions would crowd out the other supports.
        let (mut shortlist, mut kinds) = (Set::new(), 0);
        for (_, at) in gains {
            kinds += usize::from(!shortlist.iter().any(|&other| self.choices[other].rivals(self.choices[at])));
            shortlist.extend((kinds <= count).then_some(at));
        }
        Ok(shortlist)
    }

    /// Drops, here and from all that was tried, the supports that owe their gain to a condition with no source.
    async fn drop_hollow(&mut self, base: &Set, gains: &mut Vec<(f64, usize)>) -> Result<()> {
        let unsourced = self.link.conditions.iter().filter(|condition| condition.verdict == "unsourced");
        let keys: Vec<_> = unsourced.map(|condition| condition.key.as_str()).collect();
        if keys.is_empty() {
            return Ok(());
        }
        let sets = [base.clone()].into_iter().chain(gains.iter().map(|&(_, at)| self.with(base, at)));
        let variants: Vec<_> = sets.map(|set| self.variant(&set, &keys)).collect();
        let measured = self.study.measure(&variants, &self.objective.metrics(), &self.study.job).await?;
        let mut scores = measured.iter().map(|stats| stats.as_ref().map(|stats| score(self.objective, stats)));
        let before = scores.next().flatten().unwrap_or_default();
        gains.retain(|&(gain, at)| {
            let holds = scores.next().flatten().is_some_and(|after| after - before >= gain * OWN_SHARE);
            self.tried.retain(|set, _| holds || !set.contains(&at));
            holds
        });
        Ok(())
    }

    /// Tries each of the pool in a free socket, and in place of each of `set`.
    async fn try_near(&mut self, set: &Set, pool: &Set) -> Result<()> {
        let smaller = set.iter().map(|old| set.iter().copied().filter(|at| at != old).collect());
        let bases: Vec<Set> = smaller.chain((set.len() < self.size).then(|| set.clone())).collect();
        let near = bases.iter().flat_map(|base| pool.difference(set).map(|&new| self.with(base, new)));
        let near: Vec<_> = near.collect::<BTreeSet<_>>().into_iter().collect();
        self.calculate(&near, false).await
    }

    /// Adds or swaps one support at a time, for as long as that gives a better playable link.
    async fn climb(&mut self, pool: &Set) -> Result<()> {
        let mut reached = None;
        while let Some(best) = self.best(1).await?.pop().filter(|best| reached.as_ref() != Some(best)) {
            self.try_near(&best, pool).await?;
            reached = Some(best);
        }
        Ok(())
    }

    /// The best playable link that has at most one new support.
    pub async fn best_swap(&mut self) -> Result<Option<Set>> {
        let current = self.current.clone();
        if self.size > 0 {
            let pool = self.screen(&current, SWAP_SHORTLIST).await?;
            self.try_near(&current, &pool).await?;
        }
        Ok(self.best(1).await?.pop())
    }

    /// Fills the link from nothing, keeping the best few at each size: this finds what no single swap leads to.
    async fn build_up(&mut self, pool: &Set) -> Result<()> {
        let mut beam = vec![Set::new()];
        for size in 1..=self.size {
            let grown = beam.iter().flat_map(|set| pool.difference(set).map(|&new| self.with(set, new)));
            let grown: BTreeSet<_> = grown.filter(|set| set.len() == size).collect();
            self.calculate(&grown.iter().cloned().collect::<Vec<_>>(), false).await?;
            beam = self.leaders(BEAM, |set, _| grown.contains(set));
        }
        Ok(())
    }

    /// The cheapest gains come first, so that a short time limit still gives some.
    pub async fn run(&mut self) -> Result<()> {
        let current = &self.current - &self.banned;
        self.calculate(std::slice::from_ref(&current), true).await?;
        if self.size == 0 {
            return Ok(());
        }
        let mut pool = &self.screen(&current, SHORTLIST).await? | &current;
        self.climb(&pool).await?;
        // A support in the link can hide another's worth, as Brutality hides added fire damage.
        pool.extend(self.screen(&Set::new(), SHORTLIST).await?);
        self.build_up(&pool).await?;
        self.climb(&pool).await
    }
}
