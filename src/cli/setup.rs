//! `setup`: gets PoB, and says how to connect a client.

use serde_json::json;

use super::terminal::{Bar, print};
use crate::install::Layout;
use crate::model::{Error, Game, Result};
use crate::tools::App;

pub async fn run(app: &App, only: Option<Game>) -> Result<()> {
    let mut failures = Vec::new();
    for game in Game::ALL.into_iter().filter(|game| only.is_none_or(|only| only == *game)) {
        match provide(app, game).await {
            Ok(line) => print(&format!("{game}: {line}")),
            Err(error) => failures.push(error.message),
        }
    }
    print(&client_configuration(app));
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

fn client_configuration(app: &App) -> String {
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
    let arguments: Vec<String> = folders
        .into_iter()
        .filter_map(|(flag, path)| Some([flag.to_owned(), std::path::absolute(path?).ok()?.display().to_string()]))
        .flatten()
        .collect();
    let desktop = json!({ "mcpServers": { "pathofbuilding": { "command": program, "args": arguments } } });
    let words: Vec<_> = [&program].into_iter().chain(&arguments).map(|word| format!("\"{word}\"")).collect();
    format!(
        "\nFor Claude Desktop and most other clients, add this to the MCP configuration:\n{desktop:#}\n\n\
         For Claude Code, run:\nclaude mcp add pathofbuilding -- {}",
        words.join(" ")
    )
}
