//! Ranks the supports that could join a link, and measures those in it.

use serde::{Deserialize, Serialize};

use super::candidate::{Candidate, Details};
use super::objective::rounded;
use super::ranking::{Ranking, Rules, Scores, rank, scores};
use super::study::Study;
use super::unset::{self, Setting};
use crate::evaluate::Tweak;
use crate::model::{AddGem, Edit, RemoveGem, ReplaceGem, Result};

/// The best additions are tried in place of every support; the others only in place of the weakest.
const TRIED_EVERYWHERE: usize = 12;
const NAMES_SHOWN: usize = 12;

/// What `analyse.supports.link` returns.
#[derive(Deserialize)]
pub struct Link {
    pub name: String,
    pub skill_group: u32,
    /// Which of that group's skills, from 1.
    pub skill: u32,
    pub in_full_dps: bool,
    /// The group that holds the supports, which is another one for a skill that an item grants.
    pub group: Option<u32>,
    pub room: bool,
    present: Vec<Present>,
    options: Vec<Support>,
}

#[derive(Deserialize)]
struct Present {
    index: u32,
    name: String,
    level: u32,
    /// It decides how the skill is used, as a trigger or Trap does.
    fixed: bool,
    grants_skill: bool,
    awaits: Vec<Setting>,
}

/// One that could join a link.
#[derive(Deserialize)]
pub(super) struct Support {
    pub gem: String,
    pub name: String,
    pub level: u32,
    pub quality: u32,
    /// The index of another version of it in the link, which it could only replace.
    pub rival: Option<u32>,
    pub grants_skill: bool,
    awaits: Vec<Setting>,
    /// The ids of its other versions among the options. Only `advise.link.describe` gives this and the next.
    #[serde(default)]
    pub versions: Vec<String>,
    /// It adds a cooldown or a condition for using the skill.
    #[serde(default)]
    pub restricts_use: bool,
}

/// What one of the link's supports gives.
#[derive(Serialize)]
pub struct Current {
    name: String,
    level: u32,
    without: f64,
    /// How much more the build has with it than without.
    gives_percent: Option<f64>,
    note: Option<String>,
}

/// The name and the gain of the support that gives least, of those that PoB measures and that could go.
pub fn weakest(current: &[Current]) -> Option<(&str, f64)> {
    let movable = current.iter().filter(|support| support.note.is_none());
    let measured = movable.filter_map(|support| Some((support.name.as_str(), support.gives_percent?)));
    measured.min_by(|a, b| a.1.total_cmp(&b.1))
}

impl Link {
    fn candidate(&self, group: u32, support: &Support, old: Option<&Present>) -> Candidate {
        let (level, quality) = (Some(support.level), Some(support.quality));
        let (gem, group_name) = (support.name.clone(), Some(group.to_string()));
        // A skill can share a support's name, but not its id.
        let id = support.gem.clone();
        let edit = match old {
            Some(old) => {
                Edit::ReplaceGem(ReplaceGem { group: group_name, gem: old.index.to_string(), with: id, level, quality })
            }
            None => Edit::AddGem(AddGem { group: group_name, gem: id, level, quality }),
        };
        let index = old.map(|old| old.index);
        Candidate {
            id: format!("{gem}|{}", index.unwrap_or_default()),
            name: gem.clone(),
            family: Some(gem),
            details: Details { level, replaces: old.map(|old| old.name.clone()), ..Details::default() },
            probe: vec![Tweak::Gem { group, index, gem: Some(support.gem.clone()), level, quality, enabled: None }],
            edits: vec![edit],
            inexact: support.grants_skill || old.is_some_and(|old| old.grants_skill),
            ..Candidate::default()
        }
    }

    fn at(&self, index: Option<u32>) -> Option<&Present> {
        self.present.iter().find(|present| Some(present.index) == index)
    }
}

fn removal(group: u32, present: &Present) -> Candidate {
    let off =
        Tweak::Gem { group, index: Some(present.index), gem: None, level: None, quality: None, enabled: Some(false) };
    Candidate {
        id: present.index.to_string(),
        name: present.name.clone(),
        // Taking away a skill shifts the group's choice of skill, which only a real edit follows.
        probe: if present.grants_skill { Vec::new() } else { vec![off] },
        edits: vec![Edit::RemoveGem(RemoveGem { group: Some(group.to_string()), gem: present.index.to_string() })],
        ..Candidate::default()
    }
}

