//! Scores a build against real ones of its game and level. `docs/advice.md` has the method.

mod faults;
mod measures;
mod reference;
pub mod standard;

use std::sync::Arc;

use self::faults::Fault;
use self::measures::Figures;
pub use self::measures::{Rated, STRENGTHS};
pub use self::reference::Reference;
use self::standard::Standard;
use crate::bridge::gems::Wanted;
use crate::evaluate::Study;
use crate::gems::link;
use crate::judge::Playstyle;
use crate::model::{Result, Revision};

const TIERS: [(f64, char); 4] = [(0.8, 'S'), (0.65, 'A'), (0.5, 'B'), (0.3, 'C')];
/// What the score stays under if the build cannot be played, and if only PoB says so.
const UNPLAYABLE: f64 = 0.49;
const DOUBTFUL: f64 = 0.64;
/// Scores from this far under a ceiling are squeezed in below it, so that a better build still scores higher.
const SQUEEZED: f64 = 0.15;
/// A fault weighs this many times as much in its own area as in the whole score.
const FAULT_FOCUS: i32 = 3;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Area {
    Offence,
    Defence,
    Gear,
    Passives,
    Skills,
}

pub struct Assessment<'a> {
    pub standard: Standard<'a>,
    pub figures: Figures,
    pub measures: Vec<Rated>,
    /// The costliest first.
    pub faults: Vec<Fault>,
    ceiling: f64,
}

impl<'a> Assessment<'a> {
    pub async fn of(study: &Study<'a>, configured: Arc<Revision>) -> Result<Self> {
        let standard = Standard::of(study, configured).await?;
        let style = Playstyle::of(&study.revision);
        let ceiling =
            style.obstacles.iter().map(|one| if one.is_certain() { UNPLAYABLE } else { DOUBTFUL }).fold(1.0, f64::min);
        let group = Playstyle::of(&standard.study.revision).lead().map(|lead| lead.skill.group.to_string());
        let link = link::read(&standard.study, Wanted { group, present_only: true, ..Wanted::default() }).await?;
        let figures = Figures::measure(&standard, link.as_ref()).await?;
        let faults = faults::find(&standard, &figures.whole, link.as_ref()).await?;
        Ok(Self { measures: figures.rate(&standard), standard, figures, faults, ceiling })
    }

    /// The geometric mean, so that neither side makes up for the lack of the other.
    pub fn score(&self) -> f64 {
        let score = (self.area(Area::Offence) * self.area(Area::Defence)).sqrt() * self.soundness(|_| true);
        let knee = self.ceiling - SQUEEZED;
        if score > knee { knee + (score - knee) * SQUEEZED / (1.0 - knee) } else { score }
    }

    pub fn tier(&self) -> char {
        TIERS.iter().find(|(least, _)| self.score() >= *least).map_or('D', |&(_, tier)| tier)
    }

    pub fn area(&self, area: Area) -> f64 {
        let weighted = self.measures.iter().flat_map(|rated| {
            let here = rated.measure.weights.iter().filter(|(counts_in, _)| *counts_in == area);
            here.map(|&(_, weight)| (rated.rating * weight, weight))
        });
        let (sum, weights) = weighted.fold((0.0, 0.0), |total, one| (total.0 + one.0, total.1 + one.1));
        let mean = if weights > 0.0 { sum / weights } else { 0.0 };
        mean * self.soundness(|fault| fault.area == area).powi(FAULT_FOCUS)
    }

    fn soundness(&self, counts: impl Fn(&Fault) -> bool) -> f64 {
        self.faults.iter().filter(|fault| counts(fault)).map(|fault| 1.0 - fault.cost).product()
    }
}
