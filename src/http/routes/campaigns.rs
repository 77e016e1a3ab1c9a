use super::prelude::*;
use crate::auth::Area;
use crate::farmers;
use crate::outreach::{self, Campaign, FunnelRow, Limits};
use crate::values::Level;

pub fn routes() -> Routes {
    Routes::default()
        .routes(routes!(draft_campaign, list_campaigns))
        .routes(routes!(get_campaign))
        .routes(routes!(download_notices))
        .routes(routes!(release_campaign))
        .routes(routes!(pause_campaign, resume_campaign))
        .routes(routes!(list_funnel))
}

async fn shown<P>(access: &Allowed<P>, id: i32) -> Result<Json<Campaign>> {
    outreach::campaign(access.pool(), id, &access.area())
        .await
        .map(Json)
}

/// Rebuild the published run's draft campaign
///
/// Once any of it has been released, it is returned as it is.
#[utoipa::path(
    post, path = "/v1/campaigns", tag = "Notices", request_body = Limits,
    responses((status = 200, body = Campaign))
)]
async fn draft_campaign(
    access: Allowed<may::Administer>,
    Json(limits): Json<Limits>,
) -> Result<Json<Campaign>> {
    farmers::await_summaries(access.pool(), &access.snapshot).await?;
    let limits = (limits != Limits::default()).then_some(limits);
    let id = outreach::draft(
        &mut *access.pool().acquire().await?,
        &access.snapshot,
        limits,
    )
    .await?;
    shown(&access, id).await
}

/// List campaigns, newest first
#[utoipa::path(
    get, path = "/v1/campaigns", tag = "Notices", params(Paging),
    responses((status = 200, body = Page<Campaign>))
)]
async fn list_campaigns(
    access: Allowed<may::ReadRuns>,
    Query(paging): Query<Paging>,
) -> Result<Json<Page<Campaign>>> {
    outreach::list_campaigns(access.pool(), &access.area(), &paging)
        .await
        .map(Json)
}

/// Show a campaign's counts, segments and cost, in all and by district
#[utoipa::path(get, path = "/v1/campaigns/{id}", tag = "Notices", responses((status = 200, body = Campaign)))]
async fn get_campaign(
    access: Allowed<may::ReadRuns>,
    Path(id): Path<i32>,
) -> Result<Json<Campaign>> {
    shown(&access, id).await
}

/// Download a campaign's notices
#[utoipa::path(
    get, path = "/v1/campaigns/{id}/notices.csv", tag = "Notices",
    responses((status = 200, body = String, content_type = "text/csv"))
)]
async fn download_notices(
    access: Allowed<may::ExportFarmers>,
    Path(id): Path<i32>,
) -> Result<Download> {
    let area = access.area();
    outreach::campaign(access.pool(), id, &area).await?;
    let what = format!("the notices of campaign {id} for {area}");
    let catalogue = access.snapshot.catalogue.clone();
    let pages = outreach::notices_csv(access.pool().clone(), catalogue, id, area);
    access.download("notices.csv", what, pages).await
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct Release {
    /// Their codes; by default, the whole state.
    districts: Option<Vec<String>>,
}

/// Release a campaign, whole or by district
///
/// With no gateway, its SMS stay queued, and only the worklists fill.
#[utoipa::path(
    post, path = "/v1/campaigns/{id}/release", tag = "Notices", request_body = Release,
    responses((status = 200, body = Campaign))
)]
async fn release_campaign(
    access: Allowed<may::Administer>,
    Path(id): Path<i32>,
    Json(release): Json<Release>,
) -> Result<Json<Campaign>> {
    let area = release.districts.map_or(Ok(Area::everywhere()), |codes| {
        Area::of_districts(&access.catalogue().places, &codes)
    })?;
    outreach::release(&mut *access.pool().acquire().await?, id, &area).await?;
    shown(&access, id).await
}

/// Pause a campaign's SMS
#[utoipa::path(post, path = "/v1/campaigns/{id}/pause", tag = "Notices", responses((status = 200, body = Campaign)))]
async fn pause_campaign(
    access: Allowed<may::Administer>,
    Path(id): Path<i32>,
) -> Result<Json<Campaign>> {
    outreach::set_paused(access.pool(), id, true).await?;
    shown(&access, id).await
}

/// Let a paused campaign go on
#[utoipa::path(delete, path = "/v1/campaigns/{id}/pause", tag = "Notices", responses((status = 200, body = Campaign)))]
async fn resume_campaign(
    access: Allowed<may::Administer>,
    Path(id): Path<i32>,
) -> Result<Json<Campaign>> {
    outreach::set_paused(access.pool(), id, false).await?;
    shown(&access, id).await
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct FunnelQuery {
    /// Only farmers who live in the place with this code.
    place: Option<String>,
    /// A row for each place of this level; by default, one for each month.
    #[param(inline)]
    by: Option<Level>,
}

/// Count the farmers flagged, notified, reached and corrected, by month and place
#[utoipa::path(
    get, path = "/v1/funnel", tag = "Notices", params(FunnelQuery, WholeList),
    responses((status = 200, body = Page<FunnelRow>))
)]
async fn list_funnel(
    access: Allowed<may::ReadRuns>,
    Query(query): Query<FunnelQuery>,
    Query(list): Query<WholeList>,
) -> Result<Json<Page<FunnelRow>>> {
    if query.by > Some(Level::Block) && query.place.is_none() {
        return Err(Error::invalid("below blocks, give a `place` as well"));
    }
    let area = access
        .caller
        .area_within(access.catalogue(), query.place.as_deref())?;
    outreach::funnel(access.pool(), &area, query.by)
        .await
        .and_then(|items| list.page(items))
        .map(Json)
}
