//! A partner's feed of changes and withdrawals.
//!
//! A farmer appears only when what this partner may see has changed, so the feed says nothing
//! about other fields.

use serde::Serialize;
use sqlx::{PgConnection, PgPool};
use utoipa::ToSchema;

use super::gate::Clearance;
use super::shared::SharedRecord;
use crate::db::Paging;
use crate::error::Result;

const SUSPECTS_PER_REQUEST: i64 = 3000;

#[derive(Serialize, ToSchema)]
pub struct Feed {
    pub items: Vec<Change>,
    /// Pass this as `after` next time. It is never null, since more may come.
    pub next: String,
    /// Whether there is nothing more for now.
    pub caught_up: bool,
}

#[derive(Serialize, ToSchema)]
pub struct Change {
    pub farmer: String,
    /// If so, delete what you hold of this farmer.
    pub withdrawn: bool,
    /// Replaces what you hold.
    pub record: Option<SharedRecord>,
}

pub async fn changes(pool: &PgPool, clearance: &Clearance, paging: &Paging) -> Result<Feed> {
    let after = if paging.after.is_some() {
        paging.before_id()?
    } else {
        0
    };
    let mut transaction = pool.begin().await?;
    note_suspects(&mut transaction, clearance).await?;
    let has_suspects_left = settle_suspects(&mut transaction, clearance).await?;
    let query = sqlx::query_as(
        "SELECT farmer, position FROM feed WHERE agreement = $1 AND position > $2 ORDER BY position LIMIT $3",
    );
    let query = query
        .bind(clearance.agreement.id)
        .bind(after)
        .bind(paging.limit()? as i64);
    let entries: Vec<(String, i64)> = query.fetch_all(&mut *transaction).await?;
    let farmers: Vec<String> = entries.iter().map(|(farmer, _)| farmer.clone()).collect();
    let consented = clearance.fetch(&mut transaction, &farmers).await?;
    // A withdrawal is news only of a farmer whom the partner has been told about.
    let query = sqlx::query_scalar(
        "SELECT DISTINCT farmer FROM disclosures WHERE farmer = ANY($1) AND agreement = $2",
    );
    let told: Vec<String> = query
        .bind(&farmers)
        .bind(clearance.agreement.id)
        .fetch_all(&mut *transaction)
        .await?;
    transaction.commit().await?;

    let mut records = clearance.release(pool, clearance.cut(&consented)).await?;
    let change = |farmer: String| {
        let record = records
            .iter()
            .position(|record| record.id == farmer)
            .map(|index| records.swap_remove(index));
        (record.is_some() || told.contains(&farmer)).then(|| Change {
            farmer,
            withdrawn: record.is_none(),
            record,
        })
    };
    Ok(Feed {
        caught_up: !has_suspects_left && entries.len() < paging.limit()?,
        next: entries
            .last()
            .map_or(after, |(_, position)| *position)
            .to_string(),
        items: farmers.into_iter().filter_map(change).collect(),
    })
}

/// Adds those whose consent has run out, and everyone if the model, catalogue or terms have changed.
/// It locks the agreement's row, so that positions are given out, and committed, in order.
async fn note_suspects(connection: &mut PgConnection, clearance: &Clearance) -> Result<()> {
    let statement = sqlx::query(
        "WITH earlier AS (SELECT feed_revision, feed_noted_at FROM agreements WHERE id = $1 FOR NO KEY UPDATE),
         noted AS (UPDATE agreements SET feed_revision = $2, feed_noted_at = now() FROM earlier WHERE id = $1)
         INSERT INTO feed_suspects
         SELECT $1, farmer FROM consents
         WHERE agreement = $1 AND (SELECT feed_revision IS DISTINCT FROM $2 FROM earlier)
         UNION
         SELECT $1, farmer FROM consents
         WHERE agreement = $1 AND valid_until BETWEEN (SELECT feed_noted_at FROM earlier) AND now()",
    );
    statement
        .bind(clearance.agreement.id)
        .bind(clearance.snapshot.revision)
        .execute(connection)
        .await?;
    Ok(())
}

/// Says whether any are left.
async fn settle_suspects(connection: &mut PgConnection, clearance: &Clearance) -> Result<bool> {
    let statement = sqlx::query_scalar(
        "WITH taken AS (
             DELETE FROM feed_suspects
             WHERE agreement = $1
               AND farmer = ANY (ARRAY (
                   SELECT DISTINCT farmer FROM feed_suspects WHERE agreement = $1 ORDER BY farmer LIMIT $2))
             RETURNING farmer)
         SELECT DISTINCT farmer FROM taken",
    );
    let farmers: Vec<String> = statement
        .bind(clearance.agreement.id)
        .bind(SUSPECTS_PER_REQUEST)
        .fetch_all(&mut *connection)
        .await?;
    let consented = clearance.fetch(connection, &farmers).await?;
    let (shared, digests): (Vec<&str>, Vec<Vec<u8>>) = clearance
        .cut(&consented)
        .iter()
        .map(|cut| (cut.record.id, cut.digest()))
        .unzip();
    // `id + 0` keeps the planner from walking every disclosure in order of id.
    let statement = sqlx::query(
        "INSERT INTO feed
         SELECT $1, suspect, now.digest,
                (SELECT coalesce(max(position), 0) FROM feed WHERE agreement = $1) + row_number() OVER (ORDER BY suspect),
                told.disclosed
         FROM unnest($2::text[]) AS suspect
         LEFT JOIN unnest($3::text[], $4::bytea[]) AS now (farmer, digest) ON now.farmer = suspect
         LEFT JOIN LATERAL (
             SELECT digest, disclosed FROM feed WHERE agreement = $1 AND farmer = suspect LIMIT 1) AS known ON true
         CROSS JOIN LATERAL (
             SELECT max(id + 0) AS disclosed FROM disclosures WHERE farmer = suspect AND agreement = $1) AS told
         WHERE now.digest IS DISTINCT FROM known.digest
            OR (now.digest IS NULL AND told.disclosed > coalesce(known.disclosed, 0))
         ON CONFLICT (agreement, farmer) DO UPDATE
         SET digest = excluded.digest, position = excluded.position, disclosed = excluded.disclosed",
    );
    statement
        .persistent(false)
        .bind(clearance.agreement.id)
        .bind(&farmers)
        .bind(shared)
        .bind(digests)
        .execute(connection)
        .await?;
    Ok(farmers.len() as i64 == SUSPECTS_PER_REQUEST)
}
