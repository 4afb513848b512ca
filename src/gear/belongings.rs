//! The grade of what a character has already.

use crate::bridge;
use crate::evaluate::Study;
use crate::means::Means;
use crate::model::{Grade, Result};

/// Advice is of a grade that one in so many of the worn items reach.
const ONE_IN: usize = 3;

/// What a player of this build can be expected to get. It does not wait for prices, so that it is always the same.
pub async fn usual_grade(study: &Study<'_>) -> Result<Grade> {
    if study.revision.summary.stage.act.is_some() {
        return Ok(Grade::Campaign);
    }
    let (worn, means) = (study.read(bridge::gear::belongings(false)).await?, Means::unlimited(study.revision.game));
    let known = worn.iter().filter(|item| item.wares.iter().all(|ware| means.knows(ware)));
    let mut grades: Vec<_> = known.map(|item| means.quote(&item.wares).grade).collect();
    grades.sort_unstable();
    let reached = grades.iter().rev().nth(grades.len().saturating_sub(1) / ONE_IN).copied().flatten();
    Ok(reached.unwrap_or(Grade::Starter).clamp(Grade::Starter, Grade::Endgame))
}
