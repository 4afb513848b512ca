//! The passive tree as plain data: routes, the map, the picture, levelling and the optimiser. No Lua, no engine.

mod graph;
pub mod guards;
pub mod leveling;
pub mod map;
pub mod picture;
pub mod routes;
pub mod search;
#[cfg(test)]
mod testing;

pub use self::graph::{Allocation, Choice, Graph, Kind, Node};
