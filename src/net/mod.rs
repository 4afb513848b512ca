//! The one HTTP client. Every request of the program passes through here.

mod allowance;
mod bucket;
mod cached;
mod configured;
mod hosts;
mod limiter;
mod request;
#[cfg(test)]
pub(crate) mod tests;

use std::collections::HashMap;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use reqwest::header::{AUTHORIZATION, LOCATION};
use reqwest::{Method, StatusCode};
use serde::Serialize;
use url::Url;

pub(crate) use self::allowance::Allowance;
use self::bucket::Feedback;
pub(crate) use self::cached::Fetched;
pub use self::limiter::LimitUse;
use self::limiter::Limiter;
pub(crate) use self::request::{Reply, Request, changed_format, json};
use crate::model::{Error, ErrorKind, Result, Settings};
use crate::store::{Cache, Store, Tier};

const PRODUCT: &str = concat!(env!("CARGO_PKG_NAME"), "/", env!("CARGO_PKG_VERSION"));
const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);
const STALL_TIMEOUT: Duration = Duration::from_secs(30);
const MAX_REDIRECTS: usize = 5;

#[derive(Clone)]
pub struct Client {
    inner: Arc<Inner>,
}

struct Inner {
    offline: bool,
    ninja_permission: bool,
    mirror: Option<Url>,
    timeout: Duration,
    contact: Option<String>,
    /// Built on first use: loading the system's certificates would slow every start.
    http: OnceLock<Result<reqwest::Client>>,
    patient_http: OnceLock<Result<reqwest::Client>>,
    store: Store,
    limiter: Limiter,
    cache: Cache,
    turns: parking_lot::Mutex<HashMap<String, Arc<tokio::sync::Mutex<()>>>>,
    counters: Counters,
}

#[derive(Default)]
struct Counters {
    requests: AtomicU64,
    /// By tier.
    hits: [AtomicU64; 3],
    misses: AtomicU64,
    stale_served: AtomicU64,
}

/// This process's use of the network so far.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct Usage {
    pub requests: u64,
    pub memory_hits: u64,
    pub redis_hits: u64,
    pub disk_hits: u64,
    pub cache_misses: u64,
    pub stale_served: u64,
    pub rate_limits: Vec<LimitUse>,
}

impl Client {
    pub fn new(settings: &Settings) -> Self {
        let store = Store::new(settings);
        let inner = Inner {
            offline: settings.offline,
            ninja_permission: settings.online.ninja_permission,
            mirror: settings.mirror.clone(),
            timeout: settings.online.timeout,
            contact: settings.online.contact.clone(),
            http: OnceLock::new(),
            patient_http: OnceLock::new(),
            limiter: Limiter::new(store.clone()),
            cache: Cache::new(store.clone()),
            store,
            turns: parking_lot::Mutex::default(),
            counters: Counters::default(),
        };
        Self { inner: Arc::new(inner) }
    }

    pub(crate) fn store(&self) -> &Store {
        &self.inner.store
    }

    pub fn usage(&self) -> Usage {
        let counters = &self.inner.counters;
        let hits = |tier: Tier| counters.hits[tier as usize].load(Relaxed);
        Usage {
            requests: counters.requests.load(Relaxed),
            memory_hits: hits(Tier::Memory),
            redis_hits: hits(Tier::Redis),
            disk_hits: hits(Tier::Disk),
            cache_misses: counters.misses.load(Relaxed),
            stale_served: counters.stale_served.load(Relaxed),
            rate_limits: self.inner.limiter.usage(),
        }
    }

    /// `product`, followed by the user's contact if they gave one.
    pub(crate) fn user_agent(&self, product: &str) -> String {
        let printable = |text: &str| text.chars().filter(|c| (' '..='~').contains(c)).collect::<String>();
        let contact = self.inner.contact.as_deref().map(|contact| format!(" (contact: {})", printable(contact)));
        format!("{product}{}", contact.unwrap_or_default())
    }

    /// Fails when `--offline` is set. `purpose` starts the message: "Downloading Path of Building".
    pub(crate) fn require_online(&self, purpose: &str) -> Result<()> {
        if self.inner.offline {
            let message = format!("{purpose} needs the network, and this server is offline (--offline).");
            return Err(Error::new(ErrorKind::Offline, message));
        }
        Ok(())
    }

    /// Fails unless the user has poe.ninja's permission. It blocks clients that use `what` without, and they lose its
    /// prices too.
    pub(crate) fn require_ninja_permission(&self, what: &str, way_out: &str) -> Result<()> {
        if self.inner.ninja_permission {
            return Ok(());
        }
        refuse!(
            "poe.ninja has closed {what} to other programs. {way_out} If poe.ninja has given you permission, state \
             that by starting the server with --ninja-permission (POB_MCP_NINJA_PERMISSION=1)."
        )
    }

