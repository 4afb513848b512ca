//! Stands in for PoB's count of the hits to death, which is near enough a pool over a damage:
//! `hits = h (1 + a·d) / (1 + b·d)`, where `d` is how far each input is from the centre's.

use std::hash::Hasher;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHasher};

use super::graph::Loop;

/// Keeps the weights small where the samples cannot tell two inputs apart.
const RIDGE: f64 = 1e-3;
/// The errors are weighed by the last pass's denominator, which makes them relative.
const PASSES: usize = 3;
/// Far from the samples, neither half of the fraction falls under this.
const LEAST_HALF: f64 = 0.1;

/// Inputs for one kind of loop. For a fit, the centre's come first.
pub struct Samples {
    pub signature: String,
    pub inputs: Vec<Vec<f64>>,
    pub(super) kind: usize,
}

#[derive(Clone, Default)]
pub struct Fits {
    /// For each kind of loop.
    fitted: Vec<Option<Arc<Fit>>>,
    /// PoB's own counts, by the digest of their loop and inputs. They come before a fit.
    counted: Arc<FxHashMap<u64, f64>>,
}

struct Fit {
    hits: f64,
    terms: Vec<Term>,
}

struct Term {
    input: usize,
    centre: f64,
    above: f64,
    below: f64,
}

pub fn digest(kind: usize, inputs: impl Iterator<Item = f64>) -> u64 {
    let mut hasher = FxHasher::with_seed(kind);
    // Round numbers end in zero bits, which a multiplying hash would lose.
    inputs.for_each(|input| hasher.write_u64(input.to_bits() ^ input.to_bits() >> 32));
    hasher.finish()
}

impl Fits {
    pub fn has(&self, kind: usize) -> bool {
        self.fitted.get(kind).is_some_and(Option::is_some)
    }

    pub fn is_counted(&self, digest: u64) -> bool {
        self.counted.contains_key(&digest)
    }

    /// `value` gives what is in each place.
    pub fn hits(&self, Loop { kind, inputs }: &Loop, value: impl Fn(u32) -> f64) -> f64 {
        if !self.counted.is_empty()
            && let Some(&hits) = self.counted.get(&digest(*kind, inputs.iter().map(|&place| value(place))))
        {
            return hits;
        }
        let Some(Some(fit)) = self.fitted.get(*kind) else { return f64::NAN };
        let (mut above, mut below) = (1.0, 1.0);
        for term in &fit.terms {
            let distance = value(inputs[term.input]) - term.centre;
            (above, below) = (above + term.above * distance, below + term.below * distance);
        }
        fit.hits * above.max(LEAST_HALF) / below.max(LEAST_HALF)
    }

    /// `hits` are PoB's for the samples. The fit is exact at the first.
    pub fn learn(&mut self, samples: &Samples, hits: &[f64]) {
        self.fitted.resize(self.fitted.len().max(samples.kind + 1), None);
        self.fitted[samples.kind] = Some(Arc::new(Fit { hits: hits[0], terms: terms(&samples.inputs, hits) }));
    }

    pub fn remember(&mut self, samples: &Samples, hits: &[f64]) {
        let digests = samples.inputs.iter().map(|inputs| digest(samples.kind, inputs.iter().copied()));
        Arc::make_mut(&mut self.counted).extend(digests.zip(hits.iter().copied()));
    }
}

fn terms(inputs: &[Vec<f64>], hits: &[f64]) -> Vec<Term> {
    let (centre, ratios) = (&inputs[0], hits.iter().map(|count| count / hits[0]));
    let samples: Vec<_> = inputs.iter().zip(ratios).filter(|(_, ratio)| ratio.is_normal()).collect();
    let scale = |input: usize| {
        let squares: f64 = samples.iter().map(|(sample, _)| (sample[input] - centre[input]).powi(2)).sum();
        Some((input, (samples.len() as f64 / squares).sqrt())).filter(|(_, scale)| scale.is_normal())
    };
    let scales: Vec<_> = (0..centre.len()).filter_map(scale).collect();
    // The last weight is an offset, for the centre's own place on the count's sawtooth. It is not kept.
    let (count, mut weights) = (scales.len(), vec![0.0; 2 * scales.len() + 1]);
    for _ in 0..PASSES {
        let row = |&(sample, ratio): &(&Vec<f64>, f64)| {
            let distances: Vec<_> = scales.iter().map(|&(at, scale)| (sample[at] - centre[at]) * scale).collect();
            let below = 1.0 + distances.iter().zip(&weights[count..]).map(|(d, weight)| d * weight).sum::<f64>();
            let row = distances.iter().copied().chain(distances.iter().map(|d| -ratio * d)).chain([1.0, ratio - 1.0]);
            row.map(|entry| entry / (ratio * below.max(LEAST_HALF))).collect()
        };
        weights = least_squares(samples.iter().map(row), weights.len());
    }
    let term = |(place, &(input, scale)): (usize, &(usize, f64))| Term {
        input,
        centre: centre[input],
        above: weights[place] * scale / (1.0 + weights[2 * count]),
        below: weights[count + place] * scale,
    };
    scales.iter().enumerate().map(term).collect()
}

/// Each row ends with what it should come to.
fn least_squares(rows: impl Iterator<Item = Vec<f64>>, unknowns: usize) -> Vec<f64> {
    let mut normal = vec![vec![0.0; unknowns + 1]; unknowns];
    normal.iter_mut().enumerate().for_each(|(place, equation)| equation[place] = RIDGE);
    for row in rows {
        normal.iter_mut().zip(&row).for_each(|(equation, &times)| add(equation, &row, times));
    }
    // The matrix is positive definite, so no pivot is 0.
    for place in 0..unknowns {
        let pivot = std::mem::take(&mut normal[place]);
        for equation in normal.iter_mut().filter(|equation| !equation.is_empty()) {
            let times = -equation[place] / pivot[place];
            add(equation, &pivot, times);
        }
        normal[place] = pivot;
    }
    normal.iter().enumerate().map(|(place, equation)| equation[unknowns] / equation[place]).collect()
}

fn add(sum: &mut [f64], other: &[f64], times: f64) {
    sum.iter_mut().zip(other).for_each(|(sum, other)| *sum += times * other);
}
