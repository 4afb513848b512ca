//! The defences that a build has invested in, so that losing one would be felt.

use super::DamageSkill;
use crate::model::Revision;

pub const ELEMENTS: [&str; 3] = ["Fire", "Cold", "Lightning"];
pub const AFFLICTIONS: [&str; 7] = ["Freeze", "Chill", "Shock", "Ignite", "Bleed", "Poison", "Stun"];

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum LayerKind {
    Amount,
    Percent,
    PerSecond,
    Immunity,
}

pub struct Layer {
    pub name: String,
    pub metric: String,
    pub kind: LayerKind,
}

/// From which value on a layer counts.
enum Least {
    Fixed(f64),
    /// A share of unreserved life, energy shield and ward together.
    OfPool(f64),
    PerLevel(f64),
}

#[rustfmt::skip]
const LAYERS: [(&str, &str, LayerKind, Least); 21] = {
    use LayerKind::{Amount, PerSecond, Percent};
    use Least::{Fixed, OfPool, PerLevel};
    [
        ("life", "LifeUnreserved", Amount, OfPool(0.2)),
        ("energy shield", "EnergyShield", Amount, OfPool(0.2)),
        ("ward", "Ward", Amount, OfPool(0.2)),
        ("damage taken from mana", "sharedMindOverMatter", Percent, Fixed(20.0)),
        ("armour", "Armour", Amount, PerLevel(50.0)),
        ("evasion", "Evasion", Amount, PerLevel(60.0)),
        ("deflection", "DeflectChance", Percent, Fixed(30.0)),
        ("suppression", "EffectiveSpellSuppressionChance", Percent, Fixed(50.0)),
        ("block", "EffectiveBlockChance", Percent, Fixed(35.0)),
        ("spell block", "EffectiveSpellBlockChance", Percent, Fixed(35.0)),
        ("spell dodge", "EffectiveSpellDodgeChance", Percent, Fixed(30.0)),
        ("endurance charges", "EnduranceCharges", Amount, Fixed(5.0)),
        ("fortification", "FortificationStacks", Amount, Fixed(10.0)),
        ("life on block", "LifeOnBlock", Amount, OfPool(0.015)),
        ("energy shield on block", "EnergyShieldOnBlock", Amount, OfPool(0.015)),
        ("life regeneration", "LifeRegenRecovery", PerSecond, OfPool(0.08)),
        ("energy shield regeneration", "EnergyShieldRegenRecovery", PerSecond, OfPool(0.08)),
        ("life leech", "LifeLeechGainRate", PerSecond, OfPool(0.08)),
        ("energy shield leech", "EnergyShieldLeechGainRate", PerSecond, OfPool(0.08)),
        ("energy shield recharge", "EnergyShieldRecharge", PerSecond, OfPool(0.1)),
        ("life recoup", "LifeRecoup", Percent, Fixed(20.0)),
    ]
};
const USUAL_CAP: f64 = 75.0;
/// This takes an eighth off what the usual cap lets through.
const RAISED_RESISTANCE: f64 = USUAL_CAP + 3.0;

pub fn read(revision: &Revision, damage: &[DamageSkill]) -> Vec<Layer> {
    let layer = |name: String, metric: String, kind| Layer { name, metric, kind };
    let value = |layer: &Layer| revision.stat(&layer.metric);
    let pool: f64 = ["LifeUnreserved", "EnergyShield", "Ward"].iter().map(|name| revision.stat(name).max(0.0)).sum();
    let usual = LAYERS.iter().filter_map(|(name, metric, kind, least)| {
        let least = match least {
            Least::Fixed(value) => *value,
            Least::OfPool(share) => share * pool,
            Least::PerLevel(value) => value * f64::from(revision.summary.stage.level),
        };
        Some(layer((*name).into(), (*metric).into(), *kind)).filter(|one| value(one) > 0.0 && value(one) >= least)
    });
    let raised = ELEMENTS
        .map(|kind| layer(format!("{} resistance", kind.to_lowercase()), format!("{kind}Resist"), LayerKind::Percent));
    let minions = damage.iter().filter(|one| one.figure.by_minion).take(1).flat_map(|one| {
        let pools = [("minion life", "Minion.Life"), ("minion energy shield", "Minion.EnergyShield")];
        let pools = pools.map(|(name, stat)| layer(name.into(), one.skill.metric(stat), LayerKind::Amount));
        let resistances = ELEMENTS.map(|kind| {
            let metric = one.skill.metric(&format!("Minion.{kind}Resist"));
            layer(format!("minion {} resistance", kind.to_lowercase()), metric, LayerKind::Percent)
        });
        pools.into_iter().chain(resistances.into_iter().filter(|one| value(one) >= USUAL_CAP))
    });
    let chaos = layer("chaos damage".into(), "ChaosMaximumHitTaken".into(), LayerKind::Immunity);
    let avoided = AFFLICTIONS.map(|name| layer(name.to_lowercase(), format!("{name}AvoidChance"), LayerKind::Immunity));
    usual
        .chain(raised.into_iter().filter(|one| value(one) >= RAISED_RESISTANCE))
        .chain(minions.filter(|one| value(one) > 0.0))
        .chain(Some(chaos).filter(|one| value(one) == f64::MAX))
        .chain(avoided.into_iter().filter(|one| value(one) >= 100.0))
        .collect()
}
