//! The playstyle in a player's words.

use indexmap::IndexSet;
use serde::Serialize;

use crate::judge::{DamageSkill, Deficit, Layer, LayerKind, Obstacle, Playstyle, Upkeep};
use crate::model::{DPS, FULL_DPS, Readout, Skill, number};

const MOST_PASSIVES_NAMED: usize = 4;

#[derive(Serialize)]
pub struct PlaystyleReport {
    pub damage_skills: Vec<DamageRow>,
    /// The player chose them.
    corrected: Option<bool>,
    also_uses: Vec<String>,
    pub upkeep: Vec<String>,
    pub lives_on: Vec<String>,
    pub lives_with: Vec<String>,
    pub stage: String,
    /// What PoB's numbers do not show.
    pub blind_spots: Vec<String>,
}

#[derive(Serialize)]
pub struct DamageRow {
    skill: String,
    part: Option<String>,
    dps: f64,
    count: f64,
    share_percent: f64,
    note: Option<String>,
}

/// What a skill needs in order to be used.
#[derive(Serialize)]
pub struct Needs {
    skill: String,
    group: u32,
    cost: Vec<String>,
    weapon: Vec<String>,
    problem: Option<String>,
}

impl PlaystyleReport {
    pub fn of(revision: &Readout) -> Self {
        let style = Playstyle::of(revision);
        let deals_damage = |skill: &&&Skill| style.damage.iter().any(|one| one.skill.name == skill.name);
        let others = style.in_use.iter().filter(|skill| skill.label == skill.name && !deals_damage(skill));
        let stage = &revision.summary.stage;
        Self {
            damage_skills: style.damage.iter().map(DamageRow::of).collect(),
            corrected: style.is_corrected.then_some(true),
            also_uses: others.map(|skill| skill.name.clone()).collect(),
            upkeep: style.upkeep.iter().map(upkeep).collect(),
            lives_on: lives_on(revision, &style.lives_on),
            lives_with: style.lives_with.iter().map(deficit).collect(),
            stage: stage.act.map_or_else(|| "endgame".into(), |act| format!("act {act}")),
            blind_spots: blind_spots(revision, &style),
        }
    }
}

impl DamageRow {
    fn of(one: &DamageSkill) -> Self {
        let DamageSkill { skill, figure, .. } = one;
        let noun = figure.counted.as_deref().unwrap_or("hit");
        let count = match (figure.count > 1.0, figure.count_is_set) {
            (true, true) => Some(format!("per {noun}, at the build's own count")),
            (true, false) => Some(format!("per {noun}, assuming that all hit")),
            (false, _) => figure.by_minion.then(|| "its minion".into()),
        };
        let notes = [
            skill.problem.as_ref().map(|problem| format!("cannot be used: {problem}")),
            (one.dps == 0.0 && skill.problem.is_none()).then(|| "PoB has no damage for it".into()),
            count,
            (one.sharing_limit > 1).then(|| format!("one of {} that take turns at the limit", one.sharing_limit)),
            figure.per_use.then(|| "one use".into()),
            (skill.unrated_trigger.is_some() && !figure.by_minion).then(|| "PoB has no trigger rate".into()),
            one.assumed_interval_s.map(|seconds| format!("taken as at most one use in {seconds} s")),
            skill.saved_part.as_ref().map(|part| format!("saved on {part}")),
            skill.on_other_weapon_set.then(|| "with the other weapon set".into()),
        ];
        let notes: Vec<_> = notes.into_iter().flatten().collect();
        Self {
            skill: skill.label.clone(),
            part: skill.part.clone(),
            dps: one.dps,
            count: figure.count,
            share_percent: (one.share * 1000.0).round() / 10.0,
            note: (!notes.is_empty()).then(|| notes.join("; ")),
        }
    }

    /// Such as `Raise Zombie 17 x 292,000, 90% (per minion, assuming that all hit)`.
    pub fn line(&self) -> String {
        let Self { skill, part, dps, count, share_percent, note } = self;
        let bracketed = |text: &Option<String>| text.as_ref().map(|text| format!(" ({text})")).unwrap_or_default();
        let count = if *count > 1.0 { format!("{count} x ") } else { String::new() };
        format!("{skill}{} {count}{}, {share_percent:.0}%{}", bracketed(part), number(*dps), bracketed(note))
    }
}

impl Needs {
    pub fn of(revision: &Readout) -> Vec<Self> {
        let pools =
            [("Mana", "mana", "ManaUnreserved"), ("Life", "life", "LifeUnreserved"), ("ES", "ES", "EnergyShield")];
        let needs = |skill: &Skill| {
            let cost = pools.iter().filter_map(|(key, name, pool)| {
                let cost = revision.stat(&skill.metric(&format!("{key}Cost")));
                (cost > 0.0).then(|| format!("{} of {} {name}", number(cost), number(revision.stat(pool))))
            });
            let unaffordable = (!skill.is_affordable).then(|| "costs more than is unreserved".into());
            Self {
                skill: skill.label.clone(),
                group: skill.group,
                cost: cost.collect(),
                weapon: skill.weapons.clone(),
                problem: skill.problem.clone().or(unaffordable),
            }
        };
        let needs_something = |one: &Self| !one.cost.is_empty() || !one.weapon.is_empty() || one.problem.is_some();
        revision.skills.iter().map(needs).filter(needs_something).collect()
    }
}

