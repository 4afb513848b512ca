//! The figures that a review shows, by layer.

use crate::model::{DAMAGE_TYPES, DPS, Revision, number};
use crate::tools::read::playstyle::{PlaystyleReport, rate_caveat};

/// A label, PoB's name for the number, and its unit.
pub type Figure = (&'static str, &'static str, &'static str);

const RATES: &[Figure] = &[
    ("average damage", "AverageDamage", ""),
    ("rate", "Speed", "/s"),
    ("hit chance", "HitChance", "%"),
    ("crit chance", "CritChance", "%"),
];
const PARTS: &[Figure] = &[("hits", "TotalDPS", ""), ("over time", "TotalDotDPS", ""), ("impale", "ImpaleDPS", "")];
pub const POOLS: &[Figure] = &[
    ("life", "Life", ""),
    ("energy shield", "EnergyShield", ""),
    ("ward", "Ward", ""),
    ("mana", "Mana", ""),
    ("spirit", "Spirit", ""),
];

/// A defence's field in `explain_defences`, and its figure.
pub type Defence = (&'static str, Figure);

pub const MITIGATION: &[Defence] = &[
    ("armour", ("armour", "Armour", "")),
    ("physical_reduction_percent", ("physical reduction", "PhysicalDamageReduction", "%")),
    ("endurance_charges", ("endurance charges", "EnduranceCharges", "")),
    ("fortification", ("fortification", "FortificationStacks", "")),
    ("guard_absorbs", ("guard skill", "sharedGuardAbsorb", "")),
    ("taken_from_mana_percent", ("taken from mana", "sharedMindOverMatter", "%")),
];
pub const AVOIDANCE: &[Defence] = &[
    ("evade", ("evade", "MeleeEvadeChance", "%")),
    ("deflect", ("deflection", "DeflectChance", "%")),
    ("block", ("block", "EffectiveBlockChance", "%")),
    ("spell_block", ("spell block", "EffectiveSpellBlockChance", "%")),
    ("suppress", ("spell suppression", "EffectiveSpellSuppressionChance", "%")),
    ("dodge", ("dodge", "EffectiveAttackDodgeChance", "%")),
    ("spell_dodge", ("spell dodge", "EffectiveSpellDodgeChance", "%")),
];
pub const RECOVERY: &[Defence] = &[
    ("life_regen_per_s", ("life regeneration", "LifeRegenRecovery", "/s")),
    ("degen_per_s", ("degeneration", "TotalBuildDegen", "/s")),
    ("life_leech_per_s", ("life leech and gain", "LifeLeechGainRate", "/s")),
    ("life_on_block", ("life on block", "LifeOnBlock", "")),
    ("life_recoup_percent", ("life recoup", "LifeRecoup", "%")),
    ("es_regen_per_s", ("ES regeneration", "EnergyShieldRegenRecovery", "/s")),
    ("es_leech_per_s", ("ES leech", "EnergyShieldLeechGainRate", "/s")),
    ("es_recharge_per_s", ("ES recharge", "EnergyShieldRecharge", "/s")),
    ("es_on_block", ("ES on block", "EnergyShieldOnBlock", "")),
];

/// A label, and what stands beside it; that is empty if the build has none of it.
pub type Row = (&'static str, String);

/// The figures that the build has and that are not zero.
pub fn listed(figures: &[Figure], stat: impl Fn(&str) -> Option<f64>) -> String {
    let shown = figures.iter().filter_map(|(label, name, unit)| {
        stat(name).filter(|value| *value != 0.0).map(|value| format!("{label} {}{unit}", number(value)))
    });
    shown.collect::<Vec<_>>().join(", ")
}

pub fn offence(revision: &Revision) -> Vec<Row> {
    let summary = &revision.summary;
    let actor = if revision.is_by_minion() { "Minion." } else { "" };
    let stat = |name: &str| revision.stats.get(&format!("{actor}{name}")).copied();
    let hits = stat("AverageDamage").is_some_and(|damage| damage > 0.0);
    vec![
        ("DPS", format!("{}: {}", number(revision.stat(DPS)), summary.dps.meaning)),
        ("Main skill", summary.main_skill.label()),
        ("Supports", summary.main_skill.supports.join(", ")),
        (if actor.is_empty() { "Its DPS" } else { "One minion" }, listed(PARTS, stat)),
        ("Each use", if hits { listed(RATES, stat) } else { String::new() }),
    ]
}

pub fn playstyle(revision: &Revision) -> Vec<Row> {
    let style = PlaystyleReport::of(revision);
    let damage =
        style.damage_skills.iter().enumerate().map(|(row, one)| (if row == 0 { "Damage" } else { "" }, one.line()));
    let others = [
        ("Upkeep", style.upkeep.join("; ")),
        ("Lives on", style.lives_on.join(", ")),
        ("Lives with", style.lives_with.join(", ")),
        ("Stage", style.stage),
        ("Blind spots", style.blind_spots.join(" ")),
    ];
    damage.chain(others).collect()
}

pub fn defence(stat: impl Fn(&str) -> Option<f64> + Copy) -> Vec<Row> {
    let by_type = |suffix: &str| -> Vec<(String, f64)> {
        let value = |kind: &&str| Some((kind.to_lowercase(), stat(&format!("{kind}{suffix}"))?));
        DAMAGE_TYPES.iter().filter_map(value).collect()
    };
    let line = |values: &[(String, f64)], unit: &str| {
        let shown = |value: f64| if value == f64::MAX { "immune".to_owned() } else { number(value) + unit };
        values.iter().map(|(kind, value)| format!("{kind} {}", shown(*value))).collect::<Vec<_>>().join(", ")
    };
    let max_hits = by_type("MaximumHitTaken");
    let mut resistances = by_type("Resist");
    resistances.retain(|(kind, _)| kind != "physical");
    let weakest = max_hits.iter().min_by(|a, b| a.1.total_cmp(&b.1));
    let weakest = weakest.map(|(kind, hit)| format!("{kind}: a single hit of more than {} kills", number(*hit)));
    let layer = |all: &[Defence]| listed(&all.iter().map(|one| one.1).collect::<Vec<_>>(), stat);
    vec![
        ("Hit pool", listed(&[("effectively", "TotalEHP", "")], stat)),
        ("Pools", listed(POOLS, stat)),
        ("Resistances", line(&resistances, "%")),
        ("Mitigation", layer(MITIGATION)),
        ("Avoidance", layer(AVOIDANCE)),
        ("Recovery", layer(RECOVERY)),
        ("Max hit", line(&max_hits, "")),
        ("Weakest", weakest.unwrap_or_default()),
    ]
}

/// Such as `Level 75 Elementalist (Witch), Path of Exile 1`.
pub fn title(revision: &Revision) -> String {
    let summary = &revision.summary;
    let character =
        summary.ascendancy.as_ref().map_or_else(|| summary.class.clone(), |name| format!("{name} ({})", summary.class));
    format!("Level {} {character}, {}", summary.level, revision.game)
}

/// The title, and what must be known before any figure.
pub fn first_line(revision: &Revision) -> String {
    rate_caveat(revision).into_iter().fold(title(revision), |title, caveat| format!("{title}. {caveat}"))
}

pub fn points(revision: &Revision) -> String {
    let points = &revision.summary.points;
    format!(
        "{} of {} passive points and {} of {} ascendancy points, on tree {}",
        points.used,
        points.available,
        points.ascendancy_used,
        points.ascendancy_available,
        revision.summary.tree_version.replacen('_', ".", 1)
    )
}

pub fn assumptions(revision: &Revision) -> Vec<String> {
    [&[format!("Enemy: {}", revision.summary.enemy)], &revision.summary.assumptions[..]].concat()
}
