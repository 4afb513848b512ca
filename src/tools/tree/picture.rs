//! `render_tree`.

use serde::Serialize;

use super::{map, routes};
use crate::model::{Edit, Error, Result};
use crate::tools::Context;
use crate::tree::picture::{Scene, State};
use crate::tree::{Graph, Kind};

const DEFAULT_RADIUS: u32 = 7;

args!(PictureArgs {
    /// Show the cheapest route to these passives.
    #[serde(default)]
    #[schemars(extend("x-aliases" = ["route", "highlight"]))]
    to: Vec<String>,
    /// Show what this proposal changes.
    proposal: Option<String>,
    /// Or these edits.
    #[serde(default)]
    edits: Vec<Edit>,
    /// Or the way to this build's tree.
    other: Option<String>,
    /// Zoom in on this passive.
    #[schemars(extend("x-aliases" = ["center", "centre", "node", "near"]))]
    around: Option<String>,
    /// Of the zoom, in points.
    radius: Option<u32>,
    /// The whole tree, not just the part in use.
    #[serde(default)]
    whole: bool,
}, build);

#[derive(Serialize)]
pub struct Caption {
    answer: String,
    keystones: Vec<String>,
    added: Vec<String>,
    refunded: Vec<String>,
}

pub async fn render_tree(context: &Context, args: PictureArgs) -> Result<Caption> {
    let build = context.build(&args.build)?;
    let mut edits = match &args.proposal {
        Some(id) => context.app.proposals.get(id)?.edits_for(context, &build, &[]).await?,
        None => Vec::new(),
    };
    edits.extend(args.edits);
    let shown = match &args.other {
        Some(_) if !edits.is_empty() => refuse!("Give `other` or changes to show, not both."),
        Some(_) => context.build(&args.other)?.revision,
        None => context.workspace().preview(&build.revision, &edits, &context.job).await?.after,
    };
    if shown.game != build.revision.game {
        refuse!("The two builds are of different games, so their trees cannot be compared.");
    }
    let graph = super::graph(context, &shown, true).await?;
    let mut states = State::of_all(&graph, super::graph_if_other(context, &build.revision, &shown).await?.as_ref());
    if !args.to.is_empty() {
        routes::find(&graph, &args.to, &[], &[], 1)?.concat().into_iter().for_each(|node| states[node] = State::Added);
    }

    let with_state =
        |wanted: fn(State) -> bool| -> Vec<usize> { (0..states.len()).filter(|&n| wanted(states[n])).collect() };
    let focus = match &args.around {
        Some(name) => {
            let region = map::region(&graph, graph.find(name)?, args.radius.unwrap_or(DEFAULT_RADIUS));
            Some((0..region.len()).filter(|&node| region[node]).collect())
        }
        None if args.radius.is_some() => refuse!("`radius` needs `around`, the passive to zoom in on."),
        None => args.whole.then(Vec::new),
    };
    let summary = &shown.summary;
    let title = format!(
        "Level {} {}, {}: {} of {} points, tree {}",
        summary.level,
        summary.ascendancy.as_ref().unwrap_or(&summary.class),
        summary.main_skill.name,
        summary.points.used,
        summary.points.available,
        summary.tree_version.replace('_', ".")
    );
    let named = |nodes: &[usize], kinds: &[Kind]| -> Vec<String> {
        let nodes = nodes.iter().map(|&node| &graph.nodes[node]);
        nodes.filter(|node| kinds.contains(&node.kind)).map(|node| node.label()).collect()
    };
    let (added, refunded) = (with_state(|state| state == State::Added), with_state(|state| state == State::Refunded));
    let mut answer = format!("{title}. Allocated passives are gold.");
    if !added.is_empty() || !refunded.is_empty() {
        answer += &format!(" {} added or changed are green, and {} refunded are red.", added.len(), refunded.len());
    }
    let large = [Kind::Keystone, Kind::Notable, Kind::Mastery, Kind::Socket];
    let caption = Caption {
        answer,
        keystones: named(&with_state(|state| state == State::Allocated), &[Kind::Keystone]),
        added: named(&added, &large),
        refunded: named(&refunded, &large),
    };
    context.attach_png(draw(graph, states, focus, title).await?);
    Ok(caption)
}

/// Without a `focus`, of the part in use.
async fn draw(graph: Graph, states: Vec<State>, focus: Option<Vec<usize>>, title: String) -> Result<Vec<u8>> {
    let focus = focus.unwrap_or_else(|| State::in_use(&states));
    let draw = move || Scene { graph: &graph, states: &states, focus: &focus, title: &title }.png();
    tokio::task::spawn_blocking(draw).await.map_err(|_| Error::internal("The tree could not be drawn."))
}
