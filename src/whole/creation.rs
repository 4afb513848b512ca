//! A finished character from a skill: its class and its weapons, and then the workshop.

use std::sync::Arc;

use super::draft::making;
use super::loans;
use super::workshop::Workshop;
use super::{Area, Draft, Planner, Terms};
use crate::bridge;
use crate::bridge::character::OptionKind;
use crate::character::options;
use crate::evaluate::Study;
use crate::gear::arms;
use crate::judge::{Aim, Depth, Goal, Playstyle, plans};
use crate::means::Means;
use crate::model::{DPS, EHP, Edit, Error, Game, Grade, Metric, Move, Result, SetClass, signed_percent};
use crate::search::{Estimator, Request};

pub const USUAL_LEVEL: u32 = 90;
const CLASSES_TRIED: usize = 2;
/// What defence counts at first for each goal, where damage counts 1.
const FOR_DAMAGE: f64 = 0.35;
const FOR_BALANCE: f64 = 0.8;
const FOR_DEFENCE: f64 = 2.5;

pub struct Concept {
    pub skill: String,
    pub keep: Vec<String>,
    /// The kinds of item for its hands, if they suit the skill. Empty for the best.
    pub grips: Vec<String>,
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
        let defence_weight = match self.goal {
            Some(Goal::Dps) => FOR_DAMAGE,
            None | Some(Goal::Balanced) => FOR_BALANCE,
            Some(Goal::Defence | Goal::Survival) => FOR_DEFENCE,
        };
        Aim {
            goal: self.goal.filter(|&goal| goal == Goal::Survival).or(Some(Goal::Balanced)),
            defence_weight: Some(defence_weight),
            keep: self.keep.clone(),
            ..Aim::default()
        }
    }

    /// `bare` with plain weapons.
    async fn armed(&self, skilled: &Study<'_>, bare: &Draft) -> Result<Draft> {
        let given =
            if self.grips.is_empty() { Vec::new() } else { skilled.read(bridge::gear::arms(&self.grips)).await? };
        if let Some(edits) = given.into_iter().map(|one| one.edits).next()
            && let Some(armed) = bare.after(skilled, &[making(edits)]).await?
            && let style = Playstyle::of(&armed.revision)
            && style.lead().is_some_and(|lead| lead.dps > 0.0)
        {
            let as_played = armed.after(skilled, &[making(style.lead_as_main())]).await?;
            return Ok(as_played.unwrap_or_else(|| armed.clone()));
        }
        let armed = bare.after(skilled, &[making(self.arming(skilled).await?)]).await?;
        armed.ok_or_else(|| Error::input("No weapon was found for that skill."))
    }

    /// The edits that put the best plain weapons in its hands, and have PoB show the skill as it is played.
    async fn arming(&self, skilled: &Study<'_>) -> Result<Vec<Edit>> {
        let skilled = &skilled.after(&loans::all(&skilled.revision).edits).await?;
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
        let (loans, mut found) = (loans::all(&armed.revision).edits, Vec::new());
        for class in classes.iter().take(CLASSES_TRIED) {
            let class = Edit::SetClass(SetClass { class: class.clone() });
            let study = armed.after(&[&[class], &loans[..]].concat()).await?;
            let request = Request::new(&study, &Aim { keep: Vec::new(), ..self.aim() }, 1).await?;
            // A levelling character is chosen for the ascendancy that it will have.
            let moves =
                options::candidates(&study, &request, OptionKind::Ascendancy, None, Some(USUAL_LEVEL)).await?.moves;
            let variants: Vec<_> = moves.iter().map(Move::variant).collect();
            let mut judge = request.judge;
            let shown = [DPS, EHP].map(|name| judge.watch(name, &study.revision));
            let outcomes = study.calculate(&judge, Depth::Character, &variants, f64::INFINITY).await?;
            for (change, values) in moves.iter().zip(&outcomes).filter_map(|(one, made)| Some((one, made.values()?))) {
                let ratio = |metric: Metric| values[metric.index()] / judge.now()[metric.index()];
                found.push((judge.standing(values).worth, change.name.clone(), shown.map(ratio)));
            }
        }
        found.sort_by(|a, b| b.0.total_cmp(&a.0));
        let mut seen = std::collections::HashSet::new();
        found.retain(|(_, name, ..)| seen.insert(name.clone()));
        let said = |(_, name, ratios): &(f64, String, [f64; 2])| {
            let [damage, defence] = ratios.map(|ratio| signed_percent((ratio - 1.0) * 100.0));
            format!("{name} {damage} damage and {defence} hit pool")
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
    let (mut workshop, reason) = begin(blank, concept).await?;
    workshop.lay_out().await?;
    workshop.equip().await?;
    workshop.refine().await?;
    let (draft, short) = workshop.hand_over().await?;
    Ok(Created { draft, reason, short })
}

/// The gems and gear for a character that has its tree.
pub async fn equip(bare: &Study<'_>, concept: Concept) -> Result<Draft> {
    let (mut workshop, _) = begin(bare, concept).await?;
    workshop.equip().await?;
    workshop.recoloured().await
}

/// The character with its skill and plain weapons, and the reason for an ascendancy that had to be chosen.
async fn begin<'a>(blank: &Study<'a>, concept: Concept) -> Result<(Workshop<'a>, Option<String>)> {
    let time = blank.timed.time_left().unwrap_or_default();
    let (opening, mut reason) = (blank.read(bridge::character::opening(&concept.skill, &concept.keep)).await?, None);
    // Passives wait for the class.
    let (passives, others): (Vec<_>, Vec<_>) = opening.edits.into_iter().partition(Edit::is_of_the_tree);
    let mut skilled = blank.after(&others).await?;
    if concept.areas.is_empty() && blank.revision.summary.ascendancy.is_none() {
        let armed = skilled.after(&concept.arming(&skilled).await?).await?;
        let (edit, words) = concept.choose_ascendancy(&armed, &opening.classes).await?;
        (skilled, reason) = (skilled.after(&[edit]).await?, Some(words));
    }
    let skilled = skilled.after(&passives).await?;
    let first = Draft::of(&skilled).await?;
    let mut armed = concept.armed(&skilled, &first).await?;
    // A part of a finished tree may lack the passives that are to sustain the mana.
    let drinks_mana = armed.revision.summary.stage.act.is_some() || !concept.areas.is_empty();
    armed.anchor = plans::for_a_new_character(&armed.revision, drinks_mana).into();

    let (aim, Concept { means, areas, mut excluded, seed, threads, .. }) = (concept.aim(), concept);
    excluded.extend(opening.unsuited);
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
    let usual_weight = planner.terms.aim.defence_weight.unwrap_or(1.0);
    Ok((Workshop { planner, usual_weight, first, draft: armed, time, drinks_mana }, reason))
}
