//! Accepts connections, drops those that stall, and drains when told to stop.

use std::time::Duration;

use axum::Router;
use axum::serve::Listener;
use hyper::server::conn::http1;
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::server::graceful::GracefulShutdown;
use hyper_util::service::TowerToHyperService;
use tokio::net::TcpListener;

/// For a request's headers, and for an idle connection's next request.
const HEADER_WAIT: Duration = Duration::from_secs(30);
const LARGEST_HEADERS: usize = 64 << 10;
/// How long a client may take nothing of an answer, in milliseconds.
#[cfg(target_os = "linux")]
const UNREAD_WAIT: u32 = 120_000;
/// How long requests in progress get to finish.
const DRAIN: Duration = Duration::from_secs(25);

/// Axum's own server has no limit on the time for headers.
pub async fn serve(mut listener: TcpListener, router: Router, stop: impl Future<Output = ()>) {
    let (graceful, mut stop) = (GracefulShutdown::new(), std::pin::pin!(stop));
    let mut builder = http1::Builder::new();
    builder
        .timer(TokioTimer::new())
        .header_read_timeout(HEADER_WAIT)
        .max_buf_size(LARGEST_HEADERS);
    loop {
        let (stream, _) = tokio::select! {
            accepted = Listener::accept(&mut listener) => accepted,
            () = &mut stop => break,
        };
        let _ = stream.set_nodelay(true);
        #[cfg(target_os = "linux")]
        let _ = rustix::net::sockopt::set_tcp_user_timeout(&stream, UNREAD_WAIT);
        tokio::spawn(graceful.watch(builder.serve_connection(
            TokioIo::new(stream),
            TowerToHyperService::new(router.clone()),
        )));
    }
    drop(listener);
    if tokio::time::timeout(DRAIN, graceful.shutdown())
        .await
        .is_err()
    {
        tracing::warn!("stopped with requests still in progress");
    }
}
