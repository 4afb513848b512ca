//! `plan_leveling`.

use std::collections::BTreeMap;

use crate::judge::{Aim, Goal};
use crate::model::{Game, Result, Revision};
use crate::online::quests::{self, Offer};
use crate::tools::Context;
use crate::tools::advising::study;
use crate::whole::levelling::{self, LevelingPlan, TOP_LEVEL};

const MOST_LEVELS: usize = 20;

args!(LevelingArgs {
    /// Default: every 12th.
    levels: Option<Vec<u32>>,
    /// What next, in a guide with stages?
    at_level: Option<u32>,
    /// Metric to weight. Default: damage and defence alike.
    #[serde(default)]
    weights: BTreeMap<String, f64>,
    /// Add the loadouts to the build.
    #[serde(default)]
    #[schemars(extend("x-switch" = true))]
    apply: bool,
}, build, seconds(40));

pub async fn plan_leveling(context: &Context, args: LevelingArgs) -> Result<LevelingPlan> {
    let (build, levels) = (context.build(&args.build)?, args.levels.clone().unwrap_or_default());
    if levels.len() > MOST_LEVELS || levels.iter().chain(&args.at_level).any(|level| !(1..=TOP_LEVEL).contains(level)) {
        refuse!("`levels` takes at most {MOST_LEVELS} levels, each from 1 to {TOP_LEVEL}, as does `at_level`.");
    }
    if args.at_level.is_some() && (args.apply || args.levels.is_some()) {
        refuse!("`at_level` takes neither `levels` nor `apply`.");
    }
    let study = study(context, &args.build, &[], args.seconds()).await?;
    let (offers, note) = offers(context, &study.revision).await;
    let aim = Aim { weights: args.weights, ..Aim::default() }.or(Goal::Balanced);
    let mut plan = match args.at_level {
        Some(level) => levelling::next_in_the_guide(&study, level, &aim, &offers).await?,
        None => levelling::plan(&study, levels, &aim, &offers, context.app.settings.workers).await?,
    };
    plan.notes.splice(..0, note);
    if args.apply {
        let change = study.workspace.preview(&build.revision, &std::mem::take(&mut plan.edits), &study.job).await?;
        study.workspace.commit(&build, &change, "plan_leveling", build.step().anchor.clone(), &study.job).await?;
        plan.answer += " The stages were added as loadouts; the active one is unchanged.";
    } else if !plan.edits.is_empty() {
        plan.answer += " Apply the proposal to add them as loadouts.";
    }
    context.allow_any_size();
    Ok(plan)
}

/// With the credit for the quests, or the reason why there are none.
async fn offers(context: &Context, build: &Revision) -> (Vec<Offer>, Option<String>) {
    match build.game {
        Game::Poe2 => (Vec::new(), None),
        Game::Poe1 => match quests::offers(&context.app.client, &build.summary.class).await {
            Ok(offers) => (offers, Some(quests::CREDIT.to_owned())),
            Err(error) => (Vec::new(), Some(format!("Gems go by their level alone, without their quests. {error}"))),
        },
    }
}
