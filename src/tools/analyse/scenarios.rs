//! `evaluate_scenarios`.

use indexmap::IndexMap;
use serde::Serialize;
use serde_json::Value;

use crate::bridge;
use crate::bridge::build::Set;
use crate::bridge::review::Enabled;
use crate::evaluate::{Outcome, Study};
use crate::model::{DAMAGE_TYPES, DPS, Edit, Error, Result, SetName, Stats, Variant, max_hit, names, stat};
use crate::tools::Context;
use crate::tools::advising::{basis, study};

/// Each name, with PoB's kind of enemy.
const PRESETS: [(&str, &str); 3] = [("mapping", "None"), ("pinnacle", "Pinnacle"), ("uber", "Uber")];

args!(Args {
    /// mapping, pinnacle, uber or config set names; default: all.
    #[serde(default)]
    scenarios: Vec<String>,
    /// More metrics to show.
    #[serde(default)]
    stats: Vec<String>,
}, build, given);

#[derive(Serialize)]
pub struct Scenarios {
    scenarios: Vec<Scenario>,
    notes: Vec<String>,
    basis: String,
}

#[derive(Serialize)]
struct Scenario {
    name: String,
    dps: f64,
    ehp: f64,
    #[serde(flatten)]
    figures: IndexMap<String, f64>,
    edits: Vec<Edit>,
}

/// Every scenario that the build has, and what a reader should know about the presets.
async fn all_scenarios(study: &Study<'_>) -> Result<(Vec<(String, Vec<Edit>)>, Vec<String>)> {
    let Enabled { conditions, .. } = study.read(bridge::review::conditions()).await?;
    let kills: Vec<_> = conditions.into_iter().map(|one| one.key).filter(|key| key.contains("Killed")).collect();
    let preset = |(name, enemy): (&str, &str)| {
        let off = kills.iter().filter(|_| enemy != "None").map(|key| Edit::set_config(key, Value::Null));
        (name.to_owned(), [Edit::set_config("enemyIsBoss", enemy)].into_iter().chain(off).collect())
    };
    let mut scenarios: Vec<_> = PRESETS.map(preset).into();
    let sets = study.read(bridge::build::sets("config_set")).await?;
    let switch = |set: &Set| {
        let edit = Edit::SwitchConfigSet(SetName { name: set.id.to_string() });
        (set.name.clone(), if set.active { Vec::new() } else { vec![edit] })
    };
    scenarios.extend(sets.iter().filter(|_| sets.len() > 1).map(switch));

    let mut notes = Vec::new();
    if !kills.is_empty() {
        notes.push(format!("A lone boss gives no kills, so pinnacle and uber have these off: {}.", kills.join(", ")));
    }
    let profile = study.read(bridge::character::profile()).await?;
    let keys = profile.config.iter().map(|setting| setting.key.as_str());
    let pinned: Vec<_> =
        keys.filter(|key| (key.starts_with("enemy") && *key != "enemyIsBoss") || *key == "presetBossSkills").collect();
    if !pinned.is_empty() {
        notes.push(format!("The build sets these itself, so the presets share them: {}.", pinned.join(", ")));
    }
    Ok((scenarios, notes))
}

pub async fn evaluate_scenarios(context: &Context, args: Args) -> Result<Scenarios> {
    let study = study(context, &args.build, &args.given, None).await?;
    let (all, notes) = all_scenarios(&study).await?;
    let find = |wanted: &String| {
        all.iter().find(|(name, _)| name.eq_ignore_ascii_case(wanted.trim())).cloned().ok_or_else(|| {
            let known: Vec<_> = all.iter().map(|(name, _)| name.as_str()).collect();
            Error::input(format!(
                "There is no scenario {wanted:?}.{} All: {}.",
                names::suggest(wanted, &known),
                known.join(", ")
            ))
        })
    };
    let mut chosen =
        if args.scenarios.is_empty() { all.clone() } else { args.scenarios.iter().map(find).collect::<Result<_>>()? };
    if chosen.iter().all(|(_, edits)| !edits.is_empty()) {
        chosen.insert(0, ("as configured".into(), Vec::new()));
    }

    let mut columns: Vec<_> =
        DAMAGE_TYPES.iter().map(|kind| (format!("{}_max_hit", kind.to_lowercase()), max_hit(kind))).collect();
    for name in &args.stats {
        let metric = study.revision.metric_name(name)?;
        columns.push((metric.to_owned(), metric.to_owned()));
    }
    let metrics: Vec<_> =
        columns.iter().map(|(_, metric)| metric.clone()).chain([DPS.into(), "TotalEHP".into()]).collect();
    let changed = chosen.iter().filter(|(_, edits)| !edits.is_empty());
    let variants: Vec<_> = changed.map(|(_, edits)| Variant::Edits(edits.clone())).collect();
    let mut outcomes = study.outcomes(&variants, &metrics, &study.job).await?.into_iter();
    let scenario = |(name, edits): (String, Vec<Edit>)| {
        let stats: Stats = match if edits.is_empty() { None } else { outcomes.next() } {
            None => study.revision.stats.clone(),
            Some(Outcome::Failed(reason)) => {
                return Err(Error::engine(format!("The scenario {name} failed: {reason}")));
            }
            Some(outcome) => outcome.named(&metrics).ok_or_else(Error::cancelled)?,
        };
        let figures = columns.iter().map(|(label, metric)| (label.clone(), stat(&stats, metric))).collect();
        Ok(Scenario { name, dps: stat(&stats, DPS), ehp: stat(&stats, "TotalEHP"), figures, edits })
    };
    Ok(Scenarios {
        scenarios: chosen.into_iter().map(scenario).collect::<Result<_>>()?,
        notes,
        basis: basis(&study, &args.given),
    })
}
