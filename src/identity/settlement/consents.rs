//! A farmer who has lost or gained a record is not quite who they were, so their consents stop.

use sqlx::PgConnection;

use crate::error::Result;

pub async fn end(transaction: &mut PgConnection, farmers: &[&str]) -> Result<()> {
    sqlx::query(
        "INSERT INTO consent_endings (consent, ended_by)
         SELECT id, 'a move of records' FROM live_consents WHERE farmer = ANY($1) ORDER BY id ON CONFLICT DO NOTHING",
    )
    .bind(farmers)
    .execute(transaction)
    .await?;
    Ok(())
}

pub async fn suspend(transaction: &mut PgConnection, merge: i64, farmers: &[&str]) -> Result<()> {
    sqlx::query(
        "INSERT INTO consent_suspensions (consent, merge) SELECT id, $1 FROM live_consents WHERE farmer = ANY($2)",
    )
    .bind(merge)
    .bind(farmers)
    .execute(transaction)
    .await?;
    Ok(())
}

/// The consents of the `unchanged` farmers apply again, unless they have ended meanwhile. The others end.
pub async fn lift_suspensions(
    transaction: &mut PgConnection,
    merge: i64,
    unchanged: &[String],
) -> Result<()> {
    sqlx::query(
        "WITH lifted AS (
             UPDATE consent_suspensions SET lifted_at = clock_timestamp() FROM consents, merges
             WHERE merges.id = $1 AND farmer IN (survivor, absorbed) AND consent = consents.id AND merge = $1
             RETURNING consent, farmer, suspended_at)
         INSERT INTO consent_endings
         SELECT consent, suspended_at, 'a move of records' FROM lifted WHERE farmer <> ALL($2)
         ORDER BY consent ON CONFLICT DO NOTHING",
    )
    .bind(merge)
    .bind(unchanged)
    .execute(transaction)
    .await?;
    Ok(())
}
