//! What each line that a seed can give, and each notable that it can take away, is worth to this build.

use std::cmp::Reverse;
use std::collections::HashMap;

use indexmap::IndexMap;

use crate::bridge::jewels::{Jewel, Line, Passive};
use crate::evaluate::{Outcome, Study};
use crate::judge::{Depth, Features, Judge};
use crate::model::{Result, Tweak, Variant, rounded};
use crate::search::Estimator;

/// The lines that give most are weighed again in this many copies, to see whether they stack.
const COPIES: usize = 3;
const WEIGHED_AGAIN: usize = 16;
const USUAL_DEVOTION: &str = "+150 to Devotion";

pub struct Weights<'a> {
    study: &'a Study<'a>,
    judge: &'a Judge,
    /// The build without its timeless jewel, which all weights are measured on.
    bare: Features,
    /// By shape.
    lines: HashMap<&'a str, Weight>,
    variants: HashMap<&'a str, f64>,
    notables: HashMap<u32, Features>,
    pub unmeasured: usize,
}

/// Of the smallest line of a shape.
pub struct Weight {
    pub size: f64,
    pub first: Features,
    /// Less than `first` near a cap, and nothing for a buff such as Onslaught.
    pub further: Features,
}

fn mods(lines: Vec<String>) -> Vec<Tweak> {
    vec![Tweak::Mods { lines }]
}

impl<'a> Weights<'a> {
    pub async fn measure(study: &'a Study<'a>, judge: &'a Judge, jewels: &[&'a Jewel]) -> Result<Self> {
        let (bare, lines, variants, notables) = Default::default();
        let mut weights = Self { study, judge, bare, lines, variants, notables, unmeasured: 0 };
        weights.bare = weights.weigh(vec![Vec::new()], f64::INFINITY).await?.remove(0);
        weights.weigh_lines(jewels).await?;

        let variants: Vec<_> = jewels.iter().flat_map(|jewel| &jewel.variants).map(|variant| &*variant.text).collect();
        let devout = |line: &&str| [mods(vec![USUAL_DEVOTION.into()]), mods(vec![line.to_string()])].concat();
        let changes = weights.weigh(variants.iter().map(devout).collect(), 0.1).await?;
        weights.variants.extend(variants.into_iter().zip(changes.iter().map(|change| change.objective())));
        Ok(weights)
    }

    /// What each probe changes in the bare build; nothing where the time did not reach it.
    async fn weigh(&mut self, probes: Vec<Vec<Tweak>>, share: f64) -> Result<Vec<Features>> {
        let on_bare = |tweaks| Variant::Probe([vec![Tweak::NoTimeless], tweaks].concat());
        let variants: Vec<_> = probes.into_iter().map(on_bare).collect();
        let outcomes = self.study.estimate(self.judge, Depth::Character, &variants, share).await?;
        self.unmeasured += Outcome::skipped(&outcomes);
        let change = |values| self.judge.features(values) - &self.bare;
        Ok(outcomes.iter().map(|outcome| outcome.values().map(change).unwrap_or_default()).collect())
    }

    async fn weigh_lines(&mut self, jewels: &[&'a Jewel]) -> Result<()> {
        let mut smallest: IndexMap<&str, &'a Line> = IndexMap::new();
        for line in jewels.iter().flat_map(|jewel| &jewel.effects).flat_map(|effect| &effect.lines) {
            let known = smallest.entry(&line.shape).or_insert(line);
            *known = if line.size < known.size { line } else { known };
        }
        let once = self.weigh(smallest.values().map(|line| mods(vec![line.text.clone()])).collect(), 0.4).await?;
        let mut lines: Vec<_> = smallest.into_values().zip(once).collect();
        let weight = |line: &Line, first, further| Weight { size: line.size, first, further };
        self.lines.extend(lines.iter().map(|(line, first)| (&*line.shape, weight(line, first.clone(), first.clone()))));

        lines.retain(|(_, first)| first.objective() > 1e-9);
        lines.sort_by_key(|(_, first)| Reverse(rounded(first.objective())));
        lines.truncate(WEIGHED_AGAIN);
        let repeated = lines.iter().map(|(line, _)| mods(vec![line.text.clone(); COPIES])).collect();
        for ((line, first), all) in lines.into_iter().zip(self.weigh(repeated, 0.15).await?) {
            let further = if all.is_nothing() { first.clone() } else { (all - &first) * (1.0 / (COPIES - 1) as f64) };
            self.lines.insert(&line.shape, weight(line, first, further));
        }
        Ok(())
    }

    pub async fn weigh_notables(&mut self, passives: impl Iterator<Item = &'a Passive>) -> Result<()> {
        let mut notables: Vec<_> = passives.filter(|passive| passive.notable).collect();
        notables.sort_by_key(|passive| (!passive.allocated, passive.id));
        notables.dedup_by_key(|passive| passive.id);
        let probe = |passive: &&Passive| match passive.allocated {
            true => vec![Tweak::RemoveNodes { nodes: vec![passive.id] }],
            false => mods(passive.lines.clone()),
        };
        let changes = self.weigh(notables.iter().map(probe).collect(), 0.3).await?;
        let worth =
            |(passive, change): (&Passive, Features)| (passive.id, change * if passive.allocated { -1.0 } else { 1.0 });
        self.notables.extend(notables.into_iter().zip(changes).map(worth));
        Ok(())
    }

    pub fn line(&self, line: &Line) -> &Weight {
        &self.lines[&*line.shape]
    }

    /// Good only for comparing the jewel's own modifiers with each other.
    pub fn variant(&self, text: &str) -> f64 {
        self.variants[text]
    }

    /// What a notable gives unconquered, if it was weighed. Every seed treats the small passives alike.
    pub fn passive(&self, id: u32) -> Features {
        self.notables.get(&id).cloned().unwrap_or_default()
    }
}
