//! The modifiers of maps and waystones, and how each is put to PoB.

use std::sync::LazyLock;

use regex_lite::Regex;

use self::Effect::{Affix, Curse, Mods, Penetration, Reflect, Thorns, Unmodelled};
use crate::model::Game;

#[derive(Clone, Copy, PartialEq)]
pub enum Damage {
    Physical,
    Elemental,
}

#[derive(Clone, Copy)]
pub enum Effect {
    /// Custom modifiers, with `#` for the size of the roll.
    Mods(&'static [&'static str]),
    /// One of PoB's own map modifiers, for what has no roll and no wording as a custom modifier.
    Affix(&'static str),
    /// The end of the name of PoB's option.
    Curse(&'static str),
    Penetration,
    /// A share of each hit comes back.
    Reflect(Damage),
    /// A fixed amount comes back.
    Thorns(Damage),
    Unmodelled,
}

pub struct Modifier {
    /// The game whose ordinary maps have it; none for both.
    game: Option<Game>,
    /// The first is today's, with a high roll of the top tier.
    wordings: &'static [&'static str],
    pub effect: Effect,
    /// For the stash's search box: in all its wordings, and in no other modifier of its game.
    pub search: &'static str,
}

const POE1: Option<Game> = Some(Game::Poe1);
const POE2: Option<Game> = Some(Game::Poe2);
const BOTH: Option<Game> = None;

