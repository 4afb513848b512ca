//! What a build is to its player. Plain Rust over a revision; `docs/playstyle.md` has the method.

mod playstyle;

pub use self::playstyle::*;
