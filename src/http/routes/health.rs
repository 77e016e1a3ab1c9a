use std::sync::Arc;

use axum::extract::State;

use super::prelude::*;
use crate::http::app::App;

pub fn routes() -> Routes {
    Routes::default()
        .routes(routes!(live))
        .routes(routes!(ready))
        .routes(routes!(show_metrics))
}

#[derive(Serialize, ToSchema)]
struct Health {
    status: &'static str,
}

/// Whether the process is up
#[utoipa::path(
    get, path = "/health/live", tag = "Health",
    security(), responses((status = 200, body = Health))
)]
async fn live() -> Json<Health> {
    Json(Health { status: "live" })
}

/// Whether the service can reach its database
#[utoipa::path(
    get, path = "/health/ready", tag = "Health",
    security(), responses((status = 200, body = Health))
)]
async fn ready(State(app): State<Arc<App>>) -> Result<Json<Health>> {
    app.check_database().await?;
    Ok(Json(Health { status: "ready" }))
}

/// Metrics, for Prometheus
#[utoipa::path(
    get, path = "/metrics", tag = "Health", security(),
    responses((status = 200, body = String, content_type = "text/plain"))
)]
async fn show_metrics(State(app): State<Arc<App>>) -> String {
    app.metrics.render(&app.registry.pool).await
}
