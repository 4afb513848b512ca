//! Serves the page to the player's browser. Its address holds a secret, and is good for one build and a few tools.

use std::net::{Ipv4Addr, SocketAddr};
use std::sync::Arc;

use axum::Router;
use axum::extract::{DefaultBodyLimit, Path, State};
use axum::http::{StatusCode, header};
use axum::response::{Html, IntoResponse, Response};
use axum::routing::get;
use indexmap::IndexMap;
use parking_lot::Mutex;
use serde::Deserialize;
use serde_json::{Map, Value, json};
use tokio::net::TcpListener;
use tokio::sync::OnceCell;

use super::{META_KEY, TOOL, page};
use crate::model::step::random_id;
use crate::model::text::one_line;
use crate::model::{Error, Result};
use crate::tools::{App, Reply};
use crate::workspace::Build;

const MOST_PAGES: usize = 256;
const MAX_BODY_BYTES: usize = 16 << 10;
/// What a page may call: the tool, the arguments that it may choose, and whether the model is told.
const ALLOWED: [(&str, &[&str], bool); 5] = [
    (TOOL, &["steps", "part"], false),
    ("get_stat_weights", &["sweep", "from", "to"], false),
    ("apply_changes", &["steps"], true),
    ("undo_last_change", &[], true),
    ("save_to_pob", &["name"], true),
];
const HEADERS: [(header::HeaderName, &str); 3] =
    [(header::CACHE_CONTROL, "no-store"), (header::REFERRER_POLICY, "no-referrer"), (header::X_FRAME_OPTIONS, "DENY")];

#[derive(Default)]
pub(super) struct Site {
    /// Once the first page has been asked for.
    listens_at: OnceCell<SocketAddr>,
    /// By their secrets, oldest first.
    pages: Mutex<IndexMap<String, Subject>>,
}

#[derive(Clone, PartialEq)]
struct Subject {
    build: String,
    proposal: Option<String>,
}

#[derive(Deserialize)]
struct Call {
    name: String,
    arguments: Map<String, Value>,
}

pub async fn address(app: &Arc<App>, build: &Build, proposal: Option<String>) -> Result<String> {
    app.tool(TOOL)?;
    let site = &app.views.loopback;
    let listen = async || {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await?;
        let (address, routes) = (listener.local_addr(), Router::new().route("/{secret}", get(show).post(call)));
        let routes = routes.layer(DefaultBodyLimit::max(MAX_BODY_BYTES)).with_state(app.clone());
        tokio::spawn(axum::serve(listener, routes).into_future());
        address
    };
    let address = site.listens_at.get_or_try_init(listen).await;
    let address = address.map_err(|error| Error::internal(format!("The page cannot be served: {error}.")))?;
    let (mut pages, subject) = (site.pages.lock(), Subject { build: build.handle().to_owned(), proposal });
    let known = pages.extract_if(.., |_, known| *known == subject).next();
    let secret = known.map_or_else(|| random_id("", 32), |(secret, _)| secret);
    if pages.len() == MOST_PAGES {
        pages.shift_remove_index(0);
    }
    pages.insert(secret.clone(), subject);
    Ok(format!("http://{address}/{secret}"))
}

fn subject(app: &App, secret: &str) -> Option<Subject> {
    app.views.loopback.pages.lock().get(secret).cloned()
}

fn not_found(reason: &str) -> Response {
    (StatusCode::NOT_FOUND, HEADERS, format!("{reason} Ask for the page again.\n")).into_response()
}

async fn show(State(app): State<Arc<App>>, Path(secret): Path<String>) -> Response {
    let Some(subject) = subject(&app, &secret) else { return not_found("There is no such page.") };
    let page = async {
        let arguments = Map::from_iter([("part".to_owned(), json!("page"))]);
        let reply = run(&app, &subject, Call { name: TOOL.into(), arguments }).await?;
        let sections = reply.for_page.as_ref().and_then(|meta| meta["html"].as_str()).unwrap_or_default();
        Result::Ok(page::for_loopback(&app.workspace.build(Some(&subject.build))?, sections.to_owned()))
    };
    page.await.map_or_else(|error: Error| not_found(&error.message), |page| (HEADERS, Html(page)).into_response())
}

/// Answers in the form of an MCP result, so that the script has one form to read.
async fn call(State(app): State<Arc<App>>, Path(secret): Path<String>, body: String) -> Response {
    let Some(subject) = subject(&app, &secret) else { return not_found("There is no such page.") };
    // A task of its own, so that a closed tab cannot stop a change before the model is told of it.
    let task = tokio::spawn(async move {
        run(&app, &subject, serde_json::from_str(&body).map_err(|error| Error::input(error.to_string()))?).await
    });
    let result = match task.await.unwrap_or_else(|error| Err(Error::internal(error.to_string()))) {
        Ok(Reply { text, for_page, .. }) => json!({ "content": [{ "text": text }], "_meta": { META_KEY: for_page } }),
        Err(error) => json!({ "content": [{ "text": error.message }], "isError": true }),
    };
    (HEADERS, [(header::CONTENT_TYPE, "application/json")], result.to_string()).into_response()
}

async fn run(app: &Arc<App>, subject: &Subject, Call { name, mut arguments }: Call) -> Result<Reply> {
    let is_meant = |(tool, names, _): &(&str, &[&str], bool)| {
        *tool == name && arguments.keys().all(|key| names.contains(&key.as_str()))
    };
    let Some((tool, names, is_news)) = ALLOWED.into_iter().find(is_meant) else {
        refuse!("The page cannot make that call.")
    };
    arguments.insert("build".into(), json!(subject.build));
    arguments.extend(names.contains(&"steps").then(|| ("proposal".into(), json!(subject.proposal))));
    let arguments = Value::Object(arguments);
    let reply = app.call_for_player(tool, arguments.clone()).await?;
    if is_news {
        let answer = reply.value["answer"].as_str().unwrap_or_default();
        app.views
            .tell_model(one_line(&format!("On the page, the player ran {tool} {arguments}. {answer}")).into_owned());
    }
    Ok(reply)
}
