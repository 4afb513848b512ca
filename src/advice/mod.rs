//! Turns PoB's calculations into advice: objectives, rankings and what a change costs.

pub mod objective;
