//! Whatever decides which farmer a record belongs to does so alone.

use sqlx::PgConnection;

use crate::error::Result;

const LINKS: i64 = i64::from_be_bytes(*b"pramana2");

/// Until the transaction ends. Take it before any source's lock.
pub async fn lock_links(transaction: &mut PgConnection) -> Result<()> {
    sqlx::query("SELECT pg_advisory_xact_lock($1)")
        .bind(LINKS)
        .execute(transaction)
        .await?;
    Ok(())
}

/// Background work does not queue, since everyone else would then queue behind it.
pub(super) async fn try_lock_links(transaction: &mut PgConnection) -> Result<bool> {
    Ok(sqlx::query_scalar("SELECT pg_try_advisory_xact_lock($1)")
        .bind(LINKS)
        .fetch_one(transaction)
        .await?)
}

/// For work that relies on the links but decides none, such as loading records that name their farmers.
pub async fn share_links(transaction: &mut PgConnection) -> Result<()> {
    sqlx::query("SELECT pg_advisory_xact_lock_shared($1)")
        .bind(LINKS)
        .execute(transaction)
        .await?;
    Ok(())
}
