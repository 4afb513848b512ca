//! The figures that are held against the reference builds.

use serde::Serialize;

use super::Area;
use super::reference::Reference;
use super::standard::Standard;
use crate::bridge::gems::Link;
use crate::judge::{DamageSkill, Depth, Judge, Playstyle, RECOVERY};
use crate::model::{DPS, ELEMENTS, Result, Stats, Tweak, is_infinite, max_hit, split_metric, stat, union};

pub struct Measure {
    pub name: &'static str,
    /// Stands before the value in a sentence.
    pub label: &'static str,
    /// The areas that it counts in, each with its weight there.
    pub weights: &'static [(Area, f64)],
    /// Whether it has to keep up with monsters' life, and not with their damage.
    against_life: bool,
}

const fn measure(name: &'static str, label: &'static str, weights: &'static [(Area, f64)], offence: bool) -> Measure {
    Measure { name, label, weights, against_life: offence }
}

#[rustfmt::skip]
pub const MEASURES: [Measure; 12] = [
    measure("dps", "Each second, the damage skills together deal", &[(Area::Offence, 0.9)], true),
    measure("ehp", "The effective hit pool is", &[(Area::Defence, 0.3)], false),
    measure("physical_max_hit", "The physical max hit is", &[(Area::Defence, 0.25)], false),
    measure("elemental_max_hit", "The lowest elemental max hit is", &[(Area::Defence, 0.25)], false),
    measure("chaos_max_hit", "The chaos max hit is", &[(Area::Defence, 0.12)], false),
    measure("recovery", "Regeneration and leech a second come to", &[(Area::Defence, 0.08)], false),
    measure("gear_dps_factor", "The gear's modifiers multiply damage by", &[(Area::Gear, 0.5)], true),
    measure("gear_ehp_factor", "The gear's modifiers multiply the hit pool by", &[(Area::Gear, 0.5)], false),
    measure("tree_dps_factor", "The passives multiply damage by", &[(Area::Passives, 0.5)], true),
    measure("tree_ehp_factor", "The passives multiply the hit pool by", &[(Area::Passives, 0.5)], false),
    measure("link_dps_factor", "The main link's supports multiply its damage by", &[(Area::Skills, 0.7)], true),
    measure("supports", "Support gems in all skills number", &[(Area::Skills, 0.3), (Area::Offence, 0.1)], true),
];

#[derive(Serialize)]
pub struct Rated {
    #[serde(skip)]
    pub measure: &'static Measure,
    pub name: &'static str,
    pub value: f64,
    /// The median of the reference builds, brought to this level.
    pub typical: f64,
    pub rating: f64,
}

/// Chances that are a strength from this value on, each with its label.
pub const STRENGTHS: [(&str, &str, f64); 3] = [
    ("EffectiveSpellSuppressionChance", "Spell suppression", 100.0),
    ("EffectiveBlockChance", "Block chance", 60.0),
    ("EffectiveSpellBlockChance", "Spell block chance", 60.0),
];

/// PoB's numbers in the standard fight.
pub struct Figures {
    pub whole: Stats,
    /// The lead is first.
    damage: Vec<Dealer>,
    without_gear: Option<Stats>,
    without_tree: Option<Stats>,
    without_supports: Option<Stats>,
}

/// One of the playstyle's damage skills.
struct Dealer {
    /// Of its figure and its count.
    metrics: [String; 2],
    uptime: f64,
    occupies_the_player: bool,
}

impl Dealer {
    fn damage(&self, stats: &Stats) -> f64 {
        self.metrics.iter().map(|metric| stat(stats, metric)).product::<f64>() * self.uptime
    }
}

