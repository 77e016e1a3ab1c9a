use super::prelude::*;
use crate::auth::{self, IssuedKey, Key, NewKey};

pub fn routes() -> Routes {
    Routes::default()
        .routes(routes!(create_key, list_keys))
        .routes(routes!(revoke_key))
        .routes(routes!(rotate_key))
}

/// Make an API key
///
/// The answer is the only time that the key is shown.
#[utoipa::path(
    post, path = "/v1/keys", tag = "Keys",
    request_body = NewKey, responses((status = 201, body = IssuedKey))
)]
async fn create_key(
    access: Allowed<may::Administer>,
    Json(new): Json<NewKey>,
) -> Result<Created<IssuedKey>> {
    auth::create_key(access.pool(), access.catalogue(), &new)
        .await
        .map(Created)
}

/// List keys, newest first
#[utoipa::path(
    get, path = "/v1/keys", tag = "Keys",
    params(Paging), responses((status = 200, body = Page<Key>))
)]
async fn list_keys(
    access: Allowed<may::Administer>,
    Query(paging): Query<Paging>,
) -> Result<Json<Page<Key>>> {
    auth::list_keys(access.pool(), &paging).await.map(Json)
}

/// Revoke a key, from the next request on
#[utoipa::path(delete, path = "/v1/keys/{id}", tag = "Keys", responses((status = 204)))]
async fn revoke_key(access: Allowed<may::Administer>, Path(id): Path<i64>) -> Result<StatusCode> {
    auth::revoke_key(access.pool(), id)
        .await
        .map(|()| StatusCode::NO_CONTENT)
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct Rotation {
    /// How long the old key still works: 24 by default.
    overlap_hours: Option<u16>,
}

/// Replace a key with a new one of the same role, scope and expiry
///
/// A partner's key that had the usual year gets a new year. A key that has expired cannot be rotated.
#[utoipa::path(
    post, path = "/v1/keys/{id}/rotation", tag = "Keys",
    request_body = Rotation, responses((status = 201, body = IssuedKey))
)]
async fn rotate_key(
    access: Allowed<may::Administer>,
    Path(id): Path<i64>,
    Json(rotation): Json<Rotation>,
) -> Result<Created<IssuedKey>> {
    auth::rotate_key(
        access.pool(),
        access.catalogue(),
        id,
        rotation.overlap_hours.unwrap_or(24),
    )
    .await
    .map(Created)
}
