use super::prelude::*;
use crate::sharing::{self, Consent, Disclosure, Grant};

pub fn routes() -> Routes {
    Routes::default()
        .routes(routes!(grant_consent, list_consents))
        .routes(routes!(get_consent, withdraw_consent))
        .routes(routes!(grant_consents))
        .routes(routes!(withdraw_consents))
        .routes(routes!(list_disclosures))
}

async fn grant(
    access: &Allowed<may::RecordConsent>,
    grants: &[(String, Grant)],
) -> Result<Vec<Consent>> {
    sharing::grant(
        access.pool(),
        &access.snapshot,
        &access.area(),
        grants,
        &access.caller.actor,
    )
    .await
}

async fn withdraw(access: &Allowed<may::RecordConsent>, ids: &[i64]) -> Result<StatusCode> {
    sharing::withdraw(
        access.pool(),
        &access.snapshot,
        &access.area(),
        ids,
        &access.caller.actor,
    )
    .await?;
    Ok(StatusCode::NO_CONTENT)
}

/// Record a farmer's consent
///
/// The answer is their receipt.
#[utoipa::path(
    post, path = "/v1/farmers/{id}/consents", tag = "Consent",
    request_body = Grant, responses((status = 201, body = Consent))
)]
async fn grant_consent(
    access: Allowed<may::RecordConsent>,
    Path(id): Path<String>,
    Json(new): Json<Grant>,
) -> Result<Created<Consent>> {
    grant(&access, &[(id, new)])
        .await?
        .pop()
        .map(Created)
        .ok_or(Error::NotFound("farmer"))
}

/// List a farmer's consents, ended ones too, newest first
#[utoipa::path(
    get, path = "/v1/farmers/{id}/consents", tag = "Consent",
    params(("id" = String, Path), Paging), responses((status = 200, body = Page<Consent>))
)]
async fn list_consents(
    access: Allowed<may::RecordConsent>,
    Path(id): Path<String>,
    Query(paging): Query<Paging>,
) -> Result<Json<Page<Consent>>> {
    access.require_farmer(&id).await?;
    access.audit("read consents", [id.as_str()]).await?;
    sharing::list_consents(access.pool(), &id, &paging)
        .await
        .map(Json)
}

/// Show a consent's receipt
#[utoipa::path(
    get, path = "/v1/consents/{id}", tag = "Consent",
    responses((status = 200, body = Consent))
)]
async fn get_consent(
    access: Allowed<may::RecordConsent>,
    Path(id): Path<i64>,
) -> Result<Json<Consent>> {
    let consent = sharing::consent(access.pool(), id).await?;
    if !access.area().is_everywhere() && !access.sees(&consent.farmer).await? {
        return Err(Error::NotFound("consent"));
    }
    access
        .audit("read consents", [consent.farmer.as_str()])
        .await?;
    Ok(Json(consent))
}

/// Withdraw a consent, from the partner's next request on
#[utoipa::path(delete, path = "/v1/consents/{id}", tag = "Consent", responses((status = 204)))]
async fn withdraw_consent(
    access: Allowed<may::RecordConsent>,
    Path(id): Path<i64>,
) -> Result<StatusCode> {
    withdraw(&access, &[id]).await
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct FarmersGrant {
    farmer: String,
    consent: Grant,
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct Grants {
    items: Vec<FarmersGrant>,
}

/// Record up to 5,000 consents, all or none
#[utoipa::path(
    post, path = "/v1/consents", tag = "Consent",
    request_body = Grants, responses((status = 201, body = Page<Consent>))
)]
async fn grant_consents(
    access: Allowed<may::RecordConsent>,
    Json(grants): Json<Grants>,
) -> Result<Created<Page<Consent>>> {
    let grants: Vec<_> = grants
        .items
        .into_iter()
        .map(|item| (item.farmer, item.consent))
        .collect();
    grant(&access, &grants).await.map(Page::whole).map(Created)
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct Withdrawals {
    consents: Vec<i64>,
}

/// Withdraw up to 5,000 consents, all or none
#[utoipa::path(
    post, path = "/v1/withdrawals", tag = "Consent",
    request_body = Withdrawals, responses((status = 204))
)]
async fn withdraw_consents(
    access: Allowed<may::RecordConsent>,
    Json(withdrawals): Json<Withdrawals>,
) -> Result<StatusCode> {
    withdraw(&access, &withdrawals.consents).await
}

/// List who has received a farmer's data, newest first
#[utoipa::path(
    get, path = "/v1/farmers/{id}/disclosures", tag = "Consent",
    params(("id" = String, Path), Paging), responses((status = 200, body = Page<Disclosure>))
)]
async fn list_disclosures(
    access: Allowed<may::ReadFarmers>,
    Path(id): Path<String>,
    Query(paging): Query<Paging>,
) -> Result<Json<Page<Disclosure>>> {
    access.require_farmer(&id).await?;
    access.audit("read disclosures", [id.as_str()]).await?;
    sharing::list_disclosures(access.pool(), &id, &paging)
        .await
        .map(Json)
}