/// What a first line must say of a DPS that has no rate behind it.
pub fn rate_caveat(revision: &Readout) -> Option<String> {
    let (summary, dps) = (&revision.summary, revision.stat(DPS));
    if summary.dps.per_use && dps > 0.0 {
        return Some(format!("PoB has no rate for {}, so DPS is the damage of one use.", summary.main_skill.name));
    }
    let is_counted = |skill: &&Skill| if summary.dps.metric == FULL_DPS { skill.in_full_dps } else { skill.is_main };
    let is_unrated = |skill: &&Skill| skill.unrated_trigger.is_some() && !skill.figures[0].by_minion && dps > 0.0;
    let skill = revision.skills.iter().filter(is_counted).find(is_unrated)?;
    Some(format!("{} is triggered, and PoB has no rate for that: its DPS is as if used by hand.", skill.name))
}

pub fn obstacle(obstacle: &Obstacle) -> String {
    match obstacle {
        Obstacle::NoDamage => "PoB finds no skill that deals damage".into(),
        Obstacle::Disabled(skill) => format!("{} is disabled", skill.label),
        Obstacle::Unaffordable(skill) => format!("{} costs more than is unreserved", skill.label),
        Obstacle::LifeReserved { left } => format!("{} life is left unreserved", number(left.max(0.0))),
        Obstacle::Attribute { name, by } => format!("{name} is {} short", number(*by)),
        Obstacle::Points { over } => format!("the tree takes {over} points too many"),
    }
}

fn upkeep(upkeep: &Upkeep) -> String {
    let [cost, returns] = [upkeep.cost_per_s, upkeep.returns_per_s].map(|figure| number(figure.round()));
    let dry = upkeep.dry_after_s().map(|seconds| format!(" (dry after {seconds:.1} s)")).unwrap_or_default();
    format!("{cost} {} a second against {returns} that returns{dry}", upkeep.pool)
}

fn lives_on(revision: &Readout, layers: &[Layer]) -> Vec<String> {
    let figure = |layer: &Layer| {
        let unit = match layer.kind {
            LayerKind::Amount | LayerKind::Count => "",
            LayerKind::Percent => "%",
            LayerKind::PerSecond => "/s",
            LayerKind::Immunity => return None,
        };
        Some(format!("{} {}{unit}", layer.name, number(revision.stat(&layer.metric).round())))
    };
    let immunities = layers.iter().filter(|layer| layer.kind == LayerKind::Immunity);
    let immune_to = immunities.map(|layer| layer.name.as_str()).collect::<Vec<_>>().join(", ");
    let flasks = if revision.summary.has_flasks_on { " (with flasks up)" } else { "" };
    let immunity = (!immune_to.is_empty()).then(|| format!("immunity to {immune_to}{flasks}"));
    layers.iter().filter_map(figure).chain(immunity).collect()
}

fn deficit(deficit: &Deficit) -> String {
    match *deficit {
        Deficit::OverReserved { pool, by } => format!("{pool} over-reserved by {}", number(by)),
        Deficit::Attribute { name, by, .. } => format!("{name} short by {}", number(by)),
    }
}

fn blind_spots(revision: &Readout, style: &Playstyle) -> Vec<String> {
    let mut spots = Vec::new();
    for (one, feeds) in style.damage.iter().filter_map(|one| Some((one, style.feeds(one)?))) {
        let trigger = feeds.trigger;
        let mut passives: Vec<_> = trigger.passives.iter().map(|passive| passive.name.clone()).collect();
        passives.sort();
        passives.dedup();
        if passives.len() > MOST_PASSIVES_NAMED {
            passives = vec![format!("{} passives for energy", trigger.passives.len())];
        }
        let fed_by = [trigger.supports.clone(), passives, trigger.slots.clone(), feeds.metrics].concat().join(", ");
        let fed_by = if fed_by.is_empty() { fed_by } else { format!(", which rests on {fed_by}") };
        let name = trigger.name.clone().unwrap_or_else(|| format!("the trigger of {}", one.skill.name));
        let spot = format!("PoB has no rate for {name}{fed_by}.");
        spots.extend((!spots.contains(&spot)).then_some(spot));
    }
    let summary = &revision.summary;
    if let count @ 1.. = summary.other_weapon_set.len() {
        spots.push(format!("{count} passives serve the other weapon set, and add nothing to these numbers."));
    }
    if let names @ [_, ..] = &summary.unmeasured_ascendancy[..] {
        spots.push(format!("Of the ascendancy, PoB does not calculate all or part of: {}.", names.join(", ")));
    }
    if !summary.imbued.is_empty() {
        let names: IndexSet<_> = summary.imbued.iter().map(String::as_str).collect();
        spots.push(format!("Imbued supports, which cannot be levelled: {}.", Vec::from_iter(names).join(", ")));
    }
    spots
}
