//! Requests and replies as plain data.

use std::borrow::Cow;
use std::time::Duration;

use reqwest::header::HeaderMap;
use reqwest::{Method, StatusCode};
use url::Url;

use crate::model::{Error, Result};

#[derive(Clone)]
pub(crate) struct Request {
    pub(super) method: Method,
    pub(super) url: Url,
    pub(super) headers: HeaderMap,
    pub(super) body: Option<String>,
    pub(super) max_bytes: usize,
    pub(super) timeout: Duration,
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
            timeout: Duration::from_secs(20),
        }
    }

    /// Allows for a big file on a slow line. A transfer that stalls still fails early.
    #[must_use]
    pub fn large(self) -> Self {
        Self { max_bytes: 128 << 20, timeout: Duration::from_secs(600), ..self }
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

    pub fn text(&self) -> Cow<'_, str> {
        encoding_rs::UTF_8.decode(&self.body).0
    }

    /// The reply if it is a success, else the failure in general words. Callers that know what a 403
    /// or a 404 means for their service look at `status` first.
    pub fn success(self) -> Result<Self> {
        let (host, code) = (&self.host, self.status.as_u16());
        let message = match code {
            200..=299 => return Ok(self),
            401 | 403 => format!("{host} refused the request (HTTP {code})."),
            404 | 410 => format!("{host} has nothing at that address (HTTP {code})."),
            429 => format!("{host} is limiting requests. Try again in a minute."),
            500.. => format!("{host} is having trouble (HTTP {code}). Try again later."),
            _ => format!("{host} did not accept the request (HTTP {code})."),
        };
        Err(Error::network(message))
    }
}
