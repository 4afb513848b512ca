//! Loading and reading builds, the server and the commands.

pub mod commands;
pub mod faults;
pub mod features;
// Windows takes the home folder from the system, so a PoB that is installed there cannot be hidden.
#[cfg(unix)]
pub mod first_use;
pub mod generations;
pub mod input;
pub mod limits;
pub mod memory;
pub mod order;
pub mod players;
pub mod read;
pub mod self_check;
pub mod stdio;
pub mod strangers;
