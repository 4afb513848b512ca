//! Draws a tree with its allocation, and what a change adds and refunds.

mod canvas;
mod labels;
pub mod svg;

use std::collections::{BTreeSet, HashMap};

use tiny_skia::{PathBuilder, Rect};

use self::canvas::{BACKGROUND, Canvas, Colour, Point, link, polygon};
use self::labels::Label;
use super::{Graph, Kind};

/// Clients scale down anything much larger.
const WIDTH: f32 = 1500.0;
const HEADER: f32 = 76.0;
const TREE_HEIGHT: std::ops::RangeInclusive<f32> = 700.0..=1420.0;
/// The height of the strip that shows the ascendancies, which PoB keeps far outside the tree.
const STRIP: f32 = 250.0;
/// From this many pixels to a unit of the tree, there is room to name unallocated notables too.
const CLOSE_UP: f32 = 0.13;
/// A tree with fewer nodes than this says too little about where to look.
const LEAST_TO_FRAME: usize = 10;
const PANEL: Colour = [24, 27, 36];
const INK: Colour = [232, 232, 236];

/// In drawing order.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum State {
    Free,
    /// By an item.
    Granted,
    WeaponSet1,
    WeaponSet2,
    Allocated,
    Refunded,
    Added,
}

pub struct Scene<'a> {
    pub graph: &'a Graph,
    /// For each node.
    pub states: &'a [State],
    /// The nodes that must be in view; the whole tree if empty.
    pub focus: &'a [usize],
    pub title: &'a str,
}

struct Link {
    from: usize,
    to: usize,
    /// Of the circle that it follows.
    centre: Option<Point>,
    state: State,
}

/// Where a part of the tree goes in the picture.
struct View {
    area: Rect,
    middle: Point,
    scale: f32,
}

impl State {
    /// For each node, with what has changed since `before`.
    pub fn of_all(graph: &Graph, before: Option<&Graph>) -> Vec<Self> {
        let choice = |node: &super::Node| Some(node.choices[usize::from(node.chosen?)].id);
        let state = |node: &super::Node| {
            let old =
                before.map_or(choice(node), |before| before.index(node.id).and_then(|old| choice(&before.nodes[old])));
            match (old, choice(node)) {
                (Some(_), None) => Self::Refunded,
                (old, new) if old != new => Self::Added,
                _ => Self::of(node),
            }
        };
        graph.nodes.iter().map(state).collect()
    }

    /// The nodes to frame, or none for the whole tree.
    pub fn in_use(states: &[Self]) -> Vec<usize> {
        let used: Vec<_> = (0..states.len()).filter(|&node| states[node] > Self::Granted).collect();
        if used.len() >= LEAST_TO_FRAME { used } else { Vec::new() }
    }

    fn of(node: &super::Node) -> Self {
        match node.weapon_set {
            Some(1) => Self::WeaponSet1,
            Some(_) => Self::WeaponSet2,
            None if node.is_allocated() => Self::Allocated,
            None if node.granted => Self::Granted,
            None => Self::Free,
        }
    }

    /// Its colour, and its name in the legend.
    fn style(self) -> (Colour, &'static str) {
        match self {
            Self::Free => ([74, 80, 96], "unallocated"),
            Self::Granted => ([190, 140, 255], "granted by an item"),
            Self::WeaponSet1 => ([255, 140, 200], "weapon set 1"),
            Self::WeaponSet2 => ([90, 190, 255], "weapon set 2"),
            Self::Allocated => ([240, 196, 92], "allocated"),
            Self::Refunded => ([255, 88, 80], "refunded"),
            Self::Added => ([70, 235, 150], "added"),
        }
    }

    /// Of the link between two nodes.
    fn between(self, other: Self) -> Self {
        match (self.min(other), self.max(other)) {
            (Self::Free | Self::Granted, _) | (Self::Refunded, Self::Added) => Self::Free,
            (Self::WeaponSet1, Self::WeaponSet2) => Self::Free,
            (set @ (Self::WeaponSet1 | Self::WeaponSet2), Self::Allocated) => set,
            (_, stronger) => stronger,
        }
    }
}

impl View {
    fn place(&self, x: f32, y: f32) -> Point {
        let (across, down) = (self.area.left() + self.area.width() / 2.0, self.area.top() + self.area.height() / 2.0);
        (across + (x - self.middle.0) * self.scale, down + (y - self.middle.1) * self.scale)
    }

    /// Shifted so as to show as little as may be of the void around `bounds`.
    fn kept_within(self, bounds: Rect) -> Self {
        let keep = |middle: f32, pixels: f32, low: f32, high: f32| {
            let half = (pixels / self.scale).min(high - low) / 2.0;
            middle.max(low + half).min(high - half)
        };
        let across = keep(self.middle.0, self.area.width(), bounds.left(), bounds.right());
        Self { middle: (across, keep(self.middle.1, self.area.height(), bounds.top(), bounds.bottom())), ..self }
    }

