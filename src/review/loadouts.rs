//! The headline numbers and the warnings of every loadout of a guide.

use std::sync::Arc;

use serde::Serialize;

use crate::bridge;
use crate::bridge::build::Set;
use crate::model::{DAMAGE_TYPES, DPS, EHP, Edit, Job, Readout, Result, Revision, max_hit};
use crate::workspace::Workspace;

pub struct Survey {
    pub answer: String,
    /// The warnings that every loadout has.
    pub common: Vec<String>,
    pub loadouts: Vec<Loadout>,
}

#[derive(Serialize)]
pub struct Loadout {
    /// What a switch takes where two have one name.
    id: String,
    name: String,
    level: u32,
    points: i32,
    main_skill: String,
    enemy: String,
    dps: f64,
    ehp: f64,
    life: f64,
    energy_shield: f64,
    lowest_max_hit: f64,
    /// Fire, cold, lightning and chaos.
    resistances: Vec<f64>,
    warnings: Vec<String>,
}

impl Loadout {
    fn of((name, switch): &(String, Edit), build: &Readout, common: &[String]) -> Self {
        Self {
            id: match switch {
                Edit::SwitchLoadout(set) | Edit::SwitchTreeSpec(set) => set.name.clone(),
                _ => name.clone(),
            },
            name: name.clone(),
            level: build.summary.level,
            points: build.summary.points.used,
            main_skill: build.summary.main_skill.label(),
            enemy: build.summary.enemy.clone(),
            dps: build.stat(DPS),
            ehp: build.stat(EHP),
            life: build.stat("Life"),
            energy_shield: build.stat("EnergyShield"),
            lowest_max_hit: DAMAGE_TYPES.iter().map(|kind| build.stat(&max_hit(kind))).fold(f64::MAX, f64::min),
            resistances: DAMAGE_TYPES[1..].iter().map(|kind| build.stat(&format!("{kind}Resist"))).collect(),
            warnings: build.warnings.iter().filter(|warning| !common.contains(warning)).cloned().collect(),
        }
    }
}

/// Each loadout's name, and the edit that makes it active. Where a build pairs no sets by their titles, each of its
/// trees stands for a loadout.
pub async fn switches(workspace: &Workspace, build: &Arc<Revision>, job: &Job) -> Result<Vec<(String, Edit)>> {
    if build.summary.loadouts.is_empty() {
        let trees = workspace.read(build, bridge::build::sets("tree_spec"), job).await?;
        return Ok(trees.iter().map(|tree| (tree.name.clone(), Edit::SwitchTreeSpec(tree.among(&trees)))).collect());
    }
    let names = build.summary.loadouts.iter().map(|name| name.trim_end_matches(" (active)").to_owned());
    // Two may have one name.
    let all: Vec<_> = names.zip(1..).map(|(name, id)| Set { id, name, ..Set::default() }).collect();
    Ok(all.iter().map(|loadout| (loadout.name.clone(), Edit::SwitchLoadout(loadout.among(&all)))).collect())
}

pub async fn survey(workspace: &Workspace, build: &Arc<Revision>, workers: usize, job: &Job) -> Result<Survey> {
    let switches = switches(workspace, build, job).await?;
    let mut answer = match build.summary.loadouts.len() {
        0 => format!("The build has no loadouts. Its trees, with the active gear and gems: {}.", switches.len()),
        count => format!("{count} loadouts, each as PoB shows it after a switch."),
    };
    let total = switches.len() as u64;
    let measure = async |place: usize, own: Job| -> Result<Arc<Readout>> {
        job.report("Switching loadouts", place as u64, total);
        Ok(workspace.edited(build, std::slice::from_ref(&switches[place].1), &own).await?.0.readout.clone())
    };
    let builds = job.side_by_side(switches.len(), workers, measure).await?;
    let is_common = |warning: &&String| builds.iter().all(|one| one.warnings.contains(warning));
    let common: Vec<_> = build.warnings.iter().filter(is_common).cloned().collect();
    if !common.is_empty() {
        answer += " The warnings that all have stand first.";
    }
    let loadouts = switches.iter().zip(&builds).map(|(switch, one)| Loadout::of(switch, one, &common)).collect();
    Ok(Survey { answer, common, loadouts })
}
