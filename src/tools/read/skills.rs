//! `get_skills`.

use serde::{Deserialize, Serialize};

use super::BuildArgs;
use super::parts::Set;
use super::playstyle::Needs;
use crate::model::{MainSkill, Result};
use crate::tools::Context;

/// What `skills.list` returns.
#[derive(Serialize, Deserialize)]
pub struct Skills {
    main_skill: MainSkill,
    skill_sets: Vec<Set>,
    pub groups: Vec<Group>,
    #[serde(skip_deserializing)]
    needs: Vec<Needs>,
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
    imbued_support: Option<String>,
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
    imbued: Option<bool>,
    count: Option<f64>,
    problem: Option<String>,
}

pub async fn get_skills(context: &Context, args: BuildArgs) -> Result<Skills> {
    let build = context.build(&args.build)?;
    Ok(Skills { needs: Needs::of(&build.revision), ..context.read(&build, "skills.list", ()).await? })
}
