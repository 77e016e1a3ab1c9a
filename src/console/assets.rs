//! The style sheet, script and fonts, compiled in.

use std::sync::{Arc, LazyLock};

use axum::http::header;
use axum::response::Redirect;
use axum::{Router, routing};
use xxhash_rust::xxh3::xxh3_64;

use crate::http::App;

/// One file, so that a slow link makes one request.
const STYLES: &str = concat!(
    include_str!("assets/styles/base.css"),
    include_str!("assets/styles/frame.css"),
    include_str!("assets/styles/arrangements.css"),
    include_str!("assets/styles/tables.css"),
    include_str!("assets/styles/forms.css"),
    include_str!("assets/styles/charts.css"),
    include_str!("assets/styles/media.css"),
);

const FILES: [(&str, &str, &[u8]); 5] = [
    ("console.css", "text/css", STYLES.as_bytes()),
    (
        "console.js",
        "text/javascript",
        include_bytes!("assets/console.js"),
    ),
    (
        "icon.svg",
        "image/svg+xml",
        include_bytes!("assets/icon.svg"),
    ),
    (
        "odia-400.woff2",
        "font/woff2",
        include_bytes!("assets/odia-400.woff2"),
    ),
    (
        "odia-700.woff2",
        "font/woff2",
        include_bytes!("assets/odia-700.woff2"),
    ),
];

/// It changes with the files, so that a browser on a slow link need never ask for one twice.
static FOLDER: LazyLock<String> = LazyLock::new(|| {
    let version = FILES
        .iter()
        .fold(0, |version, (.., bytes)| version ^ xxh3_64(bytes));
    format!("/console/assets/{version:x}")
});

pub fn url(name: &str) -> String {
    format!("{}/{name}", *FOLDER)
}

pub fn routes() -> Router<Arc<App>> {
    let root = Router::new().route("/", routing::get(async || Redirect::to("/console")));
    FILES
        .into_iter()
        .fold(root, |router, (name, media_type, bytes)| {
            let headers = [
                (header::CONTENT_TYPE, media_type),
                (header::CACHE_CONTROL, "public, max-age=31536000, immutable"),
            ];
            router.route(&url(name), routing::get(async move || (headers, bytes)))
        })
}
