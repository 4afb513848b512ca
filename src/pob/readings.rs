//! The numbers that one way of running PoB gives for the cases of the self-check.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::{Formula, Running};
use crate::bridge;
use crate::bridge::session::Case;
use crate::model::{Edit, Error, ErrorKind, FULL_DPS, Job, Result, Revision, RevisionId, Stats, Tweak, Variant};

/// PoB gives these for every usual build, and we cannot do without them.
#[rustfmt::skip]
pub const USUAL_STATS: [&str; 29] = [
    "CombinedDPS", "TotalDPS", "Speed", "FullDPS", "Life", "LifeUnreserved", "Mana", "ManaUnreserved", "EnergyShield",
    "Armour", "Evasion", "TotalEHP", "PhysicalMaximumHitTaken", "FireMaximumHitTaken", "ColdMaximumHitTaken",
    "LightningMaximumHitTaken", "ChaosMaximumHitTaken", "FireResist", "ColdResist", "LightningResist", "ChaosResist",
    "FireResistTotal", "Str", "Dex", "Int", "LifeRegenRecovery", "ManaRegenRecovery", "EffectiveBlockChance",
    "EffectiveMovementSpeedMod",
];
const ALSO_COMPARED: [&str; 5] = ["Minion.CombinedDPS", "TotalDotDPS", "CritChance", "ManaCost", "ManaPerSecondCost"];
/// A scan for these alone skips stages of the calculation.
const OFFENCE: [&str; 3] = ["CombinedDPS", "Speed", "ManaCost"];
/// Allows for the order in which PoB adds numbers.
const TOLERANCE: f64 = 1e-7;
const NO_HURRY_MS: u32 = 20_000;

/// What was measured.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Reading {
    Load,
    Edit,
    Preview,
    /// The what-if calculator with no change.
    Idle,
    Pair(usize),
    Scan(usize),
    OffenceScan(usize),
}

/// By the number of the case. What PoB refused has no stats.
#[derive(Default)]
pub struct Readings {
    stats: BTreeMap<(usize, Reading), Stats>,
    pub builds: BTreeMap<usize, Arc<Revision>>,
}

fn compared() -> Vec<&'static str> {
    [&USUAL_STATS[..], &ALSO_COMPARED].concat()
}

/// The stats that probes measure, with 0 for those that PoB leaves out.
pub fn as_probes_read(stats: &Stats) -> Stats {
    compared().into_iter().map(|name| (name.to_owned(), crate::model::stat(stats, name))).collect()
}

pub fn differences<'a>(first: &'a Stats, second: &'a Stats) -> impl Iterator<Item = &'a String> {
    let is_same = |name: &String| match (first.get(name), second.get(name)) {
        (Some(a), Some(b)) => (a - b).abs() <= TOLERANCE * a.abs().max(b.abs()).max(1.0),
        _ => false,
    };
    first.keys().chain(second.keys()).filter(move |name| !is_same(name))
}

impl Readings {
    pub async fn take(pob: &Running, cases: Vec<(usize, &Case)>) -> Result<Self> {
        let mut readings = Self::default();
        for (number, case) in cases {
            let mut note = |reading, stats| _ = readings.stats.insert((number, reading), stats);
            let build = open(pob, &case.xml).await?;
            note(Reading::Load, build.stats.clone());
            readings.builds.insert(number, build.clone());

            let scanned = measure(pob, &build, case.scan.clone(), &compared()).await?;
            scanned.into_iter().enumerate().for_each(|(index, stats)| note(Reading::Scan(index), stats));
            let scanned = measure(pob, &build, case.scan.iter().step_by(3).cloned().collect(), &OFFENCE).await?;
            scanned.into_iter().enumerate().for_each(|(index, stats)| note(Reading::OffenceScan(index), stats));
            let probes = [Vec::new()].into_iter().chain(case.pairs.iter().map(|pair| pair.probe.clone())).collect();
            let paired = measure(pob, &build, probes, &compared()).await?;
            let kinds = [Reading::Idle].into_iter().chain((0..).map(Reading::Pair));
            kinds.zip(paired).for_each(|(kind, stats)| note(kind, stats));

            let edits: Vec<_> = case.pairs.iter().flat_map(|pair| pair.edits.clone()).collect();
            let (settings, others): (Vec<_>, Vec<_>) =
                edits.into_iter().partition(|edit| matches!(edit, Edit::SetConfig(_)));
            // The cases take turns, as each of these costs two loads.
            if number % 2 == 0 {
                note(Reading::Edit, edited(pob, &build, &others).await?.unwrap_or_default());
            } else {
                let preview = bridge::session::preview_config(&settings, &BTreeMap::new()).on(&build);
                let stats = match pob.call(&preview, &Job::default()).await? {
                    Some(previewed) => previewed.readout.stats,
                    None => edited(pob, &build, &settings).await?.unwrap_or_default(),
                };
                note(Reading::Preview, as_probes_read(&stats));
            }
        }
        Ok(readings)
    }

