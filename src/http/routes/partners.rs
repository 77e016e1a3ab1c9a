//! The department's side of sharing: partners and their agreements.

use super::prelude::*;
use crate::sharing::{self, Agreement, NewPartner, Notice, Partner, Standing, Terms};

pub fn routes() -> Routes {
    Routes::default()
        .routes(routes!(create_partner, list_partners))
        .routes(routes!(approve_partner))
        .routes(routes!(suspend_partner))
        .routes(routes!(refuse_partner))
        .routes(routes!(create_agreement, list_agreements))
        .routes(routes!(get_agreement, revise_agreement, end_agreement))
        .routes(routes!(get_notice))
}

/// Record a partner's application
#[utoipa::path(
    post, path = "/v1/partners", tag = "Partners",
    request_body = NewPartner, responses((status = 201, body = Partner))
)]
async fn create_partner(
    access: Allowed<may::TakeApplications>,
    Json(new): Json<NewPartner>,
) -> Result<Created<Partner>> {
    sharing::create_partner(access.pool(), &new)
        .await
        .map(Created)
}

/// List partners, newest first
#[utoipa::path(
    get, path = "/v1/partners", tag = "Partners",
    params(Paging), responses((status = 200, body = Page<Partner>))
)]
async fn list_partners(
    access: Allowed<may::TakeApplications>,
    Query(paging): Query<Paging>,
) -> Result<Json<Page<Partner>>> {
    sharing::list_partners(access.pool(), &paging)
        .await
        .map(Json)
}

/// Approve a partner, or lift its suspension
#[utoipa::path(
    post, path = "/v1/partners/{id}/approval", tag = "Partners",
    responses((status = 200, body = Partner))
)]
async fn approve_partner(
    access: Allowed<may::Administer>,
    Path(id): Path<i64>,
) -> Result<Json<Partner>> {
    sharing::set_standing(access.pool(), id, Standing::Approved)
        .await
        .map(Json)
}

/// Suspend a partner, from its next request on
#[utoipa::path(
    post, path = "/v1/partners/{id}/suspension", tag = "Partners",
    responses((status = 200, body = Partner))
)]
async fn suspend_partner(
    access: Allowed<may::Administer>,
    Path(id): Path<i64>,
) -> Result<Json<Partner>> {
    sharing::set_standing(access.pool(), id, Standing::Suspended)
        .await
        .map(Json)
}

/// Refuse a partner
#[utoipa::path(
    post, path = "/v1/partners/{id}/refusal", tag = "Partners",
    responses((status = 200, body = Partner))
)]
async fn refuse_partner(
    access: Allowed<may::Administer>,
    Path(id): Path<i64>,
) -> Result<Json<Partner>> {
    sharing::set_standing(access.pool(), id, Standing::Refused)
        .await
        .map(Json)
}

/// Record a data-sharing agreement
#[utoipa::path(
    post, path = "/v1/agreements", tag = "Partners",
    request_body = Terms, responses((status = 201, body = Agreement))
)]
async fn create_agreement(
    access: Allowed<may::Administer>,
    Json(terms): Json<Terms>,
) -> Result<Created<Agreement>> {
    sharing::create_agreement(access.pool(), access.catalogue(), &terms)
        .await
        .map(Created)
}

/// List agreements, newest first
#[utoipa::path(
    get, path = "/v1/agreements", tag = "Partners",
    params(Paging), responses((status = 200, body = Page<Agreement>))
)]
async fn list_agreements(
    access: Allowed<may::RecordConsent>,
    Query(paging): Query<Paging>,
) -> Result<Json<Page<Agreement>>> {
    sharing::list_agreements(access.pool(), &paging)
        .await
        .map(Json)
}

/// Show an agreement
#[utoipa::path(
    get, path = "/v1/agreements/{id}", tag = "Partners",
    responses((status = 200, body = Agreement))
)]
async fn get_agreement(
    access: Allowed<may::RecordConsent>,
    Path(id): Path<i64>,
) -> Result<Json<Agreement>> {
    sharing::agreement(access.pool(), id).await.map(Json)
}

/// Replace an agreement's terms
///
/// Its partner and purpose cannot change, and no consent widens with it.
#[utoipa::path(
    put, path = "/v1/agreements/{id}", tag = "Partners",
    request_body = Terms, responses((status = 200, body = Agreement))
)]
async fn revise_agreement(
    access: Allowed<may::Administer>,
    Path(id): Path<i64>,
    Json(terms): Json<Terms>,
) -> Result<Json<Agreement>> {
    sharing::revise_agreement(access.pool(), access.catalogue(), id, &terms)
        .await
        .map(Json)
}

/// End an agreement for good
#[utoipa::path(
    delete, path = "/v1/agreements/{id}", tag = "Partners",
    responses((status = 200, body = Agreement))
)]
async fn end_agreement(
    access: Allowed<may::Administer>,
    Path(id): Path<i64>,
) -> Result<Json<Agreement>> {
    sharing::end_agreement(access.pool(), id).await.map(Json)
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct NoticeFields {
    /// Separated by commas; by default, all of the agreement's.
    fields: Option<String>,
}

/// Show the notice that a farmer must see before consenting
#[utoipa::path(
    get, path = "/v1/agreements/{id}/notice", tag = "Consent",
    params(("id" = i64, Path), NoticeFields), responses((status = 200, body = Notice))
)]
async fn get_notice(
    access: Allowed<may::RecordConsent>,
    Path(id): Path<i64>,
    Query(asked): Query<NoticeFields>,
) -> Result<Json<Notice>> {
    let agreement = sharing::agreement(access.pool(), id).await?;
    let fields = asked
        .fields
        .map_or(agreement.terms.fields.clone(), |fields| {
            fields.split(',').map(String::from).collect()
        });
    Ok(Json(agreement.notice(access.catalogue(), &fields)))
}
