//! Streamable HTTP, for several users and several instances.

mod metrics;
mod options;
mod users;

use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use axum::extract::{Request, State};
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use axum::routing::{any, get};
use rmcp::transport::streamable_http_server::session::never::NeverSessionManager;
use rmcp::transport::streamable_http_server::{StreamableHttpServerConfig, StreamableHttpService};
use serde_json::{Value, json};
use tokio::net::TcpListener;

use self::metrics::Responses;
pub use self::options::HttpOptions;
use self::users::{User, Users};
use super::{Server, idle};
use crate::model::{Error, Result};
use crate::tools::App;

/// As for a line on stdio.
const MAX_BODY_BYTES: usize = 16 << 20;
/// Longer than a call takes by default.
const DRAIN: Duration = Duration::from_secs(45);

type Mcp = StreamableHttpService<Server, NeverSessionManager>;

struct Host {
    app: Arc<App>,
    users: Users,
    responses: Responses,
}

/// Serves until the process is told to end. `app` must be set to `over_http`.
pub async fn serve_http(app: Arc<App>, options: HttpOptions) -> Result<()> {
    let tokens = options.tokens_file.as_deref().map(users::read_tokens).transpose()?;
    let has_tokens = tokens.is_some();
    let address = options.socket_address().await?;
    if !has_tokens && !address.ip().is_loopback() {
        refuse!(
            "{address} can be reached from other machines, so it needs --tokens-file. Without one, serve on 127.0.0.1."
        );
    }
    // No sessions, so that any instance can answer any request.
    let config = StreamableHttpServerConfig::default()
        .with_legacy_session_mode(false)
        .with_max_request_body_bytes(MAX_BODY_BYTES)
        .with_allowed_origins(options.origins()?);
    // A page that has rebound its name to this address has no token either.
    let config = match tokens {
        Some(_) => config.disable_allowed_hosts(),
        None => config.with_allowed_hosts(["localhost", "127.0.0.1", "::1", &address.ip().to_string()]),
    };
    // Only a lone user's last build is worth preparing: of several, nobody knows who calls next.
    let mut activity = has_tokens.then(|| idle::Activity::start(app.clone()));
    let users = Users::new(&app, tokens, options.rate_limit, |app| {
        let activity = activity.get_or_insert_with(|| idle::Activity::start(app.clone())).clone();
        let server = Server { app, activity };
        Mcp::new(move || Ok(server.clone()), Arc::default(), config.clone())
    })?;

    let cannot = |error: std::io::Error| Error::input(format!("Cannot listen on {address}: {error}."));
    let listener = TcpListener::bind(address).await.map_err(cannot)?;
    let routes = Router::new()
        .route("/mcp", any(mcp))
        .route("/mcp/", any(mcp))
        .route("/healthz", get(health))
        .route("/metrics", get(metrics::page))
        .fallback(async || (StatusCode::NOT_FOUND, "MCP is served at /mcp.\n"))
        .with_state(Arc::new(Host { app, users, responses: Responses::default() }));
    eprintln!("Serving MCP at http://{}/mcp", listener.local_addr().map_err(cannot)?);
    if !has_tokens {
        tracing::info!("no tokens file: every client is the same user");
    }
    tokio::select! {
        ended = axum::serve(listener, routes).with_graceful_shutdown(told_to_end()) => ended.map_err(cannot),
        () = async { told_to_end().await; tokio::time::sleep(DRAIN).await } => Ok(()),
    }
}

/// A tool's schema, for a server that has no default build.
pub(super) fn require_build(mut schema: Value) -> Value {
    /// A tool with one of these arguments can do without a build.
    const INSTEAD: [&str; 3] = ["game", "source", "names"];
    let Some(build) = schema["properties"].get_mut("build") else { return schema };
    build["description"] = json!("The build's handle.");
    if INSTEAD.iter().all(|name| schema["properties"].get(name).is_none()) {
        let others = schema["required"].as_array().cloned().unwrap_or_default();
        schema["required"] = [json!("build")].into_iter().chain(others).collect();
    }
    schema
}

async fn told_to_end() {
    #[cfg(unix)]
    if let Ok(mut terminate) = tokio::signal::unix::signal(tokio::signal::unix::SignalKind::terminate()) {
        return tokio::select! {
            _ = terminate.recv() => {}
            Ok(()) = tokio::signal::ctrl_c() => {}
        };
    }
    if tokio::signal::ctrl_c().await.is_err() {
        std::future::pending().await
    }
}

async fn mcp(State(host): State<Arc<Host>>, request: Request) -> Response {
    let response = match host.users.identify(request.headers()) {
        Some(user) => serve(user, request).await,
        None => {
            let refusal = refusal(StatusCode::UNAUTHORIZED, "Send your token as `Authorization: Bearer TOKEN`.");
            ([(header::WWW_AUTHENTICATE, "Bearer")], refusal).into_response()
        }
    };
    host.responses.count(response.status());
    response
}

async fn serve(user: &User, mut request: Request) -> Response {
    match user.admit().await {
        Ok(seat) => {
            // A handler holds the request's extensions to its end, which comes after the response has begun.
            request.extensions_mut().insert(Arc::new(seat));
            user.mcp.handle(request).await.into_response()
        }
        Err((wait_s, reason)) => {
            let refusal = refusal(StatusCode::TOO_MANY_REQUESTS, &format!("{reason} Try again in {wait_s} s."));
            ([(header::RETRY_AFTER, wait_s.to_string())], refusal).into_response()
        }
    }
}

fn refusal(status: StatusCode, message: &str) -> Response {
    let body = json!({ "jsonrpc": "2.0", "error": { "code": -32000, "message": message } });
    (status, [(header::CONTENT_TYPE, "application/json")], body.to_string()).into_response()
}

async fn health(State(host): State<Arc<Host>>) -> (StatusCode, &'static str) {
    // While any user is served, a load balancer should keep this instance.
    if host.users.all().iter().all(|user| host.app.workspace.engines.refuse(&user.app.user)) {
        (StatusCode::SERVICE_UNAVAILABLE, "Path of Building got stuck twice. Restart this instance.\n")
    } else if host.is_redis_up().await == Some(false) {
        (StatusCode::SERVICE_UNAVAILABLE, "Redis is not available.\n")
    } else {
        (StatusCode::OK, "ok\n")
    }
}

impl Host {
    async fn is_redis_up(&self) -> Option<bool> {
        Some(self.app.client.store().redis()?.is_up().await)
    }
}
