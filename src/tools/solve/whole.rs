//! `optimize_build` and `create_build`.

use serde::Serialize;

use crate::bridge;
use crate::model::{AFFLICTIONS, DPS, EHP, Edit, Grade, Result, number, text};
use crate::online::prices::Goods;
use crate::search::Row;
use crate::tools::advising::{basis, keep, obstacle, study, study_of};
use crate::tools::plans::{Plan, Planned};
use crate::tools::shopping::{Purse, Usual};
use crate::tools::{BuildSummary, Context};
use crate::whole::creation::{self, Concept, Created};
use crate::whole::{Area, Draft, Planner, Step, Terms, WholePlan, words};
use crate::workspace::Origin;

const GOODS: [Goods; 4] = [Goods::Uniques, Goods::Gems, Goods::Anoints, Goods::Augments];
const STEPS_NAMED: usize = 3;

args!(OptimizeArgs {
    /// Default: all.
    #[serde(default)]
    #[schemars(extend("x-aliases" = ["areas", "only"]))]
    change: Vec<Area>,
    /// Most to refund; default any.
    max_respec: Option<usize>,
    /// Keep the result.
    #[serde(default)]
    #[schemars(extend("x-switch" = true))]
    apply: bool,
    /// Varies the search.
    #[schemars(extend("x-unlisted" = true))]
    seed: Option<u32>,
}, plan(40), prices);

#[derive(Serialize)]
pub struct Optimised {
    steps: Vec<Step>,
    exchanged: Vec<String>,
    safer: Option<Row>,
    bolder: Option<Row>,
}

pub async fn optimize_build(context: &Context, args: OptimizeArgs) -> Result<Planned<Optimised>> {
    let (settings, asked): (Vec<_>, Vec<_>) = args.given.iter().cloned().partition(Edit::is_a_setting);
    if args.apply && !args.given.is_empty() {
        refuse!("A plan for `given` edits holds only with them. Leave out `apply`, then apply those and the proposal.");
    }
    let (build, study) = (context.build(&args.build)?, study(context, &args.build, &args.given, args.seconds()).await?);
    let without_given = match asked[..] {
        [] => None,
        // A setting may name what only the other edits bring.
        _ => match self::study(context, &args.build, &settings, None).await {
            Err(error) if error.kind.is_about_the_input() => Some(self::study(context, &args.build, &[], None).await?),
            plain => Some(plain?),
        },
    };
    context.reports_on(&study.revision);
    let means = args.purse().means(context, without_given.as_ref().unwrap_or(&study), &GOODS, Usual::AsWorn).await?;
    let (aim, areas, seed, threads) =
        (args.aim(), args.change.clone(), args.seed.unwrap_or(0), context.app.settings.workers);
    let question =
        format!("{:?}", (build.revision.id, &build.step().id, &args.given, &aim, &areas, args.max_respec, seed));
    let question = format!("{question} {} {:?}", means.grade, means.budget);
    let terms =
        Terms { aim, means: means.clone(), areas, excluded: Vec::new(), max_respec: args.max_respec, seed, threads };
    let planner = Planner::new(&study, without_given.as_ref(), terms).await?;
    let (plan, agenda) = planner.optimise(context.app.agendas.get(&question)).await?;
    context.app.agendas.insert(question, agenda);

    let WholePlan { judge, optimum, steps, exchanged, safer, bolder, untried, is_exhausted } = plan;
    let notes = Vec::from_iter((!untried.is_empty()).then(|| format!("Not tried yet: {}.", untried.join(", "))));
    let plan = Plan::new(&judge, &optimum, notes, basis(&study, &args.given)).within(&means);
    let first = text::first_few(steps.iter().map(|step| step.step.clone()), STEPS_NAMED, "; ");
    let mut answer = match steps.len() {
        0 => obstacle(&optimum.others, &judge),
        1 => format!("{}, by a change to: {first}.", plan.in_words()),
        count => format!("{}, in {count} steps: {first}.", plan.in_words()),
    };
    answer
        .extend((!exchanged.is_empty()).then(|| format!(" It changes how the build works: {}.", exchanged.join("; "))));
    if let Some(plain) = &without_given {
        let figure = |name: &str| {
            format!("{name} {} to {}", number(plain.revision.stat(name)), number(optimum.change.after.stat(name)))
        };
        answer += &format!(" From the build without the `given` changes: {}, {}.", figure(DPS), figure(EHP));
    }
    answer.extend((!plan.unmet.is_empty()).then(|| format!(" Not met: {}.", plan.unmet.join("; "))));
    if optimum.best.is_some() {
        answer += if args.apply { " It is applied." } else { " This is a preview: the build is unchanged." };
    }
    answer += if is_exhausted { "" } else { " Call again to go on from here." };
    if args.apply {
        keep(context, &build, &optimum, "optimize_build", Vec::new()).await?;
    }
    // A plan that is cut short cannot be followed. Lean text has no edits, so it stays small.
    context.allow_any_size();
    Ok(plan.reply(answer, Optimised { steps, exchanged, safer, bolder }, false))
}

