//! The passive tree, and what each passive is worth.

use std::sync::Arc;

use indexmap::IndexSet;
use maud::{Markup, html};
use serde_json::{Map, json};

use crate::bridge;
use crate::bridge::build::PassiveTree;
use crate::judge::Aim;
use crate::model::{Result, Revision};
use crate::search::Request;
use crate::tools::advise::figures;
use crate::tools::advising::study;
use crate::tools::{Context, tree};
use crate::tree::picture::svg::Drawing;
use crate::tree::picture::{Scene, State};
use crate::tree::{Graph, Kind, worths};
use crate::workspace::Build;

/// The id of the drawing of all links, which the stages share.
pub const GROUND: &str = "ground";
const HEAT_TIME_LIMIT_S: f64 = 20.0;

pub async fn section(context: &Context, build: &Arc<Revision>, before: Option<&Graph>) -> Result<Markup> {
    let graph = tree::graph(context, build, true).await?;
    let passives = context.workspace().read(build, bridge::build::passives(), &context.job).await?;
    let states = State::of_all(&graph, before);
    let drawing = Drawing::new(Scene { graph: &graph, states: &states, focus: &[], title: "" });
    Ok(html! {
        section #tree {
            h2 { "Passive tree" }
            div.buttons.scripted {
                input #search type="search" aria-label="Search the passives" placeholder="Search; Enter for the next";
                select #colours aria-label="Colour the passives by" {
                    option value="" { "Allocation" } option value="0" { "Heat map: damage" } option value="1" { "Heat map: hit pool" }
                }
                span.pair {
                    button #zoom-in aria-label="Zoom in" { "+" } button #zoom-out aria-label="Zoom out" { "−" }
                    button #zoom-all { "Whole tree" }
                }
                small #found role="status" {}
            }
            div.map {
                svg #map.tree viewBox=(drawing.frame(&framed(&graph, &states))) data-whole=(drawing.frame(&[])) tabindex="0" role="img"
                    aria-label="The passive tree. Arrow keys pan it, and plus and minus zoom." {
                    (drawing.ground(GROUND)) (drawing.over_the_ground(State::Free))
                }
                div #tip role="status" hidden {}
            }
            p.legend { @for (class, name) in drawing.legend() { span class=(class) { (name) } } small { (figures::points(build)) } }
            dl { (changes(&graph, &states)) }
            details { summary { "All passives by name" } dl { (named(&passives)) } }
        }
    })
}

/// The part in use, with an ascendancy only if it changes.
pub fn framed(graph: &Graph, states: &[State]) -> Vec<usize> {
    let mut nodes = State::in_use(states);
    nodes.retain(|&node| graph.nodes[node].ascendancy.is_none() || states[node] >= State::Refunded);
    nodes
}

pub fn changes(graph: &Graph, states: &[State]) -> Markup {
    html! {
        @for (label, state) in [("Takes", State::Added), ("Refunds", State::Refunded)] {
            @let changed = graph.nodes.iter().zip(states).filter(|(_, own)| **own == state).map(|(node, _)| node);
            @let (small, large): (Vec<_>, Vec<_>) = changed.partition(|node| node.kind == Kind::Small);
            @if small.len() + large.len() > 0 {
                dt { (label) }
                dd {
                    @for node in large { span.chip.up[state == State::Added].down[state == State::Refunded] { (node.name) } }
                    @if !small.is_empty() { span.chip { (small.len()) " small" } }
                }
            }
        }
    }
}

fn named(tree: &PassiveTree) -> Markup {
    let named = [
        ("Ascendancy", &tree.ascendancy),
        ("Keystones", &tree.keystones),
        ("Notables", &tree.notables),
        ("From items", &tree.granted),
    ];
    let all = named.iter().flat_map(|(_, nodes)| *nodes).chain(&tree.masteries).chain(&tree.tattoos);
    let uncounted: IndexSet<_> = all
        .chain(&tree.unsupported_small)
        .flat_map(|node| node.unsupported.iter().map(|line| (&node.name, line)))
        .collect();
    html! {
        @for (label, nodes) in named.iter().filter(|(_, nodes)| !nodes.is_empty()) {
            dt { (label) }
            dd { @for node in *nodes { span.chip title=(node.stats.join("\n")) { (node.name) } } }
        }
        @if !tree.masteries.is_empty() {
            dt { "Masteries" }
            dd { @for node in &tree.masteries { div { (node.stats.join("; ")) } } }
        }
        @if !uncounted.is_empty() {
            dt { "Not calculated" }
            dd { @for (name, line) in uncounted { div { (name) ": " span.uncounted { (line) } } } }
        }
    }
}

/// For the script: by each passive's id, its worth in damage and in hit pool.
pub async fn heat(context: &Context, build: &Build) -> Result<Markup> {
    let study = study(context, &Some(build.handle().to_owned()), &[], Some(HEAT_TIME_LIMIT_S)).await?;
    let (graph, judge) =
        (tree::graph(context, &study.revision, false).await?, Request::new(&study, &Aim::default(), 1).await?.judge);
    let (worths, is_whole) = worths::of_each(&study, &graph, judge).await?;
    let brief = |percent: f64| (percent * 100.0).round() / 100.0;
    let worths: Map<_, _> =
        worths.iter().map(|one| (one.node.to_string(), json!([brief(one.damage), brief(one.ehp)]))).collect();
    Ok(html! {
        div #heat hidden data-worths=(json!(worths)) {
            "Brighter is worth more to the build as it is now, for the passive alone."
            @if !is_whole { " The time ran out before the farthest passives." }
        }
    })
}
