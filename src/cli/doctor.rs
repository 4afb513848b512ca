//! `doctor`: what was found, how it did in the self-check, and what to do next. Downloads no PoB.

use super::terminal::print;
use crate::bridge;
use crate::bridge::session::{FastPath, FastPathState};
use crate::engine::RECORDED_FORMULA;
use crate::model::{Error, Game, Job, Result};
use crate::tools::App;

#[derive(clap::Args)]
pub struct DoctorOptions {
    /// Print only what belongs in a bug report: no folder, name or build of yours
    #[arg(long)]
    report: bool,
    /// Also fail if a fast path is off, or anything else is worked around
    #[arg(long)]
    strict: bool,
}

#[derive(PartialEq)]
enum Health {
    Works,
    WorksSlowly,
    Absent,
    Broken,
}

pub async fn run(app: &App, options: &DoctorOptions) -> Result<()> {
    let (name, version) = (env!("CARGO_PKG_NAME"), env!("CARGO_PKG_VERSION"));
    print(&format!("{name} {version} on {} {}", std::env::consts::OS, std::env::consts::ARCH));
    if !options.report {
        examine_data(app).await;
    }
    let network = if app.settings.offline { "offline" } else { "allowed" };
    print(&format!("Workers: {}. Network: {network}.", app.settings.workers));

    let mut health = Vec::new();
    for game in Game::ALL {
        print(&format!("\n{game}"));
        health.push(examine(app, game, options.report).await);
    }
    if health.contains(&Health::Broken) {
        Err(Error::input("A copy of Path of Building cannot be used; see above."))
    } else if health.iter().all(|health| *health == Health::Absent) {
        Err(Error::input("No Path of Building is here yet; see above."))
    } else if options.strict && health.contains(&Health::WorksSlowly) {
        Err(Error::input("A copy of Path of Building runs with workarounds; see above."))
    } else {
        print("\nReady. `pathofbuilding-mcp setup` prints the configuration for your client.");
        Ok(())
    }
}

async fn examine_data(app: &App) {
    let settings = &app.settings;
    let writable = std::fs::create_dir_all(&settings.data_dir).and_then(|()| tempfile::tempfile_in(&settings.data_dir));
    let remark =
        writable.map_or_else(|error| format!(" (cannot be written: {error}; pass --data-dir)"), |_| String::new());
    print(&format!("Data folder: {}{remark}", settings.data_dir.display()));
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

async fn examine(app: &App, game: Game, is_public: bool) -> Health {
    let engines = &app.workspace.engines;
    let search = engines.installer.find(game);
    let private = |line: String| _ = (!is_public).then(|| print(&line));
    for looked in &search.looked {
        private(format!("  Looked in {}: {}", looked.path.display(), looked.outcome));
    }
    if let Some(problem) = &search.problem {
        print("  The folder that you named holds no usable Path of Building.");
        private(format!("  {problem}"));
        return Health::Broken;
    }
    let get_ours = format!("run `pathofbuilding-mcp setup --game {}`", game.id());
    let Some(install) = &search.found else {
        print(&format!("  Not found. It is downloaded on first use; or {get_ours}, or pass --pob-path."));
        return Health::Absent;
    };
    let place = if is_public { String::new() } else { format!(" in {}", install.script_dir.display()) };
    print(&format!("  Using Path of Building {} ({}){place}", install.version, install.layout));
    if let Some(builds) = app.settings.builds_path.clone().or_else(|| search.builds_dir()) {
        private(format!("  Builds folder: {}", builds.display()));
    }

    let fitness = engines.fitness(install).await;
    let running = engines.current(game);
    let about = match &running {
        Some(running) => running.call(&bridge::session::about(), &Job::default()).await,
        None => Err(Error::input("It has gone.")),
    };
    let obstacle = match &about {
        Ok(about) if !about.missing.is_empty() => {
            Some(format!("It lacks what this server needs: {}.", about.missing.join(", ")))
        }
        Err(error) if !is_public => Some(error.message.clone()),
        _ => fitness.obstacle(),
    };
    let (Ok(about), None) = (about, &obstacle) else {
        print(&format!("  Self-check: failed. {}", obstacle.unwrap_or_default()));
        print("  Update this server and Path of Building, or pass --pob-path with another copy.");
        return Health::Broken;
    };
    print(&format!("  It runs. Newest tree: {}. Conventions: {}.", about.latest_tree, about.conventions.join(", ")));
    let workarounds = fitness.workarounds();
    print(match (app.settings.maintenance, workarounds.is_empty()) {
        (false, _) => "  Self-check: switched off.",
        (true, true) => "  Self-check: passed.",
        (true, false) => "  Self-check: passed, with workarounds that cost time.",
    });
    workarounds.iter().for_each(|line| print(&format!("    {line}")));
    if !fitness.unsteady.is_empty() {
        print(&format!("    {} stats vary between runs of PoB itself, and were not compared.", fitness.unsteady.len()));
    }
    let records = running.is_some_and(|running| running.pool.recorder().is_some());
    let state = if records { FastPathState::On } else { FastPathState::Off };
    let mut paths = about.fast_paths;
    paths.push(FastPath { name: RECORDED_FORMULA.into(), state });
    if are_fast_paths_on(&paths) && workarounds.is_empty() { Health::Works } else { Health::WorksSlowly }
}

/// Prints them by state.
fn are_fast_paths_on(paths: &[FastPath]) -> bool {
    let listed = |state, label: &str| {
        let names: Vec<_> = paths.iter().filter(|path| path.state == state).map(|path| &*path.name).collect();
        (!names.is_empty()).then(|| print(&format!("  Fast paths {label}: {}.", names.join(", ")))).is_some()
    };
    listed(FastPathState::On, "on");
    !(listed(FastPathState::Off, "off") | listed(FastPathState::Unfit, "that do not fit this PoB"))
}
