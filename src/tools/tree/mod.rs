//! Seeing the passive tree, and optimising it.

mod leveling;
mod map;
mod optimise;
mod picture;
mod report;
mod routes;

use std::sync::Arc;

pub(super) use self::picture::draw;
use super::{Context, Toolset, toolset};
use crate::bridge;
use crate::model::{Result, Revision};
use crate::tree::Graph;

pub(super) const TOOLSET: Toolset = toolset! { "tree":
    /// The passive tree as a condensed graph: a region with stats, or without arguments all of it by name (long).
    map::get_tree_map(map::MapArgs): Reads;
    /// Up to three different cheapest routes to one or more passives, with PoB's stat changes.
    routes::find_routes(routes::RouteArgs): Reads;
    /// A picture of the passive tree, optionally with a route or a difference.
    picture::render_tree(picture::PictureArgs): Reads;
    /// Spend passive points where PoB says they help most, and keep the result. Picks masteries and attributes too.
    /// Call again to improve on it.
    optimise::auto_allocate_passives(optimise::AllocateArgs): EditsBuild, core, recorded;
    /// Respec advice for a finished tree: what to refund and take, and keystones to consider. Previews unless `apply`.
    optimise::optimize_passive_tree(optimise::OptimizeArgs): EditsBuild, core, recorded;
    /// Loadouts on the way to the finished build: tree, gems and gear. Previews unless `apply`.
    leveling::plan_leveling(leveling::LevelingArgs): EditsBuildOnline, recorded;
};

pub(super) async fn graph(context: &Context, revision: &Arc<Revision>, curves: bool) -> Result<Graph> {
    context.workspace().read(revision, bridge::tree::graph(curves), &context.job).await.map(Graph::from)
}
