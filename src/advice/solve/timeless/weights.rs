//! What each line that a seed can give, and each notable that it can take away, is worth to this build.

use std::cmp::Reverse;
use std::collections::HashMap;

use indexmap::IndexMap;

use super::survey::{Jewel, Line, Passive};
use crate::advice::objective::rounded;
use crate::advice::solve::guards::{Figures, Guards};
use crate::advice::study::Study;
use crate::evaluate::{Tweak, Variant};
use crate::model::Result;

/// The lines that give most are weighed again in this many copies, to see whether they stack.
const COPIES: usize = 3;
const WEIGHED_AGAIN: usize = 16;
const USUAL_DEVOTION: &str = "+150 to Devotion";

pub struct Weights<'a> {
    study: &'a Study<'a>,
    guards: &'a Guards<'a>,
    /// The build without its timeless jewel, which all weights are measured on.
    bare: Figures,
    /// By shape.
    lines: HashMap<&'a str, Weight>,
    variants: HashMap<&'a str, f64>,
    notables: HashMap<u32, Figures>,
    pub unmeasured: usize,
}

/// Of the smallest line of a shape.
#[derive(Clone, Copy)]
pub struct Weight {
    pub size: f64,
    pub first: Figures,
    /// Less than `first` near a cap, and nothing for a buff such as Onslaught.
    pub further: Figures,
}

fn mods(lines: Vec<String>) -> Vec<Tweak> {
    vec![Tweak::Mods { lines }]
}

impl<'a> Weights<'a> {
    pub async fn measure(study: &'a Study<'a>, guards: &'a Guards<'a>, jewels: &[&'a Jewel]) -> Result<Self> {
        let bare = study.measure_one(Variant::Probe(vec![Tweak::NoTimeless]), &guards.metrics()).await?;
        let (bare, lines, variants, notables) = (guards.figures(&bare), HashMap::new(), HashMap::new(), HashMap::new());
        let mut weights = Self { study, guards, bare, lines, variants, notables, unmeasured: 0 };
        weights.weigh_lines(jewels).await?;

        let variants: Vec<_> = jewels.iter().flat_map(|jewel| &jewel.variants).map(|variant| &*variant.text).collect();
        let devout = |line: &&str| [mods(vec![USUAL_DEVOTION.into()]), mods(vec![line.to_string()])].concat();
        let changes = weights.weigh(variants.iter().map(devout).collect(), 0.1).await?;
        weights.variants.extend(variants.into_iter().zip(changes.iter().map(|change| change.score)));
        Ok(weights)
    }

    /// What each probe changes in the bare build; nothing where the time did not reach it.
    async fn weigh(&mut self, probes: Vec<Vec<Tweak>>, share: f64) -> Result<Vec<Figures>> {
        let on_bare = |tweaks| Variant::Probe([vec![Tweak::NoTimeless], tweaks].concat());
        let (variants, job) = (probes.into_iter().map(on_bare).collect::<Vec<_>>(), self.study.share(share));
        let measured = self.study.measure(&variants, &self.guards.metrics(), &job).await?;
        self.unmeasured += measured.iter().filter(|stats| stats.is_none() && job.should_stop()).count();
        let change = |stats| self.guards.figures(&stats) - self.bare;
        Ok(measured.into_iter().map(|stats| stats.map(change).unwrap_or_default()).collect())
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
        self.lines.extend(lines.iter().map(|&(line, first)| (&*line.shape, weight(line, first, first))));

        lines.retain(|(_, first)| first.score > 1e-9);
        lines.sort_by_key(|(_, first)| Reverse(rounded(first.score)));
        lines.truncate(WEIGHED_AGAIN);
        let repeated = lines.iter().map(|(line, _)| mods(vec![line.text.clone(); COPIES])).collect();
        for ((line, first), all) in lines.into_iter().zip(self.weigh(repeated, 0.15).await?) {
            let further = if all.is_nothing() { first } else { (all - first) * (1.0 / (COPIES - 1) as f64) };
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
            |(passive, change): (&Passive, Figures)| (passive.id, change * if passive.allocated { -1.0 } else { 1.0 });
        self.notables.extend(notables.into_iter().zip(changes).map(worth));
        Ok(())
    }

    pub fn line(&self, line: &Line) -> Weight {
        self.lines[&*line.shape]
    }

    /// Good only for comparing the jewel's own modifiers with each other.
    pub fn variant(&self, text: &str) -> f64 {
        self.variants[text]
    }

    /// What a notable gives unconquered, if it was weighed. Every seed treats the small passives alike.
    pub fn passive(&self, id: u32) -> Figures {
        self.notables.get(&id).copied().unwrap_or_default()
    }
}