const fn of(game: Option<Game>, search: &'static str, wordings: &'static [&'static str], effect: Effect) -> Modifier {
    Modifier { game, wordings, effect, search }
}

#[rustfmt::skip]
const MODIFIERS: &[Modifier] = &[
    of(POE1, "t.*of phys", &["Monsters reflect 18% of Physical Damage"], Reflect(Damage::Physical)),
    of(POE1, "% of elem", &["Monsters reflect 18% of Elemental Damage"], Reflect(Damage::Elemental)),
    of(POE1, "ical thorns", &["Rare Monsters have Physical Thorns reflecting 800 Physical Damage"], Thorns(Damage::Physical)),
    of(POE1, "ntal thorns", &["Rare Monsters have Elemental Thorns reflecting 1500 Elemental Damage"], Thorns(Damage::Elemental)),
    of(POE1, "leech", &["Monsters cannot be Leeched from", "Cannot Leech from Monsters", "Cannot Leech Life from Monsters", "Cannot Leech Mana from Monsters"], Affix("of Congealment")),
    of(POE1, "regen", &["Players cannot Regenerate Life, Mana or Energy Shield"], Affix("of Stasis")),
    of(POE1, "hexproof", &["Monsters are Hexproof"], Affix("Hexproof")),
    of(BOTH, "rate of life", &["Players have 60% less Recovery Rate of Life and Energy Shield"], Mods(&["#% less Life Recovery Rate", "#% less Energy Shield Recovery Rate"])),
    of(BOTH, "maximum.*resi", &["Players have -12% to all maximum Resistances", "-12% maximum Player Resistances"], Mods(&["-#% to all maximum Resistances"])),
    of(BOTH, "flask", &["Players gain 50% reduced Flask Charges"], Mods(&["#% reduced Flask Charges gained"])),
    of(BOTH, "cooldown", &["Players have 40% less Cooldown Recovery Rate"], Mods(&["#% less Cooldown Recovery Rate"])),
    of(POE1, "non-curse", &["Players have 60% reduced effect of Non-Curse Auras from Skills"], Mods(&["#% reduced effect of Non-Curse Auras from your Skills"])),
    of(POE1, "less armour", &["Players have 30% less Armour"], Mods(&["#% less Armour"])),
    of(POE1, "to block", &["Players have 40% reduced Chance to Block"], Mods(&["#% reduced Chance to Block"])),
    of(POE1, "less acc", &["Players have 25% less Accuracy Rating"], Mods(&["#% less Accuracy Rating"])),
    of(POE1, "less area", &["Players have 25% less Area of Effect"], Mods(&["#% less Area of Effect"])),
    of(POE1, "less def", &["Players have 30% less Defences"], Mods(&["#% less Defences"])),
    of(POE1, "suppressed", &["Players have -20% to amount of Suppressed Spell Damage Prevented", "Players Prevent -20% of Suppressed Spell Damage"], Mods(&["-#% to amount of Suppressed Spell Damage Prevented"])),
    of(BOTH, "d monster dam", &["25% increased Monster Damage"], Mods(&["Nearby Enemies deal #% increased Damage"])),
    of(POE1, "boss deals", &["Unique Boss deals 25% increased Damage"], Mods(&["Nearby Enemies deal #% increased Damage"])),
    of(POE1, "as fire", &["Monsters deal 110% extra Physical Damage as Fire"], Mods(&["Nearby Enemies have #% of Physical Damage as Extra Fire Damage"])),
    of(POE1, "as cold", &["Monsters deal 110% extra Physical Damage as Cold"], Mods(&["Nearby Enemies have #% of Physical Damage as Extra Cold Damage"])),
    of(POE1, "as light", &["Monsters deal 110% extra Physical Damage as Lightning"], Mods(&["Nearby Enemies have #% of Physical Damage as Extra Lightning Damage"])),
    of(POE1, "extra chaos", &["Monsters gain 35% of their Physical Damage as Extra Chaos Damage"], Mods(&["Nearby Enemies have #% of Physical Damage as Extra Chaos Damage"])),
    of(POE2, "extra fire", &["Monsters deal 19% of Damage as Extra Fire"], Mods(&["Nearby Enemies have #% of Physical Damage as Extra Fire Damage"])),
    of(POE2, "extra cold", &["Monsters deal 19% of Damage as Extra Cold"], Mods(&["Nearby Enemies have #% of Physical Damage as Extra Cold Damage"])),
    of(POE2, "extra light", &["Monsters deal 19% of Damage as Extra Lightning"], Mods(&["Nearby Enemies have #% of Physical Damage as Extra Lightning Damage"])),
    of(POE2, "extra chaos", &["Monsters deal 19% of Damage as Extra Chaos"], Mods(&["Nearby Enemies have #% of Physical Damage as Extra Chaos Damage"])),
    of(POE2, "penetrates", &["Monster Damage Penetrates 15% Elemental Resistances", "Monster Damage Penetrates 15% of Elemental Resistances"], Penetration),
    of(POE1, "strike chance", &["Monsters have 400% increased Critical Strike Chance"], Mods(&["Nearby Enemies have #% increased Critical Strike Chance"])),
    of(POE2, "hit chance", &["Monsters have 300% increased Critical Hit Chance"], Mods(&["Nearby Enemies have #% increased Critical Hit Chance"])),
    of(POE1, "multiplier", &["+45% to Monster Critical Strike Multiplier"], Mods(&["Nearby Enemies have +#% to Critical Strike Multiplier"])),
    of(POE2, "damage bonus", &["+30% to Monster Critical Damage Bonus", "Monsters have +30% Critical Damage Bonus"], Mods(&["Nearby Enemies have +#% to Critical Damage Bonus"])),
    of(BOTH, "d accuracy", &["Monsters have 50% increased Accuracy Rating"], Mods(&["Nearby Enemies have #% increased Accuracy Rating"])),
    of(POE1, "r attack sp", &["45% increased Monster Attack Speed"], Mods(&["Nearby Enemies have #% increased Attack and Cast Speed"])),
    of(POE1, "and cast sp", &["Unique Boss has 30% increased Attack and Cast Speed"], Mods(&["Nearby Enemies have #% increased Attack and Cast Speed"])),
    of(POE2, "cast and", &["Monsters have 25% increased Attack, Cast and Movement Speed"], Mods(&["Nearby Enemies have #% increased Attack and Cast Speed"])),
    of(BOTH, "r elemental r", &["+40% Monster Elemental Resistances", "+40% Monster Elemental Resistance"], Mods(&["Nearby Enemies have +#% to all Elemental Resistances"])),
    of(POE1, "chaos res", &["+25% Monster Chaos Resistance"], Mods(&["Nearby Enemies have +#% to Chaos Resistance"])),
    of(POE1, "reduction", &["+40% Monster Physical Damage Reduction"], Mods(&["Nearby Enemies have #% additional Physical Damage Reduction"])),
    of(BOTH, "of curses", &["60% less effect of Curses on Monsters"], Mods(&["Nearby Enemies have #% less effect of Curses on them"])),
    of(BOTH, "from crit", &["Monsters take 40% reduced Extra Damage from Critical Strikes", "Monsters take 40% reduced Extra Damage from Critical Hits"], Affix("of Toughness")),
    of(POE1, "avoid elem", &["Monsters have 70% chance to Avoid Elemental Ailments"], Mods(&["Nearby Enemies have #% chance to Avoid Elemental Ailments"])),
    of(POE1, "avoid poi", &["Monsters have a 50% chance to avoid Poison, Impale, and Bleeding"], Affix("Impervious")),
    of(POE1, "to suppress", &["Monsters have +60% chance to Suppress Spell Damage"], Unmodelled),
    of(POE1, "s poison", &["Monsters Poison on Hit"], Affix("of Venom")),
    of(POE1, "always ig", &["All Monster Damage from Hits always Ignites"], Affix("Conflagrating")),
    of(POE1, "to impale", &["Monsters' Attacks have 60% chance to Impale on Hit", "Monsters have 60% chance to Impale with Attacks"], Affix("Impaling")),
    of(BOTH, "weakness", &["Players are Cursed with Elemental Weakness", "Players are periodically Cursed with Elemental Weakness"], Curse("ElementalWeakness")),
    of(BOTH, "enfeeble", &["Players are Cursed with Enfeeble", "Players are periodically Cursed with Enfeeble"], Curse("Enfeeble")),
    of(BOTH, "temporal", &["Players are Cursed with Temporal Chains", "Players are periodically Cursed with Temporal Chains"], Curse("TemporalChains")),
    of(POE1, "vulnerab", &["Players are Cursed with Vulnerability"], Curse("Vulnerability")),
    of(POE1, "exposure", &["Players cannot inflict Exposure"], Unmodelled),
    of(POE1, "expire", &["Buffs on Players expire 70% faster"], Unmodelled),
    of(BOTH, "monster life", &["49% more Monster Life"], Unmodelled),
    of(BOTH, "projectiles", &["Monsters fire 2 additional Projectiles"], Unmodelled),
    of(POE1, "two unique", &["Area contains two Unique Bosses"], Unmodelled),
    of(POE2, "break armour", &["Monsters Break Armour equal to 45% of Physical Damage dealt"], Unmodelled),
];

static NUMBER: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"[+-]?(\d+(?:\.\d+)?)").expect("a valid pattern"));
/// Lines that say what lives or drops in the area.
static HARMLESS: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r"(?i)^(area|map) (is inhabited|has increased monster variety|contains (an |\d+ )additional)|(quantity|rarity) of |pack size|(increased|more) (number of )?(magic|rare) (monsters|packs)$|(gold|maps|waystones|currency|scarabs) found|experience gain";
    Regex::new(pattern).expect("a valid pattern")
});

