//! Gets a build out of the server.

use std::io::Write;
use std::path::{Path, PathBuf};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::model::paths::user_path;
use crate::model::{Error, Result, code};
use crate::tools::Context;

#[derive(Clone, Copy, Default, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Format {
    #[default]
    Code,
    Xml,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ExportArgs {
    /// Handle; default: the last opened.
    build: Option<String>,
    /// Default: code, the share code.
    format: Option<Format>,
    /// Write to this file instead of returning the text.
    path: Option<String>,
    /// Replace the file at `path` if there is one.
    overwrite: Option<bool>,
}

#[derive(Default, Serialize)]
pub struct Export {
    code: Option<String>,
    xml: Option<String>,
    path: Option<PathBuf>,
}

pub async fn export_build(context: &Context, args: ExportArgs) -> Result<Export> {
    let revision = context.build(&args.build)?.revision;
    let format = args.format.unwrap_or_default();
    let text = match format {
        Format::Code => code::encode(&revision.xml),
        Format::Xml => revision.xml.clone(),
    };
    if let Some(path) = &args.path {
        if context.app.settings.read_only {
            return Err(Error::input("This server is read-only, so it writes no files. Leave out `path`."));
        }
        let path = write(&user_path(path), &text, args.overwrite == Some(true))?;
        return Ok(Export { path: Some(path), ..Export::default() });
    }
    context.allow_any_size();
    Ok(match format {
        Format::Code => Export { code: Some(text), ..Export::default() },
        Format::Xml => Export { xml: Some(text), ..Export::default() },
    })
}

/// Writes the whole file or nothing. Returns its full path.
fn write(path: &Path, text: &str, overwrite: bool) -> Result<PathBuf> {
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
