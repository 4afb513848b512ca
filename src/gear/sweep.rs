//! One line or setting over a range of values: the curve, and where it breaks.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use serde::Serialize;

use crate::evaluate::Study;
use crate::judge::{Depth, Judge};
use crate::model::{EHP, Result, Tweak, Variant, change_percent, number, rounded, signed_percent};

/// A longer range is measured in so many strides, and again within each one that has a breakpoint.
const MOST_STRIDES: i64 = 120;
const MOST_ROWS: usize = 10;
const MOST_BREAKPOINTS: usize = 12;
/// A smaller step is PoB's rounding. EHP has a sawtooth of 1%.
const LEAST_JUMP: f64 = 0.02;
/// A jump is this many times the steps beside it.
const STEEPER: f64 = 4.0;
/// Beside the objective and EHP: what has a cap, or moves in server ticks.
#[rustfmt::skip]
const WATCHED: [&str; 18] = [
    "FireResist", "ColdResist", "LightningResist", "ChaosResist", "EffectiveSpellSuppressionChance",
    "EffectiveBlockChance", "EffectiveSpellBlockChance", "EvadeChance", "PhysicalDamageReduction", "HitChance",
    "CritChance", "PoisonChance", "BleedChance", "ImpaleChance", "TotalDotDPS", "Speed", "SkillTriggerRate", "Cooldown",
];

/// What is swept.
pub enum Dial {
    /// With `#` for its value.
    Line {
        text: String,
        slot: Option<String>,
    },
    Setting(String),
}

#[derive(Clone, Serialize)]
pub struct Sweep {
    pub breakpoints: Vec<Breakpoint>,
    pub curve: Vec<Point>,
    #[serde(skip)]
    pub unmeasured: usize,
}

#[derive(Clone, Serialize)]
pub struct Point {
    pub value: f64,
    /// The shown metric.
    pub after: f64,
    /// Over the build as it is.
    pub gain_percent: Option<f64>,
    pub ehp: f64,
}

#[derive(Clone, Serialize)]
pub struct Breakpoint {
    /// The first value that has it.
    pub value: f64,
    pub what: Vec<String>,
}

#[derive(Debug, Clone, Copy, PartialEq)]
enum Break {
    Jump,
    Cap,
    Start,
    Peak,
}

impl Dial {
    pub fn line_at(text: &str, value: f64) -> String {
        text.replace("+#", &format!("{value:+}")).replace('#', &value.to_string())
    }

    fn at(&self, value: f64) -> Tweak {
        match self {
            Self::Line { text, slot } => super::weights::step(&Self::line_at(text, value), slot.as_deref()).1,
            Self::Setting(key) => Tweak::Config { key: key.clone(), value: Some(value.into()) },
        }
    }
}

/// The places in an evenly measured series at which its course changes.
fn breaks(series: &[f64]) -> Vec<(usize, Break)> {
    let steps: Vec<_> =
        series.windows(2).map(|pair| (pair[1] - pair[0]) / pair[0].abs().max(pair[1].abs()).max(1e-9)).collect();
    let moves: Vec<_> = (0..steps.len()).filter(|&at| rounded(steps[at]) != 0).collect();
    let (Some(&first), Some(&last)) = (moves.first(), moves.last()) else { return Vec::new() };
    let size = |at: usize| (series[at + 1] - series[at]).abs();
    let is_a_jump = |&at: &usize| {
        let beside = [at.checked_sub(1), Some(at + 1).filter(|&next| next < steps.len())];
        steps[at].abs() >= LEAST_JUMP && beside.iter().flatten().all(|&other| size(at) > STEEPER * size(other))
    };
    let mut found: Vec<_> = moves.iter().copied().filter(is_a_jump).map(|at| (at + 1, Break::Jump)).collect();
    // Where PoB rounds, the series is a stair, whose last tread is no cap.
    let longest_tread = moves.windows(2).map(|pair| pair[1] - pair[0]).max().unwrap_or(1);
    let is_level = |length: usize| length > 2 * longest_tread;
    found.extend((is_level(first) && !is_a_jump(&first)).then_some((first + 1, Break::Start)));
    found.extend((is_level(steps.len() - last - 1) && !is_a_jump(&last)).then_some((last + 1, Break::Cap)));
    let top = (0..series.len()).rev().max_by(|&a, &b| series[a].total_cmp(&series[b])).unwrap_or_default();
    let towers_over = |end: Option<&f64>| end.is_some_and(|end| series[top] - end > LEAST_JUMP * series[top].abs());
    found.extend((towers_over(series.first()) && towers_over(series.last())).then_some((top, Break::Peak)));
    found
}

struct Sweeper<'a> {
    study: &'a Study<'a>,
    judge: &'a Judge,
    dial: &'a Dial,
    /// Values are counted in whole parts, of which so many make 1.
    parts: f64,
    measured: BTreeMap<i64, Arc<[f64]>>,
    unmeasured: usize,
}

