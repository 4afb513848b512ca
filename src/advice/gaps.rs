//! Closes resistance and attribute gaps: open suffixes first, then other travel attributes, then new passives.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::candidate::Candidate;
use super::costs::{ATTRIBUTES, ELEMENTS, stat};
use super::objective::rounded;
use super::passives::{self, Reach};
use super::rares::{self, Affix, Kind, Rare};
use super::study::{Study, union};
use crate::evaluate::{Tweak, Variant};
use crate::model::{AllocatePath, DPS, Edit, Result, SetAttribute, Stats};

/// A resistance is low on purpose if capping it leaves less than this share of the DPS.
const DELIBERATE_SHARE: f64 = 0.9;
const FARTHEST_PASSIVE: u32 = 4;
/// More than this is a new tree, not a repair.
const MOST_POINTS: usize = 12;

/// Tried in turn until one closes every gap: whether to keep to the bench, and the roll.
const EFFORTS: [(bool, f64); 3] = [(true, 0.5), (false, 0.5), (false, 1.0)];

#[derive(Serialize)]
pub struct Gap {
    pub stat: String,
    pub have: f64,
    pub need: f64,
}

#[derive(Serialize)]
pub struct Step {
    pub place: String,
    pub change: String,
    pub how: String,
}

#[derive(Default)]
pub struct Plan {
    pub steps: Vec<Step>,
    pub edits: Vec<Edit>,
    pub points: usize,
}

#[derive(Deserialize)]
struct TravelNode {
    node: u32,
    choice: u8,
}

/// What counts as a gap.
#[derive(Clone, Copy)]
pub struct Standard {
    pub chaos_resistance: Option<f64>,
    /// For each element, whether the build keeps its resistance low on purpose.
    pub kept_low: [bool; 3],
}

struct Search<'a> {
    study: &'a Study<'a>,
    standard: Standard,
    metrics: Vec<String>,
    /// The changes chosen so far, and the figures with them.
    probe: Vec<Tweak>,
    stats: Stats,
}

impl Standard {
    /// A resistance is kept low if more of it costs damage, as with Doryani's Prototype.
    pub async fn of(study: &Study<'_>, chaos_resistance: Option<f64>) -> Result<Self> {
        let (mut kept_low, metrics) = ([false; 3], [DPS.to_owned()]);
        for (element, is_kept_low) in ELEMENTS.iter().zip(&mut kept_low) {
            let missing = study.revision.stat(&format!("Missing{element}Resist"));
            if missing > 0.0 {
                let raised = Tweak::Mods { lines: vec![format!("+{missing:.0}% to {element} Resistance")] };
                let after = study.measure_one(Variant::Probe(vec![raised]), &metrics).await?;
                *is_kept_low = after[DPS] < study.baseline(&metrics).await?[DPS] * DELIBERATE_SHARE;
            }
        }
        Ok(Self { chaos_resistance, kept_low })
    }

    pub fn metrics(self) -> Vec<String> {
        let resistances = ELEMENTS.iter().flat_map(|name| [format!("{name}Resist"), format!("Missing{name}Resist")]);
        let attributes = ATTRIBUTES.iter().flat_map(|(key, _)| [key.to_string(), format!("Req{key}")]);
        union(resistances.chain(attributes).chain(["ChaosResist".into()]))
    }

    pub fn gaps(self, stats: &Stats) -> Vec<Gap> {
        let resistance = |name: &str, need: f64| Gap {
            stat: format!("{name} Resistance"),
            have: stat(stats, &format!("{name}Resist")),
            need,
        };
        let cap = |name: &str| stat(stats, &format!("{name}Resist")) + stat(stats, &format!("Missing{name}Resist"));
        let attribute = |(key, name): (&str, &str)| Gap {
            stat: name.into(),
            have: stat(stats, key),
            need: stat(stats, &format!("Req{key}")),
        };
        let wanted = ELEMENTS.into_iter().zip(self.kept_low).filter(|&(_, kept_low)| !kept_low);
        let elements = wanted.map(|(name, _)| resistance(name, cap(name)));
        let chaos = self.chaos_resistance.map(|need| resistance("Chaos", need));
        elements.chain(chaos).chain(ATTRIBUTES.map(attribute)).filter(|gap| gap.have < gap.need).collect()
    }

    fn shortfall(self, stats: &Stats) -> f64 {
        self.gaps(stats).iter().map(|gap| gap.need - gap.have).sum()
    }
}

