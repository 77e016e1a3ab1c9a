use super::prelude::*;
use crate::auth::{self, IssuedUser, NewUser, User};

pub fn routes() -> Routes {
    Routes::default()
        .routes(routes!(create_user, list_users))
        .routes(routes!(disable_user))
        .routes(routes!(reset_password))
}

/// Make an account for the console
///
/// The answer is the only time that its first password is shown.
#[utoipa::path(
    post, path = "/v1/users", tag = "Keys", request_body = NewUser,
    responses((status = 201, body = IssuedUser))
)]
async fn create_user(
    access: Allowed<may::Administer>,
    Json(new): Json<NewUser>,
) -> Result<Created<IssuedUser>> {
    auth::create_user(access.pool(), access.catalogue(), &new)
        .await
        .map(Created)
}

/// List accounts, by username
#[utoipa::path(get, path = "/v1/users", tag = "Keys", params(Paging), responses((status = 200, body = Page<User>)))]
async fn list_users(
    access: Allowed<may::Administer>,
    Query(paging): Query<Paging>,
) -> Result<Json<Page<User>>> {
    auth::list_users(access.pool(), &paging).await.map(Json)
}

/// Disable an account, from its next request on
#[utoipa::path(delete, path = "/v1/users/{id}", tag = "Keys", responses((status = 204)))]
async fn disable_user(access: Allowed<may::Administer>, Path(id): Path<i64>) -> Result<StatusCode> {
    auth::disable_user(access.pool(), id)
        .await
        .map(|()| StatusCode::NO_CONTENT)
}

/// Give an account a new first password, and enable it
#[utoipa::path(
    post, path = "/v1/users/{id}/password-reset", tag = "Keys",
    responses((status = 200, body = IssuedUser))
)]
async fn reset_password(
    access: Allowed<may::Administer>,
    Path(id): Path<i64>,
) -> Result<Json<IssuedUser>> {
    auth::reset_password(access.pool(), id).await.map(Json)
}