    fn shows(&self, (x, y): Point) -> bool {
        (self.area.left()..self.area.right()).contains(&x) && (self.area.top()..self.area.bottom()).contains(&y)
    }

    fn radius(&self, kind: Kind) -> f32 {
        let (units, least) = size(kind);
        (units * self.scale).clamp(least, 2.5 * least)
    }
}

impl Scene<'_> {
    pub fn png(&self) -> Vec<u8> {
        let nodes = &self.graph.nodes;
        let part = |name: Option<&String>| -> Vec<usize> {
            (0..nodes.len()).filter(|&node| nodes[node].ascendancy.as_ref() == name).collect()
        };
        let ascendancies: BTreeSet<_> = nodes.iter().filter_map(|node| node.ascendancy.as_ref()).collect();
        let (main, strip) = (part(None), if ascendancies.is_empty() { 0.0 } else { STRIP });
        let focus: Vec<_> = self.focus.iter().copied().filter(|&node| nodes[node].ascendancy.is_none()).collect();
        let bounds = self.bounds(if focus.is_empty() { &main } else { &focus }, 700.0);
        let height = (WIDTH * bounds.height() / bounds.width()).clamp(*TREE_HEIGHT.start(), TREE_HEIGHT.end() - strip);

        let mut canvas = Canvas::new(WIDTH as u32, (HEADER + height + strip) as u32);
        let view_of_main = view(area(0.0, HEADER, WIDTH, height), bounds).kept_within(self.bounds(&main, 1100.0));
        self.draw(&mut canvas, &main, &view_of_main);
        canvas.panel(area(0.0, HEADER + height, WIDTH, STRIP), PANEL);
        let width = WIDTH / ascendancies.len().max(1) as f32;
        for (place, name) in ascendancies.into_iter().enumerate() {
            let members = part(Some(name));
            let area = area(place as f32 * width, HEADER + height, width, STRIP);
            self.draw(&mut canvas, &members, &view(area, self.bounds(&members, 200.0)));
        }
        self.draw_header(&mut canvas);
        canvas.png()
    }

    fn is_drawn(&self, node: usize) -> bool {
        self.graph.is_visible(node) || self.states[node] != State::Free
    }

    /// In drawing order.
    fn links(&self) -> Vec<Link> {
        let Self { graph, states, .. } = *self;
        let centres: HashMap<_, _> = graph.curves.iter().map(|c| ((c.from, c.to), (c.x, c.y))).collect();
        let mut links = Vec::new();
        for from in (0..graph.nodes.len()).filter(|&node| self.is_drawn(node)) {
            for &to in graph.links(from).iter().filter(|&&to| to > from && self.is_drawn(to)) {
                let (a, b) = (&graph.nodes[from], &graph.nodes[to]);
                if a.ascendancy == b.ascendancy && a.kind != Kind::Mastery && b.kind != Kind::Mastery {
                    let centre = centres.get(&(a.id.min(b.id), a.id.max(b.id))).copied();
                    links.push(Link { from, to, centre, state: states[from].between(states[to]) });
                }
            }
        }
        links.sort_by_key(|link| link.state);
        links
    }

    fn bounds(&self, nodes: &[usize], margin: f32) -> Rect {
        let corners = nodes.iter().map(|&node| &self.graph.nodes[node]).flat_map(|node| {
            [-margin, margin].map(|offset| tiny_skia::Point::from_xy(node.x + offset, node.y + offset))
        });
        Rect::from_points(&corners.collect::<Vec<_>>()).unwrap_or(area(0.0, 0.0, 1.0, 1.0))
    }

    fn draw(&self, canvas: &mut Canvas, members: &[usize], view: &View) {
        let Self { graph, states, .. } = *self;
        let at = |node: usize| view.place(graph.nodes[node].x, graph.nodes[node].y);
        let is_drawn = |node: usize| self.is_drawn(node);
        let links = self.links().into_iter().filter(|one| members.binary_search(&one.from).is_ok());
        let links = links.filter(|one| view.shows(at(one.from)) || view.shows(at(one.to)));
        let links =
            links.map(|one| (one.state, link(at(one.from), at(one.to), one.centre.map(|(x, y)| view.place(x, y)))));
        let (thin, mut marks) = ((12.0 * view.scale).clamp(0.9, 2.0), Vec::new());
        for (state, path) in links {
            if state == State::Free {
                canvas.stroke(path, [48, 53, 66], thin);
            } else {
                let bounds = path.iter().map(tiny_skia::Path::bounds);
                marks.extend(bounds.map(|b| (b.left() + b.width() / 2.0, b.top() + b.height() / 2.0)));
                canvas.stroke(path, state.style().0, 2.4 * thin);
            }
        }

        let mut shown: Vec<_> =
            members.iter().copied().filter(|&node| is_drawn(node) && view.shows(at(node))).collect();
        shown.sort_by_key(|&node| states[node]);
        for &node in &shown {
            let kind = graph.nodes[node].kind;
            let shrink = if states[node] == State::Free { 0.8 } else { 1.0 };
            symbol(canvas, kind, states[node], at(node), view.radius(kind) * shrink);
            let is_landmark = graph.nodes[node].is_landmark() && view.scale >= CLOSE_UP;
            marks.extend((states[node] != State::Free || is_landmark).then(|| at(node)));
        }
        shown.sort_by_key(|&node| (states[node] == State::Free, graph.nodes[node].kind != Kind::Keystone));
        let labels: Vec<_> = shown.iter().filter_map(|&node| self.label(node, view)).collect();
        labels::write(canvas, &labels, view.area, &marks);
    }

    fn label(&self, index: usize, view: &View) -> Option<Label> {
        let (node, state) = (&self.graph.nodes[index], self.states[index]);
        let (is_taken, is_changed) = (state != State::Free, state >= State::Refunded);
        let is_close = view.scale >= CLOSE_UP && node.ascendancy.is_none();
        let (text, size) = match node.kind {
            Kind::Start => (node.name.to_uppercase(), 15.0),
            Kind::Keystone => (node.name.clone(), if is_taken { 18.0 } else { 12.0 }),
            Kind::Notable if is_taken || is_close => (node.name.clone(), if is_taken { 14.0 } else { 12.0 }),
            Kind::Socket if is_taken => (node.jewel.as_ref()?.name.clone(), 12.0),
            Kind::Mastery if is_changed || is_taken && is_close => (node.name.clone(), 12.0),
            Kind::Small if is_taken && node.free => (node.name.clone(), 14.0),
            _ => return None,
        };
        let colour = match node.kind {
            _ if !is_taken => [128, 135, 154],
            Kind::Notable if state == State::Allocated => INK,
            Kind::Socket if state == State::Allocated => [130, 215, 225],
            _ => state.style().0,
        };
        let (at, radius) = (view.place(node.x, node.y), view.radius(node.kind));
        Some(Label { text, at, radius, size, colour, is_needed: is_taken })
    }

    fn draw_header(&self, canvas: &mut Canvas) {
        canvas.panel(area(0.0, 0.0, WIDTH, HEADER), PANEL);
        canvas.text(self.title, (20.0, 32.0), 22.0, INK);
        let states: BTreeSet<_> = self.states.iter().copied().collect();
        let kinds = [
            (Kind::Keystone, "keystone"),
            (Kind::Notable, "notable"),
            (Kind::Mastery, "mastery"),
            (Kind::Socket, "jewel socket"),
        ];
        let kinds = kinds.into_iter().filter(|(kind, _)| self.graph.nodes.iter().any(|node| node.kind == *kind));
        let entries = states.into_iter().rev().map(|state| (Kind::Small, state, state.style().1));
        let mut left = 28.0;
        for (kind, state, name) in entries.chain(kinds.map(|(kind, name)| (kind, State::Allocated, name))) {
            symbol(canvas, kind, state, (left, 56.0), if kind == Kind::Keystone { 8.0 } else { 6.0 });
            canvas.text(name, (left + 14.0, 61.0), 14.0, INK);
            left += canvas.text_width(name, 14.0) + 44.0;
        }
    }
}

