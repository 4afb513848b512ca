//! A build under the modifiers of a map or a waystone, and against the hits of bosses.

mod catalogue;
mod text;
mod verdict;

use serde::Serialize;

use self::catalogue::Effect;
pub use self::verdict::Verdict;
use self::verdict::judge;
use super::bosses::{self, Bosses};
use crate::bridge;
use crate::bridge::review::{AffixSlot, MapSurvey};
use crate::evaluate::{Outcome, Study};
use crate::judge::Judge;
use crate::model::{
    CustomMod, DAMAGE_TYPES, DPS, Edit, Result, Stats, Tweak, Variant, log_ratio, max_hit, rounded, stat,
};

/// What the stash's search box takes.
const LONGEST_SEARCH: usize = 250;
/// Besides those that stop the build. Few maps are without every dangerous modifier.
const USUALLY_AVOIDED: usize = 3;
/// PoB's advice on the level of a map's curse: in red maps, and in lower ones.
const CURSE_LEVELS: (u32, u32) = (15, 10);
const FIRST_RED_TIER: u32 = 11;

/// One modifier on its own.
#[derive(Serialize)]
pub struct Row {
    pub name: String,
    pub verdict: Verdict,
    /// DPS. None for what PoB has no number for.
    before: Option<f64>,
    after: Option<f64>,
    pub why: Vec<String>,
    edits: Vec<Edit>,
    #[serde(skip)]
    harm: f64,
}

#[derive(Serialize)]
pub struct StatChange {
    pub stat: String,
    pub before: f64,
    pub after: f64,
}

#[derive(Default)]
pub struct Judgement {
    pub name: Option<String>,
    /// Of all the modifiers together.
    pub verdict: Option<(Verdict, Vec<String>)>,
    pub changes: Vec<StatChange>,
    pub edits: Vec<Edit>,
    pub rows: Vec<Row>,
    pub unmodelled: Vec<String>,
    /// For the stash: finds the maps without the very worst modifiers, or without any dangerous one.
    pub search: Option<String>,
    pub strict_search: Option<String>,
    pub bosses: Bosses,
    pub untried: usize,
}

fn edit(tweak: &Tweak) -> Option<Edit> {
    match tweak {
        Tweak::Mods { lines } => Some(Edit::AddCustomMod(CustomMod::global(lines.join("\n")))),
        Tweak::Config { key, value } => Some(Edit::set_config(key, value.clone())),
        _ => None,
    }
}

impl MapSurvey {
    /// How to put a line to this PoB; nothing where it cannot be. Takes the slot that it uses out of `slots`.
    fn tweaks(&self, line: &str, tier: Option<u32>, slots: &mut Vec<AffixSlot>, now: &Stats) -> Vec<Tweak> {
        let config = |key: String, value: serde_json::Value| Tweak::Config { key, value: Some(value) };
        let roll = catalogue::roll(line).unwrap_or_default();
        match catalogue::find(line).map(|modifier| modifier.effect) {
            Some(Effect::Mods(lines)) => {
                vec![Tweak::Mods { lines: lines.iter().map(|line| line.replace('#', &roll.to_string())).collect() }]
            }
            Some(Effect::Affix(name)) => {
                let slot = slots.iter().position(|slot| slot.affixes.iter().any(|affix| affix == name));
                slot.map(|slot| config(slots.remove(slot).key, name.into())).into_iter().collect()
            }
            Some(Effect::Curse(name)) => {
                let level =
                    if tier.is_none_or(|tier| tier >= FIRST_RED_TIER) { CURSE_LEVELS.0 } else { CURSE_LEVELS.1 };
                let keys = self.options.iter().filter(|key| key.ends_with(name));
                keys.map(|key| config(key.clone(), level.into())).collect()
            }
            Some(Effect::Penetration) => {
                let raised = |element| (stat(now, &format!("{element}EnemyPen")) + roll).round() as u32;
                ["Fire", "Cold", "Lightning"]
                    .map(|element| config(format!("enemy{element}Pen"), raised(element).into()))
                    .into()
            }
            _ => Vec::new(),
        }
    }

    fn reflected(&self, line: &str, now: &Stats) -> Option<Row> {
        let (verdict, why) = match catalogue::find(line)?.effect {
            Effect::Reflect(damage) => self.reflection.judge(damage, catalogue::roll(line), now),
            Effect::Thorns(damage) => self.reflection.judge(damage, None, now),
            _ => return None,
        };
        Some(Row {
            name: line.into(),
            verdict,
            before: None,
            after: None,
            why: vec![why],
            edits: Vec::new(),
            harm: 0.0,
        })
    }
}

