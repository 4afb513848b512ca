//! Finds or downloads the PoB that the tests run on.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use pathofbuilding_mcp::Settings;

pub const BINARY: &str = env!("CARGO_BIN_EXE_pathofbuilding-mcp");

/// Kept between runs, for the download and the bytecode cache.
pub fn data_dir() -> PathBuf {
    Path::new(env!("CARGO_TARGET_TMPDIR")).join("data")
}

/// What `setup` says of both games' PoB, after downloading it if need be.
pub fn provide() -> Result<&'static str, &'static str> {
    static PROVIDED: LazyLock<Result<String, String>> = LazyLock::new(|| {
        let setup = |flags: &[&str]| command().env_remove("POB_MCP_OFFLINE").arg("setup").args(flags).output();
        let output =
            setup(&["--offline"]).and_then(|found| if found.status.success() { Ok(found) } else { setup(&[]) });
        let output = output.map_err(|error| error.to_string())?;
        let reason = String::from_utf8_lossy(&output.stderr).replace('\n', " ");
        let found = String::from_utf8_lossy(&output.stdout).into_owned();
        if output.status.success() { Ok(found) } else { Err(format!("needs Path of Building: {reason}")) }
    });
    PROVIDED.as_deref().map_err(String::as_str)
}

/// Offline, on the PoB that `provide` found. The self-check has tests of its own, and would slow the others down.
pub fn settings() -> Settings {
    let mut settings = Settings::new(data_dir());
    settings.pob_path = std::env::var_os("POB_PATH").map(PathBuf::from);
    settings.pob2_path = std::env::var_os("POB2_PATH").map(PathBuf::from);
    settings.fast_paths = std::env::var_os("POB_MCP_FAST_PATHS").is_none_or(|value| value != "0");
    (settings.offline, settings.maintenance) = (true, false);
    settings
}

/// The binary with the same settings.
pub fn command() -> Command {
    let mut command = Command::new(BINARY);
    command.env("POB_MCP_DATA_DIR", data_dir()).env("POB_MCP_OFFLINE", "1").env("POB_MCP_MAINTENANCE", "0");
    command.env_remove("ANTHROPIC_API_KEY").env_remove("ANTHROPIC_BASE_URL");
    command
}
