//! The best rare for a slot: a base, and affixes that can roll on it together.

use std::cmp::Reverse;

use serde::{Deserialize, Serialize};
use serde_json::json;

use super::demands::{Demands, PENALTY};
use super::search::{Calculator, Effort, Scales, Search, Space};
use crate::advice::objective::rounded;
use crate::advice::rares::Kind;
use crate::evaluate::Tweak;
use crate::model::{CreateRare, Edit, Error, Result};

/// Affixes and tier of a good rare that can be bought.
pub const USUAL_QUALITY: (usize, usize) = (5, 2);
const MOST_AFFIXES: usize = 6;
/// Besides the worn one.
const BASES_KEPT: usize = 5;
/// An affix must do something, and the base that is best without affixes wins a tie.
const TOLL: f64 = 1e-6;
/// In comparing bases without affixes, a shortfall counts this much of its usual penalty: affixes can mend it.
const LENIENCE: f64 = 0.15;
/// Points of each resistance that the other slots might spare, or need.
const OTHER_SLOTS: [f64; 2] = [200.0, -25.0];

#[derive(Clone, Serialize)]
pub struct Brief {
    pub slot: String,
    pub base: Option<String>,
    pub affixes: usize,
    /// 1 is the best.
    pub tier: usize,
    /// Leaves out bench crafts, and the bases and affixes that seem to do nothing for damage or defence.
    pub quick: bool,
}

/// These are declared in `lua/bridge/outfit/design.lua` too.
#[derive(Deserialize)]
struct Bases {
    slot: String,
    bases: Vec<Base>,
    worn: Option<WornRare>,
}

#[derive(Clone, Deserialize)]
pub struct Base {
    pub name: String,
    /// Without affixes.
    text: String,
    /// Armour of another family has other defences, and so other affixes.
    family: String,
    is_worn: bool,
    tweaks: Vec<Tweak>,
    /// Skills and jewel sockets of the worn item, in words.
    pub losses: Vec<String>,
    /// For prefixes, and for suffixes.
    room: usize,
    implicit_ids: Vec<String>,
    pub carried_over: Vec<String>,
}

#[derive(Clone, Deserialize)]
pub struct Affix {
    pub id: String,
    pub kind: Kind,
    group: String,
    pub tier: usize,
    pub crafted: bool,
    /// At their middle rolls.
    pub lines: Vec<String>,
    /// At their lowest.
    pub least: Vec<String>,
    bases: Vec<String>,
    excludes: Vec<String>,
}

#[derive(Serialize, Deserialize)]
pub struct WornRare {
    name: String,
    affixes: Vec<WornAffix>,
    unrecognised: Vec<String>,
    open_prefixes: usize,
    open_suffixes: usize,
    modifiable: bool,
}

#[derive(Serialize, Deserialize)]
struct WornAffix {
    kind: String,
    stats: String,
    tier: String,
    source: Option<String>,
}

pub struct Design {
    pub slot: String,
    pub base: Base,
    /// Prefixes first.
    pub affixes: Vec<Affix>,
    /// The time ran out during its search.
    pub is_cut_short: bool,
}

/// The affixes are the first picks, and then come the bases. Without a pick among those, the base is the first.
pub struct Workbench {
    slot: String,
    bases: Vec<Base>,
    affixes: Vec<Affix>,
    most_affixes: usize,
    pub worn: Option<WornRare>,
}

impl Brief {
    /// For no slot yet. `usual` has the affixes and the tier for what is not given.
    pub fn new(affixes: Option<usize>, tier: Option<usize>, usual: (usize, usize)) -> Result<Self> {
        let (affixes, tier) = (affixes.unwrap_or(usual.0), tier.unwrap_or(usual.1));
        if !(1..=MOST_AFFIXES).contains(&affixes) || tier == 0 {
            return Err(Error::input(format!("`affixes` is from 1 to {MOST_AFFIXES}, and `tier` from 1, the best.")));
        }
        Ok(Self { slot: String::new(), base: None, affixes, tier, quick: false })
    }
}

impl Design {
    pub fn text(&self) -> String {
        let lines = self.affixes.iter().flat_map(|affix| {
            affix.lines.iter().map(move |line| if affix.crafted { format!("{{crafted}}{line}") } else { line.clone() })
        });
        [self.base.text.clone()].into_iter().chain(lines).collect::<Vec<_>>().join("\n")
    }

    pub fn probe(&self) -> Vec<Tweak> {
        let item = Tweak::Item { slot: self.slot.clone(), text: Some(self.text()) };
        [item].into_iter().chain(self.base.tweaks.iter().cloned()).collect()
    }

    pub fn edit(&self) -> Edit {
        let ids = self.affixes.iter().map(|affix| &affix.id).chain(&self.base.implicit_ids);
        Edit::CreateRare(CreateRare {
            slot: Some(self.slot.clone()),
            base: Some(self.base.name.clone()),
            affixes: ids.cloned().collect(),
            ..CreateRare::default()
        })
    }

