//! Has a space propose plans until one stands, and confirms them as a ranking confirms its rows.

use futures::FutureExt;

use super::ranking::Ranker;
use super::{Ranking, Request, Row};
use crate::evaluate::Study;
use crate::judge::{Depth, Judge, Verdict};
use crate::model::{Advice, Move, Result};
use crate::workspace::Change;

/// Each search after the first steers by a floor that the one before could not see.
const MOST_SEARCHES: usize = 4;

/// All the ways to change one part of a build, with a search of its own.
pub trait Space: Send {
    /// How much its search calculates of each plan.
    const DEPTH: Depth;

    /// A few plans: the best that hold, and the best that do not, to be mended or shown as trade-offs. Plans with equal
    /// ids are equal.
    fn propose(&mut self, judge: &Judge) -> impl Future<Output = Result<Vec<Move>>> + Send;
}

/// Plans that have been made already.
impl Space for Vec<Move> {
    const DEPTH: Depth = Depth::Everything;

    async fn propose(&mut self, _: &Judge) -> Result<Vec<Move>> {
        Ok(self.clone())
    }
}

pub struct Optimum {
    /// None if the build is best left as it is.
    pub best: Option<Row>,
    /// What the best plan does after a save and a reload.
    pub change: Change,
    /// Without results.
    pub others: Ranking,
}

/// `rivals` compete with the plans, so that no search does worse than a single move that is known.
pub async fn optimise<S: Space>(
    study: &Study<'_>,
    request: &Request,
    space: &mut S,
    rivals: Vec<Move>,
) -> Result<Optimum> {
    let (mut request, mut plans) = (Request { limit: 1, ..request.sifted() }, rivals);
    let mut others = Ranking::default();
    for search in 1..=MOST_SEARCHES {
        for plan in space.propose(&request.judge).await? {
            plans.extend(plans.iter().all(|known| known.id != plan.id).then_some(plan));
        }
        others = Ranker::run(&study.with_grace(), &request, plans.clone(), true).boxed().await?;
        let widen = |verdict: &&Verdict| request.judge.widen(verdict, S::DEPTH, &study.revision);
        if search == MOST_SEARCHES || study.timed.should_stop() || others.passed_over.iter().filter(widen).count() == 0
        {
            break;
        }
    }
    let best = others.results.pop();
    let edits = best.as_ref().map_or(&[][..], |row| &row.advice.edits);
    let change = match others.change.take() {
        Some(change) => change,
        None => study.workspace.preview(&study.revision, edits, &study.job).await?,
    };
    Ok(Optimum { best, change, others: Ranking { omitted: None, ..others } })
}

impl Optimum {
    pub fn advice(&self) -> Advice {
        self.best.as_ref().map(|row| row.advice.clone()).unwrap_or_default()
    }

    /// The study of the build once the advice is followed.
    pub fn study_after<'a>(&self, study: &Study<'a>) -> Study<'a> {
        let revision = self.change.after.clone();
        let anchor =
            crate::judge::anchor::after_advice(&study.anchor, &study.revision, &revision, &self.advice().waives);
        Study { revision, anchor: anchor.into(), ..study.clone() }
    }

    pub fn verdict(&self) -> Verdict {
        self.best.as_ref().map(|row| row.verdict.clone()).unwrap_or_default()
    }

    /// The trade-offs, and then what cannot be played as it is.
    pub fn trade_offs(&self) -> Vec<Row> {
        [&self.others.trade_offs[..], &self.others.blocked].concat()
    }
}
