//! `get_skills`.

use serde::{Deserialize, Serialize};

use super::BuildArgs;
use super::parts::Set;
use crate::model::{MainSkill, Result};
use crate::tools::Context;

/// What `skills.list` returns.
#[derive(Serialize, Deserialize)]
pub struct Skills {
    main_skill: MainSkill,
    skill_sets: Vec<Set>,
    pub groups: Vec<Group>,
}

#[derive(Serialize, Deserialize)]
pub struct Group {
    group: u32,
    pub name: String,
    pub label: Option<String>,
    pub slot: Option<String>,
    pub granted_by: Option<String>,
    pub main: Option<bool>,
    pub disabled: Option<bool>,
    pub on_other_weapon_set: Option<bool>,
    in_full_dps: Option<bool>,
    parts: Vec<String>,
    pub gems: Vec<Gem>,
}

#[derive(Serialize, Deserialize)]
pub struct Gem {
    index: u32,
    pub name: String,
    pub level: i32,
    pub quality: i32,
    pub support: Option<bool>,
    pub disabled: Option<bool>,
    count: Option<f64>,
    problem: Option<String>,
}

pub async fn get_skills(context: &Context, args: BuildArgs) -> Result<Skills> {
    context.read(&context.build(&args.build)?, "skills.list", ()).await
}
