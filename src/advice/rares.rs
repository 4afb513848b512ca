//! Single affix changes on the worn rares.

use std::collections::HashMap;

use serde::Deserialize;
use serde_json::json;

use super::candidate::{Candidate, Details};
use super::objective::rounded;
use super::ranking::{Ranking, Rules, Scores, rank, scores, worth_of};
use super::study::Study;
use crate::evaluate::Tweak;
use crate::model::{Edit, EquipItem, Result};

/// Of each item's changes, this many go on to the full ranking, in case the best breaks something.
const KEPT_FOR_EACH: usize = 6;

/// Players do not give these up, though neither DPS nor EHP shows their worth.
const PRIZED: [&str; 4] = ["Movement Speed", "additional Arrow", "additional Projectile", "Corrupted Blood"];

/// What `analyse.rares.list` returns.
#[derive(Deserialize)]
pub struct Rare {
    pub slot: String,
    pub modifiable: bool,
    pub open_prefixes: usize,
    pub open_suffixes: usize,
    pub affixes: Vec<Affix>,
    pub has_crafted: bool,
    /// An enchantment shrinks its resistances, which PoB does not calculate.
    pub shrinks_resistances: bool,
    /// The best tier of each modifier that could go on it, room and groups aside.
    pub additions: Vec<Affix>,
}

#[derive(Deserialize)]
pub struct Affix {
    pub id: String,
    pub kind: Kind,
    pub group: String,
    pub crafted: bool,
    #[serde(default)]
    pub fractured: bool,
    pub text: String,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    Prefix,
    Suffix,
}

#[derive(Default)]
pub struct Filter {
    pub slot: Option<String>,
    pub max_level: Option<u32>,
    pub bench_only: bool,
}

pub async fn list(study: &Study<'_>, filter: &Filter) -> Result<Vec<Rare>> {
    study.read("analyse.rares.list", json!({ "slot": filter.slot, "max_level": filter.max_level })).await
}

/// The edit for each `Tweak::Affixes`.
pub async fn edits_for(study: &Study<'_>, changes: &[&Tweak]) -> Result<Vec<Edit>> {
    let texts: Vec<String> = study.read("analyse.rares.texts", json!({ "changes": changes })).await?;
    let equip = |(change, text): (&&Tweak, String)| {
        let slot = if let Tweak::Affixes { slot, .. } = change { Some(slot.clone()) } else { None };
        Edit::EquipItem(EquipItem { slot, text: Some(text), item: None })
    };
    Ok(changes.iter().zip(texts).map(equip).collect())
}

impl Affix {
    pub fn how_to_get(&self, in_place_of: Option<&Affix>) -> &'static str {
        match (self.crafted, in_place_of.is_none_or(|old| old.crafted)) {
            (true, true) => "bench craft",
            (false, true) => "add by crafting, or buy",
            (_, false) => "recraft or buy",
        }
    }

    pub fn gives_way_to(&self, new: &Affix) -> bool {
        !self.fractured && (self.group == new.group || !PRIZED.iter().any(|words| self.text.contains(words)))
    }
}

impl Rare {
    pub fn change(&self, remove: Option<usize>, add: Option<&Affix>) -> Tweak {
        let add = add.map(|affix| affix.id.clone()).into_iter().collect();
        Tweak::Affixes {
            slot: self.slot.clone(),
            remove: Vec::from_iter(remove.map(|place| place as u32 + 1)),
            add,
            roll: None,
        }
    }

    /// Which affix must go for this one to fit: `Some(None)` if none must, and `None` if it cannot be made to fit.
    fn room_for(&self, new: &Affix, worths: &[f64], bench_only: bool) -> Option<Option<usize>> {
        let open = if new.kind == Kind::Prefix { self.open_prefixes } else { self.open_suffixes };
        let is_legal = |gone: Option<&Affix>| {
            let mut kept = self.affixes.iter().filter(|&old| !gone.is_some_and(|gone| std::ptr::eq(gone, old)));
            (open > 0 || gone.is_some_and(|gone| gone.kind == new.kind))
                && !(new.crafted && self.has_crafted && !gone.is_some_and(|gone| gone.crafted))
                && kept.all(|old| old.group != new.group)
        };
        if is_legal(None) {
            return Some(None);
        }

        let may_go = |old: &Affix| old.gives_way_to(new) && (old.crafted || !bench_only);
        let movable = self.affixes.iter().enumerate().filter(|(_, old)| may_go(old));
        movable
            .filter(|(_, old)| is_legal(Some(old)))
            .map(|(place, _)| Some(place))
            .min_by_key(|place| place.map(|place| rounded(worths[place])))
    }

    fn candidate(&self, new: &Affix, remove: Option<usize>, one_for_each_item: bool) -> Candidate {
        let old = remove.map(|place| &self.affixes[place]);
        Candidate {
            id: format!("{}|{}", self.slot, new.id),
            name: new.text.clone(),
            family: one_for_each_item.then(|| self.slot.clone()),
            details: Details {
                slot: Some(self.slot.clone()),
                replaces: old.map(|old| old.text.clone()),
                how: Some(new.how_to_get(old).into()),
                ..Details::default()
            },
            probe: vec![self.change(remove, Some(new))],
            ..Candidate::default()
        }
    }
}

/// One row for each rare; or, where only one is looked at, one for each modifier.
pub async fn rank_upgrades(study: &Study<'_>, rules: &Rules, filter: &Filter) -> Result<Ranking> {
    let (rares, locked): (Vec<_>, Vec<_>) = list(study, filter).await?.into_iter().partition(|rare| rare.modifiable);
    let mut candidates = Vec::new();
    for rare in &rares {
        let removals = (0..rare.affixes.len()).map(|place| vec![rare.change(Some(place), None)]).collect();
        let worths = if filter.bench_only {
            vec![0.0; rare.affixes.len()]
        } else {
            worth_of(study, &rules.objective, removals).await?
        };
        for new in rare.additions.iter().filter(|new| new.crafted || !filter.bench_only) {
            let room = rare.room_for(new, &worths, filter.bench_only);
            candidates.extend(room.map(|remove| rare.candidate(new, remove, rares.len() > 1)));
        }
    }
    let mut notes = rules.sift(&mut candidates);

    // Writing out an item costs as much as trying it, so only the leaders get their edits.
    let Scores { best_first: scored, untried } = scores(study, rules, &candidates).await?;
    let kept = if rares.len() > 1 { KEPT_FOR_EACH } else { rules.limit + KEPT_FOR_EACH };
    let (mut leaders, mut counts) = (Vec::new(), HashMap::new());
    for &(candidate, _) in scored.iter().filter(|(_, score)| rounded(*score) > 0) {
        let count = counts.entry(&candidate.details.slot).or_insert(0);
        *count += 1;
        leaders.extend((*count <= kept).then(|| candidate.clone()));
    }
    let edits = edits_for(study, &leaders.iter().map(|leader| &leader.probe[0]).collect::<Vec<_>>()).await?;
    leaders.iter_mut().zip(edits).for_each(|(leader, edit)| leader.edits = vec![edit]);

    let mut ranking = rank(study, &Rules { exclude: Vec::new(), ..rules.clone() }, leaders).await?;
    ranking.note_untried(untried);
    if !locked.is_empty() {
        let slots: Vec<_> = locked.iter().map(|rare| rare.slot.as_str()).collect();
        notes.push(format!("Corrupted or mirrored, so left alone: {}.", slots.join(", ")));
    } else if rares.is_empty() {
        notes.push("No rare is worn there.".into());
    }
    ranking.notes.extend(notes);
    Ok(ranking)
}
