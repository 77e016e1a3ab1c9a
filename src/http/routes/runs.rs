use super::prelude::*;
use crate::runs::{self, Run};
use crate::truth::{Lineage, Method, Verdict};

pub fn routes() -> Routes {
    Routes::default()
        .routes(routes!(request_run, list_runs))
        .routes(routes!(get_run))
        .routes(routes!(republish_run))
        .routes(routes!(list_lineage))
        .routes(routes!(put_lineage, delete_lineage))
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct NewRun {
    /// By default, the one in the settings.
    model: Option<Method>,
}

/// Start a run
///
/// It is queued; poll it until its status is `published` or `failed`.
#[utoipa::path(
    post, path = "/v1/runs", tag = "Runs",
    request_body = Option<NewRun>, responses((status = 202, body = Run))
)]
async fn request_run(
    access: Allowed<may::Administer>,
    Json(new): Json<NewRun>,
) -> Result<(StatusCode, Json<Run>)> {
    let method = new.model.unwrap_or(access.catalogue().settings.model);
    Ok((
        StatusCode::ACCEPTED,
        Json(runs::request_run(access.pool(), method, &access.caller.actor).await?),
    ))
}

/// List runs, newest first
#[utoipa::path(
    get, path = "/v1/runs", tag = "Runs",
    params(Paging), responses((status = 200, body = Page<Run>))
)]
async fn list_runs(
    access: Allowed<may::ReadRuns>,
    Query(paging): Query<Paging>,
) -> Result<Json<Page<Run>>> {
    runs::list_runs(access.pool(), &paging).await.map(Json)
}

/// Show a run's progress and, once it is published, its report
#[utoipa::path(get, path = "/v1/runs/{id}", tag = "Runs", responses((status = 200, body = Run)))]
async fn get_run(access: Allowed<may::ReadRuns>, Path(id): Path<i64>) -> Result<Json<Run>> {
    runs::run(access.pool(), id).await.map(Json)
}

/// Publish an earlier run's model again
///
/// Queues a new run that scores today's records with it.
#[utoipa::path(
    post, path = "/v1/runs/{id}/republication", tag = "Runs",
    responses((status = 202, body = Run))
)]
async fn republish_run(
    access: Allowed<may::Administer>,
    Path(id): Path<i64>,
) -> Result<(StatusCode, Json<Run>)> {
    Ok((
        StatusCode::ACCEPTED,
        Json(runs::request_republish(access.pool(), id, &access.caller.actor).await?),
    ))
}

/// List the rulings on which sources copy which
#[utoipa::path(
    get, path = "/v1/lineage", tag = "Runs",
    params(WholeList), responses((status = 200, body = Page<Lineage>))
)]
async fn list_lineage(
    access: Allowed<may::ReadRuns>,
    Query(list): Query<WholeList>,
) -> Result<Json<Page<Lineage>>> {
    runs::list_lineage(access.pool())
        .await
        .and_then(|items| list.page(items))
        .map(Json)
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct Ruling {
    verdict: Verdict,
}

/// Declare or dismiss that one source copies another
///
/// The next run follows the ruling, whatever the data suggests.
#[utoipa::path(
    put, path = "/v1/lineage/{copier}/{original}", tag = "Runs",
    request_body = Ruling, responses((status = 200, body = Lineage))
)]
async fn put_lineage(
    access: Allowed<may::Administer>,
    Path((copier, original)): Path<(String, String)>,
    Json(Ruling { verdict }): Json<Ruling>,
) -> Result<Json<Lineage>> {
    let lineage = Lineage {
        copier,
        original,
        verdict,
    };
    runs::put_lineage(access.pool(), access.catalogue(), &lineage).await?;
    Ok(Json(lineage))
}

/// Withdraw a ruling, and leave the pair to the data
#[utoipa::path(
    delete, path = "/v1/lineage/{copier}/{original}", tag = "Runs",
    responses((status = 204))
)]
async fn delete_lineage(
    access: Allowed<may::Administer>,
    Path((copier, original)): Path<(String, String)>,
) -> Result<StatusCode> {
    runs::delete_lineage(access.pool(), &copier, &original)
        .await
        .map(|()| StatusCode::NO_CONTENT)
}
