//! The timeless jewels that PoB knows, and the sockets of the build's tree.

use serde::Deserialize;

calls! {
    fn survey(max_points: usize) -> TimelessSurvey = "jewels.timeless.survey";
}

#[derive(Deserialize)]
pub struct TimelessSurvey {
    pub jewels: Vec<Jewel>,
    pub sites: Vec<Site>,
    pub worn: Vec<Worn>,
    /// How many passives the tables cover. The notables come first.
    pub columns: usize,
    pub notable_columns: usize,
}

#[derive(Deserialize)]
pub struct Jewel {
    pub name: String,
    pub first_seed: u32,
    pub seed_step: u32,
    pub seed_count: usize,
    /// Its table holds small passives too, and the rolls of each effect.
    pub has_rolls: bool,
    /// Empty if the layout of its table is unknown.
    pub effects: Vec<Effect>,
    pub conquerors: Vec<Conqueror>,
    /// The modifiers of which the jewel itself has two.
    pub variants: Vec<Modifier>,
}

/// What a seed can do to a passive.
#[derive(Deserialize)]
pub struct Effect {
    pub byte: u8,
    /// Otherwise it adds to what the passive gives.
    pub replaces: bool,
    pub lines: Vec<Line>,
}

#[derive(Deserialize)]
pub struct Line {
    /// At its best roll.
    pub text: String,
    /// What it has in common with the lines that differ from it in `size` alone.
    pub shape: String,
    pub size: f64,
    /// The Devotion that it needs.
    pub devotion: f64,
    /// Which of the effect's rolls it takes, from 1.
    pub roll: Option<usize>,
    pub best_roll: Option<f64>,
}

#[derive(Deserialize)]
pub struct Conqueror {
    pub name: String,
    pub keystone: String,
}

#[derive(Deserialize)]
pub struct Modifier {
    pub name: String,
    pub text: String,
}

/// A socket that has a radius.
#[derive(Deserialize)]
pub struct Site {
    pub socket: u32,
    pub near: Option<String>,
    /// Empty for an allocated socket.
    pub path: Vec<u32>,
    pub holds: Option<Held>,
    /// A socket that would be free for the jewel that this one holds.
    pub displaced_to: Option<u32>,
    /// The allocated keystones in its radius, by the names that they have now.
    pub keystones: Vec<String>,
    /// The passives in its radius that the build has, or would take on the way.
    pub held: Vec<Passive>,
    /// The notables in its radius that a few more points would reach.
    pub open: Vec<Passive>,
}

#[derive(Deserialize)]
pub struct Held {
    pub item: u32,
    pub name: String,
    pub shapes_tree: bool,
}

#[derive(Deserialize)]
pub struct Passive {
    pub id: u32,
    pub name: String,
    pub column: usize,
    pub notable: bool,
    pub allocated: bool,
    /// What a notable gives unconquered.
    pub lines: Vec<String>,
    pub path: Vec<u32>,
}

#[derive(Deserialize)]
pub struct Worn {
    pub socket: u32,
    pub item: u32,
    pub jewel: String,
    pub seed: u32,
    pub conqueror: String,
    pub text: String,
    /// Each allocated keystone that it conquers, and that keystone's own name.
    pub keystones: Vec<(String, String)>,
}
