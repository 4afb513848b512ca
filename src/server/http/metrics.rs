//! This instance's figures in Prometheus' text format. Anyone can read them, so they name no user and no build.

use std::collections::BTreeMap;
use std::fmt::Display;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use axum::extract::State;
use axum::http::{StatusCode, header};
use axum::response::IntoResponse;
use parking_lot::Mutex;

use super::Host;
use crate::engine::Engine;
use crate::model::Game;
use crate::tools::{Usage, process_memory};

/// Responses at `/mcp`, by status.
#[derive(Default)]
pub(super) struct Responses(Mutex<BTreeMap<u16, u64>>);

impl Responses {
    pub fn count(&self, status: StatusCode) {
        *self.0.lock().entry(status.as_u16()).or_default() += 1;
    }
}

#[derive(Default)]
struct Page(String);

impl Page {
    /// A metric with a value for each value of `label`. No label's value needs escaping.
    fn family<K: Display, V: Display>(
        &mut self,
        name: &str,
        help: &str,
        label: &str,
        rows: impl Iterator<Item = (K, V)>,
    ) {
        self.heading(name, help);
        self.0.extend(rows.map(|(key, value)| format!("pob_mcp_{name}{{{label}=\"{key}\"}} {value}\n")));
    }

    fn single(&mut self, name: &str, help: &str, value: impl Display) {
        self.heading(name, help);
        self.0 += &format!("pob_mcp_{name} {value}\n");
    }

    fn heading(&mut self, name: &str, help: &str) {
        let kind = if name.ends_with("_total") { "counter" } else { "gauge" };
        self.0 += &format!("# HELP pob_mcp_{name} {help}\n# TYPE pob_mcp_{name} {kind}\n");
    }
}

pub(super) async fn page(State(host): State<Arc<Host>>) -> impl IntoResponse {
    let (app, users, mut page) = (&host.app, host.users.all(), Page::default());
    let mut tools = BTreeMap::<_, Usage>::new();
    for (tool, usage) in users.iter().flat_map(|user| user.app.usage.lock().clone()) {
        let sum = tools.entry(tool).or_default();
        (sum.calls, sum.errors, sum.total) =
            (sum.calls + usage.calls, sum.errors + usage.errors, sum.total + usage.total);
    }
    page.family("http_responses_total", "Responses at /mcp.", "status", host.responses.0.lock().iter());
    page.family("tool_calls_total", "Calls of a tool.", "tool", tools.iter().map(|(tool, usage)| (tool, usage.calls)));
    let errors = tools.iter().map(|(tool, usage)| (tool, usage.errors));
    page.family("tool_errors_total", "Calls that failed.", "tool", errors);
    let seconds = tools.iter().map(|(tool, usage)| (tool, usage.total.as_secs_f64()));
    page.family("tool_seconds_total", "Time spent in calls.", "tool", seconds);
    let under_way: usize = users.iter().map(|user| user.requests_under_way()).sum();
    page.single("requests_under_way", "Requests that have not ended.", under_way);
    let open: usize = users.iter().map(|user| user.app.workspace.builds().len()).sum();
    page.single("open_builds", "Builds in this instance's memory.", open);

    let running = |game| {
        app.workspace.engines.running(game).map_or(0, |pool| pool.engines().iter().filter_map(Engine::memory).count())
    };
    page.family(
        "engines",
        "Running copies of PoB.",
        "game",
        Game::ALL.into_iter().map(|game| (game.id(), running(game))),
    );
    let what_ifs = [("calculated", &app.evaluator.calculations), ("memo", &app.evaluator.memo_hits)];
    let what_ifs = what_ifs.into_iter().map(|(source, count)| (source, count.load(Relaxed)));
    page.family("what_ifs_total", "What-if results.", "source", what_ifs);
    let network = app.client.usage();
    page.single("online_requests_total", "Requests to online services.", network.requests);
    let hits = [("memory", network.memory_hits), ("redis", network.redis_hits), ("disk", network.disk_hits)];
    page.family("cache_hits_total", "Replies of online services taken from a cache.", "tier", hits.into_iter());
    if let Some(bytes) = process_memory() {
        page.single("resident_memory_bytes", "The process's memory.", bytes);
    }
    if let Some(is_up) = host.is_redis_up().await {
        page.single("redis_up", "Whether Redis answers.", u8::from(is_up));
    }
    ([(header::CONTENT_TYPE, "text/plain; version=0.0.4; charset=utf-8")], page.0)
}
