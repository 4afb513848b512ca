//! The same scene as SVG, in the tree's own units, for the page. Its style sheet has the colours.

use std::collections::BTreeSet;
use std::fmt::Write;

use maud::{Markup, html};
use tiny_skia::Rect;

use super::canvas::Point;
use super::{Link, Scene, State, size};
use crate::tree::{Kind, Node};

/// Around what is framed.
const MARGIN: f32 = 600.0;
const ASCENDANCY_ZOOM: f32 = 1.4;

pub struct Drawing<'a> {
    scene: Scene<'a>,
    places: Vec<Point>,
    links: Vec<Link>,
}

impl State {
    fn class(self) -> &'static str {
        ["free", "granted", "set1", "set2", "taken", "refunded", "added"][self as usize]
    }
}

impl<'a> Drawing<'a> {
    /// PoB keeps the ascendancies far outside the tree. Here each gets one of its empty corners, the nearest first.
    pub fn new(scene: Scene<'a>) -> Self {
        let nodes = &scene.graph.nodes;
        let part = |name: Option<&String>| -> Vec<usize> {
            (0..nodes.len()).filter(|&node| nodes[node].ascendancy.as_ref() == name && scene.is_drawn(node)).collect()
        };
        let (whole, start) = (scene.bounds(&part(None), 0.0), &nodes[scene.graph.start]);
        let mut corners = [(-1.0, -1.0), (1.0, -1.0), (-1.0, 1.0), (1.0, 1.0f32)];
        corners.sort_by_key(|(across, down)| -(across * start.x + down * start.y) as i32);
        let mut places: Vec<_> = nodes.iter().map(|node| (node.x, node.y)).collect();
        let names: BTreeSet<_> = nodes.iter().filter_map(|node| node.ascendancy.as_ref()).collect();
        for (name, (across, down)) in names.into_iter().zip(corners.into_iter().cycle()) {
            let members = part(Some(name));
            let (own, corner) = (middle(scene.bounds(&members, 1.0)), middle(whole));
            let corner = (corner.0 + across * 0.45 * whole.width(), corner.1 + down * 0.45 * whole.height());
            for node in members {
                let (x, y) = places[node];
                places[node] = (corner.0 + (x - own.0) * ASCENDANCY_ZOOM, corner.1 + (y - own.1) * ASCENDANCY_ZOOM);
            }
        }
        Self { links: scene.links(), scene, places }
    }

    /// An SVG `viewBox` around these nodes, or without any around all.
    pub fn frame(&self, nodes: &[usize]) -> String {
        let all: Vec<_> = self.drawn().collect();
        let corners = if nodes.is_empty() { &all } else { nodes }.iter().flat_map(|&node| {
            let (x, y) = self.places[node];
            [-MARGIN, MARGIN].map(|offset| tiny_skia::Point::from_xy(x + offset, y + offset))
        });
        let frame = Rect::from_points(&corners.collect::<Vec<_>>()).unwrap_or(super::area(0.0, 0.0, 1.0, 1.0));
        format!("{:.0} {:.0} {:.0} {:.0}", frame.left(), frame.top(), frame.width(), frame.height())
    }

    /// Each state that it shows: its class, and its name.
    pub fn legend(&self) -> Vec<(&'static str, &'static str)> {
        let states: BTreeSet<_> = self.scene.states.iter().copied().collect();
        states.into_iter().rev().map(|state| (state.class(), state.style().1)).collect()
    }

    fn drawn(&self) -> impl Iterator<Item = usize> {
        (0..self.places.len()).filter(|&node| self.scene.is_drawn(node))
    }

    fn path<'b>(&self, links: impl IntoIterator<Item = &'b Link>) -> String {
        let mut path = String::new();
        for Link { from, to, centre, .. } in links {
            let ((x, y), (to_x, to_y)) = (self.places[*from], self.places[*to]);
            let (a, b) = (&self.scene.graph.nodes[*from], &self.scene.graph.nodes[*to]);
            let arc = centre.map(|(centre_x, centre_y)| {
                let zoom = if a.ascendancy.is_some() { ASCENDANCY_ZOOM } else { 1.0 };
                let radius = (a.x - centre_x).hypot(a.y - centre_y) * zoom;
                let is_clockwise = (a.x - centre_x) * (b.y - centre_y) > (a.y - centre_y) * (b.x - centre_x);
                format!("A{radius:.0} {radius:.0} 0 0 {} ", u8::from(is_clockwise))
            });
            _ = write!(path, "M{x:.0} {y:.0}{}{to_x:.0} {to_y:.0}", arc.as_deref().unwrap_or("L"));
        }
        path
    }

    /// Every link, as a backdrop.
    pub fn ground(&self, id: &str) -> Markup {
        html! { path.link.free id=(id) d=(self.path(&self.links)) {} }
    }

    /// The links in use, and the nodes from this state on, each with its text as its title.
    pub fn over_the_ground(&self, least: State) -> Markup {
        let Scene { graph, states, .. } = self.scene;
        let mut shown: Vec<_> = self.drawn().filter(|&node| states[node] >= least).collect();
        shown.sort_by_key(|&node| states[node]);
        let whole = |units: f32| units.round() as i32;
        html! {
            @for links in self.links.chunk_by(|a, b| a.state == b.state).filter(|links| links[0].state != State::Free) {
                path class={ "link " (links[0].state.class()) } d=(self.path(links)) {}
            }
            @for nodes in shown.chunk_by(|&a, &b| states[a] == states[b]) {
                g class=(states[nodes[0]].class()) {
                    @for (node, (x, y)) in nodes.iter().map(|&node| (&graph.nodes[node], self.places[node])) {
                        circle data-id=(node.id) class=[class(node.kind)] cx=(whole(x)) cy=(whole(y)) r=(size(node.kind).0) {
                            title { (text(node)) }
                        }
                    }
                }
            }
            @for (node, state, (x, y)) in shown.iter().map(|&node| (&graph.nodes[node], states[node], self.places[node])) {
                @if let (Kind::Keystone | Kind::Notable, true) = (node.kind, state != State::Free || node.kind == Kind::Keystone) {
                    text class={ (state.class()) " " (class(node.kind).unwrap_or_default()) } x=(whole(x)) y=(whole(y)) dy="-0.9em" { (node.name) }
                }
            }
        }
    }
}

fn middle(area: Rect) -> Point {
    (area.left() + area.width() / 2.0, area.top() + area.height() / 2.0)
}

fn class(kind: Kind) -> Option<&'static str> {
    match kind {
        Kind::Start => Some("start"),
        Kind::Keystone => Some("keystone"),
        Kind::Notable => Some("notable"),
        Kind::Mastery => Some("mastery"),
        Kind::Socket => Some("socket"),
        Kind::Small => None,
    }
}

/// Its name, and then its lines: those of its jewel, of its choice, or else of all its choices.
fn text(node: &Node) -> String {
    let choices = node.choices.iter().zip(0..).filter(|(_, place)| node.chosen.is_none_or(|chosen| chosen == *place));
    let lines = choices.flat_map(|(choice, _)| &choice.stats).chain(node.jewel.as_ref().map(|jewel| &jewel.name));
    [&node.name].into_iter().chain(lines).map(String::as_str).collect::<Vec<_>>().join("\n")
}
