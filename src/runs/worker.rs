//! The background task that starts scheduled runs, carries runs out, keeps summaries fresh,
//! drafts campaigns, and relinks.
//!
//! Every replica has one, and a Postgres lock lets one of them work at a time.

use std::sync::Arc;
use std::time::Duration;

use sqlx::{Connection, PgConnection};

use super::execute::{Frozen, execute};
use super::rebuild;
use super::schedule::Schedule;
use super::store;
use crate::error::{Error, Result};
use crate::farmers::profiles;
use crate::identity::pass;
use crate::outreach;
use crate::records::stale::FARMERS_PER_MARK;
use crate::registry::Registry;

const WORKER_LOCK: i64 = i64::from_be_bytes(*b"pramana1");
/// How soon work that another replica queued is noticed.
const IDLE: Duration = Duration::from_millis(500);
/// A run that keeps bringing the service down is given up.
const MAX_ATTEMPTS: i32 = 5;
/// Past this share of the farmers, rebuilding the table is quicker than patching it.
const REBUILD_SHARE: f64 = 0.2;

pub struct Worker {
    pub registry: Arc<Registry>,
    pub schedule: Schedule,
}

impl Worker {
    pub async fn run(self) {
        self.registry
            .lead(WORKER_LOCK, |connection| self.work(connection))
            .await;
    }

    async fn work(&self, mut connection: PgConnection) -> Result<()> {
        requeue_interrupted(&mut connection).await?;
        loop {
            self.schedule.queue_if_due(&mut connection).await?;
            let has_worked = self.next_run(&mut connection).await?
                || self.refresh(&mut connection).await?
                || outreach::draft_if_due(&mut connection, &*self.registry.snapshot().await?)
                    .await?
                || pass::step(&mut connection, &self.registry.snapshot().await?.catalogue).await?;
            if !has_worked {
                let _ = tokio::time::timeout(IDLE, self.registry.work_arrived()).await;
            }
        }
    }

    async fn next_run(&self, connection: &mut PgConnection) -> Result<bool> {
        let claim = sqlx::query_scalar(
            "UPDATE runs SET status = 'running', stage = 'sampling', started_at = now(), attempts = attempts + 1
             WHERE id = (SELECT min(id) FROM runs WHERE status = 'queued') RETURNING id",
        );
        let Some(id) = claim.fetch_optional(&mut *connection).await? else {
            return Ok(false);
        };
        let run = store::run(&mut *connection, id).await?;
        let outcome = execute(
            &self.registry.pool,
            connection,
            &*self.registry.snapshot().await?,
            &run,
        )
        .await;
        // A passing fault leaves the run to be queued again. Any other would only recur.
        if let Err(Error::Internal(error)) = &outcome {
            let statement =
                "UPDATE runs SET status = 'failed', stage = NULL, finished_at = now(), error = $2
                             WHERE id = $1 AND status = 'running'";
            sqlx::query(statement)
                .bind(id)
                .bind(error.to_string())
                .execute(&self.registry.pool)
                .await?;
        }
        outcome.map(|()| true)
    }

    /// Clears some marks, and says whether there were any.
    async fn refresh(&self, connection: &mut PgConnection) -> Result<bool> {
        let query = sqlx::query_as(
            "SELECT count(*) > 0,
                    count(*) > count(size)
                    OR coalesce(sum(size), 0) > $1 + $2 * (SELECT reltuples FROM pg_class WHERE oid = 'profiles'::regclass)
             FROM stale_profiles, state WHERE published_run IS NOT NULL",
        );
        let query = query.bind(FARMERS_PER_MARK as i64).bind(REBUILD_SHARE);
        let (is_any_stale, is_mostly_stale) = query.fetch_one(&mut *connection).await?;
        if is_mostly_stale {
            self.refresh_all(connection).await?;
        } else if is_any_stale {
            self.refresh_some(connection).await?;
        }
        Ok(is_any_stale)
    }

    async fn refresh_all(&self, connection: &mut PgConnection) -> Result<()> {
        let Frozen {
            mut transaction,
            snapshot,
            marks,
        } = Frozen::now(&self.registry.pool, &*self.registry.snapshot().await?).await?;
        let totals =
            rebuild::build(&mut transaction, connection, Arc::new(snapshot), |_| {}).await?;
        transaction.commit().await?;
        let mut swapping = connection.begin().await?;
        rebuild::swap(&mut swapping, &totals, &marks).await?;
        Ok(swapping.commit().await?)
    }

    async fn refresh_some(&self, connection: &mut PgConnection) -> Result<()> {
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
        let snapshot = self.registry.snapshot().await?;
        profiles::refresh(&mut transaction, &snapshot, &farmers).await?;
        Ok(transaction.commit().await?)
    }
}

/// Whoever holds the lock knows that no run is really running.
async fn requeue_interrupted(connection: &mut PgConnection) -> Result<()> {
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
