//! Puts the parts of a large change in the order to act: by gain for the cost, with the build playable after each step.

use super::Estimator;
use crate::evaluate::{Outcome, Study};
use crate::judge::{Breach, Depth, Judge, Topic, Verdict};
use crate::model::{Move, Result, Variant, rounded};

/// A part that gains less is there to make up for another.
const LEAST_GAIN: f64 = 0.002;
/// A step that leaves a guard short until a later one counts for this share of its gain.
const FOR_A_DIP: f64 = 0.5;

/// Some parts on top of the steps before, as a real edit gives them.
pub struct Stride {
    pub parts: Vec<usize>,
    pub before: Vec<f64>,
    pub after: Vec<f64>,
    /// On all that has changed so far.
    pub verdict: Verdict,
}

/// The parts of each step. `outcomes` are those of each part alone; one that has none counts for nothing.
pub fn bundles(judge: &Judge, parts: &[Move], outcomes: &[Outcome], costs: &[f64]) -> Vec<Vec<usize>> {
    let values = |part: usize| outcomes.get(part).and_then(Outcome::values).unwrap_or(judge.now());
    let effect = |part| values(part).iter().zip(judge.now()).map(|(after, now)| after - now).collect();
    let gains = (0..parts.len()).map(|part| judge.standing(values(part)).worth).collect();
    Sums { judge, parts, effects: (0..parts.len()).map(effect).collect(), gains, costs }.order()
}

/// Makes each step for real. `reached` has the values after the last, if they are known.
pub async fn confirm(
    study: &Study<'_>,
    judge: &Judge,
    parts: &[Move],
    bundles: &[Vec<usize>],
    reached: Option<&[f64]>,
) -> Result<Vec<Stride>> {
    let so_far = |count: usize| joined(parts, &bundles[..count].concat());
    let unknown = bundles.len().saturating_sub(reached.is_some().into());
    let variants: Vec<_> = (1..=unknown).map(|count| Variant::Edits(so_far(count).edits)).collect();
    let outcomes = study.calculate(judge, Depth::Everything, &variants, f64::INFINITY).await?;
    let (mut strides, mut pending, mut before) = (Vec::new(), Vec::new(), judge.now());
    for (count, (bundle, values)) in
        (1..).zip(bundles.iter().zip(outcomes.iter().map(Outcome::values).chain([reached])))
    {
        pending.extend(bundle);
        let Some(after) = values else { continue };
        let verdict = judge.verdict(after, &so_far(count));
        // One that cannot stand after all is taken together with the next.
        if is_playable(&verdict) || count == bundles.len() {
            let parts = std::mem::take(&mut pending);
            strides.push(Stride { parts, before: before.to_vec(), after: after.to_vec(), verdict });
            before = after;
        }
    }
    Ok(strides)
}

impl Stride {
    /// Its places, such as `Helmet, Boots`, and what happens there.
    pub fn in_words(&self, parts: &[Move]) -> (String, String) {
        let own = || self.parts.iter().map(|&part| &parts[part]);
        let places: indexmap::IndexSet<_> = own().map(|part| part.name.as_str()).collect();
        let said = |part: &Move| match (places.len(), part.details.stats.clone().unwrap_or_default()) {
            (1, words) => words,
            (_, words) => format!("{}: {words}", part.name),
        };
        let changes = own().map(said).collect::<Vec<_>>().join(". ");
        (Vec::from_iter(places).join(", "), changes)
    }

    pub fn gain_percent(&self, judge: &Judge) -> f64 {
        (judge.gain(&self.after) - judge.gain(&self.before)).exp_m1() * 100.0
    }
}

/// The parts, each measured alone on the start, with their effects taken to add up.
struct Sums<'a> {
    judge: &'a Judge,
    parts: &'a [Move],
    effects: Vec<Vec<f64>>,
    gains: Vec<f64>,
    costs: &'a [f64],
}

/// Whether a player could stop there for a while.
pub fn is_playable(verdict: &Verdict) -> bool {
    let is_urgent = |breach: &Breach| match breach.floor() {
        Some(finding) => matches!(finding.topic, Topic::Resistance(kind) if kind != "Chaos"),
        None => true,
    };
    !verdict.is_unplayable() && !verdict.breaches.iter().any(is_urgent)
}

pub fn joined(parts: &[Move], chosen: &[usize]) -> Move {
    Move::joined(chosen.iter().map(|&part| &parts[part]))
}

impl Sums<'_> {
    fn verdict(&self, chosen: &[usize]) -> Verdict {
        let (mut values, mut change) = (self.judge.now().to_vec(), Move::default());
        for &part in chosen {
            values.iter_mut().zip(&self.effects[part]).for_each(|(value, effect)| *value += effect);
            change.points += self.parts[part].points;
            change.drops.extend(self.parts[part].drops.iter().cloned());
        }
        self.judge.verdict(&values, &change)
    }

    /// The part with those that it needs on top of `done`, and what they give for their cost.
    fn bundle(&self, done: &[usize], lead: usize) -> Option<(Vec<usize>, f64)> {
        let mut all = [done, &[lead]].concat();
        let mut verdict = self.verdict(&all);
        while !verdict.is_safe() {
            let may_join =
                |part: &usize| !all.contains(part) && (self.gains[*part] < LEAST_GAIN || !is_playable(&verdict));
            let tried =
                (0..self.parts.len()).filter(may_join).map(|part| (part, self.verdict(&[&all[..], &[part]].concat())));
            let lack = |one: &Verdict| (!is_playable(one), rounded(one.standing.shortfall));
            let next = if verdict.breaches.iter().any(|breach| matches!(breach, Breach::Points(_))) {
                let refunds = tried.filter(|(part, _)| self.parts[*part].points < 0);
                refunds.max_by_key(|(part, one)| {
                    rounded(one.standing.merit() - verdict.standing.merit()) / i64::from(-self.parts[*part].points)
                })
            } else {
                tried.min_by_key(|(_, one)| lack(one)).filter(|(_, one)| lack(one) < lack(&verdict))
            };
            let Some((part, better)) = next else { break };
            all.push(part);
            verdict = better;
        }
        let own = all.split_off(done.len());
        let [gain, cost] = [&self.gains[..], self.costs].map(|each| own.iter().map(|&part| each[part]).sum::<f64>());
        let rate = gain / cost * if verdict.is_safe() { 1.0 } else { FOR_A_DIP };
        (gain >= LEAST_GAIN && is_playable(&verdict)).then_some((own, rate))
    }

    /// What gains nothing and is needed by no step comes last.
    fn order(&self) -> Vec<Vec<usize>> {
        let mut bundles: Vec<Vec<usize>> = Vec::new();
        loop {
            let done = bundles.concat();
            let left = || (0..self.parts.len()).filter(|part| !done.contains(part));
            match left().filter_map(|lead| self.bundle(&done, lead)).max_by_key(|(_, rate)| rounded(*rate)) {
                Some((bundle, _)) => bundles.push(bundle),
                None => {
                    return bundles
                        .into_iter()
                        .chain(Some(left().collect()).filter(|rest: &Vec<_>| !rest.is_empty()))
                        .collect();
                }
            }
        }
    }
}
