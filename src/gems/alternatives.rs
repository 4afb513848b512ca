//! Ranks the skills that could take the leading one's place. Each is measured bare, and the best get a quick link.

use std::cmp::Reverse;

use super::auras::Options;
use super::link::{self, untick};
use super::relink;
use crate::bridge;
use crate::bridge::gems::{Alternative, Alternatives, Link, Support, Supportable, Wanted, Way};
use crate::evaluate::{Outcome, Study};
use crate::judge::Playstyle;
use crate::model::profile::{Gem, Group};
use crate::model::{
    COUNTED_DPS, CreateSocketGroup, Details, Edit, Error, Move, NewGem, Result, SetMainSkill, SetPlaystyle, Tweak,
    Variant, rounded, union,
};
use crate::search::{Listing, Request, rank};

/// Beyond the rows that are asked for: supports multiply some skills more than others.
const SPARE_FINALISTS: usize = 5;
/// For each free socket there is one more.
const SPARE_SUPPORTS: usize = 3;
/// Each round has this share of the time that is left.
const SHARE: f64 = 0.6;

/// The old link, and the place of the new one.
struct Seat<'a> {
    old: &'a Group,
    link: &'a Link,
    new_group: u32,
    is_corrected: bool,
}

/// A skill with its link so far.
#[derive(Clone)]
struct Candidate<'a> {
    skill: &'a Alternative,
    way: &'a Way,
    carried_over: Vec<&'a Gem>,
    supports: Vec<&'a Support>,
    damage: f64,
}

