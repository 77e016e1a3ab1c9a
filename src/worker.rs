//! The background task that starts scheduled runs, carries runs out, keeps summaries fresh,
//! and does what follows from them.
//!
//! Every replica has one, and a Postgres lock lets one of them work at a time.

use std::sync::Arc;
use std::time::Duration;

use sqlx::PgConnection;

use crate::db::Lock;
use crate::error::Result;
use crate::identity::pass;
use crate::registry::Registry;
use crate::runs::{self, Schedule};
use crate::{audit, outreach, planning, reports};

/// How soon work that another replica queued is noticed.
const IDLE: Duration = Duration::from_millis(500);

pub struct Worker {
    pub registry: Arc<Registry>,
    pub schedule: Schedule,
}

impl Worker {
    pub async fn run(self) {
        self.registry
            .lead(Lock::Worker, |connection| self.work(connection))
            .await;
    }

    async fn work(&self, mut connection: PgConnection) -> Result<()> {
        runs::requeue_interrupted(&mut connection).await?;
        loop {
            self.schedule.queue_if_due(&mut connection).await?;
            let has_worked = runs::run_next(&mut connection, &self.registry).await?
                || runs::refresh(&mut connection, &self.registry).await?
                || self.follow_up(&mut connection).await?;
            if !has_worked {
                let _ = tokio::time::timeout(IDLE, self.registry.work_arrived()).await;
            }
        }
    }

    /// Takes one step of whatever can wait until a run is published, and says whether there was any.
    async fn follow_up(&self, connection: &mut PgConnection) -> Result<bool> {
        let snapshot = self.registry.snapshot().await?;
        Ok(outreach::draft_if_due(connection, &snapshot).await?
            || planning::work_on_next(connection, &self.registry.pool, &snapshot.catalogue).await?
            || reports::train_if_due(connection).await?
            || pass::step(connection, &snapshot.catalogue).await?
            || audit::prune(connection, snapshot.catalogue.settings.audit_retention_days).await?)
    }
}
