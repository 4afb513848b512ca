//! Gets a build out of the server.

use std::io::Write;
use std::path::{Path, PathBuf};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::model::{Error, Game, Result, code};
use crate::online::planner::Plan;
use crate::online::share::{UploadSite, upload};
use crate::tools::Context;
use crate::tools::advise::page;
use crate::workspace::Build;

#[derive(Clone, Copy, Default, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Format {
    #[default]
    Code,
    Xml,
    Planner,
    Html,
    Link,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ExportArgs {
    /// Handle; default: the last opened.
    build: Option<String>,
    /// Default: code, the share code. planner: PoE2's in-game file. html: a review page, large: give `path`. link uploads the build for good: only on request.
    format: Option<Format>,
    /// Write to this file instead of returning the text.
    path: Option<String>,
    /// Replace the file at `path` if there is one.
    overwrite: Option<bool>,
    /// For link; default pobbin.
    site: Option<UploadSite>,
}

#[derive(Default, Serialize)]
pub struct Export {
    code: Option<String>,
    xml: Option<String>,
    planner: Option<String>,
    html: Option<String>,
    link: Option<String>,
    path: Option<PathBuf>,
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
    if let Some(path) = &args.path {
        if context.app.settings.read_only {
            return Err(Error::input("This server is read-only, so it writes no files. Leave out `path`."));
        }
        let path = write(&context.files().path(path)?, &text, args.overwrite == Some(true))?;
        context.app.folder.wrote(&path, &text);
        return Ok(Export { path: Some(path), notes, ..Export::default() });
    }
    context.allow_any_size();
    Ok(match format {
        Format::Planner => Export { planner: Some(text), notes, ..Export::default() },
        Format::Code | Format::Link => Export { code: Some(text), ..Export::default() },
        Format::Html => Export { html: Some(text), ..Export::default() },
        Format::Xml => Export { xml: Some(text), ..Export::default() },
    })
}

async fn planner(context: &Context, build: &Build, notes: &mut Vec<String>) -> Result<String> {
    #[derive(Deserialize)]
    struct Planned {
        plan: Plan,
        warning: Option<String>,
    }
    if build.revision.game != Game::Poe2 {
        return Err(Error::input("Only Path of Exile 2 has planner files. Export this build as a `code`."));
    }
    let summary = &build.revision.summary;
    let name = format!("{} {}", summary.main_skill.name, summary.ascendancy.as_ref().unwrap_or(&summary.class));
    let Planned { plan, warning } = context.read(build, "online.planner.export", json!({ "name": name })).await?;
    notes.push("The game reads .build files in Documents/My Games/Path of Exile 2/BuildPlanner.".to_owned());
    notes.extend(warning);
    plan.write()
}

async fn link(context: &Context, build: &Build, args: &ExportArgs) -> Result<Export> {
    if context.app.settings.read_only {
        return Err(Error::input("This server is read-only, so it uploads nothing. Export the build as a `code`."));
    } else if args.path.is_some() {
        return Err(Error::input("A link is not written to a file. Leave out `path`."));
    }
    let (site, code) = (args.site.unwrap_or_default(), code::encode(&build.revision.xml));
    let link = context.job.unless_cancelled(upload(&context.app.client, site, build.revision.game, &code)).await?;
    let notes = vec!["Anyone with the link can read the build and its notes, and it cannot be deleted.".to_owned()];
    Ok(Export { link: Some(link.to_string()), notes, ..Export::default() })
}

/// Writes the whole file or nothing. Returns its full path.
pub(crate) fn write(path: &Path, text: &str, overwrite: bool) -> Result<PathBuf> {
    let attempt = || -> std::io::Result<PathBuf> {
        let path = std::path::absolute(path)?;
        let mut file = tempfile::NamedTempFile::new_in(path.parent().unwrap_or(&path))?;
        file.write_all(text.as_bytes())?;
        file.as_file().sync_all()?;
        if overwrite {
            file.persist(&path)?
        } else {
            file.persist_noclobber(&path)?
        };
        Ok(path)
    };
    attempt().map_err(|error| {
        let path = path.display();
        Error::input(match error.kind() {
            std::io::ErrorKind::AlreadyExists => format!("{path} exists. Choose another path, or pass `overwrite`."),
            std::io::ErrorKind::NotFound => format!("The folder of {path} does not exist."),
            kind => format!("Could not write {path}: {kind}."),
        })
    })
}
