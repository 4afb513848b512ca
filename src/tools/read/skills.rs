//! `get_skills`.

use serde::Serialize;

use super::BuildArgs;
use super::playstyle::Needs;
use crate::bridge;
use crate::bridge::build::Skills;
use crate::model::Result;
use crate::tools::Context;

#[derive(Serialize)]
pub struct SkillsAndNeeds {
    #[serde(flatten)]
    skills: Skills,
    needs: Vec<Needs>,
}

pub async fn get_skills(context: &Context, args: BuildArgs) -> Result<SkillsAndNeeds> {
    let build = context.build(&args.build)?;
    Ok(SkillsAndNeeds {
        needs: Needs::of(&build.revision),
        skills: context.read(&build, bridge::build::skills()).await?,
    })
}
