//! `compare_builds`.

use std::collections::BTreeSet;
use std::sync::Arc;

use futures::future::try_join;
use serde::Serialize;

use crate::bridge;
use crate::evaluate::Study;
use crate::judge::{Aim, Playstyle};
use crate::model::profile::Gem;
use crate::model::{DPS, Edit, HEADLINES, Profile, Result, Revision, SetName, change_percent, number, signed_percent};
use crate::review::closing::Closing;
use crate::review::comparison::{Pair, shown};
use crate::search::{Ranking, Request, Row};
use crate::tools::Context;
use crate::tools::advising::{describe, rows, study};
use crate::workspace::source;

/// From this factor on, `DPS` alone would give a wrong idea of a build's damage.
const PLAYED_APART: f64 = 1.5;
const NODE_KINDS: [(&str, &str); 4] =
    [("Ascendancy", "ascendancy"), ("Keystone", "keystones"), ("Notable", "notables"), ("Mastery", "masteries")];

args!(Args {
    /// A handle, a loadout's name, or what load_build takes.
    #[schemars(extend("x-file" = true, "x-pasted" = "build"))]
    other: String,
    /// Measure each difference, and order the steps that close the gap.
    rank: Option<bool>,
}, build, given, objective, limit(8), seconds(40));

#[derive(Serialize)]
pub struct Comparison {
    answer: String,
    #[serde(flatten)]
    closing: Option<Closing>,
    #[serde(flatten)]
    ranking: Option<Ranking>,
    /// Several differences at once.
    together: Vec<Row>,
    stats: Vec<StatRow>,
    differences: Vec<Difference>,
    basis: String,
}

#[derive(Serialize)]
struct StatRow {
    stat: &'static str,
    this: f64,
    other: f64,
    difference_percent: Option<f64>,
}

#[derive(Serialize)]
struct Difference {
    area: &'static str,
    what: String,
    this: String,
    other: String,
}

async fn find_other(context: &Context, this: &Arc<Revision>, name: &str) -> Result<Arc<Revision>> {
    let (workspace, job) = (context.workspace(), &context.job);
    let is_named = |loadout: &String| loadout.trim_end_matches(" (active)").eq_ignore_ascii_case(name.trim());
    let not_a_handle = match context.other_build(Some(name)) {
        Ok(build) => return Ok(build.revision),
        Err(error) => error,
    };
    if this.summary.loadouts.iter().any(is_named) {
        let switch = Edit::SwitchLoadout(SetName { name: name.into() });
        return Ok(workspace.preview(this, &[switch], job).await?.after);
    }
    match source::read(name, context.files(), &context.app.client, job).await {
        Ok((document, _)) => workspace.calculate(&document, job).await,
        // Too short for a code, and nothing like a link or a file.
        Err(_) if name.len() < 80 && !name.contains(['/', '\\', '.']) => Err(match &this.summary.loadouts[..] {
            [] => not_a_handle,
            loadouts => not_a_handle.and(&format!("Loadouts: {}.", loadouts.join("; "))),
        }),
        Err(error) => Err(error),
    }
}

fn differences(pair: &Pair, this: &Revision) -> Vec<Difference> {
    let Pair { mine, theirs, other } = *pair;
    let mut rows = Vec::new();
    let mut add = |area, what: &str, this: String, other: String| {
        rows.extend((this != other).then(|| Difference { area, what: what.into(), this, other }));
    };
    let character = |revision: &Revision| {
        let summary = &revision.summary;
        format!("level {} {}", summary.level, summary.ascendancy.as_ref().unwrap_or(&summary.class))
    };
    add("character", "class", character(this), character(other));
    add("character", "main skill", this.summary.main_skill.label(), other.summary.main_skill.label());

    let only = |own: BTreeSet<String>, rest: BTreeSet<String>| {
        [own.difference(&rest), rest.difference(&own)].map(|names| names.cloned().collect::<Vec<_>>().join("; "))
    };
    for (kind, label) in NODE_KINDS {
        let names =
            |of: &Profile| of.nodes.iter().filter(|node| node.kind == kind).map(|node| node.name.clone()).collect();
        let [this, other] = only(names(mine), names(theirs));
        add("tree", label, this, other);
    }

    let skills = |of: &Profile| of.groups.iter().flat_map(|group| group.skills()).map(|gem| gem.name.clone()).collect();
    let (own_skills, other_skills): (BTreeSet<_>, BTreeSet<_>) = (skills(mine), skills(theirs));
    let mut seen = BTreeSet::new();
    for skill in &own_skills {
        let Some((own, rest)) = mine.group_with(skill).zip(theirs.group_with(skill)) else { continue };
        let with_supports = seen.insert((own.index, rest.index));
        let counts = |gem: &&Gem| gem.name == *skill || (gem.support && with_supports);
        let [own, rest] = [own, rest].map(|group| group.gems.iter().filter(counts).map(Gem::label).collect());
        let [this, other] = only(own, rest);
        add("gems", skill, this, other);
    }
    let [this, other] = only(own_skills, other_skills);
    add("gems", "other skills", this, other);

    let slots: indexmap::IndexSet<_> =
        mine.gear.iter().chain(&theirs.gear).filter(|w| w.socket.is_none()).map(|w| &w.slot).collect();
    for slot in slots {
        let [own, rest] = [mine, theirs].map(|profile| profile.item_in(slot));
        let [this, mut other] = [own, rest].map(|item| item.map(|item| item.name.clone()).unwrap_or_default());
        if this == other && own.map(|item| &item.text) != rest.map(|item| &item.text) {
            other += " (other mods)";
        }
        add("gear", slot, this, other);
    }
    let jewels = |of: &Profile| {
        of.gear.iter().filter(|w| w.socket.is_some()).flat_map(|w| &w.item).map(|i| i.name.clone()).collect()
    };
    let [this, other] = only(jewels(mine), jewels(theirs));
    add("gear", "jewels", this, other);

    let settings = |of: &Profile| {
        let values = of.config.iter().map(|setting| format!("{}={}", setting.key, shown(Some(&setting.value))));
        values.map(|text| text.trim_end_matches("=true").to_owned()).chain(of.custom_mods.clone()).collect()
    };
    let [this, other] = only(settings(mine), settings(theirs));
    add("config", "values", this, other);
    rows
}

