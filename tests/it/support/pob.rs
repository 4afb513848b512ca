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

/// Whether PoB is there for both games, after downloading it if need be.
pub fn provide() -> Result<(), &'static str> {
    static PROVIDED: LazyLock<Result<(), String>> = LazyLock::new(|| {
        let setup =
            |flags: &[&str]| Command::new(BINARY).arg("setup").arg("--data-dir").arg(data_dir()).args(flags).output();
        let output =
            setup(&["--offline"]).and_then(|found| if found.status.success() { Ok(found) } else { setup(&[]) });
        let output = output.map_err(|error| error.to_string())?;
        let reason = String::from_utf8_lossy(&output.stderr).replace('\n', " ");
        if output.status.success() { Ok(()) } else { Err(format!("needs Path of Building: {reason}")) }
    });
    PROVIDED.as_ref().map(|_| ()).map_err(String::as_str)
}

/// Offline, on the PoB that `provide` found.
pub fn settings() -> Settings {
    let mut settings = Settings::new(data_dir());
    settings.pob_path = std::env::var_os("POB_PATH").map(PathBuf::from);
    settings.pob2_path = std::env::var_os("POB2_PATH").map(PathBuf::from);
    settings.fast_paths = std::env::var_os("POB_MCP_FAST_PATHS").is_none_or(|value| value != "0");
    settings.offline = true;
    settings
}

/// The binary with the same settings.
pub fn command() -> Command {
    let mut command = Command::new(BINARY);
    command.env("POB_MCP_DATA_DIR", data_dir()).env("POB_MCP_OFFLINE", "1");
    command.env_remove("ANTHROPIC_API_KEY").env_remove("ANTHROPIC_BASE_URL");
    command
}