    pub fn get(&self, case: usize, reading: Reading) -> &Stats {
        &self.stats[&(case, reading)]
    }

    /// Each stat that is not the same in both, and where.
    pub fn differences<'a>(&'a self, other: &'a Self) -> impl Iterator<Item = (Reading, &'a String)> {
        self.stats
            .iter()
            .zip(other.stats.values())
            .flat_map(|(((_, reading), ours), theirs)| differences(ours, theirs).map(|name| (*reading, name)))
    }

    /// The first of them in words.
    pub fn difference(&self, other: &Self, unsteady: &BTreeSet<String>) -> Option<String> {
        let (reading, name) = self.differences(other).find(|(_, name)| !unsteady.contains(*name))?;
        tracing::debug!(?reading, name, "readings differ");
        let place = match reading {
            Reading::Load => "a load",
            Reading::Edit => "an edit",
            Reading::Preview => "a preview",
            _ => "a what-if",
        };
        Some(format!("{name} differs in {place}."))
    }
}

/// What one recording says of the build and of the probes of its scan, where it is sure.
pub async fn replayed(pob: &Arc<Running>, build: &Arc<Revision>, case: &Case) -> Result<Vec<(Reading, Stats)>> {
    let metrics: Vec<_> = compared().into_iter().filter(|name| *name != FULL_DPS).map(String::from).collect();
    let mut formula = Formula::new(pob, build, metrics.clone(), &Job::default())
        .ok_or_else(|| Error::internal("There is no recorder."))?;
    let scan = case.scan.iter().enumerate().filter(|(_, probe)| Formula::can_trace(probe));
    let (readings, probes): (Vec<_>, Vec<&[Tweak]>) = [(Reading::Idle, &[][..])]
        .into_iter()
        .chain(scan.map(|(index, probe)| (Reading::Scan(index), &probe[..])))
        .unzip();
    let changes = formula.changes(&probes).await?;
    formula.adopt(&formula.record(&[], &changes[0]).await?, &changes[0])?;
    formula.count(&changes.iter().collect::<Vec<_>>()).await?;
    let sure = readings.into_iter().zip(formula.atlas.replay(changes.iter())).filter(|(_, replay)| replay.is_sure());
    Ok(sure.map(|(reading, replay)| (reading, metrics.iter().cloned().zip(replay.values).collect())).collect())
}

pub async fn open(pob: &Running, xml: &str) -> Result<Arc<Revision>> {
    let id = RevisionId::next();
    Ok(Arc::new(pob.revise(id, &bridge::session::open(xml, &[], id), &Job::default()).await?.0))
}

/// The inner error is PoB's refusal of these edits.
pub async fn edited(pob: &Running, build: &Arc<Revision>, edits: &[Edit]) -> Result<Result<Stats>> {
    let id = RevisionId::next();
    match pob.revise(id, &bridge::session::edit(edits, id).on(build), &Job::default()).await {
        Err(error) if !matches!(error.kind, ErrorKind::Input | ErrorKind::Engine) => Err(error),
        outcome => Ok(outcome.map(|(revision, _)| revision.stats.clone())),
    }
}

pub(super) async fn measure(
    pob: &Running,
    build: &Arc<Revision>,
    probes: Vec<Vec<Tweak>>,
    metrics: &[&str],
) -> Result<Vec<Stats>> {
    let variants: Vec<_> = probes.into_iter().map(Variant::Probe).collect();
    let metrics: Vec<_> = metrics.iter().map(|&name| name.to_owned()).collect();
    let mut measured = Vec::new();
    while measured.len() < variants.len() {
        let rest: Vec<_> = variants[measured.len()..].iter().collect();
        let answers =
            pob.call(&bridge::session::slice(&rest, &metrics, NO_HURRY_MS).on(build), &Job::default()).await?;
        let answers =
            answers.filter(|answers| !answers.is_empty()).ok_or_else(|| Error::engine("A what-if gave no answer."))?;
        let named = |values: Vec<f64>| metrics.iter().cloned().zip(values).collect();
        measured.extend(answers.into_iter().map(|answer| named(answer.values.unwrap_or_default())));
    }
    Ok(measured)
}
