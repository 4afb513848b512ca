//! Listing, opening and saving.

use std::cmp::Reverse;
use std::path::{Path, PathBuf};
use std::time::UNIX_EPOCH;

use serde::Serialize;

use super::{home, on_disk, places};
use crate::model::text::timestamp;
use crate::model::{Document, Error, Game, Result, names};
use crate::tools::{App, BuildSummary, Context, limit};
use crate::workspace::folder::{self, Entry, Folder};
use crate::workspace::{Build, Origin, save, source};

const MOST_NAMED: usize = 8;

args!(ListArgs {
    /// Words in the name, class or ascendancy.
    filter: Option<String>,
    /// Default: both.
    game: Option<Game>,
}, limit(30));

#[derive(Serialize)]
pub struct Listing {
    answer: String,
    builds: Vec<Row>,
    omitted: Option<String>,
    /// XML files that hold no whole build.
    unreadable: Vec<String>,
}

#[derive(Serialize)]
struct Row {
    name: String,
    game: Game,
    class: Option<String>,
    ascendancy: Option<String>,
    level: Option<u32>,
    modified: String,
}

pub async fn list_saved_builds(context: &Context, args: ListArgs) -> Result<Listing> {
    on_disk(context, move |_, mut folders| {
        folders.retain(|folder| args.game.is_none_or(|game| folder.serves(game)));
        let mut entries = folders.iter().map(Folder::entries).collect::<Result<Vec<_>>>()?.concat();
        entries.sort_by_cached_key(|entry| (Reverse(entry.modified), entry.name.clone()));
        let filter = args.filter.as_deref().unwrap_or_default().to_lowercase().replace('\\', "/");
        let (mut builds, mut unreadable) = (Vec::new(), Vec::new());
        for Entry { path, name, modified, .. } in entries {
            let Ok(Document { game, saved, .. }) = folder::read(&path) else {
                unreadable.push(name);
                continue;
            };
            let words = [Some(&name), saved.class.as_ref(), saved.ascendancy.as_ref()];
            let text = words.into_iter().flatten().map(|word| word.to_lowercase()).collect::<Vec<_>>().join(" ");
            if args.game.is_none_or(|wanted| wanted == game)
                && filter.split_whitespace().all(|word| text.contains(word))
            {
                let modified = timestamp(modified.duration_since(UNIX_EPOCH).unwrap_or_default().as_millis() as i64);
                let (class, ascendancy, level) = (saved.class, saved.ascendancy, saved.level);
                builds.push(Row { name, game, class, ascendancy, level, modified });
            }
        }
        let count = format!("{} {}", builds.len(), if builds.len() == 1 { "build" } else { "builds" });
        let answer = match &folders[..] {
            [] => return Err(no_folder_for(args.game.unwrap_or(Game::Poe1))),
            folders => format!("{count} in {}.", places(folders)),
        };
        let omitted = limit(&mut builds, args.limit(), "builds");
        let others = limit(&mut unreadable, MOST_NAMED, "").map(|_| "and more".to_owned());
        unreadable.extend(others);
        Ok(Listing { answer, builds, omitted, unreadable })
    })
    .await
}

args!(LoadArgs {
    /// As listed, or a part of it.
    name: String,
    /// If both have that name.
    game: Option<Game>,
});

#[derive(Serialize)]
pub struct Loaded {
    #[serde(flatten)]
    summary: BuildSummary,
    name: String,
}

pub async fn load_saved_build(context: &Context, args: LoadArgs) -> Result<Loaded> {
    let (entry, document) = on_disk(context, move |app, folders| {
        let entry = find(app, &folders, &args)?;
        let named = |error: Error| Error { message: format!("{}: {error}", entry.name), ..error };
        folder::read(&entry.path).map_err(named).map(|document| (entry, document))
    })
    .await?;
    let build = context.workspace().open_document(&document, Origin::File(entry.path), &context.job).await?;
    Ok(Loaded { name: entry.name, summary: BuildSummary::of(&build) })
}

