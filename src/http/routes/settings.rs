use super::prelude::*;
use crate::catalogue::{self, Settings};

pub fn routes() -> Routes {
    Routes::default().routes(routes!(get_settings, put_settings))
}

/// Show the settings
#[utoipa::path(
    get, path = "/v1/settings", tag = "Catalogue",
    responses((status = 200, body = Settings))
)]
async fn get_settings(access: Allowed<may::ReadCatalogue>) -> Json<Settings> {
    Json(access.catalogue().settings.clone())
}

/// Change settings
///
/// Those that the body leaves out stay as they are.
#[utoipa::path(
    put, path = "/v1/settings", tag = "Catalogue",
    request_body = Settings, responses((status = 200, body = Settings))
)]
async fn put_settings(
    access: Allowed<may::Administer>,
    Json(changes): Json<serde_json::Map<String, serde_json::Value>>,
) -> Result<Json<Settings>> {
    catalogue::put_settings(access.pool(), access.catalogue(), changes)
        .await
        .map(Json)
}
