//! Recognising a copy of PoB by what its folder holds.

use std::ffi::OsStr;
use std::fs;
use std::path::Path;

use super::{Install, Layout, Outcome, download, manifest};
use crate::model::Game;

/// Where the scripts can be, relative to a folder that a user would call "Path of Building".
const SCRIPT_DIRS: [&str; 4] = ["", "src", "Contents/Resources/src", "Contents/Resources"];
/// Where the libraries can be, relative to the scripts.
const LUA_DIRS: [&str; 4] = ["lua", "../runtime/lua", "../lua", "runtime/lua"];

/// The PoB in `path`, which may also be a file of it, such as the program itself.
pub(super) fn inspect(path: &Path) -> Result<Install, Outcome> {
    let path = dunce::canonicalize(path).map_err(|_| Outcome::Absent)?;
    let folder = if path.is_file() { path.parent().unwrap_or(&path) } else { &path };
    let script_dir = first_holding(folder, &SCRIPT_DIRS, "Launch.lua").ok_or(Outcome::NotPob)?;
    let game = game_of(&script_dir).ok_or(Outcome::Incomplete("Modules/Build.lua"))?;
    let lua_dir = first_holding(&script_dir, &LUA_DIRS, "xml.lua").ok_or(Outcome::Incomplete("lua/xml.lua"))?;
    let manifest = first_holding(&script_dir, &["", ".."], "manifest.xml").map(|dir| dir.join("manifest.xml"));
    let version = manifest.as_deref().and_then(manifest::version_in).unwrap_or_else(|| "unknown".to_owned());
    Ok(Install { game, layout: layout_of(&script_dir), script_dir, lua_dir, manifest, version })
}

fn first_holding(base: &Path, folders: &[&str], file: &str) -> Option<std::path::PathBuf> {
    let folder = folders.iter().map(|folder| base.join(folder)).find(|folder| folder.join(file).is_file())?;
    dunce::canonicalize(folder).ok()
}

/// Tells the games apart by the root element that PoB saves, or by the name that it gives itself.
fn game_of(script_dir: &Path) -> Option<Game> {
    let read = |name: &str| Some(String::from_utf8_lossy(&fs::read(script_dir.join(name)).ok()?).into_owned());
    let saves_poe2 = read("Modules/Build.lua")?.contains(r#"elem = "PathOfBuilding2""#);
    let named_poe2 = read("Launch.lua")?.lines().any(|line| line.starts_with("APP_NAME") && line.contains("PoE2"));
    Some(if saves_poe2 || named_poe2 { Game::Poe2 } else { Game::Poe1 })
}

fn layout_of(script_dir: &Path) -> Layout {
    let is_under = |test: fn(&str) -> bool| script_dir.iter().filter_map(OsStr::to_str).any(test);
    let is_installed = script_dir.join("installed.cfg").is_file();
    if script_dir.with_file_name(download::RECEIPT).is_file() {
        Layout::OurDownload
    } else if is_under(|name| name == super::places::FLATPAK_ID) {
        Layout::Flatpak
    } else if is_under(|name| name.starts_with("RustyPathOfBuilding")) {
        Layout::Rusty
    } else if script_dir.ancestors().any(|folder| folder.ends_with("Contents/Resources")) {
        Layout::MacApp
    } else if is_installed && is_under(|name| name == "drive_c") {
        Layout::Wine
    } else if is_installed {
        Layout::Installed
    } else if script_dir.ends_with("src") {
        Layout::Checkout
    } else {
        Layout::Portable
    }
}
