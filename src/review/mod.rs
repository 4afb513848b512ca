//! Judging a build as it is: its score, its next steps, how it differs from another, and what it survives.

pub mod bosses;
pub mod closing;
pub mod comparison;
pub mod flasks;
pub mod loadouts;
pub mod maps;
pub mod patch;
pub mod score;
pub mod steps;
