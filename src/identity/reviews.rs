//! The queue of pairs of farmers who may be one person.

use chrono::{DateTime, Utc};
use serde::Serialize;
use sqlx::types::Json;
use sqlx::{PgConnection, PgExecutor, PgPool};
use utoipa::ToSchema;

use crate::auth::Area;
use crate::db::{Page, Paging};
use crate::error::{Error, Result};
use crate::farmers::keep_visible;
use crate::linkage::Verdict;
use crate::snapshot::Snapshot;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, ToSchema, sqlx::Type)]
#[serde(rename_all = "snake_case")]
#[sqlx(type_name = "text", rename_all = "snake_case")]
#[schema(as = ReviewStatus)]
pub enum Status {
    Pending,
    Merged,
    Rejected,
    /// After a merge, another review asks about the same two farmers, or they are known to be two people.
    Superseded,
    /// Records have left one of the two, so the evidence may no longer hold.
    Lapsed,
}

#[derive(Serialize, ToSchema, sqlx::FromRow)]
pub struct Review {
    pub id: i64,
    pub farmers: Vec<String>,
    pub status: Status,
    /// As the two compared when they were last looked at.
    #[serde(flatten)]
    #[sqlx(json)]
    pub verdict: Verdict,
    pub created_at: DateTime<Utc>,
    pub decided_by: Option<String>,
}

#[derive(Serialize)]
pub struct Suspicion {
    a: String,
    b: String,
    verdict: Verdict,
}

impl Suspicion {
    pub fn new(a: &str, b: &str, verdict: Verdict) -> Self {
        Self {
            a: a.into(),
            b: b.into(),
            verdict,
        }
    }
}

/// Queues each pair, or brings its evidence up to date. Returns the reviews' ids.
async fn queue(connection: &mut PgConnection, suspicions: &[Suspicion]) -> Result<Vec<i64>> {
    let statement = sqlx::query_scalar(
        r#"INSERT INTO reviews (first, second, verdict)
           SELECT DISTINCT ON (1, 2) least(a, b), greatest(a, b), verdict FROM (
               SELECT current_farmer(a) COLLATE "C" AS a, current_farmer(b) COLLATE "C" AS b, verdict
               FROM jsonb_to_recordset($1) AS suspicion (a text, b text, verdict jsonb)) AS pair
           WHERE a <> b AND NOT are_apart(a, b)
           ON CONFLICT (first, second) WHERE status = 'pending' DO UPDATE SET verdict = excluded.verdict
           RETURNING id"#,
    );
    Ok(statement
        .bind(Json(suspicions))
        .fetch_all(connection)
        .await?)
}

pub async fn raise(connection: &mut PgConnection, suspicions: &[Suspicion]) -> Result<()> {
    if !suspicions.is_empty() {
        queue(connection, suspicions).await?;
    }
    Ok(())
}

/// These are now all of the doubts about `farmers`; any others have been settled by new records.
pub async fn replace(
    connection: &mut PgConnection,
    farmers: &[String],
    suspicions: &[Suspicion],
) -> Result<()> {
    let current = queue(connection, suspicions).await?;
    let statement = "DELETE FROM reviews
                     WHERE status = 'pending' AND (first = ANY($1) OR second = ANY($1)) AND id <> ALL($2)";
    sqlx::query(statement)
        .persistent(false)
        .bind(farmers)
        .bind(current)
        .execute(connection)
        .await?;
    Ok(())
}

/// Closes every pending review of two farmers who are now kept apart.
pub async fn reject_pair(connection: &mut PgConnection, [a, b]: [&str; 2], by: &str) -> Result<()> {
    let statement = "UPDATE reviews SET status = 'rejected', decided_by = $3
                     WHERE status = 'pending' AND (first, second) IN (($1, $2), ($2, $1))";
    sqlx::query(statement)
        .bind(a)
        .bind(b)
        .bind(by)
        .execute(connection)
        .await?;
    Ok(())
}

/// The farmers are given by the ids that they have now.
pub async fn review(db: impl PgExecutor<'_>, id: i64) -> Result<Review> {
    let query = "SELECT *, ARRAY[current_farmer(first), current_farmer(second)] AS farmers FROM reviews WHERE id = $1";
    sqlx::query_as(query)
        .bind(id)
        .fetch_optional(db)
        .await?
        .ok_or(Error::NotFound("review"))
}

/// The pending reviews of farmers who both live in `area`, newest first. A page can be short, and still
/// have a `next`.
pub async fn list_reviews(
    pool: &PgPool,
    snapshot: &Snapshot,
    area: &Area,
    paging: &Paging,
) -> Result<Page<Review>> {
    let query = sqlx::query_as(
        "SELECT *, ARRAY[first, second] AS farmers FROM reviews
         WHERE status = 'pending' AND id < $1
           AND EXISTS (SELECT FROM records WHERE farmer = first) AND EXISTS (SELECT FROM records WHERE farmer = second)
           AND ($3 OR (SELECT homes_are_unknown()) OR (
               (first IN (TABLE stale_farmers) OR (SELECT home ^@ ANY ($4) FROM profiles WHERE farmer = first)) AND
               (second IN (TABLE stale_farmers) OR (SELECT home ^@ ANY ($4) FROM profiles WHERE farmer = second))))
         ORDER BY id DESC LIMIT $2",
    );
    let query = query
        .bind(paging.before_id()?)
        .bind(paging.rows_to_fetch()?)
        .bind(area.is_everywhere())
        .bind(area.paths());
    let mut page = paging.page(query.fetch_all(pool).await?, |review: &Review| review.id)?;
    keep_visible(pool, snapshot, area, &mut page.items, |review| {
        &review.farmers
    })
    .await?;
    Ok(page)
}
