//! `analyze_character`.

use serde::Serialize;

use crate::bridge::review::Coverage;
use crate::evaluate::Study;
use crate::gems::unset;
use crate::judge::{Aim, Obstacle, Playstyle};
use crate::model::{
    Advice, DPS, ELEMENTS, Edit, Grade, Result, Revision, Tweak, Variant, change_percent, is_infinite, number,
    signed_percent, stat,
};
use crate::review::patch::{self, SinceSaved};
use crate::review::score::standard::IN_THE_STANDARD_FIGHT;
use crate::review::score::{Area, Assessment, Rated, Reference, STRENGTHS, standard};
use crate::review::steps;
use crate::review::steps::{Step, Thoroughness};
use crate::tools::Context;
use crate::tools::advising::study;
use crate::tools::read::playstyle;
use crate::tools::read::playstyle::{PlaystyleReport, rate_caveat};
use crate::tools::shopping::{Purse, Usual};
use crate::workspace::Build;

pub const FULL_FINDS_MORE: &str = "`full` searches for more next steps.";
const USUAL_TIME_LIMIT_S: f64 = 20.0;
/// Of a quick review. The conversion comes before any other step, and may outdate it.
const ON_AN_OLD_TREE_S: f64 = 6.0;
/// About the upper and the lower quartile of the reference builds.
const STRONG: f64 = 0.82;
const WEAK: f64 = 0.52;
/// From this share of the item modifiers, passives or gems on, and this many, much of a build is unknown to PoB.
const MUCH_UNKNOWN: f64 = 0.15;
const FEWEST_UNKNOWN: u32 = 3;
const MOST_COMPARED: usize = 4;
const NOTEWORTHY_PERCENT: f64 = 2.0;

args!(Args {
    /// Or load this, as load_build does.
    #[schemars(extend("x-switch" = true, "x-file" = true, "x-pasted" = "build"))]
    source: Option<String>,
    /// Find more next steps.
    #[schemars(extend("x-aliases" = ["next_steps", "deep"]))]
    full: Option<bool>,
    /// Searches deeper.
    time_limit_s: Option<f64>,
}, build, guards, grade);

#[derive(Serialize)]
pub struct Analysis {
    pub answer: String,
    build: String,
    pub score: f64,
    pub tier: char,
    pub sub_scores: SubScores,
    playstyle: PlaystyleReport,
    pub strengths: Vec<String>,
    pub weaknesses: Vec<String>,
    since_saved: Option<SinceSaved>,
    pub next_steps: Vec<Step>,
    /// Of what the next steps have the player get.
    grade: Grade,
    measures: Vec<Rated>,
    judged_at_level: u32,
    pub notes: Vec<String>,
    incomplete: Option<bool>,
    pub basis: String,
}

#[derive(Serialize)]
pub struct SubScores {
    pub offence: f64,
    pub defence: f64,
    pub gear: f64,
    pub passives: f64,
    pub skills: f64,
}

