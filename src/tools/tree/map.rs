//! `get_tree_map`.

use serde::Serialize;

use crate::model::Result;
use crate::tools::Context;
use crate::tree::{Graph, Kind, map};

const DEFAULT_RADIUS: u32 = 10;

args!(MapArgs {
    /// The passive at the region's centre.
    #[schemars(extend("x-aliases" = ["center", "centre", "node", "near"]))]
    around: Option<String>,
    /// In points, from `around` (default 10) or else from the allocated tree.
    #[schemars(extend("x-aliases" = ["points", "max_distance"]))]
    radius: Option<u32>,
    /// Default: true for a region.
    #[schemars(extend("x-aliases" = ["include_stats"]))]
    stats: Option<bool>,
}, build);

#[derive(Serialize)]
pub struct TreeMap {
    answer: String,
    map: String,
    passives: Vec<Passive>,
}

#[derive(Serialize)]
struct Passive {
    name: String,
    id: u32,
    /// From the allocated tree.
    points: Option<u32>,
    stats: String,
    mastery: Option<String>,
}

/// For each node, whether it is at most `radius` steps from this one.
pub fn region(graph: &Graph, centre: usize, radius: u32) -> Vec<bool> {
    // No path leads out of a mastery.
    let is_mastery = graph.nodes[centre].kind == Kind::Mastery;
    let sources = if is_mastery { graph.links(centre) } else { std::slice::from_ref(&centre) };
    let steps = graph.steps(sources, |_| true);
    let is_near = |node: usize| steps[node].is_some_and(|steps| steps <= radius);
    let is_near_start =
        |node: usize| graph.nodes[node].kind == Kind::Start && graph.links(node).iter().any(|&n| is_near(n));
    (0..steps.len()).map(|node| is_near(node) || is_near_start(node)).collect()
}

pub async fn get_tree_map(context: &Context, args: MapArgs) -> Result<TreeMap> {
    let build = context.build(&args.build)?;
    let graph = super::graph(context, &build.revision, false).await?;
    let costs = graph.costs();
    let (shown, scope) = match (args.around.as_deref().map(|name| graph.find(name)).transpose()?, args.radius) {
        (Some(centre), radius) => {
            let radius = radius.unwrap_or(DEFAULT_RADIUS);
            (region(&graph, centre, radius), format!("Within {radius} points of {}", graph.nodes[centre].label()))
        }
        (None, Some(radius)) => {
            let shown = costs.iter().map(|cost| cost.is_some_and(|cost| cost <= radius)).collect();
            (shown, format!("Within {radius} points of the allocated tree"))
        }
        (None, None) => {
            context.allow_any_size();
            (vec![true; graph.nodes.len()], "The whole tree".to_owned())
        }
    };
    let details = args.stats.unwrap_or(args.around.is_some() || args.radius.is_some());
    let map = map::draw(&graph, &shown);

    let mut listed = if details { map.landmarks } else { Vec::new() };
    listed.retain(|&node| graph.nodes[node].kind != Kind::Socket || graph.nodes[node].jewel.is_some());
    listed.sort_by_key(|&node| costs[node].unwrap_or(u32::MAX));
    let describe = |&index: &usize| {
        let node = &graph.nodes[index];
        let mastery =
            graph.links(index).iter().map(|&other| &graph.nodes[other]).find(|other| other.kind == Kind::Mastery);
        Passive {
            name: node.name.clone(),
            id: node.id,
            points: costs[index],
            stats: node.jewel.as_ref().map_or_else(|| node.choices[0].stats.join("; "), |jewel| jewel.name.clone()),
            mastery: mastery.map(|mastery| format!("{} {}", mastery.name.trim_end_matches(" Mastery"), mastery.id)),
        }
    };
    Ok(TreeMap {
        answer: format!("{scope}, version {}. {}", build.revision.summary.tree_version, map::LEGEND),
        map: map.trails.join("\n") + "\n",
        passives: listed.iter().map(describe).collect(),
    })
}
