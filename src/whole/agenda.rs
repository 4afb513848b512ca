//! Which pass is worth its time next. Each has a promise, which its own results lower and the others' gains restore.

use std::time::{Duration, Instant};

use super::passes::{Finding, Pass, overlap};
use super::{Draft, Planner, weapon_sets};
use crate::bridge::character::OptionKind::*;
use crate::judge::{Playstyle, plans};
use crate::model::{Move, Result};

const LEAST_PROMISE: f64 = 0.003;
const LEAST_GAIN: f64 = 0.002;
/// Of its gain, what a pass is expected to give once more: a ranking, of which it takes a few rows, and a whole search.
const AGAIN: (f64, f64) = (0.45, 0.06);
/// Of its usual gain, what a pass gets back for each unit that another gains, and for running out of time.
const RESTORED: f64 = 0.25;
const UNFINISHED: f64 = 0.04;
/// What a pass gains beyond this is for meeting a floor, and opens nothing new to the others.
const LARGE_GAIN: f64 = 0.5;
/// A package's promise is a guess, and each that fails makes the others less likely.
const TRUST_IN_A_PACKAGE: f64 = 0.6;
/// A pass gets this many times its usual time, and more where the call has much: up to twice that.
const LEEWAY: f64 = 1.3;
const USUAL_TIME_S: f64 = 30.0;
/// Of its usual time, the least with which a pass is begun.
const LEAST_TIME: f64 = 0.45;
const FOR_A_NEW_CHARACTER: f64 = 3.0;
const MOST_TRADE_OFFS: usize = 2;

/// The state of a search, from which a later call can go on.
#[derive(Clone)]
pub struct Agenda {
    pub(super) best: Draft,
    /// Packages that gained more, and left something short.
    pub(super) trade_offs: Vec<Draft>,
    prospects: Vec<Prospect>,
}

#[derive(Clone)]
struct Prospect {
    pass: Pass,
    /// Our estimate of what it gives on a build that it has not seen, and in how many seconds on two cores.
    usual_gain: f64,
    seconds: f64,
    promise: f64,
    is_untried: bool,
}

impl Prospect {
    fn new((pass, usual_gain, seconds): (Pass, f64, f64)) -> Self {
        Self { pass, usual_gain, seconds, promise: usual_gain, is_untried: true }
    }
}

impl Agenda {
    pub(super) fn new(planner: &Planner, draft: Draft) -> Self {
        let mut usual = vec![
            (Pass::Tree, 0.3, 5.0),
            (Pass::Auras, 0.05, 1.1),
            (Pass::Affixes, 0.08, 2.2),
            (Pass::Rares, 0.1, 7.0),
            (Pass::Uniques, 0.08, 4.0),
            (Pass::UniqueJewels, 0.03, 2.0),
            (Pass::Anoint, 0.025, 1.2),
            (Pass::Timeless, 0.03, 3.0),
            (Pass::Mechanisms, 0.02, 1.0),
            (Pass::LowLife, 0.015, 1.5),
            (Pass::WeaponSet, 0.08, 3.5),
            (Pass::OtherWeapons, 0.3 * weapon_sets::share_of_the_other(&draft.revision), 7.0),
            (Pass::Reinforcement, 0.03, 5.0),
            (Pass::Options(Ascendancy), 0.03, 1.2),
            (Pass::Options(GemUpgrade), 0.05, 1.2),
            (Pass::Options(Jewel), 0.04, 1.5),
            (Pass::Options(JewelSetup), 0.06, 3.0),
            (Pass::Options(ClusterNotable), 0.015, 1.5),
            (Pass::Options(Flask), 0.03, 1.2),
            (Pass::Options(Implicit), 0.04, 2.0),
            (Pass::Options(Rune), 0.04, 1.2),
            (Pass::Options(Tattoo), 0.01, 1.5),
            (Pass::Options(Minion), 0.02, 1.0),
        ];
        for one in Playstyle::of(&draft.revision).damage.iter().filter(|one| one.dps > 0.0) {
            match usual.iter_mut().find(|(pass, ..)| matches!(pass, Pass::Link(group) if *group == one.skill.group)) {
                Some((_, gain, _)) => *gain += 0.2 * one.share,
                None => usual.push((Pass::Link(one.skill.group), 0.2 * one.share, 3.0)),
            }
        }
        if plans::needs_other_gear(&draft.anchor, &draft.revision) {
            usual.push((Pass::Rebuild, 3.0, 12.0));
        }
        // A new character's gear was chosen for a tree on loans, and that has just been searched again.
        for (pass, gain, _) in usual.iter_mut().filter(|_| planner.is_new) {
            *gain *= match pass {
                Pass::Rares => FOR_A_NEW_CHARACTER,
                Pass::Tree => 1.0 / FOR_A_NEW_CHARACTER,
                _ => 1.0,
            };
        }
        // A new character's flasks are chosen once, and the floors of its resistances then allow for them.
        usual.retain(|(pass, ..)| !(planner.is_new && matches!(pass, Pass::Options(Flask))));
        let prospects = usual.into_iter().map(Prospect::new).filter(|one| one.pass.is_open(planner, &draft)).collect();
        Self { best: draft, trade_offs: Vec::new(), prospects }
    }

