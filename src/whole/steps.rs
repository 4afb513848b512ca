//! From the best draft to a plan: its parts in the order to act, each confirmed by a real edit on top of the last.

use std::time::Duration;

use serde::Serialize;

use super::{Agenda, Draft, Planner, parts};
use crate::bridge;
use crate::evaluate::Study;
use crate::judge::{Depth, Judge, Topic};
use crate::model::{Advice, Details, EHP, Grade, Move, Result, change_percent, signed_percent};
use crate::search::order::{self, Stride, joined};
use crate::search::{Estimator, Optimum, Ranking, Row};

/// In divines: what making any change costs the player, and what a refund does.
const EFFORT: f64 = 0.03;
const PRICE_OF_A_REFUND: f64 = 0.005;
/// Another plan must differ by this much in damage or defence to be worth showing.
const LEAST_DIFFERENCE: f64 = 0.02;

pub struct WholePlan {
    pub judge: Judge,
    pub optimum: Optimum,
    pub steps: Vec<Step>,
    /// The keystones that come or go, and the layers that go with them.
    pub exchanged: Vec<String>,
    pub safer: Option<Row>,
    pub bolder: Option<Row>,
    /// What there was no time to look at.
    pub untried: Vec<String>,
    pub is_exhausted: bool,
}

#[derive(Serialize)]
pub struct Step {
    /// Where.
    pub step: String,
    changes: String,
    /// On top of the steps before it.
    pub gain_percent: f64,
    grade: Option<Grade>,
    price: Option<String>,
    /// Until a later step mends it.
    breaks: Vec<String>,
    unmeasured: Vec<String>,
    #[serde(flatten)]
    advice: Advice,
}

/// The draft with socket colours that suit its gems, wherever it is the plan that has changed either.
pub async fn recoloured(planner: &Planner<'_>, draft: &Draft) -> Result<Draft> {
    let read = async |one: &Draft| planner.study_of(one, Duration::ZERO).read(bridge::gear::recolourings()).await;
    let mut moves = read(draft).await?;
    if !moves.is_empty() {
        let before = read(&planner.start).await?;
        moves.retain(|change| before.iter().all(|old| old.id != change.id));
    }
    Ok(if moves.is_empty() { None } else { draft.after(&planner.study, &moves).await? }
        .unwrap_or_else(|| draft.clone()))
}

async fn ordered(
    planner: &Planner<'_>,
    study: &Study<'_>,
    judge: &Judge,
    draft: &Draft,
    parts: &[Move],
) -> Result<Vec<Vec<usize>>> {
    let variants: Vec<_> = parts.iter().map(Move::variant).filter(|_| parts.len() > 1).collect();
    let outcomes = study.calculate(judge, Depth::Everything, &variants, f64::INFINITY).await?;
    let refunds = planner.start.passives_beyond(draft).count() as f64;
    let cost = |part: &Move| {
        let respec =
            if part.edits.iter().any(|edit| edit.is_of_the_tree()) { PRICE_OF_A_REFUND * refunds } else { 0.0 };
        EFFORT + respec + planner.terms.means.quote(&part.buys).divines
    };
    Ok(order::bundles(judge, parts, &outcomes, &parts.iter().map(cost).collect::<Vec<_>>()))
}

/// `others` are the safer draft and the bolder one.
pub async fn conclude(planner: &Planner<'_>, agenda: &Agenda, others: [Option<Draft>; 2]) -> Result<WholePlan> {
    let (start, draft) = (&planner.start, &recoloured(planner, &agenda.best).await?);
    let study = &planner.study_of(start, Duration::ZERO);
    let (judge, strict, parts) = (planner.judge(draft)?, planner.judge(start)?, parts::between(start, draft));
    planner.study.timed.report("Putting the steps in order", 0, 1);
    let bundles = ordered(planner, study, &judge, draft, &parts).await?;
    let whole = Move { name: "The plan".into(), ..joined(&parts, &bundles.concat()) };
    let change = study.workspace.preview(&start.revision, &whole.edits, &study.job).await?;
    let reached = judge.read(&change.after.stats);

    let strides = order::confirm(study, &judge, &parts, &bundles, Some(&reached)).await?;
    let mut steps: Vec<_> = strides.iter().map(|stride| Step::new(planner, &judge, &parts, stride)).collect();

    let made = Draft { revision: change.after.clone(), ..draft.clone() };
    let (mut row, mut as_loaded) = (row_of(planner, &judge, &made, whole), planner.verdict(&strict, &made));
    row.advice.waives = as_loaded.waives();
    // Lost damage is the price of an exchange, and no part of it.
    as_loaded.breaches.retain(|breach| !breach.floor().is_some_and(|lost| matches!(lost.topic, Topic::Headline(_))));
    let mut exchanged = keystones(start, draft);
    exchanged.extend(as_loaded.breaks().into_iter().filter(|words| !row.breaks.contains(words)));
    let [safer, bolder] = others;
    let mut ranking = Ranking::default();
    for other in &agenda.trade_offs {
        let name =
            other.history.iter().rfind(|one| one.is_keystone || !one.name.is_empty() && one.details.slot.is_some());
        let name = format!("With {}", name.map_or("another mechanism", |one| &one.name));
        let other = other_plan(planner, &strict, &made, (&name, Some(other.clone()))).await?;
        ranking.trade_offs.extend(other.filter(|other| other.verdict.gain > row.verdict.gain));
    }
    let gains = |other: &Row| other.verdict.gain - row.verdict.gain;
    let safer = other_plan(planner, &judge, &made, ("A safer plan", safer)).await?.filter(|one| one.verdict.is_safe());
    let bolder = other_plan(planner, &judge, &made, ("A bolder plan", bolder)).await?;
    let bolder = bolder.filter(|one| !one.verdict.is_unplayable() && gains(one).abs() >= LEAST_DIFFERENCE);

    let (is_safe, is_idle) = (row.verdict.is_safe(), row.advice.edits.is_empty());
    let (best, change) = match is_safe {
        true => ((!is_idle).then_some(row), change),
        false => {
            ranking.trade_offs.splice(..0, (!is_idle).then_some(row));
            (steps, exchanged) = Default::default();
            (None, study.workspace.preview(&start.revision, &[], &study.job).await?)
        }
    };
    let (optimum, untried, is_exhausted) =
        (Optimum { best, change, others: ranking }, agenda.untried(planner), agenda.is_exhausted(planner));
    Ok(WholePlan { judge, optimum, steps, exchanged, safer, bolder, untried, is_exhausted })
}

