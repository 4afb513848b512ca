//! What to shop for: designed rares and PoB's uniques, as one rack for the search.

use serde::Serialize;
use serde_json::json;

use super::design::{Brief, Design, Workbench};
use super::outfit::Fitting;
use super::rack::{self, Offers, Slot};
use super::search::{Calculator, Effort};
use crate::advice::objective::{Objective, Term};
use crate::advice::study::Study;
use crate::model::{ErrorKind, Result};

/// The rest of the time is for uniques and combinations.
const DESIGN_SHARE: f64 = 0.45;
/// How many points of an attribute the other slots of a plan might bring.
const ATTRIBUTE_SLACK: u32 = 60;

pub struct Wishes {
    /// Its `slot` is filled in for each.
    pub brief: Brief,
    pub effort: Effort,
    pub uniques: bool,
    /// With one, each unique gets a guess at its worth, and those with dozens of variants are left out.
    pub focus: Option<Focus>,
}

/// How much damage and defence count in an objective.
#[derive(Clone, Copy, Serialize)]
pub struct Focus {
    offence: f64,
    defence: f64,
}

pub struct Stock {
    pub offers: Offers,
    /// A piece's `number` counts in these, from 1.
    pub designs: Vec<Design>,
}

impl Focus {
    /// None if the objective has anything else in it, which `lua/bridge/outfit/guess.lua` knows nothing of.
    pub fn of(objective: &Objective) -> Option<Self> {
        let weight = |ends: &[&str]| {
            let is_of_side = |term: &&Term| term.weight > 0.0 && ends.iter().any(|end| term.metric.ends_with(end));
            objective.terms.iter().filter(is_of_side).map(|term| term.weight).sum::<f64>()
        };
        let focus = Self { offence: weight(&["DPS"]), defence: weight(&["EHP", "MaximumHitTaken"]) };
        (focus.offence + focus.defence > 0.999).then_some(focus)
    }
}

/// Where no slot was named: leaves out flasks and jewels, and the uniques that do something unmeasured.
/// Returns the names of those uniques.
pub fn keep_to_equipment(slots: &mut [Slot]) -> Vec<String> {
    slots.iter_mut().for_each(|slot| slot.wanted = !slot.takes_flasks && !slot.takes_jewels);
    let mut kept = Vec::new();
    for slot in slots.iter_mut().filter(|slot| slot.wanted && slot.is_favoured()) {
        slot.wanted = false;
        kept.extend(slot.worn.clone());
    }
    kept
}

pub async fn stock(fitting: &Fitting<'_>, slots: &[Slot], wishes: &Wishes) -> Result<Stock> {
    let (study, is_one_slot) = (fitting.study(), slots.iter().filter(|slot| slot.wanted).count() == 1);
    let designing = Study { timed: study.share(DESIGN_SHARE), ..study.clone() };
    let open: Vec<_> = slots.iter().filter(|slot| slot.wanted && !slot.takes_flasks).collect();
    let mut designs = Vec::new();
    for (done, slot) in open.iter().enumerate() {
        let timed = designing.share(1.0 / (open.len() - done) as f64);
        let scales =
            Calculator { study: Study { timed, ..study.clone() }, metrics: fitting.calculator.metrics.clone() };
        match Workbench::new(&scales, &fitting.demands, &Brief { slot: slot.name.clone(), ..wishes.brief.clone() })
            .await
        {
            Ok(bench) => designs.extend(bench.designs(&scales, &fitting.demands, wishes.effort, !is_one_slot).await?),
            // No rare can go there, as in the off hand beside a two-hander.
            Err(error) if error.kind == ErrorKind::Input => {}
            Err(error) => return Err(error),
        }
    }
    designs.retain(|design| !design.affixes.is_empty());
    let rare = |design: &Design| json!({ "slot": design.slot, "text": design.text(), "edit": design.edit() });
    let uniques = json!({ "slack": if is_one_slot { 0 } else { ATTRIBUTE_SLACK }, "focus": wishes.focus });
    let sources = json!({
        "rares": designs.iter().map(rare).collect::<Vec<_>>(),
        "uniques": wishes.uniques.then_some(uniques),
    });
    Ok(Stock { offers: rack::offers(study, slots, sources).await?, designs })
}
