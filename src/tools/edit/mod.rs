//! Trying, keeping and undoing changes, and starting a build from nothing.

pub(super) mod report;

use std::sync::Arc;

use serde::Serialize;

use self::report::{Outcome, Shown};
use super::advising::with_refunds;
use super::read::BuildArgs;
use super::{BuildSummary, Context, Toolset, toolset};
use crate::bridge;
use crate::judge::anchor;
use crate::model::{Edit, EquipItem, EquipUnique, Error, ErrorKind, Game, Result, Revision, split_metric};
use crate::tree::conversion::ChangedPassive;
use crate::workspace::{Build, Change, Glance, Origin};

const MAX_VARIANTS: usize = 20;
const NOT_KEPT: &str = "A what-if: the build is unchanged.";

pub(super) const TOOLSET: Toolset = toolset! { "edit":
    /// Try named changes: the stats, points and warnings that edits would bring. Keeps nothing. To find changes, use a
    /// rank_ tool.
    "What if" self::compare_changes(CompareArgs): Reads, core;
    /// Keep edits or a proposal, all or none, and report the stat changes. Names work wherever ids do. To preview, use
    /// compare_changes.
    "Apply changes" self::apply_changes(ApplyArgs): EditsBuild, core;
    /// Take back the last kept change, an optimiser's too. Repeat to go further back.
    "Undo" self::undo_last_change(BuildArgs): EditsBuild, core;
    /// Open an empty character, to fill by hand with apply_changes. For a finished one, use create_build.
    "Empty build" self::new_build(NewArgs): Opens, core;
};

args!(CompareArgs {
    /// As for apply_changes.
    #[schemars(extend("x-aliases" = ["changes"]))]
    edits: Option<Vec<Edit>>,
    /// An id, instead of edits.
    proposal: Option<String>,
    /// Alternatives, instead of edits.
    variants: Option<Vec<Variant>>,
    /// Default: the main ones.
    stats: Option<Vec<String>>,
    /// Edits for both sides.
    #[serde(default)]
    given: Vec<Edit>,
}, build);

args!(Variant {
    /// Its name.
    #[schemars(extend("x-aliases" = ["name"]))]
    label: Option<String>,
    /// Its edits.
    edits: Option<Vec<Edit>>,
    /// Or an id.
    proposal: Option<String>,
});

#[derive(Serialize)]
struct Report {
    answer: String,
    #[serde(flatten)]
    outcome: Option<Outcome>,
    /// By a conversion of the tree.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    changed_passives: Vec<ChangedPassive>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    variants: Vec<Alternative>,
    /// Asked for, but not among PoB's numbers for this build.
    unmeasured: Vec<String>,
    given: Option<String>,
    basis: String,
    /// Of a what-if, so that its proposal can be applied.
    edits: Option<Vec<Edit>>,
}

#[derive(Serialize)]
struct Alternative {
    label: String,
    #[serde(flatten)]
    outcome: Outcome,
    edits: Vec<Edit>,
}

impl Alternative {
    fn of_each(tried: Vec<(String, Glance, Vec<Edit>)>, shown: &Shown) -> Vec<Self> {
        tried
            .into_iter()
            .map(|(label, change, edits)| Self { label, outcome: Outcome::of(&change, shown), edits })
            .collect()
    }
}

impl Report {
    fn of(answer: String, change: &Glance, shown: Shown) -> Self {
        Self {
            answer,
            outcome: Some(Outcome::of(change, &shown)),
            changed_passives: Vec::new(),
            variants: Vec::new(),
            unmeasured: shown.unmeasured,
            given: None,
            basis: change.after.basis(),
            edits: None,
        }
    }
}

/// A proposal's edits, followed by any others, to be made after the edits `given`.
async fn gather(
    context: &Context,
    build: &Build,
    given: &[Edit],
    proposal: Option<&str>,
    edits: Option<Vec<Edit>>,
) -> Result<Vec<Edit>> {
    if proposal.is_none() && edits.is_none() {
        refuse!("Give `edits`, or the id of a `proposal`.");
    }
    let proposed = match proposal {
        Some(id) => context.app.proposals.get(id)?.edits_for(context, build, given).await?,
        None => Vec::new(),
    };
    Ok([proposed, edits.unwrap_or_default()].concat())
}

