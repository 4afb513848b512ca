//! Gets a build out of the server.

use std::path::{Path, PathBuf};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::bridge;
use crate::bridge::online::Planned;
use crate::model::{Error, Game, Result, code, document};
use crate::online::planner::Plan;
use crate::online::share::{UploadSite, upload};
use crate::tools::advise::page;
use crate::tools::{App, Context};
use crate::workspace::{Build, folder, save, source};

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
    /// Default: code, the share code. planner: PoE2's in-game file. html: a review page, large: give `path`. link uploads the build for good: only on request.
    format: Option<Format>,
    /// Write to this file instead of returning the text.
    #[schemars(extend("x-switch" = true))]
    path: Option<String>,
    /// Replace a build or an earlier export at `path`; it is backed up.
    overwrite: Option<bool>,
    /// For link; default pobbin.
    site: Option<UploadSite>,
    /// For link: upload the notes too.
    include_notes: Option<bool>,
}, build);

#[derive(Default, Serialize)]
pub struct Export {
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
        Format::Html => page::write(context, &build).await?,
        Format::Link => return link(context, &build, &args).await,
    };
    let is_whole = matches!(format, Format::Code | Format::Xml);
    notes.extend(build.step().dropped.iter().filter(|loss| is_whole && !build.step().losses.contains(loss)).cloned());
    if let Some(path) = &args.path {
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
            note_written(context, &build, &path).await;
        }
        return Ok(Export { path: Some(path), backup, notes, ..Export::default() });
    }
    context.allow_any_size();
    if is_whole {
        build.hand_over();
    }
    let export = Export { notes, ..Export::default() };
    Ok(match format {
        Format::Planner => Export { planner: Some(text), ..export },
        Format::Code | Format::Link => Export { code: Some(text), ..export },
        Format::Html => Export { html: Some(text), ..export },
        Format::Xml => Export { xml: Some(text), ..export },
    })
}

/// Keeps our own write from passing for the player's.
async fn note_written(context: &Context, build: &Build, path: &Path) {
    context.app.folder.wrote(path, &build.revision.xml);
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
