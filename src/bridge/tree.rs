//! The passive tree, and the moves on it.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::Call;
use crate::model::Move;

calls! {
    fn graph(curves: bool) -> Export = "tree.graph.export";
    fn circumstances() -> Circumstances = "tree.circumstances.describe";
    fn points_at(levels: &[u32]) -> Vec<usize> = "tree.circumstances.points_at";
    /// Each allocated passive outside the ascendancy, with all that hang on it.
    fn removals() -> Vec<Move> = "tree.passives.removals";
    /// The empty jewel sockets within so many points, and all the passives on the ways to them.
    fn spare_sockets(max_points: u32) -> (Vec<String>, Vec<u32>) = "tree.passives.spare_sockets";
    fn travel_nodes() -> Vec<TravelNode> = "tree.passives.travel_nodes";
}

/// Nearest first, each by one shortest path.
pub fn additions(reach: &Reach) -> Call<Vec<Move>> {
    Call::new("tree.passives.additions", json!(reach))
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Default, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    /// Of a class or of an ascendancy.
    Start,
    Keystone,
    Notable,
    Mastery,
    Socket,
    #[default]
    Small,
}

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default)]
pub struct Node {
    pub id: u32,
    pub name: String,
    pub kind: Kind,
    pub x: f32,
    pub y: f32,
    pub links: Vec<u32>,
    /// A mastery's effects, a travel node's attributes, or else the node's one set of stats.
    pub choices: Vec<Choice>,
    /// Set if the node is allocated.
    pub chosen: Option<u8>,
    pub ascendancy: Option<String>,
    pub weapon_set: Option<u8>,
    /// Nodes without which this one cannot be allocated.
    pub needs: Vec<u32>,
    /// Allocated sockets or keystones that let this node be allocated unconnected.
    pub anchors: Vec<u32>,
    /// Sockets whose jewel changes or counts this node's stats.
    pub altered_by: Vec<u32>,
    pub jewel: Option<Jewel>,
    /// An item grants it.
    pub granted: bool,
    pub grants_skill: bool,
    /// By a tattoo or a runegraft.
    pub tattooed: bool,
    /// No search may change it: PoB cannot say what it is worth, or no character today could take it.
    pub locked: bool,
    /// It costs no point.
    pub free: bool,
    /// Another class's start, which a jewel lets paths begin at.
    pub extra_start: bool,
}

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default)]
pub struct Choice {
    /// Of the mastery effect or attribute; none for a node that offers no choice.
    pub id: Option<u32>,
    pub stats: Vec<String>,
    /// Those of `stats` that PoB does not calculate.
    pub unmeasured: Vec<String>,
}

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default)]
pub struct Jewel {
    pub name: String,
    pub text: String,
    /// It changes nodes or paths in ways that PoB's what-if calculator does not follow.
    pub shapes_tree: bool,
    pub scales_with_distance: bool,
}

/// A link that follows the circle around `x`, `y`.
#[derive(Debug, Clone, Copy, Deserialize)]
pub struct Curve {
    pub from: u32,
    pub to: u32,
    pub x: f32,
    pub y: f32,
}

#[derive(Deserialize)]
pub struct Export {
    pub start: u32,
    pub nodes: Vec<Node>,
    pub curves: Vec<Curve>,
}

#[derive(Clone, Copy, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum PassiveType {
    Notable,
    Keystone,
    Mastery,
}

/// Which passives `analyse.passives.additions` offers.
#[derive(Default, Serialize)]
pub struct Reach {
    pub max_points: u32,
    /// Small passives too.
    pub small: bool,
    /// Only this type.
    pub only: Option<PassiveType>,
    /// Only these nodes.
    pub nodes: Option<Vec<u32>>,
    /// Only these mastery effects.
    pub effects: Option<Vec<u32>>,
    /// For new travel nodes: 1 Strength, 2 Dexterity, 3 Intelligence.
    pub attribute: Option<u8>,
}

#[derive(Deserialize)]
pub struct TravelNode {
    pub node: u32,
    pub choice: u8,
}

#[derive(Deserialize)]
pub struct Circumstances {
    pub unused_conditions: Vec<String>,
    pub opposed: Opposed,
}

/// Passives and mastery effects that pay only while an unused condition is off, or have an uncalculated drawback.
#[derive(Deserialize)]
pub struct Opposed {
    pub nodes: Vec<u32>,
    pub effects: Vec<u32>,
}