    pub fn stats(&self) -> String {
        self.affixes.iter().map(|affix| affix.lines.join(", ")).collect::<Vec<_>>().join(" / ")
    }
}

impl Workbench {
    pub async fn new(scales: &Calculator<'_>, demands: &Demands, brief: &Brief) -> Result<Self> {
        let Bases { slot, bases, worn } = scales.study.read("outfit.design.bases", brief).await?;
        let bases = best_bases(scales, demands, &slot, bases).await?;
        let mut wanted = json!(brief);
        wanted["bases"] = bases.iter().map(|base| base.name.as_str()).collect();
        let affixes = scales.study.read("outfit.design.affixes", wanted).await?;
        Ok(Self { slot, bases, affixes, most_affixes: brief.affixes, worn })
    }

    /// The best rare beside the worn gear. With `spares`, also the best for when other items bring more or less
    /// resistance than they do.
    pub async fn designs(
        &self,
        scales: &Calculator<'_>,
        demands: &Demands,
        effort: Effort,
        spares: bool,
    ) -> Result<Vec<Design>> {
        let search = Search::run(self, scales, demands, effort).await?;
        let mut sets = vec![search.best()];
        for points in OTHER_SLOTS.into_iter().filter(|_| spares) {
            let set = search.best_with_resistance(points).filter(|set| !sets.contains(set));
            sets.extend(set);
        }
        Ok(sets.iter().map(|set| Design { is_cut_short: search.is_cut_short, ..self.design(set) }).collect())
    }

    fn base_of(&self, set: &[usize]) -> &Base {
        &self.bases[set.last().and_then(|last| (last + 1).checked_sub(self.affixes.len())).unwrap_or(0)]
    }

    fn affixes_of<'a>(&'a self, set: &'a [usize]) -> impl Iterator<Item = &'a Affix> {
        set.iter().filter_map(|&pick| self.affixes.get(pick))
    }

    fn design(&self, set: &[usize]) -> Design {
        let mut affixes: Vec<_> = self.affixes_of(set).cloned().collect();
        affixes.sort_by_key(|affix| affix.kind == Kind::Suffix);
        Design { slot: self.slot.clone(), base: self.base_of(set).clone(), affixes, is_cut_short: false }
    }
}

/// The bases of the best family, as they score without affixes, best first.
async fn best_bases(scales: &Calculator<'_>, demands: &Demands, slot: &str, bases: Vec<Base>) -> Result<Vec<Base>> {
    let probe = |base: &Base| {
        let blank = Design { slot: slot.to_owned(), base: base.clone(), affixes: Vec::new(), is_cut_short: false };
        [blank.probe(), vec![Tweak::Mods { lines: demands.padding() }]].concat()
    };
    let measured = scales.weigh(bases.iter().map(probe).collect(), 0.3).await?.stats;
    let merit = |stats| {
        let verdict = demands.verdict(&demands.features(&stats));
        rounded(verdict.value - LENIENCE * PENALTY * verdict.shortfall)
    };
    let mut ranked: Vec<_> = measured.into_iter().map(|stats| stats.map(merit)).zip(bases).collect();
    ranked.sort_by_key(|(merit, base)| Reverse((*merit, base.is_worn)));
    let family = ranked[0].1.family.clone();
    let of_family = ranked.into_iter().map(|(_, base)| base).filter(|base| base.family == family);
    // Padding hides what a base's resistance is worth.
    let is_kept =
        |(place, base): &(usize, Base)| *place < BASES_KEPT || base.is_worn || base.text.contains("Resistance");
    Ok(of_family.enumerate().filter(is_kept).map(|(_, base)| base).collect())
}

impl Space for Workbench {
    fn picks(&self) -> usize {
        self.affixes.len() + self.bases.len() - 1
    }

    fn clash(&self, a: usize, b: usize) -> bool {
        match (self.affixes.get(a), self.affixes.get(b)) {
            (Some(a), Some(b)) => {
                a.group == b.group
                    || (a.crafted && b.crafted)
                    || a.excludes.contains(&b.id)
                    || b.excludes.contains(&a.id)
            }
            (None, None) => true,
            _ => false,
        }
    }

    fn is_legal(&self, set: &[usize]) -> bool {
        let base = self.base_of(set);
        let count = |kind| self.affixes_of(set).filter(|affix| affix.kind == kind).count();
        let (prefixes, suffixes) = (count(Kind::Prefix), count(Kind::Suffix));
        prefixes.max(suffixes) <= base.room
            && prefixes + suffixes <= self.most_affixes
            && self.affixes_of(set).all(|affix| affix.bases.contains(&base.name))
    }

    fn toll(&self, _: usize) -> f64 {
        TOLL
    }

    fn probe(&self, set: &[usize]) -> Vec<Tweak> {
        self.design(set).probe()
    }
}
