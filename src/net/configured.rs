//! Requests to an address that the user configured, which is none of the known sites.

use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use super::{Client, Reply, Request, timed_out};
use crate::model::Result;

/// A language model sends nothing until it has written its whole reply.
const PATIENCE: Duration = Duration::from_secs(300);

impl Client {
    /// Returns the reply whatever its status. No redirect is followed, as the request may carry a key.
    pub(crate) async fn send_configured(&self, request: &Request) -> Result<Reply> {
        self.require_online(&format!("Reaching {}", request.host()))?;
        self.inner.counters.requests.fetch_add(1, Relaxed);
        let http = self.inner.patient_http.get_or_init(|| self.build_http(PATIENCE)).as_ref().map_err(Clone::clone)?;
        let exchange = tokio::time::timeout(PATIENCE, self.exchange(http, request));
        exchange.await.unwrap_or_else(|_| Err(timed_out(request.host())))
    }
}
