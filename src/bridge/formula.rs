//! The recorder. `formula` is the caller's number for one, and `variables` how many it knows that one to have.

use std::collections::BTreeMap;

use serde::Deserialize;

use crate::engine::Bytes;
use crate::model::Tweak;

calls! {
    /// Each tweak has one passive or one line at most.
    fn describe(formula: u32, variables: usize, tweaks: &[&Tweak]) -> Described = "formula.init.describe";
    /// `point` has the value of each variable for this probe.
    fn record(formula: u32, variables: usize, probe: &[Tweak], metrics: &[String], point: &[f64]) -> Recording
        = "formula.init.record";
    fn count_hits(formula: u32, variables: usize, signature: &str, samples: &[Vec<f64>]) -> Vec<f64>
        = "formula.init.count_hits";
}

#[derive(Deserialize)]
pub struct Described {
    pub variables: usize,
    /// For each tweak, what it adds to the variables, which count from 1.
    pub changes: Vec<BTreeMap<u32, f64>>,
}

#[derive(Deserialize)]
pub struct Recording {
    /// Three doubles for each entry: an operation, and its operands.
    pub tape: Bytes,
    /// The entry of each metric.
    pub roots: Vec<usize>,
    /// What the recorder itself made of the metrics.
    pub values: Vec<f64>,
    pub loops: Vec<RecordedLoop>,
}

#[derive(Deserialize)]
pub struct RecordedLoop {
    pub signature: String,
    /// Entries.
    pub inputs: Vec<usize>,
}
