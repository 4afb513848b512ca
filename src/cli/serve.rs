//! The flags of `serve`.

use super::options::{given, path};
use crate::model::{Error, Result};
use crate::server::HttpOptions;

#[derive(clap::Args)]
pub struct ServeOptions {
    /// Serve streamable HTTP instead, at /mcp on this port or address [default: 127.0.0.1:8000]
    #[arg(long, value_name = "ADDRESS", num_args = 0..=1, default_missing_value = "")]
    pub http: Option<String>,
    /// A name and a bearer token on each line; needed on any address but loopback
    #[arg(long, env = "POB_MCP_TOKENS_FILE", value_name = "FILE")]
    tokens_file: Option<String>,
    /// Requests a minute for each user; 0 for any number [default: 300 with tokens, else 0]
    #[arg(long, env = "POB_MCP_RATE_LIMIT", value_name = "COUNT")]
    rate_limit: Option<String>,
    /// Origins whose pages may call, besides those on loopback, separated by commas
    #[arg(long, env = "POB_MCP_ALLOW_ORIGIN", value_name = "ORIGINS")]
    allow_origin: Option<String>,
}

impl ServeOptions {
    /// `None` for stdio.
    pub fn http(&self) -> Result<Option<HttpOptions>> {
        let Some(address) = self.http.clone() else { return Ok(None) };
        let origins = given(&self.allow_origin).unwrap_or_default().split([',', ' ']).filter(|text| !text.is_empty());
        Ok(Some(HttpOptions {
            address,
            tokens_file: path(&self.tokens_file),
            rate_limit: given(&self.rate_limit).map(parse_rate).transpose()?,
            allowed_origins: origins.map(str::to_owned).collect(),
        }))
    }
}

fn parse_rate(text: &str) -> Result<u32> {
    text.parse().map_err(|_| {
        Error::input(format!("--rate-limit (POB_MCP_RATE_LIMIT) takes a number of requests a minute, not {text:?}."))
    })
}
