//! Seeing the passive tree, and optimising it.

mod leveling;
mod map;
mod optimise;
mod picture;
mod report;
mod routes;

use std::sync::Arc;

use super::{Context, Toolset, toolset};
use crate::bridge;
use crate::model::{Result, Revision};
use crate::tree::Graph;

pub(super) const TOOLSET: Toolset = toolset! { "tree":
    /// The passive tree as a condensed graph: a region with stats, or else all of it (long). For a path, use
    /// find_routes.
    "Tree as text" map::get_tree_map(map::MapArgs): Reads;
    /// Up to three cheapest routes to one or more passives, with PoB's stat changes. Use it to weigh a detour.
    "Routes" routes::find_routes(routes::RouteArgs): Reads;
    /// A still picture of the passive tree, with a route or a difference. For a page to explore, use view_build.
    "Tree picture" picture::render_tree(picture::PictureArgs): Reads;
    /// Spend unspent passive points where they help most, and keep the result. To preview or refund, use
    /// optimize_passive_tree.
    "Spend points" optimise::auto_allocate_passives(optimise::AllocateArgs): EditsBuild, core, recorded;
    /// The best passives to refund and take together, and keystones to consider. Previews unless `apply`.
    "Respec" optimise::optimize_passive_tree(optimise::OptimizeArgs): EditsBuild, core, recorded;
    /// How to level towards this build: tree, gems and gear for each stage, as loadouts. Previews unless `apply`.
    "Levelling plan" leveling::plan_leveling(leveling::LevelingArgs): EditsBuildOnline, recorded;
};

pub(super) async fn graph(context: &Context, revision: &Arc<Revision>, curves: bool) -> Result<Graph> {
    context.workspace().read(revision, bridge::tree::graph(curves), &context.job).await.map(Graph::from)
}

/// The tree of `before`, unless that is the same state as `after`.
pub(super) async fn graph_if_other(
    context: &Context,
    before: &Arc<Revision>,
    after: &Revision,
) -> Result<Option<Graph>> {
    if before.id == after.id { Ok(None) } else { graph(context, before, false).await.map(Some) }
}
