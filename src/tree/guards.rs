//! What a player would not give up for a higher number, as floors under PoB's metrics.

use super::search::{Duty, Goal, Limit};
use super::{Graph, Kind, Node};
use crate::model::{DAMAGE_TYPES, Stats};

const ELEMENTS: [&str; 3] = ["Fire", "Cold", "Lightning"];
const AFFLICTIONS: [&str; 7] = ["Freeze", "Chill", "Shock", "Ignite", "Bleed", "Poison", "Stun"];

/// Each with the share of it that is kept.
#[rustfmt::skip]
const KEPT: [(&str, f64); 24] = [
    ("TotalEHP", 0.98), ("EffectiveMovementSpeedMod", 0.98),
    ("FireResist", 1.0), ("ColdResist", 1.0), ("LightningResist", 1.0),
    ("EffectiveBlockChance", 1.0), ("EffectiveSpellBlockChance", 1.0), ("EffectiveSpellSuppressionChance", 1.0),
    ("HitChance", 1.0), ("CorruptedBloodImmunity", 1.0), ("EnemyCurseLimit", 1.0),
    ("PowerChargesMax", 1.0), ("FrenzyChargesMax", 1.0), ("EnduranceChargesMax", 1.0),
    ("ActiveMinionLimit", 1.0), ("ActiveTotemLimit", 1.0), ("ActiveBrandLimit", 1.0),
    ("ProjectileCount", 1.0), ("PierceCount", 1.0), ("ChainMax", 1.0), ("StrikeTargets", 1.0),
    ("Minion.Life", 0.9), ("Duration", 0.9), ("AreaOfEffectRadius", 0.95),
];

const RECOVERY: [&str; 9] = [
    "LifeRegenRecovery",
    "LifeLeechGainRate",
    "LifeRecharge",
    "LifeOnBlock",
    "EnergyShieldRegenRecovery",
    "EnergyShieldLeechGainRate",
    "EnergyShieldRecharge",
    "EnergyShieldOnBlock",
    "EnergyShieldOnSpellBlock",
];
const RECOVERY_KEPT: f64 = 0.9;
/// Recovery under this share of life and energy shield together is incidental.
const LEAST_RECOVERY: f64 = 0.01;
/// So is a chance to avoid something that is under this.
const LEAST_AVOIDANCE: f64 = 20.0;
/// Protections that PoB has no number for, by a word of their text.
const PROTECTIONS: [&str; 2] = ["corrupted blood", "reflect"];

/// A sum of metrics, each times a weight, and the least that it may be.
#[derive(Debug, Clone)]
pub struct Floor {
    pub name: String,
    pub terms: Vec<(String, f64)>,
    pub least: f64,
    pub duty: Duty,
}

fn stat(stats: &Stats, name: &str) -> f64 {
    stats.get(name).copied().unwrap_or_default()
}

impl Floor {
    pub fn under(metric: &str, least: f64, duty: Duty) -> Self {
        Self::of(metric, &[(metric, 1.0)], least, duty)
    }

    fn of(name: &str, terms: &[(&str, f64)], least: f64, duty: Duty) -> Self {
        let terms = terms.iter().map(|&(metric, weight)| (metric.to_owned(), weight)).collect();
        Self { name: name.to_owned(), terms, least, duty }
    }

    pub fn is_metric(&self) -> bool {
        self.terms.len() == 1 && self.terms[0].0 == self.name
    }

    pub fn value(&self, stats: &Stats) -> f64 {
        self.terms.iter().map(|(metric, weight)| weight * stat(stats, metric)).sum()
    }

    /// But for PoB's last digits.
    pub fn holds(&self, stats: &Stats) -> bool {
        self.value(stats) >= self.least - 1e-6 * self.least.abs().max(1.0)
    }

    /// The limits that mean the same. A capped stat hides what passives add to it, so its total stands in.
    fn limits(&self, stats: &Stats, goal: &mut Goal) -> Vec<Limit> {
        let mut limit = |terms: &[(&str, f64)], padding: Option<String>| Limit {
            terms: terms.iter().map(|&(metric, weight)| (goal.metric(metric), weight)).collect(),
            floor: self.least,
            duty: self.duty,
            is_logarithmic: ["MaximumHitTaken", "EHP", "DPS"].iter().any(|end| self.name.ends_with(end)),
            padding,
        };
        let (name, has) = (self.name.as_str(), |metric: &str| stats.contains_key(metric));
        let terms: Vec<_> = self.terms.iter().map(|(metric, weight)| (metric.as_str(), *weight)).collect();
        let (total, missing) = (format!("{name}Total"), format!("Missing{name}"));
        let over_cap = format!("{}OverCap", name.trim_start_matches("Effective"));
        if let Some(element) = name.strip_suffix("Resist").filter(|_| has(&total) && has(&missing)) {
            let is_capped = self.least >= stat(stats, name) + stat(stats, &missing);
            let padding =
                (is_capped && DAMAGE_TYPES.contains(&element)).then(|| format!("+#% to {element} Resistance"));
            vec![limit(&[(&total, 1.0)], padding), limit(&[(name, 1.0), (&missing, 1.0)], None)]
        } else if name.ends_with("SpellSuppressionChance") && self.least == 100.0 && has(&over_cap) {
            let padding = "+#% chance to Suppress Spell Damage".to_owned();
            vec![limit(&[("SpellSuppressionChance", 1.0), (&over_cap, 1.0)], Some(padding))]
        } else if self.is_metric() && has(&over_cap) {
            vec![limit(&terms, None), limit(&[(name, 1.0), (&over_cap, 1.0)], None)]
        } else {
            vec![limit(&terms, None)]
        }
    }
}

