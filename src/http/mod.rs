//! The REST API. A handler parses, authorises, calls a feature, and renders.

mod access;
mod app;
mod extract;
mod files;
mod idempotency;
mod monitoring;
mod observe;
mod openapi;
mod problem;
mod routes;
mod server;

use std::sync::Arc;
use std::time::Duration;

use axum::http::{HeaderValue, header};
use axum::middleware;
use axum::response::IntoResponse;
use axum::{Router, routing};
use tower_http::catch_panic::CatchPanicLayer;
use tower_http::set_header::SetResponseHeaderLayer;
use tower_http::timeout::RequestBodyTimeoutLayer;

pub use access::Allowed;
pub use app::App;
pub use extract::{Path, Query, from_json};
pub use files::{Download, Upload};
pub use openapi::openapi_yaml;
pub use problem::Problem;
pub use server::serve;

use crate::error::Error;

/// How long a client may send nothing in the middle of a body.
const STALL: Duration = Duration::from_secs(30);

/// `pages` are served beside the API, under the same limits.
pub fn router(app: Arc<App>, pages: Router<Arc<App>>) -> Router {
    let (api, _) = routes::all().split_for_parts();
    let specification = openapi_yaml();
    let serve_specification =
        async move || ([(header::CONTENT_TYPE, "application/yaml")], specification);
    api.route("/openapi.yaml", routing::get(serve_specification))
        .merge(openapi::docs())
        .fallback(async || Error::NotFound("route; see /docs"))
        .method_not_allowed_fallback(async || problem::method_not_allowed())
        .layer(middleware::from_fn_with_state(
            app.clone(),
            idempotency::once,
        ))
        .layer(middleware::from_fn(problem::locate_survivor))
        .merge(pages)
        .layer(RequestBodyTimeoutLayer::new(STALL))
        .layer(CatchPanicLayer::custom(|_| {
            Error::Internal(anyhow::anyhow!("a handler panicked")).into_response()
        }))
        .layer(SetResponseHeaderLayer::if_not_present(
            header::CACHE_CONTROL,
            HeaderValue::from_static("no-store"),
        ))
        .layer(SetResponseHeaderLayer::overriding(
            header::X_CONTENT_TYPE_OPTIONS,
            HeaderValue::from_static("nosniff"),
        ))
        .layer(middleware::from_fn_with_state(
            app.clone(),
            observe::observe,
        ))
        .with_state(app)
}
