//! What partners call. These are the only routes that a partner's key opens.

use super::prelude::*;
use crate::search::{Total, TotalsQuery};
use crate::sharing::{self, Agreement, Clearance, Feed, SharedFilter, SharedPage, SharedRecord};

pub fn routes() -> Routes {
    Routes::default()
        .routes(routes!(get_own_agreement))
        .routes(routes!(get_shared_farmer))
        .routes(routes!(list_shared_farmers))
        .routes(routes!(download_shared))
        .routes(routes!(list_shared_changes))
        .routes(routes!(list_shared_totals))
}

async fn clear(access: &Allowed<may::ReadShared>) -> Result<Clearance> {
    let clearance = Clearance::obtain(
        access.pool(),
        &access.caller,
        access.snapshot.clone(),
        access.app.registry.vault.clone(),
        access.app.audit.clone(),
    )
    .await?;
    let limit = clearance.agreement().terms.requests_per_minute;
    access.app.rates.count(&access.caller, limit).await?;
    Ok(clearance)
}

/// Show the agreement that this key belongs to
#[utoipa::path(
    get, path = "/v1/shared/agreement", tag = "Shared",
    responses((status = 200, body = Agreement))
)]
async fn get_own_agreement(access: Allowed<may::ReadShared>) -> Result<Json<Agreement>> {
    Ok(Json(clear(&access).await?.agreement().clone()))
}

/// Show what a farmer has consented to share
#[utoipa::path(
    get, path = "/v1/shared/farmers/{id}", tag = "Shared",
    responses((status = 200, body = SharedRecord))
)]
async fn get_shared_farmer(
    access: Allowed<may::ReadShared>,
    Path(id): Path<String>,
) -> Result<Json<SharedRecord>> {
    sharing::one(access.pool(), &clear(&access).await?, id)
        .await
        .map(Json)
}

/// List the farmers who have consented, by id
///
/// With a filter, a page can be short or empty and still have a `next`.
#[utoipa::path(
    get, path = "/v1/shared/farmers", tag = "Shared",
    params(SharedFilter, Paging), responses((status = 200, body = SharedPage))
)]
async fn list_shared_farmers(
    access: Allowed<may::ReadShared>,
    Query(filter): Query<SharedFilter>,
    Query(paging): Query<Paging>,
) -> Result<Json<SharedPage>> {
    sharing::list(
        &access.app.registry,
        &clear(&access).await?,
        &filter,
        &paging,
    )
    .await
    .map(Json)
}

/// Download everything that is shared
#[utoipa::path(
    get, path = "/v1/shared/export.csv", tag = "Shared",
    responses((status = 200, body = String, content_type = "text/csv"))
)]
async fn download_shared(access: Allowed<may::ReadShared>) -> Result<Download> {
    Ok(Download::streamed(
        "export.csv",
        sharing::export(access.pool().clone(), clear(&access).await?),
    ))
}

/// List changes and withdrawals since a cursor
#[utoipa::path(
    get, path = "/v1/shared/changes", tag = "Shared",
    params(Paging), responses((status = 200, body = Feed))
)]
async fn list_shared_changes(
    access: Allowed<may::ReadShared>,
    Query(paging): Query<Paging>,
) -> Result<Json<Feed>> {
    sharing::changes(access.pool(), &clear(&access).await?, &paging)
        .await
        .map(Json)
}

/// Total the consenting farmers by block, season and crop
///
/// Groups of under ten are hidden, and the rest are blurred and rounded to five.
#[utoipa::path(
    get, path = "/v1/shared/totals", tag = "Shared",
    params(TotalsQuery, WholeList), responses((status = 200, body = Page<Total>))
)]
async fn list_shared_totals(
    access: Allowed<may::ReadShared>,
    Query(query): Query<TotalsQuery>,
    Query(list): Query<WholeList>,
) -> Result<Json<Page<Total>>> {
    let totals = sharing::totals(access.pool(), &clear(&access).await?, &query).await?;
    let what = format!("{} by {}", query.sum, query.by);
    access.audit_all("totals", what).await?;
    list.page(totals).map(Json)
}
