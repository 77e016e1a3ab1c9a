//! Gives each request an id, counts it, and logs it.

use std::sync::Arc;
use std::time::Instant;

use axum::extract::{MatchedPath, Request, State};
use axum::http::{HeaderName, HeaderValue, Method};
use axum::middleware::Next;
use axum::response::Response;
use tracing::Instrument;

use super::app::App;

pub async fn observe(State(app): State<Arc<App>>, request: Request, next: Next) -> Response {
    let (started, id, is_read) = (
        Instant::now(),
        format!("{:016x}", rand::random::<u64>()),
        request.method() == Method::GET,
    );
    // The route's pattern stands in for the path, which can name a farmer.
    let route = request
        .extensions()
        .get::<MatchedPath>()
        .map_or("other", MatchedPath::as_str)
        .to_owned();
    let span = tracing::info_span!("request", request_id = id, method = %request.method(), route);
    let mut response = next.run(request).instrument(span.clone()).await;
    let (status, seconds) = (response.status().as_u16(), started.elapsed().as_secs_f64());
    match is_read && status < 500 {
        true => tracing::debug!(parent: &span, status, seconds, "answered"),
        false => tracing::info!(parent: &span, status, seconds, "answered"),
    }
    // Any write may have queued a run or marked farmers.
    if !is_read && status < 400 {
        app.registry.announce_work();
    }
    let labels = [("route", route), ("status", status.to_string())];
    metrics::histogram!("pramana_request_seconds", &labels).record(seconds);
    response
        .headers_mut()
        .extend(HeaderValue::try_from(id).map(|id| (HeaderName::from_static("x-request-id"), id)));
    response
}
