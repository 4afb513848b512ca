//! Gets the catalogue's rows out of PoB, once for each copy of it.

use std::any::Any;
use std::collections::HashMap;
use std::sync::Arc;

use parking_lot::Mutex;
use serde::de::DeserializeOwned;

use crate::bridge::Call;
use crate::model::{Edition, Error, Game, Result};
use crate::tools::Context;
use crate::workspace::Build;

#[derive(Default)]
pub struct Catalogue {
    exports: Mutex<HashMap<(Game, &'static str), Export>>,
}

struct Export {
    edition: Edition,
    rows: Arc<dyn Any + Send + Sync>,
}

/// The result of a bridge function that depends on no build.
pub async fn of_game<T>(context: &Context, game: Game, call: Call<T>) -> Result<Arc<T>>
where
    T: DeserializeOwned + Send + Sync + 'static,
{
    let (engines, exports) = (&context.workspace().engines, &context.app.catalogue.exports);
    let (pob, method) = (engines.get(game, &context.job).await?, call.request.method);
    let is_current = |export: &&Export| export.edition == pob.edition;
    let kept = exports.lock().get(&(game, method)).filter(is_current).map(|export| export.rows.clone());
    if let Some(rows) = kept.and_then(|rows| rows.downcast().ok()) {
        return Ok(rows);
    }
    let rows: Arc<T> = Arc::new(pob.call(&call, &context.job).await?);
    exports.lock().insert((game, method), Export { edition: pob.edition, rows: rows.clone() });
    Ok(rows)
}

/// The build that a handle names, or else the one opened last, if there is one and it is of that game.
pub fn open_build(context: &Context, handle: &Option<String>, game: Option<Game>) -> Result<Option<Build>> {
    let is_of_game = |build: &Build| game.is_none_or(|game| game == build.revision.game);
    if handle.is_none() {
        return context.other_build(None).ok().filter(is_of_game).map(|_| context.build(handle)).transpose();
    }
    let build = Some(context.build(handle)?).filter(is_of_game);
    build.map(Some).ok_or_else(|| Error::input("That build is of the other game. Leave out `game` or `build`."))
}

/// Rows about the build's own tree, with path costs; without a build, about the latest tree.
pub async fn of_tree<T>(
    context: &Context,
    build: Option<&Build>,
    game: Option<Game>,
    call: fn(bool) -> Call<T>,
) -> Result<Arc<T>>
where
    T: DeserializeOwned + Send + Sync + 'static,
{
    match build {
        Some(build) => Ok(Arc::new(context.read(build, call(true)).await?)),
        None => of_game(context, context.game(game), call(false)).await,
    }
}