/// A node's radius in the tree's units, and the least in pixels.
fn size(kind: Kind) -> (f32, f32) {
    match kind {
        Kind::Start => (120.0, 9.0),
        Kind::Keystone => (90.0, 8.0),
        Kind::Notable | Kind::Socket => (56.0, 4.6),
        Kind::Mastery => (46.0, 3.8),
        Kind::Small => (30.0, 2.2),
    }
}

fn symbol(canvas: &mut Canvas, kind: Kind, state: State, at: Point, radius: f32) {
    let (colour, circle) = (state.style().0, |radius| PathBuilder::from_circle(at.0, at.1, radius));
    match kind {
        Kind::Small => canvas.fill(circle(radius), colour),
        Kind::Mastery => canvas.fill(polygon(at, radius * 1.2, 3), colour),
        Kind::Keystone => canvas.fill(polygon(at, radius * 1.15, 6), colour),
        Kind::Notable | Kind::Start => {
            canvas.fill(circle(radius), colour);
            canvas.stroke(circle(radius * 0.6), BACKGROUND, radius * 0.2);
        }
        Kind::Socket => {
            canvas.fill(polygon(at, radius * 1.25, 4), BACKGROUND);
            canvas.stroke(polygon(at, radius * 1.25, 4), colour, radius * 0.4);
        }
    }
}

fn area(left: f32, top: f32, width: f32, height: f32) -> Rect {
    Rect::from_xywh(left, top, width, height).expect("areas are finite")
}

/// Fits `bounds`, in the tree's units, into `area`.
fn view(area: Rect, bounds: Rect) -> View {
    let middle = (bounds.left() + bounds.width() / 2.0, bounds.top() + bounds.height() / 2.0);
    View { area, middle, scale: (area.width() / bounds.width()).min(area.height() / bounds.height()) }
}
