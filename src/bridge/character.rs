//! A build as plain data, and the steps of ranking one kind of option.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::model::profile::Worn;
use crate::model::{Move, Profile, Tweak};

calls! {
    fn profile() -> Profile = "character.profile.describe";
    fn gear() -> Vec<Worn> = "character.profile.gear";
    fn option_survey(kind: OptionKind, max_level: Option<u32>) -> OptionSurvey = "character.options.survey";
    /// `places` are those of the survey, the weakest first.
    fn option_parts(kind: OptionKind, max_level: Option<u32>, places: &[String]) -> Vec<NamedProbe> = "character.options.parts";
    fn option_moves(kind: OptionKind, max_level: Option<u32>, places: &[String], gains: &BTreeMap<String, f64>) -> Vec<Move>
        = "character.options.moves";
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[schemars(extend("x-spellings" = {"charm": "flask", "cluster": "cluster_notable", "runegraft": "tattoo"}))]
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
