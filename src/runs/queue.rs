//! Takes runs off the queue. Only the replica that holds the worker's lock calls these.

use sqlx::PgConnection;

use super::execute::execute;
use super::store;
use crate::error::{Error, Result};
use crate::registry::Registry;

/// A run that keeps bringing the service down is given up.
const MAX_ATTEMPTS: i32 = 5;

/// Says whether there was one.
pub async fn run_next(connection: &mut PgConnection, registry: &Registry) -> Result<bool> {
    let claim = sqlx::query_scalar(
        "UPDATE runs SET status = 'running', stage = 'sampling', started_at = now(), attempts = attempts + 1
         WHERE id = (SELECT min(id) FROM runs WHERE status = 'queued') RETURNING id",
    );
    let Some(id) = claim.fetch_optional(&mut *connection).await? else {
        return Ok(false);
    };
    let run = store::run(&mut *connection, id).await?;
    let outcome = execute(
        &registry.pool,
        connection,
        &*registry.snapshot().await?,
        &run,
    )
    .await;
    let statement = match &outcome {
        Ok(()) => return Ok(true),
        // A passing fault, such as a full disk, leaves the run to be queued again, however often.
        Err(Error::Unavailable(_) | Error::Busy(_)) => {
            sqlx::query("UPDATE runs SET attempts = attempts - 1 WHERE id = $1").bind(id)
        }
        Err(Error::Internal(error)) => sqlx::query(
            "UPDATE runs SET status = 'failed', stage = NULL, finished_at = now(), error = $2
             WHERE id = $1 AND status = 'running'",
        )
        .bind(id)
        .bind(error.to_string()),
        Err(_) => return outcome.map(|()| true),
    };
    statement.execute(&registry.pool).await?;
    outcome.map(|()| true)
}

/// Whoever holds the lock knows that no run is really running.
pub async fn requeue_interrupted(connection: &mut PgConnection) -> Result<()> {
    sqlx::query(
        "UPDATE runs SET stage = NULL, progress = 0,
                         status = CASE WHEN attempts < $1 THEN 'queued' ELSE 'failed' END,
                         error = CASE WHEN attempts >= $1 THEN 'it was interrupted ' || attempts || ' times' END
         WHERE status = 'running'",
    )
    .bind(MAX_ATTEMPTS)
    .execute(connection)
    .await?;
    Ok(())
}
