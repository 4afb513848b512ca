//! How large a build may be. The same limits hold for one that is loaded and for one that edits would make.

use quick_xml::events::Event;

use super::element::pieces;

pub const MAX_BYTES: usize = 32 << 20;
/// Of one skill set. PoB calculates every skill with all the others, so its time grows by the square of these.
pub const MAX_GROUPS: usize = 100;
pub const MAX_GEMS: usize = 250;
pub const MAX_GEMS_IN_GROUP: usize = 30;
/// PoB's own files nest five deep.
const MAX_DEPTH: usize = 32;
/// Each tree costs PoB megabytes, and the largest guides have about twenty.
const MAX_TREES: usize = 200;
/// Of each kind.
const MAX_SETS: usize = 200;
const MAX_ITEMS: usize = 5_000;
const MAX_ITEM_BYTES: usize = 256 << 10;
const MAX_BYTES_OF_ITEMS: usize = 4 << 20;
const MAX_ELEMENTS: usize = 500_000;
const MAX_TAG_BYTES: usize = 128 << 10;
const MAX_ATTRIBUTES: usize = 200;
/// PoB's own reader takes time by the cube of a stretch of blank space.
const MAX_BLANK: usize = 2_000;

/// Counts, some of them of the set, group or item that is being read.
#[derive(Default)]
struct Tally {
    depth: usize,
    elements: usize,
    trees: usize,
    /// Of items, skills and configuration.
    sets: [usize; 3],
    items: usize,
    groups: usize,
    gems: usize,
    gems_in_group: usize,
    item_bytes: usize,
    bytes_of_items: usize,
}

impl Tally {
    fn count(&mut self, name: &str) {
        self.elements += 1;
        match name {
            "Spec" => self.trees += 1,
            "ItemSet" => self.sets[0] += 1,
            "SkillSet" => (self.sets[1], self.groups, self.gems) = (self.sets[1] + 1, 0, 0),
            "ConfigSet" => self.sets[2] += 1,
            "Item" => (self.items, self.item_bytes) = (self.items + 1, 0),
            "Skill" => (self.groups, self.gems_in_group) = (self.groups + 1, 0),
            "Gem" => (self.gems, self.gems_in_group) = (self.gems + 1, self.gems_in_group + 1),
            _ => {}
        }
    }

    fn check(&self) -> Result<(), String> {
        within(self.depth, MAX_DEPTH, "levels of nesting")?;
        within(self.elements, MAX_ELEMENTS, "elements")?;
        within(self.trees, MAX_TREES, "passive trees")?;
        within(self.sets[0].max(self.sets[1]).max(self.sets[2]), MAX_SETS, "sets of one kind")?;
        within(self.items, MAX_ITEMS, "items")?;
        within(self.item_bytes, MAX_ITEM_BYTES, "bytes of text in one item")?;
        within(self.bytes_of_items, MAX_BYTES_OF_ITEMS, "bytes of item text")?;
        within(self.groups, MAX_GROUPS, "socket groups in one skill set")?;
        within(self.gems_in_group, MAX_GEMS_IN_GROUP, "gems in one socket group")?;
        within(self.gems, MAX_GEMS, "gems in one skill set")
    }
}

fn within(count: usize, limit: usize, what: &str) -> Result<(), String> {
    if count > limit { Err(format!("more than {limit} {what}, which is the limit")) } else { Ok(()) }
}

/// The error words the first limit that is passed, as in "more than 200 passive trees, which is the limit".
pub fn check_limits(xml: &str) -> Result<(), String> {
    within(xml.len(), MAX_BYTES, "bytes")?;
    let blank = xml.as_bytes().split(|byte| !byte.is_ascii_whitespace()).map(<[u8]>::len).max();
    within(blank.unwrap_or(0), MAX_BLANK, "blank characters in a row")?;
    let (mut tally, mut item_depth) = (Tally::default(), None);
    for (event, begin, end) in pieces(xml) {
        match &event {
            Event::Start(tag) | Event::Empty(tag) => {
                within(end - begin, MAX_TAG_BYTES, "bytes in one tag")?;
                // An attribute takes five bytes or more.
                if end - begin > 5 * MAX_ATTRIBUTES {
                    within(tag.attributes().with_checks(false).count(), MAX_ATTRIBUTES, "attributes on one element")?;
                }
                tally.count(tag.name().0);
                if matches!(event, Event::Start(_)) {
                    tally.depth += 1;
                    item_depth = item_depth.or((tag.name().0 == "Item").then_some(tally.depth));
                }
            }
            Event::End(_) => {
                item_depth.take_if(|depth| *depth == tally.depth);
                tally.depth -= 1;
            }
            Event::Comment(_) => tally.elements += 1,
            _ if item_depth.is_some() => {
                tally.item_bytes += end - begin;
                tally.bytes_of_items += end - begin;
            }
            _ => {}
        }
        tally.check()?;
    }
    Ok(())
}
