//! A build's XML as a tree.

use std::borrow::Cow;

use quick_xml::Reader;
use quick_xml::escape::unescape;
use quick_xml::events::{BytesStart, Event};

/// The name under which a comment stands among the children.
pub const COMMENT: &str = "!--";

/// Made from XML whose depth and size `Document` has bounded.
#[derive(Debug, Clone, Default)]
pub struct Element<'a> {
    pub name: &'a str,
    pub attributes: Vec<(String, String)>,
    /// Without the blank space around it.
    pub text: String,
    pub children: Vec<Element<'a>>,
    /// All of it, as it is written.
    pub source: &'a str,
}

/// Each piece of `xml`, with the position at which it begins and ends, as far as the XML is well formed.
pub(super) fn pieces(xml: &str) -> impl Iterator<Item = (Event<'_>, usize, usize)> {
    let mut reader = Reader::from_str(xml);
    reader.config_mut().allow_dangling_amp = true;
    std::iter::from_fn(move || {
        let begin = reader.buffer_position() as usize;
        let event = reader.read_event().ok().filter(|event| *event != Event::Eof)?;
        Some((event, begin, reader.buffer_position() as usize))
    })
}

/// A reference that XML does not know stays as it is.
fn decoded(text: &str) -> Cow<'_, str> {
    unescape(text).unwrap_or(Cow::Borrowed(text))
}

impl<'a> Element<'a> {
    /// The root element.
    pub fn parse(xml: &'a str) -> Self {
        let (mut current, mut parents) = (Self::default(), Vec::new());
        for (event, begin, end) in pieces(xml) {
            let source = &xml[begin..end];
            match event {
                Event::Start(tag) => parents.push((std::mem::replace(&mut current, Self::of(&tag, source)), begin)),
                Event::Empty(tag) => current.children.push(Self::of(&tag, source)),
                Event::End(_) => {
                    let (parent, begin) = parents.pop().unwrap_or_default();
                    let mut finished = std::mem::replace(&mut current, parent);
                    (finished.text, finished.source) = (finished.text.trim_ascii().to_owned(), &xml[begin..end]);
                    current.children.push(finished);
                }
                Event::Text(_) | Event::GeneralRef(_) => current.text += &decoded(source),
                Event::CData(text) => current.text += &text,
                Event::Comment(_) if !parents.is_empty() => {
                    current.children.push(Self { name: COMMENT, source, ..Self::default() });
                }
                _ => {}
            }
        }
        current.children.pop().unwrap_or_default()
    }

    fn of(tag: &BytesStart, source: &'a str) -> Self {
        let mut attributes = tag.attributes();
        // PoB keeps the line breaks in a value, which XML would turn into spaces.
        let attributes = attributes.with_checks(false).flatten();
        let attributes = attributes.map(|attribute| (attribute.key.0.to_owned(), decoded(&attribute.value).into()));
        Self { name: &source[1..=tag.name().0.len()], attributes: attributes.collect(), source, ..Self::default() }
    }

    pub fn attribute(&self, name: &str) -> Option<&str> {
        self.attributes.iter().rev().find(|(key, _)| key == name).map(|(_, value)| value.as_str())
    }

    /// An attribute's value; empty if there is none.
    pub fn get(&self, attribute: &str) -> &str {
        self.attribute(attribute).unwrap_or_default()
    }

    pub fn named(&self, name: &'static str) -> impl Iterator<Item = &Self> {
        self.children.iter().filter(move |child| child.name == name)
    }

    pub fn child(&self, name: &'static str) -> Option<&Self> {
        self.named(name).next()
    }

    /// By PoB's numbering from 1; the first if there is no such child.
    pub fn nth(&self, name: &'static str, number: &str) -> Option<&Self> {
        let index = numbers(number).next().and_then(|number| number.checked_sub(1));
        index.and_then(|index| self.named(name).nth(index as usize)).or_else(|| self.child(name))
    }

    /// Files from before there were sets hold the content directly.
    pub fn active_set(&self, name: &'static str, attribute: &str) -> &Self {
        self.named(name).find(|set| set.get("id") == self.get(attribute)).or_else(|| self.child(name)).unwrap_or(self)
    }
}

/// The numbers in an attribute that lists them.
pub fn numbers(text: &str) -> impl Iterator<Item = u32> {
    text.split(|c: char| !c.is_ascii_digit()).filter_map(|number| number.parse().ok())
}
