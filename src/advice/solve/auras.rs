//! The best set of skills that reserve mana, life or Spirit: each alone, then sets on their sums, then PoB on the best.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashSet};

use serde::Deserialize;
use serde_json::json;

use super::guards::{Figures, Guards};
use super::options::Options;
use super::with_grace;
use crate::advice::candidate::{Candidate, Details};
use crate::advice::objective::rounded;
use crate::advice::ranking::{Rules, rank};
use crate::advice::study::Study;
use crate::evaluate::{Tweak, Variant};
use crate::model::{CreateSocketGroup, Edit, Error, NewGem, ReplaceGem, Result, SetGem, SetGroupEnabled};

const LEADERS: usize = 9;
const MOST_DROPPED: usize = 3;
const MOST_ADDED: usize = 4;
/// Of the present skills, so many that give the least may be dropped.
const DROPPABLE: usize = 9;
const SETS_TRIED: usize = 30;
const SETS_SHOWN: usize = 3;
/// Of two sets that score alike, the one with fewer changes wins.
const PRICE_OF_A_CHANGE: f64 = 1e-4;

#[derive(Deserialize)]
struct Survey {
    present: Vec<Present>,
    options: Vec<Gem>,
    /// Free sockets or skill slots.
    room: usize,
    groups: u32,
    /// A new gem can take an old one's socket and supports. Otherwise each skill has a group of its own.
    shares_links: bool,
}

#[derive(Deserialize)]
struct Present {
    name: String,
    group: u32,
    index: u32,
    /// What its supports do to a reservation.
    factor: f64,
    /// The only skill in its group.
    alone: bool,
}

#[derive(Deserialize)]
struct Gem {
    gem: String,
    name: String,
    level: u32,
}

/// Indexes into the survey. Each added gem takes the place of the dropped one at the same position.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
struct Change {
    dropped: Vec<usize>,
    added: Vec<usize>,
}

struct Search<'a> {
    study: &'a Study<'a>,
    guards: Guards<'a>,
    survey: Survey,
    tried: BTreeMap<Change, Figures>,
    untried: usize,
}

pub async fn rank_sets(study: &Study<'_>, rules: &Rules, max_level: Option<u32>) -> Result<Options> {
    if study.revision.summary.main_skill.group.is_none() {
        return Err(Error::input("The build has no skill yet. Add one with create_socket_group."));
    }
    let mut survey: Survey = study.read("solve.auras.survey", json!({ "max_level": max_level })).await?;
    let current: Vec<_> = survey.present.iter().map(|skill| skill.name.clone()).collect();
    let named = |name: &String| Candidate { name: name.clone(), ..Candidate::default() };
    let mut all = current.iter().chain(survey.options.iter().map(|gem| &gem.name)).map(named).collect();
    let notes = rules.sift(&mut all);
    survey.present.retain(|skill| !rules.excludes(&named(&skill.name)));
    survey.options.retain(|gem| !rules.excludes(&named(&gem.name)));
    survey.present.sort_by_key(|skill| rounded(skill.factor));

    let guards = Guards::new(&rules.objective, &study.revision);
    let mut search = Search { study, guards, survey, tried: BTreeMap::new(), untried: 0 };
    search.run().await?;
    let finalists = search.finalists();
    let candidates = finalists.iter().map(|change| search.survey.candidate(change)).collect();
    let mut ranking = rank(&with_grace(study), &Rules { exclude: Vec::new(), ..rules.clone() }, candidates).await?;
    ranking.note_untried(search.untried);
    ranking.notes.extend(notes);
    if search.survey.room == 0 {
        let room = if search.survey.shares_links { "gem socket" } else { "skill slot" };
        ranking.notes.push(format!("No {room} is free, so each new skill replaces one."));
    }

    let first = ranking.results.first().filter(|row| row.score > 0.0);
    let best = first.and_then(|row| finalists.iter().find(|change| search.survey.candidate(change).edits == row.edits));
    let best_set = best.map_or_else(Vec::new, |change| {
        let dropped: HashSet<_> = change.dropped.iter().map(|&index| &search.survey.present[index].name).collect();
        let added = change.added.iter().map(|&index| &search.survey.options[index].name);
        current.iter().filter(|name| !dropped.contains(name)).chain(added).cloned().collect()
    });
    Ok(Options { ranking, current, best_set })
}

/// Every choice of at most `most` of these, in their order.
fn subsets(entries: &[usize], most: usize) -> Vec<Vec<usize>> {
    entries.iter().fold(vec![Vec::new()], |mut subsets, &entry| {
        let larger = subsets.iter().filter(|subset| subset.len() < most).map(|subset| [subset, &[entry][..]].concat());
        subsets.extend(larger.collect::<Vec<_>>());
        subsets
    })
}

impl Change {
    fn new(dropped: &[usize], added: &[usize]) -> Self {
        Self { dropped: dropped.to_vec(), added: added.to_vec() }
    }

    fn is_set(&self) -> bool {
        self.dropped.len().max(self.added.len()) > 1
    }

