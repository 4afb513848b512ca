//! Gets a build out of the server.

use std::path::{Path, PathBuf};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::bridge;
use crate::bridge::online::Planned;
use crate::model::{Error, Game, Result, code, document};
use crate::online::planner::Plan;
use crate::online::share::{UploadSite, upload};
use crate::tools::view::page;
use crate::tools::{App, Context, clipboard};
use crate::workspace::{Build, folder, save, source};

/// Some clients cut a reply at 40,000 characters, and a model copies even fewer badly.
const LONGEST_INLINE: usize = 30_000;

#[derive(Clone, Copy, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Format {
    #[default]
    Code,
    Xml,
    Planner,
    Html,
    Link,
}

args!(ExportArgs {
    /// Default: code. planner: for PoE2. html: view_build's page. link uploads: only on request.
    format: Option<Format>,
    /// A file to write, or `clipboard`.
    #[schemars(extend("x-switch" = true, "x-aliases" = ["to"]))]
    path: Option<String>,
    /// Replace a build or export; it is backed up.
    overwrite: Option<bool>,
    /// For link; default pobbin.
    site: Option<UploadSite>,
    /// For link.
    include_notes: Option<bool>,
}, build);

#[derive(Default, Serialize)]
pub struct Export {
    answer: Option<String>,
    code: Option<String>,
    xml: Option<String>,
    planner: Option<String>,
    html: Option<String>,
    link: Option<String>,
    path: Option<PathBuf>,
    backup: Option<PathBuf>,
    notes: Vec<String>,
}

pub async fn export_build(context: &Context, args: ExportArgs) -> Result<Export> {
    let build = context.build(&args.build)?;
    let (revision, mut notes) = (&build.revision, Vec::new());
    let format = args.format.unwrap_or_default();
    let text = match format {
        Format::Code => code::encode(&revision.xml),
        Format::Xml => revision.xml.clone(),
        Format::Planner => planner(context, &build, &mut notes).await?,
        Format::Html => page::standalone(context, &build).await?,
        Format::Link => return link(context, &build, &args).await,
    };
    let is_whole = matches!(format, Format::Code | Format::Xml);
    notes.extend(build.step().dropped.iter().filter(|loss| is_whole && !build.step().losses.contains(loss)).cloned());
    let to_import = if is_whole { " In PoB, the player pastes it under Import/Export Build." } else { "" };
    if args.path.as_deref().is_some_and(clipboard::is_named) {
        context.job.go_ahead()?;
        clipboard::write(&context.app.settings, text).await?;
        is_whole.then(|| build.hand_over());
        return Ok(Export { answer: Some(format!("It is on the clipboard.{to_import}")), notes, ..Export::default() });
    } else if let Some(path) = &args.path {
        if context.app.settings.read_only {
            refuse!("This server is read-only, so it writes no files. Leave out `path`.");
        }
        let path = context.files().path(path)?;
        // The game makes the planner's folder only once it has been asked for plans.
        if format != Format::Planner && !folder::resolve(&path).parent().is_some_and(Path::is_dir) {
            refuse!("The folder of {} does not exist.", path.display());
        }
        context.job.go_ahead()?;
        let (path, backup) = write(&context.app, &path, &text, args.overwrite == Some(true))?;
        if is_whole {
            notes.extend(backup.as_ref().map(|_| crate::tools::folder::IF_IT_IS_OPEN.to_owned()));
            note_written(context, &build, &path, backup.as_deref()).await;
        }
        return Ok(Export { path: Some(path), backup, notes, ..Export::default() });
    }
    let settings = &context.app.settings;
    let is_too_long =
        settings.over_stdio && !settings.json && !settings.read_only && text.chars().count() > LONGEST_INLINE;
    let path = is_too_long.then(|| set_aside(&context.app, &build, format, &text)).transpose()?;
    is_whole.then(|| build.hand_over());
    if path.is_some() {
        let answer = format!("It is too long for a reply, so it is in the file at `path`.{to_import}");
        return Ok(Export { answer: Some(answer), path, notes, ..Export::default() });
    }
    context.allow_any_size();
    let export = Export { notes, ..Export::default() };
    Ok(match format {
        Format::Planner => Export { planner: Some(text), ..export },
        Format::Code | Format::Link => Export { code: Some(text), ..export },
        Format::Html => Export { html: Some(text), ..export },
        Format::Xml => Export { xml: Some(text), ..export },
    })
}

