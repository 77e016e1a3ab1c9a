//! Merges two farmers, and undoes it. The absorbed id redirects meanwhile.

use chrono::{DateTime, Utc};
use serde::Serialize;
use sqlx::{PgConnection, PgExecutor, PgPool};
use utoipa::ToSchema;

use super::moves::{Cause, Move, move_records};
use super::reviews;
use super::vouching::{keep_apart, vouch_for};
use crate::audit;
use crate::db::{self, Hold, Lock, PATIENCE, Page, Paging};
use crate::error::{Error, Result};

#[derive(Serialize, ToSchema, sqlx::FromRow)]
pub struct Merge {
    pub id: i64,
    pub survivor: String,
    pub absorbed: String,
    pub created_at: DateTime<Utc>,
    pub created_by: String,
    pub undone_at: Option<DateTime<Utc>>,
}

impl Merge {
    fn note(&self, verb: &str) {
        let Self {
            id,
            survivor,
            absorbed,
            ..
        } = self;
        for farmer in [survivor, absorbed] {
            audit::note_about(
                farmer,
                format!("{verb} merge {id} of {absorbed} into {survivor}"),
            );
        }
    }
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
    sqlx::query_as("SELECT id, survivor, absorbed, created_at, created_by, undone_at FROM merges WHERE id = $1")
        .bind(id)
        .fetch_optional(db)
        .await?
        .ok_or(Error::NotFound("merge"))
}

/// Those into or out of one farmer, newest first.
pub async fn list_merges(pool: &PgPool, farmer: &str, paging: &Paging) -> Result<Page<Merge>> {
    let query = sqlx::query_as(
        "SELECT id, survivor, absorbed, created_at, created_by, undone_at FROM merges
         WHERE (survivor = $1 OR absorbed = $1) AND id < $2 ORDER BY id DESC LIMIT $3",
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
    let mut transaction = db::begin_holding(pool, &[Hold::Alone(Lock::Links)], PATIENCE).await?;
    let merge = join(&mut transaction, survivor, absorbed, by).await?;
    vouch_for(&mut transaction, &[survivor]).await?;
    transaction.commit().await?;
    merge.note("made");
    Ok(merge)
}

/// The transaction must hold the lock on links.
pub(super) async fn join(
    transaction: &mut PgConnection,
    survivor: &str,
    absorbed: &str,
    by: &str,
) -> Result<Merge> {
    let merge: Option<Merge> = sqlx::query_as(
        "INSERT INTO merges (survivor, absorbed, created_by, survivor_records, absorbed_records)
         SELECT $1, $2, $3, kept, moving FROM (SELECT records_of($1) AS kept, records_of($2) AS moving) AS sides
         WHERE kept <> '{}' AND moving <> '{}'
         RETURNING id, survivor, absorbed, created_at, created_by, undone_at",
    )
    .bind(survivor)
    .bind(absorbed)
    .bind(by)
    .fetch_optional(&mut *transaction)
    .await?;
    let merge = merge.ok_or(Error::conflict(
        "one of the two farmers has since been merged, or has no records left",
    ))?;
    sqlx::query(
        "WITH followed AS (UPDATE redirects SET survivor = $1 WHERE survivor = $2)
         INSERT INTO redirects VALUES ($2, $1)",
    )
    .bind(survivor)
    .bind(absorbed)
    .execute(&mut *transaction)
    .await?;
    let moves = vec![Move::new(absorbed, survivor)];
    move_records(transaction, Cause::Merge(merge.id), moves).await?;
    Ok(merge)
}

/// Gives the absorbed farmer back their id and records, and keeps the two apart from then on.
pub async fn undo_merge(pool: &PgPool, id: i64) -> Result<Merge> {
    let mut transaction = db::begin_holding(pool, &[Hold::Alone(Lock::Links)], PATIENCE).await?;
    let earlier = merge(&mut *transaction, id).await?;
    if earlier.undone_at.is_some() {
        return Ok(earlier);
    }
    let absorbed = &earlier.absorbed;
    let holder = survivor_of(&mut *transaction, absorbed)
        .await?
        .unwrap_or(earlier.survivor.clone());
    // The ids that had been merged into the absorbed one stand for it again.
    sqlx::query(
        "WITH RECURSIVE merged (farmer) AS (
             SELECT absorbed FROM merges WHERE survivor = $2 AND undone_at IS NULL
             UNION SELECT absorbed FROM merges JOIN merged ON survivor = farmer WHERE undone_at IS NULL),
         undone AS (UPDATE merges SET undone_at = now() WHERE id = $1),
         restored AS (DELETE FROM redirects WHERE farmer = $2)
         UPDATE redirects SET survivor = $2 WHERE farmer IN (TABLE merged)",
    )
    .bind(id)
    .bind(absorbed)
    .execute(&mut *transaction)
    .await?;
    let moves = vec![Move::new(&holder, absorbed)];
    move_records(&mut transaction, Cause::Undo(id), moves).await?;
    // Both, so that they stay apart whichever other merges are undone.
    keep_apart(&mut transaction, &earlier.survivor, absorbed).await?;
    keep_apart(&mut transaction, &holder, absorbed).await?;
    reviews::reject_pair(&mut transaction, [&holder, absorbed], "an undo").await?;
    let undone = merge(&mut *transaction, id).await?;
    transaction.commit().await?;
    undone.note("undid");
    Ok(undone)
}
