//! This instance's figures in Prometheus' text format. Anyone can read them, so they name no user and no build.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use axum::extract::State;
use axum::http::{StatusCode, header};
use axum::response::IntoResponse;
use parking_lot::Mutex;
use prometheus::{CounterVec, GaugeVec, Opts, Registry, TextEncoder};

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

pub(super) async fn page(State(host): State<Arc<Host>>) -> impl IntoResponse {
    let (app, users, registry) = (&host.app, host.users.all(), Registry::new());
    let is_redis_up = host.is_redis_up().await;
    let family = |name: &str, help: &str, label: Option<&str>, rows: Vec<(String, f64)>| -> prometheus::Result<()> {
        let (options, labels) = (Opts::new(name, help).namespace("pob_mcp"), label.as_slice());
        if name.ends_with("_total") {
            let counter = CounterVec::new(options, labels)?;
            rows.iter().for_each(|(key, value)| counter.with_label_values(&[key][..labels.len()]).inc_by(*value));
            return registry.register(Box::new(counter));
        }
        let gauge = GaugeVec::new(options, labels)?;
        rows.iter().for_each(|(key, value)| gauge.with_label_values(&[key][..labels.len()]).add(*value));
        registry.register(Box::new(gauge))
    };
    let usage: Vec<_> = users.iter().flat_map(|user| user.app.usage.lock().clone()).collect();
    let by_tool =
        |figure: fn(&Usage) -> f64| usage.iter().map(|(tool, usage)| (tool.to_string(), figure(usage))).collect();
    let named = |rows: &[(&str, u64)]| rows.iter().map(|&(key, count)| (key.to_owned(), count as f64)).collect();
    let sum = |counts: Vec<u64>| counts.into_iter().map(|count| (String::new(), count as f64)).collect();
    let engines = Game::ALL.map(|game| {
        let pool = app.workspace.engines.running(game).map(|running| running.pool.clone());
        (game.id(), pool.map_or(0, |pool| pool.engines().iter().filter_map(Engine::memory).count() as u64))
    });
    let responses = host.responses.0.lock().iter().map(|(status, &count)| (status.to_string(), count as f64)).collect();
    let under_way = users.iter().map(|user| user.requests_under_way() as u64).sum();
    let open = users.iter().map(|user| user.app.workspace.builds().len() as u64).sum();
    let (evaluator, network) = (&app.evaluator, app.client.usage());
    let what_ifs = [("calculated", evaluator.calculations.load(Relaxed)), ("memo", evaluator.memo_hits.load(Relaxed))];
    let hits = [("memory", network.memory_hits), ("redis", network.redis_hits), ("disk", network.disk_hits)];
    for (name, help, label, rows) in [
        ("http_responses_total", "Responses at /mcp.", Some("status"), responses),
        ("tool_calls_total", "Calls of a tool.", Some("tool"), by_tool(|usage| usage.calls as f64)),
        ("tool_errors_total", "Calls that failed.", Some("tool"), by_tool(|usage| usage.errors as f64)),
        ("tool_seconds_total", "Time spent in calls.", Some("tool"), by_tool(|usage| usage.total.as_secs_f64())),
        ("requests_under_way", "Requests that have not ended.", None, sum(vec![under_way])),
        ("open_builds", "Builds in this instance's memory.", None, sum(vec![open])),
        ("engines", "Running copies of PoB.", Some("game"), named(&engines)),
        ("what_ifs_total", "What-if results.", Some("source"), named(&what_ifs)),
        ("online_requests_total", "Requests to online services.", None, sum(vec![network.requests])),
        ("cache_hits_total", "Replies of online services taken from a cache.", Some("tier"), named(&hits)),
        ("resident_memory_bytes", "The process's memory.", None, sum(Vec::from_iter(process_memory()))),
        ("redis_up", "Whether Redis answers.", None, sum(Vec::from_iter(is_redis_up.map(u64::from)))),
    ] {
        family(name, help, label, rows).expect("the names are valid and distinct");
    }
    let text = TextEncoder::new().encode_to_string(&registry.gather()).expect("every family has a name");
    ([(header::CONTENT_TYPE, prometheus::TEXT_FORMAT)], text)
}
