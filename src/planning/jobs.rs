//! Rankings are queued, and worked out in the background.

use std::collections::BTreeMap;

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};
use sqlx::types::Json;
use sqlx::{PgConnection, PgPool};
use utoipa::ToSchema;

use super::inputs::{self, Inputs};
use super::plans::{WRONG_RECORDS, require_outcome};
use crate::auth::{Area, Caller};
use crate::catalogue::Catalogue;
use crate::db::{Page, Paging};
use crate::error::{Error, Result};
use crate::ranking::{self, Itinerary, Report};

const MAX_VISITS: usize = 10_000;
const MAX_ATTEMPTS: i32 = 5;
const MAX_QUEUED: i64 = 20;

#[derive(Clone, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewRanking {
    /// `wrong_records` by default.
    #[serde(default = "usual_outcome")]
    pub outcome: String,
    #[schema(minimum = 1, maximum = 10_000)]
    pub visits: usize,
    /// Only villages in the place with this code; by default, the caller's whole area.
    pub place: Option<String>,
    /// The share of the visits to draw by lot: 0.1 by default.
    pub random_share: Option<f64>,
}

fn usual_outcome() -> String {
    WRONG_RECORDS.into()
}

#[derive(Serialize, Deserialize, ToSchema)]
pub struct Ranked {
    #[serde(flatten)]
    pub itinerary: Itinerary,
    pub report: Report,
}

#[derive(Serialize, ToSchema, sqlx::FromRow)]
pub struct Ranking {
    pub id: i64,
    #[sqlx(json)]
    pub request: NewRanking,
    /// `queued`, `published` or `failed`.
    pub status: String,
    pub error: Option<String>,
    pub created_at: DateTime<Utc>,
    /// Lists leave it out.
    #[sqlx(json(nullable))]
    pub result: Option<Ranked>,
    /// What visits have found since, by village: the count, and among how many if not all.
    #[sqlx(json)]
    #[schema(value_type = Object)]
    pub found: BTreeMap<String, (f64, Option<f64>)>,
}

pub async fn request_ranking(
    pool: &PgPool,
    catalogue: &Catalogue,
    caller: &Caller,
    new: &NewRanking,
) -> Result<Ranking> {
    Error::first_of([
        (
            !(1..=MAX_VISITS).contains(&new.visits),
            "`visits` must be from 1 to 10,000",
        ),
        (
            new.random_share
                .is_some_and(|share| !(0.0..=1.0).contains(&share)),
            "`random_share` must be from 0 to 1",
        ),
    ])?;
    require_outcome(pool, &new.outcome).await?;
    let area = caller.area_within(catalogue, new.place.as_deref())?;
    Error::first_of([(area.paths().is_empty(), "`place` is outside your area")])?;
    let statement = sqlx::query_scalar(
        "INSERT INTO rankings (request, area, created_by) SELECT $1, $2, $3
         WHERE (SELECT count(*) FROM rankings WHERE status = 'queued') < $4 RETURNING id",
    );
    let id = statement
        .bind(Json(new))
        .bind(area.paths())
        .bind(&caller.actor)
        .bind(MAX_QUEUED)
        .fetch_optional(pool)
        .await?;
    ranking(
        pool,
        id.ok_or(Error::TooMany(format!(
            "{MAX_QUEUED} rankings are already queued"
        )))?,
        &Area::everywhere(),
    )
    .await
}

/// Only if all of its places lie in `area`.
pub async fn ranking(pool: &PgPool, id: i64, area: &Area) -> Result<Ranking> {
    let query = sqlx::query_as(
        "SELECT *, (SELECT coalesce(json_object_agg(village, json_build_array(found, checked)), '{}') FROM visits
                    WHERE outcome = request ->> 'outcome' AND recorded_at > created_at
                      AND village IN (SELECT json_array_elements(result -> 'stops') ->> 'village')) AS found
         FROM rankings WHERE id = $1 AND (SELECT bool_and(path ^@ ANY ($2)) FROM unnest(area) AS path)",
    );
    query
        .bind(id)
        .bind(area.paths())
        .fetch_optional(pool)
        .await?
        .ok_or(Error::NotFound("ranking"))
}

/// Newest first.
pub async fn list_rankings(pool: &PgPool, area: &Area, paging: &Paging) -> Result<Page<Ranking>> {
    let query = sqlx::query_as(
        "SELECT id, request, status, error, created_at, NULL::json AS result, '{}'::json AS found FROM rankings
         WHERE id < $1 AND (SELECT bool_and(path ^@ ANY ($3)) FROM unnest(area) AS path) ORDER BY id DESC LIMIT $2",
    );
    let rankings = query
        .bind(paging.before_id()?)
        .bind(paging.rows_to_fetch()?)
        .bind(area.paths())
        .fetch_all(pool)
        .await?;
    paging.page(rankings, |ranking: &Ranking| ranking.id)
}

/// Says whether there was one. An interrupted ranking is still queued, and so starts again.
pub async fn work_on_next(
    connection: &mut PgConnection,
    pool: &PgPool,
    catalogue: &Catalogue,
) -> Result<bool> {
    let give_up = sqlx::query(
        "UPDATE rankings SET status = 'failed', error = 'it was interrupted too often'
         WHERE status = 'queued' AND attempts >= $1",
    );
    give_up.bind(MAX_ATTEMPTS).execute(&mut *connection).await?;
    let query = sqlx::query_as(
        "UPDATE rankings SET attempts = attempts + 1
         WHERE id = (SELECT min(id) FROM rankings WHERE status = 'queued') RETURNING id, request, area",
    );
    let Some((id, Json(request), paths)): Option<(i64, Json<NewRanking>, Vec<String>)> =
        query.fetch_optional(&mut *connection).await?
    else {
        return Ok(false);
    };
    let (inputs, places) = (
        inputs::gather(pool, catalogue, &request.outcome).await?,
        catalogue.places.clone(),
    );
    let area = Area::of_paths(paths.iter().map(String::as_str));
    let is_in_area =
        move |village: &str| places.path(village).is_some_and(|path| area.contains(path));
    let ranking = tokio::task::spawn_blocking(move || rank(inputs, &request, id, is_in_area));
    let outcome = ranking
        .await
        .unwrap_or_else(|_| Err("the models could not be fitted".into()));
    let statement = sqlx::query(
        "UPDATE rankings SET status = CASE WHEN $3 IS NULL THEN 'published' ELSE 'failed' END, result = $2, error = $3 WHERE id = $1",
    );
    statement
        .bind(id)
        .bind(outcome.as_ref().ok().map(Json))
        .bind(outcome.as_ref().err())
        .execute(connection)
        .await?;
    Ok(true)
}

fn rank(
    Inputs { plan, table, done }: Inputs,
    request: &NewRanking,
    id: i64,
    is_in_area: impl Fn(&str) -> bool,
) -> Result<Ranked, String> {
    let forecast = ranking::forecast(&table, &plan)
        .map_err(|reason| format!("{reason}; run a survey, or record some visits, first"))?;
    let villages = table
        .areas
        .into_iter()
        .map(|area| area.id)
        .zip(forecast.predictions);
    let candidates = villages
        .filter(|(village, _)| !done.contains(village) && is_in_area(village))
        .collect();
    let random_share = request
        .random_share
        .unwrap_or(Itinerary::USUAL_RANDOM_SHARE);
    Ok(Ranked {
        itinerary: Itinerary::new(candidates, request.visits, random_share, id as u64),
        report: forecast.report,
    })
}
