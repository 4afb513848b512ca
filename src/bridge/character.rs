//! A build as plain data, and the steps of ranking one kind of option.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::model::profile::Worn;
use crate::model::ware::Tiers;
use crate::model::{Edit, Move, Profile, Tweak, Ware};

calls! {
    fn profile() -> Profile = "character.profile.describe";
    fn gear() -> Vec<Worn> = "character.profile.gear";
    fn opening(skill: &str, keep: &[String]) -> Opening = "character.kit.opening";
    /// What every character carries in its belt; in Path of Exile 1 a mana flask only `for_mana`.
    fn first_flasks(for_mana: bool) -> Vec<Move> = "character.kit.flasks";
    /// The gems that could serve, by their ids in the order of preference.
    fn helpers(role: Helper) -> Vec<Move> = "gems.helpers.moves";
    /// Every skill gem and support.
    fn timetable() -> Vec<TimetabledGem> = "gems.timetable.list";
    /// Puts the groups that are in no item into one.
    fn seats() -> Vec<Edit> = "gems.helpers.seats";
    fn conditions_within_reach() -> WithinReach = "character.boons.within_reach";
    /// The passives near the tree that would keep up a condition, each with that tick.
    fn passives_for_conditions() -> Vec<Move> = "character.boons.passives";
    /// The lines of the main skill's gem.
    fn uncalculated_lines() -> Vec<String> = "character.kit.uncalculated_lines";
    fn option_survey(query: &OptionQuery) -> OptionSurvey = "character.options.survey";
    /// `places` are those of the survey, the weakest first.
    fn option_parts(query: &OptionQuery, places: &[String]) -> Vec<NamedProbe> = "character.options.parts";
    fn option_moves(query: &OptionQuery, places: &[String], gains: &BTreeMap<String, f64>) -> Vec<Move>
        = "character.options.moves";
}

#[derive(Serialize)]
pub struct OptionQuery {
    pub kind: OptionKind,
    pub max_level: Option<u32>,
    pub slot: Option<String>,
    pub tiers: Tiers,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[schemars(extend("x-spellings" = {
    "charm": "flask", "cluster": "cluster_notable", "runegraft": "tattoo", "eldritch": "implicit", "corruption": "implicit",
    "enchantment": "implicit",
    "spectre": "minion", "specter": "minion", "companion": "minion"
}))]
pub enum OptionKind {
    Aura,
    Flask,
    Jewel,
    ClusterNotable,
    Tattoo,
    Bandit,
    Pantheon,
    Ascendancy,
    Rune,
    Spirit,
    Implicit,
    GemUpgrade,
    JewelSetup,
    Minion,
    Skill,
}

#[derive(Deserialize)]
pub struct OptionSurvey {
    /// Each empties one place that an option could take.
    #[serde(default)]
    pub places: Vec<NamedProbe>,
    #[serde(default)]
    pub current: Vec<String>,
    pub note: Option<String>,
}

#[derive(Deserialize)]
pub struct NamedProbe {
    pub id: String,
    pub probe: Vec<Tweak>,
}

/// How a character begins with a skill.
#[derive(Deserialize)]
pub struct Opening {
    pub edits: Vec<Edit>,
    /// The likeliest for that skill first.
    pub classes: Vec<String>,
    /// The supports that a player would not give it, whatever PoB's numbers say.
    pub unsuited: Vec<String>,
}

#[derive(Deserialize)]
pub struct WithinReach {
    /// For the unticked conditions that the build keeps up against a boss.
    pub ticks: Vec<Move>,
    /// The keys of those that are ticked without a source.
    pub unsourced: Vec<String>,
}

/// What a skill is used for beside the damage skill.
#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Helper {
    Curse,
    Golem,
    Guard,
    Offering,
    /// More damage over time, beside a skill that needs none of the player's time.
    Second,
    Travel,
}

#[derive(Deserialize)]
pub struct TimetabledGem {
    pub id: String,
    /// A transfigured gem shares it with the plain one.
    pub game_id: String,
    pub name: String,
    /// From which a character can use it.
    pub level: u32,
    pub ware: Ware,
    /// It is the main skill's.
    pub is_final: bool,
    /// A support that makes the main skill a totem, a trap or a mine.
    pub delivers: bool,
    /// For a skill to level with on the way to that one. The higher, the better.
    pub suitability: Option<f64>,
}
