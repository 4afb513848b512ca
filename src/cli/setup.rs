//! `setup`: gets PoB, and connects a client or says how to.

use clap::ValueEnum;
use serde_json::json;

use super::clients::{Client, Launch};
use super::terminal::{Bar, print};
use crate::install::Layout;
use crate::model::{Error, Game, Result};
use crate::tools::App;

pub async fn run(app: &App, only: Option<Game>, clients: &[Client]) -> Result<()> {
    if app.settings.read_only && !clients.is_empty() {
        refuse!("--read-only writes no files. Leave it out, or leave out --client to have the configuration printed.");
    }
    let mut failures = Vec::new();
    for game in Game::ALL.into_iter().filter(|game| only.is_none_or(|only| only == *game)) {
        match provide(app, game).await {
            Ok(line) => print(&format!("{game}: {line}")),
            Err(error) => failures.push(error.message),
        }
    }
    let launch = launch(app);
    if clients.is_empty() {
        print(&how_to_connect(&launch));
    }
    for client in clients {
        match client.connect(&launch, &app.settings.backups_dir()) {
            Ok(report) => print(&report),
            Err(error) => failures.push(error.message),
        }
    }
    if failures.is_empty() { Ok(()) } else { Err(Error::input(failures.join("\n"))) }
}

async fn provide(app: &App, game: Game) -> Result<String> {
    let engines = &app.workspace.engines;
    let install = engines.provide(game, &Bar::new().job()).await?;
    let remark = if install.layout == Layout::OurDownload { "" } else { " It is yours to update." };
    if let Some(obstacle) = engines.current(game).and_then(|running| running.fitness.as_ref()?.obstacle()) {
        refuse!("Path of Building {} failed this server's check. {obstacle} Update this server.", install.version);
    }
    Ok(format!(
        "Path of Building {} ({}) in {}.{remark}",
        install.version,
        install.layout,
        install.script_dir.display()
    ))
}

fn launch(app: &App) -> Launch {
    let program =
        std::env::current_exe().map_or_else(|_| env!("CARGO_PKG_NAME").into(), |path| path.display().to_string());
    let settings = &app.settings;
    let default_data_dir = super::options::default_data_dir();
    let data_dir = Some(&settings.data_dir).filter(|&folder| Some(folder) != default_data_dir.as_ref());
    let folders = [
        ("--pob-path", settings.pob_path.as_ref()),
        ("--pob2-path", settings.pob2_path.as_ref()),
        ("--builds-path", settings.builds_path.as_ref()),
        ("--data-dir", data_dir),
    ];
    let given =
        |(flag, path): (&'static str, Option<_>)| Some((flag, std::path::absolute(path?).ok()?.display().to_string()));
    Launch { program, flags: folders.into_iter().filter_map(given).collect() }
}

fn how_to_connect(launch: &Launch) -> String {
    let mut text = String::new();
    for client in Client::value_variants() {
        let Some(file) = client.file().filter(|file| client.is_installed(file)) else { continue };
        text += &format!("\n{} keeps its configuration in {}\n", client.label(), file.display());
        text += &format!("  To connect it, run setup again with --client {}\n", client.name());
    }
    let (program, arguments) = (&launch.program, launch.arguments(Vec::new()));
    let desktop = json!({ "mcpServers": { "pathofbuilding": { "command": program, "args": arguments } } });
    let words: Vec<_> = [program].into_iter().chain(&arguments).map(|word| format!("\"{word}\"")).collect();
    format!(
        "{text}\nBy hand, add this to the MCP configuration of Claude Desktop or most other clients:\n{desktop:#}\n\n\
         For Claude Code, run:\nclaude mcp add --scope user pathofbuilding -- {}",
        words.join(" ")
    )
}
