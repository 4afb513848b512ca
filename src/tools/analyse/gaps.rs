//! `fix_gaps`.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::study;
use crate::advice::costs::Costs;
use crate::advice::gaps::{self, Gap, Plan, Standard, Step};
use crate::advice::passives::free_points;
use crate::judge::ELEMENTS;
use crate::model::{Edit, Result};
use crate::tools::Context;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Args {
    /// Handle; default: the last opened.
    build: Option<String>,
    /// Keep the result.
    #[schemars(extend("x-switch" = true))]
    apply: Option<bool>,
    /// Also raise chaos resistance to this.
    chaos_resistance: Option<f64>,
    /// Default: the character's.
    max_level: Option<u32>,
    /// Default 40.
    time_limit_s: Option<f64>,
}

#[derive(Serialize)]
pub struct Repair {
    answer: String,
    gaps: Vec<Gap>,
    steps: Vec<Step>,
    remaining: Vec<Gap>,
    worse: Vec<String>,
    breaks: Vec<String>,
    applied: bool,
    /// Left out once they are applied.
    edits: Option<Vec<Edit>>,
}

pub async fn fix_gaps(context: &Context, args: Args) -> Result<Repair> {
    let build = context.build(&args.build)?;
    let study = study(context, &Some(build.handle().to_owned()), &[], args.time_limit_s).await?;
    let standard = Standard::of(&study, args.chaos_resistance).await?;
    let gaps = standard.gaps(&study.revision.stats);
    let plan = if gaps.is_empty() { Plan::default() } else { gaps::plan(&study, standard, args.max_level).await? };
    let change = study.workspace.preview(&study.revision, &plan.edits, &study.job).await?;
    let remaining = standard.gaps(&change.after.stats);
    let Costs { worse, mut breaks, .. } = Costs::between(&change.before.stats, &change.after.stats);
    let over = plan.points.saturating_sub(free_points(&study) as usize);
    breaks.extend(
        (over > 0).then(|| format!("points overspent by {over}; rank_passives with mode remove finds refunds")),
    );

    let applied = args.apply == Some(true) && !plan.edits.is_empty();
    if applied {
        study.workspace.commit(&build, &change, "fix_gaps", &study.job).await?;
    }
    let mut answer = match (gaps.len(), remaining.len()) {
        (0, _) => "There is no resistance or attribute gap to close.",
        (_, 0) => "These steps close every gap.",
        _ if study.timed.should_stop() => "Time ran out before every gap was closed.",
        _ => "The suffixes of the worn rares and nearby passives cannot close every gap: the rest needs another item.",
    }
    .to_owned();
    for (element, _) in ELEMENTS.iter().zip(standard.kept_low).filter(|&(_, kept_low)| kept_low) {
        answer += &format!(" {element} resistance is left under its cap, as raising it would cost damage.");
    }
    answer += if applied { " They are applied; undo_last_change takes them back." } else { "" };
    Ok(Repair {
        answer,
        gaps,
        steps: plan.steps,
        remaining,
        worse,
        breaks,
        applied,
        edits: (!applied).then_some(plan.edits),
    })
}