args!(CreateArgs {
    /// The gem that deals the damage.
    skill: String,
    /// Default: the best.
    ascendancy: Option<String>,
    /// Default: 90.
    level: Option<u32>,
    /// Default: balanced.
    goal: Option<crate::judge::Goal>,
    /// Default: modest.
    grade: Option<Grade>,
    /// Uniques, gems, passives to have.
    #[serde(default)]
    keep: Vec<String>,
    /// Varies the search.
    #[schemars(extend("x-unlisted" = true))]
    seed: Option<u32>,
}, game, seconds(40));

#[derive(Serialize)]
pub struct NewBuild {
    answer: String,
    grade: Grade,
    links: Vec<String>,
    gear: Vec<String>,
    passives: Vec<String>,
    /// What PoB has no number for in how this skill is played.
    unmeasured: Vec<String>,
    notes: Vec<String>,
    #[serde(flatten)]
    summary: BuildSummary,
}

pub async fn create_build(context: &Context, args: CreateArgs) -> Result<NewBuild> {
    let (seconds, level) = (args.seconds(), args.level.unwrap_or(creation::USUAL_LEVEL));
    let blank = crate::tools::edit::blank(context, args.game, None, args.ascendancy.as_deref(), Some(level)).await?;
    let study = study_of(context, blank, seconds).await?;
    let usual = if study.revision.summary.stage.act.is_some() { Grade::Campaign } else { Grade::Modest };
    let means = Purse::of(args.grade).means(context, &study, &GOODS, Usual::Fixed(usual)).await?;
    let (seed, threads) = (args.seed.unwrap_or(0), context.app.settings.workers);
    let CreateArgs { skill, keep, goal, .. } = args;
    let (grips, areas, excluded) = Default::default();
    let concept = Concept { skill, keep, grips, goal, means: means.clone(), areas, excluded, seed, threads };
    let Created { draft: Draft { revision, profile, .. }, reason, short } = creation::create(&study, concept).await?;

    let mut notes = Vec::from_iter((!short.is_empty()).then(|| format!("Not reached: {}.", short.join("; "))));
    let (immune, exposed): (Vec<_>, Vec<_>) =
        AFFLICTIONS.into_iter().partition(|name| revision.stat(&format!("{name}AvoidChance")) >= 100.0);
    let listed = |names: Vec<&str>| if names.is_empty() { "none".into() } else { names.join(", ").to_lowercase() };
    notes.push(format!("With its flasks up it avoids: {}. Still open: {}.", listed(immune), listed(exposed)));
    let (degeneration, net) = (revision.stat("TotalBuildDegen"), number(revision.stat("TotalNetRegen")));
    let sustained =
        || format!("After its own degeneration of {} a second, it regenerates {net}.", number(degeneration));
    notes.extend((degeneration > 0.0).then(sustained));
    let landmarks = profile.nodes.iter().filter(|node| ["Ascendancy", "Keystone"].contains(&node.kind.as_str()));
    let passives = landmarks.map(|node| node.name.clone()).collect();
    let (links, gear) = (words::links(&profile), words::gear(&profile));
    let unmeasured = study.workspace.read(&revision, bridge::character::uncalculated_lines(), &study.job).await?;

    let (summary, game) = (&revision.summary, revision.game);
    let mut answer = format!(
        "A {} for {}, in {game}: DPS {}, effective hit pool {}.{}",
        summary.character(),
        summary.main_skill.label(),
        number(revision.stat(DPS)),
        number(revision.stat(EHP)),
        reason.map(|reason| format!(" {reason}")).unwrap_or_default()
    );
    answer += " optimize_build takes it further.";
    notes.extend(means.notes.iter().cloned());
    let build = context.workspace().open(revision, Origin::Made("create_build".into()), &context.job).await?;
    let summary = BuildSummary::under(&mut answer, &build);
    Ok(NewBuild { answer, grade: means.grade, links, gear, passives, unmeasured, notes, summary })
}
