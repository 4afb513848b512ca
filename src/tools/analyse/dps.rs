//! `calculate_dps`.

use indexmap::IndexMap;
use serde::Serialize;

use crate::bridge;
use crate::bridge::review::FullDpsPart;
use crate::judge::Playstyle;
use crate::model::{DAMAGE_TYPES, DPS, Result, Skill, Stats, Variant, names, number, stat, union};
use crate::tools::Context;
use crate::tools::advising::{basis, study};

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
const FIGURES: [&str; 11] = [
    "CombinedDPS", "TotalDotDPS", "AverageDamage", "AverageHit", "Speed", "HitSpeed", "TrapThrowingSpeed", "MineLayingSpeed",
    "CritChance", "CritMultiplier", "HitChance",
];

args!(Args {
    /// Only this skill.
    skill: Option<String>,
}, build, given);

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
    part: Option<String>,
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
    let (own, by_minion) = (&skill.figures[0], skill.figures[0].by_minion);
    let figure = |name: &str| stat(stats, &format!("{}{name}", if by_minion { "Minion." } else { "" }));
    let first = |names: &[&str]| names.iter().map(|name| figure(name)).find(|&value| value > 0.0);
    let dps = Some(stat(stats, &own.metric)).filter(|&dps| dps > 0.0)?;
    let average_hit = first(&["AverageDamage", "AverageHit"]);
    let if_it_hits = |names: &[&str]| average_hit.and(first(names));

    let by_type =
        DAMAGE_TYPES.map(|kind| ["", "MainHand.", "OffHand."].map(|hand| figure(&format!("{hand}{kind}HitAverage"))));
    let by_type = by_type.map(|hands| hands.iter().sum::<f64>());
    let total: f64 = by_type.iter().sum();
    let shares = DAMAGE_TYPES.iter().zip(by_type).filter(|&(_, damage)| damage > total * 0.005);
    let per = match &own.counted {
        _ if own.per_use => Some("use".into()),
        Some(noun) if own.count > 1.0 => Some(format!("{noun}, of up to {}", own.count)),
        _ if skill.unrated_trigger.is_some() => {
            Some("second of use by hand, as PoB has no rate for its trigger".into())
        }
        _ => own.counted.clone().filter(|_| by_minion),
    };
    let mut dps_from: IndexMap<_, _> =
        PARTS.iter().filter_map(|&(label, names)| Some((label, first(names)?))).collect();
    if own.per_use {
        dps_from.shift_remove("hits");
    }
    Some(SkillRow {
        name: skill.name.clone(),
        group: skill.group,
        main: skill.is_main.then_some(true),
        part: skill.part.clone(),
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
    let mut skills: Vec<_> =
        study.revision.skills.iter().filter(|skill| skill.is_main || skill.problem.is_none()).collect();
    if let Some(wanted) = &args.skill {
        let known: Vec<_> = skills.iter().map(|skill| skill.name.clone()).collect();
        skills.retain(|skill| skill.name.eq_ignore_ascii_case(wanted.trim()));
        if skills.is_empty() {
            refuse!("The build has no enabled skill {wanted:?}.{}", names::suggest_or_list(wanted, &known));
        }
    }
    let (revision, names) = (&study.revision, metrics());
    let has_damage = |skill: &&&Skill| revision.stat(&skill.metric(DPS)) > 0.0;
    let wanted = skills.iter().filter(has_damage).flat_map(|skill| names.iter().map(|name| skill.metric(name)));
    let measured = study.measure_one(Variant::Probe(Vec::new()), &wanted.collect::<Vec<_>>()).await?;
    let (mut rows, mut no_damage) = (Vec::new(), Vec::new());
    for skill in skills {
        let stats: Stats = names.iter().map(|name| (name.clone(), stat(&measured, &skill.metric(name)))).collect();
        match row(skill, &stats) {
            Some(row) => rows.push(row),
            None if !no_damage.contains(&skill.name) => no_damage.push(skill.name.clone()),
            None => {}
        }
    }
    rows.sort_by(|a, b| b.main.cmp(&a.main).then(b.dps.total_cmp(&a.dps)));
    rows.dedup_by(|a, b| (&a.name, a.group, a.dps) == (&b.name, b.group, b.dps));
    let (dps, total) = (revision.stat(DPS), Playstyle::of(revision).damage.iter().map(|one| one.total()).sum::<f64>());
    let together = format!(" Its damage skills add up to {}, with every totem and minion.", number(total));
    Ok(Report {
        answer: format!(
            "The build's DPS is {}.{} Each row is that skill alone, on the part that it is played for.",
            number(dps),
            if number(total) == number(dps) { "" } else { &together }
        ),
        dps,
        skills: rows,
        full_dps: Some(revision.stat("FullDPS")).filter(|&full| full > 0.0),
        full_dps_parts: study.read(bridge::review::full_dps()).await?,
        no_damage,
        basis: basis(&study, &args.given),
    })
}
