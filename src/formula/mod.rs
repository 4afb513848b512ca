//! PoB's arithmetic for one build, as a function of its modifiers' values. A calculation takes milliseconds, and a
//! replay microseconds. Plain Rust over the recorder's tapes; `docs/formula.md` has the method.

mod atlas;
mod fit;
mod graph;
mod program;
#[cfg(test)]
mod tests;

pub use self::atlas::{Atlas, Branch, Replay, Surface};
pub use self::fit::Samples;

/// What is added to some of the variables, by rising index. At the build as it is, all are 0.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Change(Vec<(u32, f64)>);

impl Change {
    /// Of changes, each times a factor.
    pub fn sum<'a>(parts: impl IntoIterator<Item = (&'a Self, f64)>) -> Self {
        let scaled = |(part, times): (&'a Self, f64)| part.0.iter().map(move |&(index, value)| (index, value * times));
        parts.into_iter().flat_map(scaled).collect()
    }

    pub fn add_to(&self, point: &mut [f64], times: f64) {
        self.0.iter().for_each(|&(index, value)| point[index as usize] += times * value);
    }

    pub fn point(&self, variables: usize) -> Vec<f64> {
        let mut point = vec![0.0; variables];
        self.add_to(&mut point, 1.0);
        point
    }
}

impl FromIterator<(u32, f64)> for Change {
    fn from_iter<I: IntoIterator<Item = (u32, f64)>>(parts: I) -> Self {
        let mut parts: Vec<_> = parts.into_iter().collect();
        parts.sort_by_key(|part| part.0);
        let total = |run: &[(u32, f64)]| (run[0].0, run.iter().map(|part| part.1).sum::<f64>());
        // What is left when decimals cancel is rounding.
        Self(parts.chunk_by(|a, b| a.0 == b.0).map(total).filter(|part| part.1.abs() > 1e-9).collect())
    }
}
