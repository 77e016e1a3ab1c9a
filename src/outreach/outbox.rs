//! The states of a message.
//!
//! A message is committed as `sending` before the gateway hears of it, and is sent again only when
//! the gateway has clearly not taken it. So none goes twice. One of which no word comes passes to
//! the extension worker, so none is lost.

use serde::Serialize;
use sqlx::{Connection, PgConnection, PgExecutor, PgPool};
use subtle::ConstantTimeEq;
use utoipa::ToSchema;

use super::gateway::Outcome;
use crate::error::{Error, Result};
use crate::vault::Vault;

/// The waits double from a minute, and so come to about four hours.
const MAX_ATTEMPTS: i32 = 9;

#[derive(sqlx::FromRow)]
pub struct Message {
    pub id: i64,
    pub campaign: i32,
    pub farmer: Option<String>,
    pub worker: Option<String>,
}

/// Where a message can end up.
#[derive(Clone, Copy, PartialEq, sqlx::Type)]
#[sqlx(type_name = "text", rename_all = "snake_case")]
pub enum Fate {
    Sent,
    Delivered,
    /// Its farmer passes to the extension worker.
    Failed,
    /// It is no longer needed.
    Dropped,
}

#[derive(Serialize, ToSchema, sqlx::FromRow)]
pub struct OutboxStatus {
    /// Notices that are released and not yet sent.
    pub queued: i64,
    /// Why the gateway is taking no messages, if it is not.
    pub gateway_trouble: Option<String>,
}

pub async fn outbox_status(db: impl PgExecutor<'_>) -> Result<OutboxStatus> {
    let query = "SELECT (SELECT coalesce(sum(queued), 0)::bigint FROM funnel) AS queued, gateway_trouble FROM outreach";
    Ok(sqlx::query_as(query).fetch_one(db).await?)
}

/// One for each worker who covers any of these homes, and has had none in this campaign.
pub(super) async fn queue_digests(
    connection: &mut PgConnection,
    campaign: i32,
    homes: &[String],
) -> Result<()> {
    sqlx::query(
        "INSERT INTO messages (campaign, worker)
         SELECT DISTINCT $1, mobile FROM unnest($2::text[]) AS home, contact_for(home, 'extension_worker')
         WHERE mobile IS NOT NULL ORDER BY mobile ON CONFLICT DO NOTHING",
    )
    .bind(campaign)
    .bind(homes)
    .execute(connection)
    .await?;
    Ok(())
}

/// The most urgent of those that are due, locked for the transaction.
pub(super) async fn due(transaction: &mut PgConnection, most: u32) -> Result<Vec<Message>> {
    let query = sqlx::query_as(
        "SELECT * FROM messages WHERE status = 'waiting' AND due_at <= now()
           AND campaign = ANY (ARRAY (SELECT id FROM campaigns WHERE NOT paused))
         ORDER BY due_at, id LIMIT $1 FOR UPDATE SKIP LOCKED",
    );
    Ok(query.bind(i64::from(most)).fetch_all(transaction).await?)
}

pub(super) async fn begin_sending(transaction: &mut PgConnection, ids: &[i64]) -> Result<()> {
    let statement = "UPDATE messages SET status = 'sending', due_at = now() + interval '15 minutes' WHERE id = ANY($1)";
    sqlx::query(statement)
        .bind(ids)
        .execute(transaction)
        .await?;
    Ok(())
}

pub(super) async fn record(
    connection: &mut PgConnection,
    id: i64,
    outcome: &Outcome,
) -> Result<()> {
    match outcome {
        Outcome::Accepted => settle(connection, id, Fate::Sent).await,
        Outcome::Undeliverable => settle(connection, id, Fate::Failed).await,
        Outcome::Unknown => Ok(()),
        Outcome::TryLater | Outcome::GatewayDown(_) => {
            // A gateway that is down is no fault of this message, and costs it no attempt.
            let statement = sqlx::query_scalar(
                "UPDATE messages SET status = 'waiting', attempts = attempts + $2, due_at = now() + $2 * 2 ^ attempts * interval '1 minute'
                 WHERE id = $1 AND status = 'sending' RETURNING attempts",
            );
            let attempts = statement
                .bind(id)
                .bind(i32::from(*outcome == Outcome::TryLater))
                .fetch_optional(&mut *connection)
                .await?;
            if attempts >= Some(MAX_ATTEMPTS) {
                settle(connection, id, Fate::Failed).await
            } else {
                Ok(())
            }
        }
    }
}

/// Gives up on messages that a crash or a broken connection left in doubt.
pub(super) async fn fail_overdue(connection: &mut PgConnection) -> Result<()> {
    let query =
        sqlx::query_scalar("SELECT id FROM messages WHERE status = 'sending' AND due_at < now()");
    for id in query.fetch_all(&mut *connection).await? {
        settle(connection, id, Fate::Failed).await?;
    }
    Ok(())
}

/// A report can overtake the gateway's own answer, or come twice, so a message only ever moves forward.
pub(super) async fn settle(connection: &mut PgConnection, id: i64, fate: Fate) -> Result<()> {
    let from: &[&str] = match fate {
        Fate::Sent => &["sending"],
        Fate::Delivered => &["sending", "sent", "failed"],
        Fate::Failed => &["waiting", "sending", "sent"],
        Fate::Dropped => &["waiting"],
    };
    let mut transaction = connection.begin().await?;
    let statement = sqlx::query_as(
        "WITH message AS (UPDATE messages SET status = $2 WHERE id = $1 AND status = ANY($3) RETURNING campaign, farmer)
         UPDATE notices SET status = CASE $2 WHEN 'failed' THEN 'listed' WHEN 'dropped' THEN 'skipped' ELSE $2 END,
                            by_sms = $2 <> 'failed', told_on = CASE WHEN $2 <> 'dropped' THEN coalesce(told_on, today()) END
         FROM message WHERE (notices.campaign, notices.farmer) = (message.campaign, message.farmer)
          AND (status IN ('queued', 'sent') AND gain IS NULL OR $2 = 'delivered')
         RETURNING notices.campaign, home",
    );
    let notice: Option<(i32, String)> = statement
        .bind(id)
        .bind(fate)
        .bind(from)
        .fetch_optional(&mut *transaction)
        .await?;
    if let Some((campaign, home)) = notice.filter(|_| fate == Fate::Failed) {
        queue_digests(&mut transaction, campaign, &[home]).await?;
    }
    Ok(transaction.commit().await?)
}

pub(super) fn signature(vault: &Vault, id: i64) -> String {
    hex::encode(&vault.hash(&format!("the delivery report of message {id}"))[..16])
}

/// Takes a report in Kannel's terms.
pub async fn take_report(
    pool: &PgPool,
    vault: &Vault,
    id: i64,
    signed: &str,
    status: u32,
) -> Result<()> {
    if !bool::from(signature(vault, id).as_bytes().ct_eq(signed.as_bytes())) {
        return Err(Error::NotFound("message"));
    }
    let fate = match status {
        1 => Fate::Delivered,
        // Buffered, or submitted.
        4 | 8 => Fate::Sent,
        // Failed, rejected, or expired.
        2 | 16 | 34 => Fate::Failed,
        _ => return Ok(()),
    };
    settle(&mut *pool.acquire().await?, id, fate).await
}
