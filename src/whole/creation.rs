//! A finished character from a skill: its class and its weapons, and then the workshop.

use std::sync::Arc;

use super::workshop::{Workshop, all_loans, making};
use super::{Area, Draft, Planner, Terms};
use crate::bridge;
use crate::bridge::character::OptionKind;
use crate::character::options;
use crate::evaluate::Study;
use crate::gear::arms;
use crate::judge::{Aim, Depth, Goal, Playstyle, plans};
use crate::means::Means;
use crate::model::{DPS, Edit, Game, Grade, Move, Result, SetClass, signed_percent};
use crate::search::{Estimator, Request};

pub const USUAL_LEVEL: u32 = 90;
/// PoB counts all of the life with it, though only flasks can fill the upper half.
const FOR_LOW_LIFE: &str = "Petrified Blood";
const CLASSES_TRIED: usize = 2;
/// How much damage and defence in equal parts count beside the damage, or beside the defence, for each goal. The
/// defences have floors as well.
const FOR_DAMAGE: f64 = 0.15;
const FOR_BALANCE: f64 = 0.7;
const FOR_DEFENCE: f64 = 1.0;

pub struct Concept {
    pub skill: String,
    pub keep: Vec<String>,
    pub goal: Option<Goal>,
    pub means: Arc<Means>,
    /// The parts that it is to get. Empty for all.
    pub areas: Vec<Area>,
    /// The gems that it cannot get.
    pub excluded: Vec<String>,
    pub seed: u32,
    pub threads: usize,
}

pub struct Created {
    pub draft: Draft,
    /// For an ascendancy that the caller left open.
    pub reason: Option<String>,
    /// The floors that it does not reach.
    pub short: Vec<String>,
}

impl Concept {
    fn aim(&self) -> Aim {
        let (goal, tie_break) = match self.goal {
            Some(Goal::Dps) => (None, FOR_DAMAGE),
            None | Some(Goal::Balanced) => (None, FOR_BALANCE),
            Some(Goal::Defence) => (self.goal, FOR_DEFENCE),
        };
        Aim { goal, tie_break, keep: self.keep.clone(), ..Aim::default() }
    }

    /// The edits that put plain weapons in its hands, and have PoB show the skill as it is played.
    async fn arming(&self, skilled: &Study<'_>) -> Result<Vec<Edit>> {
        let skilled = &skilled.after(&all_loans(skilled.revision.summary.level)).await?;
        let aim = Aim { guards: Some(false), keep: Vec::new(), ..self.aim() };
        let mut edits = arms::choose(skilled, &aim).await?;
        let mut armed = skilled.after(&edits).await?;
        if armed.revision.stat(DPS) <= 0.0 {
            let request = Request::new(&armed, &Aim { guards: Some(false), ..Aim::default() }, 1).await?;
            if let Ok(found) = options::rank_options(&armed, &request, OptionKind::Minion, None, None).await {
                edits.extend(found.ranking.results.into_iter().flat_map(|row| row.advice.edits));
                armed = skilled.after(&edits).await?;
            }
        }
        let style = Playstyle::of(&armed.revision);
        if style.lead().is_none_or(|lead| lead.dps <= 0.0) {
            let skill = &armed.revision.summary.main_skill.name;
            refuse!("PoB calculates no damage for {skill} by itself, so no build can be made around it.");
        }
        edits.extend(style.lead_as_main());
        Ok(edits)
    }

