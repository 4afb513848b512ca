//! `calculate_dps`.

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{basis, study};
use crate::advice::costs::stat;
use crate::advice::study::union;
use crate::evaluate::{Tweak, Variant};
use crate::model::{DAMAGE_TYPES, DPS, Edit, Error, Result, Stats, names};
use crate::tools::{Context, number};

/// Of two names, the first that PoB has.
const PARTS: [(&str, &[&str]); 12] = [
    ("hits", &["TotalDPS"]),
    ("over_time", &["TotalDot"]),
    ("ignite", &["TotalIgniteDPS", "IgniteDPS"]),
    ("poison", &["TotalPoisonDPS", "PoisonDPS"]),
    ("bleed", &["BleedDPS"]),
    ("impale", &["ImpaleDPS"]),
    ("decay", &["DecayDPS"]),
    ("burning_ground", &["BurningGroundDPS"]),
    ("caustic_ground", &["CausticGroundDPS"]),
    ("corrupting_blood", &["CorruptingBloodDPS"]),
    ("mirages", &["MirageDPS"]),
    ("culling", &["CullingDPS"]),
];
#[rustfmt::skip]
const FIGURES: [&str; 12] = [
    "CombinedDPS", "AverageDamage", "AverageHit", "Speed", "HitSpeed", "TrapThrowingSpeed", "MineLayingSpeed",
    "CritChance", "CritMultiplier", "HitChance", "ActiveMinionLimit", "ActiveTotemLimit",
];

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Args {
    /// Handle; default: the last opened.
    build: Option<String>,
    /// Only this skill.
    skill: Option<String>,
    /// Edits assumed, not kept.
    #[serde(default)]
    given: Vec<Edit>,
}

#[derive(Deserialize)]
struct Skill {
    name: String,
    group: u32,
    skill: u32,
    main: bool,
    in_full_dps: bool,
    /// PoB has no rate for it.
    per_use: bool,
}

#[derive(Serialize, Deserialize)]
struct FullDpsPart {
    name: String,
    count: f64,
    dps: f64,
}

#[derive(Serialize)]
pub struct Report {
    answer: String,
    dps: f64,
    skills: Vec<SkillRow>,
    full_dps: Option<f64>,
    full_dps_parts: Vec<FullDpsPart>,
    no_damage: Vec<String>,
    basis: String,
}

#[derive(Serialize)]
struct SkillRow {
    name: String,
    group: u32,
    main: Option<bool>,
    dps: f64,
    per: Option<String>,
    average_hit: Option<f64>,
    rate_per_s: Option<f64>,
    crit_percent: Option<f64>,
    crit_multiplier: Option<f64>,
    hit_chance_percent: Option<f64>,
    hit_types_percent: IndexMap<String, f64>,
    dps_from: IndexMap<&'static str, f64>,
    in_full_dps: Option<bool>,
}

fn metrics() -> Vec<String> {
    let hits = DAMAGE_TYPES
        .iter()
        .flat_map(|kind| ["", "MainHand.", "OffHand."].map(|hand| format!("{hand}{kind}HitAverage")));
    let plain = PARTS.iter().flat_map(|(_, names)| names.iter()).chain(&FIGURES).map(|name| name.to_string());
    union(plain.chain(hits).flat_map(|name| [format!("Minion.{name}"), name]))
}

