//! Where each MCP client keeps its configuration, and our entry in it.

use std::path::{Path, PathBuf};

use clap::ValueEnum;
use directories::BaseDirs;
use jsonc_parser::cst::{CstInputValue, CstRootNode};
use toml_edit::{DocumentMut, Item, Table};

use crate::model::{Error, Result};
use crate::workspace::{folder, save, source};

const ENTRY: &str = "pathofbuilding";

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Client {
    ClaudeDesktop,
    ClaudeCode,
    Codex,
    Cursor,
    #[value(alias = "gemini-cli")]
    Gemini,
    #[value(alias = "vs-code")]
    Vscode,
}

/// How a client starts this server.
pub struct Launch {
    pub program: String,
    pub flags: Vec<(&'static str, String)>,
}

impl Launch {
    /// Those that an entry has already, with our flags in place of their earlier values.
    pub fn arguments(&self, mut arguments: Vec<String>) -> Vec<String> {
        for (flag, value) in &self.flags {
            arguments.retain(|argument| !argument.starts_with(&format!("{flag}=")));
            if let Some(place) = arguments.iter().position(|argument| argument == flag) {
                arguments.drain(place..arguments.len().min(place + 2));
            }
            arguments.extend([(*flag).to_owned(), value.clone()]);
        }
        arguments
    }
}

impl Client {
    pub fn name(self) -> String {
        self.to_possible_value().expect("none is hidden").get_name().to_owned()
    }

    pub fn label(self) -> &'static str {
        ["Claude Desktop", "Claude Code", "Codex", "Cursor", "Gemini CLI", "VS Code"][self as usize]
    }

    /// The one for all of the user's projects. None for a user without a home folder.
    pub fn file(self) -> Option<PathBuf> {
        let folders = BaseDirs::new()?;
        let (home, config) = (folders.home_dir(), folders.config_dir());
        let moved = |variable: &str| std::env::var_os(variable).filter(|path| !path.is_empty()).map(PathBuf::from);
        Some(match self {
            Self::ClaudeDesktop => claude_desktop(config, folders.data_local_dir()).join("claude_desktop_config.json"),
            Self::ClaudeCode => moved("CLAUDE_CONFIG_DIR").unwrap_or_else(|| home.to_owned()).join(".claude.json"),
            Self::Codex => moved("CODEX_HOME").unwrap_or_else(|| home.join(".codex")).join("config.toml"),
            Self::Cursor => home.join(".cursor").join("mcp.json"),
            Self::Gemini => home.join(".gemini").join("settings.json"),
            Self::Vscode => config.join("Code").join("User").join("mcp.json"),
        })
    }

    pub fn is_installed(self, file: &Path) -> bool {
        file.is_file() || self != Self::ClaudeCode && file.parent().is_some_and(Path::is_dir)
    }

    /// Writes our entry, and keeps all else that the file holds, comments too. Returns what to tell the user.
    pub fn connect(self, launch: &Launch, backups: &Path) -> Result<String> {
        let file = folder::resolve(&self.file().ok_or_else(|| Error::input("This user has no home folder."))?);
        let (label, shown) = (self.label(), file.display());
        let old = if file.exists() { source::read_text(&file)? } else { String::new() };
        let new = match self {
            Self::Codex => in_toml(&old, launch),
            Self::Vscode => in_json(&old, "servers", launch),
            _ => in_json(&old, "mcpServers", launch),
        };
        let new =
            new.map_err(|fault| Error::input(format!("{shown} was left as it is, as it cannot be read: {fault}.")))?;
        if new == old {
            return Ok(format!("{label} is connected already, in {shown}."));
        }
        let is_as_read = |now: Option<&str>| match now == Some(&old) {
            true => Ok(()),
            false => refuse!("{label} has just changed {shown}. Close it, and run this again."),
        };
        let backup = save::save(&file, &new, is_as_read, backups)?;
        let backup = backup.map(|path| format!(" The old file is at {}.", path.display())).unwrap_or_default();
        Ok(format!("{label} is connected, in {shown}. Quit it and start it again.{backup}"))
    }
}

/// Windows gives an app from its store a private copy of the roaming folder, and that is the one which it reads.
fn claude_desktop(roaming: &Path, local: &Path) -> PathBuf {
    let packages = std::fs::read_dir(local.join("Packages")).into_iter().flatten().flatten();
    let is_claude = |name: &str| name.starts_with("Claude_") || name.starts_with("Anthropic.Claude");
    let packages = packages.filter(|package| package.file_name().to_str().is_some_and(is_claude));
    let mut private = packages.map(|package| package.path().join("LocalCache").join("Roaming").join("Claude"));
    private.find(|folder| folder.is_dir()).unwrap_or_else(|| roaming.join("Claude"))
}

