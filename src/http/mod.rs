//! The REST API. A handler parses, authorises, calls a feature, and renders.

mod access;
mod admission;
mod app;
mod downloads;
mod extract;
mod idempotency;
mod lanes;
mod monitoring;
mod observe;
mod openapi;
mod outcomes;
mod parameters;
mod problem;
mod routes;
mod server;
mod uploads;

use std::sync::Arc;
use std::time::Duration;

use axum::http::{HeaderValue, header};
use axum::middleware::{from_fn, from_fn_with_state};
use axum::response::IntoResponse;
use axum::{Router, routing};
use tower_http::catch_panic::CatchPanicLayer;
use tower_http::set_header::SetResponseHeaderLayer;
use tower_http::timeout::RequestBodyTimeoutLayer;

pub use access::Allowed;
pub use app::App;
pub use downloads::Download;
pub use extract::{BODY_WAIT, Path, Query, from_json};
pub use lanes::{Lane, Slot};
pub use openapi::openapi_yaml;
pub use outcomes::run_and_log;
pub use problem::Problem;
pub use server::serve;
pub use uploads::Upload;

use crate::error::Error;

/// How long a client may send nothing in the middle of a body.
const STALL: Duration = Duration::from_secs(30);

/// `pages` are served beside the API, under the same limits. A request meets the last layer first.
pub fn router(app: Arc<App>, pages: Router<Arc<App>>) -> Router {
    let (api, description) = routes::all().split_for_parts();
    let parameters = Arc::new(parameters::KnownParameters::of(description));
    let specification = bytes::Bytes::from(openapi_yaml());
    let serve_specification =
        async move || ([(header::CONTENT_TYPE, "application/yaml")], specification);
    api.route("/openapi.yaml", routing::get(serve_specification))
        .merge(openapi::docs())
        .fallback(async || Error::NotFound("route; see /docs"))
        .method_not_allowed_fallback(async || problem::method_not_allowed())
        .layer(from_fn_with_state(parameters, parameters::refuse_unknown))
        .layer(from_fn_with_state(app.clone(), outcomes::log_for_api))
        .layer(from_fn_with_state(app.clone(), idempotency::once))
        .layer(from_fn_with_state(app.clone(), admission::admit))
        .layer(from_fn(problem::locate_survivor))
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
        .layer(from_fn_with_state(app.clone(), observe::observe))
        .with_state(app)
}