/// Adds the floors to a goal. `stats` are the starting build's.
pub fn impose(floors: &[Floor], stats: &Stats, goal: &mut Goal) {
    for floor in floors {
        let limits = floor.limits(stats, goal);
        goal.limits.extend(limits);
    }
    if !goal.metrics.iter().any(|metric| metric.ends_with("MaximumHitTaken") || metric.ends_with("EHP")) {
        return;
    }
    // One at a time, passives that overcap a resistance look free to refund.
    for name in ELEMENTS.into_iter().chain(["Chaos"]).map(|element| format!("{element}Resist")) {
        if floors.iter().all(|floor| floor.name != name) {
            let terms = [(format!("{name}OverCap"), 1.0), (format!("Missing{name}"), -1.0)];
            let terms = terms.iter().map(|(metric, weight)| (goal.metric(metric), *weight)).collect();
            goal.limits.push(Limit { terms, floor: 0.0, duty: Duty::Ledge, is_logarithmic: false, padding: None });
        }
    }
}

/// What makes a character playable: attributes, reservations, and the mana to use the main skill.
pub fn requirements(stats: &Stats, shield_pays_mana: bool) -> Vec<Floor> {
    let target = |name: &str, terms: &[(&str, f64)], least| Floor::of(name, terms, least, Duty::Target);
    let mut floors = vec![Floor::under("LifeUnreserved", 1.0, Duty::Target)];
    for pool in ["ManaUnreserved", "SpiritUnreserved"].into_iter().filter(|pool| stats.contains_key(*pool)) {
        floors.push(Floor::under(pool, 0.0, Duty::Target));
    }
    for attribute in ["Str", "Dex", "Int", "Omni"] {
        let needed = format!("Req{attribute}");
        if stat(stats, &needed) > 0.0 {
            floors.push(target(&format!("{attribute} - {needed}"), &[(attribute, 1.0), (&needed, -1.0)], 0.0));
        }
    }
    if stat(stats, "ManaCost") > 0.0 {
        let mut terms = vec![("ManaUnreserved", 1.0), ("ManaCost", -1.0)];
        terms.extend(shield_pays_mana.then_some(("EnergyShield", 1.0)));
        floors.push(target("ManaUnreserved - ManaCost", &terms, 0.0));
    }
    floors
}

/// Whether this is exactly the name of a metric that guards can keep.
pub fn knows(metric: &str) -> bool {
    KEPT.iter().any(|kept| kept.0 == metric) || RECOVERY.contains(&metric)
}

/// The guards of a build with these numbers.
pub fn floors(stats: &Stats) -> Vec<Floor> {
    let value = |metric: &str| stat(stats, metric);
    let keep = |metric: &str, share: f64| {
        let least = value(metric) - (1.0 - share) * value(metric).abs();
        // An immunity is kept whole.
        Floor::under(metric, if value(metric) == f64::MAX { f64::MAX } else { least }, Duty::Guard)
    };
    let mut floors: Vec<_> = DAMAGE_TYPES.iter().map(|kind| keep(&format!("{kind}MaximumHitTaken"), 0.98)).collect();
    floors.extend(KEPT.iter().filter(|(metric, _)| value(metric) != 0.0).map(|&(metric, share)| keep(metric, share)));
    floors.extend((value("ChaosMaximumHitTaken") < f64::MAX).then(|| keep("ChaosResist", 1.0)));

    let avoidances = AFFLICTIONS.map(|affliction| format!("{affliction}AvoidChance"));
    floors.extend(avoidances.iter().filter(|metric| value(metric) >= LEAST_AVOIDANCE).map(|metric| keep(metric, 1.0)));

    let least_recovery = LEAST_RECOVERY * (value("Life") + value("EnergyShield"));
    let recoveries = RECOVERY.into_iter().filter(|metric| value(metric) >= least_recovery);
    floors.extend(recoveries.map(|metric| keep(metric, RECOVERY_KEPT)));
    if value("TotalBuildDegen") > 0.0 {
        floors.push(keep("TotalNetRegen", RECOVERY_KEPT));
    }
    let (income, cost) = (value("ManaRegenRecovery") + value("ManaLeechGainRate"), value("ManaPerSecondCost"));
    if cost > 0.0 && income > 0.0 {
        let share = (RECOVERY_KEPT * income / cost).min(1.0);
        let terms = [("ManaRegenRecovery", 1.0), ("ManaLeechGainRate", 1.0), ("ManaPerSecondCost", -share)];
        floors.push(Floor::of("mana sustain", &terms, 0.0, Duty::Guard));
    }
    floors
}

/// For each node, whether the guards keep it as it is: keystones, and protections that PoB has no number for.
pub fn fixed_nodes(graph: &Graph) -> Vec<bool> {
    let protects = |node: &Node| {
        let stats = node.chosen.map(|choice| &node.choices[usize::from(choice)].stats).into_iter().flatten();
        let jewel = node.jewel.iter().filter(|_| node.is_allocated()).map(|jewel| &jewel.text);
        stats.chain(jewel).any(|text| PROTECTIONS.iter().any(|word| text.to_lowercase().contains(word)))
    };
    graph.nodes.iter().map(|node| node.kind == Kind::Keystone || protects(node)).collect()
}