fn in_json(text: &str, servers: &str, launch: &Launch) -> Result<String, String> {
    let root = CstRootNode::parse(text, &Default::default()).map_err(|error| error.to_string())?;
    let entry = root.object_value_or_create().and_then(|all| all.object_value_or_create(servers));
    let entry = entry.and_then(|servers| servers.object_value_or_create(ENTRY));
    let entry = entry.ok_or_else(|| format!("it has no object at {servers}.{ENTRY}"))?;
    let old = entry.get("args").and_then(|field| field.value()?.to_serde_value());
    let old: Option<Vec<String>> = old.and_then(|list| serde_json::from_value(list).ok());
    let arguments = Some(launch.arguments(old.clone().unwrap_or_default())).filter(|new| Some(new) != old.as_ref());
    let arguments = arguments.map(|all| ("args", CstInputValue::Array(all.into_iter().map(Into::into).collect())));
    for (name, value) in [("command", launch.program.clone().into())].into_iter().chain(arguments) {
        match entry.get(name) {
            Some(field) => field.set_value(value),
            None => drop(entry.append(name, value)),
        }
    }
    Ok(root.to_string())
}

fn in_toml(text: &str, launch: &Launch) -> Result<String, String> {
    // The error itself quotes the line, which may hold a key.
    let mut root: DocumentMut = text.parse().map_err(|error: toml_edit::TomlError| error.message().to_owned())?;
    let mut unheaded = Table::new();
    unheaded.set_implicit(true);
    let servers = root.entry("mcp_servers").or_insert(Item::Table(unheaded)).as_table_like_mut();
    let entry = servers.and_then(|servers| servers.entry(ENTRY).or_insert(toml_edit::table()).as_table_like_mut());
    let entry = entry.ok_or_else(|| format!("it has no table at mcp_servers.{ENTRY}"))?;
    let old = entry.get("args").and_then(Item::as_array).into_iter().flatten();
    let arguments = launch.arguments(old.filter_map(|word| Some(word.as_str()?.to_owned())).collect());
    entry.insert("command", toml_edit::value(&launch.program));
    entry.insert("args", toml_edit::value(toml_edit::Array::from_iter(arguments)));
    Ok(root.to_string())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn launch() -> Launch {
        Launch { program: r#"C:\Jo's "Tools"\pob.exe"#.into(), flags: vec![("--pob-path", r"D:\PoB".into())] }
    }

    #[test]
    fn an_entry_is_updated_and_all_else_is_kept() {
        let old = r#"{ // mine
            "servers": { "other": { "command": "x" }, "pathofbuilding":
                { "command": "old", "args": ["--pob-path", "E:", "--offline"], "env": { "A": "1" } }, }
        }"#;
        let new = in_json(old, "servers", &launch()).unwrap();
        let read = CstRootNode::parse(&new, &Default::default()).unwrap().to_serde_value().unwrap();
        let ours = serde_json::json!({
            "command": launch().program, "args": ["--offline", "--pob-path", r"D:\PoB"], "env": { "A": "1" }
        });
        assert!(new.contains("// mine") && read["servers"]["other"]["command"] == "x", "{new}");
        assert_eq!((&read["servers"][ENTRY], in_json(&new, "servers", &launch()).unwrap()), (&ours, new));

        for old in ["", "model = 'o' # mine\n", "mcp_servers = { other = { command = 'x' } }\n"] {
            let new = in_toml(old, &launch()).unwrap();
            let read: DocumentMut = new.parse().unwrap();
            assert_eq!(read["mcp_servers"][ENTRY]["command"].as_str(), Some(&*launch().program), "{new}");
            assert!(["# mine", "other"].iter().all(|kept| old.contains(kept) == new.contains(kept)), "{new}");
        }
    }

    #[test]
    fn a_file_of_another_shape_is_refused() {
        assert!(["{", "[]", r#"{"mcpServers": 1}"#].iter().all(|old| in_json(old, "mcpServers", &launch()).is_err()));
        assert!(["[", "mcp_servers = 1"].iter().all(|old| in_toml(old, &launch()).is_err()));
    }

    #[test]
    fn claude_desktop_from_the_windows_store_has_a_folder_of_its_own() {
        let home = tempfile::tempdir().unwrap();
        let (roaming, local) = (home.path().join("Roaming"), home.path().join("Local"));
        assert_eq!(claude_desktop(&roaming, &local), roaming.join("Claude"));
        let private = local.join("Packages/Claude_pzs8sxrjxfjjc/LocalCache/Roaming/Claude");
        std::fs::create_dir_all(&private).unwrap();
        assert_eq!(claude_desktop(&roaming, &local), private);
    }
}
