//! Plain types that every layer may know.

pub mod code;
pub mod document;
mod edit;
mod error;
mod game;
mod job;
mod metric;
mod moves;
pub mod names;
pub mod paths;
pub mod profile;
mod revision;
mod settings;
mod skill;
pub mod step;
pub mod text;
mod tweak;
pub mod ware;

pub use document::Document;
pub use edit::*;
pub use error::{Error, ErrorKind, Result};
pub use game::Game;
pub use job::{Caller, Job, Progress};
pub use metric::*;
pub use moves::{Advice, Claim, Details, Move, Part};
pub use profile::Profile;
pub use revision::{Edition, MainSkill, Points, Readout, Revision, RevisionId, Shift, Shortfall, Summary};
pub use settings::{OnlineSettings, Settings};
pub use skill::{Figure, Role, Skill, Trigger, Usage, split_metric};
pub use text::{number, signed_percent};
pub use tweak::{ProbeKind, Tweak, Variant};
pub use ware::{Grade, Ware};

/// Property tests try the same cases on every run.
#[cfg(test)]
pub(crate) fn seeded() -> proptest::test_runner::Config {
    proptest::test_runner::Config {
        rng_seed: proptest::test_runner::RngSeed::Fixed(1),
        failure_persistence: None,
        ..Default::default()
    }
}
