//! Modifiers that stand in for the parts that are still to come, as each part is worth little without the others.

use crate::model::{CustomMod, Edit, Game, Move, Readout};

/// Each attribute's defence. A whole set of gear has about the level squared, divided by the number.
const DEFENCES: [(&str, &str, u32); 3] =
    [("Str", "Armour", 3), ("Dex", "Evasion Rating", 3), ("Int", "maximum Energy Shield", 14)];
/// Of the highest.
const A_MAIN_ATTRIBUTE: f64 = 0.8;

/// `edit` adds the modifiers, or takes them back.
pub fn lending(lines: Vec<String>, edit: fn(CustomMod) -> Edit) -> Move {
    super::draft::making(lines.into_iter().map(CustomMod::global).map(edit))
}

pub fn all(bare: &Readout) -> Move {
    lending([of_the_tree(), of_the_gear(bare)].concat(), Edit::AddCustomMod)
}

/// What the tree and the gear will bring, for choosing the weapon, the ascendancy and the supports.
pub fn of_the_tree() -> Vec<String> {
    // Hits and ailments scale further than a support's own damage over time, which would else win on a bare character.
    let lines = [
        "200% increased Damage",
        "100% more Damage with Hits and Ailments",
        "50% increased Attack and Cast Speed",
        "Minions deal 200% increased Damage",
        "Minions deal 100% more Damage with Hits and Ailments",
        "Minions have 50% increased Attack and Cast Speed",
        "100% increased maximum Life",
    ];
    let upkeep = ["Ignore Attribute Requirements", "Regenerate 2000 Mana per second"];
    lines.into_iter().chain(upkeep).map(String::from).collect()
}

/// What the gear will bring, with the defences that go with the class's attributes.
pub fn of_the_gear(bare: &Readout) -> Vec<String> {
    let (level, most) = (bare.summary.level, DEFENCES.iter().map(|one| bare.stat(one.0)).fold(0.0, f64::max));
    let defences: Vec<_> = DEFENCES.iter().filter(|one| bare.stat(one.0) >= A_MAIN_ATTRIBUTE * most).collect();
    let mut lines = vec![
        format!("+{} to maximum Life", 7 * level),
        format!("+{level} to maximum Mana"),
        format!("+{} to all Attributes", level / 2),
        format!("+{} to Accuracy Rating", 5 * level),
        "+140% to all Elemental Resistances".into(),
        "+60% to Chaos Resistance".into(),
        "40% increased Mana Regeneration Rate".into(),
    ];
    let share = |&&(_, name, divisor): &&(_, &str, u32)| {
        format!("+{} to {name}", level * level / divisor / defences.len() as u32 + 1)
    };
    lines.extend(defences.iter().map(share));
    lines
}

/// What players get from the tree so that one more aura fits.
pub fn of_reservation() -> Vec<String> {
    vec!["25% increased Mana Reservation Efficiency of Skills".into()]
}

/// What gear and supports would bring to a build that had turned to critical strikes.
pub fn of_critical_strikes(build: &Readout, game: Game) -> Vec<String> {
    let (strike, bonus) = match game {
        Game::Poe1 => ("Strike", "+100% to Critical Strike Multiplier"),
        Game::Poe2 => ("Hit", "100% increased Critical Damage Bonus"),
    };
    let percent = if build.stat("CritChance") < 15.0 { 250 } else { 100 };
    vec![format!("{percent}% increased Critical {strike} Chance"), bonus.into()]
}
