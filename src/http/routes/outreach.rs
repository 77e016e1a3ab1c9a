//! What campaigns rely on: settings, the directory, worklists, opt-outs and delivery reports.

use std::sync::Arc;

use axum::extract::State;

use super::prelude::*;
use crate::http::app::App;
use crate::outreach::{self, Contact, ContactsReport, Errand, OutboxStatus, Settings};

pub fn routes() -> Routes {
    Routes::default()
        .routes(routes!(get_outreach_settings, put_outreach_settings))
        .routes(routes!(get_outbox))
        .routes(routes!(load_contacts, list_contacts))
        .routes(routes!(delete_contact))
        .routes(routes!(list_errands))
        .routes(routes!(opt_out, opt_in))
        .routes(routes!(take_delivery_report))
}

/// Show the settings for notices
#[utoipa::path(get, path = "/v1/outreach", tag = "Notices", responses((status = 200, body = Settings)))]
async fn get_outreach_settings(access: Allowed<may::ReadRuns>) -> Result<Json<Settings>> {
    outreach::settings(access.pool()).await.map(Json)
}

/// Change the settings for notices
///
/// Those that the body leaves out stay as they are.
#[utoipa::path(
    put, path = "/v1/outreach", tag = "Notices", request_body = Settings,
    responses((status = 200, body = Settings))
)]
async fn put_outreach_settings(
    access: Allowed<may::Administer>,
    Json(changes): Json<serde_json::Map<String, serde_json::Value>>,
) -> Result<Json<Settings>> {
    outreach::put_settings(access.pool(), changes)
        .await
        .map(Json)
}

/// Show how many notices wait, and why if the gateway is taking none
#[utoipa::path(get, path = "/v1/outbox", tag = "Notices", responses((status = 200, body = OutboxStatus)))]
async fn get_outbox(access: Allowed<may::ReadRuns>) -> Result<Json<OutboxStatus>> {
    outreach::outbox_status(access.pool()).await.map(Json)
}

/// Load extension workers and Mo Seba Kendras
///
/// Takes a table with the columns `role`, `place`, `name` and optionally `mobile`. It replaces the
/// earlier entries for each role and place that it names.
#[utoipa::path(
    post, path = "/v1/contacts", tag = "Notices", request_body(content = String, content_type = "text/csv"),
    responses((status = 200, body = ContactsReport))
)]
async fn load_contacts(
    access: Allowed<may::Administer>,
    upload: Upload,
) -> Result<Json<ContactsReport>> {
    let catalogue = access.snapshot.catalogue.clone();
    let contacts = upload
        .read_blocking(move |file, layout| outreach::read_contacts(&catalogue, file, layout))
        .await?;
    outreach::put_contacts(access.pool(), &contacts)
        .await
        .map(Json)
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct Within {
    /// A place's code, at any level; by default, the caller's whole area.
    place: Option<String>,
}

/// List the extension workers and Mo Seba Kendras that serve a place
#[utoipa::path(
    get, path = "/v1/contacts", tag = "Notices", params(Within, Paging),
    responses((status = 200, body = Page<Contact>))
)]
async fn list_contacts(
    access: Allowed<may::ReadFarmers>,
    Query(within): Query<Within>,
    Query(paging): Query<Paging>,
) -> Result<Json<Page<Contact>>> {
    let area = access
        .caller
        .area_within(access.catalogue(), within.place.as_deref())?;
    outreach::list_contacts(access.pool(), access.catalogue(), &area, &paging)
        .await
        .map(Json)
}

/// Remove an entry from the directory
#[utoipa::path(delete, path = "/v1/contacts/{id}", tag = "Notices", responses((status = 204)))]
async fn delete_contact(
    access: Allowed<may::Administer>,
    Path(id): Path<i64>,
) -> Result<StatusCode> {
    outreach::delete_contact(access.pool(), id)
        .await
        .map(|()| StatusCode::NO_CONTENT)
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct Coverage {
    /// Only farmers whom no worker covers: the block's own list.
    #[serde(default)]
    uncovered: bool,
}

/// List the farmers whom an extension worker should visit, by village
#[utoipa::path(
    get, path = "/v1/worklist", tag = "Notices", params(Within, Coverage, Paging),
    responses((status = 200, body = Page<Errand>))
)]
async fn list_errands(
    access: Allowed<may::ListFarmers>,
    Query(within): Query<Within>,
    Query(coverage): Query<Coverage>,
    Query(paging): Query<Paging>,
) -> Result<Json<Page<Errand>>> {
    let area = access
        .caller
        .area_within(access.catalogue(), within.place.as_deref())?;
    let page = outreach::worklist(
        access.pool(),
        &access.snapshot,
        &area,
        coverage.uncovered,
        &paging,
    )
    .await?;
    access
        .audit(
            "worklist",
            page.items
                .iter()
                .map(|errand| errand.farmer.as_str())
                .collect::<Vec<_>>(),
        )
        .await?;
    Ok(Json(page))
}

async fn set_opted_out(
    access: Allowed<may::RecordConsent>,
    farmer: &str,
    opted_out: bool,
) -> Result<StatusCode> {
    access.require_farmer(farmer).await?;
    outreach::set_opted_out(access.pool(), farmer, opted_out, &access.caller.actor).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// Send a farmer no more notices
#[utoipa::path(put, path = "/v1/farmers/{id}/opt-out", tag = "Notices", responses((status = 204)))]
async fn opt_out(
    access: Allowed<may::RecordConsent>,
    Path(id): Path<String>,
) -> Result<StatusCode> {
    set_opted_out(access, &id, true).await
}

/// Let a farmer have notices again
#[utoipa::path(delete, path = "/v1/farmers/{id}/opt-out", tag = "Notices", responses((status = 204)))]
async fn opt_in(access: Allowed<may::RecordConsent>, Path(id): Path<String>) -> Result<StatusCode> {
    set_opted_out(access, &id, false).await
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct DeliveryReport {
    /// As the gateway was given it with the message. It is good for that message alone.
    signature: String,
    /// Kannel's code: 1 delivered, 2 failed, 8 submitted, 16 rejected.
    status: u32,
}

/// Take a delivery report from Kannel
#[utoipa::path(
    get, path = "/v1/delivery-reports/{id}", tag = "Notices", security(), params(("id" = i64, Path), DeliveryReport),
    responses((status = 204))
)]
async fn take_delivery_report(
    State(app): State<Arc<App>>,
    Path(id): Path<i64>,
    Query(report): Query<DeliveryReport>,
) -> Result<StatusCode> {
    outreach::take_report(
        &app.registry.pool,
        &app.registry.vault,
        id,
        &report.signature,
        report.status,
    )
    .await?;
    Ok(StatusCode::NO_CONTENT)
}
