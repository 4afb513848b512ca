//! Where to listen, and for whom.

use std::net::SocketAddr;
use std::path::PathBuf;

use url::Url;

use crate::model::{Error, Result};

const DEFAULT_PORT: u16 = 8000;
const LOOPBACK_NAMES: [&str; 3] = ["localhost", "127.0.0.1", "[::1]"];

pub struct HttpOptions {
    /// A port, a host, both, or the server's URL; empty for the default.
    pub address: String,
    pub tokens_file: Option<PathBuf>,
    /// Requests a minute for each user; 0 for any number.
    pub rate_limit: Option<u32>,
    /// Besides those on loopback.
    pub allowed_origins: Vec<String>,
}

impl HttpOptions {
    pub(super) async fn socket_address(&self) -> Result<SocketAddr> {
        let found = tokio::net::lookup_host(host_and_port(&self.address)).await;
        // `localhost` may name ::1 first, where a client that tries only 127.0.0.1 would find nobody.
        found.ok().and_then(|found| found.min_by_key(SocketAddr::is_ipv6)).ok_or_else(|| {
            Error::input(format!("--http takes a port or an address such as 127.0.0.1:8000, not {:?}.", self.address))
        })
    }

    /// In rmcp's form, where an origin without a port would match every port.
    pub(super) fn origins(&self) -> Result<Vec<String>> {
        let explicit = |text: &String| {
            let url = Url::parse(text.trim()).ok()?;
            let port = url.port_or_known_default().map_or_else(|| "*".to_owned(), |port| port.to_string());
            Some(format!("{}://{}:{port}", url.scheme(), url.host_str()?))
        };
        let given = self.allowed_origins.iter().map(|text| {
            let refusal = || format!("--allow-origin takes an origin such as https://example.com, not {text:?}.");
            explicit(text).ok_or_else(|| Error::input(refusal()))
        });
        let local =
            LOOPBACK_NAMES.iter().flat_map(|name| ["http", "https"].map(|scheme| format!("{scheme}://{name}:*")));
        local.map(Ok).chain(given).collect()
    }
}

fn host_and_port(text: &str) -> String {
    let text = text.trim().trim_start_matches("http://").split('/').next().unwrap_or_default();
    match text.strip_prefix(':').unwrap_or(text).parse::<u16>() {
        _ if text.is_empty() => format!("127.0.0.1:{DEFAULT_PORT}"),
        Ok(port) => format!("127.0.0.1:{port}"),
        Err(_) if text.bytes().all(|c| c.is_ascii_digit()) => format!("127.0.0.1:{text}"),
        Err(_) if text.ends_with(']') || !text.contains(':') => format!("{text}:{DEFAULT_PORT}"),
        Err(_) => text.to_owned(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_address_without_a_host_is_on_loopback() {
        for text in ["", "8000", ":8000", "127.0.0.1", " 127.0.0.1:8000 ", "http://127.0.0.1:8000/mcp"] {
            assert_eq!(host_and_port(text), "127.0.0.1:8000", "{text}");
        }
        assert_eq!(host_and_port("[::1]"), "[::1]:8000");
        assert_eq!(host_and_port("0.0.0.0:80"), "0.0.0.0:80");
    }
}
