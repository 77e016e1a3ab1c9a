//! A notice holds no values, and its SMS is written when it is sent, so only a change of id concerns it.

use sqlx::PgConnection;

use crate::error::Result;

/// Passes each notice to the farmer whom its first id stands for, unless they have one in that campaign.
pub async fn follow_redirects(transaction: &mut PgConnection, givers: &[&str]) -> Result<()> {
    // A draft or a release can hold the rows for minutes. A notice that stays behind is never sent.
    sqlx::query(
        "WITH moving AS (
             SELECT campaign, farmer AS giver, taker
             FROM notices AS own, current_farmer(coalesce(drafted_for, farmer)) AS taker
             WHERE campaign = ANY (all_campaigns()) AND farmer = ANY($1) AND farmer <> taker
               AND NOT EXISTS (SELECT FROM notices WHERE campaign = own.campaign AND farmer = taker OFFSET 0)
             FOR UPDATE OF own SKIP LOCKED),
         addressed AS (
             UPDATE messages SET farmer = taker FROM moving WHERE farmer = giver AND messages.campaign = moving.campaign)
         UPDATE notices SET farmer = taker, drafted_for = coalesce(drafted_for, giver)
         FROM moving WHERE farmer = giver AND notices.campaign = moving.campaign",
    )
    .bind(givers)
    .execute(transaction)
    .await?;
    Ok(())
}
