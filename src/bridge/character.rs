//! A build as plain data, and the steps of ranking one kind of option.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::model::profile::Worn;
use crate::model::ware::Tiers;
use crate::model::{Move, Profile, Tweak};

calls! {
    fn profile() -> Profile = "character.profile.describe";
    fn gear() -> Vec<Worn> = "character.profile.gear";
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
    "enchantment": "implicit"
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