/// The other build, configured with the enemy of the one that is studied, and the profiles of both. Each build is read
/// in one go, as an engine holds one at a time.
async fn with_enemy_of(study: &Study<'_>, other: &Arc<Revision>) -> Result<(Arc<Revision>, [Profile; 2])> {
    let (workspace, job) = (study.workspace, &study.job);
    let profile = async |build: &Arc<Revision>| workspace.read(build, bridge::character::profile(), job).await;
    let (has, theirs) = (workspace.read(other, bridge::build::enemy_options(), job).await?, profile(other).await?);
    let (wanted, mine) = (study.read(bridge::build::enemy_options()).await?, profile(&study.revision).await?);
    let edits: Vec<_> = wanted.into_iter().filter(|option| !has.contains(option)).map(Edit::SetConfig).collect();
    let other = workspace.preview(other, &edits, job).await?.after;
    let theirs = if edits.is_empty() { theirs } else { profile(&other).await? };
    Ok((other, [mine, theirs]))
}

pub async fn compare_builds(context: &Context, args: Args) -> Result<Comparison> {
    let other = find_other(context, &context.build(&args.build)?.revision, &args.other).await?;
    let study = study(context, &args.build, &args.given, args.seconds()).await?;
    let this = &study.revision;
    if other.game != this.game {
        refuse!("One build is for Path of Exile 1 and the other for 2, so they cannot be compared.");
    }
    let other = study.workspace.preview(&other, &args.given, &study.job).await?.after;
    let (other, [mine, theirs]) = with_enemy_of(&study, &other).await?;
    let other = study.workspace.facing_enemy_of(&other, this, &study.job).await?;
    let pair = Pair { mine: &mine, theirs: &theirs, other: &other };

    let aim = args.objective(Aim::default());
    let aim = if aim.is_default() { Aim { metric: Some(DPS.into()), ..aim } } else { aim };
    let request = Request::new(&study, &aim, rows(args.limit())?).await?;
    let metric = request.judge.shown();
    let gap = change_percent(this.stat(metric), other.stat(metric)).map(|gap| format!(" ({})", signed_percent(gap)));
    let (own, rest) = (number(this.stat(metric)), number(other.stat(metric)));
    let mut answer = format!("{metric} is {own} here and {rest} in the other build{}.", gap.unwrap_or_default());
    let played = [this, &other].map(|build| Playstyle::of(build).damage.iter().map(|one| one.total()).sum::<f64>());
    if metric == DPS && (played[0] > PLAYED_APART * this.stat(DPS) || played[1] > PLAYED_APART * other.stat(DPS)) {
        let [own, rest] = played.map(number);
        answer += &format!(" All damage skills as they are played come to {own} and {rest}.");
    }
    let (mut closing, mut ranking, mut together) = (None, None, Vec::new());
    if args.rank == Some(true) {
        // Each has long stretches in which it needs only one engine.
        let (found, order) =
            try_join(pair.rank(&study, &request), pair.close(&study, &request.judge, request.limit)).await?;
        answer += &match found.0.results.first() {
            Some(row) => format!(" The largest single difference is {}", describe(row, &request.judge)),
            None => " No single difference gains anything on this build.".into(),
        };
        answer.extend(order.steps.first().map(|first| {
            format!(
                " To close the gap, follow `steps` in order: first {} ({}).",
                first.step,
                signed_percent(first.gain_percent)
            )
        }));
        (closing, ranking, together) = (Some(order), Some(found.0), found.1);
    }

    let row = |stat| {
        let (this, other) = (this.stat(stat), other.stat(stat));
        StatRow { stat, this, other, difference_percent: change_percent(this, other) }
    };
    let differs = |row: &StatRow| row.stat == DPS || (row.this - row.other).abs() > 1e-9 * row.this.abs();
    let basis = match (this.basis(), other.basis()) {
        (own, rest) if own == rest => own,
        (own, rest) => format!("This build: {own} The other: {rest}"),
    };
    let stats = HEADLINES.into_iter().map(row).filter(differs).collect();
    Ok(Comparison { answer, closing, ranking, together, stats, differences: differences(&pair, this), basis })
}
