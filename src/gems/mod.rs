//! Supports, gem levels, the skills that reserve, and other skills to play.

pub mod alternatives;
pub mod auras;
pub mod link;
pub mod low_life;
pub mod plan;
pub mod relink;
mod search;
pub mod supports;
pub mod unset;
pub mod upgrades;
