//! What cluster jewels can have.

use serde::Serialize;

use super::rows;
use super::search::{Query, Searchable};
use crate::bridge;
use crate::bridge::catalogue::{Enchant, Notable, Size};
use crate::model::{Game, Result};
use crate::tools::{Context, limit};

const NOTABLES_SHOWN: usize = 20;

args!(ClusterArgs {
    /// Words of an enchantment or a notable.
    #[schemars(extend("x-aliases" = ["enchant"]))]
    query: Option<String>,
    /// Default: all.
    size: Option<Size>,
    /// Only poe1 has them.
    game: Option<Game>,
    /// Notables; default 20.
    limit: Option<usize>,
});

impl Searchable for Enchant {
    fn text(&self) -> (&str, Vec<&str>) {
        (&self.name, self.grants.iter().chain([&self.id]).map(String::as_str).collect())
    }
}

impl Searchable for Notable {
    fn text(&self) -> (&str, Vec<&str>) {
        (&self.name, self.stats.iter().map(String::as_str).collect())
    }
}

#[derive(Serialize)]
pub struct Options {
    enchants: Vec<Enchant>,
    /// The enchantment whose notables follow.
    notables_of: Option<String>,
    notables: Vec<Notable>,
    omitted: Option<String>,
}

pub async fn list_cluster_jewel_options(context: &Context, args: ClusterArgs) -> Result<Options> {
    let query = Query::new(args.query.as_deref())?;
    let game = args.game.unwrap_or(Game::Poe1);
    let all = rows::of_game(context, game, bridge::catalogue::cluster_enchants()).await?;
    let sized: Vec<_> = all.iter().filter(|enchant| args.size.is_none_or(|size| size == enchant.size)).collect();
    let mut every_notable: Vec<_> = sized.iter().flat_map(|enchant| &enchant.notables).collect();
    every_notable.sort_by_key(|notable| &notable.name);
    every_notable.dedup_by_key(|notable| &notable.name);

    let mut enchants = query.search(sized.iter().copied());
    let names_a_notable = every_notable.iter().any(|notable| query.is_name(&notable.name));
    let best = enchants.first().copied().filter(|_| !query.is_empty() && !names_a_notable);
    let mut notables = best.map(|enchant| enchant.notables.iter().collect()).unwrap_or_else(Vec::new);
    if best.is_none() && !query.is_empty() {
        notables = query.find(every_notable, "enchantment or notable")?;
        let has_best = |enchant: &&Enchant| enchant.notables.iter().any(|notable| notable.name == notables[0].name);
        enchants = sized.into_iter().filter(has_best).collect();
    }
    let omitted = limit(&mut notables, args.limit.unwrap_or(NOTABLES_SHOWN), "notables");
    Ok(Options {
        enchants: enchants.into_iter().cloned().collect(),
        notables_of: best.map(|enchant| enchant.id.clone()),
        notables: notables.into_iter().cloned().collect(),
        omitted,
    })
}
