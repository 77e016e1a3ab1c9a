//! Puts a campaign's notices in the outbox and on the worklists.

use sqlx::{Connection, PgConnection};

use super::outbox::queue_digests;
use crate::audit;
use crate::auth::Area;
use crate::db::Lock;
use crate::error::{Error, Result};

/// Releasing a place again changes nothing, except that a paused campaign goes on.
pub async fn release(connection: &mut PgConnection, id: i32, area: &Area) -> Result<()> {
    let mut transaction = connection.begin().await?;
    Lock::Campaigns.take(&mut transaction).await?;
    let statement = sqlx::query_scalar(
        "UPDATE campaigns SET paused = false, released = ARRAY (SELECT DISTINCT unnest(released || $2) ORDER BY 1)
         WHERE id = $1 RETURNING id = (SELECT max(id) FROM campaigns)",
    );
    let is_latest: Option<bool> = statement
        .bind(id)
        .bind(area.paths())
        .fetch_optional(&mut *transaction)
        .await?;
    if !is_latest.ok_or(Error::NotFound("campaign"))? {
        return Err(Error::conflict(
            "a later run's campaign has taken this one's place",
        ));
    }
    let statement = sqlx::query_scalar(
        "WITH released AS (
             UPDATE notices SET status = CASE WHEN by_sms THEN 'queued' ELSE 'listed' END,
                                told_on = CASE WHEN NOT by_sms THEN today() END
             WHERE campaign = $1 AND status = 'drafted' AND home ^@ ANY ($2) RETURNING farmer, home, urgency, by_sms),
         replaced AS (
             UPDATE notices SET status = CASE status WHEN 'queued' THEN 'skipped' ELSE 'cleared' END
             WHERE campaign < $1 AND status IN ('queued', 'listed') AND farmer IN (SELECT farmer FROM released)),
         queued AS (
             INSERT INTO messages (campaign, farmer)
             SELECT $1, farmer FROM released WHERE by_sms ORDER BY urgency DESC, farmer)
         SELECT DISTINCT home FROM released WHERE NOT by_sms",
    );
    let homes: Vec<String> = statement
        .persistent(false)
        .bind(id)
        .bind(area.paths())
        .fetch_all(&mut *transaction)
        .await?;
    queue_digests(&mut transaction, id, &homes).await?;
    transaction.commit().await?;
    audit::note(format!("released campaign {id} for {area}"));
    Ok(())
}
