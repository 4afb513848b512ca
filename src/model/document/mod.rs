//! A build's XML, checked before PoB sees it: PoB loads a cut or foreign file as an empty build.

mod carry;
mod element;
mod limits;
mod pairing;
mod rewrite;

use indexmap::IndexMap;
use quick_xml::events::{BytesStart, Event};
use quick_xml::{Reader, XmlVersion};
use serde::Serialize;

pub use self::carry::{Carried, carry_over};
pub use self::element::{COMMENT, Element, numbers};
pub use self::limits::{MAX_BYTES, MAX_GEMS, MAX_GEMS_IN_GROUP, MAX_GROUPS, check_limits};
pub use self::rewrite::{for_pob, without_notes};
use super::{Error, Game, Result};

#[derive(Debug, Clone)]
pub struct Document {
    pub game: Game,
    pub xml: String,
    pub saved: Saved,
    /// What was lost on the way to `xml`.
    pub dropped: Vec<String>,
}

/// What the PoB that wrote the file recorded in it.
#[derive(Debug, Clone, Default, Serialize)]
pub struct Saved {
    pub class: Option<String>,
    pub ascendancy: Option<String>,
    pub level: Option<u32>,
    pub stats: IndexMap<String, f64>,
}

pub fn too_large() -> Error {
    Error::input("This is over 32 MB, and no build is that large. Export the build from Path of Building again.")
}

pub fn check_size(xml: &str) -> Result<()> {
    check_limits(xml).map_err(|excess| Error::input(format!("The build's XML has {excess}. Export a smaller build.")))
}

#[derive(Default)]
struct Survey {
    game: Option<Game>,
    saved: Saved,
    has_build: bool,
    has_tree: bool,
}

impl Document {
    pub fn parse(text: &str) -> Result<Self> {
        if text.len() > MAX_BYTES {
            return Err(too_large());
        }
        let xml = text.trim().replace("\r\n", "\n").replace('\r', "\n");
        let mut reader = Reader::from_str(&xml);
        reader.config_mut().allow_dangling_amp = true;
        let (mut survey, mut depth) = (Survey::default(), 0);
        loop {
            match reader.read_event() {
                Ok(Event::Start(element)) => {
                    survey.visit(&element, depth)?;
                    depth += 1;
                }
                Ok(Event::Empty(element)) => survey.visit(&element, depth)?,
                Ok(Event::End(_)) => depth -= 1,
                Ok(Event::Eof) if depth == 0 => break,
                Ok(Event::Eof) | Err(quick_xml::Error::Syntax(_)) => {
                    refuse!("The build's XML ends early. Copy or save the whole build again.")
                }
                Ok(_) => {}
                Err(error) => {
                    check_size(&xml)?;
                    let before = &xml.as_bytes()[..reader.error_position() as usize];
                    let line = 1 + before.iter().filter(|&&byte| byte == b'\n').count();
                    refuse!(
                        "The build's XML is malformed at line {line}: {error}. Export it from Path of Building again."
                    );
                }
            }
        }
        match survey.game {
            Some(game) if survey.has_build && survey.has_tree => {
                check_size(&xml)?;
                Ok(Self { game, xml, saved: survey.saved, dropped: Vec::new() })
            }
            Some(_) => refuse!(
                "The XML has no <{}> section, so it is not a whole build. Export it from Path of Building again.",
                if survey.has_build { "Tree" } else { "Build" }
            ),
            None => Err(Error::input("This holds no build XML. Export the build from Path of Building again.")),
        }
    }

    /// Equal for two files that hold the same text, whatever their encoding and line endings.
    pub fn digest(&self) -> String {
        digest(&self.xml)
    }
}

/// The `Document::digest` of a revision's XML.
pub fn digest(xml: &str) -> String {
    format!("{:032x}", xxhash_rust::xxh3::xxh3_128(xml.trim().as_bytes()))
}

impl Survey {
    fn visit(&mut self, element: &BytesStart, depth: usize) -> Result<()> {
        let attribute = |name| {
            let value = element.try_get_attribute(name).ok()??.normalized_value(XmlVersion::Implicit1_0).ok()?;
            Some(value.into_owned())
        };
        match (depth, element.name().0) {
            (0, _) if self.game.is_some() => refuse!("The XML holds more than one build. Load them one at a time."),
            (0, root) => self.game = Some(game_of(root)?),
            (1, "Build") => {
                self.has_build = true;
                self.saved.class = attribute("className");
                self.saved.ascendancy = attribute("ascendClassName").filter(|name| name != "None");
                self.saved.level = attribute("level").and_then(|level| level.parse().ok());
            }
            (2, name @ ("PlayerStat" | "MinionStat")) => {
                let prefix = if name == "MinionStat" { "Minion." } else { "" };
                if let (Some(stat), Some(Ok(value))) = (attribute("stat"), attribute("value").map(|v| v.parse::<f64>()))
                {
                    self.saved.stats.insert(format!("{prefix}{stat}"), value.clamp(f64::MIN, f64::MAX));
                }
            }
            (1 | 2, "Spec") => self.has_tree = true,
            _ => {}
        }
        Ok(())
    }
}

fn game_of(root: &str) -> Result<Game> {
    Game::ALL.into_iter().find(|game| game.root_element() == root).ok_or_else(|| {
        if ["html", "head", "body", "meta", "div", "script"].iter().any(|tag| root.eq_ignore_ascii_case(tag)) {
            Error::input("This is a web page, not a build. Open it and copy the build code or the share link from it.")
        } else {
            let root: String = root.chars().take(40).collect();
            Error::input(format!(
                "The XML's root element is <{root}>, not <PathOfBuilding> or <PathOfBuilding2>, so it is not a build. \
                 Export one from Path of Building."
            ))
        }
    })
}
