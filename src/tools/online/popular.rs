//! What the builds of a source use, and opening one of them. A source is a folder, or poe.ninja's ladder.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::PathBuf;

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::folder;
use super::folder::Saved;
use crate::bridge;
use crate::bridge::online::PassiveNames;
use crate::model::names::fold;
use crate::model::paths::{Files, unwrap_pasted};
use crate::model::{Error, Game, Result, names};
use crate::online::census::Profile;
use crate::online::ladder::{Filter, Ladder};
use crate::online::share::Link;
use crate::tools::{BuildSummary, Context};
use crate::workspace::{Origin, source};

const DEFAULT_LIMIT: usize = 8;
/// The result's lists, each with poe.ninja's names for it.
const LISTS: [(&str, &[&str]); 7] = [
    ("ascendancies", &["class"]),
    ("main_skills", &["skills"]),
    ("keystones", &["keypassives"]),
    ("uniques", &["items"]),
    ("anoints", &["anointed"]),
    ("masteries", &["masteries"]),
    ("gems", &["allgems", "allskills"]),
];

args!(PopularArgs {
    /// A folder of builds, codes or character JSON (default: PoB's Builds), or `poe.ninja` where permitted.
    #[schemars(extend("x-file" = true))]
    source: Option<String>,
    /// Only this ascendancy.
    ascendancy: Option<String>,
    /// Only this main skill.
    skill: Option<String>,
    /// For poe.ninja.
    league: Option<String>,
    /// Rows in each list; default 8.
    limit: Option<usize>,
}, game);

args!(LadderArgs {
    /// As for popular_builds.
    #[schemars(extend("x-file" = true))]
    source: Option<String>,
    /// Only this ascendancy.
    ascendancy: Option<String>,
    /// Only this main skill.
    skill: Option<String>,
    /// For poe.ninja.
    league: Option<String>,
    /// Default: top.
    #[schemars(extend("x-aliases" = ["mode"]))]
    pick: Option<Pick>,
    /// From 1.
    rank: Option<usize>,
    /// The character's or file's name.
    name: Option<String>,
    /// What ranks go by; default level.
    sort: Option<Sort>,
}, game);

#[derive(Clone, Copy, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Pick {
    Top,
    Random,
}

#[derive(Clone, Copy, Default, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Sort {
    #[default]
    Level,
    Dps,
    Ehp,
}

#[derive(Serialize)]
pub struct Popular {
    answer: String,
    builds: u32,
    #[serde(flatten)]
    lists: IndexMap<&'static str, Vec<Share>>,
    omitted: Option<String>,
    warnings: Vec<String>,
}

#[derive(Serialize)]
struct Share {
    name: String,
    builds: u32,
    percent: f64,
}

#[derive(Serialize)]
pub struct Picked {
    answer: String,
    name: String,
    rank: usize,
    #[serde(flatten)]
    summary: BuildSummary,
}

/// The builds of a folder that pass the filters.
struct Selection {
    place: String,
    game: Game,
    builds: Vec<Saved>,
    warnings: Vec<String>,
}

pub async fn popular_builds(context: &Context, args: PopularArgs) -> Result<Popular> {
    let filter = Filter { ascendancy: args.ascendancy.as_deref(), skill: args.skill.as_deref(), ..Filter::default() };
    let mut popular = match folder_of(context, &args.source, args.game)? {
        Some(folder) => count_folder(context, select(context, folder, args.game, &filter).await?).await,
        None => context.job.unless_cancelled(count_ladder(context, &args, &filter)).await?,
    };
    let rows = args.limit.unwrap_or(DEFAULT_LIMIT).max(1);
    let left_out: Vec<String> = (popular.lists.iter().filter(|(_, list)| list.len() > rows))
        .map(|(name, list)| format!("{} {}", list.len() - rows, name.replace('_', " ")))
        .collect();
    popular.lists.values_mut().for_each(|list| list.truncate(rows));
    popular.omitted = (!left_out.is_empty()).then(|| format!("{}; raise `limit`.", left_out.join(", ")));
    Ok(popular)
}

