//! The objective and the limits of any tree near a measured one: roughly by each pick's worth, and then by the formula.
//!
//! Each feature is in units of what one useful point does for it, so that all can be weighed alike.

use std::sync::Arc;

use super::{PREFERENCE_WEIGHT, Step, Terrain};
use crate::judge::Duty;
use crate::tree::Allocation;

/// Any shortfall counts this much more than its size, or a search would settle just short of a limit.
const SHORTFALL_STEP: f32 = 0.3;
/// What a refund must gain to be worth it.
const REFUND_COST: f32 = 0.02;
/// Keeps points out of nodes that do nothing.
const POINT_COST: f32 = 0.001;

type Surpluses = Vec<(Step, Vec<f32>)>;

pub(super) struct Model {
    pub centre: Allocation,
    /// The centre's features.
    pub origin: Vec<f32>,
    /// For each pick, which row says what it adds. Row 0 is all zeros.
    pub row_of: Vec<usize>,
    /// For each feature, the price of a unit of shortfall in a finished tree; 0 for the objective.
    pub fines: Vec<f32>,
    /// Nodes that plans leave as they are, such as allocated ones whose worth is not known yet.
    pub frozen: Vec<usize>,
    /// With what it misses of some picks.
    pub terrain: Option<(Arc<dyn Terrain>, Surpluses)>,
    rows: Vec<f32>,
    units: Vec<f32>,
}

impl Model {
    /// `duties` has an entry for each limit, and none for one that is to be ignored.
    pub fn new(
        centre: Allocation,
        origin: &[f32],
        rows: &[Vec<f32>],
        row_of: Vec<usize>,
        duties: Vec<Option<Duty>>,
        frozen: Vec<usize>,
    ) -> Self {
        let unit = |feature: usize| {
            let mut gains: Vec<_> = rows.iter().map(|row| row[feature].abs()).filter(|&gain| gain > 0.0).collect();
            gains.sort_by(|a, b| b.total_cmp(a));
            // A notable is worth about two points. The many lines that barely touch a number do not count.
            let strong = gains.get(gains.len() / 12).copied().unwrap_or(origin[feature].abs().max(0.01));
            gains.retain(|&gain| gain > strong / 10.0);
            gains.get(gains.len() / 2).copied().unwrap_or(strong)
        };
        let units: Vec<_> = (0..origin.len()).map(unit).collect();
        let fine = |duty: Option<Duty>| match duty {
            Some(Duty::Must) => 1000.0,
            Some(Duty::Target) => 100.0,
            Some(Duty::Report) => 3.0,
            Some(Duty::Priced) => PREFERENCE_WEIGHT,
            None => 0.0,
        };
        let fines = [0.0].into_iter().chain(duties.into_iter().map(fine)).collect();
        let mut model = Self {
            centre,
            origin: Vec::new(),
            row_of,
            fines,
            frozen,
            terrain: None,
            rows: vec![0.0; origin.len()],
            units,
        };
        model.origin = model.scaled(origin);
        let mut packed = vec![0; rows.len()];
        for (index, row) in rows.iter().enumerate().filter(|(_, row)| row.iter().any(|&change| change != 0.0)) {
            packed[index] = model.rows.len() / origin.len();
            model.rows.extend(model.scaled(row));
        }
        model.row_of.iter_mut().for_each(|row| *row = packed[*row]);
        model
    }

    pub fn scaled(&self, features: &[f32]) -> Vec<f32> {
        features.iter().zip(&self.units).map(|(feature, unit)| feature / unit).collect()
    }

    /// The features of a tree by the formula, but for a constant.
    pub fn by_formula(&self, tree: &Allocation) -> Option<Vec<f32>> {
        let (terrain, surpluses) = self.terrain.as_ref()?;
        let mut features = terrain.features(tree);
        for (_, surplus) in surpluses.iter().filter(|((node, choice), _)| tree[*node] == *choice) {
            features.iter_mut().zip(surplus).for_each(|(sum, part)| *sum += part);
        }
        Some(self.scaled(&features))
    }

    pub fn effect(&self, pick: usize) -> &[f32] {
        let width = self.units.len();
        &self.rows[self.row_of[pick] * width..][..width]
    }

    pub fn rows(&self) -> impl Iterator<Item = &[f32]> {
        self.rows.chunks_exact(self.units.len())
    }
}

/// The objective less the price of each shortfall.
pub(super) fn merit(features: &[f32], prices: &[f32]) -> f32 {
    let shortfall = |slack: f32| if slack < -1e-4 { SHORTFALL_STEP - slack } else { 0.0 };
    features[0] - features.iter().zip(prices).skip(1).map(|(&slack, price)| price * shortfall(slack)).sum::<f32>()
}

/// What tells two trees of equal merit apart.
pub(super) fn upkeep(points: usize, refunds: usize) -> f32 {
    POINT_COST * points as f32 + REFUND_COST * refunds as f32
}
