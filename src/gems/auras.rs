//! The best set of skills that reserve mana, life or Spirit: each alone, then sets on their sums, then PoB on the best.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashSet};

use crate::bridge;
use crate::bridge::gems::{Reservations, ReservingGem};
use crate::evaluate::{Outcome, Study};
use crate::judge::{Depth, Features, Judge, Topic};
use crate::model::{
    CreateSocketGroup, Details, Edit, Move, NewGem, Part, Readout, ReplaceGem, Result, SetGem, SetGroupEnabled, Tweak,
    Variant, rounded,
};
use crate::search::{Estimator, Ranking, Request, rank};

/// So many new skills are combined, and so many of those are the ones that give the most.
const LEADERS: usize = 10;
const LARGEST: usize = 7;
const MOST_DROPPED: usize = 3;
const MOST_ADDED: usize = 4;
/// Of the present skills, so many that give the least may be dropped.
const DROPPABLE: usize = 9;
const SETS_TRIED: usize = 30;
const SETS_SHOWN: usize = 3;
/// Of two sets that score alike, the one with fewer changes wins.
const PRICE_OF_A_CHANGE: f64 = 1e-4;

/// Indexes into the survey. Each added gem takes the place of the dropped one at the same position.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Exchange {
    dropped: Vec<usize>,
    added: Vec<usize>,
}

pub(super) struct AuraSearch<'a> {
    study: &'a Study<'a>,
    judge: &'a Judge,
    pub survey: Reservations,
    tried: BTreeMap<Exchange, Features>,
    untried: usize,
}

pub struct Options {
    pub ranking: Ranking,
    /// What the build has of this kind.
    pub current: Vec<String>,
    /// The skills that would reserve with the first row.
    pub best_set: Vec<String>,
}

pub async fn rank_sets(study: &Study<'_>, request: &Request, max_level: Option<u32>) -> Result<Options> {
    if study.revision.summary.main_skill.group.is_none() {
        refuse!("The build has no skill yet. Add one with create_socket_group.");
    }
    let mut survey = study.read(bridge::gems::reservations(max_level, false)).await?;
    let current: Vec<_> = survey.present.iter().map(|skill| skill.name.clone()).collect();
    let judge = &request.judge;
    let mut notes =
        request.unknown_exclusions(current.iter().chain(survey.options.iter().map(|gem| &gem.name)).cloned());
    notes.extend(request.on_too_dear(survey.keep_within(request)));

    let mut search = AuraSearch::new(study, judge, survey);
    let unmeasured = search.run().await?.join(", ");
    notes.extend(
        (!unmeasured.is_empty()).then(|| format!("These stay, as PoB measures nothing of them: {unmeasured}.")),
    );
    let finalists = search.finalists();
    let candidate = |change| Move {
        breaks: search.survey.unpaid_seats(change, &study.revision),
        ..search.survey.candidate(change)
    };
    let candidates = finalists.iter().map(candidate).collect();
    let mut ranking = rank(&study.with_grace(), &request.sifted(), candidates).await?;
    ranking.note_untried(search.untried);
    ranking.notes.extend(notes);
    if search.survey.room == 0 {
        let room = if search.survey.shares_links { "gem socket" } else { "skill slot" };
        ranking.notes.push(format!("No {room} is free, so each new skill replaces one."));
    }

    let is_first = |change: &&Exchange| {
        ranking.results.first().is_some_and(|row| row.change.probe.starts_with(&search.survey.candidate(change).probe))
    };
    let best = finalists.iter().find(is_first);
    let best_set = best.map_or_else(Vec::new, |change| {
        let dropped: HashSet<_> = change.dropped.iter().map(|&index| &search.survey.present[index].name).collect();
        let added = change.added.iter().map(|&index| &search.survey.options[index].name);
        current.iter().filter(|name| !dropped.contains(name)).chain(added).cloned().collect()
    });
    Ok(Options { ranking, current, best_set })
}

