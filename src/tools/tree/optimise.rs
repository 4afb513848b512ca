//! The two tools that run the tree optimiser.

use std::sync::Arc;

use super::report::Report;
use crate::evaluate::Study;
use crate::gear::anoints::rank_anoints;
use crate::judge::{Aim, Mending, anchor};
use crate::means::Means;
use crate::model::{Edit, Points, ResetTree, Result};
use crate::search::{Optimum, Request};
use crate::tools::Context;
use crate::tools::advising::{keep, study};
use crate::tools::shopping::{Purse, Usual};
use crate::tree::moves::keystone_options;
use crate::tree::plan::{self, Scope, TIE_BREAK, deadline};
use crate::tree::search::Effort;
use crate::workspace::Build;

const DEFAULT_RESPEC: u32 = 10;
const ANOINT_SHARE: f64 = 0.15;

args!(AllocateArgs {
    /// Up to all free.
    points: Option<u32>,
    /// Also choose the anoint.
    #[serde(default)]
    anoint: bool,
    /// Faster and weaker.
    #[serde(default)]
    greedy: bool,
}, plan(30), tree_search, grade);

args!(OptimizeArgs {
    /// Most to refund; default 10.
    max_respec: Option<u32>,
    /// Unspent ones to use; default all.
    points: Option<u32>,
    /// Points to get back at the least loss.
    free_points: Option<u32>,
    /// Keep the result.
    #[serde(default)]
    #[schemars(extend("x-switch" = true))]
    apply: bool,
}, plan(15), tree_search);

fn effort(context: &Context, most: Option<u32>, seed: u32, is_greedy: bool) -> Result<Effort> {
    if most == Some(0) {
        refuse!("`max_calculations` must be at least 1.");
    }
    let max_calculations = most.map(|most| most as usize);
    Ok(Effort { max_calculations, seed: seed.into(), threads: context.app.settings.workers, is_greedy })
}

pub async fn auto_allocate_passives(context: &Context, args: AllocateArgs) -> Result<Report> {
    let build = context.build(&args.build)?;
    let ((points, mut remarks), placed) =
        (points_to_spend(&build.revision.summary.points, args.points), &build.step().anchor.placed);
    // A second call takes another way than the first.
    let seed = args.seed.unwrap_or(if placed.is_empty() { 0 } else { build.step().changes });
    let effort = effort(context, args.max_calculations, seed, args.greedy)?;
    let study = study(context, &args.build, &args.given, args.longest()).await?;
    if points == 0 && placed.is_empty() {
        refuse!(
            "There are no points to spend. Raise the level with set_level, refund with reset_tree, or ask \
             optimize_passive_tree for a respec."
        );
    }
    require_same_tree(context, &build, &args.given).await?;
    let mut study = study.after(plan::level_for(&build.revision.summary, points).as_slice()).await?;
    study.anchor = anchor::completed(&study.anchor, &build.revision).into();
    let aim = Aim { tie_break: TIE_BREAK, mending: Mending::SinceLoading, redoes: !placed.is_empty(), ..args.aim() };
    let (request, ends) =
        (Request::new(&study, &aim, 1).await?, deadline(&study, if args.anoint { ANOINT_SHARE } else { 0.0 }));
    let mut plan =
        plan::plan(&study, &request, Scope::Spend { points, placed }, plan::Avoid::named(&args.avoid), effort, ends)
            .await?;
    if args.anoint {
        let means = Purse::of(args.grade).means(context, &study, &[], Usual::AsWorn).await?;
        remarks.push(anoint(&study, &aim, &args.avoid, means, &mut plan.optimum).await?);
    }

    let kept = keep(context, &build, &plan.optimum, "auto_allocate_passives", plan.placed.clone()).await?;
    let left = points - (kept.after.summary.points.used - kept.before.summary.points.used);
    remarks.extend(
        (left > 0).then(|| {
            format!("{left} of the {points} points are unspent: nothing that was found in their reach helps.")
        }),
    );
    let mut report =
        Report::new(&request.judge, &plan, if args.given.is_empty() { &kept } else { &plan.optimum.change }, true);
    report.remarks.extend(remarks);
    Ok(report)
}

