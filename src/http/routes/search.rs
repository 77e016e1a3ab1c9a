use super::prelude::*;
use crate::farmers::{Dossier, GoldenRecord, profiles};
use crate::search::{self, Criteria, Eligibility, Found, Rule, Sieve, Total, TotalsQuery};

pub fn routes() -> Routes {
    Routes::default()
        .routes(routes!(search_farmers))
        .routes(routes!(list_criteria))
        .routes(routes!(get_criteria, put_criteria))
        .routes(routes!(check_eligibility))
        .routes(routes!(list_totals))
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct Search {
    /// A place's code, at any level; by default, the caller's whole area.
    place: Option<String>,
    /// The name of saved criteria, whose rules apply as well as `rules`.
    criteria: Option<String>,
    #[serde(default)]
    rules: Vec<Rule>,
    /// A value meets a rule only with at least this confidence.
    #[serde(default)]
    min_confidence: f64,
}

/// Find farmers by place and by their values
///
/// A page looks at up to 30,000 farmers, so it can be short or empty and still have a `next`.
#[utoipa::path(
    post, path = "/v1/searches", tag = "Search",
    params(Paging), request_body = Search, responses((status = 200, body = Page<Found>))
)]
async fn search_farmers(
    access: Allowed<may::ListFarmers>,
    Query(paging): Query<Paging>,
    Json(mut asked): Json<Search>,
) -> Result<Json<Page<Found>>> {
    if let Some(name) = &asked.criteria {
        asked
            .rules
            .extend(search::saved_criteria(access.pool(), name).await?.rules);
    }
    let (area, sieve) = (
        access
            .caller
            .area_within(access.catalogue(), asked.place.as_deref())?,
        Sieve::new(access.catalogue(), &asked.rules)?,
    );
    profiles::require_current(access.pool(), &access.snapshot).await?;
    let page = search::find(
        access.pool(),
        &access.snapshot,
        area,
        &sieve,
        asked.min_confidence,
        &paging,
    )
    .await?;
    let ids: Vec<&str> = page
        .items
        .iter()
        .map(|found| found.farmer.as_str())
        .collect();
    access.audit("search", ids).await?;
    Ok(Json(page))
}

/// List the names of saved criteria
#[utoipa::path(
    get, path = "/v1/criteria", tag = "Search",
    params(Paging), responses((status = 200, body = Page<String>))
)]
async fn list_criteria(
    access: Allowed<may::ReadFarmers>,
    Query(paging): Query<Paging>,
) -> Result<Json<Page<String>>> {
    paging
        .by_name(
            search::list_criteria(access.pool()).await?.into_iter(),
            String::as_str,
        )
        .map(Json)
}

/// Show saved criteria
#[utoipa::path(
    get, path = "/v1/criteria/{name}", tag = "Search",
    responses((status = 200, body = Criteria))
)]
async fn get_criteria(
    access: Allowed<may::ReadFarmers>,
    Path(name): Path<String>,
) -> Result<Json<Criteria>> {
    search::saved_criteria(access.pool(), &name).await.map(Json)
}

/// Save criteria, such as a scheme's eligibility rules
#[utoipa::path(
    put, path = "/v1/criteria/{name}", tag = "Search",
    request_body = Criteria, responses((status = 200, body = Criteria))
)]
async fn put_criteria(
    access: Allowed<may::Plan>,
    Path(name): Path<String>,
    Json(criteria): Json<Criteria>,
) -> Result<Json<Criteria>> {
    search::put_criteria(
        access.pool(),
        access.catalogue(),
        &name,
        &criteria,
        &access.caller,
    )
    .await?;
    Ok(Json(criteria))
}

/// Say whether a farmer meets saved criteria, or which fields to verify first
#[utoipa::path(
    get, path = "/v1/farmers/{id}/criteria/{name}", tag = "Search",
    responses((status = 200, body = Eligibility))
)]
async fn check_eligibility(
    access: Allowed<may::ReadFarmers>,
    Path((id, name)): Path<(String, String)>,
) -> Result<Json<Eligibility>> {
    let (records, criteria) = (
        access.records_of(&id).await?,
        search::saved_criteria(access.pool(), &name).await?,
    );
    let record = GoldenRecord::of(Dossier::visible(
        &access.snapshot,
        &records,
        &access.area(),
    )?);
    access.audit("check criteria", [id.as_str()]).await?;
    Ok(Json(
        Sieve::new(access.catalogue(), &criteria.rules)?.eligibility(&record),
    ))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct TotalsPlace {
    /// Only farmers who live in the place with this code.
    place: Option<String>,
}

/// Total farmers and acres by block, season and crop
#[utoipa::path(
    get, path = "/v1/totals", tag = "Search",
    params(TotalsPlace, TotalsQuery), responses((status = 200, body = Page<Total>))
)]
async fn list_totals(
    access: Allowed<may::Plan>,
    Query(within): Query<TotalsPlace>,
    Query(query): Query<TotalsQuery>,
) -> Result<Json<Page<Total>>> {
    let area = access
        .caller
        .area_within(access.catalogue(), within.place.as_deref())?;
    profiles::require_current(access.pool(), &access.snapshot).await?;
    access
        .app
        .audit
        .change(&access.caller, "totals", format!("for {area}"))
        .await?;
    search::totals_in(access.pool(), &access.snapshot, area, &query)
        .await
        .map(Page::whole)
        .map(Json)
}