async fn count_folder(context: &Context, mut selection: Selection) -> Popular {
    let passives = passives(context, selection.game, &mut selection.warnings).await;
    let (keystones, masteries): (HashMap<_, _>, HashMap<_, _>) =
        (passives.keystones.into_iter().collect(), passives.masteries.into_iter().collect());
    let mut counts: [BTreeMap<&String, u32>; LISTS.len()] = Default::default();
    for Saved { profile, .. } in &selection.builds {
        let used: [BTreeSet<&String>; LISTS.len()] = [
            [&profile.ascendancy].into(),
            profile.main_skill.iter().collect(),
            profile.nodes.iter().filter_map(|id| keystones.get(id)).collect(),
            profile.uniques.iter().collect(),
            profile.anoints.iter().collect(),
            profile.mastery_effects.iter().filter_map(|id| masteries.get(id)).collect(),
            profile.gems.iter().collect(),
        ];
        for (counts, used) in counts.iter_mut().zip(used) {
            used.into_iter().for_each(|name| *counts.entry(name).or_default() += 1);
        }
    }
    let total = selection.builds.len() as u32;
    let owned =
        |counts: BTreeMap<&String, u32>| counts.into_iter().map(|(name, count)| (name.clone(), count)).collect();
    let lists = LISTS.iter().zip(counts).map(|((name, _), counts)| (*name, shares(owned(counts), total))).collect();
    let answer = format!("What {total} {} builds in {} use.", selection.game, selection.place);
    Popular { answer, builds: total, lists, omitted: None, warnings: selection.warnings }
}

async fn count_ladder(context: &Context, args: &PopularArgs, filter: &Filter<'_>) -> Result<Popular> {
    let mut ladder = open_ladder(context, args.game, &args.league).await?;
    let search = ladder.search(filter).await?;
    let mut lists = IndexMap::new();
    for (name, dimensions) in LISTS {
        let mut counts = Vec::new();
        for dimension in dimensions {
            counts.extend(ladder.counts(&search, dimension).await?);
        }
        // The site counts groups such as "Rare Ring" among the items.
        counts.retain(|(item, _)| {
            name != "uniques" || !["Rare ", "Magic ", "Normal "].iter().any(|group| item.starts_with(group))
        });
        lists.insert(name, shares(counts, search.total()));
    }
    let answer = format!(
        "What {} characters on poe.ninja's {} ladder use. It counts ascendancy notables among the keystones.",
        search.total(),
        ladder.league()
    );
    Ok(Popular {
        answer,
        builds: search.total(),
        lists,
        omitted: None,
        warnings: ladder.freshness.warning().into_iter().collect(),
    })
}

fn shares(mut counts: Vec<(String, u32)>, total: u32) -> Vec<Share> {
    counts.sort_by(|a, b| b.1.cmp(&a.1).then_with(|| a.0.cmp(&b.0)));
    let share = |(name, builds)| Share { name, builds, percent: 100.0 * f64::from(builds) / f64::from(total.max(1)) };
    counts.into_iter().map(share).collect()
}

async fn passives(context: &Context, game: Game, warnings: &mut Vec<String>) -> PassiveNames {
    let named = context.workspace().engines.call(game, bridge::online::passive_names(), &context.job).await;
    named
        .inspect_err(|error| warnings.push(format!("Keystones and masteries are not counted. {error}")))
        .unwrap_or_default()
}

