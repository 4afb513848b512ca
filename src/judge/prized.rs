//! The one list of what players prize besides damage, and how much of each they keep.

use Least::{Any, Fixed, Never, OfPool, PerLevel};

use super::LayerKind::{self, Amount, Count, Immunity, PerSecond, Percent};
use crate::model::Readout;

/// Of a skill's damage, of a layer that the build lives on, and of what returns of a skill's cost.
pub const MOSTLY: f64 = 0.9;
/// Of the effective hit pool and of each max hit.
pub const SURVIVAL: f64 = 0.98;
/// A smaller chance to avoid an ailment or a stun is incidental.
pub const LEAST_AVOIDANCE: f64 = 20.0;
/// What returns of life and energy shield in each second of a fight.
pub const RECOVERY: [&str; 4] =
    ["LifeRegenRecovery", "LifeLeechGainRate", "EnergyShieldRegenRecovery", "EnergyShieldLeechGainRate"];
/// Protections that PoB has no number for, by a word of their text.
const PROTECTIONS: [&str; 2] = ["corrupted blood", "reflect"];

pub struct Prize {
    pub name: &'static str,
    pub metric: &'static str,
    pub kind: LayerKind,
    /// The share of it that advice keeps.
    pub kept: f64,
    /// From which value on it is guarded, even if the build does not live on it.
    pub guarded_from: Least,
    /// From which value on the build lives on it.
    pub layer_from: Least,
}

#[derive(Clone, Copy)]
pub enum Least {
    Any,
    Never,
    Fixed(f64),
    /// A share of unreserved life, energy shield and ward together.
    OfPool(f64),
    PerLevel(f64),
}

const fn prize(name: &'static str, metric: &'static str, kind: LayerKind, kept: f64, from: [Least; 2]) -> Prize {
    Prize { name, metric, kind, kept, guarded_from: from[0], layer_from: from[1] }
}

const ALWAYS: [Least; 2] = [Any, Never];
/// Less recovery is incidental.
const RECOVERS: Least = OfPool(0.01);

#[rustfmt::skip]
pub const OF_THE_CHARACTER: [Prize; 30] = [
    prize("life", "LifeUnreserved", Amount, 0.95, [Any, OfPool(0.2)]),
    prize("energy shield", "EnergyShield", Amount, MOSTLY, [Never, OfPool(0.2)]),
    prize("ward", "Ward", Amount, MOSTLY, [Never, OfPool(0.2)]),
    prize("damage taken from mana", "sharedMindOverMatter", Percent, MOSTLY, [Never, Fixed(20.0)]),
    prize("armour", "Armour", Amount, MOSTLY, [Never, PerLevel(50.0)]),
    prize("evasion", "Evasion", Amount, MOSTLY, [Never, PerLevel(60.0)]),
    prize("deflection", "DeflectChance", Percent, MOSTLY, [Never, Fixed(30.0)]),
    prize("suppression", "EffectiveSpellSuppressionChance", Percent, 1.0, [Any, Fixed(50.0)]),
    prize("block", "EffectiveBlockChance", Percent, 1.0, [Any, Fixed(35.0)]),
    prize("spell block", "EffectiveSpellBlockChance", Percent, 1.0, [Any, Fixed(35.0)]),
    prize("spell dodge", "EffectiveSpellDodgeChance", Percent, MOSTLY, [Never, Fixed(30.0)]),
    prize("endurance charges", "EnduranceCharges", Count, MOSTLY, [Never, Fixed(5.0)]),
    prize("fortification", "FortificationStacks", Count, MOSTLY, [Never, Fixed(10.0)]),
    prize("life on block", "LifeOnBlock", Amount, MOSTLY, [RECOVERS, OfPool(0.015)]),
    prize("energy shield on block", "EnergyShieldOnBlock", Amount, MOSTLY, [RECOVERS, OfPool(0.015)]),
    prize("energy shield on spell block", "EnergyShieldOnSpellBlock", Amount, MOSTLY, [RECOVERS, Never]),
    prize("life regeneration", "LifeRegenRecovery", PerSecond, MOSTLY, [RECOVERS, OfPool(0.08)]),
    prize("energy shield regeneration", "EnergyShieldRegenRecovery", PerSecond, MOSTLY, [RECOVERS, OfPool(0.08)]),
    prize("life leech", "LifeLeechGainRate", PerSecond, MOSTLY, [RECOVERS, OfPool(0.08)]),
    prize("energy shield leech", "EnergyShieldLeechGainRate", PerSecond, MOSTLY, [RECOVERS, OfPool(0.08)]),
    prize("life recharge", "LifeRecharge", PerSecond, MOSTLY, [RECOVERS, Never]),
    prize("energy shield recharge", "EnergyShieldRecharge", PerSecond, MOSTLY, [RECOVERS, OfPool(0.1)]),
    prize("life recoup", "LifeRecoup", Percent, MOSTLY, [Never, Fixed(20.0)]),
    prize("flask charges gained", "FlaskChargeGain", PerSecond, MOSTLY, [Fixed(0.3), Never]),
    prize("movement speed", "EffectiveMovementSpeedMod", Amount, 0.98, ALWAYS),
    prize("Corrupted Blood", "CorruptedBloodImmunity", Immunity, 1.0, ALWAYS),
    prize("curses", "EnemyCurseLimit", Count, 1.0, ALWAYS),
    prize("maximum power charges", "PowerChargesMax", Count, 1.0, ALWAYS),
    prize("maximum frenzy charges", "FrenzyChargesMax", Count, 1.0, ALWAYS),
    prize("maximum endurance charges", "EnduranceChargesMax", Count, 1.0, ALWAYS),
];

