//! Jewels that need a search of their own. The others are options, and uniques.

pub mod timeless;