fn row(skill: &Skill, stats: &Stats) -> Option<SkillRow> {
    let by_minion = stat(stats, "Minion.CombinedDPS") > stat(stats, "CombinedDPS");
    let figure = |name: &str| stat(stats, &format!("{}{name}", if by_minion { "Minion." } else { "" }));
    let first = |names: &[&str]| names.iter().map(|name| figure(name)).find(|&value| value > 0.0);
    let dps = first(&["CombinedDPS"])?;
    let average_hit = first(&["AverageDamage", "AverageHit"]);
    let if_it_hits = |names: &[&str]| average_hit.and(first(names));

    let by_type =
        DAMAGE_TYPES.map(|kind| ["", "MainHand.", "OffHand."].map(|hand| figure(&format!("{hand}{kind}HitAverage"))));
    let by_type = by_type.map(|hands| hands.iter().sum::<f64>());
    let total: f64 = by_type.iter().sum();
    let shares = DAMAGE_TYPES.iter().zip(by_type).filter(|&(_, damage)| damage > total * 0.005);
    let unit = |noun: &str, limit: &str| match stat(stats, limit) {
        0.0 => noun.to_owned(),
        count => format!("{noun}, of up to {count}"),
    };
    let per = match () {
        () if by_minion => Some(unit("minion", "ActiveMinionLimit")),
        () if skill.per_use => Some("use".into()),
        () => (stat(stats, "ActiveTotemLimit") > 0.0).then(|| unit("totem", "ActiveTotemLimit")),
    };
    let mut dps_from: IndexMap<_, _> =
        PARTS.iter().filter_map(|&(label, names)| Some((label, first(names)?))).collect();
    if skill.per_use && !by_minion {
        dps_from.shift_remove("hits");
    }
    Some(SkillRow {
        name: skill.name.clone(),
        group: skill.group,
        main: skill.main.then_some(true),
        dps,
        per,
        average_hit,
        rate_per_s: if_it_hits(&["TrapThrowingSpeed", "MineLayingSpeed", "HitSpeed", "Speed"]),
        crit_percent: if_it_hits(&["CritChance"]),
        crit_multiplier: if_it_hits(&["CritMultiplier"]),
        hit_chance_percent: if_it_hits(&["HitChance"]),
        hit_types_percent: shares.map(|(kind, damage)| (kind.to_lowercase(), damage / total * 100.0)).collect(),
        dps_from,
        in_full_dps: skill.in_full_dps.then_some(true),
    })
}

pub async fn calculate_dps(context: &Context, args: Args) -> Result<Report> {
    let study = study(context, &args.build, &args.given, None).await?;
    let mut skills: Vec<Skill> = study.read("analyse.skills.list", ()).await?;
    if let Some(wanted) = &args.skill {
        let known: Vec<_> = skills.iter().map(|skill| skill.name.clone()).collect();
        skills.retain(|skill| skill.name.eq_ignore_ascii_case(wanted.trim()));
        if skills.is_empty() {
            return Err(Error::input(format!(
                "The build has no enabled skill {wanted:?}.{}",
                names::suggest(wanted, &known)
            )));
        }
    }
    let as_main = |skill: &Skill| Variant::Probe(vec![Tweak::MainSkill { group: skill.group, skill: skill.skill }]);
    let measured = study.measure(&skills.iter().map(as_main).collect::<Vec<_>>(), &metrics(), &study.job).await?;
    let revision = &study.revision;
    let (mut rows, mut no_damage) = (Vec::new(), Vec::new());
    for (skill, stats) in skills.iter().zip(&measured) {
        match if skill.main { Some(&revision.stats) } else { stats.as_ref() }.and_then(|stats| row(skill, stats)) {
            Some(row) => rows.push(row),
            None if !no_damage.contains(&skill.name) => no_damage.push(skill.name.clone()),
            None => {}
        }
    }
    rows.sort_by(|a, b| b.main.cmp(&a.main).then(b.dps.total_cmp(&a.dps)));
    rows.dedup_by(|a, b| (&a.name, a.group, a.dps) == (&b.name, b.group, b.dps));
    let dps = revision.stat(DPS);
    Ok(Report {
        answer: format!(
            "The build's DPS is {}. Each row is that skill alone, as if it were the main one.",
            number(dps)
        ),
        dps,
        skills: rows,
        full_dps: Some(revision.stat("FullDPS")).filter(|&full| full > 0.0),
        full_dps_parts: study.read("analyse.skills.full_dps", ()).await?,
        no_damage,
        basis: basis(&study, &args.given),
    })
}