impl Sweeper<'_> {
    /// Measures the range in even strides, and returns the values that PoB took.
    async fn measure(&mut self, from: i64, to: i64) -> Result<Vec<i64>> {
        let stride = (to - from - 1) / MOST_STRIDES + 1;
        let values: Vec<_> = (from..to).step_by(stride as usize).chain([to]).collect();
        let probe = |&value: &i64| Variant::Probe(vec![self.dial.at(value as f64 / self.parts)]);
        let variants: Vec<_> = values.iter().map(probe).collect();
        for (&value, outcome) in
            values.iter().zip(self.study.figures(self.judge, Depth::Offence, &variants, 1.0).await?)
        {
            match outcome.values() {
                Some(figures) => drop(self.measured.insert(value, figures.into())),
                None => self.unmeasured += 1,
            }
        }
        Ok(values.into_iter().filter(|value| self.measured.contains_key(value)).collect())
    }

    /// Halves the stride that ends in a break, down to its first value and the one before.
    async fn narrow(
        &mut self,
        (mut low, mut high): (i64, i64),
        kind: Break,
        read: impl Fn(&[f64]) -> f64,
    ) -> Result<(i64, i64)> {
        while high - low > 1 && kind != Break::Peak {
            let middle = low.midpoint(high);
            if !self.measure(middle, middle).await?.contains(&middle) {
                break;
            }
            let [before, here, after] = [low, middle, high].map(|value| read(&self.measured[&value]));
            let is_past = match kind {
                Break::Cap => rounded((here - after) / after.abs().max(1.0)) == 0,
                Break::Start => here != before,
                Break::Jump | Break::Peak => (here - before).abs() > (after - here).abs(),
            };
            (low, high) = if is_past { (low, middle) } else { (middle, high) };
        }
        Ok((low, high))
    }
}

/// `from` is below `to`. Steps are whole, or as fine as the ends are.
pub async fn sweep(study: &Study<'_>, mut judge: Judge, dial: &Dial, (from, to): (f64, f64)) -> Result<Sweep> {
    let is_whole = |parts: &f64| [from, to].iter().all(|end| ((end * parts).round() - end * parts).abs() < 1e-6);
    let parts = [1.0, 10.0].into_iter().find(is_whole).unwrap_or(100.0);
    let shown = judge.shown().to_owned();
    let names: indexmap::IndexSet<_> = [shown.as_str(), EHP].into_iter().chain(WATCHED).collect();
    let watched: Vec<_> =
        names.into_iter().map(|name| (name.to_owned(), Some(judge.watch(name, &study.revision).index()))).collect();
    let ehp = judge.watch(EHP, &study.revision).index();
    let mut sweeper = Sweeper { study, judge: &judge, dial, parts, measured: BTreeMap::new(), unmeasured: 0 };
    let values = sweeper.measure((from * parts).round() as i64, (to * parts).round() as i64).await?;

    let mut found: BTreeMap<i64, Vec<String>> = BTreeMap::new();
    // The objective may be more than one metric. It counts in percent of the build's own.
    let objective = (judge.label() != shown).then(|| (format!("{} in percent of now", judge.label()), None));
    for (name, metric) in objective.into_iter().chain(watched) {
        let read =
            |figures: &[f64]| metric.map_or_else(|| 100.0 * judge.gain(figures).exp(), |metric: usize| figures[metric]);
        let series: Vec<_> = values.iter().map(|value| read(&sweeper.measured[value])).collect();
        for (at, kind) in breaks(&series).into_iter().take(MOST_BREAKPOINTS) {
            let (low, high) = sweeper.narrow((values[at - 1], values[at]), kind, read).await?;
            let [before, after] = [low, high].map(|value| read(&sweeper.measured[&value]));
            let change = change_percent(before, after).map(|percent| format!(" ({})", signed_percent(percent)));
            found.entry(high).or_default().push(match kind {
                Break::Jump => {
                    format!("{name} jumps from {} to {}{}", number(before), number(after), change.unwrap_or_default())
                }
                Break::Cap => format!("{name} reaches {} and stays there", number(after)),
                Break::Start => format!("{name} begins to change"),
                Break::Peak => format!("{name} peaks at {}", number(after)),
            });
        }
    }
    let even = values.iter().step_by(values.len().saturating_sub(1).div_ceil(MOST_ROWS).max(1)).chain(values.last());
    let rows: BTreeSet<_> = even.chain(found.keys()).collect();
    let point = |&value: &i64| {
        let figures = &sweeper.measured[&value];
        let (after, gain_percent) = (judge.shown_value(figures), judge.gain_percent(figures));
        Point { value: value as f64 / parts, after, gain_percent, ehp: figures[ehp] }
    };
    let curve = rows.into_iter().map(point).collect();
    let breakpoints = found.into_iter().map(|(value, what)| Breakpoint { value: value as f64 / parts, what }).collect();
    Ok(Sweep { breakpoints, curve, unmeasured: sweeper.unmeasured })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn breaks_of(curve: impl Fn(f64) -> f64) -> Vec<(usize, Break)> {
        breaks(&(0..=60).map(|value| curve(value.into())).collect::<Vec<_>>())
    }

    #[test]
    fn caps_ticks_and_peaks_are_breaks_and_rounding_is_none() {
        assert_eq!(breaks_of(|value| (40.0 + value).min(75.0)), [(35, Break::Cap)]);
        assert_eq!(breaks_of(|value| (value - 20.0).max(0.0) + 100.0), [(21, Break::Start)]);
        assert_eq!(breaks_of(|value| 1000.0 - (value - 30.0).powi(2)), [(30, Break::Peak)]);
        let ticks = |value: f64| 1.0 / (0.15 / (1.0 + value / 100.0) / 0.033).ceil();
        assert_eq!(breaks_of(ticks), [(14, Break::Jump), (52, Break::Jump)]);
        for smooth in [|value: f64| 1000.0 + (value / 7.0).floor(), |value: f64| value, |_| 5.0] {
            assert_eq!(breaks_of(smooth), []);
        }
    }
}
