//! Plain types that every layer may know.

mod error;
mod game;
mod job;
mod online_settings;
mod settings;

pub use error::{Error, ErrorKind, Result};
pub use game::Game;
pub use job::{Job, Progress};
pub use online_settings::OnlineSettings;
pub use settings::Settings;
