//! Finds room for names beside their nodes.

use tiny_skia::Rect;

use super::canvas::{Canvas, Colour, Point, link};

pub struct Label {
    pub text: String,
    pub at: Point,
    /// Of the node.
    pub radius: f32,
    pub size: f32,
    pub colour: Colour,
    /// It is written even where it covers marks.
    pub is_needed: bool,
}

/// Writes the labels within `area`, the earlier ones in the better places. `marks` should stay visible.
pub fn write(canvas: &mut Canvas, labels: &[Label], area: Rect, marks: &[Point]) {
    let mut taken: Vec<Rect> = Vec::new();
    for label in labels {
        let (width, height) = (canvas.text_width(&label.text, label.size) + 6.0, label.size + 2.0);
        let mut best: Option<(f32, Rect, Point)> = None;
        for (ring, gap) in [2.0, 14.0, 30.0].into_iter().enumerate().take(if label.is_needed { 3 } else { 1 }) {
            for (turn, (dx, dy)) in DIRECTIONS.into_iter().enumerate() {
                let reach = (label.radius + gap) / f32::hypot(dx, dy);
                let near = (label.at.0 + dx * reach, label.at.1 + dy * reach);
                let (left, top) = (near.0 + (dx - 1.0) * width / 2.0, near.1 + (dy - 1.0) * height / 2.0);
                let Some(place) = Rect::from_xywh(left, top, width, height) else { continue };
                if area.intersect(&place) != Some(place) || taken.iter().any(|other| other.intersect(&place).is_some())
                {
                    continue;
                }
                let is_covered = |(x, y): &&Point| {
                    (left - 2.0..left + width + 2.0).contains(x) && (top - 2.0..top + height + 2.0).contains(y)
                };
                let covered = marks.iter().filter(is_covered).count() as f32;
                let cost = covered + 1.5 * ring as f32 + 0.02 * turn as f32;
                if (label.is_needed || covered == 0.0) && best.is_none_or(|(least, ..)| cost < least) {
                    best = Some((cost, place, near));
                }
            }
        }
        let Some((_, place, near)) = best else { continue };
        let length = f32::hypot(near.0 - label.at.0, near.1 - label.at.1);
        if length > label.radius + 5.0 {
            let rim = |from: f32, to: f32| from + (to - from) * label.radius / length;
            canvas.stroke(link((rim(label.at.0, near.0), rim(label.at.1, near.1)), near, None), label.colour, 0.8);
        }
        canvas.text(&label.text, (place.left() + 3.0, place.bottom() - label.size * 0.28), label.size, label.colour);
        taken.push(place);
    }
}

const DIRECTIONS: [Point; 8] =
    [(1.0, 0.0), (-1.0, 0.0), (0.0, -1.0), (0.0, 1.0), (1.0, -1.0), (-1.0, -1.0), (1.0, 1.0), (-1.0, 1.0)];
