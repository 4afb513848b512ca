//! The defences that a build has invested in, so that losing one would be felt.

use super::DamageSkill;
use crate::judge::USUAL_CAP;
use crate::judge::prized::OF_THE_CHARACTER;
use crate::model::{AFFLICTIONS, ELEMENTS, Readout};

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum LayerKind {
    Amount,
    Count,
    Percent,
    PerSecond,
    Immunity,
}

pub struct Layer {
    pub name: String,
    pub metric: String,
    pub kind: LayerKind,
}

/// This takes an eighth off what the usual cap lets through.
const RAISED_RESISTANCE: f64 = USUAL_CAP + 3.0;

pub fn read(build: &Readout, damage: &[DamageSkill]) -> Vec<Layer> {
    let layer = |name: String, metric: String, kind| Layer { name, metric, kind };
    let value = |layer: &Layer| build.stat(&layer.metric);
    let usual = OF_THE_CHARACTER.iter().filter(|prize| prize.layer_from.is_reached(build.stat(prize.metric), build));
    let usual = usual.map(|prize| layer(prize.name.into(), prize.metric.into(), prize.kind));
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
