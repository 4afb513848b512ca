//! Gear for slots that must change: those of a bare character, or those whose items are too dear. No floor of the
//! build as it is can hold for such a plan, so it aims at a whole character, and is judged against the build at the end.

use std::sync::Arc;

use super::gaps::Needs;
use crate::bridge;
use crate::bridge::gear::{Belonging, Brief};
use crate::evaluate::Study;
use crate::gear::outfit::Step;
use crate::gear::plan::{self, Purchases, Wishes};
use crate::gear::{anoints, arms, wardrobe};
use crate::judge::{Aim, Goal, Mending, USUAL_CAP};
use crate::means::Means;
use crate::model::text::first_few;
use crate::model::{ELEMENTS, Edit, Grade, Move, Part, Result, SPEED, names};
use crate::search::{Listing, Request, optimise};

/// With so many empty slots for armour and jewellery, a character is bare.
const BARE_FROM: usize = 3;
/// What boots add to the movement speed, after what armour takes.
pub const OF_BOOTS: f64 = 0.14;
/// The rest of the time is for closing gaps, and for the verdict.
const SEARCH_SHARE: f64 = 0.75;
const NAMES_SHOWN: usize = 6;

pub struct Refit<'a> {
    /// With plain items in the hands that were empty, and with the stand-ins.
    study: Study<'a>,
    aim: Aim,
    slots: Vec<String>,
    /// What takes the place of flasks, gems and anoints.
    stand_ins: Vec<Move>,
    /// Each thing that is to go, with its slot.
    too_dear: Vec<(Option<String>, String)>,
    is_bare: bool,
}

/// The caller's aim, or else damage and defence; with capped resistances, and boots to move in.
async fn whole_character(study: &Study<'_>, aim: &Aim, is_bare: bool) -> Result<Aim> {
    let (mut aim, now) = (Aim { guards: Some(false), ..aim.clone().or(Goal::Balanced) }, &study.revision);
    for (element, is_kept_low) in ELEMENTS.into_iter().zip(Needs::of(study, None).await?.kept_low) {
        let (metric, missing) = (format!("{element}Resist"), now.stat(&format!("Missing{element}Resist")));
        if !is_kept_low && !aim.targets.contains_key(&metric) {
            let least = now.stat(&metric) + if is_bare { missing } else { 0.0 };
            aim.targets.insert(metric, least.min(USUAL_CAP));
            aim.capped.extend((is_bare || missing == 0.0).then_some(element));
        }
    }
    Ok(Aim { mending: if is_bare { Mending::Everything } else { aim.mending }, ..aim })
}

impl<'a> Refit<'a> {
    /// None if the character wears enough to go by. `open` are the slots that the caller lets change.
    pub async fn dressing(study: &Study<'a>, aim: &Aim, open: &[String]) -> Result<Option<Self>> {
        let mut bareness = study.read(bridge::gear::bareness()).await?;
        bareness.empty_slots.retain(|slot| open.contains(slot));
        let (is_bare, mut slots) = (bareness.empty_slots.len() >= BARE_FROM, bareness.empty_slots);
        let may_arm = (is_bare || bareness.lacks_weapon) && open.iter().any(|slot| slot.starts_with("Weapon"));
        let for_arms = Aim { guards: Some(false), mending: Mending::Everything, ..aim.clone().or(Goal::Balanced) };
        let arms = if may_arm { arms::choose(study, &for_arms).await? } else { Vec::new() };
        if !is_bare && arms.is_empty() {
            return Ok(None);
        }
        slots.extend(
            arms.iter().filter_map(|edit| if let Edit::CreateRare(new) = edit { new.slot.clone() } else { None }),
        );
        let study = study.after(&arms).await?;
        let mut aim = if is_bare { whole_character(&study, aim, true).await? } else { aim.clone() };
        if is_bare && slots.iter().any(|slot| slot == "Boots") {
            aim.targets.entry(SPEED.into()).or_insert(study.revision.stat(SPEED) + OF_BOOTS);
        }
        Ok(Some(Self { study, aim, slots, stand_ins: Vec::new(), too_dear: Vec::new(), is_bare }))
    }

    /// Of all that is above the grade, or that `exclude` names. Without `open` slots, gems go too.
    pub async fn downgrading(study: &Study<'a>, request: &Request, aim: &Aim, open: Option<&[String]>) -> Result<Self> {
        let (means, mut whole) = (&request.means, whole_character(study, aim, false).await?);
        let judge = Request::new(study, &whole, 1).await?.judge;
        let mut dear = study.read(bridge::gear::belongings(true)).await?;
        dear.retain(|one| {
            let part = one.slot.clone().map_or_else(|| Part::Gem(one.name.clone()), Part::Slot);
            let is_open = open.is_none_or(|open| one.slot.as_ref().is_some_and(|slot| open.contains(slot)));
            let is_dear = !means.affords(&one.wares) || names::is_among(&one.name, &request.exclude);
            is_dear && is_open && judge.holding(&part).is_none()
        });
        let slots: Vec<_> =
            dear.iter().filter(|one| one.stand_in.is_none()).filter_map(|one| one.slot.clone()).collect();
        if slots.iter().any(|slot| slot == "Boots") {
            whole.targets.entry(SPEED.into()).or_insert(study.revision.stat(SPEED).min(1.0 + OF_BOOTS));
        }
        let (mut stand_ins, mut too_dear) = (Vec::new(), Vec::new());
        for Belonging { name, slot, stand_in, is_anoint, .. } in dear {
            match stand_in {
                Some(none) if is_anoint => stand_ins.push(cheaper_anoint(study, &whole, means, none).await?),
                Some(plain) => stand_ins.push(plain),
                None => too_dear.push((slot, name)),
            }
        }
        let edits: Vec<_> = stand_ins.iter().flat_map(|one| one.edits.clone()).collect();
        Ok(Self { study: study.after(&edits).await?, aim: whole, slots, stand_ins, too_dear, is_bare: false })
    }

