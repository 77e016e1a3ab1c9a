//! The web console: pages rendered on the server, over the same functions and permissions as the API.

mod assets;
mod charts;
mod controls;
mod form;
mod format;
mod gate;
mod layout;
mod map;
mod messages;
mod pages;
mod ui;
mod visit;
mod widgets;

use std::sync::Arc;

use axum::http::{HeaderName, HeaderValue, header};
use axum::{Router, middleware};
use tower_http::compression::CompressionLayer;
use tower_http::set_header::SetResponseHeaderLayer;

use crate::error::Error;
use crate::http::App;

const POLICY: &str = "default-src 'none'; style-src 'self'; script-src 'self'; font-src 'self'; img-src 'self'; \
                      connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'";

pub fn router(app: Arc<App>) -> Router<Arc<App>> {
    let pages = pages::all()
        .fallback(async || Error::NotFound("page"))
        .with_state(app.clone());
    let always = |name: HeaderName, value| {
        SetResponseHeaderLayer::overriding(name, HeaderValue::from_static(value))
    };
    // The gate stands outside the routing, so that it can answer a refused form with the page that held it.
    let gated = Router::new()
        .fallback_service(pages)
        .layer(middleware::from_fn_with_state(app, gate::admit));
    Router::new()
        .nest_service("/console", gated)
        .merge(assets::routes())
        .layer(CompressionLayer::new())
        .layer(always(header::CONTENT_SECURITY_POLICY, POLICY))
        .layer(always(header::REFERRER_POLICY, "same-origin"))
}
