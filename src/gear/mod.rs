//! Gear: single moves on worn rares, uniques and anoints, and the searches for a rare and for a whole set.

pub mod anoints;
pub mod arms;
pub mod belongings;
pub mod design;
pub mod listings;
pub mod outfit;
pub mod plan;
pub mod rares;
pub mod sweep;
pub mod together;
pub mod uniques;
pub mod wardrobe;
pub mod weights;