    /// `study` and `request` are of the build as it is. Also gives the request by which the plan was judged.
    pub async fn plan(self, study: &Study<'_>, request: &Request, wishes: &Wishes) -> Result<(Purchases, Request)> {
        let (means, mut change) = (&request.means, Move::default());
        let (mut steps, mut notes, mut is_cut_short) = (Vec::new(), Vec::new(), false);
        if !self.slots.is_empty() {
            let own = Request {
                exclude: request.exclude.clone(),
                ..super::request_within(&self.study, &self.aim, 1, means).await?
            };
            let mut slots = wardrobe::slots(&self.study, &own.judge, &self.slots, |_| true).await?;
            slots.iter_mut().for_each(|slot| slot.must_change = slot.wanted);
            let grade = means.grade_of_rares(self.slots.len());
            let brief = Brief {
                grade: if means.budget.is_some() { grade } else { wishes.brief.grade },
                tiers: grade.tiers(wishes.brief.tiers.tier),
                keeps_implicits: grade >= Grade::Endgame,
                ..wishes.brief.clone()
            };
            let wishes = Wishes { aim: self.aim.clone(), brief, ..wishes.clone() };
            let made =
                plan::make(&self.study.within(SEARCH_SHARE), &own.listing(Listing::LeastLoss), slots, &wishes).await?;
            change = made.optimum.best.as_ref().map(|row| row.change.clone()).unwrap_or_default();
            self.close_gaps(&made, grade, &mut change).await?;
            (steps, notes, is_cut_short) = (made.steps, made.notes, made.is_cut_short);
        }
        // Such a plan is bought as a whole, so what one step gives or breaks on its own says nothing.
        for step in &mut steps {
            (step.gain_percent, step.breaks) = (None, Vec::new());
            step.replaces.take_if(|_| self.too_dear.is_empty());
        }
        let is_left =
            |(slot, _): &&(Option<String>, String)| steps.iter().all(|step| Some(&step.slot) != slot.as_ref());
        let left = first_few(self.too_dear.iter().filter(is_left).map(|one| &one.1), NAMES_SHOWN, ", ");
        notes.extend((!left.is_empty()).then(|| {
            format!("Too dear, but left as they are: {left}. optimize_skills with `exclude` replaces a gem.")
        }));
        for stand_in in &self.stand_ins {
            let mut step = Step::making(stand_in);
            step.quote(means);
            steps.push(step);
        }

        let edits = self.stand_ins.iter().flat_map(|one| one.edits.clone()).chain(change.edits).collect::<Vec<_>>();
        // A ranking drops a mended move that is not safe, and this one is to be shown with its verdict.
        let repairs = std::mem::take(&mut change.details.repairs);
        let whole = Move { probe: Vec::new(), least_gain: 0.0, edits, ..change };
        let aim = Aim { guards: wishes.aim.guards.or(self.is_bare.then_some(false)), ..self.aim };
        let request = Request::new(study, &aim, 1).await?.listing(Listing::LeastLoss);
        let mut plans = Vec::from_iter((!whole.edits.is_empty()).then_some(whole));
        let mut optimum = optimise(study, &request, &mut plans, Vec::new()).await?;
        optimum.best.iter_mut().for_each(|row| row.details.repairs.clone_from(&repairs));
        if optimum.best.is_none() && !plans.is_empty() {
            refuse!("PoB could not calculate the plan. {}", optimum.others.notes.join(" "));
        }
        Ok((Purchases { optimum, steps, notes, is_cut_short }, request))
    }

    /// What the new items leave short is made up for as `fix_gaps` would.
    async fn close_gaps(&self, made: &Purchases, grade: Grade, change: &mut Move) -> Result<()> {
        let (after, verdict) = (made.optimum.study_after(&self.study).with_grace(), made.optimum.verdict());
        if verdict.is_safe() && verdict.unmet.is_empty() {
            return Ok(());
        }
        let aim = Aim { keep: self.aim.keep.clone(), ..Aim::default() };
        let (mended, repairs) = Needs::of(&after, None).await?.close(&after, aim, None, grade).await?;
        if let Some(row) = mended.best.filter(|row| !row.verdict.is_unplayable()) {
            change.edits.extend(row.advice.edits);
            change.details.repairs.extend(repairs.iter().map(ToString::to_string));
        }
        Ok(())
    }
}

/// The best within the means, or else `none`, which takes the worn one off.
async fn cheaper_anoint(study: &Study<'_>, aim: &Aim, means: &Arc<Means>, none: Move) -> Result<Move> {
    let without = study.after(&none.edits).await?.within(0.15);
    let request = Request { means: means.clone(), ..Request::new(&without, aim, 1).await? };
    let (ranking, _) = anoints::rank_anoints(&without, &request, none.details.slot.as_deref()).await?;
    let Some(mut best) = ranking.results.into_iter().next().map(|row| row.change) else { return Ok(none) };
    best.name = format!("the anoint {}", best.name);
    (best.details.slot, best.details.replaces) = (none.details.slot, none.details.replaces);
    Ok(best)
}
