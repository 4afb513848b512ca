//! The passive tree: its graph, routes, map and picture, its moves, levelling, and the optimiser.

pub mod branches;
pub mod changes;
pub mod conversion;
mod graph;
pub mod leveling;
pub mod map;
pub mod moves;
pub mod picture;
pub mod plan;
pub mod routes;
mod scorer;
pub mod search;
mod terrain;
#[cfg(test)]
mod testing;
pub mod worths;

pub use self::graph::{Allocation, Graph};
pub use crate::bridge::tree::{Choice, Kind, Node};
