use std::time::Duration;

/// How the online services are used.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct OnlineSettings {
    /// For calls that name none. Without it, the current challenge league.
    pub league: Option<String>,
    /// Sent in the User-Agent.
    pub contact: Option<String>,
    pub oauth_client_id: Option<String>,
    /// The loopback address that is registered for that client id.
    pub oauth_redirect: String,
    /// The user has stated that poe.ninja permits them to use its builds API and its share links.
    pub ninja_permission: bool,
    /// How long a service has to answer.
    pub timeout: Duration,
    /// With it, Claude answers `natural_language_query`. Without, no question leaves this computer.
    pub anthropic_api_key: Option<String>,
    pub anthropic_base_url: String,
    pub model: String,
}

impl Default for OnlineSettings {
    fn default() -> Self {
        Self {
            league: None,
            contact: None,
            oauth_client_id: None,
            oauth_redirect: "http://127.0.0.1:8080/callback".to_owned(),
            ninja_permission: false,
            timeout: Duration::from_secs(20),
            anthropic_api_key: None,
            anthropic_base_url: "https://api.anthropic.com".to_owned(),
            model: "claude-sonnet-5".to_owned(),
        }
    }
}
