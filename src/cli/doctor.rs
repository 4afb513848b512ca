//! `doctor`: what was found, where it was looked for, and what to do next. Downloads nothing.

use super::terminal::print;
use crate::model::{Error, Game, Job, Result};
use crate::tools::App;

enum Health {
    Works,
    Absent,
    Broken,
}

pub async fn run(app: &App) -> Result<()> {
    let settings = &app.settings;
    print(&format!("{} {}", env!("CARGO_PKG_NAME"), env!("CARGO_PKG_VERSION")));
    let writable = std::fs::create_dir_all(&settings.data_dir).and_then(|()| tempfile::tempfile_in(&settings.data_dir));
    let remark =
        writable.map_or_else(|error| format!(" (cannot be written: {error}; pass --data-dir)"), |_| String::new());
    print(&format!("Data folder: {}{remark}", settings.data_dir.display()));
    examine_history(app).await;
    print(&format!(
        "Workers: {}. Network: {}.",
        settings.workers,
        if settings.offline { "offline" } else { "allowed" }
    ));

    let mut health = Vec::new();
    for game in Game::ALL {
        print(&format!("\n{game}"));
        health.push(examine(app, game).await);
    }
    if health.iter().any(|health| matches!(health, Health::Broken)) {
        Err(Error::input("A copy of Path of Building cannot be used; see above."))
    } else if health.iter().all(|health| matches!(health, Health::Absent)) {
        Err(Error::input("No Path of Building is here yet; see above."))
    } else {
        print("\nReady. `pathofbuilding-mcp setup` prints the configuration for your client.");
        Ok(())
    }
}

async fn examine_history(app: &App) {
    let store = app.client.store();
    match store.check().await {
        Ok(()) if store.incidents().is_empty() => print("History: no damage found."),
        Ok(()) => print(&format!("History: {} A new one was started.", store.incidents().join(" "))),
        Err(error) => print(&format!("History: {error}")),
    }
    for file in store.set_aside() {
        print(&format!("  A damaged history is kept at {}. Delete it unless you want to recover it.", file.display()));
    }
    if let Some(redis) = store.redis() {
        print(if redis.is_up().await { "Redis: it answers." } else { "Redis: it does not answer. Check --redis-url." });
    }
}

async fn examine(app: &App, game: Game) -> Health {
    let engines = &app.workspace.engines;
    let search = engines.installer.find(game);
    for looked in &search.looked {
        print(&format!("  Looked in {}: {}", looked.path.display(), looked.outcome));
    }
    if let Some(problem) = search.problem {
        print(&format!("  {problem}"));
        return Health::Broken;
    }
    let get_ours = format!("run `pathofbuilding-mcp setup --game {}`", game.id());
    let Some(install) = search.found else {
        print(&format!("  Not found. It is downloaded on first use; or {get_ours}, or pass --pob-path."));
        return Health::Absent;
    };
    print(&format!(
        "  Using Path of Building {} ({}) in {}",
        install.version,
        install.layout,
        install.script_dir.display()
    ));
    if let Some(builds) = app.settings.builds_path.clone().or_else(|| install.builds_dir()) {
        print(&format!("  Builds folder: {}", builds.display()));
    }
    match engines.about(game, &Job::default()).await {
        Ok(about) if about.missing.is_empty() => {
            print(&format!(
                "  It runs. Newest tree: {}. Conventions: {}.",
                about.latest_tree,
                about.conventions.join(", ")
            ));
            let fast_paths = if about.fast_paths.is_empty() { "none".to_owned() } else { about.fast_paths.join(", ") };
            print(&format!("  Fast paths on: {fast_paths}."));
            return Health::Works;
        }
        Ok(about) => print(&format!("  It starts, but lacks what this server needs: {}.", about.missing.join(", "))),
        Err(error) => print(&format!("  {error}")),
    }
    print("  Update this server and Path of Building, or pass --pob-path with another copy.");
    Health::Broken
}