/// The one entry that fits the name best: exactly, in another letter case, without its subfolder, or in part.
fn find(app: &App, folders: &[Folder], args: &LoadArgs) -> Result<Entry> {
    let (mut known, mut fitting) = (Vec::new(), Vec::new());
    for folder in folders {
        let exact = folder.tidy(&args.name, app.settings.files());
        let wanted = exact.to_lowercase();
        for entry in folder.entries()? {
            let name = entry.name.to_lowercase();
            let fits =
                [entry.name == exact, name == wanted, name.ends_with(&format!("/{wanted}")), name.contains(&wanted)];
            let game = || folder::read(&entry.path).map_or(folder.game, |document| Some(document.game));
            match fits.iter().position(|&fits| fits && !wanted.is_empty()) {
                Some(rank) if args.game.is_none() || game().is_none_or(|game| Some(game) == args.game) => {
                    fitting.push((rank, folder.game, entry));
                }
                Some(_) => {}
                None => known.push(entry.name),
            }
        }
    }
    let best = fitting.iter().map(|(rank, ..)| *rank).min();
    fitting.retain(|(rank, ..)| Some(*rank) == best);
    fitting.sort_by(|a, b| a.2.name.cmp(&b.2.name));
    let shown: String = args.name.chars().take(80).collect();
    match &fitting[..] {
        [(_, _, entry)] => Ok(entry.clone()),
        [] => refuse!(
            "No {}build named {shown:?} is in {}.{} list_saved_builds names them all.",
            args.game.map(|game| format!("{game} ")).unwrap_or_default(),
            places(folders),
            names::suggest(&shown, &known)
        ),
        several => {
            let label = |(_, game, entry): &(usize, Option<Game>, Entry)| match game {
                Some(game) => format!("{} ({})", entry.name, game.id()),
                None => entry.name.clone(),
            };
            let listed = several.iter().take(MOST_NAMED).map(label).collect::<Vec<_>>().join("; ");
            refuse!("{} builds match {shown:?}: {listed}. Give the whole name, or `game`.", several.len())
        }
    }
}

args!(SaveArgs {
    /// Such as League/Arc. Default: the file it came from.
    name: Option<String>,
    /// Replace another build, a changed file, or one that would lose something.
    #[serde(default)]
    #[schemars(extend("x-aliases" = ["force"]))]
    overwrite: bool,
}, build);

#[derive(Serialize)]
pub struct Saved {
    answer: String,
    name: String,
    path: String,
    backup: Option<String>,
    /// What the build's source held and the file does not.
    left_out: Vec<String>,
}

pub async fn save_to_pob(context: &Context, args: SaveArgs) -> Result<Saved> {
    let build = context.build(&args.build)?;
    let (saved, job) = (build.clone(), context.job.clone());
    let (path, name, backup) = on_disk(context, move |app, folders| {
        let (path, name) = destination(app, &folders, &saved, args.name.as_deref())?;
        let may_replace =
            |old: Option<&str>| if args.overwrite { Ok(()) } else { loses_nothing(&saved, &path, &name, old) };
        job.go_ahead()?;
        let backup = save::save(&path, &saved.revision.xml, may_replace, &app.settings.backups_dir())?;
        app.folder.wrote(&saved, &path, backup.as_deref());
        Ok((path, name, backup))
    })
    .await?;
    context.workspace().saved(&build, path.clone()).await;
    let advice = match backup {
        Some(_) => super::IF_IT_IS_OPEN,
        None => "PoB shows it when its list of builds is next opened.",
    };
    Ok(Saved {
        answer: format!("Saved. {advice}"),
        name,
        path: path.display().to_string(),
        backup: backup.map(|backup| backup.display().to_string()),
        left_out: build.step().dropped.clone(),
    })
}

/// Fails unless the file, which holds `old`, is the build's own, as it last saw it, and has nothing that it lacks.
fn loses_nothing(build: &Build, path: &Path, name: &str, old: Option<&str>) -> Result<()> {
    let Some(file) = build.files().into_iter().find(|file| file.path == path) else {
        refuse!(
            "A build named {name:?} exists, and this one was not loaded from it. Choose another name, or pass \
             `overwrite` to replace it."
        );
    };
    if old.and_then(|old| source::from_text(old, name).ok()).is_none_or(|old| old.digest() != file.digest) {
        refuse!(
            "{name:?} has changed since it was loaded, so nothing was saved. Save under another name, take the \
             file's version with get_build_folder_changes and `reload`, or pass `overwrite` to replace it."
        );
    }
    let lost: Vec<_> = build.step().dropped.iter().filter(|loss| !file.lacks.contains(loss)).cloned().collect();
    if lost.is_empty() {
        return Ok(());
    }
    refuse!(
        "Nothing was saved, as {name:?} would lose a part of what it holds. {} Save under another name, or pass \
         `overwrite` to replace it.",
        lost.join(" ")
    )
}

fn destination(app: &App, folders: &[Folder], build: &Build, name: Option<&str>) -> Result<(PathBuf, String)> {
    let Some(name) = name else {
        let none = || Error::input("This build did not come from the Builds folder. Give a `name` to save it there.");
        let (file, name) = home(build, folders).ok_or_else(none)?;
        return Ok((file.path, name));
    };
    let game = build.revision.game;
    let folder = folders.iter().find(|folder| folder.serves(game)).ok_or_else(|| no_folder_for(game))?;
    let path = folder.path_for(&folder.tidy(name, app.settings.files()))?;
    let name = folder.name_of(&path).unwrap_or_default();
    Ok((path, name))
}

fn no_folder_for(game: Game) -> Error {
    Error::input(format!("No Builds folder was found for {game}. Set --builds-path."))
}