/// Writes the export to the data folder, under a name that only this state of this build has.
fn set_aside(app: &App, build: &Build, format: Format, text: &str) -> Result<PathBuf> {
    let ending = match format {
        Format::Code | Format::Link => "txt",
        Format::Xml => "xml",
        Format::Planner => "build",
        Format::Html => "html",
    };
    let name = format!("{}-{}.{ending}", build.handle(), build.step().id);
    Ok(write(app, &app.settings.data_dir.join("exports").join(name), text, true)?.0)
}

/// Keeps our own write from passing for the player's.
async fn note_written(context: &Context, build: &Build, path: &Path, backup: Option<&Path>) {
    context.app.folder.wrote(build, path, backup);
    build.hand_over();
    if build.files().iter().any(|file| file.path == path) {
        context.workspace().saved(build, path.to_owned()).await;
    }
}

async fn planner(context: &Context, build: &Build, notes: &mut Vec<String>) -> Result<String> {
    if build.revision.game != Game::Poe2 {
        refuse!("Only Path of Exile 2 has planner files. Export this build as a `code`.");
    }
    let summary = &build.revision.summary;
    let name = format!("{} {}", summary.main_skill.name, summary.ascendancy.as_ref().unwrap_or(&summary.class));
    let Planned::<Plan> { plan, warning } = context.read(build, bridge::online::export_plan(&name)).await?;
    notes.push("The game reads .build files in Documents/My Games/Path of Exile 2/BuildPlanner.".to_owned());
    notes.extend(warning);
    plan.write()
}

async fn link(context: &Context, build: &Build, args: &ExportArgs) -> Result<Export> {
    if context.app.settings.read_only {
        refuse!("This server is read-only, so it uploads nothing. Export the build as a `code`.");
    } else if args.path.is_some() {
        refuse!("A link is not written to a file. Leave out `path`.");
    }
    let (xml, with_notes) = (&build.revision.xml, args.include_notes == Some(true));
    let code = code::encode(&if with_notes { xml.clone() } else { document::without_notes(xml) });
    let site = args.site.unwrap_or_default();
    let link = context.job.unless_cancelled(upload(&context.app.client, site, build.revision.game, &code)).await?;
    let what = if with_notes { " and its notes" } else { ", but not its notes (`include_notes` adds those)" };
    let notes = vec![format!("Anyone with the link can read the build{what}, and it cannot be deleted.")];
    Ok(Export { link: Some(link.to_string()), notes, ..Export::default() })
}

/// Writes the whole file or nothing. Returns its full path, and the backup of what it replaced.
pub(crate) fn write(app: &App, given: &Path, text: &str, overwrite: bool) -> Result<(PathBuf, Option<PathBuf>)> {
    let path = folder::resolve(given);
    let shown = path.display();
    if [given, &path].iter().any(|path| path.file_name().is_none_or(|name| name.as_encoded_bytes().starts_with(b"."))) {
        refuse!("{shown} is no name for an export: it starts with a dot, as settings files do.");
    }
    let may_replace = |old: Option<&str>| match old {
        _ if !overwrite => Err(Error::input(format!("{shown} exists. Choose another path, or pass `overwrite`."))),
        Some(old) if is_an_export(old) => Ok(()),
        _ => {
            refuse!("{shown} holds neither a build nor an earlier export, so it is not replaced. Choose another path.")
        }
    };
    let backup = save::save(&path, text, may_replace, &app.settings.backups_dir())?;
    Ok((path, backup))
}

fn is_an_export(text: &str) -> bool {
    let is_plan = |json: serde_json::Value| Plan::is_in(&json) && Plan::read(json).is_ok();
    source::from_text(text, "").is_ok() || page::is_ours(text) || serde_json::from_str(text).is_ok_and(is_plan)
}
