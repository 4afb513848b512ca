//! What the server is doing. Asks no engine, so it answers even while they are busy or stuck.

use std::path::PathBuf;
use std::sync::atomic::Ordering;

use serde::Serialize;
use sysinfo::{ProcessRefreshKind, ProcessesToUpdate, System};

use crate::engine::Engine;
use crate::model::{Game, Result};
use crate::net;
use crate::tools::Context;

args!(StatusArgs {});

#[derive(Serialize)]
pub struct Status {
    version: &'static str,
    uptime_s: u64,
    memory_mb: Option<u64>,
    workers: usize,
    fast_paths: bool,
    offline: bool,
    what_ifs_calculated: u64,
    what_ifs_from_memo: u64,
    formula: FormulaUsage,
    pob: Vec<PobStatus>,
    builds: Vec<OpenBuild>,
    calls: Vec<ToolUsage>,
    network: net::Usage,
}

#[derive(Serialize)]
struct FormulaUsage {
    recordings: u64,
    replays: u64,
    replay_ms: f64,
}

#[derive(Serialize)]
struct PobStatus {
    game: Game,
    version: String,
    path: Option<PathBuf>,
    self_check: Option<&'static str>,
    engines_running: usize,
    lua_heap_mb: usize,
}

#[derive(Serialize)]
struct OpenBuild {
    build: String,
    game: Game,
    character: String,
    main_skill: String,
    from: String,
}

#[derive(Serialize)]
struct ToolUsage {
    tool: &'static str,
    calls: u32,
    errors: u32,
    mean_ms: u64,
    longest_ms: u64,
}

pub async fn server_status(context: &Context, _: StatusArgs) -> Result<Status> {
    let app = &context.app;
    let builds = app.workspace.builds().into_iter().map(|build| {
        let summary = &build.revision.summary;
        OpenBuild {
            build: build.handle().to_owned(),
            game: build.revision.game,
            character: summary.character(),
            main_skill: summary.main_skill.name.clone(),
            from: build.origin().to_string(),
        }
    });
    let calls = app.usage.lock().clone().into_iter().map(|(tool, usage)| ToolUsage {
        tool,
        calls: usage.calls,
        errors: usage.errors,
        mean_ms: (usage.total / usage.calls).as_millis() as u64,
        longest_ms: usage.longest.as_millis() as u64,
    });
    Ok(Status {
        version: env!("CARGO_PKG_VERSION"),
        uptime_s: app.started.elapsed().as_secs(),
        memory_mb: process_memory().map(|bytes| bytes >> 20),
        workers: app.settings.workers,
        fast_paths: app.settings.fast_paths,
        offline: app.settings.offline,
        what_ifs_calculated: app.evaluator.calculations.load(Ordering::Relaxed),
        what_ifs_from_memo: app.evaluator.memo_hits.load(Ordering::Relaxed),
        formula: FormulaUsage {
            recordings: app.evaluator.recordings.load(Ordering::Relaxed),
            replays: app.evaluator.replays.load(Ordering::Relaxed),
            replay_ms: app.evaluator.replay_micros.load(Ordering::Relaxed) as f64 / 1e3,
        },
        pob: Game::ALL.map(|game| pob_status(context, game)).into(),
        builds: builds.collect(),
        calls: calls.collect(),
        network: app.client.usage(),
    })
}

fn pob_status(context: &Context, game: Game) -> PobStatus {
    let engines = &context.workspace().engines;
    let running = engines.running(game);
    let install = running.as_ref().map(|pob| pob.pool.install().clone()).or_else(|| engines.installer.find(game).found);
    let heaps: Vec<_> = running
        .iter()
        .flat_map(|pob| pob.pool.engines().iter().chain(pob.pool.recorder()))
        .filter_map(Engine::memory)
        .collect();
    let self_check = running.map(|pob| match &pob.fitness {
        None => "not finished",
        Some(fitness) if fitness.obstacle().is_some() => "failed",
        Some(fitness) if fitness.workarounds().is_empty() => "passed",
        Some(_) => "passed with workarounds",
    });
    PobStatus {
        game,
        version: install.as_ref().map_or_else(|| "not found".to_owned(), |install| install.version.clone()),
        path: install.map(|install| install.script_dir).filter(|_| !context.app.settings.over_http),
        self_check: self_check.filter(|_| context.app.settings.maintenance),
        engines_running: heaps.len(),
        lua_heap_mb: heaps.iter().sum::<usize>() >> 20,
    }
}

pub fn process_memory() -> Option<u64> {
    let (pid, mut system) = (sysinfo::get_current_pid().ok()?, System::new().ok()?);
    system.refresh_processes_specifics(
        ProcessesToUpdate::Some(&[pid]),
        false,
        ProcessRefreshKind::nothing().with_memory(),
    );
    Some(system.process(pid)?.memory())
}