    /// Those that are allowed and still promise something.
    fn due<'s>(&'s self, planner: &'s Planner) -> impl Iterator<Item = (usize, &'s Prospect)> {
        let is_due =
            |(_, one): &(usize, &Prospect)| one.promise >= LEAST_PROMISE && one.pass.is_open(planner, &self.best);
        self.prospects.iter().enumerate().filter(is_due)
    }

    /// The passes that there has been no time for.
    pub(super) fn untried(&self, planner: &Planner) -> Vec<String> {
        let is_news = |one: &&Prospect| one.is_untried && !matches!(one.pass, Pass::Package(_) | Pass::Reinforcement);
        self.due(planner).map(|(_, one)| one).filter(is_news).map(|one| one.pass.name()).collect()
    }

    pub(super) fn is_exhausted(&self, planner: &Planner) -> bool {
        self.due(planner).next().is_none()
    }

    /// The pass that promises the most for each second, of those that fit. The tree's search can stop at any time.
    fn next(&self, planner: &Planner, left: f64) -> Option<usize> {
        let least = |one: &Prospect| if matches!(one.pass, Pass::Tree) { 1.0 } else { LEAST_TIME * one.seconds };
        let is_first = self.prospects.iter().all(|one| one.is_untried);
        let fits = |(_, one): &(usize, &Prospect)| left >= least(one) || is_first;
        let rate = |one: &Prospect| one.promise / one.seconds * (left / one.seconds).min(1.0);
        self.due(planner).filter(fits).max_by(|a, b| rate(a.1).total_cmp(&rate(b.1))).map(|one| one.0)
    }

    /// It plans for all of the `time`, and stops after the pass with which it reaches `pause`.
    pub(super) async fn work(&mut self, planner: &Planner<'_>, time: Duration, pause: Duration) -> Result<()> {
        let (began, leeway) = (Instant::now(), LEEWAY * (time.as_secs_f64() / USUAL_TIME_S).sqrt().clamp(1.0, 2.0));
        loop {
            planner.study.job.go_ahead()?;
            let (spent, left) = (began.elapsed(), time.saturating_sub(began.elapsed()).as_secs_f64());
            let Some(at) = self.next(planner, left).filter(|_| spent <= pause) else { return Ok(()) };
            let (pass, seconds) = (self.prospects[at].pass.clone(), (self.prospects[at].seconds * leeway).min(left));
            let (done, total) = (spent.min(time).as_millis() as u64, time.as_millis() as u64);
            planner.study.timed.report(&format!("Trying {}", pass.name()), done, total);
            let found = pass.run(planner, &self.best, Duration::from_secs_f64(seconds)).await?;
            let (took, is_cut_short) = ((began.elapsed() - spent).as_secs_f64(), found.is_cut_short);
            let gain = self.take(planner, at, found, took)?;
            tracing::debug!(pass = pass.name(), took, gain, is_cut_short, "pass");
        }
    }

    /// Returns the gain.
    fn take(&mut self, planner: &Planner, at: usize, found: Finding, took: f64) -> Result<f64> {
        let (mut own, mut gain, mut made) = (self.prospects.remove(at), 0.0, Move::default());
        let is_a_package = matches!(own.pass, Pass::Package(_));
        if let Some(next) = found.draft
            && let Some((more, is_safe)) = planner.compare(&self.best, &next)?
        {
            let spends_points = planner.free_points(&self.best) > planner.free_points(&next) && more >= 0.0;
            if is_safe && (more >= LEAST_GAIN || spends_points) {
                let is_new = |change: &&Move| self.best.history.iter().all(|old| old.edits != change.edits);
                made = Move::joined(next.history.iter().filter(is_new));
                (self.best, gain) = (next, more);
            } else if is_a_package && more > 0.0 {
                self.trade_offs.insert(0, next);
                self.trade_offs.truncate(MOST_TRADE_OFFS);
            }
        }

        let is_stale = |change: &Move| overlap(change, &made);
        self.prospects.retain(|one| !matches!(&one.pass, Pass::Package(package) if is_stale(&package.change)));
        for other in &mut self.prospects {
            other.promise = match other.pass {
                Pass::Package(_) if is_a_package && gain == 0.0 => TRUST_IN_A_PACKAGE * other.promise,
                Pass::Package(_) => other.promise,
                _ => other
                    .promise
                    .max((other.promise + RESTORED * other.usual_gain * gain.min(LARGE_GAIN)).min(other.usual_gain)),
            };
        }
        for package in found.packages.into_iter().filter(|package| !is_stale(&package.change)) {
            let is_same =
                |one: &Prospect| matches!(&one.pass, Pass::Package(old) if old.change.id == package.change.id);
            if !self.prospects.iter().any(is_same) {
                let (promise, seconds) = (TRUST_IN_A_PACKAGE * package.promise, package.seconds());
                self.prospects.push(Prospect::new((Pass::Package(package.into()), promise, seconds)));
            }
        }

        let unfinished = if found.is_cut_short { UNFINISHED * own.promise.min(own.usual_gain) } else { 0.0 };
        let is_whole = matches!(
            own.pass,
            Pass::Link(_) | Pass::Auras | Pass::Tree | Pass::Rares | Pass::WeaponSet | Pass::OtherWeapons
        );
        own.promise = (if is_whole { AGAIN.1 } else { AGAIN.0 } * gain.min(2.0 * own.usual_gain)).max(unfinished);
        // A search that ran out of time needs more, but the tree's always does.
        own.seconds = if matches!(own.pass, Pass::Tree) { own.seconds } else { took.max(own.seconds / 2.0) };
        // A package that has been tried stays as a note of that, so that no later pass brings it back.
        if is_a_package || matches!(own.pass, Pass::Rebuild) {
            (own.promise, own.usual_gain) = (0.0, 0.0);
        }
        self.prospects.push(Prospect { is_untried: false, ..own });
        Ok(gain)
    }
}
