//! What one more roll of each common stat is worth.

use std::cmp::Reverse;

use serde::Serialize;

use crate::bridge;
use crate::bridge::gear::DesignAffix;
use crate::evaluate::Study;
use crate::judge::{Depth, Judge};
use crate::model::{DPS, EHP, Game, Grade, Result, Stats, Tweak, Variant, change_percent, rounded, stat};

/// A good roll of each stat, as one affix gives it.
#[rustfmt::skip]
const BOTH_GAMES: &[&str] = &[
    "+70 to maximum Life", "+40 to maximum Energy Shield", "+60 to maximum Mana", "5% increased maximum Life",
    "15% increased maximum Energy Shield", "+400 to Armour", "+400 to Evasion Rating", "+30 to Strength",
    "+30 to Dexterity", "+30 to Intelligence", "+35% to Fire Resistance", "+35% to Cold Resistance",
    "+35% to Lightning Resistance", "+20% to Chaos Resistance", "+1% to all maximum Elemental Resistances",
    "+3% Chance to Block", "4% additional Physical Damage Reduction", "Regenerate 30 Life per second",
    "10% increased Attack Speed", "15% increased Cast Speed", "+300 to Accuracy Rating", "25% increased Spell Damage",
    "25% increased Physical Damage", "25% increased Fire Damage", "25% increased Cold Damage",
    "25% increased Lightning Damage", "25% increased Chaos Damage", "35% increased Elemental Damage with Attack Skills",
    "15% increased Projectile Damage", "15% increased Melee Damage", "15% increased Area Damage",
    "15% increased Totem Damage", "Adds 8 to 15 Physical Damage to Attacks", "Adds 18 to 34 Fire Damage to Attacks",
    "Adds 16 to 30 Cold Damage to Attacks", "Adds 3 to 55 Lightning Damage to Attacks",
    "Damage Penetrates 6% Elemental Resistances", "15% increased Skill Effect Duration",
    "15% increased Cooldown Recovery Rate", "Minions deal 25% increased Damage",
    "Minions have 8% increased Attack and Cast Speed", "Minions have 20% increased maximum Life",
];

#[rustfmt::skip]
const POE1: &[&str] = &[
    "+12% chance to Suppress Spell Damage", "+3% Chance to Block Spell Damage",
    "30% increased Global Critical Strike Chance", "+25% to Global Critical Strike Multiplier",
    "+15% to Damage over Time Multiplier", "20% increased Damage over Time", "10% increased Trap Throwing Speed",
    "10% increased Mine Throwing Speed", "Adds 25 to 45 Fire Damage to Spells", "Adds 20 to 40 Cold Damage to Spells",
    "Adds 5 to 75 Lightning Damage to Spells", "Gain 8% of Physical Damage as Extra Fire Damage",
    "10% increased effect of Non-Curse Auras from your Skills", "+1 to Level of all Skill Gems",
];

#[rustfmt::skip]
const POE2: &[&str] = &[
    "+30 to Spirit", "30% increased Critical Hit Chance", "25% increased Critical Damage Bonus",
    "Gain 15% of Damage as Extra Fire Damage", "Gain 15% of Damage as Extra Cold Damage",
    "Gain 15% of Damage as Extra Lightning Damage", "15% increased Magnitude of Ailments you inflict",
    "+1 to Level of all Spell Skills", "+1 to Level of all Melee Skills", "+1 to Level of all Projectile Skills",
    "+1 to Level of all Minion Skills",
];

/// These change the weapon's own numbers.
#[rustfmt::skip]
const ON_WEAPON: &[&str] = &[
    "40% increased Physical Damage", "Adds 10 to 20 Physical Damage", "Adds 40 to 70 Fire Damage",
    "Adds 35 to 65 Cold Damage", "Adds 5 to 120 Lightning Damage", "8% increased Attack Speed",
];

/// A stat that has a cap, and PoB's figure for how far the build is past it.
const CAPS: [(&str, &str); 7] = [
    ("Fire Resistance", "FireResistOverCap"),
    ("Cold Resistance", "ColdResistOverCap"),
    ("Lightning Resistance", "LightningResistOverCap"),
    ("Chaos Resistance", "ChaosResistOverCap"),
    ("Suppress", "SpellSuppressionChanceOverCap"),
    ("Block Spell", "SpellBlockChanceOverCap"),
    ("Chance to Block", "BlockChanceOverCap"),
];

#[derive(Serialize)]
pub struct Weight {
    /// The step that was tried.
    pub stat: String,
    pub gain_percent: Option<f64>,
    /// For each 1 of the step's first number.
    pub gain_percent_per_unit: Option<f64>,
    pub dps_percent: Option<f64>,
    pub ehp_percent: Option<f64>,
    pub cap: Option<&'static str>,
    #[serde(skip)]
    score: f64,
}

#[derive(Default)]
pub struct Weights {
    /// Best first.
    pub measured: Vec<Weight>,
    pub capped: Vec<String>,
    pub without_effect: usize,
    pub failed: Vec<String>,
}

