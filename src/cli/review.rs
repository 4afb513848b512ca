//! `review`: one build, laid out for a person.

use serde_json::json;

use super::terminal::{Bar, print};
use crate::model::{DAMAGE_TYPES, DPS, Document, Error, ErrorKind, Result, Revision};
use crate::tools::{App, BuildSummary, number};
use crate::workspace::{Build, source};

/// A label, PoB's name for the number, and its unit.
type Figure = (&'static str, &'static str, &'static str);

const RATES: &[Figure] = &[
    ("average damage", "AverageDamage", ""),
    ("rate", "Speed", "/s"),
    ("hit chance", "HitChance", "%"),
    ("crit chance", "CritChance", "%"),
];
const PARTS: &[Figure] = &[("hits", "TotalDPS", ""), ("over time", "TotalDotDPS", ""), ("impale", "ImpaleDPS", "")];
const POOLS: &[Figure] = &[
    ("life", "Life", ""),
    ("energy shield", "EnergyShield", ""),
    ("ward", "Ward", ""),
    ("mana", "Mana", ""),
    ("spirit", "Spirit", ""),
];
const MITIGATION: &[Figure] = &[
    ("armour", "Armour", ""),
    ("physical reduction", "PhysicalDamageReduction", "%"),
    ("spell suppression", "EffectiveSpellSuppressionChance", "%"),
    ("deflection", "DeflectChance", "%"),
];
const AVOIDANCE: &[Figure] = &[
    ("evade", "MeleeEvadeChance", "%"),
    ("block", "EffectiveBlockChance", "%"),
    ("spell block", "EffectiveSpellBlockChance", "%"),
    ("spell dodge", "SpellDodgeChance", "%"),
];
const RECOVERY: &[Figure] = &[
    ("life regeneration", "LifeRegenRecovery", "/s"),
    ("life leech and gain", "LifeLeechGainRate", "/s"),
    ("ES regeneration", "EnergyShieldRegenRecovery", "/s"),
    ("ES leech", "EnergyShieldLeechGainRate", "/s"),
    ("ES recharge", "EnergyShieldRecharge", "/s"),
];
const SAVED_DAMAGE: &[Figure] =
    &[("Full DPS", "FullDPS", ""), ("combined DPS", "CombinedDPS", ""), ("minion DPS", "Minion.CombinedDPS", "")];

pub async fn run(app: &App, source: &str) -> Result<()> {
    let bar = Bar::new();
    let show = |build: &Build| {
        print(&if app.settings.json { json!(BuildSummary::of(build)).to_string() } else { review(build) });
    };
    if let Some(build) = app.workspace.load_json(source, &bar.job()).await? {
        drop(bar);
        show(&build);
        return Ok(());
    }
    let (document, origin) = source::read(source, app.settings.files(), &app.client, &bar.job()).await?;
    let calculated = app.workspace.calculate(&document, &bar.job()).await;
    drop(bar);
    match calculated {
        Ok(revision) => show(&app.workspace.open(revision, origin).await?),
        Err(error) if matches!(error.kind, ErrorKind::PobMissing | ErrorKind::Offline) && app.settings.json => {
            print(&json!({ "recalculated": false, "saved": document.saved, "reason": error.message }).to_string());
        }
        Err(error) if matches!(error.kind, ErrorKind::PobMissing | ErrorKind::Offline) => {
            print(&as_saved(&document, &error));
        }
        Err(error) => return Err(error),
    }
    Ok(())
}

#[derive(Default)]
struct Page(Vec<String>);

impl Page {
    fn heading(&mut self, title: &str) {
        self.0.push(format!("\n{title}"));
    }

    /// Leaves out a row that has nothing to say.
    fn row(&mut self, label: &str, text: &str) {
        if !text.is_empty() {
            self.0.push(format!("  {label:<13}{text}"));
        }
    }

    fn list(&mut self, title: &str, entries: &[String]) {
        self.heading(title);
        self.0.extend(entries.iter().map(|entry| format!("  - {entry}")));
        if entries.is_empty() {
            self.0.push("  None.".to_owned());
        }
    }
}

/// The figures that the build has and that are not zero.
fn figures(figures: &[Figure], stat: impl Fn(&str) -> Option<f64>) -> String {
    let shown = figures.iter().filter_map(|(label, name, unit)| {
        stat(name).filter(|value| *value != 0.0).map(|value| format!("{label} {}{unit}", number(value)))
    });
    shown.collect::<Vec<_>>().join(", ")
}

fn review(build: &Build) -> String {
    let revision = &build.revision;
    let (summary, points) = (&revision.summary, &revision.summary.points);
    let mut page = Page::default();
    let character =
        summary.ascendancy.as_ref().map_or_else(|| summary.class.clone(), |name| format!("{name} ({})", summary.class));
    page.0.push(format!("Level {} {character}, {}", summary.level, revision.game));
    page.0.push(format!(
        "{} of {} passive points and {} of {} ascendancy points, on tree {}",
        points.used,
        points.available,
        points.ascendancy_used,
        points.ascendancy_available,
        summary.tree_version.replacen('_', ".", 1)
    ));
    offence(&mut page, revision);
    page.heading("Defence");
    defence(&mut page, |name| revision.stats.get(name).copied());
    page.list("Assumptions", &[&[format!("Enemy: {}", summary.enemy)], &summary.assumptions[..]].concat());
    page.list("Warnings", &build.warnings());
    page.0.join("\n")
}

fn offence(page: &mut Page, revision: &Revision) {
    let summary = &revision.summary;
    let actor =
        if summary.main_skill.minion.is_some() && revision.stat("Minion.CombinedDPS") > 0.0 { "Minion." } else { "" };
    let actor = if summary.dps.metric == "CombinedDPS" { "" } else { actor };
    let stat = |name: &str| revision.stats.get(&format!("{actor}{name}")).copied();
    page.heading("Offence");
    page.row("DPS", &format!("{}: {}", number(revision.stat(DPS)), summary.dps.meaning));
    page.row("Main skill", &summary.main_skill.label());
    page.row("Supports", &summary.main_skill.supports.join(", "));
    page.row(if actor.is_empty() { "Its DPS" } else { "One minion" }, &figures(PARTS, stat));
    if stat("AverageDamage").is_some_and(|damage| damage > 0.0) {
        page.row("Each use", &figures(RATES, stat));
    }
}

fn defence(page: &mut Page, stat: impl Fn(&str) -> Option<f64> + Copy) {
    let by_type = |suffix: &str| -> Vec<(String, f64)> {
        let value = |kind: &&str| Some((kind.to_lowercase(), stat(&format!("{kind}{suffix}"))?));
        DAMAGE_TYPES.iter().filter_map(value).collect()
    };
    let line = |values: &[(String, f64)], unit: &str| {
        let shown = |value: f64| if value == f64::MAX { "immune".to_owned() } else { number(value) + unit };
        values.iter().map(|(kind, value)| format!("{kind} {}", shown(*value))).collect::<Vec<_>>().join(", ")
    };
    let max_hits = by_type("MaximumHitTaken");
    let mut resistances = by_type("Resist");
    resistances.retain(|(kind, _)| kind != "physical");

    page.row("Hit pool", &figures(&[("effectively", "TotalEHP", "")], stat));
    page.row("Pools", &figures(POOLS, stat));
    page.row("Resistances", &line(&resistances, "%"));
    page.row("Mitigation", &figures(MITIGATION, stat));
    page.row("Avoidance", &figures(AVOIDANCE, stat));
    page.row("Recovery", &figures(RECOVERY, stat));
    page.row("Max hit", &line(&max_hits, ""));
    if let Some((kind, hit)) = max_hits.iter().min_by(|a, b| a.1.total_cmp(&b.1)) {
        page.row("Weakest", &format!("{kind}: a single hit of more than {} kills", number(*hit)));
    }
}

fn as_saved(document: &Document, reason: &Error) -> String {
    let saved = &document.saved;
    let stat = |name: &str| saved.stats.get(name).copied();
    let mut page = Page::default();
    let level = saved.level.map(|level| format!("Level {level} ")).unwrap_or_default();
    let character = saved.ascendancy.as_deref().or(saved.class.as_deref()).unwrap_or("character");
    page.0.push(format!("{level}{character}, {}", document.game));
    if saved.stats.is_empty() {
        page.0.push("The file holds no saved numbers, and it was not recalculated.".to_owned());
    } else {
        page.heading("As saved in the file, not recalculated");
        page.row("Damage", &figures(SAVED_DAMAGE, stat));
        defence(&mut page, stat);
    }
    page.heading(&reason.message);
    page.0.join("\n")
}
