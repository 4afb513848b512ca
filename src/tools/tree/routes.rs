//! `find_routes`.

use serde::Serialize;

use crate::model::{AllocatePath, Edit, Error, Result};
use crate::tools::Context;
use crate::tools::edit::report::{Outcome, Shown};
use crate::tree::{Graph, Kind, changes, routes};
use crate::workspace::Change;

const ROUTES: usize = 3;
const MOST_STOPS: usize = 40;

args!(RouteArgs {
    /// Passives to reach, by name or id.
    #[schemars(extend("x-aliases" = ["target", "targets", "node", "nodes"]))]
    to: Vec<String>,
    /// Passives to pass through, in order.
    #[serde(default)]
    via: Vec<String>,
    /// Passives not to take.
    #[serde(default)]
    avoid: Vec<String>,
}, build);

#[derive(Serialize)]
pub struct Routes {
    answer: String,
    routes: Vec<Route>,
    basis: String,
}

#[derive(Serialize)]
struct Route {
    cost: usize,
    /// From the tree outwards.
    nodes: Vec<u32>,
    picks_up: Vec<String>,
    unmeasured: Vec<String>,
    #[serde(flatten)]
    outcome: Outcome,
    edits: Vec<Edit>,
}

/// Up to `count` routes to the named nodes, and at least one. It is empty if they are all allocated.
pub fn find(graph: &Graph, to: &[String], via: &[String], avoid: &[String], count: usize) -> Result<Vec<Vec<usize>>> {
    if to.is_empty() || to.len() + via.len() > MOST_STOPS {
        refuse!("`to` needs a passive, and takes at most {MOST_STOPS} with `via`.");
    }
    let nodes = |names: &[String]| names.iter().map(|name| graph.find(name)).collect::<Result<Vec<_>>>();
    let (mut targets, via, avoided) = (nodes(to)?, nodes(via)?, graph.mark(avoid)?);
    targets.retain(|&node| !graph.nodes[node].is_allocated());
    let costs = graph.costs();
    for &stop in targets.iter().chain(&via) {
        let label = graph.nodes[stop].label();
        if avoided[stop] {
            refuse!("{label} is both wanted and in `avoid`.");
        } else if costs[stop].is_none() {
            refuse!("No path leads to {label}: it is a start, is locked, or is granted only by an item or a jewel.");
        }
    }
    let found = routes::find(graph, &routes::Request { targets: &targets, via: &via, avoided: &avoided }, count);
    if found.is_empty() { Err(Error::input("`avoid` blocks every route. Avoid fewer passives.")) } else { Ok(found) }
}

pub async fn find_routes(context: &Context, args: RouteArgs) -> Result<Routes> {
    let build = context.build(&args.build)?;
    let graph = super::graph(context, &build.revision, false).await?;
    let found = find(&graph, &args.to, &args.via, &args.avoid, ROUTES)?;
    let basis = build.revision.basis();
    if found[0].is_empty() {
        return Ok(Routes { answer: "Already allocated: no points are needed.".to_owned(), routes: Vec::new(), basis });
    }

    let mut tried = Vec::new();
    for route in &found {
        // A mastery cannot be allocated without its effect, which is the player's to choose.
        let steps = route.iter().map(|&node| &graph.nodes[node]).filter(|node| node.kind != Kind::Mastery);
        let nodes: Vec<_> = steps.map(|node| node.id.to_string()).collect();
        let edit = (!nodes.is_empty()).then(|| Edit::AllocatePath(AllocatePath { nodes, ..Default::default() }));
        let edits: Vec<_> = edit.into_iter().collect();
        let change = context.workspace().preview(&build.revision, &edits, &context.job).await?;
        tried.push((Change { notes: Vec::new(), ..change }, edits));
    }
    let describe = |(route, (change, edits)): (&Vec<usize>, (Change, Vec<Edit>))| {
        let nodes = route.iter().map(|&node| &graph.nodes[node]);
        let picks: Vec<_> =
            nodes.clone().filter(|node| node.kind != Kind::Mastery).map(|node| (node, &node.choices[0])).collect();
        Ok(Route {
            cost: nodes.clone().filter(|node| !node.free).count(),
            nodes: nodes.map(|node| node.id).collect(),
            picks_up: changes::describe(&picks, false),
            unmeasured: changes::unmeasured(&picks),
            outcome: Outcome::of(&(&change).into(), &Shown::new(None, &[&(&change).into()])?),
            edits,
        })
    };
    let routes = found.iter().zip(tried).map(describe).collect::<Result<Vec<_>>>()?;

    let points = &build.revision.summary.points;
    let mut answer = format!(
        "The cheapest route takes {} points; {} are free.",
        routes[0].cost,
        (points.available - points.used).max(0)
    );
    if routes.len() == 1 {
        answer += " No really different route costs about as little.";
    }
    if found[0].iter().any(|&node| graph.nodes[node].kind == Kind::Mastery) {
        answer += " The cost counts the mastery, but the numbers and edits do not: choose its effect with set_mastery.";
    }
    Ok(Routes { answer, routes, basis })
}