/// A ring that is tried alone, with no slot named, is tried in place of each worn one.
async fn in_other_slots(context: &Context, build: &Arc<Revision>, edits: &[Edit]) -> Result<Vec<(String, Vec<Edit>)>> {
    let [edit @ (Edit::EquipItem(EquipItem { slot: None, .. }) | Edit::EquipUnique(EquipUnique { slot: None, .. }))] =
        edits
    else {
        return Ok(Vec::new());
    };
    let moved = |name: String| {
        let mut edit = edit.clone();
        if let Edit::EquipItem(EquipItem { slot, .. }) | Edit::EquipUnique(EquipUnique { slot, .. }) = &mut edit {
            *slot = Some(name.clone());
        }
        (name, vec![edit])
    };
    Ok(context
        .workspace()
        .read(build, bridge::gear::other_places(edit), &context.job)
        .await?
        .into_iter()
        .map(moved)
        .collect())
}

fn within(place: &str) -> impl FnOnce(Error) -> Error {
    move |error| Error::new(error.kind, format!("In {place}: {}", error.message))
}

async fn compare_changes(context: &Context, args: CompareArgs) -> Result<Report> {
    let (workspace, job) = (context.workspace(), &context.job);
    let build = context.build_or_that_of(args.build, args.proposal.as_deref())?;
    let variants = args.variants.unwrap_or_default();
    if variants.len() > MAX_VARIANTS {
        refuse!("One call compares at most {MAX_VARIANTS} variants.");
    } else if !variants.is_empty() && (args.proposal.is_some() || args.edits.iter().flatten().next().is_some()) {
        refuse!("Give `variants` or `edits`, not both. Edits for every variant go in `given`.");
    }
    let assumed = with_refunds(context, &build.revision, args.given.clone()).await?.0;
    let baseline = workspace.preview(&build.revision, &assumed, job).await.map_err(within("`given`"))?;
    let given = (!args.given.is_empty()).then(|| baseline.notes.join(" "));
    let names_a_skill = |names: &String| {
        names.split(',').any(|name| baseline.after.metric_name(name.trim()).ok().and_then(split_metric).is_some())
    };
    let try_out = async |edits: &[Edit]| match args.stats.iter().flatten().any(names_a_skill) {
        true => workspace.preview(&baseline.after, edits, job).await.map(|change| Glance::from(&change)),
        false => workspace.glance(&baseline.after, edits, job).await,
    };

    if variants.is_empty() {
        let edits = gather(context, &build, &args.given, args.proposal.as_deref(), args.edits).await?;
        let (edits, changed_passives) = with_refunds(context, &baseline.after, edits).await?;
        let change = try_out(&edits).await?;
        context.reports_on(&change.after);
        let mut elsewhere = Vec::new();
        for (slot, edits) in in_other_slots(context, &baseline.after, &edits).await? {
            elsewhere.push((slot, try_out(&edits).await?, edits));
        }
        let all: Vec<_> = [&change].into_iter().chain(elsewhere.iter().map(|(_, change, _)| change)).collect();
        let shown = Shown::new(args.stats.as_deref(), &all)?;
        let others =
            elsewhere.iter().map(|(slot, change, _)| format!("In {slot} instead: {} ", report::headline(change)));
        let answer = format!("{} {}{NOT_KEPT}", report::headline(&change), others.collect::<String>());
        let variants = Alternative::of_each(elsewhere, &shown);
        return Ok(Report {
            given,
            changed_passives,
            variants,
            edits: Some(edits),
            ..Report::of(answer, &change, shown)
        });
    }

    let (total, mut tried) = (variants.len(), Vec::new());
    for (index, variant) in variants.into_iter().enumerate() {
        job.report("Comparing variants", index as u64, total as u64);
        let label = variant.label.or(variant.proposal.clone()).unwrap_or_else(|| (index + 1).to_string());
        let place = format!("variant {label:?}");
        let edits = gather(context, &build, &args.given, variant.proposal.as_deref(), variant.edits)
            .await
            .map_err(within(&place))?;
        let edits = with_refunds(context, &baseline.after, edits).await?.0;
        let change = try_out(&edits).await.map_err(within(&place))?;
        tried.push((label, change, edits));
    }
    let shown = Shown::new(args.stats.as_deref(), &tried.iter().map(|(_, change, _)| change).collect::<Vec<_>>())?;
    let headlines = tried.iter().map(|(label, change, _)| format!("{label}: {} ", report::headline(change)));
    let answer = headlines.collect::<String>() + NOT_KEPT;
    let variants = Alternative::of_each(tried, &shown);
    let basis = baseline.after.basis();
    context.reports_on(&baseline.after);
    Ok(Report {
        answer,
        outcome: None,
        changed_passives: Vec::new(),
        variants,
        unmeasured: shown.unmeasured,
        given,
        basis,
        edits: None,
    })
}

