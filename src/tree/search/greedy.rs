//! The plain method that the optimiser is measured against: add the path with the best gain for each point,
//! and never take one back.

use rand::SeedableRng;
use rand::rngs::Xoshiro256PlusPlus as Random;

use super::Search;
use super::model::merit;
use super::walk::Walk;
use crate::model::Result;

/// A point's worth of shortfall weighs as much as this many points' worth of the objective.
const SHORTFALL_PRICE: f32 = 3.0;
const LONGEST_PATH: usize = 12;
/// Readings that are taken again after each path.
const READINGS: usize = 80;

impl Search<'_> {
    /// If no tree on the way meets the limits, the last is the result: one that comes nearer leaves points unspent.
    pub(super) fn add_greedily(&mut self) -> Result<()> {
        self.add_paths()?;
        if self.records.last().is_some_and(|best| !self.meets_limits(best)) {
            self.records = vec![self.centre.clone()];
        }
        Ok(())
    }

    fn add_paths(&mut self) -> Result<()> {
        let (random, mut banned) = (&mut Random::seed_from_u64(0), Vec::new());
        loop {
            let free = self.board.capacity.saturating_sub(self.board.members(&self.centre.tree).count());
            if free == 0 {
                return Ok(());
            }
            let radius = free.min(LONGEST_PATH);
            self.survey.centre_on(&self.centre, &mut self.meter)?;
            self.survey.explore(usize::MAX, radius, &mut self.meter)?;
            self.survey.review(READINGS, 1, &self.interest, &mut self.meter)?;
            let mut model = self.survey.model(&self.centre);
            model.frozen.extend(&banned);
            let prices: Vec<_> = model.fines.iter().map(|fine| fine.min(SHORTFALL_PRICE)).collect();
            let is_short = |feature: usize| model.origin[feature] < 0.0;
            let mut weights: Vec<_> = (0..prices.len()).map(|f| if is_short(f) { prices[f] } else { 0.0 }).collect();
            weights[0] = 1.0;

            let mut walk = Walk::new(self.board, &model, &model.centre, &model.origin);
            walk.look_around(&weights, 0.0, f32::MAX, radius, random);
            let (held, before) = (walk.members.len(), merit(&walk.features, &prices));
            let mut rates = Vec::new();
            for lead in walk.leads.clone() {
                if walk.follow(lead) && self.board.keeps_distances(&walk.tree) {
                    rates.push(((merit(&walk.features, &prices) - before) / (walk.members.len() - held) as f32, lead));
                }
                walk.take_back();
            }
            rates.sort_by(|a, b| b.0.total_cmp(&a.0));
            let Some(&(best_rate, lead)) = rates.first().filter(|best| best.0 > 0.0) else { return Ok(()) };
            self.interest.fill(0.0);
            rates.iter().for_each(|(rate, lead)| self.interest[lead.pick] = (rate / best_rate).max(0.0).powi(2));
            walk.follow(lead);
            match self.judge(vec![walk.tree])?.pop().flatten() {
                // Nothing that it adds later may be able to mend a limit that must hold.
                Some(next) if self.standing(&next).0 < self.standing(&self.centre).0 => {
                    banned.push(self.board.picks[lead.pick].node);
                }
                Some(next) => self.centre = next,
                None => return Ok(()),
            }
        }
    }
}
