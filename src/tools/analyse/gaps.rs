//! `fix_gaps`.

use serde::Serialize;

use crate::character::Repair;
use crate::character::gaps::{Gap, Needs};
use crate::model::{Advice, ELEMENTS, Grade, Result};
use crate::search::Optimum;
use crate::tools::Context;
use crate::tools::advising::{keep, study};
use crate::tools::shopping::{Purse, Usual};

args!(Args {
    /// Keep the result.
    #[schemars(extend("x-switch" = true))]
    apply: Option<bool>,
    /// Also raise it to this.
    chaos_resistance: Option<f64>,
}, build, guards, max_level, grade, seconds(40));

#[derive(Serialize)]
pub struct Repaired {
    answer: String,
    /// Of the suffixes' tiers.
    grade: Grade,
    gaps: Vec<Gap>,
    steps: Vec<Repair>,
    remaining: Vec<Gap>,
    worse: Vec<String>,
    breaks: Vec<String>,
    applied: bool,
    /// Left out once they are applied.
    #[serde(flatten)]
    advice: Option<Advice>,
}

pub async fn fix_gaps(context: &Context, args: Args) -> Result<Repaired> {
    let build = context.build(&args.build)?;
    let study = study(context, &Some(build.handle().to_owned()), &[], args.seconds()).await?;
    let needs = Needs::of(&study, args.chaos_resistance).await?;
    let mut grade = Purse::of(args.grade).means(context, &study, &[], Usual::AsWorn).await?.grade;
    let (mut optimum, mut steps) = needs.close(&study, args.guarded(), args.max_level, grade).await?;
    let is_closed = |plan: &Optimum| plan.verdict().is_safe() && needs.gaps(&plan.change.after.stats).is_empty();
    // Better tiers than the default grade has are cheaper than a gap, or than what else closing it would cost.
    if args.grade.is_none() && !is_closed(&optimum) {
        let (better, its_steps) = needs.close(&study, args.guarded(), args.max_level, grade.above()).await?;
        if is_closed(&better) {
            (optimum, steps, grade) = (better, its_steps, grade.above());
        }
    }
    let (gaps, remaining) = (needs.gaps(&study.revision.stats), needs.gaps(&optimum.change.after.stats));
    let (verdict, applied) = (optimum.verdict(), args.apply == Some(true) && optimum.best.is_some());
    if applied {
        keep(context, &build, &optimum, "fix_gaps", Vec::new()).await?;
    }

    let mut answer = match (gaps.len(), remaining.len()) {
        (0, _) => "There is no resistance or attribute gap to close.",
        (_, 0) => "These steps close every gap.",
        _ if study.timed.should_stop() => "Time ran out before every gap was closed.",
        _ => "The suffixes of the worn rares and nearby passives cannot close every gap: the rest needs another item.",
    }
    .to_owned();
    for (element, _) in ELEMENTS.iter().zip(needs.kept_low).filter(|&(_, kept_low)| kept_low) {
        answer += &format!(" {element} resistance is left under its cap, as raising it would cost damage.");
    }
    answer += if applied { " They are applied; undo_last_change takes them back." } else { "" };
    let (worse, breaks, advice) = (verdict.worse(), verdict.breaks(), (!applied).then(|| optimum.advice()));
    answer.extend(
        (!verdict.is_safe())
            .then(|| format!(" No way was found that is safe, and this one breaks: {}.", breaks.join("; "))),
    );
    Ok(Repaired { answer, grade, gaps, steps, remaining, worse, breaks, applied, advice })
}