/// If the build reserves more than it may: the skills to switch off that cost the least.
pub async fn shedding(study: &Study<'_>, request: &Request) -> Result<Option<Move>> {
    let judge = &request.judge;
    let fits = |features: &Features| {
        let mut margins = judge.limits().iter().zip(&features[1..]);
        margins.all(|(limit, margin)| !matches!(limit.topic, Topic::Reservation(_)) || *margin >= 0.0)
    };
    if fits(&judge.features(judge.now())) {
        return Ok(None);
    }
    let mut survey = study.read(bridge::gems::reservations(None, false)).await?;
    survey.keep_within(request);
    let present: Vec<_> = (0..survey.present.len().min(DROPPABLE)).collect();
    let mut search = AuraSearch::new(study, judge, survey);
    let sets = subsets(&present, MOST_DROPPED).into_iter().map(|dropped| Exchange::new(&dropped, &[]));
    search.measure(sets.collect(), f64::INFINITY).await?;
    let fitting = search.tried.iter().filter(|(_, features)| fits(features));
    Ok(fitting.min_by_key(|(change, features)| change.merit(judge, features)).map(|one| search.survey.candidate(one.0)))
}

/// Every choice of at most `most` of these, in their order.
pub(super) fn subsets(entries: &[usize], most: usize) -> Vec<Vec<usize>> {
    entries.iter().fold(vec![Vec::new()], |mut subsets, &entry| {
        let larger = subsets.iter().filter(|subset| subset.len() < most).map(|subset| [subset, &[entry][..]].concat());
        subsets.extend(larger.collect::<Vec<_>>());
        subsets
    })
}

/// The places of those that have a score, the highest first.
fn best(effects: &[Option<Features>], score: impl Fn(&Features) -> Option<f64>) -> Vec<usize> {
    let scores = effects.iter().enumerate().filter_map(|(index, effect)| Some((score(effect.as_ref()?)?, index)));
    let mut ranked: Vec<_> = scores.collect();
    ranked.sort_by_key(|&(score, index)| (Reverse(rounded(score)), index));
    ranked.into_iter().map(|(_, index)| index).collect()
}

pub(super) fn droppable(losses: &[Option<Features>]) -> Vec<usize> {
    let mut least_missed: Vec<_> = best(losses, |loss| Some(loss.objective())).into_iter().take(DROPPABLE).collect();
    least_missed.sort_unstable();
    least_missed
}

impl Exchange {
    pub(super) fn new(dropped: &[usize], added: &[usize]) -> Self {
        Self { dropped: dropped.to_vec(), added: added.to_vec() }
    }

    fn is_set(&self) -> bool {
        self.dropped.len().max(self.added.len()) > 1
    }

    fn merit(&self, judge: &Judge, features: &Features) -> Reverse<i64> {
        Reverse(rounded(
            judge.weigh(features).strict_merit() - PRICE_OF_A_CHANGE * (self.dropped.len() + self.added.len()) as f64,
        ))
    }
}

impl<'a> AuraSearch<'a> {
    pub fn new(study: &'a Study<'a>, judge: &'a Judge, survey: Reservations) -> Self {
        Self { study, judge, survey, tried: BTreeMap::new(), untried: 0 }
    }

    async fn measure(&mut self, mut changes: Vec<Exchange>, share: f64) -> Result<()> {
        changes.retain(|change| !self.tried.contains_key(change));
        let variants: Vec<_> =
            changes.iter().map(|change| Variant::Probe(self.survey.candidate(change).probe)).collect();
        let outcomes = self.study.estimate(self.judge, Depth::Character, &variants, share).await?;
        for (change, outcome) in changes.into_iter().zip(outcomes) {
            self.untried += usize::from(outcome == Outcome::Skipped);
            self.tried.extend(outcome.values().map(|values| (change, self.judge.features(values))));
        }
        Ok(())
    }

    /// Of a change: with this factor on what it reserves.
    fn reserving(&self, effect: &Features, factor: f64) -> Features {
        let mut scaled = effect.clone();
        let reserves =
            self.judge.limits().iter().map(|limit| matches!(limit.topic, Topic::Reservation(_) | Topic::Cost { .. }));
        scaled
            .iter_mut()
            .skip(1)
            .zip(reserves)
            .filter(|(_, reserves)| *reserves)
            .for_each(|(margin, _)| *margin *= factor);
        scaled
    }

