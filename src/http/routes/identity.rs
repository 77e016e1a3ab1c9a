use std::collections::BTreeMap;

use super::prelude::*;
use crate::identity::pass::{self, LinkingStatus};
use crate::identity::{self, Decision, Match, Merge, RecordKey, Review};
use crate::tables::Written;

pub fn routes() -> Routes {
    Routes::default()
        .routes(routes!(find_matches))
        .routes(routes!(get_linking))
        .routes(routes!(list_reviews))
        .routes(routes!(decide_review))
        .routes(routes!(merge_farmers))
        .routes(routes!(undo_merge))
        .routes(routes!(list_merges))
        .routes(routes!(split_farmer))
}

/// Ask whether a person is already registered
///
/// Takes values by the names of identifying fields, and stores none of them.
#[utoipa::path(
    post, path = "/v1/matches", tag = "Linking",
    params(WholeList), request_body = BTreeMap<String, String>, responses((status = 200, body = Page<Match>))
)]
async fn find_matches(
    access: Allowed<may::ReadFarmers>,
    Query(list): Query<WholeList>,
    Json(person): Json<BTreeMap<String, Written>>,
) -> Result<Json<Page<Match>>> {
    let person = person
        .into_iter()
        .map(|(field, written)| (field, written.0))
        .collect();
    let mut visible = Vec::new();
    for found in identity::find_matches(
        access.pool(),
        access.catalogue(),
        &access.app.registry.vault,
        &person,
    )
    .await?
    {
        if access.sees(&found.farmer).await? {
            visible.push(found);
        }
    }
    let ids: Vec<&str> = visible.iter().map(|found| found.farmer.as_str()).collect();
    access.audit("match", ids).await?;
    list.page(visible).map(Json)
}

/// Show whether the monthly pass is under way, and how many reviews wait
#[utoipa::path(
    get, path = "/v1/linking", tag = "Linking",
    responses((status = 200, body = LinkingStatus))
)]
async fn get_linking(access: Allowed<may::ReadRuns>) -> Result<Json<LinkingStatus>> {
    pass::status(access.pool()).await.map(Json)
}

/// List the pairs of farmers who may be one person, newest first
#[utoipa::path(
    get, path = "/v1/reviews", tag = "Linking",
    params(Paging), responses((status = 200, body = Page<Review>))
)]
async fn list_reviews(
    access: Allowed<may::Review>,
    Query(paging): Query<Paging>,
) -> Result<Json<Page<Review>>> {
    let page =
        identity::list_reviews(access.pool(), &access.snapshot, &access.area(), &paging).await?;
    let ids: Vec<&str> = page
        .items
        .iter()
        .flat_map(|review| &review.farmers)
        .map(String::as_str)
        .collect();
    access.audit("list reviews", ids).await?;
    Ok(Json(page))
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct NewDecision {
    decision: Decision,
}

/// Merge a review's two farmers, or keep them apart for good
#[utoipa::path(
    post, path = "/v1/reviews/{id}/decision", tag = "Linking",
    request_body = NewDecision, responses((status = 200, body = Review))
)]
async fn decide_review(
    access: Allowed<may::Review>,
    Path(id): Path<i64>,
    Json(new): Json<NewDecision>,
) -> Result<Json<Review>> {
    for farmer in identity::review(access.pool(), id).await?.farmers {
        access.require_farmer(&farmer).await?;
    }
    identity::decide(access.pool(), id, new.decision, &access.caller.actor)
        .await
        .map(Json)
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct NewMerge {
    survivor: String,
    /// This id redirects to the survivor from now on.
    absorbed: String,
}

/// Merge two farmers
#[utoipa::path(
    post, path = "/v1/merges", tag = "Linking",
    request_body = NewMerge, responses((status = 201, body = Merge))
)]
async fn merge_farmers(
    access: Allowed<may::Review>,
    Json(new): Json<NewMerge>,
) -> Result<Created<Merge>> {
    access.require_farmer(&new.survivor).await?;
    access.require_farmer(&new.absorbed).await?;
    identity::merge_farmers(
        access.pool(),
        &new.survivor,
        &new.absorbed,
        &access.caller.actor,
    )
    .await
    .map(Created)
}

/// Undo a merge, and keep the two apart
#[utoipa::path(
    delete, path = "/v1/merges/{id}", tag = "Linking",
    responses((status = 200, body = Merge))
)]
async fn undo_merge(access: Allowed<may::Review>, Path(id): Path<i64>) -> Result<Json<Merge>> {
    let merge = identity::merge(access.pool(), id).await?;
    // A merge can be undone even after all of its records have been retired.
    if !access.area().is_everywhere() {
        let holder = identity::survivor_of(access.pool(), &merge.survivor).await?;
        access
            .require_farmer(&holder.unwrap_or(merge.survivor))
            .await?;
    }
    identity::undo_merge(access.pool(), id).await.map(Json)
}

/// List the merges into and out of a farmer, newest first
#[utoipa::path(
    get, path = "/v1/farmers/{id}/merges", tag = "Linking",
    params(("id" = String, Path), Paging), responses((status = 200, body = Page<Merge>))
)]
async fn list_merges(
    access: Allowed<may::ReadFarmers>,
    Path(id): Path<String>,
    Query(paging): Query<Paging>,
) -> Result<Json<Page<Merge>>> {
    access.require_farmer(&id).await?;
    identity::list_merges(access.pool(), &id, &paging)
        .await
        .map(Json)
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct NewSplit {
    /// The records that are someone else's.
    records: Vec<RecordKey>,
}

#[derive(Serialize, ToSchema)]
struct NewFarmer {
    id: String,
}

/// Give some of a farmer's records to a new farmer, and keep the two apart
#[utoipa::path(
    post, path = "/v1/farmers/{id}/splits", tag = "Linking",
    request_body = NewSplit, responses((status = 201, body = NewFarmer))
)]
async fn split_farmer(
    access: Allowed<may::Review>,
    Path(id): Path<String>,
    Json(new): Json<NewSplit>,
) -> Result<Created<NewFarmer>> {
    access.require_farmer(&id).await?;
    Ok(Created(NewFarmer {
        id: identity::split(access.pool(), access.catalogue(), &id, &new.records).await?,
    }))
}
