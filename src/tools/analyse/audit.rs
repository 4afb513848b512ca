//! `audit_config`.

use std::cmp::Reverse;

use serde::Serialize;
use serde_json::Value;

use crate::bridge;
use crate::bridge::review::{Condition, Enabled, Sourcing};
use crate::model::{
    CustomMod, DAMAGE_TYPES, DPS, Edit, Result, Stats, Tweak, Variant, change_percent, max_hit, number, rounded,
    signed_percent, stat,
};
use crate::review::comparison::shown;
use crate::tools::Context;
use crate::tools::advising::{basis, study};

args!(Args {}, build, given);

#[derive(Serialize)]
pub struct Audit {
    answer: String,
    dps: f64,
    ehp: f64,
    /// With every unsourced condition off.
    honest_dps: f64,
    honest_ehp: f64,
    /// The percentages are the change when that one is switched off.
    conditions: Vec<ConditionRow>,
    /// Switched on, but none of these figures depends on them.
    without_effect: Vec<String>,
    edits: Vec<Edit>,
    basis: String,
}

#[derive(Serialize)]
struct ConditionRow {
    key: String,
    label: String,
    value: Option<String>,
    verdict: Sourcing,
    source: Option<String>,
    dps_percent: Option<f64>,
    ehp_percent: Option<f64>,
    /// Of the max hit that changes most.
    max_hit_percent: Option<f64>,
}

impl ConditionRow {
    fn new(condition: Condition, before: &Stats, after: &Stats) -> Self {
        let change =
            |metric: &str| change_percent(stat(before, metric), stat(after, metric)).filter(|c| c.abs() > 1e-6);
        let hits = DAMAGE_TYPES.iter().filter_map(|kind| change(&max_hit(kind)));
        let Condition { key, label, value, verdict, source } = condition;
        Self {
            key,
            label,
            value: (value != true).then(|| shown(Some(&value))),
            verdict,
            source,
            dps_percent: change(DPS),
            ehp_percent: change("TotalEHP"),
            max_hit_percent: hits.max_by(|a, b| a.abs().total_cmp(&b.abs())),
        }
    }

    fn size(&self) -> f64 {
        [self.dps_percent, self.ehp_percent, self.max_hit_percent]
            .into_iter()
            .flatten()
            .map(f64::abs)
            .fold(0.0, f64::max)
    }
}

pub async fn audit_config(context: &Context, args: Args) -> Result<Audit> {
    let study = study(context, &args.build, &args.given, None).await?;
    let Enabled { mut conditions, custom_mods } = study.read(bridge::review::conditions()).await?;
    let off = |condition: &Condition| Variant::Probe(vec![Tweak::unset(&condition.key)]);
    let mut variants: Vec<_> = conditions.iter().map(off).collect();
    let unsourced = conditions.iter().filter(|condition| condition.verdict == Sourcing::Unsourced);
    let mut edits: Vec<_> = unsourced.map(|condition| Edit::set_config(&condition.key, Value::Null)).collect();
    if !custom_mods.is_empty() {
        let removals: Vec<_> =
            custom_mods.iter().map(|line| Edit::RemoveCustomMod(CustomMod::global(line.clone()))).collect();
        let (key, label, value) = ("customMods".into(), "Custom modifiers".into(), custom_mods.join(" / ").into());
        conditions.push(Condition { key, label, value, verdict: Sourcing::Unsourced, source: None });
        variants.push(Variant::Edits(removals.clone()));
        edits.extend(removals);
    }

    let metrics: Vec<_> = [DPS.into(), "TotalEHP".into()].into_iter().chain(DAMAGE_TYPES.map(max_hit)).collect();
    let (real, baseline) = (&study.revision.stats, study.measure_one(Variant::Probe(Vec::new()), &metrics).await?);
    let measured = study.measure(&variants, &metrics, &study.job).await?;
    let rows = conditions.into_iter().zip(&variants).zip(measured).map(|((condition, variant), after)| {
        let before = if matches!(variant, Variant::Edits(_)) { real } else { &baseline };
        ConditionRow::new(condition, before, after.as_ref().unwrap_or(before))
    });
    let (mut rows, idle): (Vec<_>, Vec<_>) = rows.partition(|row| row.size() > 0.0);
    rows.sort_by_key(|row| (row.verdict != Sourcing::Unsourced, Reverse(rounded(row.size()))));

    let honest = if edits.is_empty() {
        real.clone()
    } else {
        study.measure_one(Variant::Edits(edits.clone()), &metrics).await?
    };
    let [(dps, honest_dps), (ehp, honest_ehp)] =
        [DPS, "TotalEHP"].map(|metric| (stat(real, metric), stat(&honest, metric)));
    let moved = |before, after| {
        format!("{} ({})", number(after), signed_percent(change_percent(before, after).unwrap_or_default()))
    };
    let doubted: Vec<_> =
        rows.iter().filter(|row| row.verdict == Sourcing::Unsourced).map(|row| row.key.as_str()).collect();
    let answer = if doubted.is_empty() && rounded(dps - honest_dps) == 0 {
        "The numbers rest on no condition that the build lacks a source for.".into()
    } else {
        let (dps, ehp) = (moved(dps, honest_dps), moved(ehp, honest_ehp));
        format!("No source was found for {}. Without, DPS is {dps} and EHP {ehp}.", doubted.join(", "))
    };
    let idle_name = |row: ConditionRow| row.key + if row.verdict == Sourcing::Unsourced { " (unsourced)" } else { "" };
    Ok(Audit {
        answer,
        dps,
        ehp,
        honest_dps,
        honest_ehp,
        conditions: rows,
        without_effect: idle.into_iter().map(idle_name).collect(),
        edits,
        basis: basis(&study, &args.given)
            + " Percentages are the change with that one off. A source shows that it can happen, not how often.",
    })
}
