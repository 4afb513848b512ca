//! Closes resistance and attribute gaps: open suffixes first, then other travel attributes and free passive points,
//! then suffixes in place of the least useful ones, and last passives that need refunds.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::candidate::Candidate;
use super::costs::stat;
use super::objective::{Objective, is_infinite, rounded};
use super::passives::{self, Reach};
use super::ranking::worth_of;
use super::rares::{self, Affix, Kind, Rare};
use super::study::{Study, union};
use crate::evaluate::{Tweak, Variant};
use crate::judge::{ATTRIBUTES, ELEMENTS};
use crate::model::{AllocatePath, DPS, Edit, Result, SetAttribute, Stats};

/// A resistance is low on purpose if capping it leaves less than this share of the DPS.
const DELIBERATE_SHARE: f64 = 0.9;
const FARTHEST_PASSIVE: u32 = 4;
/// More than this is a new tree, not a repair.
const MOST_POINTS: usize = 12;

/// Giving up an affix that is worth 5% counts as much as making a change at all.
const PRICE_OF_WORTH: f64 = 20.0;

/// Each list is tried in turn until one effort closes every gap.
const IN_OPEN_SUFFIXES: [Effort; 3] = [
    Effort { bench_only: true, roll: 0.5 },
    Effort { bench_only: false, roll: 0.5 },
    Effort { bench_only: false, roll: 1.0 },
];
const IN_ANY_SUFFIX: [Effort; 2] = [IN_OPEN_SUFFIXES[1], IN_OPEN_SUFFIXES[2]];

#[derive(Clone, Copy)]
struct Effort {
    bench_only: bool,
    roll: f64,
}

/// A worn rare, with what each of its affixes is worth if it may be replaced.
struct Subject {
    rare: Rare,
    worths: Vec<Option<f64>>,
}

#[derive(Clone, Copy)]
struct NewSuffix<'a> {
    on: &'a Subject,
    affix: &'a Affix,
    /// A place among the rare's affixes.
    replaces: Option<usize>,
}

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

    async fn add_suffixes<'r>(&mut self, subjects: &'r [Subject], effort: Effort) -> Result<Vec<NewSuffix<'r>>> {
        let mut chosen = Vec::new();
        loop {
            let (gaps, mut options) = (self.gaps(), Vec::new());
            for subject in subjects {
                let helps = |new: &&Affix| {
                    new.kind == Kind::Suffix && (new.crafted || !effort.bench_only) && mentions(&new.text, &gaps)
                };
                options.extend(subject.rare.additions.iter().filter(helps).filter_map(|new| subject.fit(new, &chosen)));
            }
            // Of two that close as much, the bench's is the one that a player can simply have.
            options.sort_by_key(|option| !option.affix.crafted);
            let with = |option: NewSuffix| {
                let worth = option.replaces.and_then(|place| option.on.worths[place]).map_or(0.0, |w| w.max(0.01));
                (suffix_probe(&[&chosen[..], &[option]].concat(), effort.roll), 1.0 + PRICE_OF_WORTH * worth)
            };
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

impl Subject {
    /// How a suffix goes on beside those chosen: in an open place, or else in that of the least useful one.
    fn fit<'a>(&'a self, new: &'a Affix, chosen: &[NewSuffix]) -> Option<NewSuffix<'a>> {
        let (rare, own) = (&self.rare, || chosen.iter().filter(|other| other.on.rare.slot == self.rare.slot));
        let is_legal = |gone: &Option<usize>| {
            let stays = |place: usize| *gone != Some(place) && own().all(|other| other.replaces != Some(place));
            let kept = || rare.affixes.iter().enumerate().filter(|(place, _)| stays(*place)).map(|(_, old)| old);
            let all = || kept().chain(own().map(|other| other.affix));
            // A crafted line that no known affix explains stays too.
            let has_crafted =
                all().any(|old| old.crafted) || (rare.has_crafted && !rare.affixes.iter().any(|old| old.crafted));
            (gone.is_some() || own().filter(|other| other.replaces.is_none()).count() < rare.open_suffixes)
                && !(new.crafted && has_crafted)
                && all().all(|old| old.group != new.group)
        };
        let may_go = |place: &usize| {
            self.worths[*place].is_some()
                && rare.affixes[*place].gives_way_to(new)
                && own().all(|other| other.replaces != Some(*place))
        };
        let places = (0..self.worths.len()).filter(may_go).map(Some).chain([None]).filter(is_legal);
        let replaces = places.min_by_key(|place| place.and_then(|place| self.worths[place]).map(rounded))?;
        Some(NewSuffix { on: self, affix: new, replaces })
    }

    /// Lets its suffixes be replaced.
    async fn appraise(&mut self, study: &Study<'_>) -> Result<()> {
        let affixes = &self.rare.affixes;
        let suffixes: Vec<_> = (0..affixes.len()).filter(|&place| affixes[place].kind == Kind::Suffix).collect();
        let removals = suffixes.iter().map(|&place| vec![self.rare.change(Some(place), None)]).collect();
        let worths = worth_of(study, &Objective::balanced(&study.revision), removals).await?;
        self.worths = vec![None; affixes.len()];
        for (place, worth) in suffixes.into_iter().zip(worths) {
            self.worths[place] = Some(worth).filter(|worth| !is_infinite(*worth));
        }
        Ok(())
    }
}

impl NewSuffix<'_> {
    fn step(&self, roll: f64) -> Step {
        let old = self.replaces.map(|place| &self.on.rare.affixes[place]);
        let top = if roll == 1.0 { ", at its top roll" } else { "" };
        let instead = old.map(|old| format!(", in place of {}", old.text)).unwrap_or_default();
        let (place, change) = (self.on.rare.slot.clone(), format!("{}{top}{instead}", self.affix.text));
        Step { place, change, how: self.affix.how_to_get(old).into() }
    }
}

