//! When all of a person's records are erased, their id may next be given to someone else. What was said of
//! the first must not then apply to the second.

use sqlx::{AssertSqlSafe, PgConnection};

use crate::error::Result;

const ERASED: &str = "the load that brought its farmer's records was rolled back";

pub async fn settle_erasures(transaction: &mut PgConnection, farmers: &'static str) -> Result<()> {
    let statement = format!(
        "WITH reopened AS (
             UPDATE corrections SET status = 'pending', reason = $1
             WHERE farmer IN ({farmers}) AND status = 'applied' AND reverts IS NULL AND holders_of(basis) = '{{}}'),
         lapsed AS (
             UPDATE survey_farmers SET holder = NULL WHERE holder IN ({farmers}) AND holders_of(basis) = '{{}}')
         INSERT INTO consent_endings (consent, ended_by)
         SELECT id, 'a move of records' FROM live_consents
         WHERE farmer IN ({farmers}) AND NOT EXISTS (SELECT FROM records WHERE farmer = live_consents.farmer)
         ORDER BY id ON CONFLICT DO NOTHING"
    );
    sqlx::query(AssertSqlSafe(statement))
        .persistent(false)
        .bind(ERASED)
        .execute(transaction)
        .await?;
    Ok(())
}
