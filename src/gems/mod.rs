//! Supports, gem levels, and the skills that reserve.

pub mod auras;
pub mod link;
pub mod low_life;
pub mod plan;
mod search;
pub mod supports;
pub mod unset;
pub mod upgrades;
