//! Judging a build as it is: its score, its next steps, how it differs from another, and the maps that it can run.

pub mod comparison;
pub mod maps;
pub mod score;
pub mod steps;
