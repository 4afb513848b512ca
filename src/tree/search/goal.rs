//! What a search maximises and what it must keep, as functions of the scorer's metrics.

/// Keeps PoB's infinity within the range of `f32`.
const LARGEST: f64 = 1e30;
/// A limit on a logarithmic scale tells values apart up to this factor from its floor.
const WIDEST_RATIO: f64 = 50.0;
/// Small, as one loss of life shows in the EHP and in five max hits.
pub(super) const PREFERENCE_WEIGHT: f32 = 0.2;

pub struct Goal {
    /// What the scorer is asked for. The other fields refer to these by index.
    pub metrics: Vec<String>,
    /// About 0.01 for 1% better.
    pub objective: Objective,
    pub limits: Vec<Limit>,
}

pub type Objective = Box<dyn Fn(&[f64]) -> f64 + Send + Sync>;

/// A weighted sum of metrics that must not be under a floor.
#[derive(Debug, Clone)]
pub struct Limit {
    pub terms: Vec<(usize, f64)>,
    pub floor: f64,
    pub duty: Duty,
    /// Passives multiply the sum rather than add to it.
    pub is_logarithmic: bool,
    /// For a capped stat, the modifier line that raises it by `#`. Passives are measured with the stat well
    /// over its cap, so that what the cap does to other numbers is not put down to them.
    pub padding: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Duty {
    /// Holds for the starting tree, and is never given up.
    Guard,
    /// Met if it can be, before the objective counts.
    Target,
    /// A guard that cannot hold. Its shortfall is weighed against the objective.
    Preference,
    /// Not required. While it holds, the search does not plan to break it, as measurements do not show what
    /// lies beyond.
    Ledge,
}

impl Goal {
    /// The index of a metric, which is added if need be.
    pub fn metric(&mut self, name: &str) -> usize {
        self.metrics.iter().position(|known| known == name).unwrap_or_else(|| {
            self.metrics.push(name.to_owned());
            self.metrics.len() - 1
        })
    }

    /// The objective, then each limit's slack: the quantities that the search takes to add up over passives.
    pub(super) fn features(&self, metrics: &[f64]) -> Vec<f32> {
        let metrics: Vec<_> = metrics.iter().copied().map(steady).collect();
        let slacks = self.limits.iter().map(|limit| limit.slack(&metrics));
        [(self.objective)(&metrics)].into_iter().chain(slacks).map(|feature| feature as f32).collect()
    }
}

impl Limit {
    /// A slack as a share of the floor, so that shortfalls of different limits can be added up.
    pub(super) fn share(&self, slack: f32) -> f32 {
        match self.floor {
            floor if floor > 0.0 && self.is_logarithmic => slack,
            floor if floor > 0.0 => slack / floor.min(LARGEST) as f32,
            floor => slack / floor.abs().clamp(100.0, LARGEST) as f32,
        }
    }

    fn slack(&self, metrics: &[f64]) -> f64 {
        let sum: f64 = self.terms.iter().map(|&(metric, weight)| weight * metrics[metric].min(LARGEST)).sum();
        let floor = steady(self.floor).min(LARGEST);
        let slack = if self.is_logarithmic && floor > 0.0 {
            (sum / floor).clamp(1.0 / WIDEST_RATIO, WIDEST_RATIO).ln()
        } else {
            (sum - floor).clamp(-1e9, 1e9)
        };
        if slack.abs() < 1e-6 { 0.0 } else { slack }
    }
}

/// Without the last digits, which vary with the order of PoB's tables and would keep runs from repeating.
fn steady(value: f64) -> f64 {
    if value.abs() > LARGEST { value } else { f64::from(value as f32) }
}
