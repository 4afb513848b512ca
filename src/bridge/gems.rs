//! A link with the supports that could join it, and the skills that reserve.

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::Call;
use crate::model::{Tweak, Ware};

calls! {
    fn reservations(max_level: Option<u32>, low_life: bool) -> Reservations = "gems.auras.survey";
    fn waiting() -> Vec<Waiting> = "playstyle.gem_mods.waiting";
    /// The skills that could replace the main one, whose supports are in `group`.
    fn alternatives(group: u32, max_level: Option<u32>, no_quality: bool) -> Alternatives = "gems.alternatives.list";
    /// For each probe that makes a new group the main one: its supports for damage, and those among the gems `known`.
    fn supports_after(probes: &[Vec<Tweak>], known: &[&str], max_level: Option<u32>, no_quality: bool) -> Vec<Supportable>
        = "gems.alternatives.supports";
}

/// None for a build without gems.
pub fn link(wanted: &Wanted) -> Call<Option<Link>> {
    Call::new("gems.link.describe", json!(wanted))
}

#[derive(Default, Serialize)]
pub struct Wanted {
    pub group: Option<String>,
    pub max_level: Option<u32>,
    pub legacy: Option<bool>,
    /// Leaves out the supports that could join.
    pub present_only: bool,
    /// New gems come without quality.
    pub no_quality: bool,
}

#[derive(Deserialize)]
pub struct Link {
    pub name: String,
    pub skill_group: u32,
    /// The group that holds the supports, which is another one for a skill that an item grants.
    pub group: Option<u32>,
    /// Linked sockets without a gem.
    pub free: usize,
    pub gems: Vec<Socketed>,
    pub options: Vec<Support>,
    /// The ticked ones that have one source or none.
    pub conditions: Vec<LinkCondition>,
}

#[derive(Deserialize)]
pub struct Socketed {
    pub index: u32,
    pub name: String,
    pub level: u32,
    pub quality: u32,
    pub best_level: u32,
    pub best_quality: u32,
    /// What a corruption can raise them to.
    pub corrupted_level: Option<u32>,
    pub corrupted_quality: Option<u32>,
    pub ware: Ware,
    pub support: bool,
    /// Why no other support can take its place.
    pub fixed: Option<String>,
    pub grants_skill: bool,
    /// It supports the skill, with no line that raises damage.
    pub is_not_for_damage: bool,
    pub awaits: Vec<Setting>,
}

/// One that could join a link.
#[derive(Deserialize)]
pub struct Support {
    pub gem: String,
    pub name: String,
    pub level: u32,
    pub quality: u32,
    pub ware: Ware,
    /// The index of another version of it in the link, which it could only replace.
    pub rival: Option<u32>,
    /// The ids of its other versions among the options.
    pub versions: Vec<String>,
    pub grants_skill: bool,
    /// It adds a cooldown or a condition for using the skill.
    pub restricts_use: bool,
    pub awaits: Vec<Setting>,
}

#[derive(Deserialize)]
pub struct LinkCondition {
    pub key: String,
    pub verdict: super::review::Sourcing,
    pub source: Option<String>,
    /// The number whose being above zero is the source.
    pub shown_by: Option<String>,
}

#[derive(Deserialize)]
pub struct Alternatives {
    pub skills: Vec<Alternative>,
    /// The indexes of the old link's gems that belong in the new one.
    pub carried_over: Vec<u32>,
}

#[derive(Deserialize)]
pub struct Alternative {
    pub gem: String,
    pub name: String,
    /// The id of the gem's skill that deals the damage, and its place among them.
    pub effect: String,
    pub skill: u32,
    pub level: u32,
    pub quality: u32,
    pub ware: Ware,
    /// PoB's own first.
    pub ways: Vec<Way>,
}

/// How a skill is used.
#[derive(Deserialize)]
pub struct Way {
    pub part: Option<u32>,
    pub stages: Option<u32>,
    pub words: Option<String>,
    /// How many times the damage of the first way it must deal.
    pub handicap: f64,
}

#[derive(Deserialize)]
pub struct Supportable {
    pub options: Vec<Support>,
    /// The ids of the link's supports that do not apply to the skill.
    pub idle: Vec<String>,
}

#[derive(Deserialize)]
pub struct Reservations {
    pub present: Vec<Reserving>,
    pub options: Vec<ReservingGem>,
    /// If asked for, and the build is not on low life yet.
    pub low_life: Option<ForLowLife>,
    /// Free sockets or skill slots.
    pub room: usize,
    pub groups: u32,
    /// A new gem can take an old one's socket and supports. Otherwise each skill has a group of its own.
    pub shares_links: bool,
}

#[derive(Deserialize)]
pub struct ForLowLife {
    /// They have a skill reserve life in place of mana.
    pub supports: Vec<ReservingGem>,
    /// They protect the lower half of the life.
    pub shelters: Vec<ReservingGem>,
}

#[derive(Deserialize)]
pub struct Reserving {
    pub name: String,
    pub group: u32,
    pub index: u32,
    /// What its supports do to a reservation.
    pub factor: f64,
    /// The only skill in its group.
    pub alone: bool,
}

#[derive(Clone, Deserialize)]
pub struct ReservingGem {
    pub gem: String,
    pub name: String,
    pub level: u32,
    pub ware: Ware,
}

/// An unset option, and the value at which a gem would give its all.
#[derive(Clone, Deserialize)]
pub struct Setting {
    pub key: String,
    pub value: Value,
}

#[derive(Deserialize)]
pub struct Waiting {
    pub group: u32,
    pub index: u32,
    pub gem: String,
    pub support: bool,
    pub settings: Vec<Setting>,
}
