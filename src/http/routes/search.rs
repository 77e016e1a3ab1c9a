use super::prelude::*;
use crate::farmers::{self, Dossier, GoldenRecord};
use crate::search::{self, Criteria, Eligibility, Rule, SearchPage, Sieve, Total, TotalsQuery};
use crate::values::{CropYear, Season};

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
    /// The crop year of the rules on seasons; by default, the latest that is in real use.
    year: Option<CropYear>,
    /// By default, any season of that year.
    season: Option<Season>,
    /// A value meets a rule only with at least this confidence.
    #[serde(default)]
    min_confidence: f64,
}

/// Find farmers by place and by their values
///
/// A page looks at up to 30,000 farmers, so it can be short or empty and still have a `next`.
#[utoipa::path(
    post, path = "/v1/searches", tag = "Search",
    params(Paging), request_body = Search, responses((status = 200, body = SearchPage))
)]
async fn search_farmers(
    access: Allowed<may::ListFarmers>,
    Query(paging): Query<Paging>,
    Json(asked): Json<Search>,
) -> Result<Json<SearchPage>> {
    let typed = Criteria {
        rules: asked.rules,
        year: asked.year,
        season: asked.season,
    };
    let criteria = typed
        .with_saved(access.pool(), asked.criteria.as_deref())
        .await?;
    let area = access
        .caller
        .area_within(access.catalogue(), asked.place.as_deref())?;
    let page = search::find(
        &access.app.registry,
        access.catalogue(),
        area,
        &criteria,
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
        &access.app.registry.vault,
        &name,
        &criteria,
        &access.caller,
    )
    .await?;
    Ok(Json(criteria))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct Harvest {
    /// In place of the criteria's crop year, or of the latest that is in real use.
    year: Option<CropYear>,
    /// In place of the criteria's season.
    season: Option<Season>,
}

/// Say whether a farmer meets saved criteria, or which fields to verify first
#[utoipa::path(
    get, path = "/v1/farmers/{id}/criteria/{name}", tag = "Search",
    params(("id" = String, Path), ("name" = String, Path), Harvest), responses((status = 200, body = Eligibility))
)]
async fn check_eligibility(
    access: Allowed<may::ReadFarmers>,
    Path((id, name)): Path<(String, String)>,
    Query(Harvest { year, season }): Query<Harvest>,
) -> Result<Json<Eligibility>> {
    let records = access.records_of(&id).await?;
    let asked = Criteria {
        rules: Vec::new(),
        year,
        season,
    };
    let criteria = asked.with_saved(access.pool(), Some(&name)).await?;
    let mut sieve = Sieve::new(access.catalogue(), &access.app.registry.vault, &criteria)?;
    if sieve.needs_year() {
        sieve.default_to(farmers::crop_year_in_use(&access.app.registry).await?);
    }
    let record = GoldenRecord::of(Dossier::visible(
        &access.snapshot,
        &records,
        &access.area(),
    )?);
    access.audit("check criteria", [id.as_str()]).await?;
    Ok(Json(sieve.eligibility(&record)))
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
    params(TotalsPlace, TotalsQuery, WholeList), responses((status = 200, body = Page<Total>))
)]
async fn list_totals(
    access: Allowed<may::Plan>,
    Query(within): Query<TotalsPlace>,
    Query(query): Query<TotalsQuery>,
    Query(list): Query<WholeList>,
) -> Result<Json<Page<Total>>> {
    let area = access
        .caller
        .area_within(access.catalogue(), within.place.as_deref())?;
    access.audit_all("totals", format!("for {area}")).await?;
    let totals = search::totals_in(&access.app.registry, area, &query).await?;
    list.page(totals).map(Json)
}
