//! A build's summary, numbers and warnings.

use indexmap::IndexMap;
use serde::Serialize;

use super::BuildArgs;
use super::playstyle::{PlaystyleReport, rate_caveat};
use crate::model::{DPS, Game, MainSkill, Points, Readout, Result, names, split_metric};
use crate::review::loadouts::{self, Loadout};
use crate::review::patch;
use crate::tools::Context;
use crate::workspace::Build;

const OFFENCE: &[&str] =
    &["TotalDPS", "TotalDotDPS", "AverageDamage", "Speed", "HitChance", "CritChance", "CritMultiplier"];
const COSTS: &[&str] = &["FullDPS", "ManaCost", "LifeCost"];
const RESISTANCES: &[&str] = &["FireResist", "ColdResist", "LightningResist", "ChaosResist"];
#[rustfmt::skip]
const DEFENCE: &[&str] = &[
    "TotalEHP", "Life", "LifeUnreserved", "EnergyShield", "Ward", "Mana", "ManaUnreserved", "Spirit", "SpiritUnreserved",
    "PhysicalMaximumHitTaken", "FireMaximumHitTaken", "ColdMaximumHitTaken", "LightningMaximumHitTaken",
    "ChaosMaximumHitTaken", "Armour", "Evasion", "DeflectChance", "EffectiveBlockChance", "EffectiveSpellBlockChance",
    "EffectiveSpellSuppressionChance",
];
#[rustfmt::skip]
const OTHER_USUAL: &[&str] = &[
    "Str", "Dex", "Int", "LifeRegenRecovery", "LifeLeechGainRate", "EnergyShieldRegenRecovery", "ManaRegenRecovery",
    "EffectiveMovementSpeedMod",
];

type StatMap = IndexMap<String, f64>;

#[derive(Serialize)]
pub struct BuildSummary {
    #[serde(skip_serializing_if = "Option::is_none")]
    answer: Option<String>,
    build: String,
    game: Game,
    class: String,
    ascendancy: Option<String>,
    secondary_ascendancy: Option<String>,
    level: u32,
    automatic_level: Option<bool>,
    tree_version: String,
    points: Points,
    main_skill: MainSkill,
    dps: Option<f64>,
    dps_metric: String,
    dps_meaning: String,
    enemy: String,
    playstyle: Option<PlaystyleReport>,
    offence: StatMap,
    defence: StatMap,
    assumptions: Vec<String>,
    loadouts: Vec<String>,
    warnings: Vec<String>,
}

impl BuildSummary {
    /// For a result with a first line of its own, to which this one's is added.
    pub fn under(answer: &mut String, build: &Build) -> Self {
        let mut summary = Self::of(build);
        answer.extend(summary.answer.take().map(|caveat| format!(" {caveat}")));
        summary
    }

    pub fn of(build: &Build) -> Self {
        let revision = &build.revision;
        let (summary, step) = (revision.summary.clone(), build.step());
        let shifts = patch::in_words(&step.shifts).filter(|_| step.changes == 0);
        Self {
            answer: [rate_caveat(revision), shifts].into_iter().flatten().reduce(|first, second| first + " " + &second),
            build: build.handle().to_owned(),
            game: revision.game,
            class: summary.class,
            ascendancy: summary.ascendancy,
            secondary_ascendancy: summary.secondary_ascendancy,
            level: summary.level,
            automatic_level: summary.automatic_level.then_some(true),
            tree_version: summary.tree_version,
            points: summary.points,
            main_skill: summary.main_skill,
            dps: revision.stats.get(DPS).copied(),
            dps_metric: summary.dps.metric,
            dps_meaning: summary.dps.meaning,
            enemy: summary.enemy,
            playstyle: revision.lacks.is_empty().then(|| PlaystyleReport::of(revision)),
            offence: offence(revision),
            defence: defence(revision),
            assumptions: summary.assumptions,
            loadouts: summary.loadouts,
            warnings: build.warnings(),
        }
    }
}

fn non_zero<'a>(revision: &'a Readout, prefix: &'a str, names: &'a [&str]) -> impl Iterator<Item = (String, f64)> {
    let named = names.iter().map(move |name| format!("{prefix}{name}"));
    named.map(|name| (revision.stat(&name), name)).filter(|(value, _)| *value != 0.0).map(|(value, name)| (name, value))
}

fn offence(revision: &Readout) -> StatMap {
    let actor = if revision.summary.dps.metric.starts_with("Minion.") { "Minion." } else { "" };
    non_zero(revision, actor, OFFENCE).chain(non_zero(revision, "", COSTS)).collect()
}

fn defence(revision: &Readout) -> StatMap {
    let resistances = RESISTANCES.iter().filter_map(|&name| Some((name.to_owned(), *revision.stats.get(name)?)));
    non_zero(revision, "", DEFENCE).chain(resistances).collect()
}

args!(LoadArgs {
    /// `clipboard`, a file path, share link, share code, XML or PoE2 planner JSON.
    #[schemars(extend("x-file" = true, "x-pasted" = "build"))]
    source: String,
});

pub async fn load_build(context: &Context, args: LoadArgs) -> Result<BuildSummary> {
    Ok(BuildSummary::of(&context.workspace().load(&args.source, &context.job).await?))
}

