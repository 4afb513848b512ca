//! Notices the end of stdin, which is how a client says that it has gone.

use std::time::Duration;

use tokio::io::{AsyncRead, AsyncWriteExt};

/// Quick calls that were sent just before the end still get their answer; a scan does not hold up the exit.
const GRACE: Duration = Duration::from_millis(800);
const BUFFER_BYTES: usize = 64 << 10;

/// Stdin, and a future that is ready shortly after it has ended.
pub fn watched() -> (impl AsyncRead + Send + Unpin + 'static, impl Future<Output = ()>) {
    let (reader, mut writer) = tokio::io::duplex(BUFFER_BYTES);
    let copying = tokio::spawn(async move {
        let _ = tokio::io::copy(&mut tokio::io::stdin(), &mut writer).await;
        let _ = writer.shutdown().await;
        tokio::time::sleep(GRACE).await;
    });
    (reader, async { drop(copying.await) })
}
