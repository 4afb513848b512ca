//! What the tools that advise have in common: their study, and the first line of a ranking.

use std::sync::Arc;
use std::time::Duration;

use futures::FutureExt;
use serde::Serialize;

use super::Context;
use crate::evaluate::Study;
use crate::judge::{Judge, anchor};
use crate::model::step::Anchor;
use crate::model::{DPS, Edit, Error, ErrorKind, Grade, Result, Revision, number, signed_percent};
use crate::search::{Optimum, Ranking, Request, Row};
use crate::tree::conversion::{self, ChangedPassive};
use crate::workspace::{Build, Change};

const USUAL_TIME_LIMIT_S: f64 = 40.0;
pub const LONGEST_TIME_LIMIT_S: f64 = 3600.0;
const MOST_ROWS: usize = 500;

pub fn rows(limit: usize) -> Result<usize> {
    if limit == 0 { Err(Error::input("`limit` must be at least 1.")) } else { Ok(limit.min(MOST_ROWS)) }
}

/// The build that a call is about, with the `given` edits applied and the call's clock running.
pub async fn study<'a>(
    context: &'a Context,
    handle: &Option<String>,
    given: &[Edit],
    time_limit_s: Option<f64>,
) -> Result<Study<'a>> {
    let build = context.build(handle)?;
    let study = study_of(context, build.revision.clone(), time_limit_s).await?;
    let Study { workspace, job, .. } = &study;
    let given = &with_refunds(context, &build.revision, given.to_vec()).await?.0;
    let revision = workspace.preview(&build.revision, given, job).await?.after;
    let advised = context.app.proposals.advised(given, workspace.shared()).await;
    let anchor = Arc::new(workspace.anchor_after(&build, given, &advised, &revision, job).await?);
    context.reports_on(&revision);
    Ok(Study { revision, anchor, ..study })
}

/// The same of a revision that is no open build.
pub async fn study_of(context: &Context, revision: Arc<Revision>, time_limit_s: Option<f64>) -> Result<Study<'_>> {
    let seconds = time_limit_s.unwrap_or(USUAL_TIME_LIMIT_S);
    if !(seconds > 0.0 && seconds <= LONGEST_TIME_LIMIT_S) {
        refuse!("`time_limit_s` must be above 0 and at most {LONGEST_TIME_LIMIT_S}.");
    }
    context.finish_reading_files();
    let (workspace, job) = (context.workspace(), context.job.clone());
    if !revision.lacks.is_empty() {
        let lacks = revision.lacks.join(", ");
        refuse!("This needs {lacks}, which this Path of Building no longer gives. Update this server.");
    }
    // A process that ends with this call is done sooner with the check than without the shortcuts.
    if context.app.settings.patience.is_none() {
        workspace.engines.checked(revision.game, &job).await?;
    }
    let (timed, anchor, formulas) = (job.within(Duration::from_secs_f64(seconds)), Arc::default(), Arc::default());
    Ok(Study { workspace, evaluator: &context.app.evaluator, revision, anchor, job, timed, formulas })
}

/// The edits, followed by the refunds that a conversion among them calls for; and the passives that it changes.
pub async fn with_refunds(
    context: &Context,
    revision: &Arc<Revision>,
    edits: Vec<Edit>,
) -> Result<(Vec<Edit>, Vec<ChangedPassive>)> {
    let place = edits.iter().position(|edit| matches!(edit, Edit::ConvertTree { .. }));
    let Some(place) = place.filter(|_| revision.lacks.is_empty()) else { return Ok((edits, Vec::new())) };
    let study = study_of(context, revision.clone(), None).await?;
    let (refunds, changed) = match conversion::follow(&study, &edits, place).boxed().await {
        // The whole batch fails in the same way, and names the edit by its own number.
        Err(error) if error.kind == ErrorKind::Input => Default::default(),
        followed => followed?,
    };
    Ok(([edits, refunds].concat(), changed))
}

/// What the figures of a study mean.
pub fn basis(study: &Study, given: &[Edit]) -> String {
    let assuming = if given.is_empty() { "" } else { " Both sides have the `given` edits, which `edits` leave out." };
    study.revision.basis() + assuming
}

/// Applies an optimiser's own advice as one step to undo.
pub async fn keep(
    context: &Context,
    build: &Build,
    optimum: &Optimum,
    label: &str,
    placed: Vec<u32>,
) -> Result<Change> {
    let (workspace, before, advice) = (context.workspace(), build.revision.clone(), optimum.advice());
    let change = if optimum.change.before.id == before.id {
        Change { before, after: optimum.change.after.clone(), notes: Vec::new() }
    } else {
        let given = context.extras.lock().given.clone();
        workspace.require_same_targets(build, &build.step().id, &advice.edits, [&given, &[]], &context.job).await?;
        workspace.preview(&before, &advice.edits, &context.job).await?
    };
    if !advice.edits.is_empty() {
        let anchor = anchor::after_advice(&build.step().anchor, &build.revision, &change.after, &advice.waives);
        workspace.commit(build, &change, label, Anchor { placed, ..anchor }, &context.job).await?;
    }
    Ok(change)
}

