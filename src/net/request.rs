//! Requests and replies as plain data.

use std::borrow::Cow;
use std::time::Duration;

use reqwest::header::{HeaderMap, HeaderValue};
use reqwest::{Method, StatusCode};
use serde::de::DeserializeOwned;
use url::Url;

use super::bucket::Feedback;
use crate::model::{Error, Result};

#[derive(Clone)]
pub(crate) struct Request {
    pub(super) method: Method,
    pub(super) url: Url,
    pub(super) headers: HeaderMap,
    pub(super) body: Option<String>,
    pub(super) max_bytes: usize,
    /// Instead of the usual time-out.
    pub(super) timeout: Option<Duration>,
    meanings: Vec<(StatusCode, Error)>,
}

pub(crate) struct Reply {
    pub(super) host: String,
    pub status: StatusCode,
    pub(super) headers: HeaderMap,
    pub body: Vec<u8>,
}

impl Request {
    pub fn get(url: Url) -> Self {
        Self {
            method: Method::GET,
            url,
            headers: HeaderMap::new(),
            body: None,
            max_bytes: 32 << 20,
            timeout: None,
            meanings: Vec::new(),
        }
    }

    /// A form-encoded POST.
    pub fn post(url: Url, body: String) -> Self {
        Self { method: Method::POST, body: Some(body), ..Self::get(url) }
            .header("content-type", "application/x-www-form-urlencoded")
    }

    /// A value that no header can hold is left out.
    #[must_use]
    pub fn header(mut self, name: &'static str, value: &str) -> Self {
        if let Ok(value) = HeaderValue::from_str(value) {
            self.headers.insert(name, value);
        }
        self
    }

    /// What `status` means for this request, in place of the general words.
    #[must_use]
    pub fn on(mut self, status: StatusCode, meaning: Error) -> Self {
        self.meanings.push((status, meaning));
        self
    }

    pub(super) fn check(&self, reply: Reply) -> Result<Reply> {
        let meaning = self.meanings.iter().find(|(status, _)| *status == reply.status);
        match meaning {
            Some((_, meaning)) if !reply.is_challenge() => Err(meaning.clone()),
            _ => reply.success(),
        }
    }

    /// Allows for a big file on a slow line. A transfer that stalls still fails early.
    #[must_use]
    pub fn large(self) -> Self {
        Self { max_bytes: 128 << 20, timeout: Some(Duration::from_secs(600)), ..self }
    }

    pub(super) fn host(&self) -> &str {
        let host = self.url.host_str().unwrap_or_default();
        host.strip_prefix("www.").unwrap_or(host)
    }
}

impl Reply {
    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers.get(name)?.to_str().ok()
    }

    /// How long a refusal asks us to wait, in seconds or until a date.
    pub fn retry_after(&self) -> Option<Duration> {
        let text = self.header("retry-after").filter(|_| !self.status.is_success())?.trim();
        let until = || jiff::fmt::rfc2822::DateTimeParser::new().parse_timestamp(text).ok();
        let seconds = text.parse().ok().or_else(|| Some(until()?.as_second() - jiff::Timestamp::now().as_second()))?;
        Some(Duration::from_secs(seconds.max(0).unsigned_abs()))
    }

    pub fn text(&self) -> Cow<'_, str> {
        encoding_rs::UTF_8.decode(&self.body).0
    }

    pub fn json<T: DeserializeOwned>(&self) -> Result<T> {
        json(&self.host, &self.body)
    }

    /// The reply if it is a success, else the failure in general words.
    pub fn success(self) -> Result<Self> {
        let (host, code) = (&self.host, self.status.as_u16());
        let message = match code {
            _ if self.is_challenge() => format!(
                "{host} answered with a check meant for browsers (HTTP {code}). That is a refusal, and this program \
                 does not work around it."
            ),
            200..=299 => return Ok(self),
            401 | 403 => format!("{host} refused the request (HTTP {code})."),
            404 | 410 => format!("{host} has nothing at that address (HTTP {code})."),
            429 => format!("{host} is limiting requests. Try again in {} s.", Feedback::of(&self).pause_s.max(1)),
            500.. => format!("{host} is having trouble (HTTP {code}). Try again later."),
            _ => format!("{host} did not accept the request (HTTP {code})."),
        };
        Err(Error::network(message))
    }

    /// Whether Cloudflare answered in the site's place.
    fn is_challenge(&self) -> bool {
        const TITLE: &[u8] = b"<title>Just a moment";
        let start = &self.body[..self.body.len().min(2048)];
        self.header("cf-mitigated") == Some("challenge") || start.windows(TITLE.len()).any(|window| window == TITLE)
    }
}

pub(crate) fn json<T: DeserializeOwned>(host: &str, body: &[u8]) -> Result<T> {
    serde_json::from_slice(body).map_err(|error| {
        let detail =
            if error.is_data() { error.to_string().chars().take(120).collect() } else { "not JSON".to_owned() };
        changed_format(host, &detail)
    })
}

pub(crate) fn changed_format(host: &str, detail: &str) -> Error {
    Error::network(format!(
        "{host} answered in a format that this version does not know ({detail}). If that lasts, update \
         pathofbuilding-mcp."
    ))
}
