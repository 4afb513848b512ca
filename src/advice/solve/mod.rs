//! Searches among the choices that a build has: timeless jewels, auras and other options, and the maps to run.

pub mod auras;
pub mod guards;
pub mod maps;
pub mod options;
pub mod timeless;

use std::time::Duration;

use super::study::Study;

const GRACE: Duration = Duration::from_secs(2);

/// The study for ranking a search's finalists, which get a moment even when the search has used up the time.
fn with_grace<'a>(study: &Study<'a>) -> Study<'a> {
    let timed = study.timed.time_left().map_or_else(|| study.timed.clone(), |left| study.job.within(left.max(GRACE)));
    Study { timed, ..study.clone() }
}