async fn measure_present(study: &Study<'_>, rules: &Rules, link: &Link, group: u32) -> Result<Vec<(f64, Current)>> {
    let variants: Vec<_> = link.present.iter().map(|present| removal(group, present).variant()).collect();
    let measured = study.measure(&variants, &rules.objective.metrics(), &study.job).await?;
    let term = rules.objective.heaviest();
    let mut rows = Vec::new();
    for (present, stats) in link.present.iter().zip(measured) {
        let worth = stats.as_ref().map_or(0.0, |stats| -super::ranking::score(&rules.objective, stats));
        let without = stats.map_or(term.baseline, |stats| stats[&term.metric]);
        let idle = rounded(worth) == 0;
        let waits = unset::worth(study, [&[], &removal(group, present).probe], &present.awaits, &term.metric).await?;
        let note = match waits {
            _ if present.fixed => Some("decides how the skill is used, so it is kept".into()),
            Some(worth) => Some(format!("waits for a setting: it gives {}", worth.phrase())),
            None => idle.then(|| "unmeasured: what it does is not in this figure".into()),
        };
        let gives_percent = (!idle && without > 0.0).then(|| worth.exp_m1() * 100.0);
        rows.push((worth, Current { name: present.name.clone(), level: present.level, without, gives_percent, note }));
    }
    Ok(rows)
}

pub async fn rank_supports(study: &Study<'_>, rules: &Rules, link: &Link) -> Result<(Ranking, Vec<Current>)> {
    let Some(group) = link.group else { return Ok((rank(study, rules, Vec::new()).await?, Vec::new())) };
    let (worths, current): (Vec<_>, Vec<_>) = measure_present(study, rules, link, group).await?.into_iter().unzip();
    let mut movable: Vec<_> = link.present.iter().zip(&worths).filter(|(present, _)| !present.fixed).collect();
    movable.retain(|(present, _)| !rules.excludes(&removal(group, present)));
    movable.sort_by_key(|(present, worth)| (rounded(**worth), present.index));

    // First each on top of the link as it is, which shows whether PoB measures it at all.
    let alone: Vec<_> =
        link.options.iter().map(|option| link.candidate(group, option, link.at(option.rival))).collect();
    let mut known: Vec<_> = link.present.iter().map(|present| removal(group, present)).chain(alone.clone()).collect();
    let mut notes = rules.sift(&mut known);
    let Scores { best_first: scored, untried } = scores(study, rules, &alone).await?;
    let (mut candidates, mut idle, mut waiting) = (Vec::new(), Vec::new(), Vec::new());
    for (index, &(candidate, score)) in scored.iter().enumerate() {
        let place = scored[..index].iter().filter(|(better, _)| rules.affords(better)).count();
        let option = link.options.iter().find(|option| option.name == candidate.name).expect("it was made from one");
        let awaits = if study.timed.should_stop() { &[][..] } else { &option.awaits };
        let waits = unset::worth(study, [&candidate.probe, &[]], awaits, &rules.objective.heaviest().metric).await?;
        waiting.extend(waits.iter().map(|worth| format!("{} {}", option.name, worth.phrase())));
        if rounded(score) == 0 {
            idle.extend(waits.is_none().then_some(option.name.as_str()));
        } else if option.rival.is_some() || link.room {
            candidates.push(candidate.clone());
        }
        if rounded(score) != 0 && option.rival.is_none() {
            let replaced = movable.iter().take(if place < TRIED_EVERYWHERE { usize::MAX } else { 1 });
            candidates.extend(replaced.map(|&(old, &worth)| {
                let mut candidate = link.candidate(group, option, Some(old));
                candidate.unmeasured.extend((rounded(worth) == 0).then(|| format!("loses what {} does", old.name)));
                candidate
            }));
        }
    }
    candidates.retain(|candidate| !rules.excludes(candidate));

    let mut ranking = rank(study, &Rules { exclude: Vec::new(), ..rules.clone() }, candidates).await?;
    ranking.note_untried(untried);
    if !idle.is_empty() {
        let more = idle.len().checked_sub(NAMES_SHOWN).filter(|&more| more > 0).map(|more| format!(" and {more} more"));
        idle.sort_unstable();
        idle.truncate(NAMES_SHOWN);
        notes.push(format!("Unmeasured in this figure: {}{}.", idle.join(", "), more.unwrap_or_default()));
    }
    notes.extend((!waiting.is_empty()).then(|| format!("These wait for a setting: {}.", waiting.join("; "))));
    ranking.notes.extend(notes);
    Ok((ranking, current))
}
