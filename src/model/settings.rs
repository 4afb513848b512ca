use std::path::PathBuf;
use std::time::Duration;

use super::paths::Files;

/// Everything that the user can configure, after flags and variables are resolved.
#[derive(Debug, Clone)]
pub struct Settings {
    /// Explicit PoB folders. Either may hold either game.
    pub pob_path: Option<PathBuf>,
    pub pob2_path: Option<PathBuf>,
    pub builds_path: Option<PathBuf>,
    /// Our downloads, caches and database.
    pub data_dir: PathBuf,
    pub json: bool,
    /// The names of the toolsets to offer; empty for all.
    pub toolsets: Vec<String>,
    /// Nothing writes a file of the user's or uploads.
    pub read_only: bool,
    /// Callers are not the host's user, so the host's files, sign-in and keys are out of their reach.
    pub over_http: bool,
    /// The process serves the player's own client, and so outlasts a call.
    pub over_stdio: bool,
    /// The most that one user's history takes, in bytes; 0 for none.
    pub history_bytes: u64,
    /// Engines of one game that a scan may use, the main one included.
    pub workers: usize,
    pub offline: bool,
    pub fast_paths: bool,
    /// Whether searches may steer by a recorded formula, which is one of the fast paths.
    pub formula: bool,
    /// Whether each PoB is checked, and new releases are looked for. Without it, every shortcut is trusted.
    pub maintenance: bool,
    /// How long a call waits for a download or a check. None in a process that ends with its one call.
    pub patience: Option<Duration>,
    /// Whether to offer the guide's tool, prompts and resources.
    pub guide: bool,
    pub redis_url: Option<String>,
    /// A loopback server that stands in for every online service: `https://HOST/PATH` is requested
    /// as `MIRROR/HOST/PATH`.
    pub mirror: Option<url::Url>,
    pub online: OnlineSettings,
    /// How long one engine request may run before its thread is abandoned.
    pub engine_timeout: Duration,
    /// The most that one Lua state may allocate, in bytes.
    pub engine_memory: usize,
}

impl Settings {
    /// The defaults, with `data_dir` as the data folder.
    pub fn new(data_dir: PathBuf) -> Self {
        Self {
            pob_path: None,
            pob2_path: None,
            builds_path: None,
            data_dir,
            json: false,
            toolsets: Vec::new(),
            read_only: false,
            over_http: false,
            over_stdio: false,
            history_bytes: 100 << 20,
            workers: 1,
            offline: false,
            fast_paths: true,
            formula: true,
            maintenance: true,
            patience: Some(Duration::from_secs(30)),
            guide: true,
            redis_url: None,
            mirror: None,
            online: OnlineSettings::default(),
            engine_timeout: Duration::from_secs(40),
            engine_memory: 2 << 30,
        }
    }

    pub(crate) fn files(&self) -> Files {
        if self.over_http { Files::Closed } else { Files::Open }
    }

    /// Where the files that a save or an export replaced are kept.
    pub(crate) fn backups_dir(&self) -> PathBuf {
        self.data_dir.join("backups")
    }
}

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
