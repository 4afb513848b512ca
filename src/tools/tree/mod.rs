//! Seeing the passive tree, and optimising it.

mod leveling;
mod map;
mod optimise;
mod picture;
mod report;
mod routes;

use std::sync::Arc;

use super::{Context, Effect, Tool, Toolset, handler};
use crate::bridge;
use crate::model::{Result, Revision};
use crate::tree::Graph;

pub(super) const TOOLSET: Toolset = Toolset {
    name: "tree",
    tools: &[
        Tool {
            name: "get_tree_map",
            effect: Effect::Reads,
            description: "The passive tree as a condensed graph: a region with stats, or without arguments all of it \
                by name (long).",
            handler: handler!(map::get_tree_map, map::MapArgs),
        },
        Tool {
            name: "find_routes",
            effect: Effect::Reads,
            description: "Up to three different cheapest routes to one or more passives, with PoB's stat changes.",
            handler: handler!(routes::find_routes, routes::RouteArgs),
        },
        Tool {
            name: "render_tree",
            effect: Effect::Reads,
            description: "A picture of the passive tree, optionally with a route or a difference.",
            handler: handler!(picture::render_tree, picture::PictureArgs),
        },
        Tool {
            name: "auto_allocate_passives",
            effect: Effect::EditsBuild,
            description: "Spend passive points where PoB says they help most, and keep the result. Picks masteries and \
                attributes too. Call again to improve on it.",
            handler: handler!(optimise::auto_allocate_passives, optimise::AllocateArgs, recorded),
        },
        Tool {
            name: "optimize_passive_tree",
            effect: Effect::EditsBuild,
            description: "Respec advice for a finished tree: what to refund and take, and keystones to consider. \
                Previews unless `apply`.",
            handler: handler!(optimise::optimize_passive_tree, optimise::OptimizeArgs, recorded),
        },
        Tool {
            name: "plan_leveling",
            effect: Effect::EditsBuild,
            description: "Tree specs for the way to the finished tree, most valuable passives first. Previews unless \
                `apply`.",
            handler: handler!(leveling::plan_leveling, leveling::LevelingArgs, recorded),
        },
    ],
};

pub(super) async fn graph(context: &Context, revision: &Arc<Revision>, curves: bool) -> Result<Graph> {
    context.workspace().read(revision, bridge::tree::graph(curves), &context.job).await.map(Graph::from)
}
