//! Flags and variables, and the settings that they come to.

use std::path::PathBuf;
use std::time::Duration;

use clap::ArgAction;
use clap::builder::FalseyValueParser;
use tracing::level_filters::LevelFilter;

use super::online::OnlineOptions;
use crate::model::paths::user_path;
use crate::model::{Error, Result, Settings};

/// What one engine of each game takes in a scan, with room to spare.
const MEMORY_PER_WORKER: u64 = 1 << 30;
const MOST_DEFAULT_WORKERS: usize = 8;
const MOST_WORKERS: usize = 64;

#[derive(clap::Args)]
pub struct Options {
    /// Path of Building's folder, of either game: a checkout, its src, or an installed app
    #[arg(long, global = true, env = "POB_PATH", value_name = "FOLDER")]
    pob_path: Option<String>,
    /// The same for Path of Exile 2
    #[arg(long, global = true, env = "POB2_PATH", value_name = "FOLDER")]
    pob2_path: Option<String>,
    /// PoB's Builds folder, when it is not found by itself
    #[arg(long, global = true, env = "POB_BUILDS_PATH", value_name = "FOLDER")]
    builds_path: Option<String>,
    /// Where downloads, caches and the database go
    #[arg(long, global = true, env = "POB_MCP_DATA_DIR", value_name = "FOLDER")]
    data_dir: Option<String>,
    /// Give results as JSON instead of lean text
    #[arg(long, global = true, env = "POB_MCP_JSON", value_parser = FalseyValueParser::new())]
    json: bool,
    /// Engines that a scan may use [default: from cores and free memory]
    #[arg(long, global = true, env = "POB_MCP_WORKERS", value_name = "COUNT")]
    workers: Option<String>,
    /// Use no network at all
    #[arg(long, global = true, env = "POB_MCP_OFFLINE", value_parser = FalseyValueParser::new())]
    offline: bool,
    /// Offer only these toolsets, separated by commas; core has the most useful, fewer than 40
    #[arg(long, global = true, env = "POB_MCP_TOOLSETS", value_name = "NAMES")]
    toolsets: Option<String>,
    /// Write none of the user's files, and upload nothing
    #[arg(long, global = true, env = "POB_MCP_READ_ONLY", value_parser = FalseyValueParser::new())]
    read_only: bool,
    /// The most that a user's history takes; 0 keeps none [default: 100]
    #[arg(long, global = true, env = "POB_MCP_HISTORY_MB", value_name = "MEGABYTES")]
    history_mb: Option<String>,
    /// Share the cache, rate limits and, over HTTP, open builds between instances
    #[arg(long, global = true, env = "POB_MCP_REDIS_URL", value_name = "URL", hide_env_values = true)]
    redis_url: Option<String>,
    /// How much goes to stderr: off, error, warn, info or debug
    #[arg(long, global = true, env = "POB_MCP_LOG", value_name = "LEVEL")]
    pub log: Option<LevelFilter>,

    #[arg(long, global = true, env = "POB_MCP_FAST_PATHS", hide = true, action = ArgAction::Set)]
    fast_paths: Option<String>,
    #[arg(long, global = true, env = "POB_MCP_FORMULA", hide = true, action = ArgAction::Set)]
    formula: Option<String>,
    #[arg(long, global = true, env = "POB_MCP_MAINTENANCE", hide = true, action = ArgAction::Set)]
    maintenance: Option<String>,
    #[arg(long, global = true, env = "POB_MCP_GUIDE", hide = true, action = ArgAction::Set)]
    guide: Option<String>,
    #[arg(long, global = true, env = "POB_MCP_MIRROR", hide = true)]
    mirror: Option<url::Url>,
    #[arg(long, global = true, env = "POB_MCP_ENGINE_TIMEOUT_S", hide = true)]
    engine_timeout_s: Option<u32>,
    #[arg(long, global = true, env = "POB_MCP_ENGINE_MEMORY_MB", hide = true)]
    engine_memory_mb: Option<u32>,

    #[command(flatten)]
    online: OnlineOptions,
}

impl Options {
    pub fn settings(&self, is_server: bool) -> Result<Settings> {
        let data_dir = path(&self.data_dir).or_else(default_data_dir).ok_or_else(|| {
            Error::input("This user has no home folder, so there is no default data folder. Pass --data-dir.")
        })?;
        let defaults = Settings::new(data_dir);
        let toolsets = given(&self.toolsets).unwrap_or_default().split([',', ' ']).filter(|name| !name.is_empty());
        Ok(Settings {
            pob_path: path(&self.pob_path),
            pob2_path: path(&self.pob2_path),
            builds_path: path(&self.builds_path),
            json: self.json,
            toolsets: toolsets.map(str::to_lowercase).collect(),
            read_only: self.read_only,
            history_bytes: given(&self.history_mb).map_or(Ok(defaults.history_bytes), parse_history_size)?,
            workers: given(&self.workers).map_or_else(|| Ok(default_workers()), parse_workers)?,
            offline: self.offline,
            fast_paths: !is_off(&self.fast_paths),
            formula: !is_off(&self.formula),
            maintenance: !is_off(&self.maintenance),
            patience: defaults.patience.filter(|_| is_server),
            guide: !is_off(&self.guide),
            redis_url: given(&self.redis_url).map(str::to_owned),
            mirror: self.mirror.clone(),
            engine_timeout: self.engine_timeout_s.map_or(defaults.engine_timeout, |s| Duration::from_secs(s.into())),
            engine_memory: self.engine_memory_mb.map_or(defaults.engine_memory, |mb| (mb as usize) << 20),
            online: self.online.settings(is_server)?,
            ..defaults
        })
    }
}

/// Clients pass a setting that the user left blank as an empty string or an unexpanded `${…}`.
pub(super) fn given(value: &Option<String>) -> Option<&str> {
    value.as_deref().map(str::trim).filter(|text| !text.is_empty() && !text.starts_with("${"))
}

fn is_off(value: &Option<String>) -> bool {
    given(value).is_some_and(|text| ["0", "false", "off", "no"].iter().any(|off| text.eq_ignore_ascii_case(off)))
}

pub(super) fn path(value: &Option<String>) -> Option<PathBuf> {
    given(value).map(user_path)
}

pub fn default_data_dir() -> Option<PathBuf> {
    Some(directories::BaseDirs::new()?.data_local_dir().join(env!("CARGO_PKG_NAME")))
}

fn parse_workers(text: &str) -> Result<usize> {
    text.parse().ok().filter(|count| (1..=MOST_WORKERS).contains(count)).ok_or_else(|| {
        Error::input(format!("--workers (POB_MCP_WORKERS) takes a number from 1 to {MOST_WORKERS}, not {text:?}."))
    })
}

fn parse_history_size(text: &str) -> Result<u64> {
    text.parse::<u32>().map(|megabytes| u64::from(megabytes) << 20).map_err(|_| {
        Error::input(format!("--history-mb (POB_MCP_HISTORY_MB) takes a whole number of megabytes, not {text:?}."))
    })
}

fn default_workers() -> usize {
    let Ok(mut system) = sysinfo::System::new() else { return 1 };
    system.refresh_memory();
    let free = system.cgroup_limits().map_or(u64::MAX, |limits| limits.total_memory).min(system.available_memory());
    let cores = std::thread::available_parallelism().map_or(1, usize::from);
    cores.min((free / MEMORY_PER_WORKER) as usize).clamp(1, MOST_DEFAULT_WORKERS)
}