impl SubScores {
    pub fn labelled(&self) -> [(&'static str, f64); 5] {
        let Self { offence, defence, gear, passives, skills } = *self;
        [("Offence", offence), ("Defence", defence), ("Gear", gear), ("Passives", passives), ("Skills", skills)]
    }
}

/// A step's figures for a person, such as `DPS 1,000 to 1,250; but mana cost 39 to 41`. Empty if it has none.
pub fn effect(step: &Step) -> String {
    let (Some(metric), Some(before), Some(after)) = (&step.metric, step.before, step.after) else {
        return String::new();
    };
    let label = metric.replace("MaximumHitTaken", " max hit").replace("TotalEHP", "Effective hit pool");
    let worse = if step.worse.is_empty() { String::new() } else { format!("; but {}", step.worse.join(", ")) };
    format!("{label} {} to {}{worse}", number(before), number(after))
}

pub async fn analyze_character(context: &Context, args: Args) -> Result<Analysis> {
    let thoroughness = match (args.full, args.time_limit_s) {
        (Some(false), _) | (None, None) => Thoroughness::Quick,
        (Some(true), None) => Thoroughness::Full,
        (_, Some(_)) => Thoroughness::Deep,
    };
    let Some(source) = &args.source else {
        return analyse(
            context,
            &context.build(&args.build)?,
            &args.guarded(),
            args.grade,
            thoroughness,
            args.time_limit_s,
        )
        .await;
    };
    if args.build.is_some() {
        refuse!("Give `build` or `source`, not both.");
    }
    let (workspace, earlier) = (context.workspace(), context.other_build(None).ok());
    let build = workspace.load(source, &context.job).await?;
    let analysis = analyse(context, &build, &args.guarded(), args.grade, thoroughness, args.time_limit_s).await;
    // The caller does not learn of the new build then.
    if analysis.is_err() || context.job.is_cancelled() {
        workspace.withdraw(&build, earlier.as_ref()).await;
    }
    analysis
}

pub async fn analyse(
    context: &Context,
    build: &Build,
    aim: &Aim,
    grade: Option<Grade>,
    thoroughness: Thoroughness,
    time_limit_s: Option<f64>,
) -> Result<Analysis> {
    let handle = build.handle().to_owned();
    let is_brief = thoroughness == Thoroughness::Quick && build.revision.summary.newer_tree.is_some();
    let seconds = time_limit_s.unwrap_or(if is_brief { ON_AN_OLD_TREE_S } else { USUAL_TIME_LIMIT_S });
    let given = study(context, &Some(handle.clone()), &[], Some(seconds)).await?;
    let configured = given.revision.clone();
    let since_saved = patch::since_saved(&given, &build.step().shifts).await?;
    let fit = fit_settings(&configured);
    let fitted = given.after(fit.as_slice()).await?;
    let switch = standard::choose_damage_skill(&fitted.revision);
    let study = fitted.after(switch.as_slice()).await?;
    let assessment = Assessment::of(&study, configured.clone()).await?;
    let style = Playstyle::of(&study.revision);
    let obstacles = obstacles(&style);
    let weaknesses = weaknesses(&assessment, obstacles.clone(), inflation(&study, &assessment).await?);
    let mut notes = notes(&assessment);
    let waiting = unset::in_build(&study).await?;
    notes.extend(waiting.iter().map(|(gem, worth)| format!("{gem} waits for a setting: it gives {}.", worth.phrase())));
    let means = Purse::of(grade).means(context, &study, &[], Usual::AsWorn).await?;
    let steps::Steps { list: mut next_steps, ran_out } =
        steps::find(&study, &assessment, aim, &means, thoroughness).await?;

    let mut put_first = |step: Step| {
        next_steps
            .iter_mut()
            .for_each(|later| later.advice.edits = [&step.advice.edits[..], &later.advice.edits].concat());
        next_steps.insert(0, step);
    };
    if let Some(switch) = switch {
        let (saved, skill) = (configured.summary.main_skill.label(), study.revision.summary.main_skill.label());
        notes.push(format!(
            "{saved} deals no damage, so the next steps are for {skill}, and `edits` make it the main skill."
        ));
        let step = Step {
            step: format!("Make {skill} the main skill in PoB"),
            advice: Advice { edits: vec![switch], ..Advice::default() },
            ..Step::default()
        };
        put_first(step.moving(DPS, 0.0, study.revision.stat(DPS)));
    }
    if let Some(fit) = fit {
        let level = configured.summary.stage.level;
        notes.push(format!("The next steps are measured with the settings of level {level}, and `edits` set those."));
        let step = Step {
            step: format!("Fit PoB's settings to level {level}"),
            advice: Advice { edits: vec![fit], ..Advice::default() },
            ..Step::default()
        };
        // Another enemy is no gain.
        put_first(Step { gain_percent: None, ..step.moving(DPS, configured.stat(DPS), fitted.revision.stat(DPS)) });
    }
    notes.extend((thoroughness == Thoroughness::Quick).then(|| FULL_FINDS_MORE.into()));
    notes.extend(ran_out.then(|| "The time ran out, so a better step may exist.".into()));

    let (score, tier, level) = (assessment.score(), assessment.tier(), assessment.standard.level);
    let (summary, game) = (&study.revision.summary, study.revision.game);
    let class = summary.ascendancy.as_ref().unwrap_or(&summary.class);
    let first = next_steps.first().map(|step| format!(" Next: {}.", step.step)).unwrap_or_default();
    let skill = style.lead().map_or(&summary.main_skill.name, |lead| &lead.skill.name);
    let unknown = unknown_to_pob(&assessment, &style);
    notes.extend(unknown.clone());
    let shifts = since_saved.as_ref().and(patch::in_words(&build.step().shifts));
    let doubts = [obstacles, unknown, rate_caveat(&study.revision), shifts];
    let doubts: String = doubts.into_iter().flatten().map(|doubt| format!(" {doubt}")).collect();
    let area = |area| assessment.area(area);
    Ok(Analysis {
        answer: format!("Tier {tier}, score {score:.2}, for a level {level} {skill} {class}.{doubts}{first}"),
        build: handle,
        score,
        tier,
        sub_scores: SubScores {
            offence: area(Area::Offence),
            defence: area(Area::Defence),
            gear: area(Area::Gear),
            passives: area(Area::Passives),
            skills: area(Area::Skills),
        },
        playstyle: PlaystyleReport::of(&configured),
        strengths: strengths(&assessment),
        weaknesses,
        since_saved,
        next_steps,
        grade: means.grade,
        judged_at_level: level,
        notes,
        incomplete: ran_out.then_some(true),
        basis: format!(
            "Scored in the standard fight: against {}, alone, with only the conditions that the build has a source \
             for. Typical is the median of {} endgame builds of {game}, brought to this level, and rates 0.7. Next \
             steps are each measured alone, as the build is configured. {}",
            assessment.standard.enemy,
            Reference::of(game).builds,
            study.revision.basis()
        ),
        measures: assessment.measures,
    })
}

/// The edit that mends settings which contradict the level.
fn fit_settings(revision: &Revision) -> Option<Edit> {
    let stage = &revision.summary.stage;
    (!stage.contradictions.is_empty()).then_some(Edit::SetLevel { level: stage.level, fit_settings: Some(true) })
}

fn obstacles(style: &Playstyle) -> Option<String> {
    let listed = style.obstacles.iter().map(playstyle::obstacle).collect::<Vec<_>>().join(", and ");
    let source = if style.obstacles.iter().any(Obstacle::is_certain) { "It" } else { "As PoB counts it, it" };
    (!listed.is_empty()).then(|| format!("{source} cannot be played, which limits the tier: {listed}."))
}

/// Says so if the score leaves out much of what the build does.
fn unknown_to_pob(assessment: &Assessment, style: &Playstyle) -> Option<String> {
    let uncalculated = style.damage.iter().filter(|one| one.dps == 0.0 && one.skill.problem.is_none());
    let much = assessment.standard.survey.coverage.iter().filter_map(|(kind, Coverage { unknown, all })| {
        let is_much = *unknown >= FEWEST_UNKNOWN && f64::from(*unknown) >= MUCH_UNKNOWN * f64::from(*all);
        // The skill that would deal the damage may be the one that PoB lacks.
        let may_be_the_cause = style.damage.is_empty() && kind == "gems" && *unknown > 0;
        (is_much || may_be_the_cause).then(|| format!("{unknown} of {all} {kind}"))
    });
    let parts: Vec<_> = uncalculated.map(|one| format!("the damage of {}", one.skill.name)).chain(much).collect();
    (!parts.is_empty()).then(|| format!("The score may be off, as PoB does not calculate {}.", parts.join(" or ")))
}

fn comparison(rated: &Rated) -> String {
    let label = rated.measure.label;
    if is_infinite(rated.value) {
        return format!("{label} infinite{IN_THE_STANDARD_FIGHT}.");
    }
    let precision = if label.ends_with(" by") { 10.0 } else { 1.0 };
    let [value, typical] = [rated.value, rated.typical].map(|figure| number((figure * precision).round() / precision));
    let fight = if rated.name == "supports" { "" } else { IN_THE_STANDARD_FIGHT };
    format!("{label} {value}{fight}; typical is {typical}.")
}

/// The most remarkable first.
fn compared(assessment: &Assessment, excess: impl Fn(f64) -> f64) -> impl Iterator<Item = String> {
    let mut remarkable: Vec<_> = assessment.measures.iter().filter(|one| excess(one.rating) > 0.0).collect();
    remarkable.sort_by(|a, b| excess(b.rating).total_cmp(&excess(a.rating)));
    remarkable.into_iter().take(MOST_COMPARED).map(comparison)
}

fn strengths(assessment: &Assessment) -> Vec<String> {
    let value = |name: &str| stat(&assessment.figures.whole, name);
    let qualifier = |metrics: &[String]| assessment.standard.qualifier(&assessment.figures.whole, metrics);
    let mut strengths: Vec<_> = compared(assessment, |rating| rating - STRONG).collect();
    if ELEMENTS.iter().all(|element| value(&format!("Missing{element}Resist")) <= 0.0) {
        let resistances = ELEMENTS.map(|element| format!("{:.0}%", value(&format!("{element}Resist"))));
        let fight = qualifier(&ELEMENTS.map(|element| format!("{element}Resist")));
        strengths.push(format!("Elemental resistances are capped{fight}: {}.", resistances.join(", ")));
    }
    let strong = STRENGTHS.into_iter().filter(|(metric, _, least)| value(metric) >= *least);
    strengths.extend(
        strong.map(|(metric, label, _)| format!("{label} is {:.0}%{}.", value(metric), qualifier(&[metric.into()]))),
    );
    strengths
}

fn weaknesses(assessment: &Assessment, obstacles: Option<String>, inflation: Option<String>) -> Vec<String> {
    let faults = obstacles.into_iter().chain(assessment.faults.iter().map(|fault| fault.text.clone()));
    let mut weaknesses: Vec<_> = faults.chain(compared(assessment, |rating| WEAK - rating)).chain(inflation).collect();
    if weaknesses.is_empty() {
        let lowest = assessment.measures.iter().min_by(|a, b| a.rating.total_cmp(&b.rating));
        weaknesses.extend(lowest.map(|rated| format!("Nothing is weak. The least strong: {}", comparison(rated))));
    }
    weaknesses
}

/// Says so if the DPS that PoB shows rests on conditions without a source.
async fn inflation(study: &Study<'_>, assessment: &Assessment<'_>) -> Result<Option<String>> {
    let keys = &assessment.standard.survey.unsourced;
    if keys.is_empty() {
        return Ok(None);
    }
    let off = keys.iter().map(|key| Tweak::unset(key)).collect();
    let honest = study.measure_one(Variant::Probe(off), &[DPS.into()]).await?[DPS];
    let change = change_percent(study.revision.stat(DPS), honest).filter(|change| *change <= -NOTEWORTHY_PERCENT);
    Ok(change.map(|change| {
        let (keys, honest, change) = (keys.join(", "), number(honest), signed_percent(change));
        format!("No source was found for {keys}; without, the DPS in PoB is {honest} ({change}).")
    }))
}

fn notes(assessment: &Assessment) -> Vec<String> {
    let standard = &assessment.standard;
    let (summary, mut notes) = (&standard.study.revision.summary, Vec::new());
    if standard.level != summary.level {
        notes.push(format!(
            "PoB has level {}, which was not set, and the gear or the tree needs {}.",
            summary.level, standard.level
        ));
    }
    if standard.ignored_mods > 0 {
        notes.push(format!(
            "Custom modifiers count in PoB, but not in the score and the weaknesses: {}.",
            standard.ignored_mods
        ));
    }
    notes
}
