//! Whole builds. A *draft* is a real revision of the build. Each *pass* runs the search of one part of the game on it,
//! under floors that stand still, and an agenda decides which pass is worth its time. `docs/whole-builds.md` has more.

mod agenda;
mod boons;
pub mod creation;
mod draft;
pub mod levelling;
mod loans;
mod packages;
mod parts;
mod passes;
mod sockets;
mod stages;
mod steps;
mod timetable;
mod weapon_sets;
pub mod words;
mod workshop;

use std::sync::Arc;
use std::time::Duration;

use schemars::JsonSchema;
use serde::Deserialize;

pub use self::agenda::Agenda;
pub use self::draft::Draft;
use self::passes::Pass;
pub use self::steps::{Step, WholePlan};
use crate::evaluate::Study;
use crate::gems::auras;
use crate::judge::{Aim, Goal, plans};
use crate::means::Means;
use crate::model::{Readout, Result};

/// Of the time limit: the share for each of the two other plans, and that for ordering the steps; and the most for each.
const FOR_AN_ALTERNATIVE: (f64, Duration) = (0.06, Duration::from_secs(4));
const FOR_THE_STEPS: (f64, Duration) = (0.11, Duration::from_secs(6));
/// With less time than this, a pass finds nothing.
const SHORTEST_PASS: Duration = Duration::from_millis(900);

#[derive(Debug, Clone, Copy, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[schemars(extend("x-spellings" = {
    "passives": "tree", "mastery": "masteries", "links": "gems", "supports": "gems", "skills": "gems", "aura": "auras",
    "spirit": "auras", "items": "gear", "jewel": "jewels", "flask": "flasks", "charms": "flasks", "anoint": "anoints",
    "rune": "runes"
}))]
pub enum Area {
    Tree,
    Masteries,
    Ascendancy,
    Gems,
    Auras,
    Gear,
    Jewels,
    Flasks,
    Anoints,
    Runes,
}

/// What the caller wants and allows.
#[derive(Clone)]
pub struct Terms {
    pub aim: Aim,
    pub means: Arc<Means>,
    /// Empty for all.
    pub areas: Vec<Area>,
    /// Gems and uniques that are not to be had.
    pub excluded: Vec<String>,
    pub max_respec: Option<usize>,
    pub seed: u32,
    pub threads: usize,
}

pub struct Planner<'a> {
    /// Of `start`.
    study: Study<'a>,
    start: Draft,
    terms: Terms,
    /// The passive points that a draft may use.
    most_points: i32,
    /// The character is being created. Its passives cost no refund, and it takes nothing that PoB does not calculate.
    is_new: bool,
    /// The most gems in a link, where that is fewer than its sockets.
    links: Option<usize>,
}

impl Terms {
    fn allow(&self, area: Area) -> bool {
        self.areas.is_empty() || self.areas.contains(&area) || (area == Area::Masteries && self.allow(Area::Tree))
    }
}

impl<'a> Planner<'a> {
    /// `without_given` is the study of the build before the changes that the caller asks about, if there are any.
    /// The plan then makes up for what those break.
    pub async fn new(study: &Study<'a>, without_given: Option<&Study<'_>>, terms: Terms) -> Result<Self> {
        let (plain, build) = (without_given.unwrap_or(study), &study.revision);
        let anchor =
            plans::after_exchange(&plans::as_it_stands(&plain.anchor, &plain.revision), &plain.revision, build);
        let is_rebuilt = without_given.is_some() && plans::needs_other_gear(&anchor, build);
        let anchor = if is_rebuilt { plans::at_any_damage(anchor, &plain.revision) } else { anchor };
        let start = Draft { anchor: anchor.into(), ..Draft::of(study).await? };
        let study = Study { job: study.job.clone().with_progress(|_| {}), ..study.clone() };
        let most_points = most_points(&plain.revision).max(most_points(build).min(build.summary.points.available));
        let planner = Self { study, start, terms, most_points, is_new: false, links: None };
        planner.judge(&planner.start)?;
        Ok(planner)
    }

    /// Goes on from an earlier call's agenda, if there is one, and leaves its own for the next.
    pub async fn optimise(&self, earlier: Option<Agenda>) -> Result<(WholePlan, Agenda)> {
        let limit = self.study.timed.time_left().unwrap_or_default();
        let [for_each, for_steps] =
            [FOR_AN_ALTERNATIVE, FOR_THE_STEPS].map(|(share, most)| limit.mul_f64(share).min(most));
        let for_each = Some(for_each).filter(|time| *time >= SHORTEST_PASS);
        let mut agenda = match earlier {
            Some(agenda) => agenda,
            None => Agenda::new(self, self.first_draft().await?),
        };
        let left = self.study.timed.time_left().unwrap_or_default();
        agenda.work(self, left.saturating_sub(for_steps + 2 * for_each.unwrap_or_default()), Duration::MAX).await?;

        let (best, aim, mut others) = (&agenda.best, &self.terms.aim, [None, None]);
        if let Some(time) = for_each {
            let is_for_damage = aim.goal.is_none_or(|goal| goal == Goal::Dps);
            let safer = aim.for_goal(if is_for_damage { Goal::Balanced } else { Goal::Defence });
            let lowered = Draft { anchor: plans::bolder(&best.anchor, &self.start.revision).into(), ..best.clone() };
            let bolder = if is_for_damage { aim.clone() } else { aim.for_goal(Goal::Dps) };
            others = [self.lean(best, safer, time).await?, self.lean(&lowered, bolder, time).await?];
        }
        Ok((steps::conclude(self, &agenda, others).await?, agenda))
    }

    /// Where the caller's changes leave no room for the auras, what it costs to do without some is part of the answer.
    async fn first_draft(&self) -> Result<Draft> {
        Ok(match self.without_excess_auras(&self.start).await? {
            Some(draft) => {
                let anchor = plans::at_any_damage((*draft.anchor).clone(), &self.start.revision);
                Draft { anchor: anchor.into(), ..draft }
            }
            None => self.start.clone(),
        })
    }

    /// None if all that the draft reserves fits, or if nothing may be done about it.
    async fn without_excess_auras(&self, draft: &Draft) -> Result<Option<Draft>> {
        let study = self.study_of(draft, self.study.timed.time_left().unwrap_or_default());
        let shed = match self.terms.allow(Area::Auras) {
            true => auras::shedding(&study, &self.request(&study, draft, 1.0).await?).await?,
            false => None,
        };
        let Some(change) = shed else { return Ok(None) };
        Ok(draft.after(&study, &[change]).await?.map(|next| Draft {
            anchor: plans::after_exchange(&draft.anchor, &self.start.revision, &next.revision).into(),
            ..next
        }))
    }

    /// The draft after one pass with another aim, on what is cheapest to change.
    async fn lean(&self, draft: &Draft, aim: Aim, time: Duration) -> Result<Option<Draft>> {
        let passes = [Pass::Tree, Pass::Affixes, Pass::Auras];
        let Some(pass) = passes.into_iter().find(|pass| pass.is_open(self, draft)) else { return Ok(None) };
        Ok(pass.run(&self.aiming(aim), draft, time).await?.draft)
    }

    fn aiming(&self, aim: Aim) -> Self {
        let (study, start) = (self.study.clone(), self.start.clone());
        Self { study, start, terms: Terms { aim, ..self.terms.clone() }, ..*self }
    }
}

/// An automatic level leaves no point unspent, and what a player has overspent stays theirs.
fn most_points(build: &Readout) -> i32 {
    let points = &build.summary.points;
    if build.summary.automatic_level { points.used } else { points.available.max(points.used) }
}