impl Seat<'_> {
    fn change(&self, candidate: &Candidate) -> Move {
        let (Candidate { skill, way, .. }, group) = (candidate, self.new_group);
        let carried_over = candidate.carried_over.iter().map(|gem| (&gem.id, &gem.name, gem.level, gem.quality));
        let supports = candidate.supports.iter().map(|gem| (&gem.gem, &gem.name, gem.level, gem.quality));
        let own = (&skill.gem, &skill.name, skill.level, skill.quality);
        let mut change = relink::between(Some(self.old), None).unwrap_or_default();
        let (mut gems, mut names) = (Vec::new(), Vec::new());
        change.probe.push(Tweak::NewGroup);
        for (id, name, level, quality) in [own].into_iter().chain(carried_over).chain(supports) {
            let (level, quality) = (Some(level), Some(quality));
            change.probe.push(Tweak::Gem { group, index: None, gem: Some(id.clone()), level, quality, enabled: None });
            gems.push(NewGem { level, quality, ..id.as_str().into() });
            names.push(name.as_str());
        }
        let (slot, effect, part, stages) = (self.old.slot.clone(), skill.effect.clone(), way.part, way.stages);
        change.probe.push(Tweak::MainSkill { group, slot: slot.clone(), skill: skill.skill, effect, part, stages });
        change.edits.push(Edit::CreateSocketGroup(CreateSocketGroup {
            gems,
            slot,
            set_main: Some(true),
            ..Default::default()
        }));
        let (position, part) = ((skill.skill > 1).then(|| skill.skill.to_string()), part.map(|part| part.to_string()));
        let usage = SetMainSkill { skill: position, part, stages, ..SetMainSkill::default() };
        change.edits.extend((usage != SetMainSkill::default()).then_some(Edit::SetMainSkill(usage)));
        change.edits.extend(self.is_corrected.then(|| Edit::SetPlaystyle(SetPlaystyle::default())));
        let is_bought = |support: &&&Support| self.old.gem(&support.name).is_none();
        let wares = candidate.supports.iter().filter(is_bought).map(|support| &support.ware);
        Move {
            id: names.join("|"),
            name: skill.name.clone(),
            family: Some(skill.name.clone()),
            details: Details {
                variant: way.words.clone(),
                level: Some(skill.level),
                supports: names[1..].iter().map(|&name| name.to_owned()).collect(),
                ..Details::default()
            },
            buys: [&skill.ware].into_iter().chain(wares).cloned().collect(),
            drops: Vec::new(),
            inexact: true,
            ..change
        }
    }

    /// Gives each its damage, and leaves out those without any. Also gives how many the time did not reach.
    async fn measure<'a>(&self, study: &Study<'_>, all: Vec<Candidate<'a>>) -> Result<(Vec<Candidate<'a>>, usize)> {
        let variants: Vec<_> = all.iter().map(|one| self.change(one).variant()).collect();
        let outcomes = study.what_ifs(&variants, &[COUNTED_DPS], &study.share(SHARE)).await?;
        let untried = Outcome::skipped(&outcomes);
        let measured = all.into_iter().zip(&outcomes);
        let measured = measured.filter_map(|(one, outcome)| Some(Candidate { damage: outcome.values()?[0], ..one }));
        Ok((measured.filter(|one| one.damage > 0.0).collect(), untried))
    }

    /// Fills each link, each time with the support that adds the most. After the first, only the runners-up are tried.
    async fn link_up<'a>(&self, study: &Study<'_>, links: &mut [(Candidate<'a>, Vec<&'a Support>)]) -> Result<usize> {
        let mut untried = 0;
        loop {
            let room = |one: &Candidate| {
                (self.link.gems.len() + self.link.free).saturating_sub(1 + one.carried_over.len() + one.supports.len())
            };
            let open = links.iter().filter(|(one, _)| room(one) > 0);
            let grown: Vec<_> =
                open.flat_map(|(one, options)| options.iter().map(|support| one.with(support))).collect();
            if grown.is_empty() {
                return Ok(untried);
            }
            let (mut grown, skipped) = self.measure(study, grown).await?;
            untried += skipped;
            grown.sort_by_key(|one| Reverse(rounded(one.damage.ln())));
            for (one, options) in links.iter_mut() {
                let mut better = grown.iter().filter(|new| new.skill.gem == one.skill.gem && new.damage > one.damage);
                let Some(best) = better.next().cloned() else {
                    options.clear();
                    continue;
                };
                options.clear();
                for support in better.filter_map(|new| new.supports.last().copied()) {
                    let is_a_version = |other: &&Support| other.versions.contains(&support.gem);
                    let is_new = !best.supports.iter().chain(options.iter()).any(is_a_version);
                    options.extend((is_new && options.len() < room(&best) + SPARE_SUPPORTS).then_some(support));
                }
                *one = best;
            }
        }
    }

    /// PoB would go on counting the ticked conditions that only the old link causes.
    async fn untick_what_is_lost(&self, study: &Study<'_>, moves: &mut [Move]) -> Result<()> {
        let conditions = &self.link.conditions;
        let metrics = union(conditions.iter().filter_map(|one| one.shown_by.clone()));
        let variants: Vec<_> = moves.iter().map(|change| Variant::Probe(change.probe.clone())).collect();
        let measured =
            if metrics.is_empty() { Vec::new() } else { study.measure(&variants, &metrics, &study.job).await? };
        for (place, change) in moves.iter_mut().enumerate() {
            for condition in conditions {
                let is_gone = |gem: &String| self.old.gem(gem).is_some() && !change.details.supports.contains(gem);
                let is_lost = match (&condition.shown_by, measured.get(place)) {
                    (Some(name), Some(Some(stats))) => study.revision.stat(name) > 0.0 && stats[name] <= 0.0,
                    _ => condition.source.as_ref().is_some_and(is_gone),
                };
                if is_lost {
                    untick(change, &condition.key);
                }
            }
        }
        Ok(())
    }
}

impl<'a> Candidate<'a> {
    fn with(&self, support: &'a Support) -> Self {
        Self { supports: [&self.supports[..], &[support]].concat(), ..self.clone() }
    }

    /// The same link with each of these in place of its weakest support. One of the player's may be what pays for it.
    fn with_one_of(&self, others: &[&'a Support]) -> Vec<Self> {
        let kept = &self.supports[..self.supports.len().saturating_sub(1)];
        let is_new =
            |new: &&&Support| self.supports.iter().all(|old| old.gem != new.gem && !old.versions.contains(&new.gem));
        others.iter().filter(is_new).map(|new| Self { supports: kept.to_vec(), ..self.clone() }.with(new)).collect()
    }
}

/// Without those that a higher tier of the same name would beat, such as `Brutality I` beside `Brutality II`.
fn highest_tiers<'a>(supports: &[&'a Support]) -> Vec<&'a Support> {
    let stem = |support: &'a Support| support.name.trim_end_matches(['I', 'V']);
    let beats = |high: &'a Support, low: &'a Support| stem(high) == stem(low) && high.name > low.name;
    supports.iter().copied().filter(|low| !supports.iter().any(|high| beats(high, low))).collect()
}

/// The build with its leading skill as the main one, and that skill's group.
pub async fn with_lead_as_main<'a>(study: &Study<'a>) -> Result<(Study<'a>, u32)> {
    let study = study.after(Playstyle::of(&study.revision).lead_as_main().as_slice()).await?;
    let group = study.revision.summary.main_skill.group;
    Ok((study, group.ok_or_else(|| Error::input("The build has no skill to replace. create_build makes one."))?))
}

