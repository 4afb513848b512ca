//! `optimize_skills`.

use serde::Serialize;

use crate::bridge::gems::Wanted;
use crate::character;
use crate::gems::link::{self, Appraised};
use crate::gems::plan::{Rung, optimise_link};
use crate::model::{Advice, Result};
use crate::search::{Request, Row};
use crate::tools::Context;
use crate::tools::advising::{advice_args, basis, figures, obstacle, study};

advice_args!(Args, 20 s {
    /// Number or skill; default: the main link.
    group: Option<String>,
    /// Plan for this many gems.
    links: Option<usize>,
    /// Supports to avoid.
    #[serde(default)]
    exclude: Vec<String>,
    /// Add only these.
    #[serde(default)]
    only: Vec<String>,
});

#[derive(Serialize)]
pub struct Optimised {
    answer: String,
    group: u32,
    metric: String,
    before: f64,
    after: f64,
    gain_percent: Option<f64>,
    remove: Vec<String>,
    add: Vec<String>,
    raise: Vec<String>,
    /// The supports of the new link, in the order to add them.
    link_order: Vec<Rung>,
    worse: Vec<String>,
    breaks: Vec<String>,
    unmet: Vec<String>,
    trade_offs: Vec<Row>,
    notes: Vec<String>,
    combinations_tried: usize,
    incomplete: Option<bool>,
    #[serde(flatten)]
    advice: Advice,
    basis: String,
}

pub async fn optimize_skills(context: &Context, args: Args) -> Result<Optimised> {
    let study = study(context, &args.build, &args.given, Some(args.seconds())).await?;
    let link = link::require(&study, Wanted { group: args.group.clone(), ..Wanted::default() }).await?;
    let request = character::request(&study, &link.focus(&study, args.aim()), 1).await?;
    let mut request = Request { exclude: args.exclude, ..request };
    let appraised = Appraised::new(&study, &link, &mut request).await?;
    let plan = optimise_link(&appraised, &request, &args.only, args.links).await?;

    let (judge, verdict, best) = (&request.judge, plan.optimum.verdict(), plan.optimum.best.as_ref());
    let listed = |verb: &str, names: &[String]| (!names.is_empty()).then(|| format!("{verb} {}", names.join(", ")));
    let changes = [listed("remove", &plan.removed), listed("add", &plan.added), listed("raise", &plan.upgrades)];
    let changes = changes.into_iter().flatten().collect::<Vec<_>>().join("; ");
    let answer = best.map_or_else(
        || format!("Keep the link of {}. {}", link.name, obstacle(&plan.optimum.others, judge)),
        |row| format!("For {}: {changes}. {}.", link.name, figures(row, judge)),
    );
    let lacking = plan.added.len().saturating_sub(plan.removed.len() + link.free);
    let lacking = (lacking > 0).then(|| format!("linked sockets that the item lacks: {lacking}"));
    let before = judge.shown_value(judge.now());
    Ok(Optimised {
        answer: if plan.ran_out { format!("The time ran out, so this is the best so far. {answer}") } else { answer },
        group: appraised.group,
        metric: judge.shown().to_owned(),
        before,
        after: best.map_or(before, |row| row.after),
        gain_percent: best.map_or(Some(0.0), |row| row.gain_percent),
        worse: verdict.worse(),
        breaks: verdict.breaks().into_iter().chain(lacking).collect(),
        unmet: verdict.unmet(),
        trade_offs: plan.optimum.trade_offs(),
        advice: plan.optimum.advice(),
        remove: plan.removed,
        add: plan.added,
        raise: plan.upgrades,
        link_order: plan.order,
        notes: plan.notes,
        combinations_tried: plan.sets_tried,
        incomplete: plan.ran_out.then_some(true),
        basis: basis(&study, &args.given),
    })
}
