//! What a search must keep, as margins that add up, so that it can steer by sums of measured changes.

use std::ops::{Add, AddAssign, Mul, Sub};

use crate::advice::costs::{REQUIREMENTS, stat};
use crate::advice::objective::{Objective, Target, is_infinite, log_ratio};
use crate::advice::ranking::score;
use crate::advice::study::union;
use crate::judge::ELEMENTS;
use crate::model::{Revision, Stats};

const EHP: &str = "TotalEHP";
const EHP_KEPT: f64 = 0.9;
const USUAL_CAP: f64 = 75.0;
/// Attributes and resistances are counted in these, so that all margins are of one order of size.
const POINTS: f64 = 100.0;
const MARGINS: usize = 10;
const RESERVES: std::ops::Range<usize> = 3..6;

/// The objective's score, and by how much each guard holds. Estimates of these are never reported.
#[derive(Debug, Clone, Copy, Default)]
pub struct Figures {
    pub score: f64,
    margins: [f64; MARGINS],
}

/// Which guards fail, a bit for each.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct Failing(u16);

pub struct Guards<'a> {
    objective: &'a Objective,
    now: &'a Stats,
    /// What the build already misses does not count against a change.
    missed: [f64; MARGINS],
}

/// The elemental resistances that the build has, up to the usual cap, and most of its effective hit pool.
pub fn targets(revision: &Revision) -> Vec<Target> {
    let resistances = ELEMENTS.iter().map(|element| format!("{element}Resist"));
    let resistances = resistances.map(|metric| Target { minimum: revision.stat(&metric).min(USUAL_CAP), metric });
    let ehp = Target { metric: EHP.into(), minimum: (revision.stat(EHP) * EHP_KEPT).floor() };
    resistances.chain((!is_infinite(revision.stat(EHP))).then_some(ehp)).collect()
}

impl<'a> Guards<'a> {
    /// Requirements and reservation, and those of `targets` that the objective has.
    pub fn new(objective: &'a Objective, revision: &'a Revision) -> Self {
        let mut guards = Self { objective, now: &revision.stats, missed: [0.0; MARGINS] };
        guards.missed = guards.figures(&revision.stats).margins.map(|margin| margin.min(0.0));
        guards
    }

    pub fn metrics(&self) -> Vec<String> {
        let guarded = ELEMENTS.iter().filter(|element| self.minimum(&format!("{element}Resist")).is_some());
        let totals = guarded.map(|element| format!("{element}ResistTotal"));
        union(self.objective.metrics().into_iter().chain(REQUIREMENTS.map(String::from)).chain(totals))
    }

    /// Whether more than the requirements is guarded.
    pub fn are_on(&self) -> bool {
        !self.objective.targets.is_empty()
    }

    fn minimum(&self, metric: &str) -> Option<f64> {
        self.objective.targets.iter().find(|target| target.metric == metric).map(|target| target.minimum)
    }

    pub fn figures(&self, stats: &Stats) -> Figures {
        let attribute = |name: &str| (stat(stats, name) - stat(stats, &format!("Req{name}"))) / POINTS;
        let reserve = |pool: &str, needed: f64| {
            (stat(stats, &format!("{pool}Unreserved")) - needed) * 2.0 / stat(self.now, pool).max(POINTS)
        };
        let resistance = |element: &str| {
            let spare = |minimum| (stat(stats, &format!("{element}ResistTotal")) - minimum) / POINTS;
            self.minimum(&format!("{element}Resist")).map_or(0.0, spare)
        };
        // A build that costs more mana than it has pays some other way.
        let pays_mana = stat(self.now, "ManaCost") <= stat(self.now, "ManaUnreserved");
        let mut margins = [
            attribute("Str"),
            attribute("Dex"),
            attribute("Int"),
            reserve("Mana", if pays_mana { stat(stats, "ManaCost") } else { 0.0 }),
            reserve("Life", 1.0),
            reserve("Spirit", 0.0),
            resistance("Fire"),
            resistance("Cold"),
            resistance("Lightning"),
            self.minimum(EHP).map_or(0.0, |minimum| 2.0 * log_ratio(minimum, stat(stats, EHP))),
        ];
        margins.iter_mut().zip(self.missed).for_each(|(margin, missed)| *margin -= missed);
        Figures { score: score(self.objective, stats), margins }
    }
}

impl Figures {
    /// The score, put far below that of anything playable where a guard fails.
    pub fn merit(&self) -> f64 {
        self.margins.iter().fold(self.score, |merit, &margin| if margin < -1e-9 { merit - 1.0 + margin } else { merit })
    }

    pub fn failing(&self) -> Failing {
        Failing(self.margins.iter().rev().fold(0, |bits, &margin| bits << 1 | u16::from(margin < -1e-9)))
    }

    /// Of a change: its score, with credit for what it gives to the guards that fail.
    pub fn worth(&self, failing: Failing) -> f64 {
        let mended = self.margins.iter().enumerate().filter(|(index, _)| failing.0 >> index & 1 == 1);
        self.score + mended.map(|(_, margin)| margin * 0.5).sum::<f64>()
    }

    /// Of a change: with this factor on what it reserves.
    #[must_use]
    pub fn reserving(mut self, factor: f64) -> Self {
        self.margins[RESERVES].iter_mut().for_each(|margin| *margin *= factor);
        self
    }

    pub fn is_nothing(&self) -> bool {
        self.score.abs() < 1e-9 && self.margins.iter().all(|margin| margin.abs() < 1e-9)
    }
}

impl AddAssign for Figures {
    fn add_assign(&mut self, other: Self) {
        self.score += other.score;
        self.margins.iter_mut().zip(&other.margins).for_each(|(margin, more)| *margin += more);
    }
}

impl Add for Figures {
    type Output = Self;

    fn add(mut self, other: Self) -> Self {
        self += other;
        self
    }
}

impl Sub for Figures {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        self + other * -1.0
    }
}

impl Mul<f64> for Figures {
    type Output = Self;

    fn mul(mut self, factor: f64) -> Self {
        self.score *= factor;
        self.margins.iter_mut().for_each(|margin| *margin *= factor);
        self
    }
}
