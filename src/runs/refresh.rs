//! Keeps the summaries fresh between runs.

use std::sync::Arc;

use sqlx::{Connection, PgConnection};

use super::execute::Frozen;
use super::rebuild;
use crate::error::Result;
use crate::farmers::profiles;
use crate::records::stale::FARMERS_PER_MARK;
use crate::registry::Registry;

/// Past this share of the farmers, rebuilding the table is quicker than patching it.
const REBUILD_SHARE: f64 = 0.2;

/// Clears some marks, and says whether there were any.
pub async fn refresh(connection: &mut PgConnection, registry: &Registry) -> Result<bool> {
    let query = sqlx::query_as(
            "SELECT count(*) > 0,
                    count(*) > count(size)
                    OR coalesce(sum(size), 0) > $1 + $2 * (SELECT reltuples FROM pg_class WHERE oid = 'profiles'::regclass)
             FROM stale_profiles, state WHERE published_run IS NOT NULL",
        );
    let query = query.bind(FARMERS_PER_MARK as i64).bind(REBUILD_SHARE);
    let (is_any_stale, is_mostly_stale) = query.fetch_one(&mut *connection).await?;
    if is_mostly_stale {
        refresh_all(connection, registry).await?;
    } else if is_any_stale {
        refresh_some(connection, registry).await?;
    }
    Ok(is_any_stale)
}

async fn refresh_all(connection: &mut PgConnection, registry: &Registry) -> Result<()> {
    let Frozen {
        mut transaction,
        snapshot,
        marks,
    } = Frozen::now(&registry.pool, &*registry.snapshot().await?).await?;
    let totals = rebuild::build(&mut transaction, connection, Arc::new(snapshot), |_| {}).await?;
    transaction.commit().await?;
    let mut swapping = rebuild::begin_swap(connection).await?;
    rebuild::swap(&mut swapping, &totals, &marks).await?;
    Ok(swapping.commit().await?)
}

async fn refresh_some(connection: &mut PgConnection, registry: &Registry) -> Result<()> {
    let mut transaction = connection.begin().await?;
    let query = sqlx::query_scalar(
            "WITH oldest AS (
                 SELECT id, sum(size) OVER (ORDER BY id) AS farmers_so_far
                 FROM stale_profiles WHERE farmers IS NOT NULL ORDER BY id LIMIT $1),
             cleared AS (
                 DELETE FROM stale_profiles WHERE id IN (SELECT id FROM oldest WHERE farmers_so_far <= $1)
                 RETURNING farmers)
             SELECT DISTINCT unnest(farmers) FROM cleared",
        );
    let farmers: Vec<String> = query
        .bind(FARMERS_PER_MARK as i64)
        .fetch_all(&mut *transaction)
        .await?;
    // Taken after the marks, so that it is at least as new as the changes behind them.
    let snapshot = registry.snapshot().await?;
    profiles::refresh(&mut transaction, &snapshot, &farmers).await?;
    Ok(transaction.commit().await?)
}