/// Of the main skill and of each damage skill. `lua/bridge/playstyle/roster.lua` keeps these numbers for every skill.
#[rustfmt::skip]
pub const OF_A_SKILL: [Prize; 12] = [
    prize("hit chance", "HitChance", Percent, 1.0, ALWAYS),
    prize("minions", "ActiveMinionLimit", Count, 1.0, ALWAYS),
    prize("totems", "ActiveTotemLimit", Count, 1.0, ALWAYS),
    prize("brands", "ActiveBrandLimit", Count, 1.0, ALWAYS),
    prize("projectiles", "ProjectileCount", Count, 1.0, ALWAYS),
    prize("pierces", "PierceCount", Count, 1.0, ALWAYS),
    prize("chains", "ChainMax", Count, 1.0, ALWAYS),
    prize("forks", "ForkCountMax", Count, 1.0, ALWAYS),
    prize("strike targets", "StrikeTargets", Count, 1.0, ALWAYS),
    prize("radius", "AreaOfEffectRadius", Amount, 0.95, ALWAYS),
    prize("duration", "Duration", Amount, MOSTLY, ALWAYS),
    prize("minion life", "Minion.Life", Amount, MOSTLY, ALWAYS),
];

impl Least {
    pub fn is_reached(self, value: f64, build: &Readout) -> bool {
        let pool =
            || ["LifeUnreserved", "EnergyShield", "Ward"].iter().map(|name| build.stat(name).max(0.0)).sum::<f64>();
        value > 0.0
            && match self {
                Any => true,
                Never => false,
                Fixed(least) => value >= least,
                OfPool(share) => value >= share * pool(),
                PerLevel(least) => value >= least * f64::from(build.summary.stage.level),
            }
    }
}

pub fn is_a_protection(text: &str) -> bool {
    PROTECTIONS.iter().any(|word| text.to_lowercase().contains(word))
}

/// Whether it is one of several ways to survive or to recover, so that another can take its place.
pub fn is_a_layer(metric: &str) -> bool {
    let is_layer = |prize: &Prize| !matches!((prize.guarded_from, prize.layer_from), (Any, Never));
    OF_THE_CHARACTER.iter().any(|prize| prize.metric == metric && is_layer(prize))
}
