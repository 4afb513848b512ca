//! The only code that says whether a change is better, and whether it is safe to follow. It is plain Rust over PoB's
//! numbers. `docs/judge.md` has the promise, and `docs/playstyle.md` what it starts from.

mod aim;
pub mod anchor;
mod concerns;
mod holdings;
pub mod plans;
mod playstyle;
mod prized;
mod quantity;
mod standing;
#[cfg(test)]
mod tests;
mod verdict;
mod words;

pub use self::aim::{Aim, Goal, Mending};
use self::aim::{Objective, Term};
pub use self::concerns::USUAL_CAP;
use self::concerns::{Class, Concern};
pub use self::holdings::Holding;
pub use self::playstyle::*;
pub use self::prized::{RECOVERY, is_a_protection};
use self::quantity::Quantity;
use self::standing::is_under;
pub use self::standing::{Duty, Features, Limit, POINTS, Standing};
pub use self::verdict::{Breach, Finding, Topic, Verdict};
use crate::model::step::Anchor;
use crate::model::{Metric, Metrics, Part, Profile, Readout, Result, Stats, split_metric};

const MOST_TARGETS: usize = 64;

/// How much is calculated. Each skill costs a calculation of its own, and survival adds about half of one.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Depth {
    /// The objective, the damage skills and the requirements.
    Offence,
    /// The defences too.
    Character,
    /// Every other skill too.
    Everything,
}

#[derive(Clone)]
pub struct Judge {
    metrics: Metrics,
    depths: Vec<Depth>,
    /// The build's own values. They also stand in for whatever was not measured.
    now: Vec<f64>,
    objective: Objective,
    rules: Vec<Rule>,
    /// What a search steers by.
    limits: Vec<Limit>,
    holdings: Vec<Holding>,
    free_points: u32,
    is_guarded: bool,
    /// What would be guarded, if PoB gave a number for it.
    pub unguarded: Vec<String>,
}

/// A floor under a quantity.
#[derive(Clone)]
struct Rule {
    concern: Concern,
    quantity: Quantity<Metric>,
    floor: f64,
    duty: Duty,
}

impl Judge {
    /// `profile` is needed only if `aim.keep` names something.
    pub fn new(aim: &Aim, build: &Readout, anchor: &Anchor, profile: Option<&Profile>) -> Result<Self> {
        if aim.weights.len().max(aim.targets.len()).max(aim.keep.len()) > MOST_TARGETS {
            refuse!("`weights`, `targets` and `keep` take at most {MOST_TARGETS} each.");
        }
        let (style, mut metrics) = (Playstyle::of(build), Metrics::default());
        let (holdings, kept_stats) = holdings::read(&aim.keep, build, &style, profile)?;
        let points = &build.summary.points;
        let mut judge = Self {
            objective: Objective::new(aim, build, &style, anchor, &mut metrics)?,
            metrics,
            depths: Vec::new(),
            now: Vec::new(),
            rules: Vec::new(),
            limits: Vec::new(),
            holdings,
            free_points: u32::try_from(points.available - points.used).unwrap_or_default(),
            is_guarded: aim.guards != Some(false),
            unguarded: concerns::lacking(build),
        };
        let mut concerns = concerns::of(build, &style);
        if let Some(group) = aim.replaced_group {
            concerns::replace_skill(&mut concerns, build, group);
        }
        concerns.extend(kept_stats.iter().map(|metric| Concern::kept(metric)));
        concerns.extend(aim.keeps_damage.then(|| Concern::kept_damage(aim::damage(build, &style, anchor))));
        for (name, &least) in &aim.targets {
            // PoB leaves out what a build has none of, which another build's guards may still ask for.
            let name = if concerns.iter().any(|one| one.name == *name) { name } else { build.metric_name(name)? };
            let replaced = concerns.extract_if(.., |concern| concern.name == name).next();
            judge.aim_at(Concern::target(name, replaced), least, build);
        }
        aim.capped.iter().for_each(|kind| judge.aim_at(Concern::capped(kind), 0.0, build));
        for concern in concerns {
            judge.guard(concern, aim, build, anchor);
        }
        judge.settle(build, &style, aim);
        Ok(judge)
    }

    /// For a change that the player has made, or that is made to them.
    pub fn usual(build: &Readout) -> Self {
        Self::new(&Aim::default(), build, &Anchor::default(), None).expect("the default aim is valid")
    }

    fn add(&mut self, concern: Concern, floor: f64, duty: Duty) {
        let quantity = concern.quantity.indexed(&mut self.metrics);
        self.rules.push(Rule { concern, quantity, floor, duty });
    }

