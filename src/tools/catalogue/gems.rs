//! Searching gems.

use std::sync::Arc;

use serde::Serialize;

use super::rows;
use super::search::{Query, Searchable};
use crate::bridge;
use crate::bridge::catalogue::{Gem, GemKind};
use crate::model::{Game, Result};
use crate::tools::{Context, limit};

args!(GemArgs {
    /// Words, in any order.
    query: Option<String>,
    /// Default: both.
    kind: Option<GemKind>,
}, game, limit(8));

impl GemKind {
    pub fn label(self) -> &'static str {
        match self {
            Self::Skill => "active skill gem",
            Self::Support => "support gem",
        }
    }
}

impl Searchable for Gem {
    fn text(&self) -> (&str, Vec<&str>) {
        (&self.name, vec![self.kind.label(), &self.tags, &self.description])
    }
}

#[derive(Serialize)]
pub struct Gems {
    game: Game,
    gems: Vec<Gem>,
    omitted: Option<String>,
}

pub async fn all(context: &Context, game: Game) -> Result<Arc<Vec<Gem>>> {
    rows::of_game(context, game, bridge::catalogue::gems()).await
}

pub async fn search_gems(context: &Context, args: GemArgs) -> Result<Gems> {
    let query = Query::new(args.query.as_deref())?;
    let game = context.game(args.game);
    let gems = all(context, game).await?;
    let mut wanted: Vec<_> = gems.iter().filter(|gem| args.kind.is_none_or(|kind| kind == gem.kind)).collect();
    wanted.sort_by_key(|gem| (gem.legacy, gem.name.len()));
    let mut found = query.find(wanted, "gem")?;
    let omitted = limit(&mut found, args.limit(), "gems");
    Ok(Gems { game, gems: found.into_iter().cloned().collect(), omitted })
}
