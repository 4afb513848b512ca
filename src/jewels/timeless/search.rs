//! Lets PoB calculate the seeds that the model likes, and corrects the model of each socket by what PoB finds.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};

use indexmap::IndexSet;

use super::model::{Failing, Model, PRICE_OF_A_POINT, SeedPlan};
use super::table::Table;
use super::weights::Weights;
use crate::bridge::jewels::{Jewel, Site, Worn};
use crate::evaluate::{Outcome, Study};
use crate::judge::{Depth, Features, Judge};
use crate::model::{Error, Metric, Result, Tweak, Variant, rounded};
use crate::search::Estimator;

/// How many places PoB calculates at first, within the free points and beyond them, besides those with a keystone.
const FIRST_ROUND: (usize, usize) = (20, 6);
/// The same for seeds, in each later round.
const ROUNDS: [(usize, usize); 3] = [(9, 4), (7, 2), (6, 0)];
/// In so many sockets, the notables that more points would reach are weighed.
const SITES_EXPLORED: usize = 3;
/// Until the last round, so that one socket's hopeful estimates do not take a whole round.
const MOST_OF_A_PLACE: usize = 3;
const JEWEL_VARIANTS: usize = 2;

/// A jewel with a conqueror, in a socket. Indexes into the search's lists.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Place {
    pub site: usize,
    pub jewel: usize,
    pub conqueror: usize,
}

/// What PoB made of a plan.
pub struct Trial {
    pub place: Place,
    pub plan: SeedPlan,
    pub features: Features,
    pub devotion: f64,
}

#[derive(PartialEq, Eq, Hash)]
struct Scan {
    site: usize,
    jewel: usize,
    points: usize,
    failing: Failing,
    is_devout: bool,
}

pub struct SeedSearch<'a> {
    pub study: &'a Study<'a>,
    pub judge: &'a Judge,
    pub devotion: Metric,
    pub weights: Weights<'a>,
    pub jewels: &'a [(&'a Jewel, Table)],
    pub sites: &'a [Site],
    pub worn: &'a [Worn],
    pub seed: Option<u32>,
    pub free_points: usize,
    pub max_points: usize,
    pub trials: Vec<Trial>,
    pub untried: usize,
    pub failures: Vec<String>,
}

