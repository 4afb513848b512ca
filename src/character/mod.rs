//! What draws on several parts of the game: repairs, gaps, and the options that a character has.

pub mod gaps;
pub mod options;
pub mod refit;
mod repairs;

use std::sync::Arc;

pub use self::repairs::Repair;
use self::repairs::Repairs;
use crate::evaluate::Study;
use crate::judge::Aim;
use crate::means::Means;
use crate::model::Result;
use crate::search::Request;

/// A request whose gains come with the repairs that they need. It holds for this study alone.
pub async fn request(study: &Study<'_>, aim: &Aim, limit: usize) -> Result<Request> {
    Ok(Request { mender: Some(Arc::new(Repairs::default())), ..Request::new(study, aim, limit).await? })
}

/// The same, keeping to what the player can get.
pub async fn request_within(study: &Study<'_>, aim: &Aim, limit: usize, means: &Arc<Means>) -> Result<Request> {
    Ok(Request { means: means.clone(), ..request(study, aim, limit).await? })
}
