//! Merges two farmers, and undoes it. The absorbed id redirects meanwhile.

use chrono::{DateTime, Utc};
use serde::Serialize;
use sqlx::{PgConnection, PgExecutor, PgPool};
use utoipa::ToSchema;

use super::moves::{keep_apart, move_records, vouch_for};
use super::neighbourhood::{Member, Neighbourhood};
use super::{model, reviews};
use crate::catalogue::Catalogue;
use crate::db::{Lock, Page, Paging};
use crate::error::{Error, Result};
use crate::linkage::Scorer;
use crate::records::{self, Record, rulings};

#[derive(Serialize, ToSchema, sqlx::FromRow)]
pub struct Merge {
    pub id: i64,
    pub survivor: String,
    pub absorbed: String,
    pub created_at: DateTime<Utc>,
    pub created_by: String,
    pub undone_at: Option<DateTime<Utc>>,
}

/// The farmer whom a merged id now stands for.
pub async fn survivor_of(db: impl PgExecutor<'_>, farmer: &str) -> Result<Option<String>> {
    Ok(
        sqlx::query_scalar("SELECT survivor FROM redirects WHERE farmer = $1")
            .bind(farmer)
            .fetch_optional(db)
            .await?,
    )
}

pub async fn merge(db: impl PgExecutor<'_>, id: i64) -> Result<Merge> {
    sqlx::query_as("SELECT * FROM merges WHERE id = $1")
        .bind(id)
        .fetch_optional(db)
        .await?
        .ok_or(Error::NotFound("merge"))
}

/// Those into or out of one farmer, newest first.
pub async fn list_merges(pool: &PgPool, farmer: &str, paging: &Paging) -> Result<Page<Merge>> {
    let query = sqlx::query_as(
        "SELECT * FROM merges WHERE (survivor = $1 OR absorbed = $1) AND id < $2 ORDER BY id DESC LIMIT $3",
    );
    let merges = query
        .bind(farmer)
        .bind(paging.before_id()?)
        .bind(paging.rows_to_fetch()?)
        .fetch_all(pool)
        .await?;
    paging.page(merges, |merge: &Merge| merge.id)
}

/// A reviewer's merge, which overrides an earlier decision to keep the two apart.
pub async fn merge_farmers(
    pool: &PgPool,
    survivor: &str,
    absorbed: &str,
    by: &str,
) -> Result<Merge> {
    if survivor == absorbed {
        return Err(Error::invalid("a farmer cannot be merged with themselves"));
    }
    let mut transaction = pool.begin().await?;
    Lock::Links.take(&mut transaction).await?;
    let merge = join(&mut transaction, survivor, absorbed, by).await?;
    vouch_for(&mut transaction, &[survivor]).await?;
    transaction.commit().await?;
    Ok(merge)
}

/// Whether a person has vouched for either, so that only a person may merge them.
pub(super) async fn needs_a_reviewer(
    connection: &mut PgConnection,
    farmers: [&str; 2],
) -> Result<bool> {
    let query =
        sqlx::query_scalar("SELECT EXISTS (SELECT FROM vouched_for WHERE farmer IN ($1, $2))");
    Ok(query
        .bind(farmers[0])
        .bind(farmers[1])
        .fetch_one(connection)
        .await?)
}

/// The transaction must hold the lock on links.
pub(super) async fn join(
    connection: &mut PgConnection,
    survivor: &str,
    absorbed: &str,
    by: &str,
) -> Result<Merge> {
    let both = records::with_keys(&mut *connection, &[survivor.into(), absorbed.into()]).await?;
    let (Some(_), Some(moving)) = (
        records::belonging_to(&both, survivor),
        records::belonging_to(&both, absorbed),
    ) else {
        return Err(Error::conflict(
            "one of the two farmers has since been merged, or has no records left",
        ));
    };
    let statement = sqlx::query_as(
        "WITH merge AS (
             INSERT INTO merges (survivor, absorbed, created_by, last_load, sources, record_ids)
             VALUES ($1, $2, $3, (SELECT max(id) FROM loads), $4, $5) RETURNING *),
         redirected AS (INSERT INTO redirects VALUES ($2, $1)),
         followed AS (UPDATE redirects SET survivor = $1 WHERE survivor = $2),
         overridden AS (DELETE FROM separations WHERE (farmer, other) IN (($1, $2), ($2, $1))),
         inherited AS (
             INSERT INTO separations
             SELECT pair.*, merge.id FROM merge, separations, LATERAL (VALUES ($1, other), (other, $1)) AS pair
             WHERE farmer = $2 AND other <> $1 ON CONFLICT DO NOTHING)
         TABLE merge",
    );
    let statement = statement.bind(survivor).bind(absorbed).bind(by);
    let statement = statement.bind(
        moving
            .iter()
            .map(|record| record.source)
            .collect::<Vec<_>>(),
    );
    let merge = statement
        .bind(
            moving
                .iter()
                .map(|record| record.record_id.as_str())
                .collect::<Vec<_>>(),
        )
        .fetch_one(&mut *connection)
        .await?;
    move_records(
        connection,
        &moving.iter().collect::<Vec<_>>(),
        absorbed,
        survivor,
    )
    .await?;
    rulings::follow_redirects(connection, absorbed).await?;
    rulings::reopen_unapproved(connection, survivor).await?;
    reviews::follow_merge(connection, survivor, absorbed, by).await?;
    Ok(merge)
}