impl<'a> SeedSearch<'a> {
    pub fn model(&self, jewel: usize, devotion: f64) -> Model<'_> {
        let (jewel, table) = &self.jewels[jewel];
        Model::new(jewel, table, &self.weights, devotion)
    }

    pub fn points(&self, place: Place, plan: &SeedPlan) -> usize {
        self.sites[place.site].path.len() + plan.extra.len()
    }

    pub fn merit(&self, place: Place, plan: &SeedPlan, features: &Features) -> f64 {
        self.judge.weigh(features).strict_merit()
            - PRICE_OF_A_POINT * self.points(place, plan) as f64
            - f64::from(self.changes_keystone(place))
    }

    /// Whether the guards forbid a place.
    pub fn changes_keystone(&self, place: Place) -> bool {
        self.judge.is_guarded() && !self.keystone_changes(place).is_empty()
    }

    /// How many passives besides the way to the socket a plan may take: with the free points, or with more.
    fn budget(&self, site: usize, overspend: bool) -> Option<usize> {
        let way = self.sites[site].path.len();
        if overspend {
            (self.max_points.max(way) > self.free_points).then(|| self.max_points.saturating_sub(way))
        } else {
            self.free_points.checked_sub(way).map(|left| left.min(self.max_points.saturating_sub(way)))
        }
    }

    /// The jewel's own two modifiers: the best by their weights, and of equal ones those that are worn.
    pub fn variants(&self, jewel: usize) -> Vec<String> {
        let mut variants: Vec<_> = self.jewels[jewel].0.variants.iter().collect();
        variants.sort_by_key(|variant| {
            let is_worn = self.worn.iter().any(|worn| worn.text.contains(&variant.text));
            Reverse((rounded(self.weights.variant(&variant.text)), is_worn))
        });
        variants.into_iter().take(JEWEL_VARIANTS).map(|variant| variant.name.clone()).collect()
    }

    pub fn tweak(&self, place: Place, plan: &SeedPlan) -> Tweak {
        let (jewel, site) = (self.jewels[place.jewel].0, &self.sites[place.site]);
        Tweak::Timeless {
            socket: site.socket,
            conqueror: jewel.conquerors[place.conqueror].name.clone(),
            seed: jewel.seed(plan.position),
            variants: self.variants(place.jewel),
            take: [&site.path[..], &plan.extra].concat(),
            displaced_to: site.displaced_to,
        }
    }

    /// The conqueror matters only where a keystone is allocated. The worn one comes first, so that it wins ties.
    fn places(&self) -> Vec<Place> {
        let mut places = Vec::new();
        for (site, details) in self.sites.iter().enumerate() {
            for (jewel, (Jewel { conquerors, .. }, _)) in self.jewels.iter().enumerate() {
                let mut order: Vec<_> = (0..conquerors.len()).collect();
                order.sort_by_key(|&index| self.worn.iter().all(|worn| worn.conqueror != conquerors[index].name));
                order.truncate(if details.keystones.is_empty() { 1 } else { usize::MAX });
                places.extend(order.into_iter().map(|conqueror| Place { site, jewel, conqueror }));
            }
        }

        places
    }

    async fn plans<'s>(&self, scans: &'s mut HashMap<Scan, Vec<SeedPlan>>, scan: Scan) -> Result<&'s [SeedPlan]> {
        tokio::task::yield_now().await;
        if self.study.job.is_cancelled() {
            return Err(Error::cancelled());
        }
        Ok(scans.entry(scan).or_insert_with_key(|&Scan { site, jewel, points, failing, is_devout }| {
            let (model, site) = (self.model(jewel, if is_devout { f64::MAX } else { 0.0 }), &self.sites[site]);
            match self.seed.and_then(|seed| self.jewels[jewel].0.position(seed)) {
                Some(position) => vec![model.plan(site, position, points, failing)],
                None => model.best(site, points, failing),
            }
        }))
    }

    async fn calculate(&mut self, plans: Vec<(Place, SeedPlan)>, share: f64) -> Result<()> {
        let variants: Vec<_> =
            plans.iter().map(|(place, plan)| Variant::Probe(vec![self.tweak(*place, plan)])).collect();
        let outcomes = self.study.estimate(self.judge, Depth::Character, &variants, share).await?;
        for ((place, plan), outcome) in plans.into_iter().zip(outcomes) {
            if let Some(values) = outcome.values() {
                let (features, devotion) = (self.judge.features(values), values[self.devotion.index()]);
                self.trials.push(Trial { place, plan, features, devotion });
            } else if let Outcome::Failed(reason) = outcome {
                self.failures.push(reason);
            } else {
                self.untried += 1;
            }
        }
        Ok(())
    }

    /// Calculates the best seed of each place that has a chance, to learn what is the same for all its seeds.
    async fn calibrate(&mut self, places: &[Place], scans: &mut HashMap<Scan, Vec<SeedPlan>>) -> Result<()> {
        let mut plans = Vec::new();
        for &place @ Place { site, jewel, .. } in places {
            let scan = Scan { site, jewel, points: 0, failing: Failing::default(), is_devout: true };
            plans.extend(self.plans(scans, scan).await?.first().map(|plan| (place, plan.clone())));
        }
        plans.sort_by_key(|(place, plan)| Reverse(rounded(self.gain(*place, plan))));
        let (within, beyond): (Vec<_>, Vec<_>) =
            plans.into_iter().partition(|(place, plan)| self.points(*place, plan) <= self.free_points);
        // The model knows nothing of keystones, nor of what a displaced jewel gave.
        let mut seen = HashSet::new();
        let is_unknown = |(place, _): &(Place, SeedPlan)| {
            let site = &self.sites[place.site];
            let is_worn = self.worn.iter().any(|worn| worn.jewel == self.jewels[place.jewel].0.name);
            seen.insert((place.site, is_worn)) || !site.keystones.is_empty()
        };
        let (unknown, others): (Vec<_>, Vec<_>) = within.into_iter().partition(is_unknown);
        let few = |count| if self.seed.is_some() || self.sites.len() == 1 { usize::MAX } else { count };
        let likely = others.into_iter().take(few(FIRST_ROUND.0)).chain(beyond.into_iter().take(few(FIRST_ROUND.1)));
        self.calculate(unknown.into_iter().chain(likely).collect(), 0.5).await
    }

    pub async fn run(&mut self) -> Result<()> {
        let (sites, places, mut scans) = (self.sites, self.places(), HashMap::new());
        self.weights.weigh_notables(sites.iter().flat_map(|site| &site.held)).await?;
        self.calibrate(&places, &mut scans).await?;

        let mut explored = IndexSet::new();
        for overspend in [false, true] {
            let hopes = self.most_hopeful(&places, &mut scans, overspend, 1).await?;
            let can_spend = |site: &usize| self.budget(*site, overspend).is_some_and(|points| points > 0);
            explored.extend(hopes.iter().map(|(place, _)| place.site).filter(can_spend));
        }
        self.weights.weigh_notables(explored.iter().take(SITES_EXPLORED).flat_map(|&site| &sites[site].open)).await?;
        scans.retain(|scan, _| scan.points == 0);

        for (round, (within, beyond)) in ROUNDS.into_iter().enumerate() {
            let most = if round + 1 == ROUNDS.len() { usize::MAX } else { MOST_OF_A_PLACE };
            let mut next = self.most_hopeful(&places, &mut scans, false, most).await?;
            next.truncate(within);
            if beyond > 0 {
                next.extend(self.most_hopeful(&places, &mut scans, true, most).await?.into_iter().take(beyond));
            }
            self.calculate(next, 0.3).await?;
        }
        Ok(())
    }

    /// The model's score of a plan, over that of the socket's passives as they are, less the price of the way there.
    fn gain(&self, place: Place, plan: &SeedPlan) -> f64 {
        let held = self.sites[place.site].held.iter().filter(|passive| passive.allocated);
        let price = PRICE_OF_A_POINT * self.points(place, plan) as f64;
        plan.estimate.objective()
            - held.map(|passive| self.weights.passive(passive.id).objective()).sum::<f64>()
            - price
    }

    /// Untried plans, best first, each estimate corrected by the model's error on the best trial of its place.
    async fn most_hopeful(
        &self,
        places: &[Place],
        scans: &mut HashMap<Scan, Vec<SeedPlan>>,
        overspend: bool,
        most_of_a_place: usize,
    ) -> Result<Vec<(Place, SeedPlan)>> {
        let mut hopes = Vec::new();
        for &place in places {
            let trials: Vec<_> = self.trials.iter().filter(|trial| trial.place == place).collect();
            let best = trials.iter().max_by_key(|trial| rounded(self.judge.weigh(&trial.features).strict_merit()));
            let (Some(best), Some(points)) = (best, self.budget(place.site, overspend)) else { continue };
            let error = best.features.clone() - &best.plan.estimate;
            let mut lines = self.jewels[place.jewel].0.effects.iter().flat_map(|effect| &effect.lines);
            let is_devout = lines.all(|line| line.devotion <= best.devotion);
            let mut seen: HashSet<_> =
                trials.iter().map(|trial| (trial.plan.position, trial.plan.extra.clone())).collect();
            let mut own = Vec::new();
            for failing in [Failing::default(), Failing::of(&trials[0].features), Failing::of(&best.features)] {
                let scan = Scan { site: place.site, jewel: place.jewel, points, failing, is_devout };
                for plan in self.plans(scans, scan).await? {
                    let is_wanted = overspend == (self.points(place, plan) > self.free_points);
                    if is_wanted && seen.insert((plan.position, plan.extra.clone())) {
                        own.push((
                            rounded(self.merit(place, plan, &(plan.estimate.clone() + &error))),
                            place,
                            plan.clone(),
                        ));
                    }
                }
            }
            own.sort_by_key(|hope| Reverse(hope.0));
            hopes.extend(own.into_iter().take(most_of_a_place));
        }
        hopes.sort_by_key(|hope| Reverse(hope.0));
        // Conquerors whose keystones measure alike would fill the round with one seed.
        let mut seen = HashSet::new();
        hopes.retain(|(_, place, plan)| seen.insert((place.site, place.jewel, plan.position)));
        Ok(hopes.into_iter().map(|(_, place, plan)| (place, plan)).collect())
    }
}