    /// A target that is met is never broken. One that is not may not move further off.
    fn aim_at(&mut self, concern: Concern, least: f64, build: &Readout) {
        let now = concern.quantity.of(&build.stats);
        if now < least {
            self.add(Concern { steers: true, ..concern.clone() }, least, Duty::Target);
        }
        self.add(Concern { steers: now >= least, ..concern }, least.min(now), Duty::Must);
    }

    fn guard(&mut self, mut concern: Concern, aim: &Aim, build: &Readout, anchor: &Anchor) {
        let now = concern.quantity.of(&build.stats);
        let is_binding = concern.class == Class::Requirement || (concern.class == Class::Guard && self.is_guarded);
        if let Some(least) = aim.mending.least(&concern, anchor).filter(|&least| is_binding && is_under(now, least)) {
            return self.aim_at(Concern { depth: Depth::Offence, ..concern }, least, build);
        }
        let as_loaded = anchor.floors.get(&concern.name).copied();
        let own = concern.floor(now).filter(|_| !aim.redoes || concern.class != Class::Guard);
        // What is under its floor already may not get worse.
        let Some(floor) = own.into_iter().chain(as_loaded).reduce(f64::max).map(|floor| floor.min(now)) else { return };
        if !is_binding {
            (concern.depth, concern.steers) = (Depth::Everything, false);
        }
        self.add(concern, floor, if is_binding { Duty::Must } else { Duty::Report });
    }

    /// Works out the limits, and how deep each metric lies.
    fn settle(&mut self, build: &Readout, style: &Playstyle, aim: &Aim) {
        for rule in self.rules.iter().filter(|rule| rule.concern.steers) {
            self.limits.extend(standing::limits(rule, &build.stats, &mut self.metrics));
        }
        if self.objective.weighs_survival(&self.metrics) || self.limits.iter().any(Limit::is_of_survival) {
            self.limits.extend(standing::cliffs(&self.rules, &build.stats, &mut self.metrics));
        }
        self.now = self.read(&build.stats);
        self.depths = vec![Depth::Everything; self.now.len()];
        let scanned = style.damage.iter().map(|one| one.skill).chain(build.skills.iter().filter(|skill| skill.is_main));
        let scanned: Vec<_> = scanned.map(|skill| skill.label.as_str()).chain(aim.skill.as_deref()).collect();
        let of_rules = self.rules.iter().map(|rule| (&rule.quantity, rule.concern.depth));
        for (quantity, depth) in of_rules.chain(self.limits.iter().map(|limit| (&limit.quantity, limit.depth))) {
            quantity.visit(&mut |&metric| {
                if split_metric(self.metrics.name(metric)).is_none_or(|(label, _)| scanned.contains(&label)) {
                    self.depths[metric.index()] = self.depths[metric.index()].min(depth);
                }
            });
        }
        for Term { quantity, .. } in &self.objective.terms {
            quantity.visit(&mut |metric| self.depths[metric.index()] = Depth::Offence);
        }
        self.objective.start_at(&self.now);
    }

    /// The same judge for a long search, which calculates only the skills that its objective or a target needs. The
    /// others are checked on what it proposes, and `widen` brings back one that suffers.
    pub fn focused(&self, build: &Readout) -> Self {
        let skill_of = |metric: &Metric| split_metric(self.metrics.name(*metric)).map(|(label, _)| label);
        let mut needed = vec![build.skill_as_saved().map(|skill| skill.label.as_str()), None];
        let targets = self.limits.iter().filter(|limit| limit.duty == Duty::Target).map(|limit| &limit.quantity);
        for quantity in self.objective.terms.iter().map(|term| &term.quantity).chain(targets) {
            quantity.visit(&mut |metric| needed.push(skill_of(metric)));
        }
        let mut judge = self.clone();
        for (metric, _) in self.metrics.iter().filter(|(metric, _)| !needed.contains(&skill_of(metric))) {
            judge.depths[metric.index()] = Depth::Everything;
        }
        judge
    }

    /// The same judge, with so many passive points to spend.
    #[must_use]
    pub fn spending(self, points: i32) -> Self {
        Self { free_points: u32::try_from(points).unwrap_or_default(), ..self }
    }

    /// The floors whose quantities are lower in `after` than in `before`.
    pub fn falling(&self, before: &[f64], after: &[f64]) -> Vec<String> {
        let falls = |rule: &&Rule| is_under(rule.quantity.at(after), rule.quantity.at(before));
        self.rules.iter().filter(falls).map(|rule| rule.concern.name.clone()).collect()
    }

    /// Has a metric measured that no rule reads.
    pub fn watch(&mut self, name: &str, build: &Readout) -> Metric {
        let metric = self.metrics.add(name);
        self.now = self.read(&build.stats);
        self.depths.resize(self.now.len(), Depth::Offence);
        self.depths[metric.index()] = Depth::Offence;
        metric
    }