/// Gives the absorbed farmer back their id and records, and keeps the two apart from then on.
pub async fn undo_merge(pool: &PgPool, catalogue: &Catalogue, id: i64) -> Result<Merge> {
    let mut transaction = pool.begin().await?;
    Lock::Links.take(&mut transaction).await?;
    let earlier = merge(&mut *transaction, id).await?;
    if earlier.undone_at.is_some() {
        return Ok(earlier);
    }
    let holder = survivor_of(&mut *transaction, &earlier.absorbed)
        .await?
        .unwrap_or(earlier.survivor);
    sqlx::query(
        "WITH RECURSIVE absorbed (farmer) AS (
             SELECT absorbed FROM merges WHERE survivor = $2 AND undone_at IS NULL
             UNION SELECT merges.absorbed FROM merges JOIN absorbed ON survivor = farmer WHERE undone_at IS NULL),
         undone AS (UPDATE merges SET undone_at = now() WHERE id = $1),
         disowned AS (DELETE FROM separations WHERE through_merge = $1),
         restored AS (DELETE FROM redirects WHERE farmer = $2)
         UPDATE redirects SET survivor = $2 WHERE farmer IN (TABLE absorbed)",
    )
    .bind(id)
    .bind(&earlier.absorbed)
    .execute(&mut *transaction)
    .await?;

    let query = sqlx::query_as(
        "SELECT farmer, source, record_id, arrived, cells,
                CASE WHEN (source, record_id) IN (SELECT * FROM unnest(sources, record_ids))
                       OR current_farmer(given) = absorbed THEN true
                     WHEN given IS NOT NULL OR load <= last_load THEN false END AS goes_back
         FROM records, merges WHERE farmer = $2 AND id = $1",
    );
    let held: Vec<Held> = query
        .bind(id)
        .bind(&holder)
        .fetch_all(&mut *transaction)
        .await?;
    let returning = returning_records(&mut transaction, catalogue, &held).await?;
    move_records(&mut transaction, &returning, &holder, &earlier.absorbed).await?;
    // Retired records too, which a later load or a rollback may bring back.
    let statement = sqlx::query(
        "UPDATE record_history SET farmer = absorbed FROM merges
         WHERE id = $1 AND farmer = $2
           AND ((source, record_id) IN (SELECT * FROM unnest(sources, record_ids))
                OR current_farmer(given) = absorbed)",
    );
    statement
        .bind(id)
        .bind(&holder)
        .execute(&mut *transaction)
        .await?;
    rulings::lapse(&mut transaction, &holder, earlier.created_at).await?;
    rulings::follow_redirects(&mut transaction, &holder).await?;
    keep_apart(&mut transaction, &holder, &earlier.absorbed).await?;
    let undone = merge(&mut *transaction, id).await?;
    transaction.commit().await?;
    Ok(undone)
}

#[derive(sqlx::FromRow)]
struct Held {
    #[sqlx(flatten)]
    record: Record,
    /// Unknown for a record that may have been linked since the merge.
    goes_back: Option<bool>,
}

/// A record that came since the merge goes with the side that it is more like.
async fn returning_records<'a>(
    connection: &mut PgConnection,
    catalogue: &Catalogue,
    held: &'a [Held],
) -> Result<Vec<&'a Record>> {
    let alone = |held: &Held| Member::alone(String::new(), catalogue.identity(&held.record));
    let all = Neighbourhood::of(catalogue, held.iter().map(alone).collect());
    let model = model::stored_or_learned(connection, catalogue, &all.people).await?;
    let scorer = Scorer::new(&model, &all.people);
    let likeness = |member: usize, goes_back: bool| {
        let side: Vec<usize> = (0..held.len())
            .filter(|other| held[*other].goes_back == Some(goes_back))
            .collect();
        all.verdict(&scorer, &[member], &side)
            .evidence
            .iter()
            .map(|comparison| comparison.against_strangers)
            .sum::<f64>()
    };
    let goes_back = |member: &usize| {
        held[*member]
            .goes_back
            .unwrap_or_else(|| likeness(*member, true) > likeness(*member, false))
    };
    Ok((0..held.len())
        .filter(goes_back)
        .map(|member| &held[member].record)
        .collect())
}
