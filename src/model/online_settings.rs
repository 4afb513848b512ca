use std::time::Duration;

/// How the online services are used.
#[derive(Debug, Clone, clap::Args)]
#[command(next_help_heading = "Online services", about = None, long_about = None)]
#[non_exhaustive]
pub struct OnlineSettings {
    /// The league for prices and trade links, when a call names none [default: the current challenge league]
    #[arg(long, env = "POB_MCP_LEAGUE", global = true)]
    pub league: Option<String>,
    /// An address at which the services can reach you; it is sent in the User-Agent
    #[arg(long, env = "POB_MCP_CONTACT", global = true)]
    pub contact: Option<String>,
    /// Your own OAuth client id from Grinding Gear Games, for importing private and PoE2 characters
    #[arg(long, env = "POB_MCP_OAUTH_CLIENT_ID", global = true, value_name = "ID")]
    pub oauth_client_id: Option<String>,
    /// The loopback address that is registered for that client id
    #[arg(long, env = "POB_MCP_OAUTH_REDIRECT", global = true, value_name = "URL", default_value = OAUTH_REDIRECT)]
    pub oauth_redirect: String,
    /// States that poe.ninja has permitted you to use its builds API, which is closed to others
    #[arg(long, env = "POB_MCP_NINJA_PERMISSION", global = true, value_parser = clap::builder::FalseyValueParser::new())]
    pub ninja_permission: bool,
    /// Seconds that a service has to answer
    #[arg(
        long = "http-timeout",
        env = "POB_MCP_HTTP_TIMEOUT",
        global = true,
        value_name = "SECONDS",
        default_value = "20",
        value_parser = seconds
    )]
    pub timeout: Duration,
}

const OAUTH_REDIRECT: &str = "http://127.0.0.1:8080/callback";

impl Default for OnlineSettings {
    fn default() -> Self {
        Self {
            league: None,
            contact: None,
            oauth_client_id: None,
            oauth_redirect: OAUTH_REDIRECT.to_owned(),
            ninja_permission: false,
            timeout: Duration::from_secs(20),
        }
    }
}

fn seconds(text: &str) -> Result<Duration, &'static str> {
    let seconds = text.trim().parse().ok().filter(|seconds| (0.01..=600.0).contains(seconds));
    seconds.map(Duration::from_secs_f64).ok_or("give a number of seconds, at most 600")
}