    fn merit(&self, figures: &Figures) -> Reverse<i64> {
        Reverse(rounded(figures.merit() - PRICE_OF_A_CHANGE * (self.dropped.len() + self.added.len()) as f64))
    }
}

impl Search<'_> {
    async fn measure(&mut self, mut changes: Vec<Change>, share: f64) -> Result<()> {
        changes.retain(|change| !self.tried.contains_key(change));
        let variants: Vec<_> =
            changes.iter().map(|change| Variant::Probe(self.survey.candidate(change).probe)).collect();
        let job = self.study.share(share);
        for (change, stats) in
            changes.into_iter().zip(self.study.measure(&variants, &self.guards.metrics(), &job).await?)
        {
            self.untried += usize::from(stats.is_none() && job.should_stop());
            self.tried.extend(stats.map(|stats| (change, self.guards.figures(&stats))));
        }
        Ok(())
    }

    async fn run(&mut self) -> Result<()> {
        let base = self.guards.figures(&self.study.baseline(&self.guards.metrics()).await?);
        let drops: Vec<_> = (0..self.survey.present.len()).map(|index| Change::new(&[index], &[])).collect();
        let adds: Vec<_> = (0..self.survey.options.len()).map(|index| Change::new(&[], &[index])).collect();
        self.measure([&drops[..], &adds].concat(), 0.4).await?;
        let alone = |changes: &[Change]| -> Vec<_> {
            changes.iter().map(|change| self.tried.get(change).map(|&figures| figures - base)).collect()
        };
        let (drops, adds) = (alone(&drops), alone(&adds));
        let best = |effects: &[Option<Figures>], least: f64, count: usize| {
            let scores = effects.iter().enumerate().filter_map(|(index, effect)| Some((effect.as_ref()?.score, index)));
            let mut ranked: Vec<_> = scores.filter(|&(score, _)| score > least).collect();
            ranked.sort_by_key(|&(score, index)| (Reverse(rounded(score)), index));
            ranked.into_iter().take(count).map(|(_, index)| index).collect::<Vec<_>>()
        };
        let (mut droppable, leaders) = (best(&drops, f64::MIN, DROPPABLE), best(&adds, 1e-9, LEADERS));
        droppable.sort_unstable();

        let additions = subsets(&leaders, MOST_ADDED);
        let mut sets = Vec::new();
        for dropped in subsets(&droppable, MOST_DROPPED) {
            let without = dropped.iter().fold(base, |sum, &index| sum + drops[index].unwrap_or_default());
            for added in additions.iter().filter(|added| added.len() <= dropped.len() + self.survey.room) {
                let mut estimate = without;
                for (place, &index) in added.iter().enumerate() {
                    let seat = dropped.get(place).filter(|_| self.survey.shares_links);
                    let factor = seat.map_or(1.0, |&seat| self.survey.present[seat].factor);
                    estimate += adds[index].unwrap_or_default().reserving(factor);
                }
                let change = Change::new(&dropped, added);
                sets.push((change.merit(&estimate), change));
            }
        }
        sets.sort_unstable();
        let (sets, swaps): (Vec<_>, Vec<_>) = sets.into_iter().map(|(_, change)| change).partition(Change::is_set);
        let sets = sets.into_iter().filter(|change| !change.added.is_empty()).take(SETS_TRIED);
        // A socket's supports do more than the sums know, so every single swap is calculated.
        self.measure(sets.chain(swaps.into_iter().filter(|change| !change.added.is_empty())).collect(), 0.6).await
    }

    /// The best few sets, and each new skill in its best place.
    fn finalists(&self) -> Vec<Change> {
        let fits = |change: &Change| (1..=change.dropped.len() + self.survey.room).contains(&change.added.len());
        let mut tried: Vec<_> = self.tried.iter().filter(|(change, _)| fits(change)).collect();
        tried.sort_by_key(|(change, figures)| change.merit(figures));
        let (mut seen, mut sets) = (HashSet::new(), 0);
        tried.retain(|(change, figures)| {
            let is_new = seen.insert(&change.added);
            sets += usize::from(is_new && change.is_set());
            is_new && (!change.is_set() || (sets <= SETS_SHOWN && figures.merit() > 0.0))
        });
        tried.into_iter().map(|(change, _)| change.clone()).collect()
    }
}

impl Survey {
    fn candidate(&self, change: &Change) -> Candidate {
        let dropped: Vec<_> = change.dropped.iter().map(|&index| &self.present[index]).collect();
        let added: Vec<_> = change.added.iter().map(|&index| &self.options[index]).collect();
        let seats = if self.shares_links { dropped.len().min(added.len()) } else { 0 };
        let (mut probe, mut edits) = (Vec::new(), Vec::new());
        let socketed = |group, index, gem: Option<&Gem>| Tweak::Gem {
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
        Candidate {
            id: format!("{} {name}", dropped.len() + added.len()),
            name,
            details: Details {
                level: if let [gem] = added[..] { Some(gem.level) } else { None },
                replaces: Some(replaces).filter(|names| !names.is_empty()),
                ..Details::default()
            },
            probe,
            edits,
            ..Candidate::default()
        }
    }
}