/// One tweak for each item.
fn suffix_probe(chosen: &[NewSuffix], roll: f64) -> Vec<Tweak> {
    let mut by_slot: BTreeMap<&str, (Vec<u32>, Vec<String>)> = BTreeMap::new();
    for new in chosen {
        let (remove, add) = by_slot.entry(&new.on.rare.slot).or_default();
        remove.extend(new.replaces.map(|place| place as u32 + 1));
        add.push(new.affix.id.clone());
    }
    let tweak = |(slot, (remove, add)): (&str, _)| Tweak::Affixes { slot: slot.into(), remove, add, roll: Some(roll) };
    by_slot.into_iter().map(tweak).collect()
}

/// The suffixes of the first effort that closes the most, then passives. Also gives the shortfall that is left.
async fn plan_with(
    study: &Study<'_>,
    standard: Standard,
    subjects: &[Subject],
    efforts: &[Effort],
) -> Result<(Plan, f64)> {
    let (mut search, mut steps) = (Search::new(study, standard).await?, Vec::new());
    for &effort in efforts {
        let mut attempt = Search::new(study, standard).await?;
        let suffixes = attempt.add_suffixes(subjects, effort).await?;
        if attempt.shortfall() < search.shortfall() {
            (search, steps) = (attempt, suffixes.iter().map(|new| new.step(effort.roll)).collect());
        }
        if search.shortfall() == 0.0 {
            break;
        }
    }
    let edits = rares::edits_for(study, &search.probe.iter().collect::<Vec<_>>()).await?;
    let mut plan = Plan { steps, edits, points: 0 };
    if search.shortfall() > 0.0 {
        search.switch_attributes(&mut plan).await?;
        search.take_passives(&mut plan).await?;
    }
    Ok((plan, search.shortfall()))
}

pub async fn plan(study: &Study<'_>, standard: Standard, max_level: Option<u32>) -> Result<Plan> {
    let rares = rares::list(study, &rares::Filter { max_level, ..rares::Filter::default() }).await?;
    let rares = rares.into_iter().filter(|rare| rare.modifiable && !rare.shrinks_resistances);
    let mut subjects: Vec<_> = rares.map(|rare| Subject { rare, worths: Vec::new() }).collect();
    let free_points = passives::free_points(study) as usize;
    let lack = |(plan, shortfall): &(Plan, f64)| (rounded(*shortfall), plan.points.saturating_sub(free_points));
    let gentle = plan_with(study, standard, &subjects, &IN_OPEN_SUFFIXES).await?;
    if lack(&gentle) == (0, 0) {
        return Ok(gentle.0);
    }
    for subject in &mut subjects {
        subject.appraise(study).await?;
    }
    let thorough = plan_with(study, standard, &subjects, &IN_ANY_SUFFIX).await?;
    Ok(if lack(&thorough) < lack(&gentle) { thorough.0 } else { gentle.0 })
}