    /// What each of these does by itself.
    async fn effects(&mut self, changes: Vec<Exchange>, share: f64) -> Result<Vec<Option<Features>>> {
        self.measure(changes.clone(), share).await?;
        let base = self.judge.features(self.judge.now());
        Ok(changes.iter().map(|change| self.tried.get(change).map(|features| features.clone() - &base)).collect())
    }

    /// What the loss of each present skill does. None where it shows in nothing but what the skill reserves; those
    /// skills are named.
    pub async fn losses(&mut self) -> Result<(Vec<Option<Features>>, Vec<String>)> {
        let drops = (0..self.survey.present.len()).map(|index| Exchange::new(&[index], &[])).collect();
        let (mut drops, mut unmeasured) = (self.effects(drops, 0.4).await?, Vec::new());
        for (skill, effect) in self.survey.present.iter().zip(&mut drops) {
            unmeasured
                .extend(effect.take_if(|effect| self.reserving(effect, 0.0).is_nothing()).map(|_| skill.name.clone()));
        }
        Ok((drops, unmeasured))
    }

    /// Those that give the most, and those that do for what they reserve, which fit in beside them.
    fn leaders(&self, adds: &[Option<Features>]) -> Vec<usize> {
        let reserved = |effect: &Features| (self.reserving(effect, 0.0) - effect).iter().sum::<f64>().max(1e-3);
        let gains = |effect: &Features| Some(effect.objective()).filter(|gain| *gain > 1e-9);
        let largest = best(adds, gains).into_iter().take(LARGEST);
        let thriftiest = best(adds, |effect| Some(gains(effect)? / reserved(effect)));
        largest.chain(thriftiest).collect::<indexmap::IndexSet<_>>().into_iter().take(LEADERS).collect()
    }

    /// Returns the present skills whose loss shows in nothing but what they reserve.
    async fn run(&mut self) -> Result<Vec<String>> {
        let (base, (drops, unmeasured)) = (self.judge.features(self.judge.now()), self.losses().await?);
        let adds = (0..self.survey.options.len()).map(|index| Exchange::new(&[], &[index])).collect();
        let adds = self.effects(adds, 0.4).await?;
        let (droppable, leaders) = (droppable(&drops), self.leaders(&adds));

        let additions = subsets(&leaders, MOST_ADDED);
        let mut sets = Vec::new();
        for dropped in subsets(&droppable, MOST_DROPPED) {
            let without = dropped
                .iter()
                .filter_map(|&index| drops[index].as_ref())
                .fold(base.clone(), |sum, effect| sum + effect);
            for added in additions.iter().filter(|added| added.len() <= dropped.len() + self.survey.room) {
                let mut estimate = without.clone();
                for (place, &index) in added.iter().enumerate() {
                    let seat = dropped.get(place).filter(|_| self.survey.shares_links);
                    let factor = seat.map_or(1.0, |&seat| self.survey.present[seat].factor);
                    adds[index].iter().for_each(|effect| estimate += &self.reserving(effect, factor));
                }
                let change = Exchange::new(&dropped, added);
                sets.push((change.merit(self.judge, &estimate), change));
            }
        }
        sets.sort_unstable();
        let (sets, swaps): (Vec<_>, Vec<_>) = sets.into_iter().map(|(_, change)| change).partition(Exchange::is_set);
        let sets = sets.into_iter().filter(|change| !change.added.is_empty()).take(SETS_TRIED);
        // A socket's supports do more than the sums know, so every single swap is calculated.
        self.measure(sets.chain(swaps.into_iter().filter(|change| !change.added.is_empty())).collect(), 0.6).await?;
        Ok(unmeasured)
    }

    /// The best few sets, and each new skill in its best place.
    fn finalists(&self) -> Vec<Exchange> {
        let fits = |change: &Exchange| (1..=change.dropped.len() + self.survey.room).contains(&change.added.len());
        let mut tried: Vec<_> = self.tried.iter().filter(|(change, _)| fits(change)).collect();
        tried.sort_by_key(|(change, figures)| change.merit(self.judge, figures));
        let (mut seen, mut sets) = (HashSet::new(), 0);
        tried.retain(|(change, figures)| {
            let is_new = seen.insert(&change.added);
            sets += usize::from(is_new && change.is_set());
            is_new && (!change.is_set() || (sets <= SETS_SHOWN && self.judge.weigh(figures).strict_merit() > 0.0))
        });
        tried.into_iter().map(|(change, _)| change.clone()).collect()
    }
}

