//! The way from a build's tree to another allocation: as a probe, as edits, and in words.

use std::collections::{BTreeMap, BTreeSet};

use indexmap::IndexMap;

use crate::model::{ATTRIBUTES, AllocatePath, Edit, SetAttribute, Tweak};
use crate::tree::{Allocation, Choice, Graph, Kind, Node};

/// The nodes that differ, each with the choice that it gets.
fn differences<'a>(graph: &'a Graph, tree: &'a Allocation) -> impl Iterator<Item = (&'a Node, Option<&'a Choice>)> {
    let changed = graph.nodes.iter().zip(tree).filter(|(node, choice)| node.chosen != **choice);
    changed.map(|(node, choice)| (node, choice.map(|choice| &node.choices[usize::from(choice)])))
}

/// None if the build has that already.
pub fn tweak(graph: &Graph, node: usize, choice: Option<u8>) -> Option<Tweak> {
    let node = Some(&graph.nodes[node]).filter(|node| node.chosen != choice)?;
    Some(match choice.map(|choice| node.choices[usize::from(choice)].id) {
        None => Tweak::RemoveNodes { nodes: vec![node.id] },
        Some(None) => Tweak::AddNodes { nodes: vec![node.id] },
        Some(Some(effect)) if node.kind == Kind::Mastery => Tweak::Mastery { node: node.id, effect },
        Some(Some(choice)) => Tweak::Attribute { node: node.id, choice: choice as u8 },
    })
}

pub fn tweaks(graph: &Graph, tree: &Allocation) -> Vec<Tweak> {
    let (mut added, mut removed, mut tweaks) = (Vec::new(), Vec::new(), Vec::new());
    for one in tree.iter().enumerate().filter_map(|(node, &choice)| tweak(graph, node, choice)) {
        match one {
            Tweak::AddNodes { nodes } => added.extend(nodes),
            Tweak::RemoveNodes { nodes } => removed.extend(nodes),
            other => tweaks.push(other),
        }
    }
    tweaks.extend((!added.is_empty()).then_some(Tweak::AddNodes { nodes: added }));
    tweaks.extend((!removed.is_empty()).then_some(Tweak::RemoveNodes { nodes: removed }));
    tweaks
}

pub fn edits(graph: &Graph, tree: &Allocation) -> Vec<Edit> {
    let mut path = AllocatePath::default();
    let mut attributes: BTreeMap<u32, Vec<String>> = BTreeMap::new();
    for (node, choice) in differences(graph, tree) {
        let id = node.id.to_string();
        match choice.map(|choice| choice.id) {
            None => path.remove.push(id),
            Some(None) => path.nodes.push(id),
            Some(Some(effect)) if node.kind == Kind::Mastery => drop(path.masteries.insert(id, effect.to_string())),
            Some(Some(attribute)) => {
                path.nodes.extend((!node.is_allocated()).then(|| id.clone()));
                attributes.entry(attribute).or_default().push(id);
            }
        }
    }
    let attributes = attributes.into_iter().map(|(attribute, nodes)| {
        Edit::SetAttribute(SetAttribute {
            nodes,
            attribute: ATTRIBUTES[attribute as usize - 1].1.to_owned(),
            count: None,
        })
    });
    let path = (path != AllocatePath::default()).then_some(Edit::AllocatePath(path));
    path.into_iter().chain(attributes).collect()
}

/// What the tree has and the build lacks.
pub fn taken<'a>(graph: &'a Graph, tree: &'a Allocation) -> Vec<(&'a Node, &'a Choice)> {
    differences(graph, tree).filter_map(|(node, choice)| Some((node, choice?))).collect()
}

/// What the build has and the tree lacks.
pub fn refunded<'a>(graph: &'a Graph, tree: &'a Allocation) -> Vec<(&'a Node, &'a Choice)> {
    differences(graph, tree).filter_map(|(node, _)| Some((node, &node.choices[usize::from(node.chosen?)]))).collect()
}

/// The lines of these picks that PoB does not calculate.
pub fn unmeasured(picks: &[(&Node, &Choice)]) -> Vec<String> {
    let lines: BTreeSet<_> = picks.iter().flat_map(|(_, choice)| &choice.unmeasured).collect();
    lines.into_iter().cloned().collect()
}

/// Landmarks and masteries one by one, then the small passives by name or, if it is settled, by attribute.
pub fn describe(picks: &[(&Node, &Choice)], with_attributes: bool) -> Vec<String> {
    let (mut small, mut large): (Vec<_>, Vec<_>) = picks.iter().partition(|(node, _)| node.kind == Kind::Small);
    large.sort_by_key(|(node, _)| (node.kind != Kind::Keystone, node.kind == Kind::Mastery, &node.name));
    let mut lines: Vec<_> = large
        .iter()
        .map(|(node, choice)| match node.kind {
            Kind::Mastery => format!("{}: {}", node.label(), choice.stats.join(" / ")),
            _ => node.label(),
        })
        .collect();
    let mut counts: IndexMap<&str, usize> = IndexMap::new();
    small.sort_by_key(|(node, _)| &node.name);
    for (node, choice) in small {
        let attribute = choice.id.filter(|_| with_attributes).map(|id| ATTRIBUTES[id as usize - 1].1);
        *counts.entry(attribute.unwrap_or(&node.name)).or_default() += 1;
    }
    let small: Vec<_> = counts.iter().map(|(name, count)| format!("{count} {name}")).collect();
    lines.extend((!small.is_empty()).then(|| format!("small: {}", small.join(", "))));
    lines
}
