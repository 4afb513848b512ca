//! Tells which child of an element is which in another version of that element.

use std::collections::{BTreeSet, HashMap};
use std::hash::{DefaultHasher, Hash, Hasher};

use super::element::{Element, numbers};

/// The first of these that an element has tells it from its siblings.
const KEYS: [&str; 5] = ["id", "nodeId", "name", "grantedEffect", "source"];
/// Lists of numbers, which PoB writes in no set order.
const LISTS: [&str; 5] = ["nodes", "masteryEffects", "strNodes", "dexNodes", "intNodes"];
/// Children whose order has a meaning.
const ORDERED: [&str; 3] = ["Spec", "Skill", "Gem"];

/// A tag, what tells an element from the siblings with that tag, and a granted group's skill.
pub(super) type Key<'a> = (&'a str, Option<&'a str>, &'a str);

pub(super) fn key<'a>(element: &'a Element) -> Key<'a> {
    let own = KEYS.iter().find_map(|name| element.attribute(name));
    // One item can grant several skills.
    let skill = element.child("Gem").filter(|_| own.is_some()).map_or("", |gem| gem.get("skillId"));
    (element.name, own, skill)
}

fn hash(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}

/// Equal for two values of an attribute that mean the same.
pub(super) fn value_digest(name: &str, value: &str) -> u64 {
    match LISTS.contains(&name) {
        // A mastery's effect stays with its node.
        true if value.contains('{') => hash(BTreeSet::from_iter(value.split('{').map(numbers).map(Vec::from_iter))),
        true => hash(BTreeSet::from_iter(numbers(value))),
        false => hash(value),
    }
}

/// Equal for two of PoB's saves of the same thing.
pub(super) fn digest(element: &Element) -> u64 {
    // The address repeats the tree's nodes, in no set order.
    let children = element.children.iter().filter(|child| child.name != "URL").enumerate();
    let children = children.map(|(place, child)| hash((ORDERED.contains(&child.name).then_some(place), digest(child))));
    let attributes = element.attributes.iter().map(|(name, value)| hash((name, value_digest(name, value))));
    hash((element.name, &element.text, attributes.chain(children).fold(0, u64::wrapping_add)))
}

/// For each entry of one list, its place in another.
struct Pairs<'a, 'x> {
    these: &'a [Element<'x>],
    those: &'a [Element<'x>],
    places: Vec<Option<usize>>,
}

impl<'a, 'x> Pairs<'a, 'x> {
    fn new(these: &'a [Element<'x>], those: &'a [Element<'x>]) -> Self {
        Self { these, those, places: vec![None; these.len()] }
    }

    /// Pairs off, in order, the entries that are still single and have the same mark. It starts at the end, as PoB
    /// goes by the last of two elements that say the same.
    fn by<K: Hash + Eq>(mut self, mark: impl Fn(&'a Element<'x>) -> Option<K>) -> Self {
        let taken: BTreeSet<_> = self.places.iter().flatten().copied().collect();
        let mut single: HashMap<K, Vec<usize>> = HashMap::new();
        for (place, that) in self.those.iter().enumerate().filter(|(place, _)| !taken.contains(place)) {
            if let Some(mark) = mark(that) {
                single.entry(mark).or_default().push(place);
            }
        }
        for (this, place) in self.these.iter().zip(&mut self.places).rev().filter(|(_, place)| place.is_none()) {
            *place = mark(this).and_then(|mark| single.get_mut(&mark)?.pop());
        }
        self
    }
}

/// For each element of PoB's save, its place among those that PoB read. PoB keeps their order.
pub(super) fn as_read(saved: &[Element], read: &[Element]) -> Vec<Option<usize>> {
    Pairs::new(saved, read).by(|element| Some(key(element))).places
}

/// For each element after some edits, its place before them.
pub(super) fn before_edits(after: &[Element], before: &[Element]) -> Vec<Option<usize>> {
    fn gems<'a>(group: &'a Element) -> impl Iterator<Item = &'a str> {
        group.named("Gem").map(|gem| gem.get("nameSpec"))
    }
    let has_no_key = |element: &Element| key(element).1.is_none();
    Pairs::new(after, before)
        .by(|element| Some(key(element)).filter(|key| key.1.is_some()))
        .by(|element| has_no_key(element).then(|| digest(element)))
        .by(|element| match element.name {
            "Gem" => Some(vec![element.get("nameSpec")]),
            "Spec" => Some(vec![element.get("title")]),
            "Skill" if has_no_key(element) => Some(gems(element).collect()),
            _ => None,
        })
        .by(|element| (element.name == "Skill" && has_no_key(element)).then(|| gems(element).next()))
        .by(|element| (element.name == "Skill" && has_no_key(element)).then(|| gems(element).last()))
        // A gem of another name is another gem. Anything else may have changed beyond recognition.
        .by(|element| (element.name != "Gem" && has_no_key(element)).then_some(element.name))
        .places
}
