//! Claude's Messages API.

use std::time::Duration;

use serde::Deserialize;
use serde_json::Value;
use url::{Host, Url};

use crate::model::{Error, ErrorKind, OnlineSettings, Result};
use crate::net::{Client, Reply, Request};

const VERSION: &str = "2023-06-01";
const RETRIES: u32 = 2;
const FIRST_PAUSE: Duration = Duration::from_millis(500);
/// A longer wait is handed back to the caller.
const LONGEST_PAUSE: Duration = Duration::from_secs(20);
const LONGEST_DETAIL: usize = 300;

pub struct Claude<'a> {
    client: &'a Client,
    url: Url,
    key: &'a str,
    pub model: &'a str,
}

#[derive(Deserialize)]
pub struct Message {
    /// Kept as it came: thinking blocks must go back unchanged.
    pub content: Vec<Value>,
    pub stop_reason: Option<String>,
}

impl<'a> Claude<'a> {
    /// None without a key.
    pub fn new(client: &'a Client, settings: &'a OnlineSettings) -> Result<Option<Self>> {
        let Some(key) = settings.anthropic_api_key.as_deref() else { return Ok(None) };
        if !key.bytes().all(|byte| byte.is_ascii_graphic()) {
            refuse!("ANTHROPIC_API_KEY holds a space or a character that no key has. Copy it again.");
        }
        Ok(Some(Self { client, url: endpoint(&settings.anthropic_base_url)?, key, model: &settings.model }))
    }

    pub async fn send(&self, body: &Value) -> Result<Message> {
        let request = Request::post(self.url.clone(), body.to_string())
            .header("content-type", "application/json")
            .header("anthropic-version", VERSION)
            .header("x-api-key", self.key);
        let mut attempt = 0;
        loop {
            let backoff = (FIRST_PAUSE * 2u32.pow(attempt)).mul_f64(rand::random_range(0.75..=1.0));
            let (error, pause) = match self.client.send_configured(&request).await {
                Ok(reply) if reply.status.is_success() => return reply.json(),
                Ok(reply) => (self.failure(&reply), may_pass(&reply).then(|| asked_pause(&reply).unwrap_or(backoff))),
                Err(error) => (error.clone(), (error.kind == ErrorKind::Network).then_some(backoff)),
            };
            match pause.filter(|pause| attempt < RETRIES && *pause <= LONGEST_PAUSE) {
                Some(pause) => tokio::time::sleep(pause).await,
                None => return Err(error),
            }
            attempt += 1;
        }
    }

    fn failure(&self, reply: &Reply) -> Error {
        let code = reply.status.as_u16();
        let way_out = match (code, asked_pause(reply)) {
            (300..=399, _) => "It redirects, and the key goes nowhere else. Check ANTHROPIC_BASE_URL.".into(),
            (401, _) => "Check ANTHROPIC_API_KEY, or unset it to have questions routed by their words.".into(),
            (402, _) => "Check the account's billing.".into(),
            (403, _) => format!("The key may not use {}.", self.model),
            (404, _) => format!("Check the model, {} (POB_MCP_MODEL), and ANTHROPIC_BASE_URL.", self.model),
            (413, _) => "The conversation grew too large. Ask for less at a time.".into(),
            (_, Some(pause)) => format!("Try again in {} s.", pause.as_secs_f64().ceil()),
            (408 | 409 | 429 | 500.., _) => "Try again later.".into(),
            _ => "It did not accept the request.".to_owned(),
        };
        let body: Value = reply.json().unwrap_or_default();
        // A proxy's message may quote the request.
        let said = |text: &str| text.replace(self.key, "[key]").chars().take(LONGEST_DETAIL).collect::<String>();
        let parts = [body["error"]["type"].as_str(), body["error"]["message"].as_str(), reply.header("request-id")];
        let details: String = parts.into_iter().flatten().map(|part| format!("; {}", said(part))).collect();
        Error::network(format!("Claude's API failed (HTTP {code}{details}). {way_out}"))
    }
}

/// The key travels in the clear only to this computer.
fn endpoint(base: &str) -> Result<Url> {
    let is_safe = |url: &Url| match (url.scheme(), url.host()) {
        ("https", Some(_)) | ("http", Some(Host::Domain("localhost"))) => true,
        ("http", Some(Host::Ipv4(address))) => address.is_loopback(),
        ("http", Some(Host::Ipv6(address))) => address.is_loopback(),
        _ => false,
    };
    let root = base.trim_end_matches('/').trim_end_matches("/messages").trim_end_matches("/v1");
    Url::parse(&format!("{root}/v1/messages")).ok().filter(is_safe).ok_or_else(|| {
        Error::input("ANTHROPIC_BASE_URL must be an https address, or an http address of this computer.")
    })
}

fn may_pass(reply: &Reply) -> bool {
    match reply.header("x-should-retry") {
        Some(verdict) => verdict == "true",
        None => matches!(reply.status.as_u16(), 408 | 409 | 429 | 500..),
    }
}

fn asked_pause(reply: &Reply) -> Option<Duration> {
    Duration::try_from_secs_f64(reply.header("retry-after")?.trim().parse().ok()?).ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_base_url_is_taken_as_people_write_it_and_never_in_the_clear_to_another_computer() {
        for base in ["https://proxy.example/a", "https://proxy.example/a/v1/", "https://proxy.example/a/v1/messages"] {
            assert_eq!(endpoint(base).unwrap().as_str(), "https://proxy.example/a/v1/messages");
        }
        assert!(endpoint("http://127.0.0.1:9").is_ok() && endpoint("http://[::1]:9").is_ok());
        assert!(["http://proxy.example", "proxy.example", ""].iter().all(|base| endpoint(base).is_err()));
    }
}