impl Figures {
    pub async fn measure(standard: &Standard<'_>, link: Option<&Link>) -> Result<Self> {
        let Standard { study, survey, .. } = standard;
        let style = Playstyle::of(&study.revision);
        let dealer = |one: &DamageSkill| Dealer {
            metrics: [one.metric(), one.count_metric()],
            uptime: one.uptime,
            occupies_the_player: one.occupies_the_player(&study.revision),
        };
        let damage: Vec<_> = style.damage.iter().map(dealer).collect();
        let of_first = |skills: usize| damage.iter().take(skills).flat_map(|one| one.metrics.clone());
        let judge = Judge::usual(&study.revision);
        let judged = judge.metrics(Depth::Character).map(|(_, name)| name).filter(|name| split_metric(name).is_none());
        let of_character =
            judged.filter(|name| *name != DPS).chain(RECOVERY).chain(STRENGTHS.map(|one| one.0)).map(String::from);
        let metrics = union(of_character.chain(of_first(usize::MAX)));
        let whole = study.measure_one(standard.with([]), &metrics).await?;
        let parts = [
            standard.with(survey.bases.clone()),
            standard.with([Tweak::RemoveNodes { nodes: survey.passives.clone() }]),
        ];
        let mut without = study.measure(&parts, &metrics, &study.job).await?.into_iter();
        let (without_gear, without_tree) = (without.next().flatten(), without.next().flatten());
        let bare = [standard.with(link.map(Link::without_supports).unwrap_or_default())];
        let without_supports = study.measure(&bare, &union(of_first(1)), &study.job).await?.pop().flatten();
        Ok(Self { damage, whole, without_gear, without_tree, without_supports })
    }

    /// None where it means nothing, such as a factor on no damage.
    fn value(&self, name: &str, standard: &Standard) -> Option<f64> {
        let whole = |metric: &str| stat(&self.whole, metric);
        let all_skills = |stats: &Stats| {
            let (in_turn, beside): (Vec<_>, Vec<_>) = self.damage.iter().partition(|one| one.occupies_the_player);
            let best = in_turn.iter().map(|one| one.damage(stats)).fold(0.0, f64::max);
            best + beside.iter().map(|one| one.damage(stats)).sum::<f64>()
        };
        let lead = |stats: &Stats| self.damage.first().map_or(0.0, |lead| lead.damage(stats));
        let ehp = |stats: &Stats| stat(stats, "TotalEHP");
        let factor = |without: &Option<Stats>, figure: &dyn Fn(&Stats) -> f64| {
            let (with, without) = (figure(&self.whole), figure(without.as_ref()?));
            (with > 0.0 && without > 0.0 && !is_infinite(with) && !is_infinite(without)).then(|| with / without)
        };
        match name {
            "dps" => Some(all_skills(&self.whole)),
            "ehp" => Some(whole("TotalEHP")),
            "physical_max_hit" => Some(whole(&max_hit("Physical"))),
            "elemental_max_hit" => ELEMENTS.map(|element| whole(&max_hit(element))).into_iter().reduce(f64::min),
            "chaos_max_hit" => Some(whole(&max_hit("Chaos"))),
            "recovery" => Some(RECOVERY.map(whole).iter().sum::<f64>().max(0.0)),
            "gear_dps_factor" => factor(&self.without_gear, &all_skills),
            "gear_ehp_factor" => factor(&self.without_gear, &ehp),
            "tree_dps_factor" => factor(&self.without_tree, &all_skills),
            "tree_ehp_factor" => factor(&self.without_tree, &ehp),
            "link_dps_factor" => factor(&self.without_supports, &lead),
            "supports" => Some(standard.survey.supports.into()),
            _ => unreachable!("{name} is no measure"),
        }
    }

    pub fn rate(&self, standard: &Standard) -> Vec<Rated> {
        let (reference, survey) = (Reference::of(standard.study.revision.game), &standard.survey);
        let rate = |measure: &'static Measure| {
            let (name, spread) = (measure.name, reference.spread(measure.name));
            let growth = if measure.against_life { survey.life_growth } else { survey.damage_growth };
            let value = self.value(name, standard)?;
            Some(Rated { measure, name, value, typical: spread.typical(growth), rating: spread.rating(value, growth) })
        };
        MEASURES.iter().filter_map(rate).collect()
    }
}