impl Reservations {
    /// Leaves only what the request allows to go or to come. Returns how many gems are too dear.
    pub(super) fn keep_within(&mut self, request: &Request) -> usize {
        let is_held = |name: &String| request.judge.holding(&Part::Gem(name.clone())).is_some();
        self.present.retain(|skill| !request.excludes(&skill.name) && !is_held(&skill.name));
        self.present.sort_by_key(|skill| rounded(skill.factor));
        self.options.retain(|gem| !request.excludes(&gem.name));
        self.options.extract_if(.., |gem| !request.means.affords(std::slice::from_ref(&gem.ware))).count()
    }

    /// PoB's warning about a skill's cost would pass to the one in its socket, so that exchange cannot be called safe.
    fn unpaid_seats(&self, change: &Exchange, build: &Readout) -> Vec<String> {
        let seats = change.dropped.iter().take(if self.shares_links { change.added.len() } else { 0 });
        let is_unpaid = |name: &&String| build.skills.iter().any(|skill| skill.name == **name && !skill.is_affordable);
        let unpaid = seats.map(|&index| &self.present[index].name).filter(is_unpaid);
        unpaid.map(|name| format!("takes the place of {name}, which PoB counts as too dear to use")).collect()
    }

    pub(super) fn candidate(&self, change: &Exchange) -> Move {
        let dropped: Vec<_> = change.dropped.iter().map(|&index| &self.present[index]).collect();
        let added: Vec<_> = change.added.iter().map(|&index| &self.options[index]).collect();
        let seats = if self.shares_links { dropped.len().min(added.len()) } else { 0 };
        let (mut probe, mut edits) = (Vec::new(), Vec::new());
        let socketed = |group, index, gem: Option<&ReservingGem>| Tweak::Gem {
            group,
            index,
            gem: gem.map(|gem| gem.gem.clone()),
            level: gem.map(|gem| gem.level),
            quality: None,
            enabled: Some(gem.is_some()),
        };
        for (old, new) in dropped.iter().zip(&added[..seats]) {
            let (group, gem) = (Some(old.group.to_string()), old.index.to_string());
            probe.push(socketed(old.group, Some(old.index), Some(new)));
            let (with, level) = (new.name.clone(), Some(new.level));
            edits.push(Edit::ReplaceGem(ReplaceGem { group, gem, with, level, quality: None }));
        }
        for old in &dropped[seats..] {
            let (group, enabled) = (old.group.to_string(), Some(false));
            if old.alone {
                probe.push(Tweak::Group { group: old.group, enabled: false });
                edits.push(Edit::SetGroupEnabled(SetGroupEnabled { group, enabled, ..Default::default() }));
            } else {
                probe.push(socketed(old.group, Some(old.index), None));
                let (group, gem) = (Some(group), old.index.to_string());
                edits.push(Edit::SetGem(SetGem { group, gem, enabled, ..Default::default() }));
            }
        }
        for (new, group) in added[seats..].iter().zip(self.groups + 1..) {
            probe.extend([Tweak::NewGroup, socketed(group, None, Some(new))]);
            let gems = vec![NewGem { level: Some(new.level), ..new.name.as_str().into() }];
            edits.push(Edit::CreateSocketGroup(CreateSocketGroup {
                gems,
                set_main: Some(false),
                ..Default::default()
            }));
        }
        let name = added.iter().map(|gem| gem.name.as_str()).collect::<Vec<_>>().join(" + ");
        let replaces = dropped.iter().map(|skill| skill.name.as_str()).collect::<Vec<_>>().join(" + ");
        Move {
            id: format!("{} {name}", dropped.len() + added.len()),
            name,
            details: Details {
                level: if let [gem] = added[..] { Some(gem.level) } else { None },
                replaces: Some(replaces).filter(|names| !names.is_empty()),
                ..Details::default()
            },
            drops: dropped.iter().map(|skill| skill.name.clone()).collect(),
            buys: added.iter().map(|gem| gem.ware.clone()).collect(),
            probe,
            edits,
            ..Move::default()
        }
    }
}
