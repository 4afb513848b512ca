//! Anti-aliased shapes and text, in pixels.

use tiny_skia::{Color, FillRule, LineCap, LineJoin, Paint, Path, PathBuilder, Pixmap, Rect, Stroke, Transform};
use ttf_parser::{Face, OutlineBuilder};

pub type Colour = [u8; 3];
pub type Point = (f32, f32);

pub const BACKGROUND: Colour = [14, 16, 22];

pub struct Canvas {
    pixmap: Pixmap,
    font: Face<'static>,
}

struct Pen<'a> {
    path: &'a mut PathBuilder,
    origin: Point,
    scale: f32,
}

impl Canvas {
    pub fn new(width: u32, height: u32) -> Self {
        let mut pixmap = Pixmap::new(width, height).expect("the picture has a size");
        pixmap.fill(Color::from_rgba8(BACKGROUND[0], BACKGROUND[1], BACKGROUND[2], 255));
        Self { pixmap, font: Face::parse(epaint_default_fonts::UBUNTU_LIGHT, 0).expect("the font is built in") }
    }

    pub fn png(&self) -> Vec<u8> {
        self.pixmap.encode_png().expect("a pixmap can be encoded")
    }

    pub fn fill(&mut self, path: Option<Path>, colour: Colour) {
        if let Some(path) = path {
            self.pixmap.fill_path(&path, &paint(colour), FillRule::Winding, Transform::identity(), None);
        }
    }

    pub fn stroke(&mut self, path: Option<Path>, colour: Colour, width: f32) {
        let stroke = Stroke { width, line_cap: LineCap::Round, line_join: LineJoin::Round, ..Stroke::default() };
        if let Some(path) = path {
            self.pixmap.stroke_path(&path, &paint(colour), &stroke, Transform::identity(), None);
        }
    }

    pub fn panel(&mut self, area: Rect, colour: Colour) {
        self.fill(Some(PathBuilder::from_rect(area)), colour);
    }

    pub fn text_width(&self, text: &str, size: f32) -> f32 {
        let advances = text.chars().filter_map(|letter| self.font.glyph_hor_advance(self.font.glyph_index(letter)?));
        advances.map(f32::from).sum::<f32>() * size / f32::from(self.font.units_per_em())
    }

    /// `origin` is the left end of the baseline. A rim of background keeps the text legible over lines.
    pub fn text(&mut self, text: &str, origin: Point, size: f32, colour: Colour) {
        let mut path = PathBuilder::new();
        let mut pen = Pen { path: &mut path, origin, scale: size / f32::from(self.font.units_per_em()) };
        for glyph in text.chars().filter_map(|letter| self.font.glyph_index(letter)) {
            self.font.outline_glyph(glyph, &mut pen);
            pen.origin.0 += f32::from(self.font.glyph_hor_advance(glyph).unwrap_or(0)) * pen.scale;
        }
        let path = path.finish();
        self.stroke(path.clone(), BACKGROUND, size / 3.5);
        // The font is a light one.
        self.stroke(path.clone(), colour, size / 40.0);
        self.fill(path, colour);
    }
}

fn paint([red, green, blue]: Colour) -> Paint<'static> {
    let mut paint = Paint::default();
    paint.set_color_rgba8(red, green, blue, 255);
    paint
}

/// A regular polygon with a corner at the top.
pub fn polygon((x, y): Point, radius: f32, corners: u8) -> Option<Path> {
    let mut path = PathBuilder::new();
    path.move_to(x, y - radius);
    for corner in 1..corners {
        let (sin, cos) = (std::f32::consts::TAU * f32::from(corner) / f32::from(corners)).sin_cos();
        path.line_to(x + radius * sin, y - radius * cos);
    }
    path.close();
    path.finish()
}

/// A straight line, or the shorter arc around `centre`.
pub fn link(from: Point, to: Point, centre: Option<Point>) -> Option<Path> {
    use std::f32::consts::{PI, TAU};
    let mut path = PathBuilder::new();
    path.move_to(from.0, from.1);
    if let Some((x, y)) = centre {
        let (radius, first) = ((from.0 - x).hypot(from.1 - y), (from.1 - y).atan2(from.0 - x));
        let sweep = ((to.1 - y).atan2(to.0 - x) - first + PI).rem_euclid(TAU) - PI;
        let pieces = (sweep.abs() * 12.0).ceil();
        for piece in 1..pieces as u8 {
            let (sin, cos) = (first + sweep * f32::from(piece) / pieces).sin_cos();
            path.line_to(x + radius * cos, y + radius * sin);
        }
    }
    path.line_to(to.0, to.1);
    path.finish()
}

impl Pen<'_> {
    fn at(&self, x: f32, y: f32) -> Point {
        (self.origin.0 + x * self.scale, self.origin.1 - y * self.scale)
    }
}

impl OutlineBuilder for Pen<'_> {
    fn move_to(&mut self, x: f32, y: f32) {
        let (x, y) = self.at(x, y);
        self.path.move_to(x, y);
    }

    fn line_to(&mut self, x: f32, y: f32) {
        let (x, y) = self.at(x, y);
        self.path.line_to(x, y);
    }

    fn quad_to(&mut self, x1: f32, y1: f32, x: f32, y: f32) {
        let (control, end) = (self.at(x1, y1), self.at(x, y));
        self.path.quad_to(control.0, control.1, end.0, end.1);
    }

    fn curve_to(&mut self, x1: f32, y1: f32, x2: f32, y2: f32, x: f32, y: f32) {
        let (first, second, end) = (self.at(x1, y1), self.at(x2, y2), self.at(x, y));
        self.path.cubic_to(first.0, first.1, second.0, second.1, end.0, end.1);
    }

    fn close(&mut self) {
        self.path.close();
    }
}
