//! The flags of the online services.

use std::time::Duration;

use clap::Args;

use super::options::given;
use crate::model::{Error, OnlineSettings, Result};

#[derive(Args)]
#[command(next_help_heading = "Online services")]
pub struct OnlineOptions {
    /// The league for prices and trade links when a call names none [default: the current challenge league]
    #[arg(long, global = true, env = "POB_MCP_LEAGUE", value_name = "NAME")]
    league: Option<String>,
    /// An address at which the services can reach you; it is sent in the User-Agent
    #[arg(long, global = true, env = "POB_MCP_CONTACT", value_name = "ADDRESS")]
    contact: Option<String>,
    /// Your own OAuth client id from Grinding Gear Games, for importing private and PoE2 characters
    #[arg(long, global = true, env = "POB_MCP_OAUTH_CLIENT_ID", value_name = "ID")]
    oauth_client_id: Option<String>,
    /// The loopback address registered for that client id [default: http://127.0.0.1:8080/callback]
    #[arg(long, global = true, env = "POB_MCP_OAUTH_REDIRECT", value_name = "URL")]
    oauth_redirect: Option<String>,
    /// States that poe.ninja has permitted you to use its builds API and share links, which are closed to others
    #[arg(long, global = true, env = "POB_MCP_NINJA_PERMISSION", value_parser = stated)]
    ninja_permission: bool,
    /// How long a service has to answer [default: 20]
    #[arg(long, global = true, env = "POB_MCP_HTTP_TIMEOUT_S", value_name = "SECONDS")]
    http_timeout_s: Option<String>,
    /// Lets a server send questions and their build to Claude, billed to ANTHROPIC_API_KEY
    #[arg(long, global = true, env = "POB_MCP_ASK_CLAUDE", value_parser = stated)]
    ask_claude: bool,
    /// The model that answers questions [default: claude-sonnet-5]
    #[arg(long, global = true, env = "POB_MCP_MODEL", value_name = "ID")]
    model: Option<String>,
    /// Where Claude's API is [default: https://api.anthropic.com]
    #[arg(long, global = true, env = "ANTHROPIC_BASE_URL", value_name = "URL", hide_env_values = true)]
    anthropic_base_url: Option<String>,
}

impl OnlineOptions {
    pub fn settings(&self, is_server: bool) -> Result<OnlineSettings> {
        let (defaults, text) = (OnlineSettings::default(), |value| given(value).map(str::to_owned));
        Ok(OnlineSettings {
            league: text(&self.league),
            contact: text(&self.contact),
            oauth_client_id: text(&self.oauth_client_id),
            oauth_redirect: text(&self.oauth_redirect).unwrap_or(defaults.oauth_redirect),
            ninja_permission: self.ninja_permission,
            timeout: given(&self.http_timeout_s).map_or(Ok(defaults.timeout), seconds)?,
            // It has no flag, as other users of a computer can read a command line.
            anthropic_api_key: given(&std::env::var("ANTHROPIC_API_KEY").ok())
                .map(|key| key.trim_matches(['"', '\'']).to_owned())
                // A server's environment is its client's, where a key may be meant for something else.
                .filter(|key| !key.is_empty() && (self.ask_claude || !is_server)),
            anthropic_base_url: text(&self.anthropic_base_url).unwrap_or(defaults.anthropic_base_url),
            model: text(&self.model).unwrap_or(defaults.model),
        })
    }
}

/// Only a clear yes counts: a placeholder that a client left unexpanded is no permission.
fn stated(text: &str) -> Result<bool> {
    Ok(["1", "true", "yes", "on"].contains(&text.trim().to_lowercase().as_str()))
}

fn seconds(text: &str) -> Result<Duration> {
    let seconds = text.parse().ok().filter(|seconds| (0.01..=600.0).contains(seconds));
    let wrong = || Error::input(format!("--http-timeout-s takes a number of seconds up to 600, not {text:?}."));
    seconds.map(Duration::from_secs_f64).ok_or_else(wrong)
}
