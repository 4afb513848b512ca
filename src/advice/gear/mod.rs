//! Choosing gear: the best set of items, and the best set of affixes for a rare. One search serves both.

mod anneal;
pub mod demands;
pub mod design;
pub mod outfit;
pub mod plan;
pub mod rack;
pub mod search;
pub mod stash;
#[cfg(test)]
mod tests;
