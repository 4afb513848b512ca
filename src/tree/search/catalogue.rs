//! Sorts picks into kinds with equal stats, and kinds into their stat lines, so that one calculation serves many.

use std::collections::HashMap;
use std::sync::LazyLock;

use regex_lite::Regex;

use super::board::Board;
use crate::tree::{self, Graph};

static NUMBER: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"\d+(\.\d+)?").expect("the pattern is valid"));

pub(super) struct Catalogue {
    /// The kind of each pick.
    pub kind_of: Vec<usize>,
    pub kinds: Vec<Kind>,
    pub lines: Vec<Line>,
    /// How many different words the lines have.
    pub words: usize,
}

pub(super) struct Kind {
    /// Lines, each with its size here as a share of `Line::text`.
    pub parts: Vec<(usize, f32)>,
    /// Its lines do not say all that it does.
    pub is_irregular: bool,
    pub picks: Vec<usize>,
}

/// Stat lines that differ only in their first number.
pub(super) struct Line {
    /// The largest of them.
    pub text: String,
    pub words: Vec<usize>,
    size: f32,
}

impl Catalogue {
    pub fn new(graph: &Graph, board: &Board) -> Self {
        let mut catalogue = Self { kind_of: Vec::new(), kinds: Vec::new(), lines: Vec::new(), words: 0 };
        let (mut kinds, mut shapes, mut words) = (HashMap::new(), HashMap::new(), HashMap::new());
        for (index, pick) in board.picks.iter().enumerate() {
            let node = &graph.nodes[pick.node];
            let choice = &node.choices[usize::from(pick.choice)];
            let is_keystone = node.kind == tree::Kind::Keystone;
            let is_unique = is_keystone || node.jewel.is_some();
            let is_counted = |line: &&String| !is_keystone && !node.granted && !choice.unmeasured.contains(line);
            let stats: Vec<_> = choice.stats.iter().filter(is_counted).collect();
            let key = (stats.clone(), node.kind, &node.altered_by, node.tattooed, is_unique.then_some(node.id));
            let kind = *kinds.entry(key).or_insert_with(|| {
                let parts = stats.iter().map(|text| catalogue.add_line(text, &mut shapes, &mut words)).collect();
                let is_irregular = is_unique || !node.altered_by.is_empty();
                catalogue.kinds.push(Kind { parts, is_irregular, picks: Vec::new() });
                catalogue.kinds.len() - 1
            });
            catalogue.kinds[kind].picks.push(index);
            catalogue.kind_of.push(kind);
        }
        for (line, size) in catalogue.kinds.iter_mut().flat_map(|kind| &mut kind.parts) {
            *size /= catalogue.lines[*line].size;
        }
        catalogue.words = words.len();
        catalogue
    }

    /// The line's index, and its first number.
    fn add_line(
        &mut self,
        text: &str,
        shapes: &mut HashMap<String, usize>,
        words: &mut HashMap<String, usize>,
    ) -> (usize, f32) {
        let number = NUMBER.find(text).and_then(|found| found.as_str().parse().ok()).filter(|&size: &f32| size > 0.0);
        let shape = if number.is_some() { NUMBER.replace(text, "#") } else { text.into() }.to_lowercase();
        let size = number.unwrap_or(1.0);
        let index = *shapes.entry(shape).or_insert_with_key(|shape| {
            let mut index_of = |word: &str| {
                let next = words.len();
                *words.entry(word.trim_end_matches('s').to_owned()).or_insert(next)
            };
            let words = shape.split(|letter: char| !letter.is_alphabetic()).filter(|word| word.len() > 2);
            self.lines.push(Line { text: text.to_owned(), words: words.map(&mut index_of).collect(), size });
            self.lines.len() - 1
        });
        let line = &mut self.lines[index];
        if size > line.size {
            (line.text, line.size) = (text.to_owned(), size);
        }
        (index, size)
    }
}