pub async fn load_ladder_build(context: &Context, args: LadderArgs) -> Result<Picked> {
    if [args.pick.is_some(), args.rank.is_some(), args.name.is_some()].iter().filter(|given| **given).count() > 1 {
        refuse!("Give only one of `pick`, `rank` and `name`.");
    }
    let (sort, workspace, job) = (args.sort.unwrap_or_default(), context.workspace(), &context.job);
    let (column, order) = match sort {
        Sort::Level => (None, "level"),
        Sort::Dps => (Some("dps"), "DPS"),
        Sort::Ehp => (Some("ehp"), "effective hit pool"),
    };
    let filter = Filter {
        ascendancy: args.ascendancy.as_deref(),
        skill: args.skill.as_deref(),
        name: args.name.as_deref(),
        sort: column,
    };

    let (build, name, index, among) = if let Some(folder) = folder_of(context, &args.source, args.game)? {
        let Selection { place, mut builds, .. } = select(context, folder, args.game, &filter).await?;
        let key = |Profile { level, dps, ehp, .. }: &Profile| match sort {
            Sort::Level => (f64::from(*level), dps.unwrap_or(0.0)),
            Sort::Dps => (dps.unwrap_or(0.0), 0.0),
            Sort::Ehp => (ehp.unwrap_or(0.0), 0.0),
        };
        builds.sort_by(|a, b| key(&b.profile).partial_cmp(&key(&a.profile)).unwrap_or(std::cmp::Ordering::Equal));
        let index = choose(&args, &builds.iter().map(|saved| saved.name.as_str()).collect::<Vec<_>>())?;
        let Saved { path, name, .. } = &builds[index];
        let build = workspace.load(&path.to_string_lossy(), job).await;
        let build =
            build.map_err(|error| Error { message: format!("{name}, rank {}: {error}", index + 1), ..error })?;
        (build, name.clone(), index, format!("{} in {place} by saved {order}", builds.len()))
    } else {
        let fetched = async {
            let mut ladder = open_ladder(context, args.game, &args.league).await?;
            let mut rows = ladder.search(&filter).await?.rows();
            let index = choose(&args, &rows.iter().map(|row| row.name.as_str()).collect::<Vec<_>>())?;
            let among =
                format!("the first {} that match on poe.ninja's {} ladder by {order}", rows.len(), ladder.league());
            Ok((ladder.code(&rows[index]).await?, rows.swap_remove(index).name, index, among))
        };
        let (code, name, index, among) = job.unless_cancelled(fetched).await?;
        let revision = workspace.calculate(&source::from_text(&code, "poe.ninja's reply")?, job).await?;
        (workspace.open(revision, Origin::Made(format!("{name} from poe.ninja")), job).await?, name, index, among)
    };
    let rank = index + 1;
    let mut answer = format!("Opened {name}, rank {rank} of {among}.");
    let summary = BuildSummary::under(&mut answer, &build);
    Ok(Picked { answer, name, rank, summary })
}

/// The index of the build that the arguments ask for.
fn choose(args: &LadderArgs, names: &[&str]) -> Result<usize> {
    if names.is_empty() {
        refuse!("No build matches. Loosen the filters, or check the name.");
    }
    let Some(wanted) = &args.name else {
        let count = names.len();
        return match args.rank {
            None if args.pick == Some(Pick::Random) => Ok(rand::random_range(0..count)),
            None => Ok(0),
            Some(rank) if (1..=count).contains(&rank) => Ok(rank - 1),
            Some(rank) => Err(Error::input(format!("There is no rank {rank}. Ranks go from 1 to {count}."))),
        };
    };
    let folded = fold(wanted.trim_end_matches(".xml").trim_end_matches(".txt").trim_end_matches(".json"));
    let tests: [&dyn Fn(&str) -> bool; 3] = [
        &|name| fold(name) == folded,
        &|name| name.rsplit('/').next().is_some_and(|file| fold(file) == folded),
        &|name| fold(name).contains(&folded),
    ];
    let matching =
        |test: &dyn Fn(&str) -> bool| (0..names.len()).filter(|&index| test(names[index])).collect::<Vec<_>>();
    match tests.into_iter().map(matching).find(|found| !found.is_empty()).as_deref() {
        Some(&[index]) => Ok(index),
        Some(several) => {
            let listed: Vec<String> =
                several.iter().take(8).map(|&index| format!("{} (rank {})", names[index], index + 1)).collect();
            refuse!("{} builds match {wanted:?}, such as {}. Give one.", several.len(), listed.join(", "))
        }
        None => Err(Error::input(format!("No build is named {wanted:?}.{}", names::suggest_or_list(wanted, names)))),
    }
}

