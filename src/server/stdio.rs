//! Stdin and stdout. `rmcp` gives each request a task of its own, so only here is their order still known.

use std::sync::Arc;
use std::time::Duration;

use rmcp::RoleServer;
use rmcp::model::{ClientRequest, JsonRpcMessage};
use rmcp::service::{RxJsonRpcMessage, TxJsonRpcMessage};
use rmcp::transport::Transport;
use rmcp::transport::async_rw::AsyncRwTransport;
use tokio::io::{Stdin, Stdout};
use tokio::time::Instant;
use tokio_util::sync::CancellationToken;

use crate::tools::App;

/// After stdin has ended, how long the loads, edits and saves that were sent before may take.
const LAST_CHANGES: Duration = Duration::from_secs(10);
/// Quick calls then still get their answer; a scan does not hold up the exit.
const GRACE: Duration = Duration::from_millis(800);

pub struct Stdio {
    lines: AsyncRwTransport<RoleServer, Stdin, Stdout>,
    app: Arc<App>,
    input_ended_at: Option<Instant>,
    done: CancellationToken,
}

impl Stdio {
    /// With a future that is ready when the client has gone, and the process should end.
    pub fn new(app: Arc<App>) -> (Self, impl Future<Output = ()>) {
        let (lines, done) =
            (AsyncRwTransport::new_server(tokio::io::stdin(), tokio::io::stdout()), CancellationToken::new());
        let gone = done.clone().cancelled_owned();
        (Self { lines, app, input_ended_at: None, done }, async {
            gone.await;
            tokio::time::sleep(GRACE).await;
        })
    }
}

impl Transport<RoleServer> for Stdio {
    type Error = std::io::Error;

    fn send(&mut self, message: TxJsonRpcMessage<RoleServer>) -> impl Future<Output = std::io::Result<()>> + 'static {
        self.lines.send(message)
    }

    /// May be dropped and called again at any `await`.
    async fn receive(&mut self) -> Option<RxJsonRpcMessage<RoleServer>> {
        if self.input_ended_at.is_none()
            && let Some(mut message) = self.lines.receive().await
        {
            if let JsonRpcMessage::Request(request) = &mut message
                && let ClientRequest::CallToolRequest(call) = &mut request.request
            {
                call.extensions.insert(self.app.queue_call());
            }
            return Some(message);
        }
        let ended_at = *self.input_ended_at.get_or_insert_with(Instant::now);
        _ = tokio::time::timeout_at(ended_at + LAST_CHANGES, self.app.changes_are_done()).await;
        self.done.cancel();
        None
    }

    async fn close(&mut self) -> std::io::Result<()> {
        self.lines.close().await
    }
}
