//! The formula against a real PoB.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use rand::rngs::Xoshiro256PlusPlus as Random;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};

use super::readings::{self, USUAL_STATS};
use super::{Engines, Formula, Running};
use crate::bridge;
use crate::bridge::gear::Brief;
use crate::bridge::tree::Kind;
use crate::model::{FULL_DPS, Game, Grade, Job, Revision, Settings, Tweak};

const TRIES: usize = 40;
/// Of the tries on each build, so many must flip no branch.
const FEWEST_UNFLIPPED: usize = 6;

/// What random probes are made of.
struct Stock {
    passives: Vec<Tweak>,
    /// A base, and the lines that can roll on it.
    rares: Vec<(Tweak, Vec<String>)>,
}

impl Stock {
    async fn of(pob: &Running, build: &Arc<Revision>) -> Self {
        let job = &Job::default();
        let nodes = pob.call(&bridge::tree::graph(false).on(build), job).await.unwrap().nodes.into_iter();
        let passives = nodes
            .filter(|node| {
                matches!(node.kind, Kind::Small | Kind::Notable) && node.ascendancy.is_none() && node.choices.len() == 1
            })
            .filter(|node| node.chosen.is_some() || node.id % 4 == 0)
            .map(|node| match node.chosen {
                Some(_) => Tweak::RemoveNodes { nodes: vec![node.id] },
                None => Tweak::AddNodes { nodes: vec![node.id] },
            });
        let mut rares = Vec::new();
        for slot in ["Weapon 1", "Helmet", "Ring 1"].map(String::from) {
            let (grade, tiers) = (Grade::Any, Grade::Any.tiers(None));
            let brief = Brief {
                slot: slot.clone(),
                base: None,
                affixes: 6,
                tiers,
                grade,
                keeps_implicits: false,
                keeps_skills: false,
                is_for_a_new_character: false,
            };
            let Ok(mut found) = pob.call(&bridge::gear::bases(&brief).on(build), job).await else { continue };
            let base = found.bases.remove(0);
            let affixes = pob.call(&bridge::gear::affixes(&[&base.name], tiers, grade).on(build), job).await.unwrap();
            let lines = affixes.affixes.into_iter().flat_map(|affix| affix.lines).collect();
            rares.push((Tweak::Rare { slot, text: base.text, lines: Vec::new() }, lines));
        }
        Self { passives: passives.collect(), rares }
    }

    /// The same with a few more passives changed, or one more line on a rare.
    fn varied(&self, probe: &[Tweak], random: &mut Random) -> Vec<Tweak> {
        let mut probe = probe.to_vec();
        for _ in 0..random.random_range(1..=3) {
            let (place, passive) =
                (random.random_range(0..2 * self.rares.len()), self.passives.choose(random).unwrap());
            if let (Some(Tweak::Rare { lines, .. }), Some((_, all))) = (probe.get_mut(place), self.rares.get(place)) {
                lines.extend(all.choose(random).cloned());
            } else if !probe.contains(passive) {
                probe.push(passive.clone());
            }
        }
        probe
    }
}

fn project(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

async fn check(pob: &Arc<Running>, path: &Path, seed: u64) {
    let build = readings::open(pob, &std::fs::read_to_string(path).unwrap()).await.unwrap();
    let metrics: Vec<_> = USUAL_STATS.into_iter().filter(|name| *name != FULL_DPS).collect();
    let (stock, random) = (Stock::of(pob, &build).await, &mut Random::seed_from_u64(seed));
    let bases: Vec<_> = stock.rares.iter().map(|(base, _)| base.clone()).collect();
    let centre = (0..8).fold(bases, |probe, _| stock.varied(&probe, random));
    let probes: Vec<_> = (0..TRIES).map(|_| stock.varied(&centre, random)).collect();

    let names = metrics.iter().map(|&name| name.to_owned()).collect();
    let mut formula = Formula::new(pob, &build, names, &Job::default()).unwrap();
    let all: Vec<_> = [&centre].into_iter().chain(&probes).map(Vec::as_slice).collect();
    let changes = formula.changes(&all).await.unwrap();
    formula.adopt(&formula.record(&centre, &changes[0]).await.unwrap(), &changes[0]).unwrap();
    assert!(formula.atlas.centre_on(&changes[0], formula.variables()));
    formula.count(&changes.iter().collect::<Vec<_>>()).await.unwrap();

    // With one recording, no flip is known to be harmless.
    let replays = formula.atlas.replay(changes[1..].iter());
    let (probes, replays): (Vec<_>, Vec<_>) = probes.into_iter().zip(replays).filter(|(_, one)| one.is_sure()).unzip();
    assert!(probes.len() >= FEWEST_UNFLIPPED, "{}: only {} flip no branch", path.display(), probes.len());
    let plain = readings::measure(pob, &build, probes.clone(), &metrics).await.unwrap();
    for ((probe, replay), plain) in probes.iter().zip(replays).zip(plain) {
        for (name, replayed) in metrics.iter().zip(replay.values) {
            let real = plain[*name];
            let is_equal = replayed == real || (replayed - real).abs() <= 1e-9 * real.abs().max(1.0);
            let changed: Vec<_> = probe.iter().filter(|tweak| !centre.contains(tweak)).collect();
            assert!(is_equal, "{}: {name} is {real}, not {replayed}, with {changed:?}", path.display());
        }
    }
}

#[tokio::test]
#[ignore = "needs Path of Building"]
async fn a_replay_with_no_flipped_branch_equals_a_plain_calculation() {
    let mut settings = Settings::new(project("target/tmp/data"));
    (settings.offline, settings.maintenance) = (true, false);
    [settings.pob_path, settings.pob2_path] =
        ["POB_PATH", "POB2_PATH"].map(|name| std::env::var_os(name).map(PathBuf::from));
    let engines = Arc::new(Engines::new(&settings, crate::net::Client::new(&settings)));
    // An attack with radius jewels, and minions.
    let players = ["3_28-slayer-dual-strike-of-ambidexterity", "0_5-tactician-wolf-pack"];
    for (game, player) in Game::ALL.into_iter().zip(players) {
        let pob = engines.get(game, &Job::default()).await.unwrap();
        let builds = [format!("samples/{}.xml", game.id()), format!("../shared/builds/{}/{player}.xml", game.id())];
        for (seed, path) in
            (0..).zip(builds.map(|path| project(&path))).filter(|(seed, path)| *seed == 0 || path.exists())
        {
            check(&pob, &path, seed).await;
        }
    }
}
