//! Turns PoB's calculations into advice: objectives, rankings and what a change costs.

pub mod candidate;
pub mod comparison;
pub mod costs;
pub mod gaps;
pub mod gear;
pub mod links;
pub mod objective;
pub mod passives;
pub mod profile;
pub mod ranking;
pub mod rares;
pub mod score;
pub mod shop;
pub mod solve;
pub mod steps;
pub mod study;
pub mod supports;
pub mod uniques;
pub mod unset;
pub mod weights;