    /// The edit for the ascendancy whose passives give the skill the most, and the same in words.
    async fn choose_ascendancy(&self, armed: &Study<'_>, classes: &[String]) -> Result<(Edit, String)> {
        let (loans, mut found) = (all_loans(armed.revision.summary.level), Vec::new());
        for class in classes.iter().take(CLASSES_TRIED) {
            let class = Edit::SetClass(SetClass { class: class.clone() });
            let study = armed.after(&[&[class], &loans[..]].concat()).await?;
            let request = Request::new(&study, &Aim { keep: Vec::new(), ..self.aim() }, 1).await?;
            // A levelling character is chosen for the ascendancy that it will have.
            let moves =
                options::candidates(&study, &request, OptionKind::Ascendancy, None, Some(USUAL_LEVEL)).await?.moves;
            let variants: Vec<_> = moves.iter().map(Move::variant).collect();
            let outcomes = study.calculate(&request.judge, Depth::Character, &variants, f64::INFINITY).await?;
            for (change, values) in moves.iter().zip(&outcomes).filter_map(|(one, made)| Some((one, made.values()?))) {
                let (worth, gain) = (request.judge.standing(values).worth, request.judge.gain(values));
                found.push((worth, change.name.clone(), gain, 2.0 * request.judge.balance(values) - gain));
            }
        }
        found.sort_by(|a, b| b.0.total_cmp(&a.0));
        let mut seen = std::collections::HashSet::new();
        found.retain(|(_, name, ..)| seen.insert(name.clone()));
        let said = |(_, name, first, second): &(f64, String, f64, f64)| {
            let [first, second] = [first, second].map(|gain| signed_percent(gain.exp_m1() * 100.0));
            let (damage, defence) = if self.goal == Some(Goal::Defence) { (second, first) } else { (first, second) };
            format!("{name} {damage} damage and {defence} defence")
        };
        let Some(best) = found.first() else { refuse!("No ascendancy was found for that skill. Name one.") };
        let reason = format!(
            "Of the {} ascendancies whose classes suit the gem, its passives give the bare skill the most: {}.",
            found.len(),
            found.iter().take(3).map(said).collect::<Vec<_>>().join("; ")
        );
        Ok((Edit::SetClass(SetClass { class: best.1.clone() }), reason))
    }
}

/// `blank` is a character with nothing but its level, and perhaps its ascendancy.
pub async fn create(blank: &Study<'_>, concept: Concept) -> Result<Created> {
    let time = blank.timed.time_left().unwrap_or_default();
    let (opening, mut reason) = (blank.read(bridge::character::opening(&concept.skill, &concept.keep)).await?, None);
    // Passives wait for the class.
    let (passives, others): (Vec<_>, Vec<_>) = opening.edits.into_iter().partition(Edit::is_of_the_tree);
    let mut skilled = blank.after(&others).await?;
    let is_whole = concept.areas.is_empty();
    if is_whole && blank.revision.summary.ascendancy.is_none() {
        let armed = skilled.after(&concept.arming(&skilled).await?).await?;
        let (edit, words) = concept.choose_ascendancy(&armed, &opening.classes).await?;
        (skilled, reason) = (skilled.after(&[edit]).await?, Some(words));
    }
    let skilled = skilled.after(&passives).await?;
    let first =
        Draft::new(skilled.revision.clone(), skilled.read(bridge::character::profile()).await?, Default::default());
    let arming = making(concept.arming(&skilled).await?);
    let Some(mut armed) = first.after(&skilled, &[arming]).await? else {
        refuse!("No weapon was found for that skill.")
    };
    armed.anchor = plans::for_a_new_character(&armed.revision).into();

    let (aim, Concept { means, areas, mut excluded, seed, threads, .. }) = (concept.aim(), concept);
    excluded.push(FOR_LOW_LIFE.into());
    let links = match (armed.revision.game, means.grade) {
        (Game::Poe1, Grade::Campaign) => Some(if armed.revision.summary.level < 25 { 3 } else { 4 }),
        (Game::Poe2, Grade::Campaign) => Some(3),
        (_, Grade::Starter) => Some(5),
        _ => None,
    };
    let planner = Planner {
        study: Study { job: skilled.job.clone().with_progress(|_| {}), ..skilled },
        most_points: armed.revision.summary.points.available.max(armed.revision.summary.points.used),
        start: armed.clone(),
        terms: Terms { aim, means, areas, excluded, max_respec: None, seed, threads },
        is_new: true,
        links,
    };
    let mut workshop = Workshop { planner, draft: armed, time };
    if is_whole {
        workshop.lay_out().await?;
    }
    workshop.equip().await?;
    if is_whole {
        workshop.refine().await?;
    }
    let (draft, short) = workshop.hand_over(&first).await?;
    Ok(Created { draft, reason, short })
}