/// Whether a modifier might help; PoB decides whether it does.
fn mentions(text: &str, gaps: &[Gap]) -> bool {
    gaps.iter().any(|gap| match gap.stat.split_once(' ') {
        Some((name, _)) => text.contains("Resistance") && (text.contains(name) || text.contains("Elemental")),
        None if gap.stat == "Omniscience" => {
            text.contains("Attributes") || ATTRIBUTES.iter().any(|a| text.contains(a.1))
        }
        None => text.contains(&gap.stat) || text.contains("Attributes"),
    })
}

impl<'a> Search<'a> {
    async fn new(study: &'a Study<'a>, standard: Standard) -> Result<Self> {
        let metrics = standard.metrics();
        Ok(Self { study, standard, stats: study.baseline(&metrics).await?, metrics, probe: Vec::new() })
    }

    fn gaps(&self) -> Vec<Gap> {
        self.standard.gaps(&self.stats)
    }

    fn shortfall(&self) -> f64 {
        self.standard.shortfall(&self.stats)
    }

    /// Moves to the probe that closes the most for its price, the first of equals. None if none closes anything.
    async fn step(&mut self, options: Vec<(Vec<Tweak>, f64)>) -> Result<Option<usize>> {
        let variants: Vec<_> = options.iter().map(|(probe, _)| Variant::Probe(probe.clone())).collect();
        let measured = self.study.measure(&variants, &self.metrics, &self.study.timed).await?;
        let closed = measured.into_iter().enumerate().filter_map(|(index, stats)| {
            let closed = self.shortfall() - self.standard.shortfall(stats.as_ref()?);
            Some((rounded(closed / options[index].1), index, stats?))
        });
        let best = closed.filter(|entry| entry.0 > 0).min_by_key(|entry| (-entry.0, entry.1));
        Ok(best.map(|(_, index, stats)| {
            (self.probe, self.stats) = (options[index].0.clone(), stats);
            index
        }))
    }

    async fn add_suffixes<'r>(&mut self, rares: &'r [Rare], effort: (bool, f64)) -> Result<Vec<(&'r Rare, &'r Affix)>> {
        let mut chosen: Vec<(&Rare, &Affix)> = Vec::new();
        loop {
            let gaps = self.gaps();
            let mut options = Vec::new();
            for rare in rares {
                let added = || chosen.iter().filter(|(other, _)| other.slot == rare.slot).map(|&(_, affix)| affix);
                let fits = |new: &&Affix| {
                    new.kind == Kind::Suffix
                        && added().count() < rare.open_suffixes
                        && (if new.crafted { !rare.has_crafted && added().all(|old| !old.crafted) } else { !effort.0 })
                        && rare.affixes.iter().chain(added()).all(|old| old.group != new.group)
                        && mentions(&new.text, &gaps)
                };
                options.extend(rare.additions.iter().filter(fits).map(|affix| (rare, affix)));
            }
            // Of two that close as much, the bench's is the one that a player can simply have.
            options.sort_by_key(|(_, affix)| !affix.crafted);
            let with = |option| (suffix_probe(&[&chosen[..], &[option]].concat(), effort.1), 1.0);
            match self.step(options.iter().copied().map(with).collect()).await? {
                Some(index) => chosen.push(options[index]),
                None => return Ok(chosen),
            }
        }
    }

    /// Path of Exile 2 lets a travel node give another attribute.
    async fn switch_attributes(&mut self, plan: &mut Plan) -> Result<()> {
        let mut nodes: Vec<TravelNode> = self.study.read("analyse.passives.travel_nodes", ()).await?;
        let mut switched: BTreeMap<u8, Vec<String>> = BTreeMap::new();
        loop {
            let gaps = self.gaps();
            let is_short = |choice: &u8| gaps.iter().any(|gap| gap.stat == ATTRIBUTES[usize::from(*choice) - 1].1);
            let donors = (1..=3).filter_map(|choice| nodes.iter().position(|node| node.choice == choice));
            let options: Vec<_> = donors.flat_map(|at| (1..=3).filter(is_short).map(move |to| (at, to))).collect();
            let with = |&(at, choice): &(usize, u8)| {
                ([&self.probe[..], &[Tweak::Attribute { node: nodes[at].node, choice }]].concat(), 1.0)
            };
            let Some(index) = self.step(options.iter().map(with).collect()).await? else { break };
            switched.entry(options[index].1).or_default().push(nodes.remove(options[index].0).node.to_string());
        }
        for (choice, nodes) in switched {
            let attribute = ATTRIBUTES[usize::from(choice) - 1].1.to_owned();
            let (place, how) = (format!("Travel nodes {}", nodes.join(", ")), "change their attribute".into());
            plan.steps.push(Step { place, change: attribute.clone(), how });
            plan.edits.push(Edit::SetAttribute(SetAttribute { nodes, attribute, count: None }));
        }
        Ok(())
    }

    async fn take_passives(&mut self, plan: &mut Plan) -> Result<()> {
        let gaps = self.gaps();
        let attribute =
            (1..=3).find(|&choice| gaps.iter().any(|gap| gap.stat == ATTRIBUTES[usize::from(choice) - 1].1));
        let reach = Reach {
            max_points: FARTHEST_PASSIVE,
            small: true,
            effects: Some(Vec::new()),
            attribute,
            ..Reach::default()
        };
        let candidates = passives::additions(self.study, &reach).await?;
        let mut taken: BTreeSet<String> = BTreeSet::new();
        loop {
            let gaps = self.gaps();
            let new_steps =
                |candidate: &Candidate| path_of(candidate).nodes.iter().filter(|id| !taken.contains(*id)).count();
            let helps = |candidate: &&Candidate| {
                candidate.details.kind.is_none()
                    && mentions(candidate.details.stats.as_deref().unwrap_or_default(), &gaps)
                    && (1..=MOST_POINTS - taken.len()).contains(&new_steps(candidate))
            };
            let options: Vec<_> = candidates.iter().filter(helps).collect();
            let with =
                |candidate: &&Candidate| ([&self.probe[..], &candidate.probe].concat(), new_steps(candidate) as f64);
            let Some(index) = self.step(options.iter().map(with).collect()).await? else { break };
            let (candidate, mut path) = (options[index], path_of(options[index]));
            path.nodes.retain(|id| taken.insert(id.clone()));
            plan.steps.push(Step {
                place: format!("{} ({})", candidate.name, candidate.details.node.unwrap_or_default()),
                change: candidate.details.stats.clone().unwrap_or_default(),
                how: format!("{} point{}", path.nodes.len(), if path.nodes.len() == 1 { "" } else { "s" }),
            });
            plan.edits.push(Edit::AllocatePath(path));
        }
        plan.points = taken.len();
        Ok(())
    }
}

