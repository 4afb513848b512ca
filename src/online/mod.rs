//! The online services, a module for each.

pub mod share;