/// Adds the best anointment to the plan, if one is better than what the amulet has. Says what it did.
async fn anoint(
    study: &Study<'_>,
    aim: &Aim,
    avoid: &[String],
    means: Arc<Means>,
    plan: &mut Optimum,
) -> Result<String> {
    let after = plan.study_after(study).with_grace();
    let request = Request {
        exclude: avoid.to_vec(),
        means,
        ..Request::new(&after, &Aim { redoes: true, ..aim.clone() }, 1).await?
    };
    let (ranking, found) = rank_anoints(&after, &request, None).await?;
    let Some(row) = ranking.results.into_iter().next() else {
        let reason = found.obstacle.map(|obstacle| format!("Not anointed: {obstacle}"));
        return Ok(reason.unwrap_or("No anointment was better than the amulet as it is.".into()));
    };
    plan.change.after = study.workspace.preview(&after.revision, &row.advice.edits, &study.job).await?.after;
    let remark = format!("Anointed the amulet with {}, the best of the grade {}.", row.name, request.means.grade);
    match &mut plan.best {
        Some(best) => best.advice.edits.extend(row.advice.edits),
        None => plan.best = Some(row),
    }
    Ok(remark)
}

pub async fn optimize_passive_tree(context: &Context, args: OptimizeArgs) -> Result<Report> {
    let effort = effort(context, args.max_calculations, args.seed.unwrap_or_default(), false)?;
    let build = context.build(&args.build)?;
    let study = study(context, &args.build, &args.given, args.longest()).await?;
    // A tree that is kept must do without the points of a level that is only `given`.
    let summary = &if args.apply { &build.revision } else { &study.revision }.summary;
    let to_free = args.free_points.filter(|&count| count > 0);
    let (refunds, used) = (args.max_respec.or(to_free).unwrap_or(DEFAULT_RESPEC), summary.points.used);
    let (points, remarks) = match to_free {
        Some(_) if args.points.is_some_and(|points| points > 0) => {
            refuse!("Give `points` to spend or `free_points` to get back, not both.")
        }
        Some(count) if count > refunds.min(used as u32) => {
            refuse!("`free_points` cannot be more than `max_respec` ({refunds}) or the points in use ({used}).")
        }
        Some(count) => (-(count as i32), Vec::new()),
        // An automatic level leaves no point unspent: using more raises it.
        None => points_to_spend(&summary.points, args.points.or(summary.automatic_level.then_some(0))),
    };
    let least_time = study.timed.time_left().unwrap_or_default() / 20;
    if args.apply {
        require_same_tree(context, &build, &args.given).await?;
    }
    let (aim, scope) =
        (Aim { tie_break: TIE_BREAK, ..args.aim() }, Scope::Respec { points, refunds: refunds as usize, placed: &[] });
    let request = Request::new(&study, &aim, 1).await?;
    let plan =
        plan::plan(&study, &request, scope, plan::Avoid::named(&args.avoid), effort, deadline(&study, 0.0)).await?;

    let mut report = Report::new(&request.judge, &plan, &plan.optimum.change, args.apply);
    report.answer.extend(remarks.iter().filter(|_| plan.optimum.best.is_none()).map(|cause| format!(" {cause}")));
    report.remarks.extend(remarks);
    if request.judge.is_guarded() {
        let time = study.timed.time_left().unwrap_or_default().max(least_time);
        let after = Study { timed: study.job.within(time).with_progress(|_| {}), ..plan.optimum.study_after(&study) };
        report.keystone_options = keystone_options(&after, &Request::new(&after, &args.aim(), 1).await?).await?;
        report.guarded = request.judge.guards().map(|(name, floor)| (name.to_owned(), floor)).collect();
    }
    if args.apply {
        keep(context, &build, &plan.optimum, "optimize_passive_tree", Vec::new()).await?;
    }
    report.advice = Some(plan.optimum.advice());
    Ok(report)
}

/// Refuses before the search what `keep` would refuse after it: `given` edits that put another tree in place.
async fn require_same_tree(context: &Context, build: &Build, given: &[Edit]) -> Result<()> {
    let of_the_tree = [Edit::ResetTree(ResetTree::default())];
    context.workspace().require_same_targets(build, &build.step().id, &of_the_tree, [given, &[]], &context.job).await
}

/// With a remark if that is fewer than were asked for.
fn points_to_spend(points: &Points, asked: Option<u32>) -> (i32, Vec<String>) {
    let free = (points.available - points.used).max(0);
    let remark = asked.filter(|&asked| asked > free as u32).map(|asked| {
        format!("Only {free} of the {asked} points asked for are free at this level; set_level gives more.")
    });
    (asked.map_or(free, |asked| asked.min(free as u32) as i32), remark.into_iter().collect())
}
