use super::prelude::*;
use crate::planning::{self, NewRanking, Ranking, Visit};
use crate::ranking::{Plan, Table};
use crate::values::{DecimalMark, Notation};

pub fn routes() -> Routes {
    Routes::default()
        .routes(routes!(put_village_plan))
        .routes(routes!(load_village_table))
        .routes(routes!(request_ranking, list_rankings))
        .routes(routes!(get_ranking))
        .routes(routes!(download_itinerary))
        .routes(routes!(record_visit))
}

/// Say which columns of a table of villages predict an outcome
///
/// A changed plan needs its table sent again.
#[utoipa::path(
    put, path = "/v1/outcomes/{name}/plan", tag = "Villages", request_body = Plan,
    responses((status = 200, body = Plan))
)]
async fn put_village_plan(
    access: Allowed<may::Administer>,
    Path(name): Path<String>,
    Json(plan): Json<Plan>,
) -> Result<Json<Plan>> {
    planning::put_plan(access.pool(), &name, &plan).await?;
    Ok(Json(plan))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct Spelling {
    /// `comma` for a table that writes 1,5 for one and a half.
    #[serde(default)]
    #[param(inline)]
    decimals: DecimalMark,
}

/// Replace an outcome's table of villages
#[utoipa::path(
    put, path = "/v1/outcomes/{name}/villages", tag = "Villages", params(("name" = String, Path), Spelling),
    request_body(content = String, content_type = "text/csv"), responses((status = 204))
)]
async fn load_village_table(
    access: Allowed<may::Administer>,
    Path(name): Path<String>,
    Query(Spelling { decimals }): Query<Spelling>,
    upload: Upload,
) -> Result<StatusCode> {
    let plan = planning::plan(access.pool(), &name).await?;
    let notation = Notation {
        decimals,
        ..Notation::default()
    };
    let table = upload
        .read_blocking(move |file, layout| Ok(Table::read(file, layout, &plan, notation)?))
        .await?;
    planning::put_table(access.pool(), access.catalogue(), &name, &table)
        .await
        .map(|()| StatusCode::NO_CONTENT)
}

/// Ask where some visits will find the most
///
/// It is queued; poll it until its status is `published` or `failed`.
#[utoipa::path(
    post, path = "/v1/rankings", tag = "Villages", request_body = NewRanking,
    responses((status = 202, body = Ranking))
)]
async fn request_ranking(
    access: Allowed<may::Plan>,
    Json(new): Json<NewRanking>,
) -> Result<(StatusCode, Json<Ranking>)> {
    Ok((
        StatusCode::ACCEPTED,
        Json(
            planning::request_ranking(access.pool(), access.catalogue(), &access.caller, &new)
                .await?,
        ),
    ))
}

/// List rankings, newest first
#[utoipa::path(
    get, path = "/v1/rankings", tag = "Villages", params(Paging),
    responses((status = 200, body = Page<Ranking>))
)]
async fn list_rankings(
    access: Allowed<may::Plan>,
    Query(paging): Query<Paging>,
) -> Result<Json<Page<Ranking>>> {
    planning::list_rankings(access.pool(), &access.area(), &paging)
        .await
        .map(Json)
}

/// Show a ranking's villages, its backtest, and what has been found since
#[utoipa::path(get, path = "/v1/rankings/{id}", tag = "Villages", responses((status = 200, body = Ranking)))]
async fn get_ranking(access: Allowed<may::Plan>, Path(id): Path<i64>) -> Result<Json<Ranking>> {
    planning::ranking(access.pool(), id, &access.area())
        .await
        .map(Json)
}

/// Download a ranking's villages
#[utoipa::path(
    get, path = "/v1/rankings/{id}/villages.csv", tag = "Villages",
    responses((status = 200, body = String, content_type = "text/csv"))
)]
async fn download_itinerary(access: Allowed<may::Plan>, Path(id): Path<i64>) -> Result<Download> {
    let ranked = planning::ranking(access.pool(), id, &access.area())
        .await?
        .result;
    Ok(Download::for_people(
        "villages.csv",
        &ranked
            .ok_or(Error::conflict("this ranking is not published"))?
            .itinerary
            .csv(),
    ))
}

/// Record what a visit found
#[utoipa::path(
    post, path = "/v1/visits", tag = "Villages", request_body = Visit,
    responses((status = 200, body = Visit))
)]
async fn record_visit(access: Allowed<may::Plan>, Json(visit): Json<Visit>) -> Result<Json<Visit>> {
    planning::record_visit(access.pool(), access.catalogue(), &access.caller, &visit).await?;
    Ok(Json(visit))
}
