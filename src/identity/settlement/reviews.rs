//! A review's evidence comes from the records that its two farmers had when it was raised.

use sqlx::PgConnection;

use crate::error::Result;

/// The evidence may have left with the records. The next pass raises the doubts that remain.
pub async fn lapse(transaction: &mut PgConnection, givers: &[&str]) -> Result<()> {
    sqlx::query(
        "UPDATE reviews SET status = 'lapsed' WHERE status = 'pending' AND (first = ANY($1) OR second = ANY($1))",
    )
    .bind(givers)
    .execute(transaction)
    .await?;
    Ok(())
}

/// Closes the reviews that a merge has answered, and points the absorbed farmer's others at the survivor.
pub async fn follow_merge(transaction: &mut PgConnection, merge: i64) -> Result<()> {
    sqlx::query(
        "WITH touched AS (
             SELECT reviews.id, first, second, survivor, created_by, absorbed IN (first, second) AS is_of_absorbed,
                    CASE WHEN first IN (survivor, absorbed) THEN second ELSE first END AS third,
                    ARRAY[first, second] <@ ARRAY[survivor, absorbed] AS is_answered
             FROM merges, reviews
             WHERE merges.id = $1 AND status = 'pending'
               AND (first IN (survivor, absorbed) OR second IN (survivor, absorbed))),
         noted AS (INSERT INTO unsettled_reviews SELECT $1, id, first, second FROM touched WHERE NOT is_answered),
         judged AS (
             SELECT id, survivor, third, created_by, CASE
                 WHEN is_answered THEN 'merged'
                 WHEN are_apart(survivor, third) OR is_of_absorbed AND count(*) OVER (PARTITION BY third) > 1 THEN 'superseded'
                 ELSE 'pending' END AS status
             FROM touched)
         UPDATE reviews
         SET status = judged.status,
             decided_by = CASE WHEN judged.status <> 'pending' THEN created_by END,
             first = CASE WHEN judged.status = 'pending' THEN least(survivor, third) ELSE first END,
             second = CASE WHEN judged.status = 'pending' THEN greatest(survivor, third) ELSE second END
         FROM judged WHERE reviews.id = judged.id",
    )
    .bind(merge)
    .execute(transaction)
    .await?;
    Ok(())
}

/// Asks again about the `unchanged` farmers what was pending before the merge, and is still open.
pub async fn restore(
    transaction: &mut PgConnection,
    merge: i64,
    unchanged: &[String],
) -> Result<()> {
    sqlx::query(
        "WITH earlier AS (DELETE FROM unsettled_reviews WHERE merge = $1 RETURNING review, first AS a, second AS b)
         UPDATE reviews SET status = 'pending', decided_by = NULL, first = a, second = b FROM earlier
         WHERE id = review AND status IN ('lapsed', 'superseded') AND (a = ANY($2) OR b = ANY($2))
           AND current_farmer(a) = a AND current_farmer(b) = b AND NOT are_apart(a, b)
           AND NOT EXISTS (SELECT FROM reviews WHERE status = 'pending' AND first = a AND second = b)",
    )
    .bind(merge)
    .bind(unchanged)
    .execute(transaction)
    .await?;
    Ok(())
}