pub fn first_number(line: &str) -> Option<f64> {
    line.split(|letter: char| !letter.is_ascii_digit() && letter != '.').find_map(|digits| digits.parse().ok())
}

fn cap_of(line: &str, before: &Stats, after: &Stats) -> Option<&'static str> {
    if line.contains("Accuracy") {
        return (stat(after, "AccuracyHitChance") >= 100.0).then_some("100% to hit");
    }
    let (_, over) = CAPS.iter().find(|(words, _)| line.contains(words))?;
    (stat(after, over) > stat(before, over)).then_some("partly past the cap")
}

/// The affixes that roll on the base of the item in a slot.
async fn affix_steps(study: &Study<'_>, slot: &str) -> Result<Vec<(String, Tweak)>> {
    let gear = study.read(bridge::character::gear()).await?;
    let base = gear.iter().find(|worn| worn.slot == slot).and_then(|worn| Some(worn.item.as_ref()?.base.as_str()));
    let found = study.read(bridge::gear::affixes(base.as_slice(), Grade::Modest.tiers(None), Grade::Any)).await?;
    let of_affix = |DesignAffix { lines, crafted, .. }| {
        let label = format!("{}{}", lines.join(", "), if crafted { " (bench craft)" } else { "" });
        (label, Tweak::ItemMods { slot: slot.to_owned(), lines })
    };
    Ok(found.affixes.into_iter().filter(|affix| affix.is_calculated).map(of_affix).collect())
}

async fn usual_steps(study: &Study<'_>) -> Result<Vec<(String, Tweak)>> {
    let own = if study.revision.game == Game::Poe1 { POE1 } else { POE2 };
    let mut steps: Vec<_> = BOTH_GAMES.iter().chain(own).map(|line| step(line, None)).collect();
    let gear = study.read(bridge::character::gear()).await?;
    let hand = gear.iter().find(|worn| worn.slot.starts_with("Weapon 1"));
    if let Some(hand) = hand.filter(|worn| worn.item.as_ref().is_some_and(|item| item.is_weapon)) {
        steps.extend(ON_WEAPON.iter().map(|line| (format!("{line} (on the weapon)"), step(line, Some(&hand.slot)).1)));
    }
    Ok(steps)
}

pub(super) fn step(line: &str, slot: Option<&str>) -> (String, Tweak) {
    let lines = vec![line.to_owned()];
    let tweak = match slot {
        Some(slot) => Tweak::ItemMods { slot: slot.to_owned(), lines },
        None => Tweak::Mods { lines },
    };
    (line.to_owned(), tweak)
}

/// The weights of `lines`: on the item in `slot`, or else as global modifiers. Without any, those of the affixes that
/// the item could have, or of the usual stats.
pub async fn weigh(study: &Study<'_>, mut judge: Judge, lines: &[String], slot: Option<&str>) -> Result<Weights> {
    let steps = match (lines, slot) {
        ([], Some(slot)) => affix_steps(study, slot).await?,
        ([], None) => usual_steps(study).await?,
        _ => lines.iter().map(|line| step(line, slot)).collect(),
    };
    let watched = CAPS.map(|cap| cap.1).into_iter().chain([DPS, EHP, "AccuracyHitChance"]);
    let watched: Vec<_> = watched.map(|name| (name, judge.watch(name, &study.revision))).collect();
    let named = |values: &[f64]| -> Stats {
        watched.iter().map(|(name, metric)| ((*name).into(), values[metric.index()])).collect()
    };
    let variants: Vec<_> = steps.iter().map(|(_, tweak)| Variant::Probe(vec![tweak.clone()])).collect();

    let (mut weights, before) = (Weights::default(), named(judge.now()));
    for ((line, _), outcome) in steps.into_iter().zip(study.figures(&judge, Depth::Offence, &variants, 1.0).await?) {
        let Some((score, after)) = outcome.values().map(|values| (judge.gain(values), named(values))) else {
            weights.failed.push(line);
            continue;
        };
        let change = |metric| change_percent(stat(&before, metric), stat(&after, metric)).filter(|c| rounded(*c) != 0);
        let (dps_percent, ehp_percent, cap) = (change(DPS), change(EHP), cap_of(&line, &before, &after));
        let gain_percent = (rounded(score) != 0).then(|| score.exp_m1() * 100.0);
        if gain_percent.or(dps_percent).or(ehp_percent).is_some() {
            let gain_percent_per_unit = gain_percent.zip(first_number(&line)).map(|(gain, step)| gain / step);
            weights.measured.push(Weight {
                stat: line,
                gain_percent,
                gain_percent_per_unit,
                dps_percent,
                ehp_percent,
                cap,
                score,
            });
        } else if cap.is_some() {
            weights.capped.push(line);
        } else {
            weights.without_effect += 1;
        }
    }
    let rest =
        |weight: &Weight| rounded(weight.dps_percent.unwrap_or_default() + weight.ehp_percent.unwrap_or_default());
    weights.measured.sort_by_key(|weight| Reverse((rounded(weight.score), rest(weight))));
    Ok(weights)
}