/// With no text, judges every modifier that the game's maps have.
pub async fn evaluate(study: &Study<'_>, text: Option<&str>) -> Result<Judgement> {
    let (game, now) = (study.revision.game, &study.revision.stats);
    let map = text.map(|text| text::parse(text, game)).transpose()?;
    let (tier, mut lines) = match &map {
        Some(map) => (map.tier, map.lines.clone()),
        None => (None, catalogue::all_lines(game).map(str::to_owned).collect()),
    };
    let is_known = |line: &String| catalogue::find(line).is_some() || catalogue::is_harmless(line);
    if map.as_ref().is_some_and(|map| map.name.is_none() && map.tier.is_none()) && !lines.iter().any(is_known) {
        refuse!("`text` has no modifier of a map. Copy the map in the game with Ctrl+C, and paste all of it.");
    }
    lines.retain(|line| !catalogue::is_harmless(line));

    let survey = study.read(bridge::review::maps()).await?;
    let mut judgement = Judgement { name: map.as_ref().and_then(|map| map.name.clone()), ..Judgement::default() };
    let (mut slots, mut modelled) = (survey.affix_slots.clone(), Vec::new());
    for line in lines {
        if map.is_none() {
            slots.clone_from(&survey.affix_slots);
        }
        match (survey.reflected(&line, now), survey.tweaks(&line, tier, &mut slots, now)) {
            (Some(row), _) => judgement.rows.push(row),
            (None, tweaks) if tweaks.is_empty() => judgement.unmodelled.push(line),
            (None, tweaks) => modelled.push((line, tweaks)),
        }
    }
    let mut in_force = judgement.judge_each(study, modelled).await?;
    if map.is_some() {
        judgement.judge_together(study, &in_force).await?;
    } else {
        in_force.clear();
        let stops = judgement.rows.iter().filter(|row| row.verdict == Verdict::Stops).count();
        judgement.search = search_pattern(&judgement.rows[..judgement.rows.len().min(stops + USUALLY_AVOIDED)]);
        judgement.strict_search = search_pattern(&judgement.rows).filter(|all| Some(all) != judgement.search.as_ref());
    }
    judgement.bosses = bosses::face(study, &survey.boss_skills, &in_force).await?;
    Ok(judgement)
}

/// Finds the maps without the worst modifiers, as many as the box has room for.
fn search_pattern(worst_first: &[Row]) -> Option<String> {
    let avoided = worst_first.iter().filter(|row| row.verdict <= Verdict::Dangerous);
    let mut terms: Vec<_> = avoided.filter_map(|row| Some(catalogue::find(&row.name)?.search)).collect();
    let pattern = |terms: &[&str]| format!("\"!{}\"", terms.join("|"));
    while pattern(&terms).len() > LONGEST_SEARCH {
        terms.pop();
    }
    (!terms.is_empty()).then(|| pattern(&terms))
}

impl Judgement {
    /// Adds a row for each, and returns the tweaks of those that PoB takes.
    async fn judge_each(&mut self, study: &Study<'_>, modelled: Vec<(String, Vec<Tweak>)>) -> Result<Vec<Tweak>> {
        let usual = Judge::usual(&study.revision);
        let metrics = verdict::metrics(&usual);
        let before = study.measure_one(Variant::Probe(Vec::new()), &metrics).await?;
        let variants: Vec<_> = modelled.iter().map(|(_, tweaks)| Variant::Probe(tweaks.clone())).collect();
        let outcomes = study.outcomes(&variants, &metrics, &study.timed).await?;
        let mut in_force = Vec::new();
        for ((name, tweaks), outcome) in modelled.into_iter().zip(outcomes) {
            if let Outcome::Failed(_) = outcome {
                self.unmodelled.push(name);
                continue;
            }
            let edits = tweaks.iter().filter_map(edit).collect();
            in_force.extend(tweaks);
            let Some(after) = outcome.named(&metrics) else {
                self.untried += 1;
                continue;
            };
            let (verdict, mut why) = judge(&usual, &before, &after);
            let caveat = if verdict == Verdict::NoEffect {
                Some("shows in none of the figures checked")
            } else {
                catalogue::caveat(&name)
            };
            why.extend(caveat.map(str::to_owned));
            let harm = -[DPS, "TotalEHP"]
                .map(|metric| log_ratio(stat(&before, metric), stat(&after, metric)))
                .iter()
                .sum::<f64>();
            let (before, after) = (Some(study.revision.stat(DPS)), Some(stat(&after, DPS)));
            self.rows.push(Row { name, verdict, before, after, why, edits, harm });
        }
        self.rows.sort_by_key(|row| (row.verdict, row.edits.is_empty(), -rounded(row.harm)));
        Ok(in_force)
    }

    async fn judge_together(&mut self, study: &Study<'_>, in_force: &[Tweak]) -> Result<()> {
        let (now, usual) = (&study.revision.stats, Judge::usual(&study.revision));
        self.edits = in_force.iter().filter_map(edit).collect();
        let after = match self.edits.is_empty() {
            true => now.clone(),
            false => study.measure_one(Variant::Edits(self.edits.clone()), &verdict::metrics(&usual)).await?,
        };
        let (together, why) = judge(&usual, now, &after);
        self.verdict = Some((self.rows.first().map_or(together, |row| row.verdict.min(together)), why));
        let shown = [DPS.to_owned(), "TotalEHP".into()].into_iter().chain(DAMAGE_TYPES.map(max_hit));
        let change = |name: String| StatChange { before: stat(now, &name), after: stat(&after, &name), stat: name };
        self.changes = shown.map(change).collect();
        Ok(())
    }
}