    /// Makes the request. Any status but a success is an error.
    pub(crate) async fn fetch(&self, request: &Request) -> Result<Reply> {
        request.check(self.send(request).await?)
    }

    /// Makes the request within the rate limit, and returns the reply whatever its status.
    pub(crate) async fn send(&self, request: &Request) -> Result<Reply> {
        self.require_online(&format!("Reaching {}", request.host()))?;
        let endpoint = hosts::endpoint(&request.url);
        if let Some(endpoint) = endpoint {
            self.inner.limiter.acquire(endpoint).await?;
        }
        self.inner.counters.requests.fetch_add(1, Relaxed);
        let timeout = request.timeout.unwrap_or(self.inner.timeout);
        let result = tokio::time::timeout(timeout, self.follow_redirects(request.clone())).await;
        let result = result.unwrap_or_else(|_| Err(timed_out(request.host())));
        if let Some(endpoint) = endpoint {
            self.inner.limiter.learn(endpoint, &result.as_ref().map_or(Feedback::NO_REPLY, Feedback::of)).await;
        }
        result
    }

    async fn follow_redirects(&self, mut request: Request) -> Result<Reply> {
        let first_host = request.host().to_owned();
        if !hosts::is_known(&request.url) {
            return Err(Error::network(format!("{first_host} is not one of the sites that this program contacts.")));
        }
        for _ in 0..=MAX_REDIRECTS {
            let reply = self.exchange(self.http()?, &request).await?;
            let location = reply.header(LOCATION.as_str()).filter(|_| reply.status.is_redirection());
            let Some(target) = location.and_then(|location| request.url.join(location).ok()) else {
                return Ok(reply);
            };
            if !hosts::is_known(&target) {
                let target = target.origin().ascii_serialization();
                return Err(Error::network(format!(
                    "{first_host} redirected to {target}, which is not one of the sites that this program contacts."
                )));
            }
            if target.host() != request.url.host() {
                request.headers.remove(AUTHORIZATION);
            }
            if !matches!(reply.status, StatusCode::TEMPORARY_REDIRECT | StatusCode::PERMANENT_REDIRECT) {
                (request.method, request.body) = (Method::GET, None);
            }
            request.url = target;
        }
        Err(Error::network(format!("{first_host} redirects in a circle. Try again later.")))
    }

    async fn exchange(&self, http: &reqwest::Client, request: &Request) -> Result<Reply> {
        let host = request.host();
        let mut builder =
            http.request(request.method.clone(), self.address(&request.url)).headers(request.headers.clone());
        if let Some(body) = &request.body {
            builder = builder.body(body.clone());
        }
        let mut response = builder.send().await.map_err(|error| unreachable(host, &error))?;
        let mut body = Vec::new();
        while let Some(chunk) = response.chunk().await.map_err(|error| unreachable(host, &error))? {
            if body.len() + chunk.len() > request.max_bytes {
                let limit = request.max_bytes >> 20;
                return Err(Error::network(format!("{host} sent more than the limit of {limit} MB.")));
            }
            body.extend_from_slice(&chunk);
        }
        Ok(Reply { host: host.to_owned(), status: response.status(), headers: response.headers().clone(), body })
    }

    /// Where a request for `url` really goes: there, or to the mirror.
    fn address(&self, url: &Url) -> String {
        match &self.inner.mirror {
            Some(mirror) if url.scheme() == "https" => {
                format!("{}/{}", mirror.as_str().trim_end_matches('/'), &url[url::Position::BeforeHost..])
            }
            _ => url.to_string(),
        }
    }

    fn http(&self) -> Result<&reqwest::Client> {
        self.inner.http.get_or_init(|| self.build_http(STALL_TIMEOUT)).as_ref().map_err(Error::clone)
    }

    fn build_http(&self, stall_timeout: Duration) -> Result<reqwest::Client> {
        crate::store::choose_tls_provider();
        let mut builder = reqwest::Client::builder()
            .user_agent(self.user_agent(PRODUCT))
            .connect_timeout(CONNECT_TIMEOUT)
            .read_timeout(stall_timeout)
            .redirect(reqwest::redirect::Policy::none());
        if self.inner.mirror.is_some() {
            builder = builder.no_proxy().tls_certs_only([]);
        }
        builder.build().map_err(|error| Error::network(format!("HTTPS is not available: {}.", root_cause(&error))))
    }
}

fn timed_out(host: &str) -> Error {
    Error::network(format!("{host} timed out. Check your connection, or try again later."))
}

fn unreachable(host: &str, error: &reqwest::Error) -> Error {
    if error.is_timeout() {
        return timed_out(host);
    }
    let cause = root_cause(error);
    Error::network(format!("Could not reach {host} ({cause}). Check your connection, or try again later."))
}

/// The innermost error. The outer ones repeat the address, which may hold an account name.
fn root_cause(error: &(dyn std::error::Error + 'static)) -> String {
    std::iter::successors(Some(error), |error| error.source()).last().unwrap_or(error).to_string()
}
