//! When each gem can be had.

use std::collections::HashMap;

use crate::bridge;
use crate::bridge::character::TimetabledGem;
use crate::evaluate::Study;
use crate::judge::Playstyle;
use crate::means::Means;
use crate::model::Result;
use crate::online::quests::Offer;

pub struct Timetable {
    pub gems: Vec<TimetabledGem>,
    /// By the game's id of a gem: the act and the level of its first offer, and that in words. Empty without that data.
    sources: HashMap<String, (u32, u32, String)>,
}

impl Timetable {
    pub async fn new(finished: &Study<'_>, offers: &[Offer]) -> Result<Self> {
        let leading = finished.after(Playstyle::of(&finished.revision).lead_as_main().as_slice()).await?;
        let gems = leading.read(bridge::character::timetable()).await?;
        let levels: HashMap<_, _> = gems.iter().rev().map(|gem| (&gem.game_id, gem.level)).collect();
        let mut sources = HashMap::new();
        for offer in offers {
            // A quest offers the gems of the level at which it is done.
            let level = offer.all_gems.iter().filter_map(|id| levels.get(id)).max().copied().unwrap_or(1);
            for id in &offer.gems {
                if sources.get(id).is_none_or(|&(act, earliest, _)| (offer.act, level) < (act, earliest)) {
                    sources.insert(id.clone(), (offer.act, level, offer.in_words.clone()));
                }
            }
        }
        Ok(Self { gems, sources })
    }

    /// `act` is none after the campaign.
    pub fn is_there(&self, gem: &TimetabledGem, level: u32, act: Option<u32>) -> bool {
        let is_offered = |act| self.sources.get(&gem.game_id).is_some_and(|from| from.0 <= act && from.1 <= level);
        gem.level <= level && (self.sources.is_empty() || act.is_none_or(is_offered))
    }

    /// By PoB's id. None for a gem that no vendor has.
    pub fn source_of(&self, id: &str) -> Option<&str> {
        let gem = self.gems.iter().find(|gem| gem.id == id)?;
        let is_plain = self.gems.iter().find(|other| other.game_id == gem.game_id).is_some_and(|first| first.id == id);
        self.sources.get(&gem.game_id).filter(|_| is_plain).map(|(.., words)| words.as_str())
    }

    pub fn final_skill(&self) -> Option<&TimetabledGem> {
        self.gems.iter().find(|gem| gem.is_final)
    }

    /// The best first.
    pub fn skills_at(&self, level: u32, act: Option<u32>, means: &Means) -> Vec<&TimetabledGem> {
        let is_usable = |gem: &&TimetabledGem| {
            (gem.is_final || gem.suitability.is_some())
                && self.is_there(gem, level, act)
                && means.affords(std::slice::from_ref(&gem.ware))
        };
        let mut skills: Vec<_> = self.gems.iter().filter(is_usable).collect();
        let suits = |gem: &TimetabledGem| if gem.is_final { f64::MAX } else { gem.suitability.unwrap_or_default() };
        skills.sort_by(|a, b| suits(b).total_cmp(&suits(a)));
        skills
    }
}
