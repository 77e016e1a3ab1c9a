use super::prelude::*;
use crate::corrections::{self, Correction, NewCorrection, NewPlot, Rejection, Reversion};
use crate::tables::Prose;

pub fn routes() -> Routes {
    Routes::default()
        .routes(routes!(correct_value, list_corrections))
        .routes(routes!(add_plot))
        .routes(routes!(remove_plot))
        .routes(routes!(list_pending_corrections))
        .routes(routes!(approve_correction))
        .routes(routes!(reject_correction))
        .routes(routes!(revert_correction))
}

#[derive(IntoParams)]
#[into_params(parameter_in = Header)]
struct PortalUser {
    /// The user for whom a portal key acts. A portal key must send it, and no other may.
    #[param(rename = "On-Behalf-Of")]
    _user: Option<String>,
}

/// Correct, confirm or remove a value
///
/// A change to the served bank account, IFSC, Aadhaar or mobile number waits for a second person.
#[utoipa::path(
    post, path = "/v1/farmers/{id}/corrections", tag = "Corrections", params(("id" = String, Path), PortalUser),
    request_body = NewCorrection, responses((status = 201, body = Correction))
)]
async fn correct_value(
    access: Allowed<may::Correct>,
    Path(id): Path<String>,
    Json(new): Json<NewCorrection>,
) -> Result<Created<Correction>> {
    corrections::correct(&access.about(&id).await?, new)
        .await
        .map(Created)
}

/// List who changed what for a farmer, when and why, newest first
#[utoipa::path(
    get, path = "/v1/farmers/{id}/corrections", tag = "Corrections", params(("id" = String, Path), Paging),
    responses((status = 200, body = Page<Correction>))
)]
async fn list_corrections(
    access: Allowed<may::ReadFarmers>,
    Path(id): Path<String>,
    Query(paging): Query<Paging>,
) -> Result<Json<Page<Correction>>> {
    access.require_farmer(&id).await?;
    access.audit("read corrections", [id.as_str()]).await?;
    corrections::history(access.pool(), &id, &paging)
        .await
        .map(Json)
}

/// Add a plot, or confirm that one is the farmer's
///
/// The answer's `plot` is the id under which its values can then be given.
#[utoipa::path(
    post, path = "/v1/farmers/{id}/plots", tag = "Corrections", params(("id" = String, Path), PortalUser),
    request_body = NewPlot, responses((status = 201, body = Correction))
)]
async fn add_plot(
    access: Allowed<may::Correct>,
    Path(id): Path<String>,
    Json(new): Json<NewPlot>,
) -> Result<Created<Correction>> {
    corrections::add_plot(&access.about(&id).await?, new)
        .await
        .map(Created)
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct PlotRemoval {
    evidence: Prose,
}

/// Remove a plot that is not the farmer's
#[utoipa::path(
    post, path = "/v1/farmers/{id}/plots/{plot}/removal", tag = "Corrections",
    params(("id" = String, Path), ("plot" = String, Path), PortalUser),
    request_body = PlotRemoval, responses((status = 201, body = Correction))
)]
async fn remove_plot(
    access: Allowed<may::Correct>,
    Path((id, plot)): Path<(String, String)>,
    Json(removal): Json<PlotRemoval>,
) -> Result<Created<Correction>> {
    corrections::remove_plot(&access.about(&id).await?, &plot, removal.evidence)
        .await
        .map(Created)
}

/// List the corrections that wait for approval, newest first
#[utoipa::path(
    get, path = "/v1/corrections", tag = "Corrections", params(Paging),
    responses((status = 200, body = Page<Correction>))
)]
async fn list_pending_corrections(
    access: Allowed<may::Approve>,
    Query(paging): Query<Paging>,
) -> Result<Json<Page<Correction>>> {
    let page =
        corrections::list_pending(access.pool(), &access.snapshot, &access.area(), &paging).await?;
    access
        .audit(
            "list corrections",
            page.items
                .iter()
                .map(|item| item.farmer.as_str())
                .collect::<Vec<_>>(),
        )
        .await?;
    Ok(Json(page))
}

/// Approve someone else's correction
#[utoipa::path(
    post, path = "/v1/corrections/{id}/approval", tag = "Corrections", params(("id" = i64, Path), PortalUser),
    responses((status = 200, body = Correction))
)]
async fn approve_correction(
    access: Allowed<may::Approve>,
    Path(id): Path<i64>,
) -> Result<Json<Correction>> {
    corrections::approve(access.pool(), &access.snapshot, &access.caller, id)
        .await
        .map(Json)
}

/// Reject a correction that waits for approval, or withdraw one's own
#[utoipa::path(
    post, path = "/v1/corrections/{id}/rejection", tag = "Corrections", params(("id" = i64, Path), PortalUser),
    request_body = Rejection, responses((status = 200, body = Correction))
)]
async fn reject_correction(
    access: Allowed<may::ReadFarmers>,
    Path(id): Path<i64>,
    Json(rejection): Json<Rejection>,
) -> Result<Json<Correction>> {
    corrections::reject(
        access.pool(),
        &access.snapshot,
        &access.caller,
        id,
        &rejection,
    )
    .await
    .map(Json)
}

/// Revert a correction
///
/// The answer is the reversion, a correction of its own that may wait for approval.
#[utoipa::path(
    post, path = "/v1/corrections/{id}/reversion", tag = "Corrections", params(("id" = i64, Path), PortalUser),
    request_body = Reversion, responses((status = 201, body = Correction))
)]
async fn revert_correction(
    access: Allowed<may::Revert>,
    Path(id): Path<i64>,
    Json(reversion): Json<Reversion>,
) -> Result<Created<Correction>> {
    corrections::revert(
        access.pool(),
        &access.snapshot,
        &access.caller,
        id,
        reversion,
    )
    .await
    .map(Created)
}
