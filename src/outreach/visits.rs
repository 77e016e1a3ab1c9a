//! What farmers do in answer to notices: correct their record, or ask for no more.

use chrono::NaiveDate;
use sqlx::{PgConnection, PgExecutor, PgPool};

use crate::audit;
use crate::error::Result;

/// A farmer has corrected or confirmed something.
pub struct Visit {
    pub farmer: String,
    /// The change in their profile's confidence; `None` while the correction waits for approval.
    pub gain: Option<f64>,
    /// Whether nothing that notices cover is still flagged.
    pub is_settled: bool,
}

/// Drops the farmer's unsent notices, and credits the latest one that reached them.
pub async fn note_visit(connection: &mut PgConnection, visit: &Visit) -> Result<()> {
    close_notices(
        connection,
        &visit.farmer,
        visit.is_settled.then_some("cleared"),
    )
    .await?;
    sqlx::query(
        "UPDATE notices SET gain = coalesce(gain, 0) + $2 WHERE $2 IS NOT NULL AND farmer = $1 AND campaign = (
             SELECT campaign FROM notices WHERE campaign = ANY (all_campaigns()) AND farmer = $1 AND told_on IS NOT NULL
             ORDER BY campaign DESC LIMIT 1 FOR UPDATE SKIP LOCKED)",
    )
    .bind(&visit.farmer)
    .bind(visit.gain)
    .execute(connection)
    .await?;
    Ok(())
}

/// A correction has been reverted.
pub struct Retraction {
    pub farmer: String,
    /// The change in their profile's confidence by the reversion.
    pub gain: f64,
    pub corrected_on: NaiveDate,
    /// The day of the farmer's latest correction that still stands.
    pub last_standing: Option<NaiveDate>,
}

/// Takes the correction's credit back from the notice that had it.
pub async fn note_retraction(connection: &mut PgConnection, retraction: &Retraction) -> Result<()> {
    sqlx::query(
        "UPDATE notices SET gain = CASE WHEN $4 >= told_on THEN gain + $2 END WHERE farmer = $1 AND campaign = (
             SELECT campaign FROM notices WHERE campaign = ANY (all_campaigns()) AND farmer = $1 AND told_on <= $3
             ORDER BY campaign DESC LIMIT 1 FOR UPDATE SKIP LOCKED)",
    )
    .bind(&retraction.farmer)
    .bind(retraction.gain)
    .bind(retraction.corrected_on)
    .bind(retraction.last_standing)
    .execute(connection)
    .await?;
    Ok(())
}

async fn close_notices(
    connection: &mut PgConnection,
    farmer: &str,
    listed_become: Option<&str>,
) -> Result<()> {
    // A draft or a release can hold the rows for minutes. Sending and worklists look at the farmer afresh anyway.
    sqlx::query(
        "UPDATE notices SET status = CASE status WHEN 'listed' THEN $2 ELSE 'skipped' END
         WHERE farmer = $1 AND campaign = ANY (ARRAY (
             SELECT campaign FROM notices WHERE campaign = ANY (all_campaigns()) AND farmer = $1
                AND (status IN ('drafted', 'queued') OR status = 'listed' AND $2 IS NOT NULL) FOR UPDATE SKIP LOCKED))",
    )
    .bind(farmer)
    .bind(listed_become)
    .execute(connection)
    .await?;
    Ok(())
}

pub async fn has_opted_out(db: impl PgExecutor<'_>, farmer: &str) -> Result<bool> {
    Ok(sqlx::query_scalar("SELECT has_opted_out($1)")
        .bind(farmer)
        .fetch_one(db)
        .await?)
}

/// A farmer who opts out is told nothing, by either channel.
pub async fn set_opted_out(pool: &PgPool, farmer: &str, opted_out: bool, by: &str) -> Result<()> {
    let mut transaction = pool.begin().await?;
    if opted_out {
        let statement =
            "INSERT INTO opt_outs (farmer, recorded_by) VALUES ($1, $2) ON CONFLICT DO NOTHING";
        sqlx::query(statement)
            .bind(farmer)
            .bind(by)
            .execute(&mut *transaction)
            .await?;
        close_notices(&mut transaction, farmer, Some("skipped")).await?;
    } else {
        let statement = "DELETE FROM opt_outs WHERE farmer = ANY (ids_of($1))";
        sqlx::query(statement)
            .bind(farmer)
            .execute(&mut *transaction)
            .await?;
    }
    transaction.commit().await?;
    let choice = if opted_out { "out of" } else { "in to" };
    audit::note_about(farmer, format!("opted {choice} notices"));
    Ok(())
}