/// `request` is for a change of the main skill.
pub async fn rank_skills(study: &Study<'_>, request: &Request, max_level: Option<u32>) -> Result<Options> {
    let (main, wanted) = (&study.revision.summary.main_skill, Wanted::within(&request.means));
    let (no_quality, group) = (wanted.no_quality, main.group.map(|group| group.to_string()));
    let link = link::require(study, Wanted { group, max_level, ..wanted }).await?;
    let (holder, profile) = (link.holder()?, study.read(bridge::character::profile()).await?);
    let old = profile.groups.iter().find(|group| group.index == holder);
    let old =
        old.ok_or_else(|| Error::input(format!("{} has no link of its own for another skill to take.", main.name)))?;
    let new_group = study.read(bridge::build::skills()).await?.groups.len() as u32 + 1;
    let seat = Seat { old, link: &link, new_group, is_corrected: Playstyle::of(&study.revision).is_corrected };

    let Alternatives { skills, carried_over } =
        study.read(bridge::gems::alternatives(holder, max_level, no_quality)).await?;
    let mut notes = request.unknown_exclusions(skills.iter().map(|skill| skill.name.clone()));
    let wanted = skills.iter().filter(|skill| !request.excludes(&skill.name));
    let (affordable, too_dear): (Vec<_>, Vec<_>) =
        wanted.partition(|skill| request.means.affords(std::slice::from_ref(&skill.ware)));
    notes.extend(request.on_too_dear(too_dear.len()));
    let carried_over: Vec<_> = old.gems.iter().filter(|gem| carried_over.contains(&gem.index)).collect();
    let bare = affordable.iter().flat_map(|&skill| {
        let carried_over = &carried_over;
        skill.ways.iter().map(move |way| Candidate {
            skill,
            way,
            carried_over: carried_over.clone(),
            supports: Vec::new(),
            damage: 0.0,
        })
    });
    let (mut leaders, mut untried) = seat.measure(study, bare.collect()).await?;
    leaders.sort_by_key(|one| Reverse(rounded((one.damage / one.way.handicap).ln())));
    let mut seen = std::collections::HashSet::new();
    leaders.retain(|one| seen.insert(&one.skill.gem));
    leaders.sort_by_key(|one| Reverse(rounded(one.damage.ln())));
    leaders.truncate(request.limit + SPARE_FINALISTS);

    let probes: Vec<_> = leaders.iter().map(|one| seat.change(one).probe).collect();
    let known: Vec<_> = old.gems.iter().map(|gem| gem.id.as_str()).collect();
    let offers = study.read(bridge::gems::supports_after(&probes, &known, max_level, no_quality)).await?;
    let is_owned = |support: &&Support| known.contains(&support.gem.as_str());
    let is_open = |support: &&Support| {
        let is_within_reach = is_owned(support) || request.means.affords(std::slice::from_ref(&support.ware));
        is_within_reach && support.rival.is_none() && !request.excludes(&support.name)
    };
    let mut links = Vec::new();
    for (mut one, Supportable { options, idle }) in leaders.into_iter().zip(&offers) {
        one.carried_over.retain(|gem| !idle.contains(&gem.id));
        links.push((one, highest_tiers(&options.iter().filter(is_open).collect::<Vec<_>>())));
    }
    untried += seat.link_up(study, &mut links).await?;

    let mut moves = Vec::new();
    for ((one, _), offer) in links.iter().zip(&offers) {
        let owned: Vec<_> = offer.options.iter().filter(is_owned).filter(is_open).collect();
        moves.extend([one].into_iter().chain(&one.with_one_of(&owned)).map(|one| seat.change(one)));
    }
    seat.untick_what_is_lost(study, &mut moves).await?;
    let mut ranking = rank(&study.with_grace(), &request.sifted().listing(Listing::Alternatives), moves).await?;
    ranking.note_untried(untried);
    ranking.notes.extend(notes);
    ranking.notes.push(format!(
        "Of {} skills that PoB has a damage a second for with these weapons, the {} that deal the most unsupported got a \
         quick link. optimize_skills and optimize_build take one further. {COUNTED_DPS} counts all minions or totems.",
        seen.len(),
        links.len()
    ));
    Ok(Options { ranking, current: vec![main.label()], best_set: Vec::new() })
}