fn path_of(candidate: &Candidate) -> AllocatePath {
    if let [Edit::AllocatePath(path)] = &candidate.edits[..] { path.clone() } else { AllocatePath::default() }
}

/// One tweak for each item.
fn suffix_probe(chosen: &[(&Rare, &Affix)], roll: f64) -> Vec<Tweak> {
    let mut by_slot: BTreeMap<&str, Vec<String>> = BTreeMap::new();
    chosen.iter().for_each(|(rare, affix)| by_slot.entry(&rare.slot).or_default().push(affix.id.clone()));
    let tweak = |(slot, add): (&str, _)| Tweak::Affixes { slot: slot.into(), remove: None, add, roll: Some(roll) };
    by_slot.into_iter().map(tweak).collect()
}

pub async fn plan(study: &Study<'_>, standard: Standard, max_level: Option<u32>) -> Result<Plan> {
    let mut rares = rares::list(study, &rares::Filter { max_level, ..rares::Filter::default() }).await?;
    rares.retain(|rare| rare.modifiable && rare.open_suffixes > 0);
    let (mut search, mut chosen, mut roll) = (Search::new(study, standard).await?, Vec::new(), 0.5);
    for effort in EFFORTS {
        let mut attempt = Search::new(study, standard).await?;
        let suffixes = attempt.add_suffixes(&rares, effort).await?;
        if attempt.shortfall() < search.shortfall() {
            (search, chosen, roll) = (attempt, suffixes, effort.1);
        }
        if search.shortfall() == 0.0 {
            break;
        }
    }

    let step = |&(rare, affix): &(&Rare, &Affix)| {
        let how = if affix.crafted { "bench craft" } else { "add by crafting, or buy" };
        let (change, top) = (affix.text.clone(), if roll == 1.0 { ", at its top roll" } else { "" });
        Step { place: rare.slot.clone(), change: change + top, how: how.into() }
    };
    let edits = rares::edits_for(study, &search.probe.iter().collect::<Vec<_>>()).await?;
    let mut plan = Plan { steps: chosen.iter().map(step).collect(), edits, points: 0 };
    if search.shortfall() > 0.0 {
        search.switch_attributes(&mut plan).await?;
        search.take_passives(&mut plan).await?;
    }
    Ok(plan)
}
