//! From moves to advice. `rank` orders single moves, and `optimise` has a space propose whole plans; both end in the
//! same confirmation. Nothing here knows a part of the game.

mod estimate;
mod optimise;
pub mod order;
mod ranking;
mod row;
pub mod sets;

use std::sync::Arc;

use futures::future::BoxFuture;

pub use self::estimate::{Estimator, Scale, losses, weakest_first};
pub use self::optimise::{Optimum, Space, optimise};
pub use self::ranking::{LENIENCE, OWN_SHARE, Ranking, Scores, rank, scores};
pub use self::row::Row;
use crate::bridge;
use crate::evaluate::Study;
use crate::judge::{Aim, Judge};
use crate::means::Means;
use crate::model::{Move, Result, names};

/// Which moves become `results`, and in what order.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Listing {
    /// The safe gains. The other gains are trade-offs.
    Gains,
    /// The caller asked about this kind of change, so each stays with its verdict: safe gains, other gains, the rest.
    Choices,
    /// Each makes another build, so most break something: the safe gains, then the rest, the fairest trade first.
    Alternatives,
    /// Something has to go: the safe ones, then the others.
    LeastLoss,
    /// Not advice: by gain alone.
    Differences,
}

/// Finds what makes up for a lost resistance, attribute or passive point.
pub trait Mender: Send + Sync {
    /// The move with its repairs, if there are any that might do. `values` are those without.
    fn mend<'a>(
        &'a self,
        study: &'a Study<'a>,
        judge: &'a Judge,
        change: &'a Move,
        values: &'a [f64],
    ) -> BoxFuture<'a, Result<Option<Move>>>;
}

/// What a caller wants of a ranking or a search.
#[derive(Clone)]
pub struct Request {
    pub judge: Judge,
    pub limit: usize,
    pub listing: Listing,
    pub exclude: Vec<String>,
    /// Divides a move's worth by its passive points.
    pub per_point: bool,
    /// Confirms the first row even if its probe is of a kind known to be exact.
    pub confirm_first: bool,
    /// The ranking is one step of a search, so its scan may go by the formula's estimates.
    pub is_for_a_search: bool,
    pub means: Arc<Means>,
    pub mender: Option<Arc<dyn Mender>>,
}

impl Request {
    pub async fn new(study: &Study<'_>, aim: &Aim, limit: usize) -> Result<Self> {
        let profile = if aim.keep.is_empty() { None } else { Some(study.read(bridge::character::profile()).await?) };
        Ok(Self {
            judge: Judge::new(aim, &study.revision, &study.anchor, profile.as_ref())?,
            limit,
            listing: Listing::Gains,
            exclude: Vec::new(),
            per_point: false,
            confirm_first: true,
            is_for_a_search: false,
            means: Means::unlimited(study.revision.game).into(),
            mender: None,
        })
    }

    pub fn listing(&self, listing: Listing) -> Self {
        Self { listing, ..self.clone() }
    }

    /// For moves that have been sifted already.
    pub fn sifted(&self) -> Self {
        Self { exclude: Vec::new(), ..self.clone() }
    }

    pub fn excludes(&self, name: &str) -> bool {
        names::is_among(name, &self.exclude)
    }

    pub fn affords(&self, change: &Move) -> bool {
        self.means.affords(&change.buys)
    }

    /// The note on candidates that were left out for their grade or their price.
    pub fn on_too_dear(&self, count: usize) -> Option<String> {
        let limit = self.means.budget.map_or(format!("above the grade {}", self.means.grade), |_| "too dear".into());
        (count > 0).then(|| format!("{count} more were not tried, as they are {limit}."))
    }

    /// For plans that keep to the means by the way that they are made.
    pub fn at_any_price(&self, study: &Study<'_>) -> Self {
        Self { means: Means::unlimited(study.revision.game).into(), ..self.clone() }
    }

    pub fn allows(&self, change: &Move) -> bool {
        (self.exclude.is_empty() || !change.names().any(|name| self.excludes(&name))) && !self.judge.forbids(change)
    }

    /// A note for each name in `exclude` that is none of these.
    pub fn unknown_exclusions(&self, known: impl Iterator<Item = String>) -> Vec<String> {
        let known: Vec<_> = known.take(if self.exclude.is_empty() { 0 } else { usize::MAX }).collect();
        let unknown = self.exclude.iter().filter(|name| !names::is_among(name, &known));
        unknown.map(|name| format!("{name:?} in `exclude` is no candidate.{}", names::suggest(name, &known))).collect()
    }

    /// Removes what `exclude` or `keep` rules out. Returns the notes on that.
    pub fn sift(&self, moves: &mut Vec<Move>) -> Vec<String> {
        let notes = self.unknown_exclusions(moves.iter().flat_map(Move::names));
        moves.retain(|change| self.allows(change));
        notes
    }
}