args!(ApplyArgs {
    /// Each is {"op": NAME, ...}, one of:
    #[schemars(extend("x-list-operations" = true, "x-aliases" = ["changes"]))]
    edits: Option<Vec<Edit>>,
    /// An id, instead of edits.
    proposal: Option<String>,
    /// Only these of its steps, from 1.
    steps: Option<Vec<usize>>,
    /// Default: the main ones.
    stats: Option<Vec<String>>,
}, build);

async fn apply_changes(context: &Context, args: ApplyArgs) -> Result<Report> {
    let build = context.build_or_that_of(args.build, args.proposal.as_deref())?;
    let proposal = args.proposal.as_deref().map(|id| context.app.proposals.get(id)).transpose()?;
    let edits = match (&proposal, &args.steps) {
        (Some(proposal), Some(steps)) => {
            [proposal.edits_of_steps(context, &build, steps).await?, args.edits.unwrap_or_default()].concat()
        }
        (None, Some(_)) => refuse!("`steps` needs the `proposal` that they are of."),
        (_, None) => gather(context, &build, &[], args.proposal.as_deref(), args.edits).await?,
    };
    if edits.is_empty() {
        refuse!("`{}` is empty.", if args.steps.is_some() { "steps" } else { "edits" });
    }
    let label = report::label(&edits);
    let (edits, changed_passives) = with_refunds(context, &build.revision, edits).await?;
    let accept = |now: &Build, change: &Change| {
        if proposal.is_some() && now.revision.id != build.revision.id {
            refuse!("Another call changed the build in the meantime. Run this one again.");
        }
        let waives = proposal.iter().filter(|one| one.step != now.step().id).find_map(|one| one.waives.as_ref());
        let verdict = || anchor::verdict(&now.step().anchor, &change.before, &change.after);
        let harm = waives.map(|waives| verdict().apart_from(waives).breaks());
        match harm.filter(|harm| !harm.is_empty()) {
            Some(harm) => refuse!(
                "The build has changed since that proposal, and it would now do harm: {}. Run the tool that made it again.",
                harm.join("; ")
            ),
            None => Shown::new(args.stats.as_deref(), &[&change.into()]),
        }
    };
    let (workspace, job) = (context.workspace(), &context.job);
    let advised = context.app.proposals.advised(&edits, workspace.shared()).await;
    let (change, shown) = workspace.apply(&build, &edits, &advised, &label, accept, job).await?;
    if let Some(proposal) = &proposal {
        context.app.proposals.note_applied(
            &build.latest(),
            proposal,
            args.steps.unwrap_or_else(|| proposal.own_steps()),
        );
    }
    let change = Glance::from(&change);
    let answer = format!("Applied {label}.{}{}", report::upheavals(&change), report::first_warning(&change));
    Ok(Report { changed_passives, ..Report::of(answer, &change, shown) })
}

async fn undo_last_change(context: &Context, args: BuildArgs) -> Result<Report> {
    let mut change = Glance::from(&context.workspace().undo(&context.build(&args.build)?, &context.job).await?);
    let answer = format!("Undid {}.{}", change.notes.remove(0), report::upheavals(&change));
    let shown = Shown::new(None, &[&change])?;
    Ok(Report::of(answer, &change, shown))
}

args!(NewArgs {
    /// Default: the last build's or the class's.
    game: Option<Game>,
    /// Implies its class.
    ascendancy: Option<String>,
    /// Such as Witch.
    #[schemars(extend("x-aliases" = ["class_name"]))]
    class: Option<String>,
    /// Default: by the points.
    level: Option<u32>,
});

async fn new_build(context: &Context, args: NewArgs) -> Result<BuildSummary> {
    let revision = blank(context, args.game, args.class.as_deref(), args.ascendancy.as_deref(), args.level).await?;
    Ok(BuildSummary::of(&context.workspace().open(revision, Origin::Made("new_build".into()), &context.job).await?))
}

/// A character with nothing yet. Without a game, it is of the last build's, or else of the one that has its class.
pub(super) async fn blank(
    context: &Context,
    asked: Option<Game>,
    class: Option<&str>,
    ascendancy: Option<&str>,
    level: Option<u32>,
) -> Result<Arc<Revision>> {
    let workspace = context.workspace();
    let create = |game| {
        workspace.make_revision(game, move |id| bridge::session::create(class, ascendancy, level, id), &context.job)
    };
    let game = context.game(asked);
    let mut made = create(game).await;
    // Only a game that is at hand: a misspelt class should not start a download.
    if let Err(error) = &made
        && error.kind == ErrorKind::Input
        && asked.is_none()
        && let Some(other) = Game::ALL.into_iter().find(|&other| other != game)
        && workspace.engines.installer.find(other).found.is_some()
    {
        made = create(other).await.or(made);
    }
    Ok(made?.0)
}