    /// The same judge, with the shown metric measured at any depth. A search leaves out Full DPS, which is slow.
    pub fn showing(&self) -> Self {
        let mut judge = self.clone();
        judge.depths[self.objective.shown.index()] = Depth::Offence;
        judge
    }

    /// The names of those that the build does not meet yet.
    pub fn targets(&self) -> impl Iterator<Item = &str> {
        self.rules.iter().filter(|rule| rule.duty == Duty::Target).map(|rule| rule.concern.name.as_str())
    }

    /// If a search at `depth` could see none of the floors that a verdict breaks, has it steer by them from now on.
    pub fn widen(&mut self, verdict: &Verdict, depth: Depth, build: &Readout) -> bool {
        let broken = || verdict.breaches.iter().filter_map(Breach::floor).map(|finding| finding.rule);
        let is_seen = |rule: &Rule| {
            let mut is_measured = true;
            rule.quantity.visit(&mut |metric| is_measured &= self.depths[metric.index()] <= depth);
            is_measured && rule.concern.steers
        };
        let is_news = broken().count() > 0 && !broken().any(|rule| is_seen(&self.rules[rule]));
        for index in broken().filter(|_| is_news) {
            let rule = &mut self.rules[index];
            if !std::mem::replace(&mut rule.concern.steers, true) {
                let (mut known, quantity) = (self.metrics.clone(), &rule.quantity);
                let limit = standing::limits(rule, &build.stats, &mut known).swap_remove(0);
                self.limits.push(Limit { quantity: quantity.clone(), padding: None, ..limit });
            }
            rule.quantity.visit(&mut |metric| self.depths[metric.index()] = Depth::Offence);
        }
        is_news
    }

    /// The same judge, with the guards' losses weighed against the objective. Coming nearest to guards that cannot
    /// all hold would otherwise be worth any loss.
    pub fn relaxed(&self) -> Self {
        let mut judge = self.clone();
        judge.limits.iter_mut().filter(|limit| limit.is_guard).for_each(|limit| limit.duty = Duty::Priced);
        judge
    }

    /// What must be calculated at this depth.
    pub fn metrics(&self, depth: Depth) -> impl Iterator<Item = (Metric, &str)> {
        self.metrics.iter().filter(move |(metric, _)| self.depths[metric.index()] <= depth)
    }

    /// Of a whole build, whose skills may no longer be there.
    pub fn read(&self, stats: &Stats) -> Vec<f64> {
        self.metrics.iter().map(|(_, name)| crate::model::stat(stats, name)).collect()
    }

    pub fn now(&self) -> &[f64] {
        &self.now
    }

    pub fn is_guarded(&self) -> bool {
        self.is_guarded
    }

    pub fn free_points(&self) -> u32 {
        self.free_points
    }

    /// The objective's gain over the build as it is: about 0.01 for 1% better.
    pub fn gain(&self, values: &[f64]) -> f64 {
        aim::score(&self.objective.terms, values)
    }

    /// The same for damage and defence in equal parts, which tells apart what the objective does not.
    pub fn balance(&self, values: &[f64]) -> f64 {
        aim::score(&self.objective.balance, values)
    }

    /// The metric whose figures stand as `before` and `after`.
    pub fn shown(&self) -> &str {
        self.metrics.name(self.objective.shown)
    }

    pub fn shown_value(&self, values: &[f64]) -> f64 {
        values[self.objective.shown.index()]
    }

    /// Such as `DPS`, `defence` or `overall damage`.
    pub fn label(&self) -> &str {
        &self.objective.label
    }

    /// Such as `least ManaCost` or `damage (73% Fire Trap, 27% Righteous Fire)`.
    pub fn label_in_full(&self) -> &str {
        &self.objective.in_full
    }

    /// Of the shown metric if that is the objective, and otherwise the objective's.
    pub fn gain_percent(&self, values: &[f64]) -> Option<f64> {
        self.objective.gain_percent(&self.now, values)
    }

    /// Why no move may take this away, if none may.
    pub fn holding(&self, part: &Part) -> Option<&Holding> {
        self.holdings.iter().find(|holding| holding.part == *part && (self.is_guarded || !holding.is_guard()))
    }

    /// The guards that are plain metrics, in the form of `targets`.
    pub fn guards(&self) -> impl Iterator<Item = (&str, f64)> {
        let is_guard = |rule: &&Rule| rule.duty == Duty::Must && rule.concern.class != Class::Requirement;
        let guards =
            self.rules.iter().filter(is_guard).filter(|rule| rule.concern.steers && rule.concern.is_a_target());
        guards.map(|rule| (rule.concern.name.as_str(), rule.floor))
    }
}
