use super::prelude::*;
use crate::ingest::{self, Load, LoadOptions};

pub fn routes() -> Routes {
    Routes::default()
        .routes(routes!(load_records))
        .routes(routes!(list_loads))
        .routes(routes!(get_load))
        .routes(routes!(download_problems))
        .routes(routes!(roll_back_load))
}

/// Load a source's records
///
/// Takes one record or a whole export, gzipped or not, and answers once it is durable. A load is
/// all or nothing, and sending it again changes nothing. In JSON, send one record, or `{"records": [...]}`.
/// Plain bytes are read as CSV.
#[utoipa::path(
    post, path = "/v1/sources/{name}/records", tag = "Loads", params(("name" = String, Path), LoadOptions),
    request_body(content(
        (String = "text/csv"),
        (Object = "application/json"),
        (String = "application/x-ndjson"),
        (String = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"),
    )),
    responses((status = 200, body = Load))
)]
async fn load_records(
    access: Allowed<may::LoadRecords>,
    Path(name): Path<String>,
    Query(options): Query<LoadOptions>,
    upload: Upload,
) -> Result<Json<Load>> {
    access.load(&name, options, upload).await.map(Json)
}

/// List a source's loads, newest first
#[utoipa::path(
    get, path = "/v1/sources/{name}/loads", tag = "Loads",
    params(("name" = String, Path), Paging), responses((status = 200, body = Page<Load>))
)]
async fn list_loads(
    access: Allowed<may::LoadRecords>,
    Path(name): Path<String>,
    Query(paging): Query<Paging>,
) -> Result<Json<Page<Load>>> {
    ingest::list_loads(access.pool(), access.source(&name)?.id, &paging)
        .await
        .map(Json)
}

async fn own_load(access: &Allowed<may::LoadRecords>, id: i32) -> Result<Load> {
    let load = ingest::load(access.pool(), id).await?;
    access
        .caller
        .sees_source(&load.source)
        .then_some(load)
        .ok_or(Error::NotFound("load"))
}

/// Show a load's status and counts
#[utoipa::path(get, path = "/v1/loads/{id}", tag = "Loads", responses((status = 200, body = Load)))]
async fn get_load(access: Allowed<may::LoadRecords>, Path(id): Path<i32>) -> Result<Json<Load>> {
    own_load(&access, id).await.map(Json)
}

/// Download a load's rejected rows and set-aside cells
#[utoipa::path(
    get, path = "/v1/loads/{id}/problems.csv", tag = "Loads",
    responses((status = 200, body = String, content_type = "text/csv"))
)]
async fn download_problems(
    access: Allowed<may::LoadRecords>,
    Path(id): Path<i32>,
) -> Result<Download> {
    let csv = ingest::problems_csv(access.pool(), own_load(&access, id).await?.id).await?;
    Ok(Download::for_people("problems.csv", &csv))
}

/// Roll a load back
///
/// Refused if a later load has sent any of the same records; roll that one back first.
#[utoipa::path(
    post, path = "/v1/loads/{id}/rollback", tag = "Loads",
    responses((status = 200, body = Load))
)]
async fn roll_back_load(
    access: Allowed<may::LoadRecords>,
    Path(id): Path<i32>,
) -> Result<Json<Load>> {
    let source = access.source(&own_load(&access, id).await?.source)?;
    ingest::roll_back(access.pool(), source.id, id)
        .await
        .map(Json)
}
