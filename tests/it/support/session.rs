//! Calls tools in this process.

use std::path::Path;
use std::sync::{Arc, Mutex};

use pathofbuilding_mcp::{App, Job, Reply, Settings};
use serde_json::{Value, json};

use super::pob;

/// Servers with booted engines, each lent to one test at a time.
static IDLE: Mutex<Vec<Arc<App>>> = Mutex::new(Vec::new());

pub struct Session {
    pub app: Arc<App>,
    lent: bool,
}

impl Session {
    /// A server that earlier tests may have used, which saves a boot and shows any state that leaks.
    pub fn warm() -> Self {
        let idle = IDLE.lock().unwrap().pop();
        Self { app: idle.unwrap_or_else(|| App::new(pob::settings()).unwrap()), lent: true }
    }

    /// A server whose engines have never seen a build.
    pub fn fresh() -> Self {
        Self::with(|_| {})
    }

    pub fn with(adjust: impl FnOnce(&mut Settings)) -> Self {
        let mut settings = pob::settings();
        adjust(&mut settings);
        Self { app: App::new(settings).unwrap(), lent: false }
    }

    /// A warm server with this build open.
    pub async fn on(path: impl AsRef<Path>) -> Self {
        let session = Self::warm();
        session.load(path).await;
        session
    }

    /// Opens a file, or any other source, and returns its summary.
    pub async fn load(&self, source: impl AsRef<Path>) -> Value {
        self.call("load_build", json!({ "source": source.as_ref() })).await
    }

    pub async fn reply(&self, tool: &str, arguments: Value) -> Reply {
        let shown: String = arguments.to_string().chars().take(300).collect();
        self.app.call(tool, arguments, Job::default()).await.unwrap_or_else(|error| panic!("{tool} {shown}: {error}"))
    }

    pub async fn call(&self, tool: &str, arguments: Value) -> Value {
        self.reply(tool, arguments).await.value
    }

    /// A result without its handle, to compare with that of another build.
    pub async fn content(&self, tool: &str, arguments: Value) -> Value {
        let mut result = self.call(tool, arguments).await;
        result["build"].take();
        result
    }

    /// The message of a call that must fail, and must leave the default build as it was.
    pub async fn error(&self, tool: &str, arguments: Value) -> String {
        let export = || async { self.app.call("export_build", json!({ "format": "xml" }), Job::default()).await.ok() };
        let state = |mut reply: Reply| (reply.value["build"].take(), reply.value["xml"].take());
        let before = export().await.map(state);
        let outcome = self.app.call(tool, arguments, Job::default()).await.map(|reply| reply.text);
        assert!(export().await.map(state) == before, "{tool} changed the build: {outcome:?}");
        outcome.expect_err(tool).message
    }

    /// Every number of the default build, by name.
    pub async fn stats(&self) -> Value {
        self.call("get_stats", json!({ "filter": "*" })).await["stats"].take()
    }

    pub async fn stat(&self, name: &str) -> f64 {
        self.call("get_stats", json!({ "stats": [name] })).await["stats"][name].as_f64().unwrap()
    }

    /// The default build's share code.
    pub async fn code(&self) -> String {
        self.call("export_build", json!({ "format": "code" })).await["code"].as_str().unwrap().to_owned()
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        if self.lent {
            IDLE.lock().unwrap().push(self.app.clone());
        }
    }
}