/// What all rolls of a line have in common.
fn shape(line: &str) -> String {
    NUMBER.replace_all(line.trim_end_matches('.'), "#").to_lowercase().split_whitespace().collect::<Vec<_>>().join(" ")
}

pub fn find(line: &str) -> Option<&'static Modifier> {
    static SHAPES: LazyLock<Vec<(String, &Modifier)>> = LazyLock::new(|| {
        MODIFIERS
            .iter()
            .flat_map(|modifier| modifier.wordings.iter().map(move |line| (shape(line), modifier)))
            .collect()
    });
    let wanted = shape(line);
    SHAPES.iter().find(|(shape, _)| *shape == wanted).map(|&(_, modifier)| modifier)
}

/// The size of a line's roll, without its sign.
pub fn roll(line: &str) -> Option<f64> {
    NUMBER.captures(line)?[1].parse().ok()
}

/// Where what PoB calculates is not quite the line.
pub fn caveat(line: &str) -> Option<&'static str> {
    match find(line)?.effect {
        Affix(_) if roll(line).is_some() => Some("at PoB's own roll"),
        Mods(_) if line.contains("% of Damage as Extra") => Some("PoB counts only their physical damage"),
        Mods(_) if line.starts_with("Unique Boss") => Some("against the boss"),
        _ => None,
    }
}

pub fn is_harmless(line: &str) -> bool {
    HARMLESS.is_match(line)
}

/// Each modifier of the game's ordinary maps, as a line.
pub fn all_lines(game: Game) -> impl Iterator<Item = &'static str> {
    MODIFIERS
        .iter()
        .filter(move |modifier| modifier.game.is_none_or(|own| own == game))
        .map(|modifier| modifier.wordings[0])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_search_term_finds_its_own_modifier_alone() {
        for game in Game::ALL {
            let modifiers: Vec<_> = all_lines(game).map(|line| find(line).unwrap()).collect();
            for own in &modifiers {
                let term = Regex::new(&format!("(?i){}", own.search)).unwrap();
                for other in &modifiers {
                    for line in other.wordings {
                        assert_eq!(term.is_match(line), std::ptr::eq(*own, *other), "{} in {line}", own.search);
                    }
                }
            }
        }
    }

    #[test]
    fn loot_and_inhabitants_are_harmless_and_nothing_in_the_catalogue_is() {
        assert!(["Area is inhabited by Goatmen", "25% increased number of Rare Monsters"].into_iter().all(is_harmless));
        assert!(!Game::ALL.into_iter().flat_map(all_lines).any(is_harmless));
    }
}
