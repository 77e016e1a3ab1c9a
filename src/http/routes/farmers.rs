use axum::response::{IntoResponse, Response};

use super::prelude::*;
use crate::farmers::{self, Dossier, Explanation, GoldenRecord, Locator, Lookup, RecordVersion};
use crate::records;

pub fn routes() -> Routes {
    Routes::default()
        .routes(routes!(get_farmer))
        .routes(routes!(explain_value))
        .routes(routes!(list_records))
        .routes(routes!(look_up))
}

/// Show a farmer's golden record
#[utoipa::path(
    get, path = "/v1/farmers/{id}", tag = "Farmers",
    responses((status = 200, body = GoldenRecord))
)]
async fn get_farmer(access: Allowed<may::ReadFarmers>, Path(id): Path<String>) -> Result<Response> {
    let records = access.records_of(&id).await?;
    let response = Json(GoldenRecord::of(Dossier::visible(
        &access.snapshot,
        &records,
        &access.area(),
    )?))
    .into_response();
    access.audit("read", [id.as_str()]).await?;
    Ok(response)
}

/// Explain one value: every candidate, who said it, and why it scores as it does
#[utoipa::path(
    get, path = "/v1/farmers/{id}/fields/{field}", tag = "Farmers",
    params(("id" = String, Path), ("field" = String, Path), Locator), responses((status = 200, body = Explanation))
)]
async fn explain_value(
    access: Allowed<may::ReadFarmers>,
    Path((id, field)): Path<(String, String)>,
    Query(locator): Query<Locator>,
) -> Result<Json<Explanation>> {
    let records = access.records_of(&id).await?;
    let mut dossier = Dossier::visible(&access.snapshot, &records, &access.area())?;
    let address = dossier.address(&field, &locator)?;
    access.audit("explain", [id.as_str()]).await?;
    Ok(Json(farmers::explain(&mut dossier, address)))
}

/// List a farmer's source records as they were sent, with their earlier versions
#[utoipa::path(
    get, path = "/v1/farmers/{id}/records", tag = "Farmers",
    params(("id" = String, Path), WholeList), responses((status = 200, body = Page<RecordVersion>))
)]
async fn list_records(
    access: Allowed<may::ReadFarmers>,
    Path(id): Path<String>,
    Query(list): Query<WholeList>,
) -> Result<Json<Page<RecordVersion>>> {
    Dossier::visible(
        &access.snapshot,
        &access.records_of(&id).await?,
        &access.area(),
    )?;
    access.audit("read records", [id.as_str()]).await?;
    farmers::record_versions(access.pool(), access.catalogue(), &id)
        .await
        .and_then(|items| list.page(items))
        .map(Json)
}

/// Find farmers by mobile number, Aadhaar number, a source's record id, or name and village
///
/// Lists everyone for whom any source gives the number, since families share phones.
#[utoipa::path(
    post, path = "/v1/lookups", tag = "Farmers",
    params(WholeList), request_body = Lookup, responses((status = 200, body = Page<GoldenRecord>))
)]
async fn look_up(
    access: Allowed<may::ReadFarmers>,
    Query(list): Query<WholeList>,
    Json(lookup): Json<Lookup>,
) -> Result<Response> {
    let records = farmers::look_up(
        &access.app.registry,
        &access.snapshot,
        &access.area(),
        &lookup,
    )
    .await?;
    let area = access.area();
    let visible = records::by_farmer(&records)
        .filter_map(|records| Dossier::visible(&access.snapshot, records, &area).ok());
    let found = list.page(visible.map(GoldenRecord::of).collect())?;
    let ids: Vec<&str> = found.items.iter().map(|record| record.id).collect();
    access.audit("look up", ids).await?;
    Ok(Json(found).into_response())
}
