//! Uses the time in which the client is thinking: boots PoB, and has the engines load the current build.

use std::sync::Arc;
use std::time::Duration;

use tokio::sync::watch;

use crate::tools::App;

/// Calls that follow each other more closely than this leave no time worth using.
const PAUSE: Duration = Duration::from_millis(100);

/// How often a server asks itself whether it is time to look for a release.
const BETWEEN_ROUNDS: Duration = Duration::from_secs(3600);

/// Counts the calls under way.
#[derive(Clone)]
pub struct Activity(watch::Sender<usize>);

/// A call is under way until this is dropped.
pub struct Busy(watch::Sender<usize>);

impl Activity {
    pub fn start(app: Arc<App>) -> Self {
        let (calls, mut changes) = watch::channel(0);
        let engines = app.workspace.engines.clone();
        tokio::spawn(async move {
            loop {
                tokio::time::sleep(BETWEEN_ROUNDS).await;
                engines.tend().await;
            }
        });
        tokio::spawn(async move {
            let workspace = &app.workspace;
            workspace.engines.warm_up().await;
            while changes.wait_for(|&calls| calls == 0).await.is_ok() {
                let prepare = async {
                    tokio::time::sleep(PAUSE).await;
                    if let Some(build) = workspace.builds().pop() {
                        workspace.engines.prepare(&build.revision).await;
                    }
                    std::future::pending().await
                };
                tokio::select! {
                    () = prepare => {}
                    changed = changes.changed() => if changed.is_err() { return },
                }
            }
        });
        Self(calls)
    }

    pub fn call(&self) -> Busy {
        self.0.send_modify(|calls| *calls += 1);
        Busy(self.0.clone())
    }
}

impl Drop for Busy {
    fn drop(&mut self) {
        self.0.send_modify(|calls| *calls -= 1);
    }
}
