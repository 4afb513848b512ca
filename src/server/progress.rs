//! Passes a call's progress on to the client, if it asked for that.

use std::time::Duration;

use rmcp::RoleServer;
use rmcp::model::ProgressNotificationParam;
use rmcp::service::RequestContext;
use tokio::sync::watch;

use crate::model::{Job, Progress};

const INTERVAL: Duration = Duration::from_millis(200);

/// Runs `work`, sending its latest progress at intervals and none after it ends.
pub async fn relay<F: Future>(
    context: &RequestContext<RoleServer>,
    job: Job,
    work: impl FnOnce(Job) -> F,
) -> F::Output {
    let Some(token) = context.meta.get_progress_token() else { return work(job).await };
    let (latest, mut updates) = watch::channel(None::<Progress>);
    let work = work(job.with_progress(move |progress| drop(latest.send_replace(Some(progress)))));
    let notify = async {
        // MCP wants a figure that only grows, while each stage counts from zero.
        let (mut sent, mut earlier_stages) = (0, 0);
        while updates.changed().await.is_ok() {
            let Some(Progress { stage, done, total }) = updates.borrow_and_update().clone() else { continue };
            if earlier_stages + done < sent {
                earlier_stages = sent;
            }
            if earlier_stages + done > sent {
                sent = earlier_stages + done;
                let notice = ProgressNotificationParam::new(token.clone(), sent as f64)
                    .with_total((earlier_stages + total.max(done)) as f64)
                    .with_message(stage);
                let _ = context.peer.notify_progress(notice).await;
                tokio::time::sleep(INTERVAL).await;
            }
        }
        std::future::pending().await
    };
    tokio::select! {
        result = work => result,
        never = notify => never,
    }
}