fn row_of(planner: &Planner, judge: &Judge, draft: &Draft, change: Move) -> Row {
    Row::new(judge, change, &judge.read(&draft.revision.stats), planner.verdict(judge, draft))
}

/// A whole plan beside the `main` one, after a real edit of its own.
async fn other_plan(
    planner: &Planner<'_>,
    judge: &Judge,
    main: &Draft,
    (name, other): (&str, Option<Draft>),
) -> Result<Option<Row>> {
    let Some(other) = other else { return Ok(None) };
    let other = recoloured(planner, &other).await?;
    let mut change = Move { name: name.to_owned(), ..Move::joined(&parts::between(&planner.start, &other)) };
    let Some(made) = planner.start.after(&planner.study, std::slice::from_ref(&change)).await? else { return Ok(None) };
    let made = Draft { revision: made.revision, ..other };
    let against = |metric: &str| {
        let percent = change_percent(main.revision.stat(metric), made.revision.stat(metric))?;
        Some(format!("{metric} {}", signed_percent(percent)))
    };
    let figures: Vec<_> =
        [judge.shown(), EHP].into_iter().collect::<indexmap::IndexSet<_>>().into_iter().filter_map(against).collect();
    let places: Vec<_> = parts::between(
        main,
        &Draft { edits: made.edits[main.edits.len().min(made.edits.len())..].to_vec(), ..made.clone() },
    );
    let how = places.iter().map(|part| format!("{}: {}", part.name, part.details.stats.as_deref().unwrap_or_default()));
    let (stats, how) = (format!("{} against the plan", figures.join(", ")), how.collect::<Vec<_>>().join(". "));
    change.details = Details { stats: Some(stats), how: Some(how), ..Details::default() };
    let mut row = row_of(planner, judge, &made, Move { unmeasured: Vec::new(), unmeasured_lost: Vec::new(), ..change });
    row.advice.waives = planner.verdict(&planner.judge(&planner.start)?, &made).waives();
    Ok(Some(row))
}

fn keystones(start: &Draft, draft: &Draft) -> Vec<String> {
    let of = |verb: &str, own: &Draft, other: &Draft| -> Vec<String> {
        own.passives_beyond(other)
            .filter(|node| node.kind == "Keystone")
            .map(|node| format!("{verb} {}", node.name))
            .collect()
    };
    let [old, new] = [start, draft].map(|one| one.revision.summary.ascendancy.clone());
    let ascendancy = old.zip(new).filter(|(old, new)| old != new).map(|(old, new)| format!("{new} for {old}"));
    [of("takes", draft, start), of("gives up", start, draft), Vec::from_iter(ascendancy)].concat()
}

impl Step {
    fn new(planner: &Planner, judge: &Judge, parts: &[Move], stride: &Stride) -> Self {
        let (change, means) = (joined(parts, &stride.parts), &planner.terms.means);
        let (quote, (step, changes)) = (means.quote(&change.buys), stride.in_words(parts));
        Self {
            step,
            changes,
            gain_percent: stride.gain_percent(judge),
            grade: quote.grade,
            price: means.price_in_words(&quote),
            breaks: stride.verdict.breaks(),
            unmeasured: change.unmeasured_in_words(),
            advice: Advice { edits: change.edits, waives: judge.falling(&stride.before, &stride.after) },
        }
    }
}
