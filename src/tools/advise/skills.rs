//! `optimize_skills`.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::advice::costs::{Costs, change_percent, signed_percent};
use crate::advice::links::plan::{self, Limits, Plan, Rung};
use crate::advice::links::{Link, Wanted};
use crate::advice::objective::{Aim, Goal, Objective};
use crate::advice::score::standard::{after, choose_damage_skill};
use crate::advice::study::Study;
use crate::evaluate::{Tweak, Variant};
use crate::model::{DPS, Edit, Error, FULL_DPS, Result, SetMainSkill};
use crate::tools::analyse::{basis, study};
use crate::tools::{Context, number};

const USUAL_TIME_LIMIT_S: f64 = 20.0;
const MOST_LINKS: usize = 6;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Args {
    /// Handle; default: the last opened.
    build: Option<String>,
    /// Number or skill; default: the main link.
    group: Option<String>,
    /// Default dps.
    goal: Option<Goal>,
    /// Metric to weight.
    #[serde(default)]
    weights: BTreeMap<String, f64>,
    /// Plan for this many gems.
    links: Option<usize>,
    /// Supports that stay.
    #[serde(default)]
    keep: Vec<String>,
    /// Supports to avoid.
    #[serde(default)]
    exclude: Vec<String>,
    /// Add only these.
    #[serde(default)]
    only: Vec<String>,
    /// Edits assumed, not kept.
    #[serde(default)]
    given: Vec<Edit>,
    /// Default 20.
    time_limit_s: Option<f64>,
}

#[derive(Serialize)]
pub struct Optimised {
    answer: String,
    group: u32,
    metric: String,
    before: f64,
    after: f64,
    gain_percent: Option<f64>,
    remove: Vec<String>,
    add: Vec<String>,
    raise: Vec<String>,
    /// The supports of the new link, in the order to add them.
    link_order: Vec<Rung>,
    worse: Vec<String>,
    breaks: Vec<String>,
    notes: Vec<String>,
    combinations_tried: usize,
    incomplete: Option<bool>,
    edits: Vec<Edit>,
    basis: String,
}

async fn read_link(study: &Study<'_>, wanted: &Wanted) -> Result<Link> {
    let link = Link::read(study, wanted).await?;
    link.ok_or_else(|| Error::input("The build has no skill to support. Add one with create_socket_group."))
}

/// The edit that makes the build's DPS that of the link, if it is not already.
async fn switch_for(study: &Study<'_>, group: &Option<String>) -> Result<Option<Edit>> {
    if group.is_none() {
        return Ok(choose_damage_skill(&study.revision));
    }
    let link = read_link(study, &Wanted { group: group.clone(), present_only: true, ..Wanted::default() }).await?;
    let summary = &study.revision.summary;
    if summary.main_skill.group == Some(link.skill_group) || (link.in_full_dps && summary.dps.metric == FULL_DPS) {
        return Ok(None);
    }
    let as_main = Variant::Probe(vec![Tweak::MainSkill { group: link.skill_group, skill: link.skill }]);
    let damage = study.measure_one(as_main, &["CombinedDPS", "Minion.CombinedDPS"].map(String::from)).await?;
    let switch = SetMainSkill { group: Some(link.skill_group.to_string()), ..SetMainSkill::default() };
    Ok(damage.values().any(|&dps| dps > 0.0).then_some(Edit::SetMainSkill(switch)))
}

fn sockets_to_fill(link: &Link, links: Option<usize>) -> Result<usize> {
    let (held, most) = (link.gems.len(), MOST_LINKS.max(link.gems.len()));
    match links {
        None => Ok(link.free),
        Some(links) if (held..=most).contains(&links) => Ok(links - held),
        Some(_) => Err(Error::input(format!(
            "`links` must be from {held}, which the link has, to {most}. For fewer, read `link_order`."
        ))),
    }
}

fn summarise(link: &Link, plan: &Plan, figures: &str) -> String {
    let listed = |verb: &str, names: &[String]| (!names.is_empty()).then(|| format!("{verb} {}", names.join(", ")));
    let changes = [listed("remove", &plan.removed), listed("add", &plan.added), listed("raise", &plan.upgrades)];
    let changes: Vec<_> = changes.into_iter().flatten().collect();
    let so_far = if plan.ran_out { "The time ran out, so this is the best so far. " } else { "" };
    if changes.is_empty() {
        format!("{so_far}No playable change that was tried improves the link of {}.", link.name)
    } else {
        format!("{so_far}For {}: {}. {figures}.", link.name, changes.join("; "))
    }
}

pub async fn optimize_skills(context: &Context, args: Args) -> Result<Optimised> {
    let given = study(context, &args.build, &args.given, args.time_limit_s.or(Some(USUAL_TIME_LIMIT_S))).await?;
    let aim = Aim { weights: args.weights, goal: args.goal, ..Aim::default() };
    let needs_dps = Objective::new(&aim, &given.revision)?.metrics().iter().any(|metric| metric == DPS);
    let switch = if needs_dps { switch_for(&given, &args.group).await? } else { None };
    let study = after(&given, switch.as_slice()).await?;
    let objective = Objective::new(&aim, &study.revision)?;
    let link = read_link(&study, &Wanted { group: args.group, ..Wanted::default() }).await?;
    let group = link.group.ok_or_else(|| {
        Error::input(format!("An item or a passive grants {}, and no group of gems is linked to it.", link.name))
    })?;

    let limits =
        Limits { keep: args.keep, exclude: args.exclude, only: args.only, free: sockets_to_fill(&link, args.links)? };
    let mut plan = plan::optimise(&study, &link, &objective, &limits).await?;
    if let Some(switch) = switch {
        plan.notes.push(format!("The figures are those of {}, so `edits` make it the main skill.", link.name));
        if !plan.edits.is_empty() {
            plan.edits.insert(0, switch);
        }
    }
    let metric = objective.heaviest().metric.clone();
    let (before, after) = (study.revision.stat(&metric), plan.after.stat(&metric));
    let gain_percent = change_percent(before, after);
    let gain = gain_percent.map(|gain| format!(" ({})", signed_percent(gain))).unwrap_or_default();
    let Costs { worse, mut breaks, .. } = Costs::between(&study.revision.stats, &plan.after.stats);
    let lacking = plan.added.len().saturating_sub(plan.removed.len() + link.free);
    breaks.extend((lacking > 0).then(|| format!("linked sockets that the item lacks: {lacking}")));
    Ok(Optimised {
        answer: summarise(&link, &plan, &format!("{metric} {} to {}{gain}", number(before), number(after))),
        group,
        metric,
        before,
        after,
        gain_percent,
        remove: plan.removed,
        add: plan.added,
        raise: plan.upgrades,
        link_order: plan.order,
        worse,
        breaks,
        notes: plan.notes,
        combinations_tried: plan.sets_tried,
        incomplete: plan.ran_out.then_some(true),
        edits: plan.edits,
        basis: basis(&study, &args.given),
    })
}