/// A gain in percent.
const LEAST_NOTICED: f64 = 0.3;

#[derive(Serialize)]
pub struct Ranked {
    pub answer: String,
    /// What `before` and `after` are.
    metric: String,
    ranked_by: Option<String>,
    grade: Option<Grade>,
    #[serde(flatten)]
    pub ranking: Ranking,
    basis: String,
}

/// Such as `DPS 1,000 to 1,250 (+25%)`.
pub fn figures(row: &Row, judge: &Judge) -> String {
    let (shown, label, gain) = (judge.shown(), judge.label(), row.gain_percent.map(signed_percent));
    let moved = match [row.before, row.after].map(number) {
        [before, after] if before == after => format!("{shown} stays at {before}"),
        [before, after] => format!("{shown} {before} to {after}"),
    };
    match gain {
        None => moved,
        Some(gain) if label == shown => format!("{moved} ({gain})"),
        // The gain lies elsewhere than in the figure that is shown.
        Some(gain) if row.after <= row.before && row.is_a_gain() => format!("{gain} in {label}, though {moved}"),
        Some(gain) => format!("{moved} ({gain} in {label})"),
    }
}

/// Such as `Abyssus (Helmet): DPS 1,000 to 1,250 (+25%).`
pub fn describe(row: &Row, judge: &Judge) -> String {
    let place = row.details.slot.as_ref().map(|slot| format!(" ({slot})")).unwrap_or_default();
    let sentence =
        |lead: &str, parts: &[String]| Some(format!(" {lead} {}.", parts.join("; "))).filter(|_| !parts.is_empty());
    let more = [
        sentence("With repairs:", &row.details.repairs),
        sentence("It breaks:", &row.breaks),
        sentence("Not met:", &row.unmet),
    ];
    format!("{}{place}: {}.{}", row.name, figures(row, judge), more.into_iter().flatten().collect::<String>())
}

/// Why there is no advice: the obstacle to the best of what would gain, or that nothing does.
pub fn obstacle(others: &Ranking, judge: &Judge) -> String {
    let (label, best) = (judge.label(), others.trade_offs.first().or(others.blocked.first()));
    match best {
        Some(row) => format!(
            "Nothing that was tried improves {label} safely. The best that is not safe is {}",
            describe(row, judge)
        ),
        None if label == DPS && judge.shown_value(judge.now()) == 0.0 => {
            "No skill deals damage in PoB. Add one with create_socket_group, or choose another `metric`.".into()
        }
        None => format!("Nothing that was tried improves {label}."),
    }
}

impl Ranked {
    pub fn new(study: &Study, judge: &Judge, given: &[Edit], ranking: Ranking) -> Self {
        let label = judge.label();
        let mut answer = match ranking.results.first() {
            Some(row) if !row.is_a_gain() => {
                format!("Nothing improves {label}. The least loss is {}", describe(row, judge))
            }
            Some(row) if !row.verdict.is_safe() => {
                format!("None is safe as it stands. The best is {}", describe(row, judge))
            }
            Some(row)
                if row.gain_percent.is_some_and(|gain| gain > 0.0 && gain < LEAST_NOTICED)
                    && row.details.points.is_none() =>
            {
                format!("Hardly anything is gained safely. The best is {}", describe(row, judge))
            }
            Some(row) if ranking.trade_offs.is_empty() => format!("Best: {}", describe(row, judge)),
            Some(row) => format!("Best: {} Those under `trade_offs` give more, at a cost.", describe(row, judge)),
            None => obstacle(&ranking, judge),
        };
        if ranking.incomplete.is_some() {
            answer.insert_str(0, "The time ran out, so this is of the candidates tried so far. ");
        }
        let ranked_by = Some(judge.label_in_full().to_owned()).filter(|label| label != judge.shown());
        Self { answer, metric: judge.shown().to_owned(), ranked_by, grade: None, ranking, basis: basis(study, given) }
    }

    /// Of a ranking of things to get: says by which grade and prices.
    pub fn within(study: &Study, request: &Request, given: &[Edit], ranking: Ranking) -> Self {
        let (mut ranked, means) = (Self::new(study, &request.judge, given, ranking), &request.means);
        if let Some(quote) = ranked.ranking.results.first().map(|row| &row.quote)
            && let Some(price) = means.price_in_words(quote)
        {
            ranked.answer += &match (quote.price_is_minimum, means.budget) {
                (None, _) => format!(" It costs about {price}."),
                (Some(_), None) => format!(" It costs {price}."),
                (Some(_), Some(_)) => format!(" It costs {price}, and this one may be over the budget."),
            };
        }
        if ranked.ranking.results.is_empty() && means.budget.is_none() && !means.is_unlimited() {
            ranked.answer += &format!(" Only what is within the `grade` {} was tried.", means.grade);
        }
        ranked.answer += &means.on_budget;
        ranked.ranking.notes.extend(means.notes.iter().cloned());
        Self { grade: Some(means.grade), ..ranked }
    }
}
