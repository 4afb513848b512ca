//! What an optimiser's run changed, what got worse, and what it could not do.

use indexmap::IndexMap;
use serde::Serialize;

use crate::judge::{Breach, Deficit, Judge, deficits};
use crate::model::{Advice, Move, number};
use crate::search::Row;
use crate::tools::advising::{figures, obstacle};
use crate::tools::edit::report::{Outcome, Shown};
use crate::tree::changes;
use crate::tree::moves::KeystoneOption;
use crate::tree::plan::TreePlan;
use crate::workspace::{Change, Glance};

#[derive(Serialize)]
pub struct Report {
    pub answer: String,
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
    trade_offs: Vec<Row>,
    /// The least that each number was allowed to become.
    pub guarded: IndexMap<String, f64>,
    pub remarks: Vec<String>,
    calculations: usize,
    basis: String,
    #[serde(flatten)]
    pub advice: Option<Advice>,
}

#[derive(Serialize)]
struct Unmet {
    target: String,
    minimum: f64,
    reached: f64,
    short_by: f64,
}

impl Report {
    pub fn new(judge: &Judge, plan: &TreePlan, change: &Change, is_kept: bool) -> Self {
        let (taken, refunded) = (changes::taken(&plan.graph, &plan.tree), changes::refunded(&plan.graph, &plan.tree));
        let best = plan.optimum.best.as_ref();
        let verdict = best.map_or_else(|| judge.verdict(judge.now(), &Move::default()), |row| row.verdict.clone());
        let short = verdict.unmet.iter().chain(verdict.breaches.iter().filter_map(Breach::floor));
        let unmet = short.map(|one| Unmet {
            target: one.name.clone(),
            minimum: one.floor,
            reached: one.after,
            short_by: one.floor - one.after,
        });
        let (unmet, counts): (Vec<_>, _) = (unmet.collect(), (taken.len(), refunded.len()));
        let gains = |row: &Row| {
            let [before, after] = [&change.before, &change.after].map(|revision| revision.stat(judge.shown()));
            figures(&Row { before, after, ..row.clone() }, judge)
        };
        let mut answer = match best {
            None => format!(
                "No better tree was found, so the build is unchanged. {}",
                obstacle(&plan.optimum.others, judge)
            ),
            Some(row) if is_kept => format!("Allocated {} and refunded {}. {}.", counts.0, counts.1, gains(row)),
            Some(row) => format!(
                "Refund {} and allocate {}. {}. This is a preview: the build is unchanged.",
                counts.1,
                counts.0,
                gains(row)
            ),
        };
        if !unmet.is_empty() {
            answer += &format!(
                " Not met: {}.",
                unmet.iter().map(|unmet| unmet.target.as_str()).collect::<Vec<_>>().join(", ")
            );
        }
        let mut remarks = remarks(plan, change);
        remarks.extend(
            (!verdict.is_safe()).then(|| {
                "No way was found that keeps every guard, so their losses were weighed against the goal.".into()
            }),
        );
        // The edits' own notes list the same nodes again.
        let silent = Glance { notes: Vec::new(), ..change.into() };
        Self {
            answer,
            unmet,
            refund: changes::describe(&refunded, true),
            allocate: changes::describe(&taken, true),
            outcome: Shown::new(None, &[&silent])
                .ok()
                .filter(|_| best.is_some())
                .map(|shown| Outcome::of(&silent, &shown)),
            worse: verdict
                .breaks()
                .into_iter()
                .chain(verdict.worse())
                .collect::<indexmap::IndexSet<_>>()
                .into_iter()
                .collect(),
            unmeasured_lost: changes::unmeasured(&refunded),
            unmeasured_gained: changes::unmeasured(&taken),
            keystone_options: Vec::new(),
            trade_offs: if is_kept && best.is_some() { Vec::new() } else { plan.optimum.trade_offs() },
            guarded: IndexMap::new(),
            remarks,
            calculations: plan.calculations,
            basis: change.after.basis(),
            advice: None,
        }
    }
}

fn remarks(plan: &TreePlan, change: &Change) -> Vec<String> {
    let (mut remarks, summary) = (Vec::new(), &change.after.summary);
    for deficit in deficits(&change.after.stats).into_iter().filter(|_| plan.optimum.verdict().unmet.is_empty()) {
        remarks.push(match deficit {
            Deficit::OverReserved { pool, by } => format!(
                "{pool} is over-reserved by {}, and was only kept from getting worse. To mend it with passives, give the \
                 target {pool}Unreserved 0.",
                number(by)
            ),
            Deficit::Attribute { name, by, .. } => format!("{name} is {} short, and was only kept from getting worse. fix_gaps mends it.", number(by)),
        });
    }
    if !plan.unused_conditions.is_empty() {
        let conditions = plan.unused_conditions.join(", ");
        remarks.push(format!(
            "The search counted these options as off, as the build does not use them yet: {conditions}."
        ));
    }
    if plan.graph.nodes.iter().any(|node| node.weapon_set.is_some()) {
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