pub async fn get_build_summary(context: &Context, args: BuildArgs) -> Result<BuildSummary> {
    Ok(BuildSummary::of(&context.build(&args.build)?))
}

args!(StatsArgs {
    /// Such as TotalEHP, Minion.Life or Fire Trap.DPS.
    stats: Option<Vec<String>>,
    /// Part of a name; "*" for all.
    filter: Option<String>,
}, build);

#[derive(Serialize)]
pub struct StatsResult {
    stats: StatMap,
    /// Asked for, but not among PoB's numbers for this build.
    unmeasured: Vec<String>,
    basis: String,
}

pub async fn get_stats(context: &Context, args: StatsArgs) -> Result<StatsResult> {
    let revision = context.build(&args.build)?.revision;
    let (names, unmeasured) = named_stats(args.stats.as_deref().unwrap_or_default(), &[&revision])?;
    let mut stats: StatMap = names.into_iter().map(|name| (name.clone(), revision.stat(&name))).collect();
    if let Some(filter) = &args.filter {
        let wanted = filter.replace([' ', '_', '*'], "").to_lowercase();
        let fold = |name: &str| name.to_lowercase().replace(' ', "");
        // The numbers of the other skills come only for a filter that names the skill.
        let is_wanted = |name: &str| {
            fold(name).contains(&wanted) && split_metric(name).is_none_or(|(label, _)| wanted.starts_with(&fold(label)))
        };
        let mut matching = revision.stats.iter().filter(|(name, _)| is_wanted(name)).peekable();
        if matching.peek().is_none() {
            let hint = names::suggest(filter, &revision.stats.keys().collect::<Vec<_>>());
            refuse!("No stat of this build has {filter:?} in its name.{hint}");
        }
        stats.extend(matching.map(|(name, value)| (name.clone(), *value)));
        if wanted.is_empty() {
            // Asking for every number is an export of them.
            context.allow_any_size();
        }
    } else if stats.is_empty() && unmeasured.is_empty() {
        stats.extend(revision.stats.get(DPS).map(|&dps| (DPS.to_owned(), dps)));
        stats.extend(non_zero(&revision, "", &["CombinedDPS", "Minion.CombinedDPS"]));
        stats.extend(headline_stats(&revision).map(|name| (name.clone(), revision.stat(&name))));
    }
    Ok(StatsResult { stats, unmeasured, basis: revision.basis() })
}

/// The names of the figures that a player watches, where this build has them.
pub fn headline_stats(revision: &Readout) -> impl Iterator<Item = String> {
    let others = non_zero(revision, "", OTHER_USUAL).map(|(name, _)| name);
    offence(revision).into_keys().chain(defence(revision).into_keys()).chain(others)
}

/// PoB's names for the stats that a caller asked for, and those that none of these builds has. PoB leaves out much that
/// a build has none of, so an unknown name fails the call only if no other is known.
pub fn named_stats(asked: &[String], builds: &[&Readout]) -> Result<(Vec<String>, Vec<String>)> {
    let (mut known, mut unmeasured, mut refusal) = (Vec::new(), Vec::new(), None);
    for name in asked.iter().flat_map(|names| names.split(',')).map(str::trim) {
        match builds.iter().find_map(|build| build.metric_name(name).ok()) {
            Some(exact) => known.push(exact.to_owned()),
            None if is_a_headline_stat(name) => unmeasured.push(name.to_owned()),
            None => {
                let hint = names::suggest(name, &builds[0].stats.keys().collect::<Vec<_>>());
                unmeasured.push(format!("PoB has no stat named {name:?} for this build.{hint}"));
                refusal.get_or_insert_with(|| builds[0].lacks(name));
            }
        }
    }
    refusal.filter(|_| known.is_empty()).map_or(Ok((known, unmeasured)), Err)
}

/// A name that is spelt right, though PoB gives it only for some builds.
fn is_a_headline_stat(name: &str) -> bool {
    let name = name.strip_prefix("Minion.").unwrap_or(name);
    [OFFENCE, COSTS, DEFENCE, OTHER_USUAL, &["CombinedDPS"]].concat().contains(&name)
}

args!(
    WarningsArgs {
        /// Also each loadout's, and its numbers.
        #[serde(default)]
        loadouts: bool,
    },
    build
);

#[derive(Serialize)]
pub struct WarningsResult {
    answer: Option<String>,
    warnings: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    loadouts: Vec<Loadout>,
}

pub async fn get_warnings(context: &Context, args: WarningsArgs) -> Result<WarningsResult> {
    let build = context.build(&args.build)?;
    if !args.loadouts {
        let warnings = build.warnings();
        return Ok(WarningsResult {
            answer: warnings.is_empty().then(|| "No warnings.".into()),
            warnings,
            loadouts: Vec::new(),
        });
    }
    let workers = context.app.settings.workers;
    let survey = loadouts::survey(context.workspace(), &build.revision, workers, &context.job).await?;
    let of_the_file = build.warnings().into_iter().filter(|warning| !build.revision.warnings.contains(warning));
    let warnings = of_the_file.chain(survey.common).collect();
    Ok(WarningsResult { answer: Some(survey.answer), warnings, loadouts: survey.loadouts })
}
