//! The harness, and helpers that all tests share.

pub mod copy;
pub mod pob;
pub mod process;
mod session;

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use libtest_mimic::{Arguments, Completion, Trial};
use serde_json::Value;

pub use self::session::Session;

/// Lists a module's tests, each an `async fn()`, in a function named `tests`: `tests![a, b]` for tests that need PoB,
/// and `tests![a, b; shared: c; redis: d]` where some have one of the further needs of `lack`.
macro_rules! tests {
    ($($test:ident),* $(,)? $(; $need:ident: $($needy:ident),* $(,)?)*) => {
        pub fn tests() -> Vec<libtest_mimic::Trial> {
            vec![
                $($crate::support::trial(module_path!(), stringify!($test), "", $test),)*
                $($($crate::support::trial(module_path!(), stringify!($needy), stringify!($need), $needy),)*)*
            ]
        }
    };
}

static RUNTIME: LazyLock<tokio::runtime::Runtime> = LazyLock::new(|| tokio::runtime::Runtime::new().unwrap());

pub fn run(modules: impl IntoIterator<Item = Vec<Trial>>) -> ! {
    let mut arguments = Arguments::from_args();
    // Each thread keeps engines of its own, at some hundred megabytes apiece.
    let cores = std::thread::available_parallelism().map_or(1, usize::from);
    arguments.test_threads.get_or_insert(cores.min(4));
    libtest_mimic::run(&arguments, modules.into_iter().flatten().collect()).exit()
}

/// Why a test with this need cannot run, and the variable that makes that a failure.
fn lack(need: &str) -> Option<(&'static str, Option<&'static str>)> {
    let has_redis = || std::process::Command::new("redis-server").arg("--version").output().is_ok();
    match (pob::provide(), need) {
        (Err(reason), _) => Some((reason, Some("POB_MCP_REQUIRE_POB"))),
        (_, "shared") if !shared("").is_dir() => Some(("needs the players' builds in ../shared/builds", None)),
        (_, "redis") if !has_redis() => Some(("needs redis-server", Some("POB_MCP_TEST_STRICT"))),
        (Ok(found), "baseline") if !(found.contains(" 2.65.0 ") && found.contains(" 0.20.0 ")) => {
            Some(("its shims are for PoB 2.65.0 and PoB2 0.20.0", None))
        }
        _ => None,
    }
}

pub fn trial<F: Future<Output = ()> + 'static>(module: &str, name: &str, need: &'static str, test: fn() -> F) -> Trial {
    Trial::ignorable_test(format!("{}::{name}", module.trim_start_matches("it::")), move || match lack(need) {
        Some((reason, Some(variable))) if std::env::var_os(variable).is_some() => Err(reason.into()),
        Some((reason, _)) => Ok(Completion::ignored_with(reason)),
        None => {
            RUNTIME.block_on(test());
            Ok(Completion::Completed)
        }
    })
}

pub fn project(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

/// One of our own builds in `samples/`: `poe1` or `poe2`.
pub fn sample(name: &str) -> PathBuf {
    project(&format!("samples/{name}.xml"))
}

/// A file among the players' builds, which are not part of the project.
pub fn shared(path: &str) -> PathBuf {
    project("../shared/builds").join(path)
}

/// Every `step`th build of a shared folder. `POB_MCP_ALL_BUILDS=1` takes all of them, and any other value those
/// with one of its comma-separated words in their path.
pub fn shared_builds(folder: &str, step: usize) -> Vec<PathBuf> {
    let mut paths: Vec<_> = std::fs::read_dir(shared(folder)).unwrap().map(|entry| entry.unwrap().path()).collect();
    paths.sort();
    let Ok(words) = std::env::var("POB_MCP_ALL_BUILDS") else { return paths.into_iter().step_by(step).collect() };
    paths.retain(|path| words == "1" || words.split(',').any(|word| path.to_string_lossy().contains(word)));
    paths
}

/// Our two samples, and those of these players' builds that are here.
pub fn samples_and(players: impl FnOnce() -> Vec<PathBuf>) -> Vec<PathBuf> {
    [sample("poe1"), sample("poe2")].into_iter().chain(shared("").is_dir().then(players).unwrap_or_default()).collect()
}

pub fn is_close(actual: f64, expected: f64, tolerance: f64) -> bool {
    (actual - expected).abs() <= tolerance * actual.abs().max(expected.abs()) + 1e-9
}

/// Where two results of `Session::stats` differ by more than the order in which PoB adds floats explains.
pub fn differences_in_stats(actual: &Value, expected: &Value) -> std::collections::BTreeSet<String> {
    let names = actual.as_object().unwrap().keys().chain(expected.as_object().unwrap().keys());
    names
        .filter(|&name| !actual[name].as_f64().zip(expected[name].as_f64()).is_some_and(|(a, b)| is_close(a, b, 1e-9)))
        .map(|name| format!("{name}: {} is not {}", actual[name], expected[name]))
        .collect()
}

#[track_caller]
pub fn assert_same_stats(actual: &Value, expected: &Value, what: &str) {
    let differences = differences_in_stats(actual, expected);
    assert!(differences.is_empty(), "{what}: {:#?}", differences.iter().take(12).collect::<Vec<_>>());
}
