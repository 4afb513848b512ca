//! What an optimiser's run changed, what got worse, and what it could not do.

use indexmap::IndexMap;
use serde::Serialize;

use super::changes;
use super::extras::KeystoneOption;
use super::plan::{Plan, Planner};
use crate::advice::costs::{Costs, change_percent, signed_percent};
use crate::model::Edit;
use crate::tools::edit::report::{Outcome, Shown};
use crate::tools::number;
use crate::tree::guards::Floor;
use crate::tree::search::Duty;
use crate::workspace::Change;

#[derive(Serialize)]
pub struct Report {
    answer: String,
    unmet: Vec<Unmet>,
    refund: Vec<String>,
    allocate: Vec<String>,
    #[serde(flatten)]
    outcome: Option<Outcome>,
    worse: Vec<String>,
    /// Lines that go with the refunds, and that PoB does not calculate.
    unmeasured_lost: Vec<String>,
    unmeasured_gained: Vec<String>,
    pub keystone_options: Vec<KeystoneOption>,
    /// The least that each number was allowed to become.
    pub guarded: IndexMap<String, f64>,
    pub remarks: Vec<String>,
    calculations: usize,
    basis: String,
    pub edits: Option<Vec<Edit>>,
}

#[derive(Serialize)]
struct Unmet {
    target: String,
    minimum: f64,
    reached: f64,
    short_by: f64,
}

impl Report {
    pub fn new(planner: &Planner, plan: &Plan, change: &Change, is_kept: bool) -> Self {
        let (taken, refunded) =
            (changes::taken(&planner.graph, &plan.tree), changes::refunded(&planner.graph, &plan.tree));
        let unmet = |floor: &Floor| {
            let reached = floor.value(&change.after.stats);
            Unmet { target: floor.name.clone(), minimum: floor.least, reached, short_by: floor.least - reached }
        };
        let unmet: Vec<_> =
            planner.floors.iter().filter(|floor| !floor.holds(&change.after.stats)).map(unmet).collect();

        let mut answer = match (plan.edits.is_empty(), is_kept) {
            (true, _) => format!("No better tree for {} was found. The build is unchanged.", planner.objective.label()),
            (false, true) => {
                format!("Allocated {} and refunded {}. {}", taken.len(), refunded.len(), gains(planner, change))
            }
            (false, false) => format!(
                "Refund {} and allocate {}. {} This is a preview: the build is unchanged.",
                refunded.len(),
                taken.len(),
                gains(planner, change)
            ),
        };
        if !unmet.is_empty() {
            let names: Vec<_> = unmet.iter().map(|unmet| unmet.target.as_str()).collect();
            answer += &format!(" Not met: {}.", names.join(", "));
        }

        // The edits' own notes list the same nodes again.
        let silent = Change { before: change.before.clone(), after: change.after.clone(), notes: Vec::new() };
        let shown = Shown::new(None, &[&silent]).ok().filter(|_| !plan.edits.is_empty());
        let costs = Costs::between(&change.before.stats, &change.after.stats);
        Self {
            answer,
            unmet,
            refund: changes::describe(&refunded, true),
            allocate: changes::describe(&taken, true),
            outcome: shown.map(|shown| Outcome::of(&silent, &shown)),
            worse: costs.breaks.into_iter().chain(costs.worse).collect(),
            unmeasured_lost: changes::unmeasured(&refunded),
            unmeasured_gained: changes::unmeasured(&taken),
            keystone_options: Vec::new(),
            guarded: IndexMap::new(),
            remarks: remarks(planner, plan, change),
            calculations: plan.calculations,
            basis: change.after.basis(),
            edits: None,
        }
    }
}

/// The guards in the form of `targets`, so that a caller can switch them off and keep some.
pub fn guarded(planner: &Planner) -> IndexMap<String, f64> {
    let guards = planner.floors.iter().filter(|floor| floor.duty == Duty::Guard && floor.is_metric());
    // Reservation is kept with or without guards.
    let guards = guards.filter(|floor| !floor.name.ends_with("Unreserved"));
    guards.map(|floor| (floor.name.clone(), floor.least)).collect()
}

/// Such as "DPS 1,000 to 1,250 (+25%)."
fn gains(planner: &Planner, change: &Change) -> String {
    let gain = |metric: &str| {
        let (before, after) = (change.before.stat(metric), change.after.stat(metric));
        let percent = change_percent(before, after).map(|percent| format!(" ({})", signed_percent(percent)));
        format!("{metric} {} to {}{}", number(before), number(after), percent.unwrap_or_default())
    };
    let gains: Vec<_> = planner.objective.terms.iter().take(3).map(|term| gain(&term.metric)).collect();
    format!("{}.", gains.join("; "))
}

fn remarks(planner: &Planner, plan: &Plan, change: &Change) -> Vec<String> {
    let (mut remarks, summary) = (Vec::new(), &change.after.summary);
    if !planner.unused_conditions.is_empty() {
        let conditions = planner.unused_conditions.join(", ");
        remarks.push(format!(
            "The search counted these options as off, as the build does not use them yet: {conditions}."
        ));
    }
    if planner.graph.nodes.iter().any(|node| node.weapon_set.is_some()) {
        remarks.push("Weapon set passives were left as they are.".to_owned());
    }
    let unspent = summary.points.ascendancy_available - summary.points.ascendancy_used;
    if unspent > 0 && summary.ascendancy.is_some() {
        remarks.push(format!("Ascendancy points are not spent by this tool; {unspent} are free."));
    }
    if !plan.is_exhausted {
        remarks.push("The search stopped at its limit; a longer one may find more.".to_owned());
    }
    remarks
}