async fn open_ladder(context: &Context, game: Option<Game>, league: &Option<String>) -> Result<Ladder> {
    let app = &context.app;
    Ladder::open(&app.client, context.game(game), super::league(context, league)).await
}

/// The folder that `source` names, or `None` for poe.ninja.
fn folder_of(context: &Context, source: &Option<String>, game: Option<Game>) -> Result<Option<PathBuf>> {
    let Some(source) = source.as_deref().map(unwrap_pasted).filter(|source| !source.is_empty()) else {
        if context.files() == Files::Closed {
            refuse!("The Builds folder is off over HTTP. Give poe.ninja as `source`.");
        }
        let pobs = || context.workspace().engines.installer.find(context.game(game)).builds_dir();
        let folder = context.app.settings.builds_path.clone().or_else(pobs).filter(|folder| folder.is_dir());
        let none =
            || Error::input("No Builds folder was found. Give a folder of builds as `source`, or set --builds-path.");
        return folder.map(Some).ok_or_else(none);
    };
    let path = context.files().path(source);
    let names_ninja = ["poeninja", "ninja", "ladder"].contains(&fold(source).as_str());
    match Link::parse(source) {
        _ if path.as_ref().is_ok_and(|path| path.is_dir()) => path.map(Some),
        _ if names_ninja
            || (source.contains("poe.ninja") && !source.contains("/character") && !source.contains("/pob/")) =>
        {
            Ok(None)
        }
        Ok(Some(_)) => Err(Error::input("That is a link to one build. Give it to load_build.")),
        result => result.and(path).map(Some),
    }
}

async fn select(context: &Context, root: PathBuf, game: Option<Game>, filter: &Filter<'_>) -> Result<Selection> {
    let (place, job) = (root.display().to_string(), context.job.clone());
    let read = tokio::task::spawn_blocking(move || folder::read(&root, &job)).await;
    let folder::Folder { mut builds, skipped } = read.map_err(|error| Error::internal(error.to_string()))??;

    let has = |game: &Game| builds.iter().any(|saved| saved.profile.game == *game);
    let usual = context.game(game);
    let game = game.or_else(|| [usual].into_iter().chain(Game::ALL).find(has)).unwrap_or(usual);
    let all = builds.len();
    builds.retain(|saved| saved.profile.game == game);
    let mut warnings = Vec::new();
    if builds.is_empty() {
        refuse!("{place} holds no {game} builds, codes or character JSON. Give another `source`.");
    } else if builds.len() < all {
        warnings.push(format!("{} builds of the other game are not counted; `game` chooses.", all - builds.len()));
    }
    if !skipped.is_empty() {
        warnings.push(format!(
            "{} files hold no build, such as {}.",
            skipped.len(),
            skipped[..skipped.len().min(3)].join(", ")
        ));
    }
    keep(&mut builds, "ascendancy", filter.ascendancy, |profile| Some(&profile.ascendancy))?;
    keep(&mut builds, "main skill", filter.skill, |profile| profile.main_skill.as_ref())?;
    Ok(Selection { place, game, builds, warnings })
}

fn keep(
    builds: &mut Vec<Saved>,
    kind: &str,
    wanted: Option<&str>,
    field: fn(&Profile) -> Option<&String>,
) -> Result<()> {
    let Some(wanted) = wanted else { return Ok(()) };
    let known: Vec<&String> = builds.iter().filter_map(|saved| field(&saved.profile)).collect();
    let hint = names::suggest_or_list(wanted, &known);
    builds.retain(|saved| field(&saved.profile).is_some_and(|name| fold(name) == fold(wanted)));
    if builds.is_empty() {
        refuse!("None of those builds has the {kind} {wanted:?}.{hint}");
    }
    Ok(())
}
