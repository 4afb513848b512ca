//! A throw-away copy of PoB, to patch or to watch.

use std::fs;
use std::path::{Path, PathBuf};

use pathofbuilding_mcp::Settings;
use serde_json::json;
use tempfile::TempDir;

use super::{Session, sample};

pub struct PobCopy(TempDir);

/// Every file below a folder, relative to it, with `/` between the parts.
pub fn files_in(folder: &Path) -> Vec<String> {
    let mut files = Vec::new();
    for entry in fs::read_dir(folder).unwrap().map(Result::unwrap) {
        let name = entry.file_name().into_string().unwrap();
        if entry.path().is_dir() {
            files.extend(files_in(&entry.path()).into_iter().map(|file| format!("{name}/{file}")));
        } else {
            files.push(name);
        }
    }
    files.sort();
    files
}

impl PobCopy {
    /// Laid out like a checkout, under a name with a space and an accent. Has the Lua, the jewel tables,
    /// the newest tree and the sample's.
    pub async fn of(game: &str) -> Self {
        let session = Session::on(sample(game)).await;
        let status = session.call("server_status", json!({})).await;
        let scripts = PathBuf::from(status["pob"][usize::from(game == "poe2")]["path"].as_str().unwrap());
        let newest = session.call("new_build", json!({ "game": game })).await["tree_version"].take();
        let copy = Self(tempfile::Builder::new().prefix("Páth of Building ").tempdir().unwrap());

        let is_needed = |file: &String| match file.split('/').collect::<Vec<_>>()[..] {
            ["Export", ..] => false,
            ["TreeData", version, "tree.lua" | "sprites.lua"] => {
                ["3_28", "0_5"].contains(&version) || newest == version
            }
            ["Data", "TimelessJewelData", _] => !file.ends_with(".bin"),
            _ => file.ends_with(".lua"),
        };
        let libraries = [scripts.join("../runtime/lua"), scripts.join("lua")].into_iter().find(|path| path.is_dir());
        for (from, to) in [(scripts, "src"), (libraries.unwrap(), "runtime/lua")] {
            for file in files_in(&from).into_iter().filter(is_needed) {
                let target = copy.path().join(to).join(&file);
                fs::create_dir_all(target.parent().unwrap()).unwrap();
                fs::write(target, fs::read(from.join(file)).unwrap()).unwrap();
            }
        }
        copy.set_version("2.0.0");
        copy
    }

    pub async fn new() -> Self {
        Self::of("poe1").await
    }

    pub fn path(&self) -> &Path {
        self.0.path()
    }

    pub fn set_version(&self, version: &str) {
        let manifest = format!("<PoBVersion><Version number=\"{version}\"/></PoBVersion>");
        fs::write(self.path().join("manifest.xml"), manifest).unwrap();
    }

    /// Rewrites one of the scripts.
    pub fn patch(&self, script: &str, change: impl FnOnce(String) -> String) {
        let path = self.path().join("src").join(script);
        fs::write(&path, change(fs::read_to_string(&path).unwrap())).unwrap();
    }

    /// Replaces text that the script must have.
    pub fn replace(&self, script: &str, from: &str, to: &str) {
        self.patch(script, |source| {
            let source = source.replace("\r\n", "\n");
            assert!(source.contains(from), "{script} has no {from}");
            source.replace(from, to)
        });
    }

    pub fn append(&self, script: &str, code: &str) {
        self.patch(script, |source| format!("{source}\n{code}"));
    }

    /// Replaces a pattern in all of PoB's classes and modules.
    pub fn replace_everywhere(&self, pattern: &str, to: &str) {
        let pattern = regex_lite::Regex::new(pattern).unwrap();
        let anchor = pattern.as_str().split(['\\', '(']).next().unwrap().to_owned();
        for folder in ["Classes", "Modules"] {
            for file in files_in(&self.path().join("src").join(folder)) {
                self.patch(&format!("{folder}/{file}"), |source| {
                    let is_affected = |line: &str| line.contains(&anchor);
                    let lines = source.split_inclusive('\n');
                    lines
                        .map(|line| if is_affected(line) { pattern.replace_all(line, to) } else { line.into() })
                        .collect()
                });
            }
        }
    }

    /// Runs `code` whenever PoB loads a build's notes, which it sees as `notes`.
    pub fn on_notes(&self, code: &str) {
        self.patch("Classes/NotesTab.lua", |source| {
            format!(
                "{source}
                local load = NotesTabClass.Load
                function NotesTabClass:Load(xml, ...)
                    local notes = xml[1] or ''
                    {code}
                    return load(self, xml, ...)
                end"
            )
        });
    }

    pub fn session(&self) -> Session {
        self.session_with(|_| {})
    }

    pub fn session_with(&self, adjust: impl FnOnce(&mut Settings)) -> Session {
        Session::with(|settings| {
            (settings.pob_path, settings.pob2_path) = (Some(self.path().to_owned()), None);
            settings.data_dir = self.path().join("data");
            adjust(settings);
        })
    }
}
